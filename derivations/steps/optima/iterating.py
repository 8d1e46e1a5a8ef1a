"""What to repeat where there is no closed form: descent, Newton's step, or blocks in turn."""

from collections.abc import Mapping
from dataclasses import replace

from derivations import terms as t
from derivations.steps.blocks import Block
from derivations.steps.calculus.rewriting import length
from derivations.steps.formula import Formula
from derivations.steps.optima.hessian import Hessian
from derivations.steps.optima.stationary import solved
from derivations.steps.page import Page, listed
from derivations.steps.sections.problem import Problem
from derivations.terms import Term, Var

LONGEST = 40  # A Hessian that is longer stands in Newton's step under its name.


def update(page: Page, unknown: Term, value: Term) -> Formula:
    old, new = page.formula(unknown), page.formula(value)
    return Formula(rf"{old.latex} \leftarrow {new.latex}", plain=f"{old.text} ← {new.text}")


def write_descent(page: Page, problem: Problem, gradients: Mapping[Var, Term]) -> list[Block]:
    kind, move = ("ascent", t.add) if problem.maximize else ("descent", t.sub)
    rate, tidy = Var(problem.unused([r"\eta", r"\alpha", r"\rho", r"\gamma"])), problem.algebra.tidy
    start = len(page.blocks)
    page.heading(f"Gradient {kind}")
    page.say("No closed form was found for a zero of the gradient. With a rate ", rate, ", repeat:")
    page.show(*(update(page, u, tidy(move(u, tidy(t.mul(rate, g))))) for u, g in gradients.items()))
    return page.blocks[start:]


def write_turns(page: Page, problem: Problem, gradients: Mapping[Var, Term]) -> list[Block]:
    """Blocks in turn, if each unknown has a closed form while the others are held."""
    draft, updates = page.draft(), []
    draft.heading("One block at a time")
    draft.say("No closed form was found for all unknowns at once, but each has one by itself.")
    for unknown in problem.unknowns if len(problem.unknowns) > 1 else ():
        others = [whole for whole in problem.wholes if whole.name != unknown.name]
        alone = replace(problem, unknowns=(unknown,))
        opening = (
            "Hold ",
            *listed(others),
            " fixed, and set the derivative by ",
            unknown,
            " to zero:",
        )
        if not (solving := solved(draft.draft(), alone, {unknown: gradients[unknown]}, opening)):
            return []
        draft.adopt(solving.page)
        updates.append(update(page, unknown, solving.values[unknown]))
    if not updates:
        return []
    start = len(draft.blocks)
    draft.say("Repeat these updates in turn, until none changes anything:")
    draft.show(*updates)
    page.adopt(draft)
    return [draft.blocks[0], *draft.blocks[start:]]


def write_newton(page: Page, hessian: Hessian) -> None:
    problem = hessian.problem
    if not hessian.is_known or any(unknown.indices for unknown in problem.unknowns):
        return
    unknown, *others = problem.unknowns
    if others and not hessian.name:
        return
    page.heading("Newton's method")
    hessian.write_entries(page)
    page.say("Newton's step goes to the stationary point of the quadratic with these derivatives:")
    if hessian.name:
        column = t.Block(tuple(zip(problem.unknowns)))
        slopes = t.Block(tuple((t.Derivative(problem.name, u),) for u in problem.unknowns))
        page.show(update(page, column, t.sub(column, t.mul(t.Inverse(hessian.name), slopes))))
        return
    gradient, curvature = hessian.gradients[unknown], hessian.entries[unknown, unknown]
    if length(curvature) > LONGEST:
        gradient, curvature = (
            t.Derivative(problem.name, unknown),
            hessian.second((unknown, unknown)),
        )
    step = (
        t.Div(gradient, curvature) if unknown.is_scalar else t.mul(t.Inverse(curvature), gradient)
    )
    page.show(update(page, unknown, problem.algebra.tidy(t.sub(unknown, step))))
