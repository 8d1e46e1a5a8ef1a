"""How each kind of term gets its value from those of its parts."""

import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

from flint import arb, fmpq

from derivations import terms as t
from derivations.refuter import linear_algebra, matrices
from derivations.refuter.binders import at_point, derivative, series, stack
from derivations.refuter.expectations import expectation
from derivations.refuter.functions import apply
from derivations.refuter.matrices import Matrix, each, entries, scaled, total, transpose
from derivations.refuter.numbers import (
    ONE,
    ZERO,
    Dual,
    Number,
    Undefined,
    bounded,
    integer_power,
    real_power,
    reciprocal,
    whole,
)
from derivations.refuter.scope import Scope
from derivations.refuter.truth import certain, holds
from derivations.refuter.values import (
    Value,
    charged,
    evaluate,
    filled,
    fitted,
    integers,
    matrix,
    selected,
    square,
    times,
)
from derivations.terms import Term, Unsupported
from derivations.terms.tree import remembered

_MINUS_ONE = -ONE


@remembered
def _number(term: t.Num) -> Number:
    return bounded(fmpq(term.value.numerator, term.value.denominator))


def _constant(term: t.Const, _: Scope) -> Number:
    if term.name == "infinity":
        raise Unsupported("no value was found for a term with an infinite limit")
    return arb.pi() if term.name == "pi" else arb.const_e()


def _variable(term: t.Var, scope: Scope) -> Value:
    rows = scope.read(term.symbol, integers(term.indices, scope) if term.indices else ())
    return rows[0][0] if term.is_scalar else rows


def _call(term: t.Call, scope: Scope) -> Value:
    world, inputs = scope.world, []
    for arg in term.args:
        value = evaluate(arg, scope)
        inputs += [value] if arg.is_scalar else entries(value)
    world.budget.spend(len(inputs) ** 2 * scope.price)
    if term.is_scalar:
        return charged(world.call(term.symbol, inputs, (0, 0)), scope)
    rows, columns = (range(world.size(size)) for size in term.shape)
    values = [[world.call(term.symbol, inputs, (i, j)) for j in columns] for i in rows]
    return each(lambda x: charged(x, scope), values)


def _apply(term: t.Apply, scope: Scope) -> Value:
    values = [evaluate(arg, scope) for arg in term.args]
    if term.is_scalar:
        return apply(term.name, values, scope)
    model = next(value for value in values if type(value) is list)
    values = [v if type(v) is list else [[v] * len(model[0])] * len(model) for v in values]
    return each(lambda *args: apply(term.name, list(args), scope), *values)


def _entrywise(operation: Callable[..., Number]) -> Callable[[Any, Scope], Value]:
    def rule(term: Term, scope: Scope) -> Value:
        values = [evaluate(child, scope) for child in term.children]  # type: ignore[arg-type]
        result = values[0]
        for value in values[1:]:
            result = operation(result, value) if term.is_scalar else each(operation, result, value)
        return charged(result, scope) if term.is_scalar else result

    return rule


def _product(left: Matrix, right: Matrix, scope: Scope) -> Matrix:
    scope.world.budget.spend(len(left) * len(right) * len(right[0]) * scope.price)
    return matrices.product(left, right)


def _mul(term: t.Mul, scope: Scope) -> Value:
    scale = rows = None
    for factor in term.factors:
        value = evaluate(factor, scope)
        if factor.is_scalar:
            scale = value if scale is None else charged(scale * value, scope)
        else:
            rows = value if rows is None else _product(rows, value, scope)
    if rows is None:
        return scale
    return fitted(term, rows if scale is None else scaled(scale, rows))


