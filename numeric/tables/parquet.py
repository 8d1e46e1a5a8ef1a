"""Parquet files, through pyarrow. Their columns have types, so nothing is guessed."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric.extras import import_extra
from numeric.tables.kinds import Kind
from numeric.tables.table import CHUNK_CELLS, SAMPLE_CELLS, Block, Table, TableError, objects


class ParquetTable(Table):
    def __init__(self, path: Path, dates: str | None) -> None:
        self.path = path
        parquet = import_extra("pyarrow.parquet", "parquet")
        try:
            names = parquet.read_schema(path).names
        except (OSError, ValueError) as error:
            raise TableError(f"{path}: a damaged Parquet file: {error}") from None
        super().__init__(
            path, ["" if name.startswith("__index_level_") else name for name in names], dates
        )
        if "" in self.header:
            self.note("the stored pandas index is not read")

    def _batches(self, names: list[str]) -> Iterator[tuple[Any, int]]:
        """Each with the number of all rows."""
        from pyarrow import ArrowException, parquet

        try:
            with parquet.ParquetFile(self.path) as file:
                for batch in file.iter_batches(CHUNK_CELLS // len(names) + 1, columns=names):
                    yield batch, file.metadata.num_rows
        except (OSError, ArrowException) as error:
            raise self.error(f"a damaged Parquet file: {error}") from None

    def _samples(self) -> list[list[object]]:
        found: dict[str, list[object]] = {name: [] for name in self.names}
        for batch, _ in self._batches(self.names):
            for name, cells in found.items():
                cells += [] if cells else batch[name].drop_null()[:SAMPLE_CELLS].to_pylist()
            if all(found.values()):
                break
        return [found.get(name, []) for name in self.header]

    def _blocks(self, places: Sequence[int], kinds: list[Kind]) -> Iterator[Block]:
        names, done = [self.header[place] for place in places], 0
        for batch, count in self._batches(names):
            rows = np.arange(done, done := done + len(batch)) + 1
            yield Block(rows, [_cells(batch[name]) for name in names], done / count)


def _cells(column: Any) -> NDArray[Any]:
    array: NDArray[Any] = column.to_numpy(zero_copy_only=False)
    # Whole numbers with a gap would come as floats, and rounded.
    is_rounded = column.null_count and "int" in str(column.type)
    return objects(column.to_pylist()) if is_rounded else array
