"""The cross-check of a solution against gradient descent, which shares no statistics with it."""

from dataclasses import dataclass

import numpy as np

from numeric.compiling.runtime import Array
from numeric.iterating.descent import Descent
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

    def __str__(self) -> str:
        verdict = "is inconclusive" if self.outcome == "inconclusive" else self.outcome
        return f"gradient descent {verdict} (largest difference {self.difference:.1e})"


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
