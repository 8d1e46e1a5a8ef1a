"""The verdict on a claim with optima in it."""

from collections.abc import Iterator
from dataclasses import replace

from derivations import terms as t
from derivations.terms import Prop, Relation, Term, Var
from derivations.terms.chance import (
    Follows,
    Prob,
    Proviso,
    found_in,
    has_any,
    replaced,
)
from derivations.terms.optima import Optimum
from derivations.verdicts.chance.gaussians import degree, factors
from derivations.verdicts.chance.kernels import NoKernel
from derivations.verdicts.chance.named import by_kernels
from derivations.verdicts.optima.points import by_best_points, on_one_point, on_two_points
from derivations.verdicts.optima.problems import (
    OPEN,
    Problem,
    is_smooth,
    partial_arguments,
    peeled,
    problem,
    same_place,
)
from derivations.verdicts.optima.quadratics import in_closed_form, opens
from derivations.verdicts.optima.ranking import by_ranking
from derivations.verdicts.optima.stationary import stationary_points
from derivations.verdicts.proportions import Copy
from derivations.verdicts.reductions import (
    Decide,
    Facts,
    assuming,
    doubted,
    is_proved,
    is_refuted,
    is_settled,
    only_if,
    with_sizes,
)
from derivations.verdicts.result import Result, Verdict

_UNIQUE = Proviso("the best point is unique")


def by_optima(statement: Prop, facts: Facts, decide: Decide) -> Result | None:
    if unused := [fact for fact in facts if found_in(Optimum, fact)]:
        rest = tuple(fact for fact in facts if fact not in unused)
        result = decide(statement, rest)
        if not is_proved(result):
            joint = by_best_points(t.Implies(t.And(tuple(unused)), statement), rest, decide)
            result = joint if is_proved(joint) else result
        return doubted(result, "a premise about an optimum is not understood")
    if not found_in(Optimum, statement):
        return None
    if _moves_a_law(statement, facts):
        closed = by_kernels(statement, facts, decide)
        return closed or Result(
            Verdict.UNCHECKED, "how a law varies in an optimum is not understood"
        )
    result = _optimised(statement, with_sizes(statement, facts), decide)
    if not (limits := _stray_limits(statement, facts)):
        return result
    shown = t.to_text(limits[0])
    result = doubted(result, f"whether {shown} limits the optimum is not stated")
    return only_if(result, f"{shown} does not limit the optimum") if is_proved(result) else result


def _moves_a_law(statement: Prop, facts: Facts) -> bool:
    """Whether an objective has a mean whose law has the unknown for a parameter."""
    return any(
        node.index.symbol in t.free(law) - t.free(law.term)
        and t.free(law.term) & t.free(*found_in(t.Expect, node))
        for node in found_in(Optimum, statement)
        for law in found_in(Follows, *facts)
    )


def _stray_limits(statement: Prop, facts: Facts) -> list[Prop]:
    """The bounds that tie an unknown to other symbols, where its letter means nothing else."""
    bound = {node.index.symbol for node in found_in(Optimum, statement)} - t.free(statement)
    return [
        fact
        for fact in facts
        if isinstance(fact, Relation) and fact.sign[0] in "<>" and not found_in(Prob, fact)
        if bound & t.free(fact) and not t.free(fact) <= bound
    ]


def _optimised(statement: Prop, facts: Facts, decide: Decide) -> Result:
    if isinstance(statement, Relation) and statement.sign == "=":
        places = [s for s in statement.children if isinstance(s, Optimum) and s.is_place]
        if len(places) == 2:
            return _two_places(statement, places, facts, decide)
        if len(places) == 1 and len(found_in(Optimum, *places)) == len(
            found_in(Optimum, statement)
        ):
            (value,) = (side for side in (statement.left, statement.right) if side != places[0])
            return _claimed(statement, problem(places[0], facts, value), value, facts, decide)
    if (closed := in_closed_form(statement, facts, decide)) and is_settled(closed):
        return closed
    if is_proved(result := by_best_points(statement, facts, decide)):
        return result
    if is_refuted(result := on_two_points(statement, facts, decide)):
        return result
    return _at_best_point(statement, facts, decide) or on_one_point(statement, facts, decide)


def _at_best_point(statement: Prop, facts: Facts, decide: Decide) -> Result | None:
    """The one optimum of a claim is the objective at a stationary point that is proved best."""
    node, *others = found_in(Optimum, statement)
    if others or node.is_place or not t.free(node) <= t.free(statement):
        return None
    task = problem(node, facts, statement)
    if has_any(t.Derivative | t.Expect, statement):
        return None
    rest = tuple(fact for fact in facts if fact not in task.ranges)
    for point in stationary_points(peeled(task, facts, decide).objective, task.unknowns[0]):
        if not all(is_proved(decide(need, rest)) for need in task.feasible((point,))):
            continue
        if is_proved(best := _is_best(task, point, rest, decide)):
            value = task.at((point,), task.objective)
            needs = tuple(need for need in best.assumed if need != _UNIQUE)
            return assuming(decide(replaced(statement, node, value), rest), needs)
    return None


