"""The expressions of a document, each walked once for all the rules."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from derivations import latex
from derivations.documents.links import Link, Side
from derivations.documents.prose.narrative import Line
from derivations.documents.rules.binders import Binder, binders_in
from derivations.documents.rules.counts import Count, listed, summed
from derivations.documents.rules.glyphs import letters_in
from derivations.latex import syntax as s
from derivations.latex.parsing.source import join
from derivations.terms.records import cached_property


@dataclass(eq=False)
class Expression:
    """A side of a relation, or a formula with no relation.

    `before` and `after` are its neighbours in a chain. `sign` is the kind of the sign before it.
    """

    side: Side
    line: Line
    link: Link | None
    page: Page = field(repr=False)
    sign: str = ""
    before: Expression | None = field(default=None, repr=False)
    after: Expression | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        self.node = self.side.node
        self.nodes = list(s.walk(self.node))
        self.marks = {node.text for node in self.nodes if isinstance(node, (s.Mark, s.Word))}

    @cached_property
    def binders(self) -> list[Binder]:
        return binders_in(self.node, self.marks)

    @cached_property
    def letters(self) -> set[str]:
        """Its letters, whatever their fonts, accents and places."""
        return {node.text for node in self.nodes if isinstance(node, s.Letter)}

    @cached_property
    def counts(self) -> list[Count]:
        return [*summed(self.binders), *(listed(self.nodes) if r"\dots" in self.marks else ())]

    @cached_property
    def free(self) -> set[str]:
        """Its letters, less those that a sum, a limit, a max or the like may bind."""
        scripts = (node for node in self.nodes if isinstance(node, s.Script) and node.sub)
        ranges = (node.sub for node in scripts if node.sub and _may_bind(node))
        return self.letters - letters_in(*ranges)

    @property
    def others(self) -> list[Expression]:
        """The other sides of its chain."""
        first = self
        while first.before:
            first = first.before
        chain = [first]
        while chain[-1].after:
            chain.append(chain[-1].after)
        return [other for other in chain if other is not self]

    def is_alone_with(self, letter: str) -> bool:
        """Whether no other formula has a letter, and the prose does not have it as a word."""
        formula = self.side.formula
        if any(other.side.formula is not formula for other in self.page.uses[letter]):
            return False
        word = re.compile(rf"(?<![\w\\]){re.escape(letter)}(?!\w)")
        return len(word.findall(formula.source.text)) <= len(word.findall(formula.text))

    def quote(self, node: s.Syntax) -> str:
        """A part as the author typed it, unless it is only a piece of what a macro wrote."""
        formula = self.side.formula
        text = formula.text[slice(*node.span)]
        try:
            is_own = latex.parse_side(text, formula.macros) == node
        except latex.LatexError:
            is_own = False
        return " ".join((text if is_own else latex.to_source(node)).split())

    def mended(self, node: s.Syntax, new: str) -> str | None:
        """The side with new text for one part, unless a macro wrote that part with others."""
        if sum(other.span == node.span for other in self.nodes) > 1:
            return None
        text, (start, end) = self.side.formula.text, self.node.span
        return join([text[start : node.span.start], new, text[node.span.end : end]])


def _may_bind(script: s.Script) -> bool:
    base = script.base
    return not isinstance(base, s.Letter) or base.font == "bb" or isinstance(script.sub, s.Chain)


class Page:
    """The sides of a document's links, and its lines that have no link, in reading order."""

    def __init__(self, links: Sequence[Link], lines: Iterable[Line]) -> None:
        self.expressions: list[Expression] = []
        rights: dict[int, Expression] = {}
        items: list[Link | Line] = [*links, *(line for line in lines if not line.chain.signs)]
        for item in sorted(items, key=_line_number):
            if isinstance(item, Line):
                side = Side(item.chain.sides[0], item.formula)
                self.expressions.append(Expression(side, item, None, self))
                continue
            before = rights.get(id(item.left))
            if before is None:
                self.expressions.append(before := Expression(item.left, item.line, item, self))
            right = Expression(item.right, item.line, item, self, item.sign.kind, before)
            before.after = rights[id(item.right)] = right
            self.expressions.append(right)

    @cached_property
    def uses(self) -> dict[str, list[Expression]]:
        """The expressions that have each letter, in themselves or in a trailing range."""
        uses = defaultdict(list)
        for expression in self.expressions:
            for letter in expression.letters | letters_in(*expression.line.statement.qualifiers):
                uses[letter].append(expression)
        return uses

    @cached_property
    def ranges(self) -> dict[str, list[Binder]]:
        """The sums and products over each letter."""
        ranges = defaultdict(list)
        for binder in (binder for some in self.expressions for binder in some.binders):
            if binder.letter and binder.noun != "limit":
                ranges[binder.letter].append(binder)
        return ranges

    @cached_property
    def lasts(self) -> dict[str, list[str]]:
        """For each indexed letter, its last index in each place where it is counted."""
        lasts = defaultdict(list)
        for thing, last, _ in (count for some in self.expressions for count in some.counts):
            lasts[thing].append(last)
        return lasts

    @cached_property
    def right_sides(self) -> dict[tuple[s.Syntax, str], list[Expression]]:
        """What stands after each first side and kind of sign."""
        sides = defaultdict(list)
        for expression in self.expressions:
            if (left := expression.before) and not left.before:
                sides[left.node, expression.sign].append(expression)
        return sides

    @cached_property
    def valued(self) -> set[str]:
        """The letters that some relation sets against a side with no letter, as in n = 10."""
        pairs = ((some.before, some) for some in self.expressions if not some.letters)
        return {letter for left, _ in pairs if left for letter in left.letters}


def _line_number(item: Link | Line) -> int:
    return item.number if isinstance(item, Line) else item.line.number
