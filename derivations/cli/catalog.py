"""`derivations catalog`: run the built-in derivations, or print one."""

import sys
from pathlib import Path

import click

from derivations.cli import options
from derivations.cli.derive import chosen_form, format_option, leave, write
from derivations.cli.output import emit, emit_json, replacing


@click.command()
@click.argument("name", required=False)
@format_option
@options.output
@options.file("--plot", help="Draw the descents of learning-rates: PNG, SVG or PDF.")
def catalog(name: str | None, form: str | None, output: Path | None, plot: Path | None) -> None:
    """Prove, solve and cross-check the built-in derivations.

    With a NAME, print that derivation.

    \b
    Examples:
      derivations catalog
      derivations catalog normal-equation --format latex
      derivations catalog learning-rates --plot rates.png
    """
    from derivations.catalog import entry
    from derivations.reports import catalog as report

    if plot and name != "learning-rates":
        raise click.BadParameter("only learning-rates has a plot", param_hint="--plot")
    if name is None:
        form = chosen_form(form, output)
        if form not in ("text", "json"):
            raise click.BadParameter(f"name the derivation to write as {form}", param_hint="NAME")
        from derivations.catalog.workers import run_all

        runs = run_all()
        if form == "json":
            emit_json(report.runs_json(runs), output)
        else:
            emit(report.runs_text(runs), output)
        sys.exit(0 if all(run.as_expected for run in runs) else 1)

    derivation = entry(name).derivation()
    write(derivation, form, output)
    if plot:
        from derivations.catalog import learning_rates

        with replacing(plot) as scratch:
            learning_rates.plot(derivation, scratch)
    leave(derivation)
