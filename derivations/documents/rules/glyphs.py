"""Syntax as a flat run of glyphs, so that two spellings can be compared sign by sign."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derivations.latex import syntax as s


class Glyph(NamedTuple):
    """A "letter", a "digit", an "accent" or a "sign", at the level "", "_" or "^"."""

    kind: str
    text: str
    level: str


Glyphs = tuple[Glyph, ...]


def glyphs_of(*nodes: s.Syntax) -> Glyphs:
    """Fonts, brackets and the two forms of ε or φ are ignored, as authors vary them freely."""
    return tuple(glyph for node in nodes for glyph in _glyphs(node, ""))


def _glyphs(node: s.Syntax, level: str) -> Iterator[Glyph]:
    match node:
        case s.Letter() | s.Word():
            yield from (Glyph("accent", name, level) for name in node.accents if name != "vec")
            kind = "letter" if isinstance(node, s.Letter) else "sign"
            yield Glyph(kind, node.text.replace(r"\var", "\\"), level)
        case s.Number(digits=digits):
            yield from (Glyph("digit", digit, level) for digit in digits)
        case s.Script():
            yield from _glyphs(node.base, level)
            yield from [Glyph("sign", "'", level)] * node.primes
            yield from _glyphs(node.sub, level or "_") if node.sub else ()
            yield from _glyphs(node.sup, level or "^") if node.sup else ()
            return
        case s.Mark(text=text) | s.Signed(sign=text) | s.Command(name=text) if text != r"\cdot":
            yield Glyph("sign", text, level)
    for part in s.parts(node):
        yield from _glyphs(part, level)


def difference(first: Glyphs, second: Glyphs) -> tuple[Glyphs, Glyphs]:
    """What is left of each, without the start and the end that they share."""
    start = _shared(first, second)
    end = _shared(first[start:][::-1], second[start:][::-1])
    return first[start : len(first) - end], second[start : len(second) - end]


def _shared(first: Sequence[Glyph], second: Sequence[Glyph]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


def letters_in(*nodes: s.Syntax) -> set[str]:
    """Letters, whatever their fonts, accents and places."""
    return {part.text for node in nodes for part in s.walk(node) if isinstance(part, s.Letter)}


def indices_in(*nodes: s.Syntax) -> set[str]:
    """The slanted letters in the subscripts of letters, or above them in brackets: x_i, x^{(i)}."""
    found: set[str] = set()
    for part in (part for node in nodes for part in s.walk(node)):
        if isinstance(part, s.Script) and isinstance(part.base, (s.Letter, s.Word)):
            raised = part.sup if isinstance(part.sup, s.Bracket) else None
            for script in filter(None, (part.sub, raised)):
                letters = (some for some in s.walk(script) if isinstance(some, s.Letter))
                found.update(letter.text for letter in letters if not letter.font)
    return found
