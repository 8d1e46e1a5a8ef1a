"""The eight elementary derivatives, and the four rules that combine them."""

from sympy import Derivative, Function, S, Subs, cos, exp, log, sin, symbols

from derivations.steps import Derivation, Page

x, a, c = symbols("x a c")
u, v = Function("u")(x), Function("v")(x)
du, dv = Derivative(u, x), Derivative(v, x)

ELEMENTARY = (
    (c, S.Zero, "a constant"),
    (x**a, a * x ** (a - 1), "a power"),
    (a**x, a**x * log(a), "an exponential"),
    (exp(x), exp(x), "the natural exponential"),
    (log(x) / log(a), 1 / (x * log(a)), "the logarithm to base a"),
    (log(x), 1 / x, "the natural logarithm"),
    (sin(x), cos(x), "sine"),
    (cos(x), -sin(x), "cosine"),
)
RULES = (
    (u + v, du + dv, "sum rule"),
    (u - v, du - dv, "sum rule"),
    (u * v, du * v + u * dv, "product rule"),
    (u / v, (du * v - u * dv) / v**2, "quotient rule"),
    (u.subs(x, v), Subs(du, x, v) * dv, "chain rule"),
)


def derivation() -> Derivation:
    page = Page("Derivatives of one variable")
    for heading, table in (("Elementary functions", ELEMENTARY), ("Rules", RULES)):
        page.heading(heading)
        for function, derivative, name in table:
            page.chain(Derivative(function, x), (derivative, name))
    return page.finish()
