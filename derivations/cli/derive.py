"""`derivations derive` and `differentiate`: from a formula to a page of proved steps."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from derivations.cli import options
from derivations.cli.output import emit, emit_json
from derivations.reports.escaping import printable

if TYPE_CHECKING:
    from derivations.steps import Derivation

SUFFIXES = {".md": "markdown", ".tex": "tex", ".py": "python", ".json": "json"}

title_option = click.option("--title", metavar="TEXT", help="The page's title.")
format_option = click.option(
    "--format",
    "form",
    type=click.Choice(["text", "markdown", "latex", "tex", "python", "json"]),
    help="latex is a fragment and tex a whole document. By default, the suffix of the "
    "output file decides, or else it is text.",
)


@click.command(cls=options.FormulaCommand)
@click.argument("formula")
@click.option(
    "--wrt", multiple=True, metavar="NAMES", help="The unknowns, with commas between them."
)
@options.given
@options.flag("--maximize", help="Look for a maximum, as of a log-likelihood.")
@options.flag("--brief", help="Give the results only.")
@title_option
@format_option
@options.output
def derive(
    formula: str,
    wrt: tuple[str, ...],
    given: tuple[str, ...],
    maximize: bool,
    brief: bool,
    title: str | None,
    form: str | None,
    output: Path | None,
) -> None:
    """Write a proved derivation of an optimum or an identity.

    With --wrt, the FORMULA is a loss in LaTeX, and the page leads to its minimum. A given on an
    unknown is a constraint. Without --wrt it is an identity, and the page leads from its left side
    to its right.

    \b
    Examples:
      derivations derive 'L = \\sum_{i=1}^n (y_i - w x_i - b)^2' --wrt w,b -o line.tex
      derivations derive '\\|x\\|^2' --wrt x --given 'Ax = b' --format python
      derivations derive '\\sum_i (x_i - m) = 0' --given 'm = \\frac{1}{n} \\sum_{i=1}^n x_i'

    The exit status is 1 if a step on the page is not proved.
    """
    from derivations import steps

    page = steps.derive(formula, wrt or None, given, maximize=maximize, brief=brief, title=title)
    write(page, form, output)
    leave(page)


@click.command(cls=options.FormulaCommand)
@click.argument("expression")
@click.option(
    "--wrt",
    multiple=True,
    required=True,
    metavar="NAMES",
    help="The scalars, vectors or matrices to differentiate by, with commas between them.",
)
@options.given
@click.option("--order", type=click.IntRange(1, 2), default=1, help="2 goes on to the Hessian.")
@title_option
@format_option
@options.output
def differentiate(
    expression: str,
    wrt: tuple[str, ...],
    given: tuple[str, ...],
    order: int,
    title: str | None,
    form: str | None,
    output: Path | None,
) -> None:
    """Write the proved steps to a gradient, Jacobian or Hessian.

    The EXPRESSION is LaTeX. Through the definitions among the givens, the page is backpropagation,
    and --format python writes the backward pass.

    \b
    Examples:
      derivations differentiate '\\log \\det X' --wrt X
      derivations differentiate 'L = \\|h - y\\|^2' --wrt W --given 'h = \\tanh(W x)' -o backward.py

    The exit status is 1 if a step on the page is not proved.
    """
    from derivations import steps

    page = steps.differentiate(expression, wrt, given, order=order, title=title)
    write(page, form, output)
    leave(page)


def write(page: "Derivation", form: str | None, output: Path | None) -> None:
    match chosen_form(form, output):
        case "json":
            emit_json(page.json(), output)
        case "tex":
            emit(printable(page.latex(standalone=True)), output)
        case chosen:
            emit(printable(getattr(page, chosen)()), output)


def chosen_form(form: str | None, output: Path | None) -> str:
    return form or SUFFIXES.get(output.suffix.lower() if output else "", "text")


def leave(page: "Derivation") -> NoReturn:
    sys.exit(0 if page.as_expected else 1)
