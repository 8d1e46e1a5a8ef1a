"""Excel workbooks, through openpyxl. The table is a sheet with the wanted column, if possible
the one that the workbook opens on."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile
from zlib import error as ZlibError

from numeric.extras import import_extra
from numeric.tables.kinds import Kind
from numeric.tables.sheet import SAMPLE_ROWS, Row, Sheet, has_heading
from numeric.tables.table import CHUNK_CELLS, Block, TableError

NO_VALUE = "its formula has no stored value: open the workbook in a spreadsheet, and save it"


class WorkbookTable(Sheet):
    def __init__(self, path: Path, heading: str, decimal: str | None, dates: str | None) -> None:
        self.path = path
        with _workbook(path) as book:
            heights = {sheet.title: sheet.max_row for sheet in book.worksheets}
            samples = {
                sheet.title: list(enumerate(islice(_cells(sheet, True), SAMPLE_ROWS), start=1))
                for sheet in book.worksheets
            }
            self.title = max(
                samples,
                key=lambda title: (
                    any(has_heading(row, heading) for _, row in samples[title]),
                    book[title].sheet_state == "visible",
                    book[title] is book.active,
                ),
            )
        self.height = heights[self.title]
        super().__init__(path, samples[self.title], heading, decimal, dates)
        if len(samples) > 1:
            self.note(f"of {len(samples)} sheets, only {self.title!r} is read")

    def _rows(self) -> Iterator[Row]:
        """A formula that was never calculated has no value, and stands as its text."""
        with _workbook(self.path) as book, ExitStack() as opened:
            formulas: Iterator[Row] | None = None
            for row, cells in enumerate(_cells(book[self.title], False), start=1):
                if row <= self.header_row:
                    continue
                values = [cell.value for cell in cells]
                if any(_may_be_formula(cell) for cell in cells):
                    if formulas is None:
                        raw = opened.enter_context(_workbook(self.path, values=False))
                        formulas = enumerate(_cells(raw[self.title], True), start=1)
                    written = next(texts for number, texts in formulas if number == row)
                    values = [
                        Uncalculated(text) if _may_be_formula(cell) and text else cell.value
                        for cell, text in zip(cells, written, strict=True)
                    ]
                yield row, values + [None] * (self.width - len(values))

    def _blocks(self, places: Sequence[int], kinds: list[Kind]) -> Iterator[Block]:
        rows, size = self._rows(), CHUNK_CELLS // self.width + 1
        while chunk := list(islice(rows, size)):
            for row, cells in chunk:
                for place in places:
                    if isinstance(cells[place], Uncalculated):
                        raise self._bad_cell(row, self.header[place], NO_VALUE)
            share = 1.0 if len(chunk) < size else min(0.99, chunk[-1][0] / (self.height or 1e6))
            yield self.block(chunk, places, kinds, share)


@dataclass(frozen=True)
class Uncalculated:
    formula: object


def _may_be_formula(cell: Any) -> bool:
    """Whether it is in the file, though it has no value, not even an empty text."""
    return cell.value is None and cell.data_type == "n" and hasattr(cell, "row")


@contextmanager
def _workbook(path: Path, values: bool = True) -> Iterator[Any]:
    openpyxl = import_extra("openpyxl", "excel")
    try:
        with path.open("rb") as file:
            with warnings.catch_warnings(action="ignore"):  # They concern styles only.
                book = openpyxl.load_workbook(file, read_only=True, data_only=values)
            yield book
    except (BadZipFile, KeyError, OSError, ParseError, ZlibError):
        raise TableError(f"{path}: a damaged workbook, or an archive that is no .xlsx") from None


def _cells(sheet: Any, values_only: bool) -> Iterator[Sequence[Any]]:
    sheet.reset_dimensions()  # Some programs state too small a size, which would hide rows.
    return map(tuple, sheet.iter_rows(values_only=values_only))
