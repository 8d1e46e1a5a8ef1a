"""Standard errors: from the curvature or the Jacobian where those serve, or by refitting."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain, islice
from typing import Any

import numpy as np
import sympy as sp
from sympy.matrices.expressions import DiagMatrix

from derivations.fitting.model import PENALTY, WEIGHTS, Array, Data, Model, Point
from numeric import DataError, Formulas, NumericError, RankWarning, Solution, Solver

JACKKNIFE_GROUPS = 20


@dataclass(frozen=True)
class Uncertainty:
    """`errors` follow the unknowns' order; `basis` says how they were found, or why none were.

    Least squares also gives the sum of squared residuals, without the cancellation that
    subtracting rounded predictions would bring.
    """

    errors: Array | None
    basis: str
    squares: float | None = None
    residual_sd: float | None = None
    freedom: float | None = None
    """The degrees of freedom of Student's t, or None for the normal law."""


def streamed(formulas: Formulas, chunks: Iterable[Mapping[str, Any]], **numbers: Any) -> Solution:
    """The formulas over all rows, which need not be in memory together."""
    chunks = iter(chunks)
    first = list(islice(chunks, 2))
    with warnings.catch_warnings(action="ignore", category=RankWarning):
        if len(first) == 1:
            return formulas(**first[0], **numbers)
        total: Any = sum(formulas.statistics(**chunk) for chunk in chain(first, chunks))
        return formulas.from_statistics(total, **numbers)


def solve_with_curvature(model: Model, chunks: Iterable[Data]) -> Solution:
    """Least squares and all that its errors need, from one pass over the rows."""
    formulas = _with_curvature(model.solver, model.options.intercept)
    rows = ({k: v for k, v in model.inputs(data).items() if k != PENALTY} for data in chunks)
    return streamed(formulas, rows, lambda_=_penalty(model))


def curvature_at(model: Model, point: Point, chunks: Iterable[Data]) -> Solution | None:
    """What `from_curvature` needs, or None if it overflows."""
    is_logistic = not model.is_least_squares

    def inputs(data: Data) -> dict[str, Any]:
        weights = data.weights
        if is_logistic:
            chance = model.predict(point, data)
            weights = chance * (1 - chance) * (1 if weights is None else weights)
        rows = {"X": model.design(data.features), "y": data.target}
        return rows if weights is None else rows | {"a": weights}

    formulas = _curvature(model.options.intercept, is_logistic or WEIGHTS in model.solver.inputs)
    numbers = {**point, "w": np.ravel(point["w"]), PENALTY: _penalty(model)}
    try:
        return streamed(formulas, map(inputs, chunks), **numbers)
    except DataError:
        return None


def from_curvature(model: Model, found: Point | None, count: int) -> Uncertainty:
    """s² H⁻¹ G H⁻¹, for G = Zᵀ diag(a) Z and H = G + λP, where P picks the penalised unknowns.

    Without a penalty that is the usual s² G⁻¹. Logistic regression has p(1 − p) in a, and s = 1.
    """
    if found is None:
        return Uncertainty(None, "they lie outside the range of float64")
    penalty = _penalty(model)
    squares = max(float(found["squares"]), 0.0) if model.is_least_squares else None
    if getattr(found, "deficient", False):
        return Uncertainty(None, "the rank is deficient", squares)
    inverse = np.atleast_2d(found["inverse"])
    is_penalised = np.arange(len(inverse)) < len(inverse) - model.options.intercept
    shrinkage = penalty * inverse * is_penalised
    variances = np.maximum(np.diag(inverse) - np.einsum("ij,ji->i", shrinkage, inverse), 0)
    if squares is None:
        return Uncertainty(np.sqrt(variances), "from the curvature of the likelihood")
    freedom = count - len(inverse) + float(np.einsum("ij,ji->", shrinkage, shrinkage))
    if freedom <= 0:
        return Uncertainty(None, "there are no more rows than unknowns", squares)
    spread = float(np.sqrt(squares / freedom))
    basis = f"on {freedom:,.{1 if penalty else 0}f} degree{'s' * (freedom != 1)} of freedom"
    return Uncertainty(spread * np.sqrt(variances), basis, squares, spread, freedom)


