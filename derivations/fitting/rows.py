"""A table's numbers, parsed once and kept for further passes: in memory if small, else on disk."""

from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np

from numeric.tables import Columns

CELLS_IN_MEMORY = 2_000_000


class Rows:
    """Chunks of columns, spooled to `store`."""

    def __init__(self, chunks: Iterable[Columns], store: IO[bytes]) -> None:
        self._store = store
        self._lengths: list[int] = []
        self._names: list[str] = []
        for chunk in chunks:
            self._names = list(chunk)
            self._lengths.append(len(chunk[self._names[0]]))
            for column in chunk.values():
                np.save(store, column)

    def __len__(self) -> int:
        return sum(self._lengths)

    def __iter__(self) -> Iterator[Columns]:
        """The chunks. A table that is not large is a single one."""
        return self._stored() if self.is_large else iter([self.whole()])

    def _stored(self) -> Iterator[Columns]:
        self._store.seek(0)
        for _ in self._lengths:
            yield {name: np.load(self._store) for name in self._names}

    @property
    def is_large(self) -> bool:
        return len(self) * len(self._names) > CELLS_IN_MEMORY

    def whole(self) -> Columns:
        return self._joined(self._stored())

    def sample(self, count: int) -> Columns:
        """At most `count` rows, spread over the table in their order, and always the same ones."""
        if len(self) <= count:
            return self.whole()
        # One row at random from each stretch: a fixed stride could follow a period of the data.
        edges = np.linspace(0, len(self), count + 1).astype(np.int64)
        chosen = np.random.default_rng(0).integers(edges[:-1], edges[1:])
        ends = np.cumsum(self._lengths)
        parts = np.split(chosen, np.searchsorted(chosen, ends[:-1]))
        return self._joined(
            {name: column[part - start] for name, column in chunk.items()}
            for chunk, part, start in zip(self._stored(), parts, ends - self._lengths, strict=True)
        )

    def _joined(self, chunks: Iterable[Columns]) -> Columns:
        parts = list(chunks)
        return {name: np.concatenate([part[name] for part in parts]) for name in self._names}
