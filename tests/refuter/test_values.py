"""Values against finite differences, SymPy and flint."""

from fractions import Fraction
from random import Random

import pytest
import sympy
from flint import arb, ctx, fmpq, fmpq_mat

from derivations import terms as t
from derivations.refuter import Undefined, value
from derivations.refuter.matrices import determinant, is_definite
from derivations.refuter.numbers import Dual

X = t.Var("x")
STEP = Fraction(1, 10**12)
POINTS = [Fraction(3, 10), Fraction(-7, 10), Fraction(23, 10)]


def number(term):
    return arb(value(term)[0][0])


def defined_points(formula):
    for point in POINTS:
        try:
            yield point, number(formula(t.num(point)))
        except Undefined:
            continue


def formulas(row):
    """The row as a function of each of its arguments."""
    if row.arity == 1:
        return [lambda x: t.call(row.name, x)]
    small, large = t.num(Fraction(1, 5)), t.num(3)
    return [lambda x: t.call(row.name, x, small), lambda x: t.call(row.name, large, x)]


@pytest.mark.parametrize("row", t.FUNCTIONS.values(), ids=t.FUNCTIONS)
def test_each_row_of_the_table_agrees_with_itself(row):
    for formula in formulas(row):
        points = list(defined_points(formula))
        assert points
        for point, here in points:
            if row.name == "rgamma" and point <= 0:  # Its derivative is known where digamma is.
                continue
            with ctx.workprec(160):
                above, below = (number(formula(t.num(point + h))) for h in (STEP, -STEP))
                slope = (above - below) * STEP.denominator / 2
            args = formula(t.num(point)).args
            if row.name != "digamma":
                dual = t.At(t.Derivative(formula(X), X), (t.Definition(X, t.num(point)),))
                assert abs(number(dual) - slope) < 1e-9
            if row.derivative:
                assert abs(number(row.derivative(*args)) - slope) < 1e-9
            if row.expansion:
                assert abs(number(row.expansion(*args)) - here) < 1e-12
            if row.sympy:
                twin = getattr(sympy, row.sympy)(*(sympy.Float(float(a.value)) for a in args))
                assert abs(float(twin) - here) < 1e-9


@pytest.mark.parametrize("size", [1, 2, 3, 4])
def test_the_determinant_of_dual_numbers_needs_no_pivot(size):
    chance = Random(size)
    for _ in range(20):
        rows = [[fmpq(chance.randint(-1, 1)) for _ in range(size)] for _ in range(size)]
        plain, moved = fmpq_mat(rows), fmpq_mat(rows)
        moved[0, 0] += 1
        rows[0][0] = Dual(1, rows[0][0], fmpq(1))
        found = determinant(rows)
        assert (found.value, found.slope) == (plain.det(), moved.det() - plain.det())


@pytest.mark.parametrize(
    ("rows", "semidefinite", "definite"),
    [
        ([[2, 1], [1, 2]], True, True),
        ([[1, 1], [1, 1]], True, False),
        ([[0, 0], [0, 1]], True, False),
        ([[0, 1], [1, 5]], False, False),
        ([[1, 1], [0, 1]], False, False),
    ],
)
def test_definiteness(rows, semidefinite, definite):
    rows = [[fmpq(x) for x in row] for row in rows]
    assert is_definite(rows, strictly=False) is semidefinite
    assert is_definite(rows, strictly=True) is definite


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        (t.Pow(t.ZERO, t.ZERO), 1),
        (t.Pow(t.num(8), t.Div(t.TWO, t.num(3))), 4),
        (t.call("sqrt", t.num(Fraction(4, 9))), fmpq(2, 3)),
        (t.call("factorial", t.num(20)), 2432902008176640000),
        (t.call("exp", t.call("log", t.ONE)), 1),
        (t.Sum(X, t.num(3), t.ONE, t.Div(X, t.ZERO)), 0),
    ],
)
def test_exact_values_stay_exact(term, expected):
    ((found,),) = value(term)
    assert isinstance(found, fmpq)
    assert found == expected


@pytest.mark.parametrize(
    "term",
    [
        t.Pow(t.num(-8), t.Div(t.ONE, t.num(3))),
        t.Div(t.ONE, t.call("sin", t.PI)),
        t.At(t.Derivative(t.call("relu", X), X), (t.Definition(X, t.ZERO),)),
        t.call("floor", t.call("log", t.E)),
    ],
)
def test_a_kink_or_a_doubt_has_no_value(term):
    with pytest.raises(Undefined):
        value(term)
