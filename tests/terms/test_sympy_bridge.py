import pytest
import sympy as sp

from derivations import terms as t
from derivations.terms import Unsupported, Var, to_latex, to_text
from derivations.terms.from_sympy import facts_of, from_sympy
from derivations.terms.names import latex_name, python_name, python_names
from derivations.terms.to_sympy import to_sympy
from numeric.expressions import MatrixSum, Sample, Stack

a, b, w, n, d, i, j = sp.symbols("a b w n d i j")
x, y = sp.IndexedBase("x"), sp.IndexedBase("y")
X, A = sp.MatrixSymbol("X", n, d), sp.MatrixSymbol("A", d, d)
v = sp.MatrixSymbol("v", d, 1)
f = sp.Function("f")
row = Sample(sp.MatrixSymbol("x", n, d), i)
gram = sp.MatMul(X.T, X)

READINGS = [
    (sp.Sum((y[i] - w * x[i] - b) ** 2, (i, 1, n)), "Σᵢ₌₁ⁿ (yᵢ - w xᵢ - b)²"),
    (sp.Mul(a, 1 / a, evaluate=False), "a/a"),
    (sp.Add(b, a, b, evaluate=False), "b + a + b"),
    (-a / (2 * b), "-a/(2 b)"),
    (sp.MatMul(sp.Inverse(gram), gram, v), "(Xᵀ X)⁻¹ (Xᵀ X) v"),
    (sp.Sum(A[i, i], (i, 0, d - 1)), "Σᵢ₌₁ᵈ Aᵢᵢ"),
    (sp.Sum(i * v[i, 0], (i, 0, d - 1)), "Σᵢ₌₁ᵈ (i - 1) vᵢ"),
    (A[0, 1], "A₁₂"),
    (sp.Matrix([[1, a], [b, 2]]), "[1, a; b, 2]"),
    (sp.BlockMatrix([[X, sp.OneMatrix(n, 1)]]), "[X, 𝟏]"),
    (sp.Float(0.1) * a, "0.1 a"),
    (sp.Float(1e-7), "0.0000001"),
    (sp.Eq(A * v, 0, evaluate=False), "A v = 0"),
    (sp.Implies(a > 1, a**2 > 1), "a > 1 ⇒ a² > 1"),
    (sp.Or(a > 1, b > 1), "a ≤ 1 ⇒ b > 1"),
    (sp.Q.positive_definite(A), "A is positive definite"),
    (v.applyfunc(sp.exp), "exp(v)"),
    (MatrixSum(row * row.T, (i, 1, n)), "Σᵢ₌₁ⁿ xᵢ xᵢᵀ"),
    (sp.Max(a, b, 0), "max(max(0, a), b)"),
]


@pytest.mark.parametrize(("expr", "text"), READINGS, ids=[text for _, text in READINGS])
def test_reading(expr, text):
    assert to_text(from_sympy(expr)) == text


@pytest.mark.parametrize(
    "expr",
    [
        sp.Derivative(sp.Sum(x[i] ** 2, (i, 1, n)), x[j]),
        sp.Subs(sp.Derivative(f(a), a), a, b**2),
        sp.Piecewise((a, a > 0), (0, True)),
        sp.Integral(sp.exp(-a), (a, 0, sp.oo)),
        sp.Limit(sp.sin(a) / a, a, 0, "+"),
        sp.Product(x[i], (i, 1, n)),
        sp.Sum(sp.KroneckerDelta(i, j) * x[i, j], (i, 1, n), (j, 1, d)),
        sp.Equivalent(a > 0, a**3 > 0),
        sp.And(a > 0, sp.Ne(b, 0)),
        sp.Contains(a, sp.FiniteSet(0, 1)),
        sp.Determinant(A) + sp.Trace(A),
        sp.HadamardProduct(A, A.T),
        sp.Derivative(sp.Trace(A), A),
        Stack(sp.ImmutableMatrix([[x[i], 1]]), (i, 1, n)),
        *(expr for expr, _ in READINGS[:2] + READINGS[5:10]),
    ],
    ids=str,
)
def test_there_and_back(expr):
    term = from_sympy(expr)
    assert from_sympy(to_sympy(term)) == term


