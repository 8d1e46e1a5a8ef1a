"""Slips that need no proof, a file each. Rules look at syntax alone, and never call the engines.

A rule is a module with `check(expression)`, which yields its slips. Its docstring says what it
finds and why, with an example beside its correction.
"""

from collections.abc import Iterable, Iterator, Sequence

from derivations.documents.links import Link
from derivations.documents.narrative import Line
from derivations.documents.rules import circular_limit
from derivations.documents.rules.expressions import expressions_of
from derivations.documents.rules.misfit import Misfit

__all__ = ["RULES", "Misfit", "misfits"]

# The surest first, as an expression gets one report.
RULES = {
    "circular-limit": circular_limit.check,
}


def misfits(links: Sequence[Link], lines: Iterable[Line] = ()) -> Iterator[Misfit]:
    """The slips in the sides of a document's links, and in those of its lines that have no link."""
    for expression in expressions_of(links, lines):
        line = expression.line
        if not line.is_judged or line.is_doubted:
            continue
        found = ((name, slip) for name, check in RULES.items() for slip in check(expression))
        for name, (span, message, suggestion) in found:
            yield Misfit(expression.link, name, message, suggestion, line, expression.side, span)
            break