def _penalty(model: Model) -> float:
    """The logistic loss is a log-likelihood, while the squared loss is twice one."""
    return (model.options.ridge or 0) * (1 if model.is_least_squares else 2)


@lru_cache(maxsize=8)
def _with_curvature(solver: Solver, intercept: bool) -> Formulas:
    extra = _curvature(intercept, WEIGHTS in solver.inputs).formulas
    return Formulas({**(solver.solution or {}), **extra})


@cache
def _curvature(intercept: bool, weighted: bool) -> Formulas:
    n, d, b, penalty, squares = sp.symbols("n d b lambda_ squares")
    X, w = sp.MatrixSymbol("X", n, d), sp.MatrixSymbol("w", d, 1)
    y, a, ones = sp.MatrixSymbol("y", n, 1), sp.MatrixSymbol("a", n, 1), sp.OneMatrix(n, 1)
    Z, P, miss = X, sp.Identity(d), X * w - y
    if intercept:
        Z, P = sp.BlockMatrix([[X, ones]]), sp.BlockMatrix([[P, sp.ZeroMatrix(d, 1)]])
        miss += b * ones
    weights = [DiagMatrix(a)] * weighted
    curvature = sp.MatAdd(
        sp.MatMul(sp.Transpose(Z), *weights, Z), sp.MatMul(penalty, sp.Transpose(P), P)
    )
    return Formulas(
        {
            squares: sp.Trace(sp.MatMul(sp.Transpose(miss), *weights, miss)),
            sp.MatrixSymbol("inverse", Z.cols, Z.cols): sp.Inverse(curvature),
        }
    )


def from_jacobian(model: Model, point: Point, chunks: Iterable[Data]) -> Uncertainty | None:
    """s²(JᵀJ)⁻¹ for a loss that is a sum of squared residuals, one to a row. Else None."""
    size, count = len(model.flat(point)), 0
    triangle = np.zeros((size + 1, size + 1))
    for data in chunks:
        if (found := model.solver.linearised(point, model.inputs(data))) is None:
            return None
        rows = np.column_stack(found[::-1])
        count += int(rows.any(axis=1).sum())
        triangle = np.asarray(np.linalg.qr(np.vstack([triangle, rows]), mode="r"))
    if (freedom := count - size) <= 0:
        return Uncertainty(None, "there are no more rows than unknowns")
    if not (np.isfinite(triangle).all() and triangle.diagonal()[:-1].all()):
        return Uncertainty(None, "the rank is deficient")
    spread = float(np.linalg.norm(triangle[:, -1]) / np.sqrt(freedom))
    errors = spread * np.hypot.reduce(np.linalg.inv(triangle[:-1, :-1]), axis=1, initial=0)
    basis = f"from the Jacobian, on {freedom:,} degree{'s' * (freedom != 1)} of freedom"
    return Uncertainty(errors, basis, None, spread, freedom)


def by_jackknife(model: Model, point: Point, sample: Data, count: int) -> Uncertainty:
    """The spread of the fits that each leave out one group of `sample`, scaled to `count` rows."""
    assert sample.target is not None
    size = len(sample.target)
    groups = min(size, JACKKNIFE_GROUPS)
    group_of_row = np.random.default_rng(0).permutation(size) % groups
    try:
        fits = [
            model.flat(model.minimum(_rows(sample, group_of_row != group), point))
            for group in range(groups)
        ]
    except NumericError:
        return Uncertainty(None, "the fit fails when some rows are left out")
    variances = (groups - 1) * np.var(fits, axis=0) * size / count
    return Uncertainty(
        np.sqrt(variances), f"by the jackknife, in {groups} groups", freedom=groups - 1
    )


def _rows(data: Data, kept: Array) -> Data:
    def of(part: Any) -> Any:
        return None if part is None else part[kept]

    named = {name: of(column) for name, column in data.named.items()}
    return Data(of(data.features), of(data.target), of(data.weights), named)
