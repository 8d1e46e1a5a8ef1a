"""One expression on data, with none of a solver's rewriting into statistics."""

from functools import lru_cache
from typing import Any

from sympy import Basic, sympify

from numeric.compiling.binding import Binder
from numeric.compiling.entries import index_form
from numeric.compiling.program import Program, compiled
from numeric.compiling.signature import signature_of
from numeric.data import finite_floats, plain


def evaluate(expression: Basic, /, **data: Any) -> Any:
    """An expression's value in float64, computed as it is written.

    >>> from sympy import MatrixSymbol
    >>> evaluate(MatrixSymbol("X", 2, 2) * MatrixSymbol("w", 2, 1), X=[[1, 2], [3, 4]], w=[1, 1])
    array([3., 7.])
    """
    program, bind = _compiled(sympify(expression, strict=True))
    return plain(program(finite_floats(bind(data)))[0])


@lru_cache(maxsize=32)
def _compiled(expression: Basic) -> tuple[Program, Binder]:
    signature = signature_of([expression])
    program = compiled({"the value": index_form(expression, signature.lengths)}, signature.ranges)
    return program, Binder.of(signature, program.arguments)
