"""The terms. They are inert: a constructor checks shapes and never simplifies, so a/a stays a/a.

The docstrings fix each node's meaning, on which the prover and the refuter must agree.
Keyword-only fields only steer printing.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import field
from fractions import Fraction
from itertools import pairwise
from operator import attrgetter
from typing import Literal

from derivations.terms.errors import ShapeError, Unsupported
from derivations.terms.records import cached_property, interned
from derivations.terms.sizes import SCALAR, Shape, Size, describe, total
from derivations.terms.tree import Node, Prop, Term, shared

_RANK = attrgetter("name", "arity", "shape", "is_function")


@interned
class Symbol:
    """What makes two `Var`s or `Call`s the same unknown: x_i and x_j are, x_i and x are not."""

    name: str
    arity: int = 0
    shape: Shape = SCALAR
    is_function: bool = False

    def __lt__(self, other: Symbol) -> bool:
        return _RANK(self) < _RANK(other)


@shared
class Num(Term):
    """An exact rational. `digits` keeps a decimal as it was printed ("1.050"), else is empty."""

    value: Fraction
    digits: str = ""


@shared
class Const(Term):
    """A named number. Infinity only stands in the limits of a `Sum`, `Integral` or `Limit`."""

    name: Literal["e", "pi", "infinity"]


@shared
class Var(Term):
    r"""A symbol, named by its LaTeX (`\hat{\mathbf{y}}`), or one member of a family (x_i, a_{ij}).

    A family has an independent member of this shape at all integer `indices`. An entry of a
    declared matrix is a `Part` instead. The last `raised` indices print as in x^{(i)}.
    """

    name: str
    shape: Shape = SCALAR
    indices: tuple[Term, ...] = ()
    raised: int = field(default=0, kw_only=True)

    def _shape(self) -> Shape:
        need_scalars("an index", self.indices)
        return self.shape

    @cached_property
    def symbol(self) -> Symbol:
        return Symbol(self.name, len(self.indices), self.shape)


@shared
class Call(Term):
    """A smooth function of which nothing is known unless a `Definition` names it."""

    name: str
    args: tuple[Term, ...]
    shape: Shape = SCALAR

    @cached_property
    def symbol(self) -> Symbol:
        return Symbol(self.name, len(self.args), is_function=True)


@shared
class Apply(Term):
    """A function of the table `FUNCTIONS`, entry by entry. A scalar argument serves all entries."""

    name: str
    args: tuple[Term, ...]

    def _shape(self) -> Shape:
        matrices = [arg for arg in self.args if not arg.is_scalar]
        return common_shape(f"take the {self.name} of", matrices) if matrices else SCALAR


@shared
class Add(Term):
    """A sum of terms of one shape. a - b is `Add((a, Neg(b)))`."""

    terms: tuple[Term, ...]

    def _shape(self) -> Shape:
        return common_shape("add", self.terms)


@shared
class Mul(Term):
    """A product. Scalar factors scale it; the others multiply as matrices, in order."""

    factors: tuple[Term, ...]

    def _shape(self) -> Shape:
        matrices = [factor for factor in self.factors if not factor.is_scalar]
        for left, right in pairwise(matrices):
            if left.shape[1] != right.shape[0]:
                sizes = f"{describe(left.shape)} by {describe(right.shape)}"
                raise ShapeError(f"cannot multiply {sizes}", left, right)
        return (matrices[0].shape[0], matrices[-1].shape[1]) if matrices else SCALAR


@shared
class Hadamard(Term):
    """The product entry by entry."""

    factors: tuple[Term, ...]

    def _shape(self) -> Shape:
        return common_shape("multiply entry by entry", self.factors)


@shared
class Div(Term):
    """A term over a scalar. It exists where the denominator is not zero."""

    numerator: Term
    denominator: Term

    def _shape(self) -> Shape:
        need_scalars("a denominator", [self.denominator])
        return self.numerator.shape


@shared
class Pow(Term):
    """A power of a scalar, or an integer power of a square matrix.

    With an exponent that `is_integer`, any base will do (0^0 = 1), though a negative exponent needs
    an invertible one. Any other exponent needs a base > 0, or a base of 0 and an exponent > 0.
    Its symbols may still be integers, so the refuter also tries those, with negative bases.
    """

    base: Term
    exponent: Term

    def _shape(self) -> Shape:
        need_scalars("an exponent", [self.exponent])
        return square_shape("a power", self.base)


@shared
class Neg(Term):
    arg: Term

    def _shape(self) -> Shape:
        return self.arg.shape


@shared
class Transpose(Term):
    arg: Term

    def _shape(self) -> Shape:
        return self.arg.shape[1], self.arg.shape[0]


@shared
class Inverse(Term):
    arg: Term

    def _shape(self) -> Shape:
        return square_shape("an inverse", self.arg)


@shared
class Trace(Term):
    arg: Term

    def _shape(self) -> Shape:
        square_shape("a trace", self.arg)
        return SCALAR


@shared
class Det(Term):
    arg: Term

    def _shape(self) -> Shape:
        square_shape("a determinant", self.arg)
        return SCALAR


@shared
class Norm(Term):
    """A norm over all entries: "1", "inf", or the Euclidean one, written "", "2" or "F"."""

    arg: Term
    order: Literal["", "1", "2", "F", "inf"] = ""


@shared
class Diag(Term):
    """The diagonal matrix of a row or column, or the diagonal of a square matrix as a column."""

    arg: Term

    def _shape(self) -> Shape:
        if 1 in self.arg.shape:
            return length(self.arg), length(self.arg)
        return square_shape("a diagonal", self.arg)[0], 1


@shared
class Identity(Term):
    size: Size

    def _shape(self) -> Shape:
        return self.size, self.size


@shared
class Filled(Term):
    """The matrix of zeros, or of ones."""

    value: Literal[0, 1]
    shape: Shape = SCALAR


@shared
class Block(Term):
    """A matrix written out, row by row, from scalars or from smaller matrices."""

    rows: tuple[tuple[Term, ...], ...]

    def _shape(self) -> Shape:
        for row in self.rows:
            for left, right in pairwise(row):
                if left.shape[0] != right.shape[0]:
                    sizes = f"{describe(left.shape)} beside {describe(right.shape)}"
                    raise ShapeError(f"cannot put {sizes}", left, right)
        widths = [total((cell.shape[1], 1) for cell in row) for row in self.rows]
        for upper, lower in pairwise(widths):
            if upper != lower:
                raise ShapeError(f"one row of the matrix is {upper} wide and the next {lower}")
        return total((row[0].shape[0], 1) for row in self.rows), widths[0]


@shared
class Part(Term):
    """An entry, a whole row (`column` is None) or a whole column (`row` is None), counted from 1.

    It exists only inside the matrix. Entry i of a vector y is `Part(y, i, ONE)`.
    """

    arg: Term
    row: Term | None
    column: Term | None

    def _shape(self) -> Shape:
        need_scalars("an index", [index for index in (self.row, self.column) if index])
        return (1 if self.row else self.arg.shape[0]), (1 if self.column else self.arg.shape[1])


@shared
class Delta(Term):
    """Kronecker's delta: 1 if the two integers are equal, else 0."""

    is_whole = True

    left: Term
    right: Term


