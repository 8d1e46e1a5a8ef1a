"""Where every format's reader puts what it finds, and where the author's comments take effect."""

import re
from collections.abc import Callable

from derivations.documents.formats.delimiters import Span
from derivations.documents.formats.files import Refused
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
from derivations.latex.parsing.definers import DEFINER
from derivations.latex.syntax import Unreadable

MAX_FORMULAS = 50_000
MAX_PROBLEMS = 1_000
MAX_MACRO_COPIES = 5_000_000

_DIRECTIVE = re.compile(r"\s*derivations\s*[:：]\s*(\S*)\s*")
_RELATION = re.compile(r"[=<>≤≥≈＝]|\\(?:[lgn]eq?|[lg]eqslant|approx|equiv|succ|succeq)(?![a-z])")
_COMMENT = re.compile(r"\\.|%[^\n]*", re.DOTALL)
_NO_MATHS = re.compile(r"(?:\s|\\(?:begin|label)\{[^{}]*\})*+")


def blank(text: str) -> str:
    """Spaces in place of `text`, so that what follows keeps its offset."""
    return " " * len(text)


def _fault_in_fact(fact: str, macros: Macros) -> str | None:
    try:
        chains = [statement.chain for statement in parse(fact, macros.copy()).statements]
    except LatexError as error:
        return error.reason
    reasons = (side.reason for c in chains for side in c.sides if isinstance(side, Unreadable))
    return next(reasons, None if any(c.signs for c in chains) else "write it as a relation")


class Stream:
    """A document in the making."""

    def __init__(self) -> None:
        self.items: list[Item] = []
        self.marks: list[Mark] = []
        self.problems: list[Problem] = []
        self.tidy: Callable[[str], str] = str
        self._macros = Macros()
        self._macros_in_use = False
        self._definitions = self._copies = self._formulas = 0
        self._words: list[str] = []
        self._waiting: list[Mark] = []
        self._latest: tuple[Source | None, int] = (None, 0)
        self._on_latest_line: list[Formula] = []

    def document(self, path: str) -> Document:
        self._end_prose()
        return Document(path, tuple(self.items), tuple(self.marks), tuple(self.problems))

    def prose(self, text: str) -> None:
        self._words.append(text)

    def heading(self, text: str, level: int) -> None:
        self._add(Heading(self.tidy(text).strip(), level))

    def problem(self, source: Source, offset: int, message: str) -> None:
        if len(self.problems) == MAX_PROBLEMS:
            raise Refused(f"it has more than {MAX_PROBLEMS:,} problems, from {self.problems[0]}")
        line = source.place(offset, offset).line
        self.problems.append(Problem(source.path, message, line, source.cell))

    def define(self, text: str) -> None:
        """Learn the macros in `text`. The formulas so far keep the meanings that they had."""
        self._definitions += len(DEFINER.findall(text))
        if self._macros_in_use:
            self._copies += self._definitions
            if self._copies > MAX_MACRO_COPIES:
                raise Refused("its macros change too often (docs/limits.md)")
            self._macros, self._macros_in_use = self._macros.copy(), False
        self._macros.learn(text)

    def given(self, source: Source, start: int, end: int) -> None:
        fact = source.text[start:end]
        fact = re.sub(r"\$|^\\\(|\\\)\s*$", lambda match: blank(match[0]), fact)
        if fault := _fault_in_fact(fact, self._macros):
            self.problem(source, start, f"cannot read the fact '{fact.strip()[:60]}': {fault}")
            return
        self._macros_in_use = True
        self._add(Given(Formula(fact, False, self._macros, source, start)))

    def formula(self, source: Source, span: Span, text: str, label: str | None = None) -> None:
        """Add the maths at `span`. `text` is that slice, less its format's own marks."""
        self._formulas += 1
        if self._formulas > MAX_FORMULAS:
            raise Refused(f"it has more than {MAX_FORMULAS:,} formulas")
        comments = [match for match in _COMMENT.finditer(text) if match[0][0] == "%"]
        if comments:
            text = _COMMENT.sub(lambda m: blank(m[0]) if m[0][0] == "%" else m[0], text)
        if DEFINER.search(text):
            self.define(text)
        formula = Formula(
            text, span.display, self._macros, source, span.start, span.environment, label
        )
        for comment in comments:
            self._comment_within(formula, comment.start(), comment.end())
        self._macros_in_use = True
        if text.strip():
            self._add(formula)
        if _RELATION.search(text):
            self.marks += [Mark(mark.kind, formula.place()) for mark in self._waiting]
            self._waiting = []
        latest = source, source.place(span.end - 1, span.end).line
        if latest != self._latest:
            self._latest, self._on_latest_line = latest, []
        self._on_latest_line.append(formula)

    def comment(self, source: Source, start: int, end: int) -> None:
        """A mark covers the formulas that end on its line, else the next relation."""
        if not (mark := self._directive(source, start, end)):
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
        self._end_prose()
        self.items.append(item)

    def _end_prose(self) -> None:
        if text := self.tidy("".join(self._words)):
            self.items.append(Prose(text))
        self._words = []
