import numpy as np
import pytest
import sympy as sp

from numeric import ConvergenceWarning, DataError, FormulaError, Solver

i, n, w, b = sp.symbols("i n w b")
x, y = sp.IndexedBase("x"), sp.IndexedBase("y")
FIVE_POINTS = {"x": [1, 2, 3, 4, 5], "y": [6, 5, 7, 9, 12]}


def total(term):
    return sp.Sum(term, (i, 1, n))


def of(loss, *unknowns, **options):
    return Solver(loss, {unknown: loss.diff(unknown) for unknown in unknowns}, **options)


PARABOLA = of((w - 5) ** 2 + 2, w)
MEAN_SQUARE = of(total((w * x[i] + b - y[i]) ** 2) / (2 * n), w, b)


def test_plain_descent_on_five_points():
    descent = MEAN_SQUARE.descend(FIVE_POINTS, start={"w": 1, "b": 1}, rate=0.1, steps=1000)
    assert [round(value, 8) for value in descent.point.values()] == [1.60000002, 2.99999993]
    assert (descent.steps, descent.path["w"][0], len(descent.losses)) == (1000, 1, 1001)


@pytest.mark.parametrize(("rate", "points"), [(0.1, 38), (0.001, 2824), (0.9, 38)])
def test_stopping_when_the_loss_settles(rate, points):
    descent = PARABOLA.descend({}, start={"w": 50 / 99}, rate=rate, loss_change=1e-6)
    assert (len(descent.path["w"]), descent.outcome) == (points, "converged")


@pytest.mark.parametrize(
    ("rate", "steps", "outcome"),
    [(1.1, 5, "diverged"), (50, 9999, "diverged"), (1e-4, 5, "stopped"), (0.3, 9999, "converged")],
)
def test_outcomes(rate, steps, outcome):
    descent = PARABOLA.descend({}, rate=rate, steps=steps)
    assert descent.outcome == outcome
    assert np.isfinite(descent.losses).all()


def test_the_default_converges_on_collinear_columns_of_unequal_scale(solvers):
    random = np.random.default_rng(0)
    trend = np.arange(16.0)[:, None] + 0.05 * random.normal(size=(16, 6))
    X = (trend + np.array([80, 20, 50, 30, 100, 1947])) * [1, 1e4, 100, 100, 1e3, 1]
    data = {"X": X, "y": random.normal(6e4, 300, 16), "lambda_": 0}
    assert solvers["centring"].cross_check(data).difference < 1e-8


@pytest.mark.parametrize("name", ["raw", "centring", "logistic"])
@pytest.mark.parametrize("batch", [1, 16])
def test_batches_approach_the_answer(name, batch, solvers, sample):
    solver = solvers[name]
    data = sample(solver, rows=64)
    descent = solver.descend(data, batch=batch, steps=1000)
    assert descent.losses[-1] < 1.005 * solver.loss_at(solver(**data), **data)


def test_the_seed_fixes_the_path():
    paths = [
        MEAN_SQUARE.descend(FIVE_POINTS, batch=2, rate=0.01, steps=20, seed=s).losses
        for s in (1, 1, 2)
    ]
    assert list(paths[0]) == list(paths[1]) != list(paths[2])


def test_a_batch_estimates_the_whole_gradient():
    equal_rows, options = {"x": [2] * 6, "y": [5] * 6}, {"rate": 0.01, "steps": 3}
    for solver in (MEAN_SQUARE, of(total((w * x[i] - y[i]) ** 2) + 3 * w**2, w)):
        whole, batched = (solver.descend(equal_rows, batch=k, **options) for k in (None, 2))
        assert batched.point == pytest.approx(whole.point)


def test_a_loss_that_couples_rows_has_no_batches(solvers, sample):
    for name in ("generalised", "autoregression"):
        with pytest.raises(FormulaError, match="not a sum over rows"):
            solvers[name].descend(sample(solvers[name]), batch=4)


@pytest.mark.parametrize(
    "options", [{"rate": 0}, {"rate": "1"}, {"steps": -1}, {"batch": 0}, {"start": {"w": 1}}]
)
def test_bad_options(options):
    with pytest.raises(DataError):
        MEAN_SQUARE.descend(FIVE_POINTS, **options)


