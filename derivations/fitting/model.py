"""A derivation's solver, wired to features, a target and weights."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sympy import Indexed

from derivations.fitting.losses import derivation_for
from derivations.fitting.options import (
    CLASSIFIERS,
    CLOSED_FORMS,
    DESCENTS,
    LEAST_SQUARES,
    MAX_TERMS,
    FitError,
    Options,
)
from derivations.fitting.prediction import names, prediction
from derivations.terms.names import latex_name, python_name
from numeric import CrossCheck, DataError, Descent, Powers, Solution, Solver, evaluate

Array = NDArray[Any]
Point = Mapping[str, Any]
"""The value of each unknown."""

FEATURES, TARGET, WEIGHTS, PENALTY = ("X", "x"), "y", "a", "lambda_"
MAX_CLASSES = 100


@dataclass(frozen=True)
class Data:
    """Rows of data. `named` has the columns that a user's loss calls by name."""

    features: Any
    target: Array | None = None
    weights: Array | None = None
    named: Mapping[str, Array] = field(default_factory=dict)


@dataclass(frozen=True)
class Model:
    """`prediction` is a SymPy column, or None if the loss implies none. Softmax has `classes`."""

    title: str
    options: Options
    solver: Solver
    prediction: Any
    classes: tuple[float, ...] = ()
    degrees: tuple[int, ...] = ()
    """The highest power of each feature, if the options' degree does not hold for all."""

    @classmethod
    def of(cls, options: Options, weighted: bool, width: int, target: str = TARGET) -> "Model":
        """The model for `width` features. A user's loss may call the target by its own name."""
        _check_terms(width * options.degree)
        if options.method in CLOSED_FORMS and width != 1:
            raise FitError(f"{options.method} takes one feature, not {width}: use --features")
        derivation = derivation_for(options, weighted)
        if not derivation.as_expected:
            raise FitError("a step of the derivation could not be proved; `derive` shows which")
        solver = derivation.solver()
        _check_inputs(options, weighted, solver)
        observed = target if target in solver.inputs else TARGET
        predicted = prediction(derivation.loss, observed, solver.unknowns)
        return cls(derivation.title, options, solver, predicted)

    def with_terms(self, degrees: tuple[int, ...]) -> "Model":
        _check_terms(sum(degrees))
        return replace(self, degrees=degrees)

    @property
    def classifies(self) -> bool:
        return self.options.method in CLASSIFIERS.values()

    @property
    def start(self) -> dict[str, Any]:
        """By the unknowns' Python names, however the options spell them."""
        known = self.solver.unknowns
        return {
            name if name in known else _python_name(name, known): value
            for name, value in (self.options.start or {}).items()
        }

    @property
    def takes_one_feature(self) -> bool:
        """Whether the loss has a number xᵢ, rather than a vector."""
        return any(x.base.name == "x" and x.rank == 1 for x in self.solver.loss.atoms(Indexed))

    @property
    def is_least_squares(self) -> bool:
        return self.options.loss is None and not self.classifies

    def design(self, features: Any) -> Any:
        """The features and their powers, which the solver forms without rounding."""
        degree = self.options.degree
        design = Powers(features, self.degrees or degree) if degree > 1 else features
        if self.classes and self.options.intercept:
            return np.column_stack([np.asarray(design, float), np.ones(len(design))])
        return design

    def inputs(self, data: Data) -> dict[str, Any]:
        """The solver's keywords."""
        target = data.target
        if self.classes and target is not None:
            target = self.shares(data)
        offered = {TARGET: target, WEIGHTS: data.weights, PENALTY: self.options.ridge}
        if data.features is not None:
            offered |= dict.fromkeys(FEATURES, self.design(data.features))
        offered |= data.named
        return {k: v for k, v in offered.items() if k in self.solver.inputs and v is not None}

    def flat(self, point: Point) -> Array:
        return np.hstack([np.ravel(point[name]) for name in self.solver.unknowns], dtype=float)

    def minimum(self, data: Data, start: Point) -> Solution:
        """The solver's answer. What it would warn of is in its notes."""
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return self.solver.solve(
                self.inputs(data), {n: start[n] for n in self.solver.unknowns if n in start}
            )

    def cross_check(
        self, data: Data, point: Point, descent: Descent | None = None, is_sample: bool = False
    ) -> CrossCheck | None:
        """None if these rows, which may be a sample, have no answer of their own."""
        try:
            answer = self.minimum(data, point) if is_sample or descent else point
            return self.solver.cross_check(self.inputs(data), answer, descent)
        except DataError:
            return None

    def lower_minimum(self, data: Data, point: Point) -> list[str]:
        """A note if the options' start has led to a worse minimum than no start does."""
        if not self.options.start or self.options.method in DESCENTS:
            return []
        try:
            ends = [self.minimum(data, start) for start in (point, {})]
        except DataError:
            return []
        own, other = (self.solver.loss_at(end, **self.inputs(data)) for end in ends)
        scale = float(np.sum(np.square(data.target, dtype=float))) if data.target is not None else 0
        if other >= own - 1e-6 * abs(own) - 1e-20 * scale:
            return []
        return [f"this is a local minimum: without --start, the loss is {other:.6g}, not {own:.6g}"]

    def solve(self, data: Data) -> tuple[Point, Descent | None]:
        """The fitted unknowns, and the descent if that is the method."""
        options = self.options
        if options.method not in DESCENTS:
            return self.minimum(data, self.start), None
        descent = self.solver.descend(
            self.inputs(data),
            rate=options.rate,
            batch=options.batch or DESCENTS[options.method],
            seed=options.seed,
            steps=options.steps,
            start=self.start or None,
        )
        if descent.outcome == "diverged":
            raise FitError(f"descent diverged: {descent.message}")
        return descent.point, descent

    def log_chances(self, point: Point, data: Data) -> Array:
        """For a classifier: the logarithm of each class's probability, a row for each sample."""
        features = np.asarray(self.design(data.features), float)
        if self.classes:
            scores = features @ point["w"].T
        else:
            odds = features @ np.ravel(point["w"]) + point.get("b", 0)
            scores = np.column_stack([np.zeros(len(odds)), odds])
        return np.asarray(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))

    def shares(self, data: Data) -> Array:
        """For a classifier: how far each row belongs to each class."""
        assert data.target is not None
        if self.classes:
            return np.asarray(np.equal.outer(data.target, self.classes), dtype=float)
        return np.column_stack([1.0 - data.target, data.target])

    def predict(self, point: Point, data: Data) -> Array:
        if self.classes:
            return np.array(self.classes)[self.log_chances(point, data).argmax(axis=1), ...]
        inputs = self.inputs(data)
        if self.prediction is None:
            raise FitError(
                "the loss implies no prediction: it needs a residual, such as y_i - w x_i"
            )
        wanted = names(self.prediction)
        values = {name: value for name, value in {**inputs, **point}.items() if name in wanted}
        return np.ravel(evaluate(self.prediction, **values))


