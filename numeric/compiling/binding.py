"""Data held to the shapes of a formula, which gives each size its value."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from numeric.compiling.indices import stem
from numeric.compiling.signature import Signature
from numeric.data import Powers, as_array
from numeric.errors import DataError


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
                array = as_array(name, array)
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
