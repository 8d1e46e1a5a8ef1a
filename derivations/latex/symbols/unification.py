"""The kinds and sizes of symbols, as their uses constrain them.

A size that nobody stated is a variable, and each use that needs two sizes to agree unifies them.
What is left free in the end is as general as the notation allows.
"""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from math import gcd
from typing import Literal, TypeVar, cast

from derivations import terms as t
from derivations.terms import Shape, Size
from derivations.terms.tree import remembered

Kind = Literal["vector", "row", "matrix"]
N = TypeVar("N", bound=t.Node)


class Revised(Exception):
    """A use shows that a symbol is of another kind than was assumed, so reading starts over."""


@dataclass(slots=True)
class Constraints:
    """`kinds` are the symbols that are no numbers. `roles` holds what else their uses showed."""

    kinds: dict[str, Kind] = field(default_factory=dict)
    parameters: dict[str, tuple[Shape, ...]] = field(default_factory=dict)
    roles: set[tuple[str, str]] = field(default_factory=set)
    variables: dict[Hashable, str] = field(default_factory=dict)
    sizes: dict[str, Size] = field(default_factory=dict)
    may_be_one: set[str] = field(default_factory=set)
    resized: dict[t.Node, t.Node] = field(default_factory=dict)

    def variable(self, place: Hashable, may_be_one: bool = False) -> Size:
        """The size that nobody stated for a place, as far as it is known by now."""
        if place not in self.variables:
            self.variables[place] = f"?{len(self.variables)}"
            if may_be_one:
                self.may_be_one.add(self.variables[place])
        return self.size(self.variables[place])

    def size(self, size: Size) -> Size:
        sizes = self.sizes
        while size in sizes:
            size = sizes[size]
        while isinstance(size, t.Total) and any(name in sizes for name in t.size_letters(size)):
            size = self.size(t.size_with(size, sizes))
        return size

    def unify(self, *pairs: tuple[Size, Size]) -> bool:
        """Make the sizes of each pair equal, or change nothing."""
        for first, second in pairs:
            if first != second and self.size(first) != self.size(second):
                break
        else:
            return True
        before = dict(self.sizes)
        if not all(self._unify(*pair) for pair in pairs):
            self.sizes = before
            return False
        self.resized = {}
        if any(self.size(name) == 1 for name in self.sizes.keys() - before.keys()):
            raise Revised  # A matrix has turned out to be a column, or a number.
        return True

    def _unify(self, first: Size, second: Size) -> bool:
        first, second = self.size(first), self.size(second)
        if first == second:
            return True
        pairs = [(first, second), (second, first)]
        for free, other in pairs if first in self.may_be_one else reversed(pairs):
            possible = other != 1 or free in self.may_be_one
            if is_free(free) and possible and free not in t.size_letters(other):
                self.sizes[str(free)] = other
                return True
        if (factors := t.same_factors(first, second)) is not None:  # pn = kn, in A ⊗ B
            return all(self._unify(*pair) for pair in factors)
        letters, constant = t.linear_parts(t.total([(first, 1), (second, -1)]))
        for letter, times in letters:  # m + n = 2n, or 2m = 2n
            others = [(name, -count // times) for name, count in letters if name != letter]
            value = t.total([*others, (-constant // times, 1)])
            positive = all(count > 0 for _, count in others) and value not in range(-999, 1)
            divides = gcd(constant, *(count for _, count in letters)) == abs(times)
            if is_free(letter) and divides and positive and letter not in pairs[0]:
                return self._unify(letter, value)
        return False

    def current(self, node: N) -> N:
        """A tree with the sizes that are known by now."""
        if not self.sizes:
            return node
        if node not in self.resized:
            if _names(node).isdisjoint(self.sizes):
                return node
            sizes = {name: self.size(name) for name in _names(node) if name in self.sizes}
            self.resized[node] = with_sizes(node, sizes)
        return cast(N, self.resized[node])


@remembered
def _names(node: t.Node) -> frozenset[str]:
    return t.shape_letters(node).union([symbol.name for symbol in t.free(node)])


def is_free(size: Size) -> bool:
    return isinstance(size, str) and size.startswith("?") and len(t.size_factors(size)) == 1


def with_sizes(node: N, sizes: dict[str, Size]) -> N:
    """Put sizes for letters, in shapes and in the limits of sums."""
    node = t.resize(node, sizes)
    limits = [symbol.name for symbol in t.free(node) if symbol.name in sizes]
    return cast(N, _limited(node, {t.Var(name): t.size_term(sizes[name]) for name in limits}))


def _limited(part: t.Node, values: dict[t.Var, t.Term]) -> t.Node:
    if t.free(part).isdisjoint([var.symbol for var in values]):
        return part
    if isinstance(part, t.Var) and part in values:
        return values[part]
    return part.map(lambda child: _limited(child, values))
