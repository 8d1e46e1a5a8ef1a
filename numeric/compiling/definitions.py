"""Formulas keyed by their unknowns, however those are written, as formulas keyed by name."""

from collections.abc import Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any

import sympy
from sympy import Basic, Expr, S
from sympy.matrices.expressions.matexpr import MatrixElement

from numeric.compiling.entries import index_form, named
from numeric.compiling.indices import Entry
from numeric.compiling.signature import Range, signature_of
from numeric.errors import FormulaError
from numeric.expressions import Sample, Stack, is_matrix


def name_of(unknown: Any) -> str:
    """The name of the array that a symbol, or an entry or row of an array, belongs to."""
    if isinstance(unknown, sympy.Indexed | Sample | MatrixElement):
        return name_of(unknown.args[0])
    if isinstance(unknown, str | sympy.Symbol | sympy.MatrixSymbol | sympy.IndexedBase):
        return str(getattr(unknown, "name", unknown))
    raise FormulaError(f"{unknown} cannot be an unknown")


def by_name(formulas: Mapping[Any, Any], *context: Basic) -> dict[str, Expr]:
    """A formula for θ_j becomes one for θ, over the range that it or `context` gives j."""
    named = {}
    for key, formula in formulas.items():
        for unknown, part in _separated(key, sympy.sympify(formula, strict=True)):
            name = name_of(unknown)
            if indices := _indices(unknown):
                ranges = signature_of(context or [part]).ranges
                spans = ranges.get(name) or [_range(index, part, ranges) for index in indices]
                for index, span in reversed([*zip(indices, spans, strict=False)]):
                    part = Stack(part, (index, *span))
            named[name] = part
    return named


def _range(index: Expr, formula: Expr, ranges: Mapping[str, tuple[Range, ...]]) -> Range:
    """That of an array which `formula` reads at this index."""
    for entry in sorted(index_form(formula).atoms(Entry), key=sympy.default_sort_key):
        if named(index) in entry.args[1:]:
            return ranges[entry.args[0].name][entry.args[1:].index(named(index))]
    raise FormulaError(f"nothing gives the range of the index {index}")


def _indices(unknown: Any) -> tuple[Expr, ...]:
    match unknown:
        case sympy.Indexed() | Sample():
            indices = unknown.args[1:]
        case MatrixElement():
            sides = zip(unknown.args[1:], unknown.parent.shape, strict=True)
            indices = tuple(index + 1 for index, size in sides if size != 1)
        case _:
            return ()
    if not all(isinstance(index, sympy.Symbol | sympy.Idx) for index in indices):
        raise FormulaError(f"the index of the unknown {unknown} must be a letter")
    return tuple(indices)


def _separated(key: Any, formula: Expr) -> Iterator[tuple[Any, Expr]]:
    """Unknowns stacked in a column each get their own rows of the formula."""
    if not isinstance(key, sympy.BlockMatrix | sympy.MatrixBase):
        yield key, formula
        return
    top = S.Zero
    for block in key.blocks if isinstance(key, sympy.BlockMatrix) else key:
        if is_matrix(block):
            rows = sympy.MatrixSlice(formula, (top, top + block.rows), (0, formula.cols))
            yield from _separated(block, rows)
        else:
            yield block, MatrixElement(formula, top, 0)
        top += block.rows if is_matrix(block) else 1


def in_order(forms: Mapping[str, Expr]) -> dict[str, Expr]:
    """Each formula after those whose results it reads."""
    reads = {
        name: sorted({symbol.name for symbol in form.free_symbols} & set(forms))
        for name, form in forms.items()
    }
    try:
        return {name: forms[name] for name in TopologicalSorter(reads).static_order()}
    except CycleError as error:
        circle = ", ".join(error.args[1][1:])
        raise FormulaError(f"the formulas for {circle} need their own results") from None
