"""What is known when a formula is read: the shapes, definitions and facts in force."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, TypeVar, cast

from derivations.latex.symbols.usage import Usage
from derivations.latex.syntax import Chain, Formula, Syntax
from derivations.terms.records import record

F = TypeVar("F", bound=Callable[..., Any])


def key_of(name: str, indices: int = 0, raised: int = 0) -> str:
    """What tells x, x_i and x^{(i)} apart in a scope: "x", "x_" and "x^"."""
    return name + "_" * indices + "^" * raised


@record
class Declaration:
    """A shape: no sizes for a scalar, one for a vector, two for a matrix. None is any size."""

    name: str
    sizes: tuple[Syntax | None, ...]
    indices: int = 0
    source: str = ""
    raised: int = 0
    is_complex: bool = False
    is_typed: bool = False  # as a given, so that no use overrules it

    @property
    def key(self) -> str:
        return key_of(self.name, self.indices, self.raised)


@record
class Naming:
    """A definition, `left = body`. Its `key` tells L from L_i, and x_1 from x_2."""

    name: str
    left: Syntax
    body: Syntax
    key: str = ""
    parameters: tuple[Syntax, ...] = ()
    text: str = field(default="", compare=False)  # its source, if it was typed as a given


@record
class Fact:
    """A hypothesis. It holds for all its free indices that satisfy the `qualifiers`.

    One that was typed as a given has its `text`, and is never passed over.
    """

    chain: Chain
    qualifiers: tuple[Chain, ...] = ()
    text: str = field(default="", compare=False)


@record
class Random:
    name: str


@record
class Dependence:
    """u = u(x). With no variables, the symbol is a constant."""

    name: str
    variables: tuple[str, ...]


Given = Declaration | Naming | Fact | Random | Dependence


@dataclass(slots=True)
class Scope:
    """The bindings in force at one place, and the conventions there.

    If the text `expands`, an ≈ leads to a Taylor polynomial.
    """

    shapes: dict[str, Declaration] = field(default_factory=dict)
    definitions: dict[str, Naming] = field(default_factory=dict)
    facts: list[Fact] = field(default_factory=list)
    random: set[str] = field(default_factory=set)
    functions: set[str] = field(default_factory=set)
    dependent: dict[str, tuple[str, ...]] = field(default_factory=dict)
    usage: Usage = field(default_factory=Usage)
    log_base: str = ""
    is_complex: bool = False
    expands: bool = False
    worked_out: dict[Hashable, tuple[object, Any]] = field(default_factory=dict, repr=False)

    def observe(self, *formulas: Formula) -> None:
        """Note how formulas that stand together use their letters, before reading any of them."""
        statements = (s for formula in formulas for s in formula.statements)
        self.usage.observe([c for s in statements for c in (s.chain, *s.qualifiers)])
        self.worked_out = {}

    def add(self, given: Given) -> None:
        """Learn something. It shadows what was known of the same symbol."""
        self.worked_out = {}
        match given:
            case Declaration():
                self.shapes[given.key] = given
            case Naming():
                self.definitions[given.key or given.name] = given
            case Fact():
                self.facts.append(given)
            case Random():
                self.random.add(given.name)
            case Dependence():
                self.dependent[given.name] = given.variables

    def copy(self) -> Scope:
        """A scope that can change on its own. The usage is shared."""
        return Scope(
            dict(self.shapes), dict(self.definitions), list(self.facts),
            set(self.random), set(self.functions), dict(self.dependent), self.usage,
            self.log_base, self.is_complex, self.expands,
        )  # fmt: skip


def per_scope(function: F) -> F:
    """Keep what a function makes of a node in a scope, for as long as the scope stays as it is.

    The function must not look at the facts: scopes that differ only in those may share the store.
    """

    @wraps(function)
    def remembering(node: object, scope: Scope, *others: Hashable) -> Any:
        key = function, id(node), others
        found = scope.worked_out.get(key)
        if found is None:  # The node is kept too, so that its id stays its own.
            found = scope.worked_out[key] = node, function(node, scope, *others)
        return found[1]

    return cast(F, remembering)
