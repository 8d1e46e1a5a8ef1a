"""Newton's method. A Hessian is kept, with secant updates, for as long as it converges fast."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from numeric.compiling.runtime import Array
from numeric.iterating.objective import Objective

Outcome = Literal["converged", "unsettled", "stalled", "infeasible", "diverged"]
SINGULAR = 1e-13
SETTLED, NOISE = 1e-11, 1e-8
"""As shares of the point: a step that ends the search, and one that does if it shrinks no more."""
ROUNDING = 1e-12
MOST_STEPS = 60


@dataclass(frozen=True)
class Found:
    """Where a search ended. It is "unsettled" if the loss levels off without a best point.

    `flat` counts the directions along which other points are as good.
    """

    point: Array
    loss: float
    outcome: Outcome
    flat: int = 0


@dataclass(frozen=True)
class Curvature:
    """The eigenvalues and vectors of a Hessian, in the `units` that make its diagonal ±1."""

    units: Array
    values: Array
    vectors: Array

    @classmethod
    def of(cls, hessian: Array) -> "Curvature":
        """What is not finite counts as flat."""
        hessian = np.where(np.isfinite(hessian), hessian, 0)
        diagonal = abs(hessian.diagonal())
        units = np.where(diagonal > 1e-290, diagonal, 1) ** -0.5
        scaled = np.clip(hessian * units * units[:, None], -1e100, 1e100)
        return cls(units, *np.linalg.eigh(scaled))

    @property
    def is_definite(self) -> bool:
        return bool(self.values[0] > SINGULAR * self.values[-1] > 0)

    def inverse(self) -> Array:
        """With the signs of the eigenvalues dropped, so that every step leads downhill."""
        sizes = np.maximum(abs(self.values), 1e-15 * abs(self.values).max() or 1)
        basis = self.units[:, None] * self.vectors
        return np.asarray(basis / sizes @ basis.T)


def newton(
    problem: Objective, point: Array, hessian: Array | None = None, settled: float = SETTLED
) -> Found:
    """It has converged only at a point where the Hessian is definite, and has not faded away.

    A caller that knows `point` to be near the minimum may pass a rough `hessian` for it. The loss
    is then looked at only if the steps fail to shrink, and the one returned is NaN.
    """
    is_near = hessian is not None
    loss, gradient = (np.nan, problem.gradient(point)) if is_near else problem.both(point)
    if not np.isfinite(gradient.sum() + (0 if is_near else loss)):
        return Found(point, np.inf, "stalled")
    first = curvature = Curvature.of(
        hessian := problem.hessian(point) if hessian is None else hessian
    )
    inverse, age, before, is_guess = curvature.inverse(), 0, np.inf, False
    reached: tuple[Array, float, Array] | None
    for _ in range(MOST_STEPS):
        step = -inverse @ gradient
        gain = -float(gradient @ step)
        if age and not gain < before / 25:
            if is_near:
                is_near, loss = False, problem.loss(point)
            curvature = Curvature.of(hessian := problem.hessian(point))
            inverse, age = curvature.inverse(), 0
            gain = -float(gradient @ (step := -inverse @ gradient))
        size = np.linalg.norm(step / curvature.units)
        scale = np.linalg.norm(point / curvature.units) + (not is_near and 1e-3 * abs(loss) ** 0.5)
        ahead = size * np.sqrt(gain / before) if is_near and age > 1 else size
        if ahead <= settled * scale or (size <= NOISE * scale and gain > 0.8 * before):
            break
        if is_near or (gain < min(1e-9 * abs(loss), before / 25) and size < 1e-4 * scale):
            # So short a step, in so quick a series, needs no look at the loss.
            reached, is_guess = (step, loss - gain / 2, problem.gradient(point + step)), True
        else:
            loss, is_guess = problem.loss(point) if is_guess else loss, False
            reached = _along(problem, point, step, loss, -gain)
        if reached is None:
            if not size <= NOISE * scale:
                return Found(point, loss, "stalled")
            break
        step, loss, turned = reached
        point, gradient, turned = point + step, turned, turned - gradient
        if (bend := step @ turned) > 0:
            pulled = inverse @ turned / bend
            stretch = (1 + pulled @ turned) / bend
            inverse = inverse + np.outer(step, stretch * step - pulled) - np.outer(pulled, step)
        age, before = age + 1, gain
    else:
        return Found(point, loss, "stalled")
    basis = first.units[:, None] * first.vectors / np.sqrt(np.maximum(abs(first.values), SINGULAR))
    kept = basis.T @ hessian @ basis
    is_firm = curvature.is_definite and np.isfinite(kept).all()
    is_firm = is_firm and np.linalg.eigvalsh(kept)[0] > 1e-10
    return Found(point + step, loss, "converged" if is_firm else "unsettled")


def _along(
    problem: Objective, point: Array, step: Array, loss: float, slope: float
) -> tuple[Array, float, Array] | None:
    """A multiple of `step` that lowers the loss and most of its slope, with the values there."""
    low, high, length, found = 0.0, np.inf, 1.0, None
    for _ in range(60):
        reached, gradient = problem.both(point + length * step)
        ahead, rise = gradient @ step, reached - loss
        is_lower = rise <= 1e-4 * length * slope or rise <= ROUNDING * abs(loss) > -slope
        if np.isfinite(rise + ahead) and is_lower:
            found = length * step, reached, gradient
            if abs(ahead) <= -0.6 * slope:
                break
        if np.isfinite(rise + ahead) and is_lower and ahead < 0:
            low = length
        else:
            high = length
        if high - low < 1e-3 * low:
            break
        length = 4 * length if high == np.inf else (low + high) / 2 if low else high / 4
    return found
