"""Passes over the rows: one before the fit, to vet them, and one after, to score it."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import isfinite

import numpy as np

from derivations.fitting.columns import Roles
from derivations.fitting.model import Array, Data, Model, Point
from derivations.fitting.options import FitError
from derivations.fitting.uncertainty import Uncertainty
from numeric.tables import Columns


@dataclass(frozen=True)
class Survey:
    """`count` is of the rows that have any weight, and `mean` is the target's."""

    count: int
    weight: float
    mean: float
    constant: tuple[str, ...]


@np.errstate(all="ignore")
def survey(chunks: Iterable[Columns], roles: Roles, model: Model) -> Survey:
    """Refuses negative weights, and a target that the model cannot have."""
    done = count = 0
    weight = moment = 0.0
    first: dict[str, Array] = {}
    varied = set()
    for chunk in chunks:
        target = chunk[roles.target]
        weights = chunk[roles.weights] if roles.weights else np.ones(len(target))
        _refuse(weights < 0, done, roles.weights, "a weight cannot be negative")
        if model.options.method == "logistic":
            _refuse((target < 0) | (target > 1), done, roles.target, "logistic needs 0 or 1")
        if len(counted := np.flatnonzero(weights)):
            first = first or {name: column[counted[0]] for name, column in chunk.items()}
            unsure = [name for name in chunk if name not in varied]
            varied |= {name for name in unsure if (chunk[name][counted] != first[name]).any()}
        done, count = done + len(target), count + len(counted)
        weight += weights.sum(dtype=float)
        moment += weights.astype(float) @ target
    if not count:
        raise FitError(f"the weights in {roles.weights!r} are all zero")
    constant = tuple(name for name in first if name not in varied)
    mean = first[roles.target] if roles.target in constant else moment / weight
    return Survey(count, float(weight), float(mean), constant)


def _refuse(wrong: Array, done: int, column: str | None, cause: str) -> None:
    if wrong.any():
        raise FitError(f"data row {done + wrong.argmax() + 1}, column {column!r}: {cause}")


@np.errstate(all="ignore")
def scores(
    model: Model, point: Point, chunks: Iterable[Data], rows: Survey, uncertainty: Uncertainty
) -> tuple[dict[str, float | None], bool]:
    """The scores, and whether the coefficients, as floats, still give the fit that they stand for.

    Scores are weighted like the fit. Through the origin, R² measures the target from zero.
    """
    if model.prediction is None and not model.classes:
        return {}, True
    centre = 0 if model.is_least_squares and not model.options.intercept else rows.mean
    totals = np.zeros(5)
    for data in chunks:
        assert data.target is not None
        predicted = model.predict(point, data)
        miss = (data.target != predicted if model.classes else data.target - predicted) * 1.0
        size, logs = np.abs(miss), np.zeros(len(miss))
        if model.classifies:
            logs = np.vecdot(model.log_chances(point, data), model.shares(data))
        parts = np.array([miss**2, size, (data.target - float(centre)) ** 2, size < 0.5, logs])
        totals += (parts if data.weights is None else parts * data.weights).sum(axis=1)
    seen, absolutes, spread, near, likelihood = totals.tolist()
    classified = {"log_likelihood": likelihood, "accuracy": near / rows.weight}
    if model.classes:
        return {**classified}, True
    squares = seen if uncertainty.squares is None else uncertainty.squares
    noise = 1e-12 * spread + 1e-26 * rows.weight * rows.mean * rows.mean
    is_faithful = not abs(seen - squares) > 1e-3 * squares + noise
    found = {
        "mse": squares / rows.weight,
        "mae": absolutes / rows.weight if is_faithful else None,
        "r_squared": 1 - squares / spread if spread else None,
        **(classified if model.classifies else {}),
    }
    found = {name: v if v is None or isfinite(v) else None for name, v in found.items()}
    if model.is_least_squares or uncertainty.residual_sd is not None:
        found["residual_sd"] = uncertainty.residual_sd
    return found, is_faithful
