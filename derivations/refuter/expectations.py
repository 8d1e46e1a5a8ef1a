"""Expectations: a sum over a few outcomes, or over a lattice that is exact for a Gaussian.

A counterexample may choose what the facts leave open, so Gaussians are independent of each other.
"""

from collections.abc import Iterator, Sequence, Set
from functools import cache
from itertools import combinations_with_replacement, product
from math import comb, prod
from operator import add

from flint import fmpq, fmpq_poly

from derivations import terms as t
from derivations.refuter.matrices import Matrix, each, scaled, total
from derivations.refuter.numbers import ONE, ZERO, Number, Undecided, Undefined, reciprocal, sign
from derivations.refuter.scope import Indices, Scope
from derivations.refuter.truth import holds
from derivations.refuter.values import Value, charged, evaluate, fitted, matrix
from derivations.terms import Symbol, Unsupported, free

Member = tuple[Symbol, Indices]
MAX_DEGREE = 12


def expectation(term: t.Expect, scope: Scope) -> Value:
    world = scope.world
    enclosing: Scope | None = scope
    while enclosing:
        if enclosing.bound is not world.random and enclosing.bound & world.random & free(term):
            raise Unsupported("a random symbol is varied from outside its expectation")
        enclosing = enclosing.parent
    scope = scope.owner((free(term) | world.laws.parameters) - world.random)
    if term not in scope.known:
        rows = None
        for weight, value in _Draws(term.arg, scope).weighted():
            rows = scaled(weight, value) if rows is None else each(add, rows, scaled(weight, value))
        assert rows is not None
        scope.known[term] = fitted(term, each(lambda x: charged(x, scope), rows))
    return scope.known[term]


class _Draws:
    """The values of a term at all draws. Which members it reads shows at the first."""

    def __init__(self, term: t.Term, scope: Scope) -> None:
        self.term, self.scope, self.world = term, scope, scope.world
        self.gaussians: dict[Member, tuple[Matrix, Matrix]] = {}
        self.offsets: dict[Member, list[Number]] = {}
        self.parts: dict[Indices, int] = {}  # the outcome of each independent member or entry
        self.outcome: int | None = None

    def weighted(self) -> Iterator[tuple[Number, Matrix]]:
        laws = self.world.laws
        if not laws.normal and not laws.independent:
            for k, chance in enumerate(self.world.probabilities()):
                yield chance, matrix(self.term, self.scope.in_outcome(k))
            return
        power = degree(self.term, laws.normal.keys())
        if power is None or power > MAX_DEGREE:
            raise Unsupported("the expectation of this function of a Gaussian is not known")
        self._value()
        lattice = list(self._lattice(power))
        chances = self.world.probabilities() if self.parts or self.outcome is not None else [ONE]
        shared = [None] if self.outcome is None else range(len(chances))
        known = len(self.gaussians), len(self.parts)
        for outcome, *own in product(shared, *[range(len(chances))] * len(self.parts)):
            self.outcome, self.parts = outcome, dict(zip(self.parts, own, strict=True))  # type: ignore[arg-type]
            chance = prod(chances[k] for k in (outcome, *own) if k is not None)
            for weight, offsets in lattice:
                self.offsets = offsets
                yield chance * weight, self._value()
            if (len(self.gaussians), len(self.parts)) != known or self.outcome != outcome:
                raise Unsupported("which random symbols are read depends on chance")

    def _value(self) -> Matrix:
        self.world.budget.spend(10)
        return matrix(self.term, self.scope.binding(self.world.random, self._read))

    def _read(self, symbol: Symbol, indices: Indices) -> Matrix:
        world = self.world
        if symbol in world.laws.normal:
            if (symbol, indices) not in self.gaussians:
                self.gaussians[symbol, indices] = self._law(symbol, indices)
            mean, offset = self.gaussians[symbol, indices][0], self.offsets.get((symbol, indices))
            return each(add, mean, [[x] for x in offset]) if offset else mean
        if symbol not in world.laws.independent:
            self.outcome = self.outcome or 0
            return world.read(symbol, indices, self.outcome)
        if symbol.arity:
            return world.read(symbol, indices, self.parts.setdefault(indices, 0))
        rows, columns = (range(world.size(size)) for size in symbol.shape)
        return [
            [world.read(symbol, (), self.parts.setdefault((i, j), 0))[i][j] for j in columns]
            for i in rows
        ]

    def _law(self, symbol: Symbol, member: Indices) -> tuple[Matrix, Matrix]:
        for law, indices, guard in self.world.laws.normal[symbol]:
            if free(law.mean, law.covariance) & self.world.random:
                raise Unsupported("a law whose parameters are random is not understood")
            pairs = list(zip(law.var.indices, map(fmpq, member), strict=True))
            scope = self.scope.given({i.symbol: k for i, k in pairs if i in indices})
            if all(evaluate(index, scope) == k for index, k in pairs) and holds(guard, scope):
                return matrix(law.mean, scope), matrix(law.covariance, scope)
        raise Undecided("no law is stated for this member")

    def _lattice(self, power: int) -> Iterator[tuple[Number, dict[Member, list[Number]]]]:
        """Newton's forward differences along the axes of each covariance, up to that degree."""
        axes = [(m, *axis) for m, (_, spread) in self.gaussians.items() for axis in _axes(spread)]
        self.world.budget.spend(comb(2 * len(axes) + power, power) * self.scope.price)
        means = [[_binomial_mean(k, variance) for k in range(power + 1)] for *_, variance in axes]
        weights: dict[Indices, Number] = {}
        for count in range(power + 1):
            for chosen in combinations_with_replacement(range(len(axes)), count):
                orders = [chosen.count(axis) for axis in range(len(axes))]
                mean = prod((row[k] for row, k in zip(means, orders, strict=True)), start=ONE)
                for steps in product(*(range(k + 1) for k in orders)):
                    times = prod(map(comb, orders, steps)) * (-1) ** (count - sum(steps))
                    weights[steps] = weights.get(steps, ZERO) + mean * times
        for steps, weight in weights.items():
            offsets: dict[Member, list[Number]] = {}
            for (member, direction, _), k in zip(axes, steps, strict=True):
                before = offsets.get(member, [ZERO] * len(direction))
                offsets[member] = [x + y * k for x, y in zip(before, direction, strict=True)]
            yield weight, offsets


