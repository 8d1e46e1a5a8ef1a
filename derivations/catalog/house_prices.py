"""Four houses and five parameters: an example on which the normal equation has no inverse."""

from sympy import Determinant, Eq, ImmutableMatrix, Inverse, MatrixSymbol

from derivations.catalog import matrix_model as model
from derivations.steps import Derivation, Page
from derivations.verdicts import Verdict

# A one for the intercept, then area, bedrooms, floors and age.
HOUSES = [[1, 2104, 5, 1, 45], [1, 1416, 3, 2, 40], [1, 1534, 3, 2, 30], [1, 852, 2, 1, 36]]
PRICES = [460, 232, 315, 178]


def derivation() -> Derivation:
    page = Page("A mistake: more parameters than houses")
    page.include(_by_hand())
    page.say("The solver of the normal equation reports the rank, and gives these weights.")
    return page.finish(model.loss, {model.w: model.gradient}, {model.w: model.solution})


def _by_hand() -> Derivation:
    page = Page("Four houses")
    X, y = MatrixSymbol("X", 4, 5), MatrixSymbol("y", 4, 1)
    page.let(
        Eq(X, ImmutableMatrix(HOUSES), evaluate=False),
        Eq(y, ImmutableMatrix(PRICES), evaluate=False),
    )
    page.say("Five columns of four entries cannot be independent, so the inverse does not exist.")
    page.chain(Determinant(X.T * X), (0, "its rank is 4"))
    fitted = X * Inverse(X.T * X) * X.T * y
    page.chain(fitted, (y, "the normal equation"), expect=Verdict.ILL_FORMED)

    page.say("Many weights fit all four prices exactly. The shortest of them is")
    shortest = X.T * Inverse(X * X.T) * y
    digits = r"\begin{bmatrix} 188.40 \\ 0.38663 \\ -56.138 \\ -92.967 \\ -3.7378 \end{bmatrix}"
    page.chain(shortest, (digits, "multiply out"))
    page.chain("X X^T (X X^T)^{-1} y", (y, "cancel"))
    return page.finish()


def sample() -> dict[str, object]:
    return {"X": HOUSES, "y": PRICES}
