"""The cross-entropy of two classes. It is convex, but its minimum has no closed form."""

from sympy import Eq, Function, MatrixSymbol, Symbol, Trace, exp, log

from derivations.catalog.line import L, i, n, total, y
from derivations.catalog.matrix_model import d, w
from derivations.steps import Derivation, derive
from numeric.expressions import Sample


def derivation() -> Derivation:
    sigma, z = Function("sigma"), Symbol("z")
    x = Sample(MatrixSymbol("x", n, d), i)
    p = sigma(Trace(w.T * x))
    return derive(
        Eq(L, -total(y * log(p) + (1 - y) * log(1 - p))),
        wrt=[w],
        given=[Eq(sigma(z), 1 / (1 + exp(-z)))],
        title="Logistic regression",
    )


def sample() -> dict[str, object]:
    """A constant and the hours of study, and whether the exam was passed."""
    return {"x": [[1, hours] for hours in range(1, 9)], "y": [0, 0, 1, 0, 1, 0, 1, 1]}
