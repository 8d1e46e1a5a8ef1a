"""Parquet files, through pyarrow. Their columns have types, so nothing is guessed."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric.extras import import_extra
from numeric.tables.cells import INT64_LIMIT, complaint, number
from numeric.tables.table import CHUNK_CELLS, Table, TableError


class ParquetTable(Table):
    def __init__(self, path: Path) -> None:
        parquet = import_extra("pyarrow.parquet", "parquet")
        try:
            names = parquet.read_schema(path).names
        except (OSError, ValueError) as error:
            raise TableError(f"{path}: a damaged Parquet file: {error}") from None
        super().__init__(
            path, ["" if name.startswith("__index_level_") else name for name in names]
        )
        if "" in self.header:
            self.note("the stored pandas index is not read")

    def _chunks(self, places: Sequence[int]) -> Iterator[tuple[list[NDArray[Any]], float]]:
        from pyarrow import ArrowException, parquet

        names = [self.header[place] for place in places]
        done = 0
        try:
            with parquet.ParquetFile(self.path) as file:
                for batch in file.iter_batches(CHUNK_CELLS // len(names) + 1, columns=names):
                    arrays = [self._numbers(batch[name], name, done) for name in names]
                    done += len(batch)
                    yield arrays, done / file.metadata.num_rows
        except (OSError, ArrowException) as error:
            raise self.error(f"a damaged Parquet file: {error}") from None

    def _numbers(self, column: Any, name: str, done: int) -> NDArray[Any]:
        array: NDArray[Any] = column.to_numpy(zero_copy_only=False)
        if array.dtype.kind in "biuf" and np.isfinite(array).all():
            is_whole = array.dtype.kind != "f" and int(array.max(initial=0)) < INT64_LIMIT
            return array.astype(np.int64 if is_whole else np.float64)
        cells = [None if cell is None else str(cell) for cell in column.to_pylist()]
        values = [number(cell) for cell in cells]
        if None in values:
            k = values.index(None)
            raise self.error(f"row {done + k + 1}, column {name!r}: {complaint(cells[k], '.')}")
        return np.array(values)
