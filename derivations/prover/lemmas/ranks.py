"""Pseudo-inverses and ranks."""

from collections.abc import Iterator

from derivations import terms as t
from derivations.prover.lemmas.argument import Argument, Site, cuts, factored, transposed
from derivations.terms import ONE, ZERO, Prop, Relation, Term


def penrose(matrix: Term, other: Term) -> list[Prop]:
    """The four equations that the pseudo-inverse, and no other matrix, satisfies."""
    left, right = t.mul(matrix, other), t.mul(other, matrix)
    return [
        t.equation(t.mul(left, matrix), matrix),
        t.equation(t.mul(right, other), other),
        t.equation(t.Transpose(left), left),
        t.equation(t.Transpose(right), right),
    ]


def _reciprocal(x: Term) -> Term:
    return t.Cases(((t.Div(ONE, x), Relation("!=", x, ZERO)),), ZERO)


def pseudoinverse(node: t.Pseudoinverse, argument: Argument, site: Site) -> Term:
    def of(matrix: Term) -> Term:
        return pseudoinverse(t.Pseudoinverse(matrix), argument, site)

    matrix = node.arg
    scalars, chain = factored(matrix)
    if not chain:
        return _reciprocal(matrix)
    if scalars:
        return t.mul(_reciprocal(t.mul(*scalars)), of(t.mul(*chain)))
    match argument.meaning(matrix):
        case t.Pseudoinverse(arg) | t.Inverse(arg):
            return arg
        case t.Transpose(arg):
            return transposed(of(arg))
        case t.Kronecker(left, right):
            return t.Kronecker(of(left), of(right))
        case t.Identity() | t.Filled(0):
            return t.Transpose(matrix)
        case t.Diag(arg) if arg.shape[1] == 1:
            return t.Diag(argument.each(_reciprocal, arg))
    turned = transposed(matrix)
    if matrix.shape[0] == matrix.shape[1] and argument.has_full_column_rank(matrix, site):
        return t.Inverse(matrix)
    if matrix.shape[1] == 1 or argument.has_full_column_rank(matrix, site):
        return _left_inverse(matrix)
    if matrix.shape[0] == 1 or argument.has_full_column_rank(turned, site):
        return transposed(_left_inverse(turned))
    for left, right in cuts(chain):
        if _reverses(left, right, argument, site):
            return t.mul(of(right), of(left))
    if t.Is(matrix, "diagonal") in argument.facts and matrix.shape[0] == matrix.shape[1]:
        return of(t.Diag(t.Diag(matrix))) if site.is_fixed(matrix) else node
    if not argument.may_name(node, site):
        return node
    is_new = node not in argument.meanings.values()
    symbol = argument.named(node, lambda symbol: _pseudoinverse_laws(matrix, symbol))
    for left, right in cuts(chain) if is_new and len(chain) == 2 else ():
        if {t.Pseudoinverse(left), t.Pseudoinverse(right)} <= set(t.walk(argument.goal)):
            parts = t.mul(of(left), left, right), t.mul(left, right, of(right))
            argument.learn(t.equation(symbol, t.mul(*map(of, parts))))  # Cline's formula
    return symbol


def _pseudoinverse_laws(matrix: Term, other: Term) -> list[Prop]:
    """Penrose's, and the two ways of AᵀAA⁺ = Aᵀ, for each of the pair."""
    laws = penrose(matrix, other)
    for a, b in ((matrix, other), (other, matrix)):
        turned = t.Transpose(a)
        laws += [t.equation(side, turned) for side in (t.mul(turned, a, b), t.mul(b, a, turned))]
    return laws


def _left_inverse(matrix: Term) -> Term:
    gram = t.mul(transposed(matrix), matrix)
    return t.mul(_reciprocal(gram) if gram.is_scalar else t.Inverse(gram), transposed(matrix))


def _reverses(left: Term, right: Term, argument: Argument, site: Site) -> bool:
    """(AB)⁺ = B⁺A⁺ if B = Aᵀ, AᵀA = I or BBᵀ = I, or if AᵀA and BBᵀ are both invertible."""
    sides = left, transposed(right)
    return (
        factored(sides[0]) == factored(sides[1])
        or left.shape[1] == 1
        or any(argument.is_unit(t.mul(transposed(side), side), site) for side in sides)
        or all(argument.has_full_column_rank(side, site) for side in sides)
    )


