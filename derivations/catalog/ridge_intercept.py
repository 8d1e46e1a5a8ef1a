"""Ridge regression whose intercept is not penalised, so that shifting y only shifts b."""

from sympy import Eq, OneMatrix, Symbol

from derivations.catalog.matrix_model import L, X, n, squared_length, w, y
from derivations.catalog.ridge import sample
from derivations.steps import Derivation, derive

__all__ = ["derivation", "sample"]


def derivation() -> Derivation:
    b, penalty = Symbol("b"), Symbol("lambda_", positive=True)
    residual = X * w + b * OneMatrix(n, 1) - y
    loss = squared_length(residual) + penalty * squared_length(w)
    return derive(Eq(L, loss), wrt=[w, b], title="Ridge regression with a free intercept")
