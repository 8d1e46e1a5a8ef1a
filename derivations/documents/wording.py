"""What the author is told of one relation, once its verdict is known."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from derivations.documents.context import Attempt, Context
from derivations.documents.finding import Finding
from derivations.documents.links import Link
from derivations.documents.near_misses import NearMiss
from derivations.documents.trial import Outcome
from derivations.latex import to_source
from derivations.verdicts import Verdict


def finding(link: Link, verdict: Verdict, message: str, attempt: Attempt | None = None) -> Finding:
    """It spans the sign and the right side, or all of an equation that follows from another."""
    formula = link.line.formula
    is_whole = attempt and attempt.equations and not link.is_inner and link.left.formula is formula
    braced = to_source(link.left.node) if link.line.is_brace else ""
    start = (link.left.node if is_whole and not braced else link.sign).span.start
    end = max(link.sign.span.end, link.right.node.span.end)
    return Finding(formula, start, end, verdict, message, braced=braced)


def proof(link: Link, outcome: Outcome, faults: Iterable[tuple[Link, Verdict]]) -> Finding:
    """`faults` are the links with an alarm among those that the proof rests on."""
    attempt, result = outcome.attempt, outcome.result
    verb = "follows from" if attempt.equations else "holds by"
    message = f"this step {verb} {places}" if (places := _places(attempt)) else result.message
    notes = dict.fromkeys(f"it rests on {at.where}, which is {verdict}" for at, verdict in faults)
    found = finding(link, Verdict.PROVED, message, attempt)
    return replace(found, conditions=result.conditions, notes=tuple(notes))


def conditional(link: Link, condition: str) -> Finding:
    found = finding(link, Verdict.CONDITIONAL, f"this step holds if {condition}")
    return replace(found, conditions=(condition,))


def alarm(link: Link, outcome: Outcome, miss: NearMiss | None) -> Finding:
    result = outcome.result
    verdict = Verdict.ILL_FORMED if outcome.is_misshapen else result.verdict
    notes = [f"checked with {places}"] if (places := _places(outcome.attempt)) else []
    if miss and miss.side is link.left:
        notes.append(f"it holds if the left side is {miss.fix.text}")
    return replace(
        finding(link, verdict, result.message, outcome.attempt),
        counterexample=str(result.counterexample) if result.counterexample else None,
        fix=miss.fix.text if miss and miss.side is link.right else None,
        notes=tuple(notes),
    )


def given(context: Context) -> Finding:
    link = context.link
    if context.naming:
        role = f"a definition of {context.naming.name}"
    elif context.is_update:
        role = "an update rule"
    else:
        role = "an assumption, or an equation to solve" if link.is_equation else "an assumption"
    return finding(link, Verdict.GIVEN, role)


def unchecked(context: Context, first: Outcome) -> Finding:
    """Why there is neither a proof nor an alarm."""
    opaque = first.reading.opaque if first.reading else frozenset()
    left, right = context.unknowns(first.attempt)
    if not first.verdict.is_alarm:
        reason = first.result.message
    elif unknown := opaque or left ^ right:
        reason = f"it needs more than the text says of {', '.join(sorted(unknown))}"
    else:
        reason = "it is no identity, and no earlier line was found that it follows from"
    return finding(context.link, Verdict.UNCHECKED, reason)


def _places(attempt: Attempt) -> str:
    links = sorted((note.link for note in attempt.notes if note.link), key=lambda link: link.number)
    return ", ".join(dict.fromkeys(link.where for link in links))
