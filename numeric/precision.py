"""FLINT and mpmath keep one working precision for all threads, so threads take turns with it."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

from flint import ctx

PRECISION_IN_USE = RLock()
"""Whoever changes the precision, or computes with balls, holds this."""


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """Compute balls to so many bits, and let no other thread change that meanwhile."""
    with PRECISION_IN_USE:
        usual, ctx.prec = ctx.prec, bits
        try:
            yield
        finally:
            ctx.prec = usual
