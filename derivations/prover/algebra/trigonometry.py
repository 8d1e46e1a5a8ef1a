"""Sines and cosines of single terms, with sin² = 1 − cos²."""

from fractions import Fraction

from flint import fmpq

from derivations.prover.algebra.exponentials import parity, root
from derivations.prover.algebra.indices import is_integral
from derivations.prover.algebra.mapping import BUILDERS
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
    constant,
    intern,
    merged,
    term,
)
from derivations.prover.algebra.quotients import cancelled
from derivations.prover.algebra.tables import remembered

MAX_MULTIPLE = 12
ANGLES = ("arcsin", "arctan")  # the primitive functions that the rules of the circle undo
_SQRT = Fraction(1, 2)
Point = tuple[Poly, Poly]  # a cosine and a sine


def pi() -> Poly:
    return intern(Kind.PI).poly


@remembered
def circle(angle: Poly) -> Point:
    """The cosine and the sine, by the addition formulas."""
    point = ONE, ZERO
    for monomial, c in cancelled(angle).terms.items():
        point = _turned(point, _single(monomial, c))
    return point


def _turned(left: Point, right: Point) -> Point:
    return left[0] * right[0] - left[1] * right[1], left[1] * right[0] + left[0] * right[1]


def multiple(point: Point, times: int) -> Point:
    result = ONE, ZERO
    for _ in range(abs(times)):
        result = _turned(result, point)
    return result[0], result[1] if times > 0 else -result[1]


def _single(monomial: Monomial, c: Number) -> Point:
    if term(monomial) == pi():
        if (12 * c).q == 1:
            two, six = root(constant(2), _SQRT), root(constant(6), _SQRT)
            twelfth = (six + two).scaled(fmpq(1, 4)), (six - two).scaled(fmpq(1, 4))
            return multiple(twelfth, int(12 * c) % 24)
    elif is_integral(turns := term(merged(monomial, ((intern(Kind.PI), -1),)), c)):
        return parity(-ONE, turns), ZERO
    times = int(c.p) if abs(c.p) <= MAX_MULTIPLE else 1 if c > 0 else -1
    return multiple(unit_point(term(monomial, c / times)), times)


def unit_point(angle: Poly) -> Point:
    atom = angle.atom
    if atom and atom.kind is Kind.FUNCTION:
        (x,) = atom.args
        if atom.label == "arcsin":
            return root(ONE - x * x, _SQRT), x
        if atom.label == "arctan":
            cosine = root(ONE + x * x, -_SQRT)
            return cosine, x * cosine
    return intern(Kind.COS, (angle,)).poly, intern(Kind.SIN, (angle,)).poly


def _reduced_sine(atom: Atom, exponent: Exponent, monomial: Monomial) -> Poly | None:
    if exponent < 2:
        return None
    cosine = intern(Kind.COS, atom.args).poly
    return term(merged(monomial, ((atom, -2),))) * (ONE - cosine * cosine)


REDUCERS[Kind.SIN] = _reduced_sine
BUILDERS[Kind.COS] = lambda _, angle: circle(angle)[0]
BUILDERS[Kind.SIN] = lambda _, angle: circle(angle)[1]
