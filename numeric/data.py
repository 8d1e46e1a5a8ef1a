"""Users' data as checked arrays. Nothing is modified, and nothing is rounded before it must be."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Rational, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric.errors import DataError
from numeric.indices import stem
from numeric.signature import Signature

WHOLE = 2**53
"""Up to here, float64 holds every whole number."""

Raw = NDArray[Any]
"""Floats, integers or, as objects, exact rationals."""


class Powers:
    """The columns x1, x1², ..., x2, x2², ... of a table, for a solver to form without rounding.

    >>> np.asarray(Powers([2, 3], degree=3))
    array([[ 2.,  4.,  8.],
           [ 3.,  9., 27.]])
    """

    bases: list[Raw]
    degree: int
    shape: tuple[int, int]

    def __init__(self, values: Any, degree: int) -> None:
        if not isinstance(degree, Integral) or degree < 1:
            raise DataError(f"the degree must be a whole number of at least 1, not {degree!r}")
        if hasattr(values, "columns"):
            bases = [_numbers(f"column {label}", column) for label, column in values.items()]
        else:
            table = _numbers("the table of powers", values)
            bases = [table] if table.ndim == 1 else list(table.T) if table.ndim == 2 else []
        if not bases:
            raise DataError("powers need a table with at least one column")
        self.bases, self.degree = bases, int(degree)
        self.shape = len(bases[0]), len(bases) * self.degree

    def products(self) -> list[tuple[Raw, ...]]:
        """Each column, as the factors whose product it is."""
        return [(base,) * power for base in self.bases for power in range(1, self.degree + 1)]

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Raw:
        columns = [factors[0].astype(float) ** len(factors) for factors in self.products()]
        return np.asarray(np.column_stack(columns), dtype=dtype)


def parts(value: Any) -> list[Raw]:
    """The plain arrays that hold a bound value."""
    return value.bases if isinstance(value, Powers) else [np.asarray(value)]


def is_lazy(value: object) -> bool:
    return hasattr(value, "dask")


def _array(name: str, value: Any) -> Any:
    if isinstance(value, Powers):
        return value
    if is_lazy(value):
        lazy = value.to_dask_array(lengths=True) if hasattr(value, "to_dask_array") else value
        return lazy.compute_chunk_sizes() if np.isnan(lazy.shape).any() else lazy
    if hasattr(value, "columns") and len(set(value.dtypes)) > 1:
        return Powers(value, 1)
    return _numbers(name, value)


def _numbers(name: str, value: Any) -> Raw:
    if hasattr(value, "toarray"):
        raise DataError(f"{name} is sparse: pass {name}.toarray()")
    if np.ma.is_masked(value):
        _refuse(name, np.ma.getmaskarray(value), "is masked")
    try:
        array = np.asarray(value)
    except ValueError:
        raise DataError(f"the rows of {name} differ in length") from None
    if array.dtype.kind in "mM":
        _refuse(name, np.isnat(array), "is missing")
        return array.view(np.int64)
    if array.dtype.kind in "fiub":
        return array
    array = np.asarray(value, dtype=object)
    is_number = np.vectorize(lambda cell: isinstance(cell, Real | Decimal), otypes=[bool])
    _refuse(name, ~is_number(array), "is not a real number")
    if all(_fits_float(cell) for cell in array.flat):
        return array.astype(float)
    _refuse(name, np.asarray((array != array) | (abs(array) == np.inf)), "is not finite")
    return np.asarray(np.vectorize(_exactly, otypes=[object])(array))


def _fits_float(cell: Any) -> bool:
    if isinstance(cell, Integral):
        return abs(int(cell)) <= WHOLE
    return not isinstance(cell, Rational | Decimal)


def _exactly(cell: Any) -> Fraction | int:
    if isinstance(cell, Integral):
        return int(cell)
    return Fraction(cell if isinstance(cell, Rational | Decimal) else float(cell))


def _refuse(name: str, wrong: NDArray[np.bool_], fault: str, first_row: int = 0) -> None:
    if wrong.any():
        place = np.unravel_index(wrong.argmax(), wrong.shape)
        words = zip(("row", "column"), place, (first_row + 1, 1), strict=False)
        where = ", ".join(f"{word} {index + first}" for word, index, first in words)
        raise DataError(f"{name} {fault}" + f" in {where}" * bool(where))


@np.errstate(all="ignore")
def require_finite(values: Mapping[str, Any], first_row: int = 0) -> None:
    for name, value in values.items():
        arrays = [] if is_lazy(value) else parts(value)
        if all(np.isfinite(array.sum()) for array in arrays if array.dtype.kind == "f"):
            continue
        table = np.column_stack(arrays).astype(float) if len(arrays) > 1 else arrays[0]
        _refuse(name, np.isnan(table), "is NaN", first_row)
        _refuse(name, np.isinf(table), "is infinite", first_row)


def require_within(name: str, value: Any, low: float | None, high: float | None) -> None:
    """The bounds themselves are allowed: a weight or a penalty may be 0."""
    for array in [] if is_lazy(value) else parts(_array(name, value)):
        if low is not None:
            _refuse(name, np.asarray(array < low), f"is below {low:g}")
        if high is not None:
            _refuse(name, np.asarray(array > high), f"is above {high:g}")


def floats(values: Mapping[str, Any]) -> dict[str, Any]:
    """Bound values in float64, but for the sizes."""
    return {
        name: value if isinstance(value, int) else np.asarray(value, dtype=float)[()]
        for name, value in values.items()
    }


def finite_floats(values: Mapping[str, Any]) -> dict[str, Any]:
    require_finite(converted := floats(values))
    return converted


def plain(value: Any) -> Any:
    """A copy of an array, or a Python float."""
    return np.array(value, dtype=float) if np.ndim(value) else float(value)


@dataclass(frozen=True)
class Binder:
    """Checks data against shapes. A dimension is a size, or None, plus a whole number."""

    shapes: Mapping[str, tuple[tuple[str | None, int] | None, ...]]
    sizes: tuple[str, ...]

    @classmethod
    def of(cls, signature: Signature, names: Iterable[str]) -> "Binder":
        """For the arrays and sizes in `names`."""

        def dimension(size: Any) -> tuple[str | None, int] | None:
            if size.is_Integer:
                return None, int(size)
            return (stem(size).name, int(size - stem(size))) if stem(size).is_Symbol else None

        wanted = set(names)
        arrays = [name for name in signature.ranges if name in wanted]
        shapes = {name: tuple(map(dimension, signature.shape(name))) for name in arrays}
        return cls(shapes, tuple(size for size in signature.sizes if size in wanted))

    def __call__(self, data: Mapping[str, Any]) -> dict[str, Any]:
        """The arrays and the sizes, by name."""
        values: dict[str, Any] = {}
        for name, dimensions in self.shapes.items():
            if name not in data:
                raise DataError(f"no value for {name}: the formula needs {', '.join(self.shapes)}")
            array = data[name]
            if type(array) is not np.ndarray or array.dtype.kind != "f":
                array = _array(name, array)
            if len(array.shape) != len(dimensions):
                array = _reshaped(name, array, len(dimensions))
            values[name] = array
            for axis, length in enumerate(array.shape):
                if not length:
                    raise DataError(f"{name} has no {'columns' if axis else 'rows'}")
                if dimension := dimensions[axis]:
                    size, extra = dimension
                    known = values.setdefault(size, length - extra) if size else 0
                    if known + extra != length:
                        raise self.mismatch(name, size, values)
        for size in self.sizes:
            if size in data or size not in values:
                values[size] = _given_size(size, data, values.get(size))
        return values

    def mismatch(self, name: str, size: str | None, values: Mapping[str, Any]) -> DataError:
        def told(name: str) -> str:
            shape = values[name].shape
            if len(shape) == 1:
                return f"{name} has length {shape[0]}"
            return f"{name} is {' by '.join(map(str, shape))}"

        first = next(n for n, own in self.shapes.items() if any(d and d[0] == size for d in own))
        if size is None or first == name:
            needed = " by ".join(str(d and (d[0] or d[1])) for d in self.shapes[name])
            return DataError(f"{told(name)}, but the formula needs {needed}")
        return DataError(f"{told(first)} but {told(name)}: they must agree in the size {size}")


def _reshaped(name: str, array: Any, dimensions: int) -> Any:
    """A column is a vector and a vector is a column; nothing else is guessed."""
    shape = array.shape
    if dimensions == 2 and len(shape) == 1:
        return array[:, None]
    if dimensions == 1 and shape[1:] == (1,):
        return array.bases[0] if isinstance(array, Powers) else array[:, 0]
    if dimensions == 0 and set(shape) == {1}:
        return np.reshape(array, ())
    kinds = ("a single number", "a vector", "a matrix")
    needed = kinds[dimensions] if dimensions < len(kinds) else f"{dimensions}-dimensional"
    found = f"has shape {shape}" if shape else "is a single number"
    raise DataError(f"{name} must be {needed}, but it {found}")


def _given_size(size: str, data: Mapping[str, Any], found: int | None) -> int:
    if size not in data:
        raise DataError(f"the data does not fix the size {size}: pass {size}=... as well")
    given = data[size]
    if not isinstance(given, Integral) or given < 1:
        raise DataError(f"the size {size} must be a whole number of at least 1")
    if found not in (None, given):
        raise DataError(f"{size} is given as {given}, but it is {found} in the data")
    return int(given)
