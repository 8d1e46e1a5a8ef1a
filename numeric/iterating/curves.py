"""Sums of squares, by MINPACK's Levenberg-Marquardt method on the exact Jacobian.

The unknowns that enter linearly can be solved for at every step (variable projection). That
leaves fewer to start, and straightens the valleys in which the plain method crawls.
"""

from collections.abc import Callable, Iterator, Mapping
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from scipy.linalg import lapack

from numeric.compiling.program import Program
from numeric.compiling.runtime import Array
from numeric.iterating.newton import Curvature, Found, Outcome
from numeric.iterating.objective import Objective, differences

HUGE = 1e100
DEPENDENT = 1e-11
"""The least singular value of a Jacobian of full rank, with its columns scaled to length 1."""
STATIONARY = 1e-6
"""The share of the residual that a further step may still remove."""
BRIEF, PATIENT = 60, 1500
PIECE = 12_000
"""The rows whose arrays stay in the cache."""


def curve_of(objective: Objective) -> "Curve | None":
    """None if a weight is negative, or there are fewer residuals than unknowns."""
    assert objective.model.squares
    if any(np.min(weight) < 0 for weight in objective.model.squares.weights(objective.values)):
        return None
    curve = Curve(objective)
    count = objective.rows if curve.squares.is_row_by_row else 0
    if count <= objective.size:
        count = len(curve.residuals(np.ones(objective.size)))
    return curve if count >= objective.size else None


class Curve:
    """The residuals of an objective. Slopes have a row for each unknown."""

    def __init__(self, objective: Objective) -> None:
        assert objective.model.squares
        self.objective, self.squares = objective, objective.model.squares
        self.is_linear = np.zeros(objective.size, dtype=bool)
        for name in self.squares.linear:
            self.is_linear[objective.places[name]] = True

    def run(self, program: Program, values: Mapping[str, Any]) -> tuple[Array, Array]:
        parts, count = program(values), len(self.squares.residuals)
        if self.squares.is_plain:
            table = np.array(parts, dtype=float)
        else:
            lengths = [np.size(part) for part in parts[:count]]
            shaped = [np.reshape(part, (-1, lengths[k % count])) for k, part in enumerate(parts)]
            table = np.block([shaped[k : k + count] for k in range(0, len(parts), count)]) * 1.0
        if np.isnan(table[1:].sum()):  # The slope of 0ᵇ by b comes out as 0 log 0.
            table[1:][np.isnan(table[1:])] = 0
        return table[0], table[1:]

    def residuals(self, point: Array) -> Array:
        return self.run(self.squares.by_none, self.objective.at(point))[0]

    @np.errstate(all="ignore")
    def slopes(self, point: Array) -> tuple[Array, Array]:
        return self.run(self.squares.by_all, self.objective.at(point))

    def projected(self, point: Array) -> tuple[Array, Array]:
        """The point with the best values of the linear unknowns, and the residuals there."""
        point = np.where(self.is_linear, 0, point)
        residuals, slopes = self.run(self.squares.by_linear, self.objective.at(point))
        if len(slopes):
            point[self.is_linear] = best = _explained(slopes, -residuals)
            residuals = residuals + best @ slopes
        return point, residuals

    def score(self, point: Array) -> float:
        return _sum_of_squares(self.projected(point)[1])

    def plain(self, start: Array) -> Found:
        """All unknowns move together, from the values given."""
        return self.judged(_marquardt(self.residuals, lambda p: self.slopes(p)[1], start, PATIENT))

    def by_projection(self, start: Array, briefly: bool = False) -> Found:
        moving, known = ~self.is_linear, dict[bytes, tuple[Array, Array]]()

        def solved(values: Array) -> tuple[Array, Array]:
            if (key := values.tobytes()) not in known:
                point = start.copy()
                point[moving] = values
                known.clear()
                known[key] = self.projected(point)
            return known[key]

        def slopes(values: Array) -> Array:
            """Kaufman's: the part of each slope that the linear unknowns cannot make up for."""
            every = self.slopes(solved(values)[0])[1]
            own, linear = every[moving], every[~moving]
            return own - _explained(linear, own.T).T @ linear if len(linear) else own

        values = start[moving]
        if moving.any():
            values = _marquardt(
                lambda values: solved(values)[1], slopes, values, BRIEF if briefly else PATIENT
            )
        return self.judged(solved(values)[0])

    def judged(self, point: Array) -> Found:
        """After Gauss-Newton steps for as long as they shrink: MINPACK stops at half the digits."""
        found, before = Found(point, np.inf, "stalled"), np.inf
        for _ in range(30):
            residuals, slopes = self.slopes(point)
            loss = _sum_of_squares(residuals)
            if not np.isfinite(loss + slopes.sum()):
                break
            left, values, right, units = _decomposed(slopes)
            pull = right @ residuals
            offset = float(np.linalg.norm(pull))
            noise = 1e-14 * np.linalg.norm(point * units)
            if (
                not offset < 0.95 * before
                or np.sqrt(loss) > np.sqrt(found.loss) * (1 + 1e-12) + noise
            ):
                break
            is_level = offset <= STATIONARY * np.sqrt(loss) + noise
            outcome: Outcome = "converged" if is_level else "stalled"
            found, before = Found(point, loss, outcome, len(point) - len(values)), offset
            if offset <= 1e-12 * np.sqrt(loss):
                break
            point = point - left @ (pull / values) / units
        return found

    def whole_hessian(self, point: Array) -> Array:
        """Gauss's part is exact, and the small rest comes from differences."""
        residuals, slopes = self.slopes(point)
        rest = differences(lambda at: self.slopes(at)[1] @ residuals, point)
        return np.asarray(2 * slopes @ slopes.T + rest + rest.T)

    def rank(self, point: Array) -> int:
        slopes = self.slopes(point)[1]
        return len(_decomposed(slopes)[1]) if np.isfinite(slopes).all() else 0

    def noise(self, point: Array) -> float:
        """The length of a vector of residuals that may be rounding alone."""
        length = np.linalg.norm(point * abs(self.slopes(point)[1]).max(axis=1))
        return float(1e-14 * length * np.sqrt(self.objective.rows or 1)) if length < np.inf else 0

    def polished(self, start: Array) -> tuple[Found, Array] | None:
        """From near the minimum of many rows: Gauss-Newton steps by the normal equations.

        With the minimum comes their diagonal. None if they do not serve.
        """
        point, least, before = start, np.inf, 0.0
        for _ in range(12):
            sums = sum(map(self.products, self.pieces(point)), np.zeros((len(point) + 1,) * 2))
            loss, curvature = float(sums[0, 0]), Curvature.of(sums[1:, 1:])
            if not (loss <= least * (1 + 1e-12) and curvature.values[0] > 1e-10):
                break
            step = -curvature.inverse() @ sums[0, 1:]
            point, least, gain = point + step, loss, max(-float(step @ sums[0, 1:]), 0.0)
            # The steps shrink at a steady rate, which says how long the next would be.
            ahead = abs(step) * min(1, np.sqrt(np.divide(gain, before)))
            errors = curvature.units * np.sqrt(loss / self.objective.rows)
            if np.all(ahead <= 1e-10 * abs(point) + 1e-8 * errors):
                return Found(point, loss - gain, "converged"), sums.diagonal()[1:]
            before = gain
        return None

    def products(self, values: Mapping[str, Any]) -> Array:
        """Of each pair of the residuals and their slopes."""
        if self.squares.is_plain:
            rows: Any = self.squares.by_all(values)
            sums = np.empty((len(rows), len(rows)))
            for j, k in combinations_with_replacement(range(len(rows)), 2):
                sums[j, k] = sums[k, j] = rows[j].dot(rows[k])
            if np.isfinite(sums).all():
                return sums
        rows = np.vstack(self.run(self.squares.by_all, values))
        return np.asarray(rows @ rows.T)

    def pieces(self, point: Array) -> Iterator[dict[str, Any]]:
        objective, values = self.objective, self.objective.at(point)
        model, rows = objective.model, objective.rows
        if not self.squares.is_row_by_row or not model.batch:
            yield values
            return
        length = str(min(model.signature.lengths))
        for start in range(0, rows, PIECE):
            cut = {name: values[name][start : start + PIECE] for name in model.tall}
            yield values | cut | {length: min(PIECE, rows - start)}

    def loss(self, point: Array) -> float:
        return _sum_of_squares(self.residuals(point))


