"""Solvers beside the fastest library on the kinds of data that people have, on one thread.

Times are CPU times, the best of several, taken in turn. An error is the largest of any
coefficient, against exact sums, as a share of the size that its column and the target give it.
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import scipy.linalg
import scipy.stats
import statsmodels.api as sm
from scipy.optimize import curve_fit
from sklearn import datasets
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor, Ridge
from solving import ROWS, Work, ours, shown, solver
from threadpoolctl import threadpool_limits
from timing import print_table

from derivations import derive

CURVES = {
    "a e^{-k x_i} + c": (
        lambda x, a, k, c: a * np.exp(-k * x) + c,
        {"a": (2.5, 1), "k": (1.3, 1), "c": (0.5, 0)},
    ),
    r"a e^{-(x_i - m)^2 / (2 s^2)} + c": (
        lambda x, a, m, s, c: a * np.exp(-((x - m) ** 2) / (2 * s**2)) + c,
        {"a": (3, 2), "m": (2, 1.7), "s": (0.4, 0.6), "c": (1, 0)},
    ),
    r"\frac{a}{1 + e^{-k (x_i - m)}}": (
        lambda x, a, k, m: a / (1 + np.exp(-k * (x - m))),
        {"a": (5, 4), "k": (3, 1), "m": (2, 1.5)},
    ),
    r"a e^{-k x_i} \cos(f x_i + p) + c": (
        lambda x, a, k, f, p, c: a * np.exp(-k * x) * np.cos(f * x + p) + c,
        {"a": (3, 2), "k": (0.5, 0.3), "f": (6, 5.8), "p": (0.4, 0), "c": (1, 0.5)},
    ),
}


def in_turn(works: dict[str, Work], rounds: int) -> dict[str, float]:
    times = dict.fromkeys(works, np.inf)
    for _ in range(rounds):
        for name, work in works.items():
            # A contender that is far behind is not run again.
            if times[name] == np.inf or times[name] < 3 * sorted(times.values())[1]:
                for _ in range(1 + 2 * (times[name] < 0.01)):
                    start = time.process_time()
                    work()
                    times[name] = min(times[name], time.process_time() - start)
    return times


def lead(own: Work, peers: dict[str, Work], rounds: int) -> list[str]:
    times = in_turn({"": own, **peers}, rounds)
    fastest = min(peers, key=times.__getitem__)
    return [
        shown(times[""]),
        f"{shown(times[fastest])} ({fastest})",
        f"{times[fastest] / times['']:.1f}×",
    ]


def kinds(rows: int, width: int) -> Iterator[tuple[str, Any, Any]]:
    random = np.random.default_rng(0)
    X, slopes = random.normal(size=(rows, width)), random.normal(size=width)
    noise, common = random.normal(size=rows), random.normal(size=(rows, 1))
    yield "independent", X, X @ slopes + 3 + noise
    Z, y = scipy.stats.zscore(X), scipy.stats.zscore(X @ slopes + noise)
    yield "standardised", Z, y
    yield "positive, intercept 0", (Z := np.exp(X / 2)), Z @ slopes + noise
    Z = X.copy()
    Z[:, width // 2 :] = random.integers(width, size=(rows, 1)) == np.arange(width // 2, width)
    if width == 1:
        Z = (X > 0) * 1.0
    yield "dummies", Z, Z @ slopes + 3 + noise
    if width > 1:
        yield "a coefficient of 0", X, X[:, 1:] @ slopes[1:] + 3 + noise
        for share in (0.7, 0.99):
            Z = (1 - share) ** 0.5 * X + share**0.5 * common
            yield f"correlated {share}", Z, Z @ slopes + 3 + noise


def real_tables(rows: int) -> Iterator[tuple[str, Any, Any]]:
    """Rows drawn from the tables that come with the libraries."""
    tables = {
        "diabetes": datasets.load_diabetes(return_X_y=True, scaled=False),
        "wine": datasets.load_wine(return_X_y=True),
        "breast cancer": datasets.load_breast_cancer(return_X_y=True),
    }
    macro, star = sm.datasets.macrodata.load().data, sm.datasets.star98.load()
    tables["macrodata"] = macro.drop(columns=["unemp", "realint"]), macro["unemp"]
    tables["star98"] = star.exog, star.endog.iloc[:, 0]
    for name, (X, y) in tables.items():
        chosen = np.random.default_rng(0).integers(len(y), size=rows)
        yield name, np.asarray(X, float)[chosen], np.asarray(y, float)[chosen]


def regressions(X: Any, y: Any) -> dict[str, Callable[[], Any]]:
    """Each gives the slopes and then the intercept."""

    def fitted(model: Any) -> Any:
        return np.append(model.fit(X, y).coef_, model.intercept_)

    def design() -> Any:
        return np.column_stack([X, np.ones(len(X))])

    peers = {
        "Ridge": partial(fitted, Ridge(0, solver="cholesky")),
        "LinearRegression": partial(fitted, LinearRegression()),
        "lstsq": lambda: scipy.linalg.lstsq(design(), y, lapack_driver="gelsy")[0],
    }
    if X.shape[1] == 1:
        peers["linregress"] = lambda: np.array(scipy.stats.linregress(X[:, 0], y)[:2])
    return peers


def linear_row(name: str, X: Any, y: Any) -> list[str]:
    own, peers, formulas = ours(X, y), regressions(X, y), solver("plane").formulas
    exact = np.hstack([*formulas.from_statistics(formulas.statistics(X=X, y=y)).values()])
    sizes = y.std() / X.std(axis=0)
    sizes = np.append(sizes, np.hypot(y.mean(), y.std()) + sizes @ abs(X.mean(axis=0)))
    answers = [np.hstack([*own().values()]), *(peer() for peer in peers.values())]
    errors = [np.max(abs(answer - exact) / sizes) for answer in answers]
    quick = {name: peers[name] for name in ("Ridge", "linregress") if name in peers}
    timed = lead(own, quick if len(y) > 10**5 else peers, 4 if len(y) > 10**5 else 8)
    return [
        name,
        f"{len(y):,} × {X.shape[1]}",
        *timed,
        f"{errors[0]:.0e}",
        f"{min(errors[1:]):.0e}",
    ]


def linear_table(rows: int, widths: tuple[int, ...]) -> None:
    found = [linear_row(*kind) for width in widths for kind in kinds(rows, width)]
    found += [linear_row(*table) for table in real_tables(rows)]
    header = ["Data", "Size", "derivations", "Fastest library", "Lead", "Error", "Best library's"]
    print_table(header, found)


def likelihood_table() -> None:
    """A library's tolerance is the loosest that gives the digits. Ours are about 11."""
    z = "w^T x_i + b"
    poisson = derive(rf"\sum_{{i=1}}^n (e^{{{z}}} - y_i ({z}))", ["w", "b"], ROWS).solver()
    models = {
        "logistic": (solver("logistic"), partial(LogisticRegression, C=np.inf)),
        "Poisson": (poisson, partial(PoissonRegressor, alpha=0)),
    }
    rows, random = [], np.random.default_rng(1)
    for kind, X, _ in kinds(10**5, 20):
        if kind not in ("standardised", "dummies", "correlated 0.7"):
            continue
        score = scipy.stats.zscore(X @ random.normal(size=20))
        for name, (own, library) in models.items():
            is_count = name == "Poisson"
            y = (
                random.poisson(np.exp(score / 2 + 1))
                if is_count
                else score > random.logistic(size=10**5)
            )
            y = y * 1.0
            best = np.hstack([*own(x=X, y=y).values()])
            fits = [
                library(solver=method, tol=tolerance, max_iter=1000).fit(X, y)
                for method in ("newton-cholesky", "lbfgs")
                for tolerance in (1e-12, 1e-10, 1e-8, 1e-6)
            ]
            errors = [abs(np.append(fit.coef_, fit.intercept_) - best).max() for fit in fits]
            for digits in (10, 7):
                peers = {
                    fit.solver: partial(fit.fit, X, y)
                    for fit, error in zip(fits, errors, strict=True)
                    if error < 10**-digits * abs(best).max()
                }
                rows.append([name, kind, digits, *lead(partial(own, x=X, y=y), peers, 4)])
    print_table(["100,000 × 20", "Data", "Digits", "derivations", "scikit-learn", "Lead"], rows)


def curve_table() -> None:
    rows, x = [], np.linspace(0, 4, 10**5)
    for latex, (curve, values) in CURVES.items():
        truth, start = zip(*values.values(), strict=True)
        y = curve(x, *truth) + 0.2 * np.random.default_rng(0).normal(size=len(x))
        fitter = derive(rf"\sum_i (y_i - ({latex}))^2", list(values), brief=True).solver()
        own = partial(fitter, x=x, y=y, start=dict(zip(values, start, strict=True)))
        peer = partial(curve_fit, curve, x, y, start)
        assert np.allclose([*own().values()], peer()[0], rtol=1e-4)
        rows.append([f"`{latex}`", *lead(own, {"curve_fit": peer}, 7)])
    print_table(["100,000 rows, from the same start", "derivations", "SciPy", "Lead"], rows)


TABLES = {
    "small": partial(linear_table, 30_000, (10, 30)),
    "large": partial(linear_table, 10**6, (1, 10, 30)),
    "likelihoods": likelihood_table,
    "curves": curve_table,
}


def main(names: tuple[str, ...] = ()) -> None:
    with threadpool_limits(1):
        for name in names or TABLES:
            TABLES[name]()


if __name__ == "__main__":
    main(tuple(sys.argv[1:]))
