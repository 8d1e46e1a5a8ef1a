"""The section "The result" under constraints: the point, proved to meet them, and its value."""

from collections.abc import Mapping
from dataclasses import replace

from derivations import terms as t
from derivations.steps.blocks import Block
from derivations.steps.calculus.rewriting import Line, explicit, has, length, put
from derivations.steps.calculus.simplifying import SHORTER, simplifications
from derivations.steps.calculus.transposing import without_norms
from derivations.steps.optima.equations import NoClosedForm
from derivations.steps.optima.lagrangian import Lagrangian
from derivations.steps.page import Page
from derivations.steps.sections.problem import Problem
from derivations.terms import Definition, Term, Var

LONGEST = 40  # An optimal value that is longer tells the reader nothing.


def hatted(var: Var, problem: Problem) -> Var:
    stem, mark, script = var.name.partition("_" if "_" in var.name else "^")
    names = [rf"\{accent}{{{stem}}}{mark}{script}" for accent in ("hat", "tilde", "check")]
    return replace(var, name=problem.unused(names))


def write_result(
    page: Page,
    lagrangian: Lagrangian,
    gradients: Mapping[Var, Term],
    point: Mapping[Var, Term],
    multipliers: Mapping[Var, Term],
) -> tuple[dict[Var, Term], list[Block]]:
    """The point in its shortest form and a summary, or `NoClosedForm` without a proof."""
    problem = lagrangian.original
    page.heading("The result")
    values = {}
    for unknown, value in point.items():
        lines = _shortening(value, problem.algebra.tidy(value), problem)
        values[unknown] = lines[-1].term
        if length(values[unknown]) < length(value) - 2:
            page.say(f"Put the multiplier{'s' * (len(multipliers) > 1)} back into ", unknown, ":")
            values[unknown] = page.work(value, [], lines)
    if not _meets_all(page, lagrangian, gradients, {**explicit(values), **multipliers}):
        raise NoClosedForm
    hats = {unknown: hatted(unknown, problem) for unknown in point}
    shown = [Definition(hats[unknown], put(value, hats)) for unknown, value in values.items()]
    page.say("The conditions are met by")
    page.let(*shown)
    brief = page.draft()
    brief.heading("The result")
    brief.show(*shown)

    loss = problem.rules.unfolded(problem.loss)
    there = put(loss, explicit(values))
    algebras = problem.algebra, problem.algebra.opening(t.free(there))
    value = min((algebra.tidy(without_norms(there)) for algebra in algebras), key=length)
    lines = _shortening(there, value, problem)
    is_short = length(lines[-1].term) <= min(LONGEST, length(there) * SHORTER)
    if is_short and not has(value, t.Apply, t.Cases):
        page.say("There ", problem.name, " takes the value")
        page.work(put(loss, hats), [], lines)
    return values, brief.blocks


def _shortening(written: Term, tidy: Term, problem: Problem) -> list[Line]:
    lines = [Line(written, "substitute"), Line(tidy, "simplify")]
    return [*lines, *simplifications(tidy, problem.algebra)]


def _meets_all(
    page: Page, lagrangian: Lagrangian, gradients: Mapping[Var, Term], point: Mapping[Var, Term]
) -> bool:
    """A multiplier that only scaled the unknown has no value, as the page has proved it away."""
    conditions: list[t.Prop] = [constraint.relation for constraint in lagrangian.constraints]
    if len(point) > len(gradients):
        conditions += [t.equation(slope, t.zeros(slope.shape)) for slope in gradients.values()]
    for bound in lagrangian.constraints:
        conditions += [] if bound.is_equation else [bound.sign, bound.slackness]
    unfolded = t.unfold_all(conditions, lagrangian.problem.definitions)
    return page.finish().as_expected and all(page.proves(put(c, point)) for c in unfolded)
