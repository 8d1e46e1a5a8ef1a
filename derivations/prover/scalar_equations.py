"""Whether a goal follows from equations between scalars, with every atom taken as an unknown."""

from functools import partial

from flint import fmpz_mpoly, fmpz_mpoly_ctx, fmpz_mpoly_vec

from derivations.prover.algebra.indices import universals
from derivations.prover.algebra.mapping import with_value
from derivations.prover.algebra.polynomials import Atom, Kind, Poly, multiply
from derivations.prover.algebra.quotients import Ring, base, content, factor, numerator
from derivations.prover.algebra.signs import NULL
from derivations.prover.algebra.tables import spend
from derivations.prover.algebra.workspace import Undefined
from derivations.prover.algebra.zero_test import is_zero
from derivations.prover.elimination import equations, isolated, zero_factors
from derivations.prover.facts import Fact, changed, instances
from derivations.prover.knowledge import Knowledge, equates_products

# Flint cannot be interrupted, so it gets only small systems and stops at these sizes.
MAX_UNKNOWNS = 24
MAX_EQUATIONS = 16
MAX_MATRIX_EQUATIONS = 3  # more are left to the completion of words
BASIS_LIMITS = (24, 120, 256)  # polynomials, terms in one, bits of a coefficient
_SOLVABLE = (Kind.ENTRY, Kind.SUM, Kind.CALL, Kind.PRODUCT, Kind.DET, Kind.INVERSE)


def follows(goal: Poly, known: Knowledge) -> bool:
    if is_zero(goal := known.settle(numerator(goal))):
        return True
    ground = _ground(goal, known)
    return bool(ground) and (_by_solving(goal, ground, known) or _by_basis(goal, ground, known))


def _ground(goal: Poly, known: Knowledge) -> list[Poly]:
    """The equations, those for all indices at the places that the goal mentions."""
    general = [Fact(poly, NULL) for poly in equations(goal, known).values()]
    if sum(map(equates_products, general)) > MAX_MATRIX_EQUATIONS:
        general = [fact for fact in general if not equates_products(fact)]
    found = (new.poly for fact in general for new in instances(fact, goal))
    return [numerator(poly) for poly in dict.fromkeys(found) if poly and not universals(poly)]


def _by_solving(goal: Poly, ground: list[Poly], known: Knowledge) -> bool:
    """Solve the equations one after another, for sums and function values too."""
    known = known.without_equations()
    while found := next(filter(None, (_solved(poly, known) for poly in ground)), None):
        used, atom, value = found
        change = partial(with_value, atom=atom, value=value)
        known = Knowledge(changed(known.facts, change))
        try:
            goal = known.settle(change(goal))
            ground = [multiply(zero_factors(change(p), known)) for p in ground if p is not used]
        except Undefined:
            return False
        if is_zero(goal):
            return True
    return False


def _solved(poly: Poly, known: Knowledge) -> tuple[Poly, Atom, Poly] | None:
    for atom in sorted(poly.atoms, key=lambda atom: (atom.height, atom), reverse=True):
        if atom.kind in _SOLVABLE and not (atom.kind is Kind.ENTRY and atom.label.integer):
            value = isolated(poly, atom, known)
            if value is not None:
                return poly, atom, value
    return None


def _by_basis(goal: Poly, ground: list[Poly], known: Knowledge) -> bool:
    """The goal times nonzero forms, or a power of that, is a combination of the equations."""
    goal = numerator(goal)
    mentioned = {atom for poly in ground for atom in poly.atoms}
    if len(ground) > MAX_EQUATIONS or mentioned.isdisjoint(goal.atoms):
        return False
    nonzero = {
        base(atom): None
        for fact in known.unguarded
        if not fact.signs & NULL and not universals(fact.poly)
        for atom, _ in factor(fact.poly)[1]
        if mentioned.issuperset(base(atom).atoms)
    }
    nonzero |= {atom.poly: None for atom in sorted(mentioned) if known.is_nonzero(atom.poly)}
    ring = Ring([goal, *ground, *nonzero])
    if len(mentioned) > MAX_UNKNOWNS or any(len(p.terms) > BASIS_LIMITS[1] for p in ground):
        return False
    if any(e * ring.scales[a] > 12 for p in (goal, *ground) for m in p.terms for a, e in m):
        return False
    spend(200 * len(ground) * len(ring.scales) + 20 * len(goal.terms))
    context = fmpz_mpoly_ctx.get(("x", len(ring.scales)), "degrevlex")

    def converted(poly: Poly) -> fmpz_mpoly:
        whole = ring.exponents(poly.scaled(1 / content(poly)))
        return context.from_dict({exponents: c.p for exponents, c in whole.items()})

    basis, _ = fmpz_mpoly_vec(list(map(converted, ground)), context).buchberger_naive(BASIS_LIMITS)
    rest = converted(goal).reduction_primitive_part(basis)
    for multiplier in [*map(converted, nonzero)] * 2 + [rest]:
        if rest.is_zero() or len(rest) > 10 * BASIS_LIMITS[1]:
            break
        spend(10 * len(rest) * len(multiplier))
        rest = (rest * multiplier).reduction_primitive_part(basis)
    return bool(rest.is_zero())
