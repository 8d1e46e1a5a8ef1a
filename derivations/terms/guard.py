"""The one guard around SymPy's `integrate`, `limit`, `solve` and `simplify`.

They can run for minutes. A clock would make verdicts depend on the machine, and signals and `fork`
do not exist everywhere, so the guard counts Python function calls instead.
"""

import inspect
import sys
from collections.abc import Callable
from types import FrameType
from typing import TypeVar

from derivations.terms.errors import OutOfBudget
from numeric.precision import PRECISION_IN_USE

T = TypeVar("T")

CALLS = 500_000


class _Stop(BaseException):
    """Not an `Exception`, so that no handler inside SymPy swallows it."""


def guarded(work: Callable[[], T], calls: int = CALLS) -> T:
    """The result of `work()`, or `OutOfBudget` once it has made `calls` Python function calls.

    >>> import sympy
    >>> x = sympy.Symbol("x")
    >>> guarded(lambda: sympy.integrate(2 * x, x))
    x**2
    """
    from sympy.core.cache import clear_cache

    left, importing = calls, 0

    def count(frame: FrameType, event: str, _: object) -> None:
        nonlocal left, importing
        if event == "call":
            if frame.f_code.co_name == "_find_and_load":
                importing += 1
            elif not importing:
                left -= 1
                # Python discards what is raised in a generator that is being collected.
                if left < 0 and not frame.f_code.co_flags & inspect.CO_GENERATOR:
                    raise _Stop
        elif importing and event == "return" and frame.f_code.co_name == "_find_and_load":
            importing -= 1

    clear_cache()  # Like imports, a warm cache would make the count depend on earlier work.
    previous = sys.getprofile()
    sys.setprofile(count)
    try:
        with PRECISION_IN_USE:
            return work()
    except (_Stop, RecursionError):
        raise OutOfBudget("SymPy did not finish within its budget") from None
    finally:
        sys.setprofile(previous if callable(previous) else None)
        if not callable(previous) and (enable := getattr(previous, "enable", None)):
            enable()  # Up to Python 3.11, cProfile is an object that only it can put back.
