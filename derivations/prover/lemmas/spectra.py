"""Eigenvalues. Those of f(A) are f of those of A, so traces and determinants follow from them."""

from collections.abc import Callable, Iterator

from derivations import terms as t
from derivations.prover.lemmas.argument import TOP, Argument, Site, factored, sited, transposed
from derivations.prover.lemmas.blocks import multiplied_out
from derivations.prover.lemmas.functions import diagonal_of, similar
from derivations.terms import ONE, ZERO, Prop, Relation, Term

MAX_VECTORS = 4
SIGNS: dict[t.Property, t.Sign] = {"positive definite": ">", "positive semidefinite": ">="}


def eigenvalues(node: t.Eigenvalues, argument: Argument, site: Site) -> Term:
    """A symbol, as their order is not known."""
    if not argument.may_name(node, site):
        return node
    terms = node.arg.terms if isinstance(node.arg, t.Add) else ()
    rest = [term for term in terms if factored(term)[1] != [t.Identity(node.shape[0])]]
    if 0 < len(rest) < len(terms):  # A + cI is a function of A.
        argument.rewritten(t.Eigenvalues(t.add(*rest)), site)
    symbol = argument.named(node, lambda _: ())
    if site.sure and node.arg not in argument.spectra and not spectrum(node.arg, argument, site):
        argument.spectra[node.arg] = symbol
        for quality, sign in SIGNS.items():
            if argument.shows(t.Is(node.arg, quality)):
                argument.learn(Relation(sign, symbol, t.zeros(symbol.shape)))
                break
    return symbol


def spectrum(matrix: Term, argument: Argument, site: Site) -> Term | None:
    """The eigenvalues in some order, by those of a matrix on record."""
    if matrix.is_scalar or not site.is_fixed(matrix):
        return matrix if matrix.is_scalar else None
    if values := diagonal_of(matrix, argument, site):
        match values:
            case t.Vec(t.Transpose(t.Mul((left, t.Transpose(right))))) if left.shape[1] == 1:
                values = t.Kronecker(left, right)
        is_product = isinstance(values, t.Kronecker) and values.right.shape[1] == 1
        return t.Kronecker(*sorted(values.children, key=t.to_latex)) if is_product else values  # type: ignore[arg-type]
    if _is_triangular(matrix, argument):
        return t.Diag(matrix)
    if parts := similar(matrix, argument, site):
        return spectrum(parts[1], argument, site)
    if isinstance(matrix, t.Kronecker) and matrix.left.shape[0] == matrix.left.shape[1]:
        sides = [spectrum(side, argument, site) for side in (matrix.left, matrix.right)]
        if all(sides):
            return t.Kronecker(*sorted(sides, key=t.to_latex))  # type: ignore[arg-type]
        return _mapped(matrix, argument) or _mapped(
            t.Kronecker(matrix.right, matrix.left), argument
        )
    alike = (
        m for turn in _turns(matrix) if turn.shape == matrix.shape for m in (turn, transposed(turn))
    )
    return next(filter(None, (_mapped(turn, argument) for turn in alike)), None)


def _is_triangular(matrix: Term, argument: Argument) -> bool:
    kinds = "upper triangular", "lower triangular"
    sides = (t.Is(side, kind) for side in (matrix, transposed(matrix)) for kind in kinds)  # type: ignore[arg-type]
    return any(fact in argument.facts for fact in sides)


def _turns(matrix: Term) -> list[Term]:
    """AB and BA have the same eigenvalues, but for zeros."""
    scalars, chain = factored(matrix)
    return [t.mul(*scalars, *chain[k:], *chain[:k]) for k in range(len(chain))]


def _mapped(matrix: Term, argument: Argument) -> Term | None:
    for base, values in argument.spectra.items():
        entry = argument.new_symbol()
        if base.shape == matrix.shape and (formula := _formula(matrix, base, entry, argument)):
            if formula == entry:
                return values
            return argument.each(lambda x: t.substitute(formula, {entry: x}), values)  # noqa: B023
    return None


