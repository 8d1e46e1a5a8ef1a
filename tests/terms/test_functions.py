"""What the table says of each function's signs and smoothness."""

from contextlib import suppress
from fractions import Fraction
from itertools import product

import pytest

from derivations import refuter
from derivations import terms as t

POINTS = [Fraction(k, 4) for k in (-13, -3, -1, 0, 1, 3, 13)]


def name(row):
    return row.name


def values(row):
    found = {}
    for point in product(POINTS, repeat=row.arity):
        with suppress(refuter.Undefined):
            found[point] = float(refuter.value(t.call(row.name, *map(t.num, point)))[0][0])
    return found


@pytest.mark.parametrize("row", [row for row in t.FUNCTIONS.values() if row.compared], ids=name)
def test_values_compare_with_zero_as_the_row_says(row):
    least = min(values(row).values())
    assert least > 0 if row.compared == ">" else least == 0


@pytest.mark.parametrize("row", [row for row in t.FUNCTIONS.values() if row.odd], ids=name)
def test_an_odd_function_has_the_sign_of_its_argument(row):
    found = values(row)
    assert all(y == -found[-x,] and (y > 0) == (x > 0) for (x,), y in found.items())


@pytest.mark.parametrize(
    ("name", "has_kinks", "is_analytic"),
    [
        ("abs", True, False),
        ("relu", True, False),
        ("ceil", True, False),
        ("sqrt", False, False),
        ("arccos", False, False),
        ("log", False, True),
        ("tan", False, True),
        ("softplus", False, True),
    ],
)
def test_smoothness_follows_from_the_expansion_and_the_domain(name, has_kinks, is_analytic):
    assert (t.FUNCTIONS[name].has_kinks, t.FUNCTIONS[name].is_analytic) == (has_kinks, is_analytic)
