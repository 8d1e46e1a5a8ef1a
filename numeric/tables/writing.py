"""Columns as CSV that a spreadsheet opens without running anything."""

import csv
import io
from collections.abc import Iterable, Iterator

from numeric.tables.table import Columns

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def csv_text(chunks: Iterable[Columns]) -> Iterator[str]:
    """The text of a CSV file, piece by piece. Numbers keep every digit.

    >>> import numpy as np
    >>> "".join(csv_text([{"=A1": np.array([-0.1])}]))
    "'=A1\\n-0.1\\n"
    """
    for k, chunk in enumerate(chunks):
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        if k == 0:
            writer.writerow(map(_as_text, chunk))
        columns = (map(_as_text, c) if c.dtype == object else c.tolist() for c in chunk.values())
        writer.writerows(zip(*columns, strict=True))
        yield text.getvalue()


def _as_text(cell: str) -> str:
    return "'" * cell.startswith(FORMULA_STARTS) + cell