def _pow(term: t.Pow, scope: Scope) -> Value:
    exponent = evaluate(term.exponent, scope)
    if type(exponent) is fmpq and t.is_integer(term.exponent, scope.world.integers):
        k = whole(exponent)
        if type(inner := term.base) is t.Norm and inner.order in ("", "2", "F") and k % 2 == 0:
            squares = total(x * x for x in entries(matrix(inner.arg, scope)))
            return integer_power(squares, k // 2)  # Exact, and smooth at zero.
        if inner.is_scalar:
            return charged(integer_power(evaluate(inner, scope), k), scope)
        return _matrix_power((matrix if k >= 0 else _inverse_rows)(term.base, scope), abs(k), scope)
    if not term.is_scalar:
        raise Unsupported("a matrix has only whole powers")
    base = evaluate(term.base, scope)
    if term.base == t.E:
        return apply("exp", [exponent], scope)
    if type(exponent) is Dual:
        return apply("exp", [exponent * apply("log", [base], scope)], scope)
    return charged(real_power(base, exponent), scope)


def _matrix_power(rows: Matrix, k: int, scope: Scope) -> Matrix:
    result = matrices.identity(len(rows))
    for digit in f"{k:b}":
        result = _product(result, result, scope)
        if digit == "1":
            result = _product(result, rows, scope)
        result = each(lambda x: bounded(charged(x, scope)), result)
    return result


def _inverse_rows(term: Term, scope: Scope) -> Matrix:
    return matrices.inverse(square(term, scope))


def _norm(term: t.Norm, scope: Scope) -> Number:
    values = entries(matrix(term.arg, scope))
    if term.order not in ("1", "inf"):
        return real_power(total(x * x for x in values), fmpq(1, 2))
    values = [apply("abs", [x], scope) for x in values]
    if term.order == "1":
        return total(values)
    return reduce(lambda x, y: apply("max", [x, y], scope), values)


def _diag(term: t.Diag, scope: Scope) -> Value:
    rows = matrix(term.arg, scope)
    if 1 in term.arg.shape:
        return fitted(term, matrices.diagonal(entries(rows)))
    return [[row[i]] for i, row in enumerate(rows)]


def _block(term: t.Block, scope: Scope) -> Value:
    bands = ([matrix(cell, scope) for cell in row] for row in term.rows)
    return fitted(term, [entries(list(row)) for band in bands for row in zip(*band, strict=True)])


def _part(term: t.Part, scope: Scope) -> Value:
    rows = matrix(term.arg, scope)
    columns = selected(term.column, len(rows[0]), scope)
    chosen = selected(term.row, len(rows), scope)
    if term.is_scalar:
        return rows[chosen.start][columns.start]
    return [rows[i][columns.start : columns.stop] for i in chosen]


def _cases(term: t.Cases, scope: Scope) -> Value:
    for value, condition in term.branches:
        if certain(holds(condition, scope)):
            return evaluate(value, scope)
    if term.otherwise is None:
        raise Undefined("none of the cases applies")
    return evaluate(term.otherwise, scope)


def _provided(term: t.Provided, scope: Scope) -> Value:
    if not certain(holds(term.condition, scope)):
        raise Undefined(f"it needs {t.to_text(term.condition)}")
    return evaluate(term.body, scope)


RULES: Mapping[type, Callable[[Any, Scope], Value]] = {
    t.Num: lambda n, _: _number(n),
    t.Const: _constant,
    t.Var: _variable,
    t.Call: _call,
    t.Apply: _apply,
    t.Add: _entrywise(operator.add),
    t.Hadamard: _entrywise(operator.mul),
    t.Mul: _mul,
    t.Div: lambda n, s: times(reciprocal(evaluate(n.denominator, s)), n.numerator, s),
    t.Pow: _pow,
    t.Neg: lambda n, s: times(_MINUS_ONE, n.arg, s),
    t.Transpose: lambda n, s: fitted(n, transpose(matrix(n.arg, s))),
    t.Inverse: lambda n, s: fitted(n, _inverse_rows(n.arg, s)),
    t.Trace: lambda n, s: total(row[i] for i, row in enumerate(matrix(n.arg, s))),
    t.Det: lambda n, s: matrices.determinant(square(n.arg, s)),
    t.Norm: _norm,
    t.Diag: _diag,
    t.Identity: lambda n, s: fitted(n, matrices.identity(s.world.size(n.size))),
    t.Filled: lambda n, s: filled(fmpq(n.value), n, s),
    t.Block: _block,
    t.Part: _part,
    t.Delta: lambda n, s: ONE if len(set(integers((n.left, n.right), s))) == 1 else ZERO,
    t.Cases: _cases,
    t.Provided: _provided,
    t.Expect: expectation,
    t.Sum: series(operator.add, ZERO),
    t.Product: series(operator.mul, ONE),
    t.Stack: stack,
    t.Derivative: derivative,
    t.At: at_point,
    **linear_algebra.RULES,
}
