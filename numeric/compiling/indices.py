"""The index form, in which every formula is a scalar expression in entries.

Sums, products of matrices and traces all become `Total`. Entries commute, so ordinary scalar
algebra serves the later passes whichever notation the formula came in.

A binder numbers its axis by its own height, so equal sums are equal expressions and cancel. To work
under a binder, `opened` gives it a fresh axis and `bind` closes it again.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import count

from sympy import Add, Basic, Expr, Integer, Mul, S, exp

Lengths = frozenset[Expr]
"""The sizes that count samples, and so may be in the millions."""


class Node(Expr):  # type: ignore[misc]
    is_commutative = True
    is_number = False
    is_real = True


class Axis(Node):
    """(number, first, last): an index that runs over a range."""

    @property
    def range(self) -> tuple[Expr, Expr]:
        return self.args[1], self.args[2]

    @property
    def size(self) -> Expr:
        return self.args[2] - self.args[1] + 1

    def is_long(self, lengths: Lengths) -> bool:
        return stem(self.size) in lengths


class Entry(Node):
    """(array, *indices), where the array is named by a symbol."""


class Delta(Node):
    """(index, index): 1 where they are equal, and 0 elsewhere."""


class Over(Node):
    """(axis, body): the vector of the body's values. Two in a row make a matrix."""


class Total(Node):
    """(vector): the sum of its entries."""


class Prod(Node):
    """(vector): the product of its entries."""


class Det(Node):
    """(matrix): its determinant."""


class Inverted(Node):
    """(matrix, row, column): an entry of the inverse."""


class Solved(Node):
    """(matrix, vector, index): an entry of the solution of a linear system."""


class Joined(Node):
    """(index, *vectors): an entry of their concatenation."""


_fresh_numbers = count(-1, -1)


def fresh(first: Expr | int, last: Expr) -> Axis:
    return Axis(Integer(next(_fresh_numbers)), S(first), last)


def stem(size: Expr) -> Expr:
    """A size without its offset: n for n - 1."""
    return size if size.is_number else size.as_coeff_Add()[1]


def delta(left: Expr, right: Expr) -> Expr:
    if (left - right).is_Number:
        return S.One if left == right else S.Zero
    return Delta(left, right)


@lru_cache(maxsize=4096)
def free_axes(expression: Basic) -> frozenset[Axis]:
    if isinstance(expression, Axis):
        return frozenset([expression])
    axes = frozenset[Axis]().union(*map(free_axes, expression.args))
    return axes - {expression.args[0]} if isinstance(expression, Over) else axes


@lru_cache(maxsize=4096)
def _height(expression: Basic) -> int:
    if isinstance(expression, Over):
        return int(expression.args[0].args[0])
    return max(map(_height, expression.args), default=0)


def bind(axes: Sequence[Axis], body: Expr) -> Expr:
    """The array of `body` over `axes`."""
    for axis in reversed(axes):
        bound = Axis(Integer(_height(body) + 1), *axis.range)
        body = Over(bound, body.xreplace({axis: bound}))
    return body


def opened(vector: Expr) -> tuple[Axis, Expr]:
    axis = fresh(*vector.args[0].range)
    return axis, at(vector, axis)


def at(vector: Expr, index: Expr) -> Expr:
    bound, body = vector.args
    return body.xreplace({bound: index})


def unbound(array: Expr) -> tuple[list[Axis], Expr]:
    """The axes of an array and its body, as they stand."""
    axes = []
    while isinstance(array, Over):
        axis, array = array.args
        axes.append(axis)
    return axes, array


def peeled(form: Expr) -> tuple[list[Axis], Expr]:
    """Fresh axes for an array, and its entry there."""
    axes = []
    while isinstance(form, Over):
        axis, form = opened(form)
        axes.append(axis)
    return axes, form


def mapped(change: Callable[[Expr], Expr], expression: Expr) -> Expr:
    """`expression` with `change` applied to each of its children."""
    if isinstance(expression, Over):
        axis, body = opened(expression)
        return bind([axis], change(body))
    if isinstance(expression, Axis) or not expression.args:
        return expression
    children = tuple(map(change, expression.args))
    return expression if children == expression.args else expression.func(*children)


def total(body: Expr, axes: Sequence[Axis], lengths: Lengths) -> Expr:
    """The sum of `body` over `axes`, arranged so that the arrays on the way stay small.

    No product with an identity, a diagonal or a centring matrix builds that matrix, and a product
    with an inverse is a solve.
    """
    if not axes or body == 0:
        return body
    factors = Mul.make_args(body)
    for factor in factors:
        linked = [axis for axis in axes if axis in free_axes(factor)]
        if isinstance(factor, Inverted) and len(linked) == 1 < len(axes):
            # A⁻¹ times the whole of the rest is one solve.
            rest = total(body / factor, [axis for axis in axes if axis not in linked], lengths)
            return _eliminate(linked[0], [factor, *Mul.make_args(rest)])
    for position, factor in enumerate(factors):
        if factor.is_Add and free_axes(factor) & set(axes) and _is_bulky(factor, lengths):
            rest = Mul(*factors[:position], *factors[position + 1 :])
            return Add(*(total(term * rest, axes, lengths) for term in factor.args))
        if isinstance(factor, Delta):
            for axis, other in (factor.args, factor.args[::-1]):
                if axis in axes and isinstance(other, Axis) and other.range == axis.range:
                    body = body.xreplace({factor: S.One}).xreplace({axis: other})
                    return total(body, [a for a in axes if a != axis], lengths)

    def cost(axis: Axis) -> int:
        touched = [free_axes(factor) for factor in factors if axis in free_axes(factor)]
        return _bulk(frozenset[Axis]().union(*touched) - {axis}, lengths)

    first = min(reversed(axes), key=cost)
    return total(_eliminate(first, factors), [a for a in axes if a != first], lengths)


def _bulk(axes: Iterable[Axis], lengths: Lengths) -> int:
    """Roughly the logarithm of an array's size."""
    return sum(3 if axis.is_long(lengths) else 1 for axis in axes)


def _is_bulky(addition: Expr, lengths: Lengths) -> bool:
    """Whether it holds an identity matrix, or is larger than a table of samples."""
    factors = [factor for term in addition.args for factor in Mul.make_args(term)]
    return any(isinstance(f, Delta) for f in factors) or _bulk(free_axes(addition), lengths) > 4


def _eliminate(axis: Axis, factors: Sequence[Expr]) -> Expr:
    inside = [factor for factor in factors if axis in free_axes(factor)]
    if not inside:
        return axis.size * Mul(*factors)
    if any(isinstance(factor, exp) for factor in inside):
        # A softmax keeps its denominator, without which its numerator may overflow.
        inside = [f for f in factors if f in inside or (f.is_Pow and f.has(exp))]
    outside = Mul(*(factor for factor in factors if factor not in inside))
    for factor in inside:
        if isinstance(factor, Inverted) and len(inside) > 1:
            matrix, row, column = factor.args
            if row == axis:
                matrix, row, column = _transposed(matrix), column, row
            if column == axis and axis not in free_axes(matrix) | free_axes(row):
                rest = Mul(*(other for other in inside if other != factor))
                return outside * Solved(matrix, bind([axis], rest), row)
    return outside * Total(bind([axis], Mul(*inside)))


def _transposed(matrix: Expr) -> Expr:
    row, vector = opened(matrix)
    column, body = opened(vector)
    return bind([column, row], body)
