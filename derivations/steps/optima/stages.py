"""The order in which the stationarity equations are solved.

A stage is a linear system, or one equation in one function of its unknown. Its equations hold no
unknown of a later stage, so the mean of a Gaussian is found before its variance.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from derivations import terms as t
from derivations.steps.calculus.algebra import Algebra
from derivations.steps.calculus.factoring import factored
from derivations.steps.calculus.monomials import common_factor, total
from derivations.steps.calculus.rewriting import Line, has
from derivations.steps.calculus.rules import DEFINITION
from derivations.steps.optima import equations as eq
from derivations.steps.optima.equations import Monomials, NoClosedForm
from derivations.steps.sections.problem import Problem, symbols
from derivations.terms import Term, Var

Stage = tuple[Var, ...]


def stages(problem: Problem, gradients: Mapping[Var, Term]) -> list[Stage]:
    """The order in which to solve for the unknowns, or `NoClosedForm`."""
    found: list[Stage] = []
    left = list(problem.unknowns)
    if not is_separable(problem, gradients):
        raise NoClosedForm
    while left:
        moving = symbols(left)
        system = {unknown: equation(problem, gradients[unknown], left) for unknown in left}
        stage = [u for u in left if all(eq.degree(m, moving) in (0, 1) for m in system[u])]
        for _ in left:
            stage = [u for u in stage if _is_within(system[u], stage, left)]
        stage = stage or [u for u in left if _is_within(system[u], [u], left)][:1]
        if not stage:
            raise NoClosedForm
        linked = stage[:1]
        for _ in stage:
            linked = [
                u for u in stage if u in linked or any(_are_linked(system, u, v) for v in linked)
            ]
        stage = linked
        found.append(tuple(stage))
        left = [unknown for unknown in left if unknown not in stage]
    return found


def is_separable(problem: Problem, gradients: Mapping[Var, Term]) -> bool:
    """Whether the equations for one member of each unknown family hold no other member."""
    moving = symbols(problem.unknowns)
    nodes = t.walk(*map(problem.rules.unfolded, gradients.values()))
    uses = {node for node in nodes if isinstance(node, Var) and node.symbol in moving}
    return uses <= set(problem.unknowns) and len({u.indices for u in problem.unknowns}) == 1


def equation(problem: Problem, gradient: Term, stage: Sequence[Var]) -> Monomials:
    """Gradient = 0, multiplied out in the unknowns of a stage and without denominators."""
    algebra = splitting(problem, stage)
    return algebra.monomials(total(eq.cleared(algebra.monomials(gradient), problem)))


def expansion(problem: Problem, gradient: Term, stage: Stage) -> Iterator[Line]:
    """The lines from a gradient to the form in which its equation is solved."""
    algebra = splitting(problem, stage)
    unfolded = problem.algebra.tidy(problem.rules.unfolded(gradient))
    yield Line(unfolded, DEFINITION)
    opened = replace(algebra, splits=False).tidy(unfolded)
    yield Line(opened, "multiply out")
    monomials = algebra.monomials(opened)
    if monomials and monomials != problem.algebra.monomials(opened):
        monomials.sort(key=lambda monomial: not eq.involves(monomial, symbols(stage)))
        is_plain = not eq.involves(common_factor(monomials), symbols(stage))
        rule = "linearity of the expectation" if has(opened, t.Expect) else "split the sum"
        rule = rule if has(opened, t.Sum, t.Expect) else "laws of exponents"
        yield Line((factored if is_plain else total)(monomials, gradient.shape), rule)


def splitting(problem: Problem, stage: Sequence[Var]) -> Algebra:
    return problem.algebra.opening(symbols(stage), splits=True)


def _are_linked(system: Mapping[Var, Monomials], first: Var, second: Var) -> bool:
    pairs = (first, second), (second, first)
    return any(eq.involves(m, symbols([other])) for own, other in pairs for m in system[own])


def _is_within(system: Monomials, stage: Sequence[Var], left: Sequence[Var]) -> bool:
    return not any(eq.involves(monomial, symbols(left) - symbols(stage)) for monomial in system)
