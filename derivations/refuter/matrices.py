"""Matrices as lists of rows, over any of the `numbers`. Rows are never changed in place."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from flint import arb_mat, fmpq, fmpq_mat

from derivations.refuter.numbers import (
    CURVED,
    ONE,
    ZERO,
    Affine,
    Dual,
    Number,
    Singular,
    Undecided,
    reciprocal,
    sign,
    split,
)

Matrix: TypeAlias = list[list[Number]]


def entries(matrix: Matrix) -> list[Number]:
    found: list[Number] = []
    for row in matrix:
        found += row
    return found


def each(operation: Callable[..., Number], *matrices: Matrix) -> Matrix:
    return [list(map(operation, *rows)) for rows in zip(*matrices, strict=True)]


def scaled(factor: Number, matrix: Matrix) -> Matrix:
    return [[factor * x for x in row] for row in matrix]


def transpose(matrix: Matrix) -> Matrix:
    return list(map(list, zip(*matrix, strict=True)))


def diagonal(values: Sequence[Number]) -> Matrix:
    return [[ZERO] * i + [x] + [ZERO] * (len(values) - i - 1) for i, x in enumerate(values)]


def identity(size: int) -> Matrix:
    return diagonal([ONE] * size)


def total(values: Iterable[Number]) -> Number:
    rest = iter(values)
    return sum(rest, next(rest, ZERO))


def product(left: Matrix, right: Matrix) -> Matrix:
    columns = list(zip(*right, strict=True))
    rest, rows = range(1, len(right)), []
    for row in left:
        sums = []
        for column in columns:
            x = row[0] * column[0]
            for k in rest:
                x = x + row[k] * column[k]
            sums.append(x)
        rows.append(sums)
    return rows


def inverse(matrix: Matrix) -> Matrix:
    """(A + εB)⁻¹ = A⁻¹ − εA⁻¹BA⁻¹, with flint for the plain part."""
    kinds = set(map(type, entries(matrix)))
    if Dual in kinds:
        tag = max(x.tag for x in entries(matrix) if type(x) is Dual)
        plain = inverse(each(lambda x: split(x, tag)[0], matrix))
        slope = product(product(plain, each(lambda x: split(x, tag)[1], matrix)), plain)
        return each(lambda x, dx: Dual(tag, x, -dx), plain, slope)
    if Affine in kinds:
        return each(lambda _: CURVED, matrix)
    exact = kinds == {fmpq}
    try:
        rows: Matrix = (fmpq_mat if exact else arb_mat)(matrix).inv().tolist()
    except ZeroDivisionError:
        raise (Singular if exact else Undecided)("the matrix is singular") from None
    return rows


def determinant(matrix: Matrix) -> Number:
    """Bird's algorithm needs no pivot, so dual numbers work at singular points too."""
    if all(type(x) is fmpq for x in entries(matrix)):
        return fmpq_mat(matrix).det()
    size, current = len(matrix), matrix
    for _ in range(size - 1):
        below = [-total(current[k][k] for k in range(i + 1, size)) for i in range(size)]
        upper = [[ZERO] * i + [below[i]] + row[i + 1 :] for i, row in enumerate(current)]
        current = product(upper, matrix)
    return current[0][0] if size % 2 else -current[0][0]


def is_definite(matrix: Matrix, *, strictly: bool) -> bool | None:
    """Whether it is symmetric and positive (semi)definite, by its pivots; None if balls hide it."""
    asymmetry = {
        sign(x - matrix[j][i]) for i, row in enumerate(matrix) for j, x in enumerate(row[:i])
    }
    if asymmetry & {-1, 1} or any(sign(row[i]) == -1 for i, row in enumerate(matrix)):
        return False
    while matrix:
        (pivot, *top), *rest = matrix
        side = sign(pivot)
        if side == -1 or (side == 0 and (strictly or any(map(sign, top)))):
            return False
        if side is None or (side == 0 and None in map(sign, top)):
            return None
        scale = reciprocal(pivot) if side else ZERO
        matrix = [
            [x - first * scale * y for x, y in zip(row, top, strict=True)] for first, *row in rest
        ]
    return None if None in asymmetry else True
