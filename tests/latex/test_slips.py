"""Each kind of slip has an edit that undoes it, in the author's own LaTeX."""

import pytest

from derivations.latex import Macros, parse, slips


def edits(text, macros=None):
    return list(slips(text, text.index("=") + 1, len(text), macros))


@pytest.mark.parametrize(
    ("kind", "wrong", "right"),
    [
        ("sign", "a + b", "a - b"),
        ("sign", "2(a - b)", "2(b - a)"),
        ("sign", "e^{x}", "e^{-x}"),
        ("sign", "(x - c)^T Q (x - c)", "(x + c)^T Q (x + c)"),
        ("transpose", "X y", "X^T y"),
        ("transpose", r"X^\top y", "X y"),
        ("factor", r"\sum_{i=1}^n x_i", r"2\sum_{i=1}^n x_i"),
        ("factor", r"a \cdot b \cdot c", r"a \cdot c"),
        ("factor", r"\frac{1}{n} \sum_{i=1}^n x_i", r"\sum_{i=1}^n x_i"),
        ("exponent", r"\sigma^2", r"\sigma"),
        ("exponent", "x^n", "x^{n-1}"),
        ("order", "A B C", "C A B"),
        ("order", r"\frac{p}{q}", r"\frac{q}{p}"),
        ("order", "u^T v", "u v^T"),
        ("inverse", "(X^T X)^T y", "(X^T X)^{-1} y"),
        ("index", "a_{ij} x_i", "a_{ij} x_j"),
        ("order", "a_{ij}", "a_{ji}"),
        ("limit", r"\sum_{i=0}^n x_i", r"\sum_{i=1}^n x_i"),
        ("limit", r"\frac{s}{n}", r"\frac{s}{n-1}"),
        ("number", "0.71482", "0.71428"),
        ("symbol", r"\sin x", r"\cos x"),
        ("symbol", "a b + a", "a b + b"),
        ("term", "a + b + c", "a + c"),
    ],
)
def test_a_slip_is_undone(kind, wrong, right):
    text, target = f"z = {wrong}", parse(f"z = {right}").statements[0].chain
    kinds = {e.kind for e in edits(text) if parse(e.apply(text)).statements[0].chain == target}
    assert kind in kinds


def test_edits_stay_within_the_range():
    text = r"a^2 - b = \frac{c + d}{2}"
    assert all(edit.apply(text).startswith("a^2 - b = ") for edit in edits(text))


def test_the_sign_of_a_relation_is_edited_if_it_is_in_range():
    assert next(slips("a < b", 2, 5)).apply("a < b") == "a > b"


def test_a_macro_is_edited_as_a_whole():
    macros = Macros()
    macros.learn(r"\def\yi{y^{(i)}}")
    text = r"z = \yi - w"
    edited = [edit.apply(text) for edit in edits(text, macros)]
    assert {r"z = \yi + w", r"z = w - \yi"} <= set(edited)
