"""What every kind of table offers: named columns, read as numbers in chunks."""

import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric.errors import NumericError

Columns = dict[str, NDArray[Any]]
Progress = Callable[[float], object]
"""Called with the share of the table that has been read, from 0 to 1."""

CHUNK_CELLS = 500_000
LISTED_COLUMNS = 12
IF_TOTALS = "delete it, or move it up if it is data"


class TableError(NumericError):
    """A table cannot be read. The message names the file, the place and the cause."""


def folded(name: str) -> str:
    """A column's name without what people do not see as a difference."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def joined(chunks: Sequence[Columns]) -> Columns:
    if len(chunks) == 1:
        return chunks[0]
    return {name: np.concatenate([chunk[name] for chunk in chunks]) for name in chunks[0]}


class Table(ABC):
    """A file with named columns. It holds no open handle, and can be read any number of times."""

    def __init__(self, path: Path, header: Sequence[str]) -> None:
        self.path = path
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

    def chunks(self, names: Sequence[str], progress: Progress | None = None) -> Iterator[Columns]:
        """The columns `names`, some rows at a time, as int64 or finite float64 arrays."""
        places = [self.header.index(self.column(name)) for name in names]
        count, sums, last = 0, np.zeros(len(names)), np.zeros(len(names))
        for arrays, share in self._chunks(places):
            if len(arrays[0]):
                count += len(arrays[0])
                with np.errstate(all="ignore"):
                    sums += [array.sum(dtype=float) for array in arrays]
                last[:] = [array[-1] for array in arrays]
                yield dict(zip(names, arrays, strict=True))
            if progress:
                progress(share)
        if not count:
            raise self.error("there are no rows below the header")
        if count > 4 and len(names) > 1 and last.all() and np.allclose(sums / 2, last, 1e-9, 0):
            raise self.error(f"the last row holds the totals of the others; {IF_TOTALS}")

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def error(self, cause: str) -> TableError:
        return TableError(f"{self.path}: {cause}")

    @abstractmethod
    def _chunks(self, places: Sequence[int]) -> Iterator[tuple[list[NDArray[Any]], float]]:
        """The columns at `places`, chunk by chunk, each with the share read so far."""
