"""Jupyter notebooks: the Markdown cells, read as one document."""

import json
import re
from contextlib import suppress

from derivations.documents.formats.configuration import of_yaml
from derivations.documents.formats.files import (
    MAX_TEXT_BYTES,
    Refused,
    refuse_past,
    size_of,
    unix_lines,
)
from derivations.documents.formats.markdown import MarkdownReader
from derivations.documents.source import Source

_MAGIC = re.compile(r"%%(?:latex|markdown)\b")


def read_notebook(source: Source, reader: MarkdownReader) -> None:
    size = 0
    for number, cell in enumerate(_cells(source.text), 1):
        match cell:
            case {"cell_type": "markdown", "source": str() | list() as lines} if all(
                isinstance(line, str) for line in lines
            ):
                text = unix_lines("".join(lines))
            case {"cell_type": "code", "source": str() | list() as lines} if _MAGIC.match(
                text := unix_lines("".join(line for line in lines if isinstance(line, str)))
            ):
                pass
            case {"cell_type": "raw", "source": str() | list() as lines}:
                raw = "".join(line for line in lines if isinstance(line, str))[:MAX_TEXT_BYTES]
                if front := re.match(r"(?s)---\n(.*?)\n---", raw):  # as Quarto has it
                    raw = ""
                    with suppress(Refused):
                        raw = of_yaml(front[1])
                reader.learn(raw.replace("$", " "))
                continue
            case {"cell_type": str(kind)} if kind != "markdown":
                continue
            case _:
                raise Refused(f"it is not a valid notebook: cell {number} has no type or no text")
        size += size_of(text)
        refuse_past(MAX_TEXT_BYTES, size, "its Markdown")
        reader.read(Source(source.path, text, number))
        reader.stream.prose("\n\n")


def _cells(text: str) -> list[object]:
    try:
        notebook = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Refused(f"it is not a valid notebook: {error}") from error
    match notebook:
        case {"cells": list(cells)} | {"worksheets": [{"cells": list(cells)}]}:
            return cells
    raise Refused("it is not a valid notebook: it has no list of cells")
