"""Columns of numbers from CSV, TSV, xlsx and Parquet files, as people really save them.

A table is read in chunks, so its size is not bound by memory. Whole numbers stay int64 and
decimals become the nearest float64. A cell that is no number is an error that names its row
and column, and whatever is passed over (a title, an empty row) is listed in `Table.notes`.
"""

from pathlib import Path

from numeric.tables.delimited import DelimitedTable
from numeric.tables.parquet import ParquetTable
from numeric.tables.table import Columns, Progress, Table, TableError, joined
from numeric.tables.workbook import WorkbookTable
from numeric.tables.writing import csv_text

__all__ = ["Columns", "Progress", "Table", "TableError", "csv_text", "joined", "open_table"]


def open_table(path: str | Path, heading: str, decimal: str | None = None) -> Table:
    """The table in `path` that has a column called `heading`.

    That name tells the header from any title above it. `decimal` is "." or ",", for files
    whose numbers do not show which of the two is the decimal mark.
    """
    path = Path(path)
    if decimal not in (None, ".", ","):
        raise TableError(f"the decimal mark is '.' or ',', not {decimal!r}")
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
            return ParquetTable(path)
        case b"PK\x03\x04":
            return WorkbookTable(path, heading, decimal)
        case b"\xd0\xcf\x11\xe0":
            raise TableError(f"{path}: an old or encrypted Excel file; save it as .xlsx or .csv")
    return DelimitedTable(path, heading, decimal)
