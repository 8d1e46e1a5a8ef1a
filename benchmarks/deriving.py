"""The time of `derive`, from the command line and from Python, beside SymPy's own import.

SymPy is also the peer for a scalar loss: it differentiates and solves, without steps or proofs.
"""

import sympy
from timing import command_seconds, import_sympy_seconds, print_table, python_seconds, seconds

from derivations import derive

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


def main() -> None:
    yardstick = import_sympy_seconds()
    rows = []
    for name, (loss, wrt, given) in LOSSES.items():
        options = [word for fact in given for word in ("--given", fact)]
        whole = command_seconds("derive", loss, "--wrt", wrt, *options)
        inside = seconds(lambda: derive(loss, wrt, given).markdown())  # noqa: B023
        steps = len(derive(loss, wrt, given).steps)
        rows.append([name, steps, f"{inside:.3f}", f"{whole:.2f}", f"{whole / yardstick:.1f}"])
    peer = python_seconds("-c", PEER)
    label = f"line by SymPy {sympy.__version__}, result only"
    rows.append([label, 0, "", f"{peer:.2f}", f"{peer / yardstick:.1f}"])
    print_table(["Loss", "Proved steps", "Python (s)", "Command (s)", "× import sympy"], rows)


if __name__ == "__main__":
    main()
