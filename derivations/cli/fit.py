"""`derivations fit`: solve on a table."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from derivations.cli import options
from derivations.cli.output import emit, emit_json, refuse_to_overwrite, replacing, warn
from derivations.reports.escaping import printable

if TYPE_CHECKING:
    from derivations.fitting import Fit
    from numeric.tables import Columns


METHOD = (
    "normal-equation (the default), closed-form-1, closed-form-2, closed-form-3, ridge, logistic, "
    "softmax, or gradient descent: descent, stochastic, mini-batch."
)


@click.command()
@click.argument("table", type=Path)
@click.option("--target", metavar="COLUMN", help="The column to explain.")
@click.option(
    "--features",
    multiple=True,
    metavar="A,B",
    help="The columns that explain it. Default: all others.",
)
@click.option("--formula", metavar="TEXT", help="The terms, as in 'y ~ log(x) + a:b'.")
@click.option("--degree", default=1, metavar="N", help="Use each feature's powers up to this one.")
@options.flag("--no-intercept", help="Fit through the origin.")
@click.option("--ridge", type=float, metavar="LAMBDA", help="Add λ‖w‖² to the summed loss.")
@click.option("--weights", metavar="COLUMN", help="How much each row counts.")
@click.option("--method", default="auto", metavar="NAME", help=METHOD)
@click.option("--loss", metavar="LATEX", help="Your own loss, of the target y and features x or X.")
@click.option("--wrt", multiple=True, metavar="P,Q", help="Its unknowns. Default: w and b.")
@options.given
@click.option("--start", multiple=True, metavar="P=1,Q=2", help="Where the search for them begins.")
@click.option("--rate", type=float, metavar="NUMBER", help="A fixed learning rate for descent.")
@click.option(
    "--steps", default=10_000, metavar="N", help="The most steps of descent. Default: 10,000."
)
@click.option("--batch", type=int, metavar="N", help="The rows in one step of descent.")
@click.option("--seed", default=0, metavar="N", help="The seed that shuffles the batches.")
@click.option("--decimal", metavar="MARK", help="'.' or ',', if the table leaves it open.")
@click.option("--dates", metavar="ORDER", help="dmy or mdy, if the table leaves it open.")
@options.file("--predict", help="Predict the target for the rows of this table.")
@options.file("--output", "-o", help="Write the predictions to this CSV file.")
@options.file("--plot", help="Draw the fit: .png, .svg or .pdf.")
@options.form("text", "json")
def fit(
    table: Path,
    no_intercept: bool,
    wrt: tuple[str, ...],
    start: tuple[str, ...],
    decimal: str | None,
    dates: str | None,
    predict: Path | None,
    output: Path | None,
    plot: Path | None,
    form: str,
    **settings: Any,
) -> None:
    """Fit a model to a table by a proved formula.

    The TABLE is a CSV, TSV, xlsx or Parquet file. Gradient descent cross-checks the fit.

    \b
    Examples:
      derivations fit flats.csv --target rent
      derivations fit flats.csv --target rent --features area --degree 2 --plot fit.png
      derivations fit flats.csv --formula 'log(rent) ~ log(area) + C(rooms)'
      derivations fit flats.csv --target rent --predict new.csv -o rents.csv
      derivations fit flats.csv --target rent --features area \\
          --loss '\\sum_i (y_i - b e^{w x_i})^2'

    The exit status is 1 if the cross-check disagrees.
    """
    from derivations import fitting
    from derivations.fitting import report

    inputs = [table, *filter(None, [predict])]
    _check_outputs(inputs, predict, output, plot)
    with _progress_bar(table.name) as progress:
        fitted = fitting.fit(
            table,
            intercept=not no_intercept,
            wrt=[name for item in wrt for name in item.split(",")],
            start=_start(start),
            decimal=decimal,
            dates=dates,
            progress=progress,
            **settings,
        )
    for note in fitted.notes:
        warn(f"note: {note}")
    if plot:
        from derivations.fitting import picture

        with replacing(plot, inputs) as scratch:
            picture.plot(fitted, scratch)
    chunks = _predictions(fitted, predict, decimal, dates) if predict else None
    if chunks and output:
        from numeric.tables import csv_text

        with replacing(output, inputs) as scratch, scratch.open("w", encoding="utf-8") as file:
            file.writelines(csv_text(chunks))
        chunks = None
    if form == "json":
        emit_json(report.data(fitted, chunks))
    else:
        for piece in report.text(fitted, chunks):
            emit(printable(piece))
    sys.exit(fitted.outcome == "disagrees")


def _start(items: tuple[str, ...]) -> dict[str, float] | None:
    start = {}
    for pair in (pair for item in items for pair in item.split(",") if pair.strip()):
        name, _, value = pair.partition("=")
        try:
            start[name.strip()] = float(value)
        except ValueError:
            cause = f"{pair.strip()!r} is not a name, = and a number, as in a=1.5"
            raise click.BadParameter(cause, param_hint="--start") from None
    return start or None


def _check_outputs(
    inputs: list[Path], predict: Path | None, output: Path | None, plot: Path | None
) -> None:
    """A wrong call should not have to wait for a long fit."""
    if output and not predict:
        raise click.BadParameter(
            "it takes the predictions, so add --predict", param_hint="--output"
        )
    if output and output.suffix.lower() in (".xlsx", ".parquet", ".tsv", ".json"):
        raise click.BadParameter("predictions are written as .csv", param_hint="--output")
    for path in filter(None, (output, plot)):
        refuse_to_overwrite(path, inputs)
    if predict:
        predict.stat()
    if plot:
        from numeric.plots import check_suffix

        check_suffix(plot)


def _predictions(
    fitted: "Fit", path: Path, decimal: str | None, dates: str | None
) -> Iterator["Columns"]:
    from numeric.tables import open_table

    table = open_table(path, fitted.heading, decimal, dates)
    yield from fitted.predict(table)
    for note in table.notes:
        warn(f"note: {path}: {note}")


@contextmanager
def _progress_bar(name: str) -> Iterator[Callable[[float], None] | None]:
    """On a terminal, a bar that appears once a table takes more than one chunk."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True, emoji=False), transient=True)
    task = bar.add_task(escape(printable(f"Reading {name}")), total=1)

    def show(share: float) -> None:
        bar.update(task, completed=share)
        if share < 1:
            bar.start()

    try:
        yield show
    finally:
        bar.stop()
