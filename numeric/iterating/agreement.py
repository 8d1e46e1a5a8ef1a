"""The cross-check of a solution against gradient descent, which shares no statistics with it."""

from dataclasses import dataclass

import numpy as np

from numeric.compiling.runtime import Array
from numeric.iterating.descent import Descent, descend
from numeric.iterating.local import downhill
from numeric.iterating.objective import Objective
from numeric.iterating.scaling import Unbounded, scale_at
from numeric.solution import Solution

CLOSE = 1e-6


@dataclass(frozen=True, eq=False)
class CrossCheck:
    """`outcome` is "agrees", "disagrees" or "inconclusive".

    `difference` is the largest relative difference in any entry of an unknown.
    """

    outcome: str
    difference: float
    solution: Solution
    descent: Descent
    is_by_descent: bool = True

    def __str__(self) -> str:
        verdict = "is inconclusive" if self.outcome == "inconclusive" else self.outcome
        method = "gradient descent" if self.is_by_descent else "a second search"
        return f"{method} {verdict} (largest difference {self.difference:.1e})"


@np.errstate(all="ignore")
def second_opinion(objective: Objective, solution: Solution, is_closed: bool) -> CrossCheck:
    """Descent from the usual start, or from beside the answer if there may be other minima.

    Descent cannot follow a constraint or a kink, so there a search from that start stands in.
    """
    model, claimed = objective.model, objective.flat(solution)
    on_bound = np.any(claimed == objective.limits)
    start = None
    if not (is_closed or objective.is_convex) or model.constraints or on_bound or model.smooth:
        start = _beside(objective, claimed)
    if start is None or not (model.constraints or on_bound or model.smooth):
        first = None if start is None else objective.split(start)
        return compared(objective, solution, descend(objective, first, None, 1000, None, 0, None))
    found = downhill(objective, start)
    reached = objective.loss(found.point)
    path = np.array([start, found.point])
    outcome = "converged" if found.outcome == "converged" else "stopped"
    losses = model.sign * np.array([objective.loss(start), reached])
    search = Descent(
        objective.point(path[1]), objective.split(path), losses, np.arange(2.0), outcome, ""
    )
    gap = abs(claimed - found.point)
    sizes = np.maximum(abs(claimed), CLOSE * abs(path).max()) + np.finfo(float).tiny
    difference, loss = float(np.max(gap / sizes)), objective.loss(claimed)
    is_lower = outcome == "converged" and reached < loss - 1e-8 * abs(loss)
    verdict = "agrees" if difference <= CLOSE else "disagrees" if is_lower else "inconclusive"
    return CrossCheck(verdict, difference, solution, search, is_by_descent=False)


def _beside(objective: Objective, point: Array) -> Array:
    """A point inside the bounds, as far off as leaves the loss within twice its size."""
    random, (low, high) = np.random.default_rng(1), objective.limits
    nudge = random.uniform(0.5, 1, len(point)) * (
        abs(point) + 0.1 * abs(point).mean() * (point == 0)
    )
    nudge = np.where(nudge > 0, nudge, 1) * np.where(point - low < high - point, 1, -1)
    loss = objective.loss(point)
    for share in 10.0 ** -np.arange(1, 6):
        moved = point + share * nudge
        if np.all((low < moved) & (moved < high)) and objective.loss(moved) <= loss + abs(loss):
            break
    return np.asarray(moved)


def compared(objective: Objective, solution: Solution, descent: Descent) -> CrossCheck:
    """It disagrees only on evidence: descent has found a loss lower than the solution's."""
    claimed, found = objective.flat(solution), objective.flat(descent.point)
    with np.errstate(all="ignore"):
        problem = Unbounded(objective)
        best, loss = objective.loss(found), objective.loss(_off_bounds(objective, claimed))
        free = problem.free(_off_bounds(objective, np.clip(found, *objective.limits)))
        scale = scale_at(problem, free, best, sampled=True)
        units = scale.units * np.abs(problem.point(free)[1])
        gap = claimed - found
        if solution.deficient:
            gap -= scale.flat @ (scale.flat.T @ gap)
        # An entry that is 0 is compared with the share of the fit that the others carry.
        size = np.sqrt(abs(best)) + np.linalg.norm(found / units)
        start = objective.flat({name: path[0] for name, path in descent.path.items()})
        least = CLOSE * np.maximum(size * units, CLOSE * abs(start))
        sizes = np.max([abs(claimed), abs(found), least], axis=0)
        difference = float(np.max(abs(gap) / (sizes + np.finfo(float).tiny)))
        noise = 100 * scale.noise(free, 0)
        margin = (
            1e-13 * abs(best)
            + 1e-28 * abs(descent.losses[0])
            + noise * (noise + np.sqrt(abs(best)))
        )
    if difference <= CLOSE:
        outcome = "agrees" if descent.outcome != "diverged" else "inconclusive"
    else:
        outcome = "inconclusive" if loss <= best + margin else "disagrees"
    return CrossCheck(outcome, difference, solution, descent)


def _off_bounds(objective: Objective, point: Array) -> Array:
    """A point on a bound moves just inside, where the loss is defined."""
    low, high = objective.limits
    point = np.where(point == low, np.nextafter(low, high), point)
    return np.where(point == high, np.nextafter(high, low), point)
