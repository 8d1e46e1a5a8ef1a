"""Jupyter notebooks: the Markdown cells, read as one document."""

import json

from derivations.documents.formats.files import MAX_TEXT_BYTES, Refused, refuse_past, unix_lines
from derivations.documents.formats.markdown import read_markdown
from derivations.documents.formats.stream import Stream
from derivations.documents.source import Source


def read_notebook(source: Source, stream: Stream) -> None:
    size = 0
    for number, cell in enumerate(_cells(source.text), 1):
        match cell:
            case {"cell_type": "markdown", "source": str() | list() as lines} if all(
                isinstance(line, str) for line in lines
            ):
                text = unix_lines("".join(lines))
            case {"cell_type": str(kind)} if kind != "markdown":
                continue
            case _:
                raise Refused(f"it is not a valid notebook: cell {number} has no type or no text")
        size += len(text)
        refuse_past(MAX_TEXT_BYTES, size, "its Markdown")
        read_markdown(Source(source.path, text, number), stream)
        stream.prose("\n\n")


def _cells(text: str) -> list[object]:
    try:
        notebook = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Refused(f"it is not a valid notebook: {error}") from error
    match notebook:
        case {"cells": list(cells)} | {"worksheets": [{"cells": list(cells)}]}:
            return cells
    raise Refused("it is not a valid notebook: it has no list of cells")
