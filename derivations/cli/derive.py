"""`derivations derive`: from a loss to its derivation."""

from enum import StrEnum
from typing import Annotated

import typer

from derivations.cli.output import Output, emit, emit_json
from derivations.reports.escaping import printable


class Format(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    LATEX = "latex"
    TEX = "tex"
    PYTHON = "python"
    JSON = "json"


SUFFIXES = {".md": Format.MARKDOWN, ".tex": Format.TEX, ".py": Format.PYTHON, ".json": Format.JSON}


def derive(
    loss: Annotated[str, typer.Argument(metavar="LOSS", help="A scalar formula, in LaTeX.")],
    wrt: Annotated[
        list[str], typer.Option(metavar="NAMES", help="The unknowns, with commas between them.")
    ],
    given: Annotated[
        list[str] | None,
        typer.Option(metavar="FACT", help="A definition, a shape or a hypothesis. May repeat."),
    ] = None,
    maximize: Annotated[
        bool, typer.Option("--maximize", help="Look for a maximum, as of a log-likelihood.")
    ] = False,
    brief: Annotated[bool, typer.Option("--brief", help="Give the results only.")] = False,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="The page's title.")] = None,
    form: Annotated[
        Format | None,
        typer.Option(
            "--format",
            help="latex is a fragment and tex a whole document. By default, the suffix of the "
            "output file decides, or else it is text.",
        ),
    ] = None,
    output: Output = None,
) -> None:
    """Work out a loss's gradient, stationary point and Hessian, with every step proved.

    \b
    Examples:
      derivations derive 'L = \\sum_{i=1}^n (y_i - w x_i - b)^2' --wrt w,b -o line.tex
      derivations derive '\\|Xw - y\\|^2' --wrt w --given 'X \\in \\mathbb{R}^{n \\times d}' \\
          --given 'w \\in \\mathbb{R}^d' --given 'y \\in \\mathbb{R}^n' --format python

    The exit status is 1 if a step on the page is not proved.
    """
    from derivations import steps

    page = steps.derive(loss, wrt, given or [], maximize=maximize, brief=brief, title=title)
    match form or SUFFIXES.get(output.suffix.lower() if output else "", Format.TEXT):
        case Format.JSON:
            emit_json(page.json(), output)
        case Format.TEX:
            emit(printable(page.latex(standalone=True)), output)
        case chosen:
            emit(printable(getattr(page, chosen)()), output)
    raise typer.Exit(0 if page.as_expected else 1)
