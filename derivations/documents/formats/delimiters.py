"""Where a piece of maths ends, and whether a dollar sign opens one at all.

TeX's dollars always pair up. In Markdown they are also prices, shell variables and slips of the
finger, so a pair counts only if what stands between reads as maths. A dollar that is turned down
is skipped alone, which puts the pairs after it back in step.
"""

import re
from dataclasses import dataclass, replace

from derivations.terms.records import cached_property

ENVIRONMENTS = (
    "equation|align|alignat|flalign|xalignat|gather|multline|eqnarray|IEEEeqnarray|displaymath"
    "|math|dmath|empheq|subeqnarray"
)
# These belong inside maths, but MathJax also typesets them bare.
_INNER_ENVIRONMENTS = "aligned|gathered|split|array|cases|[pbBvV]?matrix"
OPENER = (
    rf"(?P<maths>\$\$?|\\[(\[]|\\begin\s?\{{(?P<environment>(?:{ENVIRONMENTS})\*?)\}}"
    rf"|\\begin\{{(?P<inner>{_INNER_ENVIRONMENTS})\}})"
)
RELATION = re.compile(r"[=<>≤≥≈＝]|\\(?:[lgn]eq?|[lg]eqslant|approx|equiv|succ|succeq)(?![a-z])")
# Code whose value knitr or Quarto will put in its place.
COMPUTED = re.compile(r"`(?:r|\{\w+\}) [^`\n]*`")
_CLOSERS = {"$$": "$$", "$": "$", "$`": "`$", r"\(": r"\)", r"\[": r"\]"}
_CLOSERS |= {"\\" + opener: "\\" + _CLOSERS[opener] for opener in (r"\(", r"\[")}
_PARAGRAPH_END = r"\n[ \t>]*\n"

_TEXT_GROUP = r"\\(?:text[a-z]*|[mh]box|tag|intertext)\s*\{(?:[^{}]|\{[^{}]*+\})*+\}"
_UP_TO_DOLLAR = re.compile(rf"(?:{COMPUTED.pattern}|{_TEXT_GROUP}|\\.|[^$\\])*+(?=\$)", re.DOTALL)
_NOT_WORDS = re.compile(rf"{COMPUTED.pattern}|{_TEXT_GROUP}|\\[a-zA-Z]+|\{{[^{{}}]*+\}}|%[^\n]*")
_WORD = re.compile(
    r"[\u4e00-\u9fff]|[A-Za-z]{3} +[A-Za-z]{3,} +[A-Za-z]{2}|\b(?:the|and|or|is|are|of|to|in|for"
    r"|we|so|then|that|with|each|per|but|it|not|from|gives|where)\b"
)
_SIGN = re.compile(r"[\\^_={<>≤≥≈＝]")
_SET_UP = re.compile(r"\s*(?:\[(?:[^\[\]{}]|\{[^{}]*\})*+\])?")
_COLUMNS = re.compile(_SET_UP.pattern + r"\s*\{[^{}]*\}")
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
# A sign between two inline formulas joins them, if no words around them may belong to a side.
_BETWEEN = re.compile(r"[ ~]*([=≈≤≥<>+−×·])[ ~]*\$(?!\$)")
_BEFORE_SIDE = re.compile(
    r"(?:\A|\n\n|[.:：，。]|[a-z],|\b(?:is|[sS]o|[tT]h(?:en|us|at|erefore)|[hH]ence|gets?|gives|have))\s*\Z"
)
_AFTER_SIDE = re.compile(r"[.,;，。](?!\d)|[ \t]*(?:\n\n|\n?\Z)")


@dataclass(frozen=True)
class Span:
    """The maths is `text[start:stop]`, and its closing delimiter ends at `end`.

    If it `is_joined`, it is several formulas with signs between them, and holds their dollars.
    """

    start: int
    stop: int
    end: int
    display: bool
    environment: str | None = None
    is_joined: bool = False


