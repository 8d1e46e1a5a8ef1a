"""`derivations check`: documents and folders."""

from __future__ import annotations

import gc
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from derivations.cli import options
from derivations.cli.output import emit, emit_json, refuse_to_overwrite, replacing, warn
from derivations.reports.escaping import one_line

if TYPE_CHECKING:
    from derivations.documents import Report


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@options.form("text", "json", "github", "sarif", "html")
@options.output
@options.flag("--verbose", "-v", help="List every step, with how it was read and the evidence.")
@options.flag("--doubts", help="Also list the steps that fail on too little evidence for an alarm.")
@options.flag("--fix", help="Write the proved fixes that have no rival into the files.")
@options.file("--baseline", help="Raise no alarm for the findings that this file lists.")
@options.flag("--update-baseline", help="Write the present findings to the baseline file.")
@options.flag("--no-cache", help="Neither use nor keep the results of other runs.")
@click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="The folder that no \\input may leave. Default: the git work tree.",
)
@click.option(
    "--jobs", "-j", type=click.IntRange(1), metavar="N", help="The most processes to use."
)
@click.option(
    "--stdin-name",
    default="<stdin>",
    metavar="NAME",
    help="A name for standard input; it sets the format.",
)
def check(
    paths: tuple[str, ...],
    form: str,
    output: Path | None,
    verbose: bool,
    doubts: bool,
    fix: bool,
    baseline: Path | None,
    update_baseline: bool,
    no_cache: bool,
    root: Path | None,
    jobs: int | None,
    stdin_name: str,
) -> None:
    """Check the steps in Markdown, LaTeX, reStructuredText, text and notebooks.

    A PATH is a file or a folder; - reads standard input.

    \b
    Examples:
      derivations check notes.md
      derivations check notes.md --fix
      derivations check book/ --format html --output report.html
      derivations check book/ --baseline known.json --update-baseline
      cat paper.tex | derivations check - --stdin-name paper.tex
    """
    if fix and "-" in paths:
        raise click.UsageError("--fix needs files, and cannot mend standard input")
    if update_baseline and not baseline:
        raise click.UsageError("--update-baseline needs --baseline FILE")
    from derivations import documents
    from derivations.documents.rechecking import PACE

    gc.set_threshold(*PACE)  # Else it would go through all that the judge leaves, to no end.
    if output:
        refuse_to_overwrite(output, [*paths, *filter(None, [baseline])])
    run = partial(
        documents.check, *paths, root=root, jobs=jobs, stdin_name=stdin_name, cache=not no_cache
    )
    report = run(progress=True)
    if fix:
        report = _fixed(report, run)
    if baseline:
        from derivations.documents.baseline import baseline_text, with_baseline

        if update_baseline:
            emit(baseline_text(report, baseline), baseline, report.inputs)
        report = with_baseline(report, baseline)
    _write(report, form, output, verbose, doubts)
    if form != "github":
        for problem in report.problems:
            warn(one_line(f"{'error' if problem.refused else 'warning'}: {problem}"))
    sys.exit(2 if report.has_failed else 1 if report.alarms else 0)


def _fixed(report: Report, run: Callable[..., Report]) -> Report:
    """Mend the files, and report on them as they then are."""
    from derivations.documents.fixing import find_fixes

    fixes = find_fixes(report, lambda texts: run(unsaved=texts))
    for path, data in fixes.files.items():
        with replacing(path) as scratch:
            scratch.write_bytes(data)
    for finding in fixes.mended:
        warn(one_line(f"fixed {finding.place}: {finding.fix}"))
    report = run() if fixes.files else report
    return replace(report, problems=(*report.problems, *fixes.problems))


def _write(report: Report, form: str, output: Path | None, verbose: bool, doubts: bool) -> None:
    from derivations.reports import machine

    match form:
        case "text":
            from derivations.reports.terminal import check_text

            emit(check_text(report, verbose, doubts), output, report.inputs)
        case "json":
            emit_json(machine.check_json(report), output, report.inputs)
        case "github":
            emit(machine.github(report, doubts), output, report.inputs)
        case "sarif":
            emit_json(machine.sarif(report, doubts), output, report.inputs)
        case "html":
            from derivations.reports.page import page

            emit(page(report, verbose, doubts), output, report.inputs)
