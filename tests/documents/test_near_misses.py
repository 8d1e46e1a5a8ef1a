"""Slips that only the text around them gives away, and right lines that look like them."""

import pytest

from derivations import check


def findings(tmp_path, text):
    path = tmp_path / "notes.md"
    path.write_text(text, "utf-8")
    return list(check(path))


# `@` is filled once with what is right, and once with a slip.
TWINS = {
    "a symbol of a definition": (
        r"Let $u = c + s z$. Then $$\frac{\partial g(u)}{\partial s} = g'(u) @$$", "z", "s",
    ),
    "a factor of a definition": (
        r"Let $F(v) = \frac12 v^2 - \sum_{i=1}^n c_i y_i v$. $$F'(v) = 0 \implies"
        r" v = \sum_{i=1}^n @$$", "c_i y_i", "c_i",
    ),
    "a count in an exponent": (
        r"Let $L = q^a (1 - q)^b$, $a = 5$ and $b = 7$. Hence $$L = q^5 (1 - q)^{@}$$", "7", "12",
    ),
    "a formula for a probability": (
        r"$$p(y \mid s) = s^{-n} e^{-c/s}$$ Therefore"
        r" $$\ell = \log p(y \mid s) = -@ \log s - \frac{c}{s}$$", "n", "",
    ),
    "a complement": (
        r"Let $A$ and $B$ be independent events. $$P(A \cap B^c) = P(A) - P(A \cap B) = P(A) @$$",
        "(1 - P(B))", "P(B)",
    ),
    "a named law": (
        r"If $U \sim U(0, c)$ then $$v = E[U^2] - E[U]^2 = \frac{c^2}{@}$$", "12", "5",
    ),
    "a reversed inequality": (
        r"As $g$ is convex, we get $$g(\mathbb{E}[X]) @ \mathbb{E}[g(X)]$$", r"\le", r"\ge",
    ),
    "a root of a definition": (
        r"Let $y = \sqrt{a} x$. Dividing by the root gives $$x = \frac{y}{@}$$", r"\sqrt{a}", "a",
    ),
    "an inverted definition": (
        r"Let $p = \sigma(z)$. Inverting, we get $$z = \log @$$",
        r"\frac{p}{1-p}", r"\frac{1-p}{p}",
    ),
    "the other layout of a gradient": (
        r"Let $z = Wx$ and $\delta = \frac{\partial L}{\partial z}$, with"
        r" $W \in \mathbb{R}^{m \times n}$. Then $$\frac{\partial L}{\partial W} = @$$",
        r"\delta x^\top", r"x \delta^\top",
    ),
    "a named operation": ("Let $$4(x + 1) = 20$$ Dividing by 4, $$x + 1 = @$$", "5", "16"),
    "a worked-out number": ("The edge is $a = 3$ and $V = a^3$, so $V = @$.", "27", "9"),
    "precision and recall": (
        r"With precision $P = 0.5$ and recall $R = 1$, the score $F = \frac{2PR}{P + R}$ is"
        r" $$F = @$$", "2/3", "3/4",
    ),
    "an unrolled recurrence": (
        r"Let $$u_t = c u_{t-1} + g_t$$ Unrolling, $$u_t = @ u_{t-2} + c g_{t-1} + g_t$$",
        "c^2", "c",
    ),
    "a rate for a mean": (
        r"Let $\frac{n}{r} - \sum_{i=1}^n t_i = 0$. Hence $$r = @$$",
        r"\frac{n}{\sum_{i=1}^n t_i}", r"\frac{1}{n} \sum_{i=1}^n t_i",
    ),
    "algebra beside convexity": (
        r"Let $f$ be convex and $h(x) = 2 f(x)$. $$s = 2 f(x) + 2 t f(y) = h(x) @ t h(y)$$",
        "+", "-",
    ),
    "an operator that is only copied": (
        r"$$s = a \mathrm{Imp}(u) + b \mathrm{Imp}(v) = c \left(\frac{a}{c} \mathrm{Imp}(u)"
        r" @ \frac{b}{c} \mathrm{Imp}(v)\right)$$", "+", "-",
    ),
    "no index after Einstein": (
        r"We used Einstein notation above. $$\frac{d}{dv} (x - uv)^2 = -2 (x - uv) @$$", "u", "v",
    ),
    "a Hessian by its letter": (
        r"Let $f(x, y) = x^3 y$. $$\mathbf{H} f(x, y) ="
        r" \begin{pmatrix} @ x y & 3 x^2 \\ 3 x^2 & 0 \end{pmatrix}$$", "6", "17",
    ),
    "a column": (
        r"Let $x \in \mathbb{R}^k$ be a column vector. $$s = x^T x = @$$", r"\|x\|^2", "x x^T",
    ),
    "a solution for another member": (
        r"$$b_0 + b_1 u = v \iff b_0 = v - b_1 u$$ $$b_1 s + b_0 u = r"
        r" \iff b_1 = \frac{r - b_0 u}{s} \iff b_1 = \frac{r - (v @ b_1 u) u}{s}$$", "-", "+",
    ),
    "a factor that cancels": (
        r"Let $p = e^{-a} c^{-1/2} e^{-m}$ and $q = k^{-1/2} e^{-m}$."
        r" $$r = \frac{p}{q} = e^{-a} c^{-1/2} k^{@}$$", "1/2", "-1/2",
    ),
    "a variable with an old value": (
        r"Let $x = k^\dagger / c$. Define $g(x) = \frac{1}{x - 1}$. Then"
        r" $$g'(x) = @\frac{1}{(x - 1)^2}$$", "-", "",
    ),
    "a definition on both sides": (
        r"Let $R_i = \frac{c_i}{N}$. $$s_i = \frac{R_i}{\sum_{j=1}^G R_j}"
        r" = \frac{R_i}{\sum_{j=1}^G \frac{c_j}{@}}$$", "N", "N^2",
    ),
    "counts of labels": (
        r"$$q_k = \frac{m_k}{n} = \frac{\sum_{i=1}^n [y_i = k]}{n}$$ Then $$R = -\frac1n"
        r" \sum_{k=1}^g \sum_{i=1}^n [y_i = k] \log q_k = @\sum_{k=1}^g \frac{m_k}{n} \log q_k$$",
        "-", "",
    ),
    "a named operator with a layer": (
        r"Let $Z = \text{Attend}^{(1)}(U)$. $$Y = U + \text{Attend}^{(1)}(U) = U @ Z$$", "+", "-",
    ),
    "a tall matrix": (
        r"Let $y = X b + e$. $$c = (X^T X)^{-1} X^T y = (X^T X)^{-1} X^T (@ b + e)$$", "X", "X^T",
    ),
    "a plain fraction": (r"$$p = \frac{193}{342} = @$$", "0.564", "0.565"),
    "several coefficients": (
        "$$s = (a - b)^2 + k (u^2 - 2uv + w)^2 = a^2 - 2ab + b^2"
        " + k (@ - 4u^3 v + 4u^2 v^2 - 4uvw + w^2)$$", "u^4 + 2u^2 w", "2u^4 - 2u^2 w",
    ),
    "a unit that is only supposed later": (
        r"$$x_{t+1} = x_t - a b x_t = (1 @ a b) x_t$$ It stops when $a b = 1$.", "-", "+",
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", TWINS)
def test_a_right_step_is_proved(tmp_path, name):
    text, right, _ = TWINS[name]
    found = findings(tmp_path, text.replace("@", right))
    assert "proved" in [finding.verdict for finding in found[-2:]]
    assert not any(finding.is_alarm for finding in found)


@pytest.mark.parametrize("name", TWINS)
def test_its_false_twin_raises_one_alarm(tmp_path, name):
    text, _, wrong = TWINS[name]
    assert sum(finding.is_alarm for finding in findings(tmp_path, text.replace("@", wrong))) == 1


RIGHT = {
    "a named part": r"$$r = \frac{a + y}{a + \sum_{j=1}^k y_j} = \frac{a + y}{a + m}$$",
    "the other case": "Let $s = a / |a|$. Thus it is 1 for any $a > 0$, and -1 for any $a < 0$.",
    "a scaled formula": r"The score is $s = q^T k$. Then it becomes $$s = \frac{q^T k}{8}$$",
    "an added term": "The model is $z = w x$. Adding a bias, we obtain $$z = w x + 1$$",
    "other numbers": "Substituting one, $$3k + 1 = 10$$ and substituting two, $$5k + 1 = 21$$",
    "the objects of an operation": "Adding $x + y = 10$ and $x - y = 4$ gives $2x = 14$.",
    "a second figure": r"Let $A = \pi r^2$ and $r = 2$, so $A = 4\pi$. A square thus has $A = 16$.",
    "a sign in bars": "It holds for large $|l| = -l =: s$.",
    "a second percentage": r"The first fit ($R^2 = 51.5\%$) beats the second ($R^2 = 40.4\%$).",
    "rounded inputs": "It is a drop of $0.637 - 0.571 = 0.065$.",
    "digits that go on": r"It is $\epsilon = 2^{-52} = 2.220446..\cdot 10^{-16}$.",
    "a system as a matrix": (
        r"Let $X = [x_1, x_2]^T$. $$3 x_1 + x_2 = 2$$ In matrix notation this is"
        r" $$\begin{bmatrix} 3 & 1 \\ 1 & 0 \end{bmatrix} X ="
        r" \begin{bmatrix} 2 \\ 1 \end{bmatrix}$$"
    ),
    "the last of the weights": r"Thus $$\sum_{j=1}^{g-1} w_j = 1 - w_g$$",
    "terms that vanish": r"$$s = c^T c + a^T c + c^T a = c^T c$$",
    "a mass among densities": r"$$p_M(z = i \mid x) = \frac{P(z = i) p_M(x \mid z = i)}{p_M(x)}$$",
    "a bound by the last term": r"Summing yields $$k f(x_k) \le \sum_{t=1}^k f(x_t)$$",
}  # fmt: skip


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_line_raises_no_alarm(tmp_path, name):
    assert not any(finding.is_alarm for finding in findings(tmp_path, RIGHT[name]))


def test_a_mu_beside_an_expectation_may_be_its_mean(tmp_path):
    text = r"$$s = \mu (E[X^2] - \mu E[X]) - \mu^3 = \mu (E[X^2] - E[X]^2) - \mu^3$$"
    assert findings(tmp_path, text)[-1].verdict == "conditional"


def test_a_slip_proves_no_copy_of_itself(tmp_path):
    text = (
        r"$$A := P + \frac12 P = P (1 + \frac{r}{2})$$ $$B := A + \frac12 A = A (1 + \frac{r}{2})$$"
    )
    verdicts = [finding.verdict for finding in findings(tmp_path, text)]
    assert verdicts == ["given", "refuted", "given", "unchecked"]


def test_the_fix_for_an_inequality_is_its_sign(tmp_path):
    found = findings(tmp_path, r"$$s = a^2 + b^2 \le 2ab$$")[-1]
    assert r"it holds if the sign is \ge" in found.notes


def test_a_coefficient_is_solved_for(tmp_path):
    assert findings(tmp_path, "$$s = (7x + 9y)^2 = 49x^2 + 81y^2 + 72xy$$")[-1].fix.endswith(
        "126xy"
    )
