"""A parabola through points: not linear in x, but linear in its coefficients."""

from sympy import Eq, symbols

from derivations.catalog.line import L, sample, total, x, y
from derivations.steps import Derivation, derive

__all__ = ["derivation", "sample"]


def derivation() -> Derivation:
    a, b, c = symbols("a b c")
    loss = total((a * x**2 + b * x + c - y) ** 2)
    return derive(Eq(L, loss), wrt=[a, b, c], title="Polynomial regression")
