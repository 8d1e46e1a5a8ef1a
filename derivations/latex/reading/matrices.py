"""Matrices and vectors that are written out: in a grid, or as a list in brackets."""

from collections.abc import Sequence

from derivations.latex.errors import LatexError
from derivations.latex.parsing import commands as known
from derivations.latex.parsing.lettering import is_mark
from derivations.latex.reading.context import Context
from derivations.latex.reading.ellipses import DOTS, with_ranges
from derivations.latex.reading.shapes import expect_matrix, same_shape, square, times
from derivations.latex.syntax import Bracket, Empty, Grid, Listing, Span, Syntax
from derivations.terms import (
    ONE,
    ZERO,
    Block,
    Diag,
    Div,
    Filled,
    Identity,
    Mul,
    Product,
    ShapeError,
    Size,
    Stack,
    Term,
    Trace,
    Transpose,
    Unsupported,
    call,
    common_shape,
    mul,
    zeros,
)


def read_grid(ctx: Context, grid: Grid) -> Term:
    if diagonal := _dotted_diagonal(grid):
        entries = block(ctx, [[term] for term in read_items(ctx, diagonal, grid.span)])
        if not all(is_mark(cell, *known.DOTS) or ctx.read(cell).is_scalar for cell in diagonal):
            raise Unsupported("a diagonal of blocks with dots or blanks is not understood")
        is_identity = isinstance(entries, Filled) and entries.value == 1
        return Identity(entries.shape[0]) if is_identity else Diag(entries)
    if {len(cells) for cells in grid.rows} == {1} and _is_filled([cell for (cell,) in grid.rows]):
        return read_items(ctx, [cell for (cell,) in grid.rows], grid.span)[0]
    rows: list[list[Term]] = []
    for cells in grid.rows:
        filled = [cell for cell in cells if not isinstance(cell, Empty)]
        if filled and all(is_mark(cell, *known.DOTS) for cell in filled):
            rows.append([DOTS])
        elif len(filled) < len(cells) and len(filled) > 1:
            raise LatexError("a cell of this matrix is blank", grid.span)
        else:
            rows.append(_side_by_side(ctx, filled, grid.span))
    if not rows:
        raise LatexError("this matrix is empty", grid.span)
    if [DOTS] in rows:
        whole = [row[0] if len(row) == 1 else block(ctx, [row]) for row in rows]
        rows = [[term] for term in with_ranges(whole, Stack, grid.span)]
    return block(ctx, rows)


def _is_filled(cells: Sequence[Syntax]) -> bool:
    """Whether they are dots and one of 0 and 1."""
    written = {cell for cell in cells if not is_mark(cell, *known.DOTS)}
    digits = [getattr(cell, "digits", "") for cell in written]
    return digits in (["0"], ["1"]) and any(is_mark(cell, *known.DOTS) for cell in cells)


def _dotted_diagonal(grid: Grid) -> list[Syntax]:
    """The diagonal of a square that has ⋱ on it and zeros beside it, or only blanks beside it."""
    if any(len(cells) != len(grid.rows) for cells in grid.rows):
        return []
    diagonal = [cells[at] for at, cells in enumerate(grid.rows)]
    others = [cell for at, row in enumerate(grid.rows) for cell in (*row[:at], *row[at + 1 :])]
    if others and all(isinstance(cell, Empty) for cell in others):
        return diagonal
    is_clear = all(
        isinstance(cell, Empty) or is_mark(cell, *known.DOTS) or getattr(cell, "digits", "") == "0"
        for cell in others
    )
    return diagonal if is_clear and any(is_mark(cell, r"\ddots") for cell in diagonal) else []


def read_items(ctx: Context, nodes: Sequence[Syntax], span: Span) -> list[Term]:
    """The items of a list. A run with dots becomes one matrix, with an item in each row."""
    terms = [DOTS if is_mark(node, *known.DOTS) else ctx.read(node) for node in nodes]
    if DOTS not in terms:
        return terms
    if set(terms) in ({DOTS, ONE}, {DOTS, ZERO}):
        size = ctx.any_size(id(nodes[0]))
        ctx.fitting.update([str(size)] * ctx.is_free(size))
        return [Filled(1 if ONE in terms else 0, (size, 1))]
    return with_ranges([_flipped(term) for term in terms], Stack, span)


def _side_by_side(ctx: Context, nodes: Sequence[Syntax], span: Span) -> list[Term]:
    terms = read_items(ctx, nodes, span)
    dotted = any(is_mark(node, *known.DOTS) for node in nodes)
    return [_flipped(term) for term in terms] if dotted else terms


def _flipped(term: Term) -> Term:
    return term if term.is_scalar else term.arg if isinstance(term, Transpose) else Transpose(term)


