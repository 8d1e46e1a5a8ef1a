"""A derivation's solver, wired to features, a target and weights."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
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

    @classmethod
    def of(cls, options: Options, weighted: bool, width: int, target: str = TARGET) -> "Model":
        """The model for `width` features. A user's loss may call the target by its own name."""
        if width * options.degree > MAX_TERMS:
            raise FitError(f"{width * options.degree:,} terms are over the limit of {MAX_TERMS:,}")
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

    @property
    def takes_one_feature(self) -> bool:
        """Whether the loss has a number xᵢ, rather than a vector."""
        return any(x.base.name == "x" and x.rank == 1 for x in self.solver.loss.atoms(Indexed))

    @property
    def is_least_squares(self) -> bool:
        return self.options.loss is None and self.options.method not in CLASSIFIERS.values()

    def design(self, features: Any) -> Any:
        """The features and their powers, which the solver forms without rounding."""
        degree = self.options.degree
        design = Powers(features, degree) if degree > 1 else features
        if self.classes and self.options.intercept:
            return np.column_stack([np.asarray(design, float), np.ones(len(design))])
        return design

    def inputs(self, data: Data) -> dict[str, Any]:
        """The solver's keywords."""
        target = data.target
        if self.classes and target is not None:
            target = np.equal.outer(target, self.classes).astype(float)
        offered = {TARGET: target, WEIGHTS: data.weights, PENALTY: self.options.ridge}
        if data.features is not None:
            offered |= dict.fromkeys(FEATURES, self.design(data.features))
        offered |= data.named
        return {k: v for k, v in offered.items() if k in self.solver.inputs and v is not None}

    def flat(self, point: Point) -> Array:
        return np.hstack([np.ravel(point[name]) for name in self.solver.unknowns], dtype=float)

    def minimum(self, data: Data) -> Solution:
        """The solver's answer. What it would warn of is in its notes."""
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return self.solver(**self.inputs(data))

    def cross_check(
        self, data: Data, point: Point | None, descent: Descent | None = None
    ) -> CrossCheck | None:
        """None if these rows, which may be a sample, have no answer of their own."""
        try:
            return self.solver.cross_check(self.inputs(data), point, descent)
        except DataError:
            return None

    def solve(self, data: Data) -> tuple[Point, Descent | None]:
        """The fitted unknowns, and the descent if that is the method."""
        options = self.options
        if options.method not in DESCENTS:
            return self.minimum(data), None
        descent = self.solver.descend(
            self.inputs(data),
            rate=options.rate,
            batch=options.batch or DESCENTS[options.method],
            seed=options.seed,
            steps=options.steps,
        )
        if descent.outcome == "diverged":
            raise FitError(f"descent diverged: {descent.message}")
        return descent.point, descent

    def predict(self, point: Point, data: Data) -> Array:
        inputs = self.inputs(data)
        if self.classes:
            scores = np.asarray(inputs["x"], float) @ point["w"].T
            return np.array(self.classes)[np.argmax(scores, axis=1), ...]
        if self.prediction is None:
            raise FitError(
                "the loss implies no prediction: it needs a residual, such as y_i - w x_i"
            )
        wanted = names(self.prediction)
        values = {name: value for name, value in {**inputs, **point}.items() if name in wanted}
        return np.ravel(evaluate(self.prediction, **values))


def classes_of(target: Array) -> tuple[float, ...]:
    classes = np.unique(target)
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise FitError(f"softmax takes 2 to {MAX_CLASSES} classes, not {len(classes):,}")
    return tuple(classes.tolist())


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
