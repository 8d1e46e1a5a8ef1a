"""Integrals, limits and series, of which only linearity is used.

Splitting ∫(f + g) is sound even where ∫f does not exist: a linear map on the functions that have
an integral extends to all functions, and the atoms stand for the values of that extension.
"""

from derivations.prover.algebra.binders import bind
from derivations.prover.algebra.hazards import hazards
from derivations.prover.algebra.mapping import BUILDERS, substitute
from derivations.prover.algebra.polynomials import (
    Atom,
    Kind,
    Monomial,
    Poly,
    add,
    constant,
    intern,
    linear,
    term,
)
from derivations.prover.algebra.ranges import MAX_END_TERMS, anchor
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


def series(index: Atom, name: str, body: Poly) -> Poly:
    """Σ f(i + c) = Σ f(i) − f(1) − ⋯ − f(c) from 1 to ∞, where the left side converges.

    That is known only of a body with one term: Σ (x_{i+1} − x_i) is not −x_1.
    """
    direction, shift = anchor(index, body, set())
    steps = int(shift.offset)
    risky = any(index in hazard.indices for hazard in hazards(body))
    if len(body.terms) != 1 or direction != 1 or risky or abs(steps) > MAX_END_TERMS:
        return operator(index, name, body)
    extra = add(substitute(body, {index: constant(k)}) for k in range(1, 1 - steps))
    missing = add(substitute(body, {index: constant(-k)}) for k in range(steps))
    return operator(index, name, substitute(body, {index: index.poly - steps})) + extra - missing


BUILDERS[Kind.OPERATOR] = lambda indices, name, *args: operator(indices[0], name, *args)
