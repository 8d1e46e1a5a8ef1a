"""Largest entries, and the norms of matrices."""

from collections.abc import Iterator
from itertools import permutations
from typing import Any

from derivations import terms as t
from derivations.prover.lemmas.argument import (
    TOP,
    Argument,
    Site,
    cuts,
    factored,
    sited,
    transposed,
)
from derivations.prover.lemmas.functions import diagonal_of
from derivations.prover.lemmas.spectra import frobenius, spectrum, unordered
from derivations.terms import ONE, TWO, ZERO, Prop, Relation, Term

# ‖A‖ ≤ c ‖A‖′ for A of m × n with rank r, with a row for ‖·‖ and a column for ‖·‖′. Each letter
# is a factor of c².
_ORDERS = ("max", "1", "inf", "2", "F", "*")
# fmt: off
_EQUIVALENCES = (
    ("",    "",   "",   "",   "",  ""),
    ("mm",  "",   "mm", "m",  "m", "m"),
    ("nn",  "nn", "",   "n",  "n", "n"),
    ("mn",  "n",  "m",  "",   "",  ""),
    ("mn",  "n",  "m",  "r",  "",  ""),
    ("mnr", "nr", "mr", "rr", "r", ""),
)
# fmt: on


def largest(node: t.Largest, argument: Argument, site: Site) -> Term:
    return t.Largest(unordered(node.arg, argument, site))


def attained(node: t.Largest, argument: Argument, site: Site) -> Term:
    """The entry at a new place, which none exceeds. Entries that rise together share the place."""
    values = unordered(node.arg, argument, site)
    if values.is_scalar or not site.sure or not argument.may_name(values, site):
        return t.Largest(values)
    anywhere, ranges = _place(values, argument)
    for other, place in argument.peaks.items():
        if other.shape == values.shape:
            old, new = ((t.Part(m, *anywhere), t.Part(m, *place)) for m in (other, values))
            ways = (
                (Relation("<=", *old), Relation("<=", *new)),
                (Relation(">", *new), Relation(">", *old)),
            )
            rises = (t.Implies(t.And((*ranges, first)), second) for first, second in ways)
            if other == values or any(map(argument.shows, rises)):
                return t.Part(values, *place)
    place, ranges = _place(values, argument)
    argument.peaks[values] = place
    peak = t.Part(values, *place)
    argument.learn(*ranges, Relation("<=", values, t.mul(peak, t.Filled(1, values.shape))))
    return peak


def _place(matrix: Term, argument: Argument) -> tuple[tuple[Term, Term], list[Prop]]:
    row, column = (ONE if size == 1 else argument.new_symbol() for size in matrix.shape)
    ranges: list[Prop] = []
    for index, size in zip((row, column), matrix.shape, strict=True):
        if index != ONE:
            ranges += [t.Is(index, "integer"), Relation("<=", ONE, index)]
            ranges.append(Relation("<=", index, t.size_term(size)))
    return (row, column), ranges


def by_entries(node: t.Norm, argument: Argument, site: Site) -> Term | None:
    if node.order == "inf":
        scalars, chain = factored(node.arg)
        peak = attained(t.Largest(t.call("abs", t.mul(*chain))), argument, site)
        return t.mul(t.call("abs", t.mul(*scalars)), peak)
    return frobenius(node, argument, site)


def _by_formula(node: t.MatrixNorm, argument: Argument, site: Site) -> Term:
    """The spectral norm of a symmetric matrix is its largest absolute eigenvalue."""
    values = spectrum(node.arg, argument, site) if node.order == "2" and argument.spectra else None
    if values and node.arg.shape[0] == node.arg.shape[1] and argument.is_symmetric(node.arg, site):
        return attained(t.Largest(t.call("abs", values)), argument, site)
    return argument.rewritten(node.formula, site)


