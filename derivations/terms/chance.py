"""Probabilities, and sums over all the values of a variable.

A family, such as p or q, is one positive joint distribution of all its variables. These nodes mean
nothing one by one, so `verdicts` translates a whole claim before any engine sees it.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import field, replace
from functools import partial
from types import UnionType
from typing import Any, Literal, TypeVar, cast

from derivations.terms.build import ONE
from derivations.terms.defined import Defined
from derivations.terms.errors import Unsupported
from derivations.terms.nodes import (
    Add,
    Binder,
    Derivative,
    Div,
    Mul,
    Neg,
    Part,
    Pow,
    Symbol,
    Var,
    root,
)
from derivations.terms.places import place
from derivations.terms.printing import Level, Piece, Printer, to_latex, to_text
from derivations.terms.records import cached_property
from derivations.terms.sizes import Shape
from derivations.terms.substitution import substitute
from derivations.terms.symbols import free
from derivations.terms.tree import Node, Prop, Term, kinds_in, remembered, shared, walk

N = TypeVar("N", bound=Node)
Quality = Literal["independent", "identically distributed", "a Markov chain", "a partition"]

# A trajectory stands for all its states, actions and rewards.
TRAJECTORY, _STEPS = r"\tau", ("s", "a", "r", "x", "u", "o", r"\mathbf{s}", r"\mathbf{a}")

_FONT = re.compile(r"\\(?:math[a-z]+|boldsymbol|bm|vec|text[a-z]*)\b|[{} ']")
_ACCENT = re.compile(r"\\(?:hat|bar|tilde|dot|check)|[_^].*")


class Settled(Defined):
    """A node that `verdicts` takes out of a claim."""

    def expansion(self) -> Node:
        return self


@shared
class Variable(Settled):
    """A random variable, by its LaTeX and its indices. With `last`, it is x_{1:T}: all the members
    from the one index up to `last`."""

    label: str
    indices: tuple[Term, ...] = ()
    last: Term | None = None

    @cached_property
    def name(self) -> str:
        """What x, X, x′ and a bold x have in common."""
        return plain_name(self.label)

    @cached_property
    def letter(self) -> str:
        """What θ, θ̂ and θ_old have in common."""
        return _ACCENT.sub("", self.name)

    def printed(self, printer: Printer) -> Piece:
        if self.last is None:
            return printer.term(Var(self.label, indices=self.indices))
        ends = f"{printer.show(self.indices[0])}:{printer.show(self.last)}"
        return Piece(printer.notation.name(self.label) + printer.below(ends))


@shared
class Outcome(Settled):
    """The event that a variable has a value. That of a range is the range's first member."""

    variable: Variable
    value: Term

    def printed(self, printer: Printer) -> Piece:
        name, value = printer.show(self.variable), printer.show(self.value)
        if self.variable.last or name == value or not self.variable.label:
            return Piece(name or value)
        return Piece(f"{name} = {value}")


@shared
class Compound(Settled):
    """The complement of one event, or the union or intersection of several."""

    kind: Literal["not", "or", "and"]
    events: tuple[Outcome | Compound, ...]

    def printed(self, printer: Printer) -> Piece:
        parts = [
            printer.show(e) if isinstance(e, Outcome) or e.kind == "not" else f"({printer.show(e)})"
            for e in self.events
        ]
        if self.kind == "not":
            return Piece(printer.spelled(r"\neg ", "¬") + parts[0])
        signs = (r" \cup ", " ∪ ") if self.kind == "or" else (r" \cap ", " ∩ ")
        return Piece(printer.spelled(*signs).join(parts))


Event = Outcome | Compound


@shared
class Prob(Settled, Term):
    """The probability, or the density, of all the `events` given all the `conditions`.

    A parameter is a condition. `is_mass` says that the author wrote P, which is no density.
    """

    family: str
    events: tuple[Event, ...]
    conditions: tuple[Event, ...] = ()
    is_mass: bool = False

    is_positive = True

    @cached_property
    def left(self) -> tuple[Outcome, ...]:
        return tuple(_outcomes(self.events))

    @cached_property
    def right(self) -> tuple[Outcome, ...]:
        return tuple(_outcomes(self.conditions))

    @property
    def outcomes(self) -> tuple[Outcome, ...]:
        return self.left + self.right

    def printed(self, printer: Printer) -> Piece:
        name = self.family.upper() if self.is_mass and len(self.family) == 1 else self.family
        inside = _barred(printer, printer.listed(self.events), self.conditions)
        return Piece(printer.notation.name(name) + printer.fence("(", inside, ")"))


