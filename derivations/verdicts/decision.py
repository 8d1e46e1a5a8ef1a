"""One claim, one verdict. Nothing outside this module says "proved".

A proof counts only if the refuter, which shares no algebra with the prover, found a point where
both sides exist and none where they differ.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache

from derivations import terms as t
from derivations.prover import Proof, find_proof
from derivations.refuter import Effort, Undefined, search
from derivations.terms import Budget, Claim, OutOfBudget, Prop, Relation, ShapeError, Unsupported
from derivations.verdicts import decimals
from derivations.verdicts.result import Result, Verdict

WORK = 1_000_000
GUESS_WORK = WORK // 8
_ROUNDED = "the sides agree only as far as the decimals are rounded"


def decide(claim: Claim, *, work: int = WORK) -> Result:
    """Prove or refute a claim, with at most `work` units for the proof and for each search.

    >>> x = t.Var("x")
    >>> decide(Claim(t.equation(t.add(x, x), t.mul(t.TWO, x)))).verdict
    <Verdict.PROVED: 'proved'>
    """
    try:
        unfolded = t.unfold(claim)
        result = _decide(unfolded.statement, unfolded.facts, work)
    except (ShapeError, Undefined) as error:
        result = Result(Verdict.ILL_FORMED, str(error))
    except (Unsupported, OutOfBudget) as error:
        result = Result(Verdict.UNCHECKED, str(error))
    except RecursionError:
        result = Result(Verdict.UNCHECKED, "with its definitions the step is nested too deeply")
    return replace(result, claim=claim)


def decide_readings(claims: Iterable[Claim], decide: Callable[[Claim], Result] = decide) -> Result:
    """The verdict on ambiguous notation: a proof of one reading, or an alarm if all fail."""
    results = []
    for result in map(decide, claims):
        if result.verdict == Verdict.PROVED:
            return result
        results.append(result)
    order = [Verdict.TESTED, Verdict.UNCHECKED, Verdict.REFUTED, Verdict.ILL_FORMED]
    return min(results, key=lambda result: order.index(result.verdict))


def is_provable(claim: Claim, *, work: int = GUESS_WORK) -> bool:
    """Whether `decide` proves a guess. Most guesses are false, and a glance rejects those."""
    return glance(claim, work) is not False and decide(claim, work=work).verdict == Verdict.PROVED


def glance(claim: Claim, work: int = GUESS_WORK) -> bool | None:
    """Whether a claim holds at a point in general position, or None if none was found."""
    try:
        unfolded = t.unfold(claim)
        statement = unfolded.statement
        if _has_decimals(statement) or limits_in(statement):
            return True  # Sampling would misjudge these, so only `decide` can tell.
        found = search(statement, unfolded.facts, Budget(work // 5), Effort.GLANCE)
    except (t.DerivationsError, RecursionError):
        return False
    return not found.counterexample if found.witnessed else None


def _decide(statement: Prop, facts: tuple[Prop, ...], work: int) -> Result:
    if limits_in(statement):
        return _decide_limits(statement, facts, work)
    if not isinstance(statement, Relation) or statement.sign not in ("=", "~="):
        if any(isinstance(node, Relation) and node.sign == "~=" for node in t.walk(statement)):
            raise Unsupported("an approximation claims nothing exact")
        return _decide_exactly(statement, facts, work)
    if printed := decimals.printed_result(statement):
        return _decide_digits(statement, *printed)
    result = _decide_exactly(replace(statement, sign="="), facts, work)
    if result.verdict != Verdict.REFUTED:
        return result
    if statement.sign == "~=":
        return Result(Verdict.UNCHECKED, "an approximation claims nothing exact")
    return Result(Verdict.TESTED, _ROUNDED) if _agree_roughly(statement, facts, work) else result


def _agree_roughly(statement: Relation, facts: tuple[Prop, ...], work: int) -> bool:
    loose = decimals.up_to_rounding(statement)
    return loose is not None and not search(loose, facts, Budget(work)).counterexample


def _decide_limits(statement: Prop, facts: tuple[Prop, ...], work: int) -> Result:
    """Decide with closed forms for integrals, limits and infinite sums, where those converge."""
    from derivations.verdicts.analysis import closed_forms

    closed = closed_forms(statement, facts)
    if closed is None:
        raise Unsupported("no closed form was found for an integral, limit or infinite sum")
    result = _decide(closed.statement, facts + closed.facts, work)
    return replace(result, assumed=closed.facts + result.assumed)


def _decide_digits(
    statement: Relation, formula: t.Term, digits: list[list[decimals.Printed]]
) -> Result:
    match decimals.rounds_to(formula, digits, roughly=statement.sign == "~="):
        case True:
            return Result(Verdict.PROVED, "right to the digits shown")
        case False if formula is statement.right and _agree_roughly(statement, (), WORK):
            return Result(Verdict.TESTED, _ROUNDED)  # In 1.29 = 1.13², the 1.13 is the result.
        case False:
            found = search(replace(statement, sign="=")).counterexample
            return Result(Verdict.REFUTED, "the digits shown are wrong", counterexample=found)
    return Result(Verdict.TESTED, "the last digits depend on how the value was computed")


def _decide_exactly(statement: Prop, facts: tuple[Prop, ...], work: int) -> Result:
    found = search(statement, facts, Budget(work), Effort.QUICK)
    thoroughly = cache(lambda: search(statement, facts, Budget(work)))
    if not (found.witnessed or found.is_spent):
        found = thoroughly()
    proof, obstacle = None, "no proof was sought"
    if found.witnessed and not found.counterexample:
        proof, obstacle = _proof(statement, facts, work)
        if not proof or proof.conditions or found.degenerate:
            found = thoroughly()
    if found.counterexample:
        message = "this step does not follow"
        return Result(Verdict.REFUTED, message, counterexample=found.counterexample)
    if fault := found.undefined or found.degenerate:
        return Result(Verdict.ILL_FORMED, fault)
    if proof and proof.conditions and found.witnessed:
        found = search(statement, facts + proof.conditions, Budget(work), Effort.QUICK)
    if not found.witnessed:
        reason = found.obstacle or "no point was found where the facts hold and both sides exist"
        return Result(Verdict.UNCHECKED, reason, is_vacuous=found.is_vacuous)
    if proof:
        return Result(Verdict.PROVED, "this step holds", proof=proof, assumed=proof.conditions)
    return Result(Verdict.TESTED, f"no counterexample in the samples, but {obstacle}")


def _proof(statement: Prop, facts: tuple[Prop, ...], work: int) -> tuple[Proof | None, str]:
    """A proof, and what to say if there is none."""
    try:
        return find_proof(statement, facts, Budget(work)), "no proof was found"
    except (Unsupported, OutOfBudget) as error:
        return None, f"no proof: {error}"


def limits_in(statement: Prop) -> set[t.Node]:
    """The integrals, limits and infinite sums, each of which costs a call to SymPy."""
    return {
        node
        for node in t.walk(statement)
        if isinstance(node, t.Integral | t.Limit)
        or (isinstance(node, t.Sum | t.Product) and t.INFINITY in t.walk(node.lower, node.upper))
    }


def _has_decimals(statement: Prop) -> bool:
    """Whether the claim may be right though its sides differ."""
    return (
        isinstance(statement, Relation)
        and statement.sign in ("=", "~=")
        and (statement.sign == "~=" or decimals.printed_result(statement) is not None)
    )
