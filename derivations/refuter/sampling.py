"""Which points to try, likeliest to decide first: the sizes, and the numbers to draw from."""

from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from itertools import count, cycle, islice, permutations, product
from random import Random
from typing import TypeAlias

from flint import fmpq

from derivations import terms as t
from derivations.refuter.case import Case, has_kink
from derivations.refuter.numbers import Undefined
from derivations.refuter.point import Key, Palette, Point, drawing
from derivations.refuter.scope import Scope
from derivations.refuter.truth import holds
from derivations.terms import Budget, Symbol, free

Sizes: TypeAlias = tuple[int, ...]

LARGEST_SIZE = 64

POSITIVE = [fmpq(p, q) for q in (1, 2, 3, 5, 7) for p in range(1, 3 * q + 3) if p % q or q == 1]
NEGATIVE = [-x for x in POSITIVE]
SIGNED = POSITIVE + NEGATIVE
FRACTIONS = [x for x in POSITIVE if x < 1]
ABOVE_ONE = [x + 1 for x in POSITIVE]
SMALL = [fmpq(k) for k in (-2, -1, 0, 1, 2, 3)]
CORNERS = [fmpq(k) for k in (0, 1, -1)]
TINY = [x / 40 for x in SIGNED]
WIDE = [x * 6 for x in SIGNED]
GENERIC = (SIGNED, FRACTIONS, SIGNED, POSITIVE, ABOVE_ONE)


def by_symbol(pools: Sequence[Sequence[fmpq]], chance: Random) -> Palette:
    """Each symbol draws from one of the pools."""
    chosen: dict[Symbol, Sequence[fmpq]] = {}
    return lambda symbol: chance.choice(chosen.setdefault(symbol, chance.choice(pools)))


def with_value(palette: Palette, symbols: Set[Symbol], value: int) -> Palette:
    return lambda symbol: fmpq(value) if symbol in symbols else palette(symbol)


def with_labels(palette: Palette, symbols: Set[Symbol], chance: Random) -> Palette:
    return lambda symbol: fmpq(chance.randint(1, 2)) if symbol in symbols else palette(symbol)


