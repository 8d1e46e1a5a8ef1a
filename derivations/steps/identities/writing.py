"""The page of an identity: one chain from its left side to its right."""

from collections.abc import Iterable
from itertools import pairwise

from derivations import terms as t
from derivations.steps.calculus.rewriting import Line
from derivations.steps.derivation import Derivation
from derivations.steps.formula import Source
from derivations.steps.identities.meeting import meeting
from derivations.steps.page import Page
from derivations.steps.sections.problem import Problem
from derivations.steps.sections.reading import read_identity, spellings
from derivations.steps.sections.setting import write_conditions, write_givens
from derivations.terms import Term
from derivations.verdicts.conditions import conjuncts


def derive_identity(
    identity: Source, given: Source | Iterable[Source], *, brief: bool, title: str | None
) -> Derivation:
    problem, left, right, condition = read_identity(identity, given)
    page = Page(title or "An identity", spellings(identity, given))
    write_givens(page, problem)
    if condition:
        page.say(f"Assume that {condition}.")
    page.say("Then:")
    if brief:
        page.restate(left, right)
    else:
        lines = _lines(problem, left, right)
        # A definition that is used twice in a row takes one line.
        page.work(
            left,
            [
                a
                for a, b in pairwise([*lines, Line(right, "")])
                if not (a.rule == b.rule and "definition" in a.rule)
            ],
        )
    write_conditions(page, problem)
    return page.finish()


def _lines(problem: Problem, left: Term, right: Term) -> list[Line]:
    first, second, gap = meeting(problem, left, right)
    if gap:
        start = first[-1].term if first else left
        return [*first, Line(gap, _reason(problem, start, gap)), *second]
    if first and not second and t.to_latex(first[-1].term) != t.to_latex(right):
        # The last line differs from the right side only in its order.
        first[-1] = Line(right, first[-1].rule)
    return [*first, *second] or [Line(right, "rearrange")]


def _reason(problem: Problem, start: Term, end: Term) -> str:
    """The name for a step that no rule makes: the givens that its proof needs, if any."""
    equations = [fact for fact in problem.facts if not _is_sign(fact)]
    for fact in list(equations):
        fewer = [
            other
            for other in problem.facts
            if _is_sign(other) or (other in equations and other != fact)
        ]
        page = Page("", given=[*fewer, *problem.counts, *problem.definitions])
        if page.proves(t.equation(start, end)):
            equations.remove(fact)
    return ", ".join(map(t.to_text, equations)) or "algebra"


def _is_sign(fact: t.Prop) -> bool:
    """Whether a fact only says where a symbol lives."""
    return all(
        (isinstance(part, t.Relation) and part.sign != "=")
        or (isinstance(part, t.Is) and part.property in ("random", "integer"))
        for part in conjuncts([fact])
    )
