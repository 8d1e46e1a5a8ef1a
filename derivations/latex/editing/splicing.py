"""The syntax of a side after an edit, with only the part around the edit parsed again."""

from __future__ import annotations

from typing import Any

from derivations.latex.editing.edits import Edit
from derivations.latex.parsing.layout import parse
from derivations.latex.parsing.macros import Macros
from derivations.latex.syntax import (
    Chain,
    Product,
    Script,
    Signed,
    Statement,
    Syntax,
    Terms,
    Unreadable,
    parts,
)


def parse_side(text: str, macros: Macros | None) -> Syntax | None:
    """The expression that a text is, or None if it is anything else."""
    match parse(text, macros).statements:
        case (Statement(chain=Chain(sides=(node,))),) if not isinstance(node, Unreadable):
            return node
    return None


class Splicer:
    """`side` is parsed from `text`. What an edit leaves alone stays the very same nodes.

    >>> text = "(a + b)^2 - c"
    >>> side = parse_side(text, None)
    >>> edited = Splicer(side, text, None).edited(Edit("sign", 3, 4, "-"))
    >>> edited == parse_side("(a - b)^2 - c", None), edited.terms[1] is side.terms[1]
    (True, True)
    """

    def __init__(self, side: Syntax, text: str, macros: Macros | None) -> None:
        self.side, self.text, self.macros = side, text, macros
        self._stands_alone: dict[int, bool] = {}

    def edited(self, edit: Edit) -> Syntax | None:
        return self._spliced(self.side, edit) or self._parsed(self.side, edit)

    def _spliced(self, node: Syntax, edit: Edit) -> Syntax | None:
        """None if the edit may change how the node's parts are grouped."""
        for part in parts(node):
            if part.span.start <= edit.start and edit.end <= part.span.end:
                new = self._spliced(part, edit)
                if new is None and not isinstance(node, (Product, Script)) and self._is_whole(part):
                    new = self._parsed(part, edit)
                    if isinstance(node, (Terms, Signed)) and not _is_like_term(new, part):
                        return None
                return new and _with_part(node, part, new)
        return None

    def _is_whole(self, node: Syntax) -> bool:
        """Whether a node reads the same when cut out. In a font or from a macro it does not."""
        if id(node) not in self._stands_alone:
            alone = parse_side(self.text[slice(*node.span)], self.macros)
            self._stands_alone[id(node)] = alone == node
        return self._stands_alone[id(node)]

    def _parsed(self, node: Syntax, edit: Edit) -> Syntax | None:
        start, end = min(node.span.start, edit.start), max(node.span.end, edit.end)
        inside = Edit(edit.kind, edit.start - start, edit.end - start, edit.replacement)
        return parse_side(inside.apply(self.text[start:end]), self.macros)


def _is_like_term(new: Syntax | None, old: Syntax) -> bool:
    return not isinstance(new, Terms) and isinstance(new, Signed) == isinstance(old, Signed)


def _with_part(node: Syntax, old: Syntax, new: Syntax) -> Syntax:
    return type(node)(*[_changed(getattr(node, name), old, new) for name in node.__match_args__])


def _changed(value: Any, old: Syntax, new: Syntax) -> Any:
    if type(value) is tuple:
        return tuple([_changed(item, old, new) for item in value])
    return new if value is old else value
