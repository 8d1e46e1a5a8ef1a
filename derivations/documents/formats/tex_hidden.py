"""What TeX would not typeset, blanked so that nothing in it can open or close a formula."""

import re

from derivations.documents.formats.delimiters import Delimiters
from derivations.documents.formats.stream import blank

_VERBATIM = (
    r"[vBLV]?[vV]erbatim\*?|lstlisting|minted|comment|alltt|tikzpicture|filecontents\*?"
    r"|S(?:in|out)put|knitrout"
)
_HIDDEN = re.compile(
    r"(?P<comment>%[^\n]*)"
    r"|(?P<chunk>^[ \t]*<<[^\n]*>>=)"
    rf"|\\begin\{{(?P<environment>{_VERBATIM})\}}"
    r"|\\(?:verb\*?|lstinline)(?P<bar>[^a-zA-Z\s{\[])[^\n]{0,500}?(?P=bar)"
    r"|\\(?:url|href|lstinline)\{[^{}\n]*\}|\\Sexpr\{(?P<computed>[^{}\n]*)\}"
    r"|(?P<kept>\\let\s*\\[\w@]+\s*=?\s*\\iffalse|\{\s*\\iffalse\s*\})"
    r"|(?P<off>\\iffalse\b|\\if ?0(?!0))|(?P<escape>\\.)",
    re.MULTILINE,
)
_IN_PICTURE = re.compile(
    r"%[^\n]*|(?P<maths>\$[^$%]{1,500}\$|\\\([^$%]{1,500}?\\\))|\\.|[^%$\\]+|."
)
# A test with a group after it is a macro, as in etoolbox, and has no \fi.
_CONDITIONAL = re.compile(
    r"%[^\n]*|\\newif\s*\\[a-zA-Z@]+|\\(if(?!f\b)[a-zA-Z@]*+(?!\s*\{)|fi\b|else\b)|\\."
)


def visible(text: str) -> tuple[str, int | None]:
    r"""`text` less what is hidden, but for the `%` of each comment; and any `\iffalse` with no end.

    What follows such an `\iffalse` stays visible.
    """
    parts, at, delimiters, unclosed = [], 0, Delimiters(text), None
    while match := _HIDDEN.search(text, at):
        end = match.end()
        if (name := match["environment"]) or match["chunk"]:
            closer = delimiters.next(rf"\\end\{{{re.escape(name)}\}}" if name else r"\n\s?@", end)
            end = closer.end() if closer else len(text)
        elif match["off"] and unclosed is None:
            if (stop := _branch_end(text, end)) is None:
                unclosed = match.start()
            end = stop or end
        hidden = text[match.start() : end]
        if match["comment"]:
            hidden = "%" + blank(hidden[1:])
        elif match["computed"] is not None:
            hidden = rf"\Sexpr{{{blank(match['computed'])}}}"
        elif match["environment"] == "tikzpicture":
            hidden = _IN_PICTURE.sub(_unless_claim, hidden)
        elif not (match["kept"] or match["escape"]):
            hidden = blank(hidden)
        parts += [text[at : match.start()], hidden]
        at = end
    return "".join(parts) + text[at:], unclosed


def _unless_claim(match: re.Match[str]) -> str:
    """In a picture, y = x² only labels a curve, while (a + b)² = … or a chain claims something."""
    first, *others = (match["maths"] or "").split("=")
    is_claim = others and (others[1:] or re.search("[-+^]", first))
    return match[0] if is_claim else blank(match[0])


def _branch_end(text: str, start: int) -> int | None:
    depth = 1
    for match in _CONDITIONAL.finditer(text, start):
        if word := match[1]:
            depth += {"fi": -1, "else": -(depth == 1)}.get(word, 1)
            if not depth:
                return match.end()
    return None
