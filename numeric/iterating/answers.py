"""A solver's answer on some data: its closed form where that is the minimum, or else a search."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from numeric.data import floats, is_lazy, require_finite, require_within
from numeric.errors import DataError
from numeric.formulas import Formulas
from numeric.iterating.minimum import curves_down, edges, minimum
from numeric.iterating.model import Model
from numeric.iterating.objective import Objective, objective_of
from numeric.solution import Solution


def answer(
    model: Model, formulas: Formulas | None, data: Mapping[str, Any], start: Mapping[str, Any]
) -> Solution:
    require_givens(model, data)
    if stray := [name for name in start if name not in model.unknowns]:
        raise DataError(f"the start names {stray[0]}, which is none of {', '.join(model.unknowns)}")
    is_constrained = bool(model.givens or model.is_bounded)
    if formulas is not None:
        try:
            solution = formulas.on(data)
        except DataError:
            # A free minimum need not exist for there to be one within the constraints.
            if not model.constraints:
                raise
        else:
            if _stands(solution, model, data, is_constrained):
                return solution
    objective = objective_of(model, data)
    return minimum(objective, _checked(start, objective))


def require_givens(model: Model, data: Mapping[str, Any]) -> None:
    for name, ends in model.bounds.items():
        if name in data:
            require_within(name, data[name], *ends)
    if model.conditions:
        bound = model.bind(data)
        for given in model.conditions:
            values = floats({name: bound[name] for name in given.program.arguments})
            require_finite(values)
            given.require(values)


def _stands(solution: Solution, model: Model, data: Mapping[str, Any], constrained: bool) -> bool:
    """Whether a closed form keeps to the givens, and is no maximum or saddle."""
    weights = model.convex_if
    is_convex = weights is not None and not weights.arguments
    if is_convex and not constrained:
        return True
    bound = model.bind(data)
    if weights is not None and not is_convex:
        read = floats({name: bound[name] for name in weights.arguments})
        is_convex = all(np.min(weight) >= 0 for weight in weights(read))
    # Rows on a cluster are not fetched for a look at the curvature.
    is_minimum = is_convex or any(map(is_lazy, bound.values()))
    if is_minimum and not constrained:
        return True
    needed = {name for given in model.givens for name in given.program.arguments}
    objective = objective_of(model, data, only=needed if is_minimum else None)
    point = objective.flat(solution)
    if objective.broken(point) or (not is_minimum and curves_down(objective, point)):
        return False
    gaps = abs(point - objective.limits)
    if is_convex and np.any((gaps > 0) & (gaps < 1e-11 * abs(point).max())):
        return False  # Only rounding may part it from a bound, which a search meets exactly.
    solution.doubts = tuple(edges(objective, point))
    solution.notes += solution.doubts
    solution.is_constrained = objective.is_held(point)
    return True


def _checked(start: Mapping[str, Any], objective: Objective) -> Mapping[str, Any]:
    for name, value in start.items():
        try:
            is_finite = np.isfinite(np.asarray(value, dtype=float)).all()
        except (TypeError, ValueError):
            is_finite = False
        if not is_finite:
            raise DataError(f"the start of {name} must be a finite number, not {value!r}")
        require_within(
            f"the start of {name}", value, *objective.model.bounds.get(name, (None, None))
        )
    return start