def rank(node: t.Rank, argument: Argument, site: Site) -> Term:
    def of(matrix: Term) -> Term:
        return rank(t.Rank(matrix), argument, site)

    matrix = node.arg
    (rows, columns), (scalars, chain) = matrix.shape, factored(matrix)
    if scalars:
        nonzero = t.Cases(((ONE, Relation("!=", t.mul(*scalars), ZERO)),), ZERO)
        return t.mul(nonzero, of(t.mul(*chain))) if chain else nonzero
    match argument.meaning(matrix):
        case t.Transpose(arg) | t.Pseudoinverse(arg):
            return of(arg)
        case t.Kronecker(left, right):
            return t.mul(of(left), of(right))
        case t.Identity() | t.Inverse():
            return t.size_term(rows)
        case t.Block(((first, t.Filled(0)), (t.Filled(0, (_, width)), second))) if (
            width == first.shape[1]
        ):
            return t.add(of(first), of(second))
    if 1 in matrix.shape:
        return of(t.Pow(t.Norm(matrix), t.TWO))
    for side, size in ((matrix, columns), (transposed(matrix), rows)):
        if argument.has_full_column_rank(side, site):
            return t.size_term(size)
    if same := _of_same_rank(chain, argument, site):
        return of(same)
    if rows == columns and argument.equal(t.mul(matrix, matrix), matrix, site):
        return t.Trace(matrix)
    if not argument.may_name(node, site):
        return node
    return argument.named(node, lambda symbol: _rank_laws(symbol, matrix, argument, site))


def _of_same_rank(chain: list[Term], argument: Argument, site: Site) -> Term | None:
    """A factor of full rank may go, and BᵀAB has the rank of B for a definite A."""
    for k in range(1, len(chain) // 2 + 1):
        outer, middle = t.mul(*chain[-k:]), chain[k:-k]
        if factored(transposed(outer))[1] == chain[:k] and (
            not middle or argument.shows(t.Is(t.mul(*middle), "positive definite"), site)
        ):
            return outer
    for left, right in cuts(chain):
        if argument.has_full_column_rank(left, site):
            return right
        if argument.has_full_column_rank(transposed(right), site):
            return left
    return None


def _rank_laws(symbol: Term, matrix: Term, argument: Argument, site: Site) -> Iterator[Prop]:
    """Bounds by the sizes and the parts, Sylvester's and Frobenius's, and rank A = tr AA⁺."""

    def of(*chain: Term) -> Term:
        return rank(t.Rank(t.mul(*chain)), argument, site)

    yield t.Is(symbol, "integer")
    yield Relation(">=", symbol, ZERO)
    yield from (Relation("<=", symbol, t.size_term(size)) for size in matrix.shape)
    chain = factored(matrix)[1]
    for left, right in cuts(chain) if len(chain) < 4 else ():
        yield from (Relation("<=", symbol, of(part)) for part in (left, right))
        yield Relation("<=", t.add(of(left), of(right)), t.add(symbol, t.size_term(left.shape[1])))
    if len(chain) == 3:
        yield Relation("<=", t.add(of(*chain[:2]), of(*chain[1:])), t.add(symbol, of(chain[1])))
    if isinstance(matrix, t.Add):
        yield Relation("<=", symbol, t.add(*map(of, matrix.terms)))
    if any(isinstance(node, t.Pseudoinverse) for node in t.walk(argument.goal)):
        other = pseudoinverse(t.Pseudoinverse(matrix), argument, site)
        yield t.equation(symbol, t.Trace(t.mul(matrix, other)))


def from_full_rank(fact: Prop) -> Iterator[Prop]:
    """If A has as great a rank as it has columns, AᵀA is invertible. Likewise for rows."""
    if isinstance(fact, Relation) and fact.sign == "=":
        for side, value in ((fact.left, fact.right), (fact.right, fact.left)):
            for matrix in (side.arg, transposed(side.arg)) if isinstance(side, t.Rank) else ():
                if t.size_term(matrix.shape[1]) == value:
                    yield t.Is(t.mul(transposed(matrix), matrix), "invertible")
                    yield from [t.Is(matrix, "invertible")] * (matrix.shape[0] == matrix.shape[1])
