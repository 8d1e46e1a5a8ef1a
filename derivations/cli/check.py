"""`derivations check`: documents and folders."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from derivations.cli.output import Output, emit, emit_json, refuse_to_overwrite, warn
from derivations.reports.escaping import one_line


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    GITHUB = "github"
    SARIF = "sarif"
    HTML = "html"


def check(
    paths: Annotated[
        list[str],
        typer.Argument(metavar="PATH...", help="Files and folders; - reads standard input."),
    ],
    form: Annotated[Format, typer.Option("--format", help="The kind of report.")] = Format.TEXT,
    output: Output = None,
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="List every step with its verdict and reason.")
    ] = False,
    root: Annotated[
        Path | None,
        typer.Option(
            exists=True,
            file_okay=False,
            metavar="FOLDER",
            help="The folder that no \\input may leave. [default: the git work tree]",
        ),
    ] = None,
    jobs: Annotated[
        int | None,
        typer.Option("--jobs", "-j", min=1, metavar="N", help="Use at most this many processes."),
    ] = None,
    stdin_name: Annotated[
        str, typer.Option(metavar="NAME", help="A name for standard input; it sets the format.")
    ] = "<stdin>",
) -> None:
    """Check the steps in Markdown, LaTeX, text and notebooks.

    \b
    Examples:
      derivations check notes.md
      derivations check book/ --format html --output report.html
      cat paper.tex | derivations check - --stdin-name paper.tex
    """
    from derivations import documents
    from derivations.reports import machine, terminal

    if output:
        refuse_to_overwrite(output, paths)
    report = documents.check(*paths, root=root, jobs=jobs, stdin_name=stdin_name, progress=True)
    match form:
        case Format.TEXT:
            emit(terminal.check_text(report, verbose), output, report.inputs)
        case Format.JSON:
            emit_json(machine.check_json(report), output, report.inputs)
        case Format.GITHUB:
            emit(machine.github(report), output, report.inputs)
        case Format.SARIF:
            emit_json(machine.sarif(report), output, report.inputs)
        case Format.HTML:
            from derivations.reports.page import page

            emit(page(report), output, report.inputs)
    if form is not Format.GITHUB:
        for problem in report.problems:
            warn(one_line(f"{'error' if problem.refused else 'warning'}: {problem}"))
    refused = any(problem.refused for problem in report.problems)
    raise typer.Exit(2 if refused else 1 if report.alarms else 0)