def _sum_of_squares(residuals: Array) -> float:
    total = float(residuals @ residuals)
    return total if total < np.inf else np.inf


def _units(slopes: Array) -> Array:
    largest = abs(slopes).max(axis=1)
    return np.where(largest > 1e-300, largest, np.inf)


def _decomposed(slopes: Array) -> tuple[Array, Array, Array, Array]:
    """The singular triples that are more than rounding, and the lengths that scaled the rows."""
    units = _units(slopes)
    lengths = np.linalg.norm(slopes / units[:, None], axis=1)
    units = np.where(lengths > 0, units * lengths, 1)
    right, values, left = np.linalg.svd((slopes / units[:, None]).T, full_matrices=False)
    kept = values > DEPENDENT
    return left[kept].T, values[kept], right.T[kept], units


def _explained(slopes: Array, targets: Array) -> Array:
    """The least-squares multiples of the slopes, which may differ in size by any factor."""
    units, count = _units(slopes), len(slopes)
    scaled = slopes / units[:, None]
    if not np.isfinite(scaled.sum() + targets.sum()):
        return np.full((count, *targets.shape[1:]), np.nan)
    pivots, room = np.zeros(count, np.int32), 64 * (count + targets[0].size + 1)
    best = lapack.dgelsy(scaled.T, targets, pivots, 1e-14, room)[1][:count]
    return np.asarray((best.T / units).T)


def _marquardt(
    residuals: Callable[[Array], Array], slopes: Callable[[Array], Array], start: Array, steps: int
) -> Array:
    """Where the curve is not defined, its residuals count as huge."""
    from scipy.optimize import leastsq

    def finite(values: Array, instead: float) -> Array:
        return values if abs(values.sum()) < HUGE else np.where(abs(values) < HUGE, values, instead)

    found = leastsq(
        lambda point: finite(residuals(point), HUGE),
        start,
        Dfun=lambda point: finite(slopes(point), 0),
        col_deriv=True,
        full_output=True,
        ftol=1e-13,
        xtol=1e-13,
        maxfev=steps,
    )
    return np.asarray(found[0])
