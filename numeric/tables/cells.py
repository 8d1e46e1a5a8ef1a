"""Numbers as people type them: decimal commas, grouped thousands, typographic signs."""

import math
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from numbers import Integral, Real

OTHER_MARK = {".": ",", ",": "."}
TRUTH = {"true": 1, "false": 0}
INT64_LIMIT = 2**63
GAPS = ("", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "<NA>", "NaT", "?")
GAPS_IN_NUMBERS = (*GAPS, "na", "n.a.", "None", "-", "–", "—", ".", "..")
"""Among labels, these others may well be a category."""


def _spelling(decimal: str) -> re.Pattern[str]:
    mark, group = re.escape(decimal), f"[{OTHER_MARK[decimal]} '’]"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+)"
    return re.compile(rf"[+-]?(?:{whole}(?:{mark}\d*)?|{mark}\d+)(?:[eE][+-]?\d+)?", re.ASCII)


SPELLINGS = {mark: _spelling(mark) for mark in OTHER_MARK}
PLAIN = {mark: str.maketrans(mark, ".", OTHER_MARK[mark] + " '’") for mark in OTHER_MARK}
# Not NFKC throughout: that would read 10² as 102.
ASCII = {ord("−"): "-"} | {
    code: unicodedata.normalize("NFKC", chr(code))
    for code in (0xA0, 0x2009, 0x202F, *range(0xFF0B, 0xFF1A))
}


def folded(name: str) -> str:
    """A column's name without what people do not see as a difference."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _trimmed(cell: str) -> str:
    return (cell if cell.isascii() else cell.translate(ASCII)).strip()


def number(cell: object, decimal: str = ".") -> int | float | None:
    """The finite number in `cell`, or None.

    >>> number("1.234,5", ","), number("−12"), number("1,5"), number("nan")
    (1234.5, -12, None, None)
    """
    if isinstance(cell, str):
        text = _trimmed(cell)
        if not SPELLINGS[decimal].fullmatch(text):
            return TRUTH.get(text.lower())
        text = text.translate(PLAIN[decimal])
        cell = int(text) if len(text) <= 20 and text.lstrip("+-").isdigit() else float(text)
    if isinstance(cell, int | Integral) and abs(int(cell)) < INT64_LIMIT:
        return int(cell)
    return float(cell) if isinstance(cell, float | Real | Decimal) and math.isfinite(cell) else None


def decimal_marks(cells: Iterable[object]) -> tuple[str | None, list[str]]:
    """The decimal mark that most cells call for, and the cells that either mark would fit.

    >>> decimal_marks(["1,5", "1.234", "7"])
    (',', ['1.234'])
    """
    votes = dict.fromkeys(OTHER_MARK, 0)
    ambiguous = []
    for cell in cells:
        if not isinstance(cell, str):
            continue
        text = _trimmed(cell)
        point, comma = SPELLINGS["."].fullmatch(text), SPELLINGS[","].fullmatch(text)
        if bool(point) != bool(comma):
            votes["." if point else ","] += 1
        elif point and ("." in text or "," in text):
            ambiguous.append(cell)
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None, ambiguous


def is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def is_gap(cell: object, marks: tuple[str, ...] = GAPS_IN_NUMBERS) -> bool:
    return cell.strip() in marks if isinstance(cell, str) else cell is None or cell != cell


def shown(cell: object) -> str:
    return repr(str(cell).strip()[:40])


def is_text(cell: object) -> bool:
    text = _trimmed(cell) if isinstance(cell, str) else ""
    is_number = SPELLINGS["."].fullmatch(text) or SPELLINGS[","].fullmatch(text)
    return bool(text) and not is_number and text.lower() not in TRUTH


def complaint(cell: object, decimal: str) -> str:
    """Why `cell` is no number."""
    if number(cell, OTHER_MARK[decimal]) is not None:
        return f"{shown(cell)} does not fit the decimal mark {decimal!r} (--decimal sets it)"
    return f"{shown(cell)} is not a finite number"
