"""CSV and its relatives.

Large files go through pandas a block at a time. A block with anything amiss, like a small
file, is read cell by cell, which is slower but names the place.
"""

import csv
import io
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

import chardet
import numpy as np
from numpy.typing import NDArray

from numeric.tables.sheet import SAMPLE_ROWS, Row, Sheet, has_heading, header_place
from numeric.tables.table import TableError

DELIMITERS = "\t;|,"  # A comma comes last because it may be a decimal mark.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252", "gb18030"]
SAMPLE_BYTES = 2**16
BLOCK_CHARACTERS = 2**22
WORTH_PANDAS = 2**20  # Below this many bytes, importing pandas takes longer than it saves.


class DelimitedTable(Sheet):
    def __init__(self, path: Path, heading: str, decimal: str | None) -> None:
        self.path = path
        self.encoding = _encoding(path)
        with self._open() as file:
            lines = list(islice(file, SAMPLE_ROWS))
        self.delimiter = _delimiter(lines, heading)
        self.point_is_usual = self.delimiter != ";"
        super().__init__(path, _sample(lines, self.delimiter), heading, decimal)

    def _open(self) -> TextIO:
        # A character that was replaced cannot pass for a number, so it does no silent harm.
        return self.path.open(encoding=self.encoding, errors="replace")

    def _chunks(self, places: Sequence[int]) -> Iterator[tuple[list[NDArray[Any]], float]]:
        decimal = self.decimal_mark(places)
        size = self.path.stat().st_size
        with self._open() as file:
            header = _reader(file, self.delimiter)
            while header.line_num < self.header_row:
                next(header)
            done = header.line_num
            while block := file.read(BLOCK_CHARACTERS) + file.readline():
                arrays = self._quickly(block, places, decimal) if size > WORTH_PANDAS else None
                if arrays:
                    done += len(arrays[0])
                    last_line = block[block.rfind("\n", 0, -1) + 1 :]
                    for _, cells in _sample([last_line], self.delimiter):
                        self.last = done, cells
                else:
                    rows, done = self._rows(block, file, done)
                    arrays = self.numbers(rows, places, decimal)
                yield arrays, file.buffer.tell() / size
        self.refuse_totals()

    def _rows(self, block: str, rest: Iterable[str], done: int) -> tuple[list[Row], int]:
        """The rows of `block`, whose last quoted cell may run on, and the lines now done."""
        lines = io.StringIO(block).readlines()
        reader = _reader(chain(lines, rest, ["\n"]), self.delimiter)
        rows: list[Row] = []
        while reader.line_num < len(lines):
            row = done + reader.line_num + 1
            try:
                cells = next(reader)
            except csv.Error:
                raise self.error(f"row {row}: a cell is too long; is a quote left open?") from None
            if done + reader.line_num > row and any(map(self._swallows_rows, cells)):
                raise self.error(f"row {row}: a quote is left open, and takes in the next rows")
            rows.append((row, cells))
        return rows, done + reader.line_num

    def _swallows_rows(self, cell: str) -> bool:
        """Whether the lines inside a quoted cell are themselves rows of this table."""
        inner = cell.strip("\n").split("\n")[1:]
        return bool(inner) and all(
            line.count(self.delimiter) == self.width - 1 and any(map(str.isdigit, line))
            for line in inner
            if line
        )

    def _quickly(
        self, block: str, places: Sequence[int], decimal: str
    ) -> list[NDArray[Any]] | None:
        """The columns at `places` if each line is a flawless row, or else None."""
        import pandas as pd

        if "\0" in block:  # pandas would end the cell there.
            return None
        data = block.encode()
        try:
            with warnings.catch_warnings(action="ignore"):
                frame = pd.read_csv(
                    io.BytesIO(data),
                    sep=self.delimiter,
                    decimal=decimal,
                    header=None,
                    skipinitialspace=True,
                    low_memory=False,
                )
        except (ValueError, OverflowError):
            return None
        lines = 1 + np.count_nonzero(np.frombuffer(data, np.uint8)[:-1] == ord("\n"))
        if len(frame) != lines or frame.shape[1] < self.width:
            return None
        may_be_short = frame[self.width - 1].isna().any()
        if may_be_short and block.count(self.delimiter) != lines * (frame.shape[1] - 1):
            return None
        if frame.iloc[:, self.width :].notna().any(axis=None):
            return None
        arrays = [frame[place].to_numpy() for place in places]
        if all(array.dtype.kind in "bif" and np.isfinite(array).all() for array in arrays):
            return [array.astype(np.int64) if array.dtype == bool else array for array in arrays]
        return None


def _encoding(path: Path) -> str:
    with path.open("rb") as file:
        encoding = chardet.detect(file.read(SAMPLE_BYTES), include_encodings=ENCODINGS)["encoding"]
    if encoding is None:
        raise TableError(f"{path}: not a CSV, TSV, xlsx or Parquet file")
    return encoding


def _reader(lines: Iterable[str], delimiter: str) -> Any:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _sample(lines: Iterable[str], delimiter: str) -> list[Row]:
    """The rows of `lines`, up to any flaw: that is for the full reading to report."""
    reader = _reader(lines, delimiter)
    rows: list[Row] = []
    with suppress(csv.Error):
        rows.extend((reader.line_num, cells) for cells in reader)
    return rows


def _delimiter(lines: list[str], heading: str) -> str:
    """The one that best lines up header and rows.

    `csv.Sniffer` fails on any title, and takes decimal commas for delimiters.
    """

    def fit(delimiter: str) -> tuple[bool, bool, int]:
        sample = _sample(lines, delimiter) or [(1, [])]
        header = sample[header_place(sample, heading)][1]
        alike = sum(len(cells) == len(header) for _, cells in sample)
        return has_heading(header, heading), len(header) > 1, alike

    text = "".join(lines) + ";"  # A single column has no delimiter, and may have decimal commas.
    return max((delimiter for delimiter in DELIMITERS if delimiter in text), key=fit)
