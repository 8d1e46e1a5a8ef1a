"""Probabilities of x_{1:T} and of neighbours such as x_t and x_{t−1}, which fit no one table.

For a proof, each marginal is an unknown positive function of where its ranges start and end. For a
counterexample, the sequence is written out at a small length.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from derivations import terms as t
from derivations.refuter.retelling import OWN
from derivations.terms import Node, Prop, Term, Var
from derivations.terms.chance import (
    Event,
    Outcome,
    Over,
    Prob,
    Variable,
    found_in,
    member,
    rewritten,
)
from derivations.terms.places import Place, place
from derivations.verdicts.chance.families import quotient

MAX_LENGTH = 4

# For the letter of a sequence, those of what it is taken given. None is whatever the claim has.
Givens = Mapping[str, Set[str] | None]


class Stretch(NamedTuple):
    """The members of a variable from one place to another, at the values of one family."""

    name: str
    values: Var  # the family, with the indices that come before the member's own
    first: Place
    last: Place


def by_pattern(prob: Prob) -> Term:
    """The probability as a ratio of unknown marginals."""
    if not all(isinstance(event, Outcome) for event in prob.events + prob.conditions):
        raise t.Unsupported("a compound event of a sequence is not understood")
    return quotient(_mass(prob.family, prob.outcomes), _mass(prob.family, prob.right))


def _mass(family: str, outcomes: Iterable[Outcome]) -> list[Term]:
    """Each stretch in turn is taken given the rest, so that an empty one has the factor 1."""
    stretches, singles = [], []
    for outcome in dict.fromkeys(outcomes):
        if stretch := stretch_of(outcome):
            stretches.append(stretch)
        else:
            singles.append(outcome)
    singles.sort(key=lambda o: (o.variable.name, [place(i).order for i in o.variable.indices]))
    name = family + OWN + ",".join(f"{o.variable.name}{len(o.variable.indices)}" for o in singles)
    args = tuple(term for o in singles for term in (*o.variable.indices, o.value))
    factors: list[Term] = [t.call("exp", t.Call(name, args))] * bool(singles)
    for stretch in _joined(stretches):
        name += f";{stretch.name}={stretch.values.name}"
        args += (*stretch.values.indices, stretch.first.term)
        ends = (t.Call(name, (*args, end.term)) for end in (stretch.last, stretch.first.moved(-1)))
        factors.append(t.call("exp", t.sub(*ends)))
        args += (stretch.last.term,)
    return factors


def stretch_of(outcome: Outcome) -> Stretch | None:
    variable, value = outcome.variable, outcome.value
    if len(variable.indices) != 1:
        return None
    if isinstance(value, t.Part) and isinstance(value.arg, Var) and value.row:
        value = Var(value.arg.name, indices=(*value.arg.indices, value.row))
    if not (isinstance(value, Var) and value.indices[-1:] == variable.indices):
        if variable.last:
            raise t.Unsupported(f"the value of {t.to_text(variable)} is not understood")
        return None
    values = Var(value.name, indices=value.indices[:-1])
    ends = variable.indices[0], variable.last or variable.indices[0]
    return Stretch(variable.name, values, *map(place, ends))


def _joined(stretches: list[Stretch]) -> list[Stretch]:
    for one in stretches:
        for other in stretches:
            is_range = one.first != one.last or other.first != other.last
            if (
                is_range
                and one is not other
                and one[:2] == other[:2]
                and one.last.moved(1) == other.first
            ):
                rest = [s for s in stretches if s is not one and s is not other]
                return _joined([*rest, one._replace(last=other.last)])
    return sorted(stretches, key=lambda stretch: (stretch.name, stretch.first.order))


def written_out(nodes: Sequence[Prop], length: int) -> tuple[list[Prop], dict[Var, Term]]:
    """The claim with each sequence at a small length, and the values that make it so."""
    variables = found_in(Variable, *nodes)
    places = t.free(*variables)
    runs = [n for n in t.walk(*nodes) if isinstance(n, (t.Sum, t.Product))]
    ends = t.free(*(end for n in runs if n.index.symbol in places for end in (n.lower, n.upper)))
    symbols = sorted((places | ends) & t.free(*nodes), key=str)
    if any(symbol.arity or symbol.name in t.shape_letters(*nodes) for symbol in symbols):
        raise t.Unsupported("the length of the sequence is the size of a matrix")
    lengths = ends | t.free(*(v.last for v in variables if isinstance(v.last, Var)))
    inner = [symbol for symbol in symbols if symbol not in lengths]
    values: dict[Var, Term] = {Var(s.name): t.num(length + bool(inner)) for s in symbols}
    values |= {Var(s.name): t.num(length - k) for k, s in enumerate(inner)}
    return [_spelt(t.substitute(node, values), places) for node in nodes], values  # type: ignore[misc]


def _spelt(node: Node, places: Set[t.Symbol]) -> Node:
    match node:
        case t.Sum(index, lower, upper, body) | t.Product(index, lower, upper, body) if (
            index.symbol in places
        ):
            parts = [_spelt(t.substitute(body, {index: k}), places) for k in _count(lower, upper)]
            return (t.add if isinstance(node, t.Sum) else t.mul)(*parts)  # type: ignore[arg-type]
        case Over(index, Variable(label, (first,), Term() as last)):
            over: Term = _spelt(node.body, places)  # type: ignore[assignment]
            for k in _count(first, last):
                one = Var(label, index.shape, (k,))
                own = Var(f"{label}_{{{k.value}}}", index.shape)
                over = Over(own, Variable(label, (k,)), one, over, node.kind, node.region)
            return over
        case Prob(_, events, conditions):
            node = replace(node, events=_listed(events), conditions=_listed(conditions))
            if not node.events:
                return t.ONE
        case t.Add() if not t.free(node) and not (fixed := place(node)).terms:
            return t.num(fixed.offset)
    return node.map(partial(_spelt, places=places))


def _listed(events: tuple[Event, ...]) -> tuple[Event, ...]:
    found: list[Event] = []
    for event in events:
        if isinstance(event, Outcome) and event.variable.last:
            ends = event.variable.indices[0], event.variable.last
            found += [member(event, k) for k in _count(*ends)]
        else:
            found.append(event)
    return tuple(found)


def _count(lower: Term, upper: Term) -> list[t.Num]:
    first, last = place(lower), place(upper)
    if first.terms or last.terms or last.offset - first.offset > MAX_LENGTH:
        raise t.Unsupported("the sequence is too long to write out")
    return [t.num(k) for k in range(first.offset, last.offset + 1)]


def factorised(node: Prop, independent: Givens, markov: Givens) -> Prop:
    """The claim with the joint laws of the sequences that have these letters multiplied out.

    They are independent, or a chain, given parameters and what is listed, and given nothing else.
    """

    def split(prob: Node) -> Node:
        if not isinstance(prob, Prob) or prob.outcomes != prob.events + prob.conditions:
            return prob
        letters = {o.variable.letter for o in prob.left}
        if not all(len(o.variable.indices) == 1 for o in prob.left):
            return prob
        plain = [o for o in prob.right if not o.variable.indices]
        known = {o.variable.letter for o in plain}
        variables = {letter for letter in known if letter[:1] != "\\" and letter != "w"}

        def is_said(said: Givens) -> bool:
            givens = (said.get(letter, {OWN}) for letter in letters)
            return all(given is None or variables <= given <= known for given in givens)

        if is_said(independent):
            return _independent(prob, plain)
        return _markov(prob, plain) if len(letters) == 1 and is_said(markov) else prob

    return rewritten(node, split)


def _independent(prob: Prob, plain: list[Outcome]) -> Term:
    """Members that share an index belong together, as do x_i and y_i."""
    groups: defaultdict[tuple[Place, Place], list[Outcome]] = defaultdict(list)
    for outcome in prob.outcomes:
        if indices := outcome.variable.indices:
            groups[place(indices[0]), place(outcome.variable.last or indices[0])].append(outcome)
    for one in groups:
        if any(one != other and not _apart(one, other) for other in groups):
            return prob
    index, factors = t.fresh(Var("i"), prob), []
    for (first, last), outcomes in groups.items():
        at = (lambda o: o) if first == last else partial(member, index=index)
        left = tuple(at(o) for o in outcomes if o in prob.left)
        right = (*(at(o) for o in outcomes if o not in prob.left), *plain)
        if left:
            one_member = replace(prob, events=left, conditions=right)
            whole = t.Product(index, first.term, last.term, one_member)
            factors.append(one_member if first == last else whole)
    return t.mul(*factors)


def _apart(one: tuple[Place, Place], other: tuple[Place, Place]) -> bool:
    return _precedes(one[1], other[0]) or _precedes(other[1], one[0])


def _precedes(one: Place, other: Place) -> bool:
    return one.terms == other.terms and one.offset < other.offset


def _markov(prob: Prob, plain: list[Outcome]) -> Term:
    """Of the past, only the member just before counts."""
    past = [o for o in prob.right if o not in plain]
    if len(prob.left) != 1 or any(o.variable.name != prob.left[0].variable.name for o in past):
        return prob
    (event,) = prob.left
    first = place(event.variable.indices[0])
    ends = [place(o.variable.last or o.variable.indices[0]) for o in past]
    # A range that starts at a number may be empty, so its last member need not exist.
    if any(o.variable.last for o in past) or (past and first.moved(-1) not in ends):
        return prob
    if not all(_precedes(end, first) or (not end.terms and end.offset <= 0) for end in ends):
        return prob
    before = [o for o, end in zip(past, ends, strict=True) if end == first.moved(-1)]
    if not event.variable.last:
        return replace(prob, conditions=(*before, *plain))
    index = t.fresh(Var("t"), prob)
    earlier = member(event, t.sub(index, t.ONE))
    step = replace(prob, events=(member(event, index),), conditions=(earlier, *plain))
    if before and before[0].value == member(event, before[0].variable.indices[0]).value:
        return t.Product(index, first.term, event.variable.last, step)
    start = replace(prob, events=(member(event, first.term),))
    return t.mul(start, t.Product(index, first.moved(1).term, event.variable.last, step))
