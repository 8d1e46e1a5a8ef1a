"""Integrals, limits and series, of which only linearity is used.

Splitting ∫(f + g) is sound even where ∫f does not exist: a linear map on the functions that have
an integral extends to all functions, and the atoms stand for the values of that extension.
"""

from derivations.prover.algebra.binders import bind
from derivations.prover.algebra.mapping import BUILDERS
from derivations.prover.algebra.polynomials import Atom, Kind, Monomial, Poly, intern, linear, term
from derivations.prover.algebra.sums import flattened, summation


def operator(index: Atom, name: str, body: Poly, *limits: Poly) -> Poly:
    """`name` tells the operators apart, infinite limits included."""

    def single(monomial: Monomial) -> Poly:
        outside = term(tuple(pair for pair in monomial if index not in pair[0].indices))
        indices, inside = flattened(tuple(pair for pair in monomial if index in pair[0].indices))
        if indices:
            return outside * summation(indices, operator(index, name, inside, *limits))
        if inside.value is not None and name.startswith("limit"):
            return outside
        if inside.value is not None and name == "integral":
            return outside * (limits[1] - limits[0])
        bound, renamed = bind([index], inside, *limits)
        return outside * linear(
            renamed, lambda part: intern(Kind.OPERATOR, (term(part), *limits), name, bound).poly
        )

    return linear(body, single)


BUILDERS[Kind.OPERATOR] = lambda indices, name, *args: operator(indices[0], name, *args)
