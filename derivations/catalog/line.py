"""The straight line through n points, which several topics share."""

from sympy import Eq, Expr, IndexedBase, Sum, symbols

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
