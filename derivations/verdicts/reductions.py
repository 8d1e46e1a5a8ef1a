"""What the reductions share. Each turns a claim that no engine can judge into claims that they can.

A reduction is trusted. It passes on a proof of what implies the claim, and a counterexample to what
the claim implies. It returns None if the claim is not of its kind.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Protocol

from derivations import terms as t
from derivations.terms import Prop, Term
from derivations.terms.chance import Follows, Independent, Members
from derivations.verdicts.result import Result, Verdict

Facts = tuple[Prop, ...]


class Decide(Protocol):
    """The verdict on a smaller claim. `at_a_glance`, one sample point counts as a proof, so that
    only its counterexamples may be passed on."""

    def __call__(self, statement: Prop, facts: Facts, /, at_a_glance: bool = False) -> Result: ...


Reduction = Callable[[Prop, Facts, Decide], Result | None]


def one_by_one(facts: Iterable[Prop]) -> Facts:
    """The facts without their "and". What is said of a whole family needs no "for all"."""
    found: list[Prop] = []
    for fact in facts:
        match fact:
            case t.And(parts):
                found += one_by_one(parts)
            case t.ForAll(index, body):
                found += (
                    part if _is_of_family(part) else t.ForAll(index, part)
                    for part in one_by_one([body])
                )
            case _:
                found.append(fact)
    return tuple(dict.fromkeys(found))


def _is_of_family(fact: Prop) -> bool:
    is_said = isinstance(fact, t.Is) and fact.property in ("random", "independent")
    return is_said or isinstance(fact, (Follows, Members, Independent))


def with_sizes(statement: Prop, facts: Facts) -> Facts:
    """The facts, and that the claim's sizes are sizes, which a part of it may not show."""
    sizes = sorted(t.size_symbols(statement) - t.free(*facts), key=str)
    counts = [t.Var(size.name) for size in sizes if not size.arity]
    said = (fact for n in counts for fact in (t.Is(n, "integer"), t.Relation(">=", n, t.ONE)))
    return (*facts, *said)


def is_proved(result: Result) -> bool:
    return result.verdict == Verdict.PROVED


def is_refuted(result: Result) -> bool:
    return result.verdict == Verdict.REFUTED


def is_settled(result: Result) -> bool:
    return result.verdict in (Verdict.PROVED, Verdict.CONDITIONAL, Verdict.REFUTED)


def assuming(result: Result, conditions: Iterable[Prop]) -> Result:
    return replace(result, assumed=tuple(dict.fromkeys((*conditions, *result.assumed))))


def under(conditions: Facts, statement: Prop, facts: Facts, decide: Decide) -> Result:
    """The verdict where some conditions hold. They are ours, and no range that the text states."""
    result = decide(statement, (*facts, *conditions))
    is_ours = t.free(*result.assumed).isdisjoint(t.free(*facts))
    if result.verdict == Verdict.CONDITIONAL and result.proof and result.assumed and is_ours:
        conditions += result.assumed
        result = decide(statement, (*facts, *conditions))
    return assuming(result, conditions)


def only_if(result: Result, words: str) -> Result:
    """A proof that needs what the text does not say is none, and says what it needs."""
    if result.verdict == Verdict.CONDITIONAL:
        return replace(result, message=f"{result.message} and {words}")
    return Result(Verdict.CONDITIONAL, f"holds if {words}") if is_proved(result) else result


def doubted(result: Result, reason: str | None) -> Result:
    """An alarm needs a claim that is understood whole. `reason` says why this one is not."""
    return Result(Verdict.UNCHECKED, reason) if reason and result.verdict.is_alarm else result


def by_parts(statement: Prop, facts: Facts, decide: Decide) -> Result | None:
    """Each link of a chain by itself. The verdict is the worst of theirs."""
    if not isinstance(statement, t.And) or not statement.parts:
        return None
    results = []
    for part in statement.parts:
        if (result := decide(part, facts)).verdict.is_alarm:
            return result
        results.append(result)
    order = [Verdict.UNCHECKED, Verdict.TESTED, Verdict.CONDITIONAL, Verdict.PROVED]
    worst = min(results, key=lambda result: order.index(result.verdict))
    proof = worst.proof and replace(worst.proof, context=None)
    return assuming(replace(worst, proof=proof), (need for r in results for need in r.assumed))


def is_positive(term: Term, facts: Facts, decide: Decide, sign: t.Sign = ">") -> bool:
    if isinstance(term, t.Num):
        return term.value > 0
    goal = t.Relation(sign, term, t.ZERO)
    return not is_refuted(decide(goal, facts, at_a_glance=True)) and is_proved(decide(goal, facts))
