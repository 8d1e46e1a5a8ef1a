"""Linear systems: quickly in float64 with an error estimate, or precisely with a rank."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import flint
import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from numeric.compiling.runtime import Array
from numeric.linear.estimates import Estimate, Exact, Objects, exact_product, rounded
from numeric.precision import working_precision

MANY = 16
PROBES = 32
LARGEST_EXACT = 12
BITS = 512
"""The precision for systems larger than `LARGEST_EXACT`, whose exact answers grow too long."""
SAFE_PIVOT = 1e-10


_identity = lru_cache(maxsize=1)(np.eye)


def _probes(size: int) -> Array:
    """A matrix P of few columns, with P Pᵀ near the identity."""
    return np.random.default_rng(0).choice([-(PROBES**-0.5), PROBES**-0.5], (size, PROBES))


@dataclass(slots=True)
class Solve:
    """A system that has been solved, and the way to solve it for another right side."""

    matrix: Estimate
    solve: Callable[[Array], Any]
    answer: Array


class FloatSolver:
    """Solves in float64, and carries the errors of both sides over to the answer.

    `error` is the squared relative error of the answers as a whole, in the units of their matrices.
    It is kept for systems of more than `MANY` unknowns.
    """

    size: int | None = None
    error: float | None = None
    last: Solve | None = None

    def __call__(self, matrix: Any, right: Any) -> Estimate:
        if type(matrix) is not Estimate:
            raise FloatingPointError  # A constant carries no error to warn of a singular matrix.
        right = Estimate.of(right)
        self.size = size = len(matrix.value)
        if right.value.ndim > 2:
            flat = self(matrix, Estimate(*(part.reshape(size, -1) for part in right)))
            return Estimate(*(part.reshape(right.value.shape) for part in flat))
        solve = _factored(matrix.value)
        x = solve(right.value)
        self.last = Solve(matrix, solve, x)
        residual = matrix.variance.dot(x * x) + right.variance
        if size > PROBES and x.ndim == 1:
            errors = solve(np.sqrt(residual)[:, None] * _probes(size))
            variance = np.vecdot(errors, errors)
        else:
            inverse = solve(_identity(size))
            variance = (inverse * inverse).dot(residual)
        if size > MANY:
            units = abs(matrix.value.diagonal())
            self.error = (self.error or 0.0) + float(np.max(units @ variance / (units @ (x * x))))
        return Estimate(x, variance)


def _factored(a: Array) -> Callable[[Array], Any]:
    """By Cholesky, whose accuracy no scaling changes, or else by LU at a unit diagonal."""
    factor, failed = lapack.dpotrf(a)
    if not failed and a.tobytes() == a.tobytes("F"):
        return lambda b: lapack.dpotrs(factor, b)[0]
    scale = abs(a.diagonal()) ** -0.5
    scaled = scale[:, None] * a * scale
    if not failed and abs(scaled - scaled.T).max() < 1e-15:
        return lambda b: lapack.dpotrs(factor, b)[0]
    factor, order, failed = lapack.dgetrf(scaled)
    if failed:
        raise ZeroDivisionError
    return lambda b: (lapack.dgetrs(factor, order, (b.T * scale).T)[0].T * scale).T


@dataclass
class PreciseSolver:
    """Solves in rationals. A singular system gets its least-squares answer of minimum norm.

    `ranks` collects (rank, size) for each system solved.
    """

    exact: bool
    ranks: list[tuple[int, int]] = field(default_factory=list)

    def __call__(self, matrix: Any, right: Any) -> Estimate:
        (a, variance), (b, _) = Exact.of(matrix), Exact.of(right)
        columns = b.reshape(len(a), -1)
        if all(a.diagonal() <= 0):
            a, columns = -a, -columns
        x = self.semidefinite(a, variance.diagonal(), columns)
        if x is None:
            normal = exact_product(a.T, a)
            x = self.semidefinite(normal, 0 * normal[0], exact_product(a.T, columns))
        return Exact.of(np.reshape(np.asarray(x), b.shape))

    def semidefinite(self, a: Objects, variance: Objects, b: Objects) -> Objects | None:
        """None unless the matrix is symmetric and positive semidefinite, up to its noise.

        Each round takes the columns that float64 can tell apart, and leaves the rest to the next,
        as a precise Schur complement. A column whose remainder is within the noise is dependent.
        """
        if any(a.diagonal() < 0):
            return None
        unit = _units(a.diagonal())
        scaled = a * unit * unit[:, None]
        asymmetry = abs(rounded(scaled - scaled.T)).max()
        if asymmetry > SAFE_PIVOT:
            return None
        noise = np.sqrt(rounded(variance * unit**4)) + asymmetry + 2.0**-BITS * 2.0**100
        basis, rest = np.arange(0), np.arange(len(a))
        spans, remainder, floor = scaled[basis], rounded(scaled), noise
        while len(alive := np.flatnonzero(remainder.diagonal() > floor)):
            chosen = alive[_pivots(remainder[np.ix_(alive, alive)], floor[alive])]
            basis, rest = np.append(basis, rest[chosen]), np.delete(rest, chosen)
            if not len(rest):
                self.ranks.append((len(a), len(a)))
                return np.asarray(self.regular(scaled, unit[:, None] * b) * unit[:, None])
            spans = self.regular(scaled[np.ix_(basis, basis)], scaled[np.ix_(basis, rest)])
            explained = exact_product(scaled[np.ix_(rest, basis)], spans)
            remainder = rounded(scaled[np.ix_(rest, rest)] - explained)
            floor = noise[rest] + noise[basis] @ rounded(spans) ** 2
        if np.any(abs(remainder) > 4 * np.outer(np.sqrt(floor), np.sqrt(floor))):
            return None
        self.ranks.append((len(basis), len(a)))
        if not len(basis):
            return np.asarray(0 * b)
        rows = 0 * a[basis]
        rows[np.arange(len(basis)), basis] += 1
        rows[:, rest] = unit[basis, None] * spans / unit[rest]
        # The matrix is rowsᵀ · core · rows, so its pseudo-inverse is rows⁺ · core⁻¹ · rows⁺ᵀ.
        overlap, core = exact_product(rows, rows.T), a[np.ix_(basis, basis)]
        inner = self.regular(core, self.regular(overlap, exact_product(rows, b)))
        return exact_product(rows.T, self.regular(overlap, inner))

    def regular(self, a: Objects, b: Objects) -> Objects:
        left, right = flint.fmpq_mat(a.tolist()), flint.fmpq_mat(b.tolist())
        if self.exact or len(a) <= LARGEST_EXACT:
            entries = left.solve(right).entries()
        else:
            with working_precision(BITS):
                balls = flint.arb_mat(left).solve(flint.arb_mat(right), algorithm="approx")
                pairs = [ball.mid().man_exp() for ball in balls.entries()]
            entries = [mantissa * flint.fmpq(2) ** exponent for mantissa, exponent in pairs]
        return np.array(entries, dtype=object).reshape(b.shape)


def _units(diagonal: Objects) -> Objects:
    """The powers of two that scale a diagonal to about 1."""
    bits = [number.p.bit_length() - number.q.bit_length() for number in diagonal]
    return np.array([flint.fmpq(2) ** (-count // 2) for count in bits], dtype=object)


def _pivots(matrix: Array, noise: Array) -> NDArray[np.intp]:
    """One or more columns that are safely independent."""
    scale = (matrix.diagonal() + noise / SAFE_PIVOT) ** -0.5
    _, order, rank, _ = lapack.dpstrf(scale[:, None] * matrix * scale, tol=SAFE_PIVOT)
    return np.asarray(order[: max(rank, 1)] - 1, dtype=np.intp)
