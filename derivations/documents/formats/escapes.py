"""The escapes that authors add so that Markdown leaves their maths alone, undone in place.

Each becomes spaces, so offsets hold: `w\\_j` reads `w _j`.
"""

import html
import re

_NAME = r"\\(?:text[a-z]*|math(?:rm|tt|sf|it)|operatorname|mbox)\s*\{[^{}]*\}"
_PUNCTUATION = re.compile(rf"({_NAME}|\\\\)|\\(?=[_*()\[\]])")
_COMMAND = re.compile(r"(?<!\\)\\[a-zA-Z]")
_DOUBLED_COMMAND = re.compile(r"\\\\[a-zA-Z]{3}")
_DOUBLED_SYMBOL = re.compile(r"(?<!\\)\\\\([{}|,;!])")
_NO_ROW_END = re.compile(r"\\\\[},;]|\\\\\|[_^]|\\left\\\\")
_DOUBLED_ROW_END = re.compile(r"(?<!\\)\\{4}(?!\\)")
_BARS = re.compile(r"\\\|\\\|")
_ENTITY = re.compile(r"&(?:lt|gt|amp);")


def unescape(maths: str, doubled: bool = False) -> str:
    r"""`maths` as MathJax gets it. `doubled` tells that its delimiter was `\\(` or `\\[`.

    >>> print(unescape(r"\\frac{w\_1}{2} &lt; \\alpha"))
     \frac{w _1}{2} <     \alpha
    """
    if not _COMMAND.search(maths) and (doubled or _DOUBLED_COMMAND.search(maths)):
        maths = re.sub(r"(?:\\\\)+", lambda run: run[0][::2].rjust(len(run[0])), maths)
    else:
        maths = _DOUBLED_ROW_END.sub(r"\\\\  ", maths)
        if _NO_ROW_END.search(maths) and r"\begin" not in maths:
            maths = _DOUBLED_SYMBOL.sub(r" \\\1", maths)
    if r"\|" not in _BARS.sub("", maths):  # Each bar of a norm is escaped, as in a table.
        maths = _BARS.sub(r"\\|  ", maths)
    maths = _PUNCTUATION.sub(lambda match: match[1] or " ", maths)
    return _ENTITY.sub(lambda match: html.unescape(match[0]).ljust(len(match[0])), maths)
