import pytest

from derivations.documents import rules
from derivations.documents.formats import read
from derivations.documents.links import links_of
from derivations.documents.prose.narrative import narrate


def misfits(text):
    lines = narrate(read("notes.md", text if "$" in text else f"$${text}$$")).lines
    return list(rules.misfits(links_of(lines), lines))


# Each text is a slip with the first filling of @, and right with the second.
SLIPS = {
    "unclosed-bracket": [
        (r"L = -\log(1 - \sigma(z)@", "", ")"),
        (r"L &= a + b \\ &= E[(x - m)^2]@ \\ &= v", "]", ""),
        (r"The density is $p(x@ = e^{-x}$ there.", "", ")"),
        (r"\min_w \sum_i (y_i - f(x_i)@^2", "", ")"),
    ],
    "garbled-range": [
        (r"N = \sum_{k=@}^G n_k", "k", "1"),
        (r"S = \sum_{n=1}^@ y_n^2", "n", "N"),
        (r"S = \sum_{i@1}^n y_i", "-", "="),
        (r"P = \prod_{@=1}^n p_i", "1", "i"),
        (r"S = \sum@ y_i", "_n^{i=1}", "^n_{i=1}"),
        (r"S = \sum_{i=1}^m \sum_{@=1}^n a_{ij}", "i", "j"),
    ],
    "lone-partial": [
        (r"g = \frac{\partial L}{@ w_j}", "", r"\partial"),
        (r"g = \frac{@ f(x)}{\partial x_1}", "", r"\partial"),
    ],
    "normaliser": [
        (r"p_i = \frac{e^{z_i}}{\sum_j e^{z_@}}", "i", "j"),
        (r"p_i = e^{z_i} / \sum_j e^{z_@}", "i", "j"),
        (r"p_i = \frac{e^{-E_i}}{\sum_j e^{@E_j}}", "", "-"),
        (r"p_i = \frac{\exp(z_i / T)}{\sum_j \exp(z_j@)}", "", "/T"),
        (r"r_c = \frac{a_c g(m_c, v_c^2)}{\sum_c a_c g(m_c, v_c@)}", "", "^2"),
    ],
    "unused-index": [
        (r"A_t = \prod_{i=1}^t a_@", "t", "i"),
        (r"$$s = \sum_j y_j$$ and $$m = \frac1n \sum_{i=1}^n x_@$$", "j", "i"),
        (r"P = \prod_{@}^C p_c^{t_c} = \prod_{c=1}^C y_c^{t_c}", "i=c", "c=1"),
    ],
    "lost-prime": [(r"E[u' \mid v] = \sum_{u'} u@ \, p(u' \mid v)", "", "'")],
    "one-sided-index": [
        (r"\lim_{h \to 0} \frac{2xh + h^2}{h} = @ (2x + h)", "", r"\lim_{h \to 0}"),
        (r"@ \frac{x^2 - 1}{x - 1} = \lim_{x \to 1} (x + 1)", "", r"\lim_{x \to 1}"),
        (r"\sum_i (x_i - m)^2 = @ (x_i^2 - 2 m x_i + m^2)", "", r"\sum_i"),
        (r"\frac{\partial L}{\partial w_k} = @ 2 w_k", r"\sum_{k=1}^d", ""),
    ],
    "average-count": [
        (r"\bar{x} = \frac{1}{@} \sum_{i=1}^n x_i", "m", "n"),
        (r"\bar{x} = \frac{\sum_{i=@}^n x_i}{n}", "0", "1"),
        (r"E = \frac{1}{@} \sum_{k=1}^K E_k", "M", "K"),
        (r"L = (1/@) \sum_{i=1}^n (y_i - f_i)^2", "N", "n"),
        (r"Of $z_1, \dots, z_m$ take $z_j$. $$q_c = \frac1m \sum_{j=1}^@ r_{jc}$$", "3", "m"),
    ],
    "sum-length": [
        (r"w_1 x_1 + \dots + w_p x_p = \sum_{j=1}^@ w_j x_j", "m", "p"),
        (r"\log \prod_{i=1}^n p_i = \sum_{i=1}^@ \log p_i", "N", "n"),
        (r"Sort $x_1, \dots, x_p$ or $x_1 + \dots + x_p$. $$s = \sum_{i=1}^@ x_i^2$$", "m", "p"),
    ],
    "broken-run": [
        (r"y = b_0 + b_1 x_1 + b_2 x_2 + \dots + b_p@", "", "x_p"),
        (r"y = b_1 x_1 + b_2 x_2 + \dots + b_p x_@", "n", "p"),
        (r"y = b_1 x_1 + b_2 x_2 + \dots + b_p x_@", "2", "p"),
        (r"r = x_1^2 + x_2^2 + \cdots + x_n@", "", "^2"),
        (r"v = (\hat y_1, \hat y_2, \dots, @ y_n)", "", r"\hat"),
        (r"u = t_1 f(x_1) + t_2 f(x_2) + \dots + t_n f(@_n)", "t", "x"),
        (r"a = \begin{pmatrix} a_{21} & a_{22} & \cdots & a_{@n} \end{pmatrix}", "1", "2"),
    ],
    "same-operands": [
        (r"\log \frac{p_1}{p_2} = \log p_1 - \log p_@", "1", "2"),
        (r"F = \frac{v_1}{v_@} = \frac{S_1 / d_1}{S_2 / d_2}", "1", "2"),
        (r"\sqrt{\sum_k (a_k - @_k)^2}", "a", "b"),
    ],
    "lost-symbol": [
        (r"\frac{\sqrt{2} a c}{w} \approx \frac{1.41 a @}{w}", "", "c"),
        (r"\frac{4}{3} \pi r^3 d \approx 4.19 r^3 @", "", "d"),
    ],
    "restated": [
        (r"$$\frac{B}{N} > \frac{c^2}{M F}$$ Again, $$\frac{B}{N} > \frac{c@}{M F}$$", "", "^2")
    ],
}

