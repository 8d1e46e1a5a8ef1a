"""A minimum under constraints: SciPy's SLSQP in well-scaled coordinates, then a test of its own.

SLSQP finds which constraints bind. Newton's method on those gives the remaining digits, and only
a point that meets the conditions of Karush, Kuhn and Tucker counts as a minimum.
"""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import qr
from scipy.optimize import minimize, nnls

from numeric.compiling.derivatives import is_affine
from numeric.compiling.runtime import Array
from numeric.errors import DataError
from numeric.iterating.newton import Curvature, Found
from numeric.iterating.objective import Objective, differences
from numeric.iterating.scaling import Unbounded, scale_at

ROUNDS = 8
BINDING, BALANCED = 1e-7, 1e-7
MOST_UNKNOWNS = 1000
FAR = 1e40


@dataclass(frozen=True)
class Walls:
    """All constraints and bounds as one vector, to be 0 where `is_equation` and else at least 0."""

    objective: Objective
    is_equation: NDArray[np.bool_]
    is_curved: NDArray[np.bool_]

    @classmethod
    def of(cls, objective: Objective, point: Array) -> "Walls":
        values, givens = objective.at(point), objective.model.constraints
        counts = [np.size(given.program(values)[0]) for given in givens]
        counts.append(int(np.isfinite(objective.limits).sum()))
        equations = [given.relation == "=" for given in givens]
        curved = [not is_affine(given.form, objective.model.unknowns) for given in givens]
        return cls(
            objective, *(np.repeat([*kinds, False], counts) for kinds in (equations, curved))
        )

    def values(self, point: Array) -> Array:
        (low, high), known = self.objective.limits, self.objective.at(point)
        parts = [np.ravel(given.program(known)[0]) for given in self.objective.model.constraints]
        gaps = (point - low)[np.isfinite(low)], (high - point)[np.isfinite(high)]
        return np.concatenate([*parts, *gaps])

    def terms(self, point: Array) -> Array:
        """The size of what cancels in each constraint. A bound is met exactly, and has none."""
        known = self.objective.at(point)
        parts = [np.ravel(given.terms(known)[0]) for given in self.objective.model.constraints]
        return np.concatenate([*parts, np.zeros(np.isfinite(self.objective.limits).sum())])

    def slopes(self, point: Array) -> Array:
        """A row for each constraint."""
        objective, programs = self.objective, self.objective.model.constraint_slopes
        if None in programs or objective.model.definite:
            return differences(self.values, point).T
        known, (low, high), unit = objective.at(point), objective.limits, np.eye(len(point))
        sizes = [place.stop - place.start for place in objective.places.values()]
        blocks = [
            np.vstack([np.reshape(b, (k, -1)) for b, k in zip(run(known), sizes, strict=True)]).T
            for run in filter(None, programs)
        ]
        return np.vstack([*blocks, unit[np.isfinite(low)], -unit[np.isfinite(high)]])

    def bend(self, point: Array, multipliers: Array) -> Array:
        """The Hessian of the Lagrangian."""
        hessian = self.objective.hessian(point)
        if multipliers[self.is_curved].any():
            hessian = hessian - differences(lambda at: multipliers @ self.slopes(at), point)
        return np.asarray(hessian + hessian.T) / 2


def constrained(objective: Objective, start: Array, sizes: Array) -> Found:
    """`sizes` are the units of those unknowns that the loss's curvature gives none."""
    if objective.size > MOST_UNKNOWNS:
        raise DataError(f"constraints can be kept for at most {MOST_UNKNOWNS:,} unknown numbers")
    point = np.clip(start, *objective.limits)
    walls = Walls.of(objective, point)
    multipliers = np.zeros(len(walls.is_equation))
    for _ in range(ROUNDS):
        if not np.isfinite(objective.loss(point) + walls.values(point).sum()):
            return Found(point, np.inf, "stalled")
        frame = _Frame(walls, point, multipliers, sizes)
        point = frame.slsqp()
        if not np.all(abs(point) < FAR * (abs(start) + sizes)):
            break
        is_convex = walls.is_curved.any() and objective.is_convex
        if is_convex and objective.broken(point) and not objective.broken(frame.origin):
            point = _last_inside(objective, frame.origin, point)
        point, multipliers, is_optimal = _Frame(walls, point, multipliers, sizes).settled()
        if is_optimal:
            return Found(point, objective.loss(point), "converged")
    loss, first = objective.loss(point), objective.loss(start)
    if loss < -1e12 * (abs(first) + 1):
        return Found(point, loss, "diverged")
    if objective.broken(point) or not np.isfinite(loss):
        return Found(point, np.inf, "infeasible")
    return Found(point, loss, "stalled")