def _formula(matrix: Term, base: Term, x: Term, argument: Argument) -> Term | None:
    """f(x), if the matrix is written as f(base)."""

    def of(*parts: Term, build: Callable[..., Term]) -> Term | None:
        found = [_formula(part, base, x, argument) for part in parts]
        return build(*found) if all(found) else None

    (scalars, chain), (own_scalars, own) = factored(matrix), factored(base)
    if matrix == base or (chain == own and scalars == own_scalars):
        return x
    if matrix.shape != base.shape:
        return None
    if scalars:
        return of(t.mul(*chain), build=lambda f: t.mul(*scalars, f))
    for k in range(1, len(chain)):
        if chain[k - 1].shape[1] == base.shape[0] and (
            found := of(t.mul(*chain[:k]), t.mul(*chain[k:]), build=t.mul)
        ):
            return found
    match argument.meaning(matrix):
        case t.Identity():
            return ONE
        case t.Add(terms):
            return of(*terms, build=t.add)
        case t.Inverse(arg):
            return of(arg, build=lambda f: t.Div(ONE, f))
        case t.Pow(arg, exponent):
            return of(arg, build=lambda f: t.Pow(f, exponent))
        case t.MatrixFunction(_, arg) as function:
            return of(arg, build=function.at)
        case t.Transpose(arg) if argument.is_symmetric(base):
            return of(arg, build=lambda f: f)
    return None


def _over(values: Term, kind: type[t.Sum | t.Product], argument: Argument) -> Term:
    index = argument.new_symbol()
    return kind(index, ONE, t.size_term(values.shape[0]), t.Part(values, index, ONE))


def trace(node: t.Trace, argument: Argument, site: Site) -> Term | None:
    if not argument.spectra or node.arg.is_scalar or not site.is_fixed(node):
        return None
    values = next(filter(None, (_mapped(turn, argument) for turn in _turns(node.arg))), None)
    return values and _over(values, t.Sum, argument)


def determinant(node: t.Det, argument: Argument, site: Site) -> Term | None:
    """By the eigenvalues, or det Aᵏ = (det A)ᵏ, or det(A ⊗ B) = (det A)ᵖ (det B)ⁿ."""
    matrix = node.arg
    if matrix.is_scalar:
        return None
    is_known = argument.spectra or _is_triangular(matrix, argument)
    if is_known and (values := spectrum(matrix, argument, site)):
        return _over(values, t.Product, argument)
    scalars, chain = factored(matrix)
    square = all(part.shape == matrix.shape for part in chain)
    if square and not scalars and chain[1:] and any(_is_triangular(m, argument) for m in chain):
        return t.mul(*(argument.rewritten(t.Det(part), site) for part in chain))
    if not isinstance(matrix, t.Block) and (blocks := multiplied_out(matrix)):
        return t.Det(blocks)
    match node.arg:
        case t.Pow(base, exponent) if t.free(exponent):
            return t.Pow(t.Det(base), exponent)
        case t.Kronecker(left, right) if left.shape[0] == left.shape[1]:
            pairs = (left, right), (right, left)
            return t.mul(*(t.Pow(t.Det(a), t.size_term(b.shape[0])) for a, b in pairs))
    return None


def over_all(node: t.Sum | t.Product, *_: object) -> Term | None:
    """The eigenvalues of a matrix that varies have no symbol, but their sum is its trace."""
    match node.body:
        case t.Part(t.Eigenvalues(matrix), node.index) if node.index.symbol not in t.free(matrix):
            if (node.lower, node.upper) == (ONE, t.size_term(matrix.shape[0])):
                return (t.Trace if isinstance(node, t.Sum) else t.Det)(matrix)
    return None


def frobenius(node: t.Norm, argument: Argument, site: Site) -> Term | None:
    if node.order in ("1", "inf") or 1 in node.arg.shape:
        return None
    square = trace(t.Trace(t.mul(transposed(node.arg), node.arg)), argument, site)
    return square and t.call("sqrt", square)


def unordered(values: Term, argument: Argument, site: Site) -> Term:
    """A column with the same entries, in any order."""
    match argument.meaning(values):
        case t.Eigenvalues(matrix):
            return spectrum(matrix, argument, site) or values
        case t.Neg(arg):
            return t.Neg(unordered(arg, argument, site))
    return values


