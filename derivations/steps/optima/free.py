"""The optimum of a smooth loss without constraints."""

from collections.abc import Mapping
from dataclasses import replace

from derivations import terms as t
from derivations.steps.optima import eigen, iterating, reweighting
from derivations.steps.optima.curvature import Curvature
from derivations.steps.optima.hessian import Hessian
from derivations.steps.optima.outcome import Outcome
from derivations.steps.optima.slopes import Slopes
from derivations.steps.optima.stationary import solved
from derivations.steps.page import Page
from derivations.steps.sections.problem import Problem
from derivations.terms import Definition, DerivationsError, Term, Var


def optimum(page: Page, problem: Problem) -> Outcome:
    slopes = Slopes(problem)
    for unknown, gradient in slopes.values.items():
        if not problem.rules.varies(gradient):
            raise DerivationsError(
                f"{t.to_text(problem.name)} is linear in {t.to_text(unknown)}, so it has no "
                f"{problem.goal}: its gradient is {t.to_text(gradient)}"
            )
    solving = solved(page.draft(), problem, slopes.values)
    page.heading("The gradient")
    if not solving and (known := _logistic(problem, slopes.values)):
        page.say("The logistic function will turn up, so name its value:")
        page.let(known)
        problem = slopes.problem = replace(problem, definitions=(*problem.definitions, known))
    summary = slopes.write(page, solving.order if solving else ())
    if not solving and (outcome := eigen.of_quotient(page, problem, slopes.values)):
        outcome.summary = summary + outcome.summary
        return outcome

    hessian = Hessian(problem, slopes.values)
    if solving:
        page.heading("The stationary point")
        page.adopt(solving.page)
        summary += solving.summary()
    elif not (updates := iterating.write_turns(page, problem, slopes.values)):
        summary += iterating.write_descent(page, problem, slopes.values)
        iterating.write_newton(page, hessian)
        reweighting.write_working_responses(page, hessian)
    else:
        summary += updates
    page.heading(f"Is it a {problem.goal}?")
    point = "this point" if solving and solving.is_stationary() else "any stationary point"
    conclusion = Curvature(
        page, problem, hessian, solving.order if solving else (), point
    ).examine()
    if solving:
        return Outcome(slopes.values, conclusion, solving.values, summary)
    return Outcome(slopes.values, conclusion, None, summary, hessian=hessian.for_solver())


def _logistic(problem: Problem, gradients: Mapping[Var, Term]) -> Definition | None:
    """A name for 1/(1 + e⁻ᵘ), if a gradient has that once for each sample."""
    for whole in (node for node in t.walk(*gradients.values()) if isinstance(node, t.Sum)):
        for monomial in problem.algebra.monomials(whole.body):
            for base, exponent in monomial.powers:
                value = t.Div(t.ONE, base)
                is_logistic = (
                    exponent == -1 and problem.rules.varies(base) and problem.rules.logit(value)
                )
                places = {k for var in t.walk(base) if isinstance(var, Var) for k in var.indices}
                if is_logistic and places == {whole.index}:
                    return Definition(Var(problem.unused("pqs"), indices=(whole.index,)), value)
    return None
