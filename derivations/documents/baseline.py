"""The findings that a book had when it took up checking, so that only new ones fail it.

A finding is known by its file and the text of its step, so it stays known when lines move.
"""

import json
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from derivations.documents.finding import Finding
from derivations.documents.formats.files import Refused, load, real
from derivations.documents.report import Report
from derivations.documents.source import Problem
from derivations.latex import LatexError, parse
from derivations.terms import DerivationsError

_FORMAT = 1
_Entry = tuple[str, str, str]  # the file, the verdict and the step


def with_baseline(report: Report, path: Path) -> Report:
    """`report` with the findings that the file lists marked as known."""
    known = Counter(_read(path))
    findings = []
    for finding in report:
        if finding.is_notable and known[entry := _entry(finding, path)] > 0:
            known[entry] -= 1
            finding = replace(finding, is_known=True)
        findings.append(finding)
    checked = _checked(report, path)
    problems = report.problems
    if gone := sum(count for entry, count in known.items() if entry[0] in checked):
        message = f"{gone} of its findings are gone: --update-baseline takes them out"
        problems += (Problem(str(path), message),)
    return replace(report, findings=tuple(findings), problems=problems)


def baseline_text(report: Report, path: Path) -> str:
    """The new content of the file. What it lists for files that were not checked now is kept."""
    checked = _checked(report, path)
    old = _read(path) if path.exists() else ()
    kept = [entry for entry in old if entry[0] not in checked and (path.parent / entry[0]).exists()]
    new = [_entry(f, path) for f in report if f.is_notable and not f.is_internal_error]
    rows = [dict(zip(("path", "verdict", "step"), e, strict=True)) for e in sorted(kept + new)]
    return json.dumps({"format": _FORMAT, "findings": rows}, indent=2)


def _entry(finding: Finding, baseline: Path) -> _Entry:
    formula, start = finding.formula, finding.start
    try:
        statements = parse(formula.text, formula.macros).statements
    except LatexError:
        statements = ()
    for link in (link for statement in statements for link in statement.chain.links):
        if link.signs[0].span.start == finding.start:
            start = min(start, link.span.start)
    step = " ".join(formula.text[start : finding.end].split())
    return _name(Path(finding.place.path), baseline), finding.label, step


def _name(path: Path, baseline: Path) -> str:
    return Path(os.path.relpath(real(path), real(baseline.parent))).as_posix()


def _checked(report: Report, baseline: Path) -> set[str]:
    files = (path for d in report.documents for path in (Path(d.path), *d.included))
    return {_name(path, baseline) for path in files}


def _read(path: Path) -> Iterator[_Entry]:
    try:
        data = json.loads(load(path))
    except (Refused, ValueError, RecursionError) as error:
        remedy = "" if path.exists() else " (--update-baseline makes it)"
        raise DerivationsError(f"{path}: cannot read the baseline: {error}{remedy}") from error
    match data:
        case {"format": 1, "findings": list(rows)}:
            for row in rows:
                match row:
                    case {"path": str(name), "verdict": str(verdict), "step": str(step)}:
                        yield name, verdict, step
                    case _:
                        raise DerivationsError(f"{path}: a finding lacks its path, verdict or step")
        case _:
            raise DerivationsError(f"{path}: it is not a baseline of format {_FORMAT}")
