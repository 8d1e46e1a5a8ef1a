"""Files into documents: one reader per format, all writing to the same `Stream`."""

import re
from dataclasses import replace
from pathlib import Path

from derivations.documents.formats.files import (
    MAX_TEXT_BYTES,
    Refused,
    load,
    project_root,
    real,
    refuse_past,
)
from derivations.documents.formats.markdown import read_markdown
from derivations.documents.formats.notebook import read_notebook
from derivations.documents.formats.settings import Settings
from derivations.documents.formats.stream import Stream
from derivations.documents.formats.tex import TexReader
from derivations.documents.source import Document, Source

__all__ = ["FORMATS", "Refused", "read"]

FORMATS = {
    **dict.fromkeys([".md", ".markdown", ".mdx", ".myst", ".qmd", ".rmd"], "markdown"),
    **dict.fromkeys([".tex", ".ltx"], "latex"),
    ".txt": "text",
    ".ipynb": "notebook",
}


def read(
    path: str | Path,
    text: str | None = None,
    root: Path | None = None,
    settings: Settings | None = None,
) -> Document:
    """The document in the file `path`, or in `text` under that name. Raises `Refused`.

    >>> [item.text for item in read("notes.md", "It costs $5, and $x = 1$").items]
    ['It costs $5, and ', 'x = 1']
    """
    path = Path(path)
    source = Source(str(path), load(path) if text is None else text)
    stream = Stream()
    if settings:
        stream.define(settings.macros)
        for fact in settings.given:
            stream.given(Source(str(settings.path), fact), 0, len(fact))
    included: list[Path] = []
    form = FORMATS.get(path.suffix.lower()) or _format_of(source.text)
    if form != "notebook":
        refuse_past(MAX_TEXT_BYTES, len(source.text))
    match form:
        case "latex":
            reader = TexReader(stream, path, real(root) if root else project_root(path.parent))
            reader.read(source, path)
            included = reader.included
        case "notebook":
            read_notebook(source, stream)
        case name:
            read_markdown(source, stream, plain=name == "text")
    return replace(stream.document(source.path), included=tuple(included))


def _format_of(text: str) -> str:
    """The format of standard input, or of a file whose name does not tell."""
    if re.match(r'\s*\{\s*"(?:cells|metadata|nbformat)"', text):
        return "notebook"
    is_tex = re.search(r"^\\(?:documentclass|begin\{document\}|section|input)\b", text, re.M)
    return "latex" if is_tex and "```" not in text else "markdown"