@shared
class Cases(Term):
    """The value of the first branch whose condition holds; the others need not exist.

    An indicator is `Cases(((ONE, condition),), ZERO)`; a sum over j ≠ i has such a body too.
    Without `otherwise` it exists only where some condition holds.
    """

    branches: tuple[tuple[Term, Prop], ...]
    otherwise: Term | None = None

    def _shape(self) -> Shape:
        values = [value for value, _ in self.branches]
        return common_shape("choose between", filter(None, [*values, self.otherwise]))


@shared
class Provided(Term):
    """`body`, which exists only where the condition holds: a defined node with its domain."""

    body: Term
    condition: Prop

    def _shape(self) -> Shape:
        return self.body.shape


@shared
class Expect(Term):
    """The expectation over all symbols that a fact calls random, under one joint distribution."""

    arg: Term

    def _shape(self) -> Shape:
        return self.arg.shape


class Binder(Term):
    """A term whose `index`, a scalar without indices, is bound in `body` and nowhere else."""

    index: Var
    body: Term

    def _shape(self) -> Shape:
        if any(isinstance(limit, Term) and not limit.is_scalar for limit in self._parts[1:-1]):
            raise Unsupported("a limit that is a vector or a matrix is not understood")
        return self.body.shape


@shared
class Sum(Binder):
    """The sum over the integers from `lower` to `upper`, which is zero if there are none.

    `bare` prints it without limits, as its author wrote it.
    """

    index: Var
    lower: Term
    upper: Term
    body: Term
    bare: bool = field(default=False, kw_only=True)


