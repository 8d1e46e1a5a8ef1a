"""Ridge regression whose intercept is not penalised, so that shifting y only shifts b."""

from sympy import Eq, OneMatrix, Symbol, Trace, Transpose

from derivations.catalog.matrix_model import L, X, n, w, y
from derivations.catalog.ridge import sample
from derivations.steps import Derivation, derive

__all__ = ["derivation", "sample"]


def derivation() -> Derivation:
    b, penalty = Symbol("b"), Symbol("lambda_", positive=True)
    residual = X * w + b * OneMatrix(n, 1) - y
    loss = Trace(Transpose(residual) * residual) + penalty * Trace(w.T * w)
    return derive(Eq(L, loss), wrt=[w, b], title="Ridge regression with a free intercept")
