"""What a solver returns."""

from typing import Any


class Solution(dict[str, Any]):
    """Each unknown's value by name, and what there is to know about it.

    `rank` and `full_rank` belong to the most deficient matrix that was inverted, if any was.
    """

    rank: int | None = None
    full_rank: int | None = None
    notes: tuple[str, ...] = ()

    @property
    def deficient(self) -> bool:
        return self.rank != self.full_rank
