"""Rows of aligned LaTeX, which Markdown and TeX share, with long lines broken to fit a page."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from derivations.steps.blocks import SIGNS, Chain, Display
from derivations.steps.writers import remarks
from derivations.steps.writers.line_breaks import broken, width

_ESCAPES = {"\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\~{}", "<": "$<$", ">": "$>$"}


@dataclass(frozen=True)
class Layout:
    """`room` is the width of the page in letters. With `tags`, TeX places the rules itself."""

    room: float
    tags: bool


def chain_rows(chain: Chain, layout: Layout) -> list[str]:
    """The rules stand in a column, or below their lines where the page is too narrow for that."""
    first, left = chain.steps[0], chain.steps[0].left.latex
    rows = []
    if first.sign == "⇒" or width(left) > layout.room / 4:
        rows, left = list(_lines("& ", left, layout.room)), ""
    room = layout.room - width(left) - 3
    notes = [remarks.label(step) for step in chain.steps]
    column = max(map(len, notes)) + 5
    beside = all(width(step.right.latex) + column <= room for step in chain.steps)
    for step, note in zip(chain.steps, notes, strict=True):
        lines = list(_lines(f"{left} &{SIGNS[step.sign]} ".lstrip(), step.right.latex, room))
        text = f"({escaped(note)})"
        if note and layout.tags:
            lines[-1] += rf" \tag*{{\footnotesize {text}}}"
        elif note and (beside or width(lines[-1]) + len(note) + 6 <= room):
            lines[-1] += (" && " if beside else r" \qquad ") + rf"\text{{{text}}}"
        elif note:
            lines.append(rf"&\qquad \text{{{text}}}")
        rows, left = rows + lines, ""
    return rows


def display_rows(display: Display, layout: Layout) -> list[str]:
    """Short statements share a line."""
    texts = [formula.latex for formula in display.formulas]
    if len(texts) > 1 and sum(width(text) + 5 for text in texts) <= layout.room:
        texts = [r", \qquad ".join(texts)]
    return [line for text in texts for line in _lines("& ", text, layout.room)]


def escaped(words: str) -> str:
    """Words that stay words in LaTeX."""
    return re.sub(r"[\\^~<>#$%&_{}]", lambda m: _ESCAPES.get(m[0], "\\" + m[0]), words)


def _lines(lead: str, latex: str, room: float) -> Iterator[str]:
    first, *others = broken(latex, room)
    yield lead + first
    yield from (rf"&\qquad {line}" for line in others)
