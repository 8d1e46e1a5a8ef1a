"""Whether a relation that fails was a claim. Most `=` signs define, demand or assume instead.

A counterexample alone is no alarm. It takes one of these as well:

- the relation is arithmetic, an inner link of a chain, or the value of a derivative or an
  integral, and nothing in it may stand for something that we were not told;
- the chain is right again without the side in question;
- it is a near miss: one small edit makes it provable.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from operator import xor

from derivations import latex
from derivations import terms as t
from derivations.documents import forms
from derivations.documents.context import Attempt, Context
from derivations.documents.cues import Tone
from derivations.documents.links import Link, Side
from derivations.documents.trial import Outcome
from derivations.latex import syntax as s
from derivations.verdicts import Fix, Verdict, find_fix, is_provable, recompute

# How far to look for a fix: where it only helps the author, and where it is the evidence.
FEW_EDITS, MANY_EDITS = 40, 200
# An edit costs as much as the step is long, so a long step gets fewer.
MAX_SEARCH_WEIGHT = 10_000


@dataclass(frozen=True)
class NearMiss:
    """The relation is proved once its `side` is edited."""

    outcome: Outcome
    side: Side
    fix: Fix


def is_ill_formed(context: Context, outcomes: list[Outcome]) -> bool:
    """Whether no attempt makes the shapes fit, and not for the sake of some old definition."""
    first = outcomes[0]
    if first.verdict is not Verdict.ILL_FORMED:
        return False
    is_recent = not any(map(context.is_weak, first.attempt.notes))
    return all(o.verdict is Verdict.ILL_FORMED or (o.is_misshapen and is_recent) for o in outcomes)


def plain_claim(context: Context, failures: list[Outcome]) -> Outcome | None:
    """A failure that is an alarm as it stands."""
    if any(outcome.attempt.equations and not outcome.fails for outcome in failures):
        return None
    understood = (outcome for outcome in failures if _is_understood(context, outcome))
    return next((outcome for outcome in understood if _is_claim(context, outcome)), None)


def _is_claim(context: Context, outcome: Outcome) -> bool:
    link, attempt = context.link, outcome.attempt
    left, right = _symbols(outcome)
    if not left | right:
        return _is_arithmetic(context, outcome)
    if not link.is_equation or link.sign.defines:
        return False
    if attempt.equations:
        return not link.is_inner and _is_next_step(context, attempt)
    if link.has_zero_side:
        return False
    if forms.asks_for_value(link.left.node) and right and right <= left:
        return True
    is_restated = context.naming and context.naming.parameters and link.line.tone is Tone.CONCLUDES
    return left == right and bool(link.is_inner or (is_restated and len(left) > 2))


def _is_next_step(context: Context, attempt: Attempt) -> bool:
    """Whether an equation is drawn from the one just before it, over the very same symbols."""
    link, before = context.link, attempt.equations[0]
    if link.line.tone is not Tone.CONCLUDES or not before.link or before.position != link.number:
        return False
    told = context.unknowns(attempt, before.said.chain)
    return len(told) > 2 and told == context.unknowns(attempt, link.chain)


def _is_understood(context: Context, outcome: Outcome) -> bool:
    """Whether the counterexample owes nothing to our ignorance."""
    reading = outcome.reading
    if outcome.verdict is not Verdict.REFUTED or reading is None:
        return False
    if reading.opaque or reading.dropped or outcome.attempt.shallow:
        return False
    if context.is_loose(outcome.attempt) or any(map(context.is_weak, outcome.attempt.notes)):
        return False
    return not any(isinstance(node, t.Expect) for node in t.walk(t.unfold(reading.claim).statement))


def _is_arithmetic(context: Context, outcome: Outcome) -> bool:
    """Whether a relation between numbers is a calculation, and not a new value for a name."""
    link = context.link
    if not context.names:
        return True
    if context.naming and not link.is_inner:
        return False
    return link.is_inner or not link.line.tone.is_stipulated


def _symbols(outcome: Outcome) -> tuple[frozenset[t.Symbol], frozenset[t.Symbol]]:
    """The unknowns of each side, once definitions are put in. Sizes and indices are not unknown."""
    assert outcome.reading is not None
    claim = t.unfold(outcome.reading.claim)
    relation = next(node for node in t.walk(claim.statement) if isinstance(node, t.Relation | t.Is))
    left, right = t.free(relation.children[0]), t.free(*relation.children[1:])
    sizes = t.size_symbols(claim.statement)
    shared = (left | right) & sizes if left - sizes and right - sizes else frozenset()
    return left | shared, right | shared


def suspects(context: Context, failures: list[Outcome]) -> list[Outcome]:
    """The failures in which a near miss would show a slip: one for each way to draw on the text."""
    ways: dict[tuple[bool, bool], Outcome] = {}
    for outcome in failures:
        if _may_claim(context, outcome.attempt) and _is_close(context, outcome):
            ways.setdefault(
                (bool(outcome.attempt.equations), bool(outcome.attempt.formulas)), outcome
            )
    return [ways[way] for way in sorted(ways, reverse=not context.link.is_inner)][:2]


def _may_claim(context: Context, attempt: Attempt) -> bool:
    link = context.link
    if not link.is_equation or link.sign.defines or attempt.shallow or context.is_loose(attempt):
        return False
    if link.has_zero_side and not attempt.equations:
        return not link.differentiates and not link.is_inner and bool(attempt.notes)
    if link.is_inner or forms.asks_for_value(link.left.node):
        return True
    if link.line.tone.is_stipulated and not link.next and (context.naming or attempt.equations):
        return False
    return not context.naming or bool(attempt.notes and context.right)


def _is_close(context: Context, outcome: Outcome) -> bool:
    """Whether one edit could be enough: it brings in or takes out at most one symbol."""
    attempt, link = outcome.attempt, context.link
    left, right = (context.unknowns(attempt, side) for side in context.sides(attempt))
    if attempt.equations and not link.is_inner:
        told = context.unknowns(attempt, *(note.said.chain for note in attempt.equations))
        before = (note.said.chain for note in attempt.equations)
        is_system = forms.has_matrix(link.chain) or any(_is_parallel(link.chain, c) for c in before)
        return left | right <= told and len(told - left - right) <= 2 and not is_system
    if outcome.reading is None or outcome.verdict is Verdict.ILL_FORMED:
        return left == right or (right <= left and link.differentiates)
    if _is_misread(outcome.reading.claim) or (len(right - left) > 1 and not link.is_inner):
        return False
    if not attempt.equations and any(symbol.is_function for symbol in xor(*_symbols(outcome))):
        return False
    return len(_lonely(outcome)) <= 1 and min(len(left - right), len(right - left)) <= 1


def _is_parallel(first: s.Chain, second: s.Chain) -> bool:
    """Whether two equations differ in their numbers only, as those of a system do."""
    return all(map(forms.is_like, first.sides, second.sides))


def _is_misread(claim: t.Claim) -> bool:
    """Whether a letter is read as a number in one place and as a function in another."""
    symbols = t.free(*t.unfold_all([claim.statement], claim.definitions))
    functions = {symbol.name for symbol in symbols if symbol.is_function}
    return any(symbol.name in functions for symbol in symbols if not symbol.is_function)


def _lonely(outcome: Outcome) -> set[str]:
    """The symbols that occur just once, where nothing can cancel them."""
    if outcome.reading is None:
        return set()
    try:
        claim = t.unfold(outcome.reading.claim)
    except t.DerivationsError:
        return set()
    counts: Counter[t.Symbol] = Counter()
    pending: list[tuple[t.Node, int]] = [(claim.statement, 1)]
    while pending:
        node, weight = pending.pop()
        if isinstance(node, t.Var | t.Call):
            counts[node.symbol] += weight
        may_vanish = isinstance(
            node, t.Derivative | t.Limit | t.Integral | t.Expect | t.Call | t.Sum
        )
        pending += [
            (child, 2 if may_vanish and not isinstance(node, t.Sum) else weight)
            for child in node.children
        ]
    known = t.free(*(fact for fact in claim.facts if _is_equation(fact)))
    loose = t.free(claim.statement) - known - t.integer_symbols(claim.statement)
    names = Counter(symbol.name.lower() for symbol in counts)
    return {symbol.name for symbol in loose if counts[symbol] == 1 == names[symbol.name.lower()]}


def _is_equation(fact: t.Prop) -> bool:
    return any(isinstance(node, t.Relation) and node.sign == "=" for node in t.walk(fact))


def suggestion(context: Context, outcome: Outcome) -> NearMiss | None:
    """A fix for a relation that is known to be wrong: the right digits, or a likely edit."""
    right = context.link.right
    if not context.right and (fix := _fix(context, outcome, right, None)):
        return NearMiss(outcome, right, fix)
    return near_miss(context, outcome, FEW_EDITS)


def near_miss(context: Context, outcome: Outcome, edits: int = MANY_EDITS) -> NearMiss | None:
    """A slip is likelier on the right, which is the side that the author worked out."""
    link = context.link
    if outcome.reading and outcome.verdict is Verdict.REFUTED:
        weight = t.unfold(outcome.reading.claim).statement.weight
        edits = min(edits, max(FEW_EDITS // 2, MAX_SEARCH_WEIGHT // weight))
    if fix := _fix(context, outcome, link.right, edits):
        return NearMiss(outcome, link.right, fix)
    if not context.naming and (fix := _fix(context, outcome, link.left, edits // 2)):
        return NearMiss(outcome, link.left, fix)
    return None


def _fix(context: Context, outcome: Outcome, side: Side, edits: int | None) -> Fix | None:
    """The edits see both sides, since a lost symbol is to be found on the other one."""
    link, macros, attempt = context.link, side.formula.macros, outcome.attempt
    left, right = (_source(each, macros) for each in (link.left, link.right))
    text = f"{left} = {right}"
    start, tail = (0, len(right) + 3) if side is link.left else (len(left) + 3, 0)
    names, lonely = context.memory.names, _lonely(outcome) & context.names

    def reread(edited: str) -> Iterator[t.Claim]:
        node = _parsed_side(edited[start : len(edited) - tail], macros)
        if node is None or not lonely <= names(node) ^ names(side.node):
            return
        sides = (node, link.right.node) if side is link.left else (link.left.node, node)
        chain = s.relate(sides[0], link.sign, sides[1])
        if not _is_variation(context, attempt, chain):
            readings = islice(context.readings(attempt, chain), 1)
            yield from (reading.claim for reading in readings)

    if edits is None:
        return recompute(text, start, len(text), reread)
    edits *= 3 if lonely else 1  # Most of these edits are turned down unread.
    return find_fix(text, start, len(text) - tail, reread, macros, max_edits=edits)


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
    known = frozenset().union(*(note.names for note in attempt.notes))
    lone = (context.left ^ context.right) - known
    return bool(lone - names(edited)) and not link.differentiates


def is_bridged(context: Context, first: Link, second: Link) -> bool:
    """Whether the sides before and after the one that two links share are provably equal."""
    if not (first.is_equation and second.is_equation):
        return False
    chain = s.relate(first.left.node, first.sign, second.right.node)
    bridge = context.about(chain)
    for attempt in islice(bridge.attempts(), 3):
        try:
            if any(is_provable(reading.claim) for reading in islice(bridge.readings(attempt), 3)):
                return True
        except t.DerivationsError:
            continue
    return False
