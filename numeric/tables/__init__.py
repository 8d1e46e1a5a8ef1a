"""Columns from CSV, TSV, xlsx and Parquet files and DataFrames, as people really keep them.

A table is read in chunks, so its size is not bound by memory. Whole numbers stay int64 and
decimals become the nearest float64. A cell that does not fit its column is an error that names
the place, and whatever is passed over (a title, an incomplete row) is listed in `Table.notes`.
"""

import os
from pathlib import Path
from typing import Any

from numeric.tables.dates import ORDERS
from numeric.tables.delimited import DelimitedTable
from numeric.tables.frame import FrameTable
from numeric.tables.parquet import ParquetTable
from numeric.tables.table import Columns, Progress, Table, TableError, joined
from numeric.tables.workbook import WorkbookTable
from numeric.tables.writing import csv_text

__all__ = ["Columns", "Progress", "Table", "TableError", "csv_text", "joined", "open_table"]


def open_table(
    source: Any, heading: str, decimal: str | None = None, dates: str | None = None
) -> Table:
    """A DataFrame, or the table at a path that has a column called `heading`.

    That name tells the header from any title above it. `decimal` is "." or ",", and `dates` is
    "dmy" or "mdy", for tables that leave those open.
    """
    if decimal not in (None, ".", ","):
        raise TableError(f"the decimal mark is '.' or ',', not {decimal!r}")
    if dates not in ORDERS:
        raise TableError(f"the order of dates is 'dmy' or 'mdy', not {dates!r}")
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        return FrameTable(source, dates)
    if not isinstance(source, str | os.PathLike):
        raise TableError(f"a table is a path or a pandas DataFrame, not {type(source).__name__}")
    path = Path(source)
    try:
        if path.exists() and not path.is_file():
            raise TableError(f"{path}: not a file (a table is read more than once, so no pipe)")
        with path.open("rb") as file:
            magic = file.read(4)
    except OSError as error:
        raise TableError(f"{path}: {error.strerror}") from None
    match magic:
        case b"":
            raise TableError(f"{path}: the file is empty")
        case b"PAR1":
            return ParquetTable(path, dates)
        case b"PK\x03\x04":
            return WorkbookTable(path, heading, decimal, dates)
        case b"\xd0\xcf\x11\xe0":
            raise TableError(f"{path}: an old or encrypted Excel file; save it as .xlsx or .csv")
    return DelimitedTable(path, heading, decimal, dates)
