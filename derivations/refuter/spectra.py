"""Ranks, eigenvalues and functions of matrices: exact where they are rational, and else balls."""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import pairwise
from operator import add

from flint import acb, acb_mat, arb, fmpq, fmpq_mat

from derivations.refuter.matrices import (
    Matrix,
    determinant,
    diagonal,
    each,
    entries,
    identity,
    inverse,
    product,
    scaled,
    transpose,
)
from derivations.refuter.numbers import (
    CURVED,
    ONE,
    ZERO,
    Affine,
    Dual,
    Number,
    Undecided,
    bounded,
    primal,
    reciprocal,
    sign,
    split,
)


def _is_exact(matrix: Matrix) -> bool:
    return all(type(x) is fmpq for x in entries(matrix))


def _full_gram(matrix: Matrix) -> Matrix:
    """The smaller of AᵀA and AAᵀ. With balls or duals only a full rank is certain, and lasts."""
    tall = matrix if len(matrix) >= len(matrix[0]) else transpose(matrix)
    gram = product(transpose(tall), tall)
    if not sign(determinant(each(primal, gram))):
        raise Undecided("the rank may change nearby")
    return gram


def rank(matrix: Matrix) -> Number:
    if Affine in map(type, map(primal, entries(matrix))):
        return CURVED
    return fmpq(fmpq_mat(matrix).rank() if _is_exact(matrix) else len(_full_gram(matrix)))


def pseudoinverse(matrix: Matrix) -> Matrix:
    """Rᵀ(CᵀARᵀ)⁻¹Cᵀ, where R has a basis of the rows and C one of the columns."""
    if Affine in map(type, map(primal, entries(matrix))):
        return each(lambda _: CURVED, transpose(matrix))
    if not _is_exact(matrix):
        factors = inverse(_full_gram(matrix)), transpose(matrix)
        return product(*factors[:: 1 if len(matrix) >= len(matrix[0]) else -1])
    echelon, count = fmpq_mat(matrix).rref()
    if not count:
        return transpose(matrix)
    rows = transpose(echelon.tolist()[:count])
    columns = fmpq_mat(transpose(matrix)).rref()[0].tolist()[:count]
    return reduce(product, (rows, inverse(reduce(product, (columns, matrix, rows))), columns))


def descending(values: Sequence[Number]) -> list[Number]:
    """Where balls overlap, the k-th largest lies between the k-th largest of their ends."""
    if Affine in map(type, map(primal, values)):
        return [CURVED] * len(values)
    ranked = sorted(values, key=lambda x: _centre(primal(x)), reverse=True)
    if all(sign(x - y) is not None for x, y in pairwise(ranked)):
        return ranked
    if Dual in map(type, values):
        raise Undecided("the point may be a kink")
    lows = sorted((arb(x).lower() for x in values), reverse=True)
    highs = sorted((arb(x).upper() for x in values), reverse=True)
    return [low.union(high) for low, high in zip(lows, highs, strict=True)]


def _centre(x: Number) -> Number:
    return arb(x).mid()


def real_eigenvalues(matrix: Matrix) -> list[Number] | None:
    """All of them from the largest down, or None if some are not real."""
    if all(sign(x) == 0 for i, row in enumerate(matrix) for x in row[:i]):
        return descending([row[i] for i, row in enumerate(matrix)])
    if Dual in map(type, entries(matrix)):
        return _varied_eigenvalues(matrix)
    if Affine in map(type, entries(matrix)):
        return [CURVED] * len(matrix)
    roots = _roots(matrix)
    return roots and descending([root for root, times in roots for _ in range(times)])


def _roots(matrix: Matrix) -> list[tuple[Number, int]] | None:
    """The distinct roots of the characteristic polynomial, which flint isolates with certainty."""
    if not _is_exact(matrix):
        raise Undecided("the eigenvalues of a matrix of balls are not known")
    found = []
    for factor, times in fmpq_mat(matrix).charpoly().factor()[1]:
        if factor.degree() == 1:
            found.append((-factor[0] / factor[1], times))
            continue
        roots = [root for root, _ in factor.complex_roots()]
        if not all(root.imag.is_zero() for root in roots):
            return None
        found += [(root.real, times) for root in roots]
    return found


def _varied_eigenvalues(matrix: Matrix) -> list[Number] | None:
    """A simple eigenvalue moves by tr(P dA), where P projects on its eigenvector."""
    tag = max(x.tag for x in entries(matrix) if type(x) is Dual)
    plain, slope = (each(lambda x, k=k: split(x, tag)[k], matrix) for k in (0, 1))
    values = real_eigenvalues(plain)
    if values is None:
        return None
    if not all(sign(x - y) for x, y in pairwise(values)):
        raise Undecided("a repeated eigenvalue has no derivative")
    moves = (product(_projection(plain, values, k), slope) for k in range(len(values)))
    traces = (reduce(add, (row[i] for i, row in enumerate(move))) for move in moves)
    return [Dual(tag, value, trace) for value, trace in zip(values, traces, strict=True)]


def _projection(matrix: Matrix, nodes: Sequence[Number], k: int) -> Matrix:
    """Lagrange's polynomial that is 1 at node k and 0 at the others, taken of the matrix."""
    result = identity(len(matrix))
    for other in (*nodes[:k], *nodes[k + 1 :]):
        shifted = each(add, matrix, diagonal([-other] * len(matrix)))
        result = product(result, scaled(reciprocal(nodes[k] - other), shifted))
    return result


def interpolated(matrix: Matrix, nodes: Sequence[Number], f: Callable[[Number], Number]) -> Matrix:
    """The polynomial that agrees with f at the nodes, taken of the matrix."""
    parts = (scaled(f(x), _projection(matrix, nodes, k)) for k, x in enumerate(nodes))
    return reduce(lambda left, right: each(add, left, right), parts)


def of_symmetric(matrix: Matrix, f: Callable[[Number], Number]) -> Matrix:
    """A symmetric matrix has a basis of eigenvectors, so only f at its eigenvalues matters."""
    if all(sign(x) == 0 for i, row in enumerate(matrix) for j, x in enumerate(row) if i != j):
        return diagonal([f(row[i]) for i, row in enumerate(matrix)])
    return interpolated(matrix, [root for root, _ in _roots(matrix) or ()], f)


def exponential(matrix: Matrix, name: str) -> Matrix:
    """exp, sin, cos, sinh or cosh. The corner of f([A B; 0 A]) is the slope of f(A + εB)."""
    kinds, size = set(map(type, entries(matrix))), len(matrix)
    if Dual in kinds:
        tag = max(x.tag for x in entries(matrix) if type(x) is Dual)
        plain, slope = (each(lambda x, k=k: split(x, tag)[k], matrix) for k in (0, 1))
        blocks = [*map(add, plain, slope), *([ZERO] * size + row for row in plain)]
        top = exponential(blocks, name)[:size]
        return [[Dual(tag, row[j], row[size + j]) for j in range(size)] for row in top]
    if Affine in kinds:
        return each(lambda _: CURVED, matrix)
    if name in ("sinh", "cosh"):
        up, down = (exponential(scaled(side, matrix), "exp") for side in (ONE, -ONE))
        return each(lambda x, y: (x + y if name == "cosh" else x - y) / 2, up, down)
    rows = (acb_mat(each(acb, matrix)) * (1 if name == "exp" else acb(0, 1))).exp().tolist()
    return each(lambda z: bounded(z.imag if name == "sin" else z.real), rows)
