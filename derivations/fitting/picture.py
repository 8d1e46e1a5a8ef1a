"""Which panels show a fit."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from derivations.fitting import report
from derivations.fitting.fitted import Fit
from derivations.fitting.model import Data
from derivations.fitting.options import FitError
from numeric import plots
from numeric.compiling.runtime import sigmoid
from numeric.tables.dates import spelled

CURVE_POINTS = 300


def plot(fit: Fit, path: Path) -> None:
    """Data and fit, residuals, the loss per step and, for two unknowns, the descent's path."""
    equation = report.equation(fit, report.digits_for(fit, least=5, share=1e-2))
    title = _label(equation or fit.model.title, 95)
    shown = len(fit.sample[fit.roles.target])
    title += f"\n({shown:,} of {fit.rows:,} rows)" * (shown < fit.rows)
    panels = [*(_class_panels(fit) if fit.model.classifies else _data_panels(fit))]
    panels += _descent_panels(fit)
    if not panels:
        raise FitError("the loss implies no prediction, so there is nothing to plot")
    plots.save(panels, path, title, columns=2 if len(panels) == 4 else len(panels))


def _one_axis(fit: Fit) -> tuple[Any, Any, Data, str] | None:
    """If one column of numbers explains the target: it, a grid, the data there, and its label."""
    (name, *others), encoding = fit.sources or ("",), fit.encoding
    if others or not name or name in encoding.levels:
        return None
    across = fit.sample[name]
    grid = np.linspace(float(across.min()), float(across.max()), CURVE_POINTS)
    try:
        data = fit.roles.data({name: grid} | encoding.terms({name: grid}))
    except FitError:  # Such as 1 / x, between rows of both signs.
        return None
    unit = f", in days since {spelled(encoding.origins[name])}" if name in encoding.origins else ""
    return across, grid, data, _label(name) + unit


def _data_panels(fit: Fit) -> Iterator[plots.Panel]:
    model, roles = fit.model, fit.roles
    if model.prediction is None:
        return
    observed, target = fit.sample[roles.target], _label(roles.target)
    fitted = np.broadcast_to(model.predict(fit.point, roles.data(fit.sample)), observed.shape)
    if axis := _one_axis(fit):
        across, grid, data, label = axis
        curve = grid, np.broadcast_to(model.predict(fit.point, data), grid.shape)
    else:
        ends = np.array([fitted.min(), fitted.max()])
        across, curve, label = fitted, (ends, ends), f"fitted {target}"
    yield partial(plots.data_and_curve, (across, observed), curve, (label, target))
    yield partial(plots.residuals, fitted, observed, target)


def _class_panels(fit: Fit) -> Iterator[plots.Panel]:
    model, data = fit.model, fit.roles.data(fit.sample)
    logs, met = model.log_chances(fit.point, data), model.shares(data)
    names = [_label(f"{fit.roles.target} = {name}") for name in fit.classes]
    shown = slice(0 if model.classes else 1, None)
    if axis := _one_axis(fit):
        across, grid, between, label = axis
        curves = np.exp(model.log_chances(fit.point, between))
        yield partial(
            plots.probabilities,
            (across, met[:, shown]),
            (grid, curves[:, shown]),
            names[shown],
            label,
        )
    elif not model.classes:
        across = logs[:, 1] - logs[:, 0]
        grid = np.linspace(across.min(), across.max(), CURVE_POINTS)
        curve = grid, sigmoid(grid)[:, None]
        yield partial(
            plots.probabilities, (across, met[:, 1:]), curve, names[1:], "fitted log-odds"
        )
    yield partial(plots.calibration, np.exp(logs)[:, shown], met[:, shown], names[shown])


def _descent_panels(fit: Fit) -> Iterator[plots.Panel]:
    model, solver = fit.model, fit.model.solver
    if fit.cross_check is None or not fit.cross_check.is_by_descent:
        return
    descent = fit.cross_check.descent
    yield partial(plots.loss_per_step, descent.numbers, descent.losses)
    if model.flat(fit.point).shape != (2,):
        return
    path = np.column_stack([descent.path[name] for name in solver.unknowns])
    inputs = model.inputs(fit.roles.data(fit.sample))
    cuts = np.cumsum([np.size(fit.point[name]) for name in solver.unknowns])[:-1]

    def loss(*values: float) -> float:
        parts = zip(solver.unknowns, np.split(np.array(values), cuts), strict=True)
        point = {name: part.reshape(np.shape(fit.point[name])) for name, part in parts}
        return solver.loss_at(point, **inputs)

    labels = [
        _label(f"coefficient of {term}" if fit.is_linear else term) for term in fit.coefficients
    ]
    labels.insert(solver.unknowns.index("b") if fit.intercept is not None else 2, "intercept")
    answer = model.flat(fit.cross_check.solution) if solver.solution else None
    yield partial(plots.path_over_contours, loss, path, answer, labels)


def _label(text: str, width: int = 45) -> str:
    text = "".join(letter if letter.isprintable() else "\ufffd" for letter in text)
    return text if len(text) <= width else text[: width - 1] + "…"
