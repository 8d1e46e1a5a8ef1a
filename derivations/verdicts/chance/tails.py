"""The steps of Chebyshev's and Chernoff's bounds that the prover does not take by itself."""

from dataclasses import replace
from functools import partial

from derivations import terms as t
from derivations.refuter.retelling import OWN
from derivations.terms import Node, Prop, Term, Var
from derivations.terms.chance import found_in, rewritten
from derivations.verdicts.chance.gaussians import factors
from derivations.verdicts.chance.moments import random_symbols
from derivations.verdicts.reductions import Decide, Facts, is_positive, is_proved
from derivations.verdicts.result import Result


def by_tails(statement: Prop, facts: Facts, decide: Decide) -> Result | None:
    said = (fact.term for fact in found_in(t.Is, *facts) if fact.property == "independent")
    apart = {var.symbol for var in said if isinstance(var, Var) and var.indices}
    split = partial(_factorised, apart=apart, random=random_symbols(facts))
    if apart and (shorter := rewritten(statement, split)) != statement:
        return decide(shorter, facts)
    if found := _by_chebyshev(statement, facts, decide):
        return found
    # A bound that holds for any number in place of E[X] holds for that one.
    centres = found_in(t.Expect, *found_in(t.Cases, *found_in(t.Expect, statement)))
    centres = [mean for mean in centres if t.free(mean) <= t.free(statement)]
    if not centres or found_in(t.Derivative, statement):
        return None
    names: dict[Node, Node] = {c: Var(f"m{OWN}{k}", c.shape) for k, c in enumerate(centres)}
    result = decide(rewritten(statement, lambda node: names.get(node, node)), facts)
    if (
        not is_proved(result)
        or not result.proof
        or t.free(*names.values()) & t.free(*result.assumed)
    ):
        return None
    return replace(result, proof=replace(result.proof, context=None))


def _by_chebyshev(statement: Prop, facts: Facts, decide: Decide) -> Result | None:
    """P(|Y| ≥ a) ≤ E[Y²]/a², for a fixed a > 0."""
    match statement:
        case t.Relation("<=", t.Expect(t.Cases(((t.Num(1), event),), t.Num(0))), top):
            pass
        case _:
            return None
    match event:
        case t.Relation(">=" | ">", t.Apply("abs", (gap,)), level):
            if random_symbols(facts).isdisjoint(t.free(level)) and is_positive(
                level, facts, decide
            ):
                bound = t.Div(t.Expect(t.Pow(gap, t.TWO)), t.Pow(level, t.TWO))
                for sign in ("=", "<="):
                    if is_proved(result := decide(t.Relation(sign, bound, top), facts)):
                        return replace(
                            result, proof=result.proof and replace(result.proof, context=None)
                        )
    return None


def _factorised(node: Node, apart: set[t.Symbol], random: frozenset[t.Symbol]) -> Node:
    """E Πᵢ g(Xᵢ) = Πᵢ E g(Xᵢ) for independent Xᵢ, and so for the exponential of a sum."""
    run = _as_product(node.arg, random) if isinstance(node, t.Expect) else None
    if run is None or not run.is_scalar or random & t.free(run.lower, run.upper):
        return node
    members = [var for var in found_in(Var, run.body) if var.symbol in random]
    is_one = len(members) == 1 and members[0].symbol in apart and members[0].indices == (run.index,)
    is_bound = any(inner.index == run.index for inner in found_in(t.Binder, run.body))
    is_finite = t.INFINITY not in t.walk(run.lower, run.upper)
    return replace(run, body=t.Expect(run.body)) if is_one and is_finite and not is_bound else node


def _as_product(term: Term, random: frozenset[t.Symbol]) -> t.Product | None:
    match term:
        case t.Product():
            return term
        case t.Apply("exp", (power,)) | t.Pow(t.Const("e"), power) if power.is_scalar:
            varying = [part for part in factors(power) if random & t.free(part)]
            fixed = [part for part in factors(power) if not random & t.free(part)]
            match varying:
                case [t.Sum(index, lower, upper, body)] if index.symbol not in t.free(*fixed):
                    if all(part.is_scalar for part in fixed):
                        return t.Product(index, lower, upper, t.call("exp", t.mul(*fixed, body)))
    return None
