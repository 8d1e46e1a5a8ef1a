"""What a rule reports."""

from dataclasses import dataclass
from typing import NamedTuple

from derivations.documents.links import Link, Side
from derivations.documents.prose.narrative import Line
from derivations.latex import syntax as s


class Slip(NamedTuple):
    """A rule's own part of a misfit: the place, what is wrong, and the side as meant."""

    span: s.Span
    message: str
    suggestion: str | None = None


@dataclass(frozen=True)
class Misfit:
    """A slip at `span` of the formula of `side`, which is written on `line`.

    `link` is the relation that brings the side in, and None for a lone expression. `suggestion`
    is the whole side as it was probably meant. It is not proved.
    """

    link: Link | None
    rule: str
    message: str
    suggestion: str | None
    line: Line
    side: Side
    span: s.Span
