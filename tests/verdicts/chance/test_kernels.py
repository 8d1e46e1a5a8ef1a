"""The rows of the named laws, and the closed forms of kernels, against quadrature."""

from fractions import Fraction

import mpmath
import pytest

from derivations import terms as t
from derivations.latex import read_given, read_term
from derivations.refuter import value
from derivations.terms.densities import LAWS, Density
from derivations.verdicts.chance.kernels import HALF_LINE, LINE, UNIT, NoKernel, integral, mean

X = t.Var("x")
PARAMETERS = {
    "normal": ["1/2", "3/2"],
    "Bernoulli": ["1/3"],
    "binomial": ["5", "1/3"],
    "Poisson": ["3/2"],
    "exponential": ["3/2"],
    "uniform": ["-1", "2"],
    "Beta": ["3", "5/2"],
    "Gamma": ["3", "3/2"],
}
FUNCTIONS = {
    "exp": mpmath.exp,
    "log": mpmath.log,
    "sqrt": mpmath.sqrt,
    "gamma": mpmath.gamma,
    "factorial": mpmath.factorial,
    "binomial": mpmath.binomial,
}


def number(term, x):
    parts = [number(part, x) for part in term.children if isinstance(part, t.Term)]
    match term:
        case t.Num(exact):
            return mpmath.mpf(exact.numerator) / exact.denominator
        case t.Const(name):
            return mpmath.inf if name == "infinity" else getattr(mpmath, name)
        case t.Apply(name):
            return FUNCTIONS[name](*parts)
        case t.Cases():
            return parts[-1]
    rules = {t.Add: sum, t.Mul: mpmath.fprod, t.Neg: lambda a: -a[0], t.Var: lambda _: x}
    rules |= {t.Div: lambda a: a[0] / a[1], t.Pow: lambda a: a[0] ** a[1]}
    return rules[type(term)](parts)


def exact(term):
    found = value(t.expanded(term))[0][0]
    return float(found.mid()) if hasattr(found, "mid") else float(found)


def read(text):
    return read_term(text, read_given([]))


def total(body, ends, is_discrete=False):
    lower, upper = (number(end, None) for end in ends)
    if is_discrete:
        return sum(number(body, k) for k in range(int(lower), int(min(upper, 60)) + 1))
    return mpmath.quad(lambda x: number(body, x), [lower, upper])


@pytest.mark.parametrize("name", PARAMETERS)
@pytest.mark.parametrize("text", ["1", "x", "(x - 1)^3", r"x^2 e^{x/4}"])
def test_a_mean_is_the_integral_against_the_density(name, text):
    law, body = LAWS[name], read(text)
    if name == "Beta" and "e^" in text:
        with pytest.raises(NoKernel):
            mean(body, Density(name, X, (t.ONE, t.TWO)))
        return
    density = Density(name, X, tuple(t.num(Fraction(each)) for each in PARAMETERS[name]))
    ends = law.support(*density.parameters)
    expected = total(t.mul(body, density.expansion()), ends, law.is_discrete)
    assert exact(mean(body, density).value) == pytest.approx(float(expected))


@pytest.mark.parametrize("name", [name for name in PARAMETERS if LAWS[name].below])
def test_a_distribution_function_is_the_integral_of_the_density(name):
    law, parameters = LAWS[name], [t.num(Fraction(each)) for each in PARAMETERS[name]]
    expected = total(law.density(X, *parameters), (law.support(*parameters)[0], t.ONE))
    assert exact(law.below(t.ONE, *parameters)) == pytest.approx(float(expected))


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        (r"(x + 1)^3 e^{-2 x^2 + x - 1}", LINE),
        (r"\exp(-(x - 1)^2) \log(3 \exp(-x^2))", LINE),
        (r"\sqrt{2 x} \, 3^{-x}", HALF_LINE),
        (r"x^{-3} e^{-2/x}", HALF_LINE),
        (r"x^3 e^{-2 x^2}", HALF_LINE),
        (r"x^{3/2} (1 - x)^{5/2} (2 + x)", UNIT),
    ],
)
def test_a_kernel_has_its_closed_form(text, ends):
    body = read(text)
    assert exact(integral(body, X, ends).value) == pytest.approx(float(total(body, ends)))


@pytest.mark.parametrize("text", [r"\sqrt{x^2} e^{-x^2}", r"e^{-x^4}", r"\frac{e^{-x^2}}{1 + x^2}"])
def test_what_is_no_kernel_gets_no_closed_form(text):
    with pytest.raises(NoKernel):
        integral(read(text), X, LINE)
