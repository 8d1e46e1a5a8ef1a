"""The cross-check of a solution against gradient descent, which shares no statistics with it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from numeric.descent import Descent
from numeric.objective import Objective
from numeric.scaling import Unbounded, scale_at

CLOSE = 1e-6


@dataclass(frozen=True, eq=False)
class CrossCheck:
    """`outcome` is "agrees", "disagrees" or "inconclusive".

    `difference` is the largest relative difference in any entry of an unknown.
    """

    outcome: str
    difference: float
    solution: Mapping[str, Any]
    descent: Descent

    def __str__(self) -> str:
        verdict = "is inconclusive" if self.outcome == "inconclusive" else self.outcome
        return f"gradient descent {verdict} (largest difference {self.difference:.1e})"


def compared(objective: Objective, solution: Mapping[str, Any], descent: Descent) -> CrossCheck:
    """It disagrees only on evidence: descent has found a loss lower than the solution's."""
    claimed, found = objective.flat(solution), objective.flat(descent.point)
    with np.errstate(all="ignore"):
        problem = Unbounded(objective)
        best, loss = objective.loss(found), objective.loss(claimed)
        low, high = objective.limits
        free = problem.free(np.clip(found, np.nextafter(low, high), np.nextafter(high, low)))
        scale = scale_at(problem, free, best, sampled=True)
        units = scale.units * abs(problem.point(free)[1])
        gap = claimed - found
        if getattr(solution, "deficient", False):
            gap -= scale.flat @ (scale.flat.T @ gap)
        # An entry that is 0 is compared with the share of the fit that the others carry.
        size = np.sqrt(abs(best)) + np.linalg.norm(found / units)
        sizes = np.maximum(np.maximum(abs(claimed), abs(found)), CLOSE * size * units)
        difference = float(np.max(abs(gap) / (sizes + np.finfo(float).tiny)))
        noise = 100 * scale.noise(free, 0)
        margin = 1e-13 * abs(best) + noise * (noise + np.sqrt(abs(best)))
    if difference <= CLOSE:
        outcome = "agrees" if descent.outcome != "diverged" else "inconclusive"
    else:
        outcome = "inconclusive" if loss <= best + margin else "disagrees"
    return CrossCheck(outcome, difference, solution, descent)
