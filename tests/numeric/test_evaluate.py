"""The printer against SymPy's own evaluation at small sizes, and against overflow."""

import tracemalloc
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy as sp
from sympy import Identity, Inverse, OneMatrix, Sum, Trace, exp, log

from numeric import DataError, FormulaError, Formulas, evaluate
from numeric import expression_from_text as from_text
from numeric import expression_to_text as to_text
from numeric.compiling.printer import ELEMENTWISE
from numeric.expressions import MatrixSum, Sample, Stack

i, j, k, n, d, t = sp.symbols("i j k n d t")
x, z, label = map(sp.IndexedBase, ("x", "z", "label"))
X, A = sp.MatrixSymbol("X", n, d), sp.MatrixSymbol("A", d, d)
u, v = sp.MatrixSymbol("u", d, 1), sp.MatrixSymbol("x", n, 1)
ROWS, COLUMNS, ONES = (i, 1, n), (j, 1, d), OneMatrix(n, 1)
random = np.random.default_rng(0)
DATA = {
    "x": random.uniform(1, 2, 5),
    "X": random.normal(size=(5, 3)),
    "A": random.normal(size=(3, 3)),
    "u": random.normal(size=3),
    "label": np.array([3, 1, 1, 2, 3]),
    "t": 0.7,
}
DATA["z"] = DATA["X"]
nx, nX, nA, nu = (DATA[name] for name in "xXAu")
row, inverse = Sample(X, i), np.linalg.inv(nA)

TWINS = [
    (Sum(i * x[i], ROWS), np.arange(1, 6) @ nx),
    (Sum(x[i], ROWS) + Sum(t, ROWS), nx.sum() + 3.5),
    (Sum(x[i + 1] - x[i], (i, 1, n - 1)), nx[-1] - nx[0]),
    (Sum(x[i] * x[n + 1 - i], ROWS), nx @ nx[::-1]),
    (Sum(x[i] ** 2, (i, 0, n - 1)), nx @ nx),
    (Sum(x[i], ROWS) - x[1] * x[n], nx.sum() - nx[0] * nx[-1]),
    (Sum(x[i] * Sum(x[i], ROWS), ROWS), nx.sum() ** 2),
    (Sum(abs(x[i] - x[k]), ROWS, (k, 1, n)), abs(nx - nx[:, None]).sum()),
    (Sum(Sum(x[k], (k, 1, i)) * x[i], ROWS), np.cumsum(nx) @ nx),
    (Sum(x[i] * x[k], (k, i + 1, n), ROWS), (nx.sum() ** 2 - nx @ nx) / 2),
    (Sum(abs(x[i] - Sum(x[k], (k, 1, n)) / n), ROWS), abs(nx - nx.mean()).sum()),
    (Sum(z[i, j] ** 3 * x[i], ROWS, COLUMNS), nx @ (nX**3).sum(1)),
    (Sum(X[i - 1, label[i] - 1], ROWS), nX[range(5), DATA["label"] - 1].sum()),
    (Sum(sp.KroneckerDelta(label[i], 1) * x[i], ROWS), nx[1] + nx[2]),
    (Sum(X[i - 1, 1] * X[i - 1, 2] / x[i], ROWS), nX[:, 1] @ (nX[:, 2] / nx)),
    (log(sp.Product(x[i], ROWS)) + sp.Product(x[i] + 1, ROWS), np.log(nx).sum() + np.prod(nx + 1)),
    (Trace(A * A.T * A), np.trace(nA @ nA.T @ nA)),
    (Trace(Inverse(A) * X.T * X) + Trace(A), np.trace(inverse @ nX.T @ nX + nA)),
    (sp.Determinant(X.T * X + t * Identity(d)), np.linalg.det(nX.T @ nX + 0.7 * np.eye(3))),
    (log(sp.Determinant(A.T * A)), np.log(np.linalg.det(nA) ** 2)),
    (sp.sqrt(Trace(u.T * Inverse(A.T * A) * u)), np.linalg.norm(inverse.T @ nu)),
    (u.T * Inverse(A), nu @ inverse),
    (Inverse(A).T * u, inverse.T @ nu),
    (Inverse(A), inverse),
    (sp.MatPow(A, 3) + sp.MatPow(A, -2), nA @ nA @ nA + inverse @ inverse),
    (X * Inverse(X.T * X) * X.T * v, nX @ np.linalg.lstsq(nX, nx)[0]),
    (X.T * Inverse(sp.DiagMatrix(v)) * X, nX.T / nx @ nX),
    (sp.DiagMatrix(u) + OneMatrix(d, d), np.diag(nu) + 1),
    (X - ONES * u.T, nX - nu),
    (sp.HadamardProduct(A, A.T) * u, (nA * nA.T) @ nu),
    (sp.HadamardPower(X, 2).T * v.applyfunc(log), (nX**2).T @ np.log(nx)),
    (MatrixSum(x[i] * row * row.T + Identity(d), ROWS), nX.T * nx @ nX + 5 * np.eye(3)),
    (MatrixSum(Trace(row.T * Inverse(A) * row) * row, ROWS), ((nX @ inverse) * nX).sum(1) @ nX),
    (Stack(Sum(z[i, j] * x[i], ROWS), COLUMNS), nx @ nX),
    (Stack(Stack(x[i] ** j, (j, 0, 2)), ROWS), np.vander(nx, 3, increasing=True)),
    (sp.BlockMatrix([[X, ONES]]).T * v, np.append(nx @ nX, nx.sum())),
    (sp.BlockMatrix([[A, u], [u.T, sp.ZeroMatrix(1, 1)]]), np.block([[nA, nu[:, None]], [nu, 0]])),
    (sp.ImmutableMatrix([[1, t], [2, Sum(x[i], ROWS)]]), [[1, 0.7], [2, nx.sum()]]),
    (
        Sum(sp.Piecewise((x[i], (x[i] > 1.2) & (i < 5)), (t, True)), ROWS),
        np.where((nx > 1.2) & (np.arange(5) < 4), nx, 0.7).sum(),
    ),
    (Sum(sp.Max(x[i], 1.5, t), ROWS), np.maximum(nx, 1.5).sum()),
    (
        log(Sum(exp(t * x[i]), ROWS)) + 1 / (1 + exp(t)),
        np.logaddexp.reduce(0.7 * nx) + 1 / (1 + np.exp(0.7)),
    ),
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("expression", "expected"), TWINS, ids=range(len(TWINS)))
def test_every_way_gives_the_value(expression, expected):
    rational = {name: np.frompyfunc(Fraction, 1, 1)(value) for name, value in DATA.items()}
    formulas = Formulas({"value": from_text(to_text(expression))})
    for found in (
        evaluate(expression, **DATA),
        formulas(**DATA)["value"],
        formulas(**rational)["value"],
    ):
        np.testing.assert_allclose(np.asarray(found, float), expected, rtol=1e-11, atol=1e-14)


