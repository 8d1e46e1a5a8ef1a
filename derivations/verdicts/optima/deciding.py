"""The verdict on a claim with optima in it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from derivations import terms as t
from derivations.refuter.retelling import OWN
from derivations.terms import Node, Prop, Relation, Term, Var
from derivations.terms.chance import (
    Given,
    Over,
    Prob,
    Proviso,
    found_in,
    has_any,
    replaced,
    rewritten,
)
from derivations.terms.densities import Density
from derivations.terms.optima import Optimum
from derivations.verdicts.chance.gaussians import degree, without_logarithms
from derivations.verdicts.chance.kernels import NoKernel, polynomial
from derivations.verdicts.chance.named import random_symbols
from derivations.verdicts.chance.simplifying import is_product
from derivations.verdicts.optima.problems import Problem, peeled, problem, same_place
from derivations.verdicts.proportions import Copy
from derivations.verdicts.reductions import (
    Decide,
    Facts,
    assuming,
    doubted,
    is_positive,
    is_proved,
    is_refuted,
    is_settled,
    with_sizes,
)
from derivations.verdicts.result import Result, Verdict

Solved = tuple[Problem, tuple[Term, ...]]

_ATTAINED = Proviso("each optimum is attained")
_UNIQUE = Proviso("the best point is unique")
_OPEN = Result(Verdict.UNCHECKED, "no proof or counterexample was found for this optimum")


def by_optima(statement: Prop, facts: Facts, decide: Decide) -> Result | None:
    if unused := [fact for fact in facts if found_in(Optimum, fact)]:
        rest = tuple(fact for fact in facts if fact not in unused)
        result = decide(statement, rest)
        if not is_proved(result):
            joint = _by_best_points(t.Implies(t.And(tuple(unused)), statement), rest, decide)
            result = joint if is_proved(joint) else result
        return doubted(result, "a premise about an optimum is not understood")
    if not found_in(Optimum, statement):
        return None
    facts = with_sizes(statement, facts)
    if isinstance(statement, Relation) and statement.sign == "=":
        places = [s for s in statement.children if isinstance(s, Optimum) and s.is_place]
        if len(places) == 2:
            return _two_places(statement, places, facts, decide)
        if len(places) == 1 and len(found_in(Optimum, *places)) == len(
            found_in(Optimum, statement)
        ):
            (value,) = (side for side in (statement.left, statement.right) if side != places[0])
            return _claimed(statement, problem(places[0], facts, value), value, facts, decide)
    if (closed := _in_closed_form(statement, facts, decide)) and is_settled(closed):
        return closed
    result = _by_best_points(statement, facts, decide)
    return result if is_proved(result) else _on_two_points(statement, facts, decide)


def _two_places(statement: Prop, sides: list[Optimum], facts: Facts, decide: Decide) -> Result:
    one, other = (problem(side, facts, statement) for side in sides)
    if not other.has_domain_of(one):
        raise t.Unsupported("the two optima run over different sets")
    if same := same_place(one, other, facts, decide):
        return same
    if (closed := _in_closed_form(statement, facts, decide)) and is_settled(closed):
        return closed
    other = other.over(one.unknowns)
    bowls = [_opens(peeled(task, facts, decide), facts, decide) for task in (one, other)]
    if not ((one.is_generic and other.is_generic) or set(bowls) == {1, -1}):
        return _OPEN
    moved = Copy(one.symbols, statement, one.objective, *facts)
    sign: t.Sign = "<" if one.sign > 0 else ">"
    better = Relation(sign, moved(one.objective), one.objective)
    kept = Relation("<=" if other.sign > 0 else ">=", moved(other.objective), other.objective)
    known = moved.facts((*facts, *one.feasible(one.unknowns)))
    result = decide(t.Implies(better, kept), known)
    message = "this step does not follow: the objectives rank two points differently"
    return replace(result, message=message) if is_refuted(result) else _OPEN


def _claimed(statement: Prop, task: Problem, value: Term, facts: Facts, decide: Decide) -> Result:
    """argmin f = v: the point v is feasible, and no other is better."""
    equations = [fact for fact in found_in(Relation, *facts) if fact.sign == "="]
    if isinstance(value, Var) and value.symbol not in t.free(task.objective, *equations):
        return Result(Verdict.UNCHECKED, f"nothing else is known of {t.to_text(value)}")
    if (closed := _in_closed_form(statement, facts, decide)) and is_settled(closed):
        return closed
    if len(task.unknowns) > 1 or any(task.regions):
        return _OPEN
    (x,), core = task.unknowns, peeled(task, facts, decide)
    needs = task.feasible((value,))
    for need in needs[: len(task.constraints)]:
        if not is_proved(met := decide(need, facts)):
            return met if is_refuted(met) and getattr(need, "sign", "") == "=" else _OPEN
    inside = [need for need in needs[len(task.constraints) :] if not is_proved(decide(need, facts))]
    facts += tuple(inside)
    known = (*facts, *task.feasible((x,)))
    sign: t.Sign = ">=" if task.sign > 0 else "<="
    result = decide(Relation(sign, task.objective, task.at((value,), task.objective)), known)
    if is_proved(result):
        return assuming(result, [*inside, _UNIQUE])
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
            return assuming(level, [*inside, _UNIQUE])
    return result


def _smooth_costs(task: Problem) -> Iterator[Term]:
    if task.unknowns[0].shape[1] == 1 and _is_smooth(task):
        yield task.cost
        if isinstance(task.objective, t.Product | t.Mul) and task.sign < 0:
            yield t.Neg(t.call("log", task.objective))


def _is_smooth(task: Problem) -> bool:
    return not any(
        isinstance(node, t.Cases | t.Norm | Optimum)
        or (isinstance(node, t.Apply) and not t.FUNCTIONS[node.name].is_analytic)
        for node in t.walk(task.objective)
        if task.symbols & t.free(node)
    )


def _is_connected(task: Problem) -> bool:
    """Whether the objective exists on a convex set: its logarithms and divisors are of linear
    terms, and each divisor keeps one sign."""
    logs = {n.args[0] for n in t.walk(task.objective) if isinstance(n, t.Apply) and n.name == "log"}
    bounded = {
        r.left for r in found_in(Relation, *task.ranges) if r.sign == ">" and r.right == t.ZERO
    }
    try:
        for part in _partial_arguments(task):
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


def _partial_arguments(task: Problem) -> Iterator[Term]:
    """The varying arguments of whatever does not exist everywhere."""
    for node in t.walk(task.objective):
        match node:
            case t.Apply(name, args) if t.FUNCTIONS[name].domain:
                found = args
            case t.Div(_, arg) | t.Inverse(arg):
                found = (arg,)
            case t.Pow(arg, exponent) if not (
                isinstance(exponent, t.Num) and exponent.value in range(99)
            ):
                found = (arg,)
            case t.Defined() if not isinstance(node, Prob | Over | Optimum):
                found = tuple(found_in(Term, *node.domain()))
            case _:
                continue
        yield from (a for a in found if task.symbols & t.free(a) and not isinstance(a, Prob))


def _turns(task: Problem, facts: Facts, decide: Decide) -> bool:
    """Whether a scalar objective rises and falls. If not, prose has a constraint for it."""
    (x,) = task.unknowns
    if not x.is_scalar or task.is_generic:
        return False
    slope = t.Derivative(task.objective, x)
    return all(is_refuted(decide(Relation(sign, slope, t.ZERO), facts)) for sign in ("<=", ">="))


def _parabola(task: Problem) -> tuple[Term, Term] | None:
    """The Hessian and the gradient at 0 of a quadratic cost, over all numbers or all vectors."""
    if len(task.unknowns) > 1 or not task.is_free:
        return None
    (x,) = task.unknowns
    is_likelihood = has_any(Density, task.objective) and is_product(task.objective, Density)
    if is_likelihood:
        task = replace(task, objective=without_logarithms(t.call("log", task.objective)))
    with suppress(NoKernel):
        if x.is_scalar:
            terms = polynomial(task.cost, x)
            return (t.mul(t.TWO, terms[2]), terms.get(1, t.ZERO)) if max(terms) == 2 else None
    try:
        if x.shape[1] != 1 or degree(task.cost, task.symbols) != 2:
            return None
    except NoKernel:
        return None
    slope, origin = t.Derivative(task.cost, x), (t.zeros(x.shape),)
    return task.at(origin, t.Derivative(slope, x)), task.at(origin, slope)


def _opens(task: Problem, facts: Facts, decide: Decide) -> int | None:
    """1 if a quadratic cost is convex, −1 if it is concave, and 0 if that depends."""
    if (found := _parabola(task)) is None:
        return None
    for way, bend in ((1, found[0]), (-1, t.Neg(found[0]))):
        if bend.is_scalar and is_positive(bend, facts, decide, ">="):
            return way
        if not bend.is_scalar and is_proved(decide(t.Is(bend, "positive semidefinite"), facts)):
            return way
    return 0


def _affine_constraint(task: Problem) -> Term | None:
    """The c(x) of a problem in one unknown whose only limit is c(x) = 0."""
    match task:
        case Problem((x,), _, _, ("",), (Relation("=", left, right),), ()) if x.shape[1] == 1:
            with suppress(NoKernel):
                gap = t.sub(left, right)
                return gap if degree(gap, task.symbols) == 1 and gap.shape[1] == 1 else None
    return None


def _in_closed_form(statement: Prop, facts: Facts, decide: Decide) -> Result | None:
    """Decide with the vertex of each quadratic objective in place of its optimum."""
    needs: list[Prop] = []

    def close(node: Node) -> Node:
        if not isinstance(node, Optimum) or (node.is_place and isinstance(node.body, Optimum)):
            return node
        task = problem(node, facts, statement)
        gap = _affine_constraint(task)
        (x, *_), free = task.unknowns, replace(task, constraints=()) if gap else task
        if gap and x.is_scalar and gap.is_scalar:
            try:
                line = polynomial(gap, x)
            except NoKernel:
                return node
            only = t.Neg(t.Div(line.get(0, t.ZERO), line[1]))
            return only if node.is_place else task.at((only,), task.objective)
        core = peeled(free, facts, decide)
        found, opens = _parabola(core), _opens(core, facts, decide)
        if found is None or opens == -1:
            return node
        bend, slope = found
        if not t.free(bend) <= t.free(statement):
            return node
        if not opens:
            definite = t.Is(bend, "positive definite")
            needs.append(Relation(">", bend, t.ZERO) if bend.is_scalar else definite)
        best: Term = t.Neg(t.Div(slope, bend) if bend.is_scalar else t.mul(t.Inverse(bend), slope))
        if gap:  # Lagrange: step back along H⁻¹Jᵀ until the constraint holds.
            normal = task.at((best,), t.Derivative(gap, x))
            normal = normal if gap.is_scalar else t.Transpose(normal)
            step = t.mul(t.Inverse(bend), normal)
            amount = t.mul(t.Inverse(t.mul(t.Transpose(normal), step)), task.at((best,), gap))
            best = t.sub(best, t.Mul((step, amount)))
        return best if node.is_place else task.at((best,), task.objective)

    if any(o.is_place and isinstance(o.body, Optimum) for o in found_in(Optimum, statement)):
        return None
    closed = rewritten(statement, close)
    if found_in(Optimum, closed):
        return None
    shown = [Proviso("the objective is strictly convex or concave, as it must be")] * bool(needs)
    return assuming(decide(closed, (*facts, *needs)), shown)


def _by_best_points(statement: Prop, facts: Facts, decide: Decide) -> Result:
    """Name the best point of each optimum. It is no worse than the others that the claim names."""
    if any(
        relation.sign in ("<", ">", "!=")
        for relation in (statement, *statement.children)
        if isinstance(relation, Relation)
    ):
        return _OPEN  # An infimum that is not attained keeps only a weak inequality.
    moving = {n.index.symbol for n in found_in(t.Binder, statement)} | random_symbols(facts)
    moving |= {t.root(n.wrt).symbol for n in found_in(t.Derivative, statement)}
    moving |= t.free(*filter(None, (over.member for over in found_in(Over, statement))))
    solved: list[Solved] = []

    def name(node: Any) -> Any:
        if not isinstance(node, Optimum):
            return node.map(name)
        task = problem(node, facts, statement)
        task = replace(task, objective=name(task.objective))
        args = [v for v in found_in(Var, node) if v.symbol in moving & t.free(node)]
        if any(arg.indices for arg in args) or (node.is_place and task.unknowns[1:]):
            raise t.Unsupported("this optimum is not understood")
        alike = (
            point
            for other, point in solved
            if task.has_domain_of(other) and _is_same(task, other, facts, decide)
        )
        if (point := next(alike, None)) is None:
            names = (f"{x.name}{OWN}{len(solved)}" for x in task.unknowns)
            point = tuple(
                t.Call(own, tuple(args), x.shape) if args else Var(own, x.shape)
                for own, x in zip(names, task.unknowns, strict=True)
            )
        solved.append((task, point))
        return point[0] if node.is_place else task.at(point, task.objective)

    plain = name(statement)
    assert isinstance(plain, Prop)
    known = list(facts)
    fixed = [(task, point) for task, point in solved if all(isinstance(x, Var) for x in point)]
    fixed += [each for task, point in solved for each in _at_each_use(task, point[0], plain)]
    for task, point in fixed:
        known += task.feasible(point)
    result = decide(plain, tuple(known))
    if not is_proved(result):
        for task, point in fixed:
            known += _optimality(task, point, fixed, plain, random_symbols(facts))
        goal = plain
        if isinstance(plain, Relation) and plain.sign == "=" and not found_in(t.Derivative, plain):
            goal = t.And((replace(plain, sign="<="), replace(plain, sign=">=")))
        result = decide(goal, tuple(dict.fromkeys(known)))
    if not is_proved(result) or not result.proof:
        return _OPEN
    own = [need for need in result.assumed if OWN not in t.to_latex(need)]
    return replace(result, assumed=(_ATTAINED, *own), proof=replace(result.proof, context=None))


def _at_each_use(task: Problem, best: Term, claim: Prop) -> Iterator[Solved]:
    """An inner problem, at each value that the claim gives to what it depends on."""
    if not (isinstance(best, t.Call) and task.is_free and len(task.unknowns) == 1):
        return
    for call in found_in(t.Call, claim):
        if call.name == best.name and t.free(call) <= t.free(claim):
            pairs = zip(found_in(Var, *best.args), call.args, strict=True)
            yield replace(task, objective=t.substitute(task.objective, dict(pairs))), (call,)


def _is_same(one: Problem, other: Problem, facts: Facts, decide: Decide) -> bool:
    if one.over(other.unknowns) == other:
        return True
    if found_in(Optimum, one.objective) or t.free(one.objective) & other.symbols - one.symbols:
        return False
    found = same_place(other, one, facts, decide)
    is_total = not any(_partial_arguments(one)) and not any(_partial_arguments(other))
    return is_total and found is not None and is_proved(found)


def _optimality(
    task: Problem,
    best: tuple[Term, ...],
    solved: list[Solved],
    claim: Prop,
    random: frozenset[t.Symbol],
) -> Iterator[Prop]:
    is_total = not any(_partial_arguments(task))
    rivals = [point for other, point in solved if is_total and other.has_domain_of(task)]
    if task.is_free and len(task.unknowns) == 1:
        (x,) = task.unknowns
        args = (arg for node in found_in(t.Call, claim) for arg in node.args)
        values = [*args, *(v for v in found_in(Var, claim) if v.name == x.name.rstrip("'"))]
        for value in values:
            fits = value.shape == x.shape and t.free(value) <= t.free(claim)
            if fits and (is_total or task.at((value,), task.objective) in t.walk(claim)):
                rivals.append((value,))
        if found_in(t.Derivative, claim) and _is_smooth(task):
            yield t.equation(task.at(best, t.Derivative(task.objective, x)), t.zeros(x.shape))
    for rival in dict.fromkeys(rivals):
        is_captured = random & t.free(*rival) and has_any(t.Expect | Given, task.objective)
        if rival != best and not is_captured:
            yield Relation("<=", task.at(best, task.cost), task.at(rival, task.cost))


def _on_two_points(statement: Prop, facts: Facts, decide: Decide) -> Result:
    """An unknown function or set may be such that only two points compete. An objective without a
    bound has such a set, though none is written."""
    known = list(facts)
    nodes = found_in(Optimum, statement)
    tasks = [problem(node, facts, statement) for node in nodes]
    for task in tasks:
        is_open = task.is_generic or any(task.regions) or _opens(task, facts, decide) == -1
        if task.constraints or not is_open:
            return _OPEN
    if len({task.regions for task in tasks}) > len({task.unknowns for task in tasks}):
        return _OPEN  # One letter runs over two sets, whose relation is not known.
    calls = [(task, call) for task in tasks for call in found_in(t.Call, task.objective)]
    places = {
        task.at(tuple(Var(OWN, x.shape) for x in task.unknowns), arg)
        for task, call in calls
        for arg in call.args
        if task.symbols & t.free(arg)
    }
    if len(places) > 1 and not all(isinstance(arg, Var) for arg in places):
        return _OPEN  # f(x) and f(x + 1) take the same values.
    first: dict[object, Var] = {}

    def small(node: Node) -> Node:
        if not isinstance(node, Optimum):
            return node
        x = first.setdefault((node.index.shape, node.region), node.index)
        points = [Var(f"{x.name}_{k}", x.shape) for k in "ab"]
        values = [t.substitute(node.body, {node.index: point}) for point in points]
        ranges = [fact for fact in facts if t.free(fact) == {node.index.symbol}]
        known.extend(replaced(fact, node.index, point) for fact in ranges for point in points)
        return t.call(node.sense, *values)

    if any(node.is_place for node in nodes) or found_in(t.Derivative, statement):
        return _OPEN
    result = decide(rewritten(statement, small), tuple(known))
    message = "this step does not follow, if only the points a and b compete"
    return replace(result, message=message) if is_refuted(result) else _OPEN
