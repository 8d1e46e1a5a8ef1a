"""`prove`: one claim with its givens, from LaTeX or from SymPy."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise
from typing import Any

from derivations.latex import DoubtfulShape, LatexError, claim_readings, parse, read_claim, slips
from derivations.refuter import Counterexample
from derivations.terms import Claim, DerivationsError, ShapeError, unfold
from derivations.verdicts.assumptions import usual_assumption
from derivations.verdicts.decision import decide_readings
from derivations.verdicts.fixes import find_fix, recompute
from derivations.verdicts.meanings import decide_meant, in_general, understood
from derivations.verdicts.result import Result, Verdict

# The whole claim is read again for each edit, so a long one gets fewer.
MAX_EDITS, MAX_CHARACTERS_READ = 600, 120_000


def prove(claim: Any, given: Iterable[Any] = ()) -> Result:
    r"""Prove a claim for all sizes, or refute it. Only what is `given` holds.

    The claim and each shape, definition or hypothesis in `given` are LaTeX or SymPy objects.
    Shapes that are not given are inferred, and `Result.taken` lists them.
    LaTeX that cannot be read is `unchecked`, with a caret under the place in the message.

    >>> mean = r"\bar{x} = \frac{1}{n} \sum_{i=1}^n x_i"
    >>> print(prove(r"\sum_{i=1}^n (x_i - \bar{x}) = 0", given=[mean]).verdict)
    proved
    >>> prove(r"(a - b)^2 = a^2 + 2ab + b^2").suggestion
    '(a - b)^2 = a^2 - 2ab + b^2'
    """
    given = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    try:
        result = _decided(claim, given)
    except (ShapeError, DoubtfulShape) as error:
        result = Result(Verdict.ILL_FORMED, str(error))
    except DerivationsError as error:
        return Result(Verdict.UNCHECKED, str(error), is_unreadable=isinstance(error, LatexError))
    if result.verdict == Verdict.REFUTED and result.claim:
        result = replace(result, find_assumption=partial(_assumption, result.claim))
    if result.verdict.is_alarm and isinstance(claim, str):
        result = replace(
            result, find_suggestion=partial(_suggestion, claim, given, result.counterexample)
        )
    return result


def _decided(claim: Any, given: Sequence[Any]) -> Result:
    if not all(isinstance(part, str) for part in (claim, *given)):
        return decide_readings(_readings(claim, given))
    result, reading = decide_meant(claim_readings(claim, given))
    result = understood(in_general(result, reading)[0], reading)
    return replace(result, taken=reading.taken)


def _readings(claim: Any, given: Sequence[Any]) -> list[Claim]:
    if all(isinstance(part, str) for part in (claim, *given)):
        return read_claim(claim, given)
    from derivations.verdicts.sympy_claims import read_sympy_claim

    return read_sympy_claim(claim, given)


def _assumption(claim: Claim) -> str | None:
    assumption = usual_assumption(claim)
    return assumption.text if assumption else None


def _suggestion(claim: str, given: Sequence[Any], example: Counterexample | None) -> str | None:
    """A slip is likeliest in the last side, which is what the author worked out."""

    def reread(text: str) -> list[Claim]:
        claims = _readings(text, given)
        return [c for c in claims if not (example and example.refutes(unfold(c).statement))]

    spans = [side.span for statement in parse(claim).statements for side in statement.chain.sides]
    # Each side goes with the sign before it, which may be what is wrong.
    ends = [spans[0].start, *(span.end for span in spans)]
    edits = min(MAX_EDITS, MAX_CHARACTERS_READ // (len(claim) * len(spans)))
    fixes = (
        find_fix(claim, *span, reread, islice(slips(claim, *span), edits))
        for span in reversed(list(pairwise(ends)))
    )
    fix = recompute(claim, *spans[-1], partial(_readings, given=given)) or next(
        filter(None, fixes), None
    )
    return fix.edit.apply(claim) if fix else None
