"""A document's own text as HTML. Nothing in it can make a link, an image or a tag."""

import re
from collections.abc import Sequence
from functools import cache

from markdown_it import MarkdownIt

from derivations.reports.escaping import printable

# Private characters, which stand around the number of a formula while the prose is rendered.
_OPEN, _CLOSE = "\ue000", "\ue001"
SLOT = re.compile(rf"{_OPEN}(\d+){_CLOSE}")

_GROUP = r"\{((?:[^{}]|\{[^{}]*+\})*+)\}"
_OPTION = r"(?:\[[^\[\]\n]*\])?"
_LATEX = [
    (r"(?s)\A.*?\\begin\{document\}", ""),
    (r"([*_`])", r"\\\1"),
    (r"\\`\\`|''", '"'),
    (
        rf"\\heading\{{(\d)\}}{_GROUP}",
        lambda m: f"{'#' * min(int(m[1]), 4)} {' '.join(m[2].split())}",
    ),
    (rf"\\(?:emph|textit){_GROUP}", lambda m: f"*{m[1].strip()}*"),
    (rf"\\(?:textbf|paragraph){_GROUP}", lambda m: f"**{m[1].strip()}**"),
    (rf"\\(?:eq|c|C|auto)?ref{_GROUP}", r"(\1)"),
    (rf"\\cite[a-z]*{_OPTION}{_GROUP}", r"[\1]"),
    (
        rf"\\(?:label|[vh]space\*?|(?:text)?color|index|includegraphics|setlength){_OPTION}{_GROUP}",
        "",
    ),
    (r"\s*\\item\b\s*", "\n\n- "),
    (rf"\\begin\{{(?:tabular|minipage|column)\}}{_OPTION}{_GROUP}", "\n\n"),
    (rf"\\par\b|\\begin\{{[^{{}}]*\}}{_OPTION}|\\end\{{[^{{}}]*\}}", "\n\n"),
    (rf"\\\\{_OPTION}|~|\\[ ,;!@]", " "),
    (r"\\l?dots\b", "…"),
    (r"\\[a-zA-Z]+\*?|(?<!\\)[{}]", ""),
    (r"(?m)^[ \t]+", ""),
    (r"---?", "–"),
]
_MARKDOWN = [
    (rf"\\(?:eq)?ref{_GROUP}", r"(\1)"),
    (r"!\[([^\[\]\n]*)\]\(\)", r"(figure: \1)"),
    (r"\[([^\[\]\n]*)\]\([^()\n]*\)", r"\1"),
    (r"</?[a-zA-Z][\w-]*(?: [^<>\n]*)?/?>|\{%[^%\n]*%\}|\{[#.][^{}\n]*\}", ""),
    (r"(?m)^:label:`.*|^[ \t]*:::.*|^\.\. .*", ""),
    (r"(?::[a-z]+:|\{[a-z:]+\})(?=`)", ""),
]


def slot(number: int) -> str:
    return f"{_OPEN}{number}{_CLOSE}"


def prose_html(pieces: Sequence[str | int], markup: str) -> str:
    """The text as HTML, with a `SLOT` for each number."""
    text = "".join(
        slot(piece) if isinstance(piece, int) else printable(piece).replace(_OPEN, "")
        for piece in pieces
    )
    parts = re.split(r"(?s)(\n~{20}\n.*?\n~{20}\n)", text)  # Code stays as it is.
    for pattern, replacement in _LATEX if markup == "latex" else _MARKDOWN:
        parts[::2] = [re.sub(pattern, replacement, part) for part in parts[::2]]  # type: ignore[call-overload]
    return str(_renderer().render("".join(parts)))


@cache
def _renderer() -> MarkdownIt:
    renderer = MarkdownIt("commonmark", {"html": False}).enable("table")
    return renderer.disable(["code", "link", "image", "autolink", "reference", "lheading"])
