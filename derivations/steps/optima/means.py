"""Names for the means in a system of equations, where a book would write x̄."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from derivations import terms as t
from derivations.steps.calculus.monomials import Monomial
from derivations.steps.sections.problem import Problem
from derivations.terms import Definition, Term, Var


class Mean(NamedTuple):
    """`total`, as it stands in the equations, is `named`."""

    definition: Definition
    total: Term
    named: Term


def means(monomials: Sequence[Monomial], weight: Term | None, problem: Problem) -> list[Mean]:
    """The plain means, or those under a `weight` such as Σ aᵢ, whose names are still free."""
    factors = list(dict.fromkeys(factor for monomial in monomials for factor in monomial.factors))
    found = [*_of_sums(factors, weight, problem), *_of_columns(monomials, problem)]
    found = [mean for mean in found if mean.named.children[0] in factors]
    by_name = {mean.definition.head.name: mean for mean in found}
    free = (mean for name, mean in by_name.items() if problem.unused([name, "?"]) == name)
    return sorted(free, key=lambda mean: mean.definition.head.name)


def _of_sums(factors: Sequence[Term], weight: Term | None, problem: Problem) -> Iterator[Mean]:
    for factor in factors:
        whole = factor.arg if isinstance(factor, t.Transpose) else factor
        if not isinstance(whole, t.Sum) or whole.lower != t.ONE:
            continue
        count: Term
        if isinstance(weight, t.Sum):
            data, count = problem.algebra.tidy(t.Div(whole.body, weight.body)), weight
            value: Term = problem.algebra.tidy(t.Div(whole, weight))
        else:
            data, count = whole.body, whole.upper
            value = t.mul(t.Div(t.ONE, count), whole)
        match data:
            case Var(name, shape, (index,)) if index == whole.index and "_" not in name:
                mean = Var(rf"\bar{{{name}}}", shape)
                yield Mean(Definition(mean, value), whole, t.mul(count, mean))


def _of_columns(monomials: Sequence[Monomial], problem: Problem) -> Iterator[Mean]:
    """Xᵀ1 is n times the vector of the means of the columns."""
    chains = [monomial.chain for monomial in monomials]
    chains += [f.factors for m in monomials for f in m.factors if isinstance(f, t.Mul)]
    for pair in (pair for chain in chains for pair in pairwise(chain)):
        match pair:
            case (t.Transpose(t.Filled(1, (_, 1)) as ones), Var() as data) | (
                t.Transpose(Var() as data),
                t.Filled(1, (_, 1)) as ones,
            ) if data not in problem.unknowns:
                small = re.sub(r"(?<![\\A-Za-z])[A-Z]\b", lambda m: m[0].lower(), data.name)
                mean = Var(rf"\bar{{{small}}}", (data.shape[1], 1))
                count, whole = t.size_term(data.shape[0]), t.Mul((t.Transpose(data), ones))
                factors = (t.Transpose(ones), data) if mean.is_scalar else whole.factors
                value = t.mul(t.Div(t.ONE, count), *factors)
                yield Mean(Definition(mean, value), whole, t.mul(count, mean))
