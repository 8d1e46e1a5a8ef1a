"""The search for a proof that a form is zero, cheapest method first."""

from collections.abc import Iterator
from functools import partial

from derivations.prover.algebra.exponentials import exp
from derivations.prover.algebra.hazards import is_total
from derivations.prover.algebra.indices import at_least, fresh_index, universals
from derivations.prover.algebra.mapping import substitute
from derivations.prover.algebra.piecewise import switches
from derivations.prover.algebra.polynomials import Kind, Poly, add, term, without
from derivations.prover.algebra.quotients import divide, numerator
from derivations.prover.algebra.signs import NEGATIVE, NONZERO, NULL, POSITIVE
from derivations.prover.algebra.sums import summation
from derivations.prover.algebra.tables import spend
from derivations.prover.algebra.workspace import Undefined
from derivations.prover.algebra.zero_test import is_zero
from derivations.prover.closed_forms import with_closed_forms
from derivations.prover.elimination import eliminated, equations, sides, zero_factors
from derivations.prover.facts import Fact, instances
from derivations.prover.induction import by_induction
from derivations.prover.knowledge import Knowledge
from derivations.prover.matrices.product_rewriting import MatrixLaws, with_determinants
from derivations.prover.matrices.rank_one import without_rank_one_updates
from derivations.prover.scalar_equations import follows
from derivations.prover.sum_rewriting import rewritings

MAX_SPLITS = 8


def vanishes(
    goal: Poly, known: Knowledge, splits: int = MAX_SPLITS, last: bool = False
) -> str | None:
    """The method that shows the goal to be zero. Raises `Undefined` if no point fits the facts.

    A `last` goal, which stands in for another, is not replaced again.
    """
    spend(100)
    original, given = goal, known
    if is_zero(goal := known.settle(goal)):
        return "normal form"
    goal, known = eliminated(goal, with_determinants(goal, known))
    if known is not given and known.is_contradictory():
        raise Undefined
    if follows(goal, known):
        return "hypotheses"
    doubts: list[Poly] = []
    for method, form, more in _equal_forms(goal, known, doubts):
        if more is not known and more.is_contradictory():
            raise Undefined
        if follows(more.settle(form), more):
            return method
    if not last:
        for method, other in _sufficient(goal, known):
            if vanishes(other, known, splits, last=True):
                return method
        if by_induction(original, given, partial(_attempt, splits=splits)):
            return "induction"
    cases_of = _cases(goal, known, doubts) if splits else []
    if cases_of and all(_holds_in(case, goal, known, splits - 1, last) for case in cases_of):
        return "cases"
    return None


def _attempt(goal: Poly, known: Knowledge, splits: int) -> bool:
    try:
        return bool(vanishes(goal, known, splits, last=True))
    except Undefined:
        return False


def _holds_in(case: Fact, goal: Poly, known: Knowledge, splits: int, last: bool) -> bool:
    known = known.assuming(case)
    try:
        return known.is_contradictory() or bool(vanishes(goal, known, splits, last))
    except Undefined:
        return True  # The goal exists wherever the claim does, so this case has no points.


def _equal_forms(
    goal: Poly, known: Knowledge, doubts: list[Poly]
) -> Iterator[tuple[str, Poly, Knowledge]]:
    if (updated := with_closed_forms(goal, known)) != goal:
        yield "closed forms of sums", (goal := updated), known
    if (updated := without_rank_one_updates(goal, known)) != goal:
        yield "matrix laws", (goal := updated), known
    form = goal
    if not goal.uses.isdisjoint((Kind.SUM, Kind.INVERSE, Kind.DET, Kind.INDEX)):
        laws = MatrixLaws(goal, known)
        for form in laws.rewritings():
            scalars = (Fact(scalar, NULL) for scalar in laws.system.scalars)
            yield "matrix laws", form, known.assuming(*scalars) if laws.system.scalars else known
        doubts += laws.system.doubts
        doubts += [a.poly for a in goal.atoms if a.kind is Kind.DET and len(goal.terms) == 1]
    for rewritten in rewritings(form, known):
        yield "hypotheses", rewritten, known


