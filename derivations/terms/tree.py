"""What all nodes share: one object for each structure, and access to children.

Building a node that exists already gives that very node. So `==` and `hash` cost nothing, and what
is worked out for a node is worked out once. Walkers go through `children` and `map`, so a new kind
of node needs no new walker.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields
from functools import lru_cache
from typing import Any, ClassVar, Self, TypeVar, cast, dataclass_transform
from weakref import WeakValueDictionary

from derivations.terms.records import cached_property, shown
from derivations.terms.sizes import SCALAR, Shape

N = TypeVar("N", bound="Node")
F = TypeVar("F", bound=Callable[..., Any])

_LIVING: WeakValueDictionary[tuple[Any, ...], Any] = WeakValueDictionary()


def remembered(function: F) -> F:
    """Keep the latest results of a function of nodes."""
    return cast(F, lru_cache(maxsize=1 << 13)(function))


@remembered
def _shared(kind: type[N], /, *args: Any, **named: Any) -> N:
    new = object.__new__(kind)
    kind._fill(new, *args, **named)
    state = new.__dict__
    key = kind, *state.values()
    parts = state["_parts"] = key[1 : len(kind.__match_args__) + 1]
    state["children"] = tuple(_nodes_in(parts))
    new._check()
    found: N = _LIVING.setdefault(key, new)
    return found


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
def shared(kind: type[N]) -> type[N]:
    """Make a class of nodes a dataclass whose equal instances are one object."""
    kind = dataclass(eq=False, repr=False)(kind)
    kind._fill = kind.__init__
    kind._named = tuple(each.name for each in fields(kind) if each.kw_only)  # type: ignore[arg-type]
    del kind.__init__
    kind.__new__ = staticmethod(_shared)  # type: ignore[assignment, method-assign]
    return kind


class Node:
    """The base of the classes in `nodes` and `statements`."""

    __match_args__: ClassVar[tuple[str, ...]] = ()
    _fill: ClassVar[Callable[..., None]]
    _named: ClassVar[tuple[str, ...]]
    _parts: tuple[Any, ...]
    children: tuple[Node, ...]

    __repr__ = shown

    def _check(self) -> None:
        """Raise `ShapeError` unless the parts fit together."""

    def _keywords(self) -> dict[str, Any]:
        return {name: self.__dict__[name] for name in self._named} if self._named else {}

    def __reduce__(self) -> tuple[Any, ...]:
        return _construct, (type(self), self._parts, self._keywords())

    @cached_property
    def weight(self) -> int:
        """The number of nodes, with each shared subtree counted wherever it stands."""
        return 1 + sum(child.weight for child in self.children)

    def map(self, change: Callable[[Any], Node]) -> Self:
        """This node over changed children, a binder's own variable among them."""
        children = self.children
        if not children or (changed := tuple(map(change, children))) == children:
            return self
        return type(self)(*_refilled(self._parts, iter(changed)), **self._keywords())


class Term(Node):
    """A real matrix. A scalar is a 1 × 1 matrix, and a vector is a column."""

    shape: Shape = SCALAR
    is_scalar: bool
    is_whole: ClassVar[bool] = False  # whether every node of the kind is an integer

    def _check(self) -> None:
        shape = self._shape()
        self.shape, self.is_scalar = shape, shape == SCALAR

    def _shape(self) -> Shape:
        return self.shape


class Prop(Node):
    """Something that is true or false."""


@remembered
def kinds_in(node: Node) -> frozenset[type[Node]]:
    """The classes of a node and of all that is in it."""
    return frozenset((type(node),)).union(*map(kinds_in, node.children))


def walk(*nodes: Node) -> Iterator[Node]:
    """Each distinct node of the trees once, parents first, from left to right."""
    return iter(_distinct(nodes))


@lru_cache(maxsize=1 << 10)
def _distinct(nodes: tuple[Node, ...]) -> dict[Node, None]:
    seen: dict[Node, None] = {}
    stack = list(reversed(nodes))
    while stack:
        node = stack.pop()
        if node not in seen:
            seen[node] = None
            if node.children:
                stack += node.children[::-1]
    return seen


def _construct(kind: type[Node], parts: tuple[Any, ...], keywords: dict[str, Any]) -> Node:
    return kind(*parts, **keywords)


def _nodes_in(parts: tuple[Any, ...]) -> list[Node]:
    found = []
    for part in parts:
        if isinstance(part, Node):
            found.append(part)
        elif type(part) is tuple:
            found += _nodes_in(part)
    return found


def _refilled(parts: tuple[Any, ...], nodes: Iterator[Node]) -> tuple[Any, ...]:
    filled: list[Any] = []
    for part in parts:
        if type(part) is tuple:
            filled.append(_refilled(part, nodes))
        else:
            filled.append(next(nodes) if isinstance(part, Node) else part)
    return tuple(filled)
