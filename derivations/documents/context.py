"""The few things, of all that a document has said, with which one relation is tried.

An author calls on as little as will do, and so do the attempts: first the definitions of what
stands on one side only, then all of them, then earlier equations, then shadowed definitions.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from derivations import latex
from derivations.documents import forms
from derivations.documents.cues import Tone
from derivations.documents.links import Link, Side
from derivations.documents.memory import FRESH, SUPPOSITION, VALUE, Memory, Note, is_power
from derivations.latex import Declaration, Dependence, Fact, Naming, Random, Reading
from derivations.latex import syntax as s
from derivations.terms import Budget

MAX_DEFINITIONS, MAX_FACTS, MAX_EQUATIONS, MAX_READINGS = 12, 8, 3, 6
# An equation bears on a relation if they share this much of the shorter one's symbols.
MIN_OVERLAP = 0.6


@dataclass(frozen=True)
class Attempt:
    """What a relation is tried with. `formulas` are equations put in for their left sides.

    A `shallow` attempt takes for constant some symbols that have definitions.
    """

    definitions: tuple[Note, ...] = ()
    equations: tuple[Note, ...] = ()
    formulas: tuple[Note, ...] = ()
    old_shapes: bool = True
    shallow: bool = False

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.definitions + self.formulas + self.equations


class Context:
    """A link, and the names on its `left` and `right`."""

    def __init__(self, memory: Memory, link: Link) -> None:
        self.memory, self.link = memory, link
        self.left, self.right = memory.names(link.left.node), memory.names(link.right.node)
        self.names = self.left | self.right
        self._known: dict[str, list[Note]] = {}
        self._scopes: dict[Attempt, latex.Scope] = {}

    @cached_property
    def naming(self) -> Naming | None:
        """The definition that the relation may be. P² = … is none where P has one."""
        naming = self.memory.naming(*self.link.chain.sides) if self.link.is_equation else None
        if (
            naming
            and is_power(naming.name)
            and any(map(self._definitions, self.left - {naming.name}))
        ):
            return None
        return naming

    def about(self, chain: s.Chain) -> Context:
        """The context of another relation, if it stood in this one's place."""
        left, right = (Side(side, self.link.line.formula) for side in chain.sides)
        return Context(self.memory, replace(self.link, left=left, right=right))

    @cached_property
    def is_costly(self) -> bool:
        """Whether it is an inequality or has an integral or a limit, which are slow to decide."""
        return not self.link.is_equation or forms.has_limit(self.link.chain)

    @property
    def is_update(self) -> bool:
        """Whether it reads k = k + 1."""
        link = self.link
        if link.previous or not isinstance(link.left.node, s.Letter) or self.all_definitions:
            return False
        first = link.right.node.terms[0] if isinstance(link.right.node, s.Terms) else None
        return first == link.left.node

    @property
    def is_new(self) -> bool:
        """Whether it says something of a name of which nothing is known that could prove it."""
        link = self.link
        is_premise = link.line.tone.is_stipulated and not (link.is_equation or link.previous)
        if link.is_bound or (is_premise and self.names):
            return True
        if any(
            isinstance(said, Dependence) for said in latex.classify(link.chain, self.memory.scope)
        ):
            return True
        name = latex.name_of(self.link.left.node, self.memory.scope)
        if name is None:
            return False
        if self.link.is_equation and not self.naming:
            return self.is_update
        if self.link.is_inner and not self.link.is_equation:
            return False
        notes = self._definitions(name)
        keys = [note.naming.key for note in notes if self.naming or not note.is_value]
        is_defined = any(self.naming.key.startswith(key) for key in keys) if self.naming else keys
        return not (is_defined or self.equations or self.formulas)

    def attempts(self) -> Iterator[Attempt]:
        seen: set[Attempt] = set()
        for attempt in self._attempts():
            if attempt not in seen:
                seen.add(attempt)
                yield attempt

    def _attempts(self) -> Iterator[Attempt]:
        needed = Attempt(self._unfolded(self.left, self.right))
        yield needed
        if formulas := self.formulas:
            left, right = map(self.memory.names, self._sides(self.link.chain, formulas))
            yield Attempt(self._unfolded(left, right), formulas=formulas)
        yield Attempt(self.all_definitions)
        yield from self._consequences()
        if formulas:
            yield Attempt(self._unfolded(left, right, everything=True), formulas=formulas)
        for rank in (1, 2):
            yield Attempt(self._unfolded(self.left, self.right, rank=rank))
        direct = tuple(note for note in needed.definitions if note.naming.name in self.names)
        if direct != needed.definitions:
            yield Attempt(direct, shallow=self.link.differentiates)

    def _consequences(self) -> Iterator[Attempt]:
        """An equation most often follows from the one just before it."""
        if not (group := self.equations) or (self.is_costly and not self.is_drawn_from(group[0])):
            return
        # A name that is solved for is an unknown, whatever it stood for before.
        held = {self.naming.name} if self.naming else set()
        if any(note.link and note.link.differentiates for note in group):
            solved = (
                n
                for n in self._unfolded(group[0].names, self.names, everything=True)
                if self._is_solution(n)
            )
            held |= {note.naming.name for note in solved if note.naming.name in self.names}
        if self.link.is_inner:
            yield Attempt(self._unfolded(self.left, self.right), group)
        else:
            yield Attempt(self._unfolded(group[0].names, self.names, held=held), group[:1])
        group = tuple(note for note in group if note.link not in self.memory.faulty) or group
        names = frozenset().union(*(note.names for note in group))
        yield Attempt(self._unfolded(names, self.names, everything=True, held=held), group)

    @cached_property
    def all_definitions(self) -> tuple[Note, ...]:
        return self._unfolded(self.left, self.right, everything=True)

    def _unfolded(
        self,
        left: frozenset[str],
        right: frozenset[str],
        *,
        everything: bool = False,
        rank: int = 0,
        held: Iterable[str] = (),
    ) -> tuple[Note, ...]:
        """The definitions of the names on one side only, or of `everything`, and so on in turn.

        That goes first which brings up most of the other such names, and so spares their turn.
        """
        chosen: list[Note] = []
        sides, done = (set(left), set(right)), set(held)
        while len(chosen) < MAX_DEFINITIONS:
            lone = sides[0] ^ sides[1]
            options = [
                note
                for name in sorted((sides[0] | sides[1] if everything else lone) - done)
                for note in self._definitions(name, chosen, rank)
                if name in lone or not note.is_value or forms.has_matrix(note.naming.body)
                if name in self.left ^ self.right or not self._is_model(note)
                if not self.is_weak(note) or self._fits(note, sides[0] | sides[1], chosen)
            ]
            if not options:
                break
            name = max(
                options, key=lambda note: (len(note.names & lone), note.position)
            ).naming.name
            done.add(name)
            for note in options:
                if note.naming.name == name:
                    chosen.append(note)
                    for side in sides:
                        side |= note.names if name in side else set()
        return tuple(sorted(chosen, key=lambda note: (note.position, note.naming.key)))

    def _definitions(self, name: str, chosen: Sequence[Note] = (), rank: int = 0) -> list[Note]:
        """A definition for each use of the name (x, x_i, x_1) that closes no circle."""
        if name not in self._known:
            cited = [n for n in self.memory.cited(self.link) if isinstance(n.said, Naming)]
            notes = [note for note in reversed(cited) if note.naming.name == name]
            self._known[name] = list(
                dict.fromkeys(notes + self.memory.definitions(name, self.link))
            )
        uses: dict[str, list[Note]] = {}
        for note in self._known[name]:
            if self.link.differentiates and self._is_solution(note):
                continue
            if not self._is_own(note) and name not in _reach(note.names, chosen):
                uses.setdefault(note.naming.key, []).append(note)
        return [notes[min(rank, len(notes) - 1)] for notes in uses.values()]

    def _is_solution(self, note: Note) -> bool:
        """Whether it solves for an unknown. Under a derivative that unknown is free again."""
        return note.link is not None and note.link.first in self.memory.solutions

    def _is_model(self, note: Note) -> bool:
        """Whether it reads y = Xβ + ε, with noise. A derivative by β takes that y for data."""
        kinds = (kind for name in sorted(note.names) for kind in self.memory.kinds(name, self.link))
        return self.link.differentiates and any(isinstance(kind.said, Random) for kind in kinds)

    def _fits(self, note: Note, names: Set[str], chosen: Iterable[Note]) -> bool:
        """Whether an old definition is about the symbols at hand, and not about another example."""
        naming = note.naming
        users = (other for other in chosen if naming.name in other.names)
        if any(abs(other.line.time - note.line.time) <= VALUE for other in users):
            return True
        if naming.parameters or (
            self.link.differentiates and naming.name in self.left - self.right
        ):
            return True
        return 3 * len(note.names - names) <= len(note.names) and not naming.key[-1].isdigit()

    def _is_own(self, note: Note) -> bool:
        """Whether the note comes from the very chain that is being judged."""
        return note.link is not None and note.link.first is self.link.first

    @cached_property
    def _recalled(self) -> list[Note]:
        names = _reach(self.names, self.all_definitions)
        return [
            note
            for note in self.memory.equations(names, self.link)
            if not self._is_own(note) or self._is_recurrence(note)
        ]

    @cached_property
    def formulas(self) -> tuple[Note, ...]:
        """The latest formula of each quantity, such as Var(y), that stands on one side only."""
        found: dict[s.Syntax, Note] = {}
        sides = self.link.chain.sides
        for note in self._recalled:
            old, new = note.chain.sides
            if old not in found and forms.is_quantity(old) and not forms.is_zero(new):
                left, right = (forms.rewritten(side, old, new) != side for side in sides)
                if left != right:
                    found[old] = note
        return tuple(islice(found.values(), MAX_EQUATIONS))

    @cached_property
    def equations(self) -> tuple[Note, ...]:
        """The earlier equations that the relation may follow from, likeliest first."""
        reached = _reach(self.names, self.all_definitions)

        def is_about(note: Note) -> bool:
            """Whether the relation has all the symbols of one of its sides, and of the other but one."""
            sides = [self.memory.names(side) - self.memory.counters for side in note.chain.sides]
            return (
                any(side and side <= reached for side in sides)
                and len(set().union(*sides) - reached) <= 1
            )

        def bears(note: Note) -> bool:
            if self.is_drawn_from(note):
                return True
            if not self.link.is_equation or self._is_definition(note):
                return False
            if self.link.is_inner:
                is_lemma = not isinstance(note.chain.sides[0], s.Terms) or forms.is_zero(
                    note.chain.sides[1]
                )
                is_needed = _is_constraint(note) or (
                    is_lemma and note.names & (self.left ^ self.right)
                )
                return self._is_recurrence(note) or (bool(is_needed) and is_about(note))
            if self.naming and self.naming.name not in note.names:
                return False
            if note.age(self.link) > (
                VALUE if self.link.line.tone is Tone.CONCLUDES else SUPPOSITION
            ):
                return is_about(note) and not self.naming and _is_constraint(note)
            return len(note.names & reached) >= MIN_OVERLAP * min(len(note.names), len(self.names))

        cited = [note for note in self.memory.cited(self.link) if isinstance(note.said, Fact)]
        notes = [note for note in cited if note.names & reached] + list(
            filter(bears, self._recalled)
        )
        useful = (note for note in dict.fromkeys(notes) if note.link not in self.memory.identities)
        return tuple(islice(useful, MAX_EQUATIONS))

    def _is_recurrence(self, note: Note) -> bool:
        """Whether it gives v_t from v_{t−1}, which a later step may unroll."""
        left, right = note.chain.sides
        name = latex.name_of(left, self.memory.scope)
        is_stated = note.link is None or note.link.previous is None
        return is_stated and name in self.names and name in self.memory.names(right)

    def _is_definition(self, note: Note) -> bool:
        """Whether an equation only gives one more formula for a function that has a definition."""
        name = latex.name_of(note.chain.sides[0], self.memory.scope)
        return bool(name) and any(
            n.naming.name == name and n.naming.parameters for n in self.all_definitions
        )

    def is_drawn_from(self, note: Note) -> bool:
        """Whether an arrow or a "hence" ties the relation to the one just before it."""
        link = self.link
        if link.is_inner or note.position != link.number or note.age(link) > SUPPOSITION:
            return False
        return link.line.tone is Tone.CONCLUDES and not (self.naming and self.naming.parameters)

    def readings(
        self, attempt: Attempt, chain: s.Chain | None = None, budget: Budget | None = None
    ) -> Iterator[Reading]:
        """The readings of the relation, or of a variant of it."""
        chain = chain or self.link.chain
        left, right = self._sides(chain, attempt.formulas)
        found = latex.readings(
            s.relate(left, chain.signs[0], right), self.scope(attempt), budget=budget
        )
        return islice(
            found, MAX_READINGS // 3 if attempt.equations or self.is_costly else MAX_READINGS
        )

    def unknowns(self, attempt: Attempt) -> tuple[frozenset[str], frozenset[str]]:
        """The symbols that are left on each side once the attempt's definitions are put in."""
        left, right = self._sides(self.link.chain, attempt.formulas)
        return self.unknowns_in(attempt, left), self.unknowns_in(attempt, right)

    def unknowns_in(self, attempt: Attempt, *nodes: s.Syntax) -> frozenset[str]:
        """Sizes and indices do not count."""
        names = _reach(frozenset().union(*map(self.memory.names, nodes)), attempt.definitions)
        namings = [note.naming for note in attempt.definitions]
        parameters = {
            name for one in namings for p in one.parameters for name in self.memory.names(p)
        }
        return (
            names - {one.name for one in namings} - (parameters - self.names) - self.memory.counters
        )

    def _sides(self, chain: s.Chain, formulas: Iterable[Note]) -> tuple[s.Syntax, ...]:
        sides = chain.sides
        for note in formulas:
            sides = forms.rewritten(sides, *note.chain.sides)
        return sides

    def scope(self, attempt: Attempt) -> latex.Scope:
        if attempt not in self._scopes:
            scope = self._scopes[attempt] = self.memory.scope.copy()
            names = sorted(self.names.union(*(note.names for note in attempt.notes)))
            facts = {note: None for name in names for note in self.memory.facts(name, self.link)}
            usable = [note for note in facts if note.names <= set(names) and not self._is_own(note)]
            kinds = [note for name in names for note in self._kinds(name, attempt)]
            for note in (*kinds, *attempt.definitions, *usable[:MAX_FACTS], *attempt.equations):
                scope.add(note.said)
            for name in names:
                if any(note.naming.parameters for note in self._definitions(name)):
                    scope.functions.add(name)
        return self._scopes[attempt]

    def _kinds(self, name: str, attempt: Attempt) -> Iterator[Note]:
        """One note of each kind. "A matrix" does not shadow "an n × m matrix"."""
        is_defined = any(note.naming.key == name for note in attempt.definitions)
        old_shapes = attempt.old_shapes and not is_defined
        found: dict[object, Note] = {}
        notes = self.memory.kinds(name, self.link)
        shapes = {
            (n.said.key, n.said.sizes)
            for n in notes
            if isinstance(n.said, Declaration) and not self.is_weak(n)
        }
        is_contested = len(shapes) > len({key for key, _ in shapes})
        for note in notes:
            if (
                isinstance(note.said, Declaration)
                and not old_shapes
                and (is_contested or self.is_weak(note))
            ):
                continue
            kind = note.said.key if isinstance(note.said, Declaration) else type(note.said)
            first = found.setdefault(kind, note)
            match first.said, note.said:
                case Declaration(sizes=vague), Declaration(sizes=sizes) if None in vague:
                    if sizes and None not in sizes and note.age(self.link) <= FRESH:
                        found[kind] = note
        yield from found.values()

    def is_loose(self, attempt: Attempt) -> bool:
        """Whether a function's formula holds in one case only, or lacks its parameters: L(W) = w²."""
        for note in attempt.definitions:
            letters = _letters(*note.naming.parameters)
            bodies = (other.naming.body for other in attempt.definitions)
            if letters and (note.line.is_one_case or letters.isdisjoint(_letters(*bodies))):
                return True
        return False

    def has_old_shapes(self, attempt: Attempt) -> bool:
        shapes = self.scope(attempt).shapes
        return bool(shapes) and shapes != self.scope(replace(attempt, old_shapes=False)).shapes

    def is_weak(self, note: Note) -> bool:
        """Whether the note may well be about another example, or be a loose word."""
        if isinstance(note.said, Declaration):
            sizes = [size for size in note.said.sizes if size is not None]
            names = sorted(name for size in sizes for name in self.memory.names(size))
            # A size that has been given a value may be 1.
            if len(sizes) < len(note.said.sizes) or any(map(self._definitions, names)):
                return True
        return note.age(self.link) > FRESH and note not in self.memory.cited(self.link)


def _reach(names: Iterable[str], definitions: Sequence[Note]) -> frozenset[str]:
    """The names, and all that their definitions mention in turn."""
    reached = frozenset(names)
    while True:
        more = reached.union(*(note.names for note in definitions if note.naming.name in reached))
        if more == reached:
            return reached
        reached = more


def _letters(*nodes: s.Syntax) -> set[str]:
    return {part.text for node in nodes for part in s.walk(node) if isinstance(part, s.Letter)}


def _is_constraint(note: Note) -> bool:
    """Whether an equation is as short as WᵀW = I, of the kind that is used without a word."""
    return len(note.names) <= 3
