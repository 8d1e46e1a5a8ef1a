"""Bytes into text, and the rule that a document may name no file outside its project."""

import os
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import chardet

from derivations.terms import DerivationsError

MAX_TEXT_BYTES = 2 * 2**20
MAX_NOTEBOOK_BYTES = 64 * 2**20
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-32", "gb18030", "cp1252"]


class Refused(DerivationsError):
    """A file that cannot be checked at all. The message gives the cause, but not the path."""


def load(path: Path) -> str:
    limit = MAX_NOTEBOOK_BYTES if path.suffix.lower() == ".ipynb" else MAX_TEXT_BYTES
    try:
        with path.open("rb") as file:
            return decode(file, limit)
    except OSError as error:
        raise Refused(str(error.strerror).lower()) from error


def refuse_past(limit: int, size: int, subject: str = "it") -> None:
    if size > limit:
        raise Refused(f"{subject} is larger than the limit of {limit // 2**20} MiB")


def decode(file: BinaryIO, limit: int) -> str:
    data = file.read(limit + 1)
    refuse_past(limit, len(data))
    encoding = chardet.detect(data, max_bytes=limit, include_encodings=_ENCODINGS)["encoding"]
    with suppress(UnicodeError):
        if encoding and "\0" not in (text := data.decode(encoding)):
            return unix_lines(text)
    raise Refused("it is binary, or in an unknown encoding: save it as UTF-8 text")


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def real(path: Path) -> Path:
    """`path` with its links followed. Unlike `Path.resolve`, this survives a loop of links."""
    return Path(os.path.realpath(path))


def git_top(folder: Path) -> Path | None:
    return next((top for top in (folder, *folder.parents) if os.path.exists(top / ".git")), None)


def project_root(folder: Path) -> Path:
    """The enclosing git work tree, else the working directory if it holds `folder`, else that."""
    folder, here = real(folder), real(Path())
    return git_top(folder) or (here if folder.is_relative_to(here) else folder)
