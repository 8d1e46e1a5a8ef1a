"""A derivative that moves a jump under a mean, as in d/dx P(X ≤ x).

On a few outcomes it is 0 almost everywhere, so neither engine may judge it.
"""

from derivations import terms as t
from derivations.terms import Prop, Unsupported
from derivations.terms.chance import Given, Over, found_in, has_any
from derivations.verdicts.reductions import Decide, Facts


def refuse_jumps(statement: Prop, facts: Facts, decide: Decide) -> None:
    if moves_jump(statement):
        raise Unsupported("the derivative of the probability of this event is not understood")


def moves_jump(statement: Prop) -> bool:
    if not has_any(t.Derivative, statement):
        return False
    return any(
        t.root(derivative.wrt).symbol in t.free(part)
        for derivative in found_in(t.Derivative, statement)
        for mean in t.walk(derivative.body)
        if isinstance(mean, (t.Expect, Given, Over, t.Integral))
        for part in t.walk(mean)
        if _is_jump(part)
    )


def _is_jump(node: t.Node) -> bool:
    if isinstance(node, t.Cases):
        return all(isinstance(value, t.Num) for value, _ in node.branches)
    return isinstance(node, t.Apply) and node.name in ("step", "sign", "floor", "ceil")
