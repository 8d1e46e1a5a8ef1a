"""Reports for other programs: JSON, GitHub's annotations, and SARIF 2.1.0."""

from __future__ import annotations

import os
from collections import Counter
from dataclasses import asdict, replace
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from derivations.reports.escaping import printable
from derivations.terms import to_text
from derivations.verdicts import Result, Verdict

if TYPE_CHECKING:
    from derivations.documents import Finding, Report
    from derivations.documents.source import Problem

Json = dict[str, Any]

_SAY_SO = "If the checker lacks a fact, state it in a comment: `derivations: given A = A^T`."
_SILENCE = "`derivations: wrong` marks a step that is wrong on purpose, and `ignore` skips it."
# For each kind of finding: its level, what it is in short and in full, and what to do.
_RULES: dict[str, tuple[str, str, str, str]] = {
    Verdict.REFUTED: (
        "error",
        "A step has a counterexample.",
        "The two sides of a relation differ at values that the text allows.",
        f"Mend the step; `derivations check --fix` applies a proved fix. {_SAY_SO} {_SILENCE}",
    ),
    Verdict.ILL_FORMED: (
        "error",
        "Shapes cannot fit, or an expression exists nowhere.",
        "A side has no value: its matrices do not fit together, or it is undefined everywhere.",
        f"Look for a lost transpose, or factors in the wrong order. {_SAY_SO} {_SILENCE}",
    ),
    Verdict.CONDITIONAL: (
        "warning",
        "A step needs an assumption that the text does not state.",
        "The step is proved only under the assumption that the message names.",
        f"State the assumption in the text, or mend the step. {_SAY_SO}",
    ),
    "doubt": (
        "note",
        "A step fails, on too little evidence for an alarm.",
        "The sides differ as they were read, but the step may rest on something that was not.",
        f"Look the step over. {_SAY_SO}",
    ),
    "internal-error": (
        "error",
        "The checker failed on a step.",
        "This is a fault of derivations, and says nothing of the step.",
        "Please report it. Until it is mended, `derivations: ignore` skips the step.",
    ),
}


def explanation(result: Result) -> list[str]:
    reading = [f"read as {to_text(result.claim.statement)}"] if result.claim else []
    return [*reading, *result.explanation]


def result_json(result: Result, explain: bool = False) -> Json:
    return {
        "verdict": result.verdict,
        "message": result.message,
        "taken": result.taken,
        "conditions": result.conditions,
        "counterexample": str(result.counterexample) if result.counterexample else None,
        "assumption": result.assumption,
        "suggestion": result.suggestion,
    } | ({"explanation": explanation(result)} if explain else {})


def check_json(report: Report) -> Json:
    fields = (
        "message", "conditions", "counterexample", "fix", "notes", "has_rival", "needed_given",
        "doubt", "readings", "signs", "is_known",
    )  # fmt: skip
    return {
        "findings": [
            vars(finding.place)
            | {"verdict": finding.label}
            | {name: getattr(finding, name) for name in fields}
            for finding in report
        ],
        "problems": [asdict(problem) for problem in report.problems],
        "unknown_commands": report.unknown_commands,
        "passed_over": report.passed_over,
        "advice": report.advice,
        "summary": {
            "files": report.files,
            **report.counts,
            "internal-error": len(report.internal_errors),
            "claims": report.claims,
        },
    }


def _shown(report: Report, doubts: bool) -> list[tuple[str, Finding]]:
    notable = [(finding.label, finding) for finding in report if finding.is_notable]
    return notable + [("doubt", finding) for finding in report.doubts if doubts]


