"""The relations of a document, each a sign between two sides, tied to its neighbours in a chain."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from derivations.documents import forms
from derivations.documents.prose.narrative import Line
from derivations.documents.source import Formula
from derivations.latex import syntax as s
from derivations.terms.records import cached_property

# After one of these signs, the next side still belongs to the same calculation.
_CALCULATING = {"=", "approx", "gets", "propto", "<", "<=", ">", ">="}


class Side(NamedTuple):
    """One side of a relation, and the formula that its span points into."""

    node: s.Syntax
    formula: Formula


@dataclass(eq=False)
class Link:
    """One relation. It `differentiates` if there is a derivative in its chain up to here."""

    number: int
    line: Line
    left: Side
    sign: s.Sign
    right: Side
    differentiates: bool
    previous: Link | None = field(default=None, repr=False)
    next: Link | None = field(default=None, repr=False)
    first: Link = field(init=False, repr=False)
    head: s.Syntax = field(init=False, repr=False)  # the first side of the whole chain
    overall: s.Sign | None = field(init=False, repr=False)  # from the head to the right side

    @cached_property
    def chain(self) -> s.Chain:
        return s.relate(self.left.node, self.sign, self.right.node)

    def __post_init__(self) -> None:
        self.first = self.previous.first if self.previous and self.previous.is_equation else self
        before = self.previous
        self.head = before.head if before else self.left.node
        self.overall = _joined(before.overall, self.sign) if before else self.sign

    @property
    def whole(self) -> s.Chain:
        """What the chain says up to here: a = b ≤ c = d says that a ≤ d."""
        if self.overall is None or self.is_bound or self.overall.kind == "=":
            return s.relate(self.origin, self.sign, self.right.node)
        return s.relate(self.head, self.overall, self.right.node)

    @property
    def origin(self) -> s.Syntax:
        """The first of the sides that `=` signs join to the left one."""
        return self.first.left.node

    @property
    def is_bound(self) -> bool:
        """Whether it is one half of a range such as 0 < p < 1."""
        first, second = (self, self.next) if self.next else (self.previous, self)
        if not first or not second or first.previous or second.next:
            return False
        return not (first.is_equation or second.is_equation) and forms.is_symbols(first.right.node)

    @property
    def is_equation(self) -> bool:
        return self.sign.kind == "="

    @property
    def is_inner(self) -> bool:
        """Whether it carries on a calculation, and so claims something."""
        return self.previous is not None and not self.sign.defines and not self.is_bound

    @property
    def calculates(self) -> bool:
        """Whether it carries on a calculation or works out a derivative."""
        return self.is_inner or self.differentiates

    @property
    def is_enumerated(self) -> bool:
        """Whether it is one of many equations in a row, as in x_1 = x_2 = ⋯ = x_n = 0."""
        sides = self.line.chain.sides
        return any(isinstance(side, s.Mark) and forms.has_dots(side) for side in sides)

    @property
    def has_zero_side(self) -> bool:
        return forms.is_zero(self.left.node) or forms.is_zero(self.right.node)

    @property
    def where(self) -> str:
        place = self.line.formula.place(*self.sign.span)
        return f"line {place.line}" + (f" of cell {place.cell}" if place.cell else "")


def _joined(first: s.Sign | None, second: s.Sign) -> s.Sign | None:
    if first is None or not {first.kind, second.kind} <= {"=", "<", "<=", ">", ">="}:
        return None
    if "=" in (first.kind, second.kind):
        return second if first.kind == "=" else first
    return (
        min(first, second, key=lambda sign: sign.kind) if first.kind[0] == second.kind[0] else None
    )


def links_of(lines: Iterable[Line]) -> list[Link]:
    links: list[Link] = []
    ends: dict[Line, tuple[Side, Link | None]] = {}
    for line in lines:
        first, *others = (Side(node, line.formula) for node in line.chain.sides)
        left, previous = ends[line.continues] if line.continues else (first, None)
        for sign, right in zip(line.chain.signs, others, strict=True):
            if previous and previous.sign.kind not in _CALCULATING:
                previous = None
            differentiates = (
                previous.differentiates if previous else forms.differentiates(left.node)
            )
            differentiates |= forms.differentiates(right.node)
            link = Link(len(links), line, left, sign, right, differentiates, previous)
            if previous:
                previous.next = link
            links.append(link)
            left, previous = right, link
        ends[line] = left, previous
    return links
