"""Replace defined symbols by what they stand for, so that no engine needs to know definitions.

Sums, integrals and derivatives see through a definition: with r = y_i − w x_i, the i and the w of
r are those of an enclosing Σ_i or ∂/∂w.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeVar, cast

from derivations.terms.build import add, entrywise, equation, mul, num, term_size
from derivations.terms.defined import expanded, has_defined
from derivations.terms.differentials import kept_facts
from derivations.terms.errors import OutOfBudget, ShapeError, Unsupported
from derivations.terms.nodes import (
    At,
    Binder,
    Call,
    Cases,
    Definition,
    Derivative,
    Div,
    Num,
    Pow,
    Product,
    Sum,
    Symbol,
    Var,
    root,
)
from derivations.terms.sizes import Size, describe
from derivations.terms.statements import And, Claim, ForAll
from derivations.terms.substitution import rename_index, resize, substitute
from derivations.terms.symbols import free, fresh, shape_letters, size_symbols
from derivations.terms.tree import Node, Term, kinds_in, remembered

N = TypeVar("N", bound=Node)
Held = frozenset[Symbol]

MAX_WEIGHT = 20_000
MAX_WRITTEN_OUT = 100


@remembered
def unfold(claim: Claim) -> Claim:
    """The same claim without definitions or defined nodes. No binder's index is named as a size.

    >>> x, y = Var("x"), Var("y")
    >>> unfold(Claim(equation(y, x), (), (Definition(y, num(2)),))).statement.left == num(2)
    True
    """
    nodes = unfold_all([claim.statement, *claim.facts], claim.definitions)
    if any(map(has_defined, nodes)):
        nodes += kept_facts(nodes[0], nodes[1:])
        nodes = unfold_all(map(expanded, nodes), ())
    statement, *facts = nodes
    return Claim(statement, tuple(facts))


def unfold_all(nodes: Iterable[N], definitions: Iterable[Definition]) -> list[N]:
    """The trees without definitions. Defined nodes stay."""
    nodes, definitions = list(nodes), list(definitions)
    definitions = used_definitions(nodes, definitions)
    unfolder = _Unfolder(definitions, size_symbols(*nodes, *definitions))
    nodes = [unfolder.expand(node, frozenset()) for node in nodes]
    sizes: dict[str, Size] = {
        name: term_size(unfolder.expand(Var(name), frozenset()))
        for name in sorted(shape_letters(*nodes))
        if Symbol(name) in unfolder.definitions
    }
    if any(isinstance(size, int) and size < 1 for size in sizes.values()):
        raise Unsupported("a size is defined to be less than 1")
    return [resize(node, sizes) for node in nodes] if sizes else nodes


def used_definitions(nodes: Iterable[Node], definitions: Iterable[Definition]) -> list[Definition]:
    """The definitions that the trees reach, directly or through others, in their given order."""
    definitions = list(definitions)
    reached: set[Symbol] = set()
    found = list(nodes)
    while found and definitions:
        new = (free(*found) | set(map(Symbol, shape_letters(*found)))) - reached
        reached |= new
        found = [definition for definition in definitions if definition.head.symbol in new]
    return [definition for definition in definitions if definition.head.symbol in reached]


@lru_cache(maxsize=64)
def _expansions(definitions: tuple[Definition, ...], sizes: Held) -> dict[tuple[Node, Held], Any]:
    """What has been unfolded so far. The variants of one claim share most of their terms."""
    return {}


@remembered
def _may_bind(kinds: frozenset[type[Node]]) -> bool:
    return any(issubclass(kind, (Binder, ForAll, Derivative, Definition, At)) for kind in kinds)


class _Unfolder:
    """`held` symbols are bound or being varied, so their definitions do not apply."""

    def __init__(self, definitions: list[Definition], sizes: Held) -> None:
        self.sizes = sizes
        self.context = definitions
        self.definitions: dict[Symbol, list[Definition]] = defaultdict(list)
        for definition in definitions:
            self.definitions[definition.head.symbol].append(definition)
        self.pointwise = {
            definition.head.symbol
            for definition in definitions
            if any(isinstance(parameter, Num) for parameter in definition.parameters)
        }
        self.open: list[Definition] = []
        self.done = _expansions(tuple(definitions), sizes)

    def expand(self, node: N, held: Held) -> N:
        expanded: N | None = self.done.get((node, held))
        if expanded is None:
            expanded = node if self._is_plain(node) else cast(N, self._expand(node, held))
            if expanded.weight > MAX_WEIGHT:
                raise OutOfBudget(f"with its definitions the step has over {MAX_WEIGHT:,} parts")
            self.done[node, held] = expanded
        return expanded

    def _is_plain(self, node: Node) -> bool:
        """Whether it has no defined symbol, and nothing that binds or varies one."""
        return not _may_bind(kinds_in(node)) and free(node).isdisjoint(self.definitions)

    def _expand(self, node: Node, held: Held) -> Node:
        match node:
            case Var() | Call() if node.symbol in self.definitions and node.symbol not in held:
                use = node.map(lambda child: self.expand(child, held))
                return self._instance(use, self.definitions[node.symbol], held)
            case Sum(index, Num(first), Num(last), body) | Product(
                index, Num(first), Num(last), body
            ) if self.pointwise and 0 <= last - first < MAX_WRITTEN_OUT:
                # Written out, a sum over given data leaves no symbol behind.
                body = self.expand(body, held | {index.symbol} | self.pointwise)
                terms = [
                    substitute(body, {index: num(k)}) for k in range(int(first), int(last) + 1)
                ]
                return self.expand((add if isinstance(node, Sum) else mul)(*terms), held)
            case Binder() | ForAll():
                if node.index.symbol in self.sizes:
                    taken = (node, *self.context, *(Var(size.name) for size in self.sizes))
                    return self._expand(rename_index(node, fresh(node.index, *taken)), held)
                inside = self._holding(held, node.index.symbol)
                parts = iter(self.expand(child, held) for child in node.children[1:-1])
                children = iter([node.index, *parts, self.expand(node.body, inside)])
                return node.map(lambda _: next(children))
            case Derivative():
                return self._derivative(node, held)
            case Definition(head, body):
                return Definition(
                    head, self.expand(body, self._holding(held, *free(*node.parameters)))
                )
            case At(body, bindings):
                inside = self._holding(held, *(binding.head.symbol for binding in bindings))
                return At(self.expand(body, inside), tuple(self.expand(b, held) for b in bindings))
        return node.map(lambda child: self.expand(child, held))

    def _holding(self, held: Held, *symbols: Symbol) -> Held:
        return held.union(symbol for symbol in symbols if symbol in self.definitions)

    def _derivative(self, node: Derivative, held: Held) -> Term:
        """By a defined symbol, it is taken with that symbol free, then at its value."""
        var = root(node.wrt)
        inside = self._holding(held, var.symbol)
        body, wrt = self.expand(node.body, inside), self.expand(node.wrt, inside)
        derivative: Term = replace(node, body=body, wrt=wrt)
        if isinstance(wrt, Pow):
            derivative = Div(Derivative(body, wrt.base), Derivative(wrt, wrt.base))
        if inside == held:
            return derivative
        places = (fresh(Var(f"k_{k}"), node, *self.context) for k in range(len(var.indices)))
        head = replace(var, indices=tuple(places))
        binding = Definition(head, self.expand(head, held))
        if var.symbol not in free(body) and free(body) & free(binding):
            raise Unsupported(f"how the expression depends on {var.name} is not stated")
        return At(derivative, (binding,))

    def _instance(self, use: Var | Call, definitions: list[Definition], held: Held) -> Term:
        """The value of `use` by the last of the definitions that covers its indices."""
        if not definitions:
            return use
        *earlier, definition = definitions
        pairs = list(zip(definition.parameters, use.children, strict=True))
        fixed = [(want, got) for want, got in pairs if isinstance(want, Num) and want != got]
        if any(isinstance(got, Num) and got.value != want.value for want, got in fixed):
            return self._instance(use, earlier, held)
        if definition in self.open:
            raise Unsupported(f"{use.name} is defined in terms of itself")
        self.open.append(definition)
        value = instance(self.expand(definition, held), use)
        self.open.pop()
        if not fixed:
            return value
        condition = And(tuple(equation(got, want) for want, got in fixed))  # type: ignore[arg-type]
        return Cases(((value, condition),), self._instance(use, earlier, held))


def instance(definition: Definition, use: Var | Call) -> Term:
    """The body of a definition at the arguments or indices of one use. Others stay folded."""
    pairs = zip(definition.parameters, use.children, strict=True)
    return _applied(definition.body, {want: got for want, got in pairs if isinstance(want, Var)})  # type: ignore[misc]


def _applied(body: Term, arguments: dict[Var, Term]) -> Term:
    """A function's body at its arguments. A function of scalars takes matrices entry by entry."""
    for parameter, argument in arguments.items():
        if parameter.shape == argument.shape:
            continue
        if body.is_scalar and all(parameter.is_scalar for parameter in arguments):
            return entrywise(
                lambda *entries: substitute(body, dict(zip(arguments, entries, strict=True))),
                *arguments.values(),
            )
        shapes = f"{describe(parameter.shape)}, not {describe(argument.shape)}"
        raise ShapeError(f"the argument {parameter.name} must be {shapes}", parameter, argument)
    return substitute(body, arguments)
