"""A line through points that do not all count the same."""

from sympy import Eq, IndexedBase

from derivations.catalog import line
from derivations.catalog.line import L, b, i, residual, total, w
from derivations.steps import Derivation, derive


def derivation() -> Derivation:
    weight = IndexedBase("a")[i]
    loss = total(weight * residual**2)
    return derive(Eq(L, loss), wrt=[w, b], given=[weight > 0], title="Weighted least squares")


def sample() -> dict[str, object]:
    return line.sample() | {"a": [1, 2, 4, 2, 1]}
