"""Rules that treat atoms as numbers: factors, cases, roots, squares and bounds."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import accumulate, pairwise, permutations, product
from math import comb, prod

from flint import arb, fmpq, fmpq_poly

from derivations.prover.algebra.piecewise import switches
from derivations.prover.algebra.polynomials import (
    ONE,
    ZERO,
    Atom,
    Kind,
    Poly,
    add,
    coefficients,
    constant,
    multiply,
    term,
)
from derivations.prover.algebra.quotients import base, factor, power
from derivations.prover.algebra.signs import (
    ANY,
    BALL_BITS,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    NULL,
    POSITIVE,
)
from derivations.prover.algebra.tables import spend
from derivations.prover.inequalities.goals import Goal, Ways, inequalities
from numeric.precision import working_precision

MAX_DEGREE = 12
_SPECIAL = (Kind.ROOT, Kind.SIGN, Kind.ZERO, Kind.PARITY, Kind.GROUP)


def by_cases(goal: Goal) -> Ways:
    """|p| is p where p ≥ 0, and −p where p ≤ 0."""
    for atom in sorted(switches(goal.poly)):
        if atom.indices <= goal.poly.indices:
            cases = (NONNEGATIVE, NONPOSITIVE) if atom.kind is Kind.SIGN else (NONZERO, NULL)
            yield [goal.assuming(atom.args[0], signs) for signs in cases]
            return


def by_zero(goal: Goal) -> Ways:
    """A strict inequality may hold for one reason at x = 0, and for another elsewhere."""
    atoms = goal.poly.atoms
    for atom in atoms if goal.strict and len(atoms) <= 3 else ():
        if atom.kind is Kind.ENTRY and goal.signs(atom.poly) & NULL:
            yield [goal.assuming(atom.poly, signs) for signs in (NONZERO, NULL)]


def _open_factors(goal: Goal) -> tuple[int, list[tuple[Poly, int]], bool]:
    """The sign of the factors that have an evident one, the other factors with their exponents,
    and whether any factor was dropped."""
    c, factors = factor(goal.poly)
    side, found = 1 if c > 0 else -1, []
    for atom, exponent in factors:
        signs = goal.signs(base(atom)) & (NONZERO if exponent < 0 else ANY)
        odd = exponent % 2 != 0 and atom.kind not in (Kind.EXP, Kind.ROOT)
        if (goal.strict and signs & NULL) or (odd and signs & NONZERO == NONZERO):
            found.append((base(atom), int(exponent) if atom.kind is not Kind.ROOT else 1))
        elif odd and signs & NEGATIVE:
            side = -side
    return side, found, len(found) < len(factors)


def without_evident_factors(goal: Goal) -> Ways:
    """Factors and denominators of known sign cancel."""
    side, factors, dropped = _open_factors(goal)
    if dropped:
        parts = (power(poly, 2 - exponent % 2) for poly, exponent in factors)
        yield [goal.to(multiply(parts).scaled(side))]


def by_factors(goal: Goal) -> Ways:
    """Each factor keeps its sign, or the first changes sign just where the rest does."""
    side, factors, _ = _open_factors(goal)
    if not factors or len(factors) > 3 or (len(factors) == 1 and factors[0][1] == 1):
        return
    for signs in product((1, -1), repeat=len(factors)):
        if side * prod(s for s, (_, e) in zip(signs, factors, strict=True) if e % 2) > 0:
            yield [
                Goal(poly.scaled(s), goal.known, goal.strict and e > 0)
                for s, (poly, e) in zip(signs, factors, strict=True)
            ]
    if not goal.strict and len(factors) > 1:
        first, *others = sorted((poly for poly, _ in factors), key=lambda p: len(p.uses))
        rest = multiply(others).scaled(side)
        yield [goal.assuming(first, POSITIVE).to(rest), goal.assuming(first, NEGATIVE).to(-rest)]


def by_powers(goal: Goal) -> Ways:
    """a + r ≥ 0 if a ≥ 0 and a² ≥ r², or if r ≥ 0 and r² ≥ a². That removes a square root from r,
    or a sine; a cube root takes cubes."""
    for atom in reversed(goal.poly.atoms):
        parts = (
            coefficients(goal.poly, atom) if atom.kind in (Kind.ROOT, Kind.SIN, Kind.COS) else {}
        )
        rest = parts.pop(0, ZERO)
        degree = max(2, next(iter(parts)).denominator) if len(parts) == 1 else 0
        if 0 < degree <= 4:
            root = goal.poly - rest
            if goal.signs(root) & NEGATIVE:
                yield [goal.weak(rest), goal.to(power(rest, degree) - power(-root, degree))]
            else:
                yield [goal.to(power(root, degree) - power(-rest, degree))]


def _polynomials(poly: Poly) -> Iterator[tuple[Atom, Poly, list[Poly]]]:
    """The form as a polynomial in an atom or in a power of it: that power, and the coefficients."""
    for atom in reversed(poly.atoms):
        parts = coefficients(poly, atom)
        if atom.kind in _SPECIAL or min(parts) < 0:
            continue
        least = min(exponent for exponent in parts if exponent)
        for step in dict.fromkeys(
            [1, least] if atom.kind is not Kind.EXP else [least, Fraction(least, 2), 1]
        ):
            if all(e % step == 0 for e in parts) and max(parts) <= MAX_DEGREE * step:
                powers = range(int(max(parts) / step) + 1)
                yield atom, term(((atom, step),)), [parts.get(k * step, ZERO) for k in powers]


def by_discriminant(goal: Goal) -> Ways:
    """ax² + bx + c ≥ 0 if a ≥ 0, c ≥ 0 and 4ac ≥ b²; and if a > 0, the last is enough."""
    for _, _, parts in _polynomials(goal.poly):
        if len(parts) == 3:
            c, b, a = parts
            signs = goal.signs(a)
            if not signs & POSITIVE:
                continue
            gap = goal.to((a * c).scaled(4) - b * b)
            yield [gap] if signs == POSITIVE else [goal.weak(a), goal.weak(c), gap]
            if signs != POSITIVE and not b:
                yield [goal.weak(a), goal.to(c)]


def _bounds(goal: Goal, atom: Atom, x: Poly) -> Iterator[tuple[int, Poly, bool]]:
    """Bounds on x: 1 for a lower one or −1, the bound, and whether it is strict."""
    if atom.kind in (Kind.SIN, Kind.COS) and x == atom.poly:
        yield from ((1, -ONE, False), (-1, ONE, False))
    if atom.kind is Kind.EXP and (signs := goal.signs(atom.args[0])) & NONZERO != NONZERO:
        yield (-1 if signs & NEGATIVE else 1), ONE, not signs & NULL
    (monomial,) = x.terms
    for fact, strict in inequalities(goal):
        if (c := fact.terms.get(monomial)) and atom not in (bound := x - fact.scaled(1 / c)).atoms:
            yield (1 if c > 0 else -1), bound, strict
    if not (signs := goal.signs(x)) & NEGATIVE:
        yield 1, ZERO, not signs & NULL


def _shifted(parts: list[Poly], origin: Poly, unit: Poly) -> list[Poly]:
    """The coefficients in s, where x = origin + unit · s."""
    return [
        power(unit, k)
        * add((c * power(origin, j - k)).scaled(comb(j, k)) for j, c in enumerate(parts) if j >= k)
        for k in range(len(parts))
    ]


def by_bounds(goal: Goal) -> Ways:
    """A polynomial is not negative for x ≥ l if no coefficient of (x − l)^k is, nor for l ≤ x ≤ u
    if no coefficient in Bernstein's basis is."""
    for atom, x, parts in _polynomials(goal.poly):
        bounds = list(dict.fromkeys(_bounds(goal, atom, x)))
        for side, bound, strict in bounds:
            taylor = _shifted(parts, bound, constant(side))
            # For a strict goal, one term must be positive.
            for k in range(len(taylor) if goal.strict and strict else 1):
                if taylor[k] or not goal.strict:
                    yield [goal.to(c) if j == k else goal.weak(c) for j, c in enumerate(taylor)]
        for (side, low, _), (other, high, _) in product(bounds, bounds):
            if (side, other) == (1, -1):
                taylor, degree = _shifted(parts, low, high - low), len(parts) - 1
                scaled = [c.scaled(fmpq(1, comb(degree, j))) for j, c in enumerate(taylor)]
                yield [
                    goal.to(add(scaled[j].scaled(comb(k, j)) for j in range(k + 1)))
                    for k in range(degree + 1)
                ]


