"""What a document says, filed by symbol, and what of it a reader has in mind at each relation.

Everything is filed before anything is judged, so a definition may come after its use. A look-up
takes a bounded number of notes, which keeps the work linear in the length of the document.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import takewhile
from math import inf

from derivations import latex
from derivations.documents import cues, forms
from derivations.documents.conventions import Conventions
from derivations.documents.cues import Tone
from derivations.documents.links import Link
from derivations.documents.narrative import Line, Narrative, Trait
from derivations.latex import Declaration, Dependence, Fact, Naming, Random
from derivations.latex import syntax as s
from derivations.terms import DerivationsError

Said = Declaration | Naming | Fact | Random | Dependence

# How long each kind of statement stays in mind, in the units of `narrative`.
SUPPOSITION, VALUE, EQUATION, FRESH, LASTING = 3.0, 7.5, 24.0, 32.0, 400.0
MAX_NOTES = 12
_CONSTANTS = {"I", "1", "0", r"\pi"}
_NUMBER_SETS = {rf"\mathbb{{{letter}}}" for letter in "NZQR"}
_CONDITIONS = {"in", "sim", "!=", "<", "<=", ">", ">=", "succ", "succeq"}


@dataclass(frozen=True, eq=False)
class Note:
    """One thing said, on `line`. `position` is the number of the first link that comes after it."""

    said: Said
    line: Line
    position: int
    names: frozenset[str]
    lifetime: float
    link: Link | None = None

    def age(self, link: Link) -> float:
        return 0.0 if self.line.is_stated else abs(link.line.time - self.line.time)

    def is_from(self, link: Link) -> bool:
        """Whether it comes from the very chain that the link is in."""
        return self.link is not None and self.link.first is link.first

    @property
    def naming(self) -> Naming:
        assert isinstance(self.said, Naming)
        return self.said

    @property
    def chain(self) -> s.Chain:
        assert isinstance(self.said, Fact)
        return self.said.chain

    @property
    def is_value(self) -> bool:
        """Whether it gives a symbol a value for one example, rather than a meaning."""
        return self.lifetime <= VALUE


class _Shelf:
    """Notes by the names that they bear on, in reading order."""

    def __init__(self) -> None:
        self.notes: dict[str, list[Note]] = defaultdict(list)
        self.stated: dict[str, list[Note]] = defaultdict(list)

    def add(self, note: Note, names: Iterable[str]) -> None:
        for name in names:
            (self.stated if note.line.is_stated else self.notes)[name].append(note)

    def before(self, name: str, link: Link) -> list[Note]:
        """Those that are still in mind at a link, newest first."""
        found = []
        for notes in (self.notes.get(name, []), self.stated.get(name, [])):
            end = bisect_left(notes, link.number + 1, key=lambda note: note.position)
            found += notes[max(0, end - MAX_NOTES) : end]
        found.sort(key=lambda note: note.position)
        return [note for note in reversed(found) if note.age(link) <= note.lifetime]

    def after(self, name: str, link: Link) -> list[Note]:
        """Those of the lines soon after a link, nearest first."""
        notes = self.notes.get(name, [])
        start = bisect_left(notes, link.line.number + 1, key=lambda note: note.line.number)
        return [
            note
            for note in notes[start : start + MAX_NOTES]
            if note.age(link) <= min(note.lifetime, FRESH)
        ]


class Memory:
    """Three sets fill as links are judged: the identities, the solutions and the faulty.

    `counters` are the names that are no unknowns: indices, sizes, π, and I, 1 and 0 in any size.
    """

    def __init__(self, narrative: Narrative, links: Sequence[Link]) -> None:
        self.lines = narrative.lines
        self.identities: set[Link] = set()
        self.solutions: set[Link] = set()
        self.faulty: set[Link] = set()
        self.scope = latex.Scope()
        for formula in narrative.parsed:
            self.scope.observe(formula)
        evidence = self.scope.usage
        self.counters = evidence.indices | {latex.to_source(n) for _, n in evidence.ranges.values()}
        self._constants: set[str] = set()
        self._names: dict[s.Syntax, frozenset[str]] = {}
        self._letters: dict[str, str] = {}
        self._named = {latex.name_of(link.left.node, self.scope) for link in links}
        self._definitions, self._kinds, self._facts = _Shelf(), _Shelf(), _Shelf()
        self._equations = _Shelf()
        self._conventions = Conventions(self.lines, lambda node: latex.name_of(node, self.scope))
        self._named |= self._conventions.names
        self._conventional: dict[tuple[str, Line], list[Note]] = {}
        self._derivative: Link | None = None
        self._labelled: dict[str, list[Note]] = defaultdict(list)
        own: dict[Line, list[Link]] = defaultdict(list)
        for link in links:
            own[link.line].append(link)
        position = 0
        for line in self.lines:
            with suppress(DerivationsError, RecursionError):
                for trait in line.traits:
                    self._file_trait(trait, line, position)
                for chain in line.statement.qualifiers:
                    self._file_chain(chain, line, position, lifetime=0)
                for link in own[line]:
                    self._file_link(link)
            position += len(own[line])

    def names(self, node: s.Syntax) -> frozenset[str]:
        """The symbols of a node. A square is a symbol of its own only if the text defines it."""
        if node not in self._names:
            names = latex.names_in(node, self.scope) - _NUMBER_SETS
            self._names[node] = frozenset(n for n in names if n in self._named or not is_power(n))
            for use in latex.mentions(node, self.scope):
                self._letters[use.name] = use.letter.text.lower()
                if use.letter.text in _CONSTANTS and not use.indices:
                    self._constants.add(use.name)
                    self.counters.add(use.name)
        return self._names[node]

    def letters(self, names: Iterable[str]) -> set[str]:
        """The letters of some names, in which W, w_1 and ŵ are alike."""
        return {self._letters[name] for name in names if name in self._letters}

    def naming(self, left: s.Syntax, right: s.Syntax) -> Naming | None:
        """The definition that `left = right` would be."""
        said = latex.classify(s.relate(left, s.Sign(left.span, "="), right), self.scope)
        return said[0] if said and isinstance(said[0], Naming) else None

    def definitions(self, name: str, link: Link) -> list[Note]:
        """What the name may stand for at a link, likeliest first."""
        earlier = self._definitions.before(name, link)
        if latex.name_of(link.origin, self.scope) == name:
            return earlier
        later = self._definitions.after(name, link)
        explaining = self._explaining(later, link)
        defining = [n for n in later if n.line.tone.is_stipulated and not n.is_value]
        defining = [note for note in defining if note.line.formula is not link.line.formula]
        return explaining + earlier or self._convention(name, link) or defining[:1]

    def _convention(self, name: str, link: Link) -> list[Note]:
        key = name, link.line
        if key not in self._conventional:
            text = self._conventions.definition(*key)
            self._conventional[key] = [
                Note(said, link.line, 0, self.names(said.body), LASTING)
                for said in (self._read(text) if text else ())
                if isinstance(said, Naming)
            ]
        return self._conventional[key]

    def kinds(self, name: str, link: Link) -> list[Note]:
        """What is said of a symbol's shape, randomness and variables, the best-founded first."""
        later = self._kinds.after(name, link)
        notes = self._explaining(later, link) + self._kinds.before(name, link)
        return notes + [note for note in later if note.age(link) <= SUPPOSITION]

    def facts(self, name: str, link: Link) -> list[Note]:
        """The standing conditions on a symbol. A newer bound shadows an older one."""
        notes = self._explaining(self._facts.after(name, link), link)
        newest: dict[object, Note] = {}
        for note in notes + self._facts.before(name, link):
            chain = note.chain
            newest.setdefault(chain if chain.signs[0].kind == "=" else _bounded(chain), note)
        return list(newest.values())

    def equations(self, names: Iterable[str], link: Link) -> list[Note]:
        """The equations still in mind that mention one of the names, newest first."""
        found: dict[Note, None] = {}
        for name in sorted(names):
            after = self._equations.after(name, link)
            later = self._explaining(after, link)
            later += [note for note in after if link.is_inner and self._normalises(note, link)]
            found |= dict.fromkeys(later + self._equations.before(name, link))
        return sorted(found, key=lambda note: -note.position)

    def _normalises(self, note: Note, link: Link) -> bool:
        """Whether it reads WᵀW = I, which is often stated just after the step that used it."""
        right = note.chain.sides[1]
        is_unit = self.names(right) <= self._constants and not forms.is_zero(right)
        return is_unit and note.age(link) <= VALUE

    def cited(self, link: Link) -> list[Note]:
        """What the labels over a link's sign point to."""
        notes = (note for label in link.sign.references for note in self._labelled.get(label, []))
        return [note for note in notes if note.position <= link.number][-MAX_NOTES:]

    def _explaining(self, later: list[Note], link: Link) -> list[Note]:
        """Those of the later notes that are in a "where" clause of the link's formula."""
        if not later:
            return []
        line = link.line

        def is_attached(other: Line) -> bool:
            is_aside = other.tone in (Tone.EXPLAINS, Tone.SUPPOSES) or not other.chain.signs
            return other.formula is line.formula or (is_aside and other.time - line.time < VALUE)

        clause = takewhile(
            is_attached, self.lines[line.number + 1 : line.number + 1 + 2 * MAX_NOTES]
        )
        lines = {
            other
            for other in clause
            if other.tone is Tone.EXPLAINS
            or (other.time == line.time and other.tone is Tone.SUPPOSES)
        }
        return [note for note in later if note.line in lines]

    def _file_link(self, link: Link) -> None:
        line, after = link.line, link.number + 1
        if line.is_doubted or any(map(forms.obstacle, link.chain.sides)):
            return
        if link.differentiates:
            self._derivative = link
        elif line.is_stationary and not link.previous and not link.has_zero_side:
            self._file_stationarity(link)
        if not link.is_equation:
            is_bound = link.previous is None or not link.previous.is_equation
            if link.sign.kind in _CONDITIONS and (
                is_bound or latex.name_of(link.origin, self.scope)
            ):
                self._file_chain(
                    s.relate(link.origin, link.sign, link.right.node), line, after, link=link
                )
            return
        rest = link.next if link.next and link.next.is_equation else None
        is_last = rest is None or forms.is_zero(rest.right.node)
        if link.first is link or is_last:
            chain = s.relate(link.origin, link.sign, link.right.node)
            if not (link.is_inner and forms.is_zero(link.right.node) and self.naming(*chain.sides)):
                self._file_chain(chain, line, after, link=link)
        if link.first is not link:
            if (naming := self.naming(link.left.node, link.right.node)) is None:
                if rest is None and len(self.names(link.right.node)) <= 1:
                    self._file_chain(link.chain, line, after, link=link)
            elif not self._definitions.before(naming.name, link):
                self._file_chain(link.chain, line, after, link=link)

    def _file_stationarity(self, link: Link) -> None:
        """Add the equation that "setting this to zero" leaves unwritten."""
        last = self._derivative
        if (
            last
            and last.is_equation
            and not last.has_zero_side
            and link.line.time - last.line.time <= SUPPOSITION
        ):
            slope = forms.at_optimum(last.right.node, link.left.node)
            fact = Fact(s.relate(slope, last.sign, s.Number(slope.span, "0")))
            self._file(fact, link.line, link.number, SUPPOSITION, is_step=True)

    def _file_trait(self, trait: Trait, line: Line, position: int) -> None:
        if trait.says == cues.SAMPLE_COVARIANCE:
            return
        for subject in line.subjects:
            if not (name := latex.name_of(subject, self.scope)):
                continue
            symbol = latex.to_source(subject)
            said: list[Said]
            if trait.says == cues.CONSTANT:
                said = [Dependence(name, ())]
            elif "#" in trait.says:
                said = self._read(trait.says.replace("#", f"{{{symbol}}}"))
            elif trait.says not in (cues.MATRIX, cues.VECTOR):
                said = [latex.quality(subject, trait.says)]
            elif trait.size:
                said = self._read(rf"{symbol} \in \mathbb{{R}}^{{{latex.to_source(trait.size)}}}")
            else:
                sizes = (None, None) if trait.says == cues.MATRIX else (None,)
                said = [
                    replace(d, sizes=sizes, source=f"the {trait.says} {symbol}")
                    for d in self._read(rf"{symbol} \in \mathbb{{R}}")
                    if isinstance(d, Declaration)
                ]
            for one in said:
                self._file(one, line, position, LASTING if line.tone != Tone.SUPPOSES else VALUE)

    def _read(self, text: str) -> list[Said]:
        return latex.classify(latex.parse(text).statements[0].chain, self.scope)

    def _file_chain(
        self,
        chain: s.Chain,
        line: Line,
        position: int,
        *,
        link: Link | None = None,
        lifetime: float | None = None,
    ) -> None:
        for said in latex.classify(chain, self.scope, line.statement.qualifiers if link else ()):
            lasts = self._lifetime(said, line) if lifetime is None else lifetime
            self._file(said, line, position, lasts, link)

    def _lifetime(self, said: Said, line: Line) -> float:
        if line.is_stated:
            return inf
        match said:
            case Naming(body=body) if not self.names(body) or isinstance(body, s.Letter):
                return SUPPOSITION if line.tone is Tone.SUPPOSES else VALUE
            case Fact() if line.tone is Tone.SUPPOSES:
                return SUPPOSITION
            case Fact(chain=chain) if len(self.names(chain)) > 1 or not line.tone.is_stipulated:
                return EQUATION
        return LASTING

    def _file(
        self,
        said: Said,
        line: Line,
        position: int,
        lifetime: float,
        link: Link | None = None,
        *,
        is_step: bool = False,
    ) -> None:
        match said:
            case Naming(name=name, left=left, body=body):
                names = (self.names(body) | self.names(left)) - {name}
                note = Note(said, line, position, names, lifetime, link)
                self._definitions.add(note, [name])
            case Fact(chain=chain):
                note = Note(said, line, position, self.names(chain), lifetime, link)
                is_step |= bool(link and link.is_equation and not line.is_stated)
                (self._equations if is_step else self._facts).add(note, note.names)
            case _:
                note = Note(said, line, position, frozenset(), lifetime, link)
                self._kinds.add(note, [said.name])
        for label in _labels(line):
            self._labelled[label].append(note)


def is_power(name: str) -> bool:
    return re.search(r"\^\{\d+\}$", name) is not None


def _labels(line: Line) -> Iterator[str]:
    yield from line.statement.labels
    if line.formula.label:
        yield line.formula.label


def _bounded(chain: s.Chain) -> object:
    """What an inequality bounds, such that x > 0 and x < 0 agree and 0 < x and x < 1 do not."""
    return frozenset(chain.sides)
