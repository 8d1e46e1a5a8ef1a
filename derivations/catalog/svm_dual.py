"""The widest margin between two classes, with a price C for each unit by which a point is in it."""

from derivations.steps import Derivation, derive


def derivation() -> Derivation:
    margins = [r"y_i (w^T x_i + b) \ge 1 - \xi_i", r"\xi_i \ge 0"]
    return derive(
        r"L = \frac{1}{2} \|w\|^2 + C \sum_{i=1}^n \xi_i",
        wrt=["w", "b", r"\xi_i"],
        given=[r"x_i \in \mathbb{R}^d", "C > 0", *margins],
        title="The support vector machine and its dual",
    )


def sample() -> dict[str, object]:
    points = [[0, 0], [1, 0], [2, 2], [0, 1], [3, 2], [2, 3], [1, 1.5], [3, 4]]
    return {"x": points, "y": [-1, -1, -1, -1, 1, 1, 1, 1], "C": 1.0}
