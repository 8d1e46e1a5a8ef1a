"""Solvers from `derive` beside the libraries: time, memory and digits.

Every contender gets the same X and y and fits an intercept, so `lstsq` pays for its column of ones.
For a fair BLAS, leave OPENBLAS_CORETYPE unset.
"""

import time
import tracemalloc
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
import scipy.linalg
import scipy.stats
import statsmodels.api as sm
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from threadpoolctl import threadpool_info, threadpool_limits
from timing import print_table, seconds

from derivations import derive

Work = Callable[[], Any]
SHAPES = [r"X \in \mathbb{R}^{n \times d}", r"y \in \mathbb{R}^n", r"w \in \mathbb{R}^d"]
ROWS = [r"x_i \in \mathbb{R}^d", SHAPES[2]]
LOSSES = {
    "line": (r"L = \sum_{i=1}^n (y_i - w x_i - b)^2", []),
    "plane": (r"L = \|Xw + b \mathbf{1} - y\|^2", SHAPES),
    "ridge": (r"L = \|Xw + b \mathbf{1} - y\|^2 + \lambda \|w\|^2", [*SHAPES, r"\lambda > 0"]),
    "weighted": (r"L = \sum_{i=1}^n a_i (w^T x_i + b - y_i)^2", [*ROWS, "a_i > 0"]),
    "logistic": (
        r"L = \sum_{i=1}^n \left( \log(1 + e^{w^T x_i + b}) - y_i (w^T x_i + b) \right)",
        ROWS,
    ),
}
TARGETS = {
    (5, 1): 0.5,
    (100, 5): 0.5,
    (10**5, 1): 3,
    (10**7, 1): 3,
    (10**4, 20): 2.5,
    (10**6, 20): 2.5,
    (10**5, 200): 1.3,
    (10**4, 1000): 0.5,
}


@cache
def solver(name: str) -> Any:
    loss, given = LOSSES[name]
    return derive(loss, wrt=["w", "b"], given=given).solver()


def best(work: Work) -> float:
    """Quick work is repeated for a steady figure, and work that takes seconds runs once."""
    start = time.perf_counter()
    work()
    once = time.perf_counter() - start
    if once > 1:
        return once
    once = seconds(work, repeat=1)
    return min(once, seconds(work, repeat=7 if once < 0.05 else 2, number=1 + int(0.01 / once)))


def shown(duration: float) -> str:
    return f"{duration * 1e6:.0f} µs" if duration < 1e-3 else f"{duration * 1e3:,.1f} ms"


def sample(rows: int, width: int, offset: float = 0, common: float = 0) -> tuple[Any, Any]:
    random = np.random.default_rng(0)
    X = random.normal(offset, size=(rows, width)) + common * random.normal(size=(rows, 1))
    return X, X @ random.normal(size=width) + 3 + random.normal(size=rows)


def ours(X: Any, y: Any) -> Work:
    if X.shape[1] == 1:
        return partial(solver("line"), x=X[:, 0], y=y)
    return partial(solver("plane"), X=X, y=y)


def libraries(X: Any, y: Any) -> dict[str, Work]:
    def design() -> Any:
        return np.column_stack([X, np.ones(len(X))])

    peers: dict[str, Work] = {
        "numpy lstsq": lambda: np.linalg.lstsq(design(), y),
        "scipy lstsq": lambda: scipy.linalg.lstsq(design(), y, lapack_driver="gelsy"),
        "LinearRegression": lambda: LinearRegression().fit(X, y),
        "Ridge": lambda: Ridge(0, solver="cholesky").fit(X, y),
        "statsmodels": lambda: sm.OLS(y, design()).fit(),
    }
    if X.shape[1] == 1:
        peers["linregress"] = lambda: scipy.stats.linregress(X[:, 0], y)
    return peers


