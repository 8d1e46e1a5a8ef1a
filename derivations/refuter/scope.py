"""Where a term gets its symbols from: a point, and the sums and derivatives around the term."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Set
from typing import Any, Protocol, TypeAlias

from flint import fmpq

from derivations.refuter.matrices import Matrix
from derivations.refuter.numbers import Number
from derivations.terms import Budget, Laws, Node, Size, Symbol, Var
from derivations.terms.symbols import free_in

Indices: TypeAlias = tuple[int, ...]
Reader: TypeAlias = Callable[[Symbol, Indices], Matrix]


class World(Protocol):
    """The values of all free symbols, and the rule for each kind of term."""

    rules: Mapping[type, Callable[[Any, Scope], Any]]
    budget: Budget
    integers: Set[Symbol]
    random: Set[Symbol]
    laws: Laws

    @property
    def degree(self) -> int:
        """That of the polynomials that stand for unnamed functions."""

    def size(self, size: Size) -> int: ...
    def read(self, symbol: Symbol, indices: Indices, outcome: int = 0) -> Matrix: ...
    def call(self, symbol: Symbol, inputs: list[Number], place: Indices) -> Number: ...
    def probabilities(self) -> list[Number]: ...


class Scope:
    """Gives values to the `bound` symbols, and remembers those of the terms that depend on them.

    So x̄ is computed once, however many sums stand around it.
    """

    __slots__ = ("bound", "depth", "known", "parent", "places", "price", "reader", "world")

    def __init__(
        self,
        world: World,
        parent: Scope | None = None,
        bound: Set[Symbol] = frozenset(),
        reader: Reader | None = None,
    ) -> None:
        self.world, self.parent, self.bound = world, parent, bound
        self.reader = reader or world.read
        self.depth: int = parent.depth + 1 if parent else 0
        self.price: int = parent.price if parent else 1  # of one operation; derivatives raise it
        self.known: dict[Hashable, Any] = {}
        self.places: dict[Node, int] = {}  # the indices of the sums directly around

    def at(self, index: Var, k: int) -> Scope:
        """The scope of one term of a sum."""
        rows = [[fmpq(k)]]
        inner = Scope(self.world, self, free_in(index), lambda *_: rows)
        # All the sums over one index share the values of their parts.
        inner.known = self.known.setdefault((index, k), {index: rows[0][0]})
        inner.places = {**self.places, index: k}
        return inner

    def owner(self, symbols: Set[Symbol]) -> Scope:
        """The innermost scope that binds one of the symbols, or else the outermost."""
        while self.parent is not None and self.bound.isdisjoint(symbols):
            self = self.parent
        return self

    def read(self, symbol: Symbol, indices: Indices) -> Matrix:
        while self.parent is not None and symbol not in self.bound:
            self = self.parent
        return self.reader(symbol, indices)

    def binding(self, bound: Set[Symbol], reader: Reader) -> Scope:
        return Scope(self.world, self, bound, reader)

    def given(self, scalars: dict[Symbol, Number]) -> Scope:
        return self.binding(set(scalars), lambda symbol, _: [[scalars[symbol]]])

    def in_outcome(self, outcome: int) -> Scope:
        world = self.world
        return self.binding(world.random, lambda symbol, at: world.read(symbol, at, outcome))
