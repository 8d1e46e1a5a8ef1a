"""The optimum of a smooth loss without constraints."""

from derivations import terms as t
from derivations.steps.optima import eigen, iterating, reweighting
from derivations.steps.optima.curvature import Curvature
from derivations.steps.optima.hessian import Hessian
from derivations.steps.optima.outcome import Outcome
from derivations.steps.optima.slopes import Slopes
from derivations.steps.optima.stationary import solved
from derivations.steps.page import Page
from derivations.steps.sections.problem import Problem
from derivations.terms import DerivationsError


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
