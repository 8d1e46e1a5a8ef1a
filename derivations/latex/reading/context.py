"""The state of one reading: the choices it makes, and what it has inferred so far.

A reading runs in passes. A pass that learns something (a size, that a letter is a vector) is
stale, and the next one starts from that knowledge; the first pass that learns nothing stands.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from functools import cached_property
from math import gcd
from typing import Any, Literal

from derivations.latex.errors import LatexError
from derivations.latex.symbols.names import Mention, mention
from derivations.latex.symbols.operators import big_operator
from derivations.latex.symbols.scope import Scope
from derivations.latex.syntax import Letter, Mark, Script, Syntax, walk
from derivations.terms import (
    Definition,
    Shape,
    Size,
    Term,
    Total,
    Unsupported,
    Var,
    linear_parts,
    size_letters,
    size_with,
    total,
)

MAX_DEPTH = 64  # operators, brackets and definitions inside one another

_BINDABLE = Letter, Script, Mark

Kind = Literal["vector", "row", "matrix"]


class Stale(Unsupported):
    """The pass cannot go on with what it has just learnt."""


@dataclass(slots=True)
class Choices:
    """The answers that make one reading. A question that has none gets the likeliest, 0."""

    answers: Mapping[Hashable, int]
    asked: dict[Hashable, int] = field(default_factory=dict)

    def __call__(self, question: Hashable, options: int = 2) -> int:
        self.asked[question] = options
        return min(self.answers.get(question, 0), options - 1)


@dataclass(slots=True)
class Inferred:
    """What passes hand on. Sizes that nobody stated are letters, bound as they must agree."""

    letters: dict[Hashable, str] = field(default_factory=dict)
    sizes: dict[str, Size] = field(default_factory=dict)
    may_be_one: set[str] = field(default_factory=set)
    kinds: dict[str, Kind] = field(default_factory=dict)
    parameters: dict[str, tuple[Shape, ...]] = field(default_factory=dict)
    notes: set[tuple[str, str]] = field(default_factory=set)


@dataclass(slots=True)
class Frame:
    """What is local to a statement or to the body of a definition."""

    owner: str = ""
    bound: dict[Syntax, Term] = field(default_factory=dict)
    indices: dict[str, tuple[Term, Term] | None] = field(default_factory=dict)
    parameters: dict[str, Shape | None] = field(default_factory=dict)


@dataclass
class Context:
    """One pass. `reader` is the function that turns any node into a term."""

    scope: Scope
    choose: Choices
    inferred: Inferred
    reader: Callable[[Context, Syntax], Term]
    statement: tuple[Syntax, ...] = ()
    frame: Frame = field(default_factory=Frame)
    stale: bool = False
    depth: int = 0
    double_signs: bool = False  # whether ± or ∓ occurs; the statement is then read twice
    lower_sign: bool = False
    definitions: dict[str, Definition | None] = field(default_factory=dict)
    origins: dict[Term, Syntax] = field(default_factory=dict)
    used: dict[str, Mention] = field(default_factory=dict)
    keys: dict[Term, str] = field(default_factory=dict)  # the symbols whose shape is a guess
    consulted: set[tuple[str, str]] = field(default_factory=set)
    fitting: set[str] = field(default_factory=set)  # the sizes of I and 1
    entries: dict[str, int] = field(default_factory=dict)  # the last entry seen, by size
    varied: list[tuple[Term, Term]] = field(default_factory=list)  # (body, wrt) of derivatives
    measures: set[Syntax | None] = field(default_factory=set)  # the subscripts of expectations
    summed: set[Var] = field(default_factory=set)
    integrated: set[str] = field(default_factory=set)  # the variables of integrals without limits
    opaque: set[str] = field(default_factory=set)
    dropped: list[str] = field(default_factory=list)
    known: dict[Hashable, tuple[Syntax, Term]] | None = None  # each node's term, if that is kept

    @property
    def open(self) -> bool:
        return self.scope.open_world

    @cached_property
    def signs(self) -> list[Script]:
        """The summation and product signs of the statement that have limits."""
        nodes = (node for top in self.statement for node in walk(top))
        return [node for node in nodes if isinstance(node, Script) and big_operator(node)]

    def read(self, node: Syntax) -> Term:
        if self.frame.bound and type(node) in _BINDABLE and node in self.frame.bound:
            return self.frame.bound[node]
        key = self.known is not None and (id(node), *self.frame.bound.values())
        if self.known and key in self.known:
            return self.known[key][1]
        self.depth += 1
        try:
            if self.depth > MAX_DEPTH:
                raise LatexError(f"nesting is past the limit of {MAX_DEPTH} operators", node.span)
            term = self.reader(self, node)
        finally:
            self.depth -= 1
        self.origins.setdefault(term, node)
        if self.known is not None:
            self.known[key] = node, term  # The node is kept, so that its id stays its own.
        return term

    def fork(self) -> Context:
        """A context that goes on from here, and leaves this one as it is."""
        fork: Context = _copied(self)
        fork.inferred, fork.frame = _copied(self.inferred), Frame()
        return fork

    def mention(self, node: Syntax) -> Mention | None:
        return mention(node, self.scope, frozenset(self.frame.indices))

    def knows(self, role: str, name: str) -> bool:
        """Whether some pass has found a symbol in a role."""
        self.consulted.add((role, name))
        return (role, name) in self.inferred.notes

    def learn(self, role: str, name: str) -> None:
        if (role, name) not in self.inferred.notes:
            self.inferred.notes.add((role, name))
            self.stale |= (role, name) in self.consulted

    def any_size(self, place: Hashable, may_be_one: bool = False) -> Size:
        """The size that nobody stated for a place, as far as it is known by now."""
        letters = self.inferred.letters
        if place not in letters:
            fonts = self.scope.usage.fonts
            letter = next((c for c in "nmdkpqrs" if (c, ()) not in fonts), r"\nu")
            letters[place] = f"{letter}_{{{len(letters) + 1}}}"
            if may_be_one:
                self.inferred.may_be_one.add(letters[place])
        return self.size(letters[place])

    def size(self, size: Size) -> Size:
        sizes = self.inferred.sizes
        while size in sizes:
            size = sizes[size]
        while isinstance(size, Total) and any(letter in sizes for letter in size_letters(size)):
            size = self.size(size_with(size, sizes))
        return size

    def is_free(self, size: Size) -> bool:
        return isinstance(size, str) and size in self.inferred.letters.values()

    def unify(self, first: Size, second: Size) -> bool:
        """Make two sizes equal if one of them is still free."""
        first, second = self.size(first), self.size(second)
        if first == second:
            return True
        flexible = self.inferred.may_be_one
        pairs = [(first, second), (second, first)]
        for free, other in pairs if first in flexible else reversed(pairs):
            possible = other != 1 or free in flexible
            if self.is_free(free) and possible and free not in size_letters(other):
                self.inferred.sizes[str(free)] = other
                self.stale = True
                return True
        letters, constant = linear_parts(total([(first, 1), (second, -1)]))
        for letter, times in letters:  # m + n = 2n, or 2m = 2n
            others = [(name, -count // times) for name, count in letters if name != letter]
            value = total([*others, (-constant // times, 1)])
            positive = all(count > 0 for _, count in others) and value not in range(-999, 1)
            divides = gcd(constant, *(count for _, count in letters)) == abs(times)
            if self.is_free(letter) and divides and positive and letter not in pairs[0]:
                return self.unify(letter, value)
        return False

    def current(self, term: Term) -> Term:
        """In a stale pass only shapes matter, so a term that is out of date gets a stand-in."""
        if not self.stale or term.is_scalar:
            return term
        shape = self.size(term.shape[0]), self.size(term.shape[1])
        return term if shape == term.shape else Var("?", shape)

    @contextmanager
    def binding(
        self, letter: Syntax, value: Term, limits: tuple[Term, Term] | None = None
    ) -> Iterator[None]:
        """Read with a letter bound by a sum, an integral or a limit."""
        outer = self.frame
        indices = outer.indices | ({letter.text: limits} if isinstance(letter, Letter) else {})
        self.frame = Frame(outer.owner, outer.bound | {letter: value}, indices, outer.parameters)
        try:
            yield
        finally:
            self.frame = outer


def _copied(state: Any) -> Any:
    values = (getattr(state, each.name) for each in fields(state))
    return type(state)(*(v.copy() if isinstance(v, dict | set | list) else v for v in values))
