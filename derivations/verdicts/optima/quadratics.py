"""Quadratic objectives, whose optimum is a vertex."""

from contextlib import suppress
from dataclasses import replace

from derivations import terms as t
from derivations.terms import Node, Prop, Relation, Term
from derivations.terms.chance import (
    Proviso,
    found_in,
    has_any,
    rewritten,
)
from derivations.terms.densities import Density
from derivations.terms.optima import Optimum
from derivations.verdicts.chance.gaussians import degree, without_logarithms
from derivations.verdicts.chance.kernels import NoKernel, polynomial
from derivations.verdicts.chance.simplifying import is_product
from derivations.verdicts.optima.problems import Problem, peeled, problem
from derivations.verdicts.reductions import (
    Decide,
    Facts,
    assuming,
    is_positive,
    is_proved,
)
from derivations.verdicts.result import Result


def _parabola(task: Problem) -> tuple[Term, Term] | None:
    """The Hessian and the gradient at 0 of a quadratic cost, over all numbers or all vectors."""
    if len(task.unknowns) > 1 or not task.is_free:
        return None
    (x,) = task.unknowns
    if has_any(Density, task.objective):
        is_likelihood = is_product(task.objective, Density)
        logarithm = t.call("log", task.objective) if is_likelihood else task.objective
        task = replace(task, objective=without_logarithms(logarithm))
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


def opens(task: Problem, facts: Facts, decide: Decide) -> int | None:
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


def in_closed_form(statement: Prop, facts: Facts, decide: Decide) -> Result | None:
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
        found, way = _parabola(core), opens(core, facts, decide)
        if found is None or way == -1:
            return node
        bend, slope = found
        if not t.free(bend) <= t.free(statement) | t.size_symbols(statement):
            return node
        if not way:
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
