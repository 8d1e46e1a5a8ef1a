"""From the columns of a table to the numbers of a model: categories, dates, classes, a formula."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from derivations.fitting.formula import Formula
from derivations.fitting.options import MAX_TERMS, FitError
from numeric.tables import Columns, Table
from numeric.tables.cells import folded, number
from numeric.tables.dates import DAY, spelled
from numeric.tables.kinds import Dates, Kind, Labels

ROW_NUMBERS = {"id", "rownames", "row names", "row", "index", "unnamed: 0", "#"}
YES = {"yes", "y", "true", "t", "pass", "passed", "success", "present", "ja", "oui", "sí", "是"}
PIECE_CELLS = 500_000


def usable(table: Table, names: Sequence[str]) -> list[str]:
    """Those that can explain anything, with a note on each of the others."""
    kept = []
    for name in names:
        kind, cells = table.kind(table.column(name)), table.samples[name]
        counts = folded(name) in ROW_NUMBERS and len(cells) > 2
        if counts and all(
            number(cell) == k + (number(cells[0]) or 0) for k, cell in enumerate(cells)
        ):
            table.note(f"{name!r} only numbers the rows, and is passed over")
        elif isinstance(kind, Labels) and kind.are_unique:
            table.note(f"{name!r} names the rows rather than groups of them, and is passed over")
        elif not cells and any(table.samples.values()):
            table.note(f"{name!r} is empty, and is passed over")
        else:
            kept.append(name)
    return kept


def kinds_of(table: Table, names: Sequence[str], formula: Formula | None) -> dict[str, Kind]:
    kinds = {name: table.kind(name) for name in names}
    for factor in [formula.target, *formula.factors.values()] if formula else ():
        kinds |= dict.fromkeys(factor.columns, Labels()) if factor.is_category else {}
    for factor in [formula.target, *formula.factors.values()] if formula else ():
        if factor.compute and (texts := [c for c in factor.columns if type(kinds[c]) is Labels]):
            raise FitError(f"{factor.name} needs numbers, but {texts[0]!r} holds categories")
    return kinds


@dataclass(frozen=True)
class Encoding:
    """`levels` has the categories of each column of labels, in order; the first is the baseline.

    Dates count in days since their `origins`. Without an intercept, one feature is `whole`: it has
    a term for its first category too.
    """

    kinds: Mapping[str, Kind]
    target: str
    features: tuple[str, ...]
    formula: Formula | None
    levels: Mapping[str, list[str]] = field(default_factory=dict)
    origins: Mapping[str, int] = field(default_factory=dict)
    whole: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        chunks: Iterable[Columns],
        kinds: Mapping[str, Kind],
        target: str,
        features: Sequence[str],
        formula: Formula | None,
        intercept: bool,
    ) -> "Encoding":
        """`chunks` have been read, so that `kinds` knows all the labels."""
        levels = {
            name: sorted(kind.names, key=_last_if_yes if name == target else _natural)
            for name, kind in kinds.items()
            if isinstance(kind, Labels)
        }
        for name, labels in levels.items():
            if len(labels) > MAX_TERMS:
                raise FitError(f"{name!r} has {len(labels):,} categories, of at most {MAX_TERMS:,}")
        dated = [name for name, kind in kinds.items() if isinstance(kind, Dates)]
        firsts = [[chunk[name].min() for name in dated] for chunk in (chunks if dated else ())]
        origins = {
            name: int(min(row[k] for row in firsts)) // DAY * DAY for k, name in enumerate(dated)
        }
        whole = () if intercept else tuple(name for name in features if name in levels)[:1]
        closed = {
            n: replace(k, is_closed=True) if isinstance(k, Labels) else k for n, k in kinds.items()
        }
        return cls(closed, target, tuple(features), formula, levels, origins, whole)

    @property
    def is_plain(self) -> bool:
        return not (self.formula or self.levels or self.origins)

    @property
    def classes(self) -> list[str]:
        """The names of the target's values 0, 1, ..., if it holds labels."""
        return self.levels.get(self.target, [])

    def notes(self) -> Iterator[str]:
        for name, labels in self.levels.items():
            if name == self.target:
                if len(labels) == 2:
                    yield f"{name!r} counts as 1 for {labels[1]!r} and 0 for {labels[0]!r}"
            elif len(labels) == 1:
                yield f"{name!r} is {labels[0]!r} in every row, so it explains nothing"
            else:
                baseline = f", compared with {labels[0]!r}" * (name not in self.whole)
                yield f"{name!r} is read as {len(labels):,} categories{baseline}"
        for name, origin in self.origins.items():
            yield f"{name!r} counts in days since {spelled(origin)}"

    @cached_property
    def _places(self) -> dict[str, Any]:
        """For each column of labels, from the order in which they were met to that of `levels`."""
        return {
            name: np.array([*map({text: k for k, text in enumerate(labels)}.get, kind.names)])
            for name, labels in self.levels.items()
            if isinstance(kind := self.kinds[name], Labels)
        }

    def plain(self, rows: Columns) -> Columns:
        """With dates in days, and each label as its place in `levels`."""
        numbers = {n: places[rows[n]] for n, places in self._places.items() if n in rows}
        numbers |= {n: (rows[n] - first) / DAY for n, first in self.origins.items() if n in rows}
        return rows | numbers

    def terms(self, rows: Columns) -> Columns:
        """The features of `plain` rows."""
        if self.formula:
            return self.formula.design(rows, self.levels)
        terms: Columns = {}
        for name in self.features:
            if name not in self.levels:
                terms[name] = rows[name]
            for place, label in enumerate(self.levels.get(name, ())):
                if place or name in self.whole:
                    terms[f"{name}[{label}]"] = (rows[name] == place).astype(np.int64)
        return terms

    def __call__(self, rows: Columns) -> Columns:
        """The terms beside the `plain` columns, and the target if its columns are there."""
        rows = self.plain(rows)
        numbers = rows | self.terms(rows)
        if self.formula and rows.keys() >= set(self.formula.target.columns):
            numbers[self.formula.target.name] = self.formula.target.values(rows)
        return numbers

    def in_pieces(self, chunks: Iterable[Columns], width: int) -> Iterator[Columns]:
        """Categories can make the rows many times wider."""
        step = PIECE_CELLS // width + 1
        for chunk in chunks:
            for start in range(0, len(next(iter(chunk.values()))), step):
                yield self({name: column[start : start + step] for name, column in chunk.items()})

    def readers(self, table: Table, names: Sequence[str]) -> dict[str, Kind]:
        """For another table, which may spell its dates in another way."""
        kinds = {name: self.kinds[name] for name in names if name in self.kinds}
        for name, known in kinds.items():
            if isinstance(known, Dates) and isinstance(
                own := table.kind(table.column(name)), Dates
            ):
                kinds[name] = Dates(tuple(f for f in known.forms if f in own.forms) or own.forms)
        return kinds

    def as_written(self, rows: Columns) -> Columns:
        """With labels and dates as text again."""
        shown = dict(rows)
        for name, column in rows.items():
            match self.kinds.get(name):
                case Labels(names=names):
                    shown[name] = np.array(names, dtype=object)[column]
                case Dates():
                    shown[name] = np.array([*map(spelled, column.tolist())], dtype=object)
        return shown


def _natural(label: str) -> tuple[bool, float, str]:
    value = number(label)
    return value is None, value or 0, label.casefold()


def _last_if_yes(label: str) -> tuple[Any, ...]:
    name = label.casefold()
    return name in YES, not name.startswith(("no ", "not ", "non")), *_natural(label)
