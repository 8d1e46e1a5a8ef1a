"""The opening of a page: the shapes, the facts, the definitions and the loss."""

from collections.abc import Iterator

from derivations import terms as t
from derivations.steps.formula import Formula
from derivations.steps.page import Page, listed
from derivations.steps.sections.problem import Problem
from derivations.terms import Definition, Prop, Var
from derivations.verdicts.conditions import conjuncts
from derivations.verdicts.sympy_claims import shape_latex, shaped_symbols, to_given


def write_setting(page: Page, problem: Problem) -> None:
    shaped = shaped_symbols(problem.loss, *problem.definitions, *problem.facts)
    bound = {p.symbol for d in problem.definitions for p in d.parameters if isinstance(p, Var)}
    hidden = bound | {definition.head.symbol for definition in problem.definitions}
    known = [declaration(var) for var in shaped if var.symbol not in hidden]
    facts = conjuncts(problem.facts)
    known += _facts([f for f in facts if not (isinstance(f, t.Is) and f.property == "integer")])
    page.assume(*problem.facts, *problem.counts)
    if known:
        page.say("Let ", *listed(known), ".")
    if problem.definitions:
        page.say("Define:")
        page.let(*problem.definitions)
    verb = "maximise" if problem.maximize else "minimise"
    whole = [Var(unknown.name) if unknown.indices else unknown for unknown in problem.unknowns]
    page.say("We look for the ", *listed(whole), f" that {verb}{'s' * (len(whole) == 1)}:")
    page.let(Definition(problem.name, problem.loss))


def declaration(var: Var) -> Formula:
    return Formula(var if var.is_scalar else shape_latex(var))


def _facts(facts: list[Prop]) -> Iterator[Formula]:
    """Facts as they are usually written: 0 < p < 1 in one piece, and Ω ≻ 0."""
    while facts:
        fact = facts.pop(0)
        latex = to_given(fact)
        match fact, facts:
            case t.Relation("<" | "<=", _, middle), [t.Relation("<" | "<=", same), *_] if (
                middle == same
            ):
                latex += t.to_latex(facts.pop(0)).removeprefix(t.to_latex(same))
        yield Formula(latex)
