import pytest
import sympy as sp

from derivations.fitting.prediction import prediction

w, b, i, n, d = sp.symbols("w b i n d")
x, y = sp.IndexedBase("x")[i], sp.IndexedBase("y")[i]
z = w * x + b
sigmoid = 1 / (1 + sp.exp(-z))


def predicted(row):
    return prediction(sp.Sum(row, (i, 1, n)) / n + w**2, "y", ("w", "b"))


@pytest.mark.parametrize(
    ("row", "mean"),
    [
        ((y - z) ** 2, z),
        (sp.log(sp.cosh(z - y)), z),
        (sp.expand((y - z) ** 2) - y**2, z),
        ((y - b * sp.exp(w * x)) ** 2, b * sp.exp(w * x)),
        (sp.exp(z) - y * z, sp.exp(z)),
        (sp.log(1 + sp.exp(z)) - y * z, sigmoid),
        (-y * sp.log(sigmoid) - (1 - y) * sp.log(1 - sigmoid), sigmoid),
    ],
    ids=str,
)
def test_what_a_loss_predicts(row, mean):
    assert sp.simplify(predicted(row).args[0] - mean) == 0


@pytest.mark.parametrize("row", [sp.Max(0, 1 - y * z), sp.log(1 + sp.exp(-y * z)), z**2], ids=str)
def test_a_loss_that_predicts_nothing(row):
    assert predicted(row) is None


def test_a_matrix_loss():
    X, v, t = sp.MatrixSymbol("X", n, d), sp.MatrixSymbol("w", d, 1), sp.MatrixSymbol("y", n, 1)
    loss = sp.Trace(sp.MatMul(sp.Transpose(t - X * v), t - X * v))
    assert prediction(loss, "y", ("w",)).doit() == X * v
