"""How large a formula would be if nothing in it cancelled: the yardstick for its rounding."""

from sympy import Abs, Add, Expr, Mul, Pow

from numeric.compiling.indices import Inverted, Joined, Over, Solved, Total, at, delta, mapped


def magnitude(form: Expr) -> Expr:
    """A matrix to invert counts as its diagonal, so a poor condition does not enlarge anything."""
    match form:
        case Add() | Mul() | Over() | Total():
            return mapped(magnitude, form)
        case Pow() if form.exp.is_Number:
            return magnitude(form.base) ** form.exp
        case Joined():
            return Joined(form.args[0], *map(magnitude, form.args[1:]))
        case Solved():
            matrix, vector, index = form.args
            return magnitude(at(vector, index)) / magnitude(at(at(matrix, index), index))
        case Inverted():
            matrix, row, column = form.args
            return delta(row, column) / magnitude(at(at(matrix, row), row))
    return abs(form) if form.is_Number else Abs(form, evaluate=False)
