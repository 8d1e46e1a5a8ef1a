"""The optimum under constraints: the Lagrangian, its stationary points, and the KKT conditions."""

from collections.abc import Mapping
from dataclasses import replace

from derivations import terms as t
from derivations.steps.blocks import Block
from derivations.steps.optima import eigen
from derivations.steps.optima.convexity import is_affine, is_convex
from derivations.steps.optima.curvature import Curvature, wrong_way
from derivations.steps.optima.dual import write_dual
from derivations.steps.optima.hessian import Hessian
from derivations.steps.optima.lagrangian import Constraint, Lagrangian
from derivations.steps.optima.multipliers import Multipliers
from derivations.steps.optima.outcome import Outcome, Sentence
from derivations.steps.optima.slopes import Slopes
from derivations.steps.optima.stationary import solved
from derivations.steps.page import Page, listed
from derivations.steps.sections.kinks import kinks
from derivations.steps.sections.problem import Problem
from derivations.steps.sections.setting import declaration, write_kinks
from derivations.terms import Definition, Term, Var


def optimum(page: Page, problem: Problem) -> Outcome:
    lagrangian = Lagrangian(problem)
    relaxed, constraints = lagrangian.problem, lagrangian.constraints
    gradients = {u: problem.by(u).derivative(problem.loss) for u in problem.unknowns}
    page.heading("The Lagrangian")
    count = "a multiplier" if len(constraints) == 1 else "the multipliers"
    page.say(f"With {count} ", *listed([declaration(c.multiplier) for c in constraints]), ", it is")
    page.let(Definition(relaxed.name, relaxed.loss))
    summary = page.blocks[-3:]

    slopes = Slopes(relaxed)
    curved = {u: g for u, g in slopes.values.items() if relaxed.rules.varies(g)}
    inner = replace(relaxed, unknowns=tuple(curved))
    is_smooth = not kinks(relaxed)
    solving = solved(page.draft(), inner, curved) if curved and is_smooth else None
    page.say(
        "Differentiate it by each unknown:" if len(problem.unknowns) > 1 else "Differentiate it:"
    )
    slopes.write(page, solving.order if solving else ())
    write_kinks(page, relaxed)
    first, *others = constraints
    if first.is_equation and not others and not solving and len(problem.unknowns) == 1:
        draft = page.draft()
        draft.heading("The stationary points")
        found = eigen.of_constraint(
            draft, problem, first.relation, first.multiplier, *slopes.values.values()
        )
        if found and draft.finish().as_expected:
            page.adopt(draft)
            return Outcome(gradients, found, None, summary + draft.blocks[:3])

    is_whole = solving and len(curved) == len(problem.unknowns)
    is_plain = is_whole and all(constraint.is_equation for constraint in constraints)
    conditions = _write_conditions(page.draft() if is_plain else page, lagrangian, slopes.values)
    values = None
    if solving:
        page.heading("Solving for the unknown" + "s" * (len(curved) > 1))
        page.adopt(solving.page)
        multipliers = Multipliers(page.draft(), lagrangian, slopes.values, solving.values)
        if is_whole and (values := multipliers.solve()):
            page.adopt(multipliers.page)
            conditions = multipliers.summary
        else:
            page.adopt(multipliers.progress)
            flat = {u: g for u, g in slopes.values.items() if u not in curved}
            conditions += write_dual(page, lagrangian, solving.values, flat)
    page.heading(f"Is it a {problem.goal}?")
    point = "this point" if values else "any point that meets the conditions"
    conclusion = _conclusion(page, lagrangian, gradients, point, values and multipliers.found)
    return Outcome(gradients, conclusion, values, summary + conditions)


def _write_conditions(
    page: Page, lagrangian: Lagrangian, gradients: Mapping[Var, Term]
) -> list[Block]:
    start, constraints = len(page.blocks), lagrangian.constraints
    bounds = [constraint for constraint in constraints if not constraint.is_equation]
    page.heading("The KKT conditions" if bounds else "The Lagrange conditions")
    page.say("We look for a point that meets the constraints, such that")
    page.show(*(t.equation(gradient, t.zeros(u.shape)) for u, gradient in gradients.items()))
    if bounds:
        page.say("No multiplier of an inequality is negative, and each is zero unless its bound is "
                 "reached. So we also require")  # fmt: skip
        page.show(*(each for bound in bounds for each in (bound.sign, bound.slackness)))
    return page.blocks[start:]


def _conclusion(
    page: Page,
    lagrangian: Lagrangian,
    gradients: Mapping[Var, Term],
    point: str,
    multipliers: Mapping[Var, Term] | None,
) -> Sentence:
    """A KKT point is optimal if the Lagrangian is convex at its multipliers."""
    problem = lagrangian.original

    def is_fit(constraint: Constraint) -> bool:
        gap, own = constraint.gap, (multipliers or {}).get(constraint.multiplier)
        if is_affine(gap, problem):
            return True
        if constraint.is_equation and not own:
            return False
        signed = t.mul(own, gap) if own and constraint.is_equation and gap.is_scalar else gap
        return is_convex(
            signed if lagrangian.is_added(constraint) != problem.maximize else t.Neg(signed),
            problem,
        )

    shape = "concave" if problem.maximize else "convex"
    signed = t.Neg(problem.loss) if problem.maximize else problem.loss
    is_linear = all(is_affine(constraint.gap, problem) for constraint in lagrangian.constraints)
    is_flat = is_linear and all(constraint.is_equation for constraint in lagrangian.constraints)
    if is_flat and is_convex(t.Neg(signed), problem) and not is_affine(signed, problem):
        raise wrong_way(problem)
    if not all(map(is_fit, lagrangian.constraints)) or not is_convex(signed, problem):
        return (f"Whether {point} is a {problem.goal} is not proved here.",)
    if not kinks(problem) and not is_affine(problem.loss, problem):
        bent = {u: gradient for u, gradient in gradients.items() if problem.rules.varies(gradient)}
        inner = replace(problem, unknowns=tuple(bent))
        Curvature(page, inner, Hessian(inner, bent), (), point).write_convexity()
    ending = f", so {point} is a global {problem.goal}."
    if is_linear:
        subject = "constraints are" if len(lagrangian.constraints) > 1 else "constraint is"
        return problem.name, f" is {shape} and the {subject} linear{ending}"
    return ("At these multipliers ", lagrangian.problem.name, f" is {shape}{ending}")
