"""Sums over samples rewritten as centred statistics.

A polynomial sum over the rows is an entry of a Gram matrix, and Σ u v = S_uv + n ū v̄, where S is
the scatter about the means. Once that is substituted, the large terms of an uncentred formula
cancel symbolically, before they can cancel in floating point.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import product
from math import prod

from sympy import Add, Expr, Mul, S, Symbol, default_sort_key, preorder_traversal

from numeric.compiling.entries import named
from numeric.compiling.indices import (
    Axis,
    Entry,
    Inverted,
    Joined,
    Node,
    Over,
    Solved,
    Total,
    at,
    bind,
    free_axes,
    mapped,
    opened,
    total,
    unbound,
)
from numeric.compiling.signature import Range, Signature

HIGHEST_POWER = 4
MOST_TERMS = 400
ONE = "the number one"
"""The name that carries fractions and written-out matrices into the arithmetic of the run."""

Column = tuple[str, ...]
"""The names of the arrays whose product, row by row, makes one or more columns."""


@dataclass(frozen=True)
class Gram:
    """One pass over the rows. `means` and `scatters` name its results, by column number."""

    weight: Column
    columns: tuple[Column, ...]
    total: str
    means: Mapping[str, int]
    scatters: Mapping[str, tuple[int, int]]


@dataclass(frozen=True)
class Reduction:
    """`formulas` read the statistics of `grams`, whose columns are data or `derived` from it."""

    formulas: Mapping[str, Expr]
    grams: tuple[Gram, ...]
    derived: Mapping[str, Expr]
    ranges: Mapping[str, tuple[Range, ...]]
    row_by_row: bool


class Moment(Node):
    """(length, *factors): the sum over the rows of a product of arrays, named without their row."""


class _NotPolynomial(Exception):
    pass


def reduction(formulas: Mapping[str, Expr], signature: Signature) -> Reduction:
    finder = _Finder(signature, frozenset(formulas))
    found = {name: finder.rewritten(formula) for name, formula in formulas.items()}
    moments = [n for f in found.values() for n in preorder_traversal(f) if isinstance(n, Moment)]
    layouts = {
        length: _Layout(number, [m for m in moments if m.args[0] == length], finder.ranges)
        for number, length in enumerate(dict.fromkeys(moment.args[0] for moment in moments))
    }

    means: dict[Expr, Expr] = {}

    def centred(expression: Expr) -> Expr:
        """Results that are means are written as such, so that they can cancel too."""
        if expression in means:
            return means[expression]
        if isinstance(expression, Entry) and expression.args[0] in means:
            return reduce(at, expression.args[1:], means[expression.args[0]])
        if isinstance(expression, Moment):
            return layouts[expression.args[0]].centred(expression)
        if not expression.has(Moment, *means):
            return expression
        if isinstance(expression, Total):
            axis, body = opened(expression.args[0])
            terms = _expanded(centred(body))
            return Add(*(total(term, [axis], signature.lengths) for term in terms))
        return _cancelled(mapped(centred, expression))

    reduced: dict[str, Expr] = {}
    for name, formula in found.items():
        reduced[name] = centred(formula)
        if _is_mean(reduced[name], layouts.values()):
            means[named(name)] = reduced[name]
    reduced = {name: _with_one(formula) for name, formula in reduced.items()}
    used = {symbol.name for formula in reduced.values() for symbol in formula.free_symbols}
    grams = tuple(layout.gram(used) for layout in layouts.values())
    read = {name for gram in grams for column in (gram.weight, *gram.columns) for name in column}
    derived = {name: array for array, name in finder.derived.items() if name in read}
    row_by_row = len(grams) == 1 and all(map(finder.is_row_by_row, derived.values()))
    return Reduction(reduced, grams, derived, finder.ranges, row_by_row)


class _Finder:
    """Replaces each sum over samples that is polynomial in the data by `Moment`s."""

    def __init__(self, signature: Signature, results: frozenset[str]) -> None:
        self.lengths, self.results = signature.lengths, results
        self.ranges = dict(signature.ranges)
        self.derived: dict[Expr, str] = {}

    def rewritten(self, expression: Expr) -> Expr:
        expression = mapped(self.rewritten, expression)
        if isinstance(expression, Total) and expression.args[0].args[0].is_long(self.lengths):
            try:
                return self.moments(*opened(expression.args[0]), [])
            except _NotPolynomial:
                pass
        return expression

    def moments(self, row: Axis, body: Expr, summed: list[Axis]) -> Expr:
        """The sum of `body` over `row` and the short axes in `summed`."""
        coefficient, arrays = S.One, []
        for factor in Mul.make_args(body):
            if row not in free_axes(factor):
                coefficient *= factor
                continue
            is_power = factor.is_Pow and factor.exp.is_Integer and factor.exp > 0
            base, times = factor.args if is_power else (factor, 1)
            if times <= HIGHEST_POWER:
                rest = Mul(*(f for f in Mul.make_args(body) if f != factor), base ** (times - 1))
                if (expansion := self.expansion(row, base, rest, summed)) is not None:
                    return expansion
            arrays += [base] * times
        factors = sorted((self.column(row, array) for array in arrays), key=default_sort_key)
        if sum(isinstance(factor, Entry) for factor in factors) > 2:
            raise _NotPolynomial
        moment = Moment(row.size, *factors) if factors else row.size
        return total(coefficient * moment, summed, self.lengths)

    def expansion(self, row: Axis, factor: Expr, rest: Expr, summed: list[Axis]) -> Expr | None:
        """The moments of `factor * rest`, if the factor is linear in something simpler."""
        match factor:
            case Add():
                return Add(*(self.moments(row, term * rest, summed) for term in factor.args))
            case Total() if not factor.args[0].args[0].is_long(self.lengths):
                axis, body = opened(factor.args[0])
                return self.moments(row, body * rest, [*summed, axis])
            case Solved() if not factor.args[1].args[0].is_long(self.lengths):
                matrix, vector, index = factor.args
                if row not in free_axes(matrix) | free_axes(index):
                    axis, body = opened(vector)
                    inverse = Inverted(matrix, index, axis)
                    return self.moments(row, inverse * body * rest, [*summed, axis])
            case Joined() if row not in free_axes(factor.args[0]):
                pieces = [
                    bind([axis], self.moments(row, piece * rest, []))
                    for axis, piece in map(opened, factor.args[1:])
                ]
                return total(Joined(factor.args[0], *pieces), summed, self.lengths)
        return None

    def column(self, row: Axis, array: Expr) -> Expr:
        """A name for the values of `array` down the rows, with its other index if it has one."""
        others = [*(free_axes(array) - {row})]
        if len(others) > 1 or any(axis.is_long(self.lengths) for axis in others):
            raise _NotPolynomial
        if array.has(Moment) or {symbol.name for symbol in array.free_symbols} & self.results:
            raise _NotPolynomial
        if self.is_whole_rows(array, row):
            return Entry(array.args[0], array.args[2]) if array.args[2:] else array.args[0]
        name = self.derived.setdefault(bind([row, *others], array), f"column {len(self.derived)}")
        self.ranges[name] = tuple(axis.range for axis in (row, *others))
        return Entry(named(name), *others) if others else named(name)

    def is_whole_rows(self, array: Expr, row: Axis) -> bool:
        if not isinstance(array, Entry):
            return False
        name, first, *others = array.args
        if first != row or self.ranges[name.name][0] != row.range or len(others) > 1:
            return False
        return not any(row in free_axes(index) for index in others)

    def is_row_by_row(self, array: Expr) -> bool:
        """Whether each row of a derived array needs only the same row of the data."""
        row, body = array.args

        def is_local(node: Expr) -> bool:
            if isinstance(node, Entry) and row in free_axes(node):
                return self.is_whole_rows(node, row)
            if isinstance(node, Axis):
                return not node.is_long(self.lengths)
            return node not in self.lengths and all(map(is_local, node.args))

        return is_local(body)


class _Layout:
    """Splits the moments over one length into a common weight and pairs of columns."""

    def __init__(
        self, number: int, moments: list[Expr], ranges: dict[str, tuple[Range, ...]]
    ) -> None:
        self.number, self.ranges = number, ranges
        self.length = moments[0].args[0]
        products = [moment.args[1:] for moment in moments]
        common = tuple(
            factor
            for factor in products[0]
            if isinstance(factor, Symbol) and all(p.count(factor) == 1 for p in products)
        )
        has_matrix = any(isinstance(factor, Entry) for p in products for factor in p)
        is_weighted = max(map(len, products)) >= len(common) + 2
        self.weight = common if is_weighted and (common in products or has_matrix) else ()
        self.columns: dict[Column, int] = {}
        self.means: dict[str, int] = {}
        self.scatters: dict[str, tuple[int, int]] = {}
        self.total = f"total {number}"

    def centred(self, moment: Expr) -> Expr:
        scalars = [f for f in moment.args[1:] if isinstance(f, Symbol) and f not in self.weight]
        sides = [[f] for f in moment.args[1:] if isinstance(f, Entry)]
        if len(sides) == 2:
            sides[0] += scalars
        else:
            half = 0 if sides else len(scalars) // 2
            sides += [side for side in (scalars[:half], scalars[half:]) if side]
        # A scatter is symmetric, so its indices can stand in one order: the older axis first.
        sides.sort(key=lambda side: default_sort_key(side[0]), reverse=True)
        columns = sorted(map(self.column, sides), key=lambda column: column[0])
        weight = named(self.total) if self.weight else self.length
        value = weight * Mul(*(self.statistic([column]) for column in columns))
        return value + self.statistic(columns) if len(columns) == 2 else value

    def column(self, side: list[Expr]) -> tuple[int, list[tuple[Expr, Range]]]:
        """The column's number, and its index with the range of that, if it has one."""
        names = tuple((f.args[0] if isinstance(f, Entry) else f).name for f in side)
        index = [(side[0].args[1], self.ranges[names[0]][1])] if isinstance(side[0], Entry) else []
        return self.columns.setdefault(names, len(self.columns)), index

    def statistic(self, columns: list[tuple[int, list[tuple[Expr, Range]]]]) -> Expr:
        """The mean of one column, or the scatter of two."""
        numbers = [number for number, _ in columns]
        name = f"statistic {self.number} {numbers}"
        if len(numbers) == 1:
            self.means[name] = numbers[0]
        else:
            self.scatters[name] = numbers[0], numbers[1]
        indices = [index for _, own in columns for index in own]
        self.ranges[name] = tuple(span for _, span in indices)
        return Entry(named(name), *(index for index, _ in indices)) if indices else named(name)

    def gram(self, used: set[str]) -> Gram:
        return Gram(
            tuple(factor.name for factor in self.weight),
            tuple(self.columns),
            self.total,
            {name: number for name, number in self.means.items() if name in used},
            {name: numbers for name, numbers in self.scatters.items() if name in used},
        )


