"""Means and scatters in float64: one shifted pass over the rows, in pieces that fit the cache."""

from itertools import combinations_with_replacement
from math import sqrt
from typing import Any

import numpy as np

from numeric.compiling.runtime import Array
from numeric.data import WHOLE, Raw
from numeric.linear.design import Design, Moments, Place, Product
from numeric.linear.estimates import EPSILON, Estimate

CELLS = 200_000
SMALL = 2**13
"""Up to this many cells, the number of NumPy calls counts for more than the copying."""
UNDERFLOW = 1e-150
ALL = slice(None)

Products = list[tuple[Place, Product]]


def moments_in_floats(design: Design) -> Moments:
    """Raises FloatingPointError where float64 cannot hold the data."""
    rows = design.rows
    share = sqrt(rows) * 2.0**-49
    for _, factors in design.products:
        if len(factors) > 1:
            share = 1.0
        for factor in factors + design.weight:
            if factor.dtype.kind != "f" and not _fits_floats(factor):
                raise FloatingPointError
    if rows * design.width <= SMALL:
        total, means, scatter = _at_once(design)
        sums, unit = scatter, EPSILON**2 * (2 + sqrt(rows) / 2)
    else:
        shift, sums, step = _in_pieces(design)
        total, unit = sums.item(0), EPSILON**2 * (18 + rows / step / 4)
        drift = sums[0] * total**-0.5
        means, scatter = shift + sums[0] / total, sums - drift[:, None] * drift
        sums[0] = abs(shift) + abs(means - shift)
    # Beside its own size, a sum of terms of both signs errs like a random walk. Its steps grow with
    # the offset by a `share`: a little for the data's last bit, and fully for rounded products.
    walks = means * means * (total * share) + sums.diagonal()
    steps = walks * (4 * unit / rows) + UNDERFLOW
    scatter[0] = means
    scatter[0, 0] = sums[0, 0] = total
    walks[0] = 1 / total
    return Estimate(scatter, sums * sums * unit + walks[:, None].dot(steps[None]))


def _fits_floats(array: Raw) -> bool:
    if array.dtype.kind == "O":
        return False
    return array.itemsize < 8 or max(int(array.max()), -int(array.min())) <= WHOLE


def _at_once(design: Design) -> tuple[float, Array, Array]:
    """The total weight, the means and the scatter."""
    table = np.empty((design.width, design.rows))
    (ones := table[0]).fill(1.0)
    _fill(table, design.products, ALL)
    root = _root(design.weight, ALL) if design.weight else None
    sums = table.dot(ones if root is None else root * root)
    total = sums.item(0)
    means = sums / total
    table -= means[:, None]
    if root is not None:
        table *= root
    return total, means, table.dot(table.T)


def _root(weight: Product, piece: slice) -> Array:
    root: Array = np.sqrt(np.prod([factor[piece] for factor in weight], axis=0, dtype=float))
    return root


def _in_pieces(design: Design) -> tuple[Array, Array, int]:
    """A shift c near the means, Σ a (z - c)(z - c)ᵀ, and the number of rows in a piece."""
    spaced = slice(0, design.rows, design.rows // 64 + 1)
    sample = np.empty((design.width, len(range(design.rows)[spaced])))
    sample[0] = 0.0
    _fill(sample, design.products, spaced)
    shift = np.add.reduce(sample, axis=1) / sample.shape[1]
    is_off_centre = 4 * sample.shape[1] * shift**2 > np.vecdot(sample, sample)
    cells = CELLS // 32 if _repeats(sample[1:]) else CELLS
    step = min(design.rows, max(cells // design.width, 1024, 4 * design.width))
    groups: list[tuple[Place, Products]] = [
        (spot, [(ALL, factors)]) for spot, factors in design.products
    ]
    if len(groups) > 4:
        groups = [
            (slice(1, None), [(_moved_up(spot), factors) for spot, factors in design.products])
        ]
    spots: list[Any] = [0, *(spot for spot, _ in groups)]
    blocks = []
    for spot, products in groups:
        # Data that lies about 0 gains nothing from a shift, and can be read where it is.
        if _is_plain(products) and not np.count_nonzero(is_off_centre[spot]):
            shift[spot] = 0.0
        blocks.append(_Block(products, shift[spot], step))
    pairs = list(combinations_with_replacement(range(len(spots)), 2))
    parts: list[Any] = [0.0] * len(pairs)
    ones = np.ones(step)
    for start in range(0, design.rows, step):
        piece = slice(start, min(start + step, design.rows))
        root = _root(design.weight, piece) if design.weight else None
        first = ones[: piece.stop - start] if root is None else root
        chunks = [first, *(block.read(piece, root) for block in blocks)]
        for number, (j, k) in enumerate(pairs):
            parts[number] += len(first) if root is None and not k else chunks[j] @ chunks[k].T
    sums = np.empty((design.width, design.width))
    for (j, k), part in zip(pairs, parts, strict=True):
        sums[spots[j], spots[k]] = sums.T[spots[j], spots[k]] = part
    return shift, sums, step


def _fill(table: Array, products: Products, piece: slice) -> Array:
    """Writes some rows of the data into `table`, where they run along the last dimension."""
    for spot, factors in products:
        table[spot] = factors[0][piece].T
        for factor in factors[1:]:
            table[spot] *= factor[piece]
    return table


def _repeats(sample: Array) -> bool:
    """Equal terms round the same way each time, so their sums must be kept short."""
    ordered = np.sort(sample)
    return int(np.count_nonzero(ordered[..., 1:] == ordered[..., :-1])) > 16


def _moved_up(spot: Place) -> Place:
    return spot - 1 if isinstance(spot, int) else slice(spot.start - 1, spot.stop - 1)


def _is_plain(products: Products) -> bool:
    """Whether they are one array that BLAS can read as it is."""
    (_, (first, *others)), *rest = products
    return not (others or rest) and first.dtype == float and first.flags.forc


class _Block:
    """Columns that are read together, shifted, a piece of rows at a time."""

    def __init__(self, products: Products, shift: Any, step: int) -> None:
        first = products[0][1][0]
        self.products, self.source = products, first.T if _is_plain(products) else None
        self.offsets = shift[..., None] if np.count_nonzero(shift) else None
        by_rows = len(products) == 1 and first.flags.c_contiguous
        self.buffer = np.empty((*shift.shape, step), order="F" if by_rows else "C")
        if self.offsets is not None and not self.buffer.flags.c_contiguous:
            # Repeated in full, the shift is subtracted in one long loop, not one for each row.
            self.offsets = np.broadcast_to(self.offsets, self.buffer.shape).copy(order="F")

    def read(self, piece: slice, root: Array | None) -> Array:
        count = piece.stop - piece.start
        out = self.buffer[..., :count]
        chunk = _fill(out, self.products, piece) if self.source is None else self.source[..., piece]
        if self.offsets is not None:
            chunk = np.subtract(chunk, self.offsets[..., :count], out=out)
        return chunk if root is None else np.multiply(chunk, root, out=out)
