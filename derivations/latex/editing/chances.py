"""Edits of probabilities and expectations: what they are conditioned on, and complements."""

from collections.abc import Iterator
from itertools import pairwise

from derivations.latex.editing.edits import Change, Step, are_apart, is_symbol, replaced
from derivations.latex.symbols.chance import Written, calls_in, may_be_probability, speaks_of_chance
from derivations.latex.symbols.priors import Usually
from derivations.latex.syntax import Bracket, Number, Signed, Span, Terms


def lost_condition(step: Step) -> Iterator[Change]:
    """p(y) for p(y | x), where another probability or expectation is given x."""
    conditions = [
        item for side in step.sides for call in calls_in(side) for item in call.conditions
    ]
    for call in _own_calls(step):
        items = (*call.events, *call.conditions)
        mark = ", " if call.conditions else r" \mid "
        for text in step.texts(item for item in conditions if item not in items)[:4]:
            yield items[-1].span, f"{step(items[-1])}{mark}{text}"


def extra_condition(step: Step) -> Iterator[Change]:
    for call in _own_calls(step):
        items = (call.events[-1], *call.conditions)
        if call.conditions[1:]:
            yield Span(items[1].span.start, items[2].span.start), ""
            items = items[1:]
        yield from ((Span(a.span.end, b.span.end), "") for a, b in pairwise(items))


def lost_complement(step: Step) -> Iterator[Change]:
    """p for 1 − p, and the other way round."""
    if not any(map(speaks_of_chance, step.sides)):
        return
    for key, (name, bracket) in step.calls.items():
        span = Span(name.span.start, bracket.span.end)
        if key == id(name) and step.holds(span) and step(name) in Usually.PROBABILITY:
            yield span, f"(1 - {step.text[span.start : span.end]})"
    for node in step.where("side", "term", "factor", "base"):
        match node:
            case Bracket(kind="(", body=Terms(terms=(Number(digits="1"), Signed(body=body)))):
                yield from [replaced(step, node, step(body))] * is_symbol(body)
            case _ if id(node) not in step.calls and step(node) in Usually.PROBABILITY:
                yield replaced(step, node, f"(1 - {step(node)})")


def _own_calls(step: Step) -> Iterator[Written]:
    for call in (call for side in step.own_sides for call in calls_in(side)):
        is_moment = call.letter.text in ("E", "Var", "Cov", "H")
        is_typed = call.events and are_apart((call.head, *call.events, *call.conditions))
        if is_typed and (is_moment or may_be_probability(call)):
            yield call
