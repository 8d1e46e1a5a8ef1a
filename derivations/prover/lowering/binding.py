"""Lowering the terms that bind an index: sums, products, stacks, integrals and limits."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derivations import terms as t
from derivations.prover.algebra.hazards import is_total
from derivations.prover.algebra.indices import Domain, fresh_index, is_integral
from derivations.prover.algebra.operators import operator, series
from derivations.prover.algebra.piecewise import guarded, indicator
from derivations.prover.algebra.polynomials import ONE, ZERO, Atom, Poly, add, multiply
from derivations.prover.algebra.products import product
from derivations.prover.algebra.ranges import written_out
from derivations.prover.algebra.signs import (
    NEGATIVE,
    NONNEGATIVE,
    POSITIVE,
    evident_signs,
    evidently_nonzero,
)
from derivations.prover.algebra.sums import summation
from derivations.prover.algebra.workspace import workspace
from derivations.prover.lowering.scopes import Scope

if TYPE_CHECKING:
    from derivations.prover.lowering.entries import Lowering

_INFINITE = {t.INFINITY: "+", t.Neg(t.INFINITY): "-"}


def lower_binder(lowering: Lowering, term: t.Binder, i: Poly, j: Poly, scope: Scope) -> Poly:
    match term:
        case t.Stack(index, _, body):
            return lowering.entry(body, ONE, j, Scope(scope, {index.symbol: i}))
        case t.Sum(_, lower, upper) | t.Product(_, lower, upper) if not {lower, upper} & {
            *_INFINITE
        }:
            return _finite(lowering, term, i, j, scope)
        case t.Product():
            raise t.Unsupported("an infinite product")
    return _operator(lowering, term, i, j, scope)


def _finite(lowering: Lowering, term: t.Sum | t.Product, i: Poly, j: Poly, scope: Scope) -> Poly:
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


def _operator(lowering: Lowering, term: t.Binder, i: Poly, j: Poly, scope: Scope) -> Poly:
    ends = [end for end in term.children[1:-1] if isinstance(end, t.Term)]
    limits = [lowering.scalar(end, scope) for end in ends if end not in _INFINITE]
    infinite = "".join(_INFINITE.get(end, ".") for end in ends)
    name = type(term).__name__.lower() + getattr(term, "side", "")
    name += f" {infinite}" if infinite.strip(".") else ""
    start = ZERO
    if isinstance(term, t.Sum):
        if not all(map(is_integral, limits)):
            raise t.Unsupported("the limits of a sum must be integers")
        index = fresh_index(None, Domain.COUNTING if infinite == ".+" else Domain.INTEGER)
        if infinite == ".+":
            start = limits.pop() - 1
    elif term.index.symbol in lowering.integers:
        index = fresh_index(None, Domain.COUNTING if name == "limit +" else Domain.INTEGER)
        if name != "limit +":
            raise t.Unsupported("the variable of an integral or a limit is an integer")
    else:
        positive = "-" not in name and not any(evident_signs(end) & NEGATIVE for end in limits)
        positive &= isinstance(term, t.Integral) or name in ("limit +", "limit+")
        index = fresh_index(None, Domain.POSITIVE if positive else Domain.REAL)
    required = workspace().required
    earlier = len(required)
    inner = Scope(scope, {term.index.symbol: start + index.poly}, guard=ZERO)  # Learn nothing.
    body = lowering.entry(term.body, i, j, inner)
    required[earlier:] = [poly for poly in required[earlier:] if _matters(poly, index, term)]
    if isinstance(term, t.Sum) and infinite == ".+":
        return series(index, name, body)
    return operator(index, name, body, *limits)


def _matters(condition: Poly, index: Atom, term: t.Binder) -> bool:
    """Whether a condition from inside remains. An integral or a limit ignores a single point."""
    if index not in condition.indices:
        return True
    rest = condition - index.poly.scaled(condition.coefficient(index))
    if evidently_nonzero(condition) or not (isinstance(term, t.Sum) or index in rest.indices):
        return False
    raise t.Unsupported("the body may not exist throughout the range")
