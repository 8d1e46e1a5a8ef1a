"""Whether a relation that fails was a claim. Most `=` signs define, demand or assume instead.

A counterexample alone is no alarm. It takes one of these as well:

- the relation is arithmetic, an inner link of a chain, or the value of a derivative or an
  integral, and nothing in it may stand for something that we were not told;
- the chain is right again without the side in question;
- it is a near miss: one small edit makes it provable.
"""

from __future__ import annotations

from itertools import islice

from derivations import terms as t
from derivations.documents import forms
from derivations.documents.context import Attempt, Context
from derivations.documents.cues import Tone
from derivations.documents.links import Link
from derivations.documents.near_misses import is_close
from derivations.documents.trial import Outcome
from derivations.latex import syntax as s
from derivations.verdicts import Verdict, is_provable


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
    left, right = outcome.symbols
    if not left | right:
        return _is_arithmetic(context, outcome)
    if not link.is_equation or link.sign.defines:
        return False
    if attempt.equations:
        return not link.is_inner and _is_next_step(context, attempt)
    if link.has_zero_side:
        return False
    written = [context.unknowns(attempt, side) for side in context.sides(attempt)]
    if forms.asks_for_value(link.left.node) and right and right <= left:
        return True
    return (
        link.is_inner and left == right and written[0] - context.sizes == written[1] - context.sizes
    )


def _is_next_step(context: Context, attempt: Attempt) -> bool:
    """Whether an equation is drawn from the one just before it, over the very same symbols."""
    link, before = context.link, attempt.equations[0]
    is_attached = link.line.statement.connective or before.line.formula is link.line.formula
    if not (is_attached and context.is_drawn_from(before)):
        return False
    told = context.unknowns(attempt, before.chain)
    return len(told) > 2 and told == context.unknowns(attempt, link.chain)


def _is_understood(context: Context, outcome: Outcome) -> bool:
    """Whether the counterexample owes nothing to our ignorance."""
    reading = outcome.reading
    if outcome.verdict is not Verdict.REFUTED or reading is None or outcome.unfolded is None:
        return False
    if reading.opaque or reading.dropped or outcome.attempt.shallow:
        return False
    if context.is_loose(outcome.attempt) or any(map(context.is_weak, outcome.attempt.notes)):
        return False
    return not any(isinstance(node, t.Expect) for node in t.walk(outcome.unfolded.statement))


def _is_arithmetic(context: Context, outcome: Outcome) -> bool:
    """Whether a relation between numbers is a calculation, and not a new value for a name."""
    link = context.link
    if not context.names:
        return True
    if context.naming and not link.is_inner:
        return False
    return link.is_inner or not link.line.tone.is_stipulated


def suspects(context: Context, failures: list[Outcome]) -> list[Outcome]:
    """The failures in which a near miss would show a slip: one for each way to draw on the text."""
    ways: dict[tuple[bool, bool], Outcome] = {}
    for outcome in failures:
        if _may_claim(context, outcome.attempt) and is_close(context, outcome):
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
