"""The independences that a step may rest on without saying so.

First come those that its own factors show, and then single ones, weakest first.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, islice

from derivations import terms as t
from derivations.terms import Claim, Prop, to_text
from derivations.terms.chance import (
    Compound,
    Given,
    Independent,
    Outcome,
    Prob,
    Variable,
    found_in,
    outcome,
    variable_of,
)
from derivations.verdicts.chance.deciding import all_independent, always_given, variables_by_family
from derivations.verdicts.chance.moments import random_symbols

MAX_GUESSES = 30

Named = dict[tuple[str, tuple[t.Term, ...]], Variable]
Guess = tuple[str, tuple[Prop, ...]]


def independences(claim: Claim) -> Iterator[Guess]:
    """Those that leave each written condition a part to play."""
    return (guess for guess in _guesses(claim) if not _is_drastic(guess[1], claim.statement))


def drastic_independences(claim: Claim) -> Iterator[Guess]:
    """Those that make some p(x | y) ignore y, or a ratio 1. They rescue slips too."""
    yield from (guess for guess in _guesses(claim) if _is_drastic(guess[1], claim.statement))
    if len(facts := all_independent(_with_probabilities(claim))) > 1:
        yield "all the variables are independent", tuple(facts)


def disjoint_events(claim: Claim) -> Iterator[Guess]:
    """Unless the result of the step has an intersection, which that would empty."""
    if any(prob.events[1:] for prob in found_in(Prob, *claim.statement.children[-1:])):
        return
    for prob in found_in(Prob, claim.statement):
        for union in (c for c in found_in(Compound, prob) if c.kind == "or"):
            pairs = combinations(union.events, 2)
            facts = (t.equation(Prob(prob.family, pair, (), True), t.ZERO) for pair in pairs)
            yield f"{' and '.join(map(to_text, union.events))} are disjoint", tuple(facts)


def uncorrelated(claim: Claim) -> Iterator[Guess]:
    said = [f.term for f in claim.facts if isinstance(f, t.Is) and f.property == "random"]
    values = [v for v in found_in(t.Var, claim.statement) if v in said and v.shape[1] == 1]
    for a, b in () if _keeps_covariance(claim.statement) else combinations(values, 2):
        covariance = t.covariance(a, b)
        fact = t.equation(covariance, t.zeros(covariance.shape))
        yield f"{to_text(a)} and {to_text(b)} are uncorrelated", (fact,)


def independent_factors(claim: Claim) -> Iterator[Guess]:
    """For plain means: that the members of a family are independent, or that two symbols are."""
    random = random_symbols(claim.facts)
    means = found_in(t.Expect, claim.statement)
    if _keeps_covariance(claim.statement):
        return
    values = list({v.symbol: v for v in found_in(t.Var, *means) if v.symbol in random}.values())
    for var in (v for v in values if v.indices):
        yield f"the {to_text(var)} are independent", (t.Is(var, "independent"),)
    for a, b in combinations(values, 2) if len(values) == 2 else ():
        fact = Independent((variable_of(a),), (variable_of(b),))
        yield _worded(fact), (fact,)


def _keeps_covariance(statement: Prop) -> bool:
    """Whether the result of a step has a covariance, which its author then does not take for 0."""
    for mean in found_in(t.Expect, *statement.children[-1:]):
        match mean.arg:
            case t.Mul((t.Add((one, t.Neg(t.Expect()))), t.Add((other, t.Neg(t.Expect()))))):
                if one != other:
                    return True
    return False


def _with_probabilities(claim: Claim) -> Prop:
    """The statement, beside a joint law of what its conditional expectations average."""
    means, random = found_in(Given, claim.statement), random_symbols(claim.facts)
    values = [v for v in found_in(t.Var, *means) if v.symbol in random]
    if not values:
        return claim.statement
    events = (*map(outcome, values), *(o for mean in means for o in mean.conditions))
    return t.And((claim.statement, t.equation(Prob("p", events), t.ONE)))


def _guesses(claim: Claim) -> Iterator[Guess]:
    statement = _with_probabilities(claim)
    for side in statement.children:
        if facts := [_in_full(f, statement) for f in _factorising(found_in(Prob, side), statement)]:
            yield ", and ".join(map(_worded, facts)), tuple(facts)
    for family, variables in variables_by_family(statement).items():
        for fact in islice(_single(variables, family), MAX_GUESSES):
            yield _worded(whole := _in_full(fact, statement)), (whole,)


def _in_full(fact: Independent, statement: Prop) -> Independent:
    given = (*fact.given, *always_given(statement, fact.family))
    return replace(fact, given=tuple(dict.fromkeys(given)))


def _single(variables: list[Variable], family: str) -> Iterator[Independent]:
    for count in range(len(variables) - 2, -1, -1):
        for a, b in combinations(variables, 2):
            for given in combinations([v for v in variables if v not in (a, b)], count):
                yield Independent((a,), (b,), given, family)


def _factorising(probs: list[Prob], statement: Prop) -> list[Independent]:
    """Each factor is independent of what it leaves out, among the variables before it."""
    facts = []
    for family, variables in variables_by_family(statement).items():
        pending = [prob for prob in probs if prob.family == family]
        named = {(v.name, v.indices): v for v in variables}
        drawn = {(o.variable.name, o.variable.indices) for prob in pending for o in prob.left}
        known = [v for key, v in named.items() if key not in drawn]

        def own(outcomes: tuple[Outcome, ...], named: Named = named) -> tuple[Variable, ...]:
            keys = ((o.variable.name, o.variable.indices) for o in outcomes)
            return tuple(named[key] for key in keys if key in named)

        while ready := [p for p in pending if set(own(p.right)) <= set(known)]:
            pending.remove(ready[0])
            left, given = own(ready[0].left), own(ready[0].right)
            if set(left).isdisjoint(known):
                rest = tuple(v for v in known if v not in given)
                facts += [Independent(left, rest, given, family)] * bool(left and rest)
                known += left
    return facts


def _is_drastic(facts: tuple[Prop, ...], statement: Prop) -> bool:
    probs = found_in(Prob, statement)
    drawn = {o.variable.name for prob in probs for o in prob.left}
    plain = [fact for fact in facts if isinstance(fact, Independent) and not fact.given]
    apart = {frozenset((a.name, b.name)) for fact in plain for a in fact.left for b in fact.right}
    for prob in probs:
        given = [o.variable.name for o in prob.right if o.variable.name in drawn]
        if given and all(
            frozenset((o.variable.name, g)) in apart for o in prob.left for g in given
        ):
            return True
    ratios = [found_in(Prob, ratio) for ratio in found_in(t.Div, statement)]
    joints = [[frozenset(o.variable.name for o in p.left) for p in some] for some in ratios]
    return any(
        {pair, *(frozenset([name]) for name in pair)} == set(some)
        for some in joints
        for pair in apart
    )


def _worded(fact: Independent) -> str:
    left, right, given = (
        ", ".join(map(to_text, side)) for side in (fact.left, fact.right, fact.given)
    )
    words = f"{left} {'are' if fact.left[1:] else 'is'} independent of {right}"
    words += f" given {given}" * bool(given)
    return words + f" under {to_text(t.Var(fact.family))}" * (fact.family != "p")
