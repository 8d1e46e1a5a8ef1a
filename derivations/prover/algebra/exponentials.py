"""Exponentials, logarithms and roots. The last two are those of |p|, so products always split."""

from math import floor

from flint import fmpz

from derivations.prover.algebra.indices import is_integral
from derivations.prover.algebra.mapping import BUILDERS, opened
from derivations.prover.algebra.piecewise import delta, sign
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
    add,
    as_exponent,
    constant,
    intern,
    multiply,
    raised,
    rational,
    term,
    without,
)
from derivations.prover.algebra.quotients import base, cancelled, factor, power
from derivations.prover.algebra.signs import NEGATIVE, POSITIVE, evident_signs
from derivations.prover.algebra.tables import remembered, spend
from derivations.prover.algebra.workspace import Undefined, require
from derivations.terms import Unsupported

MAX_FACTORED_BITS = 64


def exp(poly: Poly) -> Poly:
    """exp(a + b) = exp a exp b, and exp(c log|p|) = |p|^c for a rational c."""
    return multiply(_exp(m, as_exponent(c)) for m, c in cancelled(poly).terms.items())


def _exp(monomial: Monomial, exponent: Exponent) -> Poly:
    argument = term(monomial)
    atom = argument.atom
    if atom and atom.kind is Kind.LOG:
        return root(atom.args[0], exponent)
    if atom and atom.kind is Kind.SUM and len(atom.bound) == 1:
        summand = atom.args[0].atom
        if summand and summand.kind is Kind.LOG:
            indices, (body,) = opened(atom)
            return root(BUILDERS[Kind.PRODUCT](indices, None, _exp_of_log(body)), exponent)
    return term(((intern(Kind.EXP, (argument,)), exponent),))


def _exp_of_log(logarithm: Poly) -> Poly:
    """A form with the absolute value of exp(logarithm)."""
    atom = logarithm.atom
    return atom.args[0] if atom and atom.kind is Kind.LOG else exp(logarithm)


@remembered
def log(poly: Poly) -> Poly:
    """log|ab| = log|a| + log|b|."""
    c, factors = factor(poly)
    if not c:
        raise Undefined
    primes = [intern(Kind.LOG, (prime,)).poly.scaled(times) for prime, times in _primes(c)]
    return add(primes + [_factor_log(atom).scaled(rational(e)) for atom, e in factors])


def _factor_log(atom: Atom) -> Poly:
    match atom.kind:
        case Kind.EXP:
            return atom.args[0]
        case Kind.ROOT:
            return log(atom.args[0])
        case Kind.SIGN | Kind.PARITY:
            return ZERO
        case Kind.PRODUCT:
            indices, (body,) = opened(atom)
            return BUILDERS[Kind.SUM](indices, None, log(body))
    return intern(Kind.LOG, (base(atom),)).poly


def _primes(value: Number) -> list[tuple[Poly, int]]:
    found = []
    for part, side in ((abs(value.p), 1), (value.q, -1)):
        small = part.bit_length() <= MAX_FACTORED_BITS
        spend(part.bit_length() ** 2 // 16 if small else 1)
        primes = fmpz(part).factor() if small else [(part, 1)]
        found += [(constant(prime), side * int(times)) for prime, times in primes]
    return found


@remembered
def root(poly: Poly, exponent: Exponent) -> Poly:
    """|p|^c for a rational c: |ab|^c = |a|^c |b|^c."""
    c, factors = factor(poly)
    if not c:
        return power(ZERO, 1 if exponent > 0 else -1)
    primes = tuple((intern(Kind.ROOT, (prime,)), times) for prime, times in _primes(c))
    parts = [term((pair,)) for pair in raised(primes, exponent)]
    return multiply(parts + [_factor_root(*pair) for pair in raised(factors, exponent)])


def _factor_root(atom: Atom, exponent: Exponent) -> Poly:
    match atom.kind:
        case Kind.EXP | Kind.ROOT:
            return term(((atom, exponent),))
        case Kind.SIGN:
            return atom.poly * atom.poly
        case Kind.ZERO:
            return atom.poly
        case Kind.PARITY:
            return ONE
    return term(((intern(Kind.ROOT, (base(atom),)), exponent),))


def _reduced_root(atom: Atom, exponent: Exponent, monomial: Monomial) -> Poly | None:
    """|p|^(k + c) = (p sign p)^k |p|^c."""
    if 0 < exponent < 1:
        return None
    whole, (poly,) = floor(exponent), atom.args
    part = term(((atom, exponent - whole),)) if exponent != whole else ONE
    size = power(poly, whole) if whole % 2 == 0 else power(poly, whole) * sign(poly)
    return term(without(monomial, atom)) * part * size


def general_power(poly: Poly, exponent: Poly, signed: bool) -> Poly:
    """p^q = exp(q log|p|) sign(p)^q, which requires p ≠ 0. Unless `signed`, p is not negative."""
    value = exponent.value
    if value is not None:
        return power(poly, int(value)) if value.q == 1 else root(poly, as_exponent(value))
    if not poly:
        return delta(exponent)
    require(poly)
    size = exp(exponent * log(poly))
    return size * parity(poly, exponent) if signed else size


def parity(poly: Poly, exponent: Poly) -> Poly:
    """sign(p)^q for an integer q and p ≠ 0."""
    if evident_signs(poly) == POSITIVE:
        return ONE
    if not is_integral(exponent):
        raise Unsupported("a power of a base that may be negative needs an integer exponent")
    c, factors = factor(poly)
    if not c:
        raise Undefined
    bases = [-ONE] * (c < 0) + [base(atom) for atom, e in factors if e % 2]
    odd = [monomial for monomial, times in exponent.terms.items() if times.p % 2]
    return multiply(_factor_parity(part, monomial) for part in bases for monomial in odd)


def _factor_parity(poly: Poly, monomial: Monomial) -> Poly:
    signs, atom = evident_signs(poly), poly.atom
    if signs == POSITIVE or not monomial:
        return sign(poly)
    if atom and atom.kind is Kind.ROOT:
        return ONE
    if atom and atom.kind in (Kind.SIGN, Kind.PARITY):
        return parity(atom.args[0], multiply([term(monomial), *atom.args[1:]]))
    exponent = term(tuple((other, 1) for other, _ in monomial))  # k² and k are odd together
    return intern(Kind.PARITY, (-ONE if signs == NEGATIVE else poly, exponent)).poly


def _reduced_parity(atom: Atom, exponent: Exponent, monomial: Monomial) -> Poly | None:
    if exponent == 1:
        return None
    return term(without(monomial, atom)) * (atom.poly if exponent % 2 else ONE)


REDUCERS[Kind.ROOT] = _reduced_root
REDUCERS[Kind.PARITY] = _reduced_parity
BUILDERS[Kind.EXP] = lambda exponent, poly: exp(poly.scaled(rational(exponent)))
BUILDERS[Kind.ROOT] = lambda exponent, poly: root(poly, exponent)
BUILDERS[Kind.LOG] = lambda _, poly: log(poly)
BUILDERS[Kind.PARITY] = lambda _, poly, exponent: parity(poly, exponent)
