"""Judge one point. Whatever the sampling did, a counterexample is only what passes these checks."""

from contextlib import suppress
from typing import NamedTuple

from derivations.refuter.instances import Instance, instances, window
from derivations.refuter.numbers import Undefined
from derivations.refuter.point import Key, Point, Unfit
from derivations.refuter.scope import Scope
from derivations.refuter.solving import Solver
from derivations.refuter.truth import Truth, holds
from derivations.terms import ForAll, Prop, Relation
from derivations.terms.tree import kinds_in


class Judged(NamedTuple):
    """A point that satisfies the facts, the truth of the conclusion there, and what they read."""

    point: Point
    truth: Truth
    keys: list[Key]


def judge(point: Point, allow_zero: bool = False, reorder: bool = False) -> Judged:
    """Move the point to satisfy the facts, and evaluate the conclusion.

    Raises `Unfit` if the facts fail, and another `Undefined` if the conclusion has no value.
    """
    case = point.case
    facts = [*case.domains.general, *case.domains.structural]
    certified = _solve(point, allow_zero, reorder) if case.domains.general else set()
    point.seen = {}
    root, missing, truth = Scope(point), None, None
    try:
        truth = holds(case.conclusion, root)
    except Undefined as error:
        missing = error.detached()
    keys = list(point.seen)
    try:
        for quantified in (False, True) if facts else ():
            used = window(point) if quantified else range(0)
            for fact in facts:
                if _is_quantified(fact) == quantified:
                    for need in instances(fact, point, used):
                        met = need.truth(root)
                        if not (met or (met is None and need in certified)):
                            raise Unfit("a fact does not hold")
            if not quantified:
                keys = list(point.seen)
        for symbol in case.domains.of:  # Bounds that contradict each other leave no point at all.
            if not any(key.symbol == symbol for key in point.values):
                point.read(symbol, (1,) * symbol.arity)
    except Undefined as error:
        raise Unfit(str(error)) from None
    if missing:
        raise missing
    return Judged(point, truth, keys)


def _is_quantified(fact: Prop) -> bool:
    return ForAll in kinds_in(fact)


def _solve(point: Point, allow_zero: bool, reorder: bool) -> set[Instance]:
    """Equations go first, and the shorter before the longer, as they offer fewer unknowns."""
    facts = sorted(point.case.domains.general, key=lambda fact: fact.weight)
    if reorder:
        point.chance.shuffle(facts)
    used = range(0)
    if any(map(_is_quantified, facts)):
        for statement in (point.case.conclusion, *facts):
            with suppress(Undefined):
                holds(statement, Scope(point))
        used = window(point)
    solver = Solver(point, allow_zero)
    try:
        needs = [need for fact in facts for need in instances(fact, point, used)]
        for need in sorted(needs, key=lambda need: not is_equation(need.statement)):
            solver.satisfy(need)
    except Undefined as error:
        raise Unfit(str(error)) from None
    return set(solver.certified)


def is_equation(statement: Prop) -> bool:
    return isinstance(statement, Relation) and statement.sign == "="
