"""The options that several commands share."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])

flag = partial(click.option, is_flag=True)
file = partial(click.option, type=Path, metavar="FILE")

output = file("--output", "-o", help="Write to this file, not to the screen.")
given = click.option(
    "--given",
    multiple=True,
    metavar="FACT",
    help="A definition, a shape or a hypothesis. May repeat.",
)


def form(*names: str) -> Callable[[F], F]:
    """`--format`, which is the first of the names by default."""
    return click.option(
        "--format", "form", type=click.Choice(names), default=names[0], help="The kind of report."
    )


class FormulaCommand(click.Command):
    """A formula may begin with a minus sign. A space before it keeps it from being an option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spaced = [re.sub(r"^(?=-[^-].|-[^oh-]$)", " ", word) for word in args]
        return super().parse_args(ctx, spaced)
