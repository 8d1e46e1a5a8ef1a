"""Gram matrices without rounding, at the speed of floating point.

Each number is cut into limbs of 21 bits. The products of 2,048 pairs of limbs add up to less than
2⁵³, so BLAS sums them exactly, and Python's integers put the sums together again.
"""

from dataclasses import dataclass
from functools import reduce
from math import lcm
from typing import Any

import numpy as np
from flint import fmpq, fmpz_mat
from numpy.typing import NDArray

from numeric.data import Raw
from numeric.linear.design import Design, Product
from numeric.linear.estimates import rationals

BITS = 21
BASE = 2.0**BITS
ROWS = 2 ** (53 - 2 * BITS)
BATCH = 512 * ROWS
"""As many rows as int64 can sum."""
DEEPEST = 8
"""A number 2¹¹⁵ times smaller than the largest in its column starts to lose bits."""
LEAST_EXPONENT = -1000
"""Below this, the factor that scales a column to its first limb would overflow."""

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Limbs:
    """Column j is the sum over k of digits[k, j] * 2 ** (exponents[j] - BITS * (k + 1))."""

    digits: Floats
    exponents: NDArray[np.int64]

    def __mul__(self, other: "Limbs") -> "Limbs":
        shape = np.broadcast_shapes(self.digits.shape[1:], other.digits.shape[1:])
        digits = np.zeros((len(self.digits) + len(other.digits), *shape))
        for k, digit in enumerate(other.digits):
            digits[k + 1 : k + 1 + len(self.digits)] += self.digits * digit
        for k in range(len(digits) - 1, 0, -1):
            carry = np.rint(digits[k] / BASE)
            digits[k] -= carry * BASE
            digits[k - 1] += carry
        return Limbs(digits, self.exponents + other.exponents)


def exact_products(design: Design, depth: int = DEEPEST) -> NDArray[np.object_]:
    """Σ a z zᵀ in rationals. At a `depth` of 2 it is quicker, and good to about 70 bits."""
    products = [(np.broadcast_to(1.0, design.rows),), *(factors for _, factors in design.products)]
    arrays = {id(array): array for factors in (design.weight, *products) for array in factors}
    if any(array.dtype == object or array.itemsize > 8 for array in arrays.values()):
        return _in_integers(products, design.weight)
    batches = (
        _batch(
            products, design.weight, {k: a[start : start + BATCH] for k, a in arrays.items()}, depth
        )
        for start in range(0, design.rows, BATCH)
    )
    return reduce(np.add, batches)


def _batch(
    products: list[Product], weight: Product, arrays: dict[int, Raw], depth: int
) -> NDArray[np.object_]:
    tables = {key: np.atleast_2d(array.T) for key, array in arrays.items()}
    exponents = {key: _exponents(table) for key, table in tables.items()}
    sums: dict[tuple[int, ...], list[Any]] = {}
    for start in range(0, len(next(iter(arrays.values()))), ROWS):
        known: dict[tuple[int, ...], Limbs] = {
            (key,): _cut(table[:, start : start + ROWS], exponents[key], depth)
            for key, table in tables.items()
        }
        right = [_multiplied(tuple(map(id, factors)), known) for factors in products]
        left = [_multiplied(tuple(map(id, (*factors, *weight))), known) for factors in products]
        stacked = _stacked(right)
        part = (_stacked(left) if weight else stacked) @ stacked.T
        layout = tuple(len(limbs.digits) for limbs in (*left, *right))
        kept = sums.setdefault(layout, [left, right, 0, 0.0])
        whole = part.astype(np.int64)
        kept[2] += whole
        kept[3] += part - whole
    return reduce(np.add, (_assembled(*kept) for kept in sums.values()))


def _exponents(table: Raw) -> NDArray[np.int64]:
    """For each row of `table`, a power of two above all of it."""
    pieces = (table[:, start : start + ROWS] for start in range(0, table.shape[1], ROWS))
    largest = np.max(
        [np.abs(piece, dtype=float, order="C").max(axis=1) for piece in pieces], axis=0
    )
    return np.asarray(np.maximum(np.frexp(largest)[1], LEAST_EXPONENT), dtype=np.int64)


def _cut(table: Raw, exponents: NDArray[np.int64], depth: int) -> Limbs:
    """The last limb keeps whatever is left, so it need not be whole."""
    scales = np.ldexp(1.0, BITS - exponents[:, None])
    low = None
    if table.dtype.kind in "iu" and exponents.max() > 53:
        low = (table & 2047) * scales
        table = table - (table & 2047)
    digits = np.empty((depth, *table.shape))
    rest = digits[-1]
    rest[:] = table
    rest *= scales
    for k in range(depth - 1):
        rest -= np.rint(rest, out=digits[k])
        if low is not None and not k:
            rest += low
        if not rest.any():
            return Limbs(digits[: k + 1], exponents)
        rest *= BASE
    return Limbs(digits, exponents)


def _multiplied(keys: tuple[int, ...], known: dict[tuple[int, ...], Limbs]) -> Limbs:
    if keys not in known:
        known[keys] = _multiplied(keys[:-1], known) * known[keys[-1:]]
    return known[keys]


def _stacked(columns: list[Limbs]) -> Floats:
    return np.concatenate([c.digits.reshape(-1, c.digits.shape[-1]) for c in columns])


def _assembled(
    left: list[Limbs], right: list[Limbs], whole: NDArray[np.int64], fraction: Floats
) -> NDArray[np.object_]:
    """The sums of the products of columns, from those of their limbs."""
    sums, extra = whole.astype(object), 0
    if fraction.any():
        extra = 40
        sums = (sums << extra) + np.ldexp(fraction, extra).astype(np.int64).astype(object)
    units = []
    for columns in (left, right):
        blocks, start = [], 0
        for limbs in columns:
            count, width, _ = limbs.digits.shape
            block = sums[start : start + count * width].reshape(count, width, -1)
            blocks.append(reduce(lambda high, low: (high << BITS) + low, block))
            start += count * width
        sums = np.concatenate(blocks).T
        powers = np.concatenate([c.exponents - BITS * len(c.digits) for c in columns])
        units.append(np.array([fmpq(2) ** int(power) for power in powers], dtype=object))
    return np.asarray(units[0][:, None] * sums * (units[1] / 2**extra))


def _in_integers(products: list[Product], weight: Product) -> NDArray[np.object_]:
    """For data that is rational already: each column over its common denominator."""

    def side(extra: Product) -> tuple[Any, NDArray[np.object_]]:
        columns = [reduce(np.multiply, (rationals(f.T) for f in (*p, *extra))) for p in products]
        table = np.vstack(columns)
        denominators = [lcm(*(int(cell.q) for cell in line)) for line in table]
        lines = zip(table, denominators, strict=True)
        numerators = fmpz_mat([[(cell * common).p for cell in line] for line, common in lines])
        return numerators, np.array([fmpq(1, common) for common in denominators], dtype=object)

    right, right_units = side(())
    left, left_units = side(weight) if weight else (right, right_units)
    sums = np.array((left * right.transpose()).tolist(), dtype=object)
    return np.asarray(left_units[:, None] * sums * right_units)
