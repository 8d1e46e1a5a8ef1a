from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
from scipy import stats
from scipy.optimize import curve_fit
from scipy.special import expit

from derivations.fitting import fit, report, rows
from numeric.tables import csv_text, delimited

rng = np.random.default_rng(3)
N = 60
X = rng.normal(2, 1, (N, 2))
Y = X @ [1.5, -0.5] + 3 + rng.normal(size=N)
A = rng.uniform(0.5, 2, N)
LINE = {"x": [1, 2, 3, 4, 5], "y": [6, 5, 7, 9, 12]}


@pytest.fixture
def table(tmp_path):
    def table(name="t.csv", **columns):
        chunk = {name: np.asarray(column) for name, column in columns.items()}
        (tmp_path / name).write_text("".join(csv_text([chunk])))
        return tmp_path / name

    return table


def numbers(fitted):
    """The coefficients and their errors, with the intercept last."""
    offset_error, errors = fitted.standard_errors
    count = len(fitted.coefficients) + (fitted.intercept is not None)
    values = [*fitted.coefficients.values(), fitted.intercept]
    return values[:count], [*errors.values(), offset_error][:count]


@pytest.mark.parametrize(
    "method", ["auto", "closed-form-1", "closed-form-2", "closed-form-3", "descent"]
)
def test_every_method_finds_the_line(table, method):
    fitted = fit(table(**LINE), "y", method=method)
    assert numbers(fitted)[0] == pytest.approx([1.6, 3])
    assert numbers(fitted)[1] == pytest.approx(np.sqrt([5.2 / 30, 5.2 / 3 * 1.1]))
    assert [fitted.scores[name] for name in ("mse", "mae", "r_squared")] == pytest.approx(
        [1.04, 0.96, 1 - 5.2 / 30.8]
    )
    assert fitted.outcome == "agrees"
    assert next(fitted.predict(table("new.csv", x=[7])))["y"] == pytest.approx([14.2])


@pytest.mark.parametrize("method", ["stochastic", "mini-batch"])
def test_batches_come_near_and_say_that_they_stopped(table, method):
    path = table(p=X[:, 0], q=X[:, 1], y=Y)
    fitted = fit(path, "y", method=method, steps=2000)
    assert numbers(fitted)[0] == pytest.approx(numbers(fit(path, "y"))[0], abs=0.2)
    assert "not converged" in fitted.notes[0]


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("ridge", [None, 2.5])
@pytest.mark.parametrize("weights", [None, "a"])
def test_the_least_squares_family(table, intercept, ridge, weights):
    path = table(p=X[:, 0], q=X[:, 1], a=A, y=Y)
    fitted = fit(path, "y", "p,q", weights=weights, intercept=intercept, ridge=ridge)
    root = np.sqrt(A if weights else np.ones(N))
    Z = np.column_stack([X, np.ones(N)])[:, : 2 + intercept] * root[:, None]
    penalty = np.diag([ridge or 0, ridge or 0, 0][: 2 + intercept])
    smoother = np.linalg.solve(Z.T @ Z + penalty, Z.T)
    leftover = np.eye(N) - Z @ smoother
    squares = np.sum((leftover @ (root * Y)) ** 2)
    errors = np.sqrt(squares / np.sum(leftover**2) * np.sum(smoother**2, axis=1))
    assert numbers(fitted)[0] == pytest.approx(smoother @ (root * Y), rel=1e-10)
    assert numbers(fitted)[1] == pytest.approx(errors, rel=1e-10)
    assert fitted.scores["mse"] == pytest.approx(squares / np.sum(root**2))
    assert fitted.outcome == "agrees"


def exact_fit(columns, y):
    Z = sp.Matrix(
        [[sp.Rational(Fraction(v)) for v in row] + [1] for row in zip(*columns, strict=True)]
    )
    y = sp.Matrix([sp.Rational(Fraction(v)) for v in y])
    inverse = (Z.T * Z).inv()
    answer = inverse * Z.T * y
    variance = (Z * answer - y).dot(Z * answer - y) / (Z.rows - Z.cols)
    return [float(v) for v in answer], [float(variance * v) ** 0.5 for v in inverse.diagonal()]


def test_high_powers_keep_their_digits(table):
    x = (np.arange(30) / 8 + 5).tolist()
    fitted = fit(table(x=x, y=Y[:30]), "y", degree=8)
    values, errors = exact_fit([[Fraction(v) ** k for v in x] for k in range(1, 9)], Y[:30])
    assert list(fitted.coefficients)[:2] == ["x", "x^2"]
    assert numbers(fitted)[0] == pytest.approx(values, rel=1e-13, abs=0)
    assert numbers(fitted)[1] == pytest.approx(errors, rel=1e-11, abs=0)


