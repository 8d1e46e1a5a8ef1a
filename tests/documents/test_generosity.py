"""Generosity may spare a step an alarm, but may never prove it."""

import random
import re

import pytest

from derivations import check, prove


def findings(tmp_path, text):
    path = tmp_path / "notes.md"
    path.write_text(text, "utf-8")
    return list(check(path))


# The last step of each holds only under something that the text does not say.
CONDITIONAL = {
    "a size that is never stated": (
        r"$$f = \sqrt{|c \Lambda|} (1 + x^T \Lambda x)^n"
        r" = \sqrt{c^n |\Lambda|} (1 + x^T \Lambda x)^n$$",
        "Λ is n × n",
    ),
    "row vectors": (
        r"Let $x \in \mathbb{R}^k$ and $A, B \in \mathbb{R}^{k \times d}$."
        r" $$x (A + B) = x A + x B$$",
        "its vectors are rows",
    ),
    "an earlier formula": (
        r"$$L = (y - w)^2$$ $$L = (y - w)^2 + w^2$$ $$\frac{dL}{dw} = 2(w - y)$$",
        "L is still that of line 1",
    ),
    "a held symbol": (
        r"Let $p = 100 - 2q$ and $R = pq$. Then $$\frac{dR}{dq} = p$$", "p is held constant",
    ),
    "a held sum": (
        r"Let $Z = \sum_{k=1}^K e^{z_k}$ and $p_i = e^{z_i} / Z$."
        r" Then $$\frac{\partial p_i}{\partial z_i} = \frac{e^{z_i}}{Z}$$",
        "Z is held constant",
    ),
    "definitions that do not fit": (
        r"Let $u = \begin{bmatrix} 1 & 2 \end{bmatrix}$ and"
        r" $v = \begin{bmatrix} 3 \\ 4 \end{bmatrix}$. $$s = uv = vu$$",
        "its symbols are not as defined",
    ),
    "two capitals": (r"$$f = AB + BA = 2AB$$", "A and B are numbers"),
    "a square matrix": (r"$$b = (X^T X)^{-1} X^T y = X^{-1} y$$", "X is square"),
    "a base": (r"$$h = \log 100 = 2$$", "log is to base 10"),
    "a reach": (r"The log-odds are $\log .25 / .75 = -1.1$.", "log takes the whole quotient"),
    "a value": (r"Let $x = 2$. $$f = x \cdot x = 2x$$", "x = 2"),
    "an index in range": (
        r"$$y = \sum_{j=1}^s c_j = \sum_{j=1}^r c_j + \sum_{j=r+1}^s c_j$$", "r ≤ s",
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", CONDITIONAL)
def test_a_step_that_needs_more_is_conditional(tmp_path, name):
    text, condition = CONDITIONAL[name]
    last = findings(tmp_path, text)[-1]
    assert last.verdict == "conditional"
    assert condition in last.message


# The text itself rules out the doubt.
REFUTED = {
    "a new definition": r"Let $f(x) = \sin x$. Now let $f(x) = \cos x$. Then $$f'(x) = \cos x$$",
    "a stated base": r"We use the natural logarithm. $$h = \log 100 = 2$$",
    "the exercise before": "1. Solve $x + 1 = 1$.\n2. Expand: $$(x + 3)^2 = x^2 + 9$$",
    "matrices": r"For square matrices $A$ and $B$, $$f = AB + BA = 2AB$$",
    "named matrices": "For two square matrices $A$ and $B$, $$(AB)^2 = A^2 B^2$$",
    "an ended if": (
        r"If $B$ is symmetric, all is well. Our matrix $B$ is not symmetric."
        r" $$\nabla_w (w^T B w) = 2Bw$$"
    ),
    "a stated range": r"Let $x \in \mathbb{R}$. $$f = \sqrt{4x^2} = 2x$$",
}


@pytest.mark.parametrize("name", REFUTED)
def test_a_doubt_that_the_text_rules_out_is_none(tmp_path, name):
    assert findings(tmp_path, REFUTED[name])[-1].is_alarm


@pytest.mark.parametrize(
    "text",
    [
        r"Let $L = (y - wx)^2$. Solving gives $w = y/x$. $$\frac{dL}{dw} = 2x(y - wx)$$",
        r"Let $r = y_i - w$. $$S = \sum_{i=1}^n r = n r$$",
        r"The mass $m$ changes with time. $$\frac{d}{dt}(mv) = m \frac{dv}{dt}$$",
        r"Here $y$ is a function of $x$. $$\frac{d}{dx}(x^2 + xy) = 2x + y$$",
        r"Here $h$ depends on $u$ and $v$."
        r" $$\frac{dh}{da} = \frac{\partial h}{\partial u}\frac{du}{da}$$",
        r"Let $X_i \sim \mathrm{Bern}(p)$. $$u = \frac{p(X | t)}{\int_0^1 p(X | t) dt} = 1$$",
        r"Let $p$ and $q$ be quaternions. Then $$pq - qp = 0$$",
        r"A random variable $Y = Y(s)$ has $$\mathrm{Var}(Y) = 2 \mathrm{Var}(Y)$$",
        r"We have $a w = b$. Hence $$m = \max_w (a w - w^2) = \max_w (b - w^2)$$",
        "第1题：已知 $xy = 1$。\n\n第2题：展开 $(x+y)^2 = x^2 + y^2 + 2$。",
    ],
)
def test_a_slip_is_not_proved(tmp_path, text):
    assert findings(tmp_path, text)[-1].verdict != "proved"


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (r"(AB)^T = B^T A^T", r"(AB)^T = A^T B^T"),
        (r"\det(AB) = \det A \det B", r"\det(A + B) = \det A + \det B"),
        (r"\operatorname{tr}(A^3) = \operatorname{tr}(A A^2)", r"\operatorname{tr}(A^3) = A^3"),
        (r"\nabla_w \|Xw - y\|^2 = 2X^T(Xw - y)", r"\nabla_w \|Xw - y\|^2 = 2X(Xw - y)"),
        (r"\det(NM) = \det N \det M", r"\det(2N) = 2 \det N"),
        (r"x^2 = 1 \Rightarrow x = \pm 1", r"x^2 = 1 \Rightarrow x = 1"),
        (r"(1 + i)^2 = 2i", r"(1 + i)^2 = 2"),
        (r"5e-4 < 1e-3", r"5e-4 > 1e-3"),
        (r"(k^2)' = 2k", r"(k^2)' = 0"),
        (r"\frac{SSReg}{SSTot} SSTot = SSReg", r"\frac{\Delta x}{\Delta t} = \frac{x}{t}"),
    ],
)
def test_a_bare_claim_is_read_at_the_most_general_shapes(true, false):
    assert prove(true).verdict == "proved"
    assert prove(false).verdict.is_alarm


