"""What the author's `ignore` and `wrong` comments do to the findings that they cover."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from derivations.documents.finding import Finding
from derivations.documents.source import Mark, Place, Problem
from derivations.verdicts import Verdict


def apply_marks(
    findings: Sequence[Finding], marks: Iterable[Mark]
) -> tuple[list[Finding], list[Problem]]:
    """The findings as marked, and a problem for each `wrong` mark whose steps are all proved."""
    by_line: dict[object, list[int]] = {}
    for index, finding in enumerate(findings):
        for line in _lines(finding.place):
            by_line.setdefault(line, []).append(index)
    marked, problems = list(findings), []
    for mark in marks:
        place = mark.place
        near = {index for line in _lines(place) for index in by_line.get(line, ())}
        covered = {i: findings[i] for i in near if _overlap(findings[i].place, place)}
        for index, finding in covered.items():
            if mark.kind == "ignore":
                span = finding.formula, finding.start, finding.end
                marked[index] = Finding(
                    *span, Verdict.UNCHECKED, "a comment says to ignore it", braced=finding.braced
                )
            elif finding.is_alarm:
                marked[index] = replace(finding, verdict=Verdict.GIVEN, message="wrong on purpose")
        if mark.kind == "wrong" and {f.verdict for f in covered.values()} == {Verdict.PROVED}:
            message = "this step is marked as wrong, but it is proved"
            problems.append(Problem(place.path, message, place.line, place.cell))
    return marked, problems


def _lines(place: Place) -> list[object]:
    return [(place.path, place.cell, line) for line in range(place.line, place.end_line + 1)]


def _overlap(one: Place, other: Place) -> bool:
    start = max((one.line, one.column), (other.line, other.column))
    return start < min((one.end_line, one.end_column), (other.end_line, other.end_column))
