"""Gradient descent on the compiled gradient: batch, mini-batch and stochastic, path recorded."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, repeat
from numbers import Integral, Real
from typing import Any

import numpy as np

from numeric.compiling.runtime import Array
from numeric.errors import DataError, FormulaError
from numeric.iterating.objective import Objective
from numeric.iterating.scaling import Unbounded, scale_at
from numeric.iterating.stepping import Search

RUNAWAY = 1e12
ROWS_PER_RECORD = 5000
"""Mini-batch descent records one step in every (rows / this), as each record costs a full loss."""

Visit = tuple[int, Array, float]
"""The step's number, the unknowns, and the loss."""


@dataclass(frozen=True, eq=False)
class Descent:
    """`path` and `losses` have a row for each of `numbers`, the steps recorded, from step 0.

    `outcome` is "converged", "diverged" or "stopped", and `message` says why.
    """

    point: dict[str, Any]
    path: dict[str, Array]
    losses: Array
    numbers: Array
    outcome: str
    message: str

    @property
    def steps(self) -> int:
        return int(self.numbers[-1])


def descend(
    objective: Objective,
    start: Mapping[str, Any] | None,
    rate: float | None,
    steps: int,
    batch: int | None,
    seed: int,
    loss_change: float | None,
) -> Descent:
    _check_options(objective, rate, steps, batch)
    problem, search = Unbounded(objective), None
    with np.errstate(all="ignore"):
        first = problem.point(problem.start().free)[0] if start is None else objective.flat(start)
        if not np.isfinite(objective.loss(first)):
            raise DataError("the loss is not finite at the start")
        if batch is not None and batch < objective.rows:
            batches = _batches(objective, batch, seed)
            if rate is None:
                points = _scaled_stochastic(problem, problem.free(first), batches, batch)
            else:
                points = _plain(first, rate, batches)
            visits = _recorded(objective, points, steps, 1 + objective.rows // ROWS_PER_RECORD)
        elif rate is not None:
            visits = _recorded(objective, _plain(first, rate, repeat(objective)), steps, 1)
        else:
            search = Search(problem, problem.at(problem.free(first)), quasi_newton=False)
            places = enumerate(islice(search, steps + 1))
            visits = ((number, problem.point(p.free)[0], p.loss) for number, p in places)
        record, ending = _followed(visits, rate, loss_change)
    numbers, path, losses = map(np.array, zip(*record, strict=True))
    outcome, message = ending or (
        (search.outcome, search.message) if search else _ending(record, steps, rate)
    )
    if outcome != "diverged" and (given := objective.broken(path[-1])):
        raise DataError(f"descent keeps only to bounds, and it ends where {given} fails")
    point = objective.point(path[-1])
    losses = objective.model.sign * losses
    return Descent(point, objective.split(path), losses, numbers, outcome, message)


def _check_options(objective: Objective, rate: object, steps: object, batch: object) -> None:
    if rate is not None and not (isinstance(rate, Real) and 0 < float(rate) < np.inf):
        raise DataError(f"the rate must be a positive number, not {rate!r}")
    if not isinstance(steps, Integral) or steps < 0:
        raise DataError(f"steps must be a whole number, not {steps!r}")
    if batch is not None and (not isinstance(batch, Integral) or batch < 1):
        raise DataError(f"a batch has at least one row, not {batch!r}")
    if batch is not None and objective.model.batch is None:
        raise FormulaError("this loss is not a sum over rows, so it cannot be taken in batches")


def _batches(objective: Objective, size: int, seed: int) -> Iterator[Objective]:
    """Each pass takes the rows in a new order, and leaves out the few that fill no batch."""
    random = np.random.default_rng(seed)
    while True:
        order = random.permutation(objective.rows)
        yield from map(objective.batch, order[: len(order) // size * size].reshape(-1, size))


def _plain(point: Array, rate: float, objectives: Iterator[Objective]) -> Iterator[Array]:
    for objective in objectives:
        yield point
        point, before = point - float(rate) * objective.gradient(point), point
        if objective.model.is_bounded:
            point = np.clip(point, *objective.limits)
        if objective.all_rows is None and np.array_equal(point, before):
            return


def _scaled_stochastic(
    problem: Unbounded, free: Array, batches: Iterator[Objective], size: int
) -> Iterator[Array]:
    """The rate falls like 1/t, and the scale is renewed each time that t doubles."""
    for step, batch in enumerate(batches, start=1):
        yield problem.point(free)[0]
        if step.bit_count() == 1:
            loss = problem.at(free).loss
            basis = scale_at(problem, free, loss, sampled=True).basis
        move = basis.T @ Unbounded(batch).gradient(free) / (1 + 2 * len(free) / size + step / 2)
        # One row of great leverage must not throw the point far beyond what the loss allows.
        free = free - basis @ move / max(1, np.linalg.norm(move) / (np.sqrt(abs(loss)) or 1))


def _recorded(
    objective: Objective, points: Iterator[Array], steps: int, every: int
) -> Iterator[Visit]:
    for number, point in enumerate(islice(points, steps + 1)):
        if number % every == 0 or number == steps:
            yield number, point, objective.loss(point)


def _followed(
    visits: Iterator[Visit], rate: float | None, loss_change: float | None
) -> tuple[list[Visit], tuple[str, str] | None]:
    """The visits up to a reason to stop, and that reason, if one came."""
    record = [next(visits)]
    start = record[0][2]
    for visit in visits:
        loss, before = visit[2], record[-1][2]
        if not np.isfinite(loss) or loss - start > RUNAWAY * max(abs(start), 1):
            return record, _diverged(rate)
        record.append(visit)
        if loss_change is not None and abs(loss - before) < loss_change and loss < start:
            return record, ("converged", f"the loss changed by less than {loss_change:g}")
    return record, None


def _ending(record: list[Visit], steps: int, rate: float | None) -> tuple[str, str]:
    (_, first, start), (number, last, loss) = record[0], record[-1]
    if loss > start + 1e-9 * abs(start):
        return _diverged(rate)
    rested = number and np.all(abs(last - record[-2][1]) <= 1e-12 * abs(last - first).max())
    if number < steps or rested:
        return "converged", "the steps no longer move the unknowns"
    return "stopped", "the steps ran out"


def _diverged(rate: float | None) -> tuple[str, str]:
    return "diverged", "the loss grows" + (f": the rate {rate} is too large" if rate else "")
