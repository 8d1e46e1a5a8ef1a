"""Text to tokens, each with its place. Unicode mathematics becomes the LaTeX that it stands for."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

from derivations.latex.parsing.commands import RELATIONS, SYNONYMS
from derivations.latex.syntax import Span
from derivations.terms.names import LETTER_NAMES
from derivations.terms.records import record

TOUCHING = 0
BLANK = 1
GAP = 2


@record
class Token:
    r"""A command or a character.

    `space` tells what came before it: nothing, white space, or a gap such as `\,`. `note` holds
    the raw argument of `\text` or `\label`, an environment's name, the slides of a beamer command,
    or the side ("open", "close") that a fence is known to be on.
    """

    text: str
    start: int
    end: int
    space: int = TOUCHING
    note: str = ""

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    def changed(self, **values: Any) -> "Token":
        return Token(**vars(self) | values)


_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱᵀᵗᵏʲˣᵃᵇᶜᵈᵉᶠᵍʰˡᵐᵒᵖʳˢᵘᵛʷʸᶻᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵁᵂ"
_LOWERED = "₀₁₂₃₄₅₆₇₈₉₊₋₌ᵢⱼₖₗₘₙₜₓₐₑₕₒₚᵣₛᵤᵥ"
_TOKEN = re.compile(
    rf"""(?P<blank>(?:[\s\u200b-\u200d\u2061-\u2063\ufeff]|(?<!\d)%[^\n]*)+)
    |(?P<overlaid>\\(?:(?:text)?color|alert|only|onslide|uncover|visible)<[^<>\n]*>)
    |(?P<ascii>\\(?:operatorname|tag|[hv]space)\*|\\[A-Za-z@]+|\\.|\.\.\.+|:=|=:|<=|>=
        |(?<=\d\d\d)\.\.(?!\w)|[!-~](?![\u0300-\u036f\u20d7]))
    |(?P<raised>[{_RAISED}]+)|(?P<lowered>[{_LOWERED}]+)
    |(?P<prose>[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+)
    |(?P<other>.[\u0300-\u036f\u20d7]*)""",
    re.VERBOSE | re.DOTALL,
)
_COMBINING = {
    "\u0302": r"\hat", "\u0304": r"\bar", "\u0305": r"\bar", "\u0303": r"\tilde",
    "\u0307": r"\dot", "\u20d7": r"\vec",
}  # fmt: skip
_ALPHABETS = {"BOLD": r"\mathbf", "DOUBLE-STRUCK": r"\mathbb", "SCRIPT": r"\mathcal"}


def tokenize(text: str) -> list[Token]:
    r"""Split LaTeX into tokens.

    >>> [token.text for token in tokenize(r"\alpha x²")]
    ['\\alpha', 'x', '^', '{', '2', '}']
    """
    tokens = []
    space = TOUCHING
    for match in _TOKEN.finditer(text):
        kind, found = match.lastgroup, match[0]
        if kind == "blank":
            space = BLANK
            continue
        start, end = match.span()
        if kind == "ascii":
            tokens.append(Token(r"\dots" if ".." in found else found, start, end, space))
        elif kind == "overlaid":
            command, _, slides = found[:-1].partition("<")
            tokens.append(Token(command, start, end, space, slides))
        elif kind == "prose":
            tokens.append(Token("prose", start, end, space, found))
        else:
            tokens.extend(Token(piece, start, end, space) for piece in _spelt(kind, found))
        space = TOUCHING
    return tokens


def _spelt(kind: str | None, found: str) -> Iterator[str]:
    if kind != "other":
        yield "^" if kind == "raised" else "_"
        yield from ("{", *unicodedata.normalize("NFKC", found), "}")
        return
    if found in SYNONYMS or found in RELATIONS:
        yield found
        return
    base, *marks = list(unicodedata.normalize("NFD", found))
    if not all(mark in _COMBINING for mark in marks):
        yield found
        return
    yield from (_COMBINING[mark] for mark in reversed(marks))
    name = unicodedata.name(base, "")
    yield from [font for alphabet, font in _ALPHABETS.items() if alphabet in name][:1]
    plain = unicodedata.normalize("NFKC", base)
    if len(plain) == 3 and plain[1] == "⁄":
        yield from (r"\frac", plain[0], plain[2])
    else:
        yield "\\" + LETTER_NAMES[plain] if plain in LETTER_NAMES else plain


def argument(tokens: Sequence[Token], at: int) -> tuple[Sequence[Token], int]:
    """The group or single token at a position, without its braces, and the position after it."""
    if at >= len(tokens) or tokens[at].text != "{":
        return tokens[at : at + 1], min(at + 1, len(tokens))
    depth = 0
    for position in range(at, len(tokens)):
        depth += (tokens[position].text == "{") - (tokens[position].text == "}")
        if depth == 0:
            return tokens[at + 1 : position], position + 1
    return tokens[at + 1 :], len(tokens)


def option(tokens: Sequence[Token], at: int) -> tuple[Sequence[Token] | None, int]:
    """The optional argument in square brackets at a position, and the position after it."""
    if at < len(tokens) and tokens[at].text == "[":
        for position in range(at, min(at + 100, len(tokens))):
            if tokens[position].text == "]":
                return tokens[at + 1 : position], position + 1
    return None, at


def spell(tokens: Sequence[Token]) -> str:
    """Tokens as text again."""
    pieces: list[str] = []
    for token in tokens:
        text = token.note if token.text == "prose" else token.text
        after_command = pieces and pieces[-1][0] == "\\" and pieces[-1][-1].isalpha()
        if pieces and (token.space or (after_command and text[0].isalpha())):
            pieces.append(" ")
        pieces.append(text)
    return "".join(pieces)
