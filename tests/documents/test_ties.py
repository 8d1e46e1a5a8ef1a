"""What prose says of a symbol proves the step that needs it, and no false twin of that step."""

import pytest

from derivations import check

RESIDUAL = r"r^T r = (y ? Xw)^T (y - Xw)", "-", "+"
PYTHAGORAS = r"\|u + v\|^2 = \|u\|^2 ? \|v\|^2", "+", "-"
WEIGHTED = r"\sum_{i=1}^n w_i (x_i + c) = \sum_{i=1}^n w_i x_i ? c", "+", "-"
KERNEL = r"a^T K a = ? \sum_{i=1}^n \sum_{j=1}^n a_i a_j k(x_i, x_j)", "", "2"
GRAM = r"X^T X = ? \sum_{i=1}^n x_i x_i^T", "", "2"

# A sentence, and a step in which `?` is filled once with what is right and once with a slip.
CASES = [
    (r"Let $r$ denote $y - Xw$.", *RESIDUAL),
    (r"The residual $r$ is $y - Xw$.", *RESIDUAL),
    (r"We write $r$ for $y - Xw$.", *RESIDUAL),
    (r"Denote $y - Xw$ by $r$.", *RESIDUAL),
    (r"Let $y - Xw = r$.", *RESIDUAL),
    (r"记 $y - Xw$ 为 $r$。", *RESIDUAL),
    (r"用 $r$ 表示 $y - Xw$。", *RESIDUAL),
    (r"Let $u$ and $v$ be orthogonal vectors.", *PYTHAGORAS),
    (r"Here $u$ is perpendicular to $v$.", *PYTHAGORAS),
    (r"Let $u \perp v$.", *PYTHAGORAS),
    (r"设 $u$ 与 $v$ 正交。", *PYTHAGORAS),
    (r"The weights $w_i$ sum to one.", *WEIGHTED),
    (r"$w_i$ 之和为 1。", *WEIGHTED),
    (r"Let $K_{ij} = k(x_i, x_j)$.", *KERNEL),
    (r"Let $[K]_{ij} = k(x_i, x_j)$.", *KERNEL),
    (r"Let $K = [k(x_i, x_j)]_{ij}$.", *KERNEL),
    (r"Let $K$ be the matrix with entries $k(x_i, x_j)$.", *KERNEL),
    (r"Let $X$ be the matrix whose rows are $x_i^T$.", *GRAM),
    (r"Let $A = (a_{ij})$.", r"\mathrm{tr}(A) = \sum_{i=1}^n a_{i?}", "i", "1"),
    (r"Let $D$ be the diagonal matrix with entries $d_i$.",
     r"x^T D x = \sum_{i=1}^n d_i x_i?", "^2", ""),
    (r"Let $m$ be the sample mean of $x_1, \dots, x_n$.",
     r"\sum_{i=1}^n (x_i - m)^2 = \sum_{i=1}^n x_i^2 ? n m^2", "-", "+"),
    (r"Let $X$ have mean $\mu$ and variance $\sigma^2$.", r"E[X^2] = \sigma^2 ? \mu^2", "+", "-"),
    (r"The noise $\epsilon$ has zero mean and variance $\sigma^2$.",
     r"E[(a + \epsilon)^2] = a^2 ? \sigma^2", "+", "-"),
    (r"Let $v$ be an eigenvector of $A$ with eigenvalue $\lambda$.",
     r"A^2 v = \lambda? v", "^2", ""),
    (r"Let $q_1, \dots, q_n$ be orthonormal vectors.", r"q_1^T (q_1 + q_2) = ?", "1", "2"),
    (r"Let $e_i$ be the $i$-th standard basis vector.", r"e_i^T A e_j = A_{?}", "ij", "ji"),
    (r"The label $y$ is either 0 or 1.", r"y^2 + a = ? y + a", "", "-"),
    (r"Let $B$ be the inverse of $A$.", r"A B x = ? x", "", "-"),
    (r"Let $B$ be the transpose of $A$.", r"(A x)^T = x^T ?", "B", "B^T"),
    (r"Let $L$ be lower triangular.", r"\det L = ? \prod_{i=1}^n L_{ii}", "", "-"),
    (r"Let $R$ be a rotation matrix.", r"\|Rx\|^2 = ? \|x\|^2", "", "2"),
    (r"Let $f$ be an even function.", r"f(-u) ? f(u) = 2 f(u)", "+", "-"),
    (r"Let $\sigma$ be the ReLU function.", r"\sigma(x) ? \sigma(-x) = x", "-", "+"),
    (r"Let $\sigma$ be the tanh activation.", r"\sigma'(z) = 1 ? \sigma(z)^2", "-", "+"),
    (r"Let $\sigma$ denote the softmax function.", r"\sum_{j=1}^K \sigma(z)_j = ?", "1", "K"),
    (r"Let $p = \mathrm{softmax}(z)$.",
     r"\frac{\partial p_i}{\partial z_j} = p_i (\delta_{ij} ? p_j)", "-", "+"),
    (r"Let $z_i = \phi(x_i) \in \mathbb{R}^k$ and $x_i \in \mathbb{R}^d$.",
     r"z_i^T z_j = ? \phi(x_i)^T \phi(x_j)", "", "2"),
    (r"Let $N$ be Poisson with rate $\lambda$.", r"E[N^2] = \lambda^2 ? \lambda", "+", "-"),
    (r"设 $X$ 服从参数为 $\lambda$ 的泊松分布。", r"E[X^2] = \lambda^2 ? \lambda", "+", "-"),
    (r"Let $Y$ be a Bernoulli random variable with parameter $q$.", r"E[Y^3] = q?", "", "^3"),
    (r"The gain $Z$ is uniformly distributed on $[0, b]$.", r"E[Z^2] = b^2 / ?", "3", "4"),
    (r"The label $\mathbf{y}$ is one-hot.", r"\sum_{j=1}^K y_j c = ? c", "", "K"),
    (r"Let $S$ be a set.", r"1\{x \in S\} ? 1\{x \notin S\} = 1", "+", "-"),
    (r"The digits go on.", r"\ln 2 = 0.?93\ldots", "6", "5"),
    (r"Suppose $Z$ is standard normal.", r"E[Z^4] + 1 = ?", "4", "2"),
    (r"Here $X$ follows $N(0, 4)$.", r"E[X^4] + 1 = ?", "49", "17"),
    (r"Let $X$ be Gaussian with mean $m$ and variance $\sigma^2$.",
     r"P(X \le c) = \Phi(\frac{c ? m}{\sigma})", "-", "+"),
    (r"Let $X$ have the density $f(x)$.", r"\int (f(x) + f(x)) dx = ?", "2", "1"),
    (r"Let $X \sim N(0, 1)$. Now let $X \sim N(0, 4)$.", r"E[X^2] + 1 = ?", "5", "2"),
    (r"Let $r \sim \mathrm{Beta}(a, b)$.",
     r"p(r | y) \int_0^1 p(y | r) p(r) dr = ? p(y | r) p(r)", "", "2"),
    (r"Let $K \sim B(n, q)$.", r"E[K] + 1 = n q ? 1", "+", "-"),
    (r"Let $y | c = k \sim N(m_k, 1)$.", r"2 p(y | c = k) = 2 N(y | m_k, ?)", "1", "2"),
    (r"Let $y_i | u_i \sim N(u_i, v)$.",
     r"2 f_{y|u}(y_i | u_i) = \frac{2}{\sqrt{2 \pi v}} e^{? (y_i - u_i)^2 / (2v)}", "-", ""),
    (r"We know that $P(H_1) = 0.2$, $P(H_2) = 0.8$, $P(D | H_1) = 0.5$ and $P(D | H_2) = 0.1$.",
     r"P(D | H_1) P(H_1) + P(D | H_2) P(H_2) = ?", "0.18", "0.12"),
    (r"The code $z$ is one-hot.",
     r"\sum_{k=1}^K q(z_k = 1) \log p(x, z_k = 1) = ? E_{q(z)} \log p(x, z)", "", "-"),
    (r"Here $m_k$ is the number of samples in class $k$.",
     r"\sum_{i=1}^n [y_i = c] w_c = ? w_c", "m_c", "n"),
    (r"We apply Hölder's inequality:", r"a^{1/p} a^{1/q} = a?", "", "^2"),
    (r"Let $F$ be the Fisher information matrix.", r"u^T F v = ? v^T F u", "", "-"),
]  # fmt: skip