FUNCTIONS = [f for f in ELEMENTWISE if isinstance(f, sp.FunctionClass) and 1 in f.nargs]


@pytest.mark.parametrize("function", [f for f in FUNCTIONS if f is not sp.Not], ids=str)
def test_each_function_is_sympys(function):
    point = 1.5 if function is sp.acosh else 0.5
    expected = pytest.approx(float(function(point)))
    assert evaluate(function(t), t=point) == Formulas({"f": function(t)})(t=point)["f"] == expected


sigma = 1 / (1 + exp(-t))
softmax = exp(t * x[1]) / Sum(exp(t * x[i]), ROWS)
EXTREMES = [
    log(sigma),
    log(1 - sigma),
    log(1 + exp(t)),
    exp(t) / (1 + exp(t)),
    log(1 - exp(t) / (1 + exp(t))),
    exp(-t) / (1 + exp(-t)) ** 2,
    (3 / sigma - 2 / (1 - sigma)) * sigma * (1 - sigma),
    (3 * log(sigma) + 2 * log(1 - sigma)).diff(t),
    log(1 + exp(t)).diff(t, 2),
    (3 * exp(t) + 2) / (exp(t) + 1),
    (3 * exp(t) - 2) / (exp(t) + 1),
    log(exp(t) + exp(-t) + exp(t / 2)),
    log(sp.cosh(t)),
    log(sp.cosh(t)).diff(t),
    log(2 * exp(-(t**2))),
    log(1 - exp(t / 2) / (exp(t / 2) + exp(-t))),
    softmax,
    log(softmax),
    Sum(x[k] * exp(t * x[k]) / Sum(exp(t * x[i]), ROWS), (k, 1, n)),
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("expression", EXTREMES, ids=range(len(EXTREMES)))
def test_exponentials_do_not_overflow(expression):
    precise = sp.lambdify(t, expression.subs(n, 2).doit().subs({x[1]: 1, x[2]: 2}), "mpmath")
    for point in (-2000, -40, 1, 40, 2000):
        with mpmath.workdps(2000):
            expected = float(precise(mpmath.mpf(point)))
        assert evaluate(expression, t=point, x=[1, 2]) == pytest.approx(
            expected, rel=1e-12, abs=1e-15
        )


def test_an_elementwise_sigmoid_does_not_overflow():
    p = v.applyfunc(sp.Lambda(t, sigma))
    assert evaluate(Trace(ONES.T * (ONES - p).applyfunc(log)), x=[-900, 900]) == -900


@pytest.mark.parametrize("middle", [Identity(n) - ONES * ONES.T / n, sp.DiagMatrix(v), X * X.T])
def test_no_matrix_of_rows_by_rows_is_built(middle):
    data = {"X": np.ones((3000, 2)), "x": np.ones(3000)}
    tracemalloc.start()
    evaluate(X.T * middle * X, **data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3000 * 3000


def test_a_label_out_of_range_is_refused():
    with pytest.raises(DataError, match="whole number from 1 to 3"):
        evaluate(Sum(X[i - 1, label[i] - 1], ROWS), X=nX, label=[0, 1, 2, 1, 0])


@pytest.mark.parametrize("expression", [sp.Function("f")(t), sp.Integral(t, t), sp.I * t])
def test_what_is_outside_the_vocabulary_is_refused(expression):
    with pytest.raises(FormulaError):
        evaluate(expression, t=1)


@pytest.mark.parametrize("name", ["np", "linear_solve", "v1", "not a name", "1)+(2"])
def test_names_never_reach_the_code(name):
    assert evaluate(exp(sp.Symbol(name)) + t, **{name: 0, "t": 2}) == 3
