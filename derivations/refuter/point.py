"""One point: sizes, and a value for every symbol, drawn when it is first read.

An unnamed function is a polynomial, and randomness is a joint distribution on a few outcomes. Their
coefficients and probabilities are values like any other, so they are solved for and shrunk alike.
"""

from collections.abc import Callable, Sequence, Set
from functools import cache
from itertools import combinations_with_replacement
from math import prod
from random import Random
from typing import TypeAlias

from flint import fmpq

from derivations.refuter.case import Case
from derivations.refuter.domains import Bound, Domain
from derivations.refuter.matrices import Matrix, each, entries, product, total, transpose
from derivations.refuter.numbers import ONE, ZERO, Dual, Number, Undecided, middle, sign, split
from derivations.refuter.rules import RULES
from derivations.refuter.scope import Indices, Scope
from derivations.refuter.structures import structured
from derivations.refuter.values import evaluate
from derivations.terms import Budget, Size, Symbol, Term, free, linear_parts, size_factors
from derivations.terms.records import interned

Palette: TypeAlias = Callable[[Symbol], fmpq]
Step: TypeAlias = tuple[int, int, int]

WEIGHTS = Symbol("#weights")
MEAN, SPREAD = -1, -2
_SPREAD = fmpq(3, 2)
_UNCONSTRAINED = Domain()


def drawing(pool: Sequence[fmpq], chance: Random) -> Palette:
    return lambda _: pool[int(chance.random() * len(pool))]


@interned
class Key:
    """One member of a family, in one outcome if it is random."""

    symbol: Symbol
    indices: Indices = ()
    outcome: int = 0


class Unfit(Undecided):
    """The point does not satisfy the facts."""


