"""Each kind of loss is derived with every step proved, and solved as SciPy solves it."""

import numpy as np
import pytest
import sympy
from scipy.optimize import minimize
from scipy.special import logsumexp

from derivations import DerivationsError, check, derive, terms
from derivations.steps.calculus.rules import Rules

rng = np.random.default_rng(3)
x, positive = rng.normal(1, 1, 30), rng.uniform(0.5, 2, 30)
y = 2 * x + 1 + rng.normal(size=30)
X, Y = rng.normal(size=(30, 2)), rng.normal(size=(30, 3))
labels = rng.integers(0, 2, 30).astype(float)
classes = np.eye(3)[rng.integers(0, 3, 30)]
V = np.zeros(2)

SHAPES = [r"X \in \mathbb{R}^{n \times d}", r"y \in \mathbb{R}^n", r"w \in \mathbb{R}^d"]
ROWS = [r"x_i \in \mathbb{R}^d", SHAPES[2]]
GLOBAL, LOCAL, OPEN = "global minimum", "strict local minimum", "not proved"

# name: loss, givens, whether it has a closed form, conclusion, start, data, the loss in NumPy
# fmt: off
CASES = {
    "line": (r"J = \frac{1}{2m} \sum_{i=1}^m (h(x^{(i)}) - y^{(i)})^2",
             [r"h(x) = \theta_0 + \theta_1 x"], True, GLOBAL, {"theta_0": 0, "theta_1": 0},
             {"x": x, "y": y}, lambda a, b: np.sum((a + b * x - y) ** 2)),
    "weights": (r"\sum_i \left(\frac{y_i - a - b x_i}{s_i}\right)^2", ["s_i > 0"], True, GLOBAL,
                {"a": 0, "b": 0}, {"x": x, "y": y, "s": positive},
                lambda a, b: np.sum(((y - a - b * x) / positive) ** 2)),
    "no intercept": (r"\sum_{i=1}^n (y_i - a \sin x_i - b x_i)^2", [], True, GLOBAL,
                     {"a": 0, "b": 0}, {"x": x, "y": y},
                     lambda a, b: np.sum((y - a * np.sin(x) - b * x) ** 2)),
    "mixed": (r"\|Xw + b \mathbf{1} - y\|^2 + \lambda w^\top w", [*SHAPES, r"\lambda > 0"], True,
              GLOBAL, {"w": V, "b": 0}, {"X": X, "y": y, "lambda_": 2},
              lambda w, b: np.sum((X @ w + b - y) ** 2) + 2 * w @ w),
    "right inverse": (r"\|Y - WX\|_F^2",
                      [r"X \in \mathbb{R}^{d \times n}", r"Y \in \mathbb{R}^{k \times n}",
                       r"W \in \mathbb{R}^{k \times d}"], True, GLOBAL, {"W": np.zeros((3, 2))},
                      {"X": X.T, "Y": Y.T}, lambda W: np.sum((Y.T - W @ X.T) ** 2)),
    "entries": (r"\sum_{i=1}^n (y_i - \sum_{j=1}^d x_{ij} w_j)^2", [], True, GLOBAL, {"w": V},
                {"x": X, "y": y}, lambda w: np.sum((y - X @ w) ** 2)),
    "variance": (r"-\sum_{i=1}^n \ln\left(\frac{1}{\sqrt{2\pi\sigma^2}} "
                 r"e^{-\frac{(x_i - \mu)^2}{2\sigma^2}}\right)", [], True, LOCAL,
                 {"mu": 1, "sigma2": 1}, {"x": x},
                 lambda mu, v: 15 * np.log(v) + np.sum((x - mu) ** 2) / (2 * v)),
    "root": (r"\sum_{i=1}^n (2 \ln s + \frac{x_i^2}{2 s^2})", [], True, LOCAL, {"s": 1},
             {"x": positive}, lambda s: np.sum(2 * np.log(s) + positive**2 / (2 * s**2))),
    "geometric": (r"-\sum_{i=1}^n \log(p (1 - p)^{k_i})", [], True, GLOBAL, {"p": 0.5},
                  {"k": positive}, lambda p: -np.sum(np.log(p) + positive * np.log(1 - p))),
    "offset": (r"\sum_{i=1}^n (e^{b + x_i} - k_i b)", [], True, GLOBAL, {"b": 0},
               {"x": x, "k": positive}, lambda b: np.sum(np.exp(b + x) - positive * b)),
    "logistic": (r"-\sum_{i=1}^n (y_i \log p_i + (1 - y_i) \log(1 - p_i))",
                 [*ROWS, r"p_i = \frac{1}{1 + e^{-w^T x_i}}"], False, GLOBAL, {"w": V},
                 {"x": X, "y": labels},
                 lambda w: np.sum(np.logaddexp(0, X @ w) - labels * (X @ w))),
    "entrywise": (r"\mathbf{1}^T \exp(Xw) - y^T X w", SHAPES, False, GLOBAL, {"w": V},
                  {"X": X, "y": positive}, lambda w: np.sum(np.exp(X @ w)) - positive @ X @ w),
    "softmax": (r"-\sum_{i=1}^n \sum_{k=1}^K y_{ik} \log \frac{e^{w_k^T x_i}}"
                r"{\sum_{j=1}^K e^{w_j^T x_i}} + \sum_{k=1}^K \|w_k\|^2",
                [r"x_i, w_k \in \mathbb{R}^d"], False, OPEN, {"w": np.zeros((3, 2))},
                {"x": X, "y": classes},
                lambda w: np.sum(logsumexp(X @ w.T, 1)) - np.sum(classes * (X @ w.T))
                + np.sum(w**2)),
    "not convex": (r"\sum_{i=1}^n \log(1 + (x_i - m)^2)", [], False, OPEN, {"m": 1}, {"x": x},
                   lambda m: np.sum(np.log(1 + (x - m) ** 2))),
}
# fmt: on


