import pickle

import pytest

from derivations import terms as t
from derivations.terms import ONE, TWO, Var

X, y, w = Var("X", ("n", "d")), Var("y", ("n", 1)), Var("w", ("d", 1))
a, i, n = Var("a"), Var("i"), Var("n")
x_i = Var("x", indices=(i,))


@pytest.mark.parametrize(
    ("term", "shape"),
    [
        (t.mul(a, X, w), ("n", 1)),
        (t.add(t.mul(t.Transpose(w), w), a), (1, 1)),
        (t.mul(t.Transpose(w), w, y), ("n", 1)),
        (t.mul(X, t.Transpose(y), y), ("n", "d")),
        (t.Diag(w), ("d", "d")),
        (t.Part(X, i, None), (1, "d")),
        (t.Block(((X, y),)), ("n", t.total([(1, 1), ("d", 1)]))),
        (t.Derivative(t.mul(X, w), w), ("n", "d")),
        (t.Derivative(t.Norm(X), X), ("n", "d")),
        (t.entrywise(t.Pow, X, TWO), ("n", "d")),
    ],
)
def test_shape(term, shape):
    assert term.shape == shape


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: t.mul(X, y), "cannot multiply n × d by n × 1"),
        (lambda: t.add(y, a), "cannot add n × 1 and a scalar"),
        (lambda: t.Inverse(X), "an inverse needs a square matrix, not n × d"),
        (lambda: t.Is(X, "invertible"), "being invertible needs a square matrix"),
        (lambda: t.Div(a, w), "a denominator must be a scalar, not d × 1"),
        (lambda: t.equation(y, w), "cannot equate n × 1 and d × 1"),
        (lambda: t.Block(((X, w),)), "cannot put n × d beside d × 1"),
    ],
)
def test_shapes_that_do_not_fit(build, message):
    with pytest.raises(t.ShapeError, match=message):
        build()


@pytest.mark.parametrize("kind", [t.Sum, t.Product, t.Integral])
def test_a_limit_must_be_a_number(kind):
    with pytest.raises(t.Unsupported, match="a limit that is a vector"):
        kind(i, ONE, w, x_i)


def test_equal_terms_are_one_object_however_they_are_built():
    bare = t.Sum(i, ONE, n, x_i, bare=True)
    assert bare is t.Sum(index=i, lower=ONE, upper=Var("n", (1, 1)), body=x_i, bare=True)
    assert bare is pickle.loads(pickle.dumps(bare))
    assert len({bare, t.Sum(i, ONE, n, x_i), t.Product(i, ONE, n, x_i)}) == 3


def test_sizes_and_integers():
    k = Var("k")
    term = t.mul(t.Sum(i, k, n, t.Pow(x_i, a)), t.Norm(w))
    assert {symbol.name for symbol in t.size_symbols(term)} == {"n", "d"}
    assert {symbol.name for symbol in t.integer_symbols(term)} == {"n", "d", "i", "k"}


@pytest.mark.parametrize(
    ("term", "latex", "text"),
    [
        (t.sub(a, t.sub(a, ONE)), "a - (a - 1)", "a - (a - 1)"),
        (t.mul(TWO, TWO, t.Neg(a)), r"2 \cdot 2 (-a)", "2 · 2 (-a)"),
        (t.Pow(t.Neg(a), TWO), "(-a)^2", "(-a)²"),
        (t.Div(ONE, t.mul(TWO, n)), r"\frac{1}{2 n}", "1/(2 n)"),
        (t.Inverse(t.mul(t.Transpose(X), X)), "(X^T X)^{-1}", "(Xᵀ X)⁻¹"),
        (
            t.mul(t.Sum(i, ONE, n, x_i, bare=True), a),
            r"\left( \sum_i x_i \right) a",
            "(Σᵢ xᵢ) a",
        ),
        (t.mul(t.call("log", a), t.call("log", a)), r"\log(a) \log a", "log(a) log a"),
        (Var(r"\bar{\mathbf{x}}", indices=(i,), raised=1), r"\bar{\mathbf{x}}^{(i)}", "x̄⁽ⁱ⁾"),
    ],
)
def test_printing(term, latex, text):
    assert (t.to_latex(term), t.to_text(term)) == (latex, text)
