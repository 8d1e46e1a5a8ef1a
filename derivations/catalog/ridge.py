"""Least squares with a penalty on the length of the weights."""

from sympy import Eq, Symbol

from derivations.catalog import matrix_model as model
from derivations.catalog.matrix_model import L, squared_length, w
from derivations.steps import Derivation, derive


def derivation() -> Derivation:
    penalty = Symbol("lambda_", positive=True)
    loss = squared_length(model.residual) + penalty * squared_length(w)
    return derive(Eq(L, loss), wrt=[w], title="Ridge regression")


def sample() -> dict[str, object]:
    return model.sample() | {"lambda_": 10.0}
