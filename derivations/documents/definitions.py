"""Which definitions hold at one relation, and which of them it needs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence, Set
from dataclasses import replace
from functools import cached_property

from derivations.documents import forms
from derivations.documents.links import Link
from derivations.documents.memory import FRESH, VALUE, Memory, Note
from derivations.documents.narrative import DISPLAY
from derivations.latex import Declaration, Naming, Random

MAX_DEFINITIONS = 12


class Definitions:
    """The definitions in mind at a link, which has the names `left` and `right` on its sides."""

    def __init__(self, memory: Memory, link: Link) -> None:
        self.memory, self.link = memory, link
        self.left, self.right = map(memory.names, link.chain.sides)
        self._known: dict[str, list[Note]] = {}

    def of(self, name: str, chosen: Sequence[Note] = (), rank: int = 0) -> list[Note]:
        """A definition for each use of the name (x, x_i, x_1) that closes no circle.

        A `rank` above 0 asks for one that is shadowed.
        """
        uses: dict[str, list[Note]] = {}
        for note in self._candidates(name):
            is_free = self.link.differentiates and self.is_solution(note)
            if not (is_free or note.is_from(self.link) or name in reach(note.names, chosen)):
                uses.setdefault(note.naming.key, []).append(note)
        return [notes[min(rank, len(notes) - 1)] for notes in uses.values()]

    def _candidates(self, name: str) -> list[Note]:
        if name not in self._known:
            cited = (note for note in self.memory.cited(self.link) if isinstance(note.said, Naming))
            notes = [note for note in cited if note.naming.name == name][::-1]
            notes += self.memory.definitions(name, self.link)
            self._known[name] = list(dict.fromkeys(notes))
        return self._known[name]

    @cached_property
    def all(self) -> tuple[Note, ...]:
        return self.between(self.left, self.right, everything=True)

    def between(
        self,
        left: Set[str],
        right: Set[str],
        *,
        everything: bool = False,
        rank: int = 0,
        held: Iterable[str] = (),
    ) -> tuple[Note, ...]:
        """The definitions of the names on one side only, or of `everything`, and so on in turn.

        That goes first which brings up most of the other such names, and so spares their turn.
        A value, such as n = 1, is put in only where the other side lacks the name.
        """
        chosen: list[Note] = []
        sides, done = (set(left), set(right)), set(held)
        while len(chosen) < MAX_DEFINITIONS:
            lone, names = sides[0] ^ sides[1], sides[0] | sides[1]
            options = [
                note
                for name in sorted((names if everything else lone) - done)
                for note in self.of(name, chosen, rank)
                if name in lone or not self._is_mere_value(note)
                if name in self.left ^ self.right or not self._is_model(note)
                if not self.is_weak(note) or self._fits(note, names, chosen)
            ]
            if not options:
                break
            best = max(options, key=lambda note: (len(note.names & lone), note.position))
            name = best.naming.name
            notes = [note for note in options if note.naming.name == name]
            chosen += notes
            done.add(name)
            for side in (side for side in sides if name in side):
                side.update(*(note.names for note in notes))
        return tuple(sorted(chosen, key=lambda note: (note.position, note.naming.key)))

    def is_solution(self, note: Note) -> bool:
        """Whether it solves for an unknown. Under a derivative that unknown is free again."""
        return note.link is not None and note.link.first in self.memory.solutions

    def is_weak(self, note: Note) -> bool:
        """Whether a note may well be about another example, or be a loose word."""
        if isinstance(note.said, Declaration):
            sizes = [size for size in note.said.sizes if size is not None]
            names = (name for size in sizes for name in self.memory.names(size))
            # A size that has been given a value may be 1.
            if len(sizes) < len(note.said.sizes) or any(map(self.of, names)):
                return True
            is_ahead = note.position > self.link.number and note.age(self.link) >= DISPLAY
            if is_ahead or self._drifts(note):
                return True
        return note.age(self.link) > FRESH and note not in self.memory.cited(self.link)

    def _is_mere_value(self, note: Note) -> bool:
        is_cited = note in self.memory.cited(self.link)
        return note.is_value and not (is_cited or forms.has_matrix(note.naming.body))

    def _drifts(self, note: Note) -> bool:
        """Whether it is about a bold letter that the link has only in plain type."""
        own = forms.letters(self.link.chain)
        bold = (letter for letter in forms.letters(*note.line.subjects) if letter.font == "bold")
        return any(letter not in own and replace(letter, font="") in own for letter in bold)

    def _is_model(self, note: Note) -> bool:
        """Whether it reads y = Xβ + ε, with noise. A derivative by β takes that y for data."""
        kinds = (kind for name in note.names for kind in self.memory.kinds(name, self.link))
        return self.link.differentiates and any(isinstance(kind.said, Random) for kind in kinds)

    def _fits(self, note: Note, names: Set[str], chosen: Iterable[Note]) -> bool:
        """Whether an old definition is about the symbols at hand, and not about another example."""
        naming = note.naming
        users = (other for other in chosen if naming.name in other.names)
        is_called_for = self.link.differentiates and naming.name in self.left - self.right
        if naming.parameters or is_called_for:
            return True
        if any(abs(other.line.time - note.line.time) <= VALUE for other in users):
            return True
        return 3 * len(note.names - names) <= len(note.names) and not naming.key[-1].isdigit()


def reach(names: Iterable[str], definitions: Sequence[Note]) -> frozenset[str]:
    """The names, and all that their definitions mention in turn."""
    reached = frozenset(names)
    while True:
        more = reached.union(*(note.names for note in definitions if note.naming.name in reached))
        if more == reached:
            return reached
        reached = more