@shared
class Over(Settled, Binder):
    """The sum or the integral of `body` as `index`, of any shape, takes each value of a variable.

    A "mean" is whichever of the two suits the variable; the law is a factor of its body. `member`
    is the z_i or σ² that the index stands for. A `region` is a set that may not hold every value.
    """

    index: Var
    variable: Variable
    member: Term | None
    body: Term
    kind: Literal["sum", "integral", "mean"] = "mean"
    region: str = ""

    def _shape(self) -> Shape:
        return self.body.shape

    @remembered
    def at(self, value: Term) -> Term:
        """The body at a value of the variable. That of a range is a whole family."""
        body = self.body
        if self.variable.letter == TRAJECTORY:
            drawn = {v.symbol for v in found_in(Var, body) if v.indices and v.name in _STEPS}
            body = _moved(body, frozenset(drawn), value) if drawn else body
        if self.member is None:
            return substitute(body, {self.index: value})
        symbols = free(self.member) - free(self.variable)
        if any(root(d.wrt).symbol in symbols for d in found_in(Derivative, body)):
            raise Unsupported(f"a derivative by {to_text(self.member)} stands under its own sum")
        if self.variable.last:
            return _moved(body, symbols, value)
        body = self._with_index(body, symbols)
        if isinstance(self.member, Pow) and isinstance(self.member.base, Var):
            body = substitute(
                body, {self.member.base: Pow(self.index, Div(ONE, self.member.exponent))}
            )
        return substitute(body, {self.index: value})

    def _with_index(self, part: N, symbols: frozenset[Symbol]) -> N:
        """The tree with the index for the member, but for an inner sum over the same one."""
        own = free(self.variable)
        match part:
            case _ if part == self.member:
                return cast(N, self.index)
            case Over() if part.member == self.member:
                return part
            case Binder() if not isinstance(self.member, Pow):
                members = (v for v in found_in(Var, part.body) if v.symbol in symbols)
                may_hold = any(part.index.symbol in free(*v.indices) | own for v in members)
            case Variable(_, (first,), Term()) if part.name == self.variable.name:
                gap = place(Add((first, Neg(self.variable.indices[0]))))
                may_hold = bool(gap.terms) or gap.offset <= 0
            case _:
                may_hold = False
        if may_hold:
            raise Unsupported(f"other members stand under the sum over {to_text(self.variable)}")
        return part.map(lambda child: self._with_index(child, symbols))

    def printed(self, printer: Printer) -> Piece:
        show, signs, body = printer.show, printer.signs, self.body
        while self.kind == "mean" and isinstance(body, Over) and body.kind == "mean":
            body = body.body
        if self.kind == "mean" and isinstance(body, Mul) and len(body.factors) == 2:
            law, value = map(show, body.factors)
            return Piece(signs["expect"] + printer.below(law) + printer.fence("[", value, "]"))
        name = show(self.variable if self.variable.last else self.index)
        text, region = show(self.body, Level.PRODUCT), printer.notation.name(self.region)
        if self.kind == "integral":
            head = signs["Integral"] + printer.below(region)
            return Piece(f"{head} {text}{signs['space']}d{name}", Level.OPEN)
        place = f"{name} {signs['in']} {region}" if region else name
        return Piece(f"{signs['Sum']}{printer.below(place)} {text}", Level.OPEN)


@shared
class Given(Settled, Term):
    """The expectation over the random symbols of `arg` that the `conditions` leave open."""

    arg: Term
    conditions: tuple[Event, ...]
    family: str = "p"

    @property
    def known(self) -> tuple[Outcome, ...]:
        """The conditions that give a variable its value."""
        return tuple(each for each in self.conditions if isinstance(each, Outcome))

    def _shape(self) -> Shape:
        return self.arg.shape

    def printed(self, printer: Printer) -> Piece:
        head = printer.signs["expect"]
        if self.family != "p":
            head += printer.below(printer.notation.name(self.family))
        inside = _barred(printer, printer.show(self.arg), self.conditions)
        return Piece(head + printer.fence("[", inside, "]"))


@shared
class Independent(Settled, Prop):
    """Under one family, the variables `left` are independent of those `right`, given `given`."""

    left: tuple[Variable, ...]
    right: tuple[Variable, ...]
    given: tuple[Variable, ...] = ()
    family: str = "p"

    def printed(self, printer: Printer) -> Piece:
        sign = printer.spelled(r"\perp", "⊥")
        text = f"{printer.listed(self.left)} {sign} {printer.listed(self.right)}"
        return Piece(_barred(printer, text, self.given))


