"""A pandas DataFrame as a table. Its index is not read, and rows are counted from 1."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric.tables.kinds import Kind, Labels
from numeric.tables.table import CHUNK_CELLS, SAMPLE_CELLS, Block, Table


class FrameTable(Table):
    def __init__(self, frame: Any, dates: str | None) -> None:
        super().__init__("the DataFrame", [str(name) for name in frame.columns], dates)
        self.frame = frame

    def _samples(self) -> list[list[object]]:
        columns = (column for _, column in self.frame.items())
        heads = (c.iloc[:SAMPLE_CELLS].dropna() for c in columns)
        return [
            (head if len(head) else self.frame.iloc[:, k].dropna().iloc[:SAMPLE_CELLS]).tolist()
            for k, head in enumerate(heads)
        ]

    def kind(self, name: str) -> Kind:
        found, column = super().kind(name), self.frame.iloc[:, self.header.index(name)]
        is_declared = column.dtype.name == "category" and not isinstance(found, Labels)
        return Labels() if is_declared else found

    def _blocks(self, places: Sequence[int], kinds: list[Kind]) -> Iterator[Block]:
        step, count = CHUNK_CELLS // len(places) + 1, len(self.frame)
        for start in range(0, count, step):
            rows = np.arange(start, min(start + step, count)) + 1
            columns = [_cells(self.frame.iloc[start : start + step, place]) for place in places]
            yield Block(rows, columns, rows[-1] / count)


def _cells(column: Any) -> NDArray[Any]:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biufM":
        return np.asarray(column)
    return np.asarray(column.to_numpy(dtype=object, na_value=None))