RIGHT = [
    r"T = T_1 + T_2 + \dots + R_n",
    r"\sum_{k=1}^K e^{z_k} = e^{z_k} + R",
    r"\frac{\partial L}{\partial W_h} = \sum_{h=1}^H \delta_h",
    r"m = \frac{w_i (x_i^2)}{\sum_j w_j (x_j)}",
    r"v = (x_{i1}, x_{i2}, \dots, x_{i9})",
    r"v = (\epsilon_1, \epsilon_2, \dots, \varepsilon_n)",
    r"\sum_{i=1}^n a_n = n a_n",
    r"M = \begin{bmatrix} L_{n1} & L_{n2} & \dots & U_{nn} \\ a & b & \dots & c \end{bmatrix}",
    r"$$s = \sum_i y_i$$ and $$t = \sum_N x_i$$",
    r"p(x) = \frac{1}{Z} \sum_{k=1}^K p_k(x)",
    r"\frac{x_1 + \dots + x_n}{n} = \sum_{j=1}^k f_j x_j",
    r"Of $x_1, \dots, x_p$ or $x_1 + \dots + x_p$, take the top k: $$s = \sum_{i=1}^k x_i$$",
    r"x \in [0, 1) \cup (2, 3]",
    r"x \in [0, \infty[",
    r"$$a = (b + c$$ $$+ d)$$",
    r"It is small (say $x = 1)$.",
    r"a) \quad x = 1",
    r"x = 1 \quad (\text{by symmetry)}",
    r"f = \left[ \begin{array}{l} 1 \\ 2 \end{array} \right.",
    r"S = \sum_{i=1}^k \sum_{j=1}^{n_i} (\bar y_i - \bar y)^2",
    r"$$s = \sum_j y_j$$ and $$\sum_{i=1}^n x_j = n x_j$$",
    r"$$s = \sum_j y_j$$ and $$t = \sum_{i=1}^n x_{\mathrm{ij}}$$",
    r"\sum_{s'} P(s' \mid s) = 1",
    r"V(s) = \sum_{s'} s \, p(s')",
    r"\sum_{i=1}^n E[X_i] = n E[X_i]",
    r"\sum_i a_i b_i = a_i b_i",
    r"\sum_k y_k \log p_k = \log p_k",
    r"\mu_x = \sum_x x \, p(x)",
    r"\lim_{n \to \infty} a_n = O(1/n)",
    r"f'(x) = \lim_{x \to a} g(x)",
    r"e = \frac{\partial Q}{Q}",
    r"r = \frac{\partial_x f}{f} + \frac{1}{\partial f / \partial x}",
    r"c_i = \frac{x_i}{\sum_j x_j^2}",
    r"p_i = \frac{\exp(u_i v_i)}{\sum_j \exp(u_i v_j)}",
    r"\bar{y} = \frac{1}{n} \sum_{i=1}^k n_i \bar{y}_i",
    r"\bar{y} = \frac{1}{n} \sum_{i=1}^k \sum_{j=1}^{m} y_{ij}",
    r"R = \frac{1}{m} \sum_{j=1}^n w_j^2",
    r"\bar{x} = \frac{1}{n} \sum_{i=1}^5 x_i = 3",
    r"Of $n$ values $r$ are not 0. $$\sum_{i=1}^n s_i = \sum_{i=1}^r s_i$$",
    r"p = a_1 x^{n-1} + a_2 x^{n-2} + \dots + a_n",
    r"p = a_1 x^1 + a_2 x^2 + \dots + x^n",
    r"G = g^2 R_{t+3} + g^3 R_{t+4} + \dots + g^{T-t-1} R_T",
    r"v = (x_{11}, x_{12}, \dots, x_{mn})",
    r"v = (x_1, \dots, x_{i-1}, x_{i+1}, \dots, x_n)",
    r"\frac{p_1}{p_2} = \frac{p_1}{p_2} \cdot \frac{q_1}{q_1} = r",
    r"d = \sum_k (a_k - a_k)^2 = 0",
    r"\sqrt{2} a c \approx 4.24 a",
    r"$$f(x) = a x^2 + b$$ or $$f(x) = a x + b$$",
    r"It would be wrong to write $N = \sum_{i=i}^g n_i$.",
]