@pytest.mark.parametrize(
    "slope", [total(x[i] * y[i]) / total(x[i] ** 2), sp.Float(1.6001), sp.Integer(-1)]
)
def test_the_cross_check_catches_a_wrong_formula(slope):
    wrong = {w: slope, b: total(y[i] - w * x[i]) / n}
    check = Solver(MEAN_SQUARE.loss, MEAN_SQUARE.gradient, wrong).cross_check(FIVE_POINTS)
    assert check.outcome == "disagrees"
    assert check.difference > 1e-5


def test_a_descent_that_falls_short_is_inconclusive(solvers):
    solver = solvers["raw"]
    short = solver.descend(FIVE_POINTS, rate=1e-3, steps=10)
    assert "inconclusive" in str(solver.cross_check(FIVE_POINTS, descent=short))
    times = 1.7e12 + np.arange(100) / 3
    assert solver.cross_check({"x": times, "y": 2 * times + 3}).outcome != "disagrees"


def test_a_right_answer_on_a_bound_raises_no_alarm():
    loss = -total(y[i] * sp.log(w) + (1 - y[i]) * sp.log(1 - w))
    solver = of(loss, w, solution={w: total(y[i]) / n}, bounds={w: (0, 1)})
    assert solver.cross_check({"y": [0, 0, 0]}).outcome != "disagrees"


def test_iterating_needs_no_scaling_by_the_user(solvers, sample):
    data = sample(solvers["logistic"], rows=200)
    X = np.column_stack([data["X"], np.ones(200)])
    expected = solvers["logistic"](X=X, label=data["label"])["w"]
    units = np.array([1e9, 1e-9, 1, 1])
    found = solvers["logistic"](X=X * units + [0, 0, 1e6, 0], label=data["label"])["w"]
    np.testing.assert_allclose((found * units)[:3], expected[:3], rtol=1e-8)


def test_a_feature_that_a_sample_of_rows_misses_is_still_fitted(solvers):
    label = np.arange(100_000) % 3 == 0
    X = np.column_stack([np.arange(100_000) >= 3, np.arange(100_000) < 3])
    assert solvers["logistic"](X=X, label=label)["w"][1] == pytest.approx(-np.log(2), rel=1e-9)


@pytest.mark.parametrize("X", [[[-1e3], [-5e2], [1e3], [2e3]], [[1, 0], [1, 0], [1, 0], [1, 1]]])
def test_separable_classes_are_reported(X, solvers):
    with pytest.warns(ConvergenceWarning, match="no single best point"):
        found = solvers["logistic"](X=X, label=[0, 0, 1, 1])
    assert np.isfinite(found["w"]).all()


@pytest.mark.parametrize("loss", [3 * w, -((w - 1) ** 2)])
def test_a_loss_without_a_floor_is_refused(loss):
    with pytest.raises(DataError, match="falls without bound"):
        of(loss, w)()


def test_kinks_and_curved_valleys():
    median = Solver(total(abs(x[i] - w)), {w: -total(sp.sign(x[i] - w))})
    assert median(x=[1, 2, 7, 100, 1000])["w"] == pytest.approx(7, rel=1e-9)
    assert of((1 - w) ** 2 + 100 * (b - w**2) ** 2, w, b)() == pytest.approx({"w": 1, "b": 1})


def test_a_hessian_leaves_the_answer_alone(solvers, sample):
    normal = solvers["normal"]
    X = next(s for s in normal.loss.atoms(sp.MatrixSymbol) if s.name == "X")
    data = sample(normal)
    found = Solver(normal.loss, normal.gradient, hessian=2 * X.T * X)(**data)
    np.testing.assert_allclose(found["w"], normal(**data)["w"], rtol=1e-12)


@pytest.mark.parametrize("scale", [1e-3, 1, 1e3])
def test_a_covariance_stays_positive_definite(scale, solvers):
    X = scale * np.random.default_rng(0).normal(1, size=(60, 3))
    assert solvers["covariance"].cross_check({"X": X}).outcome == "agrees"
