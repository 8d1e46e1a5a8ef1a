"""Closed forms against exact fractions."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy as sp

from numeric import DataError, Formulas, Powers, RankWarning
from numeric.linear.plan import Plan

LINES = ["centred", "half-centred", "raw"]
random = np.random.default_rng(1)
STEPS = np.cumsum(random.integers(1, 1000, 1500))
ABSCISSAS = {
    "arange": np.arange(5000),
    "seconds": 1.7e9 + STEPS / 7,
    "milliseconds": 1.7e12 + STEPS,
    "nanoseconds": 1_700_000_000_000_000_000 + STEPS,
    "unsigned": np.uint64(2**63) + STEPS.astype(np.uint64),
    "both ends of int64": np.array([-(2**63), 5, 2**63 - 1]),
    "int8": np.array([-128, 3, 100, 127], dtype=np.int8),
    "float32": (1e6 + STEPS / 7).astype(np.float32),
    "huge": 1e200 * random.normal(size=50),
    "tiny": 1e-200 * random.normal(size=50),
    "wide range": 10.0 ** random.uniform(-40, 40, 50),
    "beyond int64": np.array([10**30, 10**30 + 1, 10**30 + 5]),
}


def assert_13_digits(found, exact):
    np.testing.assert_allclose(np.hstack(found), exact, rtol=1e-13, atol=0)


@pytest.mark.parametrize("kind", ABSCISSAS)
def test_lines_on_hard_abscissas(kind, solvers, exact_fit):
    x = ABSCISSAS[kind]
    noise = np.random.default_rng(2).normal(size=len(x))
    for y in (noise + np.arange(len(x)), 2 * x.astype(float) + 3 + noise):
        exact = exact_fit([x, np.ones(len(x))], y)
        for form in LINES:
            assert_13_digits(list(solvers[form](x=x, y=y).values()), exact)
        for form in ("centring", "blocks"):
            assert_13_digits(list(solvers[form](X=x, y=y, lambda_=0).values()), exact)


@pytest.mark.parametrize("unit", [5e-324, 1e-305, 1e307])
def test_a_slope_at_the_ends_of_float64(unit, solvers, exact_fit):
    x, y = unit * np.array([1, 2, 4, 9]), unit * np.array([3, 1, 8, 7])
    assert_13_digits([solvers["raw"](x=x, y=y)["w"]], exact_fit([x, np.ones(4)], y)[:1])


@pytest.mark.parametrize("kind", ["seconds", "nanoseconds"])
def test_weights_and_squares_of_timestamps(kind, solvers, exact_fit):
    x = ABSCISSAS[kind][:300]
    y, a = np.sin(STEPS[:300] / 1e4), np.random.default_rng(3).uniform(size=300)
    ones, exact = np.ones(300), np.array([Fraction(value) for value in x.tolist()])
    found = solvers["weighted-line"](x=x, y=y, a=a)
    assert_13_digits(list(found.values()), exact_fit([x, ones], y, a))
    found = solvers["parabola"](x=x, y=y)
    assert_13_digits(list(found.values()), exact_fit([exact**2, x, ones], y))


@pytest.mark.parametrize("seed", range(16))
def test_any_conditioning(seed, solvers, exact_fit):
    random = np.random.default_rng(seed)
    rows, width = random.integers(20, 80), random.integers(1, 12)
    X = random.normal(size=(rows, width)) + random.normal(size=(rows, 1)) * 10 ** random.uniform(
        -2, 5
    )
    X = (X + 10 ** random.uniform(-2, 4)) * 10 ** random.uniform(-6, 6, width)
    y = X @ (random.normal(size=width) / X.std(0)) + random.normal(
        size=rows
    ) * 10 ** random.uniform(-6, 2)
    found = solvers["centring"](X=X, y=y, lambda_=0)
    assert_13_digits(list(found.values()), exact_fit([*X.T, np.ones(rows)], y))
    assert_13_digits([solvers["normal"](X=X, y=y)["w"]], exact_fit(X.T, y))


def test_powers_are_taken_exactly(solvers, exact_fit):
    x = np.random.default_rng(4).uniform(-9, -3, 80)
    y, exact = np.cos(x), np.array([Fraction(value) for value in x])
    found = solvers["centring"](X=Powers(x, 10), y=y, lambda_=0)
    assert_13_digits(list(found.values()), exact_fit([exact**k for k in [*range(1, 11), 0]], y))


def test_a_frame_keeps_the_type_of_each_column(solvers, exact_fit):
    frame = pd.DataFrame({"when": ABSCISSAS["nanoseconds"][:50], "heat": np.sin(np.arange(50))})
    y = np.cos(np.arange(50))
    exact = exact_fit([frame.when, frame.heat, np.ones(50)], y)
    for table in (frame, frame.assign(when=pd.to_datetime(frame.when))):
        assert_13_digits(list(solvers["centring"](X=table, y=y, lambda_=0).values()), exact)


@pytest.mark.parametrize("form", LINES)
def test_fractions_stay_exact(form, solvers):
    x, y = [Fraction(k) for k in range(1, 6)], [6, 5, 7, 9, 12]
    assert solvers[form](x=x, y=y) == {"w": Fraction(8, 5), "b": 3}
    assert solvers[form](x=range(1, 6), y=y) == pytest.approx({"w": 1.6, "b": 3}, rel=1e-14)


def test_fractions_in_matrices_and_constants(solvers):
    found = solvers["blocks"](X=[[0], [1], [2]], y=[0, 0, 3], lambda_=Fraction(1, 3))
    assert (list(found["w"]), found["b"]) == ([Fraction(9, 7)], Fraction(-2, 7))
    i, n = sp.symbols("i n")
    mean = Formulas({"h": n / sp.Sum(1 / sp.IndexedBase("x")[i], (i, 1, n)) + sp.Rational(1, 3)})
    assert mean(x=[Fraction(3), 7]) == {"h": Fraction(21, 5) + Fraction(1, 3)}


def test_inputs_that_trip_other_libraries(solvers):
    found = solvers["raw"](x=4155915305 + np.array([0, 100, 200]), y=[1, 2, 3])
    assert_13_digits(list(found.values()), [0.01, -41559152.05])
    found = solvers["centring"](X=[[0, 0], [1e7, 0], [0, 1], [1e7, 1]], y=[0, 1, 1, 2], lambda_=0)
    assert_13_digits(list(found.values()), [1e-7, 1, 0])
    found = solvers["weighted-line"](x=[0, 1, 2], y=[0, 0, 3], a=[1, 1, 4])
    assert_13_digits(list(found.values()), [12 / 7, -4 / 7])
    i, n = sp.symbols("i n")
    squares = Formulas({"s": sp.Sum(sp.IndexedBase("x")[i] ** 2, (i, 1, n))})
    assert squares(x=np.array([4_000_000_000])) == {"s": 1.6e19}


@pytest.mark.parametrize("x", [[0.1, 0.1, 0.1], [0.3, 0.1 + 0.2, 0.3], [7, 7, 7], [0, 0, 0]])
@pytest.mark.parametrize("form", LINES)
def test_a_constant_has_no_slope(form, x, solvers):
    with pytest.raises(DataError, match="x is constant"):
        solvers[form](x=x, y=[1, 2, 4])


def test_the_intercept_stays_outside_the_minimum_norm(solvers):
    with pytest.warns(RankWarning, match="rank 1 of 2"):
        found = solvers["centring"](X=[[0.1, 2.1], [0.2, 2.2], [0.4, 2.4]], y=[1, 2, 4], lambda_=0)
    assert_13_digits(list(found.values()), [5, 5, -10])
    assert (found.rank, found.full_rank, found.deficient) == (1, 2, True)


@pytest.mark.filterwarnings("ignore::numeric.RankWarning")
@pytest.mark.parametrize(
    ("rows", "rank", "width"), [(4, 4, 5), (60, 3, 7), (30, 30, 50), (99, 20, 40)]
)
@pytest.mark.parametrize("form", ["normal", "generalised"])
def test_minimum_norm(form, rows, rank, width, solvers):
    random = np.random.default_rng(5)
    X = random.integers(-9, 9, (rows, rank)) @ random.integers(-9, 9, (rank, width)) / 7
    data = {"X": X, "y": random.normal(size=rows)}
    data |= {"Omega": 3 * np.eye(rows)} if form == "generalised" else {}
    found = solvers[form](**data)
    assert found.rank == rank
    np.testing.assert_allclose(found["w"], np.linalg.pinv(X, 1e-12) @ data["y"], rtol=1e-8)
    assert solvers[form].cross_check(data).outcome == "agrees"


@pytest.mark.filterwarnings("ignore::numeric.RankWarning")
@pytest.mark.parametrize(
    "A",
    [[[0, 2], [3, 1]], [[1, 2], [2, 1]], [[-2, 1], [1, -2]], [[1, 2], [3, 6]], [[0, 1], [1, 0]]],
)
def test_systems_that_are_not_positive_definite(A):
    solve = Formulas({"w": sp.MatrixSymbol("A", 2, 2).I * sp.MatrixSymbol("b", 2, 1)})
    for b in ([1, 5], [Fraction(1), 5]):
        np.testing.assert_allclose(
            solve(A=A, b=b)["w"].astype(float), np.linalg.pinv(A) @ [1, 5], atol=1e-14
        )


def test_many_columns_keep_an_intercept_far_from_the_data(solvers):
    random = np.random.default_rng(6)
    X = random.normal(size=(200, 20)) + 1e9 * (np.arange(20) == 0)
    data = {"X": X, "y": X @ np.arange(1, 21) + 3, "lambda_": 0}
    formulas = solvers["centring"].formulas
    exact = formulas.from_statistics(formulas.statistics(**data), lambda_=0)
    assert_13_digits([*formulas(**data).values()], np.hstack([*exact.values()]))


@pytest.mark.parametrize("written_out", ["", "X", "y", "Xy"])
def test_the_four_houses(written_out):
    data = {
        "X": [[1, 2104, 5, 1, 45], [1, 1416, 3, 2, 40], [1, 1534, 3, 2, 30], [1, 852, 2, 1, 36]],
        "y": [460, 232, 315, 178],
    }
    X = sp.ImmutableMatrix(data["X"]) if "X" in written_out else sp.MatrixSymbol("X", 4, 5)
    y = sp.ImmutableMatrix(data["y"]) if "y" in written_out else sp.MatrixSymbol("y", 4, 1)
    formula = sp.MatMul(sp.Inverse(sp.MatMul(sp.Transpose(X), X)), sp.Transpose(X), y)
    with pytest.warns(RankWarning, match="rank 4 of 5"):
        found = Formulas({"w": formula})(**data)
    np.testing.assert_allclose(found["w"], [188.40, 0.38663, -56.138, -92.967, -3.7378], rtol=1e-4)


def ordinary(kind):
    random = np.random.default_rng(7)
    X, common = random.normal(size=(12_000, 6)), random.normal(size=(12_000, 1))
    X = {
        "centred": X - X.mean(axis=0),
        "correlated": X + 100 * common,
        "dummies": 1.0 * (random.integers(7, size=(12_000, 1)) == np.arange(6)),
        "years": np.rint(X + 10 * common + 2000),
    }[kind]
    return X, X @ [0, 1, 2, -3, 4, 5] + random.normal(size=12_000), random.uniform(size=12_000)


@pytest.mark.parametrize("kind", ["centred", "correlated", "dummies", "years"])
@pytest.mark.parametrize(("form", "extra"), [("centring", 0), ("centring", 3), ("normal", 0)])
@pytest.mark.parametrize("holder", [np.asarray, np.asfortranarray, pd.DataFrame])
def test_many_ordinary_rows_need_no_exact_sums(holder, form, extra, kind, solvers, monkeypatch):
    X, y, _ = ordinary(kind)
    formulas, rest = solvers[form].formulas, {"lambda_": extra} if form == "centring" else {}
    exact = formulas.from_statistics(formulas.statistics(X=X, y=y), **rest)["w"]
    if (form, kind) != ("normal", "years"):
        monkeypatch.setattr(Plan, "exactly", None)
    found = solvers[form](X=holder(X), y=y, **rest)["w"]
    assert np.max(abs(found - exact) * X.std(axis=0) / y.std()) < 3e-14


def test_refinement_with_weights(solvers, monkeypatch):
    X, y, a = ordinary("correlated")
    formulas = solvers["weighted"].formulas
    exact = formulas.from_statistics(formulas.statistics(X=X, y=y, a=a))["w"]
    monkeypatch.setattr(Plan, "exactly", None)
    np.testing.assert_allclose(solvers["weighted"](X=X, y=y, a=a)["w"], exact, atol=1e-13, rtol=0)


def test_many_rows_still_show_a_dependent_column(solvers):
    X, y, _ = ordinary("correlated")
    with pytest.warns(RankWarning, match="rank 6 of 7"):
        solvers["centring"](X=np.column_stack([X, X[:, 0] / 3 + X[:, 1]]), y=y, lambda_=0)
    with pytest.raises(DataError, match="x is constant"):
        solvers["raw"](x=np.full(len(y), 0.1), y=y)


def test_dates_with_a_time_zone_count_in_utc(solvers):
    naive = pd.Series(pd.date_range("2024-03-30", periods=4, unit="s"))
    zoned, y = naive.dt.tz_localize("UTC").dt.tz_convert("Europe/Paris"), [1, 2, 4, 8]
    assert solvers["raw"](x=zoned, y=y) == solvers["raw"](x=naive, y=y)
    found = solvers["centring"](X=zoned.to_frame(), y=y, lambda_=0)
    assert found["b"] == pytest.approx(solvers["raw"](x=naive, y=y)["b"])