def reference(loss, start):
    cuts = np.cumsum([np.size(value) for value in start.values()])[:-1]

    def flat(point):
        parts = zip(np.split(point, cuts), start.values(), strict=True)
        with np.errstate(all="ignore"):
            value = loss(*(part.reshape(np.shape(like)) for part, like in parts))
        return value if np.isfinite(value) else 1e30

    first = np.concatenate([np.ravel(value) for value in start.values()]).astype(float)
    return minimize(flat, first, jac="3-point", options={"gtol": 1e-9}).x


@pytest.mark.parametrize("name", CASES)
def test_derived_solved_and_checked_again(name, tmp_path):
    latex, given, is_closed, conclusion, start, data, loss = CASES[name]
    derivation = derive(latex, list(start), given)
    assert derivation.as_expected
    assert (derivation.solution is not None) == is_closed
    assert list(derivation.gradient) == list(start)

    answer = derivation.solver()(**data)
    found = np.concatenate([np.ravel(answer[unknown]) for unknown in start])
    assert found == pytest.approx(reference(loss, start), rel=1e-5, abs=1e-6)

    markdown = derivation.markdown()
    assert conclusion in markdown.splitlines()[-1]
    for blemish in (r" 1 \cdot", "+ -", "- -", "^T)^T", "^T^T"):
        assert blemish not in markdown
    (page := tmp_path / "page.md").write_text(markdown, "utf-8")
    assert {finding.verdict for finding in check(page).findings} == {"proved", "given"}


def test_the_squared_loss_reads_as_in_a_book():
    steps = derive(r"L = \sum_i (y_i - w x_i - b)^2", "w,b").steps
    assert [(step.right.text, step.rule) for step in steps[1:6]] == [
        ("Σᵢ ∂/∂w (yᵢ - w xᵢ - b)²", "linearity"),
        ("2 Σᵢ (yᵢ - w xᵢ - b) ∂/∂w [yᵢ - w xᵢ - b]", "chain rule"),
        ("-2 Σᵢ (yᵢ - w xᵢ - b) xᵢ", "derivative of a linear term"),
        ("-2 Σᵢ (yᵢ xᵢ - w xᵢ² - b xᵢ)", "multiply out"),
        ("2 (w Σᵢ xᵢ² + b Σᵢ xᵢ - Σᵢ yᵢ xᵢ)", "split the sum"),
    ]
    assert "b = y\u0304 - w x\u0304" in [step.right.text for step in steps]


def test_the_authors_spelling_is_kept():
    given = [r"\mathbf{a}, \boldsymbol{\beta} \in \mathbb{R}^d"]
    loss = r"\mathcal{L} = \ln(1 + e^{\mathbf{a}^\top \boldsymbol{\beta}})"
    markdown = derive(loss, "beta", given).markdown()
    assert r"\frac{\partial \mathcal{L}}{\partial \boldsymbol{\beta}}" in markdown
    assert r"\log" not in markdown and "^T" not in markdown


