"""The state of one reading: the answers that it gives to ambiguities, and what it has met."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from derivations.latex.errors import LatexError
from derivations.latex.symbols.names import Mention, mention
from derivations.latex.symbols.operators import big_operator
from derivations.latex.symbols.scope import Scope
from derivations.latex.symbols.unification import Constraints, N, Revised, is_free
from derivations.latex.syntax import Letter, Mark, Script, Syntax, walk
from derivations.terms import Definition, Shape, Size, Term, Var
from derivations.terms.records import cached_property

MAX_DEPTH = 64  # operators, brackets and definitions inside one another

_BINDABLE = {Letter, Script, Mark}


class Question(NamedTuple):
    """An ambiguity. `words` complete "holds if" for its second answer; a convention has none."""

    words: str
    about: tuple[Hashable, ...]
    is_last_resort: bool = False


@dataclass(slots=True)
class Frame:
    """What is local to a statement or to the body of a definition."""

    owner: str = ""
    bound: dict[Syntax, Term] = field(default_factory=dict)
    indices: dict[str, tuple[Term, Term] | None] = field(default_factory=dict)
    parameters: dict[str, Shape | None] = field(default_factory=dict)


@dataclass
class Context:
    """`reader` turns any node into a term. `head` is the first side of the statement's chain."""

    scope: Scope
    answers: Mapping[Question, int]
    asked: dict[Question, int]
    constraints: Constraints
    reader: Callable[[Context, Syntax], Term]
    statement: tuple[Syntax, ...] = ()
    head: Syntax | None = None
    frame: Frame = field(default_factory=Frame)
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
    opaque: set[str] = field(default_factory=set)  # functions that may be any function
    unknown: set[str] = field(default_factory=set)  # operators whose rules we do not know
    dropped: list[str] = field(default_factory=list)
    neglected: list[str] = field(default_factory=list)  # what is inexact, to complete "holds if"
    taken: list[str] = field(default_factory=list)  # guesses that complete "taking"
    named: dict[str, Size] = field(default_factory=dict)  # the letters of the free sizes
    known: dict[Hashable, tuple[Syntax, Term]] | None = None  # each node's term, if that is kept

    @cached_property
    def signs(self) -> list[Script]:
        """The summation and product signs of the statement that have limits."""
        nodes = (node for top in self.statement for node in walk(top))
        return [node for node in nodes if isinstance(node, Script) and big_operator(node)]

    def read(self, node: Syntax) -> Term:
        bound = self.frame.bound
        if bound and type(node) in _BINDABLE and (value := bound.get(node)):
            return self.current(value)
        key = self.known is not None and (id(node), *bound.values())
        if self.known and key in self.known:
            return self.current(self.known[key][1])
        self.depth += 1
        try:
            if self.depth > MAX_DEPTH:
                raise LatexError(f"nesting is past the limit of {MAX_DEPTH} operators", node.span)
            term = self.current(self.reader(self, node))
        finally:
            self.depth -= 1
        self.origins.setdefault(term, node)
        if self.known is not None:
            self.known[key] = node, term  # The node is kept, so that its id stays its own.
        return term

    def choose(self, words: str, *about: Hashable) -> bool:
        """Whether to take the less likely meaning. A proof that needs it is conditional."""
        return bool(self._answer(Question(words, about), 2))

    def resort_to(self, words: str) -> bool:
        """Whether to take a meaning that is offered only where no other is well-formed."""
        return bool(self._answer(Question(words, (), is_last_resort=True), 2))

    def either(self, *about: Hashable, options: int = 2) -> int:
        """Which of some conventions the author follows. A proof may rest on any of them."""
        return self._answer(Question("", about), options)

    def _answer(self, question: Question, options: int) -> int:
        self.asked[question] = options
        return min(self.answers.get(question, 0), options - 1)

    def fork(self, statement: tuple[Syntax, ...]) -> Context:
        """A context that knows the symbols as this one does, and leaves it as it is."""
        fork: Context = _copied(self)
        fork.constraints, fork.statement = _copied(self.constraints), statement
        fork.frame, fork.double_signs, fork.lower_sign = Frame(), False, False
        return fork

    def mention(self, node: Syntax) -> Mention | None:
        return mention(node, self.scope, frozenset(self.frame.indices))

    def knows(self, role: str, name: str) -> bool:
        """Whether some use has shown a symbol in a role."""
        self.consulted.add((role, name))
        return (role, name) in self.constraints.roles

    def learn(self, role: str, name: str) -> None:
        if (role, name) not in self.constraints.roles:
            self.constraints.roles.add((role, name))
            if (role, name) in self.consulted:
                raise Revised

    def any_size(self, place: Hashable, may_be_one: bool = False) -> Size:
        return self.constraints.variable(place, may_be_one)

    def size(self, size: Size) -> Size:
        return self.constraints.size(size)

    def is_free(self, size: Size) -> bool:
        return is_free(size)

    def unify(self, first: Size, second: Size) -> bool:
        """Make two sizes equal if one of them is still free."""
        return self.constraints.unify((first, second))

    def current(self, node: N) -> N:
        """A tree that was read before some sizes were unified, brought up to date."""
        return self.constraints.current(node) if self.constraints.sizes else node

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
    copied = object.__new__(type(state))
    for name in state.__match_args__:
        value = getattr(state, name)
        setattr(copied, name, value.copy() if isinstance(value, (dict, set, list)) else value)
    return copied