@pytest.mark.parametrize("streamed", [False, True])
def test_nanoseconds_beside_floats_keep_their_digits(table, monkeypatch, streamed):
    if streamed:
        monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", 500)
        monkeypatch.setattr(rows, "CELLS_IN_MEMORY", 10)
        monkeypatch.setattr(rows.Rows, "whole", None)
        monkeypatch.setattr("derivations.fitting.pipeline.SAMPLE_ROWS", 20)
    stamps = [1_700_000_000_000_000_001 + 1_000_003 * k * k for k in range(N)]
    fitted = fit(table(t=stamps, p=X[:, 0], y=Y), "y")
    values, errors = exact_fit([stamps, X[:, 0]], Y)
    assert numbers(fitted)[0] == pytest.approx(values, rel=1e-13, abs=0)
    assert numbers(fitted)[1] == pytest.approx(errors, rel=1e-9, abs=0)
    assert (fitted.rows, fitted.checked_rows) == (N, 20 if streamed else N)


def test_a_deficient_rank_is_reported_with_the_shortest_answer(table):
    fitted = fit(table(p=[0.1, 0.2, 0.4], q=[2.1, 2.2, 2.4], y=[1, 2, 4]), "y")
    assert numbers(fitted)[0] == pytest.approx([5, 5, -10])
    assert "rank" in fitted.notes[0]
    assert fitted.standard_errors == (None, {})


def test_a_column_that_looks_like_a_power_keeps_its_own_coefficient(table):
    fitted = fit(table(**{"x": X[:, 0], "x^2": X[:, 1], "y": Y}), "y", degree=2)
    assert list(fitted.coefficients) == ["x", "x^2", "(x^2)", "(x^2)^2"]


def test_what_overflows_is_undefined(table):
    fitted = fit(table(x=[1e200, 2e200, 3e200], y=[1e200, 5e200, 3e200]), "y")
    assert fitted.coefficients == pytest.approx({"x": 1})
    assert (fitted.scores["mse"], fitted.standard_errors) == (None, (None, {}))


def test_classes_that_a_plane_separates_have_no_standard_errors(table):
    fitted = fit(table(x=[1, 2, 3, 4], y=[0, 0, 1, 1]), "y", method="logistic")
    assert "separates" in fitted.notes[0]
    assert fitted.standard_errors == (None, {})


def test_logistic(table):
    labels = (Y > 5) * 1
    fitted = fit(table(p=X[:, 0], q=X[:, 1], y=labels), "y", method="logistic")
    values, errors = numbers(fitted)
    Z = np.column_stack([X, np.ones(N)])
    chance = expit(Z @ values)
    assert Z.T @ (chance - labels) == pytest.approx([0, 0, 0], abs=1e-6)
    assert errors == pytest.approx(np.diag(np.linalg.inv(Z.T * chance * (1 - chance) @ Z)) ** 0.5)
    assert next(fitted.predict(table(p=[1e4, -1e4], q=[0, 0])))["y"] == pytest.approx([1, 0])


def test_softmax(table):
    path = table(x=[-4, -3, -2, -0.5, 0, 0.5, 2, 3, 4], y=[7, 7, 7, 2, 2, 2, 5, 5, 5])
    fitted = fit(path, "y", method="softmax", ridge=0.01)
    assert fitted.scores["accuracy"] == 1 > 0 > fitted.scores["log_likelihood"]
    assert next(fitted.predict(table(x=[-9, 0, 9])))["y"].tolist() == [7, 2, 5]


@pytest.mark.parametrize(
    ("loss", "wrt", "columns", "equation"),
    [
        (r"\sum_i (y_i - w x_i - b)^2", (), LINE, "y = 1.6 x + 3"),
        (
            r"L = \|Xw - y\|^2",
            (),
            {"p": [1, 0, 1], "q": [0, 1, 1], "y": [2, 3, 5]},
            "y = 2 p + 3 q",
        ),
        (r"\sum_i (w^T x_i - y_i)^2", (), {"p": [1, 0], "q": [0, 1], "y": [2, 3]}, "y = 2 p + 3 q"),
        (r"\sum_i (y_i - g t_i^2)^2", "g", {"t": [1, 2], "u": [0, 1], "y": [5, 20]}, "y = 5.0 t²"),
        (r"\sum_i (e^{w x_i} - y_i w x_i)", (), {"x": [1, 2], "y": [2, 4]}, "y = exp(0.6931 x)"),
    ],
)
def test_a_loss_of_ones_own(table, loss, wrt, columns, equation):
    fitted = fit(table(**columns), "y", loss=loss, wrt=wrt)
    assert report.equation(fitted, 4) == equation
    assert fitted.outcome == "agrees"


