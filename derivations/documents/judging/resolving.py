"""Stage 1: what the lines of a document say, filed in the symbol table with their regions.

A document is resolved a section at a time, so nothing in a later section can change a verdict.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from math import inf

from derivations import latex
from derivations.documents import forms
from derivations.documents.judging.notes import Note, Succession
from derivations.documents.links import Link
from derivations.documents.prose.asides import case_of, explained_by, is_for_some_entries
from derivations.documents.prose.conventions import Conventions
from derivations.documents.prose.cues import Stance, Tone
from derivations.documents.prose.models import implied_by
from derivations.documents.prose.narrative import Line
from derivations.documents.prose.renewals import Renewal
from derivations.documents.prose.traits import described, givens_of
from derivations.latex import Fact, Given, Naming
from derivations.latex import syntax as s
from derivations.latex.symbols.chance import calls_in, may_be_probability
from derivations.latex.symbols.decompositions import decomposition
from derivations.latex.symbols.table import MAX_BINDINGS, Table
from derivations.terms import DerivationsError

# How far each kind of statement reaches, in the units of `narrative`.
SUPPOSITION, VALUE, EQUATION, FRESH, LASTING = 3.0, 7.5, 24.0, 32.0, 400.0
_CONSTANTS = {"I", "1", "0", r"\pi"}
_NUMBER_SETS = tuple(rf"\mathbb{{{letter}}}" for letter in "NZQRC")  # with any scripts
_CONDITIONS = {"in", "sim", "perp", "!=", "<", "<=", ">", ">=", "succ", "succeq"}


class Symbols:
    """The symbol table of one document. `scope` holds how letters are used so far.

    `counters` are the names that are no unknowns: indices, sizes, π, and I, 1 and 0 in any size.
    """

    def __init__(self, lines: Sequence[Line], links: Sequence[Link]) -> None:
        self.lines, self.links, self.scope = lines, links, latex.Scope()
        self.definitions, self.kinds, self.facts, self.equations = (
            Table[Note](len(links)) for _ in range(4)
        )
        self.labelled: dict[str, list[Note]] = defaultdict(list)
        self.conventions = Conventions()
        self.counters: set[str] = set()
        self.constants: set[str] = set()
        self.letter_of: dict[str, str] = {}
        self._times = [link.line.time for link in links]
        self._passages = [link.line.passage for link in links]
        self._numbers = [link.line.number for link in links]
        self._names: dict[int, tuple[s.Syntax, frozenset[str]]] = {}
        self._letters: dict[int, tuple[s.Syntax, frozenset[str]]] = {}
        self._named: set[str | None] = set()
        self._by_letter: dict[str, tuple[object, list[Note]]] = {}

    def sections(self) -> Iterator[Sequence[Link]]:
        """The links of each section, once all that it says is filed."""
        for _, group in groupby(self.lines, key=lambda line: line.section):
            lines = list(group)
            links = self.links[self._place(lines[0]) : self._place(lines[-1], after=True)]
            self._observe(lines, links)
            for line in lines:
                with suppress(DerivationsError, RecursionError):
                    self._file_line(line)
            yield links

    def names(self, node: s.Syntax) -> frozenset[str]:
        """The symbols of a node. A square is a symbol of its own only if the text defines it."""
        if id(node) not in self._names:
            if isinstance(node, s.Chain):
                names = frozenset().union(*map(self.names, node.sides))
            else:
                found = latex.names_in(node, self.scope)
                names = frozenset(name for name in found if self._is_symbol(name))
                uses = latex.mentions(node, self.scope)
                self.constants |= {
                    u.name for u in uses if u.letter.text in _CONSTANTS and not u.indices
                }
                self.counters |= self.constants
                self.letter_of |= {use.name: use.letter.text.lower() for use in uses}
            self._names[id(node)] = node, names
        return self._names[id(node)][1]

    def keys(self, node: s.Syntax) -> set[str]:
        """How its symbols are used: x, x_i and x^{(i)} differ."""
        return {use.key for use in latex.mentions(node, self.scope)}

    def letters(self, node: s.Syntax) -> frozenset[str]:
        """The letters and words that are written in a node."""
        if id(node) not in self._letters:
            found = (part.text for part in s.walk(node) if isinstance(part, s.Letter | s.Word))
            self._letters[id(node)] = node, frozenset(found)
        return self._letters[id(node)][1]

    def name_of(self, node: s.Syntax) -> str | None:
        return latex.name_of(node, self.scope)

    def naming(self, chain: s.Chain) -> Naming | None:
        """The definition that a relation would be."""
        said = latex.classify(chain, self.scope) if chain.signs[0].kind == "=" else []
        return said[0] if said and isinstance(said[0], Naming) else None

    def usual(self, text: str, link: Link) -> list[Note]:
        """What a reader supplies at a link, though no line says it."""
        notes = []
        for said in givens_of(text, self.scope):
            body = (
                said.body
                if isinstance(said, Naming)
                else said.chain
                if isinstance(said, Fact)
                else None
            )
            names, at = self.names(body) if body else frozenset(), link.number
            names -= {said.name} if isinstance(said, Naming) else set()
            notes.append(
                Note(
                    said=said,
                    names=names,
                    position=0,
                    start=at,
                    foreseen=at,
                    end=at + 1,
                    line=link.line,
                )
            )
        return notes

    def _is_symbol(self, name: str) -> bool:
        if name.startswith(_NUMBER_SETS):
            return False
        return name in self._named or name in self.conventions or not forms.is_power(name)

    def _observe(self, lines: Sequence[Line], links: Sequence[Link]) -> None:
        for _, group in groupby(lines, key=lambda line: line.formula):
            statements = tuple(line.statement for line in group)
            self.scope.observe(s.Formula("", statements))
        usage = self.scope.usage
        self.counters |= usage.indices | {latex.to_source(n) for _, n in usage.ranges.values()}
        self._names.clear()
        self._named |= {self.name_of(link.left.node) for link in links}
        self.conventions.observe(lines, self.name_of)
        place = links[0].number if links else 0
        for letter, (before, notes) in self._by_letter.items():
            if (now := usage.naming(letter)) != before:
                self._by_letter[letter] = now, [note for note in notes if note.end > place]
                for note in self._by_letter[letter][1][-2 * MAX_BINDINGS :]:
                    self._rename(note)

    def _rename(self, note: Note) -> None:
        """A new use of a letter may change what a symbol is called: x_1 becomes a member of x."""
        assert note.chain is not None
        again = latex.classify(note.chain, self.scope, getattr(note.said, "qualifiers", ()))
        if [type(said) for said in again] == [type(note.said)]:
            note.said = again[0]
            self._shelve(note)

    def _place(self, line: Line, *, after: bool = False) -> int:
        return (bisect_right if after else bisect_left)(self._numbers, line.number)

    def _file_line(self, line: Line) -> None:
        place = self._place(line)
        for subject in line.subjects if line.renewals else ():
            if isinstance(subject, s.Letter) and (name := self.name_of(subject)):
                self._renew(name, line, place)
        for trait in line.traits:
            for said in described(trait, line, self.scope):
                self._file(said, line, place, VALUE if line.tone is Tone.SUPPOSES else LASTING)
        for said in (said for text in line.ties for said in givens_of(text, self.scope)):
            self._file(said, line, place, VALUE if line.tone is Tone.SUPPOSES else LASTING)
        for said in (said for text in line.models for said in givens_of(text, self.scope)):
            self._file(said, line, place, VALUE if line.tone is Tone.SUPPOSES else EQUATION)
        for fact in decomposition(line.decomposition, line.chain) if line.decomposition else ():
            self._file(fact, line, place, LASTING)
        for chain in line.statement.qualifiers:
            for said in latex.classify(chain, self.scope):
                self._file(said, line, place, 0)
        for link in self.links[place : self._place(line, after=True)]:
            for chain in self._told(link):
                for said in latex.classify(chain, self.scope, line.statement.qualifiers):
                    if isinstance(said, Naming) and said.parameters and Stance.ASKS in line.stances:
                        said = Fact(chain)
                    if isinstance(said, Naming) and is_for_some_entries(said, line, self.lines):
                        continue
                    self._file(said, line, link.number + 1, self._reach(said, line), link, chain)

    def _renew(self, name: str, line: Line, place: int) -> None:
        """End what was said of a name. What is said of f(x) holds for a new x as well."""
        facts = (n for n in self.facts.at(name, place) if not forms.has_call(n.relation))
        definitions = (n for n in self.definitions.at(name, place) if n.naming.key == name)
        for note in (*facts, *(definitions if line.renewals != {Renewal.DENIED} else ())):
            is_earlier = note.line.passage < line.passage or (
                line.renewals != {Renewal.NEW} and note.line.time < line.time
            )
            if is_earlier and not note.line.is_stated:
                note.end = place

    def _told(self, link: Link) -> Iterator[s.Chain]:
        """What a link adds: of a calculation, its first step and its result."""
        is_unasserted = link.line.is_doubted or Stance.BRANCHES in link.line.stances
        if is_unasserted or any(map(forms.obstacle, link.chain.sides)):
            return
        whole = s.relate(link.origin, link.sign, link.right.node)
        if (
            link.next is None
            and link.whole != whole
            and self.names(link.head)
            and link.line.formula.display
        ):
            yield link.whole
        if not link.is_equation:
            is_bound = link.previous is None or not link.previous.is_equation
            if link.sign.kind in _CONDITIONS and (is_bound or self.name_of(link.origin)):
                yield whole
            return
        rest = link.next if link.next and link.next.is_equation else None
        is_demand = link.is_inner and forms.is_zero(link.right.node)
        is_result = rest is None or forms.is_zero(rest.right.node)
        if (link.first is link or is_result) and not (is_demand and self.naming(whole)):
            yield whole
        if link.first is not link:
            if naming := self.naming(link.chain):
                if not self.definitions.at(naming.name, link.number):
                    yield link.chain
            elif rest is None and (len(self.names(link.right.node)) <= 1 or self._equates(link)):
                yield link.chain

    def _equates(self, link: Link) -> bool:
        """Whether p = a/n = b/n gives one name two formulas, and so says that a = b."""
        left, right = map(self.names, link.chain.sides)
        is_second = link.previous is link.first and self.name_of(link.origin) is not None
        return is_second and bool(right - left)

    def _reach(self, said: Given, line: Line) -> float:
        match said:
            case _ if line.is_stated:
                return inf
            case Naming(body=body) if not self.names(body) or isinstance(body, s.Letter):
                return SUPPOSITION if line.tone is Tone.SUPPOSES else VALUE
            case Naming(body=body) if line.tone is Tone.SUPPOSES and self.name_of(body):
                return SUPPOSITION  # "When f(x) = h(x), …"
            case Fact() if line.tone is Tone.SUPPOSES:
                return SUPPOSITION
            case Fact() if line.is_conditional and not line.tone.is_stipulated:
                return SUPPOSITION
            case Fact(chain=chain):
                is_opening = (
                    line.passage <= 1 and line.tone is Tone.DEFINES and chain.signs[0].kind != "="
                )
                is_single = len(self.names(chain) - self.counters) <= 1 and line.tone.is_stipulated
                is_single &= not all(map(forms.is_numbered, chain.sides))  # z_2 < z_1, for once
                return LASTING if is_opening or is_single else EQUATION
        return LASTING

    def _file(
        self, said: Given, line: Line, position: int, reach: float, link: Link | None = None,
        chain: s.Chain | None = None,
    ) -> None:  # fmt: skip
        end = bisect_right(self._times, line.time + reach) + (reach == inf)
        foreseen = bisect_left(self._times, line.time - min(reach, FRESH))
        explained = explained_by(line, self.lines, VALUE)
        start = min(position, self._place(explained) if explained else len(self.links))
        if line.tone is Tone.SUPPOSES and link is None:  # "If X is a scalar, …" is a special case.
            foreseen = start
        note = Note(
            said=said,
            names=frozenset(),
            position=position,
            start=start,
            foreseen=foreseen,
            end=end,
            line=line,
            link=link,
            chain=chain,
        )
        if isinstance(said, Naming) and link:
            note.is_value = reach <= VALUE
            self._succeed(note, link)
            self._end_laws(said, position)
        is_task = Stance.ASKS in line.stances or line.tone is Tone.SUPPOSES or note.is_solution
        is_special = (
            isinstance(said, Fact) and link and len(self.names(said.chain) - self.counters) == 1
        )
        is_local = is_task or (not line.tone.is_stipulated and (note.is_value or is_special))
        if (note.is_value or isinstance(said, Fact)) and line.tone is Tone.SUPPOSES:
            end = min(end, self._sentence_end(line))
        is_exercised = (
            line.is_in_exercise and not line.is_stated and (note.is_value or isinstance(said, Fact))
        )
        if (is_local and reach <= EQUATION) or is_exercised:
            note.end = min(end, bisect_right(self._passages, line.passage))
        if case := case_of(line, self.lines):
            note.start = note.foreseen = self._place(case[0])
            note.end = self._place(case[1], after=True)
        self._shelve(note)
        if isinstance(said, Fact) and said.chain.signs[0].kind == "sim":
            for implied in (
                g for text in implied_by(said.chain) for g in givens_of(text, self.scope)
            ):
                self._shelve(replace(note, said=implied, chain=None, law=note))
        for letter in self.letters(chain) if chain and reach > VALUE else ():
            self._by_letter.setdefault(letter, (self.scope.usage.naming(letter), []))[1].append(
                note
            )
        for label in filter(None, (*line.statement.labels, line.formula.label)):
            self.labelled[label].append(note)

    def _end_laws(self, naming: Naming, place: int) -> None:
        """A formula for p(μ) takes the place of an earlier μ ∼ N(0, 1)."""
        for call in filter(may_be_probability, calls_in(naming.left)[:1]):
            for note in self.facts.at(self.name_of(call.events[0]) or "", place):
                is_law = note.relation.signs[0].kind == "sim" and not call.conditions
                if is_law and note.relation.sides[:1] == call.events and note.position < place:
                    note.end = place

    def _sentence_end(self, line: Line) -> int:
        """The first relation of a later sentence that does not go on with "then"."""
        place = self._place(line, after=True)
        for link in self.links[place : place + MAX_BINDINGS]:
            if link.line.sentence != line.sentence and link.line.tone is not Tone.CONCLUDES:
                return link.number
        return len(self.links)

    def _shelve(self, note: Note) -> None:
        match note.said:
            case Naming(name=name, left=left, body=body):
                note.names = (self.names(body) | self.names(left)) - {name}
                self.definitions.bind(note, [name])
            case Fact(chain=chain):
                note.names = self.names(chain)
                is_step = note.link and chain.signs[0].kind == "=" and not note.line.is_stated
                (self.equations if is_step else self.facts).bind(note, note.names)
            case said:
                self.kinds.bind(note, [said.name])

    def _succeed(self, note: Note, link: Link) -> None:
        name, line = note.naming.name, note.line
        if line.tone is Tone.CONCLUDES and not link.is_inner:
            equations = self.equations.at(name, link.number)
            note.is_solution = any(each.age(link) <= VALUE for each in equations)
            note.is_solution |= not line.stances.isdisjoint({Stance.VANISHES, Stance.OPTIMISES})
        older = [
            n for n in self.definitions.at(name, link.number) if n.naming.key == note.naming.key
        ]
        if not older:
            return
        if older[0].is_from(link):
            note.succession, note.is_solution = Succession.SAME, older[0].is_solution
            note.rests = older[0].names if note.is_value else frozenset()
        elif not line.tone.is_stipulated:
            is_same = line.infers and older[0].line.passage == line.passage
            note.succession = Succession.SAME if is_same else Succession.OPEN
