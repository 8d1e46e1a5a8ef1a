r"""The author's commands in running text: how far one reaches, and what it does to maths.

No text is expanded in place, since every formula must remain a slice of its file. A command is
called once with stand-ins for its arguments, and the result tells its role.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Literal

from derivations.documents.formats.delimiters import OPENER, RELATION, Delimiters, Span
from derivations.documents.formats.files import Refused
from derivations.latex import LatexError, Macros
from derivations.latex.errors import MAX_EXPANSION
from derivations.latex.parsing.definers import BODIES

MAX_WORK = 1_000_000

_CLOSING = re.compile(r"\\(?:end|csname|\]|\))|\$")
_NAME = re.compile(r"\*?[\s%]*(?:\\(?:[a-zA-Z@]+|.)|\{[^{}]*\})")
_OPTIONS = re.compile(r"(?:[\s%]*\[(?:[^\[\]{}]|\{[^{}]*\})*+\])*+")
_DEF_PARAMETERS = re.compile(r"[^{}\n]{0,200}")
_SPACE = re.compile(r"[\s%]*")
_TOKEN = re.compile(r"\\(?:[a-zA-Z@]+|.)|[^{}]")
_MATHS = re.compile(rf"{OPENER}|(?P<ensured>\\ensuremath\s*(?=\{{))|\\.")
_STAND_IN = re.compile(r"\\@([a-i])@")
_LOOKS = re.compile(
    r"\\(?:begin|end)\{(?:aligned|split|gathered|center|subequations)\}|\\(?:label|tag)\{[^{}]*\}"
    r"|\\(?:nonumber|notag|displaystyle|boxed|xspace|small|footnotesize|noindent)\b|[\s{}.,]"
)
_CLOSER = re.compile(r"\\end\{[^{}]*\}|\\[\])]|\$\$?")


def definition_end(delimiters: Delimiters, definer: re.Match[str]) -> int:
    """Where the definition that `definer` begins is over."""
    text = delimiters.text
    if not (name := _NAME.match(text, definer.end())):
        return definer.end()
    parameters = (_DEF_PARAMETERS if definer[0].endswith("def") else _OPTIONS).match(
        text, name.end()
    )
    at = parameters.end() if parameters else name.end()
    if definer[0] == r"\let" and text.startswith("=", _past_space(text, at)):
        at = _past_space(text, at) + 1
    for _ in range(BODIES[definer[0]]):
        at = _argument(delimiters, at).end
    return at


@dataclass(frozen=True)
class Role:
    """What a command is to the reader.

    It "opens" maths that a `closer` ends, "is" a formula, "wraps" the `arguments` (each with
    whether it is a display), "mixes" a relation with words, "hides" or "includes" its argument,
    or is "plain" `text`. It is `bare` if it adds nothing to the maths that it opens.
    """

    kind: Literal["opens", "is", "wraps", "mixes", "hides", "includes", "plain"]
    display: bool = False
    closer: str = ""
    is_bare: bool = False
    arguments: tuple[tuple[int, bool], ...] = ()
    text: str = ""


class Probe:
    """Calls commands with stand-ins, each once, and within a bound on the whole work."""

    def __init__(self) -> None:
        self._roles: dict[tuple[str, str], Role] = {}
        self._closers: dict[tuple[str, str], dict[str, bool]] = {}
        self._work = 0

    def role(self, name: str, macros: Macros) -> Role:
        if (key := (name, macros.digest)) not in self._roles:
            self._roles[key] = _role(name, macros, self._called(name, macros))
        return self._roles[key]

    def closers(self, closer: str, macros: Macros) -> dict[str, bool]:
        """The commands that write `closer`, each with whether it adds nothing to the maths."""
        if (key := (closer, macros.digest)) not in self._closers:
            self._closers[key] = {closer: True}
            self._work += len(macros.table)
            for name, macro in macros.table.items():
                may_close = len(macro.body) == 1 or any(_CLOSING.match(t.text) for t in macro.body)
                if may_close and not macro.parameters and macros.is_authors(name):
                    text = self._called(name, macros)
                    if closer in _CLOSER.findall(text):
                        self._closers[key][name] = _is_layout(text.partition(closer)[0])
        return self._closers[key]

    def expanded(self, text: str, macros: Macros) -> str:
        if self._work > MAX_WORK:
            raise Refused("its macros change too often, or expand too far (docs/limits.md)")
        try:
            text = macros.expand(text)
            self._work += len(text)
        except LatexError:
            self._work += MAX_EXPANSION
        return text

    def _called(self, name: str, macros: Macros) -> str:
        call, letters = name, iter("abcdefghi")
        for kind, marks, _ in macros.table[name].parameters:
            letter = "" if kind == "l" else next(letters, "i")
            call += {"m": rf"{{\@{letter}@}}", "u": rf"\@{letter}@ "}.get(kind, "")
            call += " ".join(marks) if kind in "ul" else ""
        return self.expanded(call, macros)


def _role(name: str, macros: Macros, text: str) -> Role:
    """`text` is what a call of the command with stand-ins comes to."""
    has_arguments = any(kind in "mu" for kind, _, _ in macros.table[name].parameters)
    if has_arguments and not text.strip("{} ") and not name.startswith(r"\begin{"):
        return Role("hides")
    delimiters, spans, words, at = Delimiters(text), [], "", 0
    while opener := _MATHS.search(text, at):
        words += text[at : opener.start()]
        at = opener.end()
        if opener["ensured"]:
            span: Span | None = _argument(delimiters, at)
        elif not opener["maths"]:
            words += opener[0]
            continue
        elif not (span := delimiters.close(opener)):
            environment = opener["environment"] or opener["inner"]
            closer = rf"\end{{{environment}}}" if environment else _mirrored(opener[0])
            is_bare = not opener["inner"] and _is_layout(text[at:])
            return Role("opens", opener[0] not in ("$", r"\("), closer, is_bare)
        if span:
            spans.append(span)
            at = span.end
    words += text[at:]
    if not spans:
        is_include = re.search(r"\\(?:input|include|subfile)\s*\{", text)
        return Role("includes" if is_include else "plain", text=text)
    insides = [_LOOKS.sub("", text[span.start : span.stop]) for span in spans]
    alone = [
        (_STAND_IN.fullmatch(inside), span) for inside, span in zip(insides, spans, strict=True)
    ]
    if all(match for match, _ in alone):
        wrapped = {ord(match[1]) - ord("a"): span.display for match, span in alone if match}
        return Role("wraps", arguments=tuple(sorted(wrapped.items())))
    if len(spans) == 1 and _is_layout(words):
        return Role("is", spans[0].display)
    matters = any(RELATION.search(inside) or _STAND_IN.search(inside) for inside in insides)
    return Role("mixes" if matters else "plain", text=text)


def arguments_of(name: str, macros: Macros, delimiters: Delimiters, at: int) -> list[Span]:
    """The arguments of a call whose name ends at `at`. One that was not given is empty."""
    text, found = delimiters.text, []
    for kind, marks, _ in macros.table[name].parameters:
        span, start = Span(at, at, at, False), _past_space(text, at)
        is_next = bool(marks) and text.startswith(marks[0], start)
        if kind == "m" or (is_next and marks[0] == "{"):
            span = _argument(delimiters, at)
        elif kind == "u" or (is_next and kind == "d"):
            start += kind == "d"
            if closer := delimiters.next(pattern_of(marks[-1]), start):
                span = Span(start, closer.start(), closer.end(), False)
        elif is_next and kind != "e":
            span = Span(start, start, start + len("".join(marks)), False)
        at = span.end
        if kind != "l":
            found.append(span)
    return found


def pattern_of(command: str) -> str:
    return re.escape(command) + "(?![a-zA-Z])" * (command[0] == "\\" and command[-1].isalpha())


def _argument(delimiters: Delimiters, at: int) -> Span:
    text, start = delimiters.text, _past_space(delimiters.text, at)
    if text.startswith("{", start):
        end = delimiters.group_end(start)
        return Span(start + 1, max(start + 1, end - 1), end, False)
    token = _TOKEN.match(text, start)
    return Span(start, token.end(), token.end(), False) if token else Span(at, at, at, False)


def _past_space(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at


def _mirrored(opener: str) -> str:
    return opener.replace("[", "]").replace("(", ")")


def _is_layout(text: str) -> bool:
    return not _LOOKS.sub("", text)
