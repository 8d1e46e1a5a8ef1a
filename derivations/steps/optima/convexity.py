"""Whether a term is convex in a problem's unknowns, kinks and all."""

from dataclasses import replace

from derivations import terms as t
from derivations.steps.calculus.monomials import total
from derivations.steps.calculus.rewriting import replaced
from derivations.steps.optima.curvature import has_convex_domain
from derivations.steps.optima.hessian import Hessian
from derivations.steps.sections.kinks import kinks
from derivations.steps.sections.problem import Problem
from derivations.terms import Term, Var


def is_affine(term: Term, problem: Problem) -> bool:
    rules = problem.rules
    if kinks(replace(problem, loss=term)):
        return False
    try:
        change = rules.differential(term, lambda var: replace(var, name="d " + var.name))
    except t.Unsupported:
        return False
    return not rules.varies(problem.algebra.tidy(change))


def is_convex(term: Term, problem: Problem) -> bool:
    """By its second derivative where it is smooth, and else by the rules of composition."""
    own = replace(problem, loss=problem.rules.unfolded(term), maximize=False)
    if is_affine(own.loss, own):
        return True
    if not term.is_scalar:
        return False
    if not kinks(own):
        try:
            form = Hessian(own, {}).along_a_line()
        except (t.Unsupported, t.OutOfBudget):
            return False
        return has_convex_domain(own) and own.proves(t.Relation(">=", form, t.ZERO))
    smooth = []
    for monomial in own.algebra.monomials(own.loss):
        if not kinks(replace(own, loss=monomial.term)):
            smooth.append(monomial)
            continue
        weight, rest = monomial.parted(own.rules.varies)
        if not own.proves(t.Relation(">=", weight.term, t.ZERO)) or not _is_convex_kink(
            rest.term, own
        ):
            return False
    return is_convex(total(smooth), own)


def _is_convex_kink(term: Term, problem: Problem) -> bool:
    match term:
        case t.Sum(body=body):
            return is_convex(body, problem)
        case t.Apply("abs", (arg,)) | t.Norm(arg):
            return is_affine(arg, problem)
        case t.Apply("max" | "relu", args):
            return all(is_convex(arg, problem) for arg in args)
    inner = problem.rules.innermost(term)
    if (
        not isinstance(term, t.Cases)
        or not inner
        or not inner.is_scalar
        or not is_affine(inner, problem)
    ):
        return False
    # A function of one number is convex if it lies above each of its tangents.
    one, other = Var("one point"), Var("another point")
    here, there = (replaced(term, {inner: point}) for point in (one, other))
    tangent = t.add(here, t.mul(problem.rules.slope_by(here, one), t.sub(other, one)))
    return problem.proves(t.Relation(">=", there, tangent))
