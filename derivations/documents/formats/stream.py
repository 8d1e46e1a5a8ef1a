"""Where every format's reader puts what it finds, and where the author's comments take effect."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from derivations.documents.formats.delimiters import RELATION, Span
from derivations.documents.formats.files import Refused
from derivations.documents.formats.scopes import MacroScopes
from derivations.documents.source import (
    Document,
    Formula,
    Given,
    Heading,
    Item,
    Mark,
    Problem,
    Prose,
    Source,
)
from derivations.latex import LatexError, Macros, parse
from derivations.latex.syntax import Unreadable

MAX_FORMULAS = 50_000
MAX_PROBLEMS = 1_000

STATEMENTS = (
    "theorem", "lemma", "corollary", "proposition", "definition", "example", "exercise",
    "problem", "solution", "proof", "remark", "conjecture",
)  # fmt: skip

_DIRECTIVE = re.compile(r"\s*derivations\s*[:：]\s*(\S*)\s*")
_COMMENT = re.compile(r"\\.|%[^\n]*", re.DOTALL)
# A row that goes on with a term cannot be cut from the one before it.
_INTERTEXT = re.compile(
    r"\\(?:short)?intertext\s*\{(?P<words>(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+)\}"
    r"(?!(?:[\s&]|\\q?quad\b)*+(?:[-+]|\\(?:cdot|times|pm)\b))"
)
_STRAY = re.compile(r"(?<![\w&])&\s?=(?!\s*&?\s*\\\\)|\^[^\n=]{1,60} = | = [^\n=]{0,60}\^")
_NO_MATHS = re.compile(r"(?:\s|\\(?:begin|label)\{[^{}]*\})*+")


def blank(text: str) -> str:
    """Spaces in place of `text`, so that what follows keeps its offset."""
    return " " * len(text)


def _without_comment(match: re.Match[str]) -> str:
    return blank(match[0]) if match[0][0] == "%" else match[0]


def _fault_in_fact(fact: str, macros: Macros) -> str | None:
    try:
        chains = [statement.chain for statement in parse(fact, macros).statements]
    except LatexError as error:
        return error.reason
    reasons = (side.reason for c in chains for side in c.sides if isinstance(side, Unreadable))
    return next(reasons, None if any(c.signs for c in chains) else "write it as a relation")


class Stream:
    """A document in the making."""

    def __init__(self, macros: Macros | None = None, tidy: Callable[[str], str] = str) -> None:
        self.items: list[Item] = []
        self.marks: list[Mark] = []
        self.problems: list[Problem] = []
        self.page: list[str | Formula] = []
        self.tidy = tidy
        self._table = MacroScopes(macros or Macros())
        self.enter, self.leave, self.load = self._table.enter, self._table.leave, self._table.load
        self.define = self._table.define
        self._formulas = 0
        self._is_muted = False
        self._words: list[str] = []
        self._waiting: list[Mark] = []
        self._latest: tuple[Source | None, int] = (None, 0)
        self._on_latest_line: list[Formula] = []
        self._stray_after = -1

    def document(self, path: str) -> Document:
        self._end_prose()
        parts = tuple(self.items), tuple(self.marks), tuple(self.problems)
        return Document(path, *parts, page=tuple(self.page))

    @property
    def macros(self) -> Macros:
        """The macros in force. Later definitions leave this object as it is."""
        return self._table.now()

    def is_authors(self, command: str) -> bool:
        return self._table.is_authors(command)

    @contextmanager
    def muted(self) -> Iterator[None]:
        """Within this, only definitions count."""
        before, self._is_muted = self._is_muted, True
        yield
        self._is_muted = before

    def prose(self, text: str, shown: str | None = None) -> None:
        if not self._is_muted:
            self._words.append(text)
            self.page.append(text if shown is None else shown)

    def show(self, text: str) -> None:
        """Add to the page of a report what means nothing to the judge."""
        self.prose("", text)

    def heading(self, text: str, level: int) -> None:
        self._add(Heading(self.tidy(text).strip(), level))

    def opening(self, name: str) -> None:
        """A theorem, an exercise or the like begins."""
        self.prose(f"\n\n{name.capitalize()}. ", f"\n\n**{name.capitalize()}.** ")

    def problem(self, source: Source, offset: int, message: str) -> None:
        if self._is_muted:
            return
        if len(self.problems) == MAX_PROBLEMS:
            raise Refused(f"it has more than {MAX_PROBLEMS:,} problems, from {self.problems[0]}")
        line = source.place(offset, offset).line
        self.problems.append(Problem(source.path, message, line, source.cell))

    def watch(self, source: Source, text: str, start: int, stop: int) -> None:
        """Warn, once between two formulas, of a step in what was taken for prose."""
        if self._stray_after != self._formulas and (stray := _STRAY.search(text, start, stop)):
            self._stray_after = self._formulas
            remedy = "if a command of yours opens the display, list its file under `macros`"
            self.problem(source, stray.start(), f"a step outside maths is not checked: {remedy}")

    def given(self, source: Source, start: int, end: int) -> None:
        fact = source.text[start:end]
        fact = re.sub(r"\$|^\\\(|\\\)\s*$", lambda match: blank(match[0]), fact)
        if fault := _fault_in_fact(fact, self.macros):
            self.problem(source, start, f"cannot read the fact '{fact.strip()[:60]}': {fault}")
            return
        self._add(Given(Formula(fact, False, self.macros, source, start)))

    def formula(self, source: Source, span: Span, text: str, label: str | None = None) -> None:
        """Add the maths at `span`. `text` is that slice, less its format's own marks."""
        if self._is_muted:
            return self.define(text)
        at = 0
        for aside in _INTERTEXT.finditer(_COMMENT.sub(_without_comment, text)):
            self._formula(
                source, replace(span, start=span.start + at), text[at : aside.start()], label
            )
            self._intertext(source, span.start + aside.start("words"), aside["words"])
            at = aside.end()
        return self._formula(source, replace(span, start=span.start + at), text[at:], label)

    def _intertext(self, source: Source, offset: int, words: str) -> None:
        """The paragraph between two rows of a display."""
        for number, part in enumerate(re.split(r"(?<!\\)\$", words)):
            if number % 2:
                end = offset + len(part)
                self._formula(source, Span(offset, end, end + 1, False), part, None)
            else:
                self.prose(part)
            offset += len(part) + 1

    def _formula(self, source: Source, span: Span, text: str, label: str | None) -> None:
        self._formulas += 1
        if self._formulas > MAX_FORMULAS:
            raise Refused(f"it has more than {MAX_FORMULAS:,} formulas")
        comments = [match for match in _COMMENT.finditer(text) if match[0][0] == "%"]
        if comments:
            text = _COMMENT.sub(_without_comment, text)
        self.define(text)
        formula = Formula(
            text, span.display, self.macros, source, span.start, span.environment, label
        )
        for comment in comments:
            self._comment_within(formula, comment.start(), comment.end())
        if text.strip():
            self._add(formula)
            self.page.append(formula)
        if RELATION.search(text):
            self.marks += [Mark(mark.kind, formula.place()) for mark in self._waiting]
            self._waiting = []
        latest = source, source.place(span.end - 1, span.end).line
        if latest != self._latest:
            self._latest, self._on_latest_line = latest, []
        self._on_latest_line.append(formula)

    def comment(self, source: Source, start: int, end: int) -> None:
        """A mark covers the formulas that end on its line, else the next relation."""
        if self._is_muted or not (mark := self._directive(source, start, end)):
            return
        if self._latest == (source, mark.place.line) and self._on_latest_line:
            self.marks += [Mark(mark.kind, formula.place()) for formula in self._on_latest_line]
            self._on_latest_line = []
        else:
            self._waiting = [mark]

    def _comment_within(self, formula: Formula, start: int, end: int) -> None:
        """A mark covers its own row, else the next; at the very top, the whole formula."""
        text, offset = formula.text, formula.offset
        if not (mark := self._directive(formula.source, offset + start + 1, offset + end)):
            return
        if start < 200 and _NO_MATHS.fullmatch(text, 0, start):
            place = formula.place()
        elif text[(line := text.rfind("\n", 0, start) + 1) : start].strip():
            place = formula.place(line, start)
        else:
            stop = text.find("\n", end + 1)
            place = formula.place(end, None if stop < 0 else stop)
        self.marks.append(Mark(mark.kind, place))

    def _directive(self, source: Source, start: int, end: int) -> Mark | None:
        if not (match := _DIRECTIVE.match(source.text, start, end)):
            return None
        place = source.place(start, end)
        match match[1].rstrip(".,:;").lower():
            case "ignore" | "skip":
                return Mark("ignore", place)
            case "wrong":
                return Mark("wrong", place)
            case "given":
                self.given(source, match.end(), end)
            case word:
                message = f"unknown directive '{word[:40]}': use ignore, wrong or given"
                self.problem(source, start, message)
        return None

    def _add(self, item: Item) -> None:
        if not self._is_muted:
            self._end_prose()
            self.items.append(item)

    def _end_prose(self) -> None:
        if text := self.tidy("".join(self._words)):
            self.items.append(Prose(text))
        self._words = []
