"""The search for one small edit that makes a failing relation provable.

Each edit has to be read and tried, so the search starts only where one edit could be enough.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from derivations import latex
from derivations import terms as t
from derivations.documents import forms
from derivations.documents.context import Attempt, Context
from derivations.documents.links import Side
from derivations.documents.trial import Outcome, vanishes
from derivations.latex import syntax as s
from derivations.verdicts import Fix, find_fix, is_provable, recompute

# The likeliest slips come first. All are tried only if both sides have the same symbols.
FEW_EDITS, MANY_EDITS = 20, 250
# An edit costs as much as the step is long, so a long step gets fewer.
MAX_SEARCH_WEIGHT, MAX_NODES_READ = 12_000, 12_000
# This many edits are looked at for each one that is tried. A part this large was copied with care.
SCREENED, MIN_COPIED = 3, 7


@dataclass(frozen=True)
class NearMiss:
    """The relation is proved once its `side` is edited."""

    side: Side
    fix: Fix


def suggestion(context: Context, outcome: Outcome) -> NearMiss | None:
    """A fix for a relation that is known to be wrong: the right digits, or a likely edit."""
    right = context.link.right
    if not context.right and (fix := _Variants(context, outcome, right).recomputed()):
        return NearMiss(right, fix)
    return _search(context, outcome, FEW_EDITS)


def near_miss(context: Context, outcome: Outcome) -> NearMiss | None:
    """A fix that shows that the relation was meant to hold."""
    if outcome.unfolded is None:
        # The shape of an unknown function's value is a mere guess.
        miss = _search(context, outcome, FEW_EDITS)
        symbols = t.free(t.unfold(miss.fix.claim).statement) if miss else ()
        return None if any(symbol.is_function for symbol in symbols) else miss
    link, is_even = context.link, _is_even(context, outcome)
    is_prominent = (
        link.is_inner
        or link.differentiates
        or (link.line.formula.display and not link.line.tone.is_stipulated)
    )
    affordable = MAX_SEARCH_WEIGHT // outcome.unfolded.statement.weight
    edits = min(MANY_EDITS, affordable) if is_even and is_prominent else 0
    miss = _search(context, outcome, max(FEW_EDITS, edits))
    return miss if miss and _is_telling(context, outcome, miss.fix, is_even) else None


def _is_telling(context: Context, outcome: Outcome, fix: Fix, is_even: bool) -> bool:
    """Whether the edit mends a slip, and does not just make a step trivial that needed a reason."""
    link, kind = context.link, fix.edit.kind
    if outcome.has_expectation and kind not in ("sign", "factor", "exponent", "transpose"):
        return False
    is_function = not context.naming or bool(context.naming.parameters)
    if (
        kind == "sign"
        and is_function
        and context.restates(outcome.attempt)
        and _is_negated(outcome)
    ):
        return False  # A log-likelihood and its negative often go by one name.
    # A definition from an earlier example brings in terms of its own.
    is_dated = any(map(context.definitions.is_weak, outcome.attempt.notes))
    if kind == "term" and (is_dated or not (link.is_inner or link.differentiates)):
        return False
    parts = s.walk(link.chain)
    has_sum = any(isinstance(part, s.Mark) and part.text == r"\sum" for part in parts)
    if kind == "index" and link.differentiates and not has_sum:
        return False  # A repeated index may be summed over silently.
    if kind in ("symbol", "index"):
        # To put a symbol of the other side in the place of another may undo a substitution.
        is_slip = forms.has_matrix(link.chain) or (kind == "index" and not outcome.attempt.notes)
        if outcome.takes_entries or not (is_even or is_slip):
            return False
    return link.has_zero_side or not vanishes(fix.claim)


def _is_negated(outcome: Outcome) -> bool:
    match outcome.unfolded:
        case t.Claim(t.Relation(_, left, right)) as claim:
            return is_provable(replace(claim, statement=t.equation(left, t.Neg(right))))
    return False


def _is_even(context: Context, outcome: Outcome) -> bool:
    """Whether the sides have the same symbols, or an equation those of the one before it."""
    link, attempt = context.link, outcome.attempt
    left, right = context.unknowns(attempt)
    if attempt.equations and not link.is_inner:
        return left | right == context.unknowns_in(attempt, attempt.equations[0].chain)
    may_cancel = link.differentiates or (link.has_zero_side and bool(attempt.definitions))
    return left == right or (may_cancel and right <= left)


def _search(context: Context, outcome: Outcome, edits: int) -> NearMiss | None:
    """A slip is likelier on the right, which is the side that the author worked out."""
    link = context.link
    sides = [(link.right, edits), (link.left, edits if link.has_zero_side else edits // 5)]
    for side, count in sides[:1] if context.naming else sides:
        if fix := _Variants(context, outcome, side).edited(count):
            return NearMiss(side, fix)
    return None


def is_close(context: Context, outcome: Outcome) -> bool:
    """Whether one edit could be enough: it brings in or takes out at most one symbol."""
    attempt, link = outcome.attempt, context.link
    if outcome.is_misread:
        return False
    left, right = context.unknowns(attempt)
    if attempt.equations and not link.is_inner:
        before = [note.chain for note in attempt.equations]
        told = context.unknowns_in(attempt, *before)
        is_system = forms.has_matrix(link.chain) or any(_is_parallel(link.chain, c) for c in before)
        return left | right <= told and len(told - left - right) <= 2 and not is_system
    if outcome.unfolded is None:
        return left == right or (right <= left and link.differentiates)
    symbols = outcome.symbols
    if not any(symbols):
        return False  # Some edit makes any two numbers equal.
    lonely, lone = _lonely(outcome), (symbols[0] ^ symbols[1]) - _constrained(outcome)
    if any(
        symbol.is_function and (link.differentiates or symbol.name in lonely) for symbol in lone
    ):
        return False
    new = len(right - left)
    return len(lonely) <= 1 and (new <= 1 or (link.is_inner and left <= right))


def _is_parallel(first: s.Chain, second: s.Chain) -> bool:
    """Whether two equations differ in their numbers only, as those of a system do."""
    return all(map(forms.is_like, first.sides, second.sides))


def _constrained(outcome: Outcome) -> frozenset[t.Symbol]:
    """The symbols that an equation among the facts may take out."""
    facts = outcome.unfolded.facts if outcome.unfolded else ()
    relations = (node for node in t.walk(*facts) if isinstance(node, t.Relation))
    return t.free(*(relation for relation in relations if relation.sign == "="))


def _lonely(outcome: Outcome) -> set[str]:
    """The symbols that occur just once, where nothing can cancel them."""
    if outcome.unfolded is None:
        return set()
    statement = outcome.unfolded.statement
    counts: Counter[str] = Counter()
    pending: list[tuple[t.Node, int]] = [(statement, 1)]
    while pending:
        node, weight = pending.pop()
        if isinstance(node, t.Var | t.Call):
            counts[node.name] += weight
        may_vanish = isinstance(node, t.Derivative | t.Limit | t.Integral | t.Expect)
        pending += [(child, 2 if may_vanish else weight) for child in node.children]
    loose = t.free(statement) - _constrained(outcome) - t.integer_symbols(statement)
    return {symbol.name for symbol in loose if counts[symbol.name] == 1}


class _Variants:
    """The relation with one side edited. Edits see both sides, where a lost symbol is found."""

    def __init__(self, context: Context, outcome: Outcome, side: Side) -> None:
        link = context.link
        self.context, self.attempt, self.side = context, outcome.attempt, side
        self.macros = side.formula.macros
        self.lonely = _lonely(outcome) & context.names
        left, right = (_source(each, self.macros) for each in (link.left, link.right))
        self.text = f"{left} = {right}"
        self.start, self.end = (
            (0, len(left)) if side is link.left else (len(left) + 3, len(self.text))
        )
        other = link.right if side is link.left else link.left
        before = [other.node, *(note.link.right.node for note in self.attempt.notes if note.link)]
        self.copied = _large_parts(side.node) & set().union(*map(_large_parts, before))
        self.tries = 0
        self.budget = t.Budget(MAX_NODES_READ)

    def recomputed(self) -> Fix | None:
        return recompute(
            self.text, self.start, self.end, lambda text: self._claims(self._side(text))
        )

    def edited(self, tries: int) -> Fix | None:
        self.tries, most = tries, max(SCREENED * tries, MANY_EDITS if self.lonely else 0)
        return find_fix(
            self.text, self.start, self.end, self._screened, self.macros, max_edits=most
        )

    def _side(self, edited: str) -> s.Syntax | None:
        return _parsed_side(
            edited[self.start : self.end + len(edited) - len(self.text)], self.macros
        )

    def _chain(self, node: s.Syntax) -> s.Chain:
        link = self.context.link
        left, right = (node, link.right.node) if self.side is link.left else (link.left.node, node)
        return s.relate(left, link.sign, right)

    def _screened(self, edited: str) -> Iterator[t.Claim]:
        """The claim after an edit, unless it is plain from its spelling that it is no fix."""
        names = self.context.memory.names
        if not self.tries or self.budget.left < 0 or not (node := self._side(edited)):
            return
        if self.copied and not self.copied <= set(s.walk(node)):
            return
        if self.lonely and not self.lonely <= names(node) ^ names(self.side.node):
            return
        if not _is_variation(self.context, self.attempt, self._chain(node)):
            self.tries -= 1
            yield from self._claims(node)

    def _claims(self, node: s.Syntax | None) -> Iterator[t.Claim]:
        chain = self._chain(node or self.side.node)
        return (
            reading.claim
            for reading in islice(self.context.readings(self.attempt, chain, self.budget), 1)
        )


def _large_parts(node: s.Syntax) -> set[s.Syntax]:
    """The brackets and fractions of some size. One that the line before has too holds no slip."""
    fenced = (part for part in s.walk(node) if isinstance(part, s.Bracket | s.Command))
    return {part for part in fenced if len(list(islice(s.walk(part), MIN_COPIED))) == MIN_COPIED}


def _source(side: Side, macros: latex.Macros) -> str:
    """A side in the author's own words, unless it reads otherwise when cut out of its formula."""
    text = side.formula.text[slice(*side.node.span)]
    return text if _parsed_side(text, macros) == side.node else latex.to_source(side.node)


def _parsed_side(text: str, macros: latex.Macros) -> s.Syntax | None:
    match latex.parse(text, macros).statements:
        case (s.Statement(chain=s.Chain(sides=(node,))),):
            return node
    return None


def _is_variation(context: Context, attempt: Attempt, edited: s.Chain) -> bool:
    """Whether an edit only undoes the author's change of subject.

    It does if it gives an earlier line letter for letter (x + y = 1, then x − y = 1), or if it
    removes a symbol that the other side lacks, which the author may have put in on purpose.
    """
    link, names = context.link, context.memory.names
    if not link.is_inner and not forms.asks_for_value(link.left.node):
        for note in attempt.notes:
            if note.link and {*edited.sides} <= {note.link.origin, *note.link.chain.sides}:
                return True
    if context.naming and not link.is_inner and context.naming.name in names(edited.sides[1]):
        return True
    known = frozenset().union(*(note.names for note in attempt.notes))
    lone = (context.left ^ context.right) - known
    return bool(lone - names(edited)) and not link.differentiates
