"""Newton's method for logistic regression is a weighted least-squares fit, again and again."""

from derivations.catalog import logistic_regression
from derivations.catalog.matrix_model import shapes
from derivations.steps import Derivation, derive


def derivation() -> Derivation:
    return derive(
        r"L = -y^T \log p - (1 - y)^T \log(1 - p)",
        wrt="w",
        given=[*shapes, r"p = \operatorname{sigmoid}(X w)"],
        title="Iteratively reweighted least squares",
    )


def sample() -> dict[str, object]:
    rows = logistic_regression.sample()
    return {"X": rows["x"], "y": rows["y"]}
