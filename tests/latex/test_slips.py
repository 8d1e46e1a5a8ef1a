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
        ("order", r"\frac{1}{n} s", r"\frac{n}{s}"),
        ("condition", "p(y) p(z | x)", r"p(y \mid x) p(z | x)"),
        ("condition", "p(y | x, z)", "p(y | z)"),
        ("term", "P(A | B)", "(1 - P(A | B))"),
        ("factor", r"\frac{r}{2} a", r"\frac{1}{2} a"),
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
        ("sign", r"-\exp(x)", r"\exp(-x)"),
        ("sign", "a - -b", "a - b"),
        ("factor", r"\frac{1}{2} \log s + n", r"\frac{n}{2} \log s + n"),
        ("factor", r"\cos(3x)", r"3\cos(3x)"),
        ("factor", r"X^T X + \lambda", r"X^T X + \lambda I"),
        ("exponent", r"\|x\|_F", r"\|x\|_F^2"),
        ("exponent", r"\sin x", r"\sin^2 x"),
        ("exponent", "p(1 - p)", r"\sqrt{p(1 - p)}"),
        ("exponent", "a / s^2 + b / s^2", "a / s + b / s"),
        ("inverse", r"\tau y", r"\tau^{-1} y"),
        ("function", r"\ln a + y (1 - p)", r"\ln a + y \ln(1 - p)"),
        ("function", r"\log \log p", r"\log p"),
        ("function", r"2 \ln x", r"2 \ln |x|"),
        ("function", r"\sum_i a_i + b_i", r"\sum_i a_i + \sum_i b_i"),
        ("order", r"p(x \mid y)", r"p(y \mid x)"),
        ("order", "a b + c", "a (b + c)"),
        ("symbol", r"\arg\max_w f", r"\arg\min_w f"),
        ("symbol", r"\Sigma + \Sigma_k", r"\Sigma_k + \Sigma_k"),
        ("number", "5 x + y", "13 x + y"),
        ("factor", r"-\frac{1}{\sqrt{x}}", r"\frac{1}{2}\frac{1}{\sqrt{x}}"),
        ("factor", r"\sin u \, x + y", r"\sin u \, x + \sin u \, y"),
        ("factor", "a f(x) g(x)", "a g(x)"),
        ("symbol", "f(x) + f(y) g(x)", "f(x) + g(y) g(x)"),
    ],
)
def test_a_slip_is_undone(kind, wrong, right):
    text, target = f"z = {wrong}", parse(f"z = {right}").statements[0].chain
    kinds = {e.kind for e in edits(text) if parse(e.apply(text)).statements[0].chain == target}
    assert kind in kinds


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        (r"\log(a b c) + \log d = \log a + \log b + c + \log d", r"\log c"),
        (r"a (s^2 + t^2) + u = u + a s^2 + a t", "t^2"),
        (r"p(x \mid z) q(z) = q(z) p(z \mid x)", r"x \mid z"),
        (r"(x + 3)^2 = x^2 + 9", "x^2 + 6x"),
    ],
)
def test_the_edit_that_the_other_side_bears_out_comes_early(text, meant):
    found = edits(text)
    assert len(found) > 25
    assert meant in [edit.replacement for edit in found[:10]]


@pytest.mark.parametrize(
    ("text", "idle", "fair"),
    [
        (r"1 = \frac{m}{n}", r"\frac{n}{n}", r"\frac{n}{m}"),
        ("y = a f(x)", "a f", "f(x)"),
        (r"0 = tr(A - B)", "tr(A - A)", "tr(A + B)"),
        (r"0 = -x - x", "-x + x", "x - x"),
        (r"4 = 4\sqrt{2}", r"4\sqrt{1}", r"4\sqrt{3}"),
        ("a + b = b", "b + a", "b + 1"),
        (r"y = \exp(2x)", r"\exp(2x)^{-1}", r"\exp(-2x)"),
        ("y = A^{-1} b", "A^{1} b", "A b"),
        (r"y = 2x", "1x", "x"),
        (r"\left( A B \right)^T = (B A)^\top", r"(A B)^\top", "(B A)"),
    ],
)
def test_no_edit_cancels_a_part_or_copies_the_other_side(text, idle, fair):
    edited = {edit.apply(text).partition("= ")[2] for edit in edits(text)}
    assert idle not in edited
    assert fair in edited


def test_a_matrix_is_transposed_but_the_identity_is_not():
    edited = {edit.apply("z = I_n X") for edit in edits("z = I_n X")}
    assert "z = I_n X^T" in edited
    assert "z = I_n^T X" not in edited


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
