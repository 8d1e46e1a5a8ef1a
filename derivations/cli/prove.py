"""`derivations prove`: one claim."""

from enum import StrEnum
from typing import Annotated

import typer

from derivations.cli.output import emit, emit_json, warn


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


def prove(
    claim: Annotated[str, typer.Argument(metavar="CLAIM", help="A relation, in LaTeX.")],
    given: Annotated[
        list[str] | None,
        typer.Option(metavar="FACT", help="A definition, a shape or a hypothesis. May repeat."),
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show how the claim was read and decided.")
    ] = False,
    form: Annotated[Format, typer.Option("--format", help="The kind of report.")] = Format.TEXT,
) -> None:
    """Prove one claim for all sizes, or show a counterexample.

    \b
    Examples:
      derivations prove '\\frac{d}{dx} x e^x = (1 + x) e^x'
      derivations prove '(AB)^T = B^T A^T' --given 'A, B \\in \\mathbb{R}^{n \\times n}'

    The exit status is 0 only on a proof.
    """
    from derivations import verdicts
    from derivations.reports import machine, terminal

    result = verdicts.prove(claim, given=given or [])
    if form is Format.JSON:
        emit_json(machine.result_json(result, explain))
    elif result.is_unreadable:
        warn(f"error: {result.message}")
    else:
        emit(terminal.result_text(result, explain))
    if result.is_unreadable:
        raise typer.Exit(2)
    raise typer.Exit(0 if result.verdict == verdicts.Verdict.PROVED else 1)
