"""`derivations check`: documents and folders."""

import sys
from pathlib import Path

import click

from derivations.cli import options
from derivations.cli.output import emit, emit_json, refuse_to_overwrite, warn
from derivations.reports.escaping import one_line


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@options.form("text", "json", "github", "sarif", "html")
@options.output
@options.flag("--verbose", "-v", help="List every step with its verdict and reason.")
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
    root: Path | None,
    jobs: int | None,
    stdin_name: str,
) -> None:
    """Check the steps in Markdown, LaTeX, text and notebooks.

    A PATH is a file or a folder; - reads standard input.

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
        case "text":
            emit(terminal.check_text(report, verbose), output, report.inputs)
        case "json":
            emit_json(machine.check_json(report), output, report.inputs)
        case "github":
            emit(machine.github(report), output, report.inputs)
        case "sarif":
            emit_json(machine.sarif(report), output, report.inputs)
        case "html":
            from derivations.reports.page import page

            emit(page(report), output, report.inputs)
    if form != "github":
        for problem in report.problems:
            warn(one_line(f"{'error' if problem.refused else 'warning'}: {problem}"))
    refused = any(problem.refused for problem in report.problems)
    sys.exit(2 if refused else 1 if report.alarms else 0)
