"""The lowest minimum of an objective, or the reason why there is none to give.

One search settles a convex problem. Any other is searched from many starts, and its answer is
confirmed if more than one of them ends there.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from numeric.compiling.runtime import Array
from numeric.errors import DataError
from numeric.iterating.hunt import Hunt, score_of
from numeric.iterating.local import downhill
from numeric.iterating.newton import Curvature, Found
from numeric.iterating.objective import Objective
from numeric.iterating.scaling import Unbounded
from numeric.iterating.starts import Starts
from numeric.iterating.stepping import NO_MINIMUM, UNBOUNDED
from numeric.solution import Solution

SAMPLE_ROWS, MOST_ROWS = 1000, 100_000
"""Starts are tried on a sample of the rows, which grows while all rows tell another story."""
REASONS = {
    "diverged": UNBOUNDED,
    "infeasible": "no point was found that meets all the givens",
    "stalled": "the search stalls where the loss still falls, so there may be no minimum. "
    "Other starting values, or data nearer to 0, may help",
    "unsettled": "the loss is lowest on a plateau, where the data does not fix every unknown. "
    "A simpler model, or other starting values, may help",
}
UNCONFIRMED = (
    "no other start confirms this minimum, so a lower one may exist: try a start of your own"
)


@np.errstate(all="ignore")
def minimum(objective: Objective, start: Mapping[str, Any]) -> Solution:
    """`start` has values for any of the unknowns."""
    notes: list[str] = []
    if objective.is_convex:
        found = downhill(objective, _first_point(objective, start))
        if found.outcome == "unsettled":
            notes.append(NO_MINIMUM)
            found = replace(found, outcome="converged", flat=0)
    else:
        found, count = _lowest(objective, start)
        if start and found.outcome in ("stalled", "unsettled", "infeasible"):
            notes.append("the start leads to no minimum, so this one was found from other starts")
            found, count = _lowest(objective, {})
        notes += [UNCONFIRMED] * (count == 1)
    unknowns = ", ".join(objective.model.unknowns)
    if found.outcome != "converged":
        raise DataError(f"no best value for {unknowns}: {REASONS[found.outcome]}")
    values = objective.at(found.point)
    for given in objective.model.givens:
        if given.relation not in ("=", ">=", ">") and given.broken(values).any():
            raise DataError(f"no best value for {unknowns} was found under the given {given.text}")
    solution = Solution(objective.point(found.point))
    solution.full_rank, solution.rank = objective.size, objective.size - found.flat
    solution.doubts = (*notes, *edges(objective, found.point))
    solution.notes, solution.is_unsettled = solution.doubts, NO_MINIMUM in notes
    solution.is_constrained = objective.is_held(found.point)
    if found.flat:
        solution.notes += (f"rank {solution.rank} of {objective.size}: other answers are as good",)
    return solution


def edges(objective: Objective, point: Array) -> list[str]:
    """A note for each strict inequality that the best point only approaches."""
    values = objective.at(point)
    return [
        f"the loss is best at the edge of {given.text}, so this is a limit that the given excludes"
        for given in objective.model.givens
        if given.relation == ">" and given.broken(values, strictly=True).any()
    ]


@np.errstate(all="ignore")
def curves_down(objective: Objective, point: Array) -> bool:
    """Whether a stationary point is a maximum or a saddle. A sample of rows can clear it."""
    if any(given.relation == "=" for given in objective.model.constraints):
        return False
    return all(
        Curvature.of(rows.hessian(point)).values[0] < -1e-5
        for rows in (objective.sample(SAMPLE_ROWS), objective)
    )


def _first_point(objective: Objective, start: Mapping[str, Any]) -> Array:
    if start.keys() == objective.shapes.keys():
        return objective.flat(start)
    problem = Unbounded(objective.sample(SAMPLE_ROWS))
    try:
        usual = problem.point(problem.start().free)[0]
    except DataError:
        starts = Starts(objective, start)
        usual = next(starts.promising(score_of(objective)))
        if not np.isfinite(objective.loss(usual)):
            raise
    return objective.flat(objective.split(usual) | dict(start))


def _lowest(objective: Objective, start: Mapping[str, Any]) -> tuple[Found, int | None]:
    """The best point, and how many starts led there, unless the caller chose the only one."""
    rows = SAMPLE_ROWS
    while not objective.model.constraints and (sample := objective.sample(rows)) is not objective:
        hunt, is_last = Hunt(sample), not start and rows >= MOST_ROWS
        near, count = hunt.lowest(start)
        if near.outcome == "converged":
            found, is_alike = Hunt(objective).finish(near.point, hunt.stiffness(near.point))
            if found.outcome == "converged" and (is_alike or is_last):
                return found, count if is_alike else 1
            near = found
        if is_last:
            return near, count
        rows *= 12
    return Hunt(objective).lowest(start)
