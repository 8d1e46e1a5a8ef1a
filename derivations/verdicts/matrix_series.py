"""The geometric and the exponential series of a matrix, between constant factors."""

from collections.abc import Iterator
from math import factorial

from derivations import terms as t
from derivations.terms import Prop, Term

MAX_SKIPPED = 4


def matrix_series(series: t.Binder) -> tuple[Term, tuple[Prop, ...]] | None:
    """The value of Σ cᵏ L Mᵏ R or Σ cᵏ L Mᵏ R / k!, and the conditions for its convergence.

    >>> k, a = t.Var("k"), t.Var("A", ("n", "n"))
    >>> value, (condition,) = matrix_series(t.Sum(k, t.ZERO, t.INFINITY, t.Pow(a, k)))
    >>> t.to_text(value), t.to_text(condition)
    ('(I - A)⁻¹', 'A has a spectral radius below 1')
    """
    if not isinstance(series, t.Sum) or series.upper != t.INFINITY:
        return None
    k, factors = series.index, list(_factors(series.body))
    varying = [factor for factor in factors if k.symbol in t.free(factor)]
    divisors = [factor for factor in varying if factor == t.Div(t.ONE, t.call("factorial", k))]
    powers = [factor for factor in varying if isinstance(factor, t.Pow)]
    matrices = [power for power in powers if not power.is_scalar]
    if len(matrices) != 1 or len(divisors) > 1 or len(divisors + powers) != len(varying):
        return None
    exponent = matrices[0].exponent
    if any(p.exponent != exponent or k.symbol in t.free(p.base) for p in powers):
        return None
    first = _first(t.substitute(exponent, {k: series.lower}), exponent, k)
    if first is None or (divisors and exponent != k):
        return None
    ratio = t.mul(*(power.base for power in powers if power.is_scalar), matrices[0].base)
    if divisors:
        head = (t.Div(_power(ratio, j), t.num(factorial(j))) for j in range(first))
        value = t.add(t.matrix_function("exp", ratio), *map(t.Neg, head))
    else:
        value = t.Inverse(t.sub(_power(ratio, 0), ratio))
        value = t.mul(_power(ratio, first), value) if first else value
    kept = [value if f == matrices[0] else f for f in factors if f not in varying or f in matrices]
    return t.mul(*kept), () if divisors else (t.Is(ratio, "convergent"),)


def _power(matrix: Term, count: int) -> Term:
    return t.mul(*[matrix] * count) if count else t.Identity(matrix.shape[0])


def _first(start: Term, exponent: Term, k: Term) -> int | None:
    """The first exponent, if it is a small whole number and the others go up by one."""
    try:
        first, shift = t.term_size(start), t.term_size(t.sub(exponent, k))
    except t.Unsupported:
        return None
    if isinstance(first, int) and isinstance(shift, int) and 0 <= first <= MAX_SKIPPED:
        return first
    return None


def _factors(term: Term) -> Iterator[Term]:
    match term:
        case t.Mul(factors):
            for factor in factors:
                yield from _factors(factor)
        case t.Div(top, bottom) if top != t.ONE:
            yield from (t.Div(t.ONE, bottom), *_factors(top))
        case _:
            yield term
