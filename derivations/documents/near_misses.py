"""The search for one small edit that makes a failing relation provable.

Each edit has to be read and tried, so the search starts only where one edit could be enough.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Set
from dataclasses import dataclass, replace

from derivations import latex
from derivations import terms as t
from derivations.documents import forms
from derivations.documents.context import Context
from derivations.documents.links import Side
from derivations.documents.trial import Outcome, vanishes
from derivations.documents.variants import LEFT, RIGHT, Variants
from derivations.latex import syntax as s
from derivations.verdicts import Fix, is_provable

# The likeliest slips come first. All are tried only if both sides have the same symbols.
FEW_EDITS, MANY_EDITS, LEFT_EDITS = 20, 250, 6
# An edit costs as much as the step is long, so a long step gets fewer.
MAX_SEARCH_WEIGHT = 16_000
# These change no shape, so they could mend a misfit only by accident.
_SHAPELESS = {"sign", "exponent", "number", "limit"}


@dataclass(frozen=True)
class NearMiss:
    """The relation is proved once its `side` is edited."""

    side: Side
    fix: Fix


def suggestion(context: Context, outcome: Outcome) -> NearMiss | None:
    """A fix for a relation that is known to be wrong: the right digits, or a likely edit."""
    if not context.right and (fix := Variants(context, outcome, set()).recomputed()):
        return NearMiss(context.link.right, fix)
    return _search(context, outcome, FEW_EDITS, latex.KINDS)


def wrong_sign(context: Context, outcome: Outcome) -> NearMiss | None:
    return _search(context, outcome, FEW_EDITS, {"sign"})


def near_miss(context: Context, outcome: Outcome) -> NearMiss | None:
    """A fix that shows that the relation was meant to hold."""
    link, kinds, edits = context.link, _telling_kinds(context, outcome), FEW_EDITS
    is_prominent = link.calculates or (
        link.line.formula.display and not link.line.tone.is_stipulated
    )
    if outcome.unfolded and is_prominent and _is_even(context, outcome):
        affordable = MAX_SEARCH_WEIGHT // outcome.unfolded.statement.weight
        edits = max(edits, min(MANY_EDITS, affordable))
    miss = _search(context, outcome, edits, kinds) if kinds else None
    return miss if miss and _is_telling(context, outcome, miss) else None


def _telling_kinds(context: Context, outcome: Outcome) -> Set[str]:
    """The kinds of edit that would mend a slip here, and not just spare a step its reason."""
    link, attempt, every = context.link, outcome.attempt, latex.KINDS
    has_sum = s.Mark(link.sign.span, r"\sum") in s.walk(link.chain)
    has_matrix = forms.has_matrix(link.chain)
    is_uneven = not (_is_even(context, outcome) or has_matrix)
    ruled_out = [
        # The reading leaves out something that bears on the step.
        (outcome.reading and outcome.reading.dropped, every),
        # The failure may come from another example.
        (context.supposes_value(attempt), every),
        (context.is_dated(attempt) and (context.naming or not outcome.unfolded), every),
        # The shapes of blocks are only guessed.
        (not outcome.unfolded and has_matrix and forms.is_sketchy(link.chain), every),
        # A step with expectations may rest on independence.
        (outcome.has_expectation, every - {"sign", "factor", "exponent", "transpose"}),
        # A definition from an earlier example brings in terms of its own.
        (context.is_dated(attempt) or not link.calculates, {"term"}),
        # A repeated index may be summed over silently.
        (link.differentiates and not has_sum, {"index"}),
        # Which member of a family is meant is not clear.
        (outcome.takes_entries, {"symbol", "index", "order"}),
        # n may be the total of the counts n_i.
        (outcome.namesakes & set("nmN"), {"symbol"}),
        # To put a symbol of the other side in the place of another may undo a substitution.
        (is_uneven and outcome.unfolded, {"symbol", "index"} if attempt.notes else {"symbol"}),
    ]
    return every.difference(*(kinds for applies, kinds in ruled_out if applies))


def _is_telling(context: Context, outcome: Outcome, miss: NearMiss) -> bool:
    link, fix = context.link, miss.fix
    statement = t.unfold(fix.claim).statement
    if outcome.unfolded is None:  # The shape of an unknown function's value is a mere guess.
        return not any(symbol.is_function for symbol in t.free(statement))
    is_function = not context.naming or bool(context.naming.parameters)
    is_restated = fix.edit.kind == "sign" and is_function and context.restates(outcome.attempt)
    if is_restated and _is_negated(outcome):
        return False  # A log-likelihood and its negative often go by one name.
    if link.has_zero_side:  # x − x = 0 says nothing.
        return not is_provable(t.Claim(fix.claim.statement)) or not outcome.attempt.notes
    return not vanishes(fix.claim)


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


def _search(context: Context, outcome: Outcome, edits: int, kinds: Set[str]) -> NearMiss | None:
    """A slip is likelier on the right, which is the side that the author worked out."""
    link = context.link
    if not outcome.unfolded:
        kinds -= _SHAPELESS
    variants = Variants(context, outcome, _lonely(outcome) & context.names)
    if fix := variants.edited(RIGHT, edits, kinds):
        return NearMiss(link.right, fix)
    count = 0 if context.naming else edits if link.has_zero_side else LEFT_EDITS
    fix = variants.edited(LEFT, count, kinds) if count else None
    return NearMiss(link.left, fix) if fix else None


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