@shared
class Members(Settled, Prop):
    """What holds of the members x_1, x_2, … of a variable, given any parameters and `given`."""

    variable: Variable
    quality: Quality
    given: tuple[Variable, ...] = ()

    def printed(self, printer: Printer) -> Piece:
        words = printer.notation.words
        text = words("the ") + printer.show(self.variable) + words(f" are {self.quality}")
        return Piece(text + (words(" given ") + printer.listed(self.given)) * bool(self.given))


@shared
class Follows(Settled, Prop):
    """X ∼ law, for each member of a family alike. `law` is a `Prob` or a `Density` at `term`."""

    term: Var
    law: Term

    def printed(self, printer: Printer) -> Piece:
        sign = printer.spelled(r"\sim", "∼")
        return Piece(f"{printer.show(self.term)} {sign} {printer.show(self.law)}")


@shared
class IsGaussian(Settled, Prop):
    """What a claim `term ∼ N(m, S)` says beyond its two moments."""

    term: Term

    def printed(self, printer: Printer) -> Piece:
        return Piece(printer.show(self.term) + printer.notation.words(" is Gaussian"))


@shared
class Proviso(Settled, Prop):
    """A condition of a proof that has no formula. It is only ever shown."""

    words: str
    about: tuple[Node, ...] = field(default=(), kw_only=True)

    def printed(self, printer: Printer) -> Piece:
        pieces = [printer.notation.words(piece) if piece else "" for piece in self.words.split("@")]
        shown = [*map(printer.show, self.about), ""]
        return Piece("".join(piece + node for piece, node in zip(pieces, shown, strict=True)))


POSITIVE = Proviso("every probability is positive")
CONVERGES = Proviso("sums and integrals converge absolutely")


def plain_name(label: str) -> str:
    """A name without its font and primes. A Latin capital is the variable of its small letter."""
    name = _FONT.sub("", label)
    return name[:1].lower() + name[1:]


def variable_of(term: Term) -> Variable:
    """The variable that a symbol names. Any other term is a value of a variable without a name."""
    match term:
        case Var(name, _, indices):
            return Variable(name, indices)
        case Part(Var(name, (_, 1), ()), row, _) if row:
            return Variable(name, (row,))
        case Part(Var()) | Pow(Var()):
            return Variable(to_latex(term))
    return Variable("")


def outcome(term: Term) -> Outcome:
    """The x of p(x), which names both a variable and its value."""
    return Outcome(variable_of(term), term)


def member(written: Outcome, index: Term) -> Outcome:
    """The outcome of one member of a range, or of a whole sample."""
    value = written.value
    if isinstance(value, Part):
        value = replace(value, row=index)
    elif isinstance(value, Var):
        value = replace(value, indices=(*value.indices[:-1], index))
    return Outcome(Variable(written.variable.label, (index,)), value)


def found_in(kind: type[N], *nodes: Node) -> list[N]:
    return [node for node in walk(*nodes) if isinstance(node, kind)]


def has_any(kinds: type | UnionType, *nodes: Node) -> bool:
    return any(issubclass(kind, kinds) for kind in frozenset().union(*map(kinds_in, nodes)))


def rewritten(node: N, change: Callable[[Any], Node]) -> N:
    """The tree with `change` applied to each node, innermost first."""
    return cast(N, _rewritten(change, {}, node))


def _rewritten(change: Callable[[Any], Node], done: dict[Node, Node], node: Node) -> Node:
    if node not in done:
        done[node] = change(node.map(partial(_rewritten, change, done)))
    return done[node]


def replaced(node: N, old: Node, new: Node) -> N:
    """The tree with one subtree in place of another. Nothing is renamed."""
    return rewritten(node, lambda part: new if part == old else part)


def _moved(body: Term, symbols: frozenset[Symbol], value: Term) -> Term:
    """The body with its own members of some families for each value of a sum."""
    if not isinstance(value, Var) or not value.indices:
        raise Unsupported("a sum over a whole sequence has no closed form")

    def moved(part: Node) -> Node:
        if isinstance(part, Var) and part.symbol in symbols:
            return Var(f"{value.name}:{part.name}", part.shape, (*value.indices, *part.indices))
        return part

    return rewritten(body, moved)


def _outcomes(events: Iterable[Event]) -> Iterator[Outcome]:
    for event in events:
        yield from [event] if isinstance(event, Outcome) else _outcomes(event.events)


def _barred(printer: Printer, text: str, conditions: tuple[Node, ...]) -> str:
    bar = printer.spelled(r"\mid", "|")
    return f"{text} {bar} {printer.listed(conditions)}" if conditions else text
