"""Files into documents: one reader per format, all writing to the same `Stream`."""

import re
from dataclasses import replace
from pathlib import Path

from derivations.documents.formats import markdown, tex
from derivations.documents.formats.files import (
    MAX_TEXT_BYTES,
    Refused,
    Unsaved,
    load,
    project_root,
    real,
    refuse_past,
    size_of,
)
from derivations.documents.formats.includes import Includes
from derivations.documents.formats.notebook import read_notebook
from derivations.documents.formats.project import Project, learn_file
from derivations.documents.formats.settings import Settings
from derivations.documents.formats.stream import Stream
from derivations.documents.source import Document, Source

__all__ = ["FORMATS", "OTHER_FORMATS", "Project", "Refused", "read"]

FORMATS = {
    **dict.fromkeys([".md", ".markdown", ".myst", ".qmd", ".rmd", ".rmarkdown"], "markdown"),
    **dict.fromkeys([".tex", ".ltx", ".rnw"], "latex"),
    ".mdx": "mdx",
    ".rst": "rst",
    ".txt": "text",
    ".ipynb": "notebook",
}
# Documents that may hold maths, and that a check of their folder owns up to passing over.
OTHER_FORMATS = (".adoc", ".asciidoc", ".docx", ".lyx", ".odt", ".org", ".pptx", ".typ")


def read(
    path: str | Path,
    text: str | None = None,
    root: Path | Project | None = None,
    settings: Settings | None = None,
    unsaved: Unsaved | None = None,
) -> Document:
    """The document in the file `path`, or in `text` under that name. Raises `Refused`.

    >>> [item.text for item in read("notes.md", "It costs $5, and $x = 1$").items]
    ['It costs $5, and ', 'x = 1']
    """
    path = Path(path)
    if unsaved and text is None:
        text = unsaved.get(real(path))
    source = Source(str(path), load(path) if text is None else text)
    form = FORMATS.get(path.suffix.lower()) or _format_of(source.text)
    if form != "notebook":
        refuse_past(MAX_TEXT_BYTES, size_of(source.text))
    if not isinstance(root, Project):
        root = Project(real(root) if root else project_root(path.parent))
    is_tex = form == "latex"
    inherited = root.of_chapter(path, source.text) if is_tex else root.of_folder(real(path.parent))
    stream = Stream(inherited.macros, tex.tidy if is_tex else markdown.tidy)
    stream.problems += inherited.problems
    inputs = [*inherited.inputs, *(_apply(settings, stream) if settings else ())]
    includes = Includes(path, root.root, unsaved)
    if is_tex:
        tex.TexReader(stream, includes, inherited.folders).read(source)
    elif form == "notebook":
        read_notebook(source, markdown.MarkdownReader(stream, includes, "markdown"))
    else:
        backticks = form == "rst" and inherited.default_role == "math"
        markdown.MarkdownReader(stream, includes, form, backticks).read(source)
    document = stream.document(source.path)
    return replace(document, included=tuple(includes.read), inputs=tuple(inputs), markup=form)


def _apply(settings: Settings, stream: Stream) -> list[Path]:
    """Put the macros and facts of the settings in force, and list the files that this took."""
    inputs = [settings.path]
    for path in settings.macros:
        try:
            inputs += learn_file(stream, path, load(path), settings.root)
        except Refused as error:
            raise Refused(f"its macro file {path.name} cannot be read: {error}") from error
    for fact in settings.given:
        stream.given(Source(str(settings.path), fact), 0, len(fact))
    return inputs


def _format_of(text: str) -> str:
    """The format of standard input, or of a file whose name does not tell."""
    if re.match(r'\s*\{\s*"(?:cells|metadata|nbformat)"', text):
        return "notebook"
    if "```" in text:
        return "markdown"
    if re.search(r"^\\(?:documentclass|begin\{document\}|section|input)\b", text, re.M):
        return "latex"
    return "rst" if re.search(r"^ *\.\. math::", text, re.M) else "markdown"
