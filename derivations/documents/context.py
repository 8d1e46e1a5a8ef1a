"""The few things, of all that a document has said, with which one relation is tried.

An author calls on as little as will do, and so do the attempts: first the definitions of what
stands on one side only, then all of them, then earlier equations, then shadowed definitions.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import islice

from derivations import latex
from derivations.documents import forms
from derivations.documents.definitions import Definitions, reach
from derivations.documents.links import Link, Side
from derivations.documents.memory import FRESH, SUPPOSITION, Memory, Note, is_power
from derivations.documents.premises import Premises
from derivations.latex import Declaration, Dependence, Naming, Reading
from derivations.latex import syntax as s
from derivations.verdicts import decide

MAX_FACTS, MAX_READINGS, MAX_COSTLY_READINGS = 8, 6, 2


@dataclass(frozen=True)
class Attempt:
    """What a relation is tried with. `formulas` are equations put in for their left sides.

    A `shallow` attempt takes for constant some symbols that have definitions.
    """

    definitions: tuple[Note, ...] = ()
    equations: tuple[Note, ...] = ()
    formulas: tuple[Note, ...] = ()
    old_shapes: bool = True
    conditions: bool = True
    shallow: bool = False

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.definitions + self.formulas + self.equations


class Context:
    """A link, and the names on its `left` and `right`."""

    def __init__(self, memory: Memory, link: Link) -> None:
        self.memory, self.link = memory, link
        self.definitions = Definitions(memory, link)
        self.left, self.right = self.definitions.left, self.definitions.right
        self.names = self.left | self.right
        self._scopes: dict[Attempt, latex.Scope] = {}
        self.decide = cache(decide)  # Different attempts often come to one claim.

    @cached_property
    def naming(self) -> Naming | None:
        """The definition that the relation may be. P² = … is none where P has one."""
        naming = self.memory.naming(*self.link.chain.sides) if self.link.is_equation else None
        if (
            naming
            and is_power(naming.name)
            and any(map(self.definitions.of, self.left - {naming.name}))
        ):
            return None
        return naming

    @cached_property
    def premises(self) -> Premises:
        return Premises(self.definitions, self.naming)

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
        if link.previous or not isinstance(link.left.node, s.Letter) or self.definitions.all:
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
        notes = self.definitions.of(name)
        keys = [note.naming.key for note in notes if self.naming or not note.is_value]
        is_defined = any(self.naming.key.startswith(key) for key in keys) if self.naming else keys
        return not (is_defined or self.premises.equations or self.premises.formulas)

    def attempts(self) -> Iterator[Attempt]:
        seen: set[Attempt] = set()
        for attempt in self._attempts():
            if attempt not in seen:
                seen.add(attempt)
                yield attempt

    def _attempts(self) -> Iterator[Attempt]:
        needed = Attempt(self.definitions.between(self.left, self.right))
        yield needed
        if formulas := self.premises.formulas:
            left, right = map(self.memory.names, self._sides(self.link.chain, formulas))
            yield Attempt(self.definitions.between(left, right), formulas=formulas)
        yield Attempt(self.definitions.all)
        yield from self._consequences()
        if formulas:
            yield Attempt(self.definitions.between(left, right, everything=True), formulas=formulas)
        for rank in (1, 2):
            yield Attempt(self.definitions.between(self.left, self.right, rank=rank))
        direct = tuple(note for note in needed.definitions if note.naming.name in self.names)
        if direct != needed.definitions:
            yield Attempt(direct, shallow=self.link.differentiates)

    def _consequences(self) -> Iterator[Attempt]:
        """An equation most often follows from the one just before it."""
        if not (group := self.premises.equations) or (
            self.is_costly and not self.premises.is_drawn_from(group[0])
        ):
            return
        # A name that is solved for is an unknown, whatever it stood for before.
        held = {self.naming.name} if self.naming else set()
        if any(note.link and note.link.differentiates for note in group):
            solutions = filter(self.definitions.is_solution, self.definitions.all)
            held |= self.names & {note.naming.name for note in solutions}
        if self.link.is_inner:
            yield Attempt(self.definitions.between(self.left, self.right), group)
        else:
            yield Attempt(
                self.definitions.between(group[0].names, self.names, held=held), group[:1]
            )
        group = tuple(note for note in group if note.link not in self.memory.faulty) or group
        names = frozenset().union(*(note.names for note in group))
        yield Attempt(
            self.definitions.between(names, self.names, everything=True, held=held), group
        )

    def readings(
        self, attempt: Attempt, chain: s.Chain | None = None, most: int = MAX_READINGS
    ) -> Iterator[Reading]:
        """The readings of the relation, or of a variant of it."""
        chain = self.rewritten(attempt, chain or self.link.chain)
        found = latex.readings(chain, self.scope(attempt), most=most)
        return islice(found, MAX_COSTLY_READINGS if attempt.equations or self.is_costly else None)

    def rewritten(self, attempt: Attempt, chain: s.Chain) -> s.Chain:
        """A relation with the attempt's formulas put in."""
        left, right = self._sides(chain, attempt.formulas)
        return s.relate(left, chain.signs[0], right)

    def unknowns(self, attempt: Attempt) -> tuple[frozenset[str], frozenset[str]]:
        """The symbols that are left on each side once the attempt's definitions are put in."""
        left, right = self._sides(self.link.chain, attempt.formulas)
        return self.unknowns_in(attempt, left), self.unknowns_in(attempt, right)

    def unknowns_in(self, attempt: Attempt, *nodes: s.Syntax) -> frozenset[str]:
        """Sizes, indices and constants do not count."""
        names = reach(frozenset().union(*map(self.memory.names, nodes)), attempt.definitions)
        namings = [note.naming for note in attempt.definitions]
        parameters = {
            name for one in namings for p in one.parameters for name in self.memory.names(p)
        }
        return (
            names - {one.name for one in namings} - (parameters - self.names) - self.memory.counters
        )

    def is_far_fetched(self, attempt: Attempt) -> bool:
        """Whether it leaves letters on the sides that nothing in it is likely to take out."""
        left, right = map(self.memory.letters, self.unknowns(attempt))
        if attempt.equations:
            told = self.unknowns_in(attempt, *(note.chain for note in attempt.equations))
            return not left ^ right <= self.memory.letters(told)
        return bool(left - right and right - left)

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
            usable = [
                note for note in facts if note.names <= set(names) and not note.is_from(self.link)
            ]
            kinds = [note for name in names for note in self._kinds(name, attempt)]
            for note in (
                *kinds,
                *attempt.definitions,
                *usable[: MAX_FACTS * attempt.conditions],
                *attempt.equations,
            ):
                scope.add(note.said)
            for name in names:
                if any(note.naming.parameters for note in self.definitions.of(name)):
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
            if isinstance(n.said, Declaration) and not self.definitions.is_weak(n)
        }
        is_contested = len(shapes) > len({key for key, _ in shapes})
        for note in notes:
            if (
                isinstance(note.said, Declaration)
                and not old_shapes
                and (is_contested or self.definitions.is_weak(note))
            ):
                continue
            kind = note.said.key if isinstance(note.said, Declaration) else type(note.said)
            first = found.setdefault(kind, note)
            match first.said, note.said:
                case Declaration(sizes=vague), Declaration(sizes=sizes) if None in vague:
                    if (
                        len(sizes) >= len(vague)
                        and None not in sizes
                        and note.age(self.link) <= FRESH
                    ):
                        found[kind] = note
        yield from found.values()

    def restates(self, attempt: Attempt) -> bool:
        """Whether the right side may spell out a definition anew, as in ∂L/∂w = ∂(…)/∂w."""
        spells_out = self.naming or forms.differentiates(self.link.right.node)
        is_solved = bool(attempt.equations or attempt.formulas) or not attempt.definitions
        return bool(spells_out) and not (self.link.is_inner or is_solved)

    def is_loose(self, attempt: Attempt) -> bool:
        """Whether a definition is for one case only, lacks its parameters, or is put into Δg."""
        for note in attempt.definitions:
            if _letters(note.naming.left) & forms.increments(self.link.chain):
                return True
            letters = _letters(*note.naming.parameters)
            bodies = (other.naming.body for other in attempt.definitions)
            if letters and (note.line.is_one_case or letters.isdisjoint(_letters(*bodies))):
                return True
        return False

    def is_dated(self, attempt: Attempt) -> bool:
        """Whether it draws on something that may well belong to another example."""
        return any(map(self.definitions.is_weak, attempt.notes))

    def supposes_value(self, attempt: Attempt) -> bool:
        """Whether it puts in a value from an "if y = 0", which the text may have left behind."""
        supposed = (note for note in attempt.definitions if note.lifetime <= SUPPOSITION)
        return not all(forms.has_matrix(note.naming.body) for note in supposed)

    def has_old_shapes(self, attempt: Attempt) -> bool:
        shapes = self.scope(attempt).shapes
        return bool(shapes) and shapes != self.scope(replace(attempt, old_shapes=False)).shapes


def _letters(*nodes: s.Syntax) -> set[str]:
    return {letter.text for letter in forms.letters(*nodes)}
