"""The table of entries, and what it means to run one."""

from dataclasses import dataclass
from difflib import get_close_matches
from importlib import import_module
from typing import Any

from derivations.steps import Derivation
from derivations.terms import DerivationsError
from derivations.verdicts import Verdict


@dataclass(frozen=True)
class Entry:
    """`function` of `module` builds the derivation; the module's `sample`, if any, its data."""

    name: str
    module: str
    function: str = "derivation"

    def derivation(self) -> Derivation:
        built: Derivation = self._attribute(self.function)()
        return built

    def sample(self) -> dict[str, Any]:
        return dict(self._attribute("sample", dict)())

    def run(self) -> "Run":
        """Prove every step and, where there is a loss, compare the solver with gradient descent."""
        derivation = self.derivation()
        check = derivation.cross_check(**self.sample()) if derivation.has_solver else None
        agreement = {"outcome": check.outcome, "difference": check.difference} if check else None
        right = [step for step in derivation.steps if step.expected == Verdict.PROVED]
        wrong = [step for step in derivation.steps if step.expected.is_alarm]
        return Run(
            name=self.name,
            title=derivation.title,
            steps=len(right),
            proved=sum(step.as_expected for step in right),
            mistakes=len(wrong),
            shown_wrong=sum(step.as_expected for step in wrong),
            cross_check=agreement,
            notes=check.solution.notes if check else (),
            as_expected=derivation.as_expected and (not check or check.outcome == "agrees"),
        )

    def _attribute(self, name: str, *default: object) -> Any:
        return getattr(import_module(f"{__package__}.{self.module}"), name, *default)


@dataclass(frozen=True)
class Run:
    """How many of the right `steps` were proved, and of the deliberate `mistakes` shown wrong."""

    name: str
    title: str
    steps: int
    proved: int
    mistakes: int
    shown_wrong: int
    cross_check: dict[str, Any] | None
    notes: tuple[str, ...]
    as_expected: bool


_ROWS = (
    Entry("derivative-rules", "derivative_rules"),
    Entry("vector-derivatives", "vector_derivatives"),
    Entry("determinants", "determinants"),
    Entry("linear-system", "linear_systems", "square"),
    Entry("overdetermined-system", "linear_systems", "overdetermined"),
    Entry("squared-loss", "squared_loss"),
    Entry("closed-form-1", "closed_forms", "first"),
    Entry("closed-form-2", "closed_forms", "second"),
    Entry("closed-form-3", "closed_forms", "third"),
    Entry("normal-equation", "normal_equation"),
    Entry("ridge", "ridge"),
    Entry("ridge-intercept", "ridge_intercept"),
    Entry("weighted-least-squares", "weighted_least_squares"),
    Entry("generalised-least-squares", "generalised_least_squares"),
    Entry("polynomial-regression", "polynomial_regression"),
    Entry("logistic-regression", "logistic_regression"),
    Entry("softmax-regression", "softmax_regression"),
    Entry("gaussian", "gaussian"),
    Entry("irls", "irls"),
    Entry("k-means", "k_means"),
    Entry("gaussian-mixture", "gaussian_mixture"),
    Entry("pca", "principal_components"),
    Entry("svm-dual", "svm_dual"),
    Entry("backpropagation", "backpropagation"),
    Entry("bias-variance", "bias_and_variance"),
    Entry("elbo", "evidence_lower_bound"),
    Entry("descent-1d", "descents", "parabola"),
    Entry("descent-2d", "descents", "bowl"),
    Entry("learning-rates", "learning_rates"),
    Entry("ill-shaped-derivation", "ill_shaped_derivation"),
    Entry("house-prices", "house_prices"),
    Entry("miscounted-iterates", "descents", "miscounted"),
)
ENTRIES = {row.name: row for row in _ROWS}


def entry(name: str) -> Entry:
    if name in ENTRIES:
        return ENTRIES[name]
    near = get_close_matches(name.lower(), ENTRIES, n=1)
    hint = f"did you mean {near[0]}?" if near else f"it has {', '.join(ENTRIES)}"
    raise DerivationsError(f"the catalog has no derivation named {name!r}; {hint}")
