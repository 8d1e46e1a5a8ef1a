"""From a table to a fitted model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any

import numpy as np

from derivations.fitting.columns import Roles, symbol_for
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
from numeric import CrossCheck, Descent
from numeric.tables import Columns, Progress, Table, open_table

SAMPLE_ROWS = 10_000
"""Of a longer table, this many rows serve the cross-check, the jackknife and the plots."""
WIDEST_STREAM = 300
"""Streaming takes exact sums, whose algebra is too slow for more terms than this."""


@dataclass(frozen=True)
class Fit:
    """A fitted model. `notes` says what was passed over in the table, and what to beware of."""

    model: Model = field(repr=False)
    roles: Roles
    point: Point
    rows: int
    scores: dict[str, float | None]
    uncertainty: Uncertainty = field(repr=False)
    cross_check: CrossCheck | None = field(repr=False)
    checked_rows: int
    descent: Descent | None = field(repr=False)
    sample: Columns = field(repr=False)
    notes: tuple[str, ...]

    @property
    def intercept(self) -> float | None:
        return float(self.point["b"]) if self.is_linear and "b" in self.point else None

    @property
    def coefficients(self) -> dict[str, float]:
        """By term, in the order of the columns with powers ascending; else by unknown."""
        return self._labelled(self.model.flat(self.point))[1]

    @property
    def standard_errors(self) -> tuple[float | None, dict[str, float]]:
        """That of the intercept, and those of the coefficients if there are any."""
        errors = self.uncertainty.errors
        return (None, {}) if errors is None else self._labelled(errors)

    @property
    def outcome(self) -> str:
        """That of the cross-check: "agrees", "disagrees" or "inconclusive"."""
        return self.cross_check.outcome if self.cross_check else "inconclusive"

    @property
    def terms(self) -> list[str]:
        return self.roles.terms(self.model.options.degree) or self.roles.predictors

    @cached_property
    def is_linear(self) -> bool:
        """Whether w holds a coefficient for each term, and b, if any, is the intercept."""
        if self.model.options.loss is None:
            return not self.model.classes
        slopes, offset = np.ravel(self.point.get("w", [])), np.ravel(self.point.get("b", 0))
        fits = len(slopes) == len(self.terms) > 0 and len(offset) == 1
        if not fits or set(self.point) - {"w", "b"} or self.model.prediction is None:
            return False
        data = self.roles.data(self.sample)
        features = np.column_stack([self.sample[name] for name in self.roles.predictors])
        design = np.asarray(self.model.design(features), dtype=float)
        return design.shape[1] == len(slopes) and bool(
            np.allclose(design @ slopes + offset, self.model.predict(self.point, data), atol=0)
        )

    def _labelled(self, values: Any) -> tuple[float | None, dict[str, float]]:
        labels: list[str | None] = []
        for name in self.model.solver.unknowns:
            if self.model.classes:
                terms = [*self.terms, *["(intercept)"] * self.model.options.intercept]
                labels += [f"class {k:g}: {term}" for k in self.model.classes for term in terms]
            elif self.is_linear:
                labels += self.terms if name == "w" else [None]
            elif np.shape(self.point[name]) == (len(self.terms),):
                labels += [f"{name}[{term}]" for term in self.terms]
            else:
                places = np.ndindex(np.shape(self.point[name]))
                labels += ["_".join([name, *(str(k + 1) for k in place)]) for place in places]
        pairs = dict(zip(labels, values.tolist(), strict=True))
        return pairs.get(None), {label: value for label, value in pairs.items() if label}

    def predict(self, table: Table | str | Path) -> Iterator[Columns]:
        """The rows of another table, in chunks: the features, and last the prediction."""
        if not isinstance(table, Table):
            table = open_table(table, self.heading)
        for chunk in table.chunks(self.roles.predictors):
            predicted = self.model.predict(self.point, self.roles.data(chunk))
            yield chunk | {self.roles.target: predicted}

    @property
    def heading(self) -> str:
        """A column that a table of rows to predict must have."""
        if not self.roles.predictors:
            raise FitError("the loss uses no feature, so there is nothing to predict from")
        return self.roles.predictors[0]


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
