"""A wrong road to the normal equation, which ends at the right formula all the same."""

from sympy import Determinant, Eq, ImmutableMatrix, MatMul

from derivations.catalog import matrix_model as model
from derivations.catalog.matrix_model import L, w
from derivations.steps import Derivation, Page
from derivations.verdicts import Verdict


def derivation() -> Derivation:
    page = Page("A mistake: an ill-shaped road to the normal equation")
    page.let(*model.shapes, Eq(L, 2 * model.loss))

    page.heading("The gradient")
    page.say("The chain rule for scalars suggests a factor $X$ on the right, where it cannot fit.")
    page.chain(r"\nabla_w L", ("2 (X w - y) X", "as for scalars"), expect=Verdict.ILL_FORMED)
    page.chain(r"\nabla_w L", (2 * model.gradient, "chain rule"))

    page.heading("A square matrix need not be invertible")
    page.say("The next step cancels $X X^T$, because it is square. But take two samples:")
    column = ImmutableMatrix([1, 2])
    determinant = Determinant(MatMul(column, column.T))
    page.chain(determinant, ("≠", 0, "as claimed"), expect=Verdict.REFUTED)
    page.chain(determinant, (0, "its rank is 1"))

    page.say("With more samples than features it never is, and the fit need not be exact.")
    page.deduce(r"\nabla_w L = 0", ("X w = y", "cancel"), expect=Verdict.REFUTED)
    page.deduce(
        r"\nabla_w L = 0",
        (model.normal_equation, "the right gradient"),
        (Eq(w, model.solution), "multiply by the inverse"),
    )
    return page.finish()
