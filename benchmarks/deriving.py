"""The time of `derive` and `differentiate`, from the command line and from Python.

SymPy is the peer: it differentiates and solves, without steps or proofs. Its import is the
yardstick for a whole command.
"""

import subprocess
import sys

import sympy
from timing import command_seconds, import_sympy_seconds, print_table, python_seconds

from derivations import derive, differentiate

SHAPES = [r"X \in \mathbb{R}^{n \times d}", r"y \in \mathbb{R}^n", r"w \in \mathbb{R}^d"]
LOSSES = {
    "ridge": (r"L = \|Xw - y\|^2 + \lambda \|w\|^2", "w", [*SHAPES, r"\lambda > 0"]),
    "line": (r"L = \sum_{i=1}^n (y_i - w x_i - b)^2", "w,b", []),
    "Gaussian": (r"L = n \ln s + \frac{1}{2 s^2} \sum_{i=1}^n (x_i - m)^2", "m,s", ["s > 0"]),
    "logistic": (
        r"L = \sum_{i=1}^n \log(1 + e^{-y_i w^T x_i})",
        "w",
        [r"x_i \in \mathbb{R}^d", SHAPES[2]],
    ),
    "quartic, 5 unknowns": (
        r"L = \sum_{i=1}^n (y_i - a - b x_i - c x_i^2 - g x_i^3 - h x_i^4)^2",
        "a,b,c,g,h",
        [],
    ),
}
PEER = """
from sympy import IndexedBase, Sum, expand, factor_terms, solve, symbols
w, b, i, n = symbols("w b i n")
x, y = IndexedBase("x"), IndexedBase("y")
loss = Sum((y[i] - w * x[i] - b) ** 2, (i, 1, n))
assert solve([factor_terms(expand(loss.diff(unknown))).doit() for unknown in (w, b)], [w, b])
"""


OTHERS = {
    "minimum norm": (r"L = \|x\|^2", "x", ["Ax = b"]),
    "SVM dual": (r"L = \frac{1}{2} \|w\|^2", "w,b", [r"y_i (w^T x_i + b) \ge 1"]),
    "lasso": (r"L = \frac{1}{2} \|Xw - y\|^2 + \lambda \|w\|_1", "w", [r"\lambda > 0"]),
    "bias and variance": (
        r"\mathbb{E}[(T - c)^2] = \mathrm{Var}(T) + (\mathbb{E}[T] - c)^2",
        None,
        [r"T \sim p"],
    ),
}
SYMBOLS = """
from sympy import *
x, n, d = symbols("x n d")
X, A = MatrixSymbol("X", n, d), MatrixSymbol("A", n, n)
w, y = MatrixSymbol("w", d, 1), MatrixSymbol("y", n, 1)
"""


def network(depth):
    layers = [rf"h_{{{k}}} = \tanh(W_{{{k}}} h_{{{k - 1}}})" for k in range(1, depth + 1)]
    peer = "w"
    for k in range(1, depth + 1):
        peer = f"(MatrixSymbol('W{k}', d, d) * {peer}).applyfunc(tanh)"
    loss = f"(lambda h: Trace(h.T * h))({peer}).diff(MatrixSymbol('W1', d, d))"
    return rf"L = \|h_{{{depth}}}\|^2", "W_1", layers, loss


# The expression, the unknown, the givens, and the same derivative in SymPy.
DERIVATIVES = {
    "sigmoid": (r"s = \frac{1}{1 + e^{-x}}", "x", [], "diff(1 / (1 + exp(-x)), x)"),
    "least squares": (r"\|Xw - y\|^2", "w", [], "((X * w - y).T * (X * w - y)).diff(w)"),
    "trace": (r"\operatorname{tr}(X^T A X)", "X", [], "Trace(X.T * A * X).diff(X)"),
    "log-determinant": (r"\log \det A", "A", [], "log(Determinant(A)).diff(A)"),
    "2 layers": network(2),
    "6 layers": network(6),
}


def first_call(setup, call):
    """The CPU time of one call in a new process, in which no cache is warm."""
    code = f"{setup}\nfrom time import process_time as now\nt = now()\n{call}\nprint(now() - t)"
    runs = [subprocess.run([sys.executable, "-c", code], capture_output=True) for _ in range(3)]
    return "fails" if runs[0].returncode else f"{min(float(run.stdout) for run in runs):.3f}"


def row(function, formula, wrt, given, yardstick):
    name = function.__name__
    options = [word for fact in given for word in ("--given", fact)] + ["--wrt", wrt] * bool(wrt)
    whole = command_seconds(name, formula, *options)
    inside = first_call(f"from derivations import {name}", f"{name}{(formula, wrt, given)!r}")
    steps = len(function(formula, wrt, given).steps)
    return [steps, inside, f"{whole:.2f}", f"{whole / yardstick:.1f}"]


def main() -> None:
    yardstick = import_sympy_seconds()
    header = ["Proved steps", "Python (s)", "Command (s)", "× import sympy"]
    rows = [[name, *row(derive, *case, yardstick)] for name, case in (LOSSES | OTHERS).items()]
    peer = python_seconds("-c", PEER)
    label = f"line by SymPy {sympy.__version__}, result only"
    rows.append([label, 0, "", f"{peer:.2f}", f"{peer / yardstick:.1f}"])
    print_table(["Derivation", *header], rows)
    rows = [
        [name, *row(differentiate, *case, yardstick), first_call(SYMBOLS, peer)]
        for name, (*case, peer) in DERIVATIVES.items()
    ]
    print_table(["Derivative", *header, "SymPy's diff, result only (s)"], rows)


if __name__ == "__main__":
    main()