def by_real_roots(goal: Goal) -> Ways:
    """A polynomial in one atom is positive if the atom avoids the intervals where it is not."""
    for _, x, parts in _polynomials(goal.poly):
        values = [part.value for part in parts]
        if len(parts) > 2 and None not in values:
            spend(100 * len(parts))
            poly = fmpq_poly(values)
            with working_precision(BALL_BITS):
                roots = sorted(_enclosure(z.real) for z, _ in poly.complex_roots() if z.imag == 0)
            if any(left[1] >= right[0] for left, right in pairwise(roots)):
                continue
            ends = [None, *(end for root in roots for end in root), None]
            if not roots and poly(0) > 0:
                yield []
            for low, high in zip(ends[::2], ends[1::2], strict=True) if roots else ():
                if poly(low if low is not None else high) > 0:
                    gaps = [x - constant(low)] if low is not None else []
                    gaps += [constant(high) - x] if high is not None else []
                    if not any(goal.signs(gap) & NEGATIVE for gap in gaps):
                        yield []


def _enclosure(ball: arb) -> tuple[fmpq, fmpq]:
    """Rationals strictly below and above."""
    scale = 2**20
    below, above = (ball * scale).lower().fmpq().floor(), (ball * scale).upper().fmpq().ceil()
    return fmpq(below - 1, scale), fmpq(above + 1, scale)


def by_a_fact(goal: Goal) -> Ways:
    """p ≥ 0 if p − cg ≥ 0 for a fact g ≥ 0 and a number c > 0, chosen to cancel a term."""
    for fact, strict in inequalities(goal):
        if len(fact.terms) > 1:
            shared = (goal.poly.terms[m] / c for m, c in fact.terms.items() if m in goal.poly.terms)
            for c in dict.fromkeys(c for c in shared if c > 0):
                yield [Goal(goal.poly - fact.scaled(c), goal.known, goal.strict and not strict)]


def by_order(goal: Goal) -> Ways:
    """Of three symbols that are not negative, as in the inequality of the means, try each order."""
    atoms = goal.poly.atoms
    if goal.strict or len(atoms) != 3 or any(atom.kind is not Kind.ENTRY for atom in atoms):
        return
    if any(goal.signs(atom.poly) & NEGATIVE for atom in atoms):
        return
    if not all(0 < e <= MAX_DEGREE for monomial in goal.poly.terms for _, e in monomial):
        return
    for order in permutations(atoms):
        # With a ≤ b ≤ c, the atoms stand for the gaps a, b − a and c − b.
        values = dict(zip(order, accumulate(atom.poly for atom in order), strict=True))
        gaps = add(
            multiply(power(values[x], int(e)) for x, e in monomial).scaled(c)
            for monomial, c in goal.poly.terms.items()
        )
        if any(c < 0 for c in gaps.terms.values()):
            return
    yield []
