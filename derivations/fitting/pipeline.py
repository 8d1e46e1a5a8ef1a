"""From a table to a fitted model: read, solve, cross-check, estimate the errors, score."""

from collections.abc import Sequence
from dataclasses import replace
from tempfile import SpooledTemporaryFile
from typing import Any

import numpy as np

from derivations.fitting import formula as formulas
from derivations.fitting.columns import Roles, symbol_for
from derivations.fitting.encoding import Encoding, kinds_of
from derivations.fitting.fitted import UNFAITHFUL, Fit
from derivations.fitting.model import Data, Model, Point, classes_of
from derivations.fitting.options import CLASSIFIERS, DESCENTS, FitError, Options
from derivations.fitting.rows import Rows
from derivations.fitting.scores import Survey, scores, survey
from derivations.fitting.uncertainty import (
    Uncertainty,
    by_jackknife,
    curvature_at,
    from_curvature,
    from_jacobian,
    solve_with_curvature,
    streamed,
)
from numeric import Descent
from numeric.tables import Progress, Table, open_table
from numeric.tables.kinds import Labels

SAMPLE_ROWS = 10_000
"""Of a longer table, this many rows serve the cross-check, the jackknife and the plots."""
WIDEST_STREAM = 300
"""Streaming takes exact sums, whose algebra is too slow for more terms than this."""
SOFTMAX_RIDGE = 0.01


def fit(
    path: Any,
    target: str | None = None,
    features: Sequence[str] = (),
    *,
    formula: str | None = None,
    weights: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Fit:
    """Fit the column `target` of a file or a DataFrame. `options` are the fields of `Options`."""
    chosen, features = Options(**options), [features] if isinstance(features, str) else features
    heading = (formula and formulas.heading(formula)) or target
    if heading is None:
        raise FitError("name the column to explain, with --target or before the ~ of --formula")
    if formula and (features or chosen.degree > 1):
        raise FitError(
            "--formula says itself what the terms are: leave out --features and --degree"
        )
    table = open_table(path, str(heading), decimal, dates)
    target = None if target is None else str(target)
    roles, terms = Roles.of(table, target, [*map(str, features)], weights, formula)
    if terms and not terms.intercept and chosen.loss is None:
        chosen = replace(chosen, intercept=False)
    elif terms and not chosen.intercept:
        terms = replace(terms, intercept=False)
    outcome = terms.target.columns if terms else (roles.target,)
    chosen = _for_classes(chosen, table, outcome[0], bool(terms and terms.target.is_category))
    model = Model.of(chosen, bool(weights), len(roles.features), symbol_for(roles.target))
    roles = roles.for_model(model, table)
    names = list(dict.fromkeys([*roles.predictors, *outcome, *filter(None, [roles.weights])]))
    kinds = kinds_of(table, names, terms)
    kinds.pop(roles.weights or "", None)
    # No file is made until one is needed.
    with SpooledTemporaryFile(max_size=1) as store, SpooledTemporaryFile(max_size=1) as second:
        raw = Rows(table.chunks(names, progress, kinds, drop=True), store)
        encoding = Encoding.of(raw, kinds, roles.target, roles.features, terms, chosen.intercept)
        sources, rows = tuple(roles.predictors), raw
        if not encoding.is_plain:
            roles = roles.encoded(encoding, next(iter(raw)), model)
            model = model.with_terms(roles.degrees(chosen.degree))
            rows = Rows(encoding.in_pieces(raw, len(names) + len(roles.features)), second)
        return _fit(model, roles, rows, encoding, sources, [*table.notes, *encoding.notes()])


def _for_classes(options: Options, table: Table, target: str, is_category: bool) -> Options:
    """A target of labels chooses the classifier, unless the options have chosen."""
    kind = table.kind(target)
    if not (is_category or isinstance(kind, Labels)):
        return options
    if isinstance(kind, Labels) and kind.are_unique:
        raise table.error(f"the target {target!r} holds neither numbers nor classes that recur")
    if options.method != "auto" or options.loss is not None:
        return options
    for _ in table.chunks([target], None, {target: (labels := Labels())}, drop=True):
        if len(labels.names) > 2:
            break
    table.notes[:] = [note for note in table.notes if "incomplete" not in note]
    if len(labels.names) <= 2:
        return replace(options, method="logistic")
    if not options.ridge:
        table.note(
            f"softmax has no single minimum without a penalty, so --ridge is {SOFTMAX_RIDGE}"
        )
    return replace(options, method="softmax", ridge=options.ridge or SOFTMAX_RIDGE)


def _fit(
    model: Model,
    roles: Roles,
    rows: Rows,
    encoding: Encoding,
    sources: tuple[str, ...],
    notes: list[str],
) -> Fit:
    count, method = len(encoding.classes), model.options.method
    if count == 1 or (count > 2 and method != "softmax"):
        remedy = ": use --method softmax" * (count > 2)
        raise FitError(f"the target {roles.target!r} has {count} class{'es' * (count > 1)}{remedy}")
    surveyed = survey(rows, roles, model)
    notes += _constant_features(model, roles, surveyed)
    if method in CLASSIFIERS.values() and roles.target in surveyed.constant:
        raise FitError(f"the target {roles.target!r} is the same in every row")
    if method == "softmax":
        seen = [np.unique(chunk[roles.target]) for chunk in rows]
        model = replace(model, classes=classes_of(np.concatenate(seen)))
    point, descent = _solve(model, roles, rows)
    # The solver calls a constant column by its symbol, and the survey by its name.
    notes += [note for note in getattr(point, "notes", ()) if not note.endswith(" is constant")]
    notes += [f"the target {roles.target!r} is constant"] * (roles.target in surveyed.constant)

    sample = rows.sample(SAMPLE_ROWS)
    data, checked = roles.data(sample), len(sample[roles.target])
    if descent:
        if descent.outcome != "converged":
            notes.append(
                f"descent has not converged, so this is not the best fit: {descent.message}"
            )
        cross_check, checked = (
            model.cross_check(roles.data(rows.whole()), point, descent),
            len(rows),
        )
    else:
        cross_check = model.cross_check(data, point, is_sample=checked < len(rows))
    notes += model.lower_minimum(data, point)
    uncertainty = _uncertainty(model, point, roles, rows, data, surveyed.count)
    point = {name: point[name] for name in model.solver.unknowns}
    scored, is_faithful = scores(model, point, map(roles.data, rows), surveyed, uncertainty)
    if not is_faithful:
        notes.append(UNFAITHFUL)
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
        encoding,
        sources,
    )


