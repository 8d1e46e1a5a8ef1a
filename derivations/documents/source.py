"""A document as the judge sees it: prose, headings, formulas and stated facts, in reading order.

Nothing here tells which format a document came from. A formula's text is a slice of its file in
which whatever is not maths (comments, quote marks, Markdown escapes) is blanked with spaces, so
an offset in the text is an offset in the file, and every message can point at the author's line.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from derivations.terms.records import cached_property

if TYPE_CHECKING:
    from derivations.latex import Macros


@dataclass(frozen=True, order=True)
class Place:
    """A span of a file. All count from 1, in characters; `end_column` is just past the span."""

    path: str
    cell: int | None
    line: int
    column: int
    end_line: int
    end_column: int

    def __str__(self) -> str:
        cell = "" if self.cell is None else f":cell {self.cell}"
        return f"{self.path}{cell}:{self.line}:{self.column}"


@dataclass(frozen=True)
class Source:
    r"""The text of one file, or of one cell of a notebook, with `\n` ending its lines.

    >>> print(Source("notes.md", "one\ntwo three").place(8, 13))
    notes.md:2:5
    """

    path: str
    text: str = field(repr=False)
    cell: int | None = None

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def place(self, start: int, end: int) -> Place:
        starts = self.line_starts
        first, last = bisect_right(starts, start), bisect_right(starts, max(start, end - 1))
        column, end_column = start - starts[first - 1] + 1, end - starts[last - 1] + 1
        return Place(self.path, self.cell, first, column, last, end_column)

    def line(self, number: int) -> str:
        start = self.line_starts[number - 1]
        end = self.text.find("\n", start)
        return self.text[start : None if end < 0 else end]


@dataclass(frozen=True, eq=False)
class Formula:
    r"""One piece of maths, without its delimiters.

    `environment` is the bare environment that delimits it (`align*`, `eqnarray`), whose `\begin`
    and `\end` are not in `text`; one inside `$$` stays in `text`. `label` is a name given outside
    the maths (`:eqlabel:`, `{#eq-loss}`); `\label` and `\tag` stay in `text`.
    """

    text: str
    display: bool
    macros: Macros = field(repr=False)
    source: Source = field(repr=False)
    offset: int
    environment: str | None = None
    label: str | None = None

    def place(self, start: int = 0, end: int | None = None) -> Place:
        """Where `text[start:end]` stands, less the white space around it."""
        part = self.text[start:end]
        start += self.offset + len(part) - len(part.lstrip())
        return self.source.place(start, start + len(part.strip()))


@dataclass(frozen=True)
class Prose:
    r"""All the text between two other items. Paragraphs are parted by a blank line.

    Code and comments are gone, and so are emphasis marks, link targets and font commands. A
    reference to an equation reads `\eqref{label}` in every format.
    """

    text: str


@dataclass(frozen=True)
class Heading:
    """The start of a section (level 1 is the outermost), or of a slide (level 6)."""

    text: str
    level: int


@dataclass(frozen=True)
class Given:
    """A fact that the author states to the checker: it holds from here on, and gets no finding."""

    formula: Formula


Item = Prose | Heading | Formula | Given


@dataclass(frozen=True)
class Mark:
    """The author's word that the steps on some lines are to be skipped, or are wrong on purpose."""

    kind: Literal["ignore", "wrong"]
    place: Place


@dataclass(frozen=True)
class Problem:
    """What kept a file, or a part of it, from being read. `refused` means the whole file."""

    path: str
    message: str
    line: int | None = None
    cell: int | None = None
    refused: bool = False

    def __str__(self) -> str:
        where = (self.path, self.cell and f"cell {self.cell}", self.line)
        return ":".join(str(part) for part in where if part) + f": {self.message}"


@dataclass(frozen=True)
class Document:
    """One file with all that it includes. The judge reads `items`; `run` applies the `marks`.

    `inputs` are the other files that its macros came from. `page` is all of it as a report shows
    it: its formulas, and between them the author's text in the `markup` of its format.
    """

    path: str
    items: tuple[Item, ...]
    marks: tuple[Mark, ...] = ()
    problems: tuple[Problem, ...] = ()
    included: tuple[Path, ...] = ()
    inputs: tuple[Path, ...] = ()
    page: tuple[str | Formula, ...] = field(default=(), repr=False)
    markup: str = "markdown"