@pytest.mark.parametrize(
    ("rule", "text", "wrong", "right"), [(rule, *row) for rule in SLIPS for row in SLIPS[rule]]
)
def test_a_slip_is_found_and_its_correction_is_not(rule, text, wrong, right):
    assert [misfit.rule for misfit in misfits(text.replace("@", wrong))] == [rule]
    assert not misfits(text.replace("@", right))


@pytest.mark.parametrize("text", RIGHT)
def test_what_only_looks_like_a_slip_is_left_alone(text):
    assert not misfits(text)


def test_every_rule_is_tested():
    assert SLIPS.keys() == rules.RULES.keys()


def test_a_misfit_points_at_the_slip():
    (misfit,) = misfits(r"N = \sum_{i = i}^g n_i")
    assert misfit.link.sign.kind == "="
    assert misfit.side.formula.text[: misfit.span.end].endswith("i = i")
    assert misfit.message == "the sum over i starts at i itself"
    assert misfit.suggestion == r"\sum_{i = 1}^g n_i"


def test_a_message_is_in_the_authors_notation():
    (misfit,) = misfits(r"\newcommand{\w}{\mathbf{w}} g = \dfrac{\partial L}{\w}")
    assert misfit.message == r"the denominator of \dfrac{\partial L}{\w} has no \partial"
    assert misfit.suggestion == r"\dfrac{\partial L}{\partial \w}"


def test_a_piece_of_a_macro_gets_no_suggestion():
    (misfit,) = misfits(r"\newcommand{\total}{\sum_{i=i}^n} s = \total x_i")
    assert (misfit.message, misfit.suggestion) == ("the sum over i starts at i itself", None)
