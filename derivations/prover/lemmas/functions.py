"""Exponentials, roots and other functions of a matrix, and powers with a symbolic exponent."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from derivations import terms as t
from derivations.prover.lemmas.argument import Argument, Site, cuts, factored, sited, transposed
from derivations.terms import ONE, TWO, ZERO, Prop, Relation, Term


def function(node: t.MatrixFunction, argument: Argument, site: Site) -> Term:
    def of(matrix: Term) -> Term:
        if matrix.is_scalar:
            return node.at(matrix)
        return function(replace(node, arg=matrix), argument, site)

    matrix = node.arg
    if isinstance(matrix, t.Transpose):
        return t.Transpose(of(matrix.arg))
    if values := diagonal_of(matrix, argument, site):
        return t.Diag(argument.each(node.at, values))
    special = {"exp": _exponential, "sqrt": _root, "log": _logarithm}.get(node.name)
    found = (
        _through_similarity(matrix, of, argument, site, bool(node.domain()))
        or (special and special(matrix, of, argument, site))
        or (not node.domain() and _by_minimal_polynomial(node, argument, site))
    )
    if found or not argument.may_name(node, site):
        return found or node
    return argument.named(node, lambda symbol: _laws(symbol, node, argument))


def diagonal_of(matrix: Term, argument: Argument, site: Site) -> Term | None:
    """The diagonal of a matrix that has nothing else."""
    if isinstance(matrix, t.Diag) and 1 in matrix.arg.shape:
        return matrix.arg if matrix.arg.shape[1] == 1 else t.Transpose(matrix.arg)
    stated = t.Is(matrix, "diagonal") in argument.facts and site.is_fixed(matrix)
    plain = factored(matrix)[1] in ([t.Identity(matrix.shape[0])], [t.zeros(matrix.shape)])
    return t.Diag(matrix) if stated or plain else None


def similar(matrix: Term, argument: Argument, site: Site) -> tuple[Term, Term, Term] | None:
    """P, D and P⁻¹, if the matrix is written as their product."""
    scalars, chain = factored(matrix)
    if len(chain) < 3 or not chain[0].shape == chain[-1].shape == matrix.shape:
        return None
    first, *middle, last = chain
    undoes = t.Inverse(first) == last or t.Inverse(last) == first
    if undoes or argument.is_unit(t.mul(last, first), site):
        return first, t.mul(*scalars, *middle), last
    return None


def _through_similarity(
    matrix: Term, of: Callable[[Term], Term], argument: Argument, site: Site, rigid: bool = False
) -> Term | None:
    """f(PDP⁻¹) = P f(D) P⁻¹. A function of symmetric matrices only needs a `rigid` P."""
    parts = similar(matrix, argument, site)
    if not parts or (rigid and not argument.equal(transposed(parts[0]), parts[2], site)):
        return None
    return t.mul(parts[0], of(parts[1]), parts[2])


def _exponential(
    matrix: Term, of: Callable[[Term], Term], argument: Argument, site: Site
) -> Term | None:
    """exp(A + B) = exp A exp B if AB = BA, and so exp(−A) is the inverse of exp A."""
    scalars, chain = factored(matrix)
    parts: list[Term] = []
    for k, scalar in enumerate(scalars):
        rest = [*scalars[:k], *scalars[k + 1 :], *chain]
        match scalar:
            case t.Neg(arg):
                return t.Inverse(of(t.mul(arg, *rest)))
            case t.Num(value) if value in (-2, -1, 1, 2, 3):
                return t.Pow(of(t.mul(*rest)), scalar)
            case t.Add(terms):
                return t.mul(*(of(t.mul(term, *rest)) for term in terms))
    match [argument.meaning(part) for part in chain]:
        case [t.MatrixFunction(name="log") as inner] if not scalars:
            return inner.arg
        case [t.Add((first, *others))]:
            parts = [t.mul(*scalars, first), t.mul(*scalars, t.add(*others))]
    if parts and argument.equal(t.mul(*parts), t.mul(*parts[::-1]), site):
        return t.mul(*map(of, parts))
    return None


def _root(matrix: Term, of: Callable[[Term], Term], argument: Argument, site: Site) -> Term | None:
    scalars, chain = factored(matrix)
    if scalars and argument.shows(Relation(">", t.mul(*scalars), ZERO), site):
        return t.mul(t.call("sqrt", t.mul(*scalars)), of(t.mul(*chain)))
    match matrix:
        case t.Inverse(arg):
            return t.Inverse(of(arg))
        case t.Pow(arg, t.TWO) if argument.shows(t.Is(arg, "positive semidefinite"), site):
            return arg
    return None


def _logarithm(
    matrix: Term, of: Callable[[Term], Term], argument: Argument, site: Site
) -> Term | None:
    match argument.meaning(matrix):
        case t.Inverse(arg):
            return t.Neg(of(arg))
        case t.MatrixFunction(_, arg, name="exp") if argument.is_symmetric(arg, site):
            return arg
    return None


def _by_minimal_polynomial(node: t.MatrixFunction, argument: Argument, site: Site) -> Term | None:
    """f(sI + cA), where A² is 0, A or I."""
    unit = t.Identity(node.shape[0])
    terms = node.arg.terms if isinstance(node.arg, t.Add) else (node.arg,)
    shifts = [term for term in terms if factored(term)[1] == [unit]]
    others = [term for term in terms if term not in shifts]
    if not others or not argument.facts:
        return None
    s = t.add(*(t.mul(*factored(term)[0]) for term in shifts))
    c, core = (t.mul(*part) for part in factored(t.add(*others)))
    square = t.mul(core, core)
    if argument.equal(square, t.zeros(core.shape), site):
        return t.add(t.mul(node.at(s), unit), t.mul(c, _slope(node).at(s), core))
    above, below = node.at(t.add(s, c)), node.at(t.sub(s, c))
    if argument.equal(square, core, site):
        return t.add(t.mul(node.at(s), t.sub(unit, core)), t.mul(above, core))
    if argument.is_unit(square, site):
        return t.Div(t.add(t.mul(above, t.add(unit, core)), t.mul(below, t.sub(unit, core))), TWO)
    return None


def _slope(node: t.MatrixFunction) -> t.MatrixFunction:
    return replace(node, body=t.Derivative(node.body, node.index))


def _laws(symbol: Term, node: t.MatrixFunction, argument: Argument) -> Iterator[Prop]:
    matrix = node.arg
    yield from node.domain()
    if node.name == "sqrt":
        strict = argument.shows(t.Is(matrix, "invertible"))
        yield t.equation(t.mul(symbol, symbol), matrix)
        yield t.Is(symbol, "positive definite" if strict else "positive semidefinite")
        return
    core = t.mul(*factored(matrix)[1]) if not node.domain() else matrix
    yield t.equation(t.mul(core, symbol), t.mul(symbol, core))
    symmetric = argument.is_symmetric(matrix) or bool(node.domain())
    if symmetric:
        yield t.equation(symbol, t.Transpose(symbol))
    if node.name == "log":
        yield t.equation(t.Trace(symbol), t.call("log", t.Det(matrix)))
    if node.name == "exp":
        yield t.equation(t.Det(symbol), t.call("exp", t.Trace(matrix)))
        yield t.Is(symbol, "positive definite" if symmetric else "invertible")
        if argument.equal(t.Transpose(matrix), t.Neg(matrix)):
            yield t.equation(t.mul(t.Transpose(symbol), symbol), t.Identity(node.shape[0]))
    scalars, chain = factored(matrix)
    for other, meaning in argument.meanings.items():
        if isinstance(meaning, t.MatrixFunction) and other != symbol and not meaning.domain():
            if t.mul(*factored(meaning.arg)[1]) == core:
                yield t.equation(t.mul(other, symbol), t.mul(symbol, other))
            for left, right in cuts(chain) if meaning.body == node.body and not scalars else ():
                if factored(meaning.arg) == factored(t.mul(right, left)):  # f(AB) A = A f(BA)
                    yield t.equation(t.mul(symbol, left), t.mul(left, other))
                    yield t.equation(t.mul(right, symbol), t.mul(other, right))
            if meaning.arg == matrix and {meaning.name, node.name} == {"sin", "cos"}:
                squares = t.add(t.Pow(symbol, TWO), t.Pow(other, TWO))
                yield t.equation(squares, t.Identity(node.shape[0]))


def is_symbolic_power(node: t.Node) -> bool:
    return isinstance(node, t.Pow) and not node.is_scalar and bool(t.free(node.exponent))


def power(node: t.Pow, argument: Argument, site: Site) -> Term | None:
    if not is_symbolic_power(node):
        return None
    if isinstance(node.base, t.Kronecker) and node.base.left.shape[0] == node.base.left.shape[1]:
        return node.base.map(lambda side: t.Pow(side, node.exponent))
    return _through_similarity(node.base, lambda m: t.Pow(m, node.exponent), argument, site)


def derivative(node: t.Derivative, argument: Argument, site: Site) -> Term | None:
    """Put its tangent for each function of a matrix that varies. That keeps a first derivative."""
    var, frozen, tangents = t.root(node.wrt), dict[Term, t.Var](), dict[t.Node, Term]()

    def held(term: Term) -> Term:
        return frozen.get(term) or frozen.setdefault(term, argument.new_symbol(term.shape))

    parts = list(sited(node.body))
    # A tangent does not keep a second derivative, nor the values at other indices or samples.
    loose = {
        part for part, own in parts if own.varied or not (own.sure and argument.may_name(part, own))
    }
    for part, _ in parts:
        if var.symbol in t.free(part) and part not in loose:
            tangent = _tangent(part, node, held, argument, site)
            tangents |= {part: tangent} if tangent else {}
    if not tangents:
        return None

    def replaced(part: t.Node) -> t.Node:
        return tangents.get(part) or part.map(replaced)

    body = replaced(node.body)
    values = [(symbol, term) for term, symbol in frozen.items() if symbol.symbol in t.free(body)]
    bindings = (t.Definition(symbol, argument.rewritten(term, site)) for symbol, term in values)
    return t.At(replace(node, body=body), tuple(bindings))  # type: ignore[arg-type]


def _tangent(
    part: t.Node, by: t.Derivative, held: Callable[[Term], Term], argument: Argument, site: Site
) -> Term | None:
    """d f(M) = f'(M) dM under a trace or where dM commutes with M, and dMᵏ = Σ Mʳ dM Mᵏ⁻¹⁻ʳ."""
    inner = part.arg if isinstance(part, t.Trace) else part
    if isinstance(inner, t.MatrixFunction):
        matrix, slope = inner.arg, _matrix_slope(inner)
        if not slope or t.root(by.wrt).symbol in t.free(inner.body):
            return None
    elif isinstance(inner, t.Pow) and is_symbolic_power(inner):
        matrix, count = inner.base, inner.exponent
        if t.root(by.wrt).symbol in t.free(count):
            return None
        if not argument.shows(Relation(">=", count, ONE), site):
            return None
        slope = t.mul(count, t.Pow(matrix, t.sub(count, ONE)))
    else:
        return None
    step = t.sub(matrix, held(matrix))
    if isinstance(part, t.Trace):
        return t.add(held(part), t.Trace(t.mul(held(slope), step)))
    if by.wrt.is_scalar:
        move = replace(by, body=matrix)
        if argument.equal(t.mul(move, matrix), t.mul(matrix, move), site):
            return t.add(held(inner), t.mul(step, held(slope)))
    if isinstance(inner, t.MatrixFunction):
        return None
    r, base = argument.new_symbol(), held(matrix)
    last = t.sub(count, ONE)
    rising, falling = t.Pow(base, r), t.Pow(base, t.sub(last, r))
    terms = t.mul(falling, step, rising) if argument.backwards else t.mul(rising, step, falling)
    return t.add(held(inner), t.Sum(r, ZERO, last, terms))


_SLOPES = {"exp": "exp", "sin": "cos", "cos": "sin", "sinh": "cosh", "cosh": "sinh"}


def _matrix_slope(node: t.MatrixFunction) -> Term | None:
    if node.name not in _SLOPES:
        return None
    slope = replace(node, body=t.call(_SLOPES[node.name], node.index))
    return t.Neg(slope) if node.name == "cos" else slope
