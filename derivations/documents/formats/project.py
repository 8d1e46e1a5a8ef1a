"""The macros that a file has from its project: from a main file, or from the book's set-up."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

from derivations.documents.formats.configuration import of_yaml, preamble_of, python_settings
from derivations.documents.formats.files import Refused, load, real
from derivations.documents.formats.includes import Includes
from derivations.documents.formats.stream import Stream
from derivations.documents.formats.tex import TexReader
from derivations.documents.source import Problem, Source
from derivations.latex import Macros

# So many LaTeX files near a chapter are looked at, in search of its main file.
MAX_NEIGHBOURS = 500

# What sets up the maths of the Markdown and reStructuredText in its folder, and below it.
_SET_UPS = """
    _config.yml myst.yml _quarto.yml _metadata.yml _output.yml conf.py index.Rmd preamble.sty
    .vscode/settings.json docusaurus.config.js docusaurus.config.ts astro.config.mjs
    javascripts/mathjax.js javascripts/katex.js js/mathjax.js _includes/mathjax.html
    _includes/head.html _includes/head/custom.html layouts/partials/math.html
""".split()  # noqa: SIM905
_CLASS = re.compile(r"^[ \t]*\\documentclass\s*(?:\[([^\]]*)\])?\s*\{([^{}]*)\}", re.MULTILINE)
_ROOT_COMMENT = re.compile(r"^%\s*!\s*TeX\s+root\s*=\s*(\S[^\n]*)", re.MULTILINE | re.IGNORECASE)


@dataclass(frozen=True)
class Inheritance:
    """What a file starts with. `folders` are where its main file looks for includes."""

    macros: Macros
    inputs: tuple[Path, ...] = ()
    folders: tuple[Path, ...] = ()
    problems: tuple[Problem, ...] = ()
    default_role: object = None


class Project:
    """The files under `root`, as they are on disk during one run. Each is read once."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.of_folder = cache(self._of_folder)
        self._text = cache(_text)
        self._book = cache(self._read_book)
        self._tex_files = cache(_tex_files)

    def of_chapter(self, path: Path, text: str) -> Inheritance:
        """What the main file has defined where it includes the LaTeX file `path`."""
        path, declared = real(path), _CLASS.search(text)
        is_subfile = declared is not None and declared[2] == "subfiles"
        if declared and not is_subfile:
            return Inheritance(Macros())
        said = declared or _ROOT_COMMENT.search(text[:2_000])
        name = (said[1] or "").strip().replace("\0", "") if said else ""
        named = [real(path.parent / (name + end)) for end in (".tex", "")] if name else []
        named = [main for main in named if main.is_relative_to(self.root) and main != path]
        fallbacks = [main for main in named if os.path.isfile(main)]
        kindred = []
        for main in (*fallbacks, *islice(self._neighbours(path), MAX_NEIGHBOURS)):
            if self._is_main(main) and (book := self._book(main)):
                if path in book.macros_at:
                    return _from(book, book.macros_at[path])
                if re.search(rf"[{{/]{re.escape(path.stem)}(?:\.tex)?\}}", self._text(main)):
                    fallbacks.append(main)  # Its \include is commented out for now.
                elif any(chapter.parent == path.parent for chapter in book.macros_at):
                    kindred.append(main)  # It includes the chapters beside this one.
        book = next(map(self._book, (*fallbacks, *kindred)), None)
        return _from(book, book.stream.macros) if book else Inheritance(Macros())

    def _is_main(self, path: Path) -> bool:
        text = self._text(path)
        includes = re.search(r"\\(?:input|include|subfile|(?:sub)?import)", text)
        return bool(includes) and (bool(_CLASS.search(text)) or r"\begin{document}" in text)

    def _neighbours(self, path: Path) -> Iterator[Path]:
        """The LaTeX files in the folders above `path`, and then in the folders beside those."""
        above = [folder for folder in path.parents if folder.is_relative_to(self.root)]
        beside = (inner for folder in above for inner in _folders(folder) if inner not in above)
        for folder in (*above, *islice(beside, MAX_NEIGHBOURS)):
            yield from (file for file in self._tex_files(folder) if file != path)

    def _read_book(self, main: Path) -> TexReader | None:
        reader = TexReader(Stream(), Includes(main, self.root))
        with suppress(Refused):
            reader.learn(Source(str(main), self._text(main)))
            return reader
        return None

    def _of_folder(self, folder: Path) -> Inheritance:
        """What the set-up files in `folder` and above it define. The nearest has the last word."""
        if not folder.is_relative_to(self.root):
            return Inheritance(Macros())
        outer = Inheritance(Macros()) if folder == self.root else self.of_folder(folder.parent)
        stream, inputs = Stream(outer.macros), list(outer.inputs)
        problems, role = list(outer.problems), outer.default_role
        for path in (folder / name for name in _SET_UPS):
            if not (os.path.isfile(path) and real(path).is_relative_to(self.root)):
                continue
            try:
                text = load(path)
                if path.name == "conf.py":
                    role = python_settings(text).get("default_role", role)
                inputs += learn_file(stream, path, text, self.root)
            except Refused as error:
                problems.append(Problem(os.path.relpath(path), f"its macros are not read: {error}"))
        return Inheritance(stream.macros, tuple(inputs), (), tuple(problems), role)


def learn_file(stream: Stream, path: Path, text: str, root: Path) -> list[Path]:
    """Teach `stream` the macros of a file of any kind, and list the files that this took."""
    if front := path.suffix == ".Rmd" and re.match(r"(?s)---\n(.*?)\n---", text):
        text = of_yaml(front[1]) + "\n" + text[front.end() :].replace("$", " ")
    reader = TexReader(stream, Includes(path, root))
    reader.learn(Source(str(path), preamble_of(path, text)))
    return [real(path), *reader.includes.read]


def _from(book: TexReader, macros: Macros) -> Inheritance:
    main = book.includes.main
    return Inheritance(macros, (main, *book.includes.read), (main.parent,))


def _text(path: Path) -> str:
    with suppress(Refused):
        return load(path)
    return ""


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    with suppress(OSError):
        return sorted(os.scandir(folder), key=lambda entry: entry.name)
    return []


def _folders(folder: Path) -> list[Path]:
    entries = (entry for entry in _entries(folder) if entry.name[0] != ".")
    return [Path(entry) for entry in entries if entry.is_dir(follow_symlinks=False)]


def _tex_files(folder: Path) -> list[Path]:
    files = (entry for entry in _entries(folder) if entry.is_file(follow_symlinks=False))
    return [Path(file) for file in files if file.name.lower().endswith((".tex", ".ltx", ".rnw"))]