def block(ctx: Context, rows: Sequence[Sequence[Term]]) -> Term:
    """A matrix of blocks, in which 0 and I take the size of their row and their column."""
    if len(rows) == 1 == len(rows[0]):
        return rows[0][0]
    cells = [list(row) for row in rows]
    if any(not cell.is_scalar for row in cells for cell in row):
        regular = len({len(row) for row in cells}) == 1
        columns = [list(column) for column in zip(*cells, strict=True)] if regular else []
        heights = [_common(ctx, row, 0) for row in cells]
        widths = [_common(ctx, column, 1) for column in columns]
        for row, height in zip(cells, heights, strict=True):
            for at, cell in enumerate(row):
                fits = cell == ZERO and regular
                row[at] = (
                    zeros((ctx.size(height), ctx.size(widths[at]))) if fits else ctx.current(cell)
                )
    try:
        return Block(tuple(map(tuple, cells)))
    except ShapeError:
        ranks = {cell.shape.count(1) for row in cells for cell in row}
        if len(ranks) > 1 and 1 in (len(cells), max(map(len, cells))):
            raise Unsupported("a list of arrays of different kinds is not understood") from None
        raise


def _common(ctx: Context, cells: Sequence[Term], axis: int) -> Size:
    if any(cell.shape[axis] != 1 for cell in cells):
        for cell in cells:
            expect_matrix(ctx, cell, capitals_only=axis == 1)
    sizes = [cell.shape[axis] for cell in cells if cell != ZERO]
    if not sizes:
        is_block = ctx.resort_to("a 0 beside blocks is a block")
        return ctx.any_size(("zeros", axis), may_be_one=True) if is_block else 1
    for size in sizes[1:]:
        ctx.unify(sizes[0], size)
    return sizes[0]


def read_list(ctx: Context, items: Listing, kind: str) -> Term:
    """(a, b) is a column and [a, b] a row, or the other way round. Semicolons stack."""
    if not set(items.separators) <= {",", ";"}:
        raise LatexError("this list is not understood", items.span)
    rows: list[list[Syntax]] = [[items.items[0]]]
    for separator, item in zip(items.separators, items.items[1:], strict=True):
        rows += [[]] if separator == ";" else []
        rows[-1].append(item)
    if len(rows) > 1:
        return read_grid(ctx, Grid(items.span, tuple(map(tuple, rows))))
    terms = _side_by_side(ctx, items.items, items.span)
    row = block(ctx, [terms])
    if row.shape[0] != 1 or (kind == "[") != bool(ctx.either("a list lies the other way", kind)):
        return row
    return block(ctx, [[_flipped(term)] for term in terms])


def read_transposed_list(ctx: Context, items: Listing) -> Term:
    """(a, b)ᵀ is a column."""
    if ";" in items.separators:
        return _flipped(read_list(ctx, items, "["))
    return block(ctx, [[_flipped(term)] for term in _side_by_side(ctx, items.items, items.span)])


def read_angles(ctx: Context, items: Listing, weight: Term | None = None) -> Term:
    """⟨u, v⟩ is an inner product, and ⟨u, v⟩_A is uᵀAv. Of scalars it may be a vector."""
    if len(items.items) != 2 and weight is None:
        return read_list(ctx, items, "(")
    first, second, *others = (ctx.read(item) for item in items.items)
    if weight is not None:
        expect_matrix(ctx, first)
        expect_matrix(ctx, weight, capitals_only=True)
        if others or weight.is_scalar or first.shape[1] != 1:
            raise Unsupported("this inner product is not understood")
        return times(ctx, [_flipped(first), square(ctx, weight), second])
    if first.is_scalar and second.is_scalar:
        is_list = first not in ctx.keys
        other = "are an inner product" if is_list else "list the entries of a vector"
        if is_list != ctx.choose(f"the angle brackets {other}"):
            return read_list(ctx, items, "(")
        expect_matrix(ctx, first)
    first, second = same_shape(ctx, [first, second])
    common_shape("take the inner product of", (first, second))
    product = Mul((_flipped(first), second))
    return product if product.is_scalar else Trace(product)


def read_multinomial(ctx: Context, total: Syntax, counts: Syntax) -> Term | None:
    """n over x_1, …, x_k is n! / (x_1! ⋯ x_k!)."""
    counts = counts.body if isinstance(counts, Bracket) and not counts.kind else counts
    if not isinstance(counts, Listing) or set(counts.separators) != {","}:
        return None
    terms = [
        DOTS if is_mark(x, *known.DOTS) else call("factorial", ctx.read(x)) for x in counts.items
    ]
    return Div(call("factorial", ctx.read(total)), mul(*with_ranges(terms, Product, counts.span)))
