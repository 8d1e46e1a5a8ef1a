"""The symbol table: what a text says of each symbol, and the region in which that holds.

Places are the numbers of the text's relations. A look-up takes a bounded number of bindings, which
keeps the work linear in the length of the text.
"""

from __future__ import annotations

from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter
from typing import Generic, TypeVar

from derivations.latex.symbols.scope import Given

MAX_BINDINGS = 12


@dataclass(eq=False, kw_only=True)
class Binding:
    """One thing that is said, just before relation number `position`.

    It holds from `start` until `end`. A "where" clause starts before it is said. From `foreseen`
    a reader may look ahead to it, for want of anything else. `names` are the symbols that it uses.
    """

    said: Given
    names: frozenset[str]
    position: int
    start: int
    foreseen: int
    end: int


B = TypeVar("B", bound=Binding)


class Table(Generic[B]):
    """Bindings by the names that they bear on. One without an end is never crowded out."""

    def __init__(self, end: int) -> None:
        self._end = end
        self._shelves: dict[tuple[str, bool], list[B]] = defaultdict(list)
        self._filed: dict[B, list[list[B]]] = {}

    def bind(self, binding: B, names: Iterable[str]) -> None:
        """File a binding under some names, and no longer under any others."""
        for shelf in self._filed.get(binding, ()):
            shelf.remove(binding)
        self._filed[binding] = [self._shelves[name, binding.end > self._end] for name in names]
        for shelf in self._filed[binding]:
            insort(shelf, binding, key=_position)

    def at(self, name: str, place: int) -> list[B]:
        """The bindings of a name that hold at a place, newest first."""
        if not (around := self._around(name, place)):
            return around
        found = [b for b in around if b.start <= place < b.end]
        later = [binding for binding in found if binding.position > place]
        return later + [binding for binding in reversed(found) if binding.position <= place]

    def ended(self, name: str, place: int) -> list[B]:
        return [binding for binding in reversed(self._around(name, place)) if binding.end <= place]

    def ahead(self, name: str, place: int) -> list[B]:
        """Those that a reader may look ahead to, nearest first."""
        return [b for b in self._around(name, place) if b.foreseen <= place < b.start]

    def _around(self, name: str, place: int) -> list[B]:
        found: list[B] = []
        for is_endless in (False, True):
            if shelf := self._shelves.get((name, is_endless)):
                at = bisect_right(shelf, place, key=_position)
                found += shelf[max(0, at - MAX_BINDINGS) : at + MAX_BINDINGS]
        return sorted(found, key=_position) if found else found


_position = attrgetter("position")
