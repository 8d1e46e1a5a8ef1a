"""Losses written out in SymPy, each with its data and the same loss in NumPy."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
import pytest
import sympy as sp
from sympy import Identity, Inverse, OneMatrix, Trace, exp, log

from numeric import Solver
from numeric.expressions import MatrixSum, Sample, Stack

i, j, k, m, n, d, K = sp.symbols("i j k m n d K", integer=True)
w, b, c, v, mu, lam = sp.symbols("w b c v mu lambda_")
x, y, a, theta = map(sp.IndexedBase, ("x", "y", "a", "theta"))
X, Y, T = sp.MatrixSymbol("X", n, d), sp.MatrixSymbol("y", n, 1), sp.MatrixSymbol("T", n, K)
W, B, A = sp.MatrixSymbol("w", d, 1), sp.MatrixSymbol("B", d, K), sp.MatrixSymbol("a", n, 1)
Omega, Sigma = sp.MatrixSymbol("Omega", n, n), sp.MatrixSymbol("Sigma", d, d)
ONES = OneMatrix(n, 1)


def S(term):
    return sp.Sum(term, (i, 1, n))


def column(*entries):
    return sp.ImmutableMatrix(entries)


def line(slope, weight=1):
    r = y[i] - w * x[i] - b
    gradient = {w: -2 * S(weight * r * x[i]), b: -2 * S(weight * r)}
    intercept = (S(weight * y[i]) - w * S(weight * x[i])) / S(weight)
    return Solver(S(weight * r**2), gradient, {b: intercept, w: slope})


def with_intercept(solution):
    r = X * W + b * ONES - Y
    gradient = {W: 2 * X.T * r + 2 * lam * W, b: 2 * Trace(ONES.T * r)}
    return Solver(Trace(r.T * r) + lam * Trace(W.T * W), gradient, solution)


def weighted(matrix):
    r = X * W - Y
    solution = {W: Inverse(X.T * matrix * X) * X.T * matrix * Y}
    return Solver(Trace(r.T * matrix * r), {W: 2 * X.T * matrix * r}, solution)


def build_solvers():
    xbar, ybar = S(x[i]) / n, S(y[i]) / n
    yield "centred", line(S((x[i] - xbar) * (y[i] - ybar)) / S((x[i] - xbar) ** 2))
    yield "half-centred", line(S(y[i] * (x[i] - xbar)) / (S(x[i] ** 2) - S(x[i]) ** 2 / n))
    yield "raw", line((n * S(x[i] * y[i]) - S(x[i]) * S(y[i])) / (n * S(x[i] ** 2) - S(x[i]) ** 2))
    sa, sx, sy = S(a[i]), S(a[i] * x[i]), S(a[i] * y[i])
    slope = (sa * S(a[i] * x[i] * y[i]) - sx * sy) / (sa * S(a[i] * x[i] ** 2) - sx**2)
    yield "weighted-line", line(slope, a[i])

    r = c * x[i] ** 2 + w * x[i] + b - y[i]
    system = sp.ImmutableMatrix(3, 3, lambda p, q: S(x[i] ** (4 - p - q)))
    right = column(*(S(x[i] ** p * y[i]) for p in (2, 1, 0)))
    gradient = {c: 2 * S(r * x[i] ** 2), w: 2 * S(r * x[i]), b: 2 * S(r)}
    yield (
        "parabola",
        Solver(S(r**2), gradient, {column(c, w, b): sp.MatMul(Inverse(system), right)}),
    )

    squares = S((x[i] - mu) ** 2)
    gradient = {mu: -S(x[i] - mu) / v, v: n / (2 * v) - squares / (2 * v**2)}
    loss = n / 2 * log(2 * sp.pi * v) + squares / (2 * v)
    yield "gaussian", Solver(loss, gradient, {mu: xbar, v: squares / n}, bounds={v: (0, None)})
    loss = S(log(v * a[i] ** (-v - 1)))
    gradient, solution = {v: n / v - S(log(a[i]))}, {v: n / S(log(a[i]))}
    yield "pareto", Solver(loss, gradient, solution, bounds={v: (0, None)}, maximize=True)
    r = x[i] - w * x[i - 1]
    lagged = [sp.Sum(t, (i, 2, n)) for t in (r**2, r * x[i - 1], x[i] * x[i - 1], x[i - 1] ** 2)]
    yield "autoregression", Solver(lagged[0], {w: -2 * lagged[1]}, {w: lagged[2] / lagged[3]})

    yield "normal", weighted(Identity(n))
    yield "weighted", weighted(sp.DiagMatrix(A))
    yield "generalised", weighted(Inverse(Omega))
    H = Identity(n) - ONES * ONES.T / n
    slopes = Inverse(X.T * H * X + lam * Identity(d)) * X.T * H * Y
    yield "centring", with_intercept({W: slopes, b: Trace(ONES.T * (Y - X * W)) / n})
    blocks = [[X.T * X + lam * Identity(d), X.T * ONES], [ONES.T * X, ONES.T * ONES]]
    joint = Inverse(sp.BlockMatrix(blocks)) * sp.BlockMatrix([[X.T * Y], [ONES.T * Y]])
    yield "blocks", with_intercept({sp.BlockMatrix([[W], [column(b)]]): joint})
    R = X * B - T
    yield "outputs", Solver(Trace(R.T * R), {B: 2 * X.T * R}, {B: Inverse(X.T * X) * X.T * T})

    row, over = Sample(X, i), (i, 1, n)
    z = Trace(W.T * row)
    solution = {W: Inverse(MatrixSum(row * row.T, over)) * MatrixSum(y[i] * row, over)}
    yield "outer", Solver(S((z - y[i]) ** 2), {W: 2 * MatrixSum((z - y[i]) * row, over)}, solution)
    pair = sp.MatrixSymbol("w", 2, 1)
    Z = Stack(column(x[i], 1), over)
    r = Z * pair - Y
    yield "stacked", Solver(Trace(r.T * r), {pair: 2 * Z.T * r}, {pair: Inverse(Z.T * Z) * Z.T * Y})
    gap = row - W
    scatter, precision = MatrixSum(gap * gap.T, over), Inverse(Sigma)
    loss = n * log(sp.Determinant(Sigma)) + S(Trace(gap.T * precision * gap))
    gradient = {
        W: -2 * precision * MatrixSum(gap, over),
        Sigma: n * precision - precision * scatter * precision,
    }
    yield (
        "covariance",
        Solver(loss, gradient, {W: MatrixSum(row, over) / n, Sigma: scatter / n}, definite=[Sigma]),
    )

    p = 1 / (1 + exp(-z))
    loss = -S(c_(i) * log(p) + (1 - c_(i)) * log(1 - p))
    yield "logistic", Solver(loss, {W: MatrixSum((p - c_(i)) * row, over)})
    t = w * x[i] + b
    gradient = {w: S((exp(t) - a[i]) * x[i]), b: S(exp(t) - a[i])}
    yield "poisson", Solver(S(exp(t) - a[i] * t), gradient)
    V = sp.MatrixSymbol("V", K, d)
    scores = [exp(Trace(Sample(V, index).T * row)) for index in (k, m)]
    p = scores[0] / sp.Sum(scores[1], (m, 1, K))
    hot = sp.IndexedBase("hot")[i, k]
    loss = -S(sp.Sum(hot * log(p), (k, 1, K)))
    yield "softmax", Solver(loss, {Sample(V, k): MatrixSum((p - hot) * row, over)})
    r = sp.Sum(theta[k] * x[i] ** k, (k, 0, 2)) - y[i]
    yield "from-zero", Solver(S(r**2), {theta[j]: 2 * S(r * x[i] ** j)})
    r = y[i] - t
    huber = sp.Piecewise((r**2 / 2, abs(r) <= 1), (abs(r) - sp.S.Half, True))
    pull = sp.Max(-1, sp.Min(1, r))
    yield "huber", Solver(S(huber), {w: -S(pull * x[i]), b: -S(pull)})


c_ = sp.IndexedBase("label").__getitem__
SOLVERS = dict(build_solvers())


def logistic_loss(w, X, label):
    return np.sum(np.logaddexp(0, X @ w) - label * (X @ w))


def line_loss(w, b, x, y, a=1):
    return np.sum(a * (y - w * x - b) ** 2)


def ridge_loss(w, X, y, b=0, lambda_=0, a=1):
    return np.sum(a * (X @ w + b - y) ** 2) + lambda_ * w @ w


def huber_loss(w, b, x, y):
    r = abs(y - w * x - b)
    return np.sum(np.where(r <= 1, r**2 / 2, r - 0.5))


IN_NUMPY = {
    **dict.fromkeys(["centred", "half-centred", "raw", "weighted-line"], line_loss),
    **dict.fromkeys(["normal", "weighted", "centring", "blocks", "outer"], ridge_loss),
    "parabola": lambda c, w, b, x, y: line_loss(w, b, x, y - c * x**2),
    "gaussian": lambda mu, v, x: np.sum(np.log(2 * np.pi * v) + (x - mu) ** 2 / v) / 2,
    "pareto": lambda v, a: np.sum(np.log(v) - (v + 1) * np.log(a)),
    "autoregression": lambda w, x: line_loss(w, 0, x[:-1], x[1:]),
    "generalised": lambda w, X, y, Omega: (X @ w - y) @ np.linalg.solve(Omega, X @ w - y),
    "outputs": lambda B, X, T: np.sum((X @ B - T) ** 2),
    "stacked": lambda w, x, y: line_loss(*w, x, y),
    "covariance": lambda w, Sigma, X: (
        len(X) * np.log(np.linalg.det(Sigma))
        + np.sum((X - w).T * np.linalg.solve(Sigma, (X - w).T))
    ),
    "logistic": logistic_loss,
    "poisson": lambda w, b, x, a: np.sum(np.exp(w * x + b) - a * (w * x + b)),
    "softmax": lambda V, X, hot: np.sum(np.logaddexp.reduce(X @ V.T, 1)) - np.sum(hot * (X @ V.T)),
    "from-zero": lambda theta, x, y: np.sum((np.polyval(theta[::-1], x) - y) ** 2),
    "huber": huber_loss,
}


def sample_data(solver, rows=40, seed=0):
    random = np.random.default_rng(seed)
    xs, table = random.normal(2, 1.5, rows), random.normal(0.5, 1, (rows, 3))
    makers = {
        "x": lambda: xs,
        "X": lambda: table,
        "y": lambda: 1.6 * xs + 3 + table @ [1, 2, 3] + random.normal(size=rows),
        "a": lambda: random.uniform(1, 3, rows),
        "T": lambda: random.normal(size=(rows, 2)),
        "label": lambda: table[:, 0] + random.logistic(size=rows) > 0,
        "hot": lambda: np.eye(4)[random.integers(4, size=rows)],
        "Omega": lambda: 0.6 ** abs(np.arange(rows) - np.arange(rows)[:, None]),
        "lambda_": lambda: 2.5,
    }
    return {name: makers[name]() for name in solver.inputs}


@dataclass
class Case:
    name: str
    solver: Solver
    data: dict[str, Any]
    loss: Any


@pytest.fixture(params=SOLVERS)
def case(request):
    solver = SOLVERS[request.param]
    return Case(request.param, solver, sample_data(solver), IN_NUMPY[request.param])


@pytest.fixture
def solvers():
    return SOLVERS


@pytest.fixture
def sample():
    return sample_data


@pytest.fixture
def exact_fit():
    """The oracle: least squares on the given columns, by Gauss-Jordan elimination in fractions."""

    def fit(columns, target, weights=None):
        exact = np.frompyfunc(Fraction, 1, 1)
        table = np.array([exact(np.asarray(z).astype(object)) for z in (*columns, target)])
        left = table[:-1] if weights is None else table[:-1] * exact(weights.astype(object))
        system = left @ table.T
        for pivot in range(len(system)):
            row = system[pivot] / system[pivot, pivot]
            system = system - system[:, [pivot]] * row
            system[pivot] = row
        return system[:, -1].astype(float)

    return fit
