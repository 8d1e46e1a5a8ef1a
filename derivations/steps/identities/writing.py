"""The page of an identity, or of an inequality: one chain from its left side to its right."""

import re
from collections.abc import Iterable
from itertools import pairwise

from derivations import terms as t
from derivations.steps.blocks import Chain, Step
from derivations.steps.calculus.cancelling import lowest_terms
from derivations.steps.calculus.rewriting import Line
from derivations.steps.derivation import Derivation
from derivations.steps.formula import Source
from derivations.steps.identities.meeting import meeting
from derivations.steps.identities.probabilistic import by_jensen
from derivations.steps.page import RELATIONS, Page
from derivations.steps.sections.problem import Problem
from derivations.steps.sections.reading import Identity, read_identity, spellings
from derivations.steps.sections.setting import write_conditions, write_givens
from derivations.terms import Term
from derivations.verdicts.conditions import conjuncts


def derive_identity(
    source: Source, given: Source | Iterable[Source], *, brief: bool, title: str | None
) -> Derivation:
    identity = read_identity(source, given)
    problem, relation = identity.problem, identity.relation
    sign = next(own for own, theirs in RELATIONS.items() if theirs == relation.sign)
    page = Page(
        title or f"An {'identity' if sign == '=' else 'inequality'}", spellings(source, given)
    )
    write_givens(page, problem)
    if identity.condition and "not random" not in identity.condition:
        page.say(f"Assume that {identity.condition}.")
    if page.blocks:
        page.say("Then:")
    if brief:
        steps = [page.step(relation.left, sign, relation.right, "")]
    elif sign == "=":
        steps = _equal(page, problem, relation.left, relation.right)
    else:
        steps = _unequal(page, problem, relation, sign)
    page.blocks.append(Chain(tuple(_as_typed(page, identity, steps))))
    write_conditions(page, problem)
    return page.finish()


def _equal(page: Page, problem: Problem, left: Term, right: Term) -> list[Step]:
    first, second, gap = meeting(problem, left, right)
    if gap:
        first.append(Line(gap, _reason(problem, first[-1].term if first else left, gap)))
    elif first and not second:
        # The last line differs from the right side only in its order.
        first[-1] = Line(right, first[-1].rule)
    lines = [*first, *second] or [Line(right, "rearrange")]
    # A definition that is used twice in a row takes one line.
    pairs = pairwise([*lines, Line(right, "")])
    lines = [
        line for line, after in pairs if line.rule != after.rule or "definition" not in line.rule
    ]
    draft = page.draft()
    draft.work(left, lines)
    return list(draft.finish().steps) or [page.step(left, "=", right, "the same")]


def _unequal(page: Page, problem: Problem, relation: t.Relation, sign: str) -> list[Step]:
    """By Jensen's inequality, or by the sign of the difference."""
    left, right = relation.left, relation.right

    def equal(one: Term, other: Term) -> list[Step]:
        return [] if one == other else _equal(page, problem, one, other)

    if (middle := by_jensen(right)) and page.proves(t.equation(left, middle)):
        return [*equal(left, middle), page.step(middle, sign, right, "Jensen's inequality")]
    if (middle := by_jensen(left)) and page.proves(t.equation(middle, right)):
        return [page.step(left, sign, middle, "Jensen's inequality"), *equal(middle, right)]
    if left.is_scalar and right != t.ZERO:
        excess = lowest_terms(t.sub(left, right), problem.algebra)
        if not isinstance(excess, t.Add):
            whole = t.add(right, excess)
            return [*equal(left, whole), page.step(whole, sign, right, "the sign of the last term")]
    return [page.step(left, sign, right, _reason(problem, left, right, relation.sign))]


def _as_typed(page: Page, identity: Identity, steps: list[Step]) -> list[Step]:
    """The reader writes out a name such as KL or H. The chain begins and ends with it."""
    for text, side, is_first in zip(
        identity.texts, identity.relation.children, (True, False), strict=False
    ):
        if set(re.findall("[A-Z]", text)) - set(page.formula(side).latex):
            ends = (text, side) if is_first else (side, text)
            if (step := page.step(ends[0], "=", ends[1], "by definition")).as_expected:
                steps = [step, *steps] if is_first else [*steps, step]
    return steps


def _reason(problem: Problem, start: Term, end: Term, sign: t.Sign = "=") -> str:
    """The name for a step that no rule makes: the givens that its proof needs, if any."""
    signs = [fact for fact in problem.facts if _is_sign(fact)]
    needed = [fact for fact in problem.facts if fact not in signs]
    for fact in list(needed):
        fewer = [other for other in needed if other != fact]
        page = Page("", given=[*signs, *fewer, *problem.counts, *problem.definitions])
        if page.proves(t.Relation(sign, start, end)):
            needed = fewer
    return ", ".join(map(t.to_text, needed)) or "algebra"


def _is_sign(fact: t.Prop) -> bool:
    """Whether a fact only says where a symbol lives."""
    return all(
        (isinstance(part, t.Relation) and part.sign != "=")
        or (isinstance(part, t.Is) and part.property in ("random", "integer"))
        for part in conjuncts([fact])
    )