def by_spectrum(goal: Prop, argument: Argument) -> Prop:
    """Equal spectra, or a definite matrix, as a statement about the eigenvalues one by one."""
    match argument.goal, goal:
        case Relation("=", t.Eigenvalues(), t.Eigenvalues()), Relation(_, left, right):
            return t.equation(*(unordered(side, argument, TOP) for side in (left, right)))
        case _, t.Is(matrix, quality) if quality in SIGNS and argument.spectra:
            values = spectrum(matrix, argument, TOP)
            if values and argument.is_symmetric(matrix):
                return Relation(SIGNS[quality], values, t.zeros(values.shape))
    return goal


def from_eigenvector(fact: Prop, argument: Argument) -> Iterator[Prop]:
    """Av = λv with v ≠ 0 gives det(A − λI) = 0."""
    match fact:
        case Relation("=", t.Mul((matrix, v)), t.Mul((value, same))) if (
            v == same and value.is_scalar
        ):
            is_square = matrix.shape == (v.shape[0],) * 2 and v.shape[1] == 1
            if is_square and Relation("!=", v, t.zeros(v.shape)) in argument.facts:
                shifted = t.sub(matrix, t.mul(value, t.Identity(v.shape[0])))
                yield t.equation(t.Det(shifted), ZERO)


def spectral_laws(goal: Prop, argument: Argument) -> Iterator[Prop]:
    """What ties eigenvalues to entries that remain: trace, determinant and Rayleigh's bounds."""
    for symbol, meaning in list(argument.meanings.items()):
        if isinstance(meaning, t.Eigenvalues) and meaning.arg not in argument.spectra:
            values = unordered(symbol, argument, TOP)
            if values != symbol and symbol.symbol in t.free(goal):  # type: ignore[attr-defined]
                for kind in (t.Sum, t.Product):
                    yield t.equation(_over(symbol, kind, argument), _over(values, kind, argument))
    for base, values in argument.spectra.items():
        if getattr(goal, "sign", "") != "=":
            yield from _weyl(base, argument)
        if t.free(base).isdisjoint(t.free(goal) - t.size_symbols(goal)):
            continue
        yield t.equation(_over(values, t.Sum, argument), t.Trace(base))
        yield t.equation(_over(values, t.Product, argument), t.Det(base))
        if getattr(goal, "sign", "") != "=" and argument.is_symmetric(base):
            yield from _rayleigh(goal, base, values, argument)


def _extremes(values: Term, argument: Argument) -> tuple[Term, Term]:
    most = argument.rewritten(t.Largest(values))
    return t.Neg(argument.rewritten(t.Largest(t.Neg(values)))), most


def _weyl(base: Term, argument: Argument) -> Iterator[Prop]:
    """The eigenvalues of a sum lie between the sums of the least and of the largest ones."""
    parts = base.terms if isinstance(base, t.Add) else ()
    if parts and all(part in argument.spectra and argument.is_symmetric(part) for part in parts):
        (least, most), *ends = (_extremes(argument.spectra[m], argument) for m in (base, *parts))
        yield Relation(">=", least, t.add(*(low for low, _ in ends)))
        yield Relation("<=", most, t.add(*(high for _, high in ends)))


def _rayleigh(goal: Prop, base: Term, values: Term, argument: Argument) -> Iterator[Prop]:
    """λ_min uᵀu ≤ uᵀAu ≤ λ_max uᵀu, and likewise tr AB for a semidefinite B."""
    least, most = _extremes(values, argument)
    weights = [
        node.arg
        for node, site in sited(goal)
        if site == TOP and isinstance(node, t.Trace) and node.arg.shape == base.shape
        if t.free(node).isdisjoint(t.free(base))
        and argument.shows(t.Is(node.arg, "positive semidefinite"))
    ]
    unit = t.Identity(base.shape[0])
    for gap in (t.sub(t.mul(most, unit), base), t.sub(base, t.mul(least, unit))):
        if isinstance(goal, t.Is) and argument.equal(goal.term, gap):
            yield t.Is(goal.term, "positive semidefinite")
        vectors = [
            u
            for u, site in sited(goal)
            if site == TOP and isinstance(u, (t.Var, t.Add)) and u.shape == values.shape
            if u != values
        ]
        for u in vectors[:MAX_VECTORS]:
            yield Relation(">=", t.mul(t.Transpose(u), gap, u), ZERO)
        for weight in weights:
            yield Relation(">=", t.Trace(t.mul(gap, weight)), ZERO)
