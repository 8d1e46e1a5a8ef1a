"""The test for zero. Some rewritings need to see the whole form, so they wait until here."""

from collections import defaultdict
from collections.abc import Iterator
from math import lcm

from flint import fmpq

from derivations.prover.algebra.exponentials import exp
from derivations.prover.algebra.functions import named, reciprocal_gamma, rising
from derivations.prover.algebra.indices import fresh_index
from derivations.prover.algebra.mapping import opened, replaced, substitute, with_atoms
from derivations.prover.algebra.polynomials import (
    ONE,
    Atom,
    Exponent,
    Kind,
    Monomial,
    Poly,
    add,
    constant,
    linear,
    raised,
    rational,
    term,
    within,
)
from derivations.prover.algebra.quotients import (
    denominator,
    factor,
    numerator,
    power,
    times_formal,
)
from derivations.prover.algebra.ranges import MAX_END_TERMS
from derivations.prover.algebra.sums import summation
from derivations.prover.algebra.trigonometry import MAX_MULTIPLE, multiple, unit_point

MAX_SPREAD = 4  # indices of one sum that get a denominator each


def is_zero(poly: Poly) -> bool:
    """True only if the form vanishes wherever it is defined."""
    poly = numerator(poly)
    for align in (_same_angles, _same_gammas, _same_exponents, _same_summands):
        if not poly:
            break
        aligned = align(poly)
        poly = poly if aligned is poly else numerator(aligned)
    return not poly


def _same_angles(poly: Poly) -> Poly:
    """Write the sine of x with those of x/2, if the latter occur."""
    kinds = {Kind.SIN, Kind.COS}
    if kinds.isdisjoint(poly.uses):
        return poly
    parts = {_parts(atom) for atom in within(poly) if atom.kind in kinds}
    finest = lcm(*parts)
    if len(parts) < 2 or finest > MAX_MULTIPLE:
        return poly

    def finer(atom: Atom) -> Poly | None:
        if atom.kind not in kinds or (times := finest // _parts(atom)) < 2:
            return None
        point = multiple(unit_point(atom.args[0].scaled(fmpq(1, times))), times)
        return point[atom.kind is Kind.SIN]

    return with_atoms(poly, kinds, finer)


def _parts(atom: Atom) -> int:
    return lcm(*(int(c.q) for c in atom.args[0].terms.values()))


def _same_gammas(poly: Poly) -> Poly:
    """1/Γ(p) = p/Γ(p + 1) and ψ(p) = ψ(p + 1) − 1/p, up to the highest argument that occurs."""
    kinds = {Kind.RGAMMA, Kind.FUNCTION}
    if kinds.isdisjoint(poly.uses):
        return poly

    def is_gamma(atom: Atom) -> bool:
        return atom.kind is Kind.RGAMMA or atom.label == "digamma"

    def family(atom: Atom) -> Poly | None:
        return None if atom.indices else atom.args[0] - constant(atom.args[0].offset)

    tops: dict[Poly | None, int] = {}
    for atom in filter(is_gamma, within(poly)):
        level = int(atom.args[0].offset.floor())
        tops[family(atom)] = max(level, tops.get(family(atom), level))

    def higher(atom: Atom) -> Poly | None:
        if not is_gamma(atom) or family(atom) not in tops:
            return None
        steps = tops[family(atom)] - int(atom.args[0].offset.floor())
        if not 0 < steps <= MAX_END_TERMS:
            return None
        (x,) = atom.args
        if atom.kind is Kind.RGAMMA:
            return rising(x, steps) * reciprocal_gamma(x + steps)
        return named("digamma", x + steps) - add(power(x + k, -1) for k in range(steps))

    return with_atoms(poly, kinds, higher)


def _over(poly: Poly, below: Monomial) -> Poly:
    """The same form with the denominator `below` in each term, and nothing cancelled."""
    return times_formal(poly, below) * term(raised(below, -1))


def _groups(monomial: Monomial) -> Monomial:
    return tuple(pair for pair in monomial if pair[0].kind in (Kind.GROUP, Kind.SIN))


def _same_exponents(poly: Poly) -> Poly:
    """Bring the exponent of each term to lowest terms as a whole."""
    if Kind.GROUP not in poly.uses or Kind.EXP not in poly.uses:
        return poly

    def whole(monomial: Monomial) -> Poly:
        powers = [(a, e) for a, e in monomial if a.kind is Kind.EXP]
        if all(other.kind is not Kind.GROUP for a, _ in powers for other in a.args[0].atoms):
            return term(monomial)
        exponent = add(a.args[0].scaled(rational(e)) for a, e in powers)
        return term(tuple(pair for pair in monomial if pair not in powers)) * exp(exponent)

    if all(a.kind is not Kind.EXP or Kind.GROUP not in a.uses for a in poly.atoms):
        return poly
    # Dividing by one term's exponentials leaves exponents that are zero if two terms match.
    first = next(iter(poly.terms))
    unit = raised(tuple(pair for pair in first if pair[0].kind is Kind.EXP), -1)
    return linear(times_formal(poly, unit), whole)


def _same_summands(poly: Poly) -> Poly:
    """Give all sums over one range the same denominator, and write n as the sum of D(i)/D(i)."""
    sums = [atom for atom in poly.atoms if atom.kind is Kind.SUM]
    models: dict[Poly, Atom] = {}
    found: dict[Poly, list[Monomial]] = defaultdict(list)
    for atom in sums:
        for index, part in _denominators(atom, poly):
            model = models.setdefault(index.args[0], fresh_index(index.args[0]))
            found[index.args[0]] += substitute(part, {index: model.poly}).terms
    ranges = ([index.args[0] in found for index in atom.bound] for atom in sums)
    if not found or max(map(sum, ranges)) > MAX_SPREAD:
        return poly

    def spread(indices: tuple[Atom, ...], body: Poly) -> Poly:
        for index in indices:
            if (size := index.args[0]) in found:
                common = term(raised(denominator(found[size]), -1))
                _, below = factor(substitute(common, {models[size]: index.poly}))
                body = _over(body, raised(below, -1))
        return summation(indices, body)

    def image(atom: Atom, exponent: Exponent) -> Poly | None:
        if atom.kind is Kind.SUM and exponent > 0:
            indices, (body,) = opened(atom)
            return power(spread(indices, body), int(exponent))
        if atom.poly in found and exponent > 0:
            return power(spread((fresh_index(atom.poly),), ONE), int(exponent))
        return None

    return replaced(poly, image)


def _denominators(atom: Atom, whole: Poly) -> Iterator[tuple[Atom, Poly]]:
    """The factors 1/D(i) of a sum that depend on one of its indices alone. As the sum exists,
    D is not zero anywhere in that range."""
    ((monomial, _),) = atom.args[0].terms.items()
    for index in atom.bound:
        below = tuple(
            (part, exponent)
            for part, exponent in _groups(monomial)
            if exponent < 0 and part.indices.intersection(atom.bound) == {index}
        )
        if below and not index.args[0].indices:
            yield index, term(below)
