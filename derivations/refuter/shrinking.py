"""Make a counterexample as small as it will go: the least sizes, then entries near 0 and 1."""

from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq

from derivations.refuter.judging_points import Judged, is_equation, judge
from derivations.refuter.matrices import Matrix, entries, identity
from derivations.refuter.numbers import Number, Undefined, middle
from derivations.refuter.point import Key, Point, drawing
from derivations.refuter.sampling import (
    CORNERS,
    FRACTIONS,
    POSITIVE,
    SIGNED,
    SMALL,
    Sampler,
)
from derivations.refuter.structures import SYMMETRIC
from derivations.terms import Budget, OutOfBudget, Symbol

WORK = 150_000
SIMPLE = [fmpq(*x) for x in ((0,), (1,), (-1,), (2,), (-2,), (1, 2), (3,), (-1, 2), (4,), (1, 3))]


def shrink(found: Judged) -> Judged:
    with suppress(OutOfBudget):
        found = next(_smaller(found, Budget(WORK)), found)
    budget = Budget(WORK)
    with suppress(OutOfBudget):
        for _ in range(3):
            before = found
            for key in sorted(found.keys, key=lambda key: key.symbol != Symbol(key.symbol.name)):
                for simpler in _simpler(found, key, budget):
                    found = simpler
            if found is before:
                break
    return found


def _refuting(point: Point, allow_zero: bool = True) -> Judged | None:
    try:
        point.budget.spend(20)
        judged = judge(point, allow_zero)
    except Undefined:
        return None
    except OutOfBudget:
        point.budget.spend(1_000)
        return None
    return judged if judged.truth is False else None


def _smaller(found: Judged, budget: Budget) -> Iterator[Judged]:
    """Counterexamples with smaller sizes or fewer outcomes, the least first."""
    point = found.point
    sampler, sizes = Sampler(point.case, budget), tuple(point.sizes.values())
    # A false equation fails almost everywhere, and an inequality only in places.
    rounds = 1 if is_equation(point.case.conclusion) else 4
    for smaller in sampler.small_sizes(min(5, max(sizes, default=1))):
        if sum(smaller) > sum(sizes) or sampler.allowed(smaller) != smaller:
            continue
        for outcomes in range(1, min(4, point.outcomes + 1)) if point.random else [1]:
            for turn, pool in enumerate(
                (SMALL, SIGNED, CORNERS, POSITIVE, SMALL, FRACTIONS) * rounds
            ):
                palette = drawing(pool, sampler.chance)
                if judged := _refuting(sampler.point(smaller, palette, outcomes), turn % 2 == 0):
                    yield judged


def _cost(x: Number) -> int:
    if type(x) is not fmpq:
        return 1_000
    is_short = x.height_bits() <= 3
    return (
        SIMPLE.index(x)
        if is_short and x in SIMPLE
        else 10 + 4 * (x.p.bit_length() + 3 * x.q.bit_length())
    )


def _total_cost(found: Judged) -> int:
    return sum(_cost(x) for key in found.keys for x in entries(found.point.values[key]))


def _simpler(found: Judged, key: Key, budget: Budget) -> Iterator[Judged]:
    """Ever simpler counterexamples that differ in one member, and in what is solved from it."""
    if key.symbol in found.point.sizes:
        return
    rows = found.point.values[key]
    places = [(i, j) for i, row in enumerate(rows) for j in range(len(row))]
    least = _total_cost(found)
    for place in [None, *places]:
        for candidate in _candidates(found.point, key, place):
            point = found.point.copy(SMALL, budget)
            point.values[key] = candidate
            judged = _refuting(point) if point.admits(key.symbol, candidate) else None
            if judged and (cost := _total_cost(judged)) < least:
                least = cost
                yield (found := judged)
                break


def _candidates(point: Point, key: Key, place: tuple[int, int] | None) -> Iterator[Matrix]:
    """The member with a simpler entry at `place`, or simpler as a whole."""
    rows, symbol = point.values[key], key.symbol
    if place is None:
        if len(entries(rows)) > 1:
            height, width = len(rows), len(rows[0])
            yield [[SIMPLE[0]] * width] * height
            yield [row[:width] for row in identity(max(height, width))[:height]]
            yield [[SIMPLE[1]] * width] * height
        return
    i, j = place
    x = rows[i][j]
    if not (cost := _cost(x)):
        return
    for simple in [*SIMPLE, fmpq(middle(x).round())]:
        outside = symbol in point.case.positions and simple < min(x, 1)
        if symbol in point.case.positions and simple > x:
            continue
        if (
            _cost(simple) < cost
            and not outside
            and not (symbol in point.integers and simple < min(x, 0))
        ):
            changed = [list(row) for row in rows]
            changed[i][j] = simple
            if point.domain(symbol).structure & SYMMETRIC and len(rows) == len(rows[0]):
                changed[j][i] = simple
            yield changed
