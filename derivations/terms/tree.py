"""What all nodes share: equality by structure, a hash computed once, and access to children.

Walkers go through `children` and `map`, so a new kind of node needs no new walker.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, ClassVar, Self

from derivations.terms.sizes import SCALAR, Shape


class Node:
    """The base of the frozen dataclasses in `nodes` and `statements`."""

    __match_args__: ClassVar[tuple[str, ...]] = ()
    _parts: tuple[Any, ...]
    _hash: int

    def __post_init__(self) -> None:
        state = self.__dict__
        parts = state["_parts"] = tuple([state[name] for name in self.__match_args__])
        state["_hash"] = hash((type(self).__name__, parts))
        self._check()

    def _check(self) -> None:
        """Raise `ShapeError` unless the parts fit together."""

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (
            type(other) is type(self) and self._hash == other._hash and self._parts == other._parts
        )

    def _fields(self) -> dict[str, Any]:
        return {name: self.__dict__[name] for name in self.__dataclass_fields__}  # type: ignore[attr-defined]

    def __reduce__(self) -> tuple[Any, ...]:
        # The hash of a string differs between processes, so a copy must compute its own.
        return _construct, (type(self), self._fields())

    @cached_property
    def children(self) -> tuple[Node, ...]:
        return tuple(_nodes_in(self._parts))

    @cached_property
    def weight(self) -> int:
        """The number of nodes, with each shared subtree counted wherever it stands."""
        return 1 + sum(child.weight for child in self.children)

    def map(self, change: Callable[[Any], Node]) -> Self:
        """This node over changed children, a binder's own variable among them."""
        if not self.children:
            return self
        parts = _mapped(self._parts, change)
        if parts == self._parts:
            return self
        return type(self)(**(self._fields() | dict(zip(self.__match_args__, parts, strict=True))))


class Term(Node):
    """A real matrix. A scalar is a 1 × 1 matrix, and a vector is a column."""

    shape: Shape = SCALAR

    def _check(self) -> None:
        self.__dict__["shape"] = self._shape()

    def _shape(self) -> Shape:
        return self.shape

    @property
    def is_scalar(self) -> bool:
        return self.shape == SCALAR


class Prop(Node):
    """Something that is true or false."""


def walk(*nodes: Node) -> Iterator[Node]:
    """Each distinct node of the trees once, parents first, from left to right."""
    seen: set[Node] = set()
    stack = list(reversed(nodes))
    while stack:
        node = stack.pop()
        if node not in seen:
            seen.add(node)
            yield node
            stack.extend(reversed(node.children))


def _construct(kind: type[Node], fields: dict[str, Any]) -> Node:
    return kind(**fields)


def _nodes_in(parts: tuple[Any, ...]) -> Iterator[Node]:
    for part in parts:
        if isinstance(part, Node):
            yield part
        elif type(part) is tuple:
            yield from _nodes_in(part)


def _mapped(part: Any, change: Callable[[Any], Node]) -> Any:
    if isinstance(part, Node):
        return change(part)
    return tuple([_mapped(item, change) for item in part]) if type(part) is tuple else part
