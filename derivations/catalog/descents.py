"""Gradient descent by hand, on a parabola and on a bowl."""

from itertools import pairwise

from sympy import Derivative, Eq, Expr, Float, IndexedBase, MatMul, Pow, Symbol, symbols
from sympy import ImmutableMatrix as Matrix

from derivations.steps import Derivation, Page
from derivations.verdicts import Verdict

L, w, w_1, w_2, alpha = symbols("L w w_1 w_2 alpha")
t = Symbol("t", integer=True, nonnegative=True)


def parabola() -> Derivation:
    page = Page("Gradient descent on a parabola")
    _general_step(page, w**2, [w])
    page.say("From 1, at the rate 0.4, the first four steps are")
    values = ["1", "0.2", "0.04", "0.008", "0.0016"]
    for old, new in pairwise(values):
        page.chain(rf"{old} - 0.4 \cdot 2 \cdot {old}", (new, "one step"))
    return page.finish(loss=w**2, gradient={w: 2 * w}, solution={w: 0})


def bowl() -> Derivation:
    page = Page("Gradient descent on a bowl")
    loss = w_1**2 + w_2**2
    _general_step(page, loss, [w_1, w_2])
    page.say("From (1, 3), at the rate 0.1, the first steps are")
    page.chain(r"(1, 3) - 0.1 \cdot (2, 6)", ("(0.8, 2.4)", "one step"))
    page.chain(r"(0.8, 2.4) - 0.1 \cdot (1.6, 4.8)", ("(0.64, 1.92)", "one step"))
    page.chain(_iterate(3), (_decimals("0.512", "1.536"), "three steps"))
    page.chain(_iterate(10), (_decimals("0.1073741824", "0.3221225472"), "ten steps"))
    return page.finish(loss=loss, gradient={w_1: 2 * w_1, w_2: 2 * w_2}, solution={w_1: 0, w_2: 0})


def miscounted() -> Derivation:
    page = Page("A mistake: iterates that are off by one")
    page.say(
        "On the bowl, each step at the rate 0.1 multiplies the point by 0.8. A loop that counts "
        "from zero prints the values of steps 51 and 101 beside the numbers 50 and 100."
    )
    for label, *printed in ((50, "1.1418e-5", "3.4254e-5"), (100, "1.6296e-10", "4.8889e-10")):
        point = _decimals(*printed)
        page.chain(_iterate(label), (point, "as printed"), expect=Verdict.REFUTED)
        page.chain(_iterate(label + 1), (point, "one step more"))
    return page.finish()


def _general_step(page: Page, loss: Expr, unknowns: list[Symbol]) -> None:
    page.let(Eq(L, loss))
    page.say(r"A step at the rate $\alpha$ multiplies each coordinate by the same number.")
    factor = 1 - 2 * alpha
    for unknown in unknowns:
        page.chain(
            unknown - alpha * Derivative(L, unknown),
            (unknown - 2 * alpha * unknown, "power rule"),
            (factor * unknown, "collect"),
        )
    page.say("So, by induction, $t$ steps from a start $s$ lead to")
    s, iterate = Symbol("s"), IndexedBase("v")
    page.let(Eq(iterate[t], factor**t * s))
    page.chain(iterate[0], (s, "no step"))
    page.chain(iterate[t] - 2 * alpha * iterate[t], (iterate[t + 1], "one step more"))


def _iterate(steps: int) -> Expr:
    return MatMul(Pow(Float("0.8"), steps, evaluate=False), Matrix([1, 3]))


def _decimals(*digits: str) -> Matrix:
    return Matrix([Float(number) for number in digits])
