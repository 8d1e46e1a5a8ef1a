"""The lowest of several minima: searches from many starts, and tests of what they find."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import cycle, islice
from typing import TYPE_CHECKING, Any

import numpy as np

from numeric.compiling.runtime import Array
from numeric.iterating.local import downhill
from numeric.iterating.newton import Curvature, Found
from numeric.iterating.objective import Objective
from numeric.iterating.starts import Score, Starts

if TYPE_CHECKING:
    from numeric.iterating.curves import Curve

TIE = 1e-9


def score_of(objective: Objective) -> Score:
    return lambda point: loss if (loss := objective.loss(point)) < np.inf else np.inf


class Hunt:
    """Searches of one objective from several starts."""

    def __init__(self, objective: Objective) -> None:
        self.objective, self.model = objective, objective.model
        self.curve: Curve | None = None
        if self.model.squares:
            from numeric.iterating import curves

            self.curve = curves.curve_of(objective)

    def stiffness(self, point: Array) -> Array:
        """How sharply the loss bends along each unknown, as if on all the rows."""
        objective = self.objective
        if not self.curve:
            return abs(objective.hessian(point).diagonal())
        # Residuals of any other form have the batch's scale in them already.
        is_unscaled = self.curve.squares.is_row_by_row
        share = objective.all_rows / objective.rows if objective.all_rows and is_unscaled else 1
        return np.asarray(np.sum(self.curve.slopes(point)[1] ** 2, axis=1) * share)

    def finish(self, near: Array, expected: Array) -> tuple[Found, bool]:
        """The minimum by that of a sample, and whether it is as stiff as was `expected` there.

        If it is not, the sample has fitted its own noise, or has missed a narrow peak.
        """
        found, stiffness = None, None
        if self.curve and not (self.model.givens or self.model.is_bounded):
            found, stiffness = self.curve.polished(near) or (None, None)
        if found is None or stiffness is None:
            stiffness = self.stiffness((found := self.search(near)).point)
        return found, bool(np.all((stiffness <= 3 * expected) & (expected <= 3 * stiffness)))

    def search(self, start: Array, plainly: bool = False, briefly: bool = False) -> Found:
        objective, curve = self.objective, self.curve
        if not curve:
            return downhill(objective, start)
        found = curve.plain(start) if plainly else curve.by_projection(start, briefly)
        is_constrained = self.model.is_bounded or self.model.constraints
        if is_constrained and (found.outcome != "converged" or objective.broken(found.point)):
            starts = (found.point, start if plainly else curve.projected(start)[0])
            ends = [downhill(objective, np.clip(point, *objective.limits)) for point in starts]
            ends = [replace(end, loss=curve.loss(end.point)) for end in ends if end.loss < np.inf]
            return self.best(ends)[0] if ends else Found(start, np.inf, "infeasible")
        return found

    def lowest(self, start: Mapping[str, Any]) -> tuple[Found, int | None]:
        objective, curve = self.objective, self.curve
        linear = dict.fromkeys(curve.squares.linear if curve else (), 0)
        fixed = linear | dict(start)
        count = None
        if fixed.keys() == objective.shapes.keys():
            point = objective.flat(fixed)
            ends = [self.search(point, plainly=start.keys() == fixed.keys())]
            if linear and start.keys() == fixed.keys() and not self.is_sound(ends[0]):
                ends.append(self.search(point))
            found = self.best(ends)[0]
        else:
            found, count = self.best(self.searches(Starts(objective, fixed)))
            found = self.without_idle_signs(found)
        if found.outcome == "converged":
            found = self.off_saddles(found)
        if found.outcome == "converged" and self.is_plateau(found):
            found = replace(found, outcome="unsettled")
        return found, count

    def is_sound(self, found: Found) -> bool:
        return found.outcome == "converged" and not found.flat

    def searches(self, starts: Starts) -> list[Found]:
        """Until enough of them agree. Curves are cheap to search, and have the most minima."""
        curve, moving = self.curve, min(len(starts.places), 6)
        score = curve.score if curve else score_of(self.objective)
        least, most = (6 + 4 * moving, 24 + 6 * moving) if curve else (4 + 2 * moving, 20)
        parts = [p for p in (curve.squares.components if curve else ()) if starts.places.keys() & p]
        if len(parts) > 1:
            least, most = 5, 12
        if self.objective.size > 50:
            least, most = 3, 5
        ends: list[Found] = []
        for start in islice(starts.promising(score), most):
            end = self.search(start, briefly=True)
            ends.append(self.rebuilt(end, starts, parts, score) if len(parts) > 1 else end)
            best, count = self.best(ends, choose=False)
            if best.outcome == "diverged" or (count >= 3 and len(ends) >= least):
                break
        if curve and best.outcome == "stalled" and best.loss < np.inf:
            ends.append(self.search(best.point))
        return ends

    def rebuilt(
        self, found: Found, starts: Starts, parts: list[tuple[str, ...]], score: Score
    ) -> Found:
        """One component after another is placed anew, until none finds a better place."""
        failures = 0
        for part in islice(cycle(parts), 5 * len(parts)):
            start = min((starts.drawn(found.point, part) for _ in range(40)), key=score)
            end = self.search(start, briefly=True)
            if end.loss < found.loss * (1 - 1e-3) - self.margin(end):
                found, failures = end, 0
            elif (failures := failures + 1) == len(parts):
                break
        return found

    def best(self, ends: Iterable[Found], choose: bool = True) -> tuple[Found, int]:
        """The lowest, and the number as low. A search that did not converge wins no tie."""
        ends = sorted(ends, key=lambda end: np.nan_to_num(end.loss, nan=np.inf, posinf=np.inf))
        level = ends[0].loss + (self.margin(ends[0]) if ends[1:] else 0)
        tied = [end for end in ends if end.loss <= level and end.outcome == "converged"]
        if not tied:
            return ends[0], 0
        return (min(tied, key=self.oddness) if choose and tied[1:] else tied[0]), len(tied)

    def margin(self, found: Found) -> float:
        noise = self.curve.noise(found.point) if self.curve and found.loss < np.inf else 1e-13
        return float(TIE * abs(found.loss) + noise * (noise + np.sqrt(abs(found.loss))))

    def oddness(self, found: Found) -> tuple[Any, ...]:
        """Of equal fits, the calm one between the rows (no alias), with the fewest minus signs."""
        objective, between = self.objective, 0.0
        if self.curve:
            loss = objective.between_rows().loss(found.point)
            between = float(f"{np.nan_to_num(loss, nan=np.inf):.2g}")
        negative = found.point < 0
        moving = negative & ~self.curve.is_linear if self.curve else negative
        return found.flat, between, moving.sum(), negative.sum(), np.linalg.norm(found.point)

    def without_idle_signs(self, found: Found) -> Found:
        """A width that is only ever squared is given as positive."""
        curve, level = self.curve, found.loss + self.margin(found)
        for place in np.flatnonzero(found.point < 0):
            point = found.point.copy()
            point[place] *= -1
            if curve and not curve.is_linear[place] and curve.score(point) <= level:
                point = curve.projected(point)[0]
            elif curve or not self.objective.loss(point) <= level:
                continue
            if not self.objective.broken(point):
                found = replace(found, point=point)
        return found

    def off_saddles(self, found: Found) -> Found:
        """A stationary point is left if a nearby one is lower."""
        model = self.model
        is_free = not (model.constraints or model.is_bounded)
        random = np.random.default_rng(0)
        for _ in range(4):
            if is_free and not model.smooth and self.bends_up(found):
                break
            point = found.point
            nudge = 1e-2 * random.normal(size=len(point)) * (abs(point) + 0.1 * (point == 0))
            ends = [self.search(point + way * nudge, plainly=True) for way in (1, -1)]
            lower = self.best(ends)[0]
            if not lower.loss < found.loss - self.margin(found):
                break
            found = lower
        return found

    def bends_up(self, found: Found) -> bool:
        hessian = (self.curve.whole_hessian if self.curve else self.objective.hessian)(found.point)
        return Curvature.of(hessian).is_definite

    def is_plateau(self, found: Found) -> bool:
        """Whether an unknown has lost an effect here that it has elsewhere."""
        objective, curve = self.objective, self.curve
        if curve and not found.flat:
            return False
        starts = Starts(objective, {})
        others = [starts.drawn() for _ in range(20)]
        if curve:
            return max(map(curve.rank, others)) > objective.size - found.flat
        sizes = starts.sizes[1].flat

        def is_idle(point: Array, place: Any) -> bool:
            step, loss = np.zeros(len(point)), objective.loss(point)
            step[place] = 0.1 * np.maximum(abs(point), sizes)[place]
            moved = [objective.loss(point + way * step) for way in (1, -1)]
            return bool(np.all(abs(np.subtract(moved, loss)) <= 1e-12 * abs(loss)))

        return any(
            is_idle(found.point, place) and not all(is_idle(point, place) for point in others)
            for place in starts.places.values()
        )