def github(report: Report, doubts: bool = False) -> str:
    """Workflow commands, which GitHub shows on the lines of a pull request.

    It shows only ten of a level there, and its log hides their properties. So each message names
    its own place.
    """
    lines = []
    for rule, finding in _shown(report, doubts):
        place = replace(finding.place, path=_portable(finding.place.path))
        where: Json = {"file": place.path, "title": rule}
        if place.cell is None:
            where |= {"line": place.line, "endLine": place.end_line}
            if place.line == place.end_line:  # GitHub takes columns only within one line.
                where |= {"col": place.column, "endColumn": place.end_column - 1}
        message = "\n".join([f"{place}: {finding.message}", *finding.details])
        lines.append(_command(_RULES[rule][0].replace("note", "notice"), where, message))
    for problem in report.problems:
        problem = replace(problem, path=_portable(problem.path))
        where = {"file": problem.path}
        if problem.line and problem.cell is None:
            where["line"] = problem.line
        lines.append(_command(_level(problem), where, str(problem)))
    lines += [_command("notice", {"title": "not checked"}, note) for note in report.advice]
    return "\n".join([*lines, report.summary])


def _command(level: str, properties: Json, message: str) -> str:
    def data(text: object) -> str:
        return printable(str(text)).replace("%", "%25").replace("\n", "%0A")

    pairs = (
        f"{key}={data(value).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in properties.items()
    )
    return f"::{level} {','.join(pairs)}::{data(message)}"


def sarif(report: Report, doubts: bool = False) -> Json:
    from importlib.metadata import version

    rules = [
        {
            "id": rule,
            "name": rule.title().replace("-", ""),
            "shortDescription": {"text": short},
            "fullDescription": {"text": full},
            "help": {"text": remedy},
            "defaultConfiguration": {"level": level},
        }
        for rule, (level, short, full, remedy) in _RULES.items()
    ]
    notifications = [
        {
            "level": _level(problem),
            "message": _sarif_message(str(problem)),
            "locations": [_location(problem.path, {})],
        }
        for problem in report.problems
    ] + [{"level": "note", "message": _sarif_message(note)} for note in report.advice]
    turns: Counter[str] = Counter()
    succeeded = not report.has_failed
    run = {
        "tool": {
            "driver": {"name": "derivations", "version": version("derivations"), "rules": rules}
        },
        "invocations": [
            {"executionSuccessful": succeeded, "toolExecutionNotifications": notifications}
        ],
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(*shown, turns) for shown in _shown(report, doubts)],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return {"$schema": schema, "version": "2.1.0", "runs": [run]}


def _sarif_result(rule: str, finding: Finding, turns: Counter[str]) -> Json:
    place = finding.place
    region = {
        "startLine": place.line,
        "startColumn": place.column,
        "endLine": place.end_line,
        "endColumn": place.end_column,
    }
    cell = ""
    if place.cell:  # The lines of a notebook's cell are not the lines of its file.
        region, cell = dict.fromkeys(region, 1), f"cell {place.cell}, line {place.line}: "
    step = " ".join(finding.formula.text[finding.start : finding.end].split())
    fingerprint = sha256(ascii((_portable(place.path), rule, step)).encode()).hexdigest()[:16]
    turns[fingerprint] += 1
    return {
        "ruleId": rule,
        "level": _RULES[rule][0],
        "message": _sarif_message("\n".join([cell + finding.message, *finding.details])),
        "locations": [_location(place.path, {"region": region})],
        "partialFingerprints": {"primaryLocationLineHash": f"{fingerprint}:{turns[fingerprint]}"},
    }


def _sarif_message(text: str) -> Json:
    """In SARIF, `[text](target)` is a link and `{0}` a placeholder; a plain brace is doubled."""
    return {"text": printable(text).replace("](", "] (").replace("{", "{{").replace("}", "}}")}


def _location(path: str, region: Json) -> Json:
    name = _portable(path)
    uri = Path(name).as_uri() if os.path.isabs(name) else quote(os.fsencode(name))
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, **region}}


def _portable(path: str) -> str:
    """Hosts of code want a path from the root of the repository, with forward slashes."""
    from derivations.documents.formats.files import git_top, real

    file = real(Path(path).parent) / Path(path).name
    # From the working directory first, as the repository of a submodule is not the one under check.
    here = real(Path())
    roots = (root for root in (git_top(here), git_top(file.parent), here) if root)
    root = next((root for root in roots if file.is_relative_to(root)), None)
    return (file.relative_to(root) if root else file).as_posix()


def _level(problem: Problem) -> str:
    return "error" if problem.refused else "warning"
