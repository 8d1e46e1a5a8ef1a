"""The linear model Xw ≈ y, which several topics share."""

from sympy import Eq, Expr, Inverse, MatMul, MatrixExpr, MatrixSymbol, Trace, Transpose, symbols

n, d = symbols("n d", integer=True)
L = symbols("L")
X, y, w = MatrixSymbol("X", n, d), MatrixSymbol("y", n, 1), MatrixSymbol("w", d, 1)


def squared_length(vector: MatrixExpr) -> Expr:
    """vᵀv as a scalar. With `*`, SymPy would multiply the transpose into the brackets."""
    return Trace(MatMul(Transpose(vector), vector))


shapes = r"X \in \mathbb{R}^{n \times d}", r"y \in \mathbb{R}^n", r"w \in \mathbb{R}^d"
residual = X * w - y
loss = squared_length(residual) / 2
gradient = X.T * residual
normal_equation = Eq(X.T * X * w, X.T * y)
solution = Inverse(X.T * X) * X.T * y


def sample() -> dict[str, object]:
    """Eight students' two grades, and a final grade that weighs them 0.3 and 0.7."""
    grades = [[80, 86], [82, 80], [85, 78], [90, 90], [86, 82], [82, 90], [78, 80], [92, 94]]
    return {"X": grades, "y": [84.2, 80.6, 80.1, 90, 83.2, 87.6, 79.4, 93.4]}
