"""`derivations prove`: one claim."""

import sys

import click

from derivations.cli import options
from derivations.cli.output import emit, emit_json, warn


@click.command(cls=options.FormulaCommand)
@click.argument("claim")
@options.given
@options.flag("--explain", help="Show how the claim was read and decided.")
@options.form("text", "json")
def prove(claim: str, given: tuple[str, ...], explain: bool, form: str) -> None:
    """Prove one claim for all sizes, or show a counterexample.

    The CLAIM is a relation, in LaTeX.

    \b
    Examples:
      derivations prove '\\frac{d}{dx} x e^x = (1 + x) e^x'
      derivations prove '(AB)^T = B^T A^T' --given 'A, B \\in \\mathbb{R}^{n \\times n}'

    The exit status is 0 only on a proof.
    """
    from derivations import verdicts
    from derivations.reports import terminal

    result = verdicts.prove(claim, given=given)
    if form == "json":
        from derivations.reports.machine import result_json

        emit_json(result_json(result, explain))
    elif result.is_unreadable:
        warn(f"error: {result.message}")
    else:
        emit(terminal.result_text(result, explain))
    if result.is_unreadable:
        sys.exit(2)
    sys.exit(0 if result.verdict == verdicts.Verdict.PROVED else 1)
