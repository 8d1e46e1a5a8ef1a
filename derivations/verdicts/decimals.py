"""Printed decimals. One is right if it is the value rounded to the digits shown, or if it is cut or
off by a last unit and still within 5% of the value. A plain fraction is rounded or cut."""

import math
import operator
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

from flint import fmpq

from derivations import refuter
from derivations import terms as t
from derivations.terms import Relation, Term

FLOAT_DIGITS = 15
SLACK = fmpq(1, 20)


class Printed(NamedTuple):
    """A number as printed. `unit` is the worth of its last digit."""

    value: Fraction
    unit: Fraction
    is_decimal: bool


def printed_entries(term: Term) -> list[list[Printed]] | None:
    """The entries of a number, or of a matrix of numbers, written out in digits."""
    if isinstance(term, t.Transpose) and (rows := printed_entries(term.arg)):
        return [list(column) for column in zip(*rows, strict=True)]
    cells = term.rows if isinstance(term, t.Block) else ((term,),)
    rows = [[number for cell in row if (number := _printed(cell))] for row in cells]
    return rows if list(map(len, rows)) == list(map(len, cells)) else None


def _printed(term: Term) -> Printed | None:
    match term:
        case t.Num(value, digits) if digits:
            return Printed(value, _unit(digits), True)
        case t.Num(value) if value.denominator == 1:
            # The zeros at the end of "about 1200" may not count.
            return Printed(value, _unit(Decimal(int(value)).normalize()), False)
        case t.Neg(arg) if number := _printed(arg):
            return number._replace(value=-number.value)
        case t.Div(arg, t.Num(100)) if (number := _printed(arg)) and number.is_decimal:
            return Printed(number.value / 100, number.unit / 100, True)
        case t.Mul((arg, t.Pow(t.Num(10), exponent))):
            number, power = _printed(arg), _printed(exponent)
            if number and power and not power.is_decimal and abs(power.value) < 1000:
                scale = Fraction(10) ** int(power.value)
                return Printed(number.value * scale, number.unit * scale, number.is_decimal)
    return None


def _unit(digits: str | Decimal) -> Fraction:
    return Fraction(10) ** int(Decimal(digits).as_tuple().exponent)


def printed_result(relation: Relation) -> tuple[Term, list[list[Printed]]] | None:
    """For `formula = decimals` or `formula ≈ numbers`, in either order: those two."""
    for formula, result in ((relation.left, relation.right), (relation.right, relation.left)):
        if rows := printed_entries(result):
            is_rounded = relation.sign == "~=" or any(n.is_decimal for row in rows for n in row)
            if is_rounded and not t.free(formula):
                return formula, rows
            if relation.sign == "~=" or not printed_entries(formula):
                return None
    return None


def rounds_to(formula: Term, rows: list[list[Printed]], *, roughly: bool) -> bool | None:
    """Whether a closed formula has the printed entries, or None if that cannot be told."""
    is_exact = not roughly and _is_fraction(formula)
    answers = [
        _agrees(value, number, roughly, is_exact) or _as_float(formula, i, j, value, number)
        for i, pair in enumerate(zip(refuter.value(formula), rows, strict=True))
        for j, (value, number) in enumerate(zip(*pair, strict=True))
    ]
    return False if False in answers else None if None in answers else True


def _is_fraction(formula: Term) -> bool:
    """Whether it is a quotient of two integers, so that nothing was rounded on the way."""
    parts = formula.children if isinstance(formula, t.Div) else (formula,)
    return all(isinstance(part, t.Num) and not part.digits for part in parts)


def right_digits(relation: Relation) -> list[str]:
    """For `formula = numbers`, each entry to the places that it has, or "" if it is right."""
    rows = printed_entries(relation.right)
    if not rows or t.free(relation.left):
        return []
    return [
        ""
        if _agrees(value, number, False, _is_fraction(relation.left))
        else _rounded(value, number)
        for pair in zip(refuter.value(relation.left), rows, strict=True)
        for value, number in zip(*pair, strict=True)
    ]


def _rounded(value: Any, number: Printed) -> str:
    places = len(str(number.unit.denominator)) - 1
    middle = value if isinstance(value, fmpq) else value.mid().fmpq()
    units = int((middle * 10**places + fmpq(1, 2)).floor())
    is_shown = abs(units) < 10**100 and (units or not middle)
    return format(Decimal(f"{units}e-{places}"), "f") if is_shown else ""


