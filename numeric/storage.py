"""Formulas as text, read back without `eval`: only the classes of the vocabulary can be built."""

import ast
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import sympy
from sympy import Basic, S
from sympy.core.symbol import Str
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from numeric.compiling.printer import ELEMENTWISE, FOLDED
from numeric.errors import FormulaError
from numeric.expressions import MatrixSum, Sample, Stack

FORMAT, CONSTRAINED = 1, 2
"""A solver with constraints has a format of its own, so that no older release can ignore them."""

_FROM_SYMPY = """Add Mul Pow Tuple Lambda Idx IndexedBase Indexed Sum Product KroneckerDelta
    Piecewise UnevaluatedExpr MatrixSymbol MatAdd MatMul MatPow Transpose Adjoint Inverse Identity
    OneMatrix ZeroMatrix DiagMatrix HadamardProduct HadamardPower BlockMatrix ImmutableDenseMatrix
    MatrixSlice Trace Determinant"""
CLASSES: dict[str, Any] = {
    kind.__name__: kind
    for kind in (
        *(getattr(sympy, name) for name in _FROM_SYMPY.split()),
        *(ExprCondPair, ElementwiseApplyFunction, MatrixElement, MatrixSum, Sample, Stack),
        *ELEMENTWISE,
        *FOLDED,
    )
}
CONSTANTS = {"pi": S.Pi, "E": S.Exp1, "true": S.true, "false": S.false}
UNREADABLE = (SyntaxError, TypeError, ValueError, AttributeError, LookupError, RecursionError)
UNEVALUATED = (sympy.Add, sympy.Mul, sympy.Pow, sympy.Function)


def expression_to_text(expression: Basic) -> str:
    """The tree as nested calls. Symbols keep their names, and not their assumptions.

    >>> expression_to_text(sympy.Symbol("x") / 2)
    "Mul(Rational(1, 2), 'x')"
    """
    match expression:
        case sympy.Symbol() | Str():
            return repr(expression.name)
        case sympy.Integer():
            return str(expression)
        case sympy.Rational():
            return f"Rational({expression.p}, {expression.q})"
        case sympy.Float():
            return repr(float(expression))
    for name, constant in CONSTANTS.items():
        if expression is constant:
            return name
    if type(expression).__name__ not in CLASSES:
        raise FormulaError(f"{type(expression).__name__} cannot be stored")
    return f"{type(expression).__name__}({', '.join(map(expression_to_text, expression.args))})"


def expression_from_text(text: str) -> Basic:
    try:
        return _built(ast.parse(text, mode="eval").body)
    except UNREADABLE as error:
        raise FormulaError(f"the stored formula cannot be read: {error}") from None


def _built(node: ast.expr) -> Basic:
    match node:
        case ast.Constant(value=str(name)):
            return sympy.Symbol(name)
        case ast.Constant(value=int(number) | float(number)):
            return sympy.Number(number)
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int(number) | float(number))):
            return sympy.Number(-number)
        case ast.Name(id=name) if name in CONSTANTS:
            return CONSTANTS[name]
        case ast.Call(func=ast.Name(id="Rational"), args=[above, below]):
            return sympy.Rational(_built(above), _built(below))
        case ast.Call(func=ast.Name(id=name), args=arguments) if name in CLASSES:
            kind, children = CLASSES[name], [_built(argument) for argument in arguments]
            if kind is sympy.MatrixSymbol:
                return kind(children[0].name, *children[1:])
            options = {"evaluate": False} if issubclass(kind, UNEVALUATED) else {}
            return kind(*children, **({} if kind.is_Matrix else options))
    raise ValueError(f"{ast.unparse(node)[:40]!r} is not part of a formula")


def texts(formulas: Mapping[str, Basic]) -> list[list[str]]:
    """Pairs, because their order matters and not every store keeps that of a mapping."""
    return [[name, expression_to_text(formula)] for name, formula in formulas.items()]


def expressions(pairs: list[list[str]]) -> dict[str, Basic]:
    return {name: expression_from_text(text) for name, text in pairs}


@contextmanager
def reading(data: Mapping[str, Any]) -> Iterator[None]:
    """Refuses other formats, and reports missing parts."""
    try:
        if data["format"] not in (FORMAT, CONSTRAINED):
            raise FormulaError(
                f"this was stored in format {data['format']!r}, and this release reads formats "
                f"up to {CONSTRAINED}: upgrade derivations"
            )
        yield
    except (KeyError, TypeError) as error:
        raise FormulaError(f"the stored data is incomplete: {error}") from None
