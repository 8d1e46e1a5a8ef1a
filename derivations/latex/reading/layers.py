"""Derivatives between the layers or the steps of one family: ∂z^{(l+1)}/∂z^{(l)}, ∂h_{t+1}/∂h_t.

The members of a family are independent, but a later layer is a function of an earlier one. So each
member becomes a symbol of its own, and the rules for the later ones become their definitions.
"""

from collections.abc import Sequence
from typing import NamedTuple

from derivations import terms as t
from derivations.latex.reading.context import Context
from derivations.terms import Definition, Node, Prop, Term, Var
from derivations.terms.chance import found_in, has_any, rewritten
from derivations.terms.places import Place, place

MAX_MEMBERS = 12


class Parts(NamedTuple):
    statement: Prop
    facts: list[Prop]
    definitions: list[Definition]


def in_layers(
    ctx: Context, statement: Prop, facts: list[Prop], definitions: list[Definition]
) -> Parts:
    slopes = [each for each in definitions if has_any(t.Derivative, each.body) and each.parameters]
    (plain,) = t.unfold_all([statement], [each for each in slopes if isinstance(each.head, Var)])
    if (first := _first_layer(plain)) is None:
        return Parts(statement, facts, definitions)
    rules = [(f.index, f.body.left, f.body.right) for f in facts if _is_rule(f)]  # type: ignore[attr-defined]
    rules += [(d.parameters[0], d.head, d.body) for d in definitions if _is_of_layer(d)]
    (symbol, start), found = first, dict[Var, Term]()
    pending = _members(plain, start)
    while pending and len(found) < MAX_MEMBERS:
        member = pending.pop()
        body = _by_rule(member, rules)
        is_later = place(member.indices[0]).offset >= start.offset + (member.symbol == symbol)
        if body is None or not is_later or member in found:
            continue
        if place(member.indices[0]) != start or symbol in t.free(body):
            found[member] = body
            pending += _members(body, start)

    def named(node: Node) -> Node:
        if node not in _members(node, start) or not isinstance(node, Var):
            return node
        at = place(node.indices[0])
        index = t.sub(at.moved(-at.offset).term, t.num(-at.offset)) if at.offset < 0 else at.term
        return Var(t.to_latex(Var(node.name, indices=(index,), raised=node.raised)), node.shape)

    own = {rewritten(m, named): rewritten(body, named) for m, body in found.items()}
    others = [each for each in definitions if not _is_of_layer(each) and each not in slopes]
    statement = rewritten(plain, named)
    ctx.varied = [(d.body, d.wrt) for d in found_in(t.Derivative, statement)]
    if any(t.free(each) & t.free(*_members(plain, start)) - t.free(start.term) for each in others):
        raise t.Unsupported("a definition that spans the layers is not understood")
    kept = [rewritten(fact, named) for fact in facts if not _is_rule(fact)]
    return Parts(statement, kept, others + [Definition(*pair) for pair in own.items()])


def _first_layer(statement: Prop) -> tuple[t.Symbol, Place] | None:
    """The earlier of two members of a family that are both differentiated, or differentiated by."""
    sides = [side for d in found_in(t.Derivative, statement) for side in (t.root(d.wrt), d.body)]
    members = [v for v in sides if isinstance(v, Var) and len(v.indices) == 1]
    places = [(v.symbol, place(v.indices[0])) for v in members if t.free(v) <= t.free(statement)]
    earlier = [
        (symbol, at)
        for symbol, at in places
        if at.terms
        and any(s == symbol and p.terms == at.terms and p.offset > at.offset for s, p in places)
    ]
    return min(earlier, key=lambda pair: pair[1].offset, default=None)


def _members(node: Node, start: Place) -> list[Var]:
    members = (v for v in found_in(Var, node) if len(v.indices) == 1)
    return [v for v in members if place(v.indices[0]).terms == start.terms]


def _is_rule(fact: Prop) -> bool:
    match fact:
        case t.ForAll(index, t.Relation("=", Var(indices=(at,)))):
            return place(at).terms == ((index, 1),)
    return False


def _is_of_layer(definition: Definition) -> bool:
    head = definition.head
    return isinstance(head, Var) and [type(index) for index in head.indices] == [Var]


def _by_rule(member: Var, rules: Sequence[tuple[Var, Var, Term]]) -> Term | None:
    for index, head, body in rules:
        if head.symbol == member.symbol:
            value = place(member.indices[0]).moved(-place(head.indices[0]).offset).term
            return t.substitute(body, {index: value})
    return None
