"""An exported module is right, or raises."""

import numpy as np
import pytest
import sympy as sp

from numeric import Constraint, Solver
from numeric.expressions import Stack
from numeric.source import function_source

i, n, a, w, z = sp.symbols("i n a w z")
x, y = sp.IndexedBase("x"), sp.IndexedBase("y")
YEARS = np.arange(1990.0, 2021)


def of(loss, *unknowns, **options):
    return Solver(loss, {unknown: loss.diff(unknown) for unknown in unknowns}, **options)


def exported(solver):
    module = {}
    exec(solver.source(), module)
    return module["solve"]


@pytest.mark.parametrize("offset", [0, 30, 300, 2000, 1e5, 1e9])
@pytest.mark.parametrize("degree", [1, 2, 3])
@pytest.mark.parametrize("form", ["centring", "blocks"])
def test_a_polynomial_is_right_or_raises(form, degree, offset, solvers):
    t = YEARS - 2005 + offset
    data = {"X": t[:, None] ** np.arange(1, degree + 1), "y": np.sin(YEARS / 9), "lambda_": 0}
    try:
        found = exported(solvers[form])(**data)
    except ValueError:
        assert offset > 30
    else:
        np.testing.assert_allclose(found["w"], solvers[form](**data)["w"], rtol=1e-6)


@pytest.mark.parametrize(
    "data",
    [
        {"x": [0.1, 0.1, 0.1], "y": [1, 2, 4]},
        {"x": [0.3, 0.1 + 0.2, 0.3], "y": [1, 2, 4]},
        {"x": 17 * 10**17 + 300 * np.arange(3), "y": [1, 2, 4]},
        {"x": [1, np.nan, 3], "y": [1, 2, 4]},
        {"x": [1, 2, 3], "y": [1]},
        {"x": [1, 2, 3], "y": [[1], [2], [4]]},
        {"x": [], "y": []},
    ],
)
def test_what_has_no_answer_raises(data, solvers):
    with pytest.raises(ValueError):
        exported(solvers["raw"])(**data)


def test_a_coefficient_of_zero_is_no_reason_to_raise(solvers):
    found = exported(solvers["raw"])(x=[0.1, 0.2, 0.7], y=[0.3, 0.6, 2.1])
    assert found == pytest.approx({"w": 3, "b": 0})


def test_separable_classes_raise(solvers):
    with pytest.raises(ValueError, match="no two searches"):
        exported(solvers["logistic"])(X=[[-2], [-1], [1], [2]], label=[0, 0, 1, 1])


@pytest.mark.parametrize("solution", [None, {w: z}])
def test_givens_are_kept(solution):
    givens = [
        Constraint(w, ">="),
        Constraint(4 - w**2, ">="),
        Constraint(9 - z**2, ">=", "|z| ≤ 3"),
    ]
    solve = exported(of((w - z) ** 2, w, solution=solution, constraints=givens))
    assert [solve(z=value)["w"] for value in (-3, 1, 3)] == pytest.approx([0, 1, 2])
    with pytest.raises(ValueError, match="the data breaks"):
        solve(z=4)


def test_a_maximum_is_not_returned():
    solve = exported(of(z * w**2 - w, w, solution={w: 1 / (2 * z)}))
    assert solve(z=1) == {"w": 0.5}
    with pytest.raises(ValueError):
        solve(z=-1)


def test_a_curve_needs_a_start():
    loss = sp.Sum((y[i] - a * sp.exp(-((x[i] - w) ** 2) / 8)) ** 2, (i, 1, n))
    solve, data = (
        exported(of(loss, a, w)),
        {"x": YEARS, "y": 5 * np.exp(-((YEARS - 2001) ** 2) / 8)},
    )
    assert solve(**data, start={"a": 1, "w": 2000}) == pytest.approx({"a": 5, "w": 2001})
    for start in (None, {"a": 1, "w": 10}):
        with pytest.raises(ValueError):
            solve(**data, start=start)


def test_a_function_of_lines_that_read_each_other():
    h, module = sp.IndexedBase("h"), {}
    lines = [(z, sp.Sum(x[i], (i, 1, n)) / n), (h[i], x[i] - z), (a, sp.Sum(h[i] ** 2, (i, 1, n)))]
    lines += [("twice", Stack(2 * h[i], (i, 1, n))), (y[i], x[i] + 1)]
    exec(function_source("spread", lines, ["h", "a", "twice", "y"]), module)
    found = module["spread"](x=[1, 2, 6])
    assert (list(found["h"]), found["a"]) == ([-2, -1, 3], 14)
    assert (list(found["twice"]), list(found["y"])) == ([-4, -2, 6], [2, 3, 7])
