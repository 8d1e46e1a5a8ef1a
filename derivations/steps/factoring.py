"""The closing moves on a gradient: multiply out where terms then cancel, and take out a factor."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from derivations import terms as t
from derivations.steps.algebra import Algebra
from derivations.steps.gradients import Line, rewritten
from derivations.steps.monomials import UNIT, Monomial, common_factor, positive_first, total
from derivations.terms import Term


def factored(monomials: Sequence[Monomial], shape: t.Shape) -> Term:
    """The sum with its common scalars in front, and its common vector behind."""
    if len(monomials) < 2:
        return total(monomials, shape)
    common = common_factor(monomials)
    if all(monomial.number < 0 for monomial in monomials):
        common = -common
    rest = positive_first([monomial.scaled(common.raised(-1)) for monomial in monomials])
    if shape != t.SCALAR and len({monomial.chain for monomial in rest}) > 1:
        bracket = Monomial(chain=(total(rest),))
    else:
        scalars = total(replace(monomial, chain=()) for monomial in rest)
        bracket = Monomial(powers=((scalars, UNIT),), chain=rest[0].chain)
    return bracket.scaled(common).term


def simplifications(gradient: Term, algebra: Algebra) -> Iterator[Line]:
    """Lines that shorten the summands of a gradient, if any do."""

    def in_sums(term: Term, change: Callable[[Term], Term]) -> Term:
        def summed(part: Term) -> Term:
            return replace(part, body=change(part.body)) if isinstance(part, t.Sum) else part

        return algebra.tidy(rewritten(term, summed))

    def factor(body: Term) -> Term:
        return factored(algebra.monomials(body), body.shape)

    opened = in_sums(gradient, lambda body: algebra.opening(t.free(body)).tidy(body))
    direct, roundabout = in_sums(gradient, factor), in_sums(opened, factor)
    if _has_delta(gradient) or roundabout.weight < direct.weight:
        yield Line(opened, "multiply out")
        gradient, direct = opened, roundabout
    if direct.weight < gradient.weight:
        yield Line(direct, "take out the common factor")


def _has_delta(term: Term) -> bool:
    return any(isinstance(node, t.Delta) for node in t.walk(term))


def simplified(term: Term, algebra: Algebra) -> Term:
    return [term, *(line.term for line in simplifications(term, algebra))][-1]