def speed_tables() -> None:
    """On two threads, only the library that was fastest on one runs again."""
    names = list(libraries(np.ones((1, 1)), None))
    one, two = [], []
    for (rows, width), target in TARGETS.items():
        X, y = sample(rows, width)
        peers, size = libraries(X, y), f"{rows:,} × {width}"
        with threadpool_limits(1):
            own, bare = best(ours(X, y)), best(lambda X=X: X.T @ X)
            times = {name: best(work) for name, work in peers.items()}
        fastest = min(times, key=times.__getitem__)
        cells = [shown(times[name]) if name in times else "" for name in names]
        lead = f"{times[fastest] / own:.2f}×"
        one.append([size, shown(own), *cells, lead, f"{target}×", f"{own / bare:.2f}×"])
        with threadpool_limits(2):
            own, other = best(ours(X, y)), best(peers[fastest])
        two.append([size, shown(own), f"{shown(other)} ({fastest})", f"{other / own:.2f}×"])
    print_table(["One thread", "derivations", *names, "Lead", "Target", "Time over XᵀX"], one)
    print_table(["Two threads", "derivations", "Fastest library", "Lead"], two)


def variants() -> Iterator[tuple[str, Work, Work]]:
    X, y = sample(200_000, 20)
    a, labels = np.random.default_rng(1).uniform(size=len(y)), y > np.roll(y, 1)
    cholesky = partial(Ridge, solver="cholesky")
    yield "ridge", partial(solver("ridge"), X=X, y=y, lambda_=2), partial(cholesky(2).fit, X, y)
    yield "weighted", partial(solver("weighted"), x=X, y=y, a=a), partial(cholesky(0).fit, X, y, a)
    newton = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12)
    yield "logistic", partial(solver("logistic"), x=X, y=labels), partial(newton.fit, X, labels)
    guises = {
        "Fortran order": (np.asfortranarray(X), y),
        "float32": (np.float32(X), np.float32(y)),
        "DataFrame": (pd.DataFrame(X), pd.Series(y)),
        "DataFrame of mixed types": (pd.DataFrame(X).astype({0: int}), pd.Series(y)),
        "mean of 10 deviations": sample(len(y), 20, offset=10),
        "correlation 0.9999": sample(len(y), 20, common=100),
    }
    for name, (table, target) in guises.items():
        yield name, ours(table, target), partial(cholesky(0).fit, table, target)


def variant_table() -> None:
    times = [(name, best(own), best(peer)) for name, own, peer in variants()]
    rows = [(name, shown(own), shown(peer), f"{peer / own:.2f}×") for name, own, peer in times]
    print_table(["200,000 × 20, one thread", "derivations", "scikit-learn, Cholesky", "Lead"], rows)


def memory_table() -> None:
    X, y = sample(10**6, 20, offset=10)
    peers, rows = libraries(X, y), []
    for name, work in {"derivations": ours(X, y), "Ridge": peers["Ridge"]}.items():
        tracemalloc.start()
        work()
        rows.append([name, f"{tracemalloc.get_traced_memory()[1] / 2**20:.1f} MiB"])
        tracemalloc.stop()
    print_table(["1,000,000 × 20", "Extra memory"], rows)


def digits_table() -> None:
    steps, rows = np.arange(2000), []
    y = np.sin(steps) + steps / 100
    for name, x in {"1.7e12": 1.7e12 + steps, "int64 nanoseconds": 17 * 10**17 + steps}.items():
        exact = solver("line")(x=[*map(Fraction, x.tolist())], y=[*map(Fraction, y)])["w"]
        slopes = [
            solver("line")(x=x, y=y)["w"],
            libraries(x[:, None], y)["numpy lstsq"]()[0][0],
            LinearRegression().fit(x[:, None], y).coef_[0],
            scipy.stats.linregress(x, y).slope,
        ]
        errors = [max(abs(slope / float(exact) - 1), 1e-16) for slope in slopes]
        rows.append([name, *(f"{max(0, -np.log10(error)):.1f}" for error in errors)])
    header = ["derivations", "numpy lstsq", "LinearRegression", "linregress"]
    print_table(["Digits of a slope on timestamps", *header], rows)


def main() -> None:
    kernels = {pool["architecture"] for pool in threadpool_info() if "architecture" in pool}
    print(f"BLAS kernel: {', '.join(sorted(kernels))}\n")
    speed_tables()
    with threadpool_limits(1):
        variant_table()
        memory_table()
        digits_table()


if __name__ == "__main__":
    main()
