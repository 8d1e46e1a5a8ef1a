"""Powers, denominators and factors. Atoms count as independent variables here."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from math import gcd, lcm

from flint import fmpq, fmpq_mpoly_ctx

from derivations.prover.algebra.polynomials import (
    ONE,
    REDUCERS,
    ZERO,
    Atom,
    Exponent,
    Kind,
    Monomial,
    Number,
    Poly,
    intern,
    linear,
    merged,
    multiply,
    raised,
    term,
    without,
)
from derivations.prover.algebra.tables import remembered, spend
from derivations.prover.algebra.workspace import Undefined

# Past these, a polynomial is left unfactored: flint cannot be interrupted.
MAX_DEGREE = 40
MAX_TERMS = 400


def power(poly: Poly, exponent: int) -> Poly:
    """An integer power, with 0⁰ = 1."""
    if exponent == 1:
        return poly
    if exponent == 0:
        return ONE
    if exponent < 0 or len(poly.terms) == 1:
        c, factors = _single(poly) if len(poly.terms) == 1 else factor(poly)
        if not c:
            raise Undefined
        spend(abs(exponent) * (c.height_bits() - 1) // 8)
        return term(raised(factors, exponent), c**exponent)
    spend(exponent)
    return multiply([poly] * exponent) if poly else ZERO


def divide(top: Poly, bottom: Poly) -> Poly:
    return top * power(bottom, -1)


def base(atom: Atom) -> Poly:
    """The form that an atom of a factorisation stands for."""
    return atom.args[0] if atom.kind is Kind.GROUP else atom.poly


def _opened_group(atom: Atom, exponent: Exponent, monomial: Monomial) -> Poly | None:
    if exponent < 0:
        return None
    return term(without(monomial, atom)) * power(atom.args[0], int(exponent))


REDUCERS[Kind.GROUP] = _opened_group


def denominator(monomials: Sequence[Monomial]) -> Monomial:
    """The least formal monomial whose product with each has no negative exponent."""
    powers: dict[Atom, Exponent] = {}
    for monomial in monomials:
        for atom, exponent in monomial:
            if exponent < 0 and -exponent > powers.get(atom, 0):
                powers[atom] = -exponent
    return tuple(sorted(powers.items()))


def times_formal(poly: Poly, monomial: Monomial) -> Poly:
    """The product with a formal monomial, whose groups cancel before they are multiplied out."""
    return linear(poly, lambda own: term(merged(own, monomial)))


def numerator(poly: Poly) -> Poly:
    """The form times its denominators, which are not zero: so it vanishes where the form does."""
    below = denominator(list(poly.terms))
    return times_formal(poly, below) if below else poly


def cancelled(poly: Poly) -> Poly:
    """The form over one denominator, in lowest terms."""
    if len(poly.terms) < 2 or all(atom.kind is not Kind.GROUP for atom in poly.atoms):
        return poly
    c, factors = factor(poly)
    if not c:
        return ZERO
    above = term(tuple(pair for pair in factors if pair[1] > 0), c)
    return above * term(tuple(pair for pair in factors if pair[1] < 0))


def _single(poly: Poly) -> tuple[Number, Monomial]:
    ((monomial, c),) = poly.terms.items()
    return c, monomial


@remembered
def factor(poly: Poly) -> tuple[Number, Monomial]:
    """A rational and a formal monomial, with a `GROUP` for each factor of several terms."""
    below = denominator(list(poly.terms)) if len(poly.terms) > 1 else ()
    poly = times_formal(poly, below) if below else poly
    if not poly:
        return fmpq(0), ()
    common = _common_factor(poly)
    found = merged(common, raised(below, -1))
    if len(poly.terms) == 1:
        return _single(poly)[0], found
    if common:
        inverse = raised(common, -1)
        poly = Poly({merged(monomial, inverse): c for monomial, c in poly.terms.items()})
    total, parts = _irreducible_parts(poly)
    for part, times in parts:
        c = content(part)
        total *= c**times
        found = merged(found, ((intern(Kind.GROUP, (part.scaled(1 / c),)), times),))
    return total, found


def content(poly: Poly) -> Number:
    """The rational that leaves coprime integer coefficients, the leading one positive."""
    values = poly.terms.values()
    size = fmpq(gcd(*[int(c.p) for c in values]), lcm(*[int(c.q) for c in values]))
    return size if poly.terms[max(poly.terms)] > 0 else -size


def _common_factor(poly: Poly) -> Monomial:
    first, *others = poly.terms
    for monomial in others:
        powers = dict(monomial)
        first = tuple((atom, min(e, powers[atom])) for atom, e in first if atom in powers)
        if not first:
            break
    return first


def _irreducible_parts(poly: Poly) -> tuple[Number, list[tuple[Poly, int]]]:
    ring = Ring([poly])
    counts = Counter(atom for monomial in poly.terms for atom, _ in monomial)
    degrees = [(a, e * ring.scales[a]) for monomial in poly.terms for a, e in monomial]
    if (
        any(counts[atom] == 1 and degree == 1 for atom, degree in degrees)
        or any(degree > MAX_DEGREE for _, degree in degrees)
        or len(poly.terms) > MAX_TERMS
    ):
        return fmpq(1), [(poly, 1)]
    spend(100 + 10 * len(poly.terms) * len(counts))
    context = fmpq_mpoly_ctx.get(("x", len(counts)), "lex")
    c, parts = context.from_dict(ring.exponents(poly)).factor()
    return c, [(ring.poly(part.to_dict()), int(times)) for part, times in parts]


class Ring:
    """Forms without negative exponents as flint's polynomials, with e^(x/2) as a variable."""

    def __init__(self, polys: Sequence[Poly]) -> None:
        scales: dict[Atom, int] = {}
        for poly in polys:
            for monomial in poly.terms:
                for atom, exponent in monomial:
                    scales[atom] = lcm(scales.get(atom, 1), exponent.denominator)
        self.scales = dict(sorted(scales.items()))

    def exponents(self, poly: Poly) -> dict[tuple[int, ...], Number]:
        return {
            tuple(int(powers.get(atom, 0) * scale) for atom, scale in self.scales.items()): c
            for powers, c in zip(map(dict, poly.terms), poly.terms.values(), strict=True)
        }

    def poly(self, terms: dict[tuple[int, ...], Number]) -> Poly:
        return Poly({self._monomial(exponents): fmpq(c) for exponents, c in terms.items()})

    def _monomial(self, exponents: tuple[int, ...]) -> Monomial:
        return tuple(
            (atom, Fraction(int(e), scale) if e % scale else int(e) // scale)
            for (atom, scale), e in zip(self.scales.items(), exponents, strict=True)
            if e
        )
