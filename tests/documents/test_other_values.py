"""Numbers that a worked example rules out, and numbers that only belong to another example."""

import pytest

from derivations import check


def findings(tmp_path, text):
    path = tmp_path / "notes.md"
    path.write_text(text, "utf-8")
    return list(check(path))


TWINS = {
    "a union": (
        r"Let $P(A) = 0.5$, $P(B) = 0.4$ and $P(A \cap B) = 0.2$. Then $$P(A \cup B) = @$$",
        "0.7", "0.9",
    ),
    "a root": ("Solve $x^2 - 5x + 6 = 0$. Hence $x = 2$ or $x = @$.", "3", "4"),
    "a variance": (
        r"Let $X$ and $Y$ be independent with variances $4$ and $9$."
        r" Then $$\mathrm{Var}(X - Y) = @$$", "13", "5",
    ),
    "a slope": (
        r"Let $L = \sum_{i=1}^n (y_i - w x_i)^2$. $$dL/dw = -2 \sum_{i=1}^n (y_i - w x_i) x_i$$"
        r" Setting it to zero gives $$w = \frac{\sum_{i=1}^n x_i y_i}{\sum_{i=1}^n @_i^2}$$",
        "x", "y",
    ),
}  # fmt: skip
FIXES = {"a root": r"\{2,3\}", "a slope": r"\frac{\sum_{i=1}^n x_i y_i}{\sum_{i=1}^n x_i^2}"}


@pytest.mark.parametrize("name", TWINS)
def test_the_right_value_is_proved(tmp_path, name):
    text, right, _ = TWINS[name]
    found = findings(tmp_path, text.replace("@", right))
    assert {finding.verdict for finding in found} - {"given"} == {"proved"}


@pytest.mark.parametrize("name", TWINS)
def test_the_fix_has_the_right_value(tmp_path, name):
    text, right, wrong = TWINS[name]
    (alarm,) = (each for each in findings(tmp_path, text.replace("@", wrong)) if each.is_alarm)
    assert alarm.fix == FIXES.get(name, right)


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("Solve $x^2 - 5x + 6 = 0$. The roots are $x = 2$ and $x = 3$.", "conditional"),
        ("Solve $x^2 - 5x + 6 = 0$. The roots are $x = 2$ and $x = 4$.", "refuted"),
        ("Solve $x - 2 = 0$. The roots are $x = 2$ and $x = 3$.", "conditional"),
        ("Let $2x = 4$. Hence $x = 2$ and $x = 5$.", "conditional"),
    ],
)
def test_an_and_that_is_read_as_or_proves_nothing(tmp_path, text, verdict):
    assert {finding.verdict for finding in findings(tmp_path, text)} - {"given"} == {verdict}


RIGHT = {
    "a step function": r"We get $u = \varepsilon(0 - 1) = 0$ and $v = \varepsilon(2 - 1) = 1$.",
    "a loss that lacks its parameter": (
        r"Let $L(W) = w^2$. $$w^2 = 0.04$$"
        r" $$v = w^2 - \alpha L'(w^2) = 0.04 - 0.4 \times 2 \times 0.04 = 0.008$$"
    ),
    "a variance as a function": (
        r"$$\mathrm{Var}(X) = \mathrm{Var}(p) = -p^2 + p$$ $$0 = -2 p_M + 1$$ $$p_M = \frac12$$"
        r" We obtain $$m = \mathrm{Var}(p_M) = -\left(\frac12\right)^2 + \frac12$$"
    ),
    "millions": r"The model has $12 \times 768^2 = 7.1$M weights.",
    "another base": "In binary, $1 + 1 = 10$.",
    "a new example": (
        r"Take $g(s) = s^2$. Second example: the cube. Here"
        r" $$g'(s) = \frac{\partial s^3}{\partial s} = 3s^2$$"
    ),
    "a new shape": (
        r"Let $U \in \mathbb{R}^{m \times m}$ and $Z = U^T$. Keep the columns"
        r" $V \in \mathbb{R}^{m \times d}$. We get $$Z = V^T$$"
    ),
    "data that have a model": (
        r"Let $y = X\beta + \varepsilon$, $\varepsilon \sim \mathcal{N}(0, I)$,"
        r" $m = L^{-1} (X^T P y + K u)$ and $L = X^T P X + K$. Then"
        r" $$b = y^T P y - m^T X^T P X m + u^T K u - m^T K m"
        r" = (y - X m)^T P (y - X m) + (u - m)^T K (u - m)$$"
    ),
}


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_line_raises_no_alarm(tmp_path, name):
    assert not any(finding.is_alarm for finding in findings(tmp_path, RIGHT[name]))
