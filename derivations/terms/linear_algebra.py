"""The terms of linear algebra that no formula in entries defines. Each engine has their rules."""

from typing import Literal

from derivations.terms import nodes as n
from derivations.terms.build import E, equation, mul
from derivations.terms.defined import Defined
from derivations.terms.functions import call
from derivations.terms.printing import Described, Level, Piece, Printer
from derivations.terms.sizes import SCALAR, Shape, size_product
from derivations.terms.statements import Is, Relation
from derivations.terms.substitution import substitute
from derivations.terms.symbols import fresh
from derivations.terms.tree import Prop, Term, shared


@shared
class Kronecker(Described, Term):
    """The matrix of the blocks `left`ᵢⱼ · `right`."""

    left: Term
    right: Term

    def _shape(self) -> Shape:
        rows, columns = map(size_product, self.left.shape, self.right.shape)
        return rows, columns

    def printed(self, printer: Printer) -> Piece:
        sides = (printer.show(side, Level.FRACTION) for side in (self.left, self.right))
        return Piece(printer.spelled(r" \otimes ", " ⊗ ").join(sides), Level.PRODUCT)


@shared
class Vec(Described, Term):
    """The columns of a matrix, one below the other."""

    arg: Term

    def _shape(self) -> Shape:
        return size_product(*self.arg.shape), 1

    def printed(self, printer: Printer) -> Piece:
        return printer.operator("vec", self.arg)


@shared
class Pseudoinverse(Described, Term):
    """That of Moore and Penrose. Every matrix has one."""

    arg: Term

    def _shape(self) -> Shape:
        return self.arg.shape[1], self.arg.shape[0]

    def printed(self, printer: Printer) -> Piece:
        return printer.raised(self.arg, "+")


@shared
class Rank(Described, Term):
    is_whole = True
    arg: Term

    def printed(self, printer: Printer) -> Piece:
        return printer.operator("rank", self.arg)


@shared
class Eigenvalues(Described, Term):
    """The column of all eigenvalues, with multiplicity. It exists where they are real.

    They are evaluated from the largest down, but no proof relies on their order.
    """

    arg: Term

    def _shape(self) -> Shape:
        return n.square_shape("an eigenvalue", self.arg)[0], 1

    def domain(self) -> tuple[Prop, ...]:
        return () if isinstance(self.arg, n.Diag) else (Is(self.arg, "real in its spectrum"),)

    def printed(self, printer: Printer) -> Piece:
        return printer.operator("eig", self.arg)


def same_spectrum(matrix: Term, values: Term) -> Relation:
    """The entries of the column are the eigenvalues of the matrix, in any order."""
    other = values if isinstance(values, Eigenvalues) else Eigenvalues(n.Diag(values))
    return equation(Eigenvalues(matrix), other)


@shared
class Largest(Described, Term):
    """The largest entry."""

    arg: Term

    def printed(self, printer: Printer) -> Piece:
        if isinstance(self.arg, n.Stack) and self.arg.body.is_scalar:
            head = printer.notation.function(r"\max") + printer.below(printer.show(self.arg.index))
            return Piece(f"{head} {printer.show(self.arg.body, Level.PRODUCT)}", Level.OPEN)
        return printer.operator(r"\max", self.arg)


@shared
class Smallest(Defined, Term):
    """The smallest entry."""

    arg: Term

    def expansion(self) -> Term:
        return n.Neg(Largest(n.Neg(self.arg)))

    def printed(self, printer: Printer) -> Piece:
        return printer.operator(r"\min", self.arg)


def singular_values(matrix: Term) -> Term:
    """One for each column."""
    return call("sqrt", Eigenvalues(mul(n.Transpose(matrix), matrix)))


@shared
class MatrixNorm(Described, Term):
    """The norm that a vector norm induces, the largest absolute entry, or the nuclear norm "*"."""

    arg: Term
    order: Literal["1", "2", "inf", "max", "*"]

    @property
    def formula(self) -> Term:
        (rows, columns), sizes = self.arg.shape, call("abs", self.arg)
        match self.order:
            case "1":
                return Largest(mul(n.Transpose(sizes), n.Filled(1, (rows, 1))))
            case "inf":
                return Largest(mul(sizes, n.Filled(1, (columns, 1))))
            case "max":
                return Largest(sizes)
            case "2":
                return call("sqrt", Largest(Eigenvalues(mul(n.Transpose(self.arg), self.arg))))
        return mul(n.Filled(1, (1, columns)), singular_values(self.arg))

    def printed(self, printer: Printer) -> Piece:
        order = {"inf": printer.signs["infinity"], "max": printer.notation.function(r"\max")}
        bars = printer.fence("norm", printer.show(self.arg), "norm")
        return Piece(bars + printer.below(order.get(self.order, self.order)))


@shared
class MatrixFunction(Described, n.Binder):
    """The scalar function `body` of `index`, taken of a square matrix and not of its entries.

    A root is the semidefinite one of a semidefinite matrix, and a logarithm is the symmetric one
    of a definite matrix. Any other function stands for its power series.
    """

    index: n.Var
    arg: Term
    body: Term

    def _shape(self) -> Shape:
        n.need_scalars("a function of a matrix", [self.body])
        return n.square_shape("a function of a matrix", self.arg)

    @property
    def name(self) -> str:
        """That of the function in the table, or "" if it is another."""
        body = self.body
        return body.name if isinstance(body, n.Apply) and body.args == (self.index,) else ""

    def at(self, value: Term) -> Term:
        return substitute(self.body, {self.index: value})

    def domain(self) -> tuple[Prop, ...]:
        if self.name == "sqrt":
            return (Is(self.arg, "positive semidefinite"),)
        return (Is(self.arg, "positive definite"),) if self.name == "log" else ()

    def printed(self, printer: Printer) -> Piece:
        match self.name:
            case "sqrt":
                return printer.raised(self.arg, "1/2")
            case "exp":
                return printer.raised(E, printer.show(self.arg))
        return printer.formula_of(self.index, self.body, self.arg)


def matrix_function(name: str, matrix: Term) -> Term:
    """exp, sin, cos, sinh, cosh, sqrt or log of a square matrix."""
    if matrix.shape == SCALAR:
        return call(name, matrix)
    index = fresh(n.Var("t°"), matrix)
    return MatrixFunction(index, matrix, call(name, index))
