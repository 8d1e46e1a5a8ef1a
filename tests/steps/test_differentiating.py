"""Each derivative is proved, ends as a textbook prints it, and agrees with finite differences."""

import numpy as np
import pytest
from scipy.special import expit, softmax

from derivations import DerivationsError, differentiate, terms
from numeric import evaluate

rng = np.random.default_rng(5)
A, B, X = rng.normal(size=(2, 3)), rng.normal(size=(4, 2)), rng.normal(size=(3, 4))
S = np.eye(3) * 3 + rng.normal(size=(3, 3)) / 2
u, v, w = rng.normal(size=3), rng.normal(size=3), rng.normal(size=4)
labels, target = np.array([1.0, 0, 1]), rng.normal(size=2)

NETWORK = ["z = W_1 x", r"h = \tanh(z)", r"\hat{y} = W_2 h"]
MISS = r"L = \frac{1}{2} \|\hat{y} - y\|^2"
LAYER_NORM = [
    r"\mu = \frac{1}{d} \sum_{j=1}^d x_j",
    r"v = \frac{1}{d} \sum_{j=1}^d (x_j - \mu)^2",
    r"\hat{x}_i = \frac{x_i - \mu}{\sqrt{v + \epsilon}}",
    r"\epsilon > 0",
]

# expression, unknown, givens, the last line, data, the expression in NumPy
# fmt: off
CASES = {
    "trace": (r"\operatorname{tr}(A X B)", "X", [], "Aᵀ Bᵀ", {"A": A, "X": X, "B": B},
              lambda A, X, B: np.trace(A @ X @ B)),
    "determinant": (r"\log \det X", "X", [], "(X⁻¹)ᵀ", {"X": S},
                    lambda X: np.linalg.slogdet(X)[1]),
    "inverse": ("a^T X^{-1} b", "X", [], "-(X⁻¹)ᵀ a bᵀ (X⁻¹)ᵀ", {"a": u, "X": S, "b": v},
                lambda a, X, b: a @ np.linalg.solve(X, b)),
    "quadratic": ("x^T A x", "x", [], "(A + Aᵀ) x", {"x": u, "A": S}, lambda x, A: x @ A @ x),
    "sigmoid": (r"s = \frac{1}{1 + e^{-x}}", "x", [], "s (1 - s)", {"x": 0.3}, lambda x: expit(x)),
    "tanh": (r"h = \tanh x", "x", [], "1 - h²", {"x": 0.3}, lambda x: np.tanh(x)),
    "softmax": (r"p = \mathrm{softmax}(z)", "z", [], "diag(p) - p pᵀ", {"z": u},
                lambda z: softmax(z)),
    "entries": (r"p_i = \frac{e^{z_i}}{\sum_{k=1}^K e^{z_k}}", "z_j", [], "pᵢ (δᵢⱼ - pⱼ)",
                {"z": u}, lambda z: softmax(z)),
    "direction": (r"u = \frac{x}{\|x\|}", "x", [], "(1/‖x‖) (I - u uᵀ)", {"x": u},
                  lambda x: x / np.linalg.norm(x)),
    "logistic": (r"L = -y^T \log p - (1 - y)^T \log(1 - p)", "w",
                 [r"p = \sigma(Xw)", r"X \in \mathbb{R}^{n \times d}"], "Xᵀ (p - y)",
                 {"X": X, "y": labels, "w": w},
                 lambda X, y, w: np.sum(np.logaddexp(0, X @ w) - y * (X @ w))),
    "cross-entropy": (r"L = -\sum_{k=1}^K y_k \log p_k", "z",
                      [r"p = \mathrm{softmax}(z)", r"\sum_{k=1}^K y_k = 1"], "p - y",
                      {"z": u, "y": labels / 2}, lambda z, y: -y @ np.log(softmax(z))),
    "label": (r"-\log p_y", "z", [r"p = \mathrm{softmax}(z)"], "p - (I)_(:,y)", {"z": u, "y": 2},
              lambda z, y: -np.log(softmax(z)[y - 1])),
    "diagonal": (r"\operatorname{diag}(x) A x", "x", [], "diag(A x) + diag(x) A", {"x": u, "A": S},
                 lambda x, A: x * (A @ x)),
    "column": (r"\begin{bmatrix} x^2 y \\ \sin y \end{bmatrix}", "y", [], "[x²; cos y]",
               {"x": 2.0, "y": 0.5}, lambda x, y: np.array([x**2 * y, np.sin(y)])),
    "network": (MISS, "W_1", NETWORK, "((W₂ᵀ (ŷ - y)) ⊙ (𝟏 - h ⊙ h)) xᵀ",
                {"W_1": X, "W_2": A, "x": w, "y": target},
                lambda W_1, W_2, x, y: np.sum((W_2 @ np.tanh(W_1 @ x) - y) ** 2) / 2),
    "relu": (r"L = c^T h", "x", [r"h = \mathrm{ReLU}(W x)"], "Wᵀ (c ⊙ 𝟏[W x > 0])",
             {"W": X, "x": w, "c": u}, lambda W, x, c: c @ np.maximum(W @ x, 0)),
    "layer norm": (r"L = \sum_{i=1}^d g_i \hat{x}_i", "x", LAYER_NORM,
                   "(1/(d √(v + ε))) (d gₖ - Σᵢ₌₁ᵈ gᵢ - x̂ₖ Σᵢ₌₁ᵈ gᵢ x̂ᵢ)",
                   {"g": v, "x": u, "epsilon": 0.1},
                   lambda g, x, epsilon: g @ (x - x.mean()) / np.sqrt(x.var() + epsilon)),
}
# fmt: on


