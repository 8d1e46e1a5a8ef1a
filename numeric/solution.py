"""What a solver returns."""

from typing import Any


class Solution(dict[str, Any]):
    """Each unknown's value by name, and what there is to know about it.

    `rank` and `full_rank` belong to the most deficient matrix that was inverted, if any was.
    `doubts` are those of the `notes` that say that this may not be the best point.
    """

    rank: int | None = None
    full_rank: int | None = None
    notes: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    is_constrained = False
    """Whether a given keeps the answer from being better."""
    is_unsettled = False
    """Whether the loss has no best point, and this is only where the search stopped."""

    @property
    def deficient(self) -> bool:
        return self.rank != self.full_rank
