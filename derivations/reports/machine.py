"""Reports for other programs: JSON, GitHub's annotations, and SARIF 2.1.0."""

from __future__ import annotations

import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from derivations.reports.escaping import printable
from derivations.terms import to_text
from derivations.verdicts import Result, Verdict

if TYPE_CHECKING:
    from derivations.documents.finding import Finding, Report
    from derivations.documents.source import Problem

Json = dict[str, Any]

_RULES = {
    Verdict.REFUTED: ("error", "A step has a counterexample."),
    Verdict.ILL_FORMED: ("error", "Shapes cannot fit, or an expression exists nowhere."),
    Verdict.CONDITIONAL: ("warning", "A step needs an assumption that the text does not state."),
}


def explanation(result: Result) -> list[str]:
    reading = [f"read as {to_text(result.claim.statement)}"] if result.claim else []
    return [*reading, *result.explanation]


def result_json(result: Result, explain: bool = False) -> Json:
    return {
        "verdict": result.verdict,
        "message": result.message,
        "conditions": result.conditions,
        "counterexample": str(result.counterexample) if result.counterexample else None,
        "assumption": result.assumption,
        "suggestion": result.suggestion,
    } | ({"explanation": explanation(result)} if explain else {})


def check_json(report: Report) -> Json:
    fields = ("verdict", "message", "conditions", "counterexample", "fix", "notes")
    return {
        "findings": [
            vars(finding.place) | {name: getattr(finding, name) for name in fields}
            for finding in report
        ],
        "problems": [asdict(problem) for problem in report.problems],
        "summary": {"files": report.files, **report.counts},
    }


def github(report: Report) -> str:
    """Workflow commands, which GitHub shows on the lines of a pull request."""
    lines = []
    for finding in filter(lambda finding: finding.is_notable, report):
        place = finding.place
        where: Json = {"file": _portable(place.path), "title": finding.verdict}
        if place.cell is None:
            where |= {"line": place.line, "endLine": place.end_line}
            if place.line == place.end_line:  # GitHub takes columns only within one line.
                where |= {"col": place.column, "endColumn": place.end_column - 1}
        lines.append(_command(_RULES[finding.verdict][0], where, _whole_message(finding)))
    for problem in report.problems:
        where = {"file": _portable(problem.path)}
        if problem.line and problem.cell is None:
            where["line"] = problem.line
        lines.append(_command(_level(problem), where, str(problem)))
    return "\n".join([*lines, report.summary])


def _command(level: str, properties: Json, message: str) -> str:
    def data(text: object) -> str:
        return printable(str(text)).replace("%", "%25").replace("\n", "%0A")

    pairs = (
        f"{key}={data(value).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in properties.items()
    )
    return f"::{level} {','.join(pairs)}::{data(message)}"


def sarif(report: Report) -> Json:
    from importlib.metadata import version

    rules = [
        {
            "id": verdict,
            "shortDescription": {"text": text},
            "defaultConfiguration": {"level": level},
        }
        for verdict, (level, text) in _RULES.items()
    ]
    notifications = [
        {
            "level": _level(problem),
            "message": _sarif_message(str(problem)),
            "locations": [_location(problem.path, {})],
        }
        for problem in report.problems
    ]
    succeeded = not any(problem.refused for problem in report.problems)
    run = {
        "tool": {
            "driver": {"name": "derivations", "version": version("derivations"), "rules": rules}
        },
        "invocations": [
            {"executionSuccessful": succeeded, "toolExecutionNotifications": notifications}
        ],
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(finding) for finding in report if finding.is_notable],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return {"$schema": schema, "version": "2.1.0", "runs": [run]}


def _sarif_result(finding: Finding) -> Json:
    place = finding.place
    region = {
        "startLine": place.line,
        "startColumn": place.column,
        "endLine": place.end_line,
        "endColumn": place.end_column,
    }
    # The lines of a notebook's cell are not the lines of its file.
    location = _location(place.path, {"region": region if place.cell is None else {"startLine": 1}})
    return {
        "ruleId": finding.verdict,
        "level": _RULES[finding.verdict][0],
        "message": _sarif_message(_whole_message(finding)),
        "locations": [location],
    }


def _sarif_message(text: str) -> Json:
    """In SARIF, `[text](target)` is a link and `{0}` a placeholder; a plain brace is doubled."""
    return {"text": printable(text).replace("](", "] (").replace("{", "{{").replace("}", "}}")}


def _location(path: str, region: Json) -> Json:
    name = _portable(path)
    uri = Path(name).as_uri() if os.path.isabs(name) else quote(os.fsencode(name))
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, **region}}


def _portable(path: str) -> str:
    """Hosts of code want a path from the working directory, with forward slashes."""
    file = Path(path)
    return (file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file).as_posix()


def _level(problem: Problem) -> str:
    return "error" if problem.refused else "warning"


def _whole_message(finding: Finding) -> str:
    place = finding.place
    cell = f"cell {place.cell}, line {place.line}: " if place.cell else ""
    return "\n".join([cell + finding.message, *finding.details])
