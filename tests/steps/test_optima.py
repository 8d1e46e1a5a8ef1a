"""Constraints, families and kinks: the page has the textbook's line, and the solver obeys it."""

import numpy as np
import pytest
from scipy.optimize import nnls

from derivations import DerivationsError, derive

rng = np.random.default_rng(8)
X, y = rng.normal(size=(12, 3)), rng.normal(size=12)
A, b, z = rng.normal(size=(2, 3)), rng.normal(size=2), np.array([-1.5, 0.4, 2.0])
S, counts, members = X.T @ X, np.array([2.0, 3, 5]), np.eye(2)[np.arange(12) % 2]
shortest = np.linalg.pinv(A) @ b
free, pull = np.linalg.solve(S, X.T @ y), np.linalg.solve(S, A.T)

# loss, unknown, givens, a line of the page, data, the optimum
# fmt: off
MINIMA = {
    "bound": ("(w - z)^2", "w", [r"w \ge 0"], "ŵ = max(z, 0)", {"z": -3}, 0),
    "slack bound": ("(w - z)^2", "w", [r"w \ge 0"], "λ w = 0", {"z": 3}, 3),
    "box": (r"\|w - z\|^2", "w", [r"0 \le w_j \le 1"], "ŵ = min(max(z, 0), 𝟏)", {"z": z},
            [0, 0.4, 1]),
    "half-space": (r"\frac{1}{2} \|x - z\|^2", "x", [r"a^T x \le b"],
                   "x̂ = z - max((aᵀ z - b)/(aᵀ a), 0) a", {"z": z, "a": [0, 0, 1], "b": 1},
                   [-1.5, 0.4, 1]),
    "minimum norm": (r"\|x\|^2", "x", ["Ax = b"], "x̂ = Aᵀ (A Aᵀ)⁻¹ b", {"A": A, "b": b}, shortest),
    "typed as a definition": (r"\|x\|^2", "x", ["b = Ax"], "x̂ = Aᵀ (A Aᵀ)⁻¹ b", {"A": A, "b": b},
                              shortest),
    "restricted": (r"\|Xw - y\|^2", "w", ["Rw = r"],
                   "λ = 2 (R (Xᵀ X)⁻¹ Rᵀ)⁻¹ (r - R (Xᵀ X)⁻¹ Xᵀ y)",
                   {"X": X, "y": y, "R": A, "r": b},
                   free + pull @ np.linalg.solve(A @ pull, b - A @ free)),
    "portfolio": (r"\frac{1}{2} w^T S w", "w", [r"S \succ 0", r"\mathbf{1}^T w = 1"],
                  "ŵ = (1/(𝟏ᵀ S⁻¹ 𝟏)) S⁻¹ 𝟏", {"S": S},
                  np.linalg.inv(S).sum(1) / np.linalg.inv(S).sum()),
    "non-negative": (r"\|Xw - y\|^2", "w", [r"w_j \ge 0"], "λ ⊙ w = 0", {"X": X, "y": y},
                     nnls(X, y)[0]),
    "centroids": (r"\sum_{n=1}^N \sum_{k=1}^K r_{nk} \|x_n - \mu_k\|^2", r"\mu_k",
                  [r"r_{nk} \in \{0, 1\}"], "μₖ = (1/(Σₙ₌₁ᴺ rₙₖ)) Σₙ₌₁ᴺ rₙₖ xₙ",
                  {"x": X, "r": members}, members.T @ X / 6),
    "soft threshold": (r"\frac{1}{2} (w - z)^2 + \lambda |w|", "w", [r"\lambda > 0"],
                       "sign(z) max(|z| - λ, 0)", {"z": -2.5, "lambda_": 1}, -1.5),
    "by entries": (r"\frac{1}{2} \|w - z\|^2 + \lambda \|w\|_1", "w", [],
                   "sign(zⱼ) max(|zⱼ| - λ, 0)", {"z": z, "lambda_": 1}, [-0.5, 0, 1]),
    "lasso": (r"\frac{1}{2} \|Xw - y\|^2 + \lambda \|w\|_1", "w", [r"\lambda > 0"],
              "wⱼ ← (sign(ρⱼ) max(|ρⱼ| - λ, 0))/aⱼ", {"X": 2 * np.eye(3), "y": z, "lambda_": 1},
              [-0.5, 0, 0.75]),
    "entries and the whole": (r"\sum_{i=1}^n (w_i - z_i)^2", "w", [r"a^T w = 1"], "ŵ = z",
                              {"z": [0, 0], "a": [1, 1]}, [0.5, 0.5]),
    "one entry": (r"\|w - z\|^2", "w", ["w_1 = 1"], "w₁ = 1", {"z": z}, [1, 0.4, 2]),
    "defined unknown": ("(a - 1)^2 + (b - 2)^2", "a,b", ["a = 2b"], "b̂ = 4/5", {}, [1.6, 0.8]),
    "median": (r"\sum_{i=1}^n |x_i - m|", "m", [], "median", {"x": z}, 0.4),
    "kernel ridge": (r"\|K a - y\|^2 + \lambda a^T K a", "a", [r"K \succeq 0", r"\lambda > 0"],
                     "a = (K + λ I)⁻¹ y", {"K": S, "y": z, "lambda_": 2},
                     np.linalg.solve(S + 2 * np.eye(3), z)),
}
MAXIMA = {
    "categorical": (r"\sum_{k=1}^K N_k \log p_k", "p", [r"\sum_{k=1}^K p_k = 1", "N_k > 0"],
                    "p̂ₖ = Nₖ/(Σⱼ₌₁ᴷ Nⱼ)", {"N": counts}, counts / 10),
    "entropy": (r"-\sum_{k=1}^K p_k \log p_k", "p", [r"\sum_{k=1}^K p_k = 1", r"p_k \ge 0"],
                "p̂ₖ = 1/K", {"K": 4}, [0.25] * 4),
    "budget": ("x^a y^b", "x,y", ["x + y = 6", "a > 0", "b > 0"], "x̂ = (6 a)/(a + b)",
               {"a": 1, "b": 2}, [2, 4]),
    "sphere": ("a^T x", "x", [r"\|x\| = 1"], "x̂ = (1/√(aᵀ a)) a", {"a": [3, 4]}, [0.6, 0.8]),
}
# fmt: on


