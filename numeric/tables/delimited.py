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

from numeric.data import WHOLE
from numeric.tables.cells import GAPS_IN_NUMBERS
from numeric.tables.kinds import Kind, Numbers
from numeric.tables.sheet import SAMPLE_ROWS, Row, Sheet, has_heading, header_place
from numeric.tables.table import Block, TableError

DELIMITERS = "\t;|,"  # A comma comes last because it may be a decimal mark.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252", "gb18030"]
SAMPLE_BYTES = 2**16
BLOCK_CHARACTERS = 2**22
WORTH_PANDAS = 2**20  # Below this many bytes, importing pandas takes longer than it saves.


class DelimitedTable(Sheet):
    def __init__(self, path: Path, heading: str, decimal: str | None, dates: str | None) -> None:
        self.path = path
        self.encoding = _encoding(path)
        with self._open() as file:
            lines = list(islice(file, SAMPLE_ROWS))
        self.delimiter = _delimiter(lines, heading)
        self.point_is_usual = self.delimiter != ";"
        super().__init__(path, _sample(lines, self.delimiter), heading, decimal, dates)

    def _open(self) -> TextIO:
        # A character that was replaced cannot pass for a number, so it does no silent harm.
        return self.path.open(encoding=self.encoding, errors="replace")

    def _below_header(self, file: TextIO) -> Any:
        reader = _reader(file, self.delimiter)
        while reader.line_num < self.header_row:
            next(reader)
        return reader

    def _rows(self) -> Iterator[Row]:
        with self._open() as file, suppress(csv.Error):
            reader = self._below_header(file)
            yield from ((reader.line_num, cells) for cells in reader)

    def _blocks(self, places: Sequence[int], kinds: list[Kind]) -> Iterator[Block]:
        size = self.path.stat().st_size
        with self._open() as file:
            done = self._below_header(file).line_num
            while text := file.read(BLOCK_CHARACTERS) + file.readline():
                share = file.buffer.tell() / size
                block = (
                    self._quickly(text, places, kinds, done, share) if size > WORTH_PANDAS else None
                )
                if block:
                    done += len(block.rows)
                else:
                    rows, done = self._split(text, file, done)
                    block = self.block(rows, places, kinds, share)
                yield block

    def _split(self, block: str, rest: Iterable[str], done: int) -> tuple[list[Row], int]:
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
        self, block: str, places: Sequence[int], kinds: list[Kind], done: int, share: float
    ) -> Block | None:
        """None unless each line is a flawless row."""
        import pandas as pd

        if "\0" in block:  # pandas would end the cell there.
            return None
        data = block.encode()
        texts = [k for k, kind in zip(places, kinds, strict=True) if not isinstance(kind, Numbers)]
        # Before 3.1, pandas misreads the last digit of most decimals unless it is told not to.
        is_exact = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
        try:
            with warnings.catch_warnings(action="ignore"):
                frame = pd.read_csv(
                    io.BytesIO(data),
                    sep=self.delimiter,
                    decimal=self.mark or ".",
                    dtype=dict.fromkeys(texts, object),
                    na_values={k: GAPS_IN_NUMBERS for k in range(self.width + 9) if k not in texts},
                    keep_default_na=False,
                    **({} if is_exact else {"float_precision": "round_trip"}),
                    header=None,
                    skipinitialspace=True,
                    low_memory=False,
                )
        except (ValueError, OverflowError):
            return None
        lines = 1 + np.count_nonzero(np.frombuffer(data, np.uint8)[:-1] == ord("\n"))
        if len(frame) != lines or frame.shape[1] < self.width:
            return None
        may_be_short = self.width - 1 in texts or frame[self.width - 1].isna().any()
        if may_be_short and block.count(self.delimiter) != lines * (frame.shape[1] - 1):
            return None
        if frame.iloc[:, self.width :].notna().any(axis=None):
            return None
        rows, arrays = np.arange(lines) + done + 1, [frame[place].to_numpy() for place in places]
        for place, array in zip(places, arrays, strict=True):
            if place in texts or array.dtype.kind in "bi":
                continue
            if array.dtype.kind != "f" or np.isinf(array).any():
                return None
            if (gaps := np.isnan(array)).any() and np.any(abs(array) > WHOLE):
                return None
            # The first decimals of the table may show another mark.
            if not self.mark and (not gaps.any() or "." in block):
                return None
        if frame[places[0]].isna().any() and (frame.isna() | (frame == "")).all(axis=1).any():
            return None
        for _, column in frame.items():
            if column.dtype.kind not in "bif":
                self.refuse_summaries(column.tolist(), rows, share)
        return Block(rows, arrays, share)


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
