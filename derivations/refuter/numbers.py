"""Numbers that never lie: exact rationals, balls that contain the true value, and dual numbers.

A rational turns into a ball at the first irrational operation. A comparison that a ball leaves open
raises `Undecided`, and no number is computed before its size is known to be bearable.
"""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import Any, TypeAlias

from flint import arb, fmpq

from derivations.terms import DerivationsError, OutOfBudget, Term
from numeric.precision import working_precision

Number: TypeAlias = Any  # fmpq | arb | Dual | Affine

PRECISION = 160
MAX_BITS = 100_000
ZERO, ONE = fmpq(0), fmpq(1)
_HUGE = arb(2) ** (10 * MAX_BITS)
_TOO_LARGE = "a number is too large to compute"


def precision(bits: int = PRECISION) -> AbstractContextManager[None]:
    return working_precision(bits)


class Undefined(DerivationsError):
    """`term` certainly has no value at this point."""

    term: Term | None = None


class Singular(Undefined):
    """A denominator or a determinant is zero."""


class OutOfRange(Undefined):
    """An index lies outside its matrix."""


class Undecided(Undefined):
    """A ball is too wide to tell whether there is a value, or the point is a kink."""


class Arithmetic:
    """The operators that follow from a sum and a product."""

    __slots__ = ()

    def __add__(self, other: Number) -> Number:
        raise NotImplementedError

    def __mul__(self, other: Number) -> Number:
        raise NotImplementedError

    def __neg__(self) -> Number:
        return self * -ONE

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other


class Dual(Arithmetic):
    """`value` + `slope`·ε with ε² = 0. Nested derivatives each have an ε, told apart by `tag`.

    The parts hold only smaller tags.
    """

    __slots__ = ("slope", "tag", "value")

    def __init__(self, tag: int, value: Number, slope: Number) -> None:
        self.tag, self.value, self.slope = tag, value, slope

    def __add__(self, other: Number) -> Number:
        if type(other) is not Dual or other.tag < self.tag:
            return Dual(self.tag, self.value + other, self.slope)
        if other.tag > self.tag:
            return other + self
        return Dual(self.tag, self.value + other.value, self.slope + other.slope)

    def __mul__(self, other: Number) -> Number:
        if type(other) is not Dual or other.tag < self.tag:
            return Dual(self.tag, self.value * other, self.slope * other)
        if other.tag > self.tag:
            return other * self
        slope = self.value * other.slope + self.slope * other.value
        return Dual(self.tag, self.value * other.value, slope)

    def __neg__(self) -> Number:
        return Dual(self.tag, -self.value, -self.slope)

    __radd__, __rmul__ = __add__, __mul__


class Affine(Arithmetic):
    """`constant` + Σ coefficient · unknown. Evaluating an equation on these yields its linear
    system, or `CURVED` where it has none."""

    __slots__ = ("coefficients", "constant")

    def __init__(self, constant: Number, coefficients: dict[int, Number]) -> None:
        self.constant, self.coefficients = constant, coefficients

    def __add__(self, other: Number) -> Number:
        if type(other) is Dual:
            return other + self
        if self is CURVED or other is CURVED:
            return CURVED
        if type(other) is not Affine:
            return Affine(self.constant + other, self.coefficients)
        merged = self.coefficients.copy()
        for unknown, coefficient in other.coefficients.items():
            merged[unknown] = merged.get(unknown, ZERO) + coefficient
        return Affine(self.constant + other.constant, merged)

    def __mul__(self, other: Number) -> Number:
        if type(other) is Dual:
            return other * self
        if self is CURVED or type(other) is Affine:
            return CURVED
        scaled = {unknown: c * other for unknown, c in self.coefficients.items()}
        return Affine(self.constant * other, scaled)

    __radd__, __rmul__ = __add__, __mul__


CURVED = Affine(ZERO, {})


def split(x: Number, tag: int) -> tuple[Number, Number]:
    """The value and the slope along the ε of `tag`, which is the largest in use."""
    return (x.value, x.slope) if type(x) is Dual and x.tag == tag else (x, ZERO)