class Delimiters:
    """Finds closing delimiters in one text, for openers that come in reading order."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._found: dict[str, tuple[int, re.Match[str] | None]] = {}

    def next(self, pattern: str, start: int) -> re.Match[str] | None:
        """The first match from `start`. Remembering it keeps many unclosed openers linear."""
        origin, match = self._found.get(pattern, (start + 1, None))
        if origin > start or (match and match.start() < start):
            match = re.compile(pattern).search(self.text, start)
            self._found[pattern] = start, match
        return match

    def before(self, pattern: str, start: int, stop: int) -> bool:
        match = self.next(pattern, start)
        return match is not None and match.start() < stop

    def in_paragraph(self, start: int, stop: int) -> bool:
        return not self.before(_PARAGRAPH_END, start, stop)

    def group_end(self, start: int) -> int:
        """Just past the brace that closes the one at `start`, or else the end of its paragraph."""
        if start in self._groups:
            return self._groups[start]
        paragraph_end = self.next(_PARAGRAPH_END, start)
        return paragraph_end.start() if paragraph_end else len(self.text)

    @cached_property
    def _groups(self) -> dict[int, int]:
        opened, ends = [], {}
        for brace in _BRACE.finditer(self.text):
            if brace[0] == "{":
                opened.append(brace.start())
            elif brace[0] == "}" and opened:
                ends[opened.pop()] = brace.end()
        return ends

    def joined(self, opener: int, span: Span) -> Span:
        """`$a$ = $b$` as one formula, where `span` is that of `a`. Other spans stay as they are."""
        last, signs = span, ""
        if self.text[opener : span.start] != "$" or not _BETWEEN.match(self.text, span.end):
            return span
        if not _BEFORE_SIDE.search(self.text, max(opener - 20, 0), opener):
            return span
        while (sign := _BETWEEN.match(self.text, last.end)) and len(signs) < 50:
            if not (following := self._close_dollar(sign.end())):
                return span
            last, signs = following, signs + sign[1]
        if RELATION.search(signs) and _AFTER_SIDE.match(self.text, last.end):
            return replace(last, start=span.start, is_joined=True)
        return span

    def close(self, opener: re.Match[str]) -> Span | None:
        """The maths that `opener` begins, if it is closed."""
        start, sign = opener.end(), opener[0]
        if name := opener["environment"] or opener["inner"]:
            return self._close_environment(opener, name)
        if sign == "$":
            return self._close_dollar(start)
        closer = self.next(rf"(?<!\\)(?:\\\\)?({re.escape(_CLOSERS[sign])})", start)
        if closer is None:
            return None
        stop, display = closer.start(1), sign == "$$" or sign.endswith("[")
        if self.before(rf"(?<!\\){re.escape(sign)}", start, stop - 1):
            return None
        return Span(start, stop, closer.end(), display)

    def _close_dollar(self, start: int) -> Span | None:
        limit = self.next(_PARAGRAPH_END, start)
        maths = _UP_TO_DOLLAR.match(self.text, start, limit.start() if limit else len(self.text))
        return maths and Span(start, maths.end(), maths.end() + 1, False)

    def _close_environment(self, opener: re.Match[str], name: str) -> Span | None:
        start, group = opener.end(), rf"\s?\{{{re.escape(name)}\}}"
        closer = self.next(rf"\\end{group}", start)
        if closer is None or self.before(rf"\\begin{group}", start, closer.start()):
            return None
        if opener["inner"]:
            return Span(opener.start(), closer.end(), closer.end(), True)
        # Options, and the number or the layout of columns, are no part of the maths.
        if name.startswith(("alignat", "xalignat", "IEEE", "empheq", "dmath")):
            pattern = _SET_UP if name.startswith("dmath") else _COLUMNS
            layout = pattern.match(self.text, start, closer.start())
            start = layout.end() if layout else start
        return Span(start, closer.start(), closer.end(), name != "math", name)

    def reads_as_maths(self, span: Span) -> bool:
        """Whether the text between two dollars or brackets is a formula rather than prose."""
        inside = self.text[span.start : span.stop]
        bare = _NOT_WORDS.sub(" ", inside)
        has_words, has_sign = bool(_WORD.search(bare)), bool(_SIGN.search(inside))
        if "`" in bare or "<!--" in bare or (has_words and not has_sign):
            return False
        if span.display:
            broken = "$" in bare.replace(r"\$", "") or re.search(r"\n\s*\n", inside.strip())
            return not (has_words and broken) or inside.lstrip().startswith(r"\begin{align")
        if self.text[span.stop] != "$":
            return self.in_paragraph(span.start, span.stop)
        before, after = (self.text[at : at + 1] for at in (span.start - 2, span.end))
        opens_next = after.isascii() and (after.isalnum() or after in ("\\", "$"))
        if inside[-1].isspace() and (opens_next or (has_words and not inside[0].isspace())):
            return False
        if before.isdigit() and inside[0] in " ,.;)":  # 5$ and 6$
            return False
        return not (inside[0].isdigit() and after.isdigit())  # $5-$10
