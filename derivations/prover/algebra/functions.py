"""Entries, unnamed functions, and the named ones that have few rules of their own."""

from fractions import Fraction
from typing import NamedTuple

from flint import fmpq

from derivations.prover.algebra.exponentials import root
from derivations.prover.algebra.indices import is_integral
from derivations.prover.algebra.mapping import BUILDERS
from derivations.prover.algebra.polynomials import (
    ONE,
    ZERO,
    Kind,
    Poly,
    Variable,
    constant,
    intern,
    multiply,
)
from derivations.prover.algebra.quotients import cancelled, content, divide, numerator
from derivations.prover.algebra.tables import spend
from derivations.prover.algebra.trigonometry import ANGLES, circle, pi
from derivations.terms import FUNCTIONS, Shape


def entry(variable: Variable, *args: Poly) -> Poly:
    if variable.symmetric:
        row = len(args) - variable.random - 2
        args = (*args[:row], *sorted(args[row : row + 2]), *args[row + 2 :])
    return intern(Kind.ENTRY, args, variable).poly


class Callee(NamedTuple):
    """The label of a call. After its arguments come the row and column of its value, and a row
    and a column for each of the `slots` by which it has been differentiated."""

    name: str
    arity: int
    shape: Shape
    slots: tuple[int, ...] = ()


def call(callee: Callee, *args: Poly) -> Poly:
    """The function is smooth, so the order of its derivatives does not matter."""
    start = callee.arity + 2
    partials = sorted(zip(callee.slots, args[start::2], args[start + 1 :: 2], strict=True))
    places = [index for _, *place in partials for index in place]
    callee = callee._replace(slots=tuple(slot for slot, _, _ in partials))
    return intern(Kind.CALL, (*map(cancelled, args[:start]), *places), callee).poly


def named(name: str, poly: Poly) -> Poly:
    poly = cancelled(poly)
    if FUNCTIONS[name].odd:
        if not poly:
            return ZERO
        if content(poly) < 0:
            return -named(name, -poly)
    if name in ANGLES and Kind.ENTRY not in poly.uses and (angle := _known_angle(name, poly)):
        return angle
    if name == "floor":
        whole = Poly({m: c for m, c in poly.terms.items() if m and is_integral(Poly({m: c}))})
        whole += constant(poly.offset.floor())
        rest = poly - whole
        return whole if rest.value is not None else whole + _atom(name, rest)
    return _atom(name, poly)


def _atom(name: str, poly: Poly) -> Poly:
    return intern(Kind.FUNCTION, (poly,), name).poly


def _known_angle(name: str, value: Poly) -> Poly | None:
    for twelfths in range(-6, 7):
        angle = pi().scaled(fmpq(twelfths, 12))
        cosine, sine = circle(angle)
        if not numerator(sine - (value if name == "arcsin" else value * cosine)):
            return angle
    return None


def reciprocal_gamma(poly: Poly) -> Poly:
    """1/Γ(p), with its values at integers and half-integers."""
    value = poly.value
    if value is None or value.q > 2:
        return intern(Kind.RGAMMA, (cancelled(poly),)).poly
    start = fmpq(1, value.q)
    known = ONE if value.q == 1 else root(pi(), Fraction(-1, 2))
    steps = int(value - start)
    spend(abs(steps) + steps * steps // 50)
    if steps < 0:
        return known * rising(poly, -steps)
    return divide(known, rising(constant(start), steps))


def rising(poly: Poly, count: int) -> Poly:
    """p (p + 1) ⋯ (p + count − 1), so that 1/Γ(p) = rising(p, k)/Γ(p + k) for every p."""
    return multiply(poly + k for k in range(count))


BUILDERS[Kind.ENTRY] = entry
BUILDERS[Kind.CALL] = call
BUILDERS[Kind.FUNCTION] = named
BUILDERS[Kind.RGAMMA] = lambda _, poly: reciprocal_gamma(poly)
