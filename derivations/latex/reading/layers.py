"""Derivatives between the layers or the steps of one family: ∂z^{(l+1)}/∂z^{(l)}, ∂h_{t+1}/∂h_t.

The members of a family are independent, but a later layer is a function of an earlier one. So each
member becomes a symbol of its own, and the rules for the later ones become their definitions.
"""

from collections.abc import Sequence
from dataclasses import replace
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


class _Rule(NamedTuple):
    """`head` is `body` in every `layer`, and at all its other indices."""

    layer: Var
    head: Var
    body: Term


def in_layers(
    ctx: Context, statement: Prop, facts: list[Prop], definitions: list[Definition]
) -> Parts:
    slopes = [each for each in definitions if has_any(t.Derivative, each.body) and each.parameters]
    (plain,) = t.unfold_all([statement], [each for each in slopes if isinstance(each.head, Var)])
    if (first := _first_layer(plain)) is None:
        return Parts(statement, facts, definitions)
    rules = [rule for said in (*facts, *definitions) if (rule := _rule(said))]
    (symbol, start), found = first, dict[Var, Term]()
    pending = _members(plain, start)
    while pending and len(found) < MAX_MEMBERS:
        member = _general(pending.pop())
        body, at = _by_rule(member, rules), place(member.indices[-1])
        is_later = at.offset >= start.offset + (member.symbol == symbol)
        if body is None or not is_later or member in found:
            continue
        if at != start or symbol in t.free(body):
            found[member] = body
            pending += _members(body, start)

    def named(node: Node) -> Node:
        if node not in _members(node, start) or not isinstance(node, Var):
            return node
        at = place(node.indices[-1])
        index = t.sub(at.moved(-at.offset).term, t.num(-at.offset)) if at.offset < 0 else at.term
        name = t.to_latex(Var(node.name, indices=(index,), raised=node.raised))
        return Var(name, node.shape, node.indices[:-1])

    own = {rewritten(m, named): rewritten(body, named) for m, body in found.items()}
    others = [each for each in definitions if not _rule(each) and each not in slopes]
    statement = rewritten(plain, named)
    ctx.varied = [(d.body, d.wrt) for d in found_in(t.Derivative, statement)]
    ctx.origins.update(dict.fromkeys(found_in(t.Sum, statement), ctx.statement[0]))
    families = {member.symbol for member in _members(plain, start)}
    if any(t.free(each) & families for each in others):
        raise t.Unsupported("a definition that spans the layers is not understood")
    kept = [rewritten(fact, named) for fact in facts if not _rule(fact)]
    return Parts(statement, kept, others + [Definition(*pair) for pair in own.items()])


def _has_layer(var: Var) -> bool:
    """The layer is the last index: the only one, or the raised one of z_j^{(l)}."""
    return len(var.indices) == 1 or var.raised == 1


def _first_layer(statement: Prop) -> tuple[t.Symbol, Place] | None:
    """The earlier of two members of a family that are both differentiated, or differentiated by."""
    sides = [side for d in found_in(t.Derivative, statement) for side in (t.root(d.wrt), d.body)]
    members = [v for v in sides if isinstance(v, Var) and _has_layer(v)]
    places = [
        (v.symbol, place(v.indices[-1]))
        for v in members
        if t.free(v.indices[-1]) | {v.symbol} <= t.free(statement)
    ]
    earlier = [
        (symbol, at)
        for symbol, at in places
        if at.terms
        and any(s == symbol and p.terms == at.terms and p.offset > at.offset for s, p in places)
    ]
    return min(earlier, key=lambda pair: pair[1].offset, default=None)


def _members(node: Node, start: Place) -> list[Var]:
    members = filter(_has_layer, found_in(Var, node))
    return [v for v in members if place(v.indices[-1]).terms == start.terms]


def _general(member: Var) -> Var:
    """The member at any of its entries."""
    places = (Var(f"{name}°") for name, _ in zip("ijkm", member.indices[:-1], strict=False))
    return replace(member, indices=(*places, member.indices[-1]))


def _rule(said: Node) -> _Rule | None:
    bound: list[Node] = []
    while isinstance(said, t.ForAll):
        bound, said = [*bound, said.index], said.body
    match said:
        case Definition(Var() as head, body) if all(type(i) is Var for i in head.indices):
            bound += head.indices
        case t.Relation("=", Var() as head, body):
            pass
        case _:
            return None
    if not _has_layer(head) or len(set(head.indices)) < len(head.indices):
        return None
    *entries, layer = head.indices
    index = next((i for i in bound if place(layer).terms == ((i, 1),)), None)
    return _Rule(index, head, body) if isinstance(index, Var) and {*entries} <= {*bound} else None


def _by_rule(member: Var, rules: Sequence[_Rule]) -> Term | None:
    for index, head, body in rules:
        if head.symbol == member.symbol:
            layer = place(member.indices[-1]).moved(-place(head.indices[-1]).offset).term
            pairs = zip(head.indices[:-1], member.indices[:-1], strict=True)
            entries = {old: new for old, new in pairs if isinstance(old, Var)}
            return t.substitute(body, {**entries, index: layer})
    return None
