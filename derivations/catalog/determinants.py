"""Determinants of two and three rows."""

from sympy import Add, Determinant, ImmutableMatrix, symbols

from derivations.steps import Derivation, Page


def derivation() -> Derivation:
    page = Page("Small determinants")
    a, b, c, d, p, q, r, s, t = symbols("a b c d p q r s t")
    page.chain(Determinant(ImmutableMatrix([[a, b], [c, d]])), (a * d - b * c, "the two diagonals"))

    page.say("A larger one expands along its first row, with alternating signs.")
    matrix = ImmutableMatrix([[a, b, c], [d, p, q], [r, s, t]])
    minors = [((-1) ** k * matrix[0, k], matrix.minor_submatrix(0, k)) for k in range(3)]
    page.chain(
        Determinant(matrix),
        (
            Add(*(entry * Determinant(minor) for entry, minor in minors), evaluate=False),
            "Laplace expansion",
        ),
        (
            Add(*(entry * minor.det() for entry, minor in minors), evaluate=False),
            "the two diagonals",
        ),
    )
    return page.finish()
