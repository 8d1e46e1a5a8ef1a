"""Expectations as sums against the joint law of the random symbols.

That is how conditions, independence and the parameters of a law come to bear on them.
"""

from dataclasses import replace
from typing import Any

from derivations import terms as t
from derivations.terms import Node, Prop, Term, Var, to_text
from derivations.terms.chance import (
    Event,
    Follows,
    Given,
    Independent,
    Outcome,
    Over,
    Prob,
    Settled,
    found_in,
    has_any,
    outcome,
    replaced,
    rewritten,
    variable_of,
)
from derivations.verdicts.chance.moments import random_symbols
from derivations.verdicts.reductions import Decide, Facts, doubted, is_proved, is_settled
from derivations.verdicts.result import Result

_OF_LAWS = t.Expect | Settled


def by_joint_law(statement: Prop, facts: Facts, decide: Decide) -> Result | None:
    if (spread := rewritten(statement, lambda node: _by_terms(node, facts))) != statement:
        return decide(spread, facts)
    nodes = statement, *facts
    means = [node for node in t.walk(*nodes) if isinstance(node, (t.Expect, Given))]
    laws = {f.term.symbol: f.law for f in found_in(Follows, *facts) if isinstance(f.law, Prob)}
    random = random_symbols(facts)
    is_needed = (
        any(isinstance(node, (Given, Prob, Over)) for node in t.walk(statement))
        or any(isinstance(fact, Independent) or found_in(Given, fact) for fact in facts)
        or any(law.conditions for law in laws.values())
    )
    if not has_any(t.Expect | Given, statement) or not is_needed:
        return None
    random |= {v.symbol for mean in found_in(Given, *nodes) for v in _conditioned(mean)}
    if not all(_is_finite(mean, random) for mean in means):
        if found_in(Given, statement):
            raise t.Unsupported("a conditional expectation of a whole sample is not understood")
        return None
    statement, facts = _with_regressions(statement, facts, random)

    def summed(node: Node) -> Node:
        match node:
            case t.Expect(arg):
                return _summed(Given(arg, ()), random, laws)
            case Given():
                return _summed(node, random, laws)
        return node

    kept = [fact for fact in facts if not _says_random(fact)]
    result = decide(rewritten(statement, summed), tuple(rewritten(f, summed) for f in kept))
    result = doubted(result, _doubt(statement, facts))
    is_plain = not has_any(Given | Prob | Over, statement) and not found_in(Given, *facts)
    is_named = any(not isinstance(fact.law, Prob) for fact in found_in(Follows, *facts))
    return None if is_plain and is_named and not laws and not is_settled(result) else result


def by_outcomes(statement: Prop, facts: Facts, decide: Decide) -> Result | None:
    """Two means of one kind are equal, or in order, if what they average is so at each outcome."""
    match statement:
        case t.Relation(
            "=" | "<=" | ">=", t.Expect() | Given() as left, t.Expect() | Given() as right
        ):
            if replace(left, arg=right.arg) != right or has_any(
                t.Expect | Given, left.arg, right.arg
            ):
                return None
            sure = tuple(f for f in facts if not (_says_random(f) or has_any(_OF_LAWS, f)))
            result = decide(replace(statement, left=left.arg, right=right.arg), sure)
            return result if is_proved(result) else None
    return None


def _by_terms(node: Node, facts: Facts) -> Node:
    """E[Σ Xᵢ | Y] as Σ E[Xᵢ | Y], each of which averages over a few members only."""
    random = random_symbols(facts)
    if not isinstance(node, Given) or _is_finite(node, random):
        return node

    def inner(part: Any) -> Any:
        return _by_terms(replace(node, arg=part), facts) if random & t.free(part) else part

    match node.arg:
        case t.Add() | t.Neg():
            return node.arg.map(inner)
        case t.Mul(parts) if sum(bool(random & t.free(part)) for part in parts) == 1:
            return node.arg.map(inner)
        case t.Div(_, fixed) if random.isdisjoint(t.free(fixed)):
            return node.arg.map(inner)
        case t.Sum(index, lower, upper, body) if random.isdisjoint(t.free(lower, upper)):
            if t.INFINITY not in t.walk(lower, upper) and index.symbol not in t.free(
                *node.conditions
            ):
                return replace(node.arg, body=inner(body))
    return node


