"""The signs that a form can take, judged by its shape: e^x + n x² is positive."""

from collections.abc import Callable

from flint import arb

from derivations.prover.algebra.indices import at_least, is_integer_atom, least
from derivations.prover.algebra.polynomials import Atom, Kind, Monomial, Poly, rational
from derivations.prover.algebra.tables import remembered
from derivations.terms import FUNCTIONS
from numeric.precision import working_precision

# A set of signs is a mask of these bits.
NEGATIVE, NULL, POSITIVE = 1, 2, 4
NONPOSITIVE, NONZERO, NONNEGATIVE, ANY = 3, 5, 6, 7
BALL_BITS = 53
Signs = int
Oracle = Callable[[Atom], Signs]


def negated(signs: Signs) -> Signs:
    return signs & NULL | signs >> 2 | (signs & NEGATIVE) << 2


def times(left: Signs, right: Signs) -> Signs:
    signs = (left | right) & NULL
    if left & POSITIVE:
        signs |= right
    return signs | negated(right) if left & NEGATIVE else signs


def plus(left: Signs, right: Signs) -> Signs:
    either = (left | right) & NONZERO
    return ANY if either == NONZERO else either | left & right & NULL


def of_monomial(monomial: Monomial, oracle: Oracle) -> Signs:
    signs = POSITIVE
    for atom, exponent in monomial:
        own = oracle(atom)
        if exponent < 0:
            own = own & NONZERO or NONZERO
        if exponent % 2 == 0 and own & NONZERO:
            own = own & NULL | POSITIVE
        signs = times(signs, own)
    return signs


def termwise(poly: Poly, oracle: Oracle) -> Signs:
    signs = NULL
    for monomial, c in poly.terms.items():
        own = of_monomial(monomial, oracle)
        signs = plus(signs, own if c > 0 else negated(own))
        if signs == ANY:
            break
    return signs


@remembered
def evident_signs(poly: Poly) -> Signs:
    """The signs that a form can take, whatever the hypotheses on real symbols."""
    signs = termwise(poly, evident_atom_signs)
    if signs in (NEGATIVE, NULL, POSITIVE):
        return signs
    if poly.uses <= _NUMERIC:
        with working_precision(BALL_BITS):
            value = _ball(poly)
            return POSITIVE if value > 0 else NEGATIVE if value < 0 else signs
    if all(map(is_integer_atom, poly.atoms)):
        return signs & _bounded(poly) & negated(_bounded(-poly))
    return signs


def evidently_nonzero(poly: Poly) -> bool:
    return not evident_signs(poly) & NULL


def _bounded(poly: Poly) -> Signs:
    lowest = least(poly)
    return ANY if lowest is None or lowest < 0 else POSITIVE if lowest > 0 else NONNEGATIVE


@remembered
def evident_atom_signs(atom: Atom) -> Signs:
    return atom_signs(atom, evident_signs)


def atom_signs(atom: Atom, signs: Callable[[Poly], Signs]) -> Signs:
    """The signs of an atom, given those of its arguments."""
    match atom.kind:
        case Kind.INDEX:
            return POSITIVE if atom.args else ANY
        case Kind.ENTRY if atom.label.integer:
            return _bounded(atom.poly) & negated(_bounded(-atom.poly))
        case Kind.PI | Kind.EXP | Kind.SAMPLES:
            return POSITIVE
        case Kind.GROUP | Kind.SIGN:
            return signs(atom.args[0])
        case Kind.ROOT:
            return POSITIVE | signs(atom.args[0]) & NULL
        case Kind.ZERO:
            return NONNEGATIVE
        case Kind.PARITY:
            return NONZERO
        case Kind.LOG if not signs(atom.args[0]) & NEGATIVE:
            return signs(atom.args[0] - 1)
        case Kind.RGAMMA if signs(atom.args[0]) == POSITIVE:
            return POSITIVE
        case Kind.FUNCTION if FUNCTIONS[atom.label].odd:
            return signs(atom.args[0])
        case Kind.SUM:
            own = signs(atom.args[0])
            filled = all(at_least(index.args[0], 1) for index in atom.bound)
            return plus(own, own) | (0 if filled else NULL)
        case Kind.PRODUCT:
            own = signs(atom.args[0])
            return own | POSITIVE
    return ANY


_BALLS = {
    Kind.PI: arb.pi,
    Kind.GROUP: lambda x: x,
    Kind.EXP: arb.exp,
    Kind.LOG: lambda x: abs(x).log(),
    Kind.ROOT: abs,
    Kind.SIN: arb.sin,
    Kind.COS: arb.cos,
    Kind.RGAMMA: arb.rgamma,
}
_NUMERIC = frozenset(_BALLS)


def _ball(poly: Poly) -> arb:
    """An interval that holds the value of a form without symbols."""
    total = arb(0)
    for monomial, c in poly.terms.items():
        value = arb(c)
        for atom, exponent in monomial:
            value *= _BALLS[atom.kind](*map(_ball, atom.args)) ** arb(rational(exponent))
        total += value
    return total
