"""Reports for a terminal, in a compiler's manner: the place, the author's line, and carets."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from click import style
from rich.cells import cell_len

from derivations.reports.escaping import one_line
from derivations.verdicts import Result, Verdict

if TYPE_CHECKING:
    from derivations.documents import Finding, Report

COLOURS: dict[str, str] = {
    Verdict.REFUTED: "red",
    Verdict.ILL_FORMED: "red",
    Verdict.CONDITIONAL: "yellow",
    Verdict.PROVED: "green",
    Verdict.TESTED: "cyan",
    "doubt": "yellow",
    "internal-error": "magenta",
}
_WIDTH = 110
_MAX_LINES = 5


def check_text(report: Report, verbose: bool = False, doubts: bool = False) -> str:
    shown = [finding for finding in report if verbose or finding.is_notable]
    blocks = ["\n".join(_block(finding, finding.label, verbose)) for finding in shown]
    notes = [*report.advice]
    if doubts:
        blocks += ["\n".join(_block(finding, "doubt", verbose)) for finding in report.doubts]
    elif count := len(report.doubts):
        notes.append(f"--doubts lists {count} more that may be wrong, on too little evidence")
    ending = [*(f"note: {one_line(note)}" for note in notes), style(report.summary, bold=True)]
    return "\n\n".join([*blocks, "\n".join(ending)])


def result_text(result: Result, explain: bool = False) -> str:
    remarks = [f"taking {', '.join(result.taken)}"] if result.taken else []
    remarks += [f"provided that {condition}" for condition in result.conditions]
    if result.counterexample:
        remarks.append(f"counterexample: {result.counterexample}")
    if result.assumption:
        remarks.append(f"holds if {result.assumption}")
    if result.suggestion:
        remarks.append(f"fix (proved): {result.suggestion}")
    if explain:
        from derivations.reports.machine import explanation

        remarks += explanation(result)
    lines = [_headline(result.verdict, result.message)]
    return "\n".join(lines + [f"  = {one_line(remark)}" for remark in remarks])


def _headline(verdict: str, message: str) -> str:
    return f"{style(verdict, COLOURS.get(verdict), bold=True)}: {one_line(message)}"


def _block(finding: Finding, label: str, verbose: bool) -> Iterator[str]:
    place, source = finding.place, finding.formula.source
    margin = " " * len(str(place.end_line))
    yield f"{style(one_line(place), bold=True)}: {_headline(label, finding.message)}"
    yield f"{margin} |"
    numbers = range(place.line, place.end_line + 1)
    for number in numbers:
        if len(numbers) > _MAX_LINES and number in numbers[2:-2]:
            yield from [f"{margin} | ..."] * (number == numbers[2])
            continue
        line = source.line(number).rstrip()
        start = place.column - 1 if number == place.line else len(line) - len(line.lstrip())
        end = place.end_column - 1 if number == place.end_line else len(line)
        parts = (
            line[max(0, start - 2 * _WIDTH) : start],
            line[start:end],
            line[end : end + 2 * _WIDTH],
        )
        before, span, after = _clip(*map(one_line, parts))
        yield f"{number:>{len(margin)}} | {before}{span}{after}"
        if span:
            carets = style("^" * cell_len(span), COLOURS.get(label))
            yield f"{margin} | {' ' * cell_len(before)}{carets}"
    for remark in finding.details + finding.grounds * verbose:
        yield f"{margin} = {one_line(remark)}"


def _clip(before: str, span: str, after: str) -> tuple[str, str, str]:
    """Fit a line into `_WIDTH` cells. The span has first claim, then what leads up to it."""
    if len(span) > _WIDTH or cell_len(span) > _WIDTH - 20:
        span = f"{_head(span, _WIDTH - 50)}{_tail(span, 30)[3:]}"
    room = _WIDTH - cell_len(span)
    before = _tail(before, room - cell_len(_head(after, room // 3)))
    return before, span, _head(after, room - cell_len(before))


def _head(text: str, width: int) -> str:
    if cell_len(text := text[: width + 1]) <= width:
        return text
    while cell_len(text) > width - 3:
        text = text[:-1]
    return text + "..."


def _tail(text: str, width: int) -> str:
    return _head(text[: -width - 2 : -1], width)[::-1]