@pytest.mark.parametrize("name", MINIMA | MAXIMA)
def test_the_page_and_the_solver(name):
    loss, unknown, given, line, data, best = (MINIMA | MAXIMA)[name]
    page = derive(loss, unknown, given, maximize=name in MAXIMA)
    assert page.as_expected
    assert line in page.text()
    assert "global" in page.markdown().splitlines()[-1]
    answer = list(page.solver()(**data).values())
    assert np.ravel(answer) == pytest.approx(np.ravel(best), abs=1e-6)


@pytest.mark.parametrize("name", ["box", "minimum norm", "soft threshold", "kernel ridge"])
def test_the_page_checks_again(name, rechecked):
    assert rechecked(derive(*MINIMA[name][:3])) == {"proved", "given"}


@pytest.mark.parametrize(
    ("maximize", "end", "word"), [(True, -1, "largest"), (False, 0, "smallest")]
)
def test_a_quadratic_form_on_a_sphere(maximize, end, word):
    page = derive("u^T S u", "u", ["S = S^T", "u^T u = 1"], maximize=maximize)
    assert "S u = λ u" in page.text() and word in page.text()
    assert abs(page.solver()(S=S)["u"] @ np.linalg.eigh(S)[1][:, end]) == pytest.approx(1)


def test_fishers_quotient():
    given = ["B = m m^T", r"W \succ 0"]
    page = derive(r"J = \frac{w^T B w}{w^T W w}", "w", given, maximize=True)
    assert "B w = J W w" in page.text()
    ratios = page.solver()(m=z, W=S)["w"] / np.linalg.solve(S, z)
    assert ratios == pytest.approx([ratios[0]] * 3)


