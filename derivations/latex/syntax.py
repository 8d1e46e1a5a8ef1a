"""The neutral syntax of a formula: what was written and where, with no meaning attached.

`f(x)` is a `Product` of a letter and a bracket, and a summation sign is one factor among the
others. Whether that is a call, and how far the sum reaches, is decided later, in a scope.
Nodes compare equal when they are spelt alike, wherever they stand.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import field
from functools import wraps
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from derivations.terms.records import record

N = TypeVar("N", bound="Node")
T = TypeVar("T")


class Span(NamedTuple):
    """`text[start:end]` of the user's own text. What a macro wrote has the span of its call."""

    start: int
    end: int


@record
class Node:
    span: Span = field(compare=False, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        """What is kept of a node, such as its hash, stays in this process."""
        return type(self), tuple(getattr(self, name) for name in self.__match_args__)


def per_node(function: Callable[[N], T]) -> Callable[[N], T]:
    """Keep what a function makes of a node, in the node. The result must not be changed."""
    name = f"{function.__module__}.{function.__qualname__}"

    @wraps(function)
    def keeping(node: N) -> T:
        found = getattr(node, name, keeping)
        if found is keeping:
            setattr(node, name, found := function(node))
        return found  # type: ignore[return-value]

    return keeping


@record
class Number(Node):
    """Digits as printed, with or without a decimal point."""

    digits: str


@record
class Letter(Node):
    r"""One letter (`x`, `\alpha`), its font and its accents from the inside out.

    The font is "", "bold", "roman", "cal" or "bb"; `command` is how the author asked for it.
    """

    text: str
    font: str = ""
    accents: tuple[str, ...] = ()
    command: str = field(default="", compare=False, repr=False)


@record
class Word(Node):
    r"""Letters written as one: `\log`, `\operatorname{tr}`, `\mathrm{XW}`, `\text{RSS}`."""

    text: str
    font: str = "roman"
    accents: tuple[str, ...] = ()


@record
class Mark(Node):
    r"""Any other sign: `\sum`, `\partial`, `\nabla`, `\infty`, `\dots`, `\top`, `\cdot`, `/`."""

    text: str


@record
class Text(Node):
    r"""Prose inside a formula, from `\text{...}` or in Chinese."""

    text: str


@record
class Script(Node):
    """A base with a subscript, a superscript or primes."""

    base: Syntax
    sub: Syntax | None = None
    sup: Syntax | None = None
    primes: int = 0


@record
class Bracket(Node):
    r"""A fenced body. `kind` is "(", "[", "{", "<", "|", "||", "floor", "ceil", "(]" or "[)".

    The kind "eval" is `\left. ... \right|`, and "" is a group in TeX's invisible braces.
    """

    kind: str
    body: Syntax


@record
class Command(Node):
    r"""`\frac`, `\binom`, `\sqrt` (body, then any degree), `!`, or an accent over a formula."""

    name: str
    arguments: tuple[Syntax, ...]


@record
class Product(Node):
    r"""Factors side by side. Written signs (`\cdot`, `/`, `\odot`) are among them as `Mark`s.

    `gaps` holds the positions of the factors that follow an explicit space such as `\,`.
    """

    factors: tuple[Syntax, ...]
    gaps: frozenset[int] = field(default=frozenset(), compare=False, repr=False)


@record
class Signed(Node):
    r"""A term with its sign: "+", "-", `\pm` or `\mp`."""

    sign: str
    body: Syntax


@record
class Terms(Node):
    """Two or more terms, all but perhaps the first of them `Signed`."""

    terms: tuple[Syntax, ...]


@record
class Listing(Node):
    """Items between separators, which are ",", ";", ":", "|" or "||"."""

    items: tuple[Syntax, ...]
    separators: tuple[str, ...]


@record
class Grid(Node):
    """The cells of a matrix, or of a definition by cases."""

    rows: tuple[tuple[Syntax, ...], ...]
    cases: bool = False


@record
class Empty(Node):
    """Nothing: the left side of a formula that opens with a relation sign, or a blank cell."""


@record
class Unreadable(Node):
    """A side that could not be parsed, with the reason and the place of the trouble."""

    reason: str
    at: Span


@record
class Sign(Node):
    r"""A relation sign or a connective.

    `kind` is one of = != < <= > >= approx propto sim in notin subset succ succeq prec preceq
    gets to perp, or for a connective implies, implied, iff. `defines` is set for `:=`,
    `\triangleq` and "def" over `=`. `note` is the source of whatever stands over the sign, and
    `references` are the labels that it cites.
    """

    kind: str
    defines: bool = False
    note: str = field(default="", compare=False)
    references: tuple[str, ...] = field(default=(), compare=False)


@record
class Chain(Node):
    """Sides joined by relation signs. A lone expression is a chain with no sign."""

    sides: tuple[Syntax, ...]
    signs: tuple[Sign, ...]

    @property
    def links(self) -> tuple[Chain, ...]:
        """Each sign with its two neighbours, as a chain of its own."""
        return tuple(
            relate(left, sign, right)
            for left, sign, right in zip(self.sides, self.signs, self.sides[1:], strict=False)
        )


@record
class Statement(Node):
    r"""One chain of a formula, over however many rows, with what stands around it.

    `connective` is the arrow before it, which ties it to the previous statement (or to the
    previous formula). `lead` is the prose just before it ("where", "if"; "" for none), `notes`
    is the prose after or beside it, and `labels` are its `\label`s and `\tag`s. `qualifiers` are
    trailing ranges such as `i = 1, \dots, n` or `\forall i`, rewritten with the sign "in".
    `row` counts the display's rows from 0: statements of one row share it. It `has_branches` if
    its rows end in opposite ranges of one symbol: `= a, x ≥ 0 \\ = b, x < 0`.
    """

    chain: Chain
    connective: Sign | None = None
    lead: str = ""
    notes: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    qualifiers: tuple[Chain, ...] = ()
    row: int = 0
    has_branches: bool = False


@record
class Formula:
    r"""A whole display or inline formula.

    `braces` holds each `\underbrace{body}_{label}` as the chain `body = label`. In the
    statements the body stands alone.
    """

    text: str
    statements: tuple[Statement, ...]
    braces: tuple[Chain, ...] = ()


Syntax = (
    Number | Letter | Word | Mark | Text | Script | Bracket | Command | Product | Signed | Terms
    | Listing | Grid | Empty | Unreadable | Chain
)  # fmt: skip


def relate(left: Syntax, sign: Sign, right: Syntax) -> Chain:
    """The chain `left sign right`. The sides may come from different formulas."""
    return Chain(Span(left.span.start, right.span.end), (left, right), (sign,))


_PARTS: dict[type, Callable[[Any], tuple[Syntax, ...]]] = {
    Script: lambda node: tuple(filter(None, (node.base, node.sub, node.sup))),
    Product: attrgetter("factors"),
    Bracket: lambda node: (node.body,),
    Signed: lambda node: (node.body,),
    Command: attrgetter("arguments"),
    Terms: attrgetter("terms"),
    Listing: attrgetter("items"),
    Grid: lambda node: tuple(cell for row in node.rows for cell in row),
    Chain: attrgetter("sides"),
}


def parts(node: Syntax) -> tuple[Syntax, ...]:
    """The nodes directly inside a node."""
    return _PARTS[kind](node) if (kind := type(node)) in _PARTS else ()


def mapped(node: Syntax, change: Callable[[Syntax], Syntax]) -> Syntax:
    """A node with each of its parts changed."""

    def changed(value: Any) -> Any:
        if type(value) is tuple:
            return tuple(map(changed, value))
        return change(value) if isinstance(value, Node) and type(value) is not Sign else value  # type: ignore[arg-type]

    if type(node) not in _PARTS:
        return node
    return type(node)(*(changed(getattr(node, name)) for name in node.__match_args__))


def walk(node: Syntax) -> Iterator[Syntax]:
    """A node and everything inside it, in reading order."""
    return chain((node,), _inside(node) if type(node) in _PARTS else ())


@per_node
def _inside(node: Syntax) -> list[Syntax]:
    found, stack = [], list(parts(node)[::-1])
    while stack:
        found.append(top := stack.pop())
        if type(top) in _PARTS:
            stack += _PARTS[type(top)](top)[::-1]
    return found
