"""A table's numbers, parsed once and kept for further passes: in memory if small, else on disk."""

import pickle
from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np

from numeric.tables import Columns, joined

CELLS_IN_MEMORY = 1_000_000
MOST_CELLS_IN_MEMORY = 16_000_000


class Rows:
    """Batches of columns. If one batch does not hold them all, they go to `store`."""

    def __init__(self, chunks: Iterable[Columns], store: IO[bytes]) -> None:
        self._store = store
        self._lengths: list[int] = []
        self._last: Columns = {}
        for batch in _batches(chunks):
            if self._last:
                pickle.dump(self._last, store, pickle.HIGHEST_PROTOCOL)
            self._last = batch
            self._lengths.append(_length(batch))

    def __len__(self) -> int:
        return sum(self._lengths)

    def __iter__(self) -> Iterator[Columns]:
        self._store.seek(0)
        for _ in self._lengths[1:]:
            yield pickle.load(self._store)
        yield self._last

    @property
    def is_large(self) -> bool:
        return len(self._lengths) > 1

    def whole(self) -> Columns:
        return joined(list(self))

    def gather(self) -> None:
        """Make it one batch, in memory."""
        self._last, self._lengths = self.whole(), [len(self)]

    def sample(self, count: int) -> Columns:
        """At most `count` rows, spread over the table in their order, and always the same ones."""
        if len(self) <= count:
            return self.whole()
        # One row at random from each stretch: a fixed stride could follow a period of the data.
        edges = np.linspace(0, len(self), count + 1).astype(np.int64)
        chosen = np.random.default_rng(0).integers(edges[:-1], edges[1:])
        ends = np.cumsum(self._lengths)
        parts = np.split(chosen, np.searchsorted(chosen, ends[:-1]))
        return joined(
            [
                {name: column[part - start] for name, column in batch.items()}
                for batch, part, start in zip(self, parts, ends - self._lengths, strict=True)
            ]
        )


def _batches(chunks: Iterable[Columns]) -> Iterator[Columns]:
    """Each batch costs work of the width squared, so wide tables get larger ones."""
    held: list[Columns] = []
    for chunk in chunks:
        width = len(chunk)
        room = min(CELLS_IN_MEMORY * max(1, width / 50) ** 2, MOST_CELLS_IN_MEMORY)
        if sum(map(_length, held)) * width > room:
            yield joined(held)
            held = []
        held.append(chunk)
    yield joined(held)


def _length(columns: Columns) -> int:
    return len(next(iter(columns.values())))