def test_the_dual_of_the_support_vector_machine():
    given = [r"y_i (w^T x_i + b) \ge 1, \quad i = 1, \dots, n"]
    page = derive(r"\frac{1}{2} \|w\|^2", "w,b", given)
    assert "Σᵢ₌₁ⁿ αᵢ - (1/2) Σᵢ₌₁ⁿ Σⱼ₌₁ⁿ" in page.text() and "Σᵢ₌₁ⁿ αᵢ yᵢ = 0" in page.text()
    found = page.solver()(x=[[0, 0], [2, 0], [3, 1]], y=[-1, 1, 1])
    assert [*found["w"], found["b"]] == pytest.approx([1, 0, -1], abs=1e-6)


def test_blocks_in_turn():
    page = derive(r"\|R - U V^T\|_F^2 + \|U\|_F^2 + \|V\|_F^2", "U,V")
    assert page.solution is None
    assert "U ← R V (I + Vᵀ V)⁻¹" in page.text() and "global" not in page.text()


def test_the_mean_minimises_the_expected_square():
    assert "c = E[Y]" in derive(r"\mathbb{E}[(Y - c)^2]", "c").text()


def test_the_least_variance_of_a_mix():
    page = derive(r"\mathrm{Var}(a X + (1 - a) Y)", "a")
    assert "a = (Var(Y) - Cov(X, Y))/(Var(X) - 2 Cov(X, Y) + Var(Y))" in page.text()


def test_a_given_on_a_namesake_is_not_passed_over():
    assert "subject to" in derive(r"\sum_{i=1}^n x_i \log x_i", "x", ["Ax = b"]).text()
    with pytest.raises(DerivationsError, match="write them alike"):
        derive(r"\|\mathbf{w} - z\|^2", r"\mathbf{w}", [r"w \ge 0"])


def test_newtons_step_is_weighted_least_squares():
    page = derive(r"\sum_{i=1}^n (e^{w^T x_i} - y_i w^T x_i)", "w")
    assert page.as_expected
    assert "w ← (Σᵢ₌₁ⁿ sᵢ xᵢ xᵢᵀ)⁻¹ Σᵢ₌₁ⁿ sᵢ zᵢ xᵢ" in page.text()


@pytest.mark.parametrize(
    ("loss", "unknown", "given"),
    [
        ("w^2 - |w|", "w", []),
        (r"w^2 + \max(0, 1 - w^2)", "w", []),
        (r"w^2 - \lambda |w|", "w", [r"\lambda > 0"]),
        (r"\|w\|^2 - \|w - a\|", "w", []),
        ("(w - z)^2", "w", [r"w^2 \ge 1"]),
        ("(a - 1)^2 + (b - 2)^2", "a,b", ["a b = 1"]),
        ("-w^2", "w", [r"-1 \le w \le 2"]),
    ],
)
def test_no_global_claim_without_convexity(loss, unknown, given):
    assert "global" not in derive(loss, unknown, given).text()


def test_a_declaration_is_no_constraint():
    page = derive(r"\|Xw + b - y\|^2", "w,b", [r"b \in \mathbb{R}"])
    assert "real number" not in page.text()
    assert page.solver()(X=[[0], [1]], y=[1, 3])["b"] == pytest.approx(1)


def test_a_strict_bound_is_not_forgotten():
    assert "only if it meets w > 0" in derive("(w - z)^2", "w", ["w > 0"]).text()
    assert "only if" not in derive("(w - z)^2", "w", ["w > 0", "z > 0"]).text()


def test_a_constraint_on_some_entries_is_not_widened():
    with pytest.raises(DerivationsError, match="constrains an unknown"):
        derive(r"\sum_{i=1}^n (w_i - z_i)^2", "w", [r"w_i \ge 0, \quad i = 1, \dots, m"])


def test_the_wrong_way_under_a_constraint():
    with pytest.raises(DerivationsError, match="add --maximize"):
        derive(*MAXIMA["categorical"][:3])


def test_an_undeclared_intercept_is_one_number():
    loss, x, y = r"L = \|Xw + b - y\|^2", [[1], [2], [3], [4], [5]], [6, 5, 7, 9, 12]
    fit = derive(loss, wrt=["w", "b"]).solver()(X=x, y=y)
    assert (fit["w"][0], fit["b"]) == pytest.approx((1.6, 3))
