"""The closing moves on a gradient: multiply out where terms then cancel, and take out a factor."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from derivations import terms as t
from derivations.steps.calculus.algebra import Algebra
from derivations.steps.calculus.gradients import Line, rewritten
from derivations.steps.calculus.monomials import (
    UNIT,
    Monomial,
    common_factor,
    denominator,
    positive_first,
    total,
)
from derivations.terms import Term

SHORTER = 0.8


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
    return bracket.scaled(common).term


def one_fraction(monomials: Sequence[Monomial], shape: t.Shape, algebra: Algebra) -> Term:
    """The sum over its common denominator."""
    below = denominator(monomials)
    above = total([monomial.scaled(below) for monomial in monomials], shape)
    opened = algebra.opening(t.free(above), splits=algebra.splits).monomials(above)
    return algebra.opening(()).tidy(t.Div(factored(opened, shape), below.term))


def simplifications(gradient: Term, algebra: Algebra) -> Iterator[Line]:
    """Lines that shorten the summands of a gradient, if any do."""

    def in_sums(term: Term, change: Callable[[Term], Term]) -> Term:
        def summed(part: Term) -> Term:
            return replace(part, body=change(part.body)) if isinstance(part, t.Sum) else part

        # In matrix notation, diagonal matrices do the work of a sum.
        return algebra.tidy(change(term) if _has(whole, t.Diag) else rewritten(term, summed))

    def factor(body: Term) -> Term:
        return factored(algebra.monomials(body), body.shape)

    whole = gradient
    opened = in_sums(gradient, lambda body: algebra.opening(t.free(body)).tidy(body))
    direct, roundabout = in_sums(gradient, factor), in_sums(opened, factor)
    if _has(gradient, t.Delta) or roundabout.weight < direct.weight:
        yield Line(opened, "multiply out")
        gradient, direct = opened, roundabout
    joined = in_sums(
        gradient, lambda body: one_fraction(algebra.monomials(body), body.shape, algebra)
    )
    if joined.weight < min(direct.weight, gradient.weight) * SHORTER:
        yield Line(joined, "common denominator")
    elif direct.weight < gradient.weight:
        yield Line(direct, "take out the common factor")


def _has(term: Term, kind: type) -> bool:
    return any(isinstance(node, kind) for node in t.walk(term))


def simplified(term: Term, algebra: Algebra) -> Term:
    return [term, *(line.term for line in simplifications(term, algebra))][-1]
