"""`derivations fit`: solve on a table."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from derivations.cli.output import emit, emit_json, refuse_to_overwrite, replacing, warn
from derivations.cli.prove import Format
from derivations.reports.escaping import printable

if TYPE_CHECKING:
    from derivations.fitting import Fit
    from numeric.tables import Columns


def _option(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, show_default=False)


METHOD = (
    "normal-equation (the default), closed-form-1, closed-form-2, closed-form-3, ridge, logistic, "
    "softmax, or gradient descent: descent, stochastic, mini-batch."
)


def fit(
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="CSV, TSV, xlsx or Parquet.")],
    target: Annotated[str, _option("COLUMN", "The column to explain.")],
    features: Annotated[
        list[str] | None, _option("A,B", "The columns that explain it. Default: all others.")
    ] = None,
    degree: Annotated[int, _option("N", "Use each feature's powers up to this one.")] = 1,
    no_intercept: Annotated[
        bool, typer.Option("--no-intercept", help="Fit through the origin.")
    ] = False,
    ridge: Annotated[float | None, _option("LAMBDA", "Add λ‖w‖² to the summed loss.")] = None,
    weights: Annotated[str | None, _option("COLUMN", "How much each row counts.")] = None,
    method: Annotated[str, _option("NAME", METHOD)] = "auto",
    loss: Annotated[
        str | None, _option("LATEX", "Your own loss, of the target y and the features x or X.")
    ] = None,
    wrt: Annotated[list[str] | None, _option("P,Q", "Its unknowns. Default: w and b.")] = None,
    given: Annotated[
        list[str] | None, _option("FACT", "A definition, shape or bound for it. May repeat.")
    ] = None,
    rate: Annotated[float | None, _option("NUMBER", "A fixed learning rate for descent.")] = None,
    steps: Annotated[int, _option("N", "The most steps of descent. Default: 10,000.")] = 10_000,
    batch: Annotated[int | None, _option("N", "The rows in one step of descent.")] = None,
    seed: Annotated[int, _option("N", "The seed that shuffles the batches.")] = 0,
    decimal: Annotated[
        str | None, _option("MARK", "'.' or ',', if the table leaves it open.")
    ] = None,
    predict: Annotated[Path | None, _option("TABLE", "Predict the target for these rows.")] = None,
    output: Annotated[
        Path | None, _option("FILE", "Write the predictions to this CSV file.", "--output", "-o")
    ] = None,
    plot: Annotated[Path | None, _option("FILE", "Draw the fit: .png, .svg or .pdf.")] = None,
    form: Annotated[Format, typer.Option("--format", help="The kind of report.")] = Format.TEXT,
) -> None:
    """Fit a model to a table by a proved formula, and cross-check it by gradient descent.

    \b
    Examples:
      derivations fit flats.csv --target rent
      derivations fit flats.csv --target rent --features area --degree 2 --plot fit.png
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
            target,
            features or (),
            weights=weights,
            decimal=decimal,
            progress=progress,
            method=method,
            degree=degree,
            intercept=not no_intercept,
            ridge=ridge,
            loss=loss,
            wrt=[name for item in wrt or () for name in item.split(",")],
            given=given or (),
            rate=rate,
            steps=steps,
            batch=batch,
            seed=seed,
        )
    for note in fitted.notes:
        warn(f"note: {note}")
    if plot:
        from derivations.fitting import picture

        with replacing(plot, inputs) as scratch:
            picture.plot(fitted, scratch)
    chunks = _predictions(fitted, predict, decimal) if predict else None
    if chunks and output:
        from numeric.tables import csv_text

        with replacing(output, inputs) as scratch, scratch.open("w", encoding="utf-8") as file:
            file.writelines(csv_text(chunks))
        chunks = None
    if form is Format.JSON:
        emit_json(report.data(fitted, chunks))
    else:
        for piece in report.text(fitted, chunks):
            emit(printable(piece))
    raise typer.Exit(fitted.outcome == "disagrees")


def _check_outputs(
    inputs: list[Path], predict: Path | None, output: Path | None, plot: Path | None
) -> None:
    """A wrong call should not have to wait for a long fit."""
    if output and not predict:
        raise typer.BadParameter(
            "it takes the predictions, so add --predict", param_hint="--output"
        )
    if output and output.suffix.lower() in (".xlsx", ".parquet", ".tsv", ".json"):
        raise typer.BadParameter("predictions are written as .csv", param_hint="--output")
    for path in filter(None, (output, plot)):
        refuse_to_overwrite(path, inputs)
    if predict:
        predict.stat()
    if plot:
        from numeric.plots import check_suffix

        check_suffix(plot)


def _predictions(fitted: "Fit", path: Path, decimal: str | None) -> Iterator["Columns"]:
    from numeric.tables import open_table

    table = open_table(path, fitted.heading, decimal)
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
