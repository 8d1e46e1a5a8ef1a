"""A loss in a form that is easier to differentiate."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product

from derivations import terms as t
from derivations.steps.calculus.likelihoods import expand_logarithms
from derivations.steps.calculus.moments import Covariance, is_random
from derivations.steps.calculus.rewriting import Line, rewritten
from derivations.steps.page import Page
from derivations.steps.sections.problem import Problem
from derivations.steps.sections.unknowns import apart
from derivations.steps.sections.vectors import has_entries, scalar_products
from derivations.terms import Term, Var


def prepared(page: Page, problem: Problem) -> Problem:
    lines = []
    if has_entries(problem) and (whole := scalar_products(problem)) != problem:
        problem = whole
        lines.append(Line(problem.loss, "write as scalar products"))
    if (expanded := expand_logarithms(problem.loss, problem.rules)) != problem.loss:
        lines.append(Line(expanded, "laws of logarithms"))
    if (spread := rewritten(expanded, partial(_bilinear, problem))) != expanded:
        expanded = problem.algebra.tidy(spread)
        lines.append(Line(expanded, "variance of a linear combination"))
    if lines:
        page.say("First simplify it:")
        page.work(problem.name, lines)
    return apart(replace(problem, loss=expanded))


def by_its_logarithm(problem: Problem) -> Problem:
    """A likelihood, or any product of powers, has its extremes where its logarithm has them."""
    factors = list(_factors(problem.loss))

    def is_positive(factor: Term) -> bool:
        is_count = isinstance(factor, t.Apply) and factor.name in ("binomial", "factorial")
        return is_power(factor) or is_count or problem.is_positive(factor)

    def is_power(factor: Term) -> bool:
        return isinstance(factor, t.Pow) and not isinstance(factor.exponent, t.Num | t.Neg)

    varying = [factor for factor in factors if problem.rules.varies(factor)]
    if not any(isinstance(factor, t.Product) for factor in factors) and not (
        len(varying) > 1 and any(map(is_power, varying)) and all(map(is_positive, factors))
    ):
        return problem
    return replace(
        problem,
        name=Var(problem.unused([r"\ell", "J", "F"])),
        loss=t.call("log", problem.name),
        definitions=(*problem.definitions, t.Definition(problem.name, problem.loss)),
    )


def _factors(term: Term) -> Iterator[Term]:
    match term:
        case t.Mul(parts) if all(part.is_scalar for part in parts):
            yield from (factor for part in parts for factor in _factors(part))
        case t.Div(top, bottom):
            yield from (*_factors(top), *_factors(bottom))
        case _:
            yield term


def _bilinear(problem: Problem, part: Term) -> Term:
    """Var(a X + b Y) as a² Var(X) + 2ab Cov(X, Y) + b² Var(Y), and Var(wᵀx) as wᵀ Var(x) w."""
    algebra = problem.algebra
    if not isinstance(part, Covariance) or not part.is_scalar or not problem.rules.varies(part):
        return part

    def pairs(side: Term) -> Iterator[tuple[Term, Term]]:
        for monomial in algebra.opening(algebra.random).monomials(problem.rules.unfolded(side)):
            weight, rest = monomial.parted(lambda base: is_random(base, algebra.random))
            match rest.term:
                case t.Mul((t.Transpose(one), other)):
                    one, other = (other, one) if is_random(one, algebra.random) else (one, other)
                    yield t.mul(weight.term, one), other
                case value if rest.factors:
                    yield weight.term, value

    found = []
    order = [value for _, value in (*pairs(part.left), *pairs(part.right))]
    for (a, x), (b, y) in product(pairs(part.left), pairs(part.right)):
        if order.index(y) < order.index(x):
            a, x, b, y = b, y, a, x
        found.append(t.mul(t.Transpose(a), Covariance(x, y), b))
    return t.add(*found)
