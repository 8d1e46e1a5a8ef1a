"""Rows of loose cells, as text files and workbooks hold them: where the header is, and
which cells are wrong."""

import re
import unicodedata
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric.tables.cells import decimal_marks, folded, is_blank, is_gap, is_text, shown
from numeric.tables.kinds import Kind, Numbers
from numeric.tables.table import SAMPLE_CELLS, Block, Table, TableError, objects
from numeric.tables.totals import REMEDY, summary_label

Row = tuple[int, Sequence[object]]
"""A row's number as an editor shows it, and its cells."""

SAMPLE_ROWS = 100
PLAIN = re.compile(r"[-+.0-9eE,]*")


def has_heading(cells: Sequence[object], heading: str) -> bool:
    return folded(heading) in (folded(str(cell)) for cell in cells if cell is not None)


def header_place(sample: Sequence[Row], heading: str) -> int:
    """Which row is the header: of those that hold `heading`, the first with the most words.

    Below a row about as full that has more words, a row is data, whatever it holds. So is a row
    without words, such as one of years, below any row about as full.
    """
    most: dict[int, int] = {}
    likeness: list[tuple[bool, int]] = []
    for _, cells in sample:
        words, filled = sum(map(is_text, cells)), sum(not is_blank(cell) for cell in cells)
        above = [most[k] for k in most if k >= max(filled - 1, min(len(cells), 2))]
        may_be_header = not above or words >= max([1, *above])
        most[filled] = max(words, most.get(filled, 0))
        likeness.append((may_be_header and has_heading(cells, heading), words))
    return likeness.index(max(likeness))


class Sheet(Table):
    """A table whose layout is learnt from its first rows."""

    point_is_usual = True
    """Whether 1.234 is a decimal fraction when no other number settles it."""

    def __init__(
        self,
        path: Path,
        sample: Sequence[Row],
        heading: str,
        decimal: str | None,
        dates: str | None,
    ) -> None:
        sample = [row for row in sample if not all(map(is_blank, row[1]))]
        if not sample:
            raise TableError(f"{path}: the file is empty")
        place = header_place(sample, heading)
        self.header_row, cells = sample[place]
        names = ["" if cell is None else " ".join(str(cell).split()) for cell in cells]
        super().__init__(path, [unicodedata.normalize("NFC", name) for name in names], dates)
        if not has_heading(cells, heading) and not any(map(is_text, cells)):
            raise self.error("there is no header: the first row must name the columns")
        self.body = sample[place + 1 :]
        self.decimal = self.mark = decimal
        self.used: list[int] = []
        self.width = max(k for k, name in enumerate(names) if name) + 1
        if place:
            self.note(f"the header is row {self.header_row}; what stands above it is not read")
        for k, name in enumerate(self.header[: self.width]):
            if not name and not all(is_blank(cells[k]) for _, cells in self.body if cells[k:]):
                self.note(f"column {k + 1} has no name and is not read")

    @abstractmethod
    def _rows(self) -> Iterator[Row]:
        """All those below the header, up to any flaw, for a look ahead."""

    def _samples(self) -> list[list[object]]:
        found: list[list[object]] = [[] for _ in range(self.width)]
        wanted: list[int] = []
        for count, (_, cells) in enumerate(self._rows()):
            if not count % SAMPLE_CELLS:
                wanted = [k for k, own in enumerate(found) if self.header[k] and not own]
                if not wanted:
                    break
            for k in wanted:
                if k < len(cells) and not is_gap(cells[k]):
                    found[k].append(cells[k])
        return found

    def _settled(self, places: Sequence[int], kinds: list[Kind]) -> list[Kind]:
        """With the decimal mark that the columns of numbers show. No other column has a say."""
        self.used = [k for k, kind in zip(places, kinds, strict=True) if isinstance(kind, Numbers)]
        cells = (cell for k in self.used for cell in self.samples[self.header[k]])
        mark, ambiguous = decimal_marks(cells)
        self.mark = self.decimal or mark or (self._mark_of_all_rows() if ambiguous else None)
        kinds = [Numbers(self.mark or ".") if isinstance(kind, Numbers) else kind for kind in kinds]
        return super()._settled(places, kinds)

    def _mark_of_all_rows(self) -> str:
        """From the first number that shows it. One that either mark fits is no evidence."""
        doubt = None
        for row, cells in self._rows():
            mark, ambiguous = decimal_marks(cells[k] for k in self.used if k < len(cells))
            if mark or (self.point_is_usual and ambiguous and "," not in "".join(ambiguous)):
                return mark or "."
            doubt = doubt or (ambiguous and f"row {row}: {shown(ambiguous[0])}")
        raise self.error(
            f"{doubt} may have a decimal mark or a thousands mark; "
            "say which with --decimal . or --decimal ,"
        )

    def block(
        self, rows: Iterable[Row], places: Sequence[int], kinds: list[Kind], share: float
    ) -> Block:
        """The cells at `places`. If they are the first to show a decimal mark, `kinds` gets it."""
        kept = []
        for row, cells in rows:
            if all(map(is_blank, cells)):
                self.note("empty rows are skipped")
            elif len(cells) < self.width or not all(map(is_blank, cells[self.width :])):
                raise self.error(
                    f"row {row} has {len(cells)} cell{'s' * (len(cells) != 1)}, but the header "
                    f"in row {self.header_row} names {self.width}: {str(cells[0])[:40]!r}, ..."
                )
            else:
                kept.append((row, cells))
        numbers = np.array([row for row, _ in kept], dtype=np.intp)
        columns = [[cells[k] for _, cells in kept] for k in range(self.width)]
        for column in columns:
            self.refuse_summaries(column, numbers, share)
        if not self.mark and any(decimal_marks(cell for k in self.used for cell in columns[k])):
            self.mark = self._mark_of_all_rows()
            kinds[:] = [Numbers(self.mark) if isinstance(kind, Numbers) else kind for kind in kinds]
        pairs = zip(places, kinds, strict=True)
        return Block(numbers, [_array(columns[k], kind) for k, kind in pairs], share)

    @cached_property
    def _seen(self) -> set[str]:
        return {
            folded(str(cell)) for cells in (self.header, *self.samples.values()) for cell in cells
        }

    def refuse_summaries(self, cells: Sequence[object], rows: Any, share: float) -> None:
        if (place := summary_label(cells, share >= 1, lambda word: word in self._seen)) is not None:
            raise self.error(f"row {rows[place]} holds totals ({shown(cells[place])}); {REMEDY}")


def _array(cells: list[Any], kind: Kind) -> NDArray[Any]:
    """Numbers that are all spelled as Python spells them are converted at once."""
    with suppress(TypeError, ValueError, OverflowError):
        if kind == Numbers(".") and PLAIN.fullmatch(text := ",".join(cells)):
            convert = float if any(mark in text for mark in ".eE") else int
            array = np.fromiter(map(convert, cells), convert, len(cells))
            if np.isfinite(array).all():
                return array
    return objects(cells)
