"""The direction in which data vary most is an eigenvector of their covariance matrix."""

from derivations.steps import Derivation, derive


def derivation() -> Derivation:
    given = [r"S \in \mathbb{R}^{d \times d}", r"S \succeq 0", "u^T u = 1"]
    return derive("V = u^T S u", "u", given, maximize=True, title="The first principal component")


def sample() -> dict[str, object]:
    return {"S": [[4, 2, 0], [2, 3, 1], [0, 1, 1]]}
