"""Least squares in matrix form, and how it contains the closed forms of the line."""

from sympy import Eq, ImmutableMatrix, Inverse, MatrixSymbol, Sum, symbols

from derivations.catalog import line
from derivations.catalog import matrix_model as model
from derivations.catalog.matrix_model import L, X, d, n, sample, w, y
from derivations.steps import Derivation, Page
from numeric.expressions import Stack

__all__ = ["derivation", "sample"]


def derivation() -> Derivation:
    page = Page("The normal equation")
    page.say("Each row of $X$ holds one sample's features, and $y$ holds the targets.")
    page.let(*model.shapes, Eq(L, model.loss))
    page.say("This is the summed loss.")
    i, j = symbols("i j", integer=True)
    miss = Sum(X[i - 1, j - 1] * w[j - 1, 0], (j, 1, d)) - y[i - 1, 0]
    page.chain(L, (Sum(miss**2, (i, 1, n)) / 2, "write out the products"))

    page.heading("The gradient")
    page.say("Directly:")
    page.chain(r"\nabla_w L", (model.gradient, "chain rule"))
    page.say("Or by expansion:")
    page.chain(
        r"\nabla_w L",
        (r"\frac{1}{2} \nabla_w [(w^T X^T - y^T)(X w - y)]", "transpose"),
        (r"\frac{1}{2} \nabla_w [w^T X^T X w - w^T X^T y - y^T X w + y^T y]", "expand"),
        (r"\frac{1}{2} (2 X^T X w - X^T y - X^T y)", "differentiate each term"),
        (model.gradient, "collect"),
    )

    page.heading("The solution")
    page.say(
        "The last two steps need $X^T X$ to be invertible. It is just when the columns of $X$ are "
        "independent, which takes at least as many samples as features."
    )
    page.deduce(
        r"\nabla_w L = 0",
        (model.normal_equation, "the gradient above"),
        (r"(X^T X)^{-1} (X^T X) w = (X^T X)^{-1} X^T y", "multiply by the inverse"),
        (Eq(w, model.solution), "cancel"),
    )

    page.heading("It is a minimum")
    page.say(r"Differentiate once more, and take any direction $u \in \mathbb{R}^d$.")
    page.assume(r"u \in \mathbb{R}^d")
    page.chain(r"\nabla_w^2 L", ("X^T X", "differentiate the gradient"))
    page.chain(
        "u^T X^T X u", (r"\|X u\|^2", "collect into a square"), ("≥", 0, "a square is not negative")
    )
    page.say(
        "So $L$ is convex, and the solution is a global minimum. With independent columns, $X u$ "
        "is zero only if $u$ is, and there is no other."
    )

    page.heading("One feature and an intercept")
    page.say("With a column of ones, the solution holds the slope and the intercept of the line.")
    page.include(_line())
    line.write_example(page, line.closed_forms[2])
    return page.finish(loss=model.loss, gradient={w: model.gradient}, solution={w: model.solution})


def _line() -> Derivation:
    page = Page("The line")
    rows = (line.i, 1, line.n)
    design, targets = Stack(ImmutableMatrix([[line.x, 1]]), rows), Stack(line.y, rows)
    A, t = MatrixSymbol("A", line.n, 2), MatrixSymbol("t", line.n, 1)
    page.let(Eq(A, design, evaluate=False), Eq(t, targets, evaluate=False), *line.means)
    columns = [
        ImmutableMatrix([form[line.w], form[line.b].subs(line.w, form[line.w])])
        for form in line.closed_forms
    ]
    page.chain(
        Inverse(A.T * A) * A.T * t,
        (columns[2], "invert by the adjugate: the third closed form"),
        (columns[1], "the second"),
        (columns[0], "the first"),
    )
    return page.finish()
