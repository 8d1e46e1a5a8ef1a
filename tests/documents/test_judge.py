"""Small documents, each with the verdicts on its relations in order."""

import pytest

from derivations import check


def findings(tmp_path, text):
    path = tmp_path / "notes.md"
    path.write_text(text, "utf-8")
    return list(check(path))


def verdicts(tmp_path, text):
    return " ".join(finding.verdict for finding in findings(tmp_path, text))


# In each document `@` is filled once with what is right, and once with a slip.
TWINS = {
    "arithmetic": (r"Note that $1.5^2 = @$.", "2.25", "2.35"),
    "inner link": (r"$$f = (a + b)^2 = a^2 @ 2ab + b^2$$", "+", "-"),
    "chain over rows": (r"$$\begin{aligned} f &= x(x + 1) \\ &= x^2 + @ \end{aligned}$$", "x", "1"),
    "chain over displays": ("$$f = x(x + 1)$$\n\nand so on:\n\n$$= x^2 @ x$$", "+", "-"),
    "near miss": (r"For matrices $A$ and $B$, $(AB)^T = @$.", "B^T A^T", "A^T B^T"),
    "derivative": (
        r"Let $L = (y - wx)^2$. Then $\frac{\partial L}{\partial w} = @x(y - wx)$.", "-2", "2",
    ),
    "where clause": (r"$$r^2 = (y - p)^2 = (y @ wx)^2,$$ where $p = wx$.", "-", "+"),
    "chinese where clause": (r"$$L = (y - p)^2 = (y @ wx)^2$$ 其中 $p = wx$。", "-", "+"),
    "mean": (
        r"$$S = \sum_{i=1}^n (x_i - \bar{x})^2 = \sum_{i=1}^n x_i^2 @ n \bar{x}^2$$", "-", "+",
    ),
    "set to zero": (
        r"Let $l = n \log r - r s$. $$\frac{dl}{dr} = \frac{n}{r} - s$$"
        r" Setting this to zero, we find $$\hat{r} = @$$", r"\frac{n}{s}", r"\frac{s}{n}",
    ),
    "recurrence": (r"$$v_t = b v_{t-1} + g_t = b (b v_{t-2} @ g_{t-1}) + g_t$$", "+", "-"),
    "constraint": (
        r"Let $W \in \mathbb{R}^{d \times k}$ with $W^T W = I$."
        r" $$e = x^T W W^T W W^T x + x^T x = x^T x @ x^T W W^T x$$", "+", "-",
    ),
    "underbrace": (r"$$f = 2 \underbrace{(a + b)}_{r} - c = 2r @ c$$", "-", "+"),
    "cited value": (
        r"$$\label{null} m = 0$$" + "\n\n# Next\n\n"
        + r"$$f = (a - m)^2 + b \overset{\eqref{null}}{=} a^2 @ b$$", "+", "-",
    ),
    "restated": (
        r"Let $h(x) = x^2 + 2bx + c$. Completing the square gives $$h(x) = (x @ b)^2 + c - b^2$$",
        "+", "-",
    ),
    "solved": (r"Suppose $aw + b = c$. Hence $$w = \frac{c @ b}{a}$$", "-", "+"),
    "solved after an arrow": (r"$$2(mw - s) = 0 \Rightarrow w = @$$", "s/m", "m/s"),
    "quantity": (
        r"We know $\log p(x) = a x^2 + x$. Then $\frac{d}{dx} \log p(x) = @ a x + 1$.", "2", "3",
    ),
    "shapes from prose": (
        r"Let $X$ be an $n \times d$ matrix and $w \in \mathbb{R}^d$. Then $$g = @ X w = @ (X w)$$",
        "X^T", "X",
    ),
    "chinese shapes": (
        r"$X$ 是一个 $n \times d$ 的矩阵，$w$ 是一个 $d \times 1$ 的列向量。"
        r"$$g = @ X w = @ (X w)$$",
        "X^T", "X",
    ),
    "property from prose": (
        r"Let $A \in \mathbb{R}^{n \times n}$ be symmetric and $x \in \mathbb{R}^n$."
        r" $$\nabla_x x^T A x = @ A x$$", "2", "3",
    ),
    "given comment": (
        "<!-- derivations: given A = A^T -->\n\n" r"$$\nabla_x x^T A x = @ A x$$", "2", "3",
    ),
    "values": (
        r"With $A = \begin{bmatrix} 2 & 1 \\ 1 & 2 \end{bmatrix}$ and"
        r" $v = \begin{bmatrix} 1 \\ 1 \end{bmatrix}$ we get $Av = @v$.", "3", "2",
    ),
    "after solving": (
        r"Let $L = (y - wx)^2$. Solving gives $w = y/x$."
        r" Again, $\frac{\partial L}{\partial w} = @x(y - wx)$.", "-2", "2",
    ),
    "model": (
        r"Let $y = wx + \epsilon$ with $\epsilon \sim N(0, 1)$, and let $L = (y - wx)^2$."
        r" Then $\frac{\partial^2 L}{\partial w^2} = @x^2$.", "2", "-2",
    ),
    "random variables": (
        r"For a random variable $X$ and a constant $a$, $\mathrm{Var}(aX) = @ \mathrm{Var}(X)$.",
        "a^2", "a",
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", TWINS)
def test_a_right_step_is_proved(tmp_path, name):
    text, right, _ = TWINS[name]
    found = verdicts(tmp_path, text.replace("@", right)).split()
    assert set(found) <= {"proved", "given"}
    assert "proved" in found


@pytest.mark.parametrize("name", TWINS)
def test_its_false_twin_raises_one_alarm(tmp_path, name):
    text, _, wrong = TWINS[name]
    assert sum(finding.is_alarm for finding in findings(tmp_path, text.replace("@", wrong))) == 1


NO_CLAIMS = {
    "redefinition": (r"Let $f(x) = x^2$. Now let $f(x) = x^3$.", "given given"),
    "negated loss": (r"Let $l = a \log p$. We minimise $l = -a \log p$.", "given given"),
    "closing zero": (r"Let $f(w) = w^2 - 4w$. $$f'(w) = 2w - 4 = 0$$", "given proved given"),
    "separate rows": (r"$$\begin{aligned} 2w &= 4 \\ w &= 2 \end{aligned}$$", "given proved"),
    "system": (r"$$\begin{aligned} x + y &= 1 \\ x - y &= 1 \end{aligned}$$", "given given"),
    "assignment": (r"Then $k = k + 1$ and $w \leftarrow w - \eta g$.", "given given"),
    "bounds": (r"Let $0 < p < 1$.", "given given"),
    "unknown symbol": (r"$$v = a + b = a + c$$", "given unchecked"),
    "unstated symmetry": (
        r"Let $A \in \mathbb{R}^{n \times n}$. $$\nabla_x x^T A x = 2 A x$$", "given conditional",
    ),
    "unstated sign": (r"$$f = \sqrt{s^2} \, a = s a$$", "given conditional"),
    "differentials": (r"Then $\mathrm{d}x = 2 z \, \mathrm{d}z$.", "unchecked"),
    "substitution": (r"$$f = a (x - u) = a (x - v)$$", "given unchecked"),
    "a size of 1": (r"Let $V \in \mathbb{R}^{p \times p}$. With $p = 1$ we have $V = |V|$.", None),
    "quoted mistake": (r"It is wrong to write $\frac{d}{dx} x^3 = 3x$.", "unchecked"),
    "repetition": (r"We claim $g(2x) = 3$. In short, $g(2x) = 3$.", "given given"),
    "unreadable side": (r"$$f = (a + = b$$ and $1 + 1 = 2$", None),
    "old shape": (
        r"Let $x \in \mathbb{R}^n$ and $A \in \mathbb{R}^{m \times n}$." + "\n\n# Next\n\n" * 4
        + r"$$f = A (x + x) = 2 x A$$", None,
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", NO_CLAIMS)
def test_what_claims_nothing_raises_no_alarm(tmp_path, name):
    text, expected = NO_CLAIMS[name]
    found = findings(tmp_path, text)
    assert found
    assert not any(finding.is_alarm or "internal error" in finding.message for finding in found)
    assert expected in (None, " ".join(finding.verdict for finding in found))


def test_one_slip_gets_one_report_and_a_fix(tmp_path):
    _, slip, after = findings(tmp_path, r"$$f = (a - b)^2 = a^2 + 2ab + b^2 = a(a - 2b) + b^2$$")
    assert (slip.verdict, slip.fix) == ("refuted", "a^2 - 2ab + b^2")
    assert slip.counterexample
    assert after.verdict == "unchecked"


def test_a_proof_names_the_refuted_line_that_it_rests_on(tmp_path):
    text = "$$f = (a - b)^2 = a^2 + 2ab + b^2$$\n\nHence $$f - b^2 = a^2 + 2ab$$"
    last = findings(tmp_path, text)[-1]
    assert last.verdict == "proved"
    assert last.notes == ("it rests on line 1, which is refuted",)


def test_contradictory_hypotheses_prove_nothing(tmp_path):
    text = r"Let $x > 1$ and $x < 0$. Then $$f = (x + 1)^2 = x^2 + 1$$"
    assert findings(tmp_path, text)[-1].verdict != "proved"


def test_a_value_does_not_outlive_its_example(tmp_path):
    text = r"For $x = 1$ it is small. $$f = x (x + 1) = x^3 + x$$"
    assert findings(tmp_path, text)[-1].verdict == "refuted"
