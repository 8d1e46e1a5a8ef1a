"""The section "The gradient", which ends in the form that the next section needs."""

from collections.abc import Mapping, Sequence

from derivations import terms as t
from derivations.steps.blocks import Block
from derivations.steps.calculus.rewriting import Line
from derivations.steps.calculus.rules import DEFINITION
from derivations.steps.calculus.simplifying import simplifications
from derivations.steps.optima.stages import Stage, expansion
from derivations.steps.page import Page
from derivations.steps.sections.problem import Problem
from derivations.terms import Term, Var


class Slopes:
    """The lines to the derivative by each unknown. `values` holds where they end."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.lines: dict[Var, list[Line]] = {}
        for unknown in problem.unknowns:
            start = t.Derivative(problem.loss, unknown)
            self.lines[unknown] = [Line(start, DEFINITION), *problem.by(unknown).lines(start)]
        self.values: Mapping[Var, Term] = {u: lines[-1].term for u, lines in self.lines.items()}

    def write(self, page: Page, order: Sequence[Stage] = ()) -> list[Block]:
        """Multiplied out for the unknowns of the stages, else shortened. It returns a summary."""
        problem, values, brief = self.problem, dict(self.values), page.draft()
        brief.heading("The gradient")
        for unknown, lines in self.lines.items():
            stage = next((stage for stage in order if unknown in stage), None)
            start = t.Derivative(problem.name, unknown)
            if stage:
                end = page.work(start, lines, expansion(problem, values[unknown], stage))
            else:
                closing = simplifications(values[unknown], problem.algebra, problem.definitions)
                end = values[unknown] = page.work(start, lines, closing)
            brief.restate(start, end)
        self.values = values
        return brief.blocks
