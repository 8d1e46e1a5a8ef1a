"""Givens on the unknowns are honoured, and those on the data are checked."""

import json

import numpy as np
import pytest
import sympy as sp
from scipy.optimize import linprog, nnls
from sklearn.linear_model import Lasso
from sklearn.svm import SVC

from numeric import Constraint, ConvergenceWarning, DataError, Solver
from numeric.expressions import MatrixSum, Sample, Stack

i, j, n, d, m, w, b, z, lam = sp.symbols("i j n d m w b z lambda_")
x, y, theta, N = map(sp.IndexedBase, ("x", "y", "theta", "N"))
X, Y, W = sp.MatrixSymbol("X", n, d), sp.MatrixSymbol("y", n, 1), sp.MatrixSymbol("w", d, 1)
S = sp.MatrixSymbol("S", d, d)
MISS, SCORE = X * W - Y, sp.Trace(W.T * Sample(X, i)) + b
SQUARES, SLOPE, NORM = sp.Trace(MISS.T * MISS), 2 * X.T * MISS, sp.Trace(W.T * W)


def total(term):
    return sp.Sum(term, (i, 1, n))


def of(loss, *unknowns, **options):
    return Solver(loss, {unknown: loss.diff(unknown) for unknown in unknowns}, **options)


def table(seed, rows=40, width=5, units=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, width)) + random.normal(size=(rows, 1))
    target = X @ random.normal(size=width) + random.normal(size=rows)
    return {"X": X * 10 ** random.uniform(-units, units, width), "y": target}


@pytest.mark.parametrize("solution", [None, {w: z}, {w: sp.Max(z, 0)}])
@pytest.mark.parametrize(("value", "best"), [(-3, 0), (2, 2), (-1e-9, 0), (-1e9, 0)])
def test_a_bound(solution, value, best):
    for given in ({"constraints": [Constraint(w, ">=")]}, {"bounds": {w: (0, None)}}):
        solver = of((w - z) ** 2, w, solution=solution, **given)
        assert solver(z=value)["w"] == pytest.approx(best, rel=1e-12, abs=0)
        assert solver.cross_check({"z": value}).outcome == "agrees"


def test_the_edge_of_a_strict_bound_is_called_a_limit():
    solver = of((w - z) ** 2, w, constraints=[Constraint(w, ">", "w > 0")])
    with pytest.warns(ConvergenceWarning, match="edge of w > 0"):
        assert solver(z=-1) == {"w": 0}
    assert solver(z=1).notes == ()


@pytest.mark.parametrize("units", [0, 5])
@pytest.mark.parametrize("entries", [W, W[j - 1, 0]])
def test_non_negative_least_squares(entries, units):
    closed = {W: (X.T * X).I * X.T * Y}
    solver = Solver(SQUARES, {W: SLOPE}, closed, constraints=[Constraint(entries, ">=")])
    for seed in range(5):
        data = table(seed, units=units)
        np.testing.assert_allclose(solver(**data)["w"], nnls(data["X"], data["y"])[0], rtol=1e-9)


def test_a_ball_gives_a_ridge_solution_on_its_surface():
    solver = Solver(SQUARES, {W: SLOPE}, constraints=[Constraint(1 - NORM, ">=")])
    for seed in range(5):
        data = table(seed, units=seed / 2)
        data["y"] *= 100
        found = solver(**data)["w"]
        pull = data["X"].T @ (data["y"] - data["X"] @ found)
        np.testing.assert_allclose(pull / np.linalg.norm(pull), found, atol=1e-8)


def test_the_margin_of_a_support_vector_machine():
    margin = Constraint(y[i] * SCORE - 1, ">=")
    solver = Solver(NORM / 2, {W: W, b: 0}, constraints=[margin])
    points = table(0, rows=200, width=3)["X"]
    labels = np.sign(points[:, 0] - points[:, 1] + 0.3)
    points[:, 0] += 0.2 * labels
    found, peer = solver(X=points, y=labels), SVC(C=1e9, kernel="linear", tol=1e-9)
    peer.fit(points, labels)
    np.testing.assert_allclose([*found["w"], found["b"]], [*peer.coef_[0], *peer.intercept_], 1e-3)
    with pytest.raises(DataError, match="meets all the givens"):
        solver(X=[[0], [1], [2]], y=[1, -1, 1])


