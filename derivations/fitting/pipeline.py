"""From a table to a fitted model: read, solve, cross-check, estimate the errors, score."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any

import numpy as np

from derivations.fitting.columns import Roles, symbol_for
from derivations.fitting.fitted import Fit
from derivations.fitting.model import Data, Model, Point, classes_of
from derivations.fitting.options import DESCENTS, FitError, Options
from derivations.fitting.rows import Rows
from derivations.fitting.scores import Survey, scores, survey
from derivations.fitting.uncertainty import (
    Uncertainty,
    by_jackknife,
    curvature_at,
    from_curvature,
    solve_with_curvature,
    streamed,
)
from numeric import Descent
from numeric.tables import Progress, open_table

SAMPLE_ROWS = 10_000
"""Of a longer table, this many rows serve the cross-check, the jackknife and the plots."""
WIDEST_STREAM = 300
"""Streaming takes exact sums, whose algebra is too slow for more terms than this."""


def fit(
    path: str | Path,
    target: str,
    features: Sequence[str] = (),
    *,
    weights: str | None = None,
    decimal: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Fit:
    """Fit the column `target` of a table. `options` are the fields of `Options`."""
    chosen = Options(**options)
    table = open_table(path, target, decimal)
    roles = Roles.of(table, target, [features] if isinstance(features, str) else features, weights)
    model = Model.of(chosen, bool(weights), len(roles.features), symbol_for(roles.target))
    roles = roles.for_model(model, table)
    with SpooledTemporaryFile(max_size=1) as store:  # No file is made until one is needed.
        return _fit(model, roles, Rows(table.chunks(roles.columns, progress), store), table.notes)


def _fit(model: Model, roles: Roles, rows: Rows, notes: Sequence[str]) -> Fit:
    surveyed = survey(rows, roles, model)
    notes = [*notes, *_constant_features(model, roles, surveyed)]
    if model.options.method == "softmax":
        seen = [np.unique(chunk[roles.target]) for chunk in rows]
        model = replace(model, classes=classes_of(np.concatenate(seen)))
    point, descent = _solve(model, roles, rows)
    caveats = getattr(point, "notes", ())
    notes += caveats

    sample = rows.sample(SAMPLE_ROWS)
    data, checked = roles.data(sample), len(sample[roles.target])
    if descent:
        if descent.outcome != "converged":
            notes.append(
                f"descent has not converged, so this is not the best fit: {descent.message}"
            )
        cross_check, checked = model.cross_check(roles.data(rows.whole()), None, descent), len(rows)
    else:
        cross_check = model.cross_check(data, point if checked == len(rows) else None)
    if model.solver.solution is None and caveats:
        uncertainty = Uncertainty(None, "there is no single best fit")
    elif model.options.loss is None and not model.classes:
        found = point if "inverse" in point else curvature_at(model, point, map(roles.data, rows))
        uncertainty = from_curvature(model, found, surveyed.count)
    else:
        uncertainty = by_jackknife(model, data, len(rows))
    point = {name: point[name] for name in model.solver.unknowns}
    scored = scores(model, point, map(roles.data, rows), surveyed, uncertainty)
    return Fit(
        model,
        roles,
        point,
        len(rows),
        scored,
        uncertainty,
        cross_check,
        checked,
        descent,
        sample,
        tuple(notes),
    )


def _solve(model: Model, roles: Roles, rows: Rows) -> tuple[Point, Descent | None]:
    """A closed form takes a large table batch by batch; whatever iterates needs all its rows."""
    formulas = model.solver.formulas
    can_stream = rows.is_large and len(roles.terms(model.options.degree)) <= WIDEST_STREAM
    if not can_stream or model.options.method in DESCENTS or not (formulas and formulas.streams):
        rows.gather()
        return model.solve(roles.data(rows.whole()))
    if model.is_least_squares and not model.takes_one_feature:
        return solve_with_curvature(model, map(roles.data, rows)), None
    chunks = (model.inputs(roles.data(chunk)) for chunk in rows)
    return streamed(formulas, chunks, **model.inputs(Data(None))), None


def _constant_features(model: Model, roles: Roles, surveyed: Survey) -> list[str]:
    options = model.options
    constant = [name for name in roles.features if name in surveyed.constant]
    if options.loss is not None or options.ridge or not options.intercept:
        return []
    if len(constant) == len(roles.features):
        raise FitError(f"{constant[0]!r} is constant, so there is no slope to find")
    return [f"{name!r} is constant, so it adds nothing to the intercept" for name in constant]
