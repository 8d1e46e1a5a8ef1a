"""Substitution that captures no index and does not reach into a derivative's variable."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar, cast

from derivations.terms.nodes import (
    At,
    Binder,
    Call,
    Definition,
    Derivative,
    Filled,
    Identity,
    Stack,
    Var,
    root,
)
from derivations.terms.sizes import Size, size_with
from derivations.terms.statements import ForAll
from derivations.terms.symbols import free, fresh, shape_letters
from derivations.terms.tree import Node, Term, remembered

N = TypeVar("N", bound=Node)


def substitute(node: N, values: Mapping[Var, Term]) -> N:
    """Put values for `Var`s without indices, all at once. Shapes are left alone (see `resize`).

    A derivative by a replaced symbol becomes that derivative `At` the value.
    """
    symbols = free(node)
    values = {var: value for var, value in values.items() if var.symbol in symbols and var != value}
    return cast(N, _substitute(node, values)) if values else node


def _substitute(node: Node, values: Mapping[Var, Term]) -> Node:
    match node:
        case Var() if node in values:
            return values[node]
        case Binder() | ForAll():
            if node.index.symbol in free(*values, *values.values()):
                node = rename_index(node, fresh(node.index, node, *values, *values.values()))
        case Derivative(_, wrt) if root(wrt).symbol in free(*values, *values.values()):
            return At(node, tuple(Definition(var, value) for var, value in values.items()))
        case Definition(head, body):
            renamed = {
                old: fresh(old, node, *values, *values.values())
                for old in node.parameters
                if isinstance(old, Var) and old.symbol in free(*values, *values.values())
            }
            head = head.map(lambda parameter: renamed.get(parameter, parameter))
            return Definition(head, substitute(body, {**values, **renamed}))
        case At(body, bindings):
            held = {binding.head.symbol for binding in bindings}
            inner = {var: value for var, value in values.items() if var.symbol not in held}
            bindings = tuple(substitute(binding, values) for binding in bindings)
            if held & free(*inner.values()):
                return At(body, bindings + tuple(Definition(*pair) for pair in inner.items()))
            return At(substitute(body, inner), bindings)
    return node.map(lambda child: substitute(child, values))


def rename_index(binder: N, index: Var) -> N:
    """A sum or another binder over a new `index`, which must not be free in it."""
    old: Any = binder
    return cast(N, replace(old, index=index, body=substitute(old.body, {old.index: index})))


def resize(node: N, sizes: Mapping[str, Size]) -> N:
    """Put sizes for letters in every shape."""
    used = sorted(shape_letters(node).intersection(sizes))
    return cast(N, _resized(tuple([(name, sizes[name]) for name in used]), node)) if used else node


@remembered
def _resized(pairs: tuple[tuple[str, Size], ...], node: Node) -> Node:
    sizes = dict(pairs)
    if shape_letters(node).isdisjoint(sizes):
        return node
    match node:
        case Var() | Call() | Filled():
            rows, columns = node.shape
            node = replace(node, shape=(size_with(rows, sizes), size_with(columns, sizes)))
        case Identity(size):
            node = Identity(size_with(size, sizes))
        case Stack(_, count):
            node = replace(node, count=size_with(count, sizes))
    return node.map(partial(_resized, pairs))
