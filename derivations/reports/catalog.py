"""The table that bare `derivations catalog` prints."""

from collections.abc import Sequence
from typing import Any

from derivations.catalog import Run
from derivations.verdicts import Verdict

HEADER = ("derivation", "proved", "shown wrong", "solver and gradient descent")


def runs_json(runs: Sequence[Run]) -> dict[str, Any]:
    return {"derivations": [_summary(run) for run in runs]}


def runs_text(runs: Sequence[Run]) -> str:
    summaries = [_summary(run) for run in runs]
    rows = [HEADER, *map(_row, summaries)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    failed = [run.name for run in runs if not run.as_expected]
    proved = sum(summary["proved"] for summary in summaries)
    closing = f"{proved} steps proved in {len(runs)} derivations; "
    closing += f"FAILED: {', '.join(failed)}" if failed else "`derivations catalog NAME` prints one"
    return "\n".join([*lines, "", closing])


def _summary(run: Run) -> dict[str, Any]:
    steps, check = run.derivation.steps, run.cross_check
    right = [step for step in steps if step.expected == Verdict.PROVED]
    wrong = [step for step in steps if step.expected.is_alarm]
    return {
        "name": run.name,
        "title": run.derivation.title,
        "steps": len(right),
        "proved": sum(step.as_expected for step in right),
        "mistakes": len(wrong),
        "shown_wrong": sum(step.as_expected for step in wrong),
        "cross_check": check and {"outcome": check.outcome, "difference": check.difference},
        "notes": list(check.solution.notes) if check else [],
        "as_expected": run.as_expected,
    }


def _row(summary: dict[str, Any]) -> tuple[str, ...]:
    check = summary["cross_check"]
    notes = [note.partition(":")[0] for note in summary["notes"]]
    return (
        summary["name"],
        "{proved}/{steps}".format(**summary),
        "{shown_wrong}/{mistakes}".format(**summary) if summary["mistakes"] else "",
        "; ".join(["{outcome} ({difference:.0e})".format(**check), *notes]) if check else "",
    )
