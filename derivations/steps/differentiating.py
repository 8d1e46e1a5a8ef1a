"""`differentiate`: a gradient, a Jacobian or a Hessian, one rule to a line."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import combinations_with_replacement

from derivations import terms as t
from derivations.steps.calculus.gradients import ByEntry
from derivations.steps.calculus.rewriting import Line, has
from derivations.steps.calculus.rules import CHAIN, DEFINITION
from derivations.steps.calculus.simplifying import simplifications
from derivations.steps.calculus.transposing import inner_product
from derivations.steps.derivation import Derivation
from derivations.steps.formula import Source
from derivations.steps.model import Model, Passes
from derivations.steps.optima.hessian import Pair, second
from derivations.steps.page import Page, listed
from derivations.steps.sections.backward import Backward, layers, with_layers
from derivations.steps.sections.preparing import prepared
from derivations.steps.sections.problem import Problem
from derivations.steps.sections.reading import read_function, spellings
from derivations.steps.sections.setting import declaration, write_conditions, write_givens
from derivations.steps.sections.unknowns import apart
from derivations.terms import Definition, DerivationsError, Term, Var

QUOTIENTS = "sigmoid", "tanh", "tan"
JUMPS = CHAIN, "product rule", "derivative of an inverse", "derivative of a trace"


def differentiate(
    expression: Source,
    wrt: Source | Iterable[Source],
    given: Source | Iterable[Source] = (),
    *,
    order: int = 1,
    title: str | None = None,
) -> Derivation:
    r"""Differentiate an expression by scalars, vectors or matrices, proving each step.

    The arguments are as for `derive`. Through a chain of definitions in `given`, this is
    backpropagation. `order=2` goes on to the second derivatives.

    >>> differentiate(r"s = \frac{1}{1 + e^{-x}}", "x").steps[-1].right.text
    's (1 - s)'
    """
    if order not in (1, 2):
        raise DerivationsError(f"the order must be 1 or 2, not {order}")
    problem = read_function(expression, wrt, given)
    for unknown in problem.unknowns:
        if not problem.by(unknown).rules.varies(problem.loss):
            raise DerivationsError(f"the formula does not depend on {t.to_text(unknown)}")
    if any(unknown.shape[1] != 1 for unknown in problem.unknowns):
        problem = with_layers(problem)
    page = Page(title or _title(problem, order), spellings(expression, given))
    write_givens(page, problem)
    page.say("We differentiate by ", *listed(problem.wholes), ":")
    page.let(Definition(problem.name, problem.loss))
    problem = _with_upstream(page, problem)
    is_backward = problem.loss.is_scalar and not problem.name.indices and bool(layers(problem))
    if all(unknown.is_scalar and not unknown.indices for unknown in problem.unknowns):
        # By a number, the derivative of a matrix is a matrix, and the way forwards is shorter.
        is_backward = is_backward and all(known.head.shape[1] == 1 for known in layers(problem))
    problem = problem if is_backward else prepared(page, problem)

    steps: list[Definition] = []
    if is_backward:
        page.heading("The backward pass")
        backward = Backward(page, problem)
        backward.write_pass()
        page.heading("The gradient" + "s" * (len(problem.unknowns) > 1))
        found = {unknown: backward.write(unknown) for unknown in problem.unknowns}
        results, gradients = ({u: found[u][k] for u in found} for k in (0, 1))
        steps = backward.steps
    else:
        page.heading("The derivative" + "s" * (len(problem.unknowns) > 1))
        results = gradients = {
            unknown: _first(page, problem, unknown) for unknown in problem.unknowns
        }
    seconds = _seconds(page, apart(problem), gradients) if order == 2 else {}
    write_conditions(page, problem)

    def whole(term: Term, *by: Var) -> Term:
        indices = [index for var in (problem.name, *by) for index in var.indices]
        return problem.ranges.stacked(term, indices, *by, problem.loss)

    model = Model(
        problem.loss,
        {unknown: whole(term, unknown) for unknown, term in gradients.items()},
        None,
        problem.facts,
        (*problem.definitions, Definition(problem.name, problem.loss)),
        aliases=problem.aliases,
        seconds={pair: whole(term, *pair) for pair, term in seconds.items()},
        passes=Passes(
            problem.name,
            tuple(steps),
            {unknown: whole(term, unknown) for unknown, term in results.items()},
        ),
    )
    return Derivation(page.title, tuple(page.blocks), model)


def _title(problem: Problem, order: int) -> str:
    by_numbers = all(unknown.is_scalar and not unknown.indices for unknown in problem.unknowns)
    kind = "gradient" if problem.loss.is_scalar or _needs_upstream(problem) else "Jacobian"
    if by_numbers:
        kind = "second derivative" if order == 2 else "derivative"
        kind += "s" * (len(problem.unknowns) > 1)
    kind = "Hessian" if order == 2 and not by_numbers else kind
    return f"The {kind} of {t.to_text(problem.name)}"


def _needs_upstream(problem: Problem) -> bool:
    shapes = [(problem.loss.shape, unknown.shape) for unknown in problem.unknowns]
    return any(t.SCALAR not in pair and any(1 not in shape for shape in pair) for pair in shapes)


def _with_upstream(page: Page, problem: Problem) -> Problem:
    """A derivative with more than two indices is given as backpropagation uses it."""
    if not _needs_upstream(problem):
        return problem
    output = problem.name
    weight = Var(problem.unused("gvu" if output.shape[1] == 1 else "GUV"), output.shape)
    name, loss = Var(problem.unused("LJF")), inner_product(weight, output)
    page.say(
        "This derivative has more than two indices, so take it as backpropagation does. Let ",
        declaration(weight), " be the gradient of some loss by ", output,
        ". That loss has the same gradients as",
    )  # fmt: skip
    page.let(Definition(name, loss))
    definitions = (*problem.definitions, Definition(output, problem.loss))
    return replace(problem, name=name, loss=loss, definitions=definitions)


def _first(page: Page, problem: Problem, unknown: Var) -> Term:
    """What is asked for is worked out from scratch, though a rule may have its name."""
    rules, loss = problem.rules, problem.loss
    whole = loss
    if isinstance(loss, t.Softmax):
        whole = loss.expansion()
    elif isinstance(loss, t.Apply) and loss.name in QUOTIENTS and loss.args == (unknown,):
        expansion = t.FUNCTIONS[loss.name].expansion
        whole = expansion(unknown) if expansion and unknown.is_scalar else loss
    elif isinstance(loss, t.Call) and rules.logit(loss) == unknown:
        whole = rules.meaning(loss)
    own = Definition(problem.name, whole)
    is_asked = whole != loss or (loss.is_scalar and rules.logit(loss) == unknown)
    is_asked = is_asked or bool(replace(rules, definitions=(own,)).softmax(problem.name))
    start = t.Derivative(whole, unknown)
    lines = [Line(t.Derivative(loss, unknown), DEFINITION), Line(start, DEFINITION)]
    lines += replace(problem.by(unknown), from_scratch=is_asked).lines(start)
    if is_asked:
        problem = replace(problem, loss=whole, is_named=True)
    is_jump = any(line.rule in JUMPS and not has(line.term, t.Derivative) for line in lines)
    if is_jump and unknown.shape[1] != 1 and loss.is_scalar and not unknown.indices:
        lines = _by_entries(page, problem, unknown, lines[-1].term) or lines
    return _worked(page, t.Derivative(problem.name, unknown), lines, problem)


def _by_entries(page: Page, problem: Problem, unknown: Var, gradient: Term) -> list[Line]:
    """By a matrix the steps show only for one entry, as its parts' derivatives are no matrices."""
    row = Var(problem.unused("ikmr"))
    place = row, Var(problem.unused("jlcs", row))
    by = ByEntry(problem.algebra, problem.definitions, unknown, place=place)
    draft, start = page.draft(), by.of(problem.loss)
    lines = [Line(start, DEFINITION), *by.lines(start)]
    traced = inner_product(gradient, by.of(unknown))
    lines.append(Line(traced, "transpose and cycle, under one trace"))
    lines.append(Line(t.Part(gradient, *place), "the trace picks one entry"))
    draft.say(
        "Vary one entry. Then ", by.of(unknown), " has a 1 in its place, and zeros elsewhere."
    )
    draft.work(by.of(problem.name), lines)
    if not draft.finish().as_expected:
        return []
    page.blocks += draft.blocks
    page.say("The entries make up the gradient:")
    return [Line(gradient, "entry by entry")]


