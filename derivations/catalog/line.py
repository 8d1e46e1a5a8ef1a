"""The straight line through n points, which several topics share."""

from collections.abc import Mapping
from fractions import Fraction

from sympy import Eq, Expr, IndexedBase, Sum, symbols

from derivations import terms as t
from derivations.steps import Page
from derivations.steps.calculus.rewriting import replaced, rewritten
from derivations.terms.to_sympy import to_sympy
from derivations.verdicts.sympy_claims import as_node

w, b, L, x_bar, y_bar = symbols("w b L x_bar y_bar")
i, n = symbols("i n", integer=True)
x, y = IndexedBase("x")[i], IndexedBase("y")[i]


def total(term: Expr) -> Expr:
    return Sum(term, (i, 1, n))


residual = y - w * x - b
loss = total(residual**2)
gradient = {w: 2 * (w * total(x**2) - total((y - b) * x)), b: 2 * (n * b - total(y - w * x))}
means = Eq(x_bar, total(x) / n), Eq(y_bar, total(y) / n)

# The slope and the intercept, in the three ways in which books print them.
spread = n * total(x**2) - total(x) ** 2
closed_forms = (
    {w: total(y * (x - x_bar)) / (total(x**2) - total(x) ** 2 / n), b: total(y - w * x) / n},
    {w: total((x - x_bar) * (y - y_bar)) / total((x - x_bar) ** 2), b: y_bar - w * x_bar},
    {
        w: (n * total(x * y) - total(x) * total(y)) / spread,
        b: (total(x**2) * total(y) - total(x) * total(x * y)) / spread,
    },
)


def sample() -> dict[str, list[int]]:
    return {"x": [1, 2, 3, 4, 5], "y": [6, 5, 7, 9, 12]}


def write_example(page: Page, form: Mapping[Expr, Expr]) -> None:
    """One closed form on the five points of `sample`, with the value of each sum put in."""
    points = list(zip(*sample().values(), strict=True))
    known: dict[t.Var, t.Term] = {as_node(n): t.num(len(points))}
    for mean, values in zip((x_bar, y_bar), sample().values(), strict=True):
        known[as_node(mean)] = _decimal(Fraction(sum(values), len(values)))

    def value(term: t.Term) -> Fraction:
        return Fraction(str(to_sympy(term).doit()))

    def added_up(part: t.Term) -> t.Term:
        if not isinstance(part, t.Sum):
            return part
        rows = ({as_node(x): t.num(a), as_node(y): t.num(c)} for a, c in points)
        return _decimal(sum((value(replaced(part.body, row)) for row in rows), Fraction()))

    page.heading("An example")
    page.say(f"Take the five points {', '.join(map(str, points))}.")
    for unknown, noun in ((w, "slope"), (b, "intercept")):
        numbers = rewritten(t.substitute(as_node(form[unknown]), known), added_up)
        known[as_node(unknown)] = result = _decimal(value(numbers))
        page.say(f"The {noun} ", unknown, " is")
        page.chain(numbers, (result, "arithmetic"))


def _decimal(number: Fraction) -> t.Term:
    return t.num(number) if number.denominator == 1 else t.Num(number, str(float(number)))
