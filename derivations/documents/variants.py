"""A failing relation with one side edited, in search of a fix.

Nearly all edits are wrong, so each meets the cheapest test first: its place, then a sketch of it at
the counterexample. Only those that pass are read in full and put to `verdicts`.
"""

from __future__ import annotations

from collections.abc import Iterator, Set
from contextlib import suppress
from functools import cached_property, partial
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
MAX_EDITS, MAX_READ = 500, 6
# A part of this many nodes was copied with care.
MIN_COPIED = 7
LEFT, RIGHT = 0, 1


class Variants:
    """A fix has to bring in or take out each of the `lonely` names."""

    def __init__(self, context: Context, outcome: Outcome, lonely: Set[str]) -> None:
        link = context.link
        self.context, self.outcome, self.attempt = context, outcome, outcome.attempt
        self.lonely, self.macros = lonely, link.line.formula.macros
        # Edits see both sides, where a lost symbol is found.
        left, right = (_source(side, self.macros) for side in (link.left, link.right))
        self.text = f"{left} = {right}"
        self.spans = (0, len(left)), (len(left) + 3, len(self.text))
        statements = latex.parse(self.text, self.macros).statements
        self.sides = [side for statement in statements for side in statement.chain.sides]

    def recomputed(self) -> Fix | None:
        return recompute(self.text, *self.spans[RIGHT], partial(self._claims, RIGHT))

    def edited(self, at: int, tries: int, kinds: Set[str]) -> Fix | None:
        """A fix of the side `at`, among the likeliest edits of some kinds."""
        if len(self.sides) != 2:
            return None
        edits = islice(latex.slips(self.text, *self.spans[at], self.macros, kinds), MAX_EDITS)
        tried = islice(self._parsed(at, edits), tries)
        return find_fix(self.text, *self.spans[at], partial(self._claims, at), self._likely(tried))

    def _parsed(self, at: int, edits: Iterator[Edit]) -> Iterator[tuple[Edit, s.Chain]]:
        """The edits that leave what was copied alone and move each lonely symbol."""
        side, names = self.sides[at], self.context.memory.names
        splicer, copied = latex.Splicer(side, self.text, self.macros), self._copied(at)
        for edit in edits:
            if any(self._alters(edit, span) for span in copied) or not self._touches_lonely(edit):
                continue
            with suppress(t.DerivationsError):
                node = splicer.edited(edit)
                if node and (not self.lonely or self.lonely <= names(node) ^ names(side)):
                    yield edit, self._chain(at, node)

    def _chain(self, at: int, node: s.Syntax) -> s.Chain:
        left, right = (self.sides[LEFT], node) if at == RIGHT else (node, self.sides[RIGHT])
        return s.relate(left, self.context.link.sign, right)

    def _claims(self, at: int, edited: str) -> Iterator[t.Claim]:
        start, end = self.spans[at][0], self.spans[at][1] + len(edited) - len(self.text)
        node = latex.parse_side(edited[start:end], self.macros)
        if node and len(self.sides) == 2:
            yield next(self.context.readings(self.attempt, self._chain(at, node), most=1)).claim

    def _copied(self, at: int) -> list[s.Span]:
        """The large brackets and fractions that the line before has too, and this side once."""
        earlier = (note.link.right.node for note in self.attempt.notes if note.link)
        known = {part for node in (self.sides[1 - at], *earlier) for part in _large_parts(node)}
        own = list(_large_parts(self.sides[at]))
        return [part.span for part in own if part in known and own.count(part) == 1]

    def _alters(self, edit: Edit, span: s.Span) -> bool:
        overlaps = span.start < edit.end and edit.start < span.end
        return overlaps and self.text[slice(*span)] not in edit.replacement

    def _touches_lonely(self, edit: Edit) -> bool:
        old, new = self.text[edit.start : edit.end], edit.replacement
        return all(
            any(old.count(text) != new.count(text) for text in spellings)
            for spellings in self._lonely_spellings
        )

    @cached_property
    def _lonely_spellings(self) -> list[set[str]]:
        scope = self.context.memory.scope
        uses = [use for side in self.sides for use in latex.mentions(side, scope)]
        parts = (
            [part for use in uses if use.name == name for part in (use.letter, use.label) if part]
            for name in self.lonely
        )
        return [{self.text[slice(*part.span)] for part in some} for some in parts if some]

    @property
    def _sketcher(self) -> latex.Reading | None:
        return self.outcome.reading if self.outcome.unfolded else None

    def _likely(self, edits: Iterator[tuple[Edit, s.Chain]]) -> Iterator[Edit]:
        """A few of the edits whose sketch passes, and a few of those that have none."""
        left = {True: MAX_READ, None: MAX_READ if self._sketcher else 2 * MAX_READ, False: 0}
        for edit, chain in edits:
            with suppress(t.DerivationsError):
                if left[passes := self._passes(chain)] and not self._is_variation(chain):
                    left[passes] -= 1
                    yield edit
            if not left[True if self._sketcher else None]:
                return

    def _passes(self, chain: s.Chain) -> bool | None:
        example, sketcher = self.outcome.result.counterexample, self._sketcher
        claim = sketcher and sketcher.variant(self.context.rewritten(self.attempt, chain))
        return not example.refutes(t.unfold(claim).statement) if claim and example else None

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
