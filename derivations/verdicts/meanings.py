"""The verdict on notation that has several readings. Generosity works in one direction only.

A proof rests on the reading that the text means, at the most general shapes; a step that holds in
another is conditional. An alarm needs every reading to fail, and each to be understood whole.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

from derivations import terms as t
from derivations.latex import Reading
from derivations.verdicts.decision import decide
from derivations.verdicts.result import Result, Verdict

Decide = Callable[[t.Claim], Result]
_HOLDING = Verdict.PROVED, Verdict.CONDITIONAL


def decide_meant(readings: Iterable[Reading], decide: Decide = decide) -> tuple[Result, Reading]:
    """The verdict, and the reading that it is about."""
    failures: list[tuple[Result, Reading]] = []
    spared: tuple[Result, Reading] | None = None
    for reading in readings:
        if spared and reading.assumed:
            continue
        result = decide(reading.claim)
        if result.verdict.is_alarm:
            failures.append((result, reading))
        elif result.verdict in _HOLDING and reading.assumed:
            spared = holds_if(result, *reading.assumed), reading
        elif result.verdict in _HOLDING or not failures:
            return result, reading
        else:
            spared = spared or (result, reading)
    return spared or min(failures, key=lambda pair: pair[0].verdict is Verdict.ILL_FORMED)


def holds_if(result: Result, *conditions: str) -> Result:
    words = " and ".join([*conditions, *filter(None, [condition_of(result)])])
    return replace(result, verdict=Verdict.CONDITIONAL, message=f"this step holds if {words}")


def condition_of(result: Result) -> str | None:
    """What a conditional step needs."""
    is_conditional = result.verdict is Verdict.CONDITIONAL
    return result.message.partition("holds if ")[2] or result.message if is_conditional else None


def in_general(
    result: Result, reading: Reading, decide: Decide = decide, *, has_vectors: bool = False
) -> tuple[Result, tuple[Result, Reading] | None]:
    """A proof, made conditional if it needs narrower shapes than the notation shows.

    With it comes the failure of the step at the wider shapes, if it has one.
    """
    if result.verdict is not Verdict.PROVED:
        return result, None
    if words := reading.narrowed:
        return holds_if(result, words), None
    wider = reading.widened(has_vectors=has_vectors)
    if wider is None or (failure := decide(wider.claim)).verdict is not Verdict.REFUTED:
        return result, None
    arrays = (part for part in t.walk(wider.claim.statement) if isinstance(part, t.Var))
    *names, last = [t.to_text(var) for var in arrays if not var.is_scalar] or ["the symbols"]
    words = f"{', '.join(names)} and {last} are numbers" if names else f"{last} is a number"
    return holds_if(result, words), (failure, wider)


def understood(result: Result, reading: Reading) -> Result:
    """A counterexample in which an operator was an arbitrary function shows only our ignorance."""
    if not (result.verdict.is_alarm and reading.unknown):
        return result
    names = ", ".join(sorted(reading.unknown))
    return Result(Verdict.UNCHECKED, f"the rules of {names} are not known", claim=result.claim)
