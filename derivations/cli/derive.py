"""`derivations derive`: from a loss to its derivation."""

import sys
from pathlib import Path

import click

from derivations.cli import options
from derivations.cli.output import emit, emit_json
from derivations.reports.escaping import printable

SUFFIXES = {".md": "markdown", ".tex": "tex", ".py": "python", ".json": "json"}


@click.command(cls=options.FormulaCommand)
@click.argument("loss")
@click.option(
    "--wrt",
    multiple=True,
    required=True,
    metavar="NAMES",
    help="The unknowns, with commas between them.",
)
@options.given
@options.flag("--maximize", help="Look for a maximum, as of a log-likelihood.")
@options.flag("--brief", help="Give the results only.")
@click.option("--title", metavar="TEXT", help="The page's title.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "markdown", "latex", "tex", "python", "json"]),
    help="latex is a fragment and tex a whole document. By default, the suffix of the "
    "output file decides, or else it is text.",
)
@options.output
def derive(
    loss: str,
    wrt: tuple[str, ...],
    given: tuple[str, ...],
    maximize: bool,
    brief: bool,
    title: str | None,
    form: str | None,
    output: Path | None,
) -> None:
    """Write a proved derivation from a loss to its minimum.

    The LOSS is a scalar formula, in LaTeX. The page has its gradient, stationary point and Hessian.

    \b
    Examples:
      derivations derive 'L = \\sum_{i=1}^n (y_i - w x_i - b)^2' --wrt w,b -o line.tex
      derivations derive '\\|Xw - y\\|^2' --wrt w --given 'X \\in \\mathbb{R}^{n \\times d}' \\
          --given 'w \\in \\mathbb{R}^d' --given 'y \\in \\mathbb{R}^n' --format python

    The exit status is 1 if a step on the page is not proved.
    """
    from derivations import steps

    page = steps.derive(loss, wrt, given, maximize=maximize, brief=brief, title=title)
    match form or SUFFIXES.get(output.suffix.lower() if output else "", "text"):
        case "json":
            emit_json(page.json(), output)
        case "tex":
            emit(printable(page.latex(standalone=True)), output)
        case chosen:
            emit(printable(getattr(page, chosen)()), output)
    sys.exit(0 if page.as_expected else 1)
