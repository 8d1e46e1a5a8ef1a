"""The table that bare `derivations catalog` prints."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from derivations.catalog import Run

HEADER = ("derivation", "proved", "shown wrong", "solver and gradient descent")


def runs_json(runs: Sequence[Run]) -> dict[str, Any]:
    return {"derivations": [asdict(run) for run in runs]}


def runs_text(runs: Sequence[Run]) -> str:
    rows = [HEADER, *map(_row, runs)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    failed = [run.name for run in runs if not run.as_expected]
    proved = sum(run.proved for run in runs)
    closing = f"{proved} steps proved in {len(runs)} derivations; "
    closing += f"FAILED: {', '.join(failed)}" if failed else "`derivations catalog NAME` prints one"
    return "\n".join([*lines, "", closing])


def _row(run: Run) -> tuple[str, ...]:
    check = ["{outcome} ({difference:.0e})".format(**run.cross_check)] if run.cross_check else []
    return (
        run.name,
        f"{run.proved}/{run.steps}",
        f"{run.shown_wrong}/{run.mistakes}" if run.mistakes else "",
        "; ".join([*check, *(note.partition(":")[0] for note in run.notes)]),
    )
