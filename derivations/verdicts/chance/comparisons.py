"""The probability of a comparison, such as P(X > a), which is read as the mean of an indicator."""

from dataclasses import replace

from derivations import terms as t
from derivations.refuter.retelling import OWN
from derivations.terms import Node, Prop, Relation, Term, Var, to_text
from derivations.terms.chance import Over, Prob, Proviso, found_in, has_any, variable_of
from derivations.verdicts.chance.moments import random_symbols, stated_laws
from derivations.verdicts.chance.named import has_closed_means
from derivations.verdicts.reductions import (
    Decide,
    Facts,
    assuming,
    doubted,
    is_proved,
    is_refuted,
    only_if,
    under,
)
from derivations.verdicts.result import Result

_HAS_DENSITY = Proviso("the density is continuous")


def by_distribution_functions(statement: Prop, facts: Facts, decide: Decide) -> Result | None:
    """Beside the density of X, P(X ≤ x) is an unknown F(x), and that density is F′."""
    random, needs = random_symbols(facts), list[Prop]()
    means = {
        mean: found for mean in found_in(t.Expect, statement) if (found := _range(mean, random))
    }
    names = {variable_of(x).name for x, _, _ in means.values()}
    densities = [prob for prob in found_in(Prob, statement) if _variable(prob) in names]
    is_varied = any(has_any(t.Expect, d) for d in found_in(t.Derivative, statement))
    if not means or not (densities or is_varied) or stated_laws(facts):
        return None

    def below(name: str, end: Term) -> Term:
        return {t.INFINITY: t.ONE, t.Neg(t.INFINITY): t.ZERO}.get(end) or t.Call(
            f"F_{{{name}}}", (end,)
        )

    def changed(node: Node) -> Node:
        match node:
            case t.Expect() if node in means:
                x, lower, upper = means[node]
                needs.extend(
                    [Relation("<=", lower, upper)] * (t.INFINITY not in t.walk(lower, upper))
                )
                return t.sub(*(below(variable_of(x).name, end) for end in (upper, lower)))
            case t.Integral(u, lower, upper, Prob() as prob) if prob in densities:
                if prob.left[0].value == u:
                    return t.sub(*(below(_variable(prob), end) for end in (upper, lower)))
            case Prob() if node in densities:
                u = Var(f"u{OWN}")
                slope = t.Derivative(below(_variable(node), u), u)
                return t.At(slope, (t.Definition(u, node.left[0].value),))
        return node.map(changed)

    plain = changed(statement)
    assert isinstance(plain, Prop)
    if has_any(t.Expect | Prob, plain, *facts) or not t.free(*needs) <= t.free(statement):
        return None
    known = tuple(fact for fact in facts if random.isdisjoint(t.free(fact)))
    result = under(tuple(needs), plain, known, decide)
    is_linear = getattr(plain, "sign", "") == "=" and not any(
        isinstance(node, t.Apply) and has_any(t.Call, node) for node in t.walk(plain)
    )
    # An unknown F need not rise, as a distribution function does.
    result = doubted(result, None if is_linear else "the bounds on a distribution are not used")
    if any(r.sign != "!=" and random & t.free(r) for r in found_in(Relation, *facts)):
        result = doubted(result, "what is stated of the random variable is not used")
    return assuming(result, [_HAS_DENSITY])


def _variable(prob: Prob) -> str:
    """The name of the one variable that a density is of, if nothing is given."""
    is_plain = prob.family == "p" and not prob.is_mass and prob.outcomes == prob.events
    return prob.left[0].variable.name if is_plain and len(prob.events) == 1 else ""


def _range(mean: t.Expect, random: frozenset[t.Symbol]) -> tuple[Var, Term, Term] | None:
    """The X, a and b of P(a < X ≤ b)."""
    match mean.arg:
        case t.Cases(((t.Num(1), event),), t.Num(0)):
            bounds = event.parts if isinstance(event, t.And) else (event,)
        case _:
            return None
    subjects, ends = set(), [t.Neg(t.INFINITY), t.INFINITY]
    for bound in bounds:
        if not isinstance(bound, Relation) or bound.sign[0] not in "<>":
            return None
        low, high = (bound.left, bound.right)[:: 1 if "<" in bound.sign else -1]
        side, x, end = (0, high, low) if random.isdisjoint(t.free(low)) else (1, low, high)
        if random & t.free(end) or t.INFINITY not in t.walk(ends[side]):
            return None
        ends[side] = end
        subjects.add(x)
    match list(subjects):
        case [Var(indices=()) as subject] if subject.symbol in random:
            return subject, ends[0], ends[1]
    return None


def without_ties(result: Result, statement: Prop, facts: Facts, decide: Decide) -> Result:
    """On a few outcomes X = a has a probability of its own, which a continuous X does not give it.
    So a counterexample counts only if no outcome is such a tie."""
    means = (node for node in t.walk(statement) if isinstance(node, t.Expect | Over))
    cases = found_in(t.Cases, *means) if is_refuted(result) else []
    events = [r for r in found_in(Relation, *cases) if r.sign[0] in "<>" and r.left.is_scalar]
    apart = tuple(dict.fromkeys(replace(event, sign="!=") for event in events))
    if set(apart) <= set(facts) or (stated_laws(facts) and has_closed_means(statement, facts)):
        return result
    if has_any(Over, statement) or not t.free(*apart) <= t.free(statement):
        # No fact can speak of what a sum binds. A tie shows where two events compare one pair.
        is_twice = len({frozenset(event.children) for event in events}) < len(events)
        return doubted(result, "whether ties can occur is not stated" if is_twice else None)
    again = decide(statement, (*facts, *apart))
    tie = to_text(replace(events[0], sign="="))
    return only_if(again, f"a tie such as {tie} has probability 0") if is_proved(again) else again
