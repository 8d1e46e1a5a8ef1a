"""Changes to a text, made in the bytes of its file. All other bytes stay as they are."""

import codecs
import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derivations.documents.formats.files import Refused, decoded, unix_lines
from derivations.documents.source import Source

_BIG_ENDIAN = {codecs.BOM_UTF16_BE: "utf-16-be", codecs.BOM_UTF32_BE: "utf-32-be"}
# What stands for one character of a text: in a file, and in a string of JSON.
_CHARACTER = re.compile(r"\r\n|.", re.DOTALL)
_ESCAPED = re.compile(r"\\r\\n|\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.", re.DOTALL)
_GAP = re.compile(r"[\s,:]*")
_Span = tuple[int, int]


class Change(NamedTuple):
    """`source.text[start:end]` becomes `text`."""

    source: Source
    start: int
    end: int
    text: str


def rewritten(data: bytes, changes: Sequence[Change]) -> bytes:
    """Raises `Refused` if the changes do not fit the file, or its encoding."""
    text, encoding = decoded(data)
    for mark, big_endian in _BIG_ENDIAN.items():
        if data.startswith(mark):
            text, encoding = data.decode(big_endian), big_endian
    if text.encode(encoding, "replace") != data:
        raise Refused("the file would not survive being saved in its encoding")
    for start, end, new in sorted((_placed(text, change) for change in changes), reverse=True):
        text = text[:start] + new + text[end:]
    try:
        return text.encode(encoding)
    except UnicodeError as error:
        raise Refused(f"the fix cannot be written in {encoding}") from error


def _placed(text: str, change: Change) -> tuple[int, int, str]:
    source, new = change.source, change.text
    if source.cell is None:
        mark = int(text.startswith("\ufeff") and not source.text.startswith("\ufeff"))
        spans = [match.span() for match in _CHARACTER.finditer(text, mark)]
        now, line_end = text[mark:], re.search(r"\r\n|\r|\n", text)
        new = new.replace("\n", line_end[0] if line_end else "\n")
    else:
        strings = _strings(text, source.cell)
        spans = [
            m.span() for start, end in strings for m in _ESCAPED.finditer(text, start + 1, end - 1)
        ]
        now = "".join(json.loads(text[start:end]) for start, end in strings)
        new = json.dumps(new, ensure_ascii=text.isascii())[1:-1]
    if unix_lines(now) != source.text or len(spans) != len(source.text):
        raise Refused("the file has changed since it was read")
    start = spans[change.start][0] if change.start < len(spans) else spans[-1][1]
    return start, spans[change.end - 1][1] if change.end > change.start else start, new


def _strings(text: str, cell: int) -> list[_Span]:
    """Where the strings of a cell's source stand in the JSON of a notebook."""
    try:
        cells = _members(text, _member(text, text.index("{"), "cells")[0])
        start, end = _member(text, list(cells)[cell - 1][0], "source")
        return list(_members(text, start)) if text[start] == "[" else [(start, end)]
    except (ValueError, LookupError) as error:
        raise Refused("the notebook is not in format 4") from error


def _member(text: str, start: int, key: str) -> _Span:
    spans = _members(text, start)
    return {json.loads(text[slice(*name)]): next(spans) for name in spans}[key]


def _members(text: str, start: int) -> Iterator[_Span]:
    """The items of the array at `start`; or the keys and values, in turn, of the object."""
    at, decoder = start + 1, json.JSONDecoder()
    while (gap := _GAP.match(text, at)) and text[gap.end()] not in "]}":
        at = decoder.raw_decode(text, gap.end())[1]
        yield gap.end(), at
