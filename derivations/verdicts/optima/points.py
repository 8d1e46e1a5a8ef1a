"""Optima of any objective: by naming each best point, or by letting two points compete."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from derivations import terms as t
from derivations.refuter.retelling import OWN
from derivations.terms import Node, Prop, Relation, Term, Var
from derivations.terms.chance import (
    Given,
    Over,
    Proviso,
    found_in,
    has_any,
    plain_name,
    replaced,
    rewritten,
)
from derivations.terms.optima import Optimum
from derivations.verdicts.chance.moments import random_symbols
from derivations.verdicts.optima.problems import (
    OPEN,
    Problem,
    is_smooth,
    partial_arguments,
    problem,
    same_place,
)
from derivations.verdicts.optima.quadratics import opens
from derivations.verdicts.reductions import (
    Decide,
    Facts,
    assuming,
    is_proved,
    is_refuted,
)
from derivations.verdicts.result import Result

Solved = tuple[Problem, tuple[Term, ...]]


_ATTAINED = Proviso("each optimum is attained")


def by_best_points(statement: Prop, facts: Facts, decide: Decide) -> Result:
    """Name the best point of each optimum. It is no worse than the others that the claim names."""
    if any(
        relation.sign in ("<", ">", "!=")
        for relation in (statement, *statement.children)
        if isinstance(relation, Relation)
    ):
        return OPEN  # An infimum that is not attained keeps only a weak inequality.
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
        match plain:
            case Relation("<=", t.Apply("abs", (gap,)), top) | Relation(
                ">=", top, t.Apply("abs", (gap,))
            ):
                goal = t.And((Relation("<=", gap, top), Relation("<=", t.Neg(gap), top)))
        result = decide(goal, tuple(dict.fromkeys(known)))
        if not is_proved(result) and has_any(Over, goal):
            result = _by_each_value(goal, fixed, facts, decide)
    if not is_proved(result) or not result.proof:
        return OPEN
    own = [need for need in result.assumed if OWN not in t.to_latex(need)]
    return replace(result, assumed=(_ATTAINED, *own), proof=replace(result.proof, context=None))


def _by_each_value(goal: Prop, solved: list[Solved], facts: Facts, decide: Decide) -> Result:
    """Under a sum over the values of its unknown, an objective is its maximum less a square."""
    result = OPEN
    for part in goal.parts if isinstance(goal, t.And) else (goal,):
        variants = (each for task, best in solved for each in _short_of_best(part, task, best))
        results = (decide(variant, facts) for variant in variants)
        if (found := next(filter(is_proved, results), None)) is None:
            return OPEN
        result = assuming(found, result.assumed)
    return result


def _short_of_best(goal: Prop, task: Problem, best: tuple[Term, ...]) -> Iterator[Prop]:
    x, value = task.unknowns[0], task.at(best, task.objective)
    is_plain = not (task.constraints or task.ranges or any(partial_arguments(task)))
    if not (is_plain and len(best) == 1 and isinstance(best[0], Var)):
        return
    # Each term is `side` times the optimum, or else lies beyond that in the direction `way`.
    bounded = [(task.objective, 1, task.sign)]
    match task.objective:
        case t.Apply("abs", (gap,)) if task.sign < 0:
            bounded += [(gap, 1, -1), (gap, -1, 1)]
    sums = [
        over
        for over in found_in(Over, goal)
        if plain_name(over.index.name) == plain_name(x.name) and over.index.shape == x.shape
        if task.regions[0] in ("", over.region) and over.member is None
    ]
    for term, side, way in bounded:
        changed = goal
        for over in sums:
            square = t.Pow(t.Call(f"s{OWN}", (over.index,)), t.TWO)
            near = t.add(t.mul(t.num(side), value), t.mul(t.num(way), square))
            body = replaced(over.body, task.at((over.index,), term), near)
            changed = replaced(changed, over, replace(over, body=body))
        if changed != goal:
            yield changed


def on_one_point(statement: Prop, facts: Facts, decide: Decide) -> Result:
    """What is at least a maximum is at least the objective at each feasible point."""
    node, *others = found_in(Optimum, statement)
    if others or node.is_place or not isinstance(statement, Relation):
        return OPEN
    task = problem(node, facts, statement, node.index)
    if node not in statement.children or any(task.regions):
        return OPEN
    # The prose may have a limit that is not written, or the case in which an equation holds.
    is_limited = task.constraints and statement.sign != "="
    if not (is_limited or (task.is_generic and has_any(Over, statement))):
        return OPEN
    sign: t.Sign = "<=" if (node == statement.left) == (task.sign < 0) else ">="
    if statement.sign not in ("=", sign, sign[0]):
        return OPEN
    weaker = replace(replaced(statement, node, task.objective), sign=sign)
    result = decide(weaker, (*facts, *task.feasible(task.unknowns)))
    message = "this step does not follow: the objective goes beyond the other side"
    return replace(result, message=message) if is_refuted(result) else OPEN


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
    is_total = not any(partial_arguments(one)) and not any(partial_arguments(other))
    return is_total and found is not None and is_proved(found)


def _optimality(
    task: Problem,
    best: tuple[Term, ...],
    solved: list[Solved],
    claim: Prop,
    random: frozenset[t.Symbol],
) -> Iterator[Prop]:
    is_total = not any(partial_arguments(task))
    rivals = [point for other, point in solved if is_total and other.has_domain_of(task)]
    if task.is_free and len(task.unknowns) == 1:
        (x,) = task.unknowns
        args = (arg for node in found_in(t.Call, claim) for arg in node.args)
        values = [*args, *(v for v in found_in(Var, claim) if v.name == x.name.rstrip("'"))]
        for value in values:
            fits = value.shape == x.shape and t.free(value) <= t.free(claim)
            if fits and (is_total or task.at((value,), task.objective) in t.walk(claim)):
                rivals.append((value,))
        if found_in(t.Derivative, claim) and is_smooth(task):
            yield t.equation(task.at(best, t.Derivative(task.objective, x)), t.zeros(x.shape))
    for rival in dict.fromkeys(rivals):
        is_captured = random & t.free(*rival) and has_any(t.Expect | Given, task.objective)
        if rival != best and not is_captured:
            match task.objective:
                case t.Apply("abs", (gap,)) if task.sign < 0:
                    top, other = task.at(best, task.objective), task.at(rival, gap)
                    yield from (Relation("<=", side, top) for side in (other, t.Neg(other)))
                case _:
                    yield Relation("<=", task.at(best, task.cost), task.at(rival, task.cost))


def on_two_points(statement: Prop, facts: Facts, decide: Decide) -> Result:
    """An unknown function or set may be such that only two points compete. An objective without a
    bound has such a set, though none is written."""
    known = list(facts)
    nodes = found_in(Optimum, statement)
    tasks = [problem(node, facts, statement) for node in nodes]
    for task in tasks:
        is_open = task.is_generic or any(task.regions) or opens(task, facts, decide) == -1
        if task.constraints or not is_open:
            return OPEN
    if len({task.regions for task in tasks}) > len({task.unknowns for task in tasks}):
        return OPEN  # One letter runs over two sets, whose relation is not known.
    calls = [(task, call) for task in tasks for call in found_in(t.Call, task.objective)]
    outside = rewritten(statement, lambda n: t.zeros(n.shape) if isinstance(n, Optimum) else n)
    averaged = t.free(*(n for n in t.walk(outside) if isinstance(n, t.Binder | t.Expect)))
    if not averaged.isdisjoint(call.symbol for _, call in calls):
        return OPEN  # The points of a mean beside it compete too.
    places = {
        task.at(tuple(Var(OWN, x.shape) for x in task.unknowns), arg)
        for task, call in calls
        for arg in call.args
        if task.symbols & t.free(arg)
    }
    if len(places) > 1 and not all(isinstance(arg, Var) for arg in places):
        return OPEN  # f(x) and f(x + 1) take the same values.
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
        return OPEN
    result = decide(rewritten(statement, small), tuple(known))
    message = "this step does not follow, if only the points a and b compete"
    return replace(result, message=message) if is_refuted(result) else OPEN
