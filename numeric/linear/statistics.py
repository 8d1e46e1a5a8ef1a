"""Exact sums over rows. They add up, so chunks of a file or of a cluster lose no accuracy."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric.data import WHOLE, Powers, Raw, parts
from numeric.errors import DataError
from numeric.linear.design import Design, Moments, Place, design_of
from numeric.linear.estimates import Exact, rationals
from numeric.linear.limbs import BATCH, exact_products
from numeric.linear.moments import Gram

NOISE_ULPS = 2
"""A column counts as dependent on others if it is so within this many units in the last place."""


@dataclass(frozen=True, eq=False)
class Statistics:
    """What a formula needs of `count` rows. `a + b` holds the rows of both."""

    count: int
    sums: NDArray[np.object_]
    noise: NDArray[np.float64]
    places: tuple[Place, ...]
    sizes: Mapping[str, int]
    kinds: frozenset[type]

    def __add__(self, other: "Statistics") -> "Statistics":
        if (self.places, self.sizes) != (other.places, other.sizes):
            raise DataError("chunks with different columns cannot be merged")
        return Statistics(
            self.count + other.count,
            self.sums + other.sums,
            np.maximum(self.noise, other.noise),
            self.places,
            self.sizes,
            self.kinds | other.kinds,
        )

    def __radd__(self, other: int) -> "Statistics":
        """So that `sum` works."""
        return self if other == 0 else NotImplemented

    def centred(self) -> tuple[Any, Any, Any]:
        """The means, the scatter, and how much of its diagonal may be noise."""
        means = self.sums[0] / self.sums[0, 0]
        scatter = self.sums - means[:, None] * self.sums[0]
        return means, scatter, abs(self.sums.diagonal()) * rationals(self.noise**2)

    def moments(self, gram: Gram) -> Moments:
        if not self.sums[0, 0]:
            raise DataError(f"the weights {' '.join(gram.weight)} add up to zero")
        means, scatter, noise = self.centred()
        variance = 0 * scatter
        np.fill_diagonal(variance, noise * noise)
        scatter[0] = self.sums[0, 0], *means[1:]
        return Exact(scatter, variance)

    def constants(self, gram: Gram) -> list[str]:
        """The vectors among the data whose entries are all the same."""
        _, scatter, noise = self.centred()
        return [
            column[0]
            for column, place in zip(gram.columns, self.places, strict=True)
            if len(column) == 1 and np.all((abs(scatter.diagonal()) <= noise)[place])
        ]


def statistics_of(
    gram: Gram, values: Mapping[str, Any], sizes: Mapping[str, int], depth: int
) -> Statistics:
    design = design_of(gram, values)
    read = [values[name] for column in (gram.weight, *gram.columns) for name in column]
    sums = exact_products(design, depth)
    noise = _noise(design, read)
    return Statistics(design.rows, sums, noise, tuple(design.places), sizes, kinds_of(read))


def kinds_of(values: Iterable[Any]) -> frozenset[type]:
    """Which of `float` and `Fraction` occur. Integers go with either."""
    arrays = [array for value in values for array in parts(value)]
    kinds: set[type] = {float for array in arrays if array.dtype.kind == "f"}
    for array in arrays:
        if array.dtype == object and any(isinstance(cell, Fraction) for cell in array.flat):
            kinds.add(Fraction)
    return frozenset(kinds)


def _noise(design: Design, read: list[Any]) -> NDArray[np.float64]:
    """The relative uncertainty of each column.

    Whole numbers have none. Nor have the powers of a lone variable: its rounding moves them all
    together, so it cannot be what sets them apart.
    """
    several = any(isinstance(value, Powers) and len(value.bases) > 1 for value in read)
    raised = {id(p[0]) for _, p in design.products if len(p) > 1 and p[0] is p[1] and not several}
    noise = np.zeros(design.width)
    for spot, factors in design.products:
        for factor in factors:
            if factor.dtype.kind == "f" and id(factor) not in raised:
                noise[spot] += NOISE_ULPS * np.finfo(factor.dtype).eps * ~_is_whole(factor)
    return noise


def _is_whole(array: Raw) -> Any:
    """For each column."""
    whole = np.ones(array.shape[1:], dtype=bool)
    step = BATCH // 256
    for start in range(0, len(array), step):
        piece = array[start : start + step]
        whole &= np.all((np.rint(piece) == piece) & (abs(piece) <= np.float64(WHOLE)), axis=0)
        if not whole.any():
            break
    return whole