def slopes(function, data, name):
    """By central differences, with a row for each output."""
    point = np.asarray(data[name], float)
    nudges = 1e-6 * np.eye(point.size).reshape(-1, *point.shape)
    ends = [[function(**data | {name: point + way * nudge}) for way in (1, -1)] for nudge in nudges]
    return np.array([(high - low) / 2e-6 for high, low in ends]).T.ravel()


def backward(page):
    exec(page.python(), module := {})
    return module["backward"]


@pytest.mark.parametrize("case", CASES)
def test_proved_short_and_right(case):
    expression, unknown, given, result, data, function = CASES[case]
    page = differentiate(expression, unknown, given)
    assert page.as_expected
    assert page.steps[-1].right.text == result
    ((name, formula),) = page.gradient.items()
    expected = pytest.approx(slopes(function, data, name), rel=1e-5, abs=1e-6)
    assert np.ravel(evaluate(formula, **data)) == expected
    assert np.ravel(backward(page)(**data)[f"d_{name}"]) == expected


@pytest.mark.parametrize("case", ["inverse", "softmax", "logistic", "network"])
def test_the_page_checks_again(case, rechecked):
    assert rechecked(differentiate(*CASES[case][:3])) == {"proved", "given"}


@pytest.mark.parametrize(("case", "word"), [("sigmoid", "logistic"), ("softmax", "softmax")])
def test_no_rule_is_named_after_what_is_asked(case, word):
    steps = differentiate(*CASES[case][:3]).steps
    assert len(steps) > 3
    assert not any(step.rule.startswith("derivative") and word in step.rule for step in steps)


def test_backpropagation_takes_a_layer_at_a_time():
    lines = [step.right.text for step in differentiate(MISS, "W_1,W_2", NETWORK).steps]
    assert {"ŷ - y", "W₂ᵀ δ_(ŷ)", "δₕ ⊙ (𝟏 - h ⊙ h)", "δ_z xᵀ", "δ_(ŷ) hᵀ"} <= set(lines)


def test_a_deep_network_is_proved_layer_by_layer():
    layers = [rf"h_{{{k}}} = \tanh(W_{{{k}}} h_{{{k - 1}}})" for k in range(1, 7)]
    assert differentiate(r"L = \|h_{6}\|^2", "W_1", layers).as_expected


