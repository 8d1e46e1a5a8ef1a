"""What can be asked of a fit, and which requests go together."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from math import isfinite
from numbers import Integral, Real
from typing import Any

from derivations.terms import DerivationsError

MAX_DEGREE = 30
MAX_TERMS = 2_000
CLOSED_FORMS = ("closed-form-1", "closed-form-2", "closed-form-3")
LEAST_SQUARES = {
    "normal-equation": None,
    "ridge": "ridge",
    "ridge-intercept": "ridge",
    "weighted-least-squares": "weights",
    "polynomial-regression": "degree",
}
"""The catalog's names for the one family that the options span, and the option that each needs."""
CLASSIFIERS = {"logistic-regression": "logistic", "softmax-regression": "softmax"}
DESCENTS = {"descent": None, "stochastic": 1, "mini-batch": 32}
"""The rows that each kind of gradient descent takes in one step."""
METHODS = ("auto", *CLOSED_FORMS, *LEAST_SQUARES, *CLASSIFIERS.values(), *DESCENTS)


class FitError(DerivationsError, ValueError):
    """The options, the loss and the data do not go together."""


@dataclass(frozen=True)
class Options:
    """The model and the way to solve it. The names are those of `derivations fit`.

    `loss` is the user's own LaTeX, with `wrt` and `given` as for `derive`. `start` has the
    values at which the search for any of its unknowns begins.
    `rate`, `steps`, `batch` and `seed` steer the descents.
    """

    method: str = "auto"
    degree: int = 1
    intercept: bool = True
    ridge: float | None = None
    loss: str | None = None
    wrt: tuple[str, ...] = ()
    given: tuple[str, ...] = ()
    rate: float | None = None
    steps: int = 10_000
    batch: int | None = None
    seed: int = 0
    start: Mapping[str, Any] | None = None

    def __post_init__(self) -> None:
        for name in ("wrt", "given"):
            items = getattr(self, name)
            object.__setattr__(self, name, (items,) if isinstance(items, str) else tuple(items))
        object.__setattr__(self, "method", CLASSIFIERS.get(self.method, self.method))
        if not isinstance(self.start, Mapping | None):
            raise FitError("the start must map unknowns to numbers, as in {'a': 1, 'b': 2}")
        if self.method not in METHODS:
            raise FitError(f"there is no method {self.method!r}; choose from {', '.join(METHODS)}")
        if not isinstance(self.degree, Integral) or not 1 <= self.degree <= MAX_DEGREE:
            raise FitError(f"the degree must be a whole number from 1 to {MAX_DEGREE}")
        for name in ("ridge", "seed"):
            if (value := getattr(self, name)) is not None and not (_finite(value) and value >= 0):
                raise FitError(f"--{name} must be a number of at least 0, not {value}")
        for name in ("rate", "steps", "batch"):
            if (value := getattr(self, name)) is not None and not (_finite(value) and value > 0):
                raise FitError(f"--{name} must be a number above 0, not {value}")
        if self.method not in DESCENTS:
            self._forbid("needs --method descent", "rate", "steps", "batch")
        if self.loss is None:
            self._forbid("needs --loss", "wrt", "given")
            if self.method not in DESCENTS:
                self._forbid("needs --loss, or --method descent", "start")
        else:
            self._forbid("does not go with --loss, which says itself what is fitted", "intercept")
            if self.method != "auto" and self.method not in DESCENTS:
                raise FitError(f"--method {self.method} has its own loss, so leave out --loss")
        if self.method in CLOSED_FORMS:
            line = f"does not go with {self.method}, which fits a straight line"
            self._forbid(line, "degree", "intercept", "ridge")

    def _forbid(self, reason: str, *names: str) -> None:
        for field in fields(self):
            if field.name in names and getattr(self, field.name) != field.default:
                raise FitError(f"--{'no-' * (field.name == 'intercept')}{field.name} {reason}")


def _finite(value: object) -> bool:
    return isinstance(value, Real) and isfinite(value)
