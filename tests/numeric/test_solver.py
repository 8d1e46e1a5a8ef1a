import json
import pickle
import subprocess
import sys

import numpy as np
import pytest

from numeric import DataError, Solver


def flat(point):
    return np.concatenate([np.ravel(value) for value in point.values()])


def test_the_loss_is_the_one_in_numpy(case):
    point = {name: 1.1 * value for name, value in case.solver(**case.data).items()}
    assert case.solver.loss_at(point, **case.data) == pytest.approx(case.loss(**point, **case.data))


def test_the_answer_is_stationary(case):
    answer = case.solver(**case.data)
    for name, value in answer.items():
        step = 1e-5 * np.random.default_rng(0).normal(size=np.shape(value))
        up, down = (case.loss(**answer | {name: value + s}, **case.data) for s in (step, -step))
        assert abs(up - down) < 1e-11


def test_descent_agrees(case):
    check = case.solver.cross_check(case.data)
    assert (check.outcome, check.descent.outcome) == ("agrees", "converged")


def test_iterating_finds_the_closed_form(case):
    solver = case.solver
    bare = Solver(
        solver.loss,
        solver.gradient,
        bounds=solver.bounds,
        definite=solver.definite,
        maximize=solver.maximize,
    )
    np.testing.assert_allclose(flat(bare(**case.data)), flat(solver(**case.data)), rtol=1e-9)


def test_storage_keeps_the_answer(case):
    expected = flat(case.solver(**case.data))
    stored = json.loads(json.dumps(case.solver.to_data()))
    for copy in (Solver.from_data(stored), pickle.loads(pickle.dumps(case.solver))):
        np.testing.assert_allclose(flat(copy(**case.data)), expected, rtol=1e-10)


def test_the_source_stands_alone(case):
    module, answer = {}, case.solver(**case.data)
    exec(case.solver.source(), module)
    assert module["loss"](**answer, **case.data) == pytest.approx(case.loss(**answer, **case.data))
    assert abs(flat(module["gradient"](**answer, **case.data))).max() < 1e-9
    if answer.deficient:
        with pytest.raises(ValueError, match="one best point"):
            module["solve"](**case.data)
    else:
        np.testing.assert_allclose(flat(module["solve"](**case.data)), flat(answer), rtol=1e-5)


def test_inputs_are_never_written(case):
    arrays = [value for value in case.data.values() if isinstance(value, np.ndarray)]
    for array in arrays:
        array.flags.writeable = False
    answer = case.solver(**case.data)
    assert not any(np.shares_memory(value, array) for value in answer.values() for array in arrays)


def test_data_that_the_loss_does_not_use_is_refused(solvers):
    with pytest.raises(DataError, match="a is not among the loss's data: x, y"):
        solvers["raw"](x=[1, 2], y=[1, 2], a=[1, 5])


def test_building_a_solver_imports_no_numpy():
    code = (
        "import sys, numeric; assert 'sympy' not in sys.modules; from sympy.abc import w;"
        "numeric.Solver(w**2, {w: 2 * w}, {w: 0}); assert 'numpy' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_data_outside_its_bounds_is_refused(solvers):
    line = solvers["weighted-line"]
    solver = Solver(line.loss, line.gradient, line.solution, bounds={"a": (0, None)})
    assert solver(x=[0, 1, 2], y=[1, 3, 9], a=[1, 1, 0]) == pytest.approx({"w": 2, "b": 1})
    with pytest.raises(DataError, match="a is below 0 in row 3"):
        solver(x=[0, 1, 2], y=[1, 3, 9], a=[1, 1, -1])
