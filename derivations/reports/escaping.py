"""A document's text must reach a terminal as text, never as a command to it."""

import re

# Control characters but the line feed, the marks that reverse text, and lone surrogates.
_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]|(?<=#)#(?=\[)|^ *:(?=:)",
    re.MULTILINE,
)


def printable(text: str) -> str:
    r"""`text` with each such character replaced by one other, so that columns stay true.

    GitHub's runners obey `##[command]` anywhere in a log and `::command` at the start of a line,
    so those are defused too.

    >>> printable("a\x1b[2Jb")
    'a�[2Jb'
    """
    return _UNPRINTABLE.sub("\ufffd", text.replace("\t", " "))


def one_line(text: object) -> str:
    return printable(str(text).replace("\n", " "))
