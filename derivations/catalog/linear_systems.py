"""A linear system with one solution, and one with none but a best one."""

from sympy import And, Eq, Inverse, MatMul, MatrixSymbol, Rational, symbols
from sympy import ImmutableMatrix as Matrix

from derivations.catalog.matrix_model import squared_length
from derivations.steps import Derivation, Page


def square() -> Derivation:
    page = Page("Three equations in three unknowns")
    unknowns = Matrix(symbols("x y z"))
    A, b = Matrix([[-1, 2, -1], [-2, 2, -1], [3, -1, 1]]), Matrix([-1, -3, 8])
    inverse = Matrix([[1, -1, 0], [-1, 2, 1], [-4, 5, 2]])
    page.say("The matrix of coefficients has an inverse.")
    page.chain(Inverse(A), (inverse, "Gaussian elimination"))
    page.deduce(
        And(*map(Eq, A * unknowns, b)),
        (Eq(MatMul(A, unknowns), b, evaluate=False), "as one equation"),
        (Eq(unknowns, MatMul(inverse, b), evaluate=False), "multiply by the inverse"),
        (Eq(unknowns, Matrix([2, 3, 5]), evaluate=False), "multiply out"),
    )
    return page.finish()


def overdetermined() -> Derivation:
    page = Page("Three equations in two unknowns")
    A, b, x = MatrixSymbol("A", 3, 2), MatrixSymbol("b", 3, 1), MatrixSymbol("x", 2, 1)
    page.say("We seek an $x$ with $A x$ as near to $b$ as can be, for")
    page.let(
        Eq(A, Matrix([[1, 1], [0, 1], [2, 1]]), evaluate=False),
        Eq(b, Matrix([2, 2, 3]), evaluate=False),
    )
    best, point = Inverse(A.T * A) * A.T * b, Matrix([Rational(1, 2), Rational(11, 6)])
    page.chain(best, (point, "the normal equation"))

    page.say("No $x$ solves all three equations, and no other comes as near.")
    loss = squared_length(A * x - b)
    shift = MatMul(A, x - point)
    page.chain(
        loss,
        (squared_length(shift) + Rational(1, 6), "complete the square"),
        ("≥", Rational(1, 6), "a sum of squares"),
    )
    return page.finish(loss=loss, gradient={x: 2 * A.T * (A * x - b)}, solution={x: best})
