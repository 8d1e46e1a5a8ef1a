"""Lowering the terms that bind an index: stacks, and finite sums and products."""

from derivations import terms as t
from derivations.prover.algebra.hazards import is_total
from derivations.prover.algebra.indices import fresh_index, is_integral
from derivations.prover.algebra.piecewise import guarded, indicator
from derivations.prover.algebra.polynomials import ONE, ZERO, Poly, add, multiply
from derivations.prover.algebra.products import product
from derivations.prover.algebra.ranges import written_out
from derivations.prover.algebra.signs import (
    NONNEGATIVE,
    POSITIVE,
)
from derivations.prover.algebra.sums import summation
from derivations.prover.lowering.lowerer import Lowerer
from derivations.prover.lowering.scopes import Scope


def lower_binder(lowering: Lowerer, term: t.Binder, i: Poly, j: Poly, scope: Scope) -> Poly:
    match term:
        case t.Stack(index, _, body):
            return lowering.entry(body, ONE, j, Scope(scope, {index.symbol: i}))
        case t.Sum() | t.Product():
            return _finite(lowering, term, i, j, scope)
    raise t.Unsupported("an integral or a limit")


def _finite(lowering: Lowerer, term: t.Sum | t.Product, i: Poly, j: Poly, scope: Scope) -> Poly:
    """The body of an empty range need not exist, so it is lowered under a guard."""
    before = lowering.scalar(term.lower, scope) - 1
    size = lowering.scalar(term.upper, scope) - before
    if not is_integral(before) or not is_integral(size):
        raise t.Unsupported("the limits of a sum must be integers")
    is_sum, symbol = isinstance(term, t.Sum), term.index.symbol
    if (spelled := written_out(size)) is not None:
        values = [
            lowering.entry(term.body, i, j, Scope(scope, {symbol: before + k})) for k in spelled
        ]
        return add(values) if is_sum else multiply(values)
    filled, index = indicator(size, POSITIVE), fresh_index(size)
    if not filled:
        return ZERO if is_sum else ONE
    body = lowering.entry(
        term.body, i, j, Scope(scope, {symbol: before + index.poly}, filled, index)
    )
    value = summation([index], body) if is_sum else product(index, body)
    if is_sum and lowering.trusted and _is_square(term.body):
        lowering.learn(value, NONNEGATIVE, Scope(scope, guard=filled))
    if is_total(body):
        filled = indicator(size, NONNEGATIVE)
    return guarded(filled, value) + (ZERO if is_sum else ONE - filled)


def _is_square(term: t.Term) -> bool:
    """Once it is multiplied out, a sum of squares no longer shows its sign."""
    return isinstance(term, t.Pow) and term.is_scalar and term.exponent == t.TWO
