"""Matrices written in blocks: their entries, and Schur's formulas for inverse and determinant."""

from collections.abc import Iterator, Sequence, Set

from derivations import terms as t
from derivations.prover.algebra.piecewise import delta, guarded, indicator
from derivations.prover.algebra.polynomials import ONE, ZERO, Poly, add
from derivations.prover.algebra.signs import NONNEGATIVE, POSITIVE
from derivations.prover.lowering.lowerer import Lowerer
from derivations.prover.lowering.scopes import Scope


def partitions(block: t.Block) -> Iterator[tuple[t.Size, list[t.Size]]]:
    """The sizes of the matrix that are not plain numbers, with the parts that they are cut into."""
    heights = [row[0].shape[0] for row in block.rows]
    widths = [cell.shape[1] for cell in block.rows[0]]
    for size, parts in zip(block.shape, (heights, widths), strict=True):
        if len(parts) > 1 and not isinstance(size, int):
            yield size, parts


def entry(lowering: Lowerer, block: t.Block, i: Poly, j: Poly, scope: Scope) -> Poly:
    parts = []
    for r, row, in_row in _located(lowering, [line[0].shape[0] for line in block.rows], i):
        line = block.rows[r]
        for c, column, in_column in _located(lowering, [cell.shape[1] for cell in line], j):
            inside = in_row * in_column
            value = lowering.entry(line[c], row, column, Scope(scope, guard=inside))
            parts.append(guarded(inside, value))
    return add(parts)


def _located(
    lowering: Lowerer, sizes: Sequence[t.Size], place: Poly
) -> Iterator[tuple[int, Poly, Poly]]:
    """Each block in which a place may lie: its number, the place within it, and the indicator."""
    if place.value is not None and all(size == 1 for size in sizes):
        if 1 <= place.value <= len(sizes):
            yield int(place.value) - 1, ONE, ONE
        return
    start = ZERO
    for number, size in enumerate(sizes):
        end = start + lowering.size(size)
        if len(sizes) == 1:
            inside = ONE
        elif size == 1:
            inside = delta(place - end)
        else:
            inside = indicator(place - start, POSITIVE) * indicator(end - place, NONNEGATIVE)
        if inside:
            yield number, ONE if size == 1 else place - start, inside
        start = end


def by_schur_complement(term: t.Term, inverted: Set[t.Node]) -> t.Term | None:
    """The inverse or determinant of [A B; C D] from A and S = D − C A⁻¹ B, or from D likewise.

    It holds where the result exists. The corner is the one that the claim inverts elsewhere.
    """
    block = term.children[0]
    if not isinstance(block, t.Block) or isinstance(block.shape[0], int):
        return None
    if [len(row) for row in block.rows] != [2, 2]:
        return None
    (a, b), (c, d) = block.rows
    if a.shape[0] != a.shape[1] or d.shape[0] != d.shape[1]:
        return None
    triangular = b == t.zeros(b.shape) or c == t.zeros(c.shape)
    if triangular and isinstance(term, t.Det):
        return t.mul(t.Det(a), t.Det(d))
    swapped = a not in inverted and (d in inverted or isinstance(d, t.Identity))
    if swapped:
        a, b, c, d = d, c, b, a
    corner = t.Inverse(a)
    schur = t.sub(d, t.mul(c, corner, b))
    if isinstance(term, t.Det):
        return t.mul(t.Det(a), t.Det(schur))
    other = t.Inverse(schur)
    right, left = t.mul(corner, b), t.mul(c, corner)
    rows = (
        (t.add(corner, t.mul(right, other, left)), t.Neg(t.mul(right, other))),
        (t.Neg(t.mul(other, left)), other),
    )
    return t.Block(tuple(row[::-1] for row in rows[::-1]) if swapped else rows)
