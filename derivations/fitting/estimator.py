"""The regression derivations as a scikit-learn estimator."""

import warnings
from dataclasses import asdict
from typing import Any, Self

import numpy as np

from derivations.fitting.model import FEATURES, PENALTY, TARGET, WEIGHTS, Array, Data, Model
from derivations.fitting.options import CLASSIFIERS, FitError, Options
from numeric import RankWarning, Solver, expression_from_text, expression_to_text
from numeric.extras import import_extra

import_extra("sklearn", "sklearn")

from sklearn.base import BaseEstimator, RegressorMixin  # noqa: E402
from sklearn.exceptions import ConvergenceWarning  # noqa: E402
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data  # noqa: E402

FORMAT = 1
ROUTED = ("fit", "score")


class Regressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Least squares, or a loss of your own, solved by its proved derivation.

    The parameters are the options of `derivations fit`. After `fit`, `unknowns_` has the value of
    each unknown; `coef_` is w, and `intercept_` is b or 0.

    >>> line = Regressor().fit([[1], [2], [3], [4], [5]], [6, 5, 7, 9, 12])
    >>> line.predict([[7]]).round(12)
    array([14.2])
    """

    def __init__(
        self,
        *,
        degree: int = 1,
        fit_intercept: bool = True,
        ridge: float | None = None,
        method: str = "auto",
        loss: str | None = None,
        wrt: tuple[str, ...] = (),
        given: tuple[str, ...] = (),
        start: dict[str, Any] | None = None,
    ) -> None:
        self.degree = degree
        self.fit_intercept = fit_intercept
        self.ridge = ridge
        self.method = method
        self.loss = loss
        self.wrt = wrt
        self.given = given
        self.start = start

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y = validate_data(self, X, y, y_numeric=True, ensure_min_samples=1 + self.fit_intercept)
        options = self._options()
        if options.method in CLASSIFIERS.values():
            raise FitError(f"{self.method} classifies, and this estimator is a regressor")
        if sample_weight is not None:
            sample_weight = _check_sample_weight(
                sample_weight, X, dtype=float, ensure_non_negative=True
            )
        model = Model.of(options, sample_weight is not None, X.shape[1])
        if unknown := set(model.solver.inputs) - {*FEATURES, TARGET, WEIGHTS, PENALTY}:
            raise FitError(f"nothing gives the loss its {min(unknown)}: the data are x or X, and y")
        if sample_weight is None and WEIGHTS in model.solver.inputs:
            sample_weight = np.ones(len(y))
        point, descent = model.solve(Data(X, y, sample_weight))
        kind = RankWarning if getattr(point, "deficient", False) else ConvergenceWarning
        for note in getattr(point, "notes", ()):
            warnings.warn(note, kind, stacklevel=2)
        if descent and descent.outcome != "converged":
            warnings.warn(descent.message, ConvergenceWarning, stacklevel=2)
        self._model = model
        self.unknowns_ = {name: np.asarray(value, dtype=float) for name, value in point.items()}
        return self

    def predict(self, X: Any) -> Array:
        check_is_fitted(self)
        return self._model.predict(self.unknowns_, Data(validate_data(self, X, reset=False)))

    @property
    def coef_(self) -> Array:
        if "w" not in self.unknowns_:
            raise AttributeError("the loss has no w: see unknowns_")
        return np.ravel(self.unknowns_["w"])

    @property
    def intercept_(self) -> float:
        return float(self.unknowns_.get("b", 0))

    def _options(self) -> Options:
        options = self.get_params()
        options["intercept"] = bool(options.pop("fit_intercept"))
        return Options(**options)

    def __getstate__(self) -> dict[str, Any]:
        """Plain data, which JSON could hold and which later releases can open."""
        state: dict[str, Any] = {"format": FORMAT, "parameters": self.get_params()}
        if hasattr(self, "_metadata_request"):
            routing = self.get_metadata_routing()
            state["requests"] = {name: getattr(routing, name).requests for name in ROUTED}
        if not hasattr(self, "unknowns_"):
            return state
        model, names = self._model, getattr(self, "feature_names_in_", None)
        predicted = model.prediction
        return state | {
            "title": model.title,
            "options": asdict(model.options),
            "solver": model.solver.to_data(),
            "prediction": None if predicted is None else expression_to_text(predicted),
            "unknowns": {name: value.tolist() for name, value in self.unknowns_.items()},
            "features": self.n_features_in_,
            "feature_names": None if names is None else names.tolist(),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state.get("format") != FORMAT:
            raise FitError(
                f"this estimator is stored in format {state.get('format')}, and this release "
                f"reads format {FORMAT}: upgrade derivations"
            )
        self.__dict__.update(type(self)().get_params() | state["parameters"])
        if "requests" in state:
            routing = self.get_metadata_routing()
            for method, requests in state["requests"].items():
                for parameter, alias in requests.items():
                    getattr(routing, method).add_request(param=parameter, alias=alias)
            self._metadata_request = routing
        if "unknowns" not in state:
            return
        prediction = state["prediction"] and expression_from_text(state["prediction"])
        solver = Solver.from_data(state["solver"])
        self._model = Model(state["title"], Options(**state["options"]), solver, prediction)
        self.unknowns_ = {name: np.array(value) for name, value in state["unknowns"].items()}
        self.n_features_in_ = state["features"]
        if state["feature_names"] is not None:
            self.feature_names_in_ = np.array(state["feature_names"], dtype=object)
