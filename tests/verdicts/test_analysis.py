"""Integrals, limits and infinite sums, through `prove`."""

import pytest

from derivations import prove
from derivations import terms as t
from derivations.verdicts import analysis, analysis_sympy

# A claim, what to replace to make it false, and the facts.
# ruff: noqa: E501
# fmt: off
CLAIMS = [
    (r"\int_0^a x^2 \, dx = \frac{a^3}{3}", "{3}", "{2}", []),
    (r"\int_{-\pi}^{\pi} \cos^2 x \, dx = \pi", r"= \pi", r"= \frac{\pi}{2}", []),
    (r"\int_0^\infty x \lambda e^{-\lambda x} \, dx = \frac{1}{\lambda}", "{1}", "{2}", [r"\lambda > 0"]),
    (r"\int_0^\infty e^{-a x} \, dx = \frac{1}{a}", "{1}", "{-1}", []),
    (r"\int_{-\infty}^\infty e^{-\frac{(x-m)^2}{2s^2}} \, dx = s\sqrt{2\pi}", r"2\pi", r"\pi", ["s > 0"]),
    (r"\int_0^\infty x^{a-1} e^{-b x} \, dx = \frac{\Gamma(a)}{b^a}", "b^a", "b", ["a > 0", "b > 0"]),
    (r"\int_0^1 \int_0^y x y \, dx \, dy = \frac{1}{8}", "8", "4", []),
    (r"\frac{d}{dy} \int_0^y \sin x \, dx = \sin y", r"= \sin", r"= \cos", []),
    (r"\sum_{i=1}^n \int_0^1 a_i x \, dx = \frac12 \sum_{i=1}^n a_i", "12", "13", []),
    (r"\sum_{k=0}^\infty r^k = \frac{1}{1-r}", "1-r", "1+r", []),
    (r"\sum_{k=0}^\infty k \frac{m^k e^{-m}}{k!} = m", "= m", "= m^2", ["m > 0"]),
    (r"\sum_{k=1}^\infty \frac{1}{k^2} = \frac{\pi^2}{6}", "6", "8", []),
    (r"\lim_{x \to 0} \frac{\sin ax}{x} = a", "= a", "= 1", []),
    (r"\lim_{n \to \infty} (1 + \frac{x}{n})^n = e^x", "e^x", "e", []),
    (r"\lim_{x \to \infty} x e^{-x} = 0", "= 0", "= 1", []),
    (r"\lim_{x \to 0^+} x \log x = 0", "= 0", "= -1", []),
    (r"f'(x) = \lim_{h \to 0} \frac{f(x+h) - f(x)}{h}", "x+h", "x-h", []),
    (r"f''(x) = \lim_{h \to 0} \frac{f(x+h) - 2f(x) + f(x-h)}{h^2}", "h^2", "h", []),
    (r"\lim_{h \to 0} \frac{f(g(x+h)) - f(g(x))}{h} = f'(g(x)) g'(x)", " g'(x)", " g'(x)^2", []),
]
# fmt: on


@pytest.mark.parametrize(("claim", "old", "new", "given"), CLAIMS)
def test_true_is_proved_and_false_twin_refuted(claim, old, new, given):
    assert prove(claim, given=given).verdict == "proved"
    assert prove(claim.replace(old, new, 1), given=given).verdict == "refuted"


@pytest.mark.parametrize(
    "claim",
    [
        r"\int_{-1}^1 \frac{1}{x^2} \, dx = -2",
        r"\int_1^\infty \frac{1}{x} \, dx = 0",
        r"\sum_{k=0}^\infty 2^k = -1",
        r"\sum_{k=0}^\infty (-1)^k = \frac12",
        r"\lim_{x \to 0} \frac{|x|}{x} = 1",
        r"\lim_{x \to \infty} \sin x = 0",
        r"\int_0^1 x^{-x} \, dx = \sum_{n=1}^\infty n^{-n}",
        r"\sum_{k=2}^\infty \frac{1}{k \log^2 k} \ge 2.1",
        r"\int_{-\infty}^\infty (e^{-x^2} + e^{-(x-500)^2}) \tanh(1 + x^2) dx \ge 3",
        r"\int_0^{2\pi} \sin^{11}(m x) e^{\cos(m x)} dx = 0",
        r"\int_0^1 u e^{\sin x} dx = \int_0^1 u e^{\sin u} du",
    ],
)
def test_what_diverges_or_has_no_closed_form_is_unchecked(claim):
    assert prove(claim).verdict == "unchecked"


@pytest.mark.parametrize(
    ("claim", "old", "new"),
    [
        (r"\int_0^\infty \frac{x^3}{e^x - 1} dx = \frac{\pi^4}{15}", "15", "16"),
        (r"\int_0^{\pi/2} \log \sin x \, dx = -\frac{\pi}{2} \log 2", "-", ""),
        (r"\int_0^\infty e^{-u - a/u} du = a \int_0^\infty e^{-a v - 1/v} dv", "-a v", "a v"),
    ],
)
def test_numeric_values_refute_an_integral_but_prove_none(claim, old, new):
    assert prove(claim).verdict == "unchecked"
    assert prove(claim.replace(old, new, 1)).verdict == "refuted"


def test_convergence_is_a_condition():
    assert any("r" in c for c in prove(r"\sum_{k=0}^\infty r^k = \frac{1}{1-r}").conditions)
    assert not prove(r"\sum_{k=0}^\infty r^k > 0").verdict.is_alarm


def test_a_wrong_answer_of_sympy_is_not_believed(monkeypatch):
    monkeypatch.setattr(analysis_sympy, "evaluate", lambda *_: (t.ONE, []))
    x = t.Var("x")
    assert analysis.closed_forms(t.equation(t.Integral(x, t.ZERO, t.num(7), x), t.ONE), ()) is None
