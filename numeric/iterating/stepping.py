"""Stepping downhill with no step size given: by steepest descent, or by BFGS.

This is slower than Newton's method, but copes with a singular Hessian, and tells a flat direction
from a loss that has no minimum.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from numeric.compiling.runtime import Array
from numeric.iterating.scaling import Place, Scale, Unbounded, scale_at

PRECISION = 1e-13
"""A step is negligible at this share of the one that would double the loss."""
ROUNDING = 1e-14
SHORT = 1e-5
PATIENCE = 4
STEPS_PER_SCALE = {False: 20, True: 300}
UNBOUNDED = "the loss falls without bound"
NO_MINIMUM = (
    "the loss has no single best point: it is no worse where the unknowns grow or near a bound, "
    "as with classes that a plane separates"
)


@dataclass
class Search:
    """Iterate over it for the places visited. `outcome` then says how it ended."""

    problem: Unbounded
    start: Place
    quasi_newton: bool
    outcome: str = "stopped"
    message: str = "the steps ran out"
    flat: Array = field(default_factory=lambda: np.empty((0, 0)))

    def __iter__(self) -> Iterator[Place]:
        place = first = self.start
        recent, sampled = [place], True
        scales: list[Scale] = []
        yield place
        while True:
            before = place
            scale = scale_at(self.problem, place.free, place.loss, sampled)
            self.flat, scales = scale.flat, [*scales[:1], scale]
            steps = self.steps(place, scale, 1e-32 * abs(first.loss))
            for place in islice(steps, STEPS_PER_SCALE[self.quasi_newton]):
                recent = [*recent[-3:], place]
                yield place
                if place.loss < -1e100 * max(1, abs(first.loss)):
                    self.outcome, self.message = "diverged", UNBOUNDED
                    return
            gain = before.loss - place.loss
            if gain > ROUNDING * abs(place.loss) + 1e-32 * abs(first.loss):
                continue
            if not (sampled and scale.flat.size and self.slopes_along(place, scale)):
                break
            sampled = False
        if self.runs_away(place, place.free - recent[0].free) or _has_flattened(
            (first, scales[0]), (place, scale)
        ):
            self.message = NO_MINIMUM
        elif self.slopes_along(place, scale):
            self.outcome, self.message = "diverged", UNBOUNDED
        else:
            self.outcome, self.message = "converged", "no step lowers the loss any further"

    def steps(self, place: Place, scale: Scale, least_gain: float) -> Iterator[Place]:
        """Ends when the steps are negligible, or rounding keeps them from shrinking."""
        inverse = np.eye(scale.basis.shape[1])
        smallest, idle = np.inf, 0
        while idle < PATIENCE:
            slope = scale.basis.T @ place.gradient
            step = -inverse @ slope
            size = float(np.linalg.norm(step))
            if size <= PRECISION * np.sqrt(abs(place.loss)) or -slope @ step <= least_gain:
                return
            found = self.along(
                place, scale.basis @ step, size <= 100 * scale.noise(place.free, place.loss)
            )
            if found is None:
                return
            length, reached = found
            gained = place.loss - reached.loss > ROUNDING * abs(place.loss)
            idle = 0 if gained or size < smallest / 2 else idle + 1
            smallest = min(smallest, size)
            moved, turned = length * step, scale.basis.T @ reached.gradient - slope
            if self.quasi_newton and (bend := moved @ turned) > 0:
                pulled = inverse @ turned / bend
                stretch = (1 + pulled @ turned) / bend
                inverse += np.outer(moved, stretch * moved - pulled) - np.outer(pulled, moved)
            place = reached
            yield place

    def along(self, place: Place, step: Array, is_tiny: bool) -> tuple[float, Place] | None:
        """A multiple of `step` that meets the weak Wolfe conditions, which allow for kinks.

        Where the loss changes by no more than its rounding, the slope decides alone.
        """
        slope = place.gradient @ step
        low, high, length, found = 0.0, np.inf, 1.0, None
        for _ in range(2 if is_tiny else 60):
            free = place.free + length * step
            if np.array_equal(free, place.free):
                break
            reached = self.moved(place, free)
            ahead, rise = reached.gradient @ step, reached.loss - place.loss
            is_level = rise <= 100 * ROUNDING * abs(place.loss) and ahead <= -0.9 * slope
            if not (np.isfinite(rise + ahead) and (rise <= 1e-4 * length * slope or is_level)):
                high = length
            else:
                low, found = length, (length, reached)
                if ahead >= 0.7 * slope:
                    break
            length = 4 * length if high == np.inf else (low + high) / 2 if low else high / 4
        return found

    def moved(self, place: Place, free: Array) -> Place:
        """BFGS spares itself the loss after a step so short that only rounding could change it."""
        step = free - place.free
        is_level = abs(place.gradient @ step) <= ROUNDING * abs(place.loss)
        if self.quasi_newton and is_level and np.all(abs(step) <= SHORT * abs(free)):
            return Place(free, place.loss, self.problem.gradient(free))
        return self.problem.at(free)

    def slopes_along(self, place: Place, scale: Scale) -> bool:
        """Whether the loss still falls in a direction that seemed flat."""
        lengths = np.linalg.norm(scale.flat / scale.units[:, None], axis=0)
        slope = np.linalg.norm(place.gradient @ scale.flat / lengths)
        return bool(slope > 1e-7 * np.sqrt(abs(place.loss)) + 100 * scale.noise(place.free, 0))

    def runs_away(self, place: Place, drift: Array) -> bool:
        """Whether the last steps were long, and one more like them would do no harm."""
        level = place.loss + ROUNDING * abs(place.loss)
        is_moving = np.any(abs(drift) > 1e-3 * abs(place.free).max())
        return bool(is_moving and self.problem.at(place.free + drift).loss <= level)


def _has_flattened(first: tuple[Place, Scale], last: tuple[Place, Scale]) -> bool:
    """Whether the curvature has all but vanished in some direction, though the loss has not."""
    before, after = (scale.basis / first[1].units[:, None] for _, scale in (first, last))
    stretch = np.linalg.norm(np.linalg.lstsq(before, after)[0])
    return bool(stretch**2 * abs(last[0].loss) > 1e10 * abs(first[0].loss) > 0)
