"""A range such as x_{1:t−1} as one variable, where a claim names only the members next to it.

Nothing ties that variable to the others, so a proof holds for the sequence too.
"""

from dataclasses import replace
from itertools import product

from derivations import terms as t
from derivations.refuter.retelling import OWN
from derivations.terms import Node, Prop, Var
from derivations.terms.chance import (
    Event,
    Outcome,
    Over,
    Prob,
    Variable,
    found_in,
    member,
    outcome,
    rewritten,
)
from derivations.verdicts.chance.sequences import stretch_of


def with_wholes(statement: Prop) -> Prop:
    for k, letter in enumerate(sorted({v.letter for v in found_in(Variable, statement) if v.last})):
        own = [o for o in found_in(Outcome, statement) if o.variable.letter == letter]
        whole = outcome(Var(f"h{OWN}{k}"))
        changed = (_with_whole(statement, own, core, whole) for core in own if core.variable.last)
        statement = next(filter(None, changed), statement)
    return statement


def _with_whole(statement: Prop, own: list[Outcome], core: Outcome, whole: Outcome) -> Prop | None:
    moving = {node.index.symbol for node in found_in(t.Binder, statement)}
    moving |= t.free(*(node.wrt for node in found_in(t.Derivative, statement)))
    sums = [
        over for over in found_in(Over, statement) if over.variable.letter == core.variable.letter
    ]
    if not (span := stretch_of(core)) or t.free(*(o.variable for o in own)) & moving:
        return None
    if t.free(core) & moving - {over.index.symbol for over in sums}:
        return None
    if any((over.variable, over.member) != (core.variable, core.value) for over in sums):
        return None
    before, after = span.first.moved(-1), span.last.moved(1)
    head, tail = member(core, before.term), member(core, after.term)
    known: dict[object, tuple[Event, ...]] = {
        span._replace(first=first, last=last): (*front, whole, *back)
        for (first, front), (last, back) in product(
            [(span.first, ()), (before, (head,))], [(span.last, ()), (after, (tail,))]
        )
    }
    known[span._replace(first=before, last=before)] = (head,)
    known[span._replace(first=after, last=after)] = (tail,)
    if not all(stretch_of(o) in known for o in own):
        return None
    parts: dict[Event, tuple[Event, ...]] = {o: known[stretch_of(o)] for o in own}

    def joined(node: Node) -> Node:
        if isinstance(node, Prob):
            left, right = (
                tuple(each for event in side for each in parts.get(event, (event,)))
                for side in (node.events, node.conditions)
            )
            return replace(node, events=left, conditions=right)
        if isinstance(node, Over) and node.variable == core.variable:
            return replace(node, index=whole.value, variable=whole.variable, member=None)  # type: ignore[arg-type]
        return node

    changed = rewritten(statement, joined)
    family = t.free(core.value) - t.free(core.variable)
    inner = {var for var in found_in(Var, changed) if var.symbol in family} - {
        head.value,
        tail.value,
    }
    return None if inner else changed