def _seconds(page: Page, problem: Problem, gradients: Mapping[Var, Term]) -> dict[Pair, Term]:
    page.heading("The second derivative" + "s" * (len(gradients) > 1))
    found = {}
    for one, other in combinations_with_replacement(problem.unknowns, 2):
        gradient, again = gradients[one], other
        if other.indices and one == other:
            letters = [Var(problem.unused("lmrs"))]
            letters += [Var(problem.unused("lmrs", *letters))]
            again = replace(other, indices=tuple(letters[: len(other.indices)]))
            page.assume(*problem.ranges.facts(again))
        try:
            start = t.Derivative(gradient, again)
        except t.Unsupported:
            raise t.Unsupported(
                f"the second derivative of {t.to_text(problem.name)} by {t.to_text(other)} has "
                "more than two indices, and so is no matrix"
            ) from None
        lines = [Line(start, "the first derivative"), *problem.by(again).lines(start)]
        found[one, again] = _worked(page, second(problem.name, (one, again)), lines, problem)
    return found


def _worked(page: Page, start: Term, lines: list[Line], problem: Problem) -> Term:
    names = (*problem.definitions, *[Definition(problem.name, problem.loss)] * problem.is_named)
    return page.work(start, lines, simplifications(lines[-1].term, problem.algebra, names))
