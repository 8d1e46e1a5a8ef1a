"""A search from both sides of an identity, until the two ways meet."""

import heapq
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, product
from typing import NamedTuple

from derivations import terms as t
from derivations.steps.calculus.rewriting import Line, length
from derivations.steps.identities import algebraic, probabilistic, statistical
from derivations.steps.identities.forms import Form, Forms
from derivations.steps.identities.moves import BACKWARDS, Move, Side
from derivations.steps.sections.problem import Problem
from derivations.terms import Term

KINDS = (
    algebraic.derivatives,
    statistical.centring,
    algebraic.givens,
    algebraic.definitions,
    statistical.variances,
    probabilistic.product_rule,
    probabilistic.means,
    algebraic.pushing_through,
    algebraic.functions,
    algebraic.arithmetic,
)
MAX_VISITS = 80
MAX_LENGTH = 250
PATIENCE = 0.8  # The search ends when one side has come this far along the best way.
PER_LETTER = 0.01  # Of two ways with as many rules, the one with shorter lines is better.
BACKWARD = 1.1  # A reader follows a rule more easily forwards.


class Way(NamedTuple):
    """Lines from one side, which is the first of them."""

    cost: float
    lines: tuple[Line, ...]

    @property
    def end(self) -> Term:
        return self.lines[-1].term


class Meeting(NamedTuple):
    """The lines from the left side, and those on to the right side.

    If the two ways did not meet, the second starts at the `gap`.
    """

    first: list[Line]
    second: list[Line]
    gap: Term | None = None


def meeting(problem: Problem, left: Term, right: Term) -> Meeting:
    forms, order, ends = Forms(problem.algebra), count(), (left, right)
    starts = [Way(0, (Line(end, ""),)) for end in ends]
    seen = [{forms.of(way.end): way} for way in starts]
    queue = [(way.cost, next(order), side, way) for side, way in enumerate(starts)]
    best = (starts[0], starts[1]) if forms.of(left) == forms.of(right) else None
    for _ in range(MAX_VISITS):
        if not queue or (best and queue[0][0] >= (best[0].cost + best[1].cost) * PATIENCE):
            break
        *_, side, way = heapq.heappop(queue)
        if seen[side][forms.of(way.end)] is not way:
            continue
        for lines, price in _moves(Side(way.end, ends[1 - side], problem, forms)):
            size, form = length(lines[-1].term), forms.of(lines[-1].term)
            new = Way(way.cost + price * BACKWARD**side + size * PER_LETTER, (*way.lines, *lines))
            if form in seen[side] and seen[side][form].cost <= new.cost:
                continue
            seen[side][form] = new
            heapq.heappush(queue, (new.cost, next(order), side, new))
            other = seen[1 - side].get(form)
            if other and (not best or new.cost + other.cost < best[0].cost + best[1].cost):
                best = (other, new) if side else (new, other)
    if best:
        return Meeting(list(best[0].lines[1:]), _reversed(best[1]))
    (_, one), (_, other) = min(product(seen[0].items(), seen[1].items()), key=_distance)
    return Meeting(list(one.lines[1:]), _reversed(other), other.end)


def _moves(side: Side) -> Iterator[Move]:
    for kind in KINDS:
        with suppress(t.Unsupported, t.OutOfBudget, t.ShapeError):
            for move in kind(side):
                if move.lines and length(move.lines[-1].term) <= MAX_LENGTH:
                    yield move


def _distance(pair: tuple[tuple[Form, Way], ...]) -> float:
    """The length of the terms in which two lines differ, and the cost of reaching them."""
    shared = len(pair[0][0] & pair[1][0])
    return sum(way.cost + length(way.end) * (1 - shared / max(len(form), 1)) for form, way in pair)


def _reversed(way: Way) -> list[Line]:
    pairs = zip(way.lines[-2::-1], way.lines[:0:-1], strict=True)
    return [Line(before.term, BACKWARDS.get(after.rule, after.rule)) for before, after in pairs]
