"""Rows of loose cells, as text files and workbooks hold them: where the header is, and
which cells are wrong."""

import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric.tables.cells import complaint, decimal_marks, is_blank, is_text, number
from numeric.tables.table import IF_TOTALS, Table, TableError, folded

Row = tuple[int, Sequence[object]]
"""A row's number as an editor shows it, and its cells."""

SAMPLE_ROWS = 100
TOTALS = {"total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "合计", "总计"}


def has_heading(cells: Sequence[object], heading: str) -> bool:
    return folded(heading) in (folded(str(cell)) for cell in cells if cell is not None)


def header_place(sample: Sequence[Row], heading: str) -> int:
    """Which row is the header: of those that hold `heading`, the first with the most words.

    Below a row of its width that has more words, a row is data, whatever it holds.
    """
    most: dict[int, int] = {}
    likeness: list[tuple[bool, int]] = []
    for _, cells in sample:
        words = sum(map(is_text, cells))
        most[len(cells)] = max(words, most.get(len(cells), 0))
        may_be_header = words == most[len(cells)] and (words > 0 or not likeness)
        likeness.append((may_be_header and has_heading(cells, heading), words))
    return likeness.index(max(likeness))


class Sheet(Table):
    """A table whose layout is learnt from its first rows."""

    point_is_usual = True
    """Whether 1.234 is a decimal fraction when no other number settles it."""

    def __init__(
        self, path: Path, sample: Sequence[Row], heading: str, decimal: str | None
    ) -> None:
        sample = [row for row in sample if not all(map(is_blank, row[1]))]
        if not sample:
            raise TableError(f"{path}: the file is empty")
        place = header_place(sample, heading)
        self.header_row, cells = sample[place]
        names = ["" if cell is None else " ".join(str(cell).split()) for cell in cells]
        super().__init__(path, [unicodedata.normalize("NFC", name) for name in names])
        if not has_heading(cells, heading) and not any(map(is_text, cells)):
            raise self.error("there is no header: the first row must name the columns")
        self.body = sample[place + 1 :]
        self.decimal = decimal
        self.last: Row = (0, [])
        self.width = max(k for k, name in enumerate(names) if name) + 1
        if place:
            self.note(f"the header is row {self.header_row}; what stands above it is not read")
        for k, name in enumerate(self.header[: self.width]):
            if not name and not all(map(is_blank, self._sampled([k]))):
                self.note(f"column {k + 1} has no name and is not read")

    def _sampled(self, places: Iterable[int]) -> list[object]:
        return [cells[k] for k in places for _, cells in self.body if k < len(cells)]

    def decimal_mark(self, places: Sequence[int]) -> str:
        """The mark that the columns at `places` show, or else the other columns."""
        mark, ambiguous = decimal_marks(self._sampled(places))
        others = set(range(self.width)).difference(places)
        if mark := self.decimal or mark or decimal_marks(self._sampled(others))[0]:
            return mark
        for cell in ambiguous:
            if "," in cell or not self.point_is_usual:
                row = next(row for row, cells in self.body if cell in cells)
                raise self.error(
                    f"row {row}: {cell.strip()!r} may have a decimal mark or a thousands mark; "
                    "say which with --decimal . or --decimal ,"
                )
        return "."

    def numbers(
        self, rows: Iterable[Row], places: Sequence[int], decimal: str
    ) -> list[NDArray[Any]]:
        """The columns at `places`, checked cell by cell. The `last` row with any is kept."""
        columns: list[list[int | float]] = [[] for _ in places]
        for row, cells in rows:
            if all(map(is_blank, cells)):
                self.note("empty rows are skipped")
                continue
            if len(cells) < self.width or not all(map(is_blank, cells[self.width :])):
                raise self.error(
                    f"row {row} has {len(cells)} cell{'s' * (len(cells) != 1)}, but the header "
                    f"in row {self.header_row} names {self.width}: {str(cells[0])[:40]!r}, ..."
                )
            for column, place in zip(columns, places, strict=True):
                value = number(cells[place], decimal)
                if value is None:
                    raise self._bad_cell(row, cells, place, decimal)
                column.append(value)
            self.last = row, cells
        return [np.array(column) for column in columns]

    def _bad_cell(self, row: int, cells: Sequence[object], place: int, decimal: str) -> TableError:
        cause = complaint(cells[place], decimal)
        if all(number(cell, decimal) is None for cell in self._sampled([place])):
            cause += "; this column holds no numbers (--features chooses the columns)"
        return self.error(f"row {row}, column {self.header[place]!r}: {cause}")

    def refuse_totals(self) -> None:
        """A last row of totals would pass for one more observation."""
        row, cells = self.last
        for cell in cells:
            if isinstance(cell, str) and folded(cell).rstrip(": ") in TOTALS:
                raise self.error(f"row {row} holds totals ({cell.strip()!r}); {IF_TOTALS}")