def _python_name(name: str, unknowns: tuple[str, ...]) -> str:
    for spelling in (name, latex_name(name)):
        if python_name(spelling) in unknowns:
            return python_name(spelling)
    raise FitError(f"--start names {name}, which is none of the unknowns {', '.join(unknowns)}")


def classes_of(target: Array) -> tuple[float, ...]:
    classes = np.unique(target)
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise FitError(f"softmax takes 2 to {MAX_CLASSES} classes, not {len(classes):,}")
    return tuple(classes.tolist())


def _check_terms(count: int) -> None:
    if count > MAX_TERMS:
        raise FitError(f"{count:,} terms are over the limit of {MAX_TERMS:,}")


def _check_inputs(options: Options, weighted: bool, solver: Solver) -> None:
    """No option may be missing, or without effect."""
    chosen = {"ridge": options.ridge is not None, "weights": weighted, "degree": options.degree > 1}
    if (needed := LEAST_SQUARES.get(options.method)) and not chosen[needed]:
        raise FitError(f"--method {options.method} needs --{needed}")
    if options.method == "softmax" and not options.ridge:
        raise FitError(
            "softmax has no single minimum without a penalty: add one, as in --ridge 0.1"
        )
    if options.loss is None:
        return
    uses = set(solver.inputs)
    if weighted and WEIGHTS not in uses:
        raise FitError("--weights has no effect: the loss must call the weights a_i")
    if options.ridge is not None and PENALTY not in uses:
        raise FitError(r"--ridge has no effect: the loss must call the penalty's strength \lambda")
    if options.degree > 1 and not uses & set(FEATURES):
        raise FitError("--degree has no effect: the loss must call the features X or x_i")
