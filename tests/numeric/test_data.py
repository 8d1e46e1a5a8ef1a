"""Data in every guise: bad, large, in chunks, on a cluster."""

import pickle
import tracemalloc
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from numeric import DataError, FormulaError, Powers

GOOD = [1.0, 2.0, 4.0]


@pytest.mark.parametrize(
    ("x", "message"),
    [
        ([1, np.nan, 3], "x is NaN in row 2"),
        ([1, 2, -np.inf], "x is infinite in row 3"),
        ([Fraction(1), np.nan, 3], "x is not finite in row 2"),
        ([1, None, 3], "x is not a real number in row 2"),
        ([1, 2, "3"], "x is not a real number in row 3"),
        ([1j, 2, 3], "x is not a real number in row 1"),
        (pd.Series([1, None, 3], dtype="Int64"), "x is .* in row 2"),
        (pd.to_datetime(["2020-01-01", None, "2020-01-03"]), "x is missing in row 2"),
        (np.ma.masked_equal([1, 2, 3], 3), "x is masked in row 3"),
        ([], "x has no rows"),
        ([1, 2], "x has length 2 but y has length 3"),
        ([[1, 2], [3]], "the rows of x differ in length"),
        (np.ones((3, 2)), r"x must be a vector, but it has shape \(3, 2\)"),
        (5, "x must be a vector, but it is a single number"),
    ],
)
@pytest.mark.parametrize("name", ["raw", "huber"])
def test_bad_data_is_named(name, x, message, solvers):
    with pytest.raises(DataError, match=message):
        solvers[name](x=x, y=GOOD)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("raw", {"x": GOOD}, "no value for y"),
        ("normal", {"X": [[1, 2], [3, 4], [5, np.nan]], "y": GOOD}, "X is NaN in row 3, column 2"),
        ("normal", {"X": Powers([1, np.nan, 2], 2), "y": GOOD}, "X is NaN in row 2"),
        ("centring", {"X": GOOD, "y": GOOD, "lambda_": np.nan}, "lambda_ is NaN"),
        ("centring", {"X": [3, 3, 3], "y": GOOD, "lambda_": 0}, "X is constant"),
        ("pareto", {"a": [1, -2]}, r"np.log\(a\) is NaN in row 2"),
        ("pareto", {"a": [1, 1]}, "no unique value for v"),
        ("weighted-line", {"x": GOOD, "y": GOOD, "a": [0, 0, 0]}, "weights a add up to zero"),
        ("generalised", {"X": GOOD, "y": GOOD, "Omega": np.ones((3, 3))}, "singular"),
        ("generalised", {"X": GOOD, "y": GOOD, "Omega": np.ones((3, 2))}, "Omega is 3 by 2"),
    ],
)
def test_data_that_the_formula_cannot_take(name, data, message, solvers):
    with pytest.raises(DataError, match=message):
        solvers[name](**data)


@pytest.mark.parametrize(
    "guise",
    [
        tuple,
        pd.Series,
        pd.DataFrame,
        np.float16,
        np.uint8,
        np.longdouble,
        np.vstack,
        lambda x: [*map(Decimal, x)],
    ],
)
def test_any_container_will_do(guise, solvers):
    assert solvers["raw"](x=guise(GOOD), y=[3.0, 5, 9]) == pytest.approx({"w": 2, "b": 1})


LAYOUTS = {
    "C": np.ascontiguousarray,
    "Fortran": np.asfortranarray,
    "strided": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "float32": np.float32,
    "integers": np.int32,
    "frame": lambda X: pd.DataFrame(X).astype({0: int}),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("offset", "spread"), [(0, 0), (1e4, 0), (50, 300)])
def test_large_tables_agree_with_exact_sums(layout, offset, spread, solvers):
    """The statistics of chunks are exact, so they are the oracle for the quicker passes."""
    random = np.random.default_rng(0)
    X = np.rint(30 * (random.normal(size=(40_000, 6)) + spread * random.normal(size=(40_000, 1))))
    y, a = X @ np.arange(1, 7) + random.normal(500, 9, 40_000), random.uniform(size=40_000)
    for name, more in (("centring", {"lambda_": 2}), ("weighted", {"a": a})):
        formulas, data = solvers[name].formulas, {"X": X + offset, "y": y, **more}
        exact = formulas.from_statistics(formulas.statistics(**data), lambda_=2)
        found = formulas(**data | {"X": LAYOUTS[layout](X + offset)})
        np.testing.assert_allclose(
            np.hstack([*found.values()]), np.hstack([*exact.values()]), rtol=1e-13
        )


def test_memory_does_not_grow_with_the_rows(solvers):
    random = np.random.default_rng(0)
    X = random.uniform(size=(300_000, 20))
    y = X @ np.arange(1, 21) + random.normal(3, size=len(X))
    solvers["centring"](X=X[:50], y=y[:50], lambda_=0)
    tracemalloc.start()
    solvers["centring"](X=X, y=y, lambda_=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 2**20 < X.nbytes


TIMES = 1_700_000_000_000_000_000 + 1000 * np.arange(5000) ** 2
READINGS = np.sin(np.arange(5000) / 3000)


def test_chunks_merge_without_loss(solvers, exact_fit):
    formulas = solvers["raw"].formulas
    pieces = zip(np.array_split(TIMES, 7), np.array_split(READINGS, 7), strict=True)
    total = sum(pickle.loads(pickle.dumps(formulas.statistics(x=x, y=y))) for x, y in pieces)
    assert total.count == 5000
    expected = exact_fit([TIMES, np.ones(5000)], READINGS)
    assert list(formulas.from_statistics(total).values()) == list(expected)


def test_what_cannot_be_chunked(solvers):
    assert not solvers["generalised"].formulas.streams
    with pytest.raises(FormulaError, match="all the rows at once"):
        solvers["autoregression"].formulas.statistics(x=GOOD)
    statistics = solvers["normal"].formulas.statistics
    with pytest.raises(DataError, match="different columns"):
        statistics(X=np.ones((3, 2)), y=GOOD) + statistics(X=np.ones((3, 1)), y=GOOD)


def test_dask_arrays_on_a_cluster(solvers):
    arrays, distributed = map(pytest.importorskip, ("dask.array", "distributed"))
    options = {"n_workers": 2, "processes": False, "protocol": "tcp", "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", **options) as cluster, cluster.get_client():
        times, readings = arrays.from_array(TIMES, 400), arrays.from_array(READINGS, 900)
        assert solvers["raw"](x=times, y=readings) == solvers["raw"](x=TIMES, y=READINGS)
        table = np.column_stack([READINGS**2, READINGS**3])
        lazily = solvers["centring"](X=arrays.from_array(table, (999, 1)), y=READINGS, lambda_=1)
        eagerly = solvers["centring"](X=table, y=READINGS, lambda_=1)
        np.testing.assert_allclose(lazily["w"], eagerly["w"], rtol=1e-13)
        assert solvers["autoregression"](x=readings) == solvers["autoregression"](x=READINGS)
        with pytest.raises(DataError, match="y is NaN in row 4322"):
            solvers["raw"](x=times, y=arrays.where(arrays.arange(5000) == 4321, np.nan, readings))


def test_singular_data_too_wide_for_exact_arithmetic_is_refused(solvers):
    with pytest.raises(DataError, match="add a ridge penalty"):
        solvers["normal"](X=np.ones((3, 1600)), y=GOOD)
