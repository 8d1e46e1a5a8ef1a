"""A page decides each step, in any mix of LaTeX and SymPy."""

import pytest
import sympy

from derivations import DerivationsError, Verdict
from derivations.steps import Page

a, b, s = sympy.symbols("a b s")
A = sympy.MatrixSymbol("A", sympy.Symbol("n"), sympy.Symbol("d"))


@pytest.mark.parametrize(
    ("given", "left", "sign", "right", "wrong"),
    [
        (["s = a + b"], s - a, "=", b, a),
        ([sympy.Eq(s, a + b)], "s - a", "=", b, a),
        ([sympy.Eq(s, a + b)], s - a, "=", "b", "a"),
        ([a > 0], a + b**2, ">", 0, 1),
        ([], A.T * A, "⪰", 0, A.T * A * 2),
        ([], "2a = b", "⇒", sympy.Eq(a, b / 2), "a = 2b"),
    ],
)
def test_a_step_and_its_false_twin(given, left, sign, right, wrong):
    page = Page("Twins")
    page.let(*given)
    assert page.step(left, sign, right, "").verdict == Verdict.PROVED
    assert page.step(left, sign, wrong, "").verdict == Verdict.REFUTED


def test_hypotheses_hold_for_one_block_only():
    page = Page("Local")
    page.chain(a**2, (b**2, "substitute"), using=[sympy.Eq(a, b)])
    page.chain(a**2, (b**2, "substitute"))
    assert [step.verdict for step in page.finish().steps] == ["proved", "refuted"]
    assert not page.finish().as_expected


def test_deliberate_mistakes_are_shown_with_their_cause():
    page = Page("Mistakes")
    page.let(r"X \in \mathbb{R}^{n \times d}")
    page.chain("(a + b)^2", ("a^2 + b^2", "as printed"), expect=Verdict.REFUTED)
    page.chain("X X", ("X^T X", "as printed"), expect=Verdict.ILL_FORMED)
    derivation = page.finish()
    assert derivation.as_expected
    for output in (derivation.text(), derivation.markdown(), derivation.latex()):
        assert "Counterexample: " in output and "Ill-formed: cannot multiply" in output


def test_a_latex_side_is_sympy_too():
    page = Page("Sides")
    page.chain("(a + b) - b", ("a", "cancel"))
    assert page.finish().steps[0].right.sympy == a


def test_only_a_page_with_a_loss_has_a_solver():
    with pytest.raises(DerivationsError, match="no loss"):
        Page("Empty").finish().solver()
    derivation = Page("Bowl").finish(loss=(a - b) ** 2, gradient={a: 2 * (a - b)}, solution={a: b})
    assert derivation.solver()(b=3)["a"] == 3
