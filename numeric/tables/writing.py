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
            writer.writerow("'" * name.startswith(FORMULA_STARTS) + name for name in chunk)
        writer.writerows(zip(*(column.tolist() for column in chunk.values()), strict=True))
        yield text.getvalue()
