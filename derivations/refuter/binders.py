"""The terms that give their symbols new values: sums and derivatives."""

from collections.abc import Callable
from typing import Any

from flint import fmpq

from derivations import terms as t
from derivations.refuter.matrices import Matrix, each, entries, transpose
from derivations.refuter.numbers import (
    ONE,
    Dual,
    Number,
    split,
)
from derivations.refuter.scope import Indices, Scope
from derivations.refuter.values import (
    NODE_COST,
    Value,
    charged,
    evaluate,
    filled,
    fitted,
    integer,
    integers,
    matrix,
    selected,
)
from derivations.terms import Symbol, Unsupported


def _over(first: int, last: int, scope: Scope) -> range:
    scope.world.budget.spend(max(0, last - first + 1) * NODE_COST * (1 + scope.price))
    return range(first, last + 1)


def series(operation: Callable[..., Number], start: Number) -> Callable[[Any, Scope], Value]:
    def rule(term: t.Sum | t.Product, scope: Scope) -> Value:
        first, last = integer(term.lower, scope), integer(term.upper, scope)
        value = start if term.is_scalar else filled(start, term, scope)
        for k in _over(first, last, scope):
            part = evaluate(term.body, scope.at(term.index, k))
            if term.is_scalar:
                value = charged(operation(value, part), scope)
            else:
                value = each(operation, value, part)
        return value

    return rule


def stack(term: t.Stack, scope: Scope) -> Value:
    places = _over(1, scope.world.size(term.count), scope)
    rows = [evaluate(term.body, scope.at(term.index, k)) for k in places]
    return fitted(term, [[row] if term.body.is_scalar else row[0] for row in rows])


def derivative(term: t.Derivative, scope: Scope) -> Value:
    """One evaluation of the body for each entry that is varied, with an ε added to that entry."""
    var, wrt, tag = t.root(term.wrt), term.wrt, scope.depth + 1
    if isinstance(wrt, t.Pow):
        return evaluate(t.Div(t.Derivative(term.body, var), t.Derivative(wrt, var)), scope)
    member, rows = integers(var.indices, scope), matrix(var, scope)

    def slopes(i: int, j: int) -> Matrix:
        varied = [list(row) for row in rows]
        varied[i][j] = Dual(tag, rows[i][j], ONE)
        inner = scope.binding(
            {var.symbol},
            lambda symbol, indices: varied if indices == member else scope.read(symbol, indices),
        )
        inner.price = scope.price * 5 // 2
        return [[split(x, tag)[1] for x in row] for row in matrix(term.body, inner)]

    row, column = (wrt.row, wrt.column) if isinstance(wrt, t.Part) else (None, None)
    columns = selected(column, len(rows[0]), scope)
    grid = [[slopes(i, j) for j in columns] for i in selected(row, len(rows), scope)]
    if wrt.is_scalar:
        return fitted(term, grid[0][0])
    if term.body.is_scalar:
        return each(lambda slope: slope[0][0], grid)
    return transpose([entries(slope) for slope in entries(grid)])


def at_point(term: t.At, scope: Scope) -> Value:
    bindings = {binding.head.symbol: binding for binding in term.bindings}

    def reader(symbol: Symbol, indices: Indices) -> Matrix:
        binding = bindings[symbol]
        pairs = zip(binding.parameters, indices, strict=True)
        places = {var.symbol: fmpq(k) for var, k in pairs if isinstance(var, t.Var)}
        if len(places) < len(indices):
            raise Unsupported("a value is given for only one member of a family")
        return matrix(binding.body, scope.given(places))

    return evaluate(term.body, scope.binding(set(bindings), reader))
