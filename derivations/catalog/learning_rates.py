"""Why a learning rate can be too small or too large."""

from pathlib import Path

from sympy import Derivative, Eq, symbols

from derivations.steps import Derivation, Page

L, w, eta = symbols("L w eta")
loss = (w - 5) ** 2 + 2

START = {"w": 50 / 99}
RATES = {"too small": 0.001, "right": 0.1, "too large": 1.05}


def derivation() -> Derivation:
    page = Page("The learning rate")
    page.let(Eq(L, loss))
    page.say(r"One step at the rate $\eta$ scales the distance from the minimum at 5.")
    page.chain(
        w - eta * Derivative(L, w) - 5,
        (w - eta * (2 * w - 10) - 5, "chain rule"),
        ((1 - 2 * eta) * (w - 5), "collect"),
    )
    page.say(
        "At the rate 0.001 the factor is 0.998, and descent crawls. At 0.1 it is 0.8. At 0.9 it is "
        "−0.8: just as fast, but from side to side. Past a rate of 1, every step makes it worse."
    )
    return page.finish(loss=loss, gradient={w: 2 * (w - 5)}, solution={w: 5})


def plot(derivation: Derivation, path: Path) -> None:
    from numeric.plots import plot_learning_rates

    plot_learning_rates(derivation.solver(), START, RATES, path)