@shared
class Product(Binder):
    """The product of scalars from `lower` to `upper`, which is 1 if there are none."""

    index: Var
    lower: Term
    upper: Term
    body: Term
    bare: bool = field(default=False, kw_only=True)

    def _shape(self) -> Shape:
        if super()._shape() != SCALAR:
            raise Unsupported("a product sign over matrices is not understood")
        return SCALAR


@shared
class Stack(Binder):
    """The matrix whose row number `index`, from 1 to `count`, is `body`."""

    index: Var
    count: Size
    body: Term

    def _shape(self) -> Shape:
        if self.body.shape[0] != 1:
            raise ShapeError(f"a row of a matrix cannot be {describe(self.body.shape)}", self.body)
        return self.count, self.body.shape[1]


@shared
class Integral(Binder):
    """The definite integral over a real `index`."""

    index: Var
    lower: Term
    upper: Term
    body: Term


@shared
class Limit(Binder):
    """The limit as a real `index` nears `target`, from above ("+"), below ("-") or both sides."""

    index: Var
    target: Term
    body: Term
    side: Literal["", "+", "-"] = ""


@shared
class Derivative(Term):
    """The partial derivative by a `Var` or a `Part` of one, with all entries varied freely.

    Of a scalar it has the shape of `wrt`, and by a scalar that of `body`. Of a vector by a vector
    it is the Jacobian, a row for each entry of `body`; the other layout is its `Transpose`.
    `wrt` may also be a power of a scalar `Var`, as in ∂/∂σ², which `unfold` rewrites.
    """

    body: Term
    wrt: Term
    sign: Literal["partial", "d", "nabla"] = field(default="partial", kw_only=True)

    def _shape(self) -> Shape:
        root(self.wrt)
        if self.body.is_scalar or self.wrt.is_scalar:
            return self.wrt.shape if self.body.is_scalar else self.body.shape
        if 1 in self.body.shape and 1 in self.wrt.shape:
            return length(self.body), length(self.wrt)
        sizes = f"{describe(self.body.shape)} by {describe(self.wrt.shape)}"
        raise Unsupported(f"the derivative of {sizes} is not a matrix")


@shared
class Definition(Node):
    """`head` stands for `body`. The head's arguments, or its indices, are distinct plain `Var`s,
    which are bound in the body (p_i defines p_j); an index may also be a `Num` (x_1 = 2)."""

    head: Var | Call
    body: Term

    def _check(self) -> None:
        common_shape("equate", (self.head, self.body))

    @property
    def parameters(self) -> tuple[Term, ...]:
        return self.head.args if isinstance(self.head, Call) else self.head.indices


@shared
class At(Term):
    """`body` at a point: f'(g(x)) is `At(Derivative(f(t), t), (Definition(t, g(x)),))`.

    Each head is a `Var`, or a whole family with `Var`s for indices. Inside `body` it is an
    independent variable; all values are taken outside, and outer derivatives go through them.
    """

    body: Term
    bindings: tuple[Definition, ...]

    def _shape(self) -> Shape:
        return self.body.shape


def root(wrt: Term) -> Var:
    """The symbol that a derivative varies."""
    match wrt:
        case Var():
            return wrt
        case Part(Var() as var) | Pow(Var() as var, Num()):
            return var
    raise Unsupported("a derivative by a compound expression is not understood")


def length(vector: Term) -> Size:
    """The number of entries of a row or a column."""
    return vector.shape[0] if vector.shape[1] == 1 else vector.shape[1]


def common_shape(verb: str, terms: Iterable[Term]) -> Shape:
    first, *others = terms
    for other in others:
        if other.shape != first.shape:
            sizes = f"{describe(first.shape)} and {describe(other.shape)}"
            raise ShapeError(f"cannot {verb} {sizes}", first, other)
    return first.shape


def need_scalars(role: str, terms: Iterable[Term]) -> None:
    for term in terms:
        if not term.is_scalar:
            raise ShapeError(f"{role} must be a scalar, not {describe(term.shape)}", term)


def square_shape(what: str, term: Term) -> Shape:
    if term.shape[0] != term.shape[1]:
        raise ShapeError(f"{what} needs a square matrix, not {describe(term.shape)}", term)
    return term.shape
