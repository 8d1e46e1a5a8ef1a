"""A message as HTML, with its maths typeset. Messages mix words with LaTeX and Unicode maths."""

import re
from collections.abc import Iterator
from html import escape

from derivations.latex.parsing.tokens import spell, tokenize
from derivations.reports.escaping import one_line
from derivations.reports.mathml import mathml

_MATHS = re.compile(
    r"[\\_^=<>+*/|×≠≤≥≈∈\u0300-\u03ff\u1d00-\u2bff]|\w\(|^[-(\[]*\d|^-$|^\W*[^\W\d]\W*$"
)
_COUNTED = {"line", "lines", "cell", "equation"}
_NAME = re.compile(r"(?<![\\a-zA-Z{])[a-zA-Z]{3,}")
_MATRIX = re.compile(r"\[\[((?:[^\[\]]|\], \[)*)\]\]")
_MOST_WORDS = 400


def message_html(message: str) -> str:
    r"""
    >>> print(message_html("x is a number"))
    <math><mrow><mi>x</mi></mrow></math> is a number
    """
    words, parts, run = list(_words(one_line(message))), [], []
    if len(words) > _MOST_WORDS:
        return escape(" ".join(words))
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        is_article = word == "a" and not (len(after) == 1 and not after.isalpha()) and after != "is"
        is_maths = bool(_MATHS.search(word)) and not (is_article or before in _COUNTED)
        bare = word.rstrip(",;:.") if is_maths else ""
        run += [bare] * is_maths
        if bare != word or not after:
            typeset = mathml(_latex(" ".join(run)), display=False) if run else ""
            parts.append(typeset + " " * bool(run and not is_maths) + escape(word[len(bare) :]))
            run = []
    return " ".join(parts)


def _words(text: str) -> Iterator[str]:
    """Split at spaces, but not within a brace or a list of numbers."""
    for word in re.finditer(
        r"(?:\{(?:[^{}]|\{[^{}]*+\})*+\}|[(\[][-\d.,/ \[\]]{0,400}[)\]]|\S)++", text
    ):
        yield word[0]


def _latex(maths: str) -> str:
    def matrix(match: re.Match[str]) -> str:
        cells = match[1].replace("], [", r" \\ ").replace(",", " &")
        return rf"\begin{{pmatrix}} {cells} \end{{pmatrix}}"

    named = _NAME.sub(r"\\operatorname{\g<0>}", maths)
    latex = spell(tokenize(_MATRIX.sub(matrix, named).replace("%", r"\%")))
    return re.sub(r"(\\math[a-z]+) (\w)", r"\1{\2}", latex)
