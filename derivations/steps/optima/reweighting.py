"""Iteratively reweighted least squares: Newton's step for a linear model, or for a robust loss."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from derivations import terms as t
from derivations.steps.calculus.folding import folded
from derivations.steps.calculus.monomials import Monomial, total
from derivations.steps.calculus.rewriting import replaced
from derivations.steps.calculus.simplifying import simplified
from derivations.steps.optima.hessian import Hessian
from derivations.steps.optima.iterating import update
from derivations.steps.optima.stationary import solved
from derivations.steps.page import Page
from derivations.steps.sections.problem import Problem
from derivations.terms import Definition, Term, Var


class Fit(NamedTuple):
    """Least squares with a `weight`, a `target` and the normal equation `matrix` w = `pull`."""

    weight: Definition
    target: Definition
    matrix: Term
    pull: Term


def write_working_responses(page: Page, hessian: Hessian) -> None:
    """With H = Σ sᵢ xᵢ xᵢᵀ and g = Σ rᵢ xᵢ, Newton's step fits zᵢ = xᵢᵀw − rᵢ/sᵢ, weighed by sᵢ."""
    problem, algebra = hessian.problem, hessian.problem.algebra
    unknown, *others = problem.unknowns
    if others or unknown.is_scalar or unknown.indices or not hessian.is_known:
        return
    gradient, curvature = (
        algebra.monomials(t.Neg(term) if problem.maximize else term)
        for term in (hessian.gradients[unknown], hessian.entries[unknown, unknown])
    )
    for bend, slope in product(curvature, gradient):
        for fit in _fits(bend, slope, problem):
            matrix = t.add(fit.matrix, *(other.term for other in curvature if other != bend))
            draft = page.draft()
            draft.say("Name the weights and the working responses:")
            draft.let(fit.weight, fit.target)
            draft.say("Times the matrix ", matrix, ", the end of Newton's step is")
            moved = algebra.tidy(t.sub(t.mul(matrix, unknown), total(gradient)))
            rule = f"definition of {t.to_text(Var(fit.target.head.name))}"
            draft.chain(moved, (fit.pull, rule))
            draft.say("So each step is a weighted least-squares fit (IRLS):")
            draft.show(update(page, unknown, algebra.tidy(t.mul(t.Inverse(matrix), fit.pull))))
            if draft.finish().as_expected:
                page.adopt(draft)
                return


def _fits(bend: Monomial, slope: Monomial, problem: Problem) -> Iterator[Fit]:
    """The fit from a term of the Hessian and one of the gradient, by samples or in matrices."""
    algebra, tidy, (unknown,) = problem.algebra, problem.algebra.tidy, problem.unknowns
    weight, target = Var(problem.unused("sacv")), Var(problem.unused("ztu"))
    scales = [replace(monomial, chain=()).term for monomial in (bend, slope)]
    match bend.chain, slope.chain:
        case (t.Sum(index) as whole,), (t.Sum() as other,) if other.index == index:
            bodies = [algebra.monomials(node.body) for node in (whole, other)]
            row = t.mul(*bodies[1][0].chain)
            if [{m.chain for m in body} for body in bodies] == [
                {(row, t.Transpose(row))},
                {(row,)},
            ]:
                s, r = (
                    tidy(t.mul(scale, total(replace(m, chain=()) for m in body)))
                    for scale, body in zip(scales, bodies, strict=True)
                )
                weight, target = (replace(var, indices=(index,)) for var in (weight, target))
                response = tidy(t.sub(t.mul(t.Transpose(unknown), row), t.Div(r, weight)))
                yield Fit(
                    Definition(weight, s),
                    Definition(target, response),
                    replace(whole, body=t.mul(weight, row, t.Transpose(row))),
                    replace(whole, body=t.mul(weight, target, row)),
                )
        case (turned, t.Diag(column), design), (same, errors) if (
            same == turned == t.Transpose(design)
        ):
            weight, target = (replace(var, shape=column.shape) for var in (weight, target))
            misses = t.mul(scales[1], t.call("quotient", errors, weight))
            yield Fit(
                Definition(weight, tidy(t.mul(scales[0], column))),
                Definition(target, tidy(t.sub(t.mul(design, unknown), misses))),
                t.mul(turned, t.Diag(weight), design),
                t.mul(turned, t.Diag(weight), target),
            )


def write_robust_weights(page: Page, problem: Problem) -> None:
    """A sum of ρ(rᵢ) over residuals rᵢ has the gradient of least squares with weights ρ′(rᵢ)/rᵢ."""
    algebra, rules = problem.algebra, problem.rules
    unknown, *others = problem.unknowns
    scale, rest = algebra.monomials(problem.loss)[0].parted(rules.varies)
    whole = rest.term
    if (
        others
        or unknown.indices
        or len(algebra.monomials(problem.loss)) > 1
        or not isinstance(whole, t.Sum)
    ):
        return
    residual = rules.innermost(whole.body)
    if not isinstance(residual, t.Add) or not residual.is_scalar:
        return
    if rules.varies(slope := problem.by(unknown).derivative(residual)):
        return
    weight, error = (
        Var(problem.unused(names), indices=(whole.index,)) for names in ("acsv", "ruz")
    )
    letter = Var("the residual")
    pull = replaced(
        rules.slope_by(replaced(whole.body, {residual: letter}), letter), {letter: error}
    )
    weighted = algebra.tidy(t.mul(scale.term, replace(whole, body=t.mul(weight, residual, slope))))
    solving = solved(page.draft(), problem, {unknown: weighted})
    if not solving or not solving.page.finish().as_expected:
        return
    draft = page.draft()
    draft.heading("Iteratively reweighted least squares")
    draft.say("Name the residuals, and weigh each by the slope of its loss over its size:")
    draft.let(Definition(error, residual), Definition(weight, _per(pull, error, problem)))
    draft.chain(t.Derivative(problem.name, unknown), (weighted, "definition of the weights"))
    draft.say("With the weights held fixed, that is the gradient of least squares. Go to its zero:")
    draft.show(update(page, unknown, solving.values[unknown]))
    draft.say("Then work out the weights again, and repeat.")
    if draft.finish().as_expected:
        page.adopt(draft)


def _per(slope: Term, error: Var, problem: Problem) -> Term:
    if slope == t.call("sign", error):
        return t.Div(t.ONE, t.call("abs", error))
    named = folded(slope, problem.definitions, problem.algebra)
    return simplified(problem.algebra.tidy(t.Div(named, error)), problem.algebra)
