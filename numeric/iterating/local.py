"""The minimum that lies downhill from one start, by the method that suits the loss."""

from collections import deque
from dataclasses import replace
from itertools import islice

import numpy as np

from numeric.compiling.runtime import Array
from numeric.iterating.newton import Found, Outcome, newton
from numeric.iterating.objective import Objective
from numeric.iterating.scaling import Unbounded
from numeric.iterating.starts import Sizes, extent
from numeric.iterating.stepping import NO_MINIMUM, Search

MOST_STEPS = 5000
SAMPLE_ROWS = 2000
WIDEST_DIFFERENCES = 60
"""With more unknowns, a Hessian by differences costs more than Newton's method saves."""
SHARPEST = 11
"""A kink is sharpened tenfold this many times."""


def downhill(objective: Objective, start: Array) -> Found:
    model = objective.model
    if model.smooth:
        return _sharpened(objective, start)
    found = Found(start, np.inf, "stalled")
    has_equations = any(given.relation == "=" for given in model.constraints)
    if not has_equations and (model.hessian_blocks or objective.size <= WIDEST_DIFFERENCES):
        found = _by_newton(objective, start)
        if found.outcome == "converged" and not objective.broken(found.point):
            return found
    if model.constraints or model.is_bounded:
        found = _constrained(objective, start)
        if model.constraints or found.outcome in ("converged", "diverged"):
            return found
    return _stepped(objective, start)


def _by_newton(objective: Objective, start: Array) -> Found:
    """If there is only one minimum, a sample of the rows leads most of the way."""
    rows = max(SAMPLE_ROWS, 50 * objective.size)
    sample = objective.sample(rows) if objective.is_convex else objective
    if (
        sample is not objective
        and (near := newton(sample, start, settled=1e-3)).outcome == "converged"
    ):
        rough = objective.rough_hessian(near.point, 1500 * objective.size)
        found = newton(objective, near.point, rough)
        if objective.model.has_domain:
            found = replace(found, loss=objective.loss(found.point))
            found = found if np.isfinite(found.loss) else replace(found, outcome="stalled")
        if found.outcome == "converged":
            return found
    return newton(objective, start)


def _constrained(objective: Objective, start: Array) -> Found:
    from numeric.iterating.constrained import constrained

    return constrained(objective, start, Sizes(objective, extent).flat)


def _stepped(objective: Objective, start: Array) -> Found:
    problem, (low, high) = Unbounded(objective), objective.limits
    inside = np.all((low < start) & (start < high))
    first = problem.at(problem.free(start)) if inside else problem.start()
    if not np.isfinite(first.loss + first.gradient.sum()):
        return Found(start, np.inf, "stalled")
    search = Search(problem, first, quasi_newton=True)
    (last,) = deque(islice(search, MOST_STEPS + 1), maxlen=1)
    outcome: Outcome = "unsettled" if search.message == NO_MINIMUM else "stalled"
    if search.outcome != "stopped":
        outcome = "converged" if search.outcome == "converged" else "diverged"
    return Found(problem.point(last.free)[0], last.loss, outcome, search.flat.shape[1])


def _sharpened(objective: Objective, start: Array) -> Found:
    """The minimum of the rounded loss moves in step with the width, so it can be extrapolated."""
    assert objective.model.smooth
    model, kinks = objective.model.smooth
    sizes, is_free = Sizes(objective, extent), not (model.constraints or model.is_bounded)
    widths = {name: sizes.of(kink) for name, kink in kinks.items()}
    path: list[Array] = []
    sharpest, point = -1, start
    for level in range(SHARPEST + 1):
        values = {name: width * 10.0**-level for name, width in widths.items()}
        rounded = replace(objective, model=model, values={**objective.values, **values})
        if len(path) > 1:
            ahead = np.clip(point + (point - path[-2]) / 10, *objective.limits)
            point = ahead if rounded.loss(ahead) <= rounded.loss(point) or not is_free else point
        found = newton(rounded, point) if is_free else _constrained(rounded, point)
        if found.outcome == "diverged" or found.loss < -1e30:
            return replace(found, outcome="diverged")
        if np.isfinite(found.loss):
            path.append(point := found.point)
            # Along a flat bottom the point may wander, while the loss has long been settled.
            if found.outcome != "stalled" or _is_at_rest(objective, path):
                sharpest = level
    if sharpest < 7:
        return Found(point, objective.loss(point), "stalled") if path else found
    ends = [point]
    if len(path) > 1:
        limit = np.clip(point + (point - path[-2]) / 9, *objective.limits)
        ends = [np.where(abs(point) < abs(path[-2]) / 3, 0, limit), limit, point]
    least = objective.loss(point)
    for end in ends:
        loss = objective.loss(end)
        if loss <= least + (1e-14 if is_free else 1e-9) * abs(least) and not objective.broken(end):
            return Found(end, loss, "converged")
    return Found(point, least, "converged")


def _is_at_rest(objective: Objective, path: list[Array]) -> bool:
    losses = [objective.loss(point) for point in (path[0], *path[-2:])]
    return len(path) > 2 and abs(losses[2] - losses[1]) <= 1e-11 * abs(losses[2])