def _uncertainty(
    model: Model, point: Point, roles: Roles, rows: Rows, sample: Data, count: int
) -> Uncertainty:
    if getattr(point, "is_constrained", False):
        return Uncertainty(None, "a given holds the answer where it is")
    is_unsettled = getattr(point, "is_unsettled", False)
    if is_unsettled or (model.solver.solution is None and getattr(point, "deficient", False)):
        return Uncertainty(None, "there is no single best fit")
    if model.options.loss is None and not model.classes:
        found = point if "inverse" in point else curvature_at(model, point, map(roles.data, rows))
        return from_curvature(model, found, count)
    if getattr(point, "deficient", False):
        return Uncertainty(None, "the rank is deficient")
    chunks = map(roles.data, rows)
    return from_jacobian(model, point, chunks) or by_jackknife(model, point, sample, len(rows))


def _solve(model: Model, roles: Roles, rows: Rows) -> tuple[Point, Descent | None]:
    """A closed form takes a large table batch by batch; whatever iterates needs all its rows."""
    formulas, solver = model.solver.formulas, model.solver
    can_stream = rows.is_large and len(roles.terms(model.options.degree)) <= WIDEST_STREAM
    can_stream = can_stream and (model.options.loss is None or solver.is_always_closed)
    if not can_stream or model.options.method in DESCENTS or not (formulas and formulas.streams):
        rows.gather()
        return model.solve(roles.data(rows.whole()))
    if model.is_least_squares and not model.takes_one_feature:
        return solve_with_curvature(model, map(roles.data, rows)), None
    for chunk in rows if solver.bounds or solver.constraints else ():
        solver.require_givens(model.inputs(roles.data(chunk)))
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
