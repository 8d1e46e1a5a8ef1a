"""Numbers that carry the variance of their rounding error through a compiled formula.

That is how a solver knows, for any formula, whether float64 was enough. The same rules run on exact
rationals, where the variance is only the noise in the data's last bit.
"""

from collections.abc import Callable
from math import isfinite
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import NDArray

EPSILON = 2.0**-53
Pair = tuple[Any, Any]
Objects = NDArray[np.object_]


def _rational(number: Any) -> Any:
    if isinstance(number, fmpq):
        return number
    exact = number.item() if isinstance(number, np.generic) else number
    if isinstance(exact, float) and not isfinite(exact):
        raise FloatingPointError
    return fmpq(*exact.as_integer_ratio())


def _nearest_float(number: Any) -> float:
    return int(number.p) / int(number.q)


rationals = np.frompyfunc(_rational, 1, 1)
_nearest_floats = np.frompyfunc(_nearest_float, 1, 1)


def rounded(exact: Any) -> Any:
    """Rationals as the nearest float64."""
    return np.asarray(_nearest_floats(exact), dtype=float)[()]


def exact_product(a: Objects, b: Objects) -> Objects:
    return np.array((fmpq_mat(a.tolist()) * fmpq_mat(b.tolist())).tolist(), object)


def _add(a: Any, va: Any, b: Any, vb: Any) -> Pair:
    return a + b, va + vb


def _subtract(a: Any, va: Any, b: Any, vb: Any) -> Pair:
    return a - b, va + vb


def _multiply(a: Any, va: Any, b: Any, vb: Any) -> Pair:
    return a * b, a * a * vb + b * b * va


def _divide(a: Any, va: Any, b: Any, vb: Any) -> Pair:
    quotient, square = a / b, b * b
    lost = square <= vb
    if lost.any() if isinstance(lost, np.ndarray) else lost:
        raise ZeroDivisionError
    return quotient, (va + quotient * quotient * vb) / square


def _matmul(a: Any, va: Any, b: Any, vb: Any) -> Pair:
    return a.dot(b), (a * a).dot(vb) + va.dot(b * b)


ARITHMETIC: dict[Any, Callable[[Any, Any, Any, Any], Pair]] = {
    np.add: _add,
    np.subtract: _subtract,
    np.multiply: _multiply,
    np.divide: _divide,
    np.matmul: _matmul,
}
REARRANGEMENTS = {np.sum, np.diagonal, np.transpose, np.squeeze}
COMPARISONS = {np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal}


def _operator(rule: Callable[[Any, Any, Any, Any], Pair]) -> Any:
    def operate(self: "Estimate", other: Any) -> "Estimate":
        kind = type(self)
        if type(other) is not kind:
            other = kind.of(other)
        return kind(*rule(self.value, self.variance, other.value, other.variance))

    return operate


class Estimate(NDArrayOperatorsMixin):
    """A float or an array of floats, and the variance of its error, in the same shape."""

    __slots__ = ("value", "variance")

    def __init__(self, value: Any, variance: Any) -> None:
        self.value, self.variance = value, variance

    @classmethod
    def of(cls, constant: Any) -> "Estimate":
        return constant if isinstance(constant, cls) else cls(constant, constant * 0)

    __add__, __sub__, __mul__, __truediv__, __matmul__ = map(_operator, ARITHMETIC.values())

    def __neg__(self) -> "Estimate":
        return type(self)(-self.value, self.variance)

    def __pow__(self, exponent: Any) -> Any:
        if isinstance(exponent, int) and exponent > 0:
            slope = exponent * self.value ** (exponent - 1)
            return type(self)(self.value**exponent, slope * slope * self.variance)
        return np.power(self, exponent)

    def __getitem__(self, index: Any) -> "Estimate":
        return type(self)(self.value[index], self.variance[index])

    @property
    def T(self) -> "Estimate":
        return type(self)(self.value.T, self.variance.T)

    def __array_ufunc__(self, ufunc: Any, method: Any, *inputs: Any, **options: Any) -> Any:
        if ufunc in ARITHMETIC:
            a, b = map(self.of, inputs)
            return type(self)(*ARITHMETIC[ufunc](a.value, a.variance, b.value, b.variance))
        if ufunc in COMPARISONS:
            return ufunc(*(self.of(operand).value for operand in inputs))
        return self.apply(ufunc, inputs, options)

    def __array_function__(self, function: Any, _: Any, inputs: Any, options: Any) -> Any:
        kind = type(self)
        if function in REARRANGEMENTS:
            return kind(*(function(a, *inputs[1:], **options) for a in (self.value, self.variance)))
        if function in (np.stack, np.concatenate):
            pieces = [self.of(piece) for piece in inputs[0]]
            return kind(function([p.value for p in pieces]), function([p.variance for p in pieces]))
        if function is np.where:
            condition, a, b = inputs[0], *map(self.of, inputs[1:])
            return kind(*(np.where(condition, *pair)[()] for pair in zip(a, b, strict=True)))
        if function is np.einsum:
            subscripts, (a, va), (b, vb) = inputs[0], *map(self.of, inputs[1:])
            variance = np.einsum(subscripts, a * a, vb) + np.einsum(subscripts, va, b * b)
            return kind(np.einsum(subscripts, a, b), variance)
        if function is np.linalg.det:
            return self.determinant()
        if function is np.linalg.slogdet:
            determinant = self.determinant()
            return np.sign(determinant), np.log(np.abs(determinant))
        return self.apply(function, inputs, options)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.asarray(self.value, dtype=dtype)

    def __iter__(self) -> Any:
        return iter((self.value, self.variance))

    def determinant(self) -> "Estimate":
        """The derivative of det A is det A · A⁻ᵀ."""
        value = np.linalg.det(self.value)
        slopes = value * np.linalg.solve(self.value.T, np.eye(len(self.value)))
        return Estimate(value, np.sum(slopes * slopes * self.variance))

    def apply(self, function: Any, inputs: Any, options: Any) -> "Estimate":
        """Any other function: its slope along each operand comes from a difference."""
        values = [x.value if isinstance(x, Estimate) else x for x in inputs]
        value = function(*values, **options)
        variance = (EPSILON * value) ** 2
        for place, operand in enumerate(inputs):
            if isinstance(operand, Estimate):
                moved = [*values]
                moved[place] = operand.value + 1024 * np.sqrt(operand.variance)
                variance += ((function(*moved, **options) - value) / 1024) ** 2
        return Estimate(value, variance)


class Exact(Estimate):
    """Rationals. A function that leaves the rationals is taken in float64."""

    __slots__ = ()

    @classmethod
    def of(cls, constant: Any) -> Estimate:
        return constant if isinstance(constant, cls) else super().of(rationals(constant))

    def __matmul__(self, other: Any) -> Any:
        (a, va), (b, vb) = self, self.of(other)
        if a.ndim + b.ndim < 4:
            return Exact(*_matmul(a, va, b, vb))
        return Exact(exact_product(a, b), exact_product(a * a, vb) + exact_product(va, b * b))

    def determinant(self) -> Estimate:
        return self.of(fmpq_mat(self.value.tolist()).det())

    def apply(self, function: Any, inputs: Any, options: Any) -> Estimate:
        values = (rounded(x.value) if isinstance(x, Estimate) else x for x in inputs)
        return self.of(function(*values, **options))
