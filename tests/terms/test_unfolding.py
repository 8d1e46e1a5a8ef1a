from itertools import pairwise

import pytest

from derivations import terms as t
from derivations.terms import ONE, TWO, Definition, Var

a, b, i, j, n = map(Var, "abijn")


def x(index):
    return Var("x", indices=(index,))


def unfolded(term, *definitions):
    return t.unfold_all([term], definitions)[0]


def test_substitution_captures_no_index():
    result = t.substitute(t.Sum(i, ONE, n, t.mul(a, x(i))), {a: x(i)})
    assert result.index != i
    assert result.body == t.mul(x(i), x(result.index))


def test_substitution_leaves_a_bound_index_alone_but_not_its_limit():
    result = t.substitute(t.Sum(i, ONE, i, x(i)), {i: n})
    assert result == t.Sum(result.index, ONE, n, x(result.index))


@pytest.mark.parametrize("values", [{a: TWO}, {b: a}])
def test_a_derivative_is_taken_before_a_value_is_put_in(values):
    derivative = t.Derivative(t.mul(a, b), a)
    bindings = tuple(Definition(*pair) for pair in values.items())
    assert t.substitute(derivative, values) == t.At(derivative, bindings)


def test_an_indexed_definition_is_a_template():
    assert unfolded(x(j), Definition(x(i), t.mul(a, i))) == t.mul(a, j)


def test_a_later_definition_shadows_an_earlier_one():
    assert unfolded(a, Definition(a, ONE), Definition(a, TWO)) == TWO


def test_a_sum_over_given_data_is_written_out():
    data = Definition(x(ONE), a), Definition(x(TWO), b)
    assert unfolded(t.Sum(i, ONE, TWO, x(i)), *data) == t.add(a, b)


def test_a_defined_size_reaches_the_shapes():
    assert unfolded(Var("A", ("n", "n")), Definition(n, TWO)).shape == (2, 2)


def test_an_index_does_not_capture_a_size_of_the_same_name():
    inner = t.Sum(i, ONE, n, x(i))
    result = unfolded(t.Sum(n, ONE, TWO, a), Definition(a, inner))
    assert result.index != n
    assert result.body == inner


def test_definitions_in_a_circle_are_refused():
    with pytest.raises(t.Unsupported, match="in terms of itself"):
        unfolded(a, Definition(a, b), Definition(b, t.Neg(a)))


def test_definitions_that_double_are_refused():
    names = [Var(f"a_{k}") for k in range(60)]
    doubling = [Definition(u, t.add(v, v)) for u, v in pairwise(names)]
    with pytest.raises(t.OutOfBudget):
        unfolded(names[0], *doubling)