def matrix_norm(
    node: t.MatrixNorm, argument: Argument, site: Site, by_entries: bool = False
) -> Term:
    """Its formula, or a symbol of which `norm_laws` speaks."""

    def of(matrix: Term, order: Any = node.order) -> Term:
        return matrix_norm(t.MatrixNorm(matrix, order), argument, site, by_entries)

    scalars, chain = factored(node.arg)
    if scalars:
        return t.mul(t.call("abs", t.mul(*scalars)), *([of(t.mul(*chain))] if chain else []))
    match node.arg:
        case t.Transpose(arg):
            return of(arg, {"1": "inf", "inf": "1"}.get(node.order, node.order))
        case t.Identity(size):
            return t.size_term(size) if node.order == "*" else ONE
        case t.Kronecker(left, right):
            return t.mul(of(left), of(right))
    if node.order in ("2", "*"):
        if node.order == "2" and argument.is_unit(t.mul(transposed(node.arg), node.arg), site):
            return ONE
        for left, right in cuts(chain):
            if left.shape[1] == 1:
                return t.mul(t.Norm(left), t.Norm(right))
            if node.order == "2" and factored(transposed(left))[1] == factored(right)[1]:
                return t.Pow(of(right), TWO)
            for turn, rest in ((left, right), (transposed(right), left)):
                if argument.is_unit(t.mul(transposed(turn), turn), site):
                    return of(rest)
    if values := diagonal_of(node.arg, argument, site):
        return argument.rewritten(t.Norm(values, "1" if node.order == "*" else "inf"), site)
    if by_entries:
        return _by_formula(node, argument, site)
    if not argument.may_name(node, site):
        return node
    return argument.named(node, lambda symbol: [Relation(">=", symbol, ZERO)])


def _norm(matrix: Term, order: Any, argument: Argument) -> Term:
    """On a column, each induced norm is the norm that induces it."""
    if order == "F" or (matrix.shape[1] == 1 and order in ("1", "2", "inf")):
        return t.Norm(matrix, order)
    return argument.rewritten(t.MatrixNorm(matrix, order))


def norm_laws(goal: Prop, argument: Argument) -> Iterator[Prop]:
    """The usual inequalities between the norms that the goal holds."""
    found: dict[tuple[Term, str], Term] = {}
    for node, site in sited(goal):
        meaning = argument.meaning(node) if isinstance(node, Term) and site == TOP else None
        if isinstance(meaning, (t.MatrixNorm, t.Norm)) and isinstance(node, Term):
            euclidean = isinstance(meaning, t.Norm) and meaning.order not in ("1", "inf")
            if euclidean or isinstance(meaning, t.MatrixNorm) or meaning.arg.shape[1] == 1:
                found[meaning.arg, "F" if euclidean else meaning.order] = node
    if all(matrix.shape[1] == 1 for matrix, _ in found):
        return
    for (matrix, order), norm in found.items():
        yield from (Relation("<=", norm, bound) for bound in _bounds(matrix, order, argument))
        if isinstance(matrix, t.Inverse) and order != "max":
            yield Relation(">=", t.mul(norm, _norm(matrix.arg, order, argument)), ONE)
        if order == "2" and (matrix, "1") in found and (matrix, "inf") in found:
            yield Relation("<=", t.Pow(norm, TWO), t.mul(found[matrix, "1"], found[matrix, "inf"]))
    for (matrix, order), (other, other_order) in permutations(found, 2):
        if matrix == other:
            letters = _EQUIVALENCES[_ORDERS.index(order)][_ORDERS.index(other_order)]
            rows, columns = map(t.size_term, matrix.shape)
            ranks = [rows, columns, argument.rewritten(t.Rank(matrix))] if "r" in letters else [ONE]
            for rank in ranks:
                factors = ({"m": rows, "n": columns, "r": rank}[letter] for letter in letters)
                bound = t.mul(t.call("sqrt", t.mul(*factors)), found[other, other_order])
                yield Relation("<=", found[matrix, order], bound)


def _bounds(matrix: Term, order: str, argument: Argument) -> Iterator[Term]:
    """‖A + B‖ ≤ ‖A‖ + ‖B‖, ‖AB‖ ≤ ‖A‖ ‖B‖, and ‖AB‖_F ≤ ‖A‖₂ ‖B‖_F."""
    if isinstance(matrix, t.Add):
        yield t.add(*(_norm(term, order, argument) for term in matrix.terms))
    if isinstance(matrix, t.Pow) and matrix.exponent == TWO and order != "max":
        yield t.Pow(_norm(matrix.base, order, argument), TWO)
    scalars, chain = factored(matrix)
    if len(chain) > 1 and order != "max" and not scalars:
        yield t.mul(*(_norm(part, order, argument) for part in chain))
        for kept in range(len(chain)) if order in ("F", "*") else ():
            orders = (order if k == kept else "2" for k in range(len(chain)))
            yield t.mul(
                *(_norm(part, own, argument) for part, own in zip(chain, orders, strict=True))
            )