def test_the_fix_for_bayes_rule_is_the_one_that_was_meant():
    result = prove(r"p(x | y) = \frac{p(y | x) p(y)}{p(x)}")
    assert result.suggestion == r"p(x | y) = \frac{p(y | x) p(x)}{p(y)}"


def test_a_result_says_what_was_inferred():
    assert prove(r"\|Xw\|^2 = w^T X^T X w").taken == ("X as n × d", "w in ℝᵈ")
    assert prove(r"\sigma(x) + \sigma(-x) = 1").taken == ("σ as the logistic function",)


# With `@` for the sign that is right, and #1, #2, #3 for letters.
STEPS = [
    (r"$$S = (#1 + #2)^2 = #1^2 @ 2 #1 #2 + #2^2$$", "+"),
    (r"$$S = (#1^2 - #1)' = 2 #1 @ 1$$", "-"),
    (r"Let $S = (#1 - #2 #3)^2$. $$\frac{\partial S}{\partial #2} = @2 #3 (#1 - #2 #3)$$", "-"),
    (r"$$S = \|#1 - #2\|^2 = #1^T #1 @ 2 #1^T #2 + #2^T #2$$", "-"),
    (r"$$S = #1 (#2 + #3) = #1 #2 @ #1 #3$$", "+"),
    (r"$$S = \sum_{#1=1}^N (#2_{#1} + #3) = N #3 @ \sum_{#1=1}^N #2_{#1}$$", "+"),
    (r"$$#1 + #2 = #3 \Rightarrow #1 = #3 @ #2$$", "-"),
]
LETTERS = [*"abckmpqrstuvwxyz", r"\alpha", r"\beta", r"\lambda", r"\mu", r"\theta"]
EARLIER = [
    "Solve $#1 + 1 = 1$. We get $#1 = 0$.",
    "Take $#2 = 0$ and $#3 = 0$.",
    r"Let $S = #1^2$. Then $$\frac{\partial S}{\partial #2} = 0$$",
    "If $#1 = #2$, nothing is left to do.",
    "Find all $#3$ with $$#2 #3 = 0$$",
]


def filled(text, letters, sign=""):
    return re.sub(r"#(\d)", lambda m: f"{letters[int(m[1]) - 1]} ", text).replace("@", sign)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("step", "sign"), STEPS)
def test_no_choice_of_letters_makes_a_right_step_an_alarm(tmp_path, step, sign, seed):
    letters = random.Random(f"{step}{seed}").sample(LETTERS, 3)
    assert findings(tmp_path, filled(step, "xyz", sign))[-1].verdict == "proved"
    assert not any(f.is_alarm for f in findings(tmp_path, filled(step, letters, sign)))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("step", "sign"), STEPS)
def test_an_earlier_section_never_proves_a_slip(tmp_path, step, sign, seed):
    rng = random.Random(f"{step}{seed}")
    text = "# One\n\n" + "\n\n".join(rng.sample(EARLIER, 2)) + "\n\n# Two\n\n" + step
    slip = filled(text, rng.sample(LETTERS, 3), "+" if sign == "-" else "-")
    assert findings(tmp_path, slip)[-1].verdict != "proved"


def test_a_later_section_changes_no_verdict(tmp_path):
    text = r"$$f = AB + BA = 2AB$$ $$g = u(x + 1) = ux + u$$"
    later = text + "\n\n# Later\n\nAlso $A^T$, $B^T$ and $u(x) = x^2$ appear."
    before, after = ([f.verdict for f in findings(tmp_path, each)] for each in (text, later))
    assert before == after[: len(before)]


def test_an_estimate_that_a_step_needs_is_used(tmp_path):
    text = r"Assume $(a + b) \ge c d$. $$f = ((a + b - c d)^2)^{1/2} = a + b - c d$$"
    assert findings(tmp_path, text)[-1].verdict == "proved"


@pytest.mark.parametrize("slope", ["e^{x}", "-e^{-x}"])
def test_one_branch_proves_nothing_of_the_whole(tmp_path, slope):
    rows = r"F &= e^{-x}, \quad x \ge 0 \\ &= e^{x}, \quad x < 0"
    text = rf"$$\begin{{aligned}} {rows} \end{{aligned}}$$ Then $$\frac{{dF}}{{dx}} = {slope}$$"
    assert findings(tmp_path, text)[-1].verdict == "unchecked"
