"""The ways out of the program: standard output, standard error, and files written whole."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from derivations.reports.escaping import printable


@contextmanager
def replacing(path: Path, inputs: Iterable[str | Path] = ()) -> Iterator[Path]:
    """A scratch path with the name of `path`, which takes its place only if the block succeeds."""
    import shutil
    import tempfile

    refuse_to_overwrite(path, inputs)
    if path.is_char_device() or path.is_fifo():
        yield path
        return
    target = path.resolve()
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".derivations-") as folder:
            scratch = Path(folder, path.name)
            yield scratch
            if target.is_file():
                shutil.copymode(target, scratch)
            os.replace(scratch, target)
    except OSError as error:
        raise OSError(error.errno, f"cannot write: {error.strerror}", str(path)) from error


def refuse_to_overwrite(path: Path, inputs: Iterable[str | Path]) -> None:
    if path.exists() and any(os.path.exists(name) and path.samefile(name) for name in inputs):
        raise FileExistsError(f"{path} is an input, and will not be overwritten")


def emit(text: str, output: Path | None = None, inputs: Iterable[str | Path] = ()) -> None:
    """Print `text`, or write it to `output`. Colours survive only on a terminal that wants them."""
    text = text.removesuffix("\n")
    if output is None:
        plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
        click.echo(text, color=sys.stdout.isatty() and not plain)
        return
    with replacing(output, inputs) as scratch, scratch.open("w", encoding="utf-8") as file:
        click.echo(text, file, color=False)


def emit_json(data: object, output: Path | None = None, inputs: Iterable[str | Path] = ()) -> None:
    import json

    emit(json.dumps(data, indent=2), output, inputs)


def warn(message: str) -> None:
    click.echo(f"derivations: {printable(message)}", err=True)
