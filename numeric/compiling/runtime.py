"""The few functions that compiled formulas call beside NumPy's.

Each is copied into the generated source that needs it, so each stands on NumPy alone.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def sigmoid(t: Array) -> Any:
    """1 / (1 + exp(-t)), without overflow."""
    return 1 / (1 + np.exp(np.minimum(-t, 709)))


def softplus(t: Array) -> Any:
    """log(1 + exp(t)), without overflow."""
    return np.maximum(t, 0) + np.log1p(np.exp(-np.abs(t)))


def logsumexp(t: Array, axis: int) -> Any:
    """log(sum(exp(t))), without overflow."""
    top = np.max(t, axis=axis, keepdims=True)
    return np.log(np.sum(np.exp(t - top), axis=axis)) + np.squeeze(top, axis)


def logdet(matrix: Array) -> Any:
    """log(det(matrix)), without overflow."""
    sign, magnitude = np.linalg.slogdet(matrix)
    return np.log(sign) + magnitude


def linear_solve(matrix: Array, right: Array) -> Array:
    """The x with matrix @ x = right."""
    solution = np.linalg.solve(matrix, right.reshape(len(right), -1))
    return np.asarray(solution, dtype=float).reshape(right.shape)


def position(index: Array, first: int, last: int) -> NDArray[np.intp]:
    """Where the entries with these indices lie in an array that runs from first to last."""
    if np.any((index < first) | (index > last) | (index % 1 != 0)):
        raise IndexError(f"an index is not a whole number from {first} to {last}")
    return np.asarray(index - first, dtype=np.intp)