def test_a_wrong_layer_is_not_proved_in_a_wider_setting(monkeypatch):
    monkeypatch.setattr("derivations.steps.sections.backward.folded", lambda *_: terms.ZERO)
    with pytest.raises(DerivationsError, match="no right derivation"):
        differentiate("L = c^2", "x", ["a = x^2", r"b = \sin a", "c = b^3"])


def test_a_symbol_that_is_used_twice_sums_its_paths():
    given, data = ["a = x^2", r"b = \sin a", "c = a b"], {"x": 0.7}
    page = differentiate("L = c + b", "x", given)
    assert page.as_expected
    expected = slopes(lambda x: (x**2 + 1) * np.sin(x**2), data, "x")
    assert backward(page)(**data)["d_x"] == pytest.approx(expected[0])


def test_a_random_factor_stays_out_of_an_inner_mean():
    assert differentiate(r"\mathrm{Var}(w^T r)", "w", [r"r \sim p"]).as_expected
    assert differentiate(r"\mathbb{E}[s \mathbb{E}[w^T r]]", "w", [r"r, s \sim p"]).as_expected


def test_an_unnamed_activation():
    page = differentiate(r"L = \|\mathbf{y} - \mathbf{V} \varphi(\mathbf{W} \mathbf{x})\|^2", "W")
    assert page.as_expected and "φ'(z)" in page.steps[-1].right.text


def test_a_gaussians_covariance_is_symmetric():
    page = differentiate(r"\log \mathcal{N}(\mathbf{x} \mid \mathbf{m}, S)", r"\mathbf{m}")
    assert page.steps[-1].right.text == "S⁻¹ (x - m)"


def test_attention_is_given_for_a_gradient_from_above():
    shapes = [r"Q \in \mathbb{R}^{n \times d}", r"K \in \mathbb{R}^{m \times d}"]
    page = differentiate(r"O = \mathrm{softmax}(\frac{Q K^T}{\sqrt{d}}) V", "Q,K,V", shapes)
    data = {"Q": A, "K": X.T, "V": B, "G": A[:, :2]}

    def loss(Q, K, V, G):
        return np.sum(G * (softmax(Q @ K.T / np.sqrt(3), axis=1) @ V))

    assert page.as_expected
    for name in "QKV":
        found = backward(page)(**data)[f"d_{name}"]
        assert found.ravel() == pytest.approx(slopes(loss, data, name), rel=1e-5, abs=1e-6)


def test_the_hessian():
    page = differentiate(*CASES["logistic"][:3], order=2)
    assert page.steps[-1].right.text == "Xᵀ diag(p ⊙ (𝟏 - p)) X"
    p = expit(X @ w)
    assert evaluate(page.hessian["w", "w"], X=X, w=w) == pytest.approx(X.T * (p * (1 - p)) @ X)


def test_the_page_says_where_the_result_holds():
    assert "no derivative, where W x has an entry" in differentiate(*CASES["relu"][:3]).text()
    assert "where det(X) > 0" in differentiate(r"\log \det X", "X").text()
    assert "where" not in differentiate("x^T A x", "x").text()


def test_by_a_defined_symbol():
    assert differentiate(MISS, "h", NETWORK).steps[-1].right.text == "W₂ᵀ (ŷ - y)"


@pytest.mark.parametrize(
    ("arguments", "order", "message"),
    [
        (("x^2", "y"), 1, "does not occur"),
        ((r"\sum_{t=1}^T h_t^2 + w^2", "w", ["h_t = w h_{t-1}"]), 1, "recurrence"),
        (("x^2", "y", ["y > 0"]), 1, "does not depend on y"),
        (("x^2", "x"), 3, "1 or 2"),
        ((r"\log \det X", "X"), 2, "more than two indices"),
        ((MISS, "h,W_1", NETWORK), 1, "by it alone"),
    ],
)
def test_errors_say_what_to_do(arguments, order, message):
    with pytest.raises(DerivationsError, match=message):
        differentiate(*arguments, order=order)


def test_a_derivative_has_no_solver():
    with pytest.raises(DerivationsError, match="nothing to solve"):
        differentiate("x^2", "x").solver()
