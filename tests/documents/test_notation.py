"""Ways of writing that only a whole document shows: notation, prose, and names that are reused."""

import pytest

from derivations import check


def findings(tmp_path, text):
    path = tmp_path / "notes.md"
    path.write_text(text, "utf-8")
    return list(check(path, cache=False))


# In each document `?` is filled once with what is right, and once with a slip.
NETWORK = (
    r"Let $z^l_j = \sum_k w^l_{jk} a^{l-1}_k + b^l_j$, $a^l_j = \sigma(z^l_j)$"
    r" and $\delta^l_j = \frac{\partial C}{\partial z^l_j}$. "
)
TWINS = {
    "layers without brackets": (
        NETWORK + r"$$g = \frac{\partial C}{\partial z^l_j}"
        r" \frac{\partial z^l_j}{\partial w^l_{jk}} = a^{?}_k \delta^l_j$$", "l-1", "l",
    ),
    "a unit of the next layer": (
        NETWORK + r"$$g = \frac{\partial z^{l+1}_k}{\partial z^l_j}"
        r" = ? w^{l+1}_{kj} \sigma'(z^l_j)$$", "", "-",
    ),
    "the gradient by a layer's weights": (
        r"Let $W^l \in \mathbb{R}^{n \times n}$, $z^l = W^l a^{l-1} + b^l$, $a^l = \sigma(z^l)$ and"
        r" $\delta^l = \nabla_{z^l} C$. $$G = \nabla_{W^l} C = ? \delta^l (a^{l-1})^T$$", "", "-",
    ),
    "samples without brackets": (
        r"Take pairs $(x^i, y^i)$ and $J = \sum_{i=1}^m (w x^i - y^i)^2$."
        r" $$g = \frac{\partial J}{\partial w} = ? \sum_{i=1}^m (w x^i - y^i) x^i$$", "2", "",
    ),
    "an inverse that the text gives": (
        r"Let $g^{-1}(y) = y^3$. $$s = \frac{d g^{-1}(y)}{dy} = ? y^2$$", "3", "2",
    ),
    "a sum over the bar of a derivative": (
        r"$$g = \frac{\partial a x^2 - b x + c}{\partial x} = 2 a x ? b$$", "-", "+",
    ),
    "a half-line": (r"$$s = \int_{y > 0} y e^{-2y} dy = \frac{1}{?}$$", "4", "2"),
    "a multinomial coefficient": (r"$$s = \binom{4}{2, 1, 1} = ?$$", "12", "24"),
    "a mean in angles": (
        r"$$s = \langle 2x + c \rangle_{q(x)} = 2 \langle x \rangle_{q(x)} ? c$$", "+", "-",
    ),
    "a model with noise": (
        r"Let $y_i = w x_i + \epsilon_i$ with $\epsilon_i \sim N(0, \sigma^2)$."
        r" $$l = \sum_{i=1}^n \log p(y_i | x_i; w) = -\frac{n}{2} \log(2\pi\sigma^2)"
        r" ? \frac{1}{2\sigma^2} \sum_{i=1}^n (y_i - w x_i)^2$$", "-", "+",
    ),
    "laws that have names": (
        r"Let $p = N(m, 1)$ and $q = N(0, 1)$. $$d = KL(p \| q) + c = c + m^2 / ?$$", "2", "4",
    ),
    "columns in braces": (
        r"Let $Z = \{z_1, \dots, z_m\} \in \mathbb{R}^{d \times m}$ and $z_i \in \mathbb{R}^d$."
        r" $$t = \mathrm{tr}(Z^T Z) = ? \sum_{i=1}^m z_i^T z_i$$", "", "2",
    ),
    "a matrix that is no row": (
        r"Let $S \in \mathbb{R}^{n \times n}$ and $S_n = S + I$. $$T = S_n S = S^2 ? S$$", "+", "-",
    ),
    "a functional": (
        r"Let $S(p) = \int p(x)^2 dx$. $$s = S(q) + 1 = 1 ? \int q(x)^2 dx$$", "+", "-",
    ),
    "a density under a brace": (
        r"$$l = 2 \underbrace{g(y)}_{N(y | m, 1)} = \frac{2}{\sqrt{2\pi}} e^{? (y - m)^2 / 2}$$",
        "-", "+",
    ),
    "a bar after a negative summand": (
        r"$$g = \frac{d}{dh} \sum_{i=1}^n -(a_i + h)^2 \big|_{h=0} = ? 2 \sum_{i=1}^n a_i$$",
        "-", "",
    ),
    "a row that ends in a sum": (
        r"$$\begin{aligned} s &= \sum_{i=1}^n \\ &\quad (a_i + 1) \\ &= \sum_{i=1}^n a_i + ?"
        r"\end{aligned}$$", "n", "1",
    ),
    "a mean over every sample": (
        r"$$r = E_{x_i \sim p}[\frac1m \sum_{i=1}^m g(x_i)]"
        r" = \frac{1}{?} \sum_{i=1}^m E_{x_i \sim p}[g(x_i)]$$", "m", "m^2",
    ),
    "a mean that the head conditions": (
        r"$$E_{p(z | y)}[L] = E[(y - z)^2] = y^2 ? 2 y E[z] + E[z^2]$$", "-", "+",
    ),
    "a block of zeros": (
        r"Let $A, B \in \mathbb{R}^{n \times n}$ and $u \in \mathbb{R}^n$."
        r" $$v = \begin{pmatrix} A & B \\ B & A \end{pmatrix} \begin{pmatrix} u \\ 0 \end{pmatrix}"
        r" = \begin{pmatrix} A u \\ ? B u \end{pmatrix}$$", "", "-",
    ),
    "a diagonal of squares": (
        r"Let $s \in \mathbb{R}^n$. $$t = \mathrm{tr}(\mathrm{diag}(s^2)) = ? s^T s$$", "", "2",
    ),
    "a transposed gradient": (
        r"Let $L(w) = w^T w$. $$s = \nabla_w L(w)^T u = ? w^T u$$", "2", "3",
    ),
    "the Hessian of a subscript": (
        r"$$h = \mathrm{H}_{\log p(x | \theta)} + 1 = 1 ? \nabla_\theta^2 \log p(x | \theta)$$",
        "+", "-",
    ),
    "the Jacobian of a vector": (
        r"Let $\mathbf{z} = A \mathbf{w}$ with $A \in \mathbb{R}^{m \times n}$."
        r" $$g = (\mathrm{J}_{\mathbf{w}} \mathbf{z})^T \mathbf{z} = ? A^T A \mathbf{w}$$", "", "2",
    ),
    "the size of a set": (
        r"$$m = \frac{1}{n_S} \sum_{x \in S} (x + 1) = \frac{1}{n_S} \sum_{x \in S} x ? 1$$",
        "+", "-",
    ),
    "a prime for the transpose": (
        r"Let $G = X'X$. $$S = (y - Xb)'(y - Xb) = y'y ? 2b'X'y + b'X'Xb$$", "-", "+",
    ),
    "a derivative beside such primes": (
        r"Let $G = X'X$ and $b(t) = t^3$. $$s = b'(t) + t = ? t^2 + t$$", "3", "2",
    ),
    "an at sign": (r"For matrices $A$ and $B$, $$C = (A @ B)^T = ?$$", "B^T @ A^T", "A^T @ B^T"),
    "a logarithm after a letter": (r"$$l = ylog(p^2) = ? ylog(|p|)$$", "2", "3"),
    "named brackets": (r"$$f = \lpar a + b \rpar^2 = a^2 ? 2ab + b^2$$", "+", "-"),
    "a star for a column": (
        r"Let $A, B \in \mathbb{R}^{n \times n}$. $$c = (AB)_{*,j} = ?$$", "A B_{*,j}", "B A_{*,j}",
    ),
    "a size that is a difference": (
        r"Let $A \in \mathbb{R}^{r \times n - r}$."
        r" $$t = \mathrm{tr}(A^T A + I) = \mathrm{tr}(A A^T) + ?$$", "n - r", "r",
    ),
    "a named composition": (
        r"Let $f(x) = x + 1$, $g(x) = x^2$ and $h = g \circ f$. $$y = h(t) = ?$$",
        "(t + 1)^2", "t^2 + 1",
    ),
    "a sum of functions": (
        r"Let $f(x) = x^2$ and $g(x) = 3x$. $$y = (f - g)(t) = t^2 ? 3t$$", "-", "+",
    ),
    "a parameter left out": (
        r"Let $h(x; b) = b x^2$. $$y = h(2t) = ? b t^2$$", "4", "2",
    ),
    "the logarithm of a density": (
        r"Let $Z > 0$. $$l = \log \frac{1}{Z} \exp(-u) = -\log Z ? u$$", "-", "+",
    ),
    "a power of zero": (r"$$s = r^0 a + r^1 b + r c = a + r (b ? c)$$", "+", "-"),
    "an estimate nearby": (
        r"Assume $e^{(a + b)^2} \le \log(1 + a^2) - b^4$. $$f = (a - b)^2 = a^2 ? 2ab + b^2$$",
        "-", "+",
    ),
    "a property before a definition": (
        r"With a symmetric $M \in \mathbb{R}^{k \times k}$, we define" "\n\n"
        r"$$q(u) = u^T M u$$" "\n\n" r"Its gradient is $$\nabla q(u) = ? M u$$", "2", "3",
    ),
    "a centred family": (
        r"The vectors $u_1, \dots, u_n$ are centred. $$s = \sum_{i=1}^n (u_i + a) = ? a$$",
        "n", "2n",
    ),
    "a centred matrix": (
        r"The matrix $Z \in \mathbb{R}^{n \times d}$ is centred."
        r" $$s = \sum_{i=1}^n (Z_{ij} + a) = ? a$$", "n", "2n",
    ),
    "a name that was a vector": (
        r"Let $s \in \mathbb{R}^n$." "\n\n# Next\n\n"
        r"Let $u, v \in \mathbb{R}^k$. $$s = u^T v = ? v^T u$$", "", "2",
    ),
    "a newer shape": (
        r"Let $P \in \mathbb{R}^p$ for $k = 1$, and $X \in \mathbb{R}^{p \times n}$."
        r" Now $P \in \mathbb{R}^{k \times p}$ and $P = M^T$. $$Y = (PX)^T = ?$$",
        "X^T M", "-X^T M",
    ),
    "a later special case": (
        r"Let $v = \begin{bmatrix} a \\ b \end{bmatrix}$."
        "\n\n" r"$$w = 2v = \begin{bmatrix} 2a \\ ? b \end{bmatrix}$$"
        "\n\nIf $v$ is a scalar, it is easy.",
        "2", "3",
    ),
    "the primes of a function of one number": (
        r"Let $f(v) = v^T v$ for $u, v \in \mathbb{R}^n$, and $g(z) = f(zu + v)$."
        r" Then $$g' = 2 u^T (zu ? v)$$", "+", "-",
    ),
    "a function of long ago": (
        r"Let $u(a, b) = (a + b)^2$." + "\n\n# Next" * 6 + "\n\n"
        r"$$\frac{d}{da} (x - ua)^2 = ? 2 (x - ua) u$$", "-", "",
    ),
    "pairs in a set": (
        r"$$f = \sum_{(x, y) \in D} x - y = \sum_{(u, v) \in D} u ? \sum_{(x, y) \in D} y$$",
        "-", "+",
    ),
    "pairs with a condition": (
        r"$$f = \sum_{(x, y) \in D: y = k} (x - y) = \sum_{(x, y) \in D} [y = k] (x ? k)$$",
        "-", "+",
    ),
    "samples in a cluster": (
        r"$$f = \sum_{x^{(n)} \in C_k} (x^{(n)} - v) = \sum_{x^{(n)} \in C_k} x^{(n)} ? |C_k| v$$",
        "-", "+",
    ),
    "two letters for one set": (
        r"$$f = \sum_{x \in C} \sum_{y \in C} (x + y) = ? |C| \sum_{x \in C} x$$", "2", "",
    ),
    "a sum under a condition": (
        r"$$f = \sum_{y_i = k} 2 (x_i - m) = ? \sum_{y_i = k} (x_i - m)$$", "2", "4",
    ),
    "neighbours": (r"$$f = \sum_{j \in N(i)} 2 x_j = ? \sum_{j \in N(i)} x_j$$", "2", "4"),
    "a member that takes values": (r"$$f = \sum_{x_i \in \{0, 1\}} 3 x_i^2 = ?$$", "3", "4"),
    "an index with a subscript": (r"$$f = \sum_{k_1 = 0}^n 2 k_1 = n (n ? 1)$$", "+", "-"),
    "a row of columns": (
        r"Let $\mathbf{A}, \mathbf{B} \in \mathbb{R}^{n \times n}$. $$C = \begin{bmatrix}"
        r" \mathbf{A} \mathbf{b}_{*,1} & \dots & \mathbf{A} \mathbf{b}_{*,n} \end{bmatrix} = ?$$",
        r"\mathbf{A} \mathbf{B}", r"\mathbf{B} \mathbf{A}",
    ),
    "a dotted diagonal": (
        r"$$D = \det \begin{bmatrix} s_1 & \cdots & 0 \\ \vdots & \ddots & \vdots \\"
        r" 0 & \cdots & s_d \end{bmatrix} = \prod_{i=1}^d s_i?$$", "", "^2",
    ),
    "a column of ones": (
        r"$$s = \begin{bmatrix} x_1 & \dots & x_n \end{bmatrix}"
        r" \begin{bmatrix} 1 \\ \vdots \\ 1 \end{bmatrix} = ? \sum_{i=1}^n x_i$$", "", "-",
    ),
    "a defined word before braces": (
        r"Let $\mathrm{sq}(x) = x^2$. $$r = \mathrm{sq}\{\frac{x}{2}\} = \frac{x^2}{?}$$", "4", "2",
    ),
    "a sigmoid in words": (
        r"Let $\phi$ be the sigmoid function. $$g = \phi'(z) = \phi(z) (1 ? \phi(z))$$", "-", "+",
    ),
    "columns in words": (
        r"$$g = U U^T y = ? \sum_{j=1}^p u_j u_j^T y$$ where $u_j$ is the $j$-th column of $U$.",
        "", "-",
    ),
    "columns in Chinese": (
        r"设 $u_j$ 是矩阵 $U$ 的第 $j$ 列。$$g = U U^T = ? \sum_{j=1}^p u_j u_j^T$$", "", "-",
    ),
    "rows in words": (
        r"Let $x_i^T$ be the $i$th row of $X$. $$G = X^T X = ? \sum_{i=1}^n x_i x_i^T$$", "", "2",
    ),
    "an expectation without brackets": (
        r"$$V = E[(\hat{b} - E\hat{b})^2] = E[\hat{b}^2] ? (E[\hat{b}])^2$$", "-", "+",
    ),
    "an indicator by itself": (
        r"$$N = \sum_{i=1}^n \mathbb{1}_{\{y_i = 1\}} ? \sum_{i=1}^n \mathbb{1}_{\{y_i \ne 1\}}"
        r" = \sum_{i=1}^n (y_i - y_i + 1)$$", "+", "-",
    ),
    "bits": (r"$$H = \frac{1}{2} + \frac{1}{2} \cdot 2 = ? \text{ bits}$$", "1.5", "2.5"),
    "a verb in a formula": (r"$$\text{choosing } k = 1/2$$ $$f = 4k = ?$$", "2", "3"),
    "a range after a calculation": (
        r"$$f = (p + 1)^2 ? p^2 + 1 = 1 + p^2, \quad p \in \mathbb{N}^+$$ $$g = 2a = a + a$$",
        ">", "<",
    ),
    "a stationary distribution": (
        r"Let $\pi = \pi P$. Then $$r = \pi P^2 - \pi P = ?$$",
        r"\pi P (P - I)", r"\pi P (I + P)",
    ),
    "entries in square brackets": (
        r"$$y = \sum_{k=0}^n h[k] x[n-k] = \sum_{k=0}^n h[?] x[k]$$", "n-k", "k",
    ),
    "a function by its entries": (
        r"Let $f(\mathbf{z})_j = z_j^2$. $$s = f(2 \mathbf{z})_j = ? f(\mathbf{z})_j$$", "4", "2",
    ),
    "a function of entries": (r"Let $f(z) = \sum_{j=1}^K z_j$. $$s = f(2z) = ? f(z)$$", "2", ""),
    "a weighted inner product": (
        r"$$s = \langle x, y \rangle_A ? \langle x, z \rangle_A = x^T A (y + z)$$", "+", "-",
    ),
    "a Hilbert space": (
        r"$$d = \|u - v\|_{\mathcal{H}}^2 = \|u\|_{\mathcal{H}}^2"
        r" ? 2 \langle u, v \rangle_{\mathcal{H}} + \|v\|_{\mathcal{H}}^2$$", "-", "+",
    ),
    "a scaled determinant": (
        r"$$s = \log |2 \pi \Sigma| = d \log 2\pi ? \log |\Sigma|$$", "+", "-",
    ),
    "a blank diagonal": (
        r"$$v = \begin{bmatrix} a & \\ & b \end{bmatrix} \begin{bmatrix} 1 \\ 2 \end{bmatrix}"
        r" = \begin{bmatrix} a \\ ? b \end{bmatrix}$$", "2", "3",
    ),
    "all but one index": (
        r"$$s = \sum_{\substack{j=1 \\ j \ne i}}^n x_j = ? \sum_{j \ne i} x_j$$", "", "2",
    ),
    "a union": (r"$$s = \sum_{i \in A \cup B} 2 x_i = ? \sum_{i \in A \cup B} x_i$$", "2", "4"),
    "a return": (
        r"$$G_t = r_{t+1} + \gamma r_{t+2} + \gamma^2 r_{t+3} + \cdots"
        r" = r_{t+1} ? \gamma (r_{t+2} + \gamma r_{t+3} + \cdots)$$", "+", "-",
    ),
    "a return by the next": (
        r"$$G_t = \sum_{k=0}^\infty \gamma^k r_{t+k+1} = r_{t+1} ? \gamma G_{t+1}$$", "+", "-",
    ),
    "a shifted series": (
        r"$$G = \sum_{k=t+1}^\infty \gamma^{k-t-1} r_k = \sum_{k=0}^\infty \gamma^k r_{t+k+?}$$",
        "1", "2",
    ),
    "noise by its moments": (
        r"Let $y = X\beta + \varepsilon$ with $\varepsilon \sim (0, \sigma^2 I)$."
        r" $$V = \mathrm{Var}(A y) = A \mathrm{Var}(\varepsilon) A^T = ? A A^T$$",
        r"\sigma^2", r"-\sigma^2",
    ),
    "factors that are assumed square": (
        r"Let $A, B \in \mathbb{R}^{m \times n}$. Then $C = (AB)^{-1} = ?$"
        r" (assuming the factors are invertible).", "B^{-1} A^{-1}", "A^{-1} B^{-1}",
    ),
    "a target with a hat": (
        r"$$g = \frac{\partial}{\partial w} (xw - \hat{y})^2 = ? x (xw - \hat{y})$$", "2", "-2",
    ),
    "a symmetric matrix in Chinese": (
        r"设 $A$ 是对称矩阵。$$g = \nabla_x x^T A x = ? A x$$", "2", "3",
    ),
    "a length in Chinese": (
        r"设 $x$ 是 $d$ 维向量。$$s = \mathrm{tr}(x x^T + I) = x^T x ? d$$", "+", "-",
    ),
    "a length in words": (
        r"Here $x$ is a $k$-dimensional vector. $$s = \mathbf{1}^T (x + \mathbf{1})"
        r" = \mathbf{1}^T x ? k$$", "+", "-",
    ),
    "a Hessian by its letter": (
        r"Let $f(u, v) = u^2 v$. $$M = \mathbf{H} f(1, 0)"
        r" = \begin{bmatrix} 0 & 2 \\ 2 & ? \end{bmatrix}$$", "0", "2",
    ),
    "a Jacobian by its letter": (
        r"Let $h(\mathbf{x}) = A \mathbf{x}$. $$M = \mathrm{J}_{\mathbf{x}} h(\mathbf{x}) = ? A$$",
        "", "2",
    ),
    "entries beside numbered ones": (
        r"Let $o_1 = a + b$ and $o_2 = a - b$. $$p = \frac{e^{o_j}}{\sum_{k=1}^q e^{o_k}}"
        r" = ? \mathrm{softmax}(\mathbf{o})_j$$", "", "2",
    ),
    "a function of the last section": (
        r"Let $a(u, v) = u + v$." "\n\n# Next\n\n" r"$$\frac{d}{du} (a + u)^2 = ? (a + u)$$",
        "2", "4",
    ),
    "a derivative with its variable and a point": (
        r"Let $f(u) = u^3$. $$m = \frac{d f(u)}{du} (a) = ? a^2$$", "3", "2",
    ),
    "entries that are declared numbers": (
        r"Let $x_i \in \mathbb{R}$. $$s = \|\mathbf{x}\|^2 = \sum_{i=1}^n x_i?$$", "^2", "",
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", TWINS)
def test_a_right_step_is_proved(tmp_path, name):
    text, right, _ = TWINS[name]
    found = [finding.verdict for finding in findings(tmp_path, text.replace("?", right))]
    assert found[-1] == "proved"
    assert set(found) <= {"proved", "given"}


@pytest.mark.parametrize("name", TWINS)
def test_its_false_twin_raises_one_alarm(tmp_path, name):
    text, _, wrong = TWINS[name]
    assert sum(finding.is_alarm for finding in findings(tmp_path, text.replace("?", wrong))) == 1


def test_a_chapter_that_no_book_includes_has_the_macros_of_its_neighbours(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "book.tex").write_text(
        r"\documentclass{book}\newcommand{\sq}[1]{(#1)^2}"
        r"\begin{document}\input{parts/one}\end{document}"
    )
    (tmp_path / "parts" / "one.tex").write_text("$a = b$")
    (tmp_path / "parts" / "two.tex").write_text(r"$$f = \sq{2a} = 4a^2$$")
    found = check(tmp_path / "parts" / "two.tex", root=tmp_path, cache=False)
    assert [finding.verdict for finding in found] == ["given", "proved"]


# The last step of each is not proved, and none raises an alarm.
OPEN = {
    "natural parameters": (
        r"Let $m \in \mathbb{R}^d$ and $S \in \mathbb{R}^{d \times d}$."
        r" $$\eta = \begin{bmatrix} S m \\ -S/2 \end{bmatrix}"
        r" = \begin{bmatrix} S m \\ -S \end{bmatrix}$$"
    ),
    "weights called pi": r"So $\sum_k L_k \pi_k = 1$. This gives $\pi = (0.5, 0.5)$.",
    "an operator of unknown shape": (
        r"Let $V \in \mathbb{R}^{m \times n}$ and $v \in \mathbb{R}^k$. Then $V = \mathrm{fold}(v)$"
        r" and so $V = \mathrm{cut}^{-1}(v)$."
    ),
    "a bold letter after a number": (
        r"Let $y \in \mathbb{R}$. For vectors,"
        r" $$\frac{d\mathbf{y}}{dx} = \begin{pmatrix} f_1'(x) \\ f_2'(x) \end{pmatrix}$$"
    ),
    "a shape of a quoted rule": (
        r"Let $A \in \mathbb{R}^{p \times p}$ and $X \in \mathbb{R}^{n \times p}$. A form $u^T A v$"
        r" has $A \in \mathbb{R}^{k \times m}$. We return to $X \in \mathbb{R}^{n \times p}$."
        r" $$Q = X A X^T = X B X^T$$"
    ),
    "a star": r"$$f = 2 \star 3 = 6$$",
    "a star that is right": r"Let $a \star b = a + b + ab$. $$f = 2 \star 3 = 11$$",
    "a defined asterisk": r"Let $a * b = a + b + ab$. $$f = 2 * 3 = 11 = 2 * 3 = 6$$",
    "a convolution": r"$$(f * g)(t) = \int_0^t f(s) g(t - s) ds$$ $$h = f * g = fg$$",
    "a singular matrix": r"Let $A$ be a singular matrix. $$B = A A^{-1} A = A$$",
    "singular entries": (
        r"Let $A = \begin{bmatrix} 1 & 2 \\ 2 & 4 \end{bmatrix}$. $$B = A A^{-1} A = A$$"
    ),
    "a range after a family": r"Take $b_m, m = 1, \dots, M$. $$f = b_m + 1 = 2$$",
    "a definition with an unwritten sum": (
        r"Let $z_j = w_i x_i$. $$s = \sum_i \sum_j z_j a_i = \sum_j \sum_i w_i x_i a_i$$"
    ),
    "a sum over a union": (
        r"$$s = \sum_{i \in A \cup B} x_i = \sum_{i \in A} x_i + \sum_{i \in B} x_i$$"
    ),
    "closing dots beside a finite sum": r"$$s = x_1 + x_2 + \dots = \sum_{i=1}^n x_i$$",
    "two terms of a series": r"$$s = \frac12 + \frac14 + \dots = \sum_{k=1}^\infty 2^{-k}$$",
    "a set of parameters": (
        r"Let $\Theta = \{w, b\}$ and $J(\Theta) = w^2 + b + g(\Theta)$."
        r" $$d = \frac{\partial J(\Theta)}{\partial w} = 2w + \frac{\partial g}{\partial w}$$"
    ),
    "indices that differed elsewhere": (
        r"Let $i \ne j$. $$L = -\sum_{j=1}^K y_j \log p_j$$ where"
        r" $p_j = e^{z_j} / \sum_{k=1}^K e^{z_k}$. Then"
        r" $$\frac{\partial L}{\partial z_j} = p_j - y_j$$"
    ),
    "a French interval": r"We take $I = [0:n[$.",
    "the diagonal of centred data": r"The $x_{ij}$ are centred. $$s = \sum_{i=1}^n x_{ii} = 0 n$$",
    "an index for every entry": (
        r"Let $x = \begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}$."
        r" $$2 x_i = \begin{pmatrix} 2 & 4 \\ 6 & 8 \end{pmatrix}$$"
    ),
}


@pytest.mark.parametrize("name", OPEN)
def test_what_is_not_understood_is_neither_proved_nor_an_alarm(tmp_path, name):
    found = findings(tmp_path, OPEN[name])
    assert found[-1].verdict != "proved"
    assert not any(finding.is_alarm for finding in found)


def test_a_counterexample_has_the_function_that_the_text_defines(tmp_path):
    text = r"Let $s(u) = \frac{1}{1 + e^{-u}}$. $$g = \frac{s(t) (1 - s(t))}{s(t)} = 1 + s(t)$$"
    slip = findings(tmp_path, text)[-1]
    assert slip.is_alarm
    assert "s(t) =" not in slip.counterexample


def test_a_picture_has_its_calculations_checked_and_its_labels_left_out(tmp_path):
    (path := tmp_path / "notes.tex").write_text(
        r"\begin{tikzpicture} \draw ($(a) + (b)$) node {$y = x^2$}"
        r" node {$(a + b)^2 = a^2 + ab + b^2$}; \end{tikzpicture}"
    )
    assert [finding.verdict for finding in check(path, cache=False)] == ["refuted"]


def test_two_formulas_for_one_name_are_equal(tmp_path):
    text = (
        r"$$p_k = \frac{m_k}{n} = \frac{\sum_{i=1}^n [y_i = k]}{n}$$ Then"
        r" $$R = \sum_{k=1}^g \sum_{i=1}^n [y_i = k] a_k = ? \sum_{k=1}^g m_k a_k$$"
    )
    assert findings(tmp_path, text.replace("?", ""))[-1].verdict == "proved"
    assert findings(tmp_path, text.replace("?", "2"))[-1].verdict != "proved"


# The last step of each is false, and would follow from a binding that the text does not make.
FALSE = {
    "the last layer": (
        NETWORK + r"Here $\delta^L_j = a^L_j - y_j$. $$g = 2 \delta^l_j = 2 a^l_j - 2 y_j$$"
    ),
    "one path of many": (
        NETWORK + r"$$g = \frac{\partial C}{\partial z^l_j}"
        r" = \frac{\partial C}{\partial z^{l+1}_j} \frac{\partial z^{l+1}_j}{\partial z^l_j}$$"
    ),
    "two named sets": r"$$s = \sum_{i=1}^n (1\{x_i \in S\} + 1\{x_i \notin T\}) = n$$",
    "a random weight": (
        r"Let $y = w x + \epsilon$ with $\epsilon \sim N(0, 1)$ and $w \sim N(0, 1)$."
        r" $$s = 2 p(y | x) = 2 N(y | w x, 1)$$"
    ),
    "the case of another row": (
        r"$$\begin{aligned} |a| &\ge 0, \text{ if } a > 0 \\ |a| + b &= a + b, \text{ if } b > 0"
        r"\end{aligned}$$ $$s = |a| + 1 = a + 1$$"
    ),
    "a name at two points": r"Let $L = w^2$. $$d = L(u) - L(v) = L(v) - L(u)$$",
    "a number that is no law": r"Let $p = 0.5$. $$s = 2 p(H) = 1$$",
    "an entropy that the text defines otherwise": (
        r"Let $H(q, p) = \int q(x) \log p(x) dx$. $$d = KL(q \| p) = H(q, p) - H(q)$$"
    ),
    "the entropy of one law": r"Let $p(x) = 1/2$, so $H(p) = \log 2$. $$s = 2 H(q) = \log 4$$",
    "one case of several": r"Let $p(H_1) = 0.2$. $$s = p(H_2) p(D | H_2) = 0.2 p(D | H_2)$$",
    "a law that a formula has replaced": (
        r"Let $m \sim N(0, 1)$. Now let $p(m) = 1$. $$s = p(m) p(y | m) = N(m | 0, 1) p(y | m)$$"
    ),
    "a mean of a product over the samples": (
        r"$$r = E_{x_i \sim p}[x_1 \sum_{i=1}^m x_i] = x_1 \sum_{i=1}^m E_{x_i \sim p}[x_i]$$"
    ),
    "a mean defines no function": r"So $E(Y_t) = Y_0$. $$m = E(X^2) + 1 = E(X) + 1$$",
    "a value defines no function": r"We fit $f(x_i) = y_i$. $$m = f(a) + 1 = f(b) + 1$$",
    "a case that has ended": (
        r"When $f(x) = h(x)$, all is well."
        "\n\n# Next\n\n"
        r"$$d = f(x) - h(x) = h(x) - f(x)$$"
    ),
    "what held in that case": (
        r"When $a > b$, $u v = 1$." "\n\n# Next\n\n" r"$$d = u v + c = 1 + c$$"
    ),
    "a hidden argument": r"Let $L(w) = \sum_i (y_i - \hat{y}_i)^2$. $$s = L(u) = L(v)$$",
    "numbered entries": r"Let $J(t, x) = t_0 + t_1 x$. $$s = J(2t, x) = J(t, x)$$",
    "another norm": r"$$s = \|x\|_{\mathcal{H}}^2 = \|x\|_2^2$$",
    "a scaled column": (
        r"Let $u_j$ be the $j$-th column of $U$, normalised."
        r" $$g = U U^T = \sum_{j=1}^p u_j u_j^T$$"
    ),
    "any sigmoid": r"Let $g$ be a sigmoid function, such as tanh. $$h = g(0) + 1 = \frac32$$",
    "an entry as a product": r"$$s = x[n] + x[n-1] = x (2n - 1)$$",
}


@pytest.mark.parametrize("name", FALSE)
def test_a_false_step_is_not_proved(tmp_path, name):
    assert findings(tmp_path, FALSE[name])[-1].verdict != "proved"


@pytest.mark.parametrize(("number", "verdict"), [("2", "conditional"), ("4", "refuted")])
def test_a_capital_that_was_transposed_may_be_a_number_below_the_line(tmp_path, number, verdict):
    text = rf"Let $G = D^T D$. $$r = \frac{{2BD}}{{4BD^2}} = \frac{{1}}{{{number}D}}$$"
    (path := tmp_path / "notes.md").write_text(text, "utf-8")
    assert list(check(path, cache=False))[-1].verdict == verdict
