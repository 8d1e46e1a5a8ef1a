"""The statistics of a Gram matrix in float64: one shifted pass, in pieces that fit the cache."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric.data import WHOLE, Powers, Raw
from numeric.estimates import EPSILON, Estimate
from numeric.moments import Gram

CELLS = 2**15
FEWEST_ROWS = 1024
NARROW = 8
"""Below this width, BLAS is quicker at dot products than at one matrix product."""
UNDERFLOW = 1e-300

Product = tuple[Raw, ...]
"""Factors to multiply row by row. Only the first may be a matrix."""
Place = int | slice


@dataclass(slots=True)
class Design:
    """The columns of a Gram matrix on some data, after a first column of ones.

    `products` lie at `spots` of the matrix, and the columns of the `Gram` at `places`.
    """

    rows: int
    width: int
    weight: Product
    products: list[Product]
    spots: list[Place]
    places: list[Place]


def design_of(gram: Gram, values: Mapping[str, Any]) -> Design:
    products: list[Product] = []
    spots: list[Place] = []
    places: list[Place] = []
    width = 1
    for column in gram.columns:
        factors = tuple([values[name] for name in column])
        first, start = factors[0], width
        if isinstance(first, Powers):
            products += [(*powers, *factors[1:]) for powers in first.products()]
            width += first.shape[1]
            spots += range(start, width)
            places.append(slice(start, width))
        else:
            width += 1 if first.ndim == 1 else first.shape[1]
            products.append(factors)
            spots.append(start if first.ndim == 1 else slice(start, width))
            places.append(spots[-1])
    weight = tuple([values[name] for name in gram.weight])
    return Design(len(products[0][0]), width, weight, products, spots, places)


def statistics_in_floats(gram: Gram, design: Design) -> tuple[dict[str, Estimate], Any]:
    """The named statistics, and what each column's sum of squares is before and after centring."""
    for factors in (design.weight, *design.products):
        for factor in factors:
            if factor.dtype.kind == "O":
                raise FloatingPointError
    shift, sums, roundings = _shifted_products(design)
    total, drift = sums.item(0), sums[0] / sums.item(0)
    means, scatter = shift + drift, sums - drift[:, None] * sums[0]
    squares = sums.diagonal()
    raw = squares + total * means * means
    # Beside its own size, a sum of terms of both signs errs like a random walk.
    walks = squares
    for factors, spot in zip(design.products, design.spots, strict=True):
        if len(factors) > 1:
            walks = raw
        if factors[0].dtype.kind in "iu" and not _fits_floats(factors[0], raw[spot]):
            raise FloatingPointError
    unit = EPSILON * EPSILON * roundings
    variance = (sums * sums + walks[:, None] * (walks * (4 / design.rows))) * unit + UNDERFLOW
    mean_variance = variance[0] / (total * total) + (means * EPSILON) ** 2
    found = named_statistics(gram, design.places, Estimate, means, mean_variance, scatter, variance)
    found[gram.total] = Estimate(total, variance.item(0))
    return found, (raw, scatter.diagonal())


def named_statistics(
    gram: Gram, places: Sequence[Place], kind: type[Estimate], *arrays: NDArray[Any]
) -> dict[str, Estimate]:
    """The blocks of the means and the scatter that a formula reads, each with its variance."""
    means, mean_variance, scatter, variance = arrays
    found = {}
    for name, number in gram.means.items():
        place = places[number]
        found[name] = kind(means[place], mean_variance[place])
    for name, (left, right) in gram.scatters.items():
        block = places[left], places[right]
        found[name] = kind(scatter[block], variance[block])
    return found


def _fits_floats(integers: Raw, squares: Any) -> bool:
    if np.max(squares) < WHOLE**1.5:
        return True
    return max(int(integers.max()), -int(integers.min())) <= WHOLE


def _shifted_products(design: Design) -> tuple[Any, Any, float]:
    """A shift c near the means, Σ a (z - c)(z - c)ᵀ, and the square of its error in ulps."""
    rows, width = design.rows, design.width
    step = min(rows, max(CELLS // width, FEWEST_ROWS, 8 * width))
    buffer = np.empty((width, step))
    buffer[0] = 1.0
    sums: Any = None
    for start in range(0, rows, step):
        piece = slice(start, start + step)
        if rows - start < step:
            buffer = buffer[:, : rows - start]
        for factors, spot in zip(design.products, design.spots, strict=True):
            buffer[spot] = factors[0][piece].T
            for factor in factors[1:]:
                buffer[spot] *= factor[piece]
        if not start:
            shift = buffer @ buffer[0] / step
            shift[0] = 0.0
        buffer -= shift[:, None]
        if design.weight:
            buffer *= np.sqrt(np.prod([f[piece] for f in design.weight], axis=0, dtype=float))
        part = np.vecdot(buffer[:, None], buffer) if width < NARROW else buffer @ buffer.T
        sums = part if sums is None else np.add(sums, part, out=sums)
        if design.weight:
            buffer[0] = 1.0
    return shift, sums, 2 + min(sqrt(step), 32) / 2 + rows / step / 4
