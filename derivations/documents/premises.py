"""Which earlier equations one relation may follow from."""

from __future__ import annotations

from functools import cached_property
from itertools import islice

from derivations import latex
from derivations.documents import forms
from derivations.documents.cues import Tone
from derivations.documents.definitions import Definitions, reach
from derivations.documents.memory import SUPPOSITION, VALUE, Note
from derivations.latex import Fact, Naming
from derivations.latex import syntax as s

MAX_EQUATIONS = 3
# An equation bears on another if they share this much of the shorter one's symbols.
MIN_OVERLAP = 0.6
# An equation with so few symbols, such as WᵀW = I, is used without a word.
MAX_CONSTRAINT = 3


class Premises:
    """The equations in mind at a link. `naming` is the definition that the link may be."""

    def __init__(self, definitions: Definitions, naming: Naming | None) -> None:
        self.definitions, self.naming = definitions, naming
        self.memory, self.link = definitions.memory, definitions.link
        self.names = definitions.left | definitions.right
        self.reached = reach(self.names, definitions.all)
        self.recalled = [
            note
            for note in self.memory.equations(self.reached, self.link)
            if not note.is_from(self.link) or self._is_recurrence(note)
            if not self._is_outdated(note)
        ]

    @cached_property
    def formulas(self) -> tuple[Note, ...]:
        """The latest formula of each quantity, such as Var(y), that stands on one side only.

        What a brace says of the terms above it counts as one.
        """
        found: dict[s.Syntax, Note] = {}
        sides = self.link.chain.sides
        for note in self.recalled:
            old, new = note.chain.sides
            is_quantity = forms.is_quantity(old) and not forms.is_zero(new)
            if old not in found and (is_quantity or note.line.is_brace):
                left, right = (forms.rewritten(side, old, new) != side for side in sides)
                if left != right:
                    found[old] = note
        return tuple(islice(found.values(), MAX_EQUATIONS))

    @cached_property
    def equations(self) -> tuple[Note, ...]:
        """Those that the link cites or may follow from, likeliest first."""
        cited = (note for note in self.memory.cited(self.link) if isinstance(note.said, Fact))
        notes = [note for note in cited if note.names & self.reached]
        notes += filter(self._bears, self.recalled)
        useful = (note for note in dict.fromkeys(notes) if note.link not in self.memory.identities)
        return tuple(islice(useful, MAX_EQUATIONS))

    def is_drawn_from(self, note: Note) -> bool:
        """Whether an arrow or a "hence" ties the relation to the one just before it."""
        link = self.link
        if link.is_inner or note.position != link.number or note.age(link) > SUPPOSITION:
            return False
        return link.line.tone is Tone.CONCLUDES and not (self.naming and self.naming.parameters)

    def _bears(self, note: Note) -> bool:
        link, (left, right) = self.link, note.chain.sides
        if self.is_drawn_from(note):
            return True
        if not link.is_equation or self._is_redefinition(note):
            return False
        is_constraint = len(note.names - self.memory.counters) <= MAX_CONSTRAINT
        if link.is_inner:
            lone = self.definitions.left ^ self.definitions.right
            is_lemma = not isinstance(left, s.Terms) or forms.is_zero(right)
            is_needed = is_constraint or (is_lemma and not lone.isdisjoint(note.names))
            return self._is_recurrence(note) or (is_needed and self._is_covered(note))
        if self.naming and self.naming.name not in note.names:
            return False
        if note.age(link) > (VALUE if link.line.tone is Tone.CONCLUDES else SUPPOSITION):
            return is_constraint and not self.naming and self._is_covered(note)
        shared = len(note.names & self.reached)
        return shared >= MIN_OVERLAP * min(len(note.names), len(self.names))

    def _is_outdated(self, note: Note) -> bool:
        """Whether a function in it had a definition then, and has been given another since."""
        for name in note.names:
            functions = [n for n in self.memory.definitions(name, self.link) if n.naming.parameters]
            since = [n for n in functions if note.position < n.position <= self.link.number]
            is_new = any(n.link and n.link.first not in self.memory.identities for n in since)
            if is_new and any(n.position <= note.position for n in functions):
                return True
        return False

    def _is_covered(self, note: Note) -> bool:
        """Whether the link has all the symbols of one side, and all but one of the other."""
        sides, known = map(self.memory.names, note.chain.sides), self.reached | self.memory.counters
        has_side = any(side & self.reached and side <= known for side in sides)
        return has_side and len(note.names - known) <= 1

    def _is_recurrence(self, note: Note) -> bool:
        """Whether it gives v_t from v_{t−1}, which a later step may unroll."""
        name = self._subject(note)
        is_stated = note.link is None or note.link.previous is None
        return is_stated and name in self.names and name in self.memory.names(note.chain.sides[1])

    def _is_redefinition(self, note: Note) -> bool:
        """Whether it only gives one more formula for a function that has a definition."""
        name = self._subject(note)
        return any(
            one.naming.name == name and one.naming.parameters for one in self.definitions.all
        )

    def _subject(self, note: Note) -> str | None:
        return latex.name_of(note.chain.sides[0], self.memory.scope)
