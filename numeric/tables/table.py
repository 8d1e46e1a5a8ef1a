"""What every kind of table offers: named columns, read as numbers in chunks."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric.errors import NumericError
from numeric.tables.cells import GAPS, GAPS_IN_NUMBERS, INT64_LIMIT, folded, is_gap, shown
from numeric.tables.kinds import Dates, Kind, Labels, Numbers, kind_of
from numeric.tables.totals import Sums

Columns = dict[str, NDArray[Any]]
Progress = Callable[[float], object]
"""Called with the share of the table that has been read, from 0 to 1."""

CHUNK_CELLS = 500_000
SAMPLE_CELLS = 1000
"""So many cells of a column settle what it holds."""
LISTED_COLUMNS = 12
NO_ROWS = "there are no rows below the header"


@dataclass(frozen=True)
class Block:
    """Some `rows`, by their numbers, as they stand in the source, and the share read so far.

    A column holds loose cells as objects, or is typed already, with NaN or NaT for a gap.
    """

    rows: NDArray[np.intp]
    columns: list[NDArray[Any]]
    share: float


class TableError(NumericError):
    """A table cannot be read. The message names the file, the place and the cause."""


def joined(chunks: Sequence[Columns]) -> Columns:
    if len(chunks) == 1:
        return chunks[0]
    return {name: np.concatenate([chunk[name] for chunk in chunks]) for name in chunks[0]}


class Table(ABC):
    """Named columns. A table holds no open handle, and can be read any number of times."""

    def __init__(self, source: Path | str, header: Sequence[str], dates: str | None) -> None:
        self.source, self.dates = source, dates
        self.header = tuple(header)
        self.notes: list[str] = []

    @property
    def names(self) -> list[str]:
        return [name for name in self.header if name]

    def column(self, name: str) -> str:
        """The header's own spelling of `name`."""
        found = [n for n in self.names if n == name] or [
            n for n in self.names if folded(n) == folded(name)
        ]
        if len(found) > 1:
            raise self.error(f"{len(found)} columns are called {name!r}; rename them")
        if not found:
            listed = ", ".join(map(repr, self.names[:LISTED_COLUMNS]))
            more = ", ..." * (len(self.names) > LISTED_COLUMNS)
            more += "" if listed.isascii() else ". If those are garbled, save the file as UTF-8"
            raise self.error(f"no column is called {name!r}; the header has {listed}{more}")
        return found[0]

    @cached_property
    def samples(self) -> dict[str, list[object]]:
        """The first cells of each column that are no gaps. Only an empty column has none."""
        pairs = zip(self.header, self._samples(), strict=False)
        return {name: [cell for cell in cells if not is_gap(cell)] for name, cells in pairs}

    def kind(self, name: str) -> Kind:
        return kind_of(self.samples[name], self.dates)

    def chunks(
        self,
        names: Sequence[str],
        progress: Progress | None = None,
        kinds: Mapping[str, Kind] | None = None,
        drop: bool = False,
    ) -> Iterator[Columns]:
        """The columns `names`, some rows at a time, as int64 or finite float64 arrays.

        They hold numbers unless `kinds` says otherwise. A gap is an error, unless `drop` leaves
        its row out.
        """
        places = [self.header.index(self.column(name)) for name in names]
        readers = self._settled(places, [(kinds or {}).get(name, Numbers()) for name in names])
        sums, lacking, dropped, kept = Sums(), Counter[str](), list[int](), 0
        for block in self._blocks(places, readers):
            gaps = np.array([*map(_gaps, block.columns, readers)])
            rows, columns = block.rows, block.columns
            if gaps.any():
                incomplete = gaps.any(axis=0)
                if not drop:
                    row, column = np.argwhere(gaps.T)[0].tolist()
                    raise self._bad_cell(rows[row], names[column], "the value is missing")
                lacking.update(dict(zip(names, gaps.sum(axis=1).tolist(), strict=True)))
                dropped += rows[incomplete].tolist()
                # A flaw beside a gap is still a flaw.
                for name, reader, cells, own in zip(names, readers, columns, gaps, strict=True):
                    if not isinstance(reader, Labels):
                        self._read(name, reader, cells[incomplete & ~own], rows[incomplete & ~own])
                rows, columns = rows[~incomplete], [cells[~incomplete] for cells in columns]
            if len(rows):
                parts = zip(names, readers, columns, strict=True)
                chunk = {
                    name: self._read(name, reader, cells, rows) for name, reader, cells in parts
                }
                sums.add(
                    [chunk[n] for n, r in zip(names, readers, strict=True) if type(r) is Numbers]
                )
                kept += len(rows)
                yield chunk
            if progress:
                progress(block.share)
        told = _listed([f"{name!r} ({count:,})" for name, count in lacking.most_common() if count])
        if not kept:
            raise self.error(f"no row is complete, for gaps in {told}" if told else NO_ROWS)
        if dropped:
            self.note(
                f"left out {len(dropped):,} of {kept + len(dropped):,} rows as incomplete "
                f"(row {_listed(dropped)}), for gaps in {told}"
            )
        if end := sums.guilty():
            remedy = "delete it, or move it if it is data"
            raise self.error(f"the {end} row holds the totals of the others; {remedy}")

    def _read(self, name: str, kind: Kind, cells: NDArray[Any], rows: Any) -> NDArray[Any]:
        match kind, cells.dtype.kind:
            case Numbers(), "b" | "i" | "u" if int(cells.max(initial=0)) < INT64_LIMIT:
                return cells.astype(np.int64, copy=False)
            case Numbers(), "f" if np.isfinite(cells).all():
                return cells.astype(np.float64, copy=False)
            case _, "M":
                cells = cells.astype("datetime64[us]")
                if isinstance(kind, Dates):
                    return cells.view(np.int64)
        loose = cells.tolist()
        try:
            known = {cell: kind.read(cell) for cell in dict.fromkeys(loose)}
        except TypeError:
            raise self.error(f"column {name!r} holds lists or records, not single values") from None
        values = [*map(known.__getitem__, loose)]
        if None in known.values():
            place = values.index(None)
            cause = kind.complaint(loose[place])
            if isinstance(kind, Numbers) and not any(v is not None for v in known.values()):
                cause += "; this column holds no numbers (--features chooses the columns)"
            raise self._bad_cell(rows[place], name, cause)
        return np.array(values)

    def _bad_cell(self, row: int, name: str, cause: str) -> TableError:
        return self.error(f"row {row}, column {name!r}: {cause}")

    def _settled(self, places: Sequence[int], kinds: list[Kind]) -> list[Kind]:
        """With one spelling for each column of dates."""
        return [
            self._one_form(place, kind) if isinstance(kind, Dates) else kind
            for place, kind in zip(places, kinds, strict=True)
        ]

    def _one_form(self, place: int, kind: Dates) -> Dates:
        """A day past the 12th, in any row, tells the day from the month."""
        readers, doubt = [Dates((form,)) for form in kind.forms], None
        for block in self._blocks([place], [kind]) if readers[1:] else ():
            for row, cell in zip(block.rows, block.columns[0], strict=True):
                times = [reader.read(cell) for reader in readers]
                if any(time is not None for time in times):
                    readers = [
                        r for r, time in zip(readers, times, strict=True) if time is not None
                    ]
                if not readers[1:]:
                    return readers[0]
                doubt = doubt or (len(set(times) - {None}) > 1 and (row, shown(cell)))
        if doubt:
            cause = "may have the day or the month first; say which with --dates dmy or --dates mdy"
            raise self._bad_cell(doubt[0], self.header[place], f"{doubt[1]} {cause}")
        return readers[0]

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def error(self, cause: str) -> TableError:
        return TableError(f"{self.source}: {cause}")

    @abstractmethod
    def _samples(self) -> list[list[object]]:
        """The first cells of each column, with at least one that is no gap if there is any."""

    @abstractmethod
    def _blocks(self, places: Sequence[int], kinds: list[Kind]) -> Iterator[Block]:
        """The columns at `places`."""


def _listed(items: Sequence[object]) -> str:
    return ", ".join(map(str, items[:5])) + ", ..." * (len(items) > 5)


def _gaps(cells: NDArray[Any], kind: Kind) -> NDArray[np.bool_]:
    if cells.dtype != object:
        return np.asarray(cells != cells)
    marks = GAPS if isinstance(kind, Labels) else GAPS_IN_NUMBERS
    return np.array([is_gap(cell, marks) for cell in cells.tolist()], dtype=bool)


def objects(cells: Sequence[object]) -> NDArray[np.object_]:
    return np.fromiter(cells, dtype=object, count=len(cells))
