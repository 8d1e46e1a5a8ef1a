"""Exact matrices with a given structure, built from freely drawn numbers."""

from collections.abc import Callable, Set
from operator import add, gt, lt, ne, sub
from random import Random

from derivations.refuter.matrices import (
    Matrix,
    diagonal,
    each,
    identity,
    inverse,
    product,
    transpose,
)
from derivations.refuter.numbers import ONE, ZERO, Number

DEFINITE = {"positive definite", "positive semidefinite"}
SYMMETRIC = {"symmetric", "diagonal", *DEFINITE}
# No entry of these can be changed alone.
RIGID = {"orthonormal columns", "orthonormal rows", "idempotent"}

# The rows and columns at which these have zeros.
ZEROS = {"diagonal": ne, "upper triangular": gt, "lower triangular": lt}


def structured(
    structure: Set[str], rows: int, columns: int, draw: Callable[[], Number], chance: Random
) -> Matrix:
    def free(rows: int, columns: int) -> Matrix:
        return [[draw() for _ in range(columns)] for _ in range(rows)]

    if "orthonormal columns" in structure or "orthonormal rows" in structure:
        size = max(rows, columns)
        turn = _rotation(free(size, size))
        mirror = product(turn, diagonal([chance.choice((ONE, -ONE)) for _ in range(size)]))
        whole = product(mirror, transpose(turn)) if structure & SYMMETRIC else mirror
        return [row[:columns] for row in whole[:rows]]
    patterns = [is_zero for kind, is_zero in ZEROS.items() if kind in structure]
    if rows != columns or (patterns and not structure & SYMMETRIC):
        return [
            [ZERO if any(is_zero(i, j) for is_zero in patterns) else draw() for j in range(columns)]
            for i in range(rows)
        ]
    if "idempotent" in structure:
        basis = _rotation(free(rows, rows)) if structure & SYMMETRIC else free(rows, rows)
        kept = diagonal(
            [(ZERO, ONE)[(k + chance.randrange(5) // 4) % 2] for k in range(1, rows + 1)]
        )
        return product(product(basis, kept), inverse(basis))
    floor = "positive definite" in structure
    if "real in its spectrum" in structure and "diagonal" not in structure:
        basis = _rotation(free(rows, rows))
        values = [abs(x) or ONE * floor if structure & DEFINITE else x for x in free(1, rows)[0]]
        core = diagonal(values)
        if not structure & SYMMETRIC:  # Schur's form
            core = [[*row[: i + 1], *free(1, rows - i - 1)[0]] for i, row in enumerate(core)]
        return product(product(basis, core), transpose(basis))
    if "diagonal" in structure:
        values = [draw() for _ in range(rows)]
        return diagonal([abs(x) or ONE * floor for x in values] if structure & DEFINITE else values)
    if structure & DEFINITE:
        factor = free(rows, rows if floor or chance.random() < 0.7 else max(1, rows - 1))
        lift = diagonal([(abs(draw()) or ONE) * floor for _ in range(rows)])
        return each(add, product(factor, transpose(factor)), lift)
    upper = free(rows, rows)
    return [[upper[min(i, j)][max(i, j)] for j in range(rows)] for i in range(rows)]


def _rotation(square: Matrix) -> Matrix:
    """Cayley's transform (I + S)⁻¹(I − S) of the skew part S, which is orthogonal and rational."""
    skew, unit = each(sub, square, transpose(square)), identity(len(square))
    return product(inverse(each(add, unit, skew)), each(sub, unit, skew))
