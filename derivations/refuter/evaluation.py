"""The value of a term and the truth of a statement at one point: a rule for each kind of node.

A term whose shape is that of a scalar has a number as its value, and any other a `Matrix`.
"""

import operator
from collections.abc import Callable, Iterable
from functools import cache, reduce
from typing import Any, TypeAlias

from flint import arb, fmpq, fmpz

from derivations import terms as t
from derivations.refuter import matrices
from derivations.refuter.matrices import Matrix, each, entries, scaled, total, transpose
from derivations.refuter.numbers import (
    CURVED,
    MAX_BITS,
    ONE,
    ZERO,
    Affine,
    Dual,
    Number,
    OutOfRange,
    Undecided,
    Undefined,
    bounded,
    integer_power,
    primal,
    real_power,
    reciprocal,
    sign,
    split,
    whole,
)
from derivations.refuter.scope import Indices, Scope
from derivations.terms import SCALAR, Prop, Symbol, Term, Unsupported, free

Value: TypeAlias = Any  # Number | Matrix
Truth: TypeAlias = bool | None  # None if the balls leave it open

NODE_COST = 4
_PARAMETERS = (t.Var("#1"), t.Var("#2"))
_PARAMETER_SYMBOLS = [parameter.symbol for parameter in _PARAMETERS]


def evaluate(term: Term, scope: Scope) -> Value:
    """The value, or `Undefined`."""
    scope = scope.owner(free(term))
    value = scope.known.get(term)
    if value is None:
        world, cost = scope.world, NODE_COST
        if term.shape != SCALAR:
            cost += world.size(term.shape[0]) * world.size(term.shape[1])
        world.budget.spend(cost * scope.price)
        try:
            value = scope.known[term] = _RULES.get(type(term), _unsupported)(term, scope)
        except Undefined as error:
            error.term = error.term or term
            raise
    return value


def matrix(term: Term, scope: Scope) -> Matrix:
    value: Matrix = evaluate(term, scope)
    return [[value]] if term.shape == SCALAR else value


def _fitted(term: Term, rows: Matrix) -> Value:
    return rows[0][0] if term.shape == SCALAR else rows


