"""The opening of a page: the shapes, the facts, the definitions and the loss."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from derivations import terms as t
from derivations.steps.calculus.folding import folded
from derivations.steps.calculus.rewriting import in_order
from derivations.steps.formula import Formula
from derivations.steps.page import Page, listed
from derivations.steps.sections.kinks import kinks
from derivations.steps.sections.problem import Problem
from derivations.terms import Definition, Prop, Var
from derivations.terms.chance import Follows
from derivations.terms.densities import Density
from derivations.verdicts.conditions import conjuncts
from derivations.verdicts.sympy_claims import shape_latex, shaped_symbols, to_given


def write_givens(page: Page, problem: Problem) -> None:
    trees = (problem.loss, *problem.definitions, *problem.constraints, *problem.facts)
    bound = {p.symbol for d in problem.definitions for p in d.parameters if isinstance(p, Var)}
    hidden = bound | {definition.head.symbol for definition in problem.definitions}
    known = [declaration(var) for var in shaped_symbols(*trees) if var.symbol not in hidden]
    facts = conjuncts(problem.facts)
    plain = [f for f in facts if not (isinstance(f, t.Is) and f.property in ("integer", "random"))]
    known += as_written(plain)
    with_laws = t.free(
        *(fact.children[0] for fact in facts if isinstance(fact, t.Normal | Follows))
    )
    random = [f.term for f in facts if isinstance(f, t.Is) and f.property == "random"]
    random = [var for var in random if isinstance(var, Var) and var.symbol not in with_laws]
    page.assume(*problem.facts, *problem.counts)
    if known:
        page.say("Let ", *listed(known), ".")
    if random:
        page.say("Let ", *listed(random), " be random.")
    if problem.definitions:
        page.say("Define:")
        page.let(*in_order(problem.definitions))


def write_setting(page: Page, problem: Problem) -> None:
    write_givens(page, problem)
    verb = ("maximise" if problem.maximize else "minimise") + "s" * (len(problem.unknowns) == 1)
    page.say("We look for the ", *listed(problem.wholes), f" that {verb}:")
    page.let(Definition(problem.name, problem.loss))
    if problem.constraints:
        page.say("subject to")
        page.show(*as_written(conjuncts(problem.constraints)))


def write_conditions(page: Page, problem: Problem) -> None:
    """Where the proofs on the page hold, less what the givens settle."""
    results = [step.result for step in page.finish().steps]
    if kinks(problem):
        # A proof speaks of the kinks in entries, with all definitions written out.
        results = [replace(result, assumed=()) for result in results]
    needs = [need for result in results for need in result.condition_terms]
    fold = partial(folded, definitions=problem.definitions, algebra=problem.algebra)
    left: list[Prop] = []
    for need in {t.to_latex(need): need for need in (n.map(fold) for n in needs)}.values():
        if not replace(problem, facts=(*problem.facts, *left)).proves(need):
            left.append(need)
    if left:
        page.say("This holds where ", *listed(list(as_written(left))), ".")
    write_kinks(page, problem)


def write_kinks(page: Page, problem: Problem) -> None:
    if corners := kinks(problem):
        each = " is" if all(corner.is_scalar for corner in corners) else " has an entry that is"
        page.say(
            "There may be a kink, and so no derivative, where ",
            *listed(corners, "or"),
            each,
            " zero.",
        )


def declaration(var: Var) -> Formula:
    return Formula(var if var.is_scalar else shape_latex(var))


def as_written(facts: list[Prop]) -> Iterator[Formula]:
    """Facts as they are usually written: 0 < p < 1 in one piece, and Ω ≻ 0."""
    while facts:
        fact = facts.pop(0)
        match fact:
            case Follows(var, Density("normal", _, (mean, covariance))):
                fact = t.Normal(var, mean, covariance)
        latex = to_given(fact)
        match fact, facts:
            case t.Relation("<" | "<=", _, middle), [t.Relation("<" | "<=", same), *_] if (
                middle == same
            ):
                latex += t.to_latex(facts.pop(0)).removeprefix(t.to_latex(same))
        yield Formula(fact if latex == t.to_latex(fact) else latex)
