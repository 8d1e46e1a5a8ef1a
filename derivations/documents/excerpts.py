"""A step cut out of its display, as LaTeX that can be typeset alone."""

import re

from derivations.documents.source import Formula
from derivations.latex import LatexError

_LAYOUT = re.compile(
    r"(?P<begin>\\begin\{(?:(?:array|alignat\*?|alignedat)\}\s*\{[^{}]*|[^{}]*)\})"
    r"|(?P<end>\\end\{[^{}]*\})|(?P<row>\\\\(?:\[-?[\d.]+[a-z]{2}\])?)|(?P<column>&)"
    r"|(?P<label>\\(?:label|tag\*?)\{[^{}]*\}|\\(?:nonumber|notag)\b)|\\."
)


def step_latex(formula: Formula, after: int, start: int, end: int) -> str:
    """The step at `start:end`, led by what stands between it and the step that ends at `after`."""
    lead = _rows(formula.text[after:start])
    pieces = [*(lead[-1:] if after else lead), *_rows(formula.text[start:end])]
    return standalone(formula, " ".join(pieces).lstrip(",;. \n"))


def standalone(formula: Formula, latex: str) -> str:
    """`latex` on one line, with the macros of `formula` written out."""
    try:
        latex = formula.macros.copy().expand(latex)
    except LatexError:
        latex = latex.strip()
    return " ".join(latex.split())


def _rows(text: str) -> list[str]:
    """The rows of `text`, less their alignment. A whole environment, such as a matrix, stays."""
    opened: list[int] = []
    cuts: list[re.Match[str]] = []
    for mark in _LAYOUT.finditer(text):
        if mark["begin"]:
            opened.append(len(cuts))
        if mark["end"] and opened:
            del cuts[opened.pop() :]
        elif mark.lastgroup:
            cuts.append(mark)
    rows: list[list[str]] = [[]]
    at = 0
    for cut in cuts:
        rows[-1].append(text[at : cut.start()])
        at = cut.end()
        if cut["row"]:
            rows.append([])
    rows[-1].append(text[at:])
    return [" ".join(row) for row in rows]
