"""An estimator's mean squared error is its variance plus its squared bias."""

from derivations.steps import Derivation, derive


def derivation() -> Derivation:
    error = r"\mathbb{E}[(\hat\theta - \theta)^2]"
    parts = r"\mathrm{Var}(\hat\theta) + (\mathbb{E}[\hat\theta] - \theta)^2"
    return derive(f"{error} = {parts}", given=[r"\hat\theta \sim p"], title="Bias and variance")