def _agrees(value: Any, number: Printed, roughly: bool, is_exact: bool = False) -> bool:
    shown, unit = (fmpq(part.numerator, part.denominator) for part in number[:2])
    gap = abs(value - shown)
    if not (roughly or number.is_decimal):
        return bool(gap <= 0)
    # 0.31 is not 0.3 to two places, as nothing was there to round; `≈` allows the whole unit.
    is_near = gap <= unit if roughly else gap < unit and not (is_exact and abs(shown) > abs(value))
    # To one digit 60 is 60, and not 100.
    is_short = unit > 1 and abs(shown) == unit and abs(value) < unit
    return bool(gap <= unit / (20 if is_short else 2) or (is_near and gap <= SLACK * abs(value)))


def _as_float(formula: Term, i: int, j: int, value: Any, number: Printed) -> bool | None:
    """For a number that disagrees: True if float64 prints it, None if it might, else False."""
    if not isinstance(value, fmpq) and any(
        _agrees(end.fmpq(), number, roughly=False) for end in (value.lower(), value.upper())
    ):
        return None  # The ball straddles the border of what is right.
    if not number.is_decimal or abs(number.value) / number.unit < 10 ** (FLOAT_DIGITS - 1):
        return False
    try:
        if _float_entry(formula, i, j) == float(number.value):
            return True
    except (ArithmeticError, TypeError, ValueError):  # math.factorial takes no float.
        pass
    # Another order of operations may have rounded otherwise.
    shown = fmpq(number.value.numerator, number.value.denominator)
    return None if abs(value - shown) < abs(shown) / 10 ** (FLOAT_DIGITS - 2) else False


def _float_entry(term: Term, i: int, j: int) -> float:
    """An entry in float64, from left to right. NaN where the order of operations is not plain."""
    if isinstance(term, t.Block) and all(cell.is_scalar for row in term.rows for cell in row):
        return _float_entry(term.rows[i][j], 0, 0)
    if isinstance(term, t.Transpose):
        return _float_entry(term.arg, j, i)
    parts = [
        _float_entry(part, *((0, 0) if part.is_scalar else (i, j)))
        for part in term.children
        if isinstance(part, Term) and part.shape in (term.shape, t.SCALAR)
    ]
    match term:
        case _ if len(parts) < len(term.children):
            return math.nan
        case t.Num(value):
            return float(value)
        case t.Const(name) | t.Apply(name) if hasattr(math, name):
            known: Any = getattr(math, name)
            return float(known(*parts) if parts else known)
        case t.Neg():
            return -parts[0]
        case t.Add() | t.Div():
            return reduce(operator.add if isinstance(term, t.Add) else operator.truediv, parts)
        case t.Mul(factors) if sum(not factor.is_scalar for factor in factors) < 2:
            return math.prod(parts)
        case t.Pow() if term.is_scalar:
            return math.pow(*parts)
    return math.nan


def up_to_rounding(relation: Relation) -> Relation | None:
    """The equation loosened by one unit in each decimal that only its right side has.

    So 1/3 + x/3 = 0.333 + 0.333x is no slip. A decimal of one digit is taken to be exact.
    """
    if not any(type(node) is t.Num and node.digits for node in t.walk(relation)):
        return None
    if not t.free(relation) and not _has_digits(relation.right) and _has_digits(relation.left):
        relation = t.equation(relation.right, relation.left)  # 1.7321² = 3
    old = set(t.walk(relation.left))
    slack: list[Term] = [
        t.call("abs", t.sub(_changed(relation.right, node, step), relation.right))
        for node in t.walk(relation.right)
        if isinstance(node, t.Num) and node.digits and node not in old
        if abs(node.value) >= 10 * (unit := _unit(node.digits)) and unit < Fraction(1, 10)
        for step in (unit, -unit)
    ]
    if slack and isinstance(printed := relation.left, t.Num) and printed.digits:
        slack.append(t.num(2 * _unit(printed.digits)))
    gap = t.call("abs", t.sub(relation.left, relation.right))
    return Relation("<=", t.add(gap, gap), t.add(*slack)) if slack else None


def is_off_by_rounding(formula: Term, rows: list[list[Printed]]) -> bool:
    """Whether it may come from the unrounded values, as 0.637 − 0.571 = 0.065 does."""
    is_difference = isinstance(formula, t.Add) and all(map(_has_digits, formula.terms))
    return is_difference and bool(rounds_to(formula, rows, roughly=True))


def _has_digits(term: Term) -> bool:
    """Whether it holds a decimal that is long enough to have been rounded."""
    return any(isinstance(n, t.Num) and n.digits and _unit(n.digits) < 0.01 for n in t.walk(term))


def _changed(node: Any, number: t.Num, step: Fraction) -> Any:
    if node == number:
        return t.num(number.value + step)
    return node.map(lambda child: _changed(child, number, step))
