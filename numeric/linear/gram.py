"""Means and scatters in float64: one shifted pass over the rows, in pieces that fit the cache."""

from itertools import combinations_with_replacement
from math import gcd, sqrt
from typing import Any

import numpy as np

from numeric.compiling.runtime import Array
from numeric.data import WHOLE, Raw
from numeric.linear.design import Design, Moments, Place, Product
from numeric.linear.estimates import EPSILON, Estimate

CELLS = 100_000
SHORT, TILE = 1024, 64
SMALL = 2**13
"""Up to this many cells, the number of NumPy calls counts for more than the copying."""
UNDERFLOW = 1e-150
ALL = slice(None)

Products = list[tuple[Place, Product]]


def moments_in_floats(design: Design, near: float) -> Moments:
    """Raises FloatingPointError where float64 cannot hold the data.

    A matrix whose fit will be refined anyway is read unshifted, if each mean is within `near`
    times its column's spread of 0.
    """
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
        shift, sums, step = _in_pieces(design, near)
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


def _in_pieces(design: Design, near: float) -> tuple[Array, Array, int]:
    """A shift c near the means, Σ a (z - c)(z - c)ᵀ, and the number of rows in a piece."""
    spaced = slice(0, design.rows, design.rows // 64 + 1)
    sample = np.empty((design.width, len(range(design.rows)[spaced])))
    sample[0] = 0.0
    _fill(sample, design.products, spaced)
    shift = np.add.reduce(sample, axis=1) / sample.shape[1]
    off_centre = shift**2 / (np.vecdot(sample, sample) / sample.shape[1] + UNDERFLOW**2)
    step = _step(design)
    near *= bool(near) and _may_need_refining(design)
    # Small whole numbers, such as dummies, add up exactly if their shift is whole too.
    is_whole = (sample == np.rint(sample.clip(-(2**16), 2**16))).all(axis=1) & (not design.weight)
    np.rint(shift, out=shift, where=is_whole)
    is_short = step > SHORT and _repeats(sample[~is_whole][bool(design.weight) :])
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
        most = 0.25 if isinstance(spot, int) else max(0.25, near**2 / (1 + near**2))
        if _is_plain(products) and not np.count_nonzero(off_centre[spot] > most):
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
        product = _in_short_sums if is_short and len(first) > SHORT else _product
        for number, (j, k) in enumerate(pairs):
            parts[number] += len(first) if root is None and not k else product(chunks[j], chunks[k])
    sums = np.empty((design.width, design.width))
    for (j, k), part in zip(pairs, parts, strict=True):
        sums[spots[j], spots[k]] = sums.T[spots[j], spots[k]] = part
    return shift, sums, step


def _may_need_refining(design: Design) -> bool:
    """Whether some columns explain most of another. Only for many rows is it worth a look."""
    if design.rows * design.width < 20 * CELLS or design.width > SHORT // 8:
        return True
    spaced = slice(0, design.rows, design.rows // (SHORT // 2))
    sample = _fill(
        np.zeros((design.width, len(range(design.rows)[spaced]))), design.products, spaced
    )
    features = max(design.places, key=lambda place: len(np.atleast_2d(sample[place])))
    correlations = np.atleast_2d(np.corrcoef(sample[features]))
    return not (np.isfinite(correlations).all() and np.linalg.eigvalsh(correlations)[0] > 0.1)


def _step(design: Design) -> int:
    """The rows in a piece."""
    return min(design.rows, max(CELLS // design.width, SHORT, 4 * design.width) // SHORT * SHORT)


def _product(a: Array, b: Array) -> Any:
    return a @ b.T


def _in_short_sums(a: Array, b: Array) -> Any:
    """a bᵀ, summed over `SHORT` rows at a time. BLAS does so itself for two matrices."""
    if a.ndim == b.ndim == 2:
        return a @ b.T
    a, b = (a, b) if b.ndim == 1 else (b, a)
    whole = len(b) // SHORT * SHORT
    left, right = a[..., :whole].reshape(*a.shape[:-1], -1, SHORT), b[:whole].reshape(-1, SHORT)
    sums = (
        np.vecdot(left, right) if a.ndim == 1 else (left.swapaxes(0, 1) @ right[..., None])[..., 0]
    )
    rest = a[..., whole:] @ b[whole:] if whole < len(b) else 0
    return np.add.reduce(sums) + rest


def residual_sums(
    design: Design, features: Place, target: int, slopes: Array, shift: Array, offset: float
) -> tuple[Array, float, float]:
    """Σ a r z, Σ a r and Σ a r², for z = x − shift and r = y − offset − z · slopes."""
    assert isinstance(features, slice)
    products: Products = [
        (ALL if isinstance(spot, slice) else spot - features.start, factors)
        for spot, factors in design.products
        if spot != target
    ]
    (observed,) = next(factors for spot, factors in design.products if spot == target)
    block, pull, excess, squares = (
        _Block(products, shift, step := _step(design)),
        0 * slopes,
        0.0,
        0.0,
    )
    for start in range(0, design.rows, step):
        piece = slice(start, min(start + step, design.rows))
        chunk = block.read(piece, None)
        residuals = np.subtract(observed[piece], offset, dtype=float)
        residuals -= slopes @ chunk
        weighted = residuals * _root(design.weight, piece) ** 2 if design.weight else residuals
        pull += chunk @ weighted
        excess, squares = excess + weighted.sum(), squares + float(weighted @ residuals)
    return pull, excess, squares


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
        # Repeated for `TILE` rows, the shift is subtracted in long loops, not one for each row.
        is_tiled = self.offsets is not None and by_rows and shift.ndim
        self.tile = np.tile(shift, TILE) if is_tiled else None

    def read(self, piece: slice, root: Array | None) -> Array:
        count = piece.stop - piece.start
        out = self.buffer[..., :count]
        chunk = _fill(out, self.products, piece) if self.source is None else self.source[..., piece]
        if self.tile is not None:
            shape = -1, len(out) * gcd(count, TILE)
            np.subtract(chunk.T.reshape(shape), self.tile[: shape[1]], out=out.T.reshape(shape))
            chunk = out
        elif self.offsets is not None:
            chunk = np.subtract(chunk, self.offsets, out=out)
        return chunk if root is None else np.multiply(chunk, root, out=out)
