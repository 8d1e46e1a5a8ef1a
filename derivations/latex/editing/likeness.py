"""How much an edit makes a side look like the rest of its formula.

Most of a step is copied from the side before it, so a slip tends to spell something new: a σ where
the other side has σ², or one logarithm too few. Undoing it brings back a spelling that is known.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise

from derivations.latex.editing.edits import Step
from derivations.latex.parsing import commands as known
from derivations.latex.syntax import Command, Mark, Product, Signed, Span, Terms

# Log odds for a run of three tokens that the other side has, and for one that stands nowhere else.
# They are rounded from a logistic fit to planted and published slips.
KNOWN, STRANGE = 0.85, -0.4

Range = tuple[int, int]

_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|[^\s{}&=]")
_UNSEEN = {
    *known.SPACES, *known.INVISIBLE, *known.FONTS, *known.OPENING_SIZES, *known.CLOSING_SIZES,
    r"\cdot", r"\text", "\\\\",
}  # fmt: skip
_ALIKE = {**known.SYNONYMS, "[": "(", "]": ")", r"\ln": r"\log", r"\top": "T", r"\mid": "|"}


class _Codes(dict[str, str]):
    """One character for each token, and none for a token that leaves the meaning alone."""

    def __missing__(self, token: str) -> str:
        same = _ALIKE.get(token, token)
        code = "" if token in _UNSEEN else chr(0xE000 + len(self)) if same == token else self[same]
        return self.setdefault(token, code)


class Likeness:
    """The tokens of a formula as strings, in which spellings are quick to look up."""

    def __init__(self, step: Step) -> None:
        self.codes = codes = _Codes()
        tokens = [(m.start(), code) for m in _TOKEN.finditer(step.text) if (code := codes[m[0]])]
        self.starts = [start for start, _ in tokens]
        self.whole = "".join(code for _, code in tokens)
        self.own = start, end = self._range(step.within)
        model = self._coded("".join(step.models[-1:]))
        self.other = f"{self.whole[:start]} {self.whole[end:]} {model}"
        others = (side for side in step.sides if not step.holds(side.span))
        self.sides = {self.whole[slice(*self._range(side.span))] for side in others}
        self.pairs = [
            ((self._range(a)[0], self._range(b)[1]), self._coded(sign))
            for a, b, sign in _pairs(step)
        ]

    def _range(self, span: Span) -> Range:
        return bisect_left(self.starts, span.start), bisect_left(self.starts, span.end)

    def _coded(self, text: str) -> str:
        return "".join(map(self.codes.__getitem__, _TOKEN.findall(text)))

    def gain(self, span: Span, replacement: str) -> float | None:
        """The evidence for an edit, as log odds. None for one that no author can have meant.

        Those make a side a copy of another, or give a/a or a − a.
        """
        start, end = self._range(span)
        old, new = self.whole[start:end], self._coded(replacement)
        if self._edited(self.own, start, end, new) in self.sides:
            return None
        for pair, sign in self.pairs:
            if pair[0] <= start and end <= pair[1]:
                text = self._edited(pair, start, end, new)
                if text == sign.join([text[: len(text) // 2]] * 2):
                    return None
        head = _shared(old, new)
        tail = _shared(old[head:][::-1], new[head:][::-1])
        before, after = self.whole[self.own[0] : start + head], self.whole[end - tail : self.own[1]]
        gone, come = (
            _triples(before[-2:] + text[head : len(text) - tail] + after[:2]) for text in (old, new)
        )
        rest = f"{before} {after}"
        return self._weight(come - gone, rest) - self._weight(gone - come, rest)

    def _edited(self, part: Range, start: int, end: int, new: str) -> str:
        return self.whole[part[0] : start] + new + self.whole[end : part[1]]

    def _weight(self, triples: set[str], rest: str) -> float:
        known = strange = 0
        for triple in triples:
            if triple in self.other:
                known += 1
            elif triple not in rest:
                strange += 1
        return KNOWN * min(known, 3) + STRANGE * min(strange, 3)


def _shared(first: str, second: str) -> int:
    if second.startswith(first):
        return len(first)
    return next((at for at, code in enumerate(second) if first[at] != code), len(second))


def _triples(text: str) -> set[str]:
    return {text[at : at + 3] for at in range(len(text) - 2)}


def _pairs(step: Step) -> Iterator[tuple[Span, Span, str]]:
    """The halves of each ratio and sum of two terms, and the sign between them that cancels."""
    for site in step.sites:
        match site.node:
            case Command(name=r"\frac", arguments=(a, b)):
                yield a.span, b.span, ""
            case Product(factors=(a, Mark(text="/"), b)):
                yield a.span, b.span, "/"
            case Terms(terms=terms):
                for a, b in pairwise(terms):
                    is_negative = isinstance(a, Signed) and a.sign == "-"
                    yield (a.body if isinstance(a, Signed) else a).span, b.span, "-+"[is_negative]
