"""What the finders of blocks, for Markdown and for reStructuredText, hand to the scan for maths."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "code", "maths", "equations", "heading", "opening", "comment", "include", "settings", "unread"
]


@dataclass(frozen=True)
class Block:
    """A stretch of the text that is not running prose.

    In "equations" a blank line parts formulas, and in "maths" it does not. An "opening" begins a
    theorem or the like. `title` is that of a heading or an opening, the file of an "include", the
    YAML of "settings", or why some maths is "unread".
    """

    kind: Kind
    start: int
    end: int
    title: str = ""
    level: int = 0