def _charged(x: Number, scope: Scope) -> Number:
    """`x`, paid for by its length."""
    plain = primal(x)
    if type(plain) is fmpq and plain.height_bits() > 500:
        scope.world.budget.spend(bounded(plain).height_bits() // 50)
    return x


def _indices(indices: Iterable[Term], scope: Scope) -> Indices:
    return tuple([whole(evaluate(index, scope)) for index in indices])


def _unsupported(term: Term, _: Scope) -> Value:
    raise Unsupported(f"no value was found for the {type(term).__name__.lower()}")


def _constant(term: t.Const, _: Scope) -> Number:
    if term.name == "infinity":
        raise Unsupported("no value was found for a term with an infinite limit")
    return arb.pi() if term.name == "pi" else arb.const_e()


def _call(term: t.Call, scope: Scope) -> Value:
    inputs = [x for arg in term.args for x in entries(matrix(arg, scope))]
    scope.world.budget.spend(len(inputs) ** 2 * scope.price)
    rows, columns = (range(scope.world.size(size)) for size in term.shape)
    values = [[scope.world.call(term.symbol, inputs, (i, j)) for j in columns] for i in rows]
    return _fitted(term, each(lambda x: _charged(x, scope), values))


def _apply(term: t.Apply, scope: Scope) -> Value:
    values = [evaluate(arg, scope) for arg in term.args]
    if term.shape == SCALAR:
        return apply(term.name, values, scope)
    model = next(value for value in values if type(value) is list)
    values = [v if type(v) is list else [[v] * len(model[0])] * len(model) for v in values]
    return each(lambda *args: apply(term.name, list(args), scope), *values)


@cache
def _template(name: str, column: str) -> Any:
    row = t.FUNCTIONS[name]
    formula = getattr(row, column)
    return formula and formula(*_PARAMETERS[: row.arity])


def apply(name: str, args: list[Number], scope: Scope) -> Number:
    """A function of the table, on numbers."""
    row, x = t.FUNCTIONS[name], args[0]

    def at(values: Iterable[Number]) -> Scope:
        return scope.given(dict(zip(_PARAMETER_SYMBOLS, values, strict=False)))

    try:
        if row.ball and type(x) is Dual:
            if not row.derivative:
                raise Unsupported(f"the derivative of {name} is not known")
            value = apply(name, [x.value], scope)
            return Dual(
                x.tag, value, evaluate(_template(name, "derivative"), at([x.value])) * x.slope
            )
        if row.domain and Affine not in map(type, plain := list(map(primal, args))):
            inside = holds(_template(name, "domain"), at(plain))
            if not inside:
                raise (Undecided if inside is None else Undefined)(f"{name} has no value there")
        if row.ball is None:
            return evaluate(_template(name, "expansion"), at(args))
    except Undefined as error:
        error.term = None  # The user's term is to blame, and not a part of the table's formula.
        raise
    return CURVED if type(x) is Affine else _primitive(row.ball, x)


def _primitive(method: str, x: Number) -> Number:
    if type(x) is fmpq:
        match method:
            case "sqrt":
                return real_power(x, fmpq(1, 2))
            case "__abs__" | "floor":
                return fmpq(getattr(x, method)())
            case "gamma" if x.q == 1 and x.p * x.height_bits() < MAX_BITS:
                return fmpq(fmpz.fac_ui(int(x.p) - 1))
    value = getattr(arb(x), method)()
    if method in ("sgn", "floor") and not value.is_exact():
        raise Undecided("the point may be a jump")
    return bounded(value)


def _entrywise(operation: Callable[..., Number]) -> Callable[[Any, Scope], Value]:
    def rule(term: Term, scope: Scope) -> Value:
        values = [evaluate(child, scope) for child in term.children]  # type: ignore[arg-type]
        if term.shape == SCALAR:
            return _charged(reduce(operation, values), scope)
        return reduce(lambda left, right: each(operation, left, right), values)

    return rule


def _product(left: Matrix, right: Matrix, scope: Scope) -> Matrix:
    scope.world.budget.spend(len(left) * len(right) * len(right[0]) * scope.price)
    return matrices.product(left, right)


def _mul(term: t.Mul, scope: Scope) -> Value:
    scale = rows = None
    for factor in term.factors:
        value = evaluate(factor, scope)
        if factor.shape == SCALAR:
            scale = value if scale is None else _charged(scale * value, scope)
        else:
            rows = value if rows is None else _product(rows, value, scope)
    if rows is None:
        return scale
    return _fitted(term, rows if scale is None else scaled(scale, rows))


def _times(factor: Number, term: Term, scope: Scope) -> Value:
    value = evaluate(term, scope)
    return factor * value if term.shape == SCALAR else scaled(factor, value)


def _pow(term: t.Pow, scope: Scope) -> Value:
    exponent = evaluate(term.exponent, scope)
    if type(exponent) is fmpq and t.is_integer(term.exponent, scope.world.integers):
        k = whole(exponent)
        match term.base:
            case t.Norm(arg, "" | "2" | "F") if k % 2 == 0:  # Exact, and smooth at zero.
                return integer_power(total(x * x for x in entries(matrix(arg, scope))), k // 2)
            case base if base.shape == SCALAR:
                return _charged(integer_power(evaluate(base, scope), k), scope)
        return _matrix_power((matrix if k >= 0 else _inverse_rows)(term.base, scope), abs(k), scope)
    if term.shape != SCALAR:
        raise Unsupported("a matrix has only whole powers")
    base = evaluate(term.base, scope)
    if term.base == t.E:
        return apply("exp", [exponent], scope)
    if type(exponent) is Dual:
        return apply("exp", [exponent * apply("log", [base], scope)], scope)
    return _charged(real_power(base, exponent), scope)


def _matrix_power(rows: Matrix, k: int, scope: Scope) -> Matrix:
    result = matrices.identity(len(rows))
    for digit in f"{k:b}":
        result = _product(result, result, scope)
        if digit == "1":
            result = _product(result, rows, scope)
        result = each(lambda x: bounded(_charged(x, scope)), result)
    return result


def _square(term: Term, scope: Scope) -> Matrix:
    """The rows, with an elimination on them paid for."""
    rows = matrix(term, scope)
    exact = all(type(_charged(x, scope)) is fmpq for x in entries(rows))
    scope.world.budget.spend(len(rows) ** (3 if exact else 4) * scope.price)
    return rows


def _inverse_rows(term: Term, scope: Scope) -> Matrix:
    return matrices.inverse(_square(term, scope))


def _norm(term: t.Norm, scope: Scope) -> Number:
    values = entries(matrix(term.arg, scope))
    if term.order not in ("1", "inf"):
        square = total(x * x for x in values)
        return real_power(square, fmpq(1, 2))
    values = [apply("abs", [x], scope) for x in values]
    if term.order == "1":
        return total(values)
    return reduce(lambda x, y: apply("max", [x, y], scope), values)


def _diag(term: t.Diag, scope: Scope) -> Value:
    rows = matrix(term.arg, scope)
    if 1 in term.arg.shape:
        return _fitted(term, matrices.diagonal(entries(rows)))
    return [[row[i]] for i, row in enumerate(rows)]


def _filled(value: Number, term: Term, scope: Scope) -> Value:
    rows, columns = map(scope.world.size, term.shape)
    return _fitted(term, [[value] * columns] * rows)


def _block(term: t.Block, scope: Scope) -> Value:
    bands = ([matrix(cell, scope) for cell in row] for row in term.rows)
    return _fitted(term, [entries(list(row)) for band in bands for row in zip(*band, strict=True)])


def _selected(index: Term | None, count: int, scope: Scope) -> range:
    if index is None:
        return range(count)
    k = whole(evaluate(index, scope))
    if not 1 <= k <= count:
        raise OutOfRange("the matrix has no such entry")
    return range(k - 1, k)


def _part(term: t.Part, scope: Scope) -> Value:
    rows = matrix(term.arg, scope)
    columns = _selected(term.column, len(rows[0]), scope)
    return _fitted(
        term, [[rows[i][j] for j in columns] for i in _selected(term.row, len(rows), scope)]
    )


def _cases(term: t.Cases, scope: Scope) -> Value:
    for value, condition in term.branches:
        if certain(holds(condition, scope)):
            return evaluate(value, scope)
    if term.otherwise is None:
        raise Undefined("none of the cases applies")
    return evaluate(term.otherwise, scope)


def _expect(term: t.Expect, scope: Scope) -> Value:
    world = scope.world
    enclosing: Scope | None = scope
    while enclosing:
        if enclosing.bound is not world.random and enclosing.bound & world.random & free(term):
            raise Unsupported("a random symbol is varied from outside its expectation")
        enclosing = enclosing.parent
    scope = scope.owner(free(term) - world.random)
    if term not in scope.known:
        chances = enumerate(world.probabilities())
        parts = (_times(p, term.arg, scope.in_outcome(outcome)) for outcome, p in chances)
        scope.known[term] = _accumulated(operator.add, ZERO, parts, term, scope)
    return scope.known[term]


def _accumulated(
    operation: Callable[..., Number],
    start: Number,
    parts: Iterable[Value],
    term: Term,
    scope: Scope,
) -> Value:
    if term.shape == SCALAR:
        return reduce(lambda x, y: _charged(operation(x, y), scope), parts, start)
    return reduce(lambda x, y: each(operation, x, y), parts, _filled(start, term, scope))


def _over(term: t.Binder, first: int, last: int, scope: Scope) -> Iterable[Value]:
    scope.world.budget.spend(max(0, last - first + 1) * NODE_COST)
    index = term.index.symbol
    return (evaluate(term.body, scope.given({index: fmpq(k)})) for k in range(first, last + 1))


def _series(operation: Callable[..., Number], start: Number) -> Callable[[Any, Scope], Value]:
    def rule(term: t.Sum | t.Product, scope: Scope) -> Value:
        first, last = _indices((term.lower, term.upper), scope)
        return _accumulated(operation, start, _over(term, first, last, scope), term, scope)

    return rule


def _stack(term: t.Stack, scope: Scope) -> Value:
    rows = _over(term, 1, scope.world.size(term.count), scope)
    return _fitted(term, [[row] if term.body.shape == SCALAR else row[0] for row in rows])


def _derivative(term: t.Derivative, scope: Scope) -> Value:
    """One evaluation of the body for each entry that is varied, with an ε added to that entry."""
    var, wrt, tag = t.root(term.wrt), term.wrt, scope.depth + 1
    if isinstance(wrt, t.Pow):
        return evaluate(t.Div(t.Derivative(term.body, var), t.Derivative(wrt, var)), scope)
    member, rows = _indices(var.indices, scope), matrix(var, scope)

    def slopes(i: int, j: int) -> Matrix:
        varied = [list(row) for row in rows]
        varied[i][j] = Dual(tag, rows[i][j], ONE)
        inner = scope.binding(
            {var.symbol},
            lambda symbol, indices: varied if indices == member else scope.read(symbol, indices),
        )
        inner.price = scope.price * 5 // 2
        return each(lambda x: split(x, tag)[1], matrix(term.body, inner))

    row, column = (wrt.row, wrt.column) if isinstance(wrt, t.Part) else (None, None)
    columns = _selected(column, len(rows[0]), scope)
    grid = [[slopes(i, j) for j in columns] for i in _selected(row, len(rows), scope)]
    if wrt.shape == SCALAR:
        return _fitted(term, grid[0][0])
    if term.body.shape == SCALAR:
        return each(lambda slope: slope[0][0], grid)
    return transpose([entries(slope) for slope in entries(grid)])


def _at(term: t.At, scope: Scope) -> Value:
    bindings = {binding.head.symbol: binding for binding in term.bindings}

    def reader(symbol: Symbol, indices: Indices) -> Matrix:
        binding = bindings[symbol]
        pairs = zip(binding.parameters, indices, strict=True)
        places = {var.symbol: fmpq(k) for var, k in pairs if isinstance(var, t.Var)}
        if len(places) < len(indices):
            raise Unsupported("a value is given for only one member of a family")
        return matrix(binding.body, scope.given(places))

    return evaluate(term.body, scope.binding(set(bindings), reader))


_RULES: dict[type, Callable[[Any, Scope], Value]] = {
    t.Num: lambda n, _: bounded(fmpq(n.value.numerator, n.value.denominator)),
    t.Const: _constant,
    t.Var: lambda n, s: _fitted(n, s.read(n.symbol, _indices(n.indices, s))),
    t.Call: _call,
    t.Apply: _apply,
    t.Add: _entrywise(operator.add),
    t.Hadamard: _entrywise(operator.mul),
    t.Mul: _mul,
    t.Div: lambda n, s: _times(reciprocal(evaluate(n.denominator, s)), n.numerator, s),
    t.Pow: _pow,
    t.Neg: lambda n, s: _times(-ONE, n.arg, s),
    t.Transpose: lambda n, s: _fitted(n, transpose(matrix(n.arg, s))),
    t.Inverse: lambda n, s: _fitted(n, _inverse_rows(n.arg, s)),
    t.Trace: lambda n, s: total(row[i] for i, row in enumerate(matrix(n.arg, s))),
    t.Det: lambda n, s: matrices.determinant(_square(n.arg, s)),
    t.Norm: _norm,
    t.Diag: _diag,
    t.Identity: lambda n, s: _fitted(n, matrices.identity(s.world.size(n.size))),
    t.Filled: lambda n, s: _filled(fmpq(n.value), n, s),
    t.Block: _block,
    t.Part: _part,
    t.Delta: lambda n, s: ONE if len(set(_indices((n.left, n.right), s))) == 1 else ZERO,
    t.Cases: _cases,
    t.Expect: _expect,
    t.Sum: _series(operator.add, ZERO),
    t.Product: _series(operator.mul, ONE),
    t.Stack: _stack,
    t.Derivative: _derivative,
    t.At: _at,
}

# The signs of left − right that each relation allows.
SIGNS = {"=": (0,), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}


def differences(left: Term, right: Term, scope: Scope) -> list[Number]:
    if left.shape == SCALAR:
        return [evaluate(left, scope) - evaluate(right, scope)]
    return entries(each(operator.sub, evaluate(left, scope), evaluate(right, scope)))


def certain(truth: Truth) -> bool:
    if truth is None:
        raise Undecided("a condition is too close to call")
    return truth


def _all(truths: Iterable[Truth]) -> Truth:
    found = set(truths)
    return False if False in found else None if None in found else True


def _not(truth: Truth) -> Truth:
    return None if truth is None else not truth


def _signed(values: Iterable[Number], allowed: tuple[int, ...]) -> Truth:
    return _all(None if side is None else side in allowed for side in map(sign, values))


def holds(statement: Prop, scope: Scope) -> Truth:
    """Whether the statement is true, or `Undefined` if one of its terms is."""
    match statement:
        case t.Relation("!=", left, right):
            return _not(_signed(differences(left, right, scope), (0,)))
        case t.Relation(relation, left, right) if relation in SIGNS:
            return _signed(differences(left, right, scope), SIGNS[relation])
        case t.And(parts):
            return _all([holds(part, scope) for part in parts])
        case t.Implies(premise, conclusion):
            return _not(_all([holds(premise, scope), _not(holds(conclusion, scope))]))
        case t.Iff(left, right):
            first, second = holds(left, scope), holds(right, scope)
            return None if None in (first, second) else first == second
        case t.Member(term, values):
            return _not(_all([holds(t.Relation("!=", term, value), scope) for value in values]))
        case t.Is(term, "integer"):
            values = entries(matrix(term, scope))
            return _all(x.q == 1 if type(x) is fmpq else None for x in values)
        case t.Is(term, "invertible"):
            return _not(_signed([matrices.determinant(_square(term, scope))], (0,)))
        case t.Is(term, "diagonal"):
            rows = enumerate(matrix(term, scope))
            return _signed((x for i, row in rows for j, x in enumerate(row) if i != j), (0,))
        case t.Is(term, "positive definite" | "positive semidefinite" as kind):
            if term.shape[0] != term.shape[1]:
                return False
            return matrices.is_definite(_square(term, scope), strictly="semi" not in kind)
    return None
