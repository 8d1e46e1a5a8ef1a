"""The three closed forms of the best line: each is stationary, all agree, and it is a minimum."""

from sympy import Derivative, Eq, symbols

from derivations.catalog import line
from derivations.catalog.line import L, b, loss, n, sample, total, w, x, x_bar, y, y_bar
from derivations.steps import Derivation, Page

__all__ = ["first", "sample", "second", "third"]

w_hat, b_hat = symbols("w_hat b_hat")
hats = {w: w_hat, b: b_hat}


def first() -> Derivation:
    page = _opening("The best line, by elimination")
    page.heading("Solving")
    page.deduce(
        Eq(Derivative(L, b), 0),
        (Eq(line.gradient[b], 0), "differentiate"),
        (Eq(b, line.closed_forms[0][b]), "solve for the intercept"),
        (Eq(b, y_bar - w * x_bar), "name the means"),
    )
    page.deduce(
        Eq(Derivative(L, w), 0),
        (Eq(w * total(x**2), total((y - b) * x)), "differentiate"),
        (Eq(w * total(x**2), total((y - y_bar + w * x_bar) * x)), "put in the intercept"),
        (Eq(w * (total(x**2) - total(x) ** 2 / n), total(y * (x - x_bar))), "collect"),
        (Eq(w, line.closed_forms[0][w]), "divide"),
        using=[Eq(b, y_bar - w * x_bar)],
    )
    return _closing(page, 0)


def second() -> Derivation:
    page = _opening("The best line, from deviations")
    page.say("Deviations from a mean add up to zero, so they can replace the raw values.")
    page.chain(total(x - x_bar), (0, "definition of the mean"))
    page.chain(total(y * (x - x_bar)), (total((x - x_bar) * (y - y_bar)), "subtract zero"))
    page.chain(total(x**2) - total(x) ** 2 / n, (total((x - x_bar) ** 2), "complete the square"))
    return _closing(page, 1)


def third() -> Derivation:
    page = _opening("The best line, from four running sums")
    page.say("Times $n$, the slope's numerator and denominator need no means.")
    top = n * total(x * y) - total(x) * total(y)
    page.chain(n * total((x - x_bar) * (y - y_bar)), (top, "expand"))
    page.chain(n * total((x - x_bar) ** 2), (line.spread, "expand"))
    return _closing(page, 2)


def _opening(title: str) -> Page:
    page = Page(title)
    page.say("The squared loss of a line, and the means of the data, are")
    page.let(Eq(L, loss), *line.means)
    return page


def _closing(page: Page, number: int) -> Derivation:
    form = line.closed_forms[number]
    page.heading("The result")
    page.let(*(Eq(hats[unknown], value.subs(hats)) for unknown, value in form.items()))
    page.say("It makes both partial derivatives vanish.")
    for partial in line.gradient.values():
        page.chain(partial.subs(hats), (0, "substitute"))

    page.say("It equals the other two closed forms, for every $n$.")
    others = [other for other in line.closed_forms if other is not form]
    for unknown, hat in hats.items():
        page.chain(hat, *((other[unknown].subs(hats), "expand the sums") for other in others))

    page.heading("It is the minimum")
    shift = w - w_hat, b - b_hat
    excess = shift[0] ** 2 * total((x - x_bar) ** 2) + n * (shift[0] * x_bar + shift[1]) ** 2
    page.chain(L - loss.subs(hats), (excess, "complete the square"), ("≥", 0, "a sum of squares"))
    page.say("Unless the $x_i$ are all equal, no other line makes both terms zero.")
    line.write_example(page, form)
    return page.finish(loss=loss, gradient=line.gradient, solution=form)