def _last_inside(objective: Objective, inside: Array, outside: Array) -> Array:
    """SLSQP may overshoot a curved wall by any distance. On it, its multiplier can be found."""
    for _ in range(80):
        middle = (inside + outside) / 2
        inside, outside = (inside, middle) if objective.broken(middle) else (middle, outside)
    return inside


class _Frame:
    """Coordinates around `origin` in which the Lagrangian bends alike in every direction."""

    def __init__(self, walls: Walls, origin: Array, multipliers: Array, sizes: Array) -> None:
        self.walls, self.objective, self.origin = walls, walls.objective, origin
        gradient = np.nan_to_num(self.objective.gradient(origin), posinf=0, neginf=0)
        hessian = np.nan_to_num(walls.bend(origin, multipliers), posinf=0, neginf=0)
        sizes = np.maximum(sizes, abs(origin))
        bends = abs(hessian.diagonal())
        usual = np.max(abs(gradient) * sizes + bends * sizes**2) or 1.0
        is_straight = bends * sizes**2 <= 1e-30 * usual
        units = np.where(is_straight, usual / sizes**2, bends) ** -0.5
        basis, bent = np.diag(units), np.ix_(~is_straight, ~is_straight)
        self.measured: Array | None = None
        if not is_straight.all():
            own = Curvature.of(hessian[bent])
            values = np.where(abs(own.values) > 1e-14 * abs(own.values).max(), abs(own.values), 1)
            basis[bent] = own.units[:, None] * own.vectors / np.sqrt(values)
            if is_straight.any():
                basis = _sheared(basis, is_straight, walls.slopes(origin))
            elif abs(own.values).min() < 1e-11 and not multipliers[walls.is_curved].any():
                basis = self.measure(basis)
        # The unit of length is the way to the free minimum, or to the farthest broken constraint.
        gaps, lengths = walls.values(origin), np.linalg.norm(walls.slopes(origin) @ basis, axis=1)
        self.lengths = np.where(lengths > 0, lengths, 1)
        missed = np.where(walls.is_equation, abs(gaps), -gaps) / self.lengths
        self.reach = float(np.linalg.norm((origin / units)[~is_straight | is_straight.all()]))
        unit = max(np.linalg.norm(gradient @ basis), missed.max(initial=0), 1e-6 * self.reach) or 1
        self.basis, self.lengths, self.unit = basis * unit, self.lengths * unit, unit**2
        self.reach /= unit

    def measure(self, basis: Array) -> Array:
        """A basis from differences of the gradient, which see what a Hessian rounds away."""
        loss = self.objective.loss(self.origin)
        scale = scale_at(Unbounded(self.objective, keeps_bounds=False), self.origin, loss, False)
        flat = scale.flat / np.linalg.norm(scale.flat / scale.units[:, None], axis=0)
        if not np.isfinite(scale.basis).all() or self.objective.model.has_domain:
            return basis
        self.measured = np.diag([1.0] * scale.basis.shape[1] + [0.0] * flat.shape[1])
        return np.hstack([scale.basis, flat])

    def bend(self, point: Array, multipliers: Array) -> Array:
        if self.measured is not None and not multipliers[self.walls.is_curved].any():
            return self.measured
        bend = self.walls.bend(point, multipliers * self.unit / self.lengths)
        return np.asarray(self.basis.T @ bend @ self.basis / self.unit)

    def point(self, z: Array) -> Array:
        return np.asarray(np.clip(self.origin + self.basis @ z, *self.objective.limits))

    def gaps(self, point: Array) -> Array:
        return np.nan_to_num(self.walls.values(point) / self.lengths, nan=-FAR)

    def normals(self, point: Array) -> Array:
        return np.nan_to_num(self.walls.slopes(point) @ self.basis / self.lengths[:, None])

    def slope(self, point: Array) -> Array:
        return np.asarray(self.objective.gradient(point) @ self.basis / self.unit)

    def slsqp(self) -> Array:
        level, equal = self.objective.loss(self.origin), self.walls.is_equation

        def loss(z: Array) -> float:
            point = self.origin + self.basis @ z
            for place in (point, self.point(z)):
                if np.isfinite(value := (self.objective.loss(place) - level) / self.unit):
                    return float(value)
            return FAR

        def slope(z: Array) -> Array:
            found = self.slope(self.origin + self.basis @ z)
            return found if np.isfinite(found).all() else np.nan_to_num(self.slope(self.point(z)))

        groups = {
            "eq": _independent(self.normals(self.origin), equal),
            "ineq": np.flatnonzero(~equal),
        }
        constraints = [
            {
                "type": kind,
                "fun": lambda z, rows=rows: self.gaps(self.origin + self.basis @ z)[rows],
                "jac": lambda z, rows=rows: self.normals(self.origin + self.basis @ z)[rows],
            }
            for kind, rows in groups.items()
            if len(rows)
        ]
        with warnings.catch_warnings(action="ignore"):
            found = minimize(
                loss,
                np.zeros(len(self.origin)),
                jac=slope,
                method="SLSQP",
                constraints=constraints,
                options={"ftol": 1e-14, "maxiter": 100},
            )
        return self.point(found.x) if np.isfinite(found.x).all() else self.origin

    def settled(self) -> tuple[Array, Array, bool]:
        """The point after Newton's steps, its multipliers, and whether they prove it stationary."""
        point, (low, high) = self.origin, self.objective.limits
        multipliers = self.balance(point, BINDING)[0]
        held = _independent(self.normals(point), self.walls.is_equation | (multipliers > 0))
        bounded = np.concatenate([np.flatnonzero(np.isfinite(ends)) for ends in (low, high)])
        ends = np.concatenate([low[np.isfinite(low)], high[np.isfinite(high)]])
        for _ in range(4):
            normals = self.normals(point)[held]
            system = np.block(
                [
                    [self.bend(point, multipliers), -normals.T],
                    [normals, np.zeros((len(held), len(held)))],
                ]
            )
            right = -np.concatenate([self.slope(point), self.gaps(point)[held]])
            if not np.isfinite(system.sum() + right.sum()):
                break
            step, multipliers[held] = np.split(np.linalg.lstsq(system, right)[0], [len(point)])
            point = np.clip(point + self.basis @ step, low, high)
            if np.linalg.norm(step) < 1e-14:
                break
        for candidate in (point, self.origin.copy()):
            near = np.where(np.isin(np.arange(len(self.lengths)), held), BINDING, 1e-12)
            on_bound = (self.gaps(candidate) < near)[len(near) - len(ends) :]
            candidate[bounded[on_bound]] = ends[on_bound]
            slack = 1e-12 * self.walls.terms(candidate) / self.lengths
            slack = np.where(slack > 1e-24, slack, 1e-14)
            multipliers, imbalance = self.balance(candidate, 100 * slack)
            gaps = self.gaps(candidate)
            is_met = np.all(np.where(self.walls.is_equation, abs(gaps), -gaps) <= slack)
            if is_met and imbalance <= BALANCED + 1e-13 * self.reach:
                return candidate, multipliers * self.unit / self.lengths, True
        return self.origin, multipliers * self.unit / self.lengths, False

    def balance(self, point: Array, slack: Array | float) -> tuple[Array, float]:
        """The multipliers of the right signs that best cancel the slope, and what is left of it."""
        equal, slope = self.walls.is_equation, self.slope(point)
        normals, multipliers = self.normals(point), np.zeros(len(equal))
        binding = equal | (self.gaps(point) <= slack)
        if not np.isfinite(slope).all():
            return multipliers, np.inf
        if not binding.any():
            return multipliers, float(np.linalg.norm(slope))
        pushes = np.vstack([normals[binding], -normals[equal]]).T
        shares, left = nnls(pushes, slope, maxiter=100 * pushes.shape[1])
        multipliers[binding] = shares[: binding.sum()]
        multipliers[equal] -= shares[binding.sum() :]
        return multipliers, float(left)


def _sheared(basis: Array, is_straight: NDArray[np.bool_], slopes: Array) -> Array:
    """An unknown that the loss does not bend, such as an offset, takes up what it can of the
    constraints' slopes, and gets their scale. That centres the features of a margin."""
    normals, basis = np.nan_to_num(slopes @ basis), basis.copy()
    straight, bent = normals[:, is_straight], normals[:, ~is_straight]
    shares = np.linalg.lstsq(straight, bent)[0]
    basis[:, ~is_straight] -= basis[:, is_straight] @ shares
    usual, own = (
        np.median(np.linalg.norm(bent - straight @ shares, axis=0)),
        np.linalg.norm(straight, axis=0),
    )
    basis[:, is_straight] *= np.where(usual * own > 0, usual / own, 1)
    return basis


def _independent(normals: Array, among: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Rows that span those chosen. A symmetric equation, for one, states most entries twice."""
    rows = np.flatnonzero(among)
    if not len(rows):
        return rows
    triangle, order = qr(normals[rows].T, mode="r", pivoting=True)
    sizes = abs(triangle.diagonal())
    return np.sort(rows[order[: np.count_nonzero(sizes > 1e-10 * sizes[0])]])
