"""The value of a term in a scope, computed once and paid for.

A term whose shape is that of a scalar has a number as its value, and any other a `Matrix`.
"""

from collections.abc import Iterable
from typing import Any, TypeAlias

from flint import fmpq

from derivations.refuter.matrices import Matrix, entries, scaled
from derivations.refuter.numbers import (
    Number,
    OutOfRange,
    Undefined,
    bounded,
    primal,
    whole,
)
from derivations.refuter.scope import Indices, Scope
from derivations.terms import Term, Unsupported
from derivations.terms.symbols import free_in

Value: TypeAlias = Any  # Number | Matrix


NODE_COST = 4


def evaluate(term: Term, scope: Scope) -> Value:
    """The value, or `Undefined`."""
    known = scope.known
    if term in known:
        return known[term]
    world = scope.world
    if scope.parent is not None:
        symbols = free_in(term)
        if world.laws.parameters and not symbols.isdisjoint(world.laws.normal):
            symbols |= world.laws.parameters
        while scope.parent is not None and scope.bound.isdisjoint(symbols):
            scope = scope.parent
        known = scope.known
        if term in known:
            return known[term]
    cost = NODE_COST
    if not term.is_scalar:
        rows, columns = term.shape
        cost += world.size(rows) * world.size(columns)
    world.budget.spend(cost * scope.price)
    try:
        value = known[term] = world.rules.get(type(term), _unsupported)(term, scope)
    except Undefined as error:
        error.term = error.term or term
        raise
    return value


def _unsupported(term: Term, _: Scope) -> Value:
    raise Unsupported(f"no value was found for the {type(term).__name__.lower()}")


def matrix(term: Term, scope: Scope) -> Matrix:
    value: Matrix = evaluate(term, scope)
    return [[value]] if term.is_scalar else value


def fitted(term: Term, rows: Matrix) -> Value:
    return rows[0][0] if term.is_scalar else rows


def charged(x: Number, scope: Scope) -> Number:
    """`x`, paid for by its length."""
    plain = x if type(x) is fmpq else primal(x)
    if type(plain) is fmpq and plain.height_bits() > 500:
        scope.world.budget.spend(bounded(plain).height_bits() // 50)
    return x


def integers(indices: Iterable[Term], scope: Scope) -> Indices:
    found: Indices = ()
    for index in indices:
        found += (integer(index, scope),)
    return found


def integer(index: Term, scope: Scope) -> int:
    return scope.places.get(index) or whole(evaluate(index, scope))


def selected(index: Term | None, count: int, scope: Scope) -> range:
    if index is None:
        return range(count)
    k = integer(index, scope)
    if not 1 <= k <= count:
        raise OutOfRange("the matrix has no such entry")
    return range(k - 1, k)


def square(term: Term, scope: Scope) -> Matrix:
    """The rows, with an elimination on them paid for."""
    rows = matrix(term, scope)
    exact = all(type(charged(x, scope)) is fmpq for x in entries(rows))
    scope.world.budget.spend(len(rows) ** (3 if exact else 4) * scope.price)
    return rows


def times(factor: Number, term: Term, scope: Scope) -> Value:
    value = evaluate(term, scope)
    return factor * value if term.is_scalar else scaled(factor, value)


def filled(value: Number, term: Term, scope: Scope) -> Value:
    rows, columns = map(scope.world.size, term.shape)
    return fitted(term, [[value] * columns] * rows)
