"""A whole formula to statements: which rows continue a chain, and what is only a remark."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import accumulate, takewhile, zip_longest

from derivations.latex.errors import MAX_LENGTH, LatexError, located
from derivations.latex.parsing import commands as known
from derivations.latex.parsing.lettering import is_name
from derivations.latex.parsing.macros import Frozen, Macros
from derivations.latex.parsing.numbers import DIGITS
from derivations.latex.parsing.parser import parse_expression
from derivations.latex.parsing.qualifiers import ranged, with_ranges
from derivations.latex.parsing.rows import Piece, rows
from derivations.latex.parsing.spelling import normalise, sign_of
from derivations.latex.parsing.tokens import GAP, Token, argument, spell, tokenize
from derivations.latex.syntax import (
    Chain,
    Empty,
    Formula,
    Product,
    Span,
    Statement,
    Syntax,
    Unreadable,
    Word,
    walk,
)

_STANDARD = Macros()
_SOFT = known.words(r"& \quad")
_PUNCTUATION = known.words(", ; . : ?")
_INFIX = known.SIGNS | known.TIMES
_PREFIXES = _INFIX | {"^", "_", *known.FONTS}
_LEADS = {r"\forall": "for all", r"\exists": "there exists", r"\because": "because"}
_CONJUNCTIONS = {r"\land": "and", r"\wedge": "and", r"\lor": "or", r"\vee": "or"}
_REMARKS = known.words(r"\eqref \ref \textcircled \square \blacksquare \Box \checkmark \qed")
_UNITS = known.words("bit bits nat nats")
_TAG = re.compile(r"\(\s*(\d[\d.\-]*\w?)\s*\)")


def parse(text: str, macros: Macros | None = None) -> Formula:
    r"""Parse a display or an inline formula. A side that cannot be parsed is `Unreadable`.

    >>> formula = parse(r"2w &= 2 \cdot 2 \\ &= 4 \\ w &= 2")
    >>> [len(statement.chain.signs) for statement in formula.statements]
    [2, 1]
    """
    return _parse(text, Frozen(macros or _STANDARD))


@lru_cache(maxsize=20_000)  # An editor has the same formulas parsed again at each keystroke.
def _parse(text: str, frozen: Frozen) -> Formula:
    if len(text) > MAX_LENGTH:
        reason = f"the formula is past the limit of {MAX_LENGTH:,} characters"
        raise LatexError(reason, Span(MAX_LENGTH, MAX_LENGTH + 1), text)
    try:
        tokens = normalise(frozen.macros.expanded(tokenize(text)))
    except LatexError as error:
        raise located(error, text) from None
    page = _Page()
    for number, row in enumerate(rows(tokens)):
        page.add_row(number, row)
    braces: list[Chain] = []
    statements = [_statement(draft, braces) for draft in _with_lists(_with_conditions(page.drafts))]
    return Formula(text, with_ranges(statements), tuple(braces))


@dataclass(slots=True)
class _Draft:
    """A statement whose sides are still tokens."""

    row: int
    connective: Token | None = None
    lead: str = ""
    comma: Token | None = None  # the comma that alone parts it from the draft before
    sides: list[list[Token]] = field(default_factory=lambda: [[]])
    signs: list[Token] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)

    @property
    def is_unfinished(self) -> bool:
        """Whether the next cell goes on with it. A bare number only counts the row of a table."""
        return not self.signs and not all(token.text in DIGITS for token in self.sides[0])

    @property
    def waiting(self) -> bool:
        """Whether an operand must come next."""
        side = self.sides[-1]
        scripted = len(side) > 1 and side[-2].text in ("^", "_")  # w^* is complete
        if not side:
            return bool(self.signs)
        return (side[-1].text in _PREFIXES and not scripted) or _ends_in_operator(side)


def _ends_in_operator(side: list[Token]) -> bool:
    """Whether nothing but its limits follows the last summation or integral sign."""
    signs = (k for k in reversed(range(len(side))) if side[k].text in known.BIG_OPERATORS)
    if (at := next(signs, None)) is None:
        return False
    at += 1
    while at + 1 < len(side) and side[at].text in ("^", "_"):
        at = argument(side, at + 1)[1]
    return at == len(side)


@dataclass(slots=True)
class _Page:
    drafts: list[_Draft] = field(default_factory=list)
    current: _Draft | None = None  # the draft that the next piece joins
    main: _Draft | None = None  # the draft that the next row may continue
    next: _Draft = field(default_factory=lambda: _Draft(0))

    def add_row(self, number: int, row: list[Piece]) -> None:
        self.next.row, self.next.comma = number, None
        labels = [piece[0].note for piece in row if piece[0].text in (r"\label", r"\tag")]
        row = [piece for piece in row if piece[0].text not in (r"\label", r"\tag")]
        solid = [piece for piece in row if piece[0].text not in _SOFT]
        if solid:
            self.current = self.main if self.is_continued(row, solid) else None
            self.main = self.current
            if self.current and self.current.waiting and not self.current.sides[-1]:
                row = solid[1:] if solid[0][0].text == self.current.signs[-1].text else row
        for at, piece in enumerate(row):
            if piece[0].text in _BOUNDARIES or piece[0].text == "(":
                self.add_boundary(row, at, labels)
            else:
                self.draft().sides[-1].extend(piece)
        (self.main or self.next).labels.extend(labels)

    def is_continued(self, row: list[Piece], solid: list[Piece]) -> bool:
        if self.main is None:
            return False
        first = solid[0][0].text
        if first in known.RELATIONS:
            return known.RELATIONS[first] not in (*known.CONNECTIVES, "to")
        if self.main.waiting:
            return True
        related = any(piece[0].text in known.RELATIONS for piece in solid)
        if first in _INFIX:
            return first != "-" or not related or not self.main.signs
        indented = row[0][0].text in _SOFT
        return indented and not related and not _is_remark(solid[0]) and first not in known.DOTS

    def draft(self) -> _Draft:
        if self.current is None:
            self.current, self.next = self.next, _Draft(self.next.row)
            self.drafts.append(self.current)
            aside = self.current.lead or (self.main and self.main.row < self.current.row)
            if self.main is None or self.current.connective or not (aside or self.main.signs):
                self.main = self.current
        return self.current

    def add_boundary(self, row: list[Piece], at: int, labels: list[str]) -> None:
        """Add a piece that may end a side or a statement."""
        piece = row[at]
        token = piece[0]
        ahead = (row[k][0].text for k in range(at + 1, len(row)))
        following = next((text for text in ahead if text not in _SOFT), "")
        waiting = self.current is not None and self.current.waiting
        if token.text in known.RELATIONS:
            self.add_sign(token, row[at + 1 :])
        elif token.text in _SOFT:
            unfinished = token.text == "&" and self.current and self.current.is_unfinished
            unfinished = unfinished and [p[0].text for p in row[at + 1 : at + 2]] != ["&"]
            if not (waiting or unfinished or following in _INFIX or following in known.RELATIONS):
                self.current = None
            if following not in known.DOTS and not (at > 1 and row[at - 2][0].text in known.DOTS):
                self.next.comma = None
        elif (
            token.text in _CONJUNCTIONS
            and self.current
            and self.current.signs
            and any(later[0].text in known.RELATIONS for later in row[at:])
        ):
            self.add_remark(piece, labels)
        elif token.text in _PUNCTUATION and not (_is_inside_number(row, at) or _is_ratio(row, at)):
            self.next.comma = token if token.text == "," and self.current else None
            self.current = None
        elif not waiting and _is_remark(piece) and (self.current or not _is_subject(following)):
            self.add_remark(piece, labels)
        else:
            before = row[at - 1][-1].text if at else ""
            if token.text == "(" and not waiting and _is_aside(piece, before, following):
                self.current = None
            braced = token.changed(note="braced") if token.text == "," else token
            self.draft().sides[-1].extend((braced, *piece[1:]))

    def add_sign(self, token: Token, rest: list[Piece]) -> None:
        kind = known.RELATIONS[token.text]
        if kind == "to" and (self.current is None or self.current.signs):
            later = (known.RELATIONS.get(piece[0].text) for piece in rest)
            if any(other not in (None, "to") for other in later):
                token, kind = token.changed(text=r"\implies"), "implies"
        if kind in known.CONNECTIVES:
            self.current, self.next.connective, self.next.comma = None, token, None
            return
        draft = self.draft()
        draft.signs.append(token)
        draft.sides.append([])

    def add_remark(self, piece: Piece, labels: list[str]) -> None:
        words = " ".join(t.note if t.text in known.VERBATIM else t.text for t in piece)
        if tag := _TAG.fullmatch(words):
            labels.append(tag[1])
        else:
            words = (_LEADS | _CONJUNCTIONS).get(words, words)
            if self.drafts:
                (self.current or self.drafts[-1]).notes.append(words)
            self.next.lead = f"{self.next.lead} {words}".strip()
        self.current = self.next.comma = None


_BOUNDARIES = (
    _SOFT | _PUNCTUATION | _REMARKS | {*known.RELATIONS, *_LEADS, *_CONJUNCTIONS, r"\text"}
)


def _is_ratio(row: list[Piece], at: int) -> bool:
    """Whether a colon stands between numbers or brackets, as in 13:4."""
    if row[at][0].text != ":" or not 0 < at < len(row) - 1:
        return False
    before, after = row[at - 1][-1], row[at + 1][0]
    return before.text in {*DIGITS, ")"} and after.text in {*DIGITS, "("} and not after.space


def _is_subject(following: str) -> bool:
    """Whether words before this token are a quantity: `total cost = ...`."""
    kind = known.RELATIONS.get(following)
    return following in ("+", "^", "'", *known.TIMES) or (
        kind is not None and kind not in known.CONNECTIVES
    )


def _is_remark(piece: Piece) -> bool:
    first = piece[0]
    if first.text == "(":
        words = [token for token in piece[1:-1] if token.text == r"\text" or token.text in _REMARKS]
        return bool(words) and words[0] is piece[1] and _is_remark(words)
    if first.text == r"\text":
        return not is_name(first.note)
    return first.text in _REMARKS or first.text in _LEADS


def _is_aside(piece: Piece, before: str, following: str) -> bool:
    """A relation in brackets at the end of a statement, set off or after a number: `0 (i ≠ j)`."""
    if (following and following not in _PUNCTUATION) or not any(
        token.text in known.RELATIONS for token in piece[1:-1]
    ):
        return False
    ranged = piece[2].text == "=" and any(token.text == r"\dots" for token in piece)
    return piece[0].space == GAP or before == "0" or (ranged and piece[1].text in "ijk")


def _is_inside_number(row: list[Piece], at: int) -> bool:
    """A decimal point, or the comma of 1,000."""
    after = "".join(" " * piece[0].space + piece[0].text for piece in row[at + 1 : at + 5])
    before = row[at - 1][0].text if at else ""
    if row[at][0].text == ".":
        repeats = before.isdigit() and after.startswith((r"\overline", r"\bar", r"\dot{"))
        return after[:1].isdigit() or repeats
    return row[at][0].text == "," and before.isdigit() and bool(re.match(r"\d{3}(?!\d)", after))


def _with_conditions(drafts: list[_Draft]) -> list[_Draft]:
    r"""All that stands between the bar and the ∼ of `x | z = k, \mu \sim …` is a condition."""
    for at, draft in enumerate(drafts):
        if not draft.signs or draft.signs[0].text != "=" or _bars(draft.sides[0]) != 1:
            continue
        run = [draft, *takewhile(lambda later: later.comma, drafts[at + 1 : at + 6])]
        tokens: list[Token] = []
        for count, part in enumerate(run):
            tokens += [part.comma] if count and part.comma else []
            for k, (side, sign) in enumerate(zip_longest(part.sides, part.signs)):
                tokens += side
                if sign and sign.text == r"\sim" and _bars(tokens) == 1:
                    sides, signs = [tokens, *part.sides[k + 1 :]], part.signs[k:]
                    whole = replace(draft, sides=sides, signs=signs)
                    return [*drafts[:at], whole, *_with_conditions(drafts[at + count + 1 :])]
                tokens += [sign] if sign else []
    return drafts


def _bars(tokens: list[Token]) -> int:
    """How many stand in no bracket."""
    depths = accumulate((t.text in known.OPENERS) - (t.text in known.CLOSERS) for t in tokens)
    pairs = zip(tokens, depths, strict=True)
    return sum(t.text in (*known.BARS, r"\mid") and not depth for t, depth in pairs)


def _with_lists(drafts: list[_Draft]) -> list[_Draft]:
    r"""Join what commas cut apart: `a, b \in R` and `i = 1, \dots, n` are one statement each."""
    done: list[_Draft] = []
    for at, draft in enumerate(drafts):
        last = done[-1] if done else None
        if last is None or draft.comma is None:
            done.append(draft)
        elif (not last.signs and not _is_range_of(last, drafts, at)) or (
            last.signs and not draft.signs and _extends(last, drafts, at)
        ):
            last.sides[-1] += [draft.comma, *draft.sides[0]]
            last.sides += draft.sides[1:]
            last.signs += draft.signs
            last.notes += draft.notes
            last.labels += draft.labels
        else:
            done.append(draft)
    return done


def _is_range_of(last: _Draft, drafts: list[_Draft], at: int) -> bool:
    """Whether the m = 1, … of `b_m, m = 1, …, M` or `b_m, m ≥ 1` is about the index of the last."""
    index, scripts = drafts[at].sides[0], [token.text for token in last.sides[-1][1:]]
    is_index = len(index) == 1 and index[0].text in scripts and scripts[0] in ("^", "_")
    return is_index and bool(drafts[at].signs)


def _extends(last: _Draft, drafts: list[_Draft], at: int) -> bool:
    """Whether a bare item ends the list before it, rather than starting the next statement."""
    if r"\dots" in (token.text for token in last.sides[-1][-1:]):
        return True
    for later in drafts[at : at + 12]:
        if later.comma is None or spell(later.sides[0]) == r"\dots":
            return len(last.sides[0]) <= 3
        if later.signs:
            return False
    return len(last.sides[0]) <= 3


def _statement(draft: _Draft, braces: list[Chain]) -> Statement:
    signs = tuple(map(sign_of, draft.signs))
    places = [signs[0].span.start if signs else 0, *(sign.span.end for sign in signs)]
    sides = tuple(_side(side, at, braces) for side, at in zip(draft.sides, places, strict=True))
    sides = (
        _without_unit(sides)
        if signs and draft.sides[-1][-1:] and draft.sides[-1][-1].note in _UNITS
        else sides
    )
    span = Span(sides[0].span.start, max(side.span.end for side in sides))
    return Statement(
        span,
        ranged(Chain(span, sides, signs)),
        sign_of(draft.connective) if draft.connective else None,
        draft.lead,
        tuple(draft.notes),
        tuple(draft.labels),
        row=draft.row,
    )


def _without_unit(sides: tuple[Syntax, ...]) -> tuple[Syntax, ...]:
    """Bits and nats are pure numbers, and mostly named only after the result."""
    units = [p for side in sides for p in walk(side) if isinstance(p, Word) and p.text in _UNITS]
    match sides[-1]:
        case Product(factors=(value, unit)) if units == [unit]:
            return *sides[:-1], value
    return sides


def _side(tokens: list[Token], place: int, braces: list[Chain]) -> Syntax:
    if not tokens:
        return Empty(Span(place, place))
    span = Span(min([token.start for token in tokens]), max([token.end for token in tokens]))
    try:
        side = parse_expression(tokens, braces)
    except LatexError as error:
        return Unreadable(span, error.reason, error.span)
    return side if side.span == span else replace(side, span=span)
