"""Coordinates in which a loss is easy to descend: free of bounds, and equally curved every way.

The curvature comes from differences of the gradient, so this serves any loss. For least squares it
amounts to centring, scaling and decorrelating the features.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from numeric.compiling.runtime import Array, sigmoid
from numeric.errors import DataError
from numeric.iterating.objective import Objective

PROBE = 1e-2
"""The length of a difference step, as a share of the step that would double the loss."""
FAINT = 1e-6
"""Curvature below this share of the largest is measured again, with a longer step."""
FLAT = 1e11
"""A direction that needs more stretching than this holds only rounding errors."""
DOUBTFUL = 1e5
SAMPLE_ROWS = 4000


@dataclass(frozen=True)
class Place:
    free: Array
    loss: float
    gradient: Array


@dataclass(frozen=True)
class Unbounded:
    """The objective in free coordinates: a logarithm for one bound, a logit for two."""

    objective: Objective
    keeps_bounds: bool = True

    def point(self, free: Array) -> tuple[Array, Array | float]:
        """The unknowns, and their derivatives by the free coordinates."""
        if not (self.keeps_bounds and self.objective.model.is_bounded):
            return free, 1.0
        (low, high), grown, share = self.objective.limits, np.exp(free), sigmoid(free)
        cases = self.cases()
        point = np.select(cases, [low + (high - low) * share, low + grown, high - grown], free)
        return point, np.select(cases, [(high - low) * share * sigmoid(-free), grown, -grown], 1.0)

    def free(self, point: Array) -> Array:
        low, high = self.objective.limits
        if np.any((point <= low) | (point >= high)):
            raise DataError("the start lies outside the bounds of the unknowns")
        above, below = np.log(point - low), np.log(high - point)
        return np.select(self.cases(), [above - below, above, below], point)

    def cases(self) -> list[NDArray[np.bool_]]:
        has_low, has_high = map(np.isfinite, self.objective.limits)
        return [has_low & has_high, has_low, has_high]

    def at(self, free: Array) -> Place:
        point, slopes = self.point(free)
        loss, gradient = self.objective.both(point)
        return Place(free, loss, gradient * slopes)

    def gradient(self, free: Array) -> Array:
        point, slopes = self.point(free)
        return self.objective.gradient(point) * slopes

    def start(self) -> Place:
        """Zero, unless the loss is undefined there, or an unknown has no pull on it."""
        random = np.random.default_rng(0)
        other = {
            name: np.eye(shape[0])
            if len(shape) == 2 and shape[0] == shape[1]
            else random.uniform(0.01, 0.1, shape)
            for name, shape in self.objective.shapes.items()
        }
        nudged = self.objective.flat(other)
        defined = []
        for place in map(self.at, (0 * nudged, nudged, 20 * nudged)):
            if np.isfinite(place.loss) and np.isfinite(place.gradient).all():
                if all(map(np.any, self.objective.split(place.gradient).values())):
                    return place
                defined.append(place)
        if not defined:
            raise DataError("the loss is not finite at any of the starting points tried")
        return defined[0]


@dataclass(frozen=True)
class Scale:
    """The curvature is 1 along each column of `basis`, and absent along those of `flat`.

    `units` holds the same for each coordinate on its own.
    """

    units: Array
    basis: Array
    flat: Array

    def noise(self, free: Array, loss: float) -> float:
        """The length, along the basis, of what rounding hides."""
        stretch = np.linalg.norm(self.basis / self.units[:, None], axis=0).max(initial=1)
        return float(1e-15 * (np.linalg.norm(free / self.units) + stretch * np.sqrt(abs(loss))))


def scale_at(problem: Unbounded, free: Array, loss: float, sampled: bool) -> Scale:
    """With `sampled`, from a few thousand of the rows where that is possible."""
    objective = problem.objective
    if sampled:
        problem = replace(problem, objective=objective.sample(max(SAMPLE_ROWS, 20 * len(free))))
    here = problem.gradient(free)
    reach = PROBE * np.sqrt(abs(loss)) or PROBE

    def response(step: Array) -> Array:
        return problem.gradient(free + step) - here

    def bend(step: Array) -> float:
        return sum(objective.loss(problem.point(free + s)[0]) - loss for s in (step, -step))

    units, columns = zip(*(_unit(response, free, j, reach) for j in range(len(free))), strict=True)
    return _whitened(response, bend, free, np.array(units), np.array(columns).T, reach)


def _unit(
    response: Callable[[Array], Array], free: Array, j: int, reach: float
) -> tuple[float, Array]:
    """The step in coordinate j of unit curvature, and the gradient's change along it."""
    step, found = np.zeros(len(free)), (1.0, np.zeros(len(free)))
    step[j] = PROBE * (abs(free[j]) or 1.0)
    for _ in range(16):
        change = response(step) / step[j]
        if not np.isfinite(change).all():
            step /= 1e3
        elif not change[j]:
            step *= 1e2
        else:
            unit = abs(change[j]) ** -0.5
            found = unit, change * unit
            ratio = max(reach * unit, 1e-9 * abs(free[j])) / step[j]
            if 0.03 < ratio < 3:
                break
            step *= np.clip(ratio, 1e-4, 1e4)
    return found


def _whitened(
    response: Callable[[Array], Array],
    bend: Callable[[Array], float],
    free: Array,
    units: Array,
    changes: Array,
    reach: float,
) -> Scale:
    basis, flat = np.diag(units), np.empty((len(free), 0))
    reach = max(reach, 1e-12 * float(np.linalg.norm(free / units)))
    for _ in range(8):
        # Differences err along the data, so the left singular vectors keep flat directions exact.
        directions, curvatures, _ = np.linalg.svd(basis.T @ changes)
        floor = FAINT * max(curvatures[0], 1)
        basis = basis @ directions / np.sqrt(np.maximum(curvatures, floor))
        stretch = np.linalg.norm(basis / units[:, None], axis=0)
        is_flat = stretch > FLAT
        # So far out, the gradient's rounding can pass for curvature. That of the loss cannot.
        for j in np.flatnonzero((stretch > DOUBTFUL) & (curvatures > floor)):
            is_flat[j] |= abs(bend(reach * basis[:, j])) < 0.05 * reach**2
        basis, flat = basis[:, ~is_flat], np.hstack([flat, basis[:, is_flat]])
        if np.all(curvatures[~is_flat] > 100 * floor):
            break
        changes = np.array([response(reach * column) for column in basis.T]).T / reach
        if not np.isfinite(changes).all():
            break
    flat = np.linalg.qr(flat)[0]
    return Scale(units, basis - flat @ (flat.T @ basis), flat)
