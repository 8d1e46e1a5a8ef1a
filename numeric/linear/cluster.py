"""Dask arrays: each block of rows gives its exact statistics where it lies, and those are added."""

from collections.abc import Callable, Mapping
from itertools import accumulate
from typing import Any

from numeric.data import is_lazy
from numeric.extras import import_extra
from numeric.linear.plan import Plan
from numeric.linear.statistics import Statistics
from numeric.solution import Solution

FAN_IN = 8


def solve_lazily(
    statistics: Callable[..., Statistics], plan: Plan, values: Mapping[str, Any]
) -> Solution:
    """A formula that needs all the rows at once gets them, in memory."""
    dask, arrays = import_extra("dask", "dask"), import_extra("dask.array", "dask")
    lazy = [values[name] for name in plan.tall if is_lazy(values[name])]
    if not (plan.streams and lazy):
        return plan.solve(plan.bind(dask.compute(dict(values))[0]))
    (rest,) = dask.compute({n: values[n] for n in plan.bind.shapes if n not in plan.tall})
    heights = tuple(filter(None, max(lazy, key=lambda array: array.nbytes).chunks[0]))
    blocks = {
        name: arrays.asarray(values[name]).rechunk((heights, -1)[: values[name].ndim]).to_delayed()
        for name in plan.tall
    }
    shared = dask.delayed(statistics, traverse=False)
    parts = [
        dask.delayed(_statistics)(shared, first, rest | {n: b.flat[k] for n, b in blocks.items()})
        for k, first in enumerate(accumulate(heights[:-1], initial=0))
    ]
    while len(parts) > 1:
        parts = [dask.delayed(sum)(parts[k : k + FAN_IN]) for k in range(0, len(parts), FAN_IN)]
    return plan.from_statistics(parts[0].compute(), rest)


def _statistics(
    statistics: Callable[..., Statistics], first_row: int, chunk: Mapping[str, Any]
) -> Statistics:
    return statistics(first_row, **chunk)
