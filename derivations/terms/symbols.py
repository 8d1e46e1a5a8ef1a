"""Which symbols a tree leaves free, and which of them are sizes or integers."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from itertools import count
from typing import Any

from derivations.terms.nodes import (
    Add,
    Apply,
    At,
    Binder,
    Call,
    Definition,
    Delta,
    Div,
    Mul,
    Neg,
    Num,
    Part,
    Pow,
    Product,
    Stack,
    Sum,
    Symbol,
    Var,
)
from derivations.terms.sizes import size_letters
from derivations.terms.statements import And, ForAll, Is, Member, Normal, Relation
from derivations.terms.tree import Node, Term, kinds_in, remembered, walk

_NONE: frozenset[Any] = frozenset()


def free(*nodes: Node) -> frozenset[Symbol]:
    """The symbols that no sum or other binder binds. Letters that occur only in shapes are not
    among them. Sort the result before you depend on its order."""
    return free_in(nodes[0]) if len(nodes) == 1 else _NONE.union(*map(free_in, nodes))


@remembered
def free_in(node: Node) -> frozenset[Symbol]:
    if type(node) is Var or type(node) is Call:
        return frozenset((node.symbol,)).union(*map(free_in, node.children))
    match node:
        case Binder() | ForAll():
            return free(*node.children[1:-1]) | (free(node.body) - {node.index.symbol})
        case Definition(_, body):
            return free(body) - free(*node.parameters)
        case At(body, bindings):
            return free(*bindings) | (free(body) - {binding.head.symbol for binding in bindings})
    return _NONE.union(*map(free_in, node.children))


def fresh(var: Var, *nodes: Node) -> Var:
    """`var`, with as many primes as it takes to be a name that the trees do not use."""
    taken = shape_letters(*nodes).union(*map(_names, nodes))
    if var.name not in taken:
        return var
    names = (var.name + "'" * primes for primes in count())
    return replace(var, name=next(name for name in names if name not in taken))


@remembered
def _names(node: Node) -> frozenset[str]:
    return frozenset([part.name for part in walk(node) if type(part) is Var])


def shape_letters(*nodes: Node) -> frozenset[str]:
    if len(nodes) == 1:
        return _shape_letters(nodes[0])
    return _NONE.union(*map(_shape_letters, nodes))


@remembered
def _shape_letters(node: Node) -> frozenset[str]:
    own = size_letters(*node.shape) if isinstance(node, Term) and not node.is_scalar else ()
    return frozenset(own).union(*map(_shape_letters, node.children))


@remembered
def size_symbols(*nodes: Node) -> frozenset[Symbol]:
    """The integers ≥ 1: letters of shapes, and the free letters of the upper limits of sums,
    unless a statement admits 0 for them."""
    if counts := _NONE.union(*map(_counts, nodes)):
        counts &= free(*nodes)
        counts -= {var.symbol for node in nodes for var in _may_be_zero(node)}
    return counts.union(map(Symbol, shape_letters(*nodes)))


@remembered
def _counts(node: Node) -> frozenset[Symbol]:
    found = _NONE.union(*map(_counts, node.children))
    if type(node) is Sum or type(node) is Product:
        return found.union(var.symbol for var in _summands(node.upper))
    return found


def _may_be_zero(fact: Node) -> Iterator[Var]:
    match fact:
        case And(parts):
            yield from (var for part in parts for var in _may_be_zero(part))
        case Relation(">=", Var() as var, Num(0)) | Relation("<=", Num(0), Var() as var):
            yield var
        case Member(Var() as var, values) if any(getattr(x, "value", 1) == 0 for x in values):
            yield var


@remembered
def integer_symbols(*nodes: Node) -> frozenset[Symbol]:
    """The symbols, free or bound, that a claim's statement and facts make integers.

    They are sizes, indices, limits, declared integers, and the k of k! and of (−1)^k.
    """
    return size_symbols(*nodes).union(*map(_integers, nodes))


@remembered
def _integers(node: Node) -> frozenset[Symbol]:
    found = _NONE.union(*map(_integers, node.children))
    if places := _whole_places(node):
        return found.union([var.symbol for place in places if place for var in _summands(place)])
    return found


def _whole_places(node: Node) -> Sequence[Term | None]:
    match node:
        case Var():
            return node.indices
        case Add() | Mul() | Num():
            return ()
        case Part(_, first, second) | Delta(first, second):
            return first, second
        case Sum(index, lower, upper) | Product(index, lower, upper):
            return index, lower, upper
        case Stack(term) | ForAll(term) | Is(Var() as term, "integer"):
            return (term,)
        case Member(Var() as var, values) if all(is_integer(v, set()) for v in values):
            return (var,)
        case Apply("factorial", (arg,)) | Apply("binomial", (_, arg)) | Pow(Neg(Num()), arg):
            return (arg,)
        case Pow(Num(value), arg) if value < 0:
            return (arg,)
    return ()


def random_symbols(*facts: Node) -> frozenset[Symbol]:
    """The symbols that the facts make random."""
    found = set()
    for node in walk(*(fact for fact in facts if not kinds_in(fact).isdisjoint((Is, Normal)))):
        match node:
            case Is(Var() as var, "random" | "independent") | Normal(var):
                found.add(var.symbol)
    return frozenset(found)


def is_integer(term: Term, integers: Set[Symbol]) -> bool:
    """Whether a scalar is an integer by its form, given the claim's `integer_symbols`."""
    match term:
        case Num(value):
            return value.denominator == 1
        case Var():
            return term.symbol in integers
        case Add(parts) | Mul(parts):
            return all(is_integer(part, integers) for part in parts)
        case Neg(arg):
            return is_integer(arg, integers)
        case Pow(base, Num(value)):
            return value.denominator == 1 and value >= 0 and is_integer(base, integers)
        case Div(Num(top), Num(bottom)):
            return bottom != 0 and (top / bottom).denominator == 1
        case Sum() | Product():
            return is_integer(term.upper, integers) and is_integer(term.body, integers)
    return term.is_whole


def _summands(term: Term) -> Iterator[Var]:
    """The symbols of an expression such as 2i + k − 1."""
    if isinstance(term, Var):
        yield term
    elif isinstance(term, (Add, Neg, Mul)):
        for child in term.children:
            yield from _summands(child)  # type: ignore[arg-type]
