"""Which arrays a set of formulas takes, their shapes, and which sizes count samples."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from sympy import Basic, Expr, IndexedBase, MatrixSymbol, S, preorder_traversal

from numeric.compiling.entries import index_form, named
from numeric.compiling.indices import Axis, Entry, Lengths, free_axes, stem
from numeric.errors import FormulaError
from numeric.expressions import is_matrix

Range = tuple[Expr, Expr]


@dataclass(frozen=True)
class Signature:
    """`ranges` has the first and last index along each dimension of each name but the `sizes`."""

    ranges: Mapping[str, tuple[Range, ...]]
    sizes: tuple[str, ...]
    lengths: Lengths

    def shape(self, name: str) -> tuple[Expr, ...]:
        return tuple(last - first + 1 for first, last in self.ranges[name])


def signature_of(results: Sequence[Basic], others: Sequence[Basic] = ()) -> Signature:
    """What the formulas for some results read, with `others` that may have a row per sample."""
    declared: dict[str, tuple[Range, ...]] = {}
    used: dict[str, list[tuple[Expr, ...]]] = {}
    names, sizes = set(), set()
    for expression in (*results, *others):
        for array in expression.atoms(MatrixSymbol, IndexedBase):
            if array.shape is not None:
                lasts = [index_form(S(size)) for size in array.shape if size != 1]
                declared[str(array.name)] = tuple((S.One, last) for last in lasts)
        form = index_form(expression)
        names |= {symbol.name for symbol in form.free_symbols}
        for node in preorder_traversal(form):
            if isinstance(node, Entry):
                used.setdefault(node.args[0].name, []).append(node.args[1:])
            elif isinstance(node, Axis):
                sizes |= {symbol.name for symbol in node.free_symbols}
    ranges = {
        name: declared[name] if name in declared else _ranges_used(name, used.get(name, []))
        for name in sorted(names | set(declared))
    }
    for name, spans in ranges.items():
        if any(len(indices) != len(spans) for indices in used.get(name, [])):
            raise FormulaError(f"{name} is used with different numbers of indices")
        sizes |= {symbol.name for _, last in spans for symbol in last.free_symbols}
    ranges = {name: spans for name, spans in ranges.items() if name not in sizes}
    return Signature(ranges, tuple(sorted(sizes)), _lengths(ranges, results))


def _ranges_used(name: str, uses: list[tuple[Expr, ...]]) -> tuple[Range, ...]:
    """A sequence reaches as far as its indices do, and starts at 1 unless they start lower."""
    ranges = []
    for dimension, indices in enumerate(zip(*uses, strict=False)):
        first, last = S.One, None
        for index in indices:
            if len(axes := free_axes(index)) != 1 or index.has(Entry):
                continue
            (axis,) = axes
            ends = [index.xreplace({axis: end}) for end in axis.range]
            first = min([first, *(end for end in ends if end.is_Integer)])
            for end in ends[::-1]:
                if last is None or (last.is_Integer and not end.is_Integer) or _beyond(end, last):
                    last = end
        first = min([first, *(index for index in indices if index.is_Integer)])
        ranges.append((first, named(f"{name}_size{dimension}") if last is None else last))
    return tuple(ranges)


def _beyond(end: Expr, other: Expr) -> bool:
    return bool((end - other).is_Integer and end - other > 0)


def _lengths(ranges: Mapping[str, tuple[Range, ...]], results: Iterable[Basic]) -> Lengths:
    """Samples run down the rows of the data, and no result has their number as a size."""
    shapes = [[stem(last - first + 1) for first, last in spans] for spans in ranges.values()]
    short = {size for shape in shapes for size in shape[1:] if size != shape[0]}
    short |= {stem(index_form(S(n))) for r in results if is_matrix(r) for n in r.shape}
    return frozenset(shape[0] for shape in shapes if shape) - short
