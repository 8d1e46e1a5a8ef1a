"""A failing relation with one side edited, in search of a fix.

Nearly all edits are wrong, so each meets the cheapest test first: its place, then a sketch of it at
the counterexample. Only those that pass are read in full and put to `verdicts`.
"""

from __future__ import annotations

from collections.abc import Iterator, Set
from contextlib import suppress
from functools import cached_property
from itertools import islice

from derivations import latex
from derivations import terms as t
from derivations.documents import forms
from derivations.documents.context import Context
from derivations.documents.links import Side
from derivations.documents.trial import Outcome
from derivations.latex import Edit
from derivations.latex import syntax as s
from derivations.verdicts import Fix, find_fix, recompute

# So many edits are looked at, and of those so many are read in full.
MAX_EDITS, MAX_READ = 500, 12
# A part of this many nodes was copied with care.
MIN_COPIED = 7


class Variants:
    """A fix has to bring in or take out each of the `lonely` names."""

    def __init__(self, context: Context, outcome: Outcome, side: Side, lonely: Set[str]) -> None:
        link = context.link
        self.context, self.outcome, self.attempt = context, outcome, outcome.attempt
        self.side, self.lonely, self.macros = side, lonely, side.formula.macros
        # Edits see both sides, where a lost symbol is found.
        left, right = (_source(each, self.macros) for each in (link.left, link.right))
        self.text = f"{left} = {right}"
        self.span = (0, len(left)) if side is link.left else (len(left) + 3, len(self.text))
        self.tries, self.reads = 0, MAX_READ

    def recomputed(self) -> Fix | None:
        return recompute(self.text, *self.span, self._claims)

    def edited(self, tries: int, kinds: Set[str]) -> Fix | None:
        self.tries = tries
        if len(self._sides) != 2:
            return None
        edits = islice(latex.slips(self.text, *self.span, self.macros, kinds), MAX_EDITS)
        return find_fix(self.text, *self.span, self._claims, self._screened(edits))

    @cached_property
    def _sides(self) -> tuple[s.Syntax, ...]:
        """The sides, with spans in `text`."""
        statements = latex.parse(self.text, self.macros).statements
        return tuple(side for statement in statements for side in statement.chain.sides)

    @property
    def _own(self) -> s.Syntax:
        return self._sides[self.side is self.context.link.right]

    def _screened(self, edits: Iterator[Edit]) -> Iterator[Edit]:
        splicer = latex.Splicer(self._own, self.text, self.macros)
        for edit in filter(self._is_well_placed, edits):
            with suppress(t.DerivationsError):
                if (node := splicer.edited(edit)) and self._moves_lonely(node):
                    self.tries -= 1
                    chain = self._chain(node)
                    if not self._still_fails(chain) and not self._is_variation(chain):
                        self.reads -= 1
                        yield edit
            if not (self.tries and self.reads):
                return

    def _chain(self, node: s.Syntax) -> s.Chain:
        link = self.context.link
        left, right = (node, link.right.node) if self.side is link.left else (link.left.node, node)
        return s.relate(left, link.sign, right)

    def _claims(self, edited: str) -> Iterator[t.Claim]:
        start, end = self.span[0], self.span[1] + len(edited) - len(self.text)
        if node := latex.parse_side(edited[start:end], self.macros):
            yield next(self.context.readings(self.attempt, self._chain(node), most=1)).claim

    def _is_well_placed(self, edit: Edit) -> bool:
        """Whether an edit leaves what was copied alone, and touches each lonely symbol."""
        old, new = self.text[edit.start : edit.end], edit.replacement
        for start, end in self._copied:
            if start < edit.end and edit.start < end and self.text[start:end] not in new:
                return False
        return all(
            any(old.count(text) != new.count(text) for text in spellings)
            for spellings in self._lonely_spellings
        )

    @cached_property
    def _copied(self) -> list[s.Span]:
        """The large brackets and fractions that the line before has too, and this side once."""
        link = self.context.link
        other = link.right if self.side is link.left else link.left
        before = [other.node, *(note.link.right.node for note in self.attempt.notes if note.link)]
        known = {part for node in before for part in _large_parts(node)}
        own = list(_large_parts(self._own))
        return [part.span for part in own if part in known and own.count(part) == 1]

    @cached_property
    def _lonely_spellings(self) -> list[set[str]]:
        scope = self.context.memory.scope
        uses = [use for side in self._sides for use in latex.mentions(side, scope)]
        parts = (
            [part for use in uses if use.name == name for part in (use.letter, use.label) if part]
            for name in self.lonely
        )
        return [{self.text[slice(*part.span)] for part in some} for some in parts if some]

    def _moves_lonely(self, node: s.Syntax) -> bool:
        names = self.context.memory.names
        return not self.lonely or self.lonely <= names(node) ^ names(self.side.node)

    @cached_property
    def _sketcher(self) -> latex.Sketcher | None:
        """None unless the relation has a counterexample in the reading that sketches start from."""
        if self.outcome.unfolded:
            with suppress(t.DerivationsError):
                chain = self.context.rewritten(self.attempt, self._chain(self._own))
                sketcher = latex.Sketcher(chain, self.context.scope(self.attempt))
                return sketcher if sketcher.claim == self.outcome.result.claim else None
        return None

    def _still_fails(self, chain: s.Chain) -> bool:
        example, sketcher = self.outcome.result.counterexample, self._sketcher
        claim = sketcher and sketcher.sketch(self.context.rewritten(self.attempt, chain))
        return bool(claim and example and example.refutes(t.unfold(claim).statement))

    def _is_variation(self, edited: s.Chain) -> bool:
        """Whether an edit only undoes the author's change of subject.

        It does if it gives an earlier line letter for letter (x + y = 1, then x − y = 1),
        or removes a symbol that the other side lacks, which the author may have put in on purpose.
        """
        context, notes = self.context, self.attempt.notes
        link, names = context.link, context.memory.names
        if not link.is_inner and not forms.asks_for_value(link.left.node):
            for note in notes:
                if note.link and {*edited.sides} <= {note.link.origin, *note.link.chain.sides}:
                    return True
        if _only_restyles(link.chain, edited):
            return True
        if context.naming and not link.is_inner and context.naming.name in names(edited.sides[1]):
            return True
        known = frozenset().union(*(note.names for note in notes))
        lone = (context.left ^ context.right) - known
        return bool(lone - names(edited)) and not link.differentiates


def _only_restyles(old: s.Syntax, new: s.Syntax) -> bool:
    """Whether an edit changes a font and no letter. Fonts drift, even within one formula."""
    before, after = forms.letters(old), forms.letters(new)
    plain = [[(letter.text, letter.accents) for letter in some] for some in (before, after)]
    return before != after and plain[0] == plain[1]


def _large_parts(node: s.Syntax) -> Iterator[s.Syntax]:
    fenced = (part for part in s.walk(node) if isinstance(part, s.Bracket | s.Command))
    return (part for part in fenced if len(list(islice(s.walk(part), MIN_COPIED))) == MIN_COPIED)


def _source(side: Side, macros: latex.Macros) -> str:
    """A side in the author's own words, unless it reads otherwise when cut out of its formula."""
    text = side.formula.text[slice(*side.node.span)]
    return text if latex.parse_side(text, macros) == side.node else latex.to_source(side.node)
