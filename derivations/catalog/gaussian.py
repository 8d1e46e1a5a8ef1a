"""The mean and the variance of a normal distribution, by maximum likelihood."""

from sympy import Eq, Symbol, log, pi

from derivations.catalog.line import n, total, x
from derivations.steps import Derivation, derive


def derivation() -> Derivation:
    mean, variance = Symbol("mu"), Symbol("v", positive=True)
    log_likelihood = -n / 2 * log(2 * pi * variance) - total((x - mean) ** 2) / (2 * variance)
    return derive(
        Eq(Symbol("ell"), log_likelihood),
        wrt=[mean, variance],
        maximize=True,
        title="Gaussian maximum likelihood",
    )


def sample() -> dict[str, object]:
    return {"x": [2, 4, 4, 4, 5, 5, 7, 9]}
