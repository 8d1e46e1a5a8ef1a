"""Curves are found without a start, and a plateau or a maximum is never an answer."""

import numpy as np
import pytest
import sympy as sp

from numeric import ConvergenceWarning, DataError, Solver

i, n, w, t = sp.symbols("i n w t")
x, y = sp.IndexedBase("x"), sp.IndexedBase("y")
CURVES = {
    "a*exp(b*t)": ({"a": 1e-41, "b": 0.05}, np.arange(1990, 2021)),
    "a*exp(-(t-m)**2/(2*s**2))": ({"a": 5, "m": 450, "s": 2}, np.arange(380, 750, 0.5)),
    "a+b/(1+(t/c)**h)": ({"a": 5, "b": 90, "c": 3e-7, "h": 1.3}, np.r_[0, np.logspace(-9, -4, 15)]),
    "a*sin(f*t)+b*cos(f*t)": ({"a": 1, "b": 2, "f": 31}, np.linspace(0, 10, 200)),
    "a+b*t+c*Max(t-k,0)": ({"a": 1, "b": 0.1, "c": 2, "k": 2004.5}, np.arange(1980, 2021)),
    "(a+b*t)/(1+c*t+d*t**2)": ({"a": 1, "b": -0.1, "c": -2e-3, "d": 2e-5}, np.arange(0, 370, 5)),
    "1-exp(-(t/a)**k)": ({"a": 5000, "k": 2.5}, np.linspace(0, 1e4, 30)),
}


def fitter(curve, penalty=lambda r: r**2, **options):
    formula = sp.sympify(curve)
    row, unknowns = penalty(y[i] - formula.subs(t, x[i])), sp.ordered(formula.free_symbols - {t})
    gradient = {unknown: sp.Sum(row.diff(unknown), (i, 1, n)) for unknown in unknowns}
    return Solver(sp.Sum(row, (i, 1, n)), gradient, **options)


def points(curve, noise=0.0, across=None):
    truth, usual = CURVES[curve]
    across = usual if across is None else across
    up = sp.lambdify(t, sp.sympify(curve).subs(truth))(across * 1.0)
    return {"x": across, "y": up + noise * np.random.default_rng(0).normal(size=len(up))}


@pytest.mark.parametrize("curve", CURVES)
def test_without_a_start(curve):
    found = fitter(curve)(**points(curve))
    assert (found, found.notes) == (pytest.approx(CURVES[curve][0], rel=1e-8, abs=0), ())


def test_a_robust_loss_finds_a_distant_peak_too():
    curve = "a*exp(-(t-m)**2/(2*s**2))"
    found = fitter(curve, lambda r: sp.log(1 + r**2))(**points(curve))
    assert found == pytest.approx(CURVES[curve][0])


def test_many_rows_give_the_minimum_of_them_all():
    curve = "a*exp(-(t-m)**2/(2*s**2))"
    solver, data = fitter(curve), points(curve, 0.1, np.linspace(380, 750, 30_000))
    for start in (None, {"a": 1, "m": 449, "s": 3}):
        found = solver(**data, start=start)
        check = solver.cross_check(data, found)
        assert (check.outcome, found["m"]) == ("agrees", pytest.approx(450, abs=0.05))


def test_a_start_chooses_among_minima():
    solver, data = fitter("a*exp(-(t-m)**2)"), {"x": np.linspace(0, 20, 81)}
    data["y"] = np.exp(-((data["x"] - 5) ** 2)) + 3 * np.exp(-((data["x"] - 15) ** 2))
    assert solver(**data) == pytest.approx({"a": 3, "m": 15})
    assert solver(**data, start={"m": 4}) == pytest.approx({"a": 1, "m": 5})
    with pytest.warns(ConvergenceWarning, match="the start leads to no minimum"):
        assert solver(**data, start={"a": 1, "m": 900}) == pytest.approx({"a": 3, "m": 15})
    for start in ({"q": 1}, {"m": np.nan}, {"m": "x"}):
        with pytest.raises(DataError, match="the start"):
            solver(**data, start=start)


def test_a_bound_on_a_curve():
    curve = "a*exp(-(t-m)**2/(2*s**2))"
    found = fitter(curve, bounds={"s": (3, None)})(**points(curve))
    assert found["m"] == pytest.approx(450)
    assert 3 <= found["s"] < 3 + 1e-9


@pytest.mark.parametrize(
    ("curve", "across", "up"),
    [
        ("a*t/(k+t)", [1, 2, 3, 4, 5], [2, 4, 6, 8, 10]),
        ("a*(1-exp(-k*t))", [1, 2, 3, 4, 5], [5.1, 5, 4.9, 5, 4.8]),
        ("a*exp(k*t)", [1, 2, 3, 4], [0, 0, 0, 0]),
        ("a*exp(k*t)", 1.7e9 + np.arange(5), [1, 2, 4, 8, 16]),
    ],
)
def test_a_curve_without_a_best_fit_is_refused(curve, across, up):
    with pytest.raises(DataError, match="no best value"):
        fitter(curve)(x=across, y=up)


def test_unknowns_that_only_count_together_are_named_as_such():
    found = fitter("a*b*t")(x=[1, 2, 3], y=[2, 4, 6.5])
    assert (found["a"] * found["b"], found.rank) == (pytest.approx(29.5 / 14), 1)


@pytest.mark.parametrize("start", [None, {"w": 0}])
@pytest.mark.parametrize("solution", [None, {w: 0}])
@pytest.mark.parametrize("loss", [(w**2 - 1) ** 2, w**4 - 2 * w**2])
def test_a_maximum_is_left(loss, solution, start):
    assert abs(Solver(loss, {w: loss.diff(w)}, solution)(start=start)["w"]) == pytest.approx(1)


def test_a_peak_that_a_sample_of_the_rows_misses():
    across = np.linspace(0, 100, 20_000)
    up = 2 * np.exp(-(((across - 61.3) / 0.015) ** 2)) + np.random.default_rng(1).normal(
        0, 0.1, 20_000
    )
    found = fitter("a*exp(-((t-m)/s)**2)")(x=across, y=up, start={"a": 1, "m": 61.31, "s": 0.03})
    assert found == pytest.approx({"a": 2, "m": 61.3, "s": 0.015}, rel=0.1)


@pytest.mark.parametrize(
    ("curve", "value"), [("a*sin(f*t+p)", 150), ("a*sin(2*pi*t/f+p)", np.pi / 75)]
)
def test_a_wave_of_thousands_of_turns(curve, value):
    across = np.linspace(0, 100, 20_000)
    assert fitter(curve)(x=across, y=np.sin(150 * across + 1))["f"] == pytest.approx(value)
