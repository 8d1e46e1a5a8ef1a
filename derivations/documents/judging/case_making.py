"""The ways in which one relation may be tried, and the bindings that each draws on."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from derivations.documents import forms
from derivations.documents.judging import wording_signs
from derivations.documents.judging.cases import Case, Ground, Known, Way
from derivations.documents.judging.definitions import reach
from derivations.documents.judging.notes import Note
from derivations.documents.judging.premises import Premises
from derivations.documents.judging.resolving import FRESH, SUPPOSITION, VALUE
from derivations.documents.judging.roles import EXCUSES, Role
from derivations.documents.links import Side
from derivations.documents.prose.cues import Stance, Tone
from derivations.latex import Declaration, Dependence, Fact, Given, Naming
from derivations.latex import syntax as s
from derivations.latex.symbols.chance import calls_in, may_be_probability, speaks_of_chance
from derivations.latex.symbols.laws import written_law
from derivations.latex.symbols.usage import EXPECTATIONS

MAX_FACTS = 8
_UNNAMED = {r"\mathbb{E}", r"\delta"}  # What prose says may have these, though the step has not.


class CaseMaker:
    """`notes` are the bindings that the case draws on, by their numbers."""

    def __init__(self, premises: Premises, role: Role) -> None:
        self.premises, self.role = premises, role
        self.definitions, self.symbols, self.link = (
            premises.definitions,
            premises.symbols,
            premises.link,
        )
        self.notes: list[Note] = []
        self._known: dict[Note, Known] = {}
        self._names: set[str] = set()

    def case(self) -> Case:
        link, drawn = self.link, self.premises.drawn
        ways = tuple(self._ways()) if self.role.is_attempted else (self._form(),)
        converse = self._converse()
        around = (
            link.previous.left.node if link.previous and link.previous.is_equation else None,
            link.next.right.node if link.next and link.next.is_equation else None,
        )
        nodes = [
            link.chain,
            link.head,
            *filter(None, around),
            *(n for note in self.notes for n in _nodes(note.said)),
        ]
        letters = frozenset().union(*map(self.symbols.letters, nodes))
        is_function = (
            n
            for n in self._names
            if any(d.naming.parameters for d in self.definitions.candidates(n))
        )
        return Case(
            role=self.role,
            chain=link.chain,
            head=link.head,
            ways=ways,
            converse=converse,
            around=around,
            functions=frozenset(is_function),
            usage=self.symbols.scope.usage.about(letters),
            log_base=link.line.log_base,
            is_drawn=self.role is Role.CONSEQUENCE
            and (bool(link.line.cites) or any(n.position == link.number for n in drawn[:1])),
            is_inferred=bool(link.line.infers or link.line.statement.connective or link.line.cites),
            is_attached=any(
                link.line.statement.connective or note.line.formula is link.line.formula
                for note in drawn
            ),
            stances=frozenset(link.line.stances),
            signs=wording_signs.signs_of(self.premises, self.role),
            typed=(_typed(link.left), _typed(link.right)),
            macros=link.line.formula.macros,
        )

    def has_shapes(self) -> bool:
        """Whether the right side of a definition could be ill-formed."""
        body, place = self.link.right.node, self.link.number
        if not self.link.line.stances.isdisjoint(EXCUSES):
            return False
        notes = (
            note for name in self.definitions.right for note in self.symbols.kinds.at(name, place)
        )
        is_stated = any(isinstance(note.said, Declaration) and note.said.sizes for note in notes)
        return (
            self.role is Role.DEFINITION
            and not forms.is_atom(body)
            and (is_stated or forms.has_matrix(body))
        )

    def _form(self) -> Way:
        """A definition claims nothing, but its right side has to exist."""
        body = self.link.right.node
        return self._way(Ground.BINDINGS, s.relate(body, self.link.sign, body), ())

    def _ways(self) -> Iterator[Way]:
        premises, chain, names = self.premises, self.link.chain, self.premises.names
        if self.link.line.statement.connective and self._arrow == "implied" and premises.drawn:
            return
        is_again = any(
            note.naming.body == chain.sides[1]
            for note in premises.chosen
            if note.naming.left == chain.sides[0]
        )
        if not (is_again and premises.drawn):
            way = self._way(Ground.BINDINGS, chain, premises.chosen)
            yield replace(way, is_likely=not self._is_far_fetched(way))
        if formulas := premises.formulas:
            sides = chain.sides
            for note in formulas:
                sides = forms.rewritten(sides, *note.relation.sides)
            rewritten = s.relate(sides[0], chain.signs[0], sides[1])
            chosen = self.definitions.closure(rewritten.sides)
            yield self._way(Ground.FORMULAS, rewritten, chosen, formulas)
        first = premises.drawn or (premises.equations[:1] if not self.link.is_inner else ())
        if first:
            yield self._drawn(Ground.PREMISE, chain, first)
        if (
            premises.equations
            and premises.equations != first
            and (self.role.claims or self.link.is_inner)
        ):
            yield self._drawn(Ground.EQUATIONS, chain, premises.equations)
        if not self.role.claims:
            return
        for older, is_same in self.definitions.shadowed(premises.chosen):
            ground = Ground.EARLIER_FORM if is_same else Ground.LAPSED
            chosen = self.definitions.closure(chain.sides, instead=older)
            yield self._way(ground, chain, chosen, (older,), is_likely=older.naming.name in names)
        if Stance.GENERALISES not in self.link.line.stances and (lapsed := self._lapsed()):
            yield self._way(Ground.LAPSED, chain, premises.chosen, lapsed, is_likely=False)

    def _is_far_fetched(self, way: Way) -> bool:
        """Whether it can neither hold nor be ill-formed, as each side has a letter of its own."""
        if self.role in (Role.STEP, Role.VALUE) or not self.link.is_equation:
            return False
        if any(
            isinstance(k.said, Fact) or (isinstance(k.said, Declaration) and k.said.sizes)
            for k in way.known
        ):
            return False
        sides = self.definitions.left, self.definitions.right
        left, right = (self._letters(side, self.premises.chosen) for side in sides)
        is_plain = not (
            forms.asks_for_value(way.chain)
            or forms.has_matrix(way.chain)
            or speaks_of_chance(way.chain)
        )
        return is_plain and bool(left - right and right - left)

    @property
    def _arrow(self) -> str:
        connective = self.link.line.statement.connective
        return connective.kind if connective and self.link.previous is None else ""

    def _converse(self) -> Way | None:
        drawn = self.premises.drawn
        if self._arrow not in ("iff", "implied") or not drawn or not self.role.is_attempted:
            return None
        link = self.link
        own = Note(
            said=Fact(link.chain),
            names=self.premises.names,
            position=link.number,
            start=0,
            foreseen=0,
            end=0,
            line=link.line,
        )
        first = link.number  # The run of arrows starts at this link.
        while first and self.symbols.links[first].line.statement.connective:
            first -= 1
        earlier = (note for note in self.premises.equations if note not in drawn)
        others = [note for note in earlier if note.link is None or note.link.number < first]
        return self._drawn(Ground.PREMISE, drawn[0].relation, (own, *others))

    def _drawn(
        self,
        ground: Ground,
        chain: s.Chain,
        notes: Sequence[Note],
    ) -> Way:
        """A name that is solved for is an unknown, whatever it stood for before."""
        premises = self.premises
        told = frozenset().union(*(note.names for note in notes))
        solved = [self.symbols.naming(note.relation) for note in premises.drawn]
        solved += [premises.naming] if premises.naming and premises.naming.name in told else []
        held = {each.key if each.key[-1].isdigit() else each.name for each in solved if each}
        if any(note.link and note.link.differentiates for note in notes):
            held |= premises.names & {n.naming.name for n in premises.chosen if n.is_solution}
        chosen = self.definitions.closure(
            [*chain.sides, *(side for n in notes for side in n.relation.sides)], held
        )
        unknowns = [
            self._letters(side, chosen)
            for side in (self.definitions.left, self.definitions.right, told)
        ]
        is_likely = bool(premises.drawn) or unknowns[0] ^ unknowns[1] <= unknowns[2]
        return self._way(ground, chain, chosen, notes, is_likely=is_likely)

    def _letters(self, names: frozenset[str], chosen: Sequence[Note]) -> set[str]:
        """The letters that are left once the definitions are put in. W, w_1 and ŵ are alike."""
        left = reach(names, chosen) - {note.naming.name for note in chosen} - self.symbols.counters
        return {self.symbols.letter_of.get(name, name) for name in left}

    def _lapsed(self) -> tuple[Note, ...]:
        """The conditions on the link's symbols that ended not long ago, without being replaced."""
        link, table = self.link, self.symbols.facts
        names = self.premises.reached
        bounded = {note.names for name in names for note in table.at(name, link.number)}
        ended = {
            note: None for name in sorted(names) for note in table.ended(name, link.number)[:2]
        }
        recent = (note for note in ended if note.age(link) <= 2 * VALUE)
        return tuple(note for note in recent if note.names <= names and note.names not in bounded)

    def _way(
        self,
        ground: Ground,
        chain: s.Chain,
        chosen: Sequence[Note],
        extra: Sequence[Note] = (),
        *,
        is_likely: bool = True,
    ) -> Way:
        laws = [law for law in self.premises.laws if not self._is_spelt_out(law, chosen)]
        modelled = {self.symbols.name_of(law.relation.sides[0]) for law in laws}
        chosen = [note for note in chosen if note.naming.name not in modelled]
        names = self.symbols.names(chain).union(*(note.names for note in (*chosen, *extra)))
        self._names |= names
        defined = {note.naming.key for note in chosen}
        kinds = [note for name in sorted(names) for note in self._kinds(name, name in defined)]
        facts = {note: None for name in sorted(names) for note in self._facts(name)}
        usable = [note for note in facts if self._is_about(note, names) and note not in extra]
        usable = [note for note in usable if not self._is_spelt_out(note, chosen)]
        usable = [note for note in usable if not _is_range_of(note, usable)]
        known = tuple(map(self._know, (*kinds, *chosen, *usable[:MAX_FACTS], *laws)))
        return Way(ground, chain, known, tuple(map(self._know, extra)), is_likely)

    def _is_about(self, fact: Note, names: frozenset[str]) -> bool:
        """A law may bring parameters of its own, unless the step conditions on others."""
        lists = (part for part in s.walk(self.link.chain) if isinstance(part, s.Listing))
        is_law = fact.relation.signs[0].kind == "sim"
        needed = self.symbols.names(fact.relation.sides[0]) if is_law else fact.names
        if is_law and any({"|", "||", ";"} & {*part.separators} for part in lists):
            law = written_law(fact.relation.sides[1])
            needed = needed.union(*map(self.symbols.names, law[1])) if law else fact.names
            names -= {
                call.letter.text for call in calls_in(self.link.chain) if may_be_probability(call)
            }
        if fact.relation.signs[0].kind == "!=" and needed <= self.symbols.counters:
            return needed <= names  # i ≠ j says nothing of j alone.
        ranges = (each.sides[0] for each in getattr(fact.said, "qualifiers", ()) if not each.signs)
        needed = needed.difference(*map(self.symbols.names, ranges))  # It holds for any x.
        return needed <= names | self.symbols.counters | (set() if fact.link else _UNNAMED)

    def _is_spelt_out(self, fact: Note, chosen: Sequence[Note]) -> bool:
        """Whether it is a law whose density the text gives, in a step that takes no mean."""
        if fact.relation.signs[0].kind != "sim" or EXPECTATIONS & self.symbols.letters(
            self.link.chain
        ):
            return False
        calls = (call for note in chosen for call in calls_in(note.naming.left)[:1])
        events = (call.events for call in calls if may_be_probability(call))
        subject = _first_letter(fact.relation.sides[0])
        return any([subject] == [*map(_first_letter, each)] for each in events)

    def _facts(self, name: str) -> list[Note]:
        """The standing conditions on a symbol. A newer bound or law shadows an older one."""
        newest: dict[object, Note] = {}
        for note in self.symbols.facts.at(name, self.link.number):
            chain = note.relation
            is_premise = (
                note.link is not None
                and note.link.number + 1 == self.link.number
                and self.premises.drawn
                and note.link is self.premises.drawn[0].link
            )
            if not (
                note.is_from(self.link)
                or is_premise
                or self.definitions.is_outdated(note, note.names)
            ):
                kind = chain.signs[0].kind
                about = {"=": chain, "sim": chain.sides[0]}.get(kind, frozenset(chain.sides))
                newest.setdefault(about, note)
        return list(newest.values())

    def _kinds(self, name: str, is_defined: bool) -> Iterable[Note]:
        """One note of each kind. "A matrix" does not shadow "an n × m matrix"."""
        table, link = self.symbols.kinds, self.link
        ahead = (note for note in table.ahead(name, link.number) if note.age(link) <= SUPPOSITION)
        found: dict[object, Note] = {}
        outdated: set[str] = set()
        for note in (*table.at(name, link.number), *ahead):
            said = note.said
            if isinstance(said, Dependence) and said.variables and not link.differentiates:
                continue
            if isinstance(said, Declaration) and said.sizes[2:] and self.definitions.is_weak(note):
                continue  # An old shape of three axes would only keep the step from being read.
            if is_defined and isinstance(said, Declaration):
                if self.definitions.is_weak(note) and None not in said.sizes:
                    outdated.add(said.key)  # It still shadows the shapes before it.
                if said.key in outdated or self.definitions.is_weak(note):
                    continue
            first = found.setdefault(
                said.key if isinstance(said, Declaration) else type(said), note
            )
            match first.said, said:
                case Declaration(sizes=vague), Declaration(sizes=sizes) if None in vague:
                    if len(sizes) >= len(vague) and None not in sizes and note.age(link) <= FRESH:
                        found[said.key] = note
        return found.values()

    def _know(self, note: Note) -> Known:
        if note not in self._known:
            said, is_loose = note.said, False
            has_matrix = isinstance(said, Naming) and forms.has_matrix(said.body)
            if isinstance(said, Naming) and said.parameters:
                parameters = frozenset().union(*map(self.symbols.names, said.parameters))
                body = reach(self.symbols.names(said.body), self.premises.chosen)
                members = {key.lower() for key in self.symbols.keys(said.body) if "_" in key}
                has_entries = any(
                    key.startswith(f"{name.lower()}_") for name in parameters for key in members
                )
                is_loose = note.line.is_one_case or (
                    parameters.isdisjoint(body) and not has_entries
                )
            is_value = note.is_value and not (has_matrix or note in self.definitions.cited)
            is_supposed = is_value and note.line.tone is Tone.SUPPOSES
            is_supposed &= note.line.sentence != self.link.line.sentence
            is_weak = self.definitions.is_weak(note)
            if is_weak and isinstance(said, Declaration):  # The 784 of some old example
                said = replace(said, sizes=tuple(None if _is_large(n) else n for n in said.sizes))
            is_earlier = note.line.passage < self.link.line.passage and not note.line.is_stated
            self._known[note] = Known(
                len(self.notes), said, is_value, is_weak, is_supposed, is_loose, is_earlier
            )
            self.notes.append(note)
        return self._known[note]


def _first_letter(node: s.Syntax) -> str:
    return "".join(letter.text.lower() for letter in forms.letters(node)[:1])


def _is_range_of(note: Note, laws: Sequence[Note]) -> bool:
    """Beside its law, the range of what is drawn says nothing more."""
    return (
        note.law in laws
        and note.law is not None
        and note.law.relation.sides[0] in note.relation.sides
    )


def _is_large(size: s.Syntax | None) -> bool:
    return isinstance(size, s.Number) and len(size.digits) > 1


def _nodes(said: Given) -> tuple[s.Syntax, ...]:
    match said:
        case Naming(_, left, body):
            return left, body
        case Fact(chain, qualifiers):
            return chain, *qualifiers
        case Declaration(sizes=sizes):
            return tuple(filter(None, sizes))
    return ()


def _typed(side: Side) -> str:
    return side.formula.text[slice(*side.node.span)]
