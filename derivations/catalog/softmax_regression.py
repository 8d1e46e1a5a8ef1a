"""The cross-entropy of K classes.

Adding one vector to all weights changes no probability, so a penalty picks one of the minima.
"""

from sympy import Eq, IndexedBase, MatrixSymbol, Sum, Symbol, Trace, exp, log, symbols

from derivations.catalog.line import L, i, n, total
from derivations.catalog.matrix_model import d
from derivations.steps import Derivation, derive
from numeric.expressions import Sample


def derivation() -> Derivation:
    j, k, classes = symbols("j k K", integer=True)
    penalty = Symbol("lambda_", positive=True)
    x, weights = Sample(MatrixSymbol("x", n, d), i), MatrixSymbol("w", classes, d)
    w_j, w_k = Sample(weights, j), Sample(weights, k)
    p, y = IndexedBase("p")[i, k], IndexedBase("y")[i, k]
    softmax = exp(Trace(w_k.T * x)) / Sum(exp(Trace(w_j.T * x)), (j, 1, classes))
    entropy = -total(Sum(y * log(p), (k, 1, classes)))
    return derive(
        Eq(L, entropy + penalty * Sum(Trace(w_k.T * w_k), (k, 1, classes))),
        wrt=["w"],
        given=[Eq(p, softmax), Eq(Sum(y, (k, 1, classes)), 1)],
        title="Softmax regression",
    )


def sample() -> dict[str, object]:
    labels = [0, 0, 1, 0, 1, 2, 1, 2, 2]
    return {
        "x": [[1, place - 4] for place in range(len(labels))],
        "y": [[int(label == k) for k in range(3)] for label in labels],
        "lambda_": 0.1,
    }
