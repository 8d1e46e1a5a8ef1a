"""The SymPy vocabulary that `numeric` compiles, and the three classes that SymPy lacks for it.

A symbol's name is the keyword under which its data arrives, so it is a Python identifier
(`lambda_`). Symbols of different classes that share a name share their data. Sizes are plain
symbols, read off the data. Evaluated and unevaluated expressions are equally welcome.

Scalars
    `Symbol`, numbers, `pi`, `E`, `Add`, `Mul`, `Pow`, elementary functions, `Abs`, `sign`, `Max`,
    `Min`, `Piecewise`, `gamma`, `loggamma`, `digamma`, `factorial`, `erf`, `KroneckerDelta`.
    Write the sigmoid, softplus and softmax out with `exp` and `log`: they compile without overflow.
Sequences
    `IndexedBase("x")[i]` and `[i, j]` count from 1, as do `Sum(..., (i, 1, n))` and `Product`.
Matrices
    `MatrixSymbol` (a vector is d by 1, and its data is 1-D), `MatAdd`, `MatMul`, `MatPow`,
    `Transpose`, `Inverse`, `Identity`, `OneMatrix`, `ZeroMatrix`, `DiagMatrix(vector)`,
    `HadamardProduct`, `HadamardPower`, `A.applyfunc(f)`, `BlockMatrix`, `ImmutableMatrix`.
Scalars from matrices
    `Trace` (also to use a 1 by 1 product as a scalar), `Determinant`, and SymPy's own entries,
    which count from 0: the entry A_ij is `A[i - 1, j - 1]`. A norm is the root of a trace.
Matrices from indices
    `Sample`, `MatrixSum` and `Stack`, below.
"""

from typing import Any

from sympy import Basic, Expr, MatrixExpr, S, Sum, Tuple, sympify


class Sample(MatrixExpr):  # type: ignore[misc]
    """The vector x_i: row `index` (from 1) of `table`, as a column.

    >>> from sympy import MatrixSymbol, symbols
    >>> i, n, d = symbols("i n d")
    >>> Sample(MatrixSymbol("x", n, d), i).shape
    (d, 1)
    """

    def __new__(cls, table: MatrixExpr, index: Expr | int) -> Any:
        return Basic.__new__(cls, table, sympify(index, strict=True))

    @property
    def shape(self) -> tuple[Expr, Expr]:
        return self.args[0].cols, S.One

    def _entry(self, row: Expr, _column: Expr, **_: object) -> Expr:
        table, index = self.args
        return table[index - 1, row]

    def _sympystr(self, printer: Any) -> str:
        return "{}[{}]".format(*map(printer._print, self.args))

    def _latex(self, printer: Any) -> str:
        return "{{{}}}_{{{}}}".format(*map(printer._print, self.args))


class _OverIndex(MatrixExpr):  # type: ignore[misc]
    """A matrix made from a `body` whose index runs over `limits`, which are as in `Sum`."""

    def __new__(cls, body: Expr, limits: tuple[Any, Any, Any]) -> Any:
        return Basic.__new__(cls, sympify(body, strict=True), Tuple(*limits))

    @property
    def free_symbols(self) -> set[Basic]:
        body, (index, first, last) = self.args
        return set(body.free_symbols - {index} | first.free_symbols | last.free_symbols)


class MatrixSum(_OverIndex):
    """A sum of vectors or matrices.

    >>> from sympy import MatrixSymbol, symbols
    >>> i, n, d = symbols("i n d")
    >>> x = Sample(MatrixSymbol("x", n, d), i)
    >>> MatrixSum(x * x.T, (i, 1, n)).shape
    (d, d)
    """

    @property
    def shape(self) -> tuple[Expr, Expr]:
        rows, columns = self.args[0].shape
        return rows, columns

    def _entry(self, row: Expr, column: Expr, **_: object) -> Expr:
        body, limits = self.args
        return Sum(body[row, column], limits)

    def _latex(self, printer: Any) -> str:
        body, limits = self.args
        return r"\left(\sum_{{{}={}}}^{{{}}} \left({}\right)\right)".format(
            *map(printer._print, (*limits, body))
        )


class Stack(_OverIndex):
    """The matrix whose i-th row is `body`: a scalar, or a row or column vector.

    >>> from sympy import ImmutableMatrix, IndexedBase, symbols
    >>> i, n = symbols("i n")
    >>> Stack(ImmutableMatrix([[IndexedBase("x")[i], 1]]), (i, 1, n)).shape
    (n, 2)
    """

    @property
    def shape(self) -> tuple[Expr, Expr]:
        body, (_, first, last) = self.args
        rows, columns = body.shape if is_matrix(body) else (S.One, S.One)
        return last - first + 1, S.One * rows * columns

    def _entry(self, row: Expr, column: Expr, **_: object) -> Expr:
        body, (index, first, _last) = self.args
        if is_matrix(body):
            body = body[0, column] if body.rows == 1 else body[column, 0]
        return body.subs(index, row + first)

    def _latex(self, printer: Any) -> str:
        body, limits = self.args
        return r"\left[{}\right]_{{{}={}}}^{{{}}}".format(*map(printer._print, (body, *limits)))


def is_matrix(expression: Basic) -> bool:
    return bool(getattr(expression, "is_Matrix", False))
