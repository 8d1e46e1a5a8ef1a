"""A step cut out of its display, as LaTeX that can be typeset alone."""

import re
from typing import NamedTuple

from derivations.documents.source import Formula
from derivations.latex import LatexError

_LAYOUT = re.compile(
    r"(?P<begin>\\begin\{(?:(?:array|alignat\*?|alignedat)\}\s*\{[^{}]*|[^{}]*)\})"
    r"|(?P<end>\\end\{[^{}]*\})|(?P<row>\\\\(?:\[-?[\d.]+[a-z]{2}\])?)|(?P<column>&)"
    r"|(?P<label>\\(?:label|tag\*?)\{[^{}]*\}|\\(?:nonumber|notag)\b)|\\."
)

_ARRANGING = re.compile(r"\\begin\{(?:align|flalign|gather|split|eq|multline|IEEE|displaymath)")
_SIZED = re.compile(r"\\(left|right)(?![a-zA-Z])")


class Row(NamedTuple):
    """A row of a display that ends at `end`. If it `is_aligned`, `right` follows its first `&`."""

    end: int
    left: str
    right: str
    is_aligned: bool


def display_rows(formula: Formula) -> list[Row]:
    """The rows of a display, each as LaTeX that can be typeset alone."""
    text, at = formula.text, 0
    opened: list[bool] = []  # for each open group or environment, whether it only arranges rows
    rows: list[tuple[int, list[str]]] = []
    cells = [""]
    for mark in re.finditer(_LAYOUT.pattern + "|[{}]", text):
        is_cut = all(opened) and bool(mark["row"] or mark["column"] or mark["label"])
        if mark["begin"] or mark[0] == "{":
            opened.append(is_cut := all(opened) and bool(_ARRANGING.match(mark[0])))
        elif mark["end"] or mark[0] == "}":
            is_cut = opened.pop() if opened else True
        if is_cut:
            cells[-1] += text[at : mark.start()] + " "
            at = mark.end()
            if mark["row"]:
                rows.append((at, cells))
                cells = [""]
            elif mark["column"]:
                cells.append("")
    cells[-1] += text[at:]
    rows.append((len(text), cells))
    if any(_is_cut_apart(cell) for _, row in rows for cell in row):
        return [Row(len(text), standalone(formula, text), "", False)]
    filled = [(end, [standalone(formula, cell) for cell in row]) for end, row in rows]
    kept = [(end, row) for end, row in filled if any(row)] or filled[-1:]
    return [
        Row(end, left, "{}" + r"\;".join(filter(None, rest)), True)
        if rest and len(kept) > 1
        else Row(end, " ".join([left, *rest]), "", False)
        for end, (left, *rest) in kept
    ]


def _is_cut_apart(latex: str) -> bool:
    sides = _SIZED.findall(latex)
    return 2 * sides.count("left") != len(sides)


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
