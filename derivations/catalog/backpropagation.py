"""The gradients of a network with one hidden layer."""

from derivations.steps import Derivation, differentiate

SHAPES = [r"W_1 \in \mathbb{R}^{m \times d}", r"W_2 \in \mathbb{R}^{k \times m}"]
LAYERS = ["z = W_1 x + b_1", r"h = \tanh(z)", r"\hat{y} = W_2 h + b_2"]


def derivation() -> Derivation:
    vectors = [r"x \in \mathbb{R}^d", r"b_1 \in \mathbb{R}^m", r"y, b_2 \in \mathbb{R}^k"]
    return differentiate(
        r"L = \frac{1}{2} \|\hat{y} - y\|^2",
        wrt=["W_2", "b_2", "W_1", "b_1"],
        given=[*vectors, *SHAPES, *LAYERS],
        title="Backpropagation",
    )
