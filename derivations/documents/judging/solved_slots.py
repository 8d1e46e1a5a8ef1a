"""The number that would make a step hold, worked out from two values of its side."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import product
from math import isclose, log

MAX_WHOLE, MAX_DENOMINATOR = 1000, 12


def _same(x: float) -> float:
    return x


def _log(x: float) -> float:
    return log(abs(x))


def _reciprocal(x: float) -> float:
    return 1 / x


def solutions(
    at: int, here: float, further: float, target: float, symbols: Mapping[str, float]
) -> Iterator[Fraction | str]:
    """The simple values of a slot that may give the `target`, the symbols first.

    The side is `here` with the slot `at` its value, and `further` with one more. It, or its
    logarithm, is taken to be linear in the slot or in its reciprocal.

    >>> list(solutions(2, 10.0, 15.0, 35.0, {"n": 7.0}))[:2]
    ['n', Fraction(7, 1)]
    """
    found: dict[Fraction | str, None] = {}
    for outer, inner in product((_same, _log), (_same, _reciprocal)):
        with suppress(ArithmeticError, ValueError):
            share = (outer(target) - outer(here)) / (outer(further) - outer(here))
            value = inner(inner(at) + share * (inner(at + 1) - inner(at)))
            found |= {name: None for name, own in symbols.items() if isclose(own, value)}
            simple = Fraction(value).limit_denominator(MAX_DENOMINATOR)
            if isclose(simple, value) and 0 < simple.numerator <= MAX_WHOLE:
                found[simple] = None
    return iter(found)
