"""What a column holds: numbers, dates or labels. Each kind reads a cell as a number."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, time, timedelta

from numeric.tables import dates
from numeric.tables.cells import complaint, folded, is_text, number, shown

UNIT = re.compile(r"[-+−(]?[$€£¥<>~] ?-?\d[\d.,' ]*\)?|[-+−]?\d[\d.,' ]*[^\d\s]{1,8}")
DAY_AND_MONTH = re.compile(r"(0[1-9]|[12]\d|3[01])\.(0[1-9]|1[012])\.?")
FEW = 10


@dataclass(frozen=True)
class Numbers:
    decimal: str = "."

    def read(self, cell: object) -> int | float | None:
        return number(cell, self.decimal)

    def complaint(self, cell: object) -> str:
        return complaint(cell, self.decimal)


@dataclass(frozen=True)
class Dates:
    """They are read as microseconds since 1970. `forms` has several if the first rows fit them."""

    forms: tuple[str, ...] = (dates.ISO,)

    def read(self, cell: object) -> int | None:
        return dates.moment(cell, self.forms[0])

    def complaint(self, cell: object) -> str:
        return f"{shown(cell)} is not a date like the others"


@dataclass
class Labels:
    """Each label is read as its place in `names`. Case, spaces and a last full stop do not matter.

    `are_unique` marks a column that tells rows apart, rather than groups of them.
    """

    names: list[str] = field(default_factory=list)
    are_unique: bool = False
    is_closed: bool = False
    places: dict[str, int] = field(default_factory=dict)

    def read(self, cell: object) -> int | None:
        is_whole = isinstance(cell, float) and cell.is_integer()
        name = " ".join((f"{cell:.0f}" if is_whole else str(cell)).split())
        key = folded(name).rstrip(".")
        if key not in self.places and not self.is_closed:
            self.places[key] = len(self.names)
            self.names.append(name)
        return self.places.get(key)

    def complaint(self, cell: object) -> str:
        return f"{shown(cell)} is none of the categories that were fitted"


Kind = Numbers | Dates | Labels


def kind_of(cells: Sequence[object], order: str | None) -> Kind:
    """From some cells that are no gaps. If half are numbers, the others are errors."""
    if not cells:
        return Numbers()
    if all(isinstance(cell, str) and DAY_AND_MONTH.fullmatch(cell.strip()) for cell in cells):
        words = list(cells) if any(str(cell).strip()[0] == "0" for cell in cells) else []
    else:
        words = [c for c in cells if is_text(c) or isinstance(c, date | time | timedelta)]
    if 2 * len(words) <= len(cells):
        return Numbers()
    if forms := dates.forms_of(words, order):
        return Dates(tuple(forms))
    different = len({str(cell).strip().casefold() for cell in cells})
    # Amounts with a unit are flawed numbers, unless they are a few sizes, such as "36 months".
    amounts = sum(bool(UNIT.fullmatch(str(cell).strip())) for cell in words)
    if 2 * amounts > len(cells) and different > min(FEW, len(cells) / 2):
        return Numbers()
    return Labels(are_unique=different > max(2, 0.8 * len(cells)))
