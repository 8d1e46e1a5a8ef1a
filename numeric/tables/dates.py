"""Dates and times as people type them, as microseconds since 1970 in UTC."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta

EPOCH, TICK = datetime(1970, 1, 1), timedelta(microseconds=1)
DAY = 86_400_000_000
ISO = "ISO"
DAY_FIRST = ("%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y", "%d.%m.%Y", "%d.%m.%y")
MONTH_FIRST = ("%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y")
PLAIN = (
    *(ISO, "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y-%m", "%Y/%m", "%m/%Y", "%Y年%m月%d日"),
    *(
        form.replace("M", month)
        for form in ("%d M %Y", "M %d, %Y", "M %d %Y", "%d-M-%Y", "%d-M-%y", "M %Y", "M-%Y")
        for month in ("%b", "%B")
    ),
)
ORDERS = {None: (*DAY_FIRST, *MONTH_FIRST), "dmy": DAY_FIRST, "mdy": MONTH_FIRST}
CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
QUARTER = re.compile(r"(\d{4})[- ]?Q([1-4])")


def moment(cell: object, form: str) -> int | None:
    """The time in `cell`, or None.

    >>> moment("2/1/1970", "%d/%m/%Y") == moment("1970-01-02T01:00+01:00", ISO) == DAY
    True
    """
    if isinstance(cell, str):
        cell = _parsed(cell.strip(), form)
    if not isinstance(cell, date):
        return None
    when = cell if isinstance(cell, datetime) else datetime(cell.year, cell.month, cell.day)
    return ((when.astimezone(UTC).replace(tzinfo=None) if when.tzinfo else when) - EPOCH) // TICK


def _parsed(text: str, form: str) -> datetime | None:
    if form == ISO and (quarter := QUARTER.fullmatch(text)):
        text = f"{quarter[1]}-{3 * int(quarter[2]) - 2:02}-01"
    for clock in CLOCKS if ":" in text and form != ISO else CLOCKS[:1]:
        try:
            if form != ISO:
                return datetime.strptime(text, form + clock)
            return datetime.fromisoformat(text) if text[4:5] == "-" else None
        except ValueError:
            pass
    return None


def forms_of(cells: Sequence[object], order: str | None) -> list[str]:
    """The spellings that fit the most cells, if they fit half of them."""
    probes = [cell for cell in cells[:: len(cells) // 5 + 1] if re.search(r"\d\d", str(cell))]
    forms = [f for f in (*PLAIN, *ORDERS[order]) if any(moment(c, f) is not None for c in probes)]
    if forms[:1] == [ISO] and all(moment(cell, ISO) is not None for cell in cells):
        return [ISO]
    counts = {form: sum(moment(cell, form) is not None for cell in cells) for form in forms}
    most = max([len(cells) / 2, *counts.values()])
    return [form for form in forms if counts[form] == most]


def spelled(microseconds: int) -> str:
    return str(EPOCH + microseconds * TICK).removesuffix(" 00:00:00")
