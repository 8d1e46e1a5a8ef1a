"""Least squares for errors that are correlated, with the covariance matrix Ω."""

from sympy import Eq, Inverse, MatrixSymbol, Q, Trace, Transpose

from derivations.catalog import matrix_model as model
from derivations.catalog.matrix_model import L, n, residual, w
from derivations.steps import Derivation, derive


def derivation() -> Derivation:
    covariance = MatrixSymbol("Omega", n, n)
    return derive(
        Eq(L, Trace(Transpose(residual) * Inverse(covariance) * residual)),
        wrt=[w],
        given=[Q.positive_definite(covariance)],
        title="Generalised least squares",
    )


def sample() -> dict[str, object]:
    """The correlation of two errors halves with each row between them."""
    covariance = [[0.5 ** abs(row - column) for column in range(8)] for row in range(8)]
    return model.sample() | {"Omega": covariance}
