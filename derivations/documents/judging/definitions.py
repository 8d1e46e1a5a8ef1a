"""Which definitions are in force at one relation, and which a reader might still have in mind."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import replace
from itertools import chain, pairwise

from derivations.documents import forms
from derivations.documents.judging.notes import Note, Succession
from derivations.documents.judging.resolving import FRESH, SUPPOSITION, VALUE, Symbols
from derivations.documents.links import Link
from derivations.documents.prose.cues import Stance
from derivations.documents.prose.narrative import DISPLAY
from derivations.latex import Declaration, Naming, Random
from derivations.latex import syntax as s
from derivations.latex.parsing.lettering import base_of
from derivations.latex.patterns import factors_of
from derivations.latex.symbols.chance import calls_in
from derivations.latex.symbols.names import mention
from derivations.latex.symbols.priors import Usually
from derivations.latex.symbols.table import MAX_BINDINGS
from derivations.latex.symbols.usage import EXPECTATIONS
from derivations.latex.symbols.words import is_quotient
from derivations.terms.records import cached_property

MAX_DEFINITIONS, MAX_SHADOWED = 14, 5


class Definitions:
    """The definitions at a link, which has the names `left` and `right` on its sides."""

    def __init__(self, symbols: Symbols, link: Link) -> None:
        self.symbols, self.link = symbols, link
        self.left, self.right = map(symbols.names, link.chain.sides)
        self.names = self.left | self.right
        labels = (*link.sign.references, *link.line.cites)
        cited = (note for label in labels for note in symbols.labelled.get(label, ()))
        self.cited = [note for note in cited if note.position <= link.number][-MAX_BINDINGS:]
        self._known: dict[str, list[Note]] = {}

    def candidates(self, name: str) -> list[Note]:
        """What the name may stand for, the binding in force first."""
        if name not in self._known:
            cited = [n for n in self.cited if isinstance(n.said, Naming) and n.said.name == name]
            notes = dict.fromkeys(cited[::-1] + self._bindings(name))
            self._known[name] = [note for note in notes if self._applies(note)]
        return self._known[name]

    def _bindings(self, name: str) -> list[Note]:
        symbols, link = self.symbols, self.link
        notes = symbols.definitions.at(name, link.number)
        if symbols.name_of(link.origin) == name and (
            notes or self.right or link.line.tone.is_stipulated
        ):
            return [note for note in notes if note.position <= link.number]
        if notes:
            return notes
        if usual := symbols.conventions.definition(name, link.line):
            return [note for note in symbols.usual(usual, link) if isinstance(note.said, Naming)]
        ahead = symbols.definitions.ahead(name, link.number)
        ahead = [note for note in ahead if note.line.tone.is_stipulated and not note.is_value]
        return [note for note in ahead if note.line.formula is not link.line.formula][:1]

    def _applies(self, note: Note) -> bool:
        is_free = self.link.differentiates and (note.is_solution or self._is_rebound(note))
        is_own = note.is_from(self.link) and not self._is_other_member(note)
        is_gone = is_own or self.is_outdated(note, note.rests)
        kinds = self.symbols.kinds.at(note.naming.name, self.link.number)[:1]
        is_gone |= any(map(self._is_of_number, kinds)) and not getattr(
            note.naming.left, "font", "bold"
        )
        return not (is_free or is_gone or self._is_worked_out(note.naming))

    def _is_rebound(self, note: Note) -> bool:
        """Whether a later g(x) = … has made a variable of its x, and nothing else of it is here."""
        name, table = note.naming.name, self.symbols.definitions
        if not (note.names - {name}).isdisjoint(self.names):
            return False
        later = (n for each in self.names for n in table.at(each.rstrip("'"), self.link.number)[:1])
        return any(
            other.position > note.position
            and name in map(self.symbols.name_of, other.naming.parameters)
            and (note.names - {name}).isdisjoint(other.names)
            for other in later
        )

    def _is_other_member(self, note: Note) -> bool:
        """Whether a chain that opens with G_t = … comes to G_{t+1}."""
        is_opening = note.link is self.link.first and note.link is not self.link
        is_family = note.naming.key.endswith("_") and not note.naming.parameters
        return is_opening and is_family and note.naming.left not in s.walk(self.link.chain)

    def _is_worked_out(self, naming: Naming) -> bool:
        """x² = 4 defines nothing where x has a definition."""
        bases = self.symbols.names(naming.left) - {naming.name}
        table, place = self.symbols.definitions, self.link.number
        return forms.is_power(naming.name) and any(table.at(base, place) for base in bases)

    def is_outdated(self, note: Note, names: Iterable[str]) -> bool:
        """Whether it hangs on a binding of one of the names that has given way to another."""
        for name in names:
            notes = self.symbols.definitions.at(name, self.link.number)
            if len(notes) < 2:
                continue
            since = [n for n in notes if note.position < n.position <= self.link.number]
            renewed = {
                n.naming.key
                for n in since
                if n.succession is not Succession.SAME and not n.is_solution
            }
            if any(n.position <= note.position and n.naming.key in renewed for n in notes):
                return True
        return False

    def closure(
        self, nodes: Sequence[s.Syntax], held: Set[str] = frozenset(), instead: Note | None = None
    ) -> tuple[Note, ...]:
        """The definition of each name but the `held`, and so on in turn. None closes a circle.

        Where β₁ is held by its key, β₀ may still be put in.
        """
        chosen: list[Note] = []
        names = set[str]().union(*map(self.symbols.names, nodes))
        names |= {name.rstrip("'") for name in names if not self.candidates(name)}
        keys = set[str]().union(*map(self.symbols.keys, nodes))
        reached, done, written = set(names), set(held), list(nodes)
        pending = sorted(names - self._inputs, key=self._urgency)
        for name in chain(pending, sorted(names & self._inputs)):
            if name in done or len(chosen) >= MAX_DEFINITIONS:
                continue
            done.add(name)
            candidates = self.candidates(name)
            if any(key.startswith(f"{name}_") for key in held):
                others = (note for note in candidates if note.naming.key not in held)
                candidates = [note for note in others if note.naming.key[-1].isdigit()]
            uses: dict[str, Note] = {}
            for note in (
                [instead, *candidates] if instead and instead.naming.name == name else candidates
            ):
                is_other = name not in keys and f"{name}_" in keys and note.naming.key == name
                if is_other and not note.naming.parameters and forms.looks_scalar(note.naming.body):
                    continue  # y = kx + b says nothing of y_i.
                is_circular = name in reach(note.names, chosen) and not self._spans_layers
                is_circular |= any(_are_mutual(note.naming, o.naming) for o in uses.values())
                if note.naming.key not in uses and not is_circular:
                    uses[note.naming.key] = note
            for note in uses.values():
                is_data = name not in self.left ^ self.right and self._is_model(note)
                if self._is_unrelated_function(note, written):
                    continue
                if not is_data and (not self.is_weak(note) or self._fits(note, reached, chosen)):
                    chosen.append(note)
                    written.append(note.naming.body)
                    pending += sorted(note.names - reached)
                    reached |= note.names
                    keys |= self.symbols.keys(note.naming.body)
        return tuple(sorted(chosen, key=lambda note: (note.position, note.naming.key)))

    def _urgency(self, name: str) -> tuple[bool, bool, int, str]:
        """Of a circle of definitions the first is kept: one that varies, or one side lacks."""
        newest = max((note.position for note in self.candidates(name)), default=0)
        is_varied = any(self.symbols.name_of(above) == name for above, _ in self._slopes)
        return not is_varied, name not in self.left ^ self.right, -newest, name

    @cached_property
    def _inputs(self) -> set[str]:
        """The a of the a^{(l−1)} that a derivative in layer l takes as given."""
        parts = s.walk(self.link.chain) if self.link.differentiates else ()
        uses = (mention(part, self.symbols.scope) for part in parts if isinstance(part, s.Script))
        earlier = (use for use in uses if use and any(map(_steps_back, use.raised)))
        return set() if self._spans_layers else {use.name for use in earlier}

    @cached_property
    def _slopes(self) -> list[tuple[s.Syntax, s.Syntax]]:
        """The y and the x of each ∂y/∂x."""
        parts = s.walk(self.link.chain) if self.link.differentiates else ()
        quotients = (p for p in parts if isinstance(p, s.Command) and p.name == r"\frac")
        sides = (map(factors_of, p.arguments) for p in quotients if is_quotient(p))
        return [(above[-1], below[-1]) for above, below in sides]

    @cached_property
    def _spans_layers(self) -> bool:
        """Whether it has ∂z^{(l+1)}/∂z^{(l)}, so that z comes round to itself a layer later."""
        kin = (pair for pair in self._slopes if base_of(pair[0]) == base_of(pair[1]))
        return any(isinstance(part, s.Terms) for pair in kin for x in pair for part in s.walk(x))

    def shadowed(self, chosen: Sequence[Note]) -> Iterator[tuple[Note, bool]]:
        """The earlier formulas of the chosen names that the text does not rule out.

        With each comes whether the text says that it equals the one in force.
        """
        found: list[tuple[Note, bool]] = []
        for newest in chosen:
            notes = [
                n for n in self.candidates(newest.naming.name) if n.naming.key == newest.naming.key
            ]
            is_same = True
            for newer, older in pairwise(notes):
                if newer.succession is Succession.NEW or self._has_moved_on(newer, older):
                    break
                is_same &= newer.succession is Succession.SAME
                found.append((older, is_same))
        found.sort(key=lambda pair: (pair[0].naming.name not in self.names, -pair[0].position))
        return iter(found[:MAX_SHADOWED])

    def _has_moved_on(self, newer: Note, older: Note) -> bool:
        """Whether a new section or example has just given the name a formula of its own."""
        is_own = newer.line.passage == self.link.line.passage != older.line.passage
        return is_own and newer.age(self.link) <= SUPPOSITION

    def is_weak(self, note: Note) -> bool:
        """Whether a note may well be about another example, or be a loose word."""
        if isinstance(note.said, Declaration):
            sizes = [size for size in note.said.sizes if size is not None]
            names = (name for size in sizes for name in self.symbols.names(size))
            # A size that has been given a value may be 1.
            if len(sizes) < len(note.said.sizes) or any(map(self.candidates, names)):
                return True
            is_ahead = note.position > self.link.number and note.age(self.link) >= DISPLAY
            is_earlier = note.line.passage != self.link.line.passage and not note.line.is_stated
            if note.said.name in self.symbols.constants:  # I takes any size.
                return True
            if Stance.SQUARE in self.link.line.stances and len(set(sizes)) == 2:
                return True
            is_old = note.age(self.link) > 2 * VALUE or self._is_named_anew(note.said.name)
            if (
                is_ahead
                or (is_earlier and is_old)
                or self._drifts(note)
                or self._is_borrowed(note)
                or self._is_of_column(note)
            ):
                return True
        return note.age(self.link) > FRESH and note not in self.cited

    def _is_named_anew(self, name: str) -> bool:
        """Whether this very passage gives the name a formula."""
        own = self.symbols.name_of(self.link.origin) == name
        return own or any(n.line.passage == self.link.line.passage for n in self.candidates(name))

    def _drifts(self, note: Note) -> bool:
        """Whether it is about a bold letter that the link has only in plain type, or vice versa."""
        bold = [letter for letter in forms.letters(*note.line.subjects) if letter.font == "bold"]
        own = forms.letters(self.link.chain)
        is_plain = any(letter not in own and replace(letter, font="") in own for letter in bold)
        return is_plain or self._is_of_number(note)

    def _is_of_number(self, note: Note) -> bool:
        """Whether it calls a plain letter a number, which the link has only in bold type."""
        if (
            not isinstance(note.said, Declaration)
            or note.said.sizes
            or note.said.key != note.said.name
        ):
            return False
        own, plain = forms.letters(self.link.chain), s.Letter(self.link.sign.span, note.said.name)
        is_plain = plain in forms.letters(*note.line.subjects)
        return is_plain and plain not in own and replace(plain, font="bold") in own

    def _is_of_column(self, note: Note) -> bool:
        """Whether X ∈ ℝ² speaks of a column of two, of which the link has X as an entry."""
        assert isinstance(note.said, Declaration)
        grids = (part for part in s.walk(self.link.chain) if isinstance(part, s.Grid))
        columns = (grid.rows for grid in grids if note.line.subjects[:1] in grid.rows)
        return any(
            [getattr(n, "digits", "") for n in note.said.sizes] == [str(len(rows))]
            for rows in columns
        )

    def _is_borrowed(self, note: Note) -> bool:
        """Whether it gives a name of its passage another shape, as a rule that is quoted may.

        The text has left that rule if it has since given another of the link's symbols a shape.
        """
        said, line = note.said, note.line
        assert isinstance(said, Declaration)
        if line.is_stated or line.renewals or note.position > self.link.number:
            return False
        kinds = (k for name in self.names for k in self.symbols.kinds.at(name, self.link.number))
        shapes = (k for k in kinds if isinstance(k.said, Declaration) and k.said.sizes)
        is_left = any(k.line.time > line.time and k.position <= self.link.number for k in shapes)
        return is_left and any(
            isinstance(old.said, Declaration)
            and (old.said.key, old.line.passage) == (said.key, line.passage)
            and old.position < note.position
            and None not in old.said.sizes
            and old.said.sizes != said.sizes
            for old in self.symbols.kinds.at(said.name, self.link.number)
        )

    def _is_model(self, note: Note) -> bool:
        """Whether it reads y = Xβ + ε, with noise, where the link takes that y for data.

        So does a derivative by β, and a step of algebra that has y but not the noise.
        """
        place, table = self.link.number, self.symbols.kinds
        kinds = (
            k for name in note.names for k in (*table.at(name, place), *table.ahead(name, place))
        )
        noise = {kind.said.name for kind in kinds if isinstance(kind.said, Random)}
        is_algebra = note.naming.name in self.names and self.link.is_inner
        is_algebra &= EXPECTATIONS.isdisjoint(self.symbols.letters(self.link.chain))
        is_data = self.link.differentiates or (is_algebra and noise.isdisjoint(self.names))
        return bool(noise) and is_data

    def _is_unrelated_function(self, note: Note, written: Sequence[s.Syntax]) -> bool:
        """The u of (x − uv)² is not the u(a, b) of an earlier section."""
        naming, is_earlier = note.naming, note.line.passage < self.link.line.passage
        letters = forms.letters(naming.left)[:1] if naming.parameters else []
        if not letters or (letter := letters[0].text) not in naming.name or note in self.cited:
            return False
        is_old = self.is_weak(note) or (is_earlier and letter not in Usually.FUNCTION)
        if note.line.is_stated:
            return False
        calls = [c for node in written for c in calls_in(node) if c.letter.text == letter]
        counts = {len(call.events + call.conditions) for call in calls}
        if (
            is_earlier
            and counts
            and min(counts) > len(naming.parameters)
            and all(c.conditions for c in calls)
        ):
            return self.is_weak(note)  # Nor is f(x; θ) an old f(b).
        return is_old and not any(forms.is_applied(letter, n) for n in written)

    def _fits(self, note: Note, names: Set[str], chosen: Iterable[Note]) -> bool:
        """Whether an old definition is about the symbols at hand, and not about another example."""
        naming = note.naming
        users = (other for other in chosen if naming.name in other.names)
        is_called_for = self.link.differentiates and naming.name in self.left - self.right
        is_spelt_out = not forms.is_atom(naming.body) and naming.body in s.walk(self.link.chain)
        if naming.parameters or is_called_for or is_spelt_out:
            return True
        if any(abs(other.line.time - note.line.time) <= VALUE for other in users):
            return True
        return 3 * len(note.names - names) <= len(note.names) and not naming.key[-1].isdigit()


def _steps_back(index: s.Syntax) -> bool:
    return isinstance(index, s.Terms) and getattr(index.terms[-1], "sign", "") == "-"


def _are_mutual(one: Naming, other: Naming) -> bool:
    """Whether two members of a family are each given by the other."""
    return one.left in s.walk(other.body) and other.left in s.walk(one.body)


def reach(names: Iterable[str], definitions: Sequence[Note]) -> frozenset[str]:
    """The names, and all that their definitions mention in turn."""
    reached = frozenset(names)
    while True:
        more = reached.union(*(note.names for note in definitions if note.naming.name in reached))
        if more == reached:
            return reached
        reached = more