def test_a_page_does_not_depend_on_earlier_ones():
    derive(r"\sum_i (y_i - w x_i)^2", "w")
    assert r"\sum_i " not in derive(r"\sum_{i=1}^n (y_i - w x_i)^2", "w").markdown()


def test_side_conditions():
    plain, ridge = (derive(r"\|Xw - y\|^2" + more, "w", SHAPES) for more in ("", r" + \|w\|^2"))
    assert "where Xᵀ X is invertible" in plain.text()
    wide = derive(r"\|Y - WX\|_F^2", "W", CASES["right inverse"][1])
    assert "where X Xᵀ is invertible" in wide.text()
    assert "Xᵀ X + I is positive definite" in ridge.text()


def test_a_likelihood_is_maximised_through_its_logarithm():
    derivation = derive(r"\prod_{i=1}^n p^{x_i} (1 - p)^{1 - x_i}", "p", maximize=True)
    assert derivation.solver()(x=[1, 0, 0, 0])["p"] == pytest.approx(0.25)
    assert "strict local maximum" in derivation.markdown()


def test_a_covariance_matrix_is_found_after_the_mean():
    loss = r"n \log \det S + \sum_{i=1}^n (x_i - m)^T S^{-1} (x_i - m)"
    given = [r"x_i, m \in \mathbb{R}^d", r"S \in \mathbb{R}^{d \times d}", r"S \succ 0"]
    derivation = derive(loss, "m,S", given)
    assert derivation.as_expected
    assert derivation.solver()(x=X)["S"] == pytest.approx(np.cov(X.T, bias=True))


@pytest.mark.parametrize("maximize", [False, True])
def test_an_iterating_solver_gets_the_hessian(maximize):
    loss = "-" * maximize + r"\sum_{i=1}^n (e^{w^T x_i} - y_i w^T x_i)"
    solver = derive(loss, "w", ROWS, maximize=maximize).solver()
    assert solver.hessian is not None
    w = solver(x=X, y=positive)["w"]
    assert X.T @ np.exp(X @ w) == pytest.approx(X.T @ positive)


def test_a_gap_in_the_domain_forbids_a_global_claim():
    assert "global" not in derive(r"w^2 + \frac{1}{w^2}", "w").text()
    assert "global" in derive(r"w^2 + \frac{1}{w^2}", "w", "w > 0").text()


def test_sympy_in_and_out():
    w, a = sympy.symbols("w a")
    derivation = derive((w - a) ** 2 + w**2, [w])
    assert sympy.expand(derivation.solution["w"].doit()) == a / 2
    assert sympy.expand(derivation.steps[2].right.sympy.doit()) == 4 * w - 2 * a


def test_the_solution_holds_no_unknown():
    solution = derive(r"\sum_i (y_i - w x_i - b)^2", "w,b").solution
    assert not solution["b"].has(sympy.Symbol("w"))


def test_brief_keeps_all_that_the_result_needs():
    text = derive(r"\sum_i (y_i - w x_i - b)^2", "w,b", brief=True).text()
    assert "chain rule" not in text
    assert all(f"{name} = " in text for name in ("x\u0304", "y\u0304", "w", "b"))


@pytest.mark.parametrize(
    ("loss", "wrt", "given", "message"),
    [
        ("Xw - y", "w", SHAPES, "n × 1, not a scalar"),
        (r"(\theta - 1)^2", "thta", [], "does not occur.*did you mean theta"),
        ("w^2", "", [], "name from 1 to"),
        ("L = w^2 = v", "w", [], "write one loss"),
        ("3w", "w", [], "linear in w"),
        ("-(w - 1)^2", "w", [], "add --maximize"),
        ("w^2 - v^2", "w,v", [], "wrong way"),
        ("(w - 1.5)^2", "w", [r"w \in \mathbb{Z}"], "no gradient can follow"),
        ("(w + 1)^2", "w", ["w > 0"], "no minimum inside that bound"),
    ],
)
def test_errors_say_what_to_do(loss, wrt, given, message):
    with pytest.raises(DerivationsError, match=message):
        derive(loss, wrt, given)


def test_a_wrong_rule_never_reaches_the_page(monkeypatch):
    monkeypatch.setattr(Rules, "_power", lambda _, base, k, d: (terms.mul(base, d(base)), "wrong"))
    with pytest.raises(DerivationsError, match="no right derivation"):
        derive("(w - 1)^2", "w")
