"""Slips that need no proof, a file each. Rules look at syntax alone, and never call the engines.

A rule is a module with `check(expression)`, which yields its slips. Its docstring says what it
finds and why, with an example beside its correction.
"""

from collections.abc import Iterable, Iterator, Sequence

from derivations.documents.links import Link
from derivations.documents.prose.narrative import Line
from derivations.documents.rules import (
    average_count,
    broken_run,
    garbled_range,
    lone_partial,
    lost_prime,
    lost_symbol,
    normaliser,
    one_sided_index,
    restated,
    same_operands,
    sum_length,
    unclosed_bracket,
    unused_index,
)
from derivations.documents.rules.expressions import Page
from derivations.documents.rules.misfit import Misfit

__all__ = ["RULES", "Misfit", "misfits"]

# The surest first, as an expression gets one report.
RULES = {
    "unclosed-bracket": unclosed_bracket.check,
    "garbled-range": garbled_range.check,
    "lone-partial": lone_partial.check,
    "normaliser": normaliser.check,
    "unused-index": unused_index.check,
    "lost-prime": lost_prime.check,
    "one-sided-index": one_sided_index.check,
    "average-count": average_count.check,
    "sum-length": sum_length.check,
    "broken-run": broken_run.check,
    "same-operands": same_operands.check,
    "lost-symbol": lost_symbol.check,
    "restated": restated.check,
}


def misfits(links: Sequence[Link], lines: Iterable[Line] = ()) -> Iterator[Misfit]:
    """The slips in the sides of a document's links, and in those of its lines that have no link."""
    for expression in Page(links, lines).expressions:
        line = expression.line
        if not line.is_judged or line.is_doubted:
            continue
        found = ((name, slip) for name, check in RULES.items() for slip in check(expression))
        for name, (span, message, suggestion) in found:
            yield Misfit(expression.link, name, message, suggestion, line, expression.side, span)
            break