def _says_random(fact: Prop) -> bool:
    said = [node for node in t.walk(fact) if isinstance(node, t.Is) and node.property == "random"]
    return bool(said or found_in(Follows, fact) or found_in(t.Normal, fact))


def _doubt(statement: Prop, facts: Facts) -> str | None:
    used = t.free(statement)
    for fact in found_in(Follows, *facts):
        if fact.term.symbol in used and not isinstance(fact.law, Prob):
            return f"the law of {to_text(fact.term)} is not used in a joint law"
    for mean in found_in(Given, statement):
        if mean.family != "p":
            return f"the law {to_text(Var(mean.family))} is not stated"
        for condition in mean.known:
            if "mathcal" in condition.variable.label or not condition.variable.label:
                return f"what {to_text(condition)} determines is not stated"
    return "a Gaussian is not used in a joint law" if found_in(t.Normal, *facts) else None


def _conditioned(mean: Given) -> list[Var]:
    """The X of E[Y | X] is random; the x of E[Y | X = x] and a parameter are not."""
    values = (o.value for o in mean.known if o == outcome(o.value))
    return [v for v in values if isinstance(v, Var) and _is_capital(v)]


def _is_capital(var: Var) -> bool:
    return var.name.rstrip("}")[-1:].isupper()


def _members(arg: Term, random: frozenset[t.Symbol]) -> list[Var]:
    found = [var for var in found_in(Var, arg) if var.symbol in random & t.free(arg)]
    bound = [over.member for over in found_in(Over, arg) if over.member]
    return [var for var in found if var not in bound or _stands_outside(var, arg)]


def _stands_outside(member: Var, node: Node) -> bool:
    if isinstance(node, Over) and node.member == member:
        return False
    return node == member or any(_stands_outside(member, child) for child in node.children)


def _is_finite(mean: t.Expect | Given, random: frozenset[t.Symbol]) -> bool:
    """Whether it averages over some members that can be listed, and not over all of a sum's."""
    bound = {node.index.symbol for node in found_in(t.Binder, mean.arg)}
    return not any(bound & t.free(*var.indices) for var in _members(mean.arg, random))


def _summed(mean: Given, random: frozenset[t.Symbol], laws: dict[t.Symbol, Prob]) -> Term:
    arg, conditions = mean.arg, mean.known
    for known in conditions:
        for var in _members(arg, random):
            if variable_of(var) == known.variable:
                arg = (
                    replaced(arg, var, known.value)
                    if var.indices
                    else t.substitute(arg, {var: known.value})
                )
    values = t.free(*(known.value for known in conditions if not known.variable.indices))
    fixed = {known.value for known in conditions}
    open_ = [v for v in _members(arg, random) if v not in fixed and v.symbol not in values]
    if not open_:
        return arg
    stated = [laws[var.symbol] for var in open_ if var.symbol in laws]
    families = {law.family for law in stated} if len(stated) == len(open_) else set()
    family = families.pop() if len(families) == 1 and mean.family == "p" else mean.family
    parameters: list[Outcome] = [
        o for law in laws.values() for o in law.right if random.isdisjoint(t.free(o.value))
    ]
    given = tuple(dict.fromkeys([*mean.conditions, *parameters]))
    total: Term = t.Mul((Prob(family, tuple(map(outcome, open_)), given), arg))
    for var in reversed(open_):
        index = Var(t.to_latex(var), var.shape) if var.indices else var
        total = Over(index, variable_of(var), var if var.indices else None, total)
    return total


def _with_regressions(
    statement: Prop, facts: Facts, random: frozenset[t.Symbol]
) -> tuple[Prop, Facts]:
    """E[Y | X] = g holds just when Y is g + U − E[U | X] for some U, which takes Y's name."""
    for fact in facts:
        match fact:
            case t.Relation("=", Given(Var(indices=()) as y) as mean, value):
                others = tuple(other for other in facts if other != fact)
                is_named = any(y.symbol in t.free(o) for o in found_in(Outcome, statement, *others))
                is_plain = all(map(_is_own, mean.conditions)) and not has_any(Independent, *others)
                if y.symbol in random - t.free(value) and is_plain and not is_named:
                    noise = {y: t.add(value, y, t.Neg(mean))}
                    known = (f if _says_random(f) else t.substitute(f, noise) for f in others)
                    return t.substitute(statement, noise), tuple(known)
    return statement, facts


def _is_own(condition: Event) -> bool:
    return isinstance(condition, Outcome) and condition == outcome(condition.value)