def primal(x: Number) -> Number:
    while type(x) is Dual:
        x = x.value
    return x


def sign(x: Number) -> int | None:
    """-1, 0 or 1 if that is certain. A quantity that is being varied is never certainly 0."""
    if type(x) is fmpq:  # flint is slow to put rationals in order.
        return 0 if not x else 1 if abs(x) == x else -1
    value = primal(x)
    if type(value) is Affine:
        return None
    if value > 0:
        return 1
    if value < 0:
        return -1
    return 0 if value is x and value == 0 else None


def whole(x: Number) -> int:
    """An index or a limit."""
    if type(x) is not fmpq or (k := x.p) != x:
        raise Undecided("an index is not a whole number")
    return int(k)


def middle(x: Number) -> fmpq:
    """A rational number at the centre of a ball."""
    if type(x) is fmpq:
        return x
    if not x.is_finite():
        raise Undecided("the value is lost in rounding")
    mantissa, exponent = x.mid().man_exp()
    return mantissa * integer_power(fmpq(2), int(exponent))


def bounded(x: Number) -> Number:
    """`x`, if it is small enough to go on with. An exact ball becomes a rational again."""
    if type(x) is fmpq:
        if x.height_bits() > MAX_BITS:
            raise OutOfBudget(_TOO_LARGE)
    elif type(x) is arb:
        if x.is_exact() and x.is_finite():
            return middle(x)
        if not abs(x) < _HUGE:
            raise OutOfBudget(_TOO_LARGE) if not x.is_nan() else Undecided("a ball is too wide")
    elif type(x) is Dual:
        bounded(x.value)
    return x


def reciprocal(x: Number) -> Number:
    if type(x) is Dual:
        inverse = reciprocal(x.value)
        return Dual(x.tag, inverse, -(x.slope * inverse * inverse))
    if type(x) is Affine:
        return CURVED
    if x == 0:
        raise Singular("it divides by zero")
    if type(x) is arb and not sign(x):
        raise Undecided("a denominator may be zero")
    return 1 / x


def integer_power(x: Number, k: int) -> Number:
    if k < 0:
        return integer_power(reciprocal(x), -k)
    if k < 2:
        return x if k else ONE
    if type(x) is Dual:
        lower = integer_power(x.value, k - 1)
        return Dual(x.tag, lower * x.value, lower * x.slope * k)
    if type(x) is Affine:
        return CURVED
    if type(x) is fmpq and x.height_bits() == 1:
        return x if k % 2 else x * x
    if k.bit_length() > 128:
        raise OutOfBudget(_TOO_LARGE)
    if type(x) is fmpq and x.height_bits() * k <= MAX_BITS:
        return x**k
    if type(x) is fmpq and (x.q == 1 or x.p == 1):
        raise OutOfBudget(_TOO_LARGE)
    if not sign(x):  # flint takes the logarithm of a ball's base, which fails around zero.
        return arb(0, 1) * abs(x).upper() ** k
    return bounded(arb(x) ** k)


def real_power(x: Number, exponent: Number) -> Number:
    """A power of a positive number, or a positive power of zero, by a constant exponent."""
    if type(x) is Dual:
        slope = exponent * real_power(x.value, exponent) * reciprocal(x.value) * x.slope
        return Dual(x.tag, real_power(x.value, exponent), slope)
    if type(x) is Affine or type(exponent) is Affine:
        return CURVED
    side = sign(x)
    if side is None or (side == 0 and sign(exponent) is None):
        raise Undecided("the base of a power may be zero")
    if side == 0 and sign(exponent) == 1:
        return ZERO
    if side <= 0:
        raise Undefined("the base of the power is not positive")
    if type(x) is fmpq and type(exponent) is fmpq and exponent.q < 16:
        degree = int(exponent.q)
        root = fmpq(x.p.root(degree), x.q.root(degree))
        if root**degree == x:
            return integer_power(root, int(exponent.p))
    return bounded((arb(x).log() * exponent).exp())
