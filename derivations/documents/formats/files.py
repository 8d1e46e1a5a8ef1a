"""Bytes into text, and the rule that a document may name no file outside its project."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import chardet

from derivations.terms import DerivationsError

MAX_TEXT_BYTES = 2 * 2**20
MAX_FILE_BYTES = 64 * 2**20
IMAGE = re.compile(r"data:[\w/+.-]{1,40};base64,[\w+/=]*+", re.ASCII)
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-32", "gb18030", "cp1252"]

# Texts that stand in for what is on disk, by the real path of their file.
Unsaved = Mapping[Path, str]


class Refused(DerivationsError):
    """A file that cannot be checked at all. The message gives the cause, but not the path."""


def load(path: Path) -> str:
    """Markdown and notebooks may be large, for the images in them."""
    limit = MAX_FILE_BYTES if path.suffix.lower() in (".ipynb", ".md") else MAX_TEXT_BYTES
    try:
        with path.open("rb") as file:
            return decode(file, limit)
    except OSError as error:
        raise Refused(str(error.strerror).lower()) from error


def refuse_past(limit: int, size: int, subject: str = "it") -> None:
    if size > limit:
        raise Refused(f"{subject} is larger than the limit of {limit // 2**20} MiB")


def size_of(text: str) -> int:
    return len(text) - sum(image.end() - image.start() for image in IMAGE.finditer(text))


def decode(file: BinaryIO, limit: int) -> str:
    data = file.read(limit + 1)
    refuse_past(limit, len(data))
    return unix_lines(decoded(data)[0])


def decoded(data: bytes) -> tuple[str, str]:
    """The text, with its line ends as they are, and its encoding."""
    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)[
        "encoding"
    ]
    with suppress(UnicodeError):
        if encoding and "\0" not in (text := data.decode(encoding)):
            if not encoding.lower().startswith("utf"):  # Some pairs of GBK are UTF-8 by chance.
                _refuse_mixture(data.decode("utf-8", "replace"), 3 if "18030" in encoding else 1)
            return text, encoding
    raise Refused("it is binary, or in an unknown encoding: save it as UTF-8 text")


def _refuse_mixture(as_utf8: str, odds: int) -> None:
    """In a file that is UTF-8 but for a stray byte, β would become Î² and raise a false alarm."""
    stray = as_utf8.count("\ufffd")
    if stray and len(re.findall(r"[^\0-\x7f\ufffd]", as_utf8)) >= odds * stray:
        line = as_utf8.count("\n", 0, as_utf8.index("\ufffd")) + 1
        raise Refused(f"it is UTF-8, but line {line} has a byte of another encoding: retype it")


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
