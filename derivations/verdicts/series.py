"""Series over arbitrary terms, such as a discounted return, by their partial sums."""

from dataclasses import replace

from derivations import terms as t
from derivations.terms import Node, Prop, Term
from derivations.terms.chance import Proviso, found_in, replaced, rewritten
from derivations.verdicts.analysis import closed_forms
from derivations.verdicts.reductions import (
    Decide,
    Facts,
    assuming,
    is_proved,
    is_refuted,
    is_settled,
    under,
)
from derivations.verdicts.result import Result

# So many terms at least stay in the first series, so that those split off it are within its range.
_HEAD = 6
_CONTINUOUS = t.Relation, t.Add, t.Neg, t.Mul, t.Div, t.Transpose


def by_partial_sums(statement: Prop, facts: Facts, decide: Decide) -> Result | None:
    """Series that converge are equal, or in order, if their partial sums up to any x_m are.

    A counterexample to that has x_k = 0 beyond m, if x_k is a factor of each term and its
    only member.
    """
    series = _series(statement)
    if not (series and isinstance(statement, t.Relation) and statement.sign in ("=", "<=", ">=")):
        return None
    members = {
        each: member
        for each in series
        for member in [
            next(filter(None, (_member(p, each.index) for p in t.walk(each.body))), None)
        ]
        if member
    }
    if not members:
        return None
    (first, *_), found = members, list(members.values())
    more = t.fresh(t.Var("m"), statement, *facts)
    last = t.add(t.substitute(found[0].indices[0], {first.index: first.lower}), more)
    partial: dict[Node, Node] = {}
    for each in series:  # One without a member stops where the first does.
        owner = each if each in members else first
        offset = t.substitute(members[owner].indices[0], {owner.index: t.ZERO})
        upper = t.size_term(t.term_size(t.sub(t.add(last, t.num(_HEAD)), offset)))
        partial[each] = replace(each, upper=upper)
    finite = rewritten(statement, lambda part: partial.get(part, part))
    is_whole = t.Is(more, "integer"), t.Relation(">=", more, t.ONE)
    end = t.add(last, t.num(_HEAD))
    far = [t.Relation("<=", place, end) for place in _places(statement, found)]
    result = decide(finite, (*facts, *is_whole, *far))
    if is_proved(result):
        return assuming(result, [Proviso("each series converges")])
    ends = all(
        each in members
        and _is_factor(members[each], each.body)
        and _members(each, members[each]) == [members[each]]
        for each in series
    )
    is_one_family = len({member.symbol for member in found}) == 1
    is_free = found[0].symbol not in t.free(*(fact for fact in facts if not _is_sign(fact)))
    if is_refuted(result) and ends and is_one_family and is_free:
        return result
    parted = rewritten(statement, lambda part: _by_terms(part) if part in members else part)
    return _with_closed_forms(parted, facts, decide) if parted != statement else None


def _by_terms(series: t.Sum) -> Term:
    """Σ γᵏ (xₖ + c) as Σ γᵏ xₖ + Σ γᵏ c."""
    match series.body:
        case t.Mul((weight, t.Add(parts))):
            return t.add(*(replace(series, body=t.Mul((weight, part))) for part in parts))
    return series


def _with_closed_forms(statement: Prop, facts: Facts, decide: Decide) -> Result | None:
    """The verdict with a closed form for each series that has no member of a family."""
    needs: list[Prop] = []
    closed = statement
    for each in _series(statement) or ():
        if form := closed_forms(t.equation(each, t.ZERO), facts):
            closed = replaced(closed, each, form.statement.children[0])
            needs += form.facts
    result = under(tuple(needs), closed, facts, decide) if closed != statement else None
    return result if result and is_settled(result) else None


def _series(node: Node) -> list[t.Sum] | None:
    """The infinite sums, or None if one stands where a limit cannot be taken through."""
    if isinstance(node, t.Sum) and node.upper == t.INFINITY:
        return None if t.INFINITY in t.walk(node.lower, node.body) else [node]
    if not isinstance(node, _CONTINUOUS):
        return None if t.INFINITY in t.walk(node) else []
    inner = [_series(child) for child in node.children]
    return None if None in inner else [each for some in inner for each in some or ()]


def _places(statement: Prop, members: list[t.Var]) -> list[Term]:
    """The indices that the claim names, other than the first few. Partial sums go beyond them."""
    places = []
    for node in t.walk(statement):
        if isinstance(node, t.Sum):
            places += [end for end in (node.lower, node.upper) if end != t.INFINITY]
        elif isinstance(node, t.Var) and node.symbol == members[0].symbol:
            places += node.indices
    own = t.free(members[0].indices[0])
    return [
        place
        for place in dict.fromkeys(places)
        if t.free(place) <= t.free(statement) - own
        and not (isinstance(place, t.Num) and place.value <= _HEAD)
    ]


def _members(series: t.Sum, member: t.Var) -> list[t.Var]:
    return [var for var in found_in(t.Var, series.body) if var.symbol == member.symbol]


def _member(node: Node, index: t.Var) -> t.Var | None:
    """The node, if it is a member x_{k + c} of a family."""
    if not isinstance(node, t.Var) or len(node.indices) != 1:
        return None
    try:
        letters, _ = t.linear_parts(t.term_size(node.indices[0]))
    except t.Unsupported:
        return None
    return node if (index.name, 1) in letters else None


def _is_factor(member: Term, body: Node) -> bool:
    if isinstance(body, t.Mul | t.Neg):
        return any(_is_factor(member, factor) for factor in body.children)
    return body == member or (isinstance(body, t.Div) and _is_factor(member, body.children[0]))


def _is_sign(fact: Prop) -> bool:
    """Whether it reads x_k > 0, which a tail that is small enough satisfies."""
    match fact:
        case t.ForAll(_, body):
            return _is_sign(body)
        case t.Relation(sign, t.Var(), right):
            return sign in (">", ">=") and right == t.ZERO
    return False