# None of these says what the step needs.
UNTIED = [
    (r"The derivative of $f$ is $2x + 1$.", "f - 1 = 2x"),
    (r"The sum of $a$ and $b$ is $c + d$.", "b - d = c"),
    (r"The gradient wrt $w$ is $2x + 1$.", "w - 1 = 2x"),
    (r"The point $p$ is $2x + 1$ away from here.", "p - 1 = 2x"),
    (r"The largest $r$ is $a + b$.", "r - a = b"),
    (r"Approximately, $r$ is $a + b$.", "r - a = b"),
    (r"It is tempting to write $r$ for $a + b$.", "r - a = b"),
    (r"We cannot assume that $u$ and $v$ are orthogonal.", r"\|u + v\|^2 = \|u\|^2 + \|v\|^2"),
    (r"Together $a_i$ and $w_i$ sum to one.", r"\sum_{i=1}^n w_i c = c"),
    (r"Given $Z$, $X$ has mean $\mu$.", r"E[X] + 1 = \mu + 1"),
    (r"Let $X$ have mean $\mu$ squared.", r"E[X] + 1 = \mu + 1"),
    (r"Let $K_{ij} = 1$ if $i = j$.", r"K x + x = x + \mathbf{1} \mathbf{1}^T x"),
    (r"Let $L$ be block lower triangular.", r"\det L = \prod_{i=1}^n L_{ii}"),
    (r"The cost $T$ is $O(n)$.", "T - O(n) + n = n"),
    (r"Let $U$ and $V$ be orthogonal.", "U^T V + I = I"),
    (r"The vectors $u$ and $v$ are not orthogonal.", r"\|u + v\|^2 = \|u\|^2 + \|v\|^2"),
    (r"Let $g$ be the inverse of $f$.", "g f = 1"),
    (r"Let $v$ be a left eigenvector of $A$ with eigenvalue $c$.", "A v + v = (c + 1) v"),
    (r"The squares of $w_i$ sum to one.", r"\sum_{i=1}^n w_i + 1 = 2"),
    (r"The square of $X$ has mean $\mu$.", r"E[X] + 1 = \mu + 1"),
    (r"Now $Y$ has mean $\mu$ given $X$.", r"E[Y] + 1 = \mu + 1"),
    (r"Let $\mu$ be the mean of the $x_i$.", r"\sum_{i=1}^n x_i = n \mu"),
    (r"The signal $Y$ is corrupted by noise with mean zero.", "E[Y + a] = a"),
    (r"Let $X$ be a truncated normal with mean $\mu$.", r"E[X] + 1 = \mu + 1"),
    (r"Let $X$ have mean $a$ or $b$.", "E[X] + 1 = a + 1"),
    (r"The squared weights $w_i$ sum to one.", r"\sum_{i=1}^n w_i + 1 = 2"),
    (r"The absolute values of the weights $w_i$ sum to one.", r"\sum_{i=1}^n w_i + 1 = 2"),
    (r"Here $u$ is orthogonal to $v$ with respect to $A$.", r"\|u + v\|^2 = \|u\|^2 + \|v\|^2"),
    (r"Let $v$ be an approximate eigenvector of $A$ with eigenvalue $c$.", "A v + v = (c + 1) v"),
    (r"On average, $r$ is $a + b$.", "r - a = b"),
    (r"The derivative of $f$ is an even function.", "f(-u) + 1 = f(u) + 1"),
    (r"The input of the sigmoid function $z$ is small.", r"z(0) + 1 = \frac32"),
    (r"Given $Z$, $X$ is Poisson with rate $\lambda$.", r"E[X] + 1 = \lambda + 1"),
    (r"The square of $X$ is Poisson with rate $\lambda$.", r"E[X] + 1 = \lambda + 1"),
    (r"Now $X$ is approximately normal with mean $0$ and variance $1$.", r"E[X^4] + 1 = 4"),
    (r"The test $X$ is not Bernoulli with parameter $q$.", r"E[X^2] + 1 = q + 1"),
    (r"Let $X$ be uniform on $[0, 1]$.", r"\int_0^1 f(x) dx + 1 = 2"),
    (r"Let $r \sim B(a, b)$.", r"E[r] + 1 = a b + 1"),
    (r"Let $y | c = k \sim N(m_k, 1)$.", "y + 1 = k + 1"),
    (r"Here $m_k$ is the number of samples in class $k$ that are wrong.",
     r"\sum_{i=1}^n [y_i = c] w_c = m_c w_c"),
    (r"We apply Jensen's inequality:", r"a^{1/p} a^{1/q} = a"),
    (r"Note that $a > 1$ is possible.", "|a| + 1 = a + 1"),
]  # fmt: skip


def last(tmp_path, sentence, step):
    (path := tmp_path / "notes.md").write_text(f"{sentence}\n\n$$s = {step}$$", "utf-8")
    return list(check(path, cache=False))[-1]


@pytest.mark.parametrize(("sentence", "step", "right", "wrong"), CASES)
def test_a_phrase_proves_a_step_and_not_its_twin(tmp_path, sentence, step, right, wrong):
    assert last(tmp_path, sentence, step.replace("?", right)).verdict == "proved"
    assert last(tmp_path, sentence, step.replace("?", wrong)).verdict != "proved"


@pytest.mark.parametrize(("sentence", "step"), UNTIED)
def test_a_phrase_that_only_looks_alike_proves_nothing(tmp_path, sentence, step):
    assert last(tmp_path, sentence, step).verdict != "proved"
