"""Relations that hold up to higher orders, or up to a constant of integration."""

import pytest

from derivations import check, prove


def last(tmp_path, text):
    path = tmp_path / "notes.md"
    path.write_text(text, "utf-8")
    return list(check(path))[-1]


# `@` is filled once with what is right, and once with a slip.
SERIES = {
    "a logarithm": (r"For small $x$, $$\log(1 + x) \approx x @ \frac{x^2}{2}$$", "-", "+"),
    "an unknown function": (
        r"The Taylor expansion is $$f(x) \approx f(a) + f'(a)(x - a) + @f''(a) (x - a)^2$$",
        r"\frac{1}{2} ", "",
    ),
    "two small numbers": (r"Linearising, $$\frac{1 + u}{1 + v} \approx 1 + u @ v$$", "-", "+"),
    "in Chinese": (r"由泰勒展开 $$e^{-x} \approx 1 @ x$$", "-", "+"),
}  # fmt: skip


@pytest.mark.parametrize("name", SERIES)
def test_a_series_is_conditional_on_what_it_drops(tmp_path, name):
    text, right, _ = SERIES[name]
    found = last(tmp_path, text.replace("@", right))
    assert found.verdict == "conditional"
    assert "terms beyond order" in found.message


@pytest.mark.parametrize("name", SERIES)
def test_the_fix_for_a_series_keeps_its_order(tmp_path, name):
    text, right, wrong = SERIES[name]
    found = last(tmp_path, text.replace("@", wrong))
    assert found.verdict == "refuted"
    meant = text.replace("@", right).split(r"\approx")[1].strip("$")
    assert found.fix.replace(" ", "") == meant.replace(" ", "")


@pytest.mark.parametrize(
    "text",
    [
        r"For small $x$, $$\sigma(x) \approx 0.5 + 0.24 x$$",
        r"For small $x$, $$e^x \approx \frac{2 + x}{2 - x}$$",
        r"A rule of thumb is $$\log(1 + x) \approx x + \frac{x^2}{2}$$",
        r"To first order, $$(1 + \epsilon)^2 = 1 + 2\epsilon$$",
    ],
)
def test_another_approximation_is_not_judged(tmp_path, text):
    assert last(tmp_path, text).verdict in ("unchecked", "given")


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        (r"\int x e^x \, dx = (x - 1) e^x + C", "proved"),
        (r"\int x e^x \, dx = (x + 1) e^x + C", "refuted"),
        (r"\int x \cos x \, dx = x \sin x - \int \sin x \, dx", "proved"),
        (r"\int x \cos x \, dx = x \sin x + \int \sin x \, dx", "refuted"),
        (r"\int \cos x \, dx = \sin x", "conditional"),
        (r"\int p(x) \, dx + x = \int p(x) \, dx + x + 5", "conditional"),
        (r"\int 0 \, dx = \lfloor x \rfloor + C", "conditional"),
        (r"\int 1 \, dx = x + \mathbb{1}[x > 0] + C", "conditional"),
        (r"\int |x| \, dx = \frac{x |x|}{2} + C", "proved"),
    ],
)
def test_antiderivatives_are_compared_by_their_slopes(claim, verdict):
    assert prove(claim).verdict == verdict


def test_a_letter_with_a_value_is_no_constant_of_integration(tmp_path):
    assert last(tmp_path, r"Let $c = 3$. $$\int 2x \, dx = x^2 + c$$").verdict == "conditional"


def test_two_antiderivatives_are_not_proved_equal(tmp_path):
    text = r"$$\int 2x \, dx = x^2 + 1$$ $$\int 2x \, dx = x^2$$ Hence $$x^2 + 1 = x^2$$"
    assert last(tmp_path, text).verdict not in ("proved", "conditional")
