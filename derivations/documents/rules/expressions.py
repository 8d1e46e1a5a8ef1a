"""The expressions of a document, each walked once for all the rules."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from derivations import latex
from derivations.documents.links import Link, Side
from derivations.documents.narrative import Line
from derivations.documents.rules.binders import Binder, binders_in
from derivations.latex import syntax as s


@dataclass(eq=False)
class Expression:
    """A side of a relation, or a formula with no relation.

    `before` and `after` are its neighbours in a chain, and `sign` is the kind of the sign before
    it. It is at position `number` of `page`, which has all the expressions of the document.
    """

    side: Side
    line: Line
    link: Link | None
    page: Sequence[Expression] = field(repr=False)
    number: int
    sign: str = ""
    before: Expression | None = field(default=None, repr=False)
    after: Expression | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        self.node = self.side.node
        self.nodes = list(s.walk(self.node))
        self.marks = {node.text for node in self.nodes if isinstance(node, s.Mark | s.Word)}

    @cached_property
    def binders(self) -> list[Binder]:
        return binders_in(self.node, self.marks)

    @cached_property
    def letters(self) -> set[str]:
        """Its letters, whatever their fonts, accents and places."""
        return {node.text for node in self.nodes if isinstance(node, s.Letter)}

    def quote(self, node: s.Syntax) -> str:
        """A part as the author typed it, unless it is only a piece of what a macro wrote."""
        formula = self.side.formula
        text = formula.text[slice(*node.span)]
        is_own = latex.parse_side(text, formula.macros) == node
        return " ".join((text if is_own else latex.to_source(node)).split())

    def if_typed(self, node: s.Syntax, suggestion: str) -> str | None:
        """A suggestion for a part, if that part can be replaced by itself."""
        is_shared = sum(other.span == node.span for other in self.nodes) > 1
        return None if is_shared else suggestion


def expressions_of(links: Sequence[Link], lines: Iterable[Line]) -> list[Expression]:
    """The sides of the links, and the lines that have no link, in reading order."""
    page: list[Expression] = []
    rights: dict[int, Expression] = {}
    lone = (line for line in lines if not line.chain.signs)
    items: list[Link | Line] = [*links, *lone]
    for item in sorted(items, key=_line_number):
        if isinstance(item, Line):
            side = Side(item.chain.sides[0], item.formula)
            page.append(Expression(side, item, None, page, len(page)))
            continue
        before = rights.get(id(item.left))
        if before is None:
            page.append(before := Expression(item.left, item.line, item, page, len(page)))
        right = Expression(item.right, item.line, item, page, len(page), item.sign.kind, before)
        before.after = rights[id(item.right)] = right
        page.append(right)
    return page


def _line_number(item: Link | Line) -> int:
    return item.number if isinstance(item, Line) else item.line.number
