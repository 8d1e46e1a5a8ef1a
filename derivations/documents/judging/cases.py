"""All that the attempts on one relation may look at, cut out of its document.

A case knows no line numbers, so its result can be kept under its `key`, and any process can work
it out.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from functools import lru_cache
from typing import Any

from derivations import latex
from derivations.documents.judging.roles import Role
from derivations.documents.prose.cues import Stance
from derivations.latex import Fact, Given, Naming
from derivations.latex import syntax as s
from derivations.latex.symbols.usage import Usage
from derivations.terms.records import cached_property


@dataclass(frozen=True, eq=False)
class Known:
    """A binding as one relation sees it. `number` is its place among the case's `notes`.

    It `is_weak` if it may belong to another example, `is_supposed` if it comes from an "if", and
    `is_loose` if it covers only one case or lacks its parameters. It `is_earlier` than the section
    or the example at hand.
    """

    number: int
    said: Given
    is_value: bool
    is_weak: bool
    is_supposed: bool
    is_loose: bool
    is_earlier: bool


class Ground(Enum):
    """What a way of trying a relation draws on, besides the bindings in force."""

    BINDINGS = "nothing"
    FORMULAS = "earlier formulas for its parts"
    PREMISE = "what the text draws it from"
    EQUATIONS = "earlier equations"
    EARLIER_FORM = "an earlier formula that the text equates with the one in force"
    LAPSED = "a binding that may no longer hold"


@dataclass(frozen=True, eq=False)
class Way:
    """One way to try a relation. `extra` is what its `ground` adds to the bindings `known`."""

    ground: Ground
    chain: s.Chain
    known: tuple[Known, ...]
    extra: tuple[Known, ...] = ()
    is_likely: bool = True


@dataclass(frozen=True, eq=False)
class Case:
    """`texts` are the two sides as the author typed them, and `signs` are what the text shows.

    `around` are the sides before and after these in their chain. `converse` is what a ⇔ or a ⇐
    claims from right to left.
    """

    role: Role
    chain: s.Chain
    head: s.Syntax
    ways: tuple[Way, ...]
    converse: Way | None
    around: tuple[s.Syntax | None, s.Syntax | None]
    functions: frozenset[str]
    usage: Usage
    log_base: str
    is_drawn: bool  # from the line before, or from lines that it cites
    is_inferred: bool  # by an arrow, a word such as "hence", or a citation
    is_attached: bool  # to its premise, by an arrow or in one display
    stances: frozenset[Stance]
    signs: frozenset[str]
    typed: tuple[str, str]
    macros: latex.Macros = field(repr=False)

    @cached_property
    def texts(self) -> tuple[str, ...]:
        """A side stays in the author's words, unless it reads otherwise when it is cut out."""
        pairs = zip(self.typed, self.chain.sides, strict=True)
        return tuple(
            text if latex.parse_side(text, self.macros) == side else latex.to_source(side)
            for text, side in pairs
        )

    @property
    def key(self) -> str:
        ways = [*self.ways, *filter(None, [self.converse])]
        known = {each.number: each for way in ways for each in (*way.known, *way.extra)}
        sides = map(_spelt, (self.chain, self.head, *self.around))
        marks = sorted([*self.functions, *self.signs, *(stance.name for stance in self.stances)])
        text = (
            self.typed,
            self.macros.digest,
            self.usage.spelt_out(),
            self.log_base,
            self.is_drawn,
            self.is_inferred,
            self.is_attached,
        )
        parts = self.role.name, *sides, *map(_way, ways), *map(_known, known.values()), marks, text
        return hashlib.blake2b(repr(parts).encode(errors="replace"), digest_size=16).hexdigest()

    def scope(self, known: Iterable[Known]) -> latex.Scope:
        scope = latex.Scope(functions=set(self.functions), usage=self.usage, log_base=self.log_base)
        scope.is_complex = Stance.COMPLEX in self.stances
        scope.expands = Stance.EXPANDS in self.stances
        for each in (known := tuple(known)):
            scope.add(each.said)
        bindings = tuple(each for each in known if not isinstance(each.said, Fact))
        scope.worked_out = _stores(self).setdefault(bindings, {})
        return scope


@lru_cache(maxsize=1)
def _stores(_: Case) -> dict[tuple[Known, ...], dict[Any, Any]]:
    """What the scopes of the case at hand have worked out."""
    return {}


def _way(way: Way) -> object:
    numbers = ([each.number for each in some] for some in (way.known, way.extra))
    return way.ground.name, _spelt(way.chain), *numbers, way.is_likely


def _known(known: Known) -> object:
    flags = known.is_value, known.is_weak, known.is_supposed, known.is_loose, known.is_earlier
    return known.number, _said(known.said), flags


def _spelt(node: s.Syntax | None) -> str:
    return "" if node is None else latex.to_source(node)


def _said(said: Given) -> object:
    match said:
        case Naming(_, left, body, key):
            return key, _spelt(left), _spelt(body)
        case Fact(chain, qualifiers):
            return _spelt(chain), *map(_spelt, qualifiers)
    return said
