"""The search for one small edit that makes a failing relation provable.

Each edit has to be read and tried, so the search starts only where one edit could be enough.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace

from derivations import terms as t
from derivations.documents import forms
from derivations.documents.context import Context
from derivations.documents.links import Side
from derivations.documents.trial import Outcome, vanishes
from derivations.documents.variants import Variants
from derivations.latex import syntax as s
from derivations.verdicts import Fix, is_provable

# The likeliest slips come first. All are tried only if both sides have the same symbols.
FEW_EDITS, MANY_EDITS = 20, 250
# An edit costs as much as the step is long, so a long step gets fewer.
MAX_SEARCH_WEIGHT = 12_000


@dataclass(frozen=True)
class NearMiss:
    """The relation is proved once its `side` is edited."""

    side: Side
    fix: Fix


def suggestion(context: Context, outcome: Outcome) -> NearMiss | None:
    """A fix for a relation that is known to be wrong: the right digits, or a likely edit."""
    right = context.link.right
    if not context.right and (fix := Variants(context, outcome, right, set()).recomputed()):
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
    lonely = _lonely(outcome) & context.names
    for side, count in sides[:1] if context.naming else sides:
        if fix := Variants(context, outcome, side, lonely).edited(count):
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
