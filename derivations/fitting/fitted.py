"""A fitted model: its coefficients by name, their errors, and its predictions."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from derivations.fitting.columns import Roles
from derivations.fitting.encoding import Encoding
from derivations.fitting.inference import Inference, inference
from derivations.fitting.model import Model, Point
from derivations.fitting.options import FitError
from derivations.fitting.uncertainty import (
    Uncertainty,
)
from numeric import CrossCheck, Descent
from numeric.tables import Columns, Table, open_table

UNFAITHFUL = (
    "the terms cancel beyond the digits of float64, so these coefficients cannot reproduce the fit "
    "or predict: subtract a typical value from each feature, or lower the degree"
)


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
    encoding: Encoding = field(repr=False)
    sources: tuple[str, ...] = field(repr=False)
    """The columns of the table that a prediction needs."""

    @property
    def intercept(self) -> float | None:
        return float(self.point["b"]) if self.is_linear and "b" in self.point else None

    @cached_property
    def coefficients(self) -> dict[str, float]:
        """By term, in the order of the columns with powers ascending; else by unknown."""
        return self._labelled(self.model.flat(self.point))[1]

    @property
    def standard_errors(self) -> tuple[float | None, dict[str, float]]:
        """That of the intercept, and those of the coefficients if there are any."""
        errors = self.uncertainty.errors
        return (None, {}) if errors is None else self._labelled(errors)

    @property
    def inference(self) -> dict[str, Inference]:
        """For each coefficient and the "(intercept)": its error, t or z, p and 95% interval."""
        offset_error, errors = self.standard_errors
        pairs = {term: (self.coefficients[term], error) for term, error in errors.items()}
        if self.intercept is not None and offset_error is not None:
            pairs["(intercept)"] = self.intercept, offset_error
        return {term: inference(*pair, self.uncertainty.freedom) for term, pair in pairs.items()}

    @property
    def classes(self) -> list[str]:
        """The names of a classifier's classes. Logistic regression predicts the last."""
        numbers = self.model.classes or (0, 1) * self.model.classifies
        return self.encoding.classes or [f"{k:g}" for k in numbers]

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
                labels += [f"class {k}: {term}" for k in self.classes for term in terms]
            elif self.is_linear:
                labels += self.terms if name == "w" else [None]
            elif np.shape(self.point[name]) == (len(self.terms),):
                labels += [f"{name}[{term}]" for term in self.terms]
            else:
                places = np.ndindex(np.shape(self.point[name]))
                labels += ["_".join([name, *(str(k + 1) for k in place)]) for place in places]
        pairs = dict(zip(labels, values.tolist(), strict=True))
        return pairs.get(None), {label: value for label, value in pairs.items() if label}

    def predict(self, table: Any) -> Iterator[Columns]:
        """The rows of another table, in chunks: the features, and last the prediction."""
        if UNFAITHFUL in self.notes:
            raise FitError(UNFAITHFUL)
        if not isinstance(table, Table):
            table = open_table(table, self.heading)
        encoding = self.encoding
        for chunk in table.chunks(self.sources, None, encoding.readers(table, self.sources)):
            with np.errstate(all="ignore"):
                predicted = self.model.predict(self.point, self.roles.data(encoding(chunk)))
            if not (is_finite := np.isfinite(predicted)).all():
                where = ", ".join(
                    f"{n} = {column[is_finite.argmin()]}" for n, column in chunk.items()
                )
                raise FitError(f"the prediction is not finite where {where}")
            if self.model.classes and encoding.classes:
                predicted = np.array(encoding.classes, dtype=object)[predicted]
            yield encoding.as_written(chunk) | {self.roles.target: predicted}

    @property
    def heading(self) -> str:
        """A column that a table of rows to predict must have."""
        if not self.sources:
            raise FitError("the loss uses no feature, so there is nothing to predict from")
        return self.sources[0]
