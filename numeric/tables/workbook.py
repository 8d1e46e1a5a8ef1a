"""Excel workbooks, through openpyxl. The first sheet with the wanted column is the table."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile
from zlib import error as ZlibError

from numpy.typing import NDArray

from numeric.extras import import_extra
from numeric.tables.sheet import SAMPLE_ROWS, Sheet, has_heading
from numeric.tables.table import CHUNK_CELLS, TableError


class WorkbookTable(Sheet):
    def __init__(self, path: Path, heading: str, decimal: str | None) -> None:
        with _workbook(path) as book:
            samples = {
                sheet.title: list(islice(_rows(sheet), SAMPLE_ROWS)) for sheet in book.worksheets
            }
        self.title = max(
            samples, key=lambda title: any(has_heading(row, heading) for _, row in samples[title])
        )
        super().__init__(path, samples[self.title], heading, decimal)
        if len(samples) > 1:
            self.note(f"of {len(samples)} sheets, only {self.title!r} is read")

    def _chunks(self, places: Sequence[int]) -> Iterator[tuple[list[NDArray[Any]], float]]:
        decimal = self.decimal_mark(places)
        with _workbook(self.path) as book:
            sheet = book[self.title]
            height = sheet.max_row or 1
            rows = (
                (row, cells + (None,) * (self.width - len(cells)))
                for row, cells in islice(_rows(sheet), self.header_row, None)
            )
            while chunk := list(islice(rows, CHUNK_CELLS // self.width + 1)):
                yield self.numbers(chunk, places, decimal), min(1.0, chunk[-1][0] / height)
        self.refuse_totals()


@contextmanager
def _workbook(path: Path) -> Iterator[Any]:
    openpyxl = import_extra("openpyxl", "excel")
    try:
        with path.open("rb") as file:
            with warnings.catch_warnings(action="ignore"):  # They concern styles only.
                book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            yield book
    except (BadZipFile, KeyError, OSError, ParseError, ZlibError):
        raise TableError(f"{path}: a damaged workbook, or an archive that is no .xlsx") from None


def _rows(sheet: Any) -> Iterator[tuple[int, tuple[object, ...]]]:
    sheet.reset_dimensions()  # Some programs state too small a size, which would hide rows.
    return enumerate(map(tuple, sheet.iter_rows(values_only=True)), start=1)
