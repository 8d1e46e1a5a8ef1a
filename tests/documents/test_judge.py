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
    "a starred matrix": (
        r"Let $K \in \mathbb{R}^{n \times n}$ and $K_* \in \mathbb{R}^{n \times n}$."
        r" $$M = (K K_*)^T = @$$", "K_*^T K^T", "K^T K_*^T",
    ),
    "a family named like a function": (
        r"$$f(x, y, z) = x y z$$ $$f_i(x) = u_i x^2$$ $$\frac{\partial f_i}{\partial x} = @ x$$",
        "2 u_i", "-2 u_i",
    ),
    "arithmetic": (r"Note that $1.5^2 = @$.", "2.25", "2.35"),
    "a repeating decimal": (r"So $\frac{4}{3} = 1.\overline{@}$.", "3", "6"),
    "lost dots": (r"$$s = x_1 + x_2 @ + x_n = \sum_{i=1}^n x_i$$", r"+ \dots", ""),
    "a singular matrix": (
        r"Let $A = \begin{bmatrix} 1 & 2 \\ 2 & @ \end{bmatrix}$."
        r" $$B = A^{-1} = \begin{bmatrix} 5 & -2 \\ -2 & 1 \end{bmatrix}$$", "5", "4",
    ),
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
        r"Let $L = (y - wx)^2$. Suppose $y - wx = 0$. Solving gives $w = y/x$."
        r" Again, $\frac{\partial L}{\partial w} = @x(y - wx)$.", "-2", "2",
    ),
    "model": (
        r"Let $y = wx + \epsilon$ with $\epsilon \sim N(0, 1)$, and let $L = (y - wx)^2$."
        r" Then $\frac{\partial^2 L}{\partial w^2} = @x^2$.", "2", "-2",
    ),
    "brace says zero": (
        r"$$f = 2ab + \underbrace{c (u - v)}_{=0} + a^2 = a(a @ 2b)$$", "+", "-",
    ),
    "detailed balance": (
        r"Suppose $$\pi_i T_{ij} = \pi_j T_{ji}$$ for a chain with $\sum_{t=1}^T x_t = 1$. Then"
        r" $$s = \sum_i \pi_i T_{ij} = @ \sum_i \pi_j T_{ji}$$", "", "-",
    ),
    "reach of an optimum": (
        r"$$D = \max_a (a - b)^2 = \max_a a^2 @ 2ab + b^2$$", "-", "+",
    ),
    "repeated bracket": (
        r"Let $K(u) = e^{-u^2}$. $$f = \frac{K((x - x_i) w)}{\sum_{j=1}^n K((x - x_j) w)}"
        r" = \frac{e^{-((x - x_i) w)^2}}{\sum_{j=1}^n e^{-((x - x_@) w)^2}}$$", "j", "i",
    ),
    "boldmath and a braced transpose": (
        r"$$g = (\mbox{\boldmath $A$} \mbox{\boldmath $B$}){^\top} = @$$",
        r"\mathbf{B}^T \mathbf{A}^T", r"\mathbf{A}^T \mathbf{B}^T",
    ),
    "a power of ten": (r"Typically $c = 1e-4 = @$.", "0.0001", "0.001"),
    "twice e, less 1": (r"$$I = (e - 1) + e = @e-1$$", "2", "3"),
    "a point for the variable": (
        r"Let $f(x) = x^2$. $$T = f(x_k) + f'(x_k) (x - x_k) = @^2 + 2 x_k (x - x_k)$$", "x_k", "x",
    ),
    "a wide space": (r"$$f = (a + 1)^2 = a^2 + 2a @ 1 \hspace{3em} b > 0$$", "+", "-"),
    "a prime on a name": (r"Let $y = (2x + 1)^3$. Then $$y' = @(2x + 1)^2$$", "6", "3"),
    "a minimiser": (
        r"Let $J(w) = (aw - b)^2 + w^2$. The minimiser is $$w^* = \frac{ab}{a^2 @ 1}$$", "+", "-",
    ),
    "a boxed answer": (r"Solve $5x - 4 = 2x + 11$." "\n\n" r"$$\boxed{x = @}$$", "5", "3"),
    "two roots": (r"$$x^2 - 5x + 6 = 0$$ So $x = 2$ or $x = @$.", "3", "-3"),
    "an inequality is solved": (r"$$-2x > 6 \Rightarrow x @ -3$$", "<", ">"),
    "an equivalence": (r"For real $x$, $$x - 1 = 2 \iff @$$", "2x = 6", "(x - 1)^2 = 4"),
    "an arrow to the left": (r"For real $x$, $$x^2 = 4 \Leftarrow x = @$$", "-2", "3"),
    "cited equations": (
        r"Suppose $$a + b = 3c \tag{1}$$ and $$a - b = c \tag{2}$$" "\n\n# Next\n\n"
        r"Combining (1) and (2) gives $$a = @c$$", "2", "4",
    ),
    "a sign between formulas": (r"Then $(a + 1)(a - 1)$ = $a^2 @ 1$.", "-", "+"),
    "rows and columns": (
        r"$X$ has $n$ rows and $p$ columns, and $w \in \mathbb{R}^p$. $$g = @ X w = @ (X w)$$",
        "X^T", "X",
    ),
    "the vector of ones": (
        r"Let $u$ be the vector of ones, and $x \in \mathbb{R}^n$."
        r" $$s = u^T x = @ \sum_{i=1}^n x_i$$", "", "-",
    ),
    "a dummy": (r"Here $D_i$ is a dummy. $$S = \sum_{i=1}^n D_i^2 = @ \sum_{i=1}^n D_i$$", "", "2"),
    "a stated base": (r"All logarithms are to base 2. $$h = \log 8 = @$$", "3", "2.08"),
    "independence": (
        r"Let $X$ and $Y$ be independent random variables."
        r" Then $$\mathrm{Var}(X - Y) = \mathrm{Var}(X) @ \mathrm{Var}(Y)$$", "+", "-",
    ),
    "a decomposition": (
        r"Take the SVD $M = USV^T$. $$G = M^T M = V S^@ V^T$$", "2", "3",
    ),
    "an increment is a symbol": (
        r"Let $t = 0$. $$v = \frac{2 \Delta t}{\Delta t^2} = \frac{@}{\Delta t}$$", "2", "1",
    ),
    "complex numbers": (r"$$z = (2 + 3i)(1 - i) = 5 @ i$$", "+", "-"),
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
    "unreadable side": (r"$$f = a + \unknown = b$$ and $1 + 1 = 2$", None),
    "a case in running text": (
        r"Let $r = 2p + 1$. In the second model $r - 1 = 3p$.",
        None,
    ),
    "equal unknowns": (
        r"Let $x_i$ be shares. Hence $x_1 = x_2 = \cdots = x_n = 0$, and"
        r" $$l = -\log x_1 = -\log x_2 = \cdots = -\log x_n$$ with $\sum_{k=1}^n x_k = 1$.", None,
    ),
    "cited value of a member": (
        r"Let $p_i$ be sizes. $$\label{null} r = t \quad \text{and} \quad p_0 = 1$$"
        + "\n\n# Next\n\n" + r"$$F = r (p - p_0) \overset{\eqref{null}}{=} t (p - 1)$$",
        "given given given proved",
    ),
    "a total of counts": (
        r"$$s = \sum_{i=1}^k n_i x_i - \frac{m}{n} \sum_{i=1}^k n_i = \sum_{i=1}^k n_i x_i -"
        r" n \cdot \frac{m}{n}$$",
        None,
    ),
    "blocks of unknown size": (
        r"Let $\mathbf{S} = \begin{bmatrix} \mathbf{S}_{xx} & \mathbf{S}_{xy} \\"
        r" \mathbf{S}_{yx} & \mathbf{S}_{yy} \end{bmatrix}$. Then $$\mathbf{H} ="
        r" \mathbf{S}^{-1} = \begin{bmatrix} \mathbf{H}_{xx} & \mathbf{H}_{xy} \\"
        r" \mathbf{H}_{yx} & \mathbf{H}_{yy} \end{bmatrix}$$",
        None,
    ),
    "a product of blocks": (
        r"The row $\begin{bmatrix} \mathbf{x}_l^T & \mathbf{x}_u^T \end{bmatrix}$ is a row vector"
        r" in $\mathbb{R}^{1 \times (l+u)}$. Hence $$Q ="
        r" \begin{bmatrix} \mathbf{x}_l^T & \mathbf{x}_u^T \end{bmatrix} \begin{bmatrix}"
        r" \mathbf{A}_{l l} - \mathbf{B}_{l l} & -\mathbf{B}_{l u} \\"
        r" -\mathbf{B}_{u l} & \mathbf{A}_{u u} - \mathbf{B}_{u u} \end{bmatrix}"
        r" \begin{bmatrix} \mathbf{x}_l \\ \mathbf{x}_u \end{bmatrix} = \begin{bmatrix}"
        r" \mathbf{x}_l^T (\mathbf{A}_{l l} - \mathbf{B}_{l l}) - \mathbf{x}_u^T \mathbf{B}_{u l} &"
        r" -\mathbf{x}_l^T \mathbf{B}_{l u} + \mathbf{x}_u^T (\mathbf{A}_{u u} - \mathbf{B}_{u u})"
        r" \end{bmatrix} \begin{bmatrix} \mathbf{x}_l \\ \mathbf{x}_u \end{bmatrix}$$",
        None,
    ),
    "a ratio": (r"The odds are $(13/4):(4/4)=3.25:1$.", "unchecked"),
    "blocks beside zeros": (
        r"$$i = \begin{bmatrix} i_{bb} & 0_p \\ 0_p^\top & i_{ff} \end{bmatrix}$$", "given",
    ),
    "an expectation read as a factor": (
        r"$$E\left(\frac{\sum_{t=1}^T \eta_t R(\mathbf{x}_t)}{\sum_{t=1}^T \eta_t}\right) ="
        r" \frac{\sum_{t=1}^T \eta_t E[R(\mathbf{x}_t)]}{\sum_{t=1}^T \eta_t}$$",
        None,
    ),
    "definitions that cannot be decided": (
        r"Let $a = \int_0^1 g(x) dx$ and $b = \int_0^1 g(u) du$. $$f = a + 2b = 2a + b$$",
        None,
    ),
    "an old name": (
        r"Let $\mathbf{A} = \mathbf{u} \mathbf{u}^T$ and $\mathbf{e} = \mathbf{u} - \mathbf{v}$."
        + "\n\n# Next\n\n" * 5 + r"Hence $$\mathbf{e} = \mathbf{A}^{-1} \mathbf{u} - \mathbf{v}$$",
        None,
    ),
    "blocks that fit in pairs": (
        r"$$E = \begin{bmatrix} \mathbf{u}^T & \mathbf{u}^T \end{bmatrix}"
        r" \begin{bmatrix} \mathbf{v} \\ \mathbf{v} \end{bmatrix} = 2 \mathbf{u}^T \mathbf{v}$$",
        "given proved",
    ),
    "two values": (r"Let $p_2 = 3/4$. Here $p_1 = p_2 = 1$.", None),
    "a supposed value": (
        "We maximise it when $y = 0$. So instead we minimise\n\n"
        r"$$\min_G \{ -y \log D(G(z)) \} = \min_G \{ -\log D(G(z)) \}$$", None,
    ),
    "a list of estimators": (
        r"One choice is" "\n\n" r"$$w = \frac{u^2}{1 - h}$$" "\n\n" r"Another one is" "\n\n"
        r"$$w = \frac{u^2}{(1 - h)^2}$$",
        None,
    ),
    "another example's derivative": (
        r"$$f(z) = w e^{-w}$$ $$f'(z) = (1 - w) f(z)$$ Next, the logistic case."
        r" $$f(z) = w/(1 + w)^2$$ $$f'(z) = f(z) (1 - w)/(1 + w)$$", None,
    ),
    "an increment": (
        r"$$g(m, v) = v - m^2$$ so $$\Delta g(m, v) = \Delta v - 2 m \Delta m$$", None,
    ),
    "drifting font": (
        r"$$g = \frac{\partial}{\partial m} \frac{f(m, \mathbf{S})}{|S|} ="
        r" \frac{1}{|\mathbf{S}|} \frac{\partial}{\partial m} f(m, \mathbf{S})$$",
        None,
    ),
    "symmetric entries": (
        r"$$d = \sum_{j=1}^m (\mathbf{W})_{ij} = \sum_{j=1}^m (\mathbf{W})_{ji}$$", None,
    ),
    "symmetric blocks": (
        r"$$E = f_u^T W_{ul} f_l + f_l^T W_{lu} f_u = 2 f_u^T W_{ul} f_l$$", None,
    ),
    "a property narrows a shape": (
        r"Let $A \in \mathbb{R}^{m \times n}$. A symmetric one has $A = A^T$.", None,
    ),
    "a size gets a value": (
        r"Let $C \in \mathbb{R}^{p \times q}$. Thus"
        r" $$C^T \begin{bmatrix} u \\ v \end{bmatrix} = v$$", None,
    ),
    "a shape from further on": (
        r"For $C \in \mathbb{R}^{p \times n}$ we have" "\n\n$$X C X = M$$\n\n$$a = b$$\n\n"
        r"Recall a rule with $X \in \mathbb{R}^n$.", None,
    ),
    "a bold shape for a plain letter": (
        r"Let $\mathbf{x} \in \mathbb{R}^n$. In one dimension, $$f''(x) = f(x + 1) - f(x)$$", None,
    ),
    "a bold 1 for the identity": (
        r"Let $\mathbf{x} \in \mathbb{R}^n$ and $f(\mathbf{x}) = \frac{1}{2} \|\mathbf{x}\|^2$."
        r" Then $\nabla^2 f(\mathbf{x}) = \mathbf{1}$.", "given given proved",
    ),
    "a cone of vectors": (
        r"Let $\mu \in \mathbb{R}^m$ and $g \in \mathbb{R}^m$. Then $\mu + g \succeq 0$.",
        None,
    ),
    "a numbered row of a table": (
        r"$$\begin{array}{cc} 2 & 0.5 \cdot 4 + 1 = 3 \\ 3 & 0.5 \cdot 6 = 3 \end{array}$$", None,
    ),
    "a list of variants": (
        r"$$\begin{aligned} \text{first:} \quad w &= \frac{u^2}{1 - h} \\"
        r" \text{second:} \quad w &= \frac{u^2}{(1 - h)^2} \end{aligned}$$", None,
    ),
    "rows that are cases": (
        r"$$\begin{aligned} F &= e^{-x}, \quad x \ge 0 \\ &= e^{x}, \quad x < 0 \end{aligned}$$",
        None,
    ),
    "cases with an empty column": (
        r"$$f = \left\{ \begin{array}{ccc} c x^{c-1} & & 0 < x < 1 \\"
        r" c x^{-c-1} & & x \geq 1 \end{array} \right.$$", None,
    ),
    "a code": (r"The classes are coded as $$2 \equiv (0, 1)$$", "given"),
    "a recurrence": (r"For $k \ge 1$, we obtain $$M_{k+1} = M_1 M_k$$", "given given"),
    "what is not so": (
        r"Let $D \in \mathbb{R}^{m \times n}$ and $c \in \mathbb{R}^m$."
        r" If $D$ were invertible, we could write $b = D^{-1} c$.", None,
    ),
    "a question": (r"For which $a, b$ is $(a + b)^2 = a^2 + b^2$?", "given"),
    "a contradiction": (r"Subtracting gives $$0 = 1.$$ So there is no solution.", "given"),
    "a unit": (r"The buffer holds $64 \times 1024 = 64$ KiB.", "unchecked"),
    "a percentage": (r"The share is $\frac{15}{60} \times 100 = 25\%$.", "unchecked"),
    "dropped constants": (
        r"Dropping constant terms, $$l = -(x - m)^2 = 2xm - m^2$$", "given unchecked",
    ),
    "a vector used as a row": (
        r"Let $x \in \mathbb{R}^d$ and $W \in \mathbb{R}^{d \times h}$. Then $z = xW$.",
        "given given given",
    ),
    "a restated value": (r"Let $n = 3$. Recall that $n = 3$.", "given given"),
    "0 log 0": (r"$$g = -0 \log_2 0 = 0$$", None),
    "a density element": (r"$$f(y) \, \mathrm{d}y = A \, \mathrm{d}r$$", "unchecked"),
    "a sequence": (
        r"Let $u \in \mathbb{R}$. We get $$\{u h\}_{h=1}^2 = \begin{pmatrix} 1 \\ 2"
        r" \end{pmatrix} u$$",
        None,
    ),
    "a range in words": (
        r"Let $z_i = y_i - m$ and $l = 2a$. Then $$l = \left( \prod_{exact} f(z_i) \right)"
        r" \left( \prod_{right} g(z_i) \right) = m$$",
        None,
    ),
    "degrees": (r"$$\theta = \arcsin(0.5) = 30$$", "given conditional"),
    "a whole number": ("The width is $(224 - 1)/2 + 1 = 112$.", "conditional"),
    "values in turn": (
        "For $x = 2$, $x^2 = 4$.\n\nFor $x = 3$, $x^2 = 9$.", "given proved given proved",
    ),
    "a hypothesis in running text": (
        r"Let $P \in \mathbb{R}^{k \times k}$, $PP = P$. Then $$P(I - P) = 0$$",
        "given given proved",
    ),
    "an inverse function": (
        r"$$u = \mathrm{erf}(z) \Rightarrow \mathrm{erf}^{-1}(u) = z$$", "given unchecked",
    ),
    "a count is at least 1": (r"$$q = \frac{2}{2n} \le 1$$", None),
    "a base that is not used": (
        r"A nat is for base $e$ rather than base 2. So $\frac{1}{\log 2} \approx 1.44$.", "proved",
    ),
    "an equivalence that leans on an earlier one": (
        r"$$2b = 2c \iff b + 1 = c + 1$$ Then $$2w = 4b \iff w - 2b = 0 \iff w - 2c = 0$$", None,
    ),
    "a sum that covers more": (
        r"$$\sum_{i=1}^n (x_i - m) = 0 \iff \sum_{i=1}^n x_i - m = 0 \iff \sum_{i=1}^n x_i = nm$$",
        "given unchecked unchecked",
    ),
    "either case": ("We have $|t - 1| = 5$. So either $t - 1 = 5$, or else it is not.", None),
    "an equation before its solution": ("We have $5x - 4 = 2x + 11$, so $x = 5$.", None),
    "one value for two events": (r"Hence $$p(V = 0) = p(V = 1) = \frac{1}{2}$$", None),
    "a differential equation": (r"The population obeys $$f'(t) = 2 f(t)$$", None),
    "an equation of motion": (r"This gives $$\frac{dy}{dt} = y (1 - y)$$", None),
    "intermediate values": (r"$$y = e^{w_1} + w_2 + w_1 w_2 = w_3 + w_2 + w_1 w_2$$", None),
    "a function before an arrow": (
        r"Let $f(x, y) = xy$. $$f(x, y) = x + y \rightarrow \frac{\partial f}{\partial x} = 1$$",
        None,
    ),
    "the next value": (r"So far $P = 2 - 5$. Hence tomorrow $$P = 1 - \frac{1}{2} (10)$$", None),
    "a running average": (r"Each step sets it anew: $$m = 0.9 m + 0.1 g$$", "given"),
    "a normalising constant": (r"$$\int_0^2 c x^2 dx = 1$$", None),
    "mixed numbers": (r"We need $2\frac{1}{4} + 1\frac{1}{2} = 3\frac{3}{4}$.", "conditional"),
    "a hope": (r"One might hope that $$\frac{d}{dx} (x \sin x) = \cos x$$", "unchecked"),
    "a neglected term": (r"As $x$ is negligible, $$K = \frac{x}{2 - x} = \frac{x}{2}$$", None),
    "machine arithmetic": ("In single precision, $$(10^8 + 1) - 10^8 = 0$$", "unchecked"),
    "a unit of time": (r"They take $3 \times 50 = 2.5$ hours.", "unchecked"),
    "a vector that varies": (
        r"Let $w = (a, b)$. $$p(w | x) \propto p(x, w) \propto p(x | w) p(w)$$", None,
    ),
    "a larger model": (r"$$y = m + b$$ This implies a better model: $$y = m + b + c$$", None),
    "another loss": (r"$$l = |x - y|$$ and then for reals $$l = \frac{1}{2} (x - y)^2$$", None),
    "a value in the next row": (
        r"$$\begin{aligned} m &= 2B + 3(1 - B) = 3 - B \\ B &= \frac{1}{4} \end{aligned}$$", None,
    ),
    "a round number": (r"That makes $64 \cdot 26e7 = 16e9$ parameters.", "conditional"),
    "a principal value": (r"$$\cos \theta = c \implies \theta = \cos^{-1}(c)$$", None),
    "thousands in brackets": (r"That is $2 \times (418,330 + 418,330) = 1,673,320$.", None),
    "the largest entry": (
        r"Let $v \in \mathbb{R}^K$. $$c = \arg\max_k 2v = \arg\max_k v$$", None,
    ),
    "a repeated index": ("$$q = x^T y = x_i y_i$$", "given unchecked"),
    "an odd power": ("Let $n$ be an odd number. $$(-x)^n = -x^n$$", "proved"),
    "the next example's function": (
        r"Take $g(s) = s^2$." "\n\nSecond example: the cube. "
        r"$$g'(s) = \frac{\partial s^3}{\partial s} = 3s^2$$", None,
    ),
    "a rounded root": (r"$$v = 1.29 = 1.13^2$$", "given tested"),
    "a brace's own claim": (r"$$f = \underbrace{a - a}_{=0} + b$$", "given proved"),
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


def test_prose_makes_an_exponent_an_integer(tmp_path):
    assert "proved" not in verdicts(tmp_path, "For every integer $n$, $$x^n = |x|^n$$")


def test_a_value_does_not_outlive_its_example(tmp_path):
    text = r"For $x = 1$ it is small. $$f = x (x + 1) = x^3 + x$$"
    assert findings(tmp_path, text)[-1].verdict == "refuted"


def test_a_misfit_that_is_carried_on_is_reported_once(tmp_path):
    text = r"Let $X \in \mathbb{R}^{n \times d}$ and $r \in \mathbb{R}^n$. $$2rX = 0$$ $$rX = 0$$"
    assert verdicts(tmp_path, text) == "given given ill-formed unchecked"