def _sufficient(goal: Poly, known: Knowledge) -> Iterator[tuple[str, Poly]]:
    """Other forms, each of which is zero only where the goal is."""
    kinds = {atom.kind for atom in goal.atoms}
    laws = equations(goal, known)
    if Kind.LOG in kinds and all(len(monomial) <= 1 for monomial in goal.terms):
        yield "exponentials of both sides", exp(goal) - 1
    if Kind.ROOT in kinds and Kind.ROOT in {atom.kind for atom in numerator(goal).atoms}:
        left, right = sides(numerator(goal), Kind.ROOT)
        signs = known.signs(left) | known.signs(right)
        if not (signs & NEGATIVE and signs & POSITIVE):
            yield "squares of both sides", left * left - right * right
    if laws and goal.indices and len(goal.terms) < 8 and (total := _sum_of_squares(goal, known)):
        yield "sum of squares", total
    if not goal.indices and Kind.SUM not in kinds and any(map(universals, laws.values())):
        # From c v = 0 and v ≠ 0 it follows that c = 0, by way of c vᵀv.
        for fact in known.unguarded:
            if fact.signs == NONZERO and not fact.poly.indices and Kind.SUM in fact.poly.uses:
                yield "hypotheses", goal * fact.poly * fact.poly
    if Kind.SUM in kinds and (laws or Kind.SIGN in goal.uses) and (summand := _summand(goal)):
        yield "term by term", summand


def _sum_of_squares(goal: Poly, known: Knowledge) -> Poly | None:
    """A matrix is zero if the sum of its squared entries is. The goal must exist at each."""
    mentioned = {index for fact in known.facts for index in fact.poly.indices}
    if mentioned & goal.indices or not is_total(goal):
        return None
    if any(not index.args or index.args[0].indices for index in goal.indices):
        return None
    return summation(sorted(goal.indices), goal * goal)


def _summand(goal: Poly) -> Poly | None:
    """The term at an arbitrary index, if the goal is one sum over a range that is not empty."""
    sums = [atom for atom in goal.atoms if atom.kind is Kind.SUM and len(atom.bound) == 1]
    if not sums or not at_least(size := sums[-1].bound[0].args[0], 1):
        return None
    index, parts = fresh_index(size), []
    for monomial, c in goal.terms.items():
        own = [a for a, e in monomial if a in sums and e == 1 and a.bound[0].args == (size,)]
        if own:
            body = substitute(own[-1].args[0], {own[-1].bound[0]: index.poly})
            parts.append(term(without(monomial, own[-1]), c) * body)
        else:
            parts.append(divide(term(monomial, c), size))
    return add(parts)


def _cases(goal: Poly, known: Knowledge, doubts: list[Poly]) -> list[Fact]:
    """Facts of which one holds, and each of which simplifies something."""
    laws = equations(goal, known).values()
    others = known.without_equations()
    for law in laws:
        for instance in instances(Fact(law, NULL), goal):
            factors = zero_factors(instance.poly, others)
            if len(factors) > 1 and not any(known.signs(factor) == NULL for factor in factors):
                return [Fact(factor, NULL) for factor in factors]
    for doubt in doubts:
        for factor in zero_factors(doubt, others) if not universals(doubt) else ():
            if known.signs(factor) != NULL:
                return [Fact(factor, NONZERO), Fact(factor, NULL)]
    guards = [known.settle(fact.guard) for fact in known.facts if not fact.guard.indices]
    for poly in (goal, *laws, *guards):
        for atom in sorted(switches(poly)):
            parts = (NONZERO, NULL) if atom.kind is Kind.ZERO else (POSITIVE, NEGATIVE, NULL)
            if atom.indices <= goal.indices:
                possible = [signs for signs in parts if signs & known.signs(atom.args[0])]
                if len(possible) > 1:
                    return [Fact(atom.args[0], signs) for signs in possible]
    return []
