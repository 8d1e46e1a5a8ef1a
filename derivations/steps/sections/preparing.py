"""A loss in a form that is easier to differentiate."""

from dataclasses import replace

from derivations.steps.calculus.likelihoods import expand_logarithms
from derivations.steps.calculus.rewriting import Line
from derivations.steps.page import Page
from derivations.steps.sections.problem import Problem
from derivations.steps.sections.unknowns import apart
from derivations.steps.sections.vectors import has_entries, scalar_products


def prepared(page: Page, problem: Problem) -> Problem:
    lines = []
    if has_entries(problem):
        problem = scalar_products(problem)
        lines.append(Line(problem.loss, "write as scalar products"))
    if (expanded := expand_logarithms(problem.loss, problem.rules)) != problem.loss:
        lines.append(Line(expanded, "laws of logarithms"))
    if lines:
        page.say("First simplify it:")
        page.work(problem.name, lines)
    return apart(replace(problem, loss=expanded))