def corner(number: int, chance: Random) -> Palette:
    """The first three draws spell `number` in base 3, so that 27 points miss no combination."""
    digits = iter((number % 3, number // 3 % 3, number // 9 % 3))
    return lambda _: CORNERS[next(digits, chance.randrange(3))]


def far(case: Case) -> list[fmpq]:
    """Numbers at and beyond the constants of the claim, where a maximum or a bound may switch."""
    constants = [fmpq(c.numerator, c.denominator) for c in case.constants[:1] + case.constants[-2:]]
    ends = [*reversed(constants), fmpq(10)]
    near = [x for c in ends for x in (c + 1, 2 * c + 1, c, c / 2, 1 / (2 * c))]
    return [side * x for x in near for side in (1, -1)]


class Sampler:
    """The same case always gets the same points."""

    def __init__(self, case: Case, budget: Budget) -> None:
        self.case, self.budget, self.chance = case, budget, Random(1)
        sizes = set(case.sizes)
        self._size_facts = [
            fact
            for fact in case.domains.general
            if free(fact) <= sizes and not t.shape_letters(fact)
        ]
        self._allowed: dict[Sizes, Sizes | None] = {}
        self._turn = count()
        # Whether sizes that all differ cost too much, so that any from 2 up count as generic.
        self.is_frugal = len(case.sizes) > 5

    def point(self, sizes: Sizes, palette: Palette, outcomes: int = 0) -> Point:
        turn = next(self._turn)
        laws = self.case.laws
        uncorrelated = self.case.has_moments and turn % 2 == 1 and not laws.independent
        outcomes = outcomes or 2 * bool(laws.independent)  # Each part multiplies their number.
        if uncorrelated:
            outcomes = 8 if turn % 4 == 1 else 16
        values = dict(zip(self.case.sizes, sizes, strict=True))
        outcomes = outcomes or 3 + turn % 3
        return Point(self.case, values, palette, self.chance, self.budget, outcomes, uncorrelated)

    def allowed(self, sizes: Sizes) -> Sizes | None:
        """The sizes, or ones like them, that the facts about sizes allow."""
        if sizes not in self._allowed:
            self._allowed[sizes] = next(filter(self._fits, self._like(sizes)), None)
        return self._allowed[sizes]

    def _like(self, sizes: Sizes) -> Iterator[Sizes]:
        yield sizes
        yield from islice(permutations(sizes), 1, 24)
        steps = sorted({0, 1, *(int(c) - 1 for c in self.case.constants if c < 10**4)})
        for step, k in product(steps[:6], range(len(sizes))):
            for changed in (sizes[k] + step, step + 1, sum(sizes) - sizes[k] + step):
                yield (*sizes[:k], max(1, changed), *sizes[k + 1 :])
            yield tuple(n + step for n in sizes)
        yield from islice(product(range(1, 7), repeat=len(sizes)), 216)

    def _fits(self, sizes: Sizes) -> bool:
        self.budget.spend(10)
        if not self._size_facts and self.case.domains.of.keys().isdisjoint(self.case.sizes):
            return True
        values = dict(zip(self.case.sizes, sizes, strict=True))
        point = Point(self.case, values, drawing(SIGNED, self.chance), self.chance, self.budget)
        with suppress(Undefined):
            return all(point.admits(size, point.values[Key(size)]) for size in values) and all(
                holds(fact, Scope(point)) for fact in self._size_facts
            )
        return False

    def generic_sizes(self) -> list[Sizes]:
        """Sizes from 2 up that differ from each other, in each order; then further apart."""
        letters = len(self.case.sizes)
        if self.is_frugal:
            return [tuple(self.chance.randint(2, 3) for _ in range(letters)) for _ in range(6)]
        close = range(letters + 1, 1, -1) if letters > 1 else [3] * letters
        orders = list(permutations(close))
        orders = [orders[0], orders[-1], *orders[1:-1][:22]]
        apart = [tuple(2 * n - 2 for n in order) for order in orders[:2]]
        return list(dict.fromkeys([*orders[:2], *apart[:1], *orders[2:], *apart[1:]]))

    def is_generic(self, point: Point) -> bool:
        sizes = list(point.sizes.values())
        return 1 not in sizes and (self.is_frugal or len(set(sizes)) == len(sizes))

    def cheapest(self) -> Point:
        """A point at which most false identities fail, however many sizes there are."""
        return self._placed((2,) * len(self.case.sizes), drawing(SIGNED, self.chance))

    def beyond_sizes(self) -> list[Sizes]:
        """Sizes beyond the constants of the claim."""
        letters = len(self.case.sizes)
        limits = [int(c) + 2 for c in self.case.constants if 3 < c < LARGEST_SIZE][-1:]
        return [(*[2] * k, n, *[2] * (letters - k - 1)) for n in limits for k in range(letters)]

    def small_sizes(self, most: int) -> list[Sizes]:
        """Sizes up to `most` in increasing order, equal ones and 1 among them."""
        letters = len(self.case.sizes)
        if letters > 4:
            return [(n,) * letters for n in range(1, most + 1)]
        return sorted(
            product(range(1, most + 1), repeat=letters), key=lambda s: (sum(s), max(s, default=0))
        )

    def generic(self) -> Iterator[Point]:
        """Endless points in general position, at which a false identity almost surely fails."""
        shapes = self.generic_sizes()
        for turn, sizes in enumerate(cycle(shapes)):
            pool = GENERIC[turn % len(GENERIC)]
            palette = (
                drawing(pool, self.chance)
                if turn < 10 or turn % 3 == 0
                else by_symbol(GENERIC, self.chance)
            )
            if self.case.labels and turn % 2 == 0:
                palette = with_labels(palette, self.case.labels, self.chance)
            if turn == 1:
                yield self._placed(shapes[0], palette)
            else:
                yield self._placed(sizes if turn != 2 else shapes[1 % len(shapes)], palette)

    def edges(self) -> Iterator[Point]:
        """The few points at which a false inequality most often shows."""
        least = (1,) * len(self.case.sizes)
        for pool in (CORNERS[:1], CORNERS[1:2], CORNERS[2:], SIGNED):
            yield self._placed(least, drawing(pool, self.chance))

    def negative_bases(self, exponents: Set[Symbol]) -> Iterator[Point]:
        """Odd and even `exponents`, with other values at which x, 1 − x or x − y is negative."""
        least = (1,) * len(self.case.sizes)
        for pool, power in product((NEGATIVE, ABOVE_ONE, SIGNED), (1, 2)):
            yield self._placed(least, with_value(drawing(pool, self.chance), exponents, power))

    def special(self) -> Iterator[Point]:
        """Small and equal sizes, larger ones, zeros, ties, and numbers far from the origin."""
        chance, letters = self.chance, len(self.case.sizes)
        small, distant = self.small_sizes(3), far(self.case)
        for sizes in small[:9]:
            yield self._placed(sizes, drawing(SIGNED, chance))
        for number, sizes in zip(range(27), cycle(small[:4])):
            yield self._placed(sizes, corner(number, chance))
        for x in distant[:12] if max(self.case.constants, default=0) > 3 else ():
            yield self._placed(
                small[0],
                by_symbol(([x], [x], SIGNED), chance)
                if len(self.case.symbols) > 1
                else drawing([x], chance),
            )
        for sizes in [(4,) * letters, (5,) * letters, *self.beyond_sizes()]:
            yield self._placed(sizes, drawing(SIGNED, chance))
        case = self.case
        plain = isinstance(case.conclusion, t.Relation) and case.conclusion.sign == "="
        if plain and not case.domains.general and not any(map(has_kink, case.nodes)):
            return  # An analytic equation that holds here holds further away too.
        pools = (distant, SMALL, SIGNED, FRACTIONS, WIDE, TINY, POSITIVE, CORNERS)
        for turn, sizes in zip(range(96), cycle(small[:7] if letters < 3 else small[::5])):
            mixed = turn // len(pools) % 2
            yield self._placed(
                sizes,
                by_symbol(pools, chance) if mixed else drawing(pools[turn % len(pools)], chance),
            )

    def _placed(self, sizes: Sizes, palette: Palette) -> Point:
        return self.point(self.allowed(sizes) or sizes, palette)
