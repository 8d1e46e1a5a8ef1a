"""`derivations catalog`: run the built-in derivations, or print one."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from derivations.cli.output import Output, emit, emit_json, replacing


class Format(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    LATEX = "latex"
    JSON = "json"


def catalog(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="The derivation to print.")
    ] = None,
    form: Annotated[Format, typer.Option("--format", help="How to write it.")] = Format.TEXT,
    output: Output = None,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Draw the descents of learning-rates: PNG, SVG or PDF."),
    ] = None,
) -> None:
    """Prove, solve and cross-check the built-in derivations, or print one.

    \b
    Examples:
      derivations catalog
      derivations catalog normal-equation --format latex
      derivations catalog learning-rates --plot rates.png
    """
    from derivations.catalog import entry
    from derivations.reports import catalog as report

    if plot and name != "learning-rates":
        raise typer.BadParameter("only learning-rates has a plot", param_hint="--plot")
    if name is None:
        if form not in (Format.TEXT, Format.JSON):
            raise typer.BadParameter(f"name the derivation to write as {form}", param_hint="NAME")
        from derivations.catalog.workers import run_all

        runs = run_all()
        if form is Format.JSON:
            emit_json(report.runs_json(runs), output)
        else:
            emit(report.runs_text(runs), output)
        raise typer.Exit(0 if all(run.as_expected for run in runs) else 1)

    derivation = entry(name).derivation()
    if form is Format.JSON:
        emit_json(derivation.json(), output)
    else:
        emit(getattr(derivation, form)(), output)
    if plot:
        from derivations.catalog import learning_rates

        with replacing(plot) as scratch:
            learning_rates.plot(derivation, scratch)
    raise typer.Exit(0 if derivation.as_expected else 1)