@pytest.mark.parametrize(
    ("expr", "cause"),
    [
        (sp.Eq(a, a), "evaluate=False"),
        (a - sp.Symbol("a", positive=True), "two different"),
        (sp.Symbol("theta") - sp.Symbol(r"\theta"), "two different"),
        (sp.Symbol("P", commutative=False) * a, "real"),
        (sp.I * a, "not understood"),
        (sp.Integral(a, a), "limits"),
        (sp.exp(A), "ambiguous"),
        ("a + b", "neither"),
    ],
)
def test_refusals(expr, cause):
    with pytest.raises(Unsupported, match=cause):
        from_sympy(expr)


def test_a_bound_dummy_captures_nothing():
    k = sp.Dummy("i")
    term = from_sympy(sp.Sum(x[k] * x[i], (k, 1, n)))
    assert Var("i").symbol in t.free(term)


def test_sympy_cannot_capture_the_index_of_a_derivative():
    term = from_sympy(sp.Derivative(sp.Sum(x[i] ** 2, (i, 1, 3)), x[i]))
    assert to_sympy(term).doit().subs(i, 2).doit() == 2 * x[2]


def test_an_idx_brings_its_range():
    k = sp.Idx("k", 3)
    assert [to_text(fact) for fact in facts_of(x[k])] == ["k ≥ 0", "k ≤ 2", "k is an integer"]
    assert facts_of(sp.Sum(x[k], k)) == ()


def test_assumptions_become_facts():
    size = sp.Symbol("n", integer=True, positive=True)
    k, c = sp.Symbol("k", integer=True), sp.IndexedBase("c", positive=True)
    facts = facts_of(sp.Sum(c[i] * k * sp.Symbol("s", nonnegative=True), (i, 1, size)))
    assert sorted(map(to_text, facts)) == ["cᵢ > 0", "k is an integer", "s ≥ 0"]
    assert any(isinstance(fact, t.ForAll) for fact in facts)
    with pytest.raises(Unsupported, match="even"):
        facts_of(sp.Symbol("m", even=True))


@pytest.mark.parametrize(
    ("python", "latex"),
    [
        ("x_bar", r"\bar{x}"),
        ("lambda_", r"\lambda"),
        ("w_1", "w_{1}"),
        ("w1", "{w}_{1}"),
        ("theta_0", r"\theta_{0}"),
        ("beta_hat_1", r"\hat{\beta}_{1}"),
        ("S_xx", "S_{xx}"),
        ("w_star", "w^{*}"),
        ("loss", r"\mathrm{loss}"),
        ("learning_rate", r"\mathrm{learning}_{\mathrm{rate}}"),
        ("价格", r"\text{价格}"),
    ],
)
def test_names_go_both_ways(python, latex):
    assert (latex_name(python), python_name(latex)) == (latex, python)


@pytest.mark.parametrize(
    "name", [r"\input{a}", "x}$ <b>", "a^^5cb", "\x1b[31m", "x_{", "import os"]
)
def test_a_hostile_name_stays_text(name):
    term = from_sympy(sp.Symbol(name))
    assert to_latex(term).startswith(r"\text{")
    assert not set(to_latex(term)[6:-1]) & set("{}$<^\x1b")
    assert to_sympy(term).name.isidentifier()


def test_clashing_names_stay_apart():
    symbols = [Var("y"), Var(r"\mathbf{y}", ("n", 1)), Var("y", indices=(Var("i"),))]
    assert list(python_names(symbols).values()) == ["y_", "y_bold", "y"]


def test_numbered_members_are_symbols_unless_the_family_is_summed():
    first, member = (Var(r"\theta", indices=(k,)) for k in (t.ZERO, Var("j")))
    assert to_sympy(first) == sp.Symbol("theta_0")
    assert to_sympy(first, [member]) == sp.IndexedBase("theta")[0]
