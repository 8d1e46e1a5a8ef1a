"""What one attempt at a proof knows of sizes, and what it has come to assume."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar, cast

from derivations.prover.algebra.polynomials import Poly
from derivations.prover.algebra.tables import Tables, tables
from derivations.terms import Symbol

T = TypeVar("T")


class Undefined(Exception):
    """A form divides by zero, or takes its logarithm."""


@dataclass
class Workspace(Tables):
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


workspace = cast(Callable[[], Workspace], tables)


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
