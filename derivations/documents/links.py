"""The relations of a document, each a sign between two sides, tied to its neighbours in a chain."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from derivations.documents import forms
from derivations.documents.narrative import Line
from derivations.documents.source import Formula
from derivations.latex import syntax as s

# After one of these signs, the next side still belongs to the same calculation.
_CALCULATING = {"=", "approx", "gets", "propto", "<", "<=", ">", ">="}


class Side(NamedTuple):
    """One side of a relation, and the formula that its span points into."""

    node: s.Syntax
    formula: Formula


@dataclass(eq=False)
class Link:
    """One relation. `origin` is the first of the sides that `=` signs join to its left side."""

    number: int
    line: Line
    left: Side
    sign: s.Sign
    right: Side
    origin: s.Syntax
    differentiates: bool
    previous: Link | None = field(default=None, repr=False)
    next: Link | None = field(default=None, repr=False)

    @property
    def chain(self) -> s.Chain:
        return s.relate(self.left.node, self.sign, self.right.node)

    @property
    def is_equation(self) -> bool:
        return self.sign.kind == "="

    @property
    def is_inner(self) -> bool:
        """Whether it carries on a calculation, and so claims something. 0 < p < 1 does not."""
        if self.previous is None or self.sign.defines:
            return False
        is_between = not (self.is_equation or self.previous.is_equation or self.previous.previous)
        return not (is_between and forms.is_symbols(self.left.node))

    @property
    def has_zero_side(self) -> bool:
        return forms.is_zero(self.left.node) or forms.is_zero(self.right.node)

    @property
    def where(self) -> str:
        place = self.line.formula.place(*self.sign.span)
        return f"line {place.line}" + (f" of cell {place.cell}" if place.cell else "")


def links_of(lines: Iterable[Line]) -> list[Link]:
    links: list[Link] = []
    ends: dict[Line, tuple[Side, Link | None]] = {}
    for line in lines:
        first, *others = (Side(node, line.formula) for node in line.chain.sides)
        left, previous = ends[line.continues] if line.continues else (first, None)
        for sign, right in zip(line.chain.signs, others, strict=True):
            if previous and previous.sign.kind not in _CALCULATING:
                previous = None
            origin = previous.origin if previous and previous.is_equation else left.node
            differentiates = (
                previous.differentiates if previous else forms.differentiates(left.node)
            )
            differentiates |= forms.differentiates(right.node)
            link = Link(len(links), line, left, sign, right, origin, differentiates, previous)
            if previous:
                previous.next = link
            links.append(link)
            left, previous = right, link
        ends[line] = left, previous
    return links