@pytest.mark.parametrize("loss", [r"\sum_i (y_i - m)^2", r"\sum_i (m^2 - 2 m y_i)"])
def test_the_jacobian_and_the_jackknife_give_a_mean_its_usual_error(table, loss):
    fitted = fit(table(y=Y[:12]), "y", loss=loss, wrt="m")
    assert numbers(fitted)[1] == pytest.approx([Y[:12].std(ddof=1) / 12**0.5])
    assert fitted.scores["r_squared"] == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"x": [0.1] * 3, "y": [1, 2, 4]}, {}, "'x' is constant"),
        ({"y": [1, 2]}, {}, "no column beside"),
        (LINE | {"a": [1, 1, -1, 1, 1]}, {"weights": "a"}, "row 3, column 'a'"),
        (LINE | {"a": [0] * 5}, {"weights": "a"}, "all zero"),
        (LINE, {"features": "y"}, "is the target"),
        (LINE, {"method": "newton"}, "choose from"),
        (LINE, {"method": "logistic"}, "0 or 1"),
        (LINE, {"method": "ridge"}, "needs --ridge"),
        (LINE, {"method": "closed-form-1", "degree": 2}, "--degree does not go"),
        (LINE, {"method": "descent", "rate": 1.0}, "diverged"),
        (LINE, {"degree": 10**9}, "degree"),
        (LINE, {"ridge": float("nan")}, "--ridge"),
        (LINE, {"rate": 0.1}, "needs --method descent"),
        (LINE, {"loss": r"\sum_i (y_i - w z_i)^2"}, "nothing gives the loss its z"),
        (LINE, {"loss": r"\sum_i (y_i - w x_i)^2", "ridge": 1}, "--ridge has no effect"),
    ],
)
def test_refusals(table, columns, options, message):
    with pytest.raises(ValueError, match=message):
        fit(table(**columns), "y", **options)


def test_t_p_and_the_interval_of_a_line(table):
    test, peer = fit(table(**LINE), "y").inference["x"], stats.linregress(LINE["x"], LINE["y"])
    assert (test.statistic, test.p) == pytest.approx((peer.slope / peer.stderr, peer.pvalue))
    assert (test.low, test.high) == pytest.approx(stats.t.interval(0.95, 3, 1.6, peer.stderr))


def test_a_curve_has_the_errors_of_its_jacobian(table):
    x, loss = np.linspace(0, 5, N), r"\sum_i (y_i - c e^{-x_i / \tau})^2"
    y = 3 * np.exp(-x / 2) + A / 10
    values, covariance = curve_fit(lambda x, c, tau: c * np.exp(-x / tau), x, y, (3, 2))
    for start in (None, {r"\tau": 2}, {"tau": 1, "c": 1}):
        fitted = fit(table(x=x, y=y), "y", loss=loss, wrt=["c", r"\tau"], start=start)
        assert numbers(fitted)[0] == pytest.approx(values, rel=1e-5)
        assert numbers(fitted)[1] == pytest.approx(np.diag(covariance) ** 0.5, rel=1e-4)
        assert (fitted.outcome, fitted.notes) == ("agrees", ())


def test_a_start_that_leads_to_a_worse_minimum_is_told_so(table):
    x = np.linspace(0, 20, 81)
    path = table(x=x, y=np.exp(-((x - 5) ** 2)) + 3 * np.exp(-((x - 15) ** 2)))
    options = {"loss": r"\sum_i (y_i - c e^{-(x_i - m)^2})^2", "wrt": ["c", "m"]}
    assert "a local minimum" in fit(path, "y", **options, start={"m": 4}).notes[0]
    assert fit(path, "y", **options, start={"m": 14}).notes == ()


def test_a_bound_that_binds_leaves_no_standard_errors(table):
    options = {"loss": r"\sum_i (y_i - w x_i - b)^2", "given": r"w \le 1"}
    fitted = fit(table(**LINE), "y", **options)
    assert (numbers(fitted)[0], fitted.inference) == (pytest.approx([1, 4.8]), {})


def test_the_printed_equation_reproduces_the_error(table):
    years = np.arange(1990, 2021)
    y = np.sin(years / 7) + A[:31] / 50
    fitted = fit(table(x=years, y=y), "y", degree=4)
    equation = sp.sympify(report.equation(fitted)[4:].replace(" x", "*x"), rational=True)
    misses = [float(equation.subs("x", year)) - value for year, value in zip(years, y, strict=True)]
    assert np.mean(np.square(misses)) == pytest.approx(fitted.scores["mse"], rel=1e-6)
    hopeless = fit(table(x=years, y=y), "y", degree=9)
    assert "cannot reproduce" in hopeless.notes[-1]
    with pytest.raises(ValueError, match="cannot reproduce"):
        next(hopeless.predict(table(x=[2000])))
