"""Users' data as checked arrays. Nothing is modified, and nothing is rounded before it must be."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Rational, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric.errors import DataError

WHOLE = 2**53
"""Up to here, float64 holds every whole number."""

Raw = NDArray[Any]
"""Floats, integers or, as objects, exact rationals."""


class Powers:
    """The columns x1, x1², ..., x2, x2², ... of a table, for a solver to form without rounding.

    `degree` is the highest power: one for all columns, or one for each.

    >>> np.asarray(Powers([2, 3], degree=3))
    array([[ 2.,  4.,  8.],
           [ 3.,  9., 27.]])
    """

    bases: list[Raw]
    degrees: list[int]
    shape: tuple[int, int]

    def __init__(self, values: Any, degree: int | Sequence[int]) -> None:
        degrees = list(degree) if isinstance(degree, list | tuple) else [degree]
        if not all(isinstance(top, Integral) and int(top) >= 1 for top in degrees):
            raise DataError(f"the degree must be a whole number of at least 1, not {degree!r}")
        if hasattr(values, "columns"):
            bases = [_numbers(f"column {label}", column) for label, column in values.items()]
        else:
            table = _numbers("the table of powers", values)
            bases = [table] if table.ndim == 1 else list(table.T) if table.ndim == 2 else []
        if not bases:
            raise DataError("powers need a table with at least one column")
        if len(degrees) not in (1, len(bases)):
            raise DataError(f"there are {len(bases)} columns, but {len(degrees)} degrees")
        self.bases, self.degrees = bases, np.broadcast_to(degrees, len(bases)).tolist()
        self.shape = len(bases[0]), sum(self.degrees)

    def products(self) -> list[tuple[Raw, ...]]:
        """Each column, as the factors whose product it is."""
        pairs = zip(self.bases, self.degrees, strict=True)
        return [(base,) * power for base, top in pairs for power in range(1, top + 1)]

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


def as_array(name: str, value: Any) -> Any:
    if isinstance(value, Powers):
        return value
    if is_lazy(value):
        lazy = value.to_dask_array(lengths=True) if hasattr(value, "to_dask_array") else value
        return lazy.compute_chunk_sizes() if np.isnan(lazy.shape).any() else lazy
    if hasattr(value, "columns") and (
        len(kinds := set(value.dtypes)) > 1 or any(hasattr(kind, "tz") for kind in kinds)
    ):
        return Powers(value, 1)
    return _numbers(name, value)


def _numbers(name: str, value: Any) -> Raw:
    if hasattr(value, "toarray"):
        raise DataError(f"{name} is sparse: pass {name}.toarray()")
    if np.ma.is_masked(value):
        refuse(name, np.ma.getmaskarray(value), "is masked")
    try:
        array = np.asarray(value)
    except ValueError:
        raise DataError(f"the rows of {name} differ in length") from None
    if getattr(getattr(value, "dtype", None), "tz", None):
        array = np.asarray(value, dtype=f"datetime64[{value.dtype.unit}]")  # In UTC.
    if array.dtype.kind in "mM":
        refuse(name, np.isnat(array), "is missing")
        return array.view(np.int64)
    if array.dtype.kind in "fiub":
        return array
    array = np.asarray(value, dtype=object)
    is_number = np.vectorize(lambda cell: isinstance(cell, Real | Decimal), otypes=[bool])
    refuse(name, ~is_number(array), "is not a real number")
    if all(_fits_float(cell) for cell in array.flat):
        return array.astype(float)
    refuse(name, np.asarray((array != array) | (abs(array) == np.inf)), "is not finite")
    return np.asarray(np.vectorize(_exactly, otypes=[object])(array))


def _fits_float(cell: Any) -> bool:
    if isinstance(cell, Integral):
        return abs(int(cell)) <= WHOLE
    return not isinstance(cell, Rational | Decimal)


def _exactly(cell: Any) -> Fraction | int:
    if isinstance(cell, Integral):
        return int(cell)
    return Fraction(cell if isinstance(cell, Rational | Decimal) else float(cell))


def refuse(name: str, wrong: NDArray[np.bool_], fault: str, first_row: int = 0) -> None:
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
        refuse(name, np.isnan(table), "is NaN", first_row)
        refuse(name, np.isinf(table), "is infinite", first_row)


def require_within(name: str, value: Any, low: float | None, high: float | None) -> None:
    """The bounds themselves are allowed: a weight or a penalty may be 0."""
    bound = as_array(name, value)
    for array in [bound] if is_lazy(bound) else parts(bound):
        if low is not None:
            refuse(name, np.asarray(array < low), f"is below {low:g}")
        if high is not None:
            refuse(name, np.asarray(array > high), f"is above {high:g}")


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
