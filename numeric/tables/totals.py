"""Rows that sum up others, and would pass for one more observation."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric.tables.cells import folded

TOTAL = "(?:grand |sub-? ?)?total[es]?|(?:zwischen|gesamt)?summe|(?:ins)?gesamt|合计|总计|小计"
AVERAGE = "sum|average|avg|mean|median|mittelwert|durchschnitt|moyenne|promedio|平均值?"
SUMMARY = re.compile(rf"(?:(?P<before>.+) )??(?:(?P<total>{TOTAL})|{AVERAGE})(?: (?P<after>.+))?")
STEMS = ("total", "sum", "gesamt", "计", "av", "me", "mittelw", "schnitt", "moyenne", "平均")
REMEDY = "delete it, or rename it if it is data"


def summary_label(
    cells: Sequence[object], is_last: bool, is_seen: Callable[[str], bool]
) -> int | None:
    """The place of a label such as Total among some cells of a column.

    "North total" counts if North is seen in the table. Average may be a grade among others, so
    it counts only once, and at an end of the table or in a column without repeats.
    """
    counts = Counter(cell for cell in cells if isinstance(cell, str))
    text = "\n".join(counts).casefold()
    if not any(stem in text for stem in STEMS):
        return None
    for label, count in counts.items():
        words = SUMMARY.fullmatch(re.sub(r"\(.*\)|[:.*]", "", folded(label)).strip())
        if words and all(map(is_seen, filter(None, words.group("before", "after")))):
            place = list(cells).index(label)
            is_apart = place == 0 or (is_last and place == len(cells) - 1)
            if words["total"] or (count == 1 and (is_apart or counts.total() == len(counts))):
                return place
    return None


class Sums:
    """Finds a first or last row that holds the sums of the others, with or without a label."""

    def __init__(self) -> None:
        self.count = 0
        self.sums: Any = 0.0
        self.ends: dict[str, NDArray[Any]] = {}

    @np.errstate(all="ignore")
    def add(self, columns: Sequence[NDArray[Any]]) -> None:
        self.count += len(columns[0]) if columns else 0
        self.sums += np.array([column.sum(dtype=float) for column in columns])
        self.ends.setdefault("first", np.array([column[0] for column in columns], dtype=float))
        self.ends["last"] = np.array([column[-1] for column in columns], dtype=float)

    @np.errstate(all="ignore")
    def guilty(self) -> str | None:
        for end, row in self.ends.items():
            if self.count > 4 and len(row) > 1 and row.all():
                is_sum, is_mean = (np.isclose(self.sums / k, row, 1e-9, 0) for k in (2, self.count))
                if is_sum.any() and (is_sum | is_mean).all():
                    return end
        return None
