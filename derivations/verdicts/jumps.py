"""A derivative that moves a jump under a mean, as in d/dx P(X ≤ x) or d²/da² E|X − a|.

On a few outcomes it is 0 almost everywhere, so neither engine may judge it.
"""

from collections.abc import Iterator
from dataclasses import replace

from derivations import terms as t
from derivations.terms import Node, Prop, Relation, Unsupported
from derivations.terms.chance import Given, Over, found_in, has_any
from derivations.verdicts.reductions import Decide, Facts, is_proved


def refuse_jumps(statement: Prop, facts: Facts, decide: Decide) -> None:
    for part, order in _moved_breaks(statement):
        if order > 1 or not _is_continuous(part, decide):
            raise Unsupported("a derivative that moves a jump under a mean is not understood")


def moves_jump(statement: Prop) -> bool:
    """Whether it may do so."""
    return has_any(t.Derivative, statement) and any(_moved_breaks(statement))


def _moved_breaks(statement: Prop) -> Iterator[tuple[Node, int]]:
    """The places under a mean where a derivative may meet a jump, with how many move each."""
    for outer in found_in(t.Derivative, statement):
        means = (
            m for m in t.walk(outer.body) if isinstance(m, (t.Expect, Given, Over, t.Integral))
        )
        for part in t.walk(*means):
            if (jumps := _jumps(part)) or (isinstance(part, t.Apply) and _has_kinks(part)):
                symbols = t.free(*jumps or [part])
                order = sum(
                    t.root(each.wrt).symbol in symbols and part in t.walk(each.body)
                    for each in found_in(t.Derivative, outer)
                )
                if t.root(outer.wrt).symbol in symbols and (jumps or order > 1):
                    yield part, order


def _jumps(node: Node) -> list[Node]:
    """What decides on which side of a jump the node is."""
    match node:
        case t.Cases(branches):
            return [condition for _, condition in branches]
        case t.Apply("step" | "sign" | "floor" | "ceil"):
            return [node]
        case t.Div(top, t.Apply("abs", (arg,))) | t.Div(t.Apply("abs", (arg,)), top):
            return [arg] * bool(t.free(top) & t.free(arg))
    return []


def _has_kinks(node: t.Apply) -> bool:
    return t.FUNCTIONS[node.name].has_kinks


def _is_continuous(node: Node, decide: Decide) -> bool:
    """Whether it has two cases that meet at their border, as Huber's loss does."""
    match node:
        case t.Cases(((one, Relation() as test),), t.Term() as other):
            border = replace(test, sign="=")
        case t.Cases(((one, Relation() as test), (other, Relation() as rest)), None):
            if set(test.children) != set(rest.children):
                return False
            border = replace(test, sign="=")
        case _:
            return False
    return is_proved(decide(t.equation(one, other), (border,)))
