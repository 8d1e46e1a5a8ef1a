"""The files that one document brings in: where they are, and how many there may be."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from derivations.documents.formats.files import (
    MAX_TEXT_BYTES,
    Refused,
    Unsaved,
    load,
    real,
    refuse_past,
)
from derivations.documents.source import Source

MAX_INCLUDES = 1_000
MAX_INCLUDE_DEPTH = 30
MAX_INCLUDED_TEXT = 4 * MAX_TEXT_BYTES


class NotIncluded(Exception):
    """Why a file was left out. It tells nothing of files outside the project."""


class Includes:
    """`open` holds the files that are being read, from `main` inward. None lies outside `root`."""

    def __init__(self, main: Path, root: Path, unsaved: Unsaved | None = None) -> None:
        self.main, self.root, self._unsaved = main, root, unsaved or {}
        self.open = [real(main)]
        self.read: list[Path] = []
        self._size = 0

    def find(self, name: str, folders: Iterable[Path] = (), suffix: str = "") -> Path:
        """Look in `folders`, beside the main file, beside the including one, and in the root."""
        if "\0" in name:
            raise NotIncluded("no such file")
        folders = (*folders, real(self.main.parent), self.open[-1].parent, self.root)
        paths = [real(folder / (name + end)) for folder in folders for end in (suffix, "")]
        inside = [path for path in paths if path.is_relative_to(self.root)]
        if path := next(filter(os.path.isfile, inside), None):
            return path
        is_inside = paths[0] in inside
        raise NotIncluded("no such file" if is_inside else "it is outside the project (--root)")

    @contextmanager
    def reading(self, path: Path) -> Iterator[Source]:
        if path in self.open:
            raise NotIncluded("it includes itself")
        if len(self.open) > MAX_INCLUDE_DEPTH:
            raise NotIncluded(f"includes are nested more than {MAX_INCLUDE_DEPTH} deep")
        try:
            text = self._unsaved[path] if path in self._unsaved else load(path)
        except Refused as error:
            raise NotIncluded(str(error)) from error
        self.read.append(path)
        self._size += len(text)
        refuse_past(MAX_INCLUDED_TEXT, self._size, "what it includes")
        if len(self.read) > MAX_INCLUDES:
            raise Refused(f"it includes more than {MAX_INCLUDES:,} files")
        self.open.append(path)
        yield Source(str(path) if self.main.is_absolute() else os.path.relpath(path), text)
        self.open.pop()
