"""The partial derivatives of the squared loss, and the descent that they drive."""

from sympy import Add, Derivative, Eq, Expr, IndexedBase, Mul, S, symbols

from derivations.catalog.line import (
    L,
    b,
    closed_forms,
    gradient,
    i,
    loss,
    n,
    residual,
    sample,
    total,
    w,
    write_example,
    x,
    y,
)
from derivations.steps import Derivation, Page

__all__ = ["derivation", "sample"]


def derivation() -> Derivation:
    page = Page("The partial derivatives of the squared loss")
    page.say("A line $w x + b$ misses the $n$ points by a total of")
    page.let(Eq(L, loss))

    for unknown, inner in ((w, -x), (b, S.NegativeOne)):
        page.heading(f"By {unknown}")
        page.chain(
            Derivative(L, unknown),
            (Derivative(loss, unknown), "definition"),
            (total(Derivative(residual**2, unknown)), "linearity"),
            (total(Mul(2, residual, inner, evaluate=False)), "chain rule"),
            (2 * total((residual * inner).expand()), "expand"),
            (2 * Add(*map(_summed, Add.make_args((residual * inner).expand()))), "split the sum"),
            (gradient[unknown], "collect"),
        )

    page.say("Both vanish at the best line.")
    write_example(page, closed_forms[2])

    page.heading("Other scalings")
    page.say("A half cancels the 2, and a mean keeps the gradient from growing with $n$.")
    half, mean = symbols("E J")
    page.let(Eq(half, L / 2), Eq(mean, L / (2 * n)))
    for scaled, divisor in ((half, 1), (mean, n)):
        page.chain(Derivative(scaled, w), (total(x * -residual) / divisor, "chain rule"))
        page.chain(Derivative(scaled, b), (total(-residual) / divisor, "chain rule"))

    page.heading("Gradient descent")
    page.say(r"One step at the rate $\eta$ moves each parameter to")
    eta, w_1, w_2 = symbols("eta w_1 w_2")
    for unknown, feature in ((w, x), (b, 1)):
        step = unknown - eta * total(feature * -residual)
        page.chain(unknown - eta * Derivative(half, unknown), (step, "the gradient above"))

    page.say("With two features $u$ and $v$, each weight takes the error times its own feature.")
    u, v = IndexedBase("u")[i], IndexedBase("v")[i]
    error, plane = w_1 * u + w_2 * v + b - y, symbols("F")
    page.let(Eq(plane, total(error**2) / 2))
    for unknown, feature in ((w_1, u), (w_2, v), (b, 1)):
        step = unknown - eta * total(feature * error)
        page.chain(unknown - eta * Derivative(plane, unknown), (step, "chain rule"))

    return page.finish(
        loss=loss / (2 * n), gradient={w: total(x * -residual) / n, b: total(-residual) / n}
    )


def _summed(term: Expr) -> Expr:
    """The sum of one term, with what is the same for all points in front."""
    constant, rest = term.as_independent(i, as_Add=False)
    return constant * (n if rest == 1 else total(rest))
