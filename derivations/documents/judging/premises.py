"""Which earlier relations one relation may follow from."""

from __future__ import annotations

from itertools import islice

from derivations import latex
from derivations.documents import forms
from derivations.documents.judging.definitions import Definitions, reach
from derivations.documents.judging.noise import laws_of_models
from derivations.documents.judging.notes import Note
from derivations.documents.judging.resolving import EQUATION, SUPPOSITION, VALUE
from derivations.documents.judging.stated_values import values_before
from derivations.documents.links import Link
from derivations.documents.prose.cues import Stance, Tone
from derivations.latex import Fact, Naming
from derivations.latex import syntax as s
from derivations.latex.symbols.chance import (
    Written,
    calls_in,
    is_surely_probability,
    may_be_probability,
    sole_probability,
)
from derivations.latex.symbols.laws import written_law
from derivations.terms.records import cached_property

MAX_EQUATIONS, MAX_PROBABILITIES = 3, 8
# An equation bears on another if they share this much of the shorter one's symbols.
MIN_OVERLAP = 0.6
# An equation with so few symbols, such as WᵀW = I, is used without a word.
MAX_CONSTRAINT = 3
_SOLVABLE = {"=", "<", "<=", ">", ">="}


class Premises:
    """The relations in mind at a link. `naming` is the definition that the link may be.

    `laws` are those that models with noise give to its probabilities.
    """

    def __init__(self, definitions: Definitions) -> None:
        self.definitions, self.symbols, self.link = (
            definitions,
            definitions.symbols,
            definitions.link,
        )
        self.names = definitions.names
        self.laws = list(laws_of_models(definitions))
        self.naming = self._naming()
        self.chosen = definitions.closure(self.link.chain.sides)
        self.reached = reach(self.names | {note.naming.name for note in self.chosen}, self.chosen)

    def _naming(self) -> Naming | None:
        """P² = … is no definition where P has one, nor is P(X = k) = … where X has a law."""
        naming = self.symbols.naming(self.link.chain)
        if naming and self._has_law(naming.left):
            return None
        others = (
            self.definitions.left - {naming.name} if naming and forms.is_power(naming.name) else ()
        )
        return None if any(map(self.definitions.candidates, others)) else naming

    def _has_law(self, node: s.Syntax) -> bool:
        call = sole_probability(node)
        if call and any(law.relation.sides[:1] == call.events for law in self.laws):
            return True
        match call.events if call and not call.conditions else ():
            case (s.Chain(sides=(subject, _)),) if name := self.symbols.name_of(subject):
                said = (note.relation for note in self.symbols.facts.at(name, self.link.number))
                return any(each.sides[0] == subject and written_law(each.sides[1]) for each in said)
        return False

    @cached_property
    def recalled(self) -> list[Note]:
        """The equations in force that mention one of the link's symbols, newest first."""
        link, table = self.link, self.symbols.equations
        found: dict[Note, None] = {}
        for name in sorted(self.reached):
            ahead = filter(
                self._normalises, table.ahead(name, link.number) if link.is_inner else ()
            )
            found |= dict.fromkeys((*table.at(name, link.number), *ahead))
        notes = (note for note in found if not note.is_from(link) or self._is_recurrence(note))
        notes = (note for note in notes if not self.definitions.is_outdated(note, note.names))
        return sorted(notes, key=lambda note: -note.position)

    @cached_property
    def formulas(self) -> tuple[Note, ...]:
        """The latest formula of each quantity, such as Var(y), that stands on one side only.

        What a brace says of the terms above it counts as one.
        """
        found: dict[s.Syntax, Note] = {}
        sides = self.link.chain.sides
        for note in self.recalled:
            old, new = note.relation.sides
            is_quantity = forms.is_quantity(old) and not forms.is_zero(new)
            may_occur = self.symbols.names(old) <= self.names
            if old not in found and may_occur and (is_quantity or note.line.is_brace):
                left, right = (forms.rewritten(side, old, new) != side for side in sides)
                if left != right:
                    found[old] = note
        are_probabilities = all(map(sole_probability, found))
        return tuple(
            islice(found.values(), MAX_PROBABILITIES if are_probabilities else MAX_EQUATIONS)
        )

    @cached_property
    def drawn(self) -> tuple[Note, ...]:
        """What the text says that the relation follows from."""
        link, line = self.link, self.link.line
        if (
            link.previous
            or line.tone.is_stipulated
            or (self.naming and self.naming.parameters and not line.infers)
        ):
            return ()
        if cited := [
            n for n in self.definitions.cited if isinstance(n.said, Fact) and n.names & self.reached
        ]:
            return tuple(cited[::-1][:MAX_EQUATIONS])
        before = self._before()
        is_attached = before and (line.statement.connective or before.line.formula is line.formula)
        if stationary := self._stationarity(is_written=bool(is_attached)):
            return stationary
        if before is None or Stance.SIMPLIFIES in line.stances or self._is_next_value(before):
            return ()
        is_next_row = (
            before.line.formula is line.formula and before.line.statement.row < line.statement.row
        )
        is_listed = (
            before.line.formula is line.formula
            and Stance.LISTS in line.stances
            and not line.statement.connective
        )
        return (before,) if (line.tone is Tone.CONCLUDES or is_next_row) and not is_listed else ()

    def _is_next_value(self, before: Note) -> bool:
        """Whether P = 2 − 1 stands after P = 5, which is another case and no premise."""
        is_value = self.naming and self.names == {self.naming.name} == before.names
        return bool(is_value) and before.relation.sides[0] == self.link.left.node

    def _before(self) -> Note | None:
        """The relation just before this one, if they have a symbol in common."""
        link, symbols = self.link, self.symbols
        last = symbols.links[link.number - 1] if link.number else None
        if last is None or last.sign.kind not in _SOLVABLE or last.line.is_doubted:
            return None
        arrow = link.line.statement.connective
        if link.line.time - last.line.time > SUPPOSITION or last.line.passage != link.line.passage:
            return None
        is_root = last.is_equation and last.is_inner and forms.is_zero(last.left.node)
        chain = last.chain if is_root else last.whole  # f′ = 0 = …
        is_equation = chain.signs[0].kind == "=" and not is_root
        if is_equation and (filed := [note for note in self.recalled if note.link is last]):
            return filed[0]
        names = symbols.names(chain)
        is_open = arrow or is_root or not (link.is_equation or last.line.tone.is_stipulated)
        is_open = is_open and (arrow or not is_equation)
        if not (is_open and names & self.reached) or any(map(forms.obstacle, chain.sides)):
            return None
        return Note.at(link, Fact(chain), names, last)

    def _stationarity(self, *, is_written: bool) -> tuple[Note, ...]:
        """The equation that "setting this to zero" or "the minimiser is" leaves unwritten."""
        link, stances = self.link, self.link.line.stances
        if link.has_zero_side or link.differentiates or not link.is_equation:
            return ()
        recent = self.symbols.links[max(0, link.number - 12) : link.number][::-1]
        recent = [each for each in recent if link.line.time - each.line.time <= VALUE]
        last = next((each for each in recent if each.differentiates and each.is_equation), None)
        is_next = recent[:1] == [last] or all(
            each.line.tone.is_stipulated for each in recent[: recent.index(last) if last else 0]
        )
        if is_written and not (last and last is recent[0] and last.has_zero_side):
            return ()
        if (
            last
            and is_next
            and (
                Stance.VANISHES in stances
                or (forms.is_zero(last.right.node) and link.line.tone is Tone.CONCLUDES)
            )
        ):
            slope = last.left.node if forms.is_zero(last.right.node) else last.right.node
            if (moved := forms.at_optimum(slope, link.left.node)) is slope and last.has_zero_side:
                return ()
            return self._usual(f"{latex.to_source(moved)} = 0", last)
        if Stance.CONSTRAINS in stances or stances.isdisjoint({Stance.OPTIMISES, Stance.VANISHES}):
            return ()
        unknown = forms.without_decoration(link.left.node)
        name = unknown and self.symbols.name_of(unknown)
        if unknown is None or not name:
            return ()
        wrt, at = latex.to_source(unknown), latex.to_source(link.left.node)
        for each in recent:
            naming = self.symbols.naming(each.chain)
            if naming and name in self.symbols.names(naming.body) and not each.differentiates:
                text = rf"\nabla_{{{wrt}}} \left({latex.to_source(naming.body)}\right)"
                point = rf"\left. {text} \right|_{{{wrt} = {at}}}"
                return self._usual(f"{text if wrt == at else point} = 0", each)
        return ()

    def _usual(self, text: str, source: Link) -> tuple[Note, ...]:
        notes = [
            note for note in self.symbols.usual(text, self.link) if isinstance(note.said, Fact)
        ]
        for note in notes:
            note.link, note.line, note.position = source, source.line, self.link.number
        return tuple(notes)

    @cached_property
    def equations(self) -> tuple[Note, ...]:
        """All that the link may follow from, likeliest first."""
        line = self.link.line
        if Stance.SIMPLIFIES in line.stances and not self.drawn:
            return ()
        if values := values_before(self.symbols, self.link):
            return values
        cited = (
            n for n in self.definitions.cited if isinstance(n.said, Fact) and n.names & self.reached
        )
        is_general = Stance.GENERALISES in line.stances
        recalled = (n for n in self.recalled if not is_general or n.line.passage == line.passage)
        if not self.drawn and len(values := self._probabilities()) > 1:
            return values
        notes = (*self.drawn, *cited, *filter(self._bears, recalled))
        return tuple(islice(dict.fromkeys(notes), MAX_EQUATIONS))

    def _probabilities(self) -> tuple[Note, ...]:
        """The latest value of each probability, for a step that puts values in their place."""
        link = self.link
        left, right = (list(filter(may_be_probability, calls_in(x))) for x in link.chain.sides)
        if right or not (link.is_equation and any(map(is_surely_probability, left))):
            return ()
        found: dict[object, Note] = {}
        kinds = set(map(_kind, left))
        for note in self.recalled:
            subject, value = note.relation.sides
            is_value = sole_probability(value) or not any(map(may_be_probability, calls_in(value)))
            if (call := sole_probability(subject)) and is_value and _kind(call) in kinds:
                found.setdefault(call[1:3], note)
        return tuple(islice(found.values(), MAX_PROBABILITIES))

    def _bears(self, note: Note) -> bool:
        link, (left, right) = self.link, note.relation.sides
        if not link.is_equation or self._is_redefinition(note) or self._is_calculation(note):
            return False
        unknowns = note.names - self.symbols.counters
        is_constraint = len(unknowns) <= MAX_CONSTRAINT
        if link.is_inner:
            is_problem = len(unknowns) == 1 and Stance.ASKS in note.line.stances
            lone = self.definitions.left ^ self.definitions.right
            is_lemma = not isinstance(left, s.Terms) or forms.is_atom(right)
            is_needed = is_constraint or (is_lemma and not lone.isdisjoint(note.names))
            return self._is_recurrence(note) or (
                is_needed and not is_problem and self._is_covered(note)
            )
        if self.naming and self.naming.name not in note.names:
            is_used = self.names != self.reached and self._is_covered(note)
            return is_used and note.age(link) <= SUPPOSITION and note.line.tone.is_stipulated
        reach = (
            EQUATION
            if link.line.infers
            else VALUE
            if link.line.tone is Tone.CONCLUDES
            else SUPPOSITION
        )
        if note.age(link) > reach:
            return is_constraint and not self.naming and self._is_covered(note)
        shared = len(note.names & self.reached)
        return shared >= MIN_OVERLAP * min(len(note.names), len(self.names))

    def _is_calculation(self, note: Note) -> bool:
        """Whether it is the result of a chain that only rearranged its first side."""
        left, right = map(self.symbols.names, note.relation.sides)
        return bool(note.link and note.link.is_inner) and left == right

    def _normalises(self, note: Note) -> bool:
        """Whether it reads WᵀW = I, which is often stated just after the step that used it."""
        right = note.relation.sides[1]
        is_unit = self.symbols.names(right) <= self.symbols.constants and not forms.is_zero(right)
        return is_unit and note.age(self.link) <= VALUE and note.line.tone is not Tone.SUPPOSES

    def _is_covered(self, note: Note) -> bool:
        """Whether the link has all the symbols of one side, and all but one of the other."""
        sides, known = (
            map(self.symbols.names, note.relation.sides),
            self.reached | self.symbols.counters,
        )
        has_side = any(side & self.reached and side <= known for side in sides)
        return has_side and len(note.names - known) <= 1

    def _is_recurrence(self, note: Note) -> bool:
        """Whether it gives v_t from v_{t−1}, which a later step may unroll."""
        left, right = note.relation.sides
        name = self.symbols.name_of(left)
        is_stated = note.link is None or (note.link.previous is None and note.link is not self.link)
        is_stated &= isinstance(left, s.Script)
        return is_stated and name in self.names and name in self.symbols.names(right)

    def _is_redefinition(self, note: Note) -> bool:
        """Whether it only gives one more formula for a function that has a definition."""
        name = self.symbols.name_of(note.relation.sides[0])
        return any(one.naming.name == name and one.naming.parameters for one in self.chosen)


def _kind(call: Written) -> tuple[frozenset[str], ...]:
    """The variables on each side of the bar."""
    sides = (call.events, call.conditions)
    return tuple(
        frozenset(x.text for item in side for x in forms.letters(item)[:1]) for side in sides
    )
