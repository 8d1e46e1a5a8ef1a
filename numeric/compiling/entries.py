"""From the SymPy vocabulary to the index form: one rule for each kind of node."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import sympy
from sympy import Add, Basic, Expr, Mul, S, Symbol
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from numeric.compiling.indices import (
    Axis,
    Det,
    Entry,
    Inverted,
    Joined,
    Lengths,
    Prod,
    bind,
    delta,
    free_axes,
    fresh,
    total,
)
from numeric.errors import FormulaError
from numeric.expressions import MatrixSum, Sample, Stack, is_matrix


def named(name: object) -> Symbol:
    """The symbol of the index form for a name, whatever its class and assumptions were."""
    return Symbol(str(name), real=True)


def index_form(expression: Basic, lengths: Lengths = frozenset()) -> Expr:
    """The expression as a scalar, vector or matrix in index form. Sizes of 1 have no axis."""
    reader = _Reader(lengths)
    if not is_matrix(expression):
        return reader.scalar(expression)
    row, column = map(reader.index, expression.shape)
    return bind(_axes([row, column]), reader.entry(expression, row, column))


def _axes(indices: Sequence[Expr]) -> list[Axis]:
    return [index for index in indices if isinstance(index, Axis)]


def _extreme(limit: Expr, end: int) -> Expr:
    """The least (0) or the greatest (1) value of a limit such as i + 1."""
    axes = free_axes(limit)
    if len(axes) > 1 or any(free_axes(limit - axis) for axis in axes):
        raise FormulaError("a limit of a sum may only be another index plus a constant")
    return limit.xreplace({axis: axis.range[end] for axis in axes})


def _where(condition: Basic, value: Expr, otherwise: int) -> Expr:
    return value if condition is S.true else sympy.Piecewise((value, condition), (otherwise, True))


@dataclass(frozen=True)
class _Reader:
    lengths: Lengths
    scope: Mapping[Basic, Expr] = field(default_factory=dict)

    def given(self, symbol: Basic, value: Expr) -> "_Reader":
        return replace(self, scope={**self.scope, symbol: value})

    def index(self, size: Expr | int) -> Expr:
        return S.One if size == 1 else fresh(1, self.scalar(S(size)))

    def enter(self, limits: Sequence[Expr]) -> tuple[Axis, Basic, "_Reader"]:
        """Where a limit holds another index, the axis runs over all it can, under a condition."""
        symbol, first, last = limits
        low, high = self.scalar(first), self.scalar(last)
        axis = fresh(_extreme(low, 0), _extreme(high, 1))
        inside = sympy.And(
            *(a <= b for a, b, end in ((low, axis, low), (axis, high, high)) if free_axes(end))
        )
        return axis, inside, self.given(symbol, axis)

    def scalar(self, node: Basic) -> Expr:
        if node in self.scope:
            return self.scope[node]
        if is_matrix(node):
            if node.shape != (1, 1):
                raise FormulaError(f"{node} is a matrix, where a scalar is needed")
            return self.entry(node, S.One, S.One)
        match node:
            case sympy.Symbol() | sympy.Idx():
                return named(node)
            case sympy.Indexed():
                return Entry(named(node.base.name), *map(self.scalar, node.indices))
            case MatrixElement():
                return self.entry(node.parent, self.scalar(node.i) + 1, self.scalar(node.j) + 1)
            case sympy.Sum() | sympy.Product():
                return self.reduction(node)
            case sympy.Trace():
                index = self.index(node.arg.shape[0])
                return total(self.entry(node.arg, index, index), _axes([index]), self.lengths)
            case sympy.Determinant():
                return self.scalar(node.arg) if node.arg.rows == 1 else Det(self.square(node.arg))
            case sympy.KroneckerDelta():
                return delta(*map(self.scalar, node.args[:2]))
            case sympy.UnevaluatedExpr():
                return self.scalar(node.args[0])
            case sympy.Derivative() | sympy.Integral() | sympy.Limit():
                raise FormulaError(f"{node} must be worked out before it is compiled")
        return node.func(*map(self.scalar, node.args)) if node.args else node

    def reduction(self, node: Expr) -> Expr:
        axes: list[Axis] = []
        inside, reader = S.true, self
        for limits in reversed(node.limits):
            axis, condition, reader = reader.enter(limits)
            axes, inside = [*axes, axis], inside & condition
        body = _where(inside, reader.scalar(node.function), int(isinstance(node, sympy.Product)))
        if isinstance(node, sympy.Sum):
            return total(body, axes, self.lengths)
        for axis in reversed(axes):
            body = Prod(bind([axis], body))
        return body

    def square(self, matrix: Expr) -> Expr:
        row, column = map(self.index, matrix.shape)
        return bind([row, column], self.entry(matrix, row, column))

    def entry(self, node: Basic, row: Expr, column: Expr) -> Expr:
        """The entry at (row, column), counted from 1."""
        summed: list[Axis] = []
        body = self.factors(node, row, column, summed)
        return total(body, summed, self.lengths)

    def factors(self, node: Basic, row: Expr, column: Expr, summed: list[Axis]) -> Expr:
        """The entry, still to be summed over the axes that this appends to `summed`."""
        if not is_matrix(node):
            return self.scalar(node)
        match node:
            case sympy.MatrixSymbol():
                indices = [i for i, n in zip((row, column), node.shape, strict=True) if n != 1]
                return Entry(named(node.name), *indices) if indices else named(node.name)
            case sympy.MatMul():
                return self.chain(node.args, row, column, summed)
            case sympy.MatAdd():
                return Add(*(self.entry(term, row, column) for term in node.args))
            case sympy.Transpose() | sympy.Adjoint():
                return self.factors(node.args[0], column, row, summed)
            case sympy.MatPow():
                return self.power(node, row, column, summed)
            case sympy.Identity():
                return delta(row, column)
            case sympy.OneMatrix():
                return S.One
            case sympy.ZeroMatrix():
                return S.Zero
            case sympy.DiagMatrix():
                return self.component(node.args[0], row) * delta(row, column)
            case sympy.HadamardProduct():
                return Mul(*(self.entry(factor, row, column) for factor in node.args))
            case sympy.HadamardPower():
                return self.entry(node.base, row, column) ** self.entry(node.exp, row, column)
            case ElementwiseApplyFunction():
                (variable,), formula = node.function.args
                return self.given(variable, self.entry(node.expr, row, column)).scalar(formula)
            case Sample():
                return self.entry(node.args[0], self.scalar(node.args[1]), row)
            case MatrixSum():
                axis, inside, reader = self.enter(node.args[1])
                summed.append(axis)
                return reader.factors(node.args[0], row, column, summed) * _where(inside, S.One, 0)
            case Stack():
                body, (symbol, first, _) = node.args
                return self.given(symbol, row + self.scalar(first) - 1).component(body, column)
            case sympy.BlockMatrix():
                return self.blocks(node.blocks.tolist(), row, column)
            case sympy.MatrixBase():
                return self.blocks(node.tolist(), row, column)
            case sympy.MatrixSlice() if node.rowslice[2] == node.colslice[2] == 1:
                down, right = self.scalar(node.rowslice[0]), self.scalar(node.colslice[0])
                return self.factors(node.parent, row + down, column + right, summed)
        raise FormulaError(f"{type(node).__name__} cannot be compiled")

    def component(self, vector: Basic, index: Expr) -> Expr:
        is_row = is_matrix(vector) and vector.rows == 1
        return self.entry(vector, S.One, index) if is_row else self.entry(vector, index, S.One)

    def chain(self, factors: Sequence[Basic], row: Expr, column: Expr, summed: list[Axis]) -> Expr:
        matrices = [factor for factor in factors if is_matrix(factor)]
        links = [self.index(matrix.shape[1]) for matrix in matrices[:-1]]
        summed.extend(_axes(links))
        ends = zip(matrices, [row, *links], [*links, column], strict=True)
        return Mul(
            *(self.scalar(factor) for factor in factors if not is_matrix(factor)),
            *(self.factors(matrix, left, right, summed) for matrix, left, right in ends),
        )

    def power(self, node: Expr, row: Expr, column: Expr, summed: list[Axis]) -> Expr:
        base, exponent = node.base, node.exp
        if base.shape == (1, 1):
            return self.scalar(base) ** self.scalar(exponent)
        if isinstance(base, sympy.DiagMatrix):
            return self.component(base.args[0], row) ** self.scalar(exponent) * delta(row, column)
        if exponent == -1:
            return Inverted(self.square(base), row, column)
        if not exponent.is_Integer or not 0 < abs(exponent) <= 16:
            raise FormulaError(f"the matrix power {exponent} cannot be compiled")
        factor = base if exponent > 0 else sympy.Inverse(base)
        return self.chain([factor] * abs(exponent), row, column, summed)

    def blocks(self, grid: list[list[Basic]], row: Expr, column: Expr) -> Expr:
        def axis(block: Basic, side: int) -> Axis:
            return fresh(1, self.scalar(S(block.shape[side])) if is_matrix(block) else S.One)

        def place(axis: Axis) -> Expr:
            return S.One if axis.size == 1 else axis

        def joined(index: Expr, axes: list[Axis], pieces: list[Expr]) -> Expr:
            if all(axis.size == 1 for axis in axes) and index.is_Integer:
                return pieces[index - 1]
            if len(pieces) == 1:
                return pieces[0].xreplace({axes[0]: index})
            return Joined(index, *(bind([a], p) for a, p in zip(axes, pieces, strict=True)))

        downs, rights = [axis(line[0], 0) for line in grid], [axis(top, 1) for top in grid[0]]
        lines = [
            [self.entry(b, place(down), place(r)) for b, r in zip(line, rights, strict=True)]
            for line, down in zip(grid, downs, strict=True)
        ]
        return joined(row, downs, [joined(column, rights, line) for line in lines])
