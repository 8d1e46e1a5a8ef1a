"""The search for one small edit that makes a failing relation provable.

Nearly all edits are wrong, so each meets the cheapest test first: its place, then its value at the
counterexample. Only those that pass are read in full and put to `verdicts`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import islice, takewhile
from math import inf

from derivations import latex
from derivations import terms as t
from derivations.documents import forms
from derivations.documents.judging.cases import Ground
from derivations.documents.judging.roles import Role
from derivations.documents.judging.solved_slots import solutions
from derivations.documents.judging.stated_laws import with_formulas
from derivations.documents.judging.trials import FEW_TRIES, Trial, Trier, vanishes
from derivations.latex import Edit, Fact, Naming
from derivations.latex import syntax as s
from derivations.terms.chance import Prob, has_any
from derivations.terms.records import cached_property
from derivations.verdicts import Fix, find_fix, is_provable, recompute

FEW_EDITS, MANY_EDITS, LEFT_EDITS = 12, 40, 4
# Where only a near miss is lacking for an alarm, the search is so many times longer.
CLOSE_CALL = 3
# So many edits are listed, so many of those are parsed, and so many are read in full.
MAX_LISTED, MAX_EDITS, MAX_READ = 600, 200, 5
# A misfit weeds out no edit, and nor does a counterexample to a claim that was rewritten.
MAX_UNWEEDED = 12
# The left side was copied from the line before, so only the likeliest slips are sought there.
MAX_LEFT_COST = 3.5
# An edit costs as much as the step is long, so a long step gets fewer.
MAX_SEARCH_WEIGHT = 5_000
# A part of this many nodes was copied with care.
MIN_COPIED = 7
MAX_PLACES = 4
LEFT, RIGHT, SIGN = 0, 1, 2
_LETTERS = re.compile(r"\\[a-zA-Z]+|[^\W\d_]")
# These change no shape, so they could mend a misfit only by accident.
_SHAPELESS = {"sign", "exponent", "number", "limit"}
# These may be right, and still divide by a zero of the counterexample.
_DIVIDING = {"inverse", "order"}
# After ∝ or ≈, a constant or a small term may come and go.
_INEXACT = {"factor", "number", "term"}
# Where the shapes are only guessed, many other edits would make them fit.
_TURNS = {"transpose", "order"}


@dataclass(frozen=True)
class NearMiss:
    """The relation is proved once its `side` is edited, which may be the `SIGN` between them."""

    side: int
    fix: Fix


class Search:
    """The edits of one failing trial, up to a cost. A fix has to move each `lonely` name."""

    def __init__(self, trier: Trier, trial: Trial, lonely: Set[str], max_cost: float = inf) -> None:
        self.trier, self.case, self.trial, self.max_cost = trier, trier.case, trial, max_cost
        self.scope, self.macros = self.case.scope(trial.known), self.case.macros
        left, right = self.case.texts
        sign = latex.to_source(
            s.relate(s.Empty(s.Span(0, 0)), self.case.chain.signs[0], s.Empty(s.Span(0, 0)))
        ).strip()
        self.text = f"{left} {sign} {right}"
        start = len(self.text) - len(right)
        self.spans = (0, len(left)), (start, len(self.text)), (len(left), start)
        statements = latex.parse(self.text, self.macros).statements
        self.sides = [side for statement in statements for side in statement.chain.sides]
        self.lonely = lonely & self._names(self.case.chain)
        # One that stands only in a definition moves with the name of any.
        named = (k.said.name for k in trial.used if isinstance(k.said, Naming))
        hidden = [*lonely, *named] if self.lonely != lonely else []
        self._hidden = {*_LETTERS.findall(" ".join(hidden))}
        self._prepared: dict[int, tuple[latex.Splicer, list[s.Span], list[s.Span]]] = {}

    def recomputed(self) -> NearMiss | None:
        """The right digits of a wrong result."""
        fix = recompute(self.text, *self.spans[RIGHT], partial(self._claims, RIGHT))
        return NearMiss(RIGHT, fix) if fix else None

    def with_value(self, value: str) -> NearMiss | None:
        """The number that the left side comes to, as a decimal if the author wrote one."""
        if not value or self.case.chain.signs[0].kind != "=":
            return None
        number, (start, end) = Fraction(value), self.spans[RIGHT]
        is_short = 10**MAX_PLACES % number.denominator == 0
        if "/" in value and is_short and "." in self.text[start:end]:
            value = str(float(number))
        value = re.sub(r"(\d+)/(\d+)", r"\\frac{\1}{\2}", value)
        edits = [Edit("number", start, end, value)]
        fix = find_fix(self.text, start, end, partial(self._claims, RIGHT), edits)
        return NearMiss(RIGHT, fix) if fix else None

    def near_miss(self, *, is_wide: bool, is_close_call: bool = False) -> NearMiss | None:
        """A slip is likelier on the right, which is the side that the author worked out."""
        refuted, count, kinds = self.trial.refuted, FEW_EDITS, latex.KINDS
        if refuted and forms.is_inequality(self.case.chain) and (fix := self._reversed()):
            return NearMiss(SIGN, fix)
        if "after a ratio" in self.case.signs:
            kinds -= _INEXACT
        if self.trial.is_series:  # Any series is right without the term that is in doubt.
            kinds -= {"term"}
        if refuted is None:
            kinds = kinds & _TURNS if self.trial.is_misshapen else kinds - _SHAPELESS
        elif is_wide:
            count = max(count, min(MANY_EDITS, MAX_SEARCH_WEIGHT // refuted.statement.weight))
            count *= CLOSE_CALL if is_close_call else 1
        is_name = forms.is_atom(self.case.chain.sides[LEFT]) or self.case.role is Role.RESTATEMENT
        on_the_left = 0 if is_name else count if "zero side" in self.case.signs else LEFT_EDITS
        may_cancel = is_wide or "zero side" in self.case.signs or self.trier.is_costly
        searches = (
            (RIGHT, count, self._slips(RIGHT, kinds)),
            (RIGHT, FEW_EDITS * (is_wide and "number" in kinds), self._solved()),
            # Terms that vanish for a reason would also cancel with another sign.
            (LEFT, on_the_left, self._slips(LEFT, kinds if may_cancel else kinds - {"sign"})),
        )
        for side, tries, edits in searches:
            if tries and len(self.sides) == 2 and (fix := self._edited(side, tries, edits)):
                return NearMiss(side, fix) if self._says_something(fix) else None
        return None

    def _reversed(self) -> Fix | None:
        """Not where the text has compared the same two sides, as this is then the other case."""
        facts = (k.said for k in (*self.trial.known, *self.trial.way.extra))
        if any({*f.chain.sides} == {*self.sides} for f in facts if isinstance(f, Fact)):
            return None

        def claims(edited: str) -> Iterator[t.Claim]:
            return self._read(latex.parse(edited, self.macros).statements[0].chain)

        edits = latex.slips(self.text, *self.spans[SIGN], self.macros, {"sign"})
        return find_fix(self.text, *self.spans[SIGN], claims, edits)

    def _slips(self, at: int, kinds: Set[str]) -> Iterator[Edit]:
        models = [" = ".join(map(latex.to_source, sides)) for sides in self._earlier]
        is_costly = bool(self.trial.refuted) and not self._is_weeded
        span = self.spans[at]
        edits = latex.slips(self.text, *span, self.macros, kinds, models, weighs_all=is_costly)
        yield from islice(filter(self._touches_lonely, islice(edits, MAX_LISTED)), MAX_EDITS)

    def _solved(self) -> Iterator[Edit]:
        """Each number of the right side, changed to what makes the sides agree at the point."""
        example, refuted = self.trial.result.counterexample, self.trial.refuted
        if not (example and refuted and self._is_weeded and self.case.chain.signs[0].kind == "="):
            return
        symbols = t.free(refuted.statement)
        equations = [fact for fact in refuted.facts if getattr(fact, "sign", "") == "="]
        ends = self._values(self._chain(LEFT, self.sides[LEFT]))
        # Where the facts fix every symbol, some number makes any equation hold.
        if not ends or self.lonely or self.max_cost < inf or len(symbols) <= len(equations):
            return
        numbers = (part for part in t.walk(refuted.statement) if isinstance(part, t.Var))
        plain = {
            x.name: x for x in numbers if x.is_scalar and not x.indices and x.symbol in symbols
        }
        values = {name: value for name, x in plain.items() if (value := example.value(x))}
        for slot in islice(latex.slots(self.text, *self.spans[RIGHT], self.macros), MANY_EDITS):
            probe = filter(None, [slot.filled(Fraction(slot.value + 1))])
            for _, chain in self._parsed(RIGHT, probe):
                if further := self._values(chain):
                    found = solutions(slot.value, ends[RIGHT], further[RIGHT], ends[LEFT], values)
                    yield from filter(None, map(slot.filled, found))

    def _values(self, chain: s.Chain) -> tuple[float, float] | None:
        """The two sides at the counterexample."""
        with suppress(t.DerivationsError):
            relation, example = self._statement(chain), self.trial.result.counterexample
            if example and isinstance(relation, t.Relation):
                left, right = example.value(relation.left), example.value(relation.right)
                return None if left is None or right is None else (left, right)
        return None

    def _edited(self, at: int, tries: int, edits: Iterator[Edit]) -> Fix | None:
        limit = MAX_LEFT_COST if at == LEFT and "zero side" not in self.case.signs else inf
        limit = min(limit, self.max_cost)
        tried = islice(self._parsed(at, takewhile(lambda edit: edit.cost <= limit, edits)), tries)
        return find_fix(
            self.text, *self.spans[at], partial(self._claims, at), self._likely(tried, tries)
        )

    def _says_something(self, fix: Fix) -> bool:
        """Neither x − x = 0, nor x ≤ x, nor a side that is zero with either sign."""
        match fix.claim.statement:
            case t.Relation("<=" | ">=", left, right) if is_provable(
                replace(fix.claim, statement=t.equation(left, right), facts=())
            ):
                return False
        if "zero side" in self.case.signs:
            return not (self.trial.used and is_provable(t.Claim(fix.claim.statement)))
        return fix.edit.kind == "order" or not vanishes(fix.claim)

    def _names(self, node: s.Syntax) -> set[str]:
        return {use.name for use in latex.mentions(node, self.scope)}

    def _parsed(self, at: int, edits: Iterator[Edit]) -> Iterator[tuple[Edit, s.Chain]]:
        """The edits that leave what was copied alone and move each lonely symbol."""
        side = self.sides[at]
        if at not in self._prepared:
            splicer = latex.Splicer(side, self.text, self.macros)
            self._prepared[at] = splicer, self._copied(at), self._kept_terms(at)
        splicer, copied, kept = self._prepared[at]
        for edit in edits:
            if any(self._alters(edit, span) for span in copied):
                continue
            if any(start <= edit.start and edit.end <= end for start, end in kept):
                continue
            with suppress(t.DerivationsError):
                node = splicer.edited(edit)
                if node and (
                    not self.lonely or self.lonely <= self._names(node) ^ self._names(side)
                ):
                    yield edit, self._chain(at, node)

    def _chain(self, at: int, node: s.Syntax) -> s.Chain:
        left, right = (self.sides[LEFT], node) if at == RIGHT else (node, self.sides[RIGHT])
        return s.relate(left, self.case.chain.signs[0], right)

    def _with_formulas(self, chain: s.Chain) -> s.Chain:
        sides, way = chain.sides, self.trial.way
        for known in way.extra if way.ground is Ground.FORMULAS else ():
            assert isinstance(known.said, Fact)
            sides = forms.rewritten(sides, *known.said.chain.sides)
        return s.relate(sides[0], chain.signs[0], sides[1])

    def _claims(self, at: int, edited: str) -> Iterator[t.Claim]:
        start, end = self.spans[at][0], self.spans[at][1] + len(edited) - len(self.text)
        node = latex.parse_side(edited[start:end], self.macros)
        if node and len(self.sides) == 2:
            yield from self._read(self._chain(at, node))

    def _read(self, chain: s.Chain) -> Iterator[t.Claim]:
        chain, head = self._with_formulas(chain), self.case.head
        readings = latex.readings(chain, self.scope, head=head, only_meant=True, tries=FEW_TRIES)
        for reading in islice(readings, 2):
            yield self.trier.selected(self.trial, reading.claim)
            yield self.trier.selected(self.trial, reading.claim, everything=True)

    @cached_property
    def _earlier(self) -> list[tuple[s.Syntax, ...]]:
        """The sides of the lines that the trial draws on."""
        said = (known.said for known in self.trial.used)
        return [
            (each.left, each.body) if isinstance(each, Naming) else each.chain.sides
            for each in said
            if isinstance(each, (Naming, Fact))
        ]

    def _copied(self, at: int) -> list[s.Span]:
        """The large brackets and fractions that the line before has too, and this side once."""
        earlier = (self.sides[1 - at], *(sides[-1] for sides in self._earlier))
        known = {part for node in earlier for part in _large_parts(node)}
        own = list(_large_parts(self.sides[at]))
        return [part.span for part in own if part in known and own.count(part) == 1]

    def _kept_terms(self, at: int) -> list[s.Span]:
        """The terms that the other side has too, or the formula that it is the name of."""
        own, other = self.sides[at], self.sides[1 - at]
        other = next((sides[-1] for sides in self._earlier if sides[0] == other), other)
        if not (isinstance(own, s.Terms) and isinstance(other, s.Terms)):
            return []
        is_once = (term for term in own.terms if own.terms.count(term) == 1)
        return [term.span for term in is_once if other.terms.count(term) == 1]

    def _alters(self, edit: Edit, span: s.Span) -> bool:
        overlaps = span.start < edit.end and edit.start < span.end
        return overlaps and self.text[slice(*span)] not in edit.replacement

    def _touches_lonely(self, edit: Edit) -> bool:
        old, new = self.text[edit.start : edit.end], edit.replacement
        changed = {*_LETTERS.findall(old)} ^ {*_LETTERS.findall(new)}
        if self._hidden and self._hidden.isdisjoint(changed):
            return False
        return all(
            any(old.count(text) != new.count(text) for text in spellings)
            for spellings in self._lonely_spellings
        )

    @cached_property
    def _lonely_spellings(self) -> list[set[str]]:
        uses = [use for side in self.sides for use in latex.mentions(side, self.scope)]
        parts = (
            [part for use in uses if use.name == name for part in (use.letter, use.label) if part]
            for name in self.lonely
        )
        return [{self.text[slice(*part.span)] for part in some} for some in parts if some]

    @cached_property
    def _variants(self) -> Callable[[s.Chain], t.Prop] | None:
        if self.trial.reading and self.trial.result.counterexample:
            with suppress(t.DerivationsError):
                return self.trial.reading.variants(
                    self._with_formulas(self._chain(LEFT, self.sides[LEFT]))
                )
        return None

    def _likely(self, edits: Iterator[tuple[Edit, s.Chain]], tries: int) -> Iterator[Edit]:
        """A few of the edits that hold at the counterexample."""
        left = MAX_READ if self._is_weeded else max(MAX_UNWEEDED, tries // 4)
        for edit, chain in edits:
            with suppress(t.DerivationsError):
                if self._passes(edit, chain) and not self._is_variation(chain):
                    yield edit
                    if not (left := left - 1):
                        return

    @cached_property
    def _is_weeded(self) -> bool:
        example, refuted = self.trial.result.counterexample, self.trial.refuted
        return bool(self._variants and example and refuted and example.can_weed(refuted.statement))

    def _passes(self, edit: Edit, chain: s.Chain) -> bool:
        example = self.trial.result.counterexample
        if not (self._is_weeded and example):
            return True
        return not example.refutes(self._statement(chain), if_undefined=edit.kind not in _DIVIDING)

    def _statement(self, chain: s.Chain) -> t.Prop:
        """An edited relation, as the counterexample can judge it."""
        claim = self.trial.result.claim
        assert claim and self.trial.reading and self._variants
        statement = self._variants(self._with_formulas(chain))
        is_put_in = has_any(Prob, statement) and not has_any(Prob, claim.statement)
        if is_put_in:
            claim = self.trier.selected(self.trial, self.trial.reading.claim, everything=True)
        edited = replace(claim, statement=statement)
        return t.unfold(with_formulas(edited) if is_put_in else edited).statement

    def _is_variation(self, edited: s.Chain) -> bool:
        """Whether an edit only undoes the author's change of subject.

        It does if it gives an earlier line letter for letter (x + y = 1, then x − y = 1), or
        changes a font and no letter. Fonts drift, even within one formula.
        """
        chain, role = self.case.chain, self.case.role
        if "another case" in self.case.signs:
            parts = {*s.walk(edited)} - {*s.walk(chain)}
            if any(k.said.body in parts for k in self.trial.known if isinstance(k.said, Naming)):
                return True
        if role not in (Role.STEP, Role.VALUE):
            if any({*edited.sides} <= {*sides} for sides in self._earlier):
                return True
            name = latex.name_of(chain.sides[LEFT], self.scope)
            if name in self._names(edited.sides[RIGHT]) - self._names(chain.sides[RIGHT]):
                return True
        before, after = forms.letters(chain), forms.letters(edited)
        plain = [[(letter.text, letter.accents) for letter in some] for some in (before, after)]
        return before != after and plain[0] == plain[1]


def _large_parts(node: s.Syntax) -> Iterator[s.Syntax]:
    fenced = (part for part in s.walk(node) if isinstance(part, (s.Bracket, s.Command)))
    return (part for part in fenced if len(list(islice(s.walk(part), MIN_COPIED))) == MIN_COPIED)
