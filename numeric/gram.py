"""Means and scatters in float64: one shifted pass over the rows, in pieces that fit the cache."""

from itertools import combinations_with_replacement
from math import sqrt
from typing import Any

import numpy as np

from numeric.data import WHOLE, Raw
from numeric.design import Design, Moments, Product
from numeric.estimates import EPSILON, Estimate
from numeric.runtime import Array

CELLS = 2**18
SMALL = 2**13
"""Up to this many cells, the number of NumPy calls counts for more than the copying."""
UNDERFLOW = 1e-150


def moments_in_floats(design: Design) -> Moments:
    """Raises FloatingPointError where float64 cannot hold the data."""
    rows = design.rows
    share = sqrt(rows) * 2.0**-49
    for _, factors in ((0, design.weight), *design.products):
        if len(factors) > 1:
            share = 1.0
        for factor in factors:
            if factor.dtype.kind != "f" and not _fits_floats(factor):
                raise FloatingPointError
    if rows * design.width <= SMALL:
        total, means, scatter = _at_once(design)
        sums, unit = scatter, EPSILON**2 * (2 + sqrt(rows) / 2)
    else:
        step = min(rows, max(CELLS // design.width, 4 * design.width))
        shift, sums = _in_pieces(design, step)
        total, unit = sums.item(0), EPSILON**2 * (18 + rows / step / 4)
        drift = sums[0] * total**-0.5
        means, scatter = shift + sums[0] / total, sums - drift[:, None] * drift
    # Beside its own size, a sum of terms of both signs errs like a random walk. Its steps grow with
    # the offset by a `share`: a little for the data's last bit, and fully for rounded products.
    walks = np.square(means) * (total * share) + sums.diagonal()
    steps = walks * (4 * unit / rows) + UNDERFLOW
    scatter[0] = sums[0] = means
    scatter[0, 0] = sums[0, 0] = total
    walks[0] = 1 / total
    return Estimate(scatter, np.square(sums) * unit + walks[:, None].dot(steps[None]))


def _fits_floats(array: Raw) -> bool:
    if array.dtype.kind == "O":
        return False
    return array.itemsize < 8 or max(int(array.max()), -int(array.min())) <= WHOLE


def _at_once(design: Design) -> tuple[float, Array, Array]:
    """The total weight, the means and the scatter."""
    table = np.empty((design.width, design.rows))
    table[0] = 1.0
    for spot, (first, *others) in design.products:
        table[spot] = first.T
        for factor in others:
            table[spot] *= factor
    root = _root(design.weight, slice(None)) if design.weight else None
    sums = table.dot(table[0] if root is None else root * root)
    total = sums.item(0)
    means = sums / total
    table -= means[:, None]
    if root is not None:
        table *= root
    return total, means, table.dot(table.T)


def _root(weight: Product, piece: slice) -> Array:
    root: Array = np.sqrt(np.prod([factor[piece] for factor in weight], axis=0, dtype=float))
    return root


def _in_pieces(design: Design, step: int) -> tuple[Array, Array]:
    """A shift c near the means, and Σ a (z - c)(z - c)ᵀ. Many vectors are read as one block."""
    groups = [[factors] for _, factors in design.products]
    spots: list[Any] = [0, *(spot for spot, _ in design.products)]
    if len(groups) > 4:
        groups, spots = [[factors for _, factors in design.products]], [0, slice(1, None)]
    blocks = [_Block(group, step) for group in groups]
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
    shift, sums = np.zeros(design.width), np.empty((design.width, design.width))
    for block, spot in zip(blocks, spots[1:], strict=True):
        shift[spot] = block.shift
    for (j, k), part in zip(pairs, parts, strict=True):
        sums[spots[j], spots[k]] = sums.T[spots[j], spots[k]] = part
    return shift, sums


class _Block:
    """Some columns, read a piece of rows at a time, with the rows along the last dimension."""

    def __init__(self, products: list[Product], step: int) -> None:
        self.products = products
        first = products[0][0]
        self.is_plain = len(products) == len(products[0]) == 1
        self.source = first.T
        spaced = self.gathered(slice(None, None, max(1, len(first) // 64)))
        count = spaced.shape[-1]
        self.shift = np.add.reduce(spaced, axis=-1) / count
        # Data that lies about 0 gains nothing from a shift, and can be read where it is.
        is_centred = not np.count_nonzero(4 * count * self.shift**2 > np.vecdot(spaced, spaced))
        self.in_place = self.is_plain and is_centred and first.dtype == float and first.flags.forc
        if self.in_place:
            self.shift = 0 * self.shift
        order: Any = "F" if self.is_plain and first.flags.c_contiguous else "C"
        self.buffer = np.empty((*spaced.shape[:-1], step), order=order)
        self.offsets = self.shift[..., None]
        if not (self.in_place or self.buffer.flags.c_contiguous):
            # Repeated in full, the shift is subtracted in one long loop, not one for each row.
            self.offsets = np.broadcast_to(self.offsets, self.buffer.shape).copy(order="F")

    def gathered(self, piece: slice) -> Array:
        columns = []
        for first, *others in self.products:
            columns.append(first[piece].T.astype(float))
            for factor in others:
                columns[-1] *= factor[piece]
        return columns[0] if len(columns) == 1 else np.vstack(columns)

    def read(self, piece: slice, root: Array | None) -> Array:
        chunk = self.source[..., piece] if self.is_plain else self.gathered(piece)
        out, offsets = self.buffer, self.offsets
        if (count := piece.stop - piece.start) < out.shape[-1]:
            out, offsets = out[..., :count], offsets[..., :count]
        if not self.in_place:
            chunk = np.subtract(chunk, offsets, out=out)
        return chunk if root is None else np.multiply(chunk, root, out=out)
