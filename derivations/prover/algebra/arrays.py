"""Whole matrices, for what cannot be said entry by entry: inverses, determinants and powers."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from flint import fmpq_mat

from derivations.prover.algebra.binders import bind
from derivations.prover.algebra.exponentials import general_power
from derivations.prover.algebra.indices import fresh_index, least
from derivations.prover.algebra.mapping import BUILDERS, opened, substitute
from derivations.prover.algebra.piecewise import delta
from derivations.prover.algebra.polynomials import (
    ONE,
    ZERO,
    Atom,
    Kind,
    Poly,
    add,
    constant,
    intern,
    linear,
    parted,
    term,
    without,
)
from derivations.prover.algebra.products import product
from derivations.prover.algebra.quotients import cancelled, content, divide, factor, power
from derivations.prover.algebra.ranges import MAX_END_TERMS, written_out
from derivations.prover.algebra.sums import summation
from derivations.prover.algebra.tables import remembered, spend
from derivations.prover.algebra.workspace import Undefined

Entries = Callable[[Poly, Poly], Poly]
Cells = tuple[tuple[Poly, ...], ...]


class Form(NamedTuple):
    """The label of an entry of an inverse or a power."""

    symmetric: bool


def place(size: Poly) -> Poly:
    return ONE if size == ONE else fresh_index(size).poly


def array(rows: Poly, columns: Poly, entries: Entries) -> Atom:
    i, j = fresh_index(rows), fresh_index(columns)
    return closed_array(
        (i, j), entries(ONE if rows == ONE else i.poly, ONE if columns == ONE else j.poly)
    )


def closed_array(indices: Sequence[Atom], body: Poly) -> Atom:
    body = substitute(body, {index: ONE for index in indices if index.args == (ONE,)})
    bound, renamed = bind(indices, body)
    return intern(Kind.ARRAY, (renamed,), None, bound)


def at(matrix: Atom, row: Poly, column: Poly) -> Poly:
    return substitute(matrix.args[0], dict(zip(matrix.bound, (row, column), strict=True)))


def dimensions(matrix: Atom) -> tuple[Poly, Poly]:
    return matrix.bound[0].args[0], matrix.bound[1].args[0]


def array_of(atom: Atom) -> Atom:
    """The matrix of an inverse, a determinant or a power."""
    return atom.args[0].atoms[0]


@remembered
def transposed(matrix: Atom) -> Atom:
    rows, columns = dimensions(matrix)
    return array(columns, rows, lambda i, j: at(matrix, j, i))


def chained(size: Poly, left: Callable[[Poly], Poly], right: Callable[[Poly], Poly]) -> Poly:
    """Σ_k left(k) right(k)."""
    k = fresh_index(size)
    return summation([k], left(k.poly) * right(k.poly))


class Standard(NamedTuple):
    """A matrix as `scale` times `core`, or times the transpose of `core` if it is `flipped`."""

    scale: Poly
    core: Atom
    flipped: bool


@remembered
def standard(matrix: Atom) -> Standard:
    indices, (body,) = opened(matrix)
    c, factors = factor(body)
    if not c:
        return Standard(ZERO, matrix, False)
    varying, steady = parted(factors, *indices)
    scale = term(steady)
    if scale.value is None:
        body = term(varying, c)
    else:
        scale = ONE
    options = []
    for flipped in (False, True):
        bound, renamed = bind(indices[::-1] if flipped else indices, body)
        c = content(renamed)
        options.append((intern(Kind.ARRAY, (renamed.scaled(1 / c),), None, bound), flipped, c))
    core, flipped, c = min(options)
    return Standard(scale.scaled(c), core, flipped)


@remembered
def diagonal(matrix: Atom) -> tuple[Atom, Poly] | None:
    """An index and the diagonal entry there, if all other entries are evidently zero."""
    (i, j), (body,) = opened(matrix)
    on = delta(i.poly - j.poly).atom
    if not on or not all((on, 1) in monomial for monomial in body.terms):
        return None
    return i, substitute(linear(body, lambda m: term(without(m, on))), {j: i.poly})


def _inverted(matrix: Atom) -> Atom | None:
    """The inverse that this matrix is, up to transposition. A corner of an inverse is none."""
    atom = matrix.args[0].atom
    if atom and atom.kind is Kind.INVERSE and atom.args[0].indices.isdisjoint(matrix.bound):
        whole = dimensions(array_of(atom)) == dimensions(matrix)
        return atom if whole and {arg.atom for arg in atom.args[1:]} == set(matrix.bound) else None
    return None


def _cells(matrix: Atom) -> Cells | None:
    spelled = written_out(dimensions(matrix)[0])
    return (spelled and tuple(tuple(at(matrix, i, j) for j in spelled) for i in spelled)) or None


def inverse(matrix: Atom, row: Poly, column: Poly) -> Poly:
    """An entry of the inverse of an invertible matrix, of which a scalar factor is not zero."""
    if cells := _cells(matrix):
        return add(
            delta(row - i) * delta(column - j) * cell
            for i, line in enumerate(written_inverse(cells), 1)
            for j, cell in enumerate(line, 1)
        )
    scale, core, flipped = standard(matrix)
    if flipped:
        row, column = column, row
    if found := diagonal(core):
        value = divide(delta(row - column), substitute(found[1], {found[0]: row}))
    elif inner := _inverted(core):
        straight = inner.args[1].atom == core.bound[0]
        value = at(array_of(inner), *((row, column) if straight else (column, row)))
    else:
        value = _entry(Kind.INVERSE, core, row, column)
    return divide(value, scale)


def _entry(kind: Kind, matrix: Atom, row: Poly, column: Poly, *more: Poly) -> Poly:
    symmetric = transposed(matrix) == matrix
    places = sorted((row, column)) if symmetric else (row, column)
    return intern(kind, (matrix.poly, *places, *more), Form(symmetric)).poly


def determinant(matrix: Atom) -> Poly:
    """det(cA) = cⁿ det A, det Aᵀ = det A, det A⁻¹ = 1/det A; a diagonal is multiplied out."""
    if cells := _cells(matrix):
        return written_determinant(cells)
    scale, core, _ = standard(matrix)
    if not scale:
        return ZERO
    if found := diagonal(core):
        value = product(*found)
    elif inner := _inverted(core):
        value = power(determinant(array_of(inner)), -1)
    else:
        value = intern(Kind.DET, (core.poly,)).poly
    return general_power(scale, dimensions(matrix)[0], signed=True) * value


def pivots(matrix: Atom) -> list[Poly]:
    """Forms that are all nonzero, at every index, just if the matrix is invertible."""
    if cells := _cells(matrix):
        return [written_determinant(cells)]
    scale, core, _ = standard(matrix)
    found = diagonal(core)
    return [scale, found[1] if found else determinant(core)]


def matrix_power(matrix: Atom, row: Poly, column: Poly, exponent: Poly) -> Poly:
    """A^(t + 1) = A A^t, where t ≥ 0."""
    if not exponent:
        return delta(row - column)
    size, lowest = dimensions(matrix)[0], least(exponent)
    if lowest is not None and 1 <= lowest <= MAX_END_TERMS:
        rest = exponent - 1
        return chained(
            size, lambda k: at(matrix, row, k), lambda k: matrix_power(matrix, k, column, rest)
        )
    if size == ONE or diagonal(matrix):
        return delta(row - column) * general_power(at(matrix, row, row), exponent, signed=True)
    if transposed(matrix) < matrix:
        matrix, row, column = transposed(matrix), column, row
    return _entry(Kind.POWER, matrix, row, column, exponent)


def _numbers(cells: Cells) -> fmpq_mat | None:
    values = [[cell.value for cell in line] for line in cells]
    if any(value is None for line in values for value in line):
        return None
    spend(len(cells) ** 3)
    return fmpq_mat(values)


@remembered
def written_determinant(cells: Cells) -> Poly:
    """By Laplace's expansion."""
    if cells and (numbers := _numbers(cells)) is not None:
        return constant(numbers.det())

    @cache
    def minor(columns: tuple[int, ...]) -> Poly:
        if not columns:
            return ONE
        line = cells[-len(columns)]
        return add(
            (line[column] * minor(columns[:k] + columns[k + 1 :])).scaled((-1) ** k)
            for k, column in enumerate(columns)
            if line[column]
        )

    return minor(tuple(range(len(cells))))


@remembered
def written_inverse(cells: Cells) -> Cells:
    """The adjugate over the determinant."""
    whole = written_determinant(cells)
    if not whole:
        raise Undefined
    if (numbers := _numbers(cells)) is not None:
        return tuple(tuple(map(constant, line)) for line in numbers.inv().tolist())

    def cofactor(i: int, j: int) -> Poly:
        rest = tuple(line[:j] + line[j + 1 :] for line in cells[:i] + cells[i + 1 :])
        return cancelled(divide(written_determinant(rest), whole)).scaled((-1) ** (i + j))

    return tuple(tuple(cofactor(j, i) for j in range(len(cells))) for i in range(len(cells)))


BUILDERS[Kind.ARRAY] = lambda indices, _, body: closed_array(indices, body).poly
BUILDERS[Kind.INVERSE] = lambda _, matrix, *places: inverse(matrix.atom, *places)
BUILDERS[Kind.POWER] = lambda _, matrix, *more: matrix_power(matrix.atom, *more)
BUILDERS[Kind.DET] = lambda _, matrix: determinant(matrix.atom)
