"""The state of one attempt at a proof. Nothing outlives it, so equal inputs give equal work."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from itertools import count
from typing import TYPE_CHECKING, Any, TypeVar, cast

from derivations.terms import Budget, Symbol

if TYPE_CHECKING:
    from derivations.prover.algebra.polynomials import Atom, Poly

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")


class Undefined(Exception):
    """A form divides by zero, or takes its logarithm."""


@dataclass
class Workspace:
    budget: Budget
    # Whether a sum may be completed by terms whose existence then becomes a condition.
    may_extend: bool = False
    wished_to_extend: bool = False
    # Sizes such as 3 or d + 1 that are treated like a letter, and those that blocks cut up.
    whole: set[Poly] = field(default_factory=set)
    partitions: dict[Poly, tuple[Poly, ...]] = field(default_factory=dict)
    sizes: frozenset[Symbol] = frozenset()  # the symbols that are at least 1
    # Integer forms that are at least 0, and forms that the proof assumes not to be 0.
    bounds: list[Poly] = field(default_factory=list)
    required: list[Poly] = field(default_factory=list)
    atoms: dict[Any, Atom] = field(default_factory=dict)
    heads: dict[Any, int] = field(default_factory=dict)
    memory: dict[Any, Any] = field(default_factory=dict)
    serials: Iterator[int] = field(default_factory=count)

    @contextmanager
    def entered(self) -> Iterator[None]:
        token = _CURRENT.set(self)
        try:
            yield
        finally:
            _CURRENT.reset(token)


_CURRENT: ContextVar[Workspace] = ContextVar("workspace")
workspace = _CURRENT.get


def spend(units: int) -> None:
    workspace().budget.spend(units)


def require(poly: Poly) -> None:
    """Make it a condition of the proof that `poly` is not zero, at any value of its indices."""
    workspace().required.append(poly)


@contextmanager
def set_aside(items: list[T]) -> Iterator[list[T]]:
    """Move what the block appends to `items` into the list that is yielded."""
    start = len(items)
    added: list[T] = []
    try:
        yield added
    finally:
        added += items[start:]
        del items[start:]


def remembered(function: F) -> F:
    """Cache a function for the life of the workspace."""

    @wraps(function)
    def cached(*args: Any) -> Any:
        memory, key = workspace().memory, (function, args)
        found = memory.get(key, memory)
        if found is memory:
            found = memory[key] = function(*args)
        return found

    return cast(F, cached)