def _axes(covariance: Matrix) -> Iterator[tuple[Sequence[Number], Number]]:
    """Directions and variances of independent parts: the columns and pivots of LDLᵀ."""
    for k in range(len(covariance)):
        pivot, column = covariance[k][k], covariance[k]
        side = sign(pivot)
        if side is None or side < 0:
            raise (Undefined if side else Undecided)("a variance is negative")
        if side:
            direction = [x * reciprocal(pivot) for x in column]
            yield direction, pivot
            covariance = [
                [x - share * y for x, y in zip(row, column, strict=True)]
                for row, share in zip(covariance, direction, strict=True)
            ]


@cache
def _binomial(k: int) -> list[fmpq]:
    """The even coefficients of the polynomial C(u, k)."""
    falling = prod((fmpq_poly([-j, 1]) / (j + 1) for j in range(k)), start=fmpq_poly([1]))
    return list(falling.coeffs()[::2])


def _binomial_mean(k: int, variance: Number) -> Number:
    """E C(u, k) for a centred Gaussian u, whose moment of order 2j is (2j − 1)!! varianceʲ."""
    moments = (
        prod((variance * odd for odd in range(1, 2 * j, 2)), start=ONE) for j in range(k + 1)
    )
    return total(moment * c for c, moment in zip(_binomial(k), moments, strict=False))


def degree(node: t.Node, symbols: Set[Symbol]) -> int | None:
    """A bound on the degree of a term in the symbols, if it is a polynomial in them."""
    if isinstance(node, t.Expect) or symbols.isdisjoint(free(node)):
        return 0
    parts = [degree(child, symbols) for child in node.children]
    found = [part for part in parts if part is not None]
    match node:
        case t.Pow(t.Norm(arg, "" | "2" | "F"), t.Num(k)) if k % 2 == 0 and k > 0:
            inner = degree(arg, symbols)
            return inner and inner * int(k)
        case _ if len(found) < len(parts):
            return None
        case t.Var():
            return None if any(found) else int(node.symbol in symbols)
        case t.Mul() | t.Hadamard() | t.Kronecker():
            return sum(found)
        case t.Pow(_, t.Num(k)) if k.denominator == 1 and k >= 0:
            return found[0] * int(k)
        case t.Add() | t.Neg() | t.Transpose() | t.Trace() | t.Diag() | t.Vec() | t.Block():
            return max(found)
        case t.Div() | t.Part() | t.Derivative() if isinstance(node, t.Derivative) or not any(
            found[1:]
        ):
            return found[0]
        case t.Sum() | t.Stack() if not any(found[:-1]):
            return found[-1]
    return None if any(found) else 0