def _two_places(statement: Prop, sides: list[Optimum], facts: Facts, decide: Decide) -> Result:
    one, other = (problem(side, facts, statement) for side in sides)
    if not other.has_domain_of(one):
        raise t.Unsupported("the two optima run over different sets")
    if same := same_place(one, other, facts, decide):
        # With y = wx + e put in, every w is the best for (y − wx)², and for its negative too.
        moved = Copy(one.symbols, statement, one.objective, *facts)
        level = t.equation(moved(one.objective), one.objective)
        if is_proved(decide(level, moved.facts(facts))):
            raise t.Unsupported("as its symbols are defined, the objective is constant")
        return same
    if (closed := in_closed_form(statement, facts, decide)) and is_settled(closed):
        return closed
    other = other.over(one.unknowns)
    bowls = [opens(peeled(task, facts, decide), facts, decide) for task in (one, other)]
    if not ((one.is_generic and other.is_generic) or set(bowls) == {1, -1}):
        return OPEN
    return by_ranking(one, other, statement, facts, decide)


def _claimed(statement: Prop, task: Problem, value: Term, facts: Facts, decide: Decide) -> Result:
    """argmin f = v: the point v is feasible, and no other is better."""
    equations = [fact for fact in found_in(Relation, *facts) if fact.sign == "="]
    if isinstance(value, Var) and value.symbol not in t.free(task.objective, *equations):
        return Result(Verdict.UNCHECKED, f"nothing else is known of {t.to_text(value)}")
    if (closed := in_closed_form(statement, facts, decide)) and is_settled(closed):
        return closed
    return _is_best(task, value, facts, decide)


def _is_best(task: Problem, value: Term, facts: Facts, decide: Decide) -> Result:
    if len(task.unknowns) > 1 or any(task.regions):
        return OPEN
    kernel = _positive_bases(task)
    task = replace(task, ranges=task.ranges + kernel)
    (x,), core = task.unknowns, peeled(task, facts, decide)
    provisos = [_UNIQUE, *(Proviso("the optimum is taken where @", about=(r,)) for r in kernel)]
    needs = task.feasible((value,))
    for need in needs[: len(task.constraints)]:
        if not is_proved(met := decide(need, facts)):
            return met if is_refuted(met) and getattr(need, "sign", "") == "=" else OPEN
    inside = [need for need in needs[len(task.constraints) :] if not is_proved(decide(need, facts))]
    if not all(isinstance(need, Relation) for need in inside):
        return OPEN  # Nothing says that the value is a whole number, or is 0 or 1.
    facts += tuple(inside)
    known = (*facts, *task.feasible((x,)))
    sign: t.Sign = ">=" if task.sign > 0 else "<="
    result = decide(Relation(sign, task.objective, task.at((value,), task.objective)), known)
    if is_proved(result):
        return assuming(result, [*inside, *provisos])
    if is_refuted(result):
        is_stated = task.constraints or task.ranges or _turns(task, known, decide)
        message = "this step does not follow: another point is better"
        return doubted(
            replace(result, message=message), None if is_stated else "a constraint may be missing"
        )
    for cost in _smooth_costs(core):
        slope = t.Derivative(cost, x)
        level = decide(t.equation(core.at((value,), slope), t.zeros(x.shape)), facts)
        bend = t.Derivative(slope, x)
        convex = (
            Relation(">=", bend, t.ZERO) if x.is_scalar else t.Is(bend, "positive semidefinite")
        )
        if is_proved(level) and _is_connected(core) and is_proved(decide(convex, known)):
            return assuming(level, [*inside, *provisos])
    return result


def _positive_bases(task: Problem) -> Facts:
    """A kernel such as θᵃ (1 − θ)ᵇ is meant where its bases are positive."""
    powers = [part for part in factors(task.objective) if isinstance(part, t.Pow)]
    bases = [p.base for p in powers if t.free(p.exponent) and task.symbols & t.free(p.base)]
    return tuple(Relation(">", base, t.ZERO) for base in bases if bases[1:])


def _smooth_costs(task: Problem) -> Iterator[Term]:
    if task.unknowns[0].shape[1] == 1 and is_smooth(task):
        yield task.cost
        if isinstance(task.objective, (t.Product, t.Mul)) and task.sign < 0:
            yield t.Neg(t.call("log", task.objective))


def _is_connected(task: Problem) -> bool:
    """Whether the objective exists on a convex set: its logarithms and divisors are of linear
    terms, and each divisor keeps one sign."""
    logs = {n.args[0] for n in t.walk(task.objective) if isinstance(n, t.Apply) and n.name == "log"}
    bounded = {
        r.left for r in found_in(Relation, *task.ranges) if r.sign == ">" and r.right == t.ZERO
    }
    try:
        for part in partial_arguments(task):
            if degree(part, task.symbols) > 1:
                return False
        for quotient in found_in(t.Div, task.objective):
            if (
                task.symbols & t.free(quotient.denominator)
                and quotient.denominator not in logs | bounded
            ):
                return False
        return all(degree(side, task.symbols) < 2 for r in task.constraints for side in r.children)
    except NoKernel:
        return False


def _turns(task: Problem, facts: Facts, decide: Decide) -> bool:
    """Whether a scalar objective rises and falls. If not, prose has a constraint for it."""
    (x,) = task.unknowns
    if not x.is_scalar or task.is_generic:
        return False
    slope = t.Derivative(task.objective, x)
    return all(is_refuted(decide(Relation(sign, slope, t.ZERO), facts)) for sign in ("<=", ">="))