def test_probabilities_that_add_up_to_one():
    loss, given = total(N[i] * sp.log(theta[i])), [Constraint(total(theta[i]) - 1, "=")]
    solver = Solver(loss, {theta[j]: N[j] / theta[j]}, constraints=given, maximize=True)
    for counts in ([1, 2, 7], [1, 1e3, 1e6, 5]):
        np.testing.assert_allclose(solver(N=counts)["theta"], np.divide(counts, sum(counts)), 1e-9)


def test_data_that_only_a_constraint_reads():
    A, c = sp.MatrixSymbol("A", m, d), sp.MatrixSymbol("c", m, 1)
    solver = Solver(NORM, {W: 2 * W}, constraints=[Constraint(A * W - c, "=")])
    rows, right = table(1, rows=2).values()
    np.testing.assert_allclose(solver(A=rows, c=right)["w"], np.linalg.pinv(rows) @ right, 1e-10)
    copy = Solver.from_data(json.loads(json.dumps(solver.to_data())))
    twice = copy(A=np.vstack([rows, rows]), c=np.tile(right, 2))
    np.testing.assert_allclose(twice["w"], np.linalg.pinv(rows) @ right, 1e-10)


@pytest.mark.parametrize("maximize", [True, False])
def test_a_quadratic_form_on_the_sphere_has_an_extreme_eigenvector(maximize):
    given = [Constraint(NORM - 1, "=")]
    solver = Solver(sp.Trace(W.T * S * W), {W: 2 * S * W}, constraints=given, maximize=maximize)
    for seed in range(3):
        matrix = np.cov(table(seed)["X"].T)
        best, found = np.linalg.eigh(matrix)[1][:, -1 if maximize else 0], solver(S=matrix)["w"]
        np.testing.assert_allclose(found * np.sign(found @ best), best, atol=1e-9)


def test_neighbours_in_order():
    given = [Constraint(theta[j + 1] - theta[j], ">=")]
    slope = {theta[j]: 2 * (theta[j] - y[j])}
    solver = Solver(total((theta[i] - y[i]) ** 2), slope, constraints=given)
    np.testing.assert_allclose(solver(y=[1, 3, 2, 4, 0, 9])["theta"], [1, *[2.25] * 4, 9], 1e-10)


def test_a_linear_programme():
    given = [Constraint(e, ">=") for e in (w, b, 4 - w - 2 * b, z - 3 * w - b)]
    assert of(w + b, w, b, constraints=given, maximize=True)(z=7) == pytest.approx({"w": 2, "b": 1})
    with pytest.raises(DataError, match="no best value"):
        of(w + b, w, b, constraints=given[:2], maximize=True)()


@pytest.mark.parametrize("penalty", [0.1, 10, 60, 1e4])
def test_the_lasso_has_exact_zeros(penalty):
    loss = SQUARES / 2 + lam * sp.Sum(abs(W[j - 1, 0]), (j, 1, d))
    solver = Solver(loss, {W: SLOPE / 2 + lam * W.applyfunc(sp.sign)})
    data = table(3, width=8)
    peer = Lasso(penalty / 40, fit_intercept=False, tol=1e-15, max_iter=10**5)
    found = solver(**data, lambda_=penalty)["w"]
    np.testing.assert_allclose(found, peer.fit(data["X"], data["y"]).coef_, rtol=1e-8)


