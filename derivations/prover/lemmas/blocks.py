"""Products of block matrices, multiplied out so that Schur's formulas apply to them."""

from derivations import terms as t
from derivations.terms import Term


def multiplied_out(matrix: Term) -> t.Block | None:
    """The matrix in blocks, if it is a product or a transpose of block matrices that conform."""
    match matrix:
        case t.Block(rows) if len({tuple(cell.shape[1] for cell in row) for row in rows}) == 1:
            return matrix
        case t.Transpose(arg) if inner := multiplied_out(arg):
            return t.Block(tuple(tuple(map(t.Transpose, line)) for line in _columns(inner)))
        case t.Mul((first, *rest)) if rest and (left := multiplied_out(first)):
            right = multiplied_out(t.mul(*rest))
            widths = [cell.shape[1] for cell in left.rows[0]]
            if right and widths == [row[0].shape[0] for row in right.rows]:
                columns = _columns(right)
                return t.Block(
                    tuple(tuple(t.add(*map(t.mul, row, c)) for c in columns) for row in left.rows)
                )
    return None


def _columns(block: t.Block) -> list[tuple[Term, ...]]:
    return list(zip(*block.rows, strict=True))
