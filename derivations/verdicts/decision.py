"""One claim, one verdict. Nothing outside this module says "proved".

A proof counts only if the refuter, which shares no algebra with the prover, found a point where
both sides exist and none where they differ.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache

from derivations import terms as t
from derivations.prover import Proof, find_proof
from derivations.refuter import Effort, Undefined, search
from derivations.terms import Budget, Claim, OutOfBudget, Prop, Relation, ShapeError, Unsupported
from derivations.terms.chance import POSITIVE, Given, Over, Prob, Settled, has_any
from derivations.terms.defined import has_defined
from derivations.terms.densities import Density
from derivations.verdicts import decimals
from derivations.verdicts.conditions import beyond_range
from derivations.verdicts.jumps import moves_jump, refuse_jumps
from derivations.verdicts.reductions import (
    Decide,
    Facts,
    Reduction,
    assuming,
    by_parts,
    is_settled,
    one_by_one,
    only_if,
)
from derivations.verdicts.result import Result, Verdict

WORK = 1_000_000
GUESS_WORK = WORK // 8
_ROUNDED = "the sides agree only as far as the decimals are rounded"
_FAILS = "this step does not follow"
_REDUCIBLE = Settled | Density | t.Integral
_MEANS = Given | Over | t.Integral | t.Expect
_OPEN = "no closed form was found for an integral, limit or infinite sum"
_LIKELY = Verdict.PROVED, Verdict.CONDITIONAL


def decide(claim: Claim, *, work: int = WORK) -> Result:
    """Prove or refute a claim, with at most `work` units for the proof and for each search.

    >>> x = t.Var("x")
    >>> decide(Claim(t.equation(t.add(x, x), t.mul(t.TWO, x)))).verdict
    <Verdict.PROVED: 'proved'>
    """
    result = _checked(claim, work)
    if result.message == _OPEN:
        from derivations.refuter.quadrature import by_estimates

        if found := by_estimates(claim):
            result = Result(Verdict.REFUTED, f"{_FAILS}, by numeric values", counterexample=found)
    return replace(result, claim=claim)


def _checked(claim: Claim, work: int) -> Result:
    """The verdict, without what holds or fails only because outcomes are few and positive."""
    result = _verdict(claim, work, False)
    if result.verdict == Verdict.UNCHECKED and has_any(_MEANS, claim.statement):
        result = _last_resort(claim, work) or result
    if result.counterexample and has_any(t.Cases, claim.statement):
        from derivations.verdicts.chance import without_ties

        statement, *facts = t.unfold_all([claim.statement, *claim.facts], claim.definitions)
        result = without_ties(result, statement, tuple(facts), _decider(work, False))
    if POSITIVE in result.assumed and any(map(_is_strict, _conclusions(claim.statement))):
        result = only_if(result, POSITIVE.words)  # P(A) < 1 says no more than that.
    return result


def _last_resort(claim: Claim, work: int) -> Result | None:
    """Each of these passes its smaller claim to the others, and none to itself."""
    from derivations.verdicts.antiderivatives import by_partial_integration
    from derivations.verdicts.chance import by_outcomes

    with suppress(t.DerivationsError, RecursionError):
        statement, *facts = t.unfold_all([claim.statement, *claim.facts], claim.definitions)
        for reduction in (by_outcomes, by_partial_integration):
            if result := reduction(statement, one_by_one(facts), _decider(work, False)):
                return result
    return None


def _conclusions(statement: Prop) -> list[Prop]:
    if isinstance(statement, t.And | t.Iff | t.Implies):
        parts = statement.children[isinstance(statement, t.Implies) :]
        return [each for part in parts if isinstance(part, Prop) for each in _conclusions(part)]
    return [statement]


def _is_strict(statement: Prop) -> bool:
    return isinstance(statement, Relation) and statement.sign in ("<", ">", "!=")


def _verdict(claim: Claim, work: int, at_a_glance: bool) -> Result:
    try:
        statement, *facts = t.unfold_all([claim.statement, *claim.facts], claim.definitions)
        if has_any(_REDUCIBLE, statement, *facts) or moves_jump(statement):
            return _reduced(statement, one_by_one(facts), work, at_a_glance)
        is_plain = not any(map(has_defined, (statement, *facts)))
        unfolded = Claim(statement, tuple(facts)) if is_plain else t.unfold(claim)
        return _plainly(unfolded, work, at_a_glance)
    except (ShapeError, Undefined) as error:
        return Result(Verdict.ILL_FORMED, str(error))
    except (Unsupported, OutOfBudget) as error:
        return Result(Verdict.UNCHECKED, str(error))
    except RecursionError:
        return Result(Verdict.UNCHECKED, "with its definitions the step is nested too deeply")


@cache
def _reductions() -> tuple[Reduction, ...]:
    """In the order in which they are tried. Most claims need none, so they are loaded late."""
    from derivations.verdicts import chance
    from derivations.verdicts.antiderivatives import by_antiderivatives
    from derivations.verdicts.bounds import by_instances
    from derivations.verdicts.optima import by_optima
    from derivations.verdicts.proportions import by_two_points

    return (
        chance.by_closure,
        by_parts,
        by_instances,
        chance.by_recursion,
        chance.by_model,
        chance.by_domains,
        by_two_points,
        by_optima,
        chance.by_kernels,
        chance.by_distribution_functions,
        refuse_jumps,
        by_antiderivatives,
        chance.by_joint_law,
        chance.by_tables,
        chance.by_moments,
    )


def _decider(work: int, is_glance: bool) -> Decide:
    def again(statement: Prop, facts: Facts, /, at_a_glance: bool = False) -> Result:
        return _verdict(Claim(statement, facts), work, at_a_glance or is_glance)

    return again


@lru_cache(maxsize=256)
def _reduced(statement: Prop, facts: Facts, work: int, at_a_glance: bool) -> Result:
    again = _decider(work, at_a_glance)
    for reduction in _reductions():
        if result := reduction(statement, facts, again):
            return result
    return _plainly(t.unfold(Claim(statement, facts)), work, at_a_glance)


def _plainly(claim: Claim, work: int, at_a_glance: bool) -> Result:
    """The engines' verdict. If that is open, facts about every t may yet be put to use."""
    statement, facts = claim.statement, claim.facts
    if at_a_glance:
        return _glance(statement, facts, work)
    result = _decide(statement, facts, work)
    is_open = result.verdict in (Verdict.TESTED, Verdict.UNCHECKED)
    if is_open and has_any(t.Expect, statement):
        from derivations.verdicts.chance import by_tails

        found = by_tails(statement, facts, _decider(work, False))
        result = found if found and is_settled(found) else result
    if result.verdict == Verdict.TESTED and getattr(statement, "sign", "=")[0] in "<>":
        from derivations.verdicts.known_sums import by_geometric_sums
        from derivations.verdicts.slack import by_slack, by_tight_bounds

        again = _decider(work, False)
        for reduction in (by_geometric_sums, by_slack, by_tight_bounds):
            if found := reduction(statement, facts, again):
                return found
    if not is_open or is_settled(result) or not any(isinstance(fact, t.ForAll) for fact in facts):
        return result
    from derivations.verdicts.bounds import by_repetition

    return by_repetition(statement, one_by_one(facts), _decider(work, False)) or result