@pytest.mark.parametrize("offset", [0, 2000])
def test_quantile_regression_by_cases(offset):
    r = y[i] - SCORE
    loss = total(sp.Piecewise((3 * r, r >= 0), (-r, True)))
    pull = sp.Piecewise((-3, r >= 0), (1, True))
    solver = Solver(loss, {W: MatrixSum(pull * Sample(X, i), (i, 1, n)), b: total(pull)})
    data = table(4, rows=101, width=3)
    data["X"][:, 0] += offset
    costs, ends = [0] * 4 + [3] * 101 + [1] * 101, [(None, None)] * 4 + [(0, None)] * 202
    system = np.column_stack([data["X"], np.ones(101), np.eye(101), -np.eye(101)])
    best = linprog(costs, A_eq=system, b_eq=data["y"], bounds=ends).x[:4]
    np.testing.assert_allclose(np.hstack([*solver(**data).values()]), best, rtol=1e-6)


def test_a_kink_in_a_constraint():
    given = [Constraint(1 - abs(w) - abs(b), ">=")]
    found = of((w - 3) ** 2 + (b - z) ** 2, w, b, constraints=given)
    assert found(z=0.5) == pytest.approx({"w": 1, "b": 0}, abs=1e-7)
    assert found(z=-2.5) == pytest.approx({"w": 0.75, "b": -0.25}, abs=1e-7)


@pytest.mark.parametrize(
    ("given", "good", "bad", "message"),
    [
        (Constraint(x[i], ">"), [1, 2], [1, -2], "x is below 0 in row 2"),
        (Constraint(x[i] * (x[i] - 1), "=", "x is 0 or 1"), [0, 1], [0, 2], "0 or 1 in row 2"),
        (Constraint(total(x[i]) - 1, "=", "Σx = 1"), [0.1] * 10, [0.1] * 9, "the given Σx = 1"),
        (Constraint(Stack(x[i], (i, 1, n)), "integer"), [1, 2], [1.5, 2], "in row 1"),
        (Constraint(x[i] - 3, "!="), [1, 2], [1, 3], "in row 2"),
    ],
)
def test_givens_on_the_data(given, good, bad, message):
    solver = of(total((x[i] - w) ** 2), w, solution={w: total(x[i]) / n}, constraints=[given])
    assert solver(x=good)["w"] == pytest.approx(np.mean(good))
    with pytest.raises(DataError, match=message):
        solver(x=bad)


def test_a_matrix_that_is_not_as_definite_as_given():
    loss, slope = sp.Trace(W.T * S * W) - 2 * sp.Trace(W.T * sp.OneMatrix(d, 1)), S * W
    parts = loss, {W: 2 * slope - 2 * sp.OneMatrix(d, 1)}, {W: S.I * sp.OneMatrix(d, 1)}
    solver = Solver(*parts, constraints=[Constraint(S, "definite", "S ≻ 0")])
    np.testing.assert_allclose(solver(S=[[2, 0], [0, 4]])["w"], [0.5, 0.25])
    with pytest.raises(DataError, match="breaks the given S ≻ 0"):
        solver(S=[[1, 2], [2, 1]])
    with pytest.raises(DataError, match="no best value"):
        Solver(*parts)(S=[[1, 2], [2, 1]])


def test_a_given_that_no_search_can_keep_is_refused():
    solver = of((w - z) ** 2, w, constraints=[Constraint(w, "integer", "w ∈ ℤ")])
    assert solver(z=2) == {"w": 2}
    with pytest.raises(DataError, match="w ∈ ℤ"):
        solver(z=2.5)


@pytest.mark.parametrize("offset", [0, 2000, 1e7])
def test_a_bound_on_a_slope_far_from_the_origin(offset):
    solver = of(total((y[i] - w * x[i] - b) ** 2), w, b, constraints=[Constraint(w, ">=")])
    found = solver(x=offset + np.arange(4), y=[5, 4, 2, 1])
    assert (found["w"], found["b"]) == (0, pytest.approx(3))
    assert solver(x=offset + np.arange(4), y=[1, 2, 4, 5])["w"] == pytest.approx(1.4, rel=1e-6)


def test_a_concave_loss_is_least_in_its_best_corner():
    solver = of(-((w - z) ** 2), w, solution={w: z}, bounds={w: (0, 3)})
    assert [solver(z=value)["w"] for value in (1, 2)] == [3, 0]
