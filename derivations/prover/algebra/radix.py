"""Division with remainder of integer forms in indices, by a size."""

from derivations.prover.algebra.indices import at_least, is_integral
from derivations.prover.algebra.mapping import substitute
from derivations.prover.algebra.polynomials import (
    ONE,
    Poly,
    add,
    coefficients,
    constant,
)
from derivations.prover.algebra.quotients import cancelled, divide


def exact_quotient(size: Poly, divisor: Poly) -> Poly | None:
    """The quotient, if it is an integer by its form."""
    quotient = cancelled(divide(size, divisor))
    return quotient if is_integral(quotient) else None


def _bounds(poly: Poly) -> tuple[Poly, Poly] | None:
    """The least and the greatest value of a form that is linear in indices."""
    low = high = poly
    for index in sorted(poly.indices):
        parts = coefficients(poly, index)
        slope = parts.get(1)
        if not index.args or index.args[0].indices or not slope or slope.indices:
            return None
        if set(parts) - {0, 1} or index in parts.get(0, ONE).indices:
            return None
        ends = [ONE, index.args[0]]
        if not at_least(slope, 0):
            ends = ends[::-1] if at_least(-slope, 0) else []
        if not ends:
            return None
        low, high = substitute(low, {index: ends[0]}), substitute(high, {index: ends[1]})
    return low, high


def _divided(poly: Poly, divisor: Poly) -> tuple[Poly, Poly]:
    """Q and R with poly = divisor · Q + R, where each index counts from 0 and goes into one."""
    quotients = []
    for index in sorted(poly.indices):
        slope = coefficients(poly, index).get(1)
        if slope and (quotient := exact_quotient(slope, divisor)):
            quotients.append(quotient * (index.poly - 1))
    start = substitute(poly, dict.fromkeys(poly.indices, ONE))
    for monomial, c in start.terms.items():
        if not monomial and divisor.value is not None and c.q == 1:
            quotients.append(constant(int(c) // int(divisor.offset)))
        elif quotient := exact_quotient(Poly({monomial: c}), divisor):
            quotients.append(quotient)
    whole = add(quotients)
    return whole, poly - divisor * whole


def with_remainder(poly: Poly, divisor: Poly) -> tuple[Poly, Poly] | None:
    """Integers Q and R with poly = divisor · Q + R and 0 ≤ R < divisor."""
    if not is_integral(poly) or not _bounds(poly):
        return None
    whole, rest = _divided(poly, divisor)
    bounds = _bounds(rest)
    fits = bounds and at_least(bounds[0], 0) and at_least(divisor - bounds[1], 1)
    return (whole, rest) if fits else None


def vanishing_parts(poly: Poly) -> tuple[Poly, Poly] | None:
    """Integers Q and R that are both 0 just where the form is: it is pQ + R with |R| < p."""
    if len(poly.indices) < 2 or not is_integral(poly):
        return None
    for index in sorted(poly.indices):
        slope = coefficients(poly, index).get(1)
        if slope and slope.value not in (1, -1) and _bounds(poly):
            divisor = slope if at_least(slope, 1) else -slope
            whole, rest = _divided(poly, divisor)
            bounds = _bounds(rest) if whole and rest and at_least(divisor, 1) else None
            if bounds and at_least(divisor + bounds[0], 1) and at_least(divisor - bounds[1], 1):
                return whole, rest
    return None
