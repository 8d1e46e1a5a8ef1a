"""Ten derivatives by a vector, in both layouts.

SymPy has neither vector-valued unknown functions nor layouts, so the table is in terms. There a
Jacobian has one layout, and each row is proved in exactly the layout that it is printed in.
"""

from derivations import terms as t
from derivations.steps import Derivation, Page
from derivations.terms import Term, Transpose, add, mul

x, s = t.Var("x", ("n", 1)), t.Var("s", ("m", 1))
r = t.Var("r", ("k", 1))
a, c = t.Var("a"), t.Var("c", ("m", 1))
A, B, C = t.Var("A", ("m", "n")), t.Var("B", ("n", "m")), t.Var("C", ("k", "m"))
u, v, h = t.Call("u", (x,), ("m", 1)), t.Call("v", (x,), ("m", 1)), t.Call("h", (x,))


def g(arg: Term) -> Term:
    return t.Call("g", (arg,), ("k", 1))


def f(arg: Term) -> Term:
    return t.Call("f", (arg,), ("p", 1))


def by_x(body: Term) -> Term:
    return t.Derivative(body, x)


dg = t.At(t.Derivative(g(s), s), (t.Definition(s, u),))
df = t.At(t.Derivative(f(r), r), (t.Definition(r, g(u)),))

# Each row: what is differentiated, its Jacobian as a sum of products, and the rule's name.
TABLE: tuple[tuple[Term, list[list[Term]], str], ...] = (
    (c, [[t.zeros(("m", "n"))]], "a constant"),
    (x, [[t.Identity("n")]], "the vector itself"),
    (mul(A, x), [[A]], "a linear map"),
    (mul(Transpose(x), B), [[Transpose(B)]], "a linear map of the row"),
    (mul(a, u), [[a, by_x(u)]], "a constant factor"),
    (mul(h, u), [[h, by_x(u)], [u, Transpose(by_x(h))]], "product rule"),
    (mul(C, u), [[C, by_x(u)]], "a constant matrix"),
    (add(u, v), [[by_x(u)], [by_x(v)]], "sum rule"),
    (g(u), [[dg, by_x(u)]], "chain rule"),
    (f(g(u)), [[df, dg, by_x(u)]], "chain rule, twice"),
)


def derivation() -> Derivation:
    page = Page("Derivatives by a vector")
    page.say(
        "Here $x$ is a vector of $n$ entries, $h$ is a scalar function, and $f$, $g$, $u$ and $v$ "
        "are vector functions. The other symbols do not depend on $x$."
    )
    page.heading("Numerator layout: a row for each entry of the function")
    for body, products, rule in TABLE:
        page.chain(by_x(body), (add(*(mul(*factors) for factors in products)), rule))
    page.heading("Denominator layout: the transpose, so every product is reversed")
    for body, products, rule in TABLE:
        page.chain(Transpose(by_x(body)), (add(*map(_transposed, products)), rule))
    return page.finish()


def _transposed(factors: list[Term]) -> Term:
    scalars = [factor for factor in factors if factor.is_scalar]
    return mul(*scalars, *(_flip(factor) for factor in reversed(factors) if not factor.is_scalar))


def _flip(matrix: Term) -> Term:
    match matrix:
        case Transpose(arg):
            return arg
        case t.Identity():
            return matrix
        case t.Filled(_, (rows, columns)):
            return t.zeros((columns, rows))
    return Transpose(matrix)