def _is_mean(formula: Expr, layouts: Iterable[_Layout]) -> bool:
    _, body = unbound(formula)
    array = body.args[0] if isinstance(body, Entry) else body
    return array.is_Symbol and any(array.name in layout.means for layout in layouts)


def _expanded(expression: Expr) -> list[Expr]:
    """Its terms when multiplied out, but not yet collected."""
    if expression.is_Add:
        return [part for term in expression.args for part in _expanded(term)]
    choices = list(_choices(expression))
    if prod(map(len, choices)) > MOST_TERMS:
        return [expression]
    return [Mul(*choice) for choice in product(*choices)]


def _choices(term: Expr) -> Iterator[list[Expr]]:
    for factor in Mul.make_args(term):
        base, times = factor.as_base_exp()
        if base.is_Add and times.is_Integer and 0 < times <= HIGHEST_POWER:
            yield from [_expanded(base)] * times
        else:
            yield [factor]


def _cancelled(expression: Expr) -> Expr:
    """The expression multiplied out, if something cancels or it gets shorter."""
    if not (expression.is_Add or expression.is_Mul):
        return expression
    terms = _expanded(expression)
    collected = Add(*terms)
    different = {term.as_coeff_Mul()[1] for term in terms}
    cancels = len(Add.make_args(collected)) < len(different)
    return collected if cancels or _size(collected) < _size(expression) else expression


def _size(expression: Expr) -> int:
    return sum(1 for _ in preorder_traversal(expression))


def _with_one(expression: Expr) -> Expr:
    if expression.is_Pow:
        return _with_one(expression.base) ** expression.exp
    if isinstance(expression, Over) and expression.args[1].is_Number:
        return Over(expression.args[0], expression.args[1] * named(ONE))
    if expression.is_Rational and not expression.is_Integer:
        return expression * named(ONE)
    if expression.is_Mul:
        return Mul(*(f if f.is_Number else _with_one(f) for f in expression.args))
    return mapped(_with_one, expression)
