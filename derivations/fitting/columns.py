"""Which column of a table plays which part in a model."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from derivations.fitting.encoding import Encoding, usable
from derivations.fitting.formula import Formula
from derivations.fitting.model import FEATURES, PENALTY, TARGET, WEIGHTS, Array, Data, Model
from derivations.fitting.options import FitError
from derivations.terms.names import latex_name, python_name
from numeric.data import WHOLE
from numeric.tables import Columns, Table


@dataclass(frozen=True)
class Roles:
    """`named` maps the symbols of a user's loss to the columns that have their names."""

    target: str
    features: tuple[str, ...]
    weights: str | None
    named: Mapping[str, str]
    indicators: frozenset[str] = frozenset()
    """The features that stand for a category, and so have no powers."""

    @classmethod
    def of(
        cls,
        table: Table,
        target: str | None,
        features: Sequence[str],
        weights: str | None,
        formula: str | None,
    ) -> tuple["Roles", Formula | None]:
        """By default every other column that can explain anything is a feature."""
        weights = table.column(weights) if weights else None
        if formula:
            has_dot = re.search(r"(?<![\w`])\.(?![\w`])", formula)
            spare = [name for name in table.names if has_dot and name != weights]
            terms = Formula.of(formula, table, target, usable(table, spare))
            return cls(terms.target.name, tuple(terms.columns), weights, {}), terms
        target = table.column(target or "")
        chosen = [table.column(name) for item in features for name in _listed(item, table)]
        if not features:
            chosen = usable(table, [name for name in table.names if name not in (target, weights)])
        for name in chosen:
            if name == target or chosen.count(name) > 1:
                role = "the target" if name == target else "a feature"
                raise FitError(f"{name!r} is {role} already")
        return cls(target, tuple(chosen), weights, {}), None

    def encoded(self, encoding: Encoding, rows: Columns, model: Model) -> "Roles":
        """With the terms that the features turn into, as some `rows` of the table show."""
        for name in self.named.values():
            if encoding.formula or len(encoding.levels.get(name, "01")) != 2:
                raise FitError(
                    f"the loss takes {name!r} as one number, so it must be a column of them"
                )
        terms = tuple(encoding.terms(encoding.plain({n: column[:1] for n, column in rows.items()})))
        if self.features and not terms:
            raise FitError(f"{self.features[0]!r} is constant, so there is no slope to find")
        if len(terms) > 1 and model.takes_one_feature and "x" not in self.named:
            raise FitError(f"the loss takes one feature x_i, but there are {len(terms):,} terms")
        if clash := [term for term in terms if term in rows and term not in self.features]:
            raise FitError(f"a column and a term are both called {clash[0]!r}; rename the column")
        indicators = frozenset() if encoding.formula else frozenset(terms) - set(self.features)
        return replace(self, features=terms, indicators=indicators)

    def for_model(self, model: Model, table: Table) -> "Roles":
        """Only the columns that the model uses, with a note on the others."""
        roles = self if model.options.loss is None else self._for_own_loss(model)
        if not roles.features and model.options.loss is None:
            raise table.error(f"there is no column beside {self.target!r} to fit it to")
        if unused := [name for name in self.features if name not in roles.columns]:
            table.note(f"the loss does not use {', '.join(map(repr, unused))}")
        return roles

    def _for_own_loss(self, model: Model) -> "Roles":
        filled = {TARGET: self.target, WEIGHTS: self.weights, PENALTY: model.options.ridge}
        columns = {symbol_for(name): name for name in (*self.features, self.target)}
        needed = [name for name in model.solver.inputs if filled.get(name) is None]
        tables = () if model.takes_one_feature else FEATURES
        named = {name: columns[name] for name in needed if name in columns and name not in tables}
        features = tuple(name for name in self.features if name not in named.values())
        terms = model.options.degree * (1 if "x" in named else len(features))
        if model.takes_one_feature and terms > 1:
            raise FitError(
                f"the loss takes one feature x_i, not {terms}: use --features, or write w^T x_i"
            )
        for name in needed:
            if name not in named and not (name in FEATURES and features):
                raise FitError(
                    f"nothing gives the loss its {name}. If it is an unknown, name all of those "
                    r"with --wrt. Else y is the target, x or X the features, a is --weights, "
                    r"\lambda is --ridge, and any other symbol is the column of its name"
                )
        if TARGET not in model.solver.inputs and self.target not in named.values():
            raise FitError("the loss does not use the target, which it must call y")
        takes_features = set(needed) - set(named)
        return Roles(self.target, features if takes_features else (), self.weights, named)

    @property
    def predictors(self) -> list[str]:
        return [*self.features, *(name for name in self.named.values() if name != self.target)]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys([*self.predictors, self.target, self.weights or self.target]))

    def degrees(self, degree: int) -> tuple[int, ...]:
        return tuple(1 if name in self.indicators else degree for name in self.features)

    def terms(self, degree: int) -> list[str]:
        """The features with their powers, in the solver's order."""
        stems = [f"({name})" if degree > 1 and "^" in name else name for name in self.features]
        pairs = zip(stems, self.degrees(degree), strict=True)
        return [stem + f"^{k}" * (k > 1) for stem, top in pairs for k in range(1, top + 1)]

    def data(self, columns: Columns) -> Data:
        return Data(
            _side_by_side([columns[name] for name in self.features]),
            columns.get(self.target),
            columns.get(self.weights or ""),
            {symbol: columns[name] for symbol, name in self.named.items() if name in columns},
        )


def symbol_for(column: str) -> str:
    return python_name(latex_name(column))


def _listed(item: str, table: Table) -> list[str]:
    return [item] if item in table.names else [name for name in item.split(",") if name.strip()]


def _side_by_side(columns: Sequence[Array]) -> Any:
    if not columns:
        return None
    whole = [column for column in columns if column.dtype.kind == "i"]
    if len(whole) < len(columns) and any(np.abs(column).max() > WHOLE for column in whole):
        import pandas as pd  # One array of floats would round nanosecond timestamps.

        return pd.DataFrame(dict(enumerate(columns)))
    return np.stack(columns).T