class Point:
    """With `uncorrelated`, each random entry is a mean plus a spread times its own Walsh function
    of the outcome, which is how facts such as E[εεᵀ] = σ²I are met."""

    def __init__(
        self,
        case: Case,
        sizes: dict[Symbol, int],
        palette: Palette,
        chance: Random,
        budget: Budget,
        outcomes: int = 3,
        uncorrelated: bool = False,
    ) -> None:
        self.rules, self.laws = RULES, case.laws
        self.case, self.sizes, self.palette = case, sizes, palette
        self.chance, self.budget = chance, budget
        self.outcomes, self.uncorrelated = outcomes, uncorrelated
        self.integers: Set[Symbol] = case.integers
        self.random: Set[Symbol] = case.domains.random
        self.values: dict[Key, Matrix] = {Key(size): [[fmpq(n)]] for size, n in sizes.items()}
        self.seen: dict[Key, None] = {}
        self._lengths: dict[Size, int] = {size.name: n for size, n in sizes.items()}
        self._walsh: dict[tuple[Symbol, Indices, int, int], int] = {}
        self._constants: dict[Term, Number] = {}

    def copy(self, pool: Sequence[fmpq], budget: Budget) -> "Point":
        """The same values, with draws of its own from `pool` for any others."""
        chance = Random(0)
        palette = drawing(pool, chance)
        point = Point(
            self.case, self.sizes, palette, chance, budget, self.outcomes, self.uncorrelated
        )
        point.values, point._walsh = dict(self.values), dict(self._walsh)
        return point

    @property
    def degree(self) -> int:
        return self.case.degree

    def size(self, size: Size) -> int:
        if size not in self._lengths:
            letters, constant = linear_parts(size)
            length = constant + sum(
                count * prod(self._lengths[letter] for letter in size_factors(name))
                for name, count in letters
            )
            if length < 1:
                raise Unfit("a size is less than 1")
            self._lengths[size] = length
        return self._lengths[size]

    def _constant(self, term: Term) -> Number:
        if term not in self._constants:
            self._constants[term] = evaluate(term, Scope(self))
        return self._constants[term]

    def has_fit_sizes(self) -> bool:
        return all(self.admits(size, self.read(size, ())) for size in self.sizes)

    def domain(self, symbol: Symbol) -> Domain:
        return self.case.domains.of.get(symbol, _UNCONSTRAINED)

    def read(self, symbol: Symbol, indices: Indices, outcome: int = 0) -> Matrix:
        if self.uncorrelated and outcome >= 0 and symbol in self.random:
            return self._fluctuation(symbol, indices, outcome)
        is_alike = symbol in self.laws.independent and self.case.has_moments
        key = Key(symbol, (1,) * len(indices) if is_alike else indices, outcome)
        self.seen[key] = None
        if key not in self.values:
            rows = self._draw(symbol)
            # Facts about the moments of independent parts mostly ask for one law for all.
            if is_alike and not symbol.arity:
                base = self.values.get(Key(symbol), rows)
                rows = each(lambda x: x + rows[0][0] - base[0][0], base)
            self.values[key] = rows
        return self.values[key]

    def _fluctuation(self, symbol: Symbol, indices: Indices, outcome: int) -> Matrix:
        mean, key = self.read(symbol, indices, MEAN), Key(symbol, indices, SPREAD)
        if key not in self.values:  # Equal variances are what facts most often ask for.
            self.values[key] = each(lambda _: _SPREAD, mean)
        spread = self.read(symbol, indices, SPREAD)

        def entry(i: int, j: int) -> Number:
            walsh = self._walsh.setdefault((symbol, indices, i, j), len(self._walsh) + 1)
            return mean[i][j] + spread[i][j] * (-1) ** (walsh & outcome).bit_count()

        rows = [[entry(i, j) for j in range(len(row))] for i, row in enumerate(mean)]
        if not self.admits(symbol, rows):
            raise Unfit("a random value leaves its range")
        return rows

    def call(self, symbol: Symbol, inputs: list[Number], place: Indices) -> Number:
        powers = monomials(len(inputs), self.degree)
        self.budget.spend(3 * len(powers))
        key = Key(symbol, (len(inputs), *place))
        self.seen[key] = None
        if key not in self.values:
            self.values[key] = [[self.palette(symbol) for _ in powers]]
        return _polynomial(self.degree, self.values[key][0], inputs)

    def probabilities(self) -> list[Number]:
        key = Key(WEIGHTS)
        self.seen[key] = None
        if key not in self.values:
            most = 1 if self.uncorrelated else 4
            self.values[key] = [[fmpq(self.chance.randint(1, most)) for _ in range(self.outcomes)]]
        weights = self.values[key][0]
        return [weight / total(weights) for weight in weights]

    def admits(self, symbol: Symbol, rows: Matrix) -> bool:
        """Whether all entries certainly lie in the symbol's domain."""
        domain, values = self.domain(symbol), entries(rows)
        if symbol == WEIGHTS:
            return all(weight > 0 for weight in values)
        for x in values if symbol in self.integers else ():
            if type(x) is not fmpq or x.p != x:
                return False
        for members in domain.members:
            allowed = list(map(self._constant, members))
            if not all(any(sign(x - member) == 0 for member in allowed) for x in values):
                return False
        for limit, side, strict in domain.bounds:
            edge = self._constant(limit)
            for x in values:
                if (found := sign(x - edge)) != side and (strict or found != 0):
                    return False
        return True

    def _draw(self, symbol: Symbol) -> Matrix:
        domain = self.domain(symbol)
        rows, columns = self.size(symbol.shape[0]), self.size(symbol.shape[1])
        self.budget.spend(rows * columns)
        may_be_low = self.case.asks_for_rank and min(rows, columns) > 1 and not domain.structure
        if may_be_low and (rank := self._low_rank(domain, min(rows, columns))):
            left, right = (
                [[self.palette(symbol) for _ in range(k)] for _ in range(rank)]
                for k in (rows, columns)
            )
            if self.admits(symbol, value := product(transpose(left), right)):
                return value
        if domain is _UNCONSTRAINED and symbol not in self.integers:
            if rows == columns == 1:
                return [[self.palette(symbol)]]
            return [[self.palette(symbol) for _ in range(columns)] for _ in range(rows)]
        draw = self._drawer(symbol, domain)
        if domain.structure:
            self.budget.spend(max(rows, columns) ** 3 * 3)
            value = structured(domain.structure, rows, columns, draw, self.chance)
        else:
            value = [[draw() for _ in range(columns)] for _ in range(rows)]
        if not self.admits(symbol, value):
            raise Unfit("no value lies in the range")
        return value

    def _low_rank(self, domain: Domain, most: int) -> int:
        """The rank that a fact asks for, or now and then any that is not full. 0 is for none."""
        if domain.rank is not None and all(Key(s) in self.values for s in free(domain.rank)):
            rank = evaluate(domain.rank, Scope(self))
            return int(rank) if type(rank) is fmpq and 0 < rank < most else 0
        return self.chance.randrange(1, most) if self.chance.random() < 0.5 else 0

    def _drawer(self, symbol: Symbol, domain: Domain) -> Callable[[], Number]:
        if domain.members:
            members = list(map(self._constant, domain.members[0]))
            return lambda: self.chance.choice(members)
        known = [h for h in domain.hints if all(Key(s) in self.values for s in free(h.limit))]
        low, high = (self._edge([*domain.bounds, *known], side, symbol) for side in (1, -1))
        if symbol in self.integers:
            return lambda: self._integer(symbol, domain, low, high)
        return lambda: _into(self.palette(symbol), low, high, lambda x: self.admits(symbol, [[x]]))

    def _edge(self, bounds: list[Bound], side: int, symbol: Symbol) -> fmpq | None:
        """The tightest bound on one side, as a rational."""
        edges = []
        for limit, way, strict in bounds:
            if way == side:
                edge = side * (
                    evaluate(limit, Scope(self)) if free(limit) else self._constant(limit)
                )
                edge = edge if type(edge) is fmpq else fmpq((middle(edge) * 100).ceil(), 100)
                if symbol in self.integers:
                    edge = fmpq(edge.floor() + 1 if strict else edge.ceil())
                edges.append(edge)
        return side * max(edges) if edges else None

    def _integer(self, symbol: Symbol, domain: Domain, low: fmpq | None, high: fmpq | None) -> fmpq:
        """An index without a stated range is taken to lie inside every sum, as its author meant."""
        x = fmpq(self.palette(symbol).p)
        if not symbol.arity and symbol in self.case.positions:
            low = low if low is not None else ONE if high is None else min(ONE, high)
            if high is None:
                high = max(low, fmpq(min(self.sizes.values()))) if self.sizes else low + 3
        elif low is None and not domain.declared_integer:
            low = ZERO if high is None else min(ZERO, high)
        if low is not None and high is not None:
            if low < 1 < high - 8 and symbol in self.case.positions and self.chance.random() < 0.7:
                low, high = ONE, ONE + 1  # It may have to lie inside a small matrix.
            return low + self.chance.randint(0, max(0, int((high - low).p)))
        x = x if abs(x) < 3 else fmpq(x.p % 11 - 5)
        return low + abs(x) if low is not None else high - abs(x) if high is not None else x


