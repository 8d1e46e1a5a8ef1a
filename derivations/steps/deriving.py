"""`derive`: the sections of a page, from the loss to its minimum."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from derivations import terms as t
from derivations.steps.blocks import Chain, Step
from derivations.steps.calculus.factoring import simplifications
from derivations.steps.calculus.gradients import Line
from derivations.steps.calculus.logarithms import expand_logarithms
from derivations.steps.calculus.rules import DEFINITION
from derivations.steps.derivation import Derivation
from derivations.steps.formula import Source
from derivations.steps.model import Model
from derivations.steps.page import Page
from derivations.steps.sections import equations as eq
from derivations.steps.sections.curvature import Curvature
from derivations.steps.sections.hessian import Hessian
from derivations.steps.sections.problem import Problem
from derivations.steps.sections.reading import read_problem, spellings
from derivations.steps.sections.setting import write_setting
from derivations.steps.sections.stages import Stage, expansion, stages
from derivations.steps.sections.stationary import Solving
from derivations.steps.sections.vectors import has_entries, scalar_products
from derivations.terms import DerivationsError, Term, Var
from derivations.verdicts import Verdict


def derive(
    loss: Source,
    wrt: Source | Iterable[Source],
    given: Source | Iterable[Source] = (),
    *,
    maximize: bool = False,
    brief: bool = False,
    title: str | None = None,
) -> Derivation:
    r"""Work out the gradient of a loss, its stationary point and its Hessian, proving each step.

    The loss and the shapes, facts and definitions in `given` are LaTeX or SymPy. The unknowns in
    `wrt` may also go by their Python names. `brief` leaves only the results on the page.

    >>> line = derive(r"L = \sum_{i=1}^n (y_i - w x_i - b)^2", wrt=["w", "b"])
    >>> line.as_expected
    True
    >>> {name: round(value, 6) for name, value in line.solver()(x=[1, 2, 3], y=[3, 5, 7]).items()}
    {'w': 2.0, 'b': 1.0}
    """
    problem = read_problem(loss, wrt, given, maximize)
    page = Page(title or _title(problem), spellings(loss))
    write_setting(page, problem)
    setting = [*page.blocks]
    problem = _prepared(page, problem)
    lines = {unknown: _differentiated(problem, unknown) for unknown in problem.unknowns}
    gradients = {unknown: lines[unknown][-1].term for unknown in problem.unknowns}
    order, solving = _solved(page.draft(), problem, gradients)

    page.heading("The gradient")
    for unknown in problem.unknowns:
        stage = next((stage for stage in order if unknown in stage), None)
        if stage:
            ending = list(expansion(problem, gradients[unknown], stage))
        elif ending := list(simplifications(gradients[unknown], problem.algebra)):
            gradients[unknown] = ending[-1].term
        _write_chain(page, t.Derivative(problem.name, unknown), [*lines[unknown], *ending])
    results = [block for block in page.blocks[len(setting) :] if isinstance(block, Chain)]

    if solving:
        page.heading("The stationary point")
        page.blocks += solving.page.blocks
    else:
        _write_descent(page, problem, gradients)
    page.heading(f"Is it a {problem.goal}?")
    point = "this point" if solving and solving.is_stationary() else "any stationary point"
    hessian = Hessian(problem, gradients)
    conclusion = Curvature(page, problem, hessian, order, point).examine()
    page.say(*conclusion)

    if brief:
        page.blocks = [*setting]
        _write_results(page, problem, results[-len(gradients) :], solving, gradients)
        page.say(*conclusion)
    model = Model(
        problem.loss,
        gradients,
        solving.values if solving else None,
        problem.facts,
        solving.definitions if solving else problem.definitions,
        maximize=maximize,
        aliases=problem.aliases,
        hessian=None if solving else hessian.for_solver(),
    )
    return Derivation(page.title, tuple(page.blocks), model)


def _title(problem: Problem) -> str:
    return f"The {problem.goal} of {t.to_text(problem.name)}"


def _prepared(page: Page, problem: Problem) -> Problem:
    """The loss in a form that is easier to differentiate."""
    rows = []
    if has_entries(problem):
        unfolded = replace(problem, loss=problem.rules.unfolded(problem.loss))
        problem = replace(problem, loss=problem.algebra.tidy(scalar_products(unfolded).loss))
        rows.append((problem.loss, "write as scalar products"))
    if (expanded := expand_logarithms(problem.loss, problem.rules)) != problem.loss:
        rows.append((expanded, "laws of logarithms"))
    if rows:
        page.say("First simplify it:")
        page.chain(problem.name, *rows)
    return replace(problem, loss=expanded)


def _differentiated(problem: Problem, unknown: Var) -> list[Line]:
    start = t.Derivative(problem.loss, unknown)
    lines = [Line(start, DEFINITION), *problem.by(unknown).lines(start)]
    if not problem.rules.varies(lines[-1].term):
        raise DerivationsError(
            f"{t.to_text(problem.name)} is linear in {t.to_text(unknown)}, so it has no "
            f"{problem.goal}: its gradient is {t.to_text(lines[-1].term)}"
        )
    return lines


def _solved(
    page: Page, problem: Problem, gradients: Mapping[Var, Term]
) -> tuple[list[Stage], Solving | None]:
    gradients = {unknown: problem.rules.unfolded(value) for unknown, value in gradients.items()}
    solving = Solving(page, problem, gradients)
    try:
        order = stages(problem, gradients)
        for stage in order:
            solving.solve(stage)
    except (eq.NoClosedForm, t.OutOfBudget):
        return [], None
    return order, solving


def _write_chain(page: Page, start: Term, lines: Sequence[Line]) -> None:
    """A line that says nothing new is left out, and so is one on the way that finds no proof."""
    steps: list[Step] = []
    skipped: list[str] = []
    for line in lines:
        if t.to_latex(line.term) == t.to_latex(start):
            continue
        step = page.step(start, "=", line.term, ", ".join(dict.fromkeys([*skipped, line.rule])))
        if step.verdict == Verdict.PROVED or line.term == lines[-1].term:
            steps.append(step)
            start, skipped = line.term, []
        else:
            skipped.append(line.rule)
    if steps[-1].verdict.is_alarm:
        raise DerivationsError(f"no right derivative was found: {steps[-1].result.message}")
    page.blocks.append(Chain(tuple(steps)))


def _write_descent(page: Page, problem: Problem, gradients: Mapping[Var, Term]) -> None:
    kind, move = ("ascent", t.add) if problem.maximize else ("descent", t.sub)
    rate = Var(problem.unused([r"\eta", r"\alpha", r"\rho", r"\gamma"]))
    page.heading(f"Gradient {kind}")
    page.say("No closed form was found for a zero of the gradient. With a rate ", rate, ", repeat:")
    updates = []
    for unknown, gradient in gradients.items():
        change = problem.algebra.tidy(t.mul(rate, gradient))
        new = page.formula(problem.algebra.tidy(move(unknown, change)))
        updates.append(rf"{t.to_latex(unknown)} \leftarrow {new.latex}")
    page.show(*updates)


def _write_results(
    page: Page,
    problem: Problem,
    chains: Sequence[Chain],
    solving: Solving | None,
    gradients: Mapping[Var, Term],
) -> None:
    page.heading("The gradient")
    for chain in chains:
        page.chain(chain.steps[0].left.source, (chain.steps[-1].right.source, ""))
    if not solving:
        _write_descent(page, problem, gradients)
        return
    page.heading("The stationary point")
    if named := [known for known in solving.definitions if known not in page.given]:
        page.show(*named)
    page.show(*solving.results)
    for condition in solving.conditions:
        page.say(*condition)
