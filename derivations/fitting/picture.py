"""Which panels show a fit."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from derivations.fitting import report
from derivations.fitting.fitted import Fit
from numeric import plots

CURVE_POINTS = 300


def plot(fit: Fit, path: Path) -> None:
    """Data and fit, residuals, the loss per step and, for two unknowns, the descent's path."""
    title = _label(report.equation(fit, 5) or fit.model.title, 95)
    shown = len(fit.sample[fit.roles.target])
    title += f"\n({shown:,} of {fit.rows:,} rows)" * (shown < fit.rows)
    panels = [*_data_panels(fit), *_descent_panels(fit)]
    plots.save(panels, path, title, columns=2 if len(panels) == 4 else len(panels))


def _data_panels(fit: Fit) -> Iterator[plots.Panel]:
    model, roles = fit.model, fit.roles
    if model.prediction is None and not model.classes:
        return
    observed, target = fit.sample[roles.target], _label(roles.target)
    fitted = np.broadcast_to(model.predict(fit.point, roles.data(fit.sample)), observed.shape)
    if len(roles.predictors) == 1:
        (name,) = roles.predictors
        across = fit.sample[name]
        grid = np.linspace(float(across.min()), float(across.max()), CURVE_POINTS)
        curve = grid, model.predict(fit.point, roles.data({name: grid}))
        label = _label(name)
    else:
        ends = np.array([fitted.min(), fitted.max()])
        across, curve, label = fitted, (ends, ends), f"fitted {target}"
    yield partial(plots.data_and_curve, (across, observed), curve, (label, target))
    if not model.classes:
        yield partial(plots.residuals, fitted, observed, target)


def _descent_panels(fit: Fit) -> Iterator[plots.Panel]:
    model, solver = fit.model, fit.model.solver
    if fit.cross_check is None:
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