def _into(x: fmpq, low: fmpq | None, high: fmpq | None, admits: Callable[[fmpq], bool]) -> fmpq:
    """`x`, moved between the bounds. Zero goes to an end if that is allowed."""
    if (low is None or x > low) and (high is None or x < high):
        return x
    end = high if low is None or (high is not None and x > 0) else low
    if x in (ZERO, end) and admits(end):
        return end
    step = abs(x) or ONE
    if low is None or high is None:
        return end + step if high is None else end - step
    return low + (high - low) * (step if x > 0 else ONE) / (1 + step)


def _polynomial(degree: int, coefficients: list[Number], inputs: list[Number]) -> Number:
    parts, steps = coefficients.copy(), _horner(len(inputs), degree)
    if Dual in map(type, inputs) and Dual not in map(type, parts):
        return _varied_polynomial(steps, parts, inputs)
    for source, factor, target in steps:
        parts[target] = parts[target] + parts[source] * inputs[factor]
    return parts[0]


def _varied_polynomial(steps: list[Step], parts: list[Number], inputs: list[Number]) -> Dual:
    """Few inputs vary, so the slopes are kept beside the values, and most of them are skipped."""
    tag = max([x.tag for x in inputs if type(x) is Dual])
    pairs = [split(x, tag) for x in inputs]
    slopes: list[Number] = [ZERO] * len(parts)
    for source, factor, target in steps:
        x, slope = pairs[factor]
        parts[target] = parts[target] + parts[source] * x
        if slope is not ZERO:
            slopes[target] = slopes[target] + parts[source] * slope
        if slopes[source] is not ZERO:
            slopes[target] = slopes[target] + slopes[source] * x
    return Dual(tag, parts[0], slopes[0])


@cache
def _horner(count: int, degree: int) -> list[Step]:
    """Each term, longest first, is multiplied by its last input and added to the one without it."""
    places = {power: place for place, power in enumerate(monomials(count, degree))}
    longest = sorted(filter(None, places), key=len, reverse=True)
    return [(places[power], power[-1], places[power[:-1]]) for power in longest]


@cache
def monomials(count: int, degree: int) -> list[Indices]:
    """Which inputs each term of a polynomial multiplies. Of many inputs, few terms are cubic."""
    full = degree if count < 4 else 2
    found = [p for k in range(full + 1) for p in combinations_with_replacement(range(count), k)]
    high = range(full, degree)
    return (
        found
        + [(j,) * k + ((j + 1) % count,) for k in high for j in range(count)]
        + [(j,) * k for k in high[1:] for j in range(count)]
    )
