"""Sums with their common factors taken out, or put over one denominator."""

from collections.abc import Sequence
from dataclasses import replace

from derivations import terms as t
from derivations.steps.calculus.algebra import Algebra
from derivations.steps.calculus.monomials import (
    UNIT,
    Monomial,
    common_factor,
    denominator,
    positive_first,
    total,
)
from derivations.terms import Term


def factored(monomials: Sequence[Monomial], shape: t.Shape) -> Term:
    """The sum with what its terms have in common taken out."""
    if len(monomials) < 2:
        return total(monomials, shape)
    common = common_factor(monomials)
    if all(monomial.number < 0 for monomial in monomials):
        common = -common
    rest = positive_first([monomial.scaled(common.raised(-1)) for monomial in monomials])
    if len(chains := {monomial.chain for monomial in rest}) > 1:
        shared = min(map(len, chains)) > 1 and len({chain[0] for chain in chains}) == 1
        tails = total(replace(monomial, chain=monomial.chain[shared:]) for monomial in rest)
        bracket = Monomial(chain=(*rest[0].chain[:shared], tails))
    else:
        scalars = total(replace(monomial, chain=()) for monomial in rest)
        bracket = Monomial(powers=((scalars, UNIT),), chain=rest[0].chain)
    return replace(common.scaled(bracket), chain=bracket.chain).term


def one_fraction(monomials: Sequence[Monomial], shape: t.Shape, algebra: Algebra) -> Term:
    """The sum over its common denominator."""
    below = denominator(monomials)
    above = total([monomial.scaled(below) for monomial in monomials], shape)
    opened = algebra.opening(t.free(above), splits=algebra.splits).monomials(above)
    return algebra.opening(()).tidy(t.Div(factored(opened, shape), below.term))


def gathered(term: Term, algebra: Algebra) -> Term:
    """Matrix products that begin or end alike as one: Xᵀa + Xᵀb + λw is Xᵀ(a + b) + λw."""
    monomials = algebra.monomials(term)
    for end in (0, -1):
        groups: dict[object, list[Monomial]] = {}
        for monomial in monomials:
            key = monomial.chain[end] if len(monomial.chain) > 1 else monomial
            groups.setdefault(key, []).append(monomial)
        monomials = [_joined(group, end, algebra) for group in groups.values()]
    return algebra.tidy(total(monomials, term.shape))


def _joined(group: Sequence[Monomial], end: int, algebra: Algebra) -> Monomial:
    if len(group) == 1:
        return group[0]
    common = common_factor(group)
    common = -common if all(monomial.number < 0 for monomial in group) else common
    rests = [
        replace(
            monomial.scaled(common.raised(-1)),
            chain=monomial.chain[1:] if end == 0 else monomial.chain[:-1],
        )
        for monomial in group
    ]
    inside, shared = gathered(total(positive_first(rests)), algebra), group[0].chain[end]
    return replace(common, chain=(shared, inside) if end == 0 else (inside, shared))