def decide_readings(claims: Iterable[Claim], decide: Callable[[Claim], Result] = decide) -> Result:
    """The verdict on ambiguous notation: a proof of one reading, or an alarm if all fail."""
    results = []
    for result in map(decide, claims):
        if result.verdict == Verdict.PROVED:
            return result
        results.append(result)
    order = [Verdict.CONDITIONAL, Verdict.TESTED, Verdict.UNCHECKED]
    order += [Verdict.REFUTED, Verdict.ILL_FORMED]
    return min(results, key=lambda result: order.index(result.verdict))


def is_provable(claim: Claim, *, work: int = GUESS_WORK) -> bool:
    """Whether `decide` proves a guess. Most guesses are false, and a glance rejects those."""
    return glance(claim, work) is not False and _checked(claim, work).verdict == Verdict.PROVED


def glance(claim: Claim, work: int = GUESS_WORK) -> bool | None:
    """Whether a claim holds at a point in general position, or None if none was found."""
    result = _verdict(claim, work, True)
    return None if result.verdict == Verdict.TESTED else result.verdict in _LIKELY


@lru_cache(maxsize=16)
def _glance(statement: Prop, facts: Facts, work: int) -> Result:
    """A stand-in for `_decide` that takes one point for a proof. Only `glance` sees its verdict."""
    # Sampling would misjudge decimals and limits, so only `decide` can tell.
    if not (_has_decimals(statement) or limits_in(statement)):
        found = search(statement, facts, Budget(work // 5), Effort.GLANCE)
        if not found.witnessed:
            return Result(Verdict.TESTED, "no point was found")
        if found.counterexample:
            return Result(Verdict.REFUTED, _FAILS, counterexample=found.counterexample)
    return Result(Verdict.PROVED, "it holds at one point", proof=Proof((), "a glance"))


def _decide(statement: Prop, facts: tuple[Prop, ...], work: int) -> Result:
    if limits_in(statement):
        return _decide_limits(statement, facts, work)
    if not isinstance(statement, Relation) or statement.sign not in ("=", "~="):
        if any(isinstance(node, Relation) and node.sign == "~=" for node in t.walk(statement)):
            raise Unsupported("an approximation claims nothing exact")
        return _decide_exactly(statement, facts, work)
    if printed := decimals.printed_result(statement):
        return _decide_digits(statement, *printed)
    result = _decide_exactly(t.equation(statement.left, statement.right), facts, work)
    if result.verdict != Verdict.REFUTED:
        return result
    if statement.sign == "~=":
        return Result(Verdict.UNCHECKED, "an approximation claims nothing exact")
    return Result(Verdict.TESTED, _ROUNDED) if _agree_roughly(statement, facts, work) else result


def _agree_roughly(statement: Relation, facts: tuple[Prop, ...], work: int) -> bool:
    loose = decimals.up_to_rounding(statement)
    if has_any(t.Expect, statement.left) and not has_any(t.Expect, statement.right, *facts):
        return False  # Nothing ties that mean down, so it is near the right side only by chance.
    found = loose and search(loose, facts, Budget(work))
    return bool(found and found.witnessed and not (found.counterexample or found.is_spent))


def _decide_limits(statement: Prop, facts: tuple[Prop, ...], work: int) -> Result:
    """Decide with closed forms for integrals, limits and infinite sums, where those converge."""
    from derivations.verdicts.analysis import closed_forms
    from derivations.verdicts.series import by_partial_sums

    if by_terms := by_partial_sums(statement, facts, _decider(work, False)):
        return by_terms
    closed = closed_forms(statement, facts)
    if closed is None:
        raise Unsupported(_OPEN)
    result = assuming(_decide(closed.statement, facts + closed.facts, work), closed.facts)
    return _at_boundaries(statement, facts, result, work) if result.proof else result


def _at_boundaries(statement: Prop, facts: Facts, result: Result, work: int) -> Result:
    """A value at which the closed form is wrong refutes the claim if a stated range holds it.
    Where no range is stated, it is a condition."""
    from derivations.verdicts.boundaries import exceptions, poles_outside, put

    needs = list(poles_outside(statement))
    terms = [node for node in t.walk(statement) if node in limits_in(statement)]
    for term in terms:
        if not isinstance(term, t.Binder) or not t.free(term) <= t.free(statement):
            continue
        for x, value in exceptions(term, facts):
            claim = Claim(t.substitute(statement, {x: value}), put(facts, {x: value}))
            there, where = _verdict(claim, work, False), t.to_text(t.equation(x, value))
            if there.verdict == Verdict.PROVED:
                continue
            if x.symbol not in t.free(*facts):
                needs.append(Relation("!=", x, value))
            elif there.verdict == Verdict.REFUTED:
                return replace(there, message=f"{_FAILS} at {where}")
            else:
                return Result(Verdict.CONDITIONAL, f"this step holds unless {where}")
    return assuming(result, needs)


def _decide_digits(
    statement: Relation, formula: t.Term, digits: list[list[decimals.Printed]]
) -> Result:
    match decimals.rounds_to(formula, digits, roughly=statement.sign == "~="):
        case True:
            return Result(Verdict.PROVED, "right to the digits shown")
        case False if formula is statement.right and _agree_roughly(statement, (), WORK):
            return Result(Verdict.TESTED, _ROUNDED)  # In 1.29 = 1.13², the 1.13 is the result.
        case False if decimals.is_off_by_rounding(formula, digits):
            return Result(Verdict.TESTED, _ROUNDED)
        case False:
            found = search(replace(statement, sign="=")).counterexample
            return Result(Verdict.REFUTED, "the digits shown are wrong", counterexample=found)
    return Result(Verdict.TESTED, "the last digits depend on how the value was computed")


def _decide_exactly(statement: Prop, facts: tuple[Prop, ...], work: int) -> Result:
    found = search(statement, facts, Budget(work), Effort.QUICK)
    if is_thorough := not (found.witnessed or found.is_spent):
        found = search(statement, facts, Budget(work))
    proof, obstacle = None, "no proof was sought"
    if found.witnessed and not found.counterexample:
        proof, obstacle = _proof(statement, facts, work)
        if not is_thorough and (not proof or proof.conditions or found.degenerate):
            found = search(statement, facts, Budget(work))
    if not found.counterexample and (fault := found.undefined or found.degenerate):
        return Result(Verdict.ILL_FORMED, fault)
    if proof and proof.conditions and found.witnessed and not found.counterexample:
        found = search(statement, facts + proof.conditions, Budget(work), Effort.QUICK)
    if found.counterexample:
        return Result(Verdict.REFUTED, _FAILS, counterexample=found.counterexample)
    if not found.witnessed:
        reason = found.obstacle or "no point was found where the facts hold and both sides exist"
        return Result(Verdict.UNCHECKED, reason, is_vacuous=found.is_vacuous)
    if proof and (unmet := beyond_range(statement, facts)):
        needs = " and ".join(map(t.to_text, unmet))
        message = f"this step holds if {needs}; elsewhere in the stated range only one side exists"
        return Result(Verdict.CONDITIONAL, message, proof=proof, assumed=unmet)
    if proof:
        return Result(Verdict.PROVED, "this step holds", proof=proof, assumed=proof.conditions)
    return Result(Verdict.TESTED, f"no counterexample in the samples, but {obstacle}")


def _proof(statement: Prop, facts: tuple[Prop, ...], work: int) -> tuple[Proof | None, str]:
    """A proof, and what to say if there is none."""
    try:
        return find_proof(statement, facts, Budget(work)), "no proof was found"
    except (Unsupported, OutOfBudget) as error:
        return None, f"no proof: {error}"


def costly_limits(statement: Prop) -> set[t.Node]:
    """Those that cost a call to SymPy each. An integral of an unknown function never does."""
    unknown = t.Call | Prob
    return {n for n in limits_in(statement) if isinstance(n, t.Limit) or not has_any(unknown, n)}


def limits_in(statement: Prop) -> set[t.Node]:
    """The integrals, limits and infinite sums."""
    return set(filter(t.is_open, t.walk(statement)))


def _has_decimals(statement: Prop) -> bool:
    """Whether the claim may be right though its sides differ."""
    return (
        isinstance(statement, Relation)
        and statement.sign in ("=", "~=")
        and (statement.sign == "~=" or decimals.printed_result(statement) is not None)
    )
