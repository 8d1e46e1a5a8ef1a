"""Each inequality is proved, and its false twin is not, by the prover without the refuter's help."""

import pytest

from derivations import terms as t
from derivations.latex import read_claim
from derivations.prover import find_proof
from derivations.refuter import search

VECTORS = r"u \in \mathbb{R}^d; v \in \mathbb{R}^d"
DESIGN = r"X \in \mathbb{R}^{n \times d}; y \in \mathbb{R}^n; w \in \mathbb{R}^d"
DEFINITE = r"A \in \mathbb{R}^{d \times d}; A \succ 0; " + VECTORS
NOISE = DESIGN + r"; \Omega \in \mathbb{R}^{n \times n}; \Omega \succ 0"
MEAN = r"\bar{x} = \frac{1}{n}\sum_{i=1}^n x_i"
WEIGHTS = r"p_i > 0; \sum_{i=1}^n p_i = 1"
SIGMOID = r"\sigma(z) = \frac{1}{1+e^{-z}}"
PAIR = r"(X, Y) \sim p"

# A claim, what to replace to make it false, and the facts.
# ruff: noqa: E501
# fmt: off
CLAIMS = [
    # Squares and bounds
    (r"a^2 + b^2 \ge 2ab", "2ab", "3ab", ""),
    (r"a^2 + b^2 + c^2 \ge ab + bc + ca", "+ c^2", "", ""),
    (r"a^4 + b^4 \ge a^3 b + a b^3", "a b^3", "a b^2", ""),
    (r"x^2 - x + 1 > 0", "+ 1", r"+ \frac14", ""),
    (r"x^4 - 3x + 3 > 0", "+ 3", "+ 2", ""),
    (r"x + \frac{1}{x} \ge 2", r"\ge", ">", "x > 0"),
    (r"p(1-p) \le \frac{1}{4}", "{4}", "{5}", ""),
    (r"p^3 \le p", "^3", "^{-1}", r"0 \le p \le 1"),
    (r"x^3 + 2 \ge 3x", "+ 2", "+ 1", r"x \ge 0"),
    (r"ab \le \frac{a^2}{2c} + \frac{c b^2}{2}", "{2c}", "{3c}", "c > 0"),
    (r"(ta + (1-t)b)^2 \le ta^2 + (1-t)b^2", "ta^2", "t^2a^2", r"0 \le t \le 1"),
    (r"a^3 + b^3 + c^3 \ge 3abc", "3abc", "4abc", "a > 0; b > 0; c > 0"),
    (r"ab \le \frac14", "14", "15", "a + b = 1"),
    (r"xy \le \frac12", "12", "13", r"x^2 + y^2 \le 1"),
    (r"a < b \Rightarrow \frac{1}{b} < \frac{1}{a}", "a < b", "b < a", "a > 0; b > 0"),
    (r"a < b \Rightarrow a^3 < b^3", "a^3 < b^3", "a^2 < b^2", ""),
    (r"|1 - \eta \lambda| < 1", "< 1", r"< \frac12", r"\lambda > 0; 0 < \eta < \frac{2}{\lambda}"),
    # Roots, absolute values and extrema
    (r"\sqrt{ab} \le \frac{a+b}{2}", "{2}", "{3}", r"a \ge 0; b \ge 0"),
    (r"\frac{2ab}{a+b} \le \sqrt{ab}", "2ab", "3ab", "a > 0; b > 0"),
    (r"\frac{a+b}{2} \le \sqrt{\frac{a^2+b^2}{2}}", r"\le", r"\ge", ""),
    (r"\sqrt{a+b} \le \sqrt{a} + \sqrt{b}", r"\le", r"\ge", r"a \ge 0; b \ge 0"),
    (r"|a + b| \le |a| + |b|", "+ |b|", "- |b|", ""),
    (r"\left||a| - |b|\right| \le |a - b|", r"\le ", r"\ge ", ""),
    (r"|a - c| \le |a - b| + |b - c|", "b - c", "b + c", ""),
    (r"\max(a, b) \ge \frac{a+b}{2}", r"\max", r"\min", ""),
    (r"\max(0, a + b) \le \max(0, a) + \max(0, b)", r"\le", r"\ge", ""),
    # Calculus
    (r"e^x \ge 1 + x", r"\ge", ">", ""),
    (r"e^x \ge 1 + x + \frac{x^2}{2}", "{x^2}{2}", "{x^2}{1}", r"x \ge 0"),
    (r"e^x \ge e^a (1 + x - a)", "- a", "+ a", ""),
    (r"\ln x \le x - 1", "- 1", "- 2", "x > 0"),
    (r"\ln x \ge 1 - \frac{1}{x}", r"\ge", r"\le", "x > 0"),
    (r"\log(1 + x) \ge x - \frac{x^2}{2}", "{2}", "{3}", r"x \ge 0"),
    (r"x \log x \ge -\frac{1}{e}", "{e}", "{3}", "x > 0"),
    (r"\sin x \le x", r"\le x", r"\le \frac{x}{2}", r"x \ge 0"),
    (r"\cos x \ge 1 - \frac{x^2}{2}", "{2}", "{3}", ""),
    (r"\tanh x < 1", "< 1", r"< \frac{9}{10}", ""),
    (r"\tanh x \le x", r"\le", r"\ge", r"x \ge 0"),
    (r"\cosh x \ge 1", r"\ge", ">", ""),
    (r"\sigma'(z) \le \frac{1}{4}", "{4}", "{5}", SIGMOID),
    (r"\log(1 + e^x) \ge \max(0, x)", r"\ge", r"\le", ""),
    (r"\log(1 + e^x) \le \max(0, x) + \log 2", r"+ \log 2", r"+ \frac12", ""),
    (r"e^{-x} \ge \log(1 + e^{-x})", r"\ge", r"\le", ""),
    (r"e^{(a+b)/2} \le \frac{e^a + e^b}{2}", r"\le", r"\ge", ""),
    (r"e^{ta + (1-t)b} \le t e^a + (1-t) e^b", r"\le", r"\ge", r"0 \le t \le 1"),
    (r"\log(ta + (1-t)b) \ge t\log a + (1-t)\log b", r"\ge", r"\le", "0 < t < 1; a > 0; b > 0"),
    (r"(x - y)(e^x - e^y) \ge 0", "x - y", "x + y", ""),
    (r"a < b \Rightarrow \log a < \log b", "a < b", r"a \le b", "a > 0; b > 0"),
    (r"p \log\frac{p}{q} + (1-p)\log\frac{1-p}{1-q} \ge 0", "+ (1", "- (1", "0 < p < 1; 0 < q < 1"),
    (r"-p\log p - (1-p)\log(1-p) \le \log 2", r"\log 2", r"\frac12", "0 < p < 1"),
    (r"\frac12 (m^2 + s^2 - 1 - \log s^2) \ge 0", "- 1", "- 2", "s > 0"),
    (r"(1 + x)^n \ge 1 + nx", r"\ge", r"\le", r"x > -1; n \ge 1"),
    (r"\sin x + \cos x \le \sqrt{2}", r"\sqrt{2}", "1", ""),
    (r"\log x < \sqrt{x}", r"\log", r"2\log", "x > 0"),
    (r"2^n \ge n + 1", "+ 1", "+ 2", r"n \in \mathbb{N}"),
    # Sums
    (r"\sum_{i=1}^n \frac{1}{i^2} \le 2 - \frac{1}{n}", r"\le", "<", ""),
    (r"\sum_{i=1}^n \sqrt{p_i q_i} \le 1", r"\le", "<", WEIGHTS + r"; q_i > 0; \sum_{i=1}^n q_i = 1"),
    (r"(\sum_{i=1}^n x_i y_i)^2 \le (\sum_{i=1}^n x_i^2)(\sum_{i=1}^n y_i^2)", "y_i^2", "y_i^4", ""),
    (r"(\sum_{i=1}^n x_i)^2 \le n \sum_{i=1}^n x_i^2", r"\le n", r"\le 2", ""),
    (r"\sum_{i=1}^n (x_i - \bar{x})^2 \le \sum_{i=1}^n (x_i - c)^2", r"\le", r"\ge", MEAN),
    (r"\sum_{i=1}^n (y_i - w x_i - b)^2 \ge 0", r"\ge", ">", ""),
    (r"\sum_{i=1}^n p_i x_i^2 \ge (\sum_{i=1}^n p_i x_i)^2", r"\ge", r"\le", WEIGHTS),
    (r"\sum_{i=1}^n p_i^2 \ge \frac{1}{n}", "{1}{n}", "{1}{2}", WEIGHTS),
    (r"\sum_{i=1}^n p_i^2 \le 1", r"\le", "<", WEIGHTS),
    (r"(\sum_{i=1}^n x_i)(\sum_{i=1}^n \frac{1}{x_i}) \ge n^2", "n^2", "n^3", "x_i > 0"),
    (r"|\sum_{i=1}^n x_i| \le \sum_{i=1}^n |x_i|", r"\le", r"\ge", ""),
    (r"\sum_{i=1}^n p_i \log\frac{p_i}{q_i} \ge 0", r"\ge", r"\le", WEIGHTS + r"; q_i > 0; \sum_{i=1}^n q_i = 1"),
    (r"-\sum_{i=1}^n p_i \log p_i \le \log n", r"\log n", r"\log 2", WEIGHTS),
    (r"-\sum_{i=1}^n p_i \log p_i \ge 0", r"\ge", ">", WEIGHTS),
    (r"\log \bar{x} \ge \frac{1}{n}\sum_{i=1}^n \log x_i", r"\ge", r"\le", MEAN + "; x_i > 0"),
    (r"\log \sum_{i=1}^n p_i x_i \ge \sum_{i=1}^n p_i \log x_i", r"\ge", r"\le", WEIGHTS + "; x_i > 0"),
    (r"e^{\bar{x}} \le \frac{1}{n}\sum_{i=1}^n e^{x_i}", r"\le", r"\ge", MEAN),
    (r"(\prod_{i=1}^n x_i)^{1/n} \le \bar{x}", r"\le", r"\ge", MEAN + "; x_i > 0"),
    (r"\log \sum_{k=1}^K e^{z_k} \ge z_j", r"\ge", ">", r"1 \le j \le K"),
    (r"\log \sum_{k=1}^K e^{z_k} \le m + \log K", r" + \log K", "", r"z_k \le m"),
    (r"\frac{e^{z_j}}{\sum_{k=1}^K e^{z_k}} \le 1", r"\le 1", "< 1", r"1 \le j \le K"),
    (r"\sum_{i=1}^n \frac{e^{y_i (w x_i + b)} (u x_i + v)^2}{(1 + e^{y_i (w x_i + b)})^2} + k u^2 \ge 0", "+ k", "- k", "k > 0"),
    # Expectations
    (r"\mathrm{Var}(X) \ge 0", r"\ge", ">", PAIR),
    (r"\mathbb{E}[(X - c)^2] \ge \mathrm{Var}(X)", r"\ge", r"\le", PAIR),
    (r"\mathrm{Cov}(X, Y)^2 \le \mathrm{Var}(X)\mathrm{Var}(Y)", ")^2", ")", PAIR),
    (r"\mathbb{E}[\log X] \le \log \mathbb{E}[X]", r"\le", r"\ge", PAIR + "; X > 0"),
    (r"e^{\mathbb{E}[X]} \le \mathbb{E}[e^X]", r"\le", r"\ge", PAIR),
    (r"|\mathbb{E}[X]| \le \mathbb{E}[|X|]", r"\le", r"\ge", PAIR),
    (r"\mathbb{E}[X^2] \ge 0", "0", "X^2", PAIR),
    # Vectors and matrices
    (r"\frac{u^T v}{\|u\| \|v\|} \le 1", r"\le", "<", VECTORS),
    (r"\|u\|_\infty \le \|u\|_2", r"\le", r"\ge", VECTORS),
    (r"|u^T v| \le \|u\|_1 \|v\|_\infty", "_1", "_2", VECTORS),
    (r"\operatorname{tr}(A)^2 \le d \operatorname{tr}(A^T A)", r"\le d", r"\le", r"A \in \mathbb{R}^{d \times d}"),
    (r"\frac12 u^T A u - v^T u \ge -\frac12 v^T A^{-1} v", r"-\frac12", r"-\frac13", DEFINITE),
    (r"\det(X^T X + \lambda I) > 0", "+", "-", DESIGN + r"; \lambda > 0"),
    (r"|u^T v| \le \|u\| \|v\|", r"\le", "<", VECTORS),
    (r"\|u + v\| \le \|u\| + \|v\|", r"+ \|v", r"- \|v", VECTORS),
    (r"\|u\| - \|v\| \le \|u - v\|", r"\le", r"\ge", VECTORS),
    (r"\|u + v\|^2 \le 2\|u\|^2 + 2\|v\|^2", r"2\|v", r"\|v", VECTORS),
    (r"\|u + v\|_1 \le \|u\|_1 + \|v\|_1", r"\le", r"\ge", VECTORS),
    (r"\|u\|_2 \le \|u\|_1", r"\le", r"\ge", VECTORS),
    (r"\|u\|_1 \le \sqrt{d} \|u\|_2", r"\sqrt{d}", r"\sqrt{2}", VECTORS),
    (r"\|Xw\| \le \|X\|_F \|w\|", r"\le", r"\ge", DESIGN),
    (r"w^T X^T X w \ge 0", r"\ge", ">", DESIGN),
    (r"w^T B^T B w \ge 0", "B^T", "B", r"B \in \mathbb{R}^{d \times d}; w \in \mathbb{R}^d"),
    (r"w^T (X^T X + \lambda I) w > 0", "+", "-", DESIGN + r"; \lambda > 0; w \neq 0"),
    (r"u^T A u \ge 0", r"\ge", ">", DEFINITE),
    (r"u^T A^{-1} u > 0", "u >", "v >", DEFINITE + r"; u \neq 0"),
    (r"(u^T A v)^2 \le (u^T A u)(v^T A v)", "(v^T A v)", "(v^T v)", DEFINITE),
    (r"\|y - Xc\|^2 \le \|y - Xw\|^2", r"\le", r"\ge", DESIGN + "; c = (X^TX)^{-1}X^Ty"),
    (r"\|y - Xc\|^2 + k\|c\|^2 \le \|y - Xw\|^2 + k\|w\|^2", r"k\|c", r"2k\|c", DESIGN + "; k > 0; c = (X^TX + kI)^{-1}X^Ty"),
    (r"\|Hy\| \le \|y\|", r"\le", r"\ge", DESIGN + "; H = X(X^TX)^{-1}X^T"),
    (r"X^T X \succeq 0", r"\succeq", r"\succ", DESIGN),
    (r"\frac{2}{n} X^T X + 2\lambda I \succ 0", "+", "-", DESIGN + r"; \lambda > 0"),
    (r"X^T \Omega^{-1} X \succeq 0", r"\succeq", r"\succ", NOISE),
    (r"\nabla_w^2 (y - Xw)^T \Omega^{-1} (y - Xw) \succeq 0", r"\succeq", r"\succ", NOISE),
    (r"I - X(X^TX)^{-1}X^T \succeq 0", "I -", r"\frac12 I -", DESIGN),
    (r"A + uu^T \succ 0", "+", "-", DEFINITE),
    (r"\sum_{i=1}^n p_i (1 - p_i) x_i x_i^T \succeq 0", "(1 -", r"(\frac12 -", r"x_i \in \mathbb{R}^d; 0 < p_i < 1"),
    (r"\nabla_w^2 \sum_{i=1}^n \log(1 + e^{-y_i w^T x_i}) \succeq 0", "1 + e", "e^{w^T x_i} - e", r"x_i \in \mathbb{R}^d; w \in \mathbb{R}^d"),
    (r"\nabla_z^2 \log \sum_{k=1}^K e^{z_k} \succeq 0", r"\succeq", r"\succ", r"z \in \mathbb{R}^K"),
    (r"\begin{bmatrix} \sum_{i=1}^n x_i^2 & \sum_{i=1}^n x_i \\ \sum_{i=1}^n x_i & n \end{bmatrix} \succeq 0", "& n", "& 1", ""),
    (r"\begin{bmatrix} \sum_{i=1}^n x_i^2 & \sum_{i=1}^n x_i \\ \sum_{i=1}^n x_i & n \end{bmatrix} \succ 0", "& n", "& 1", MEAN + r"; \sum_{i=1}^n (x_i - \bar{x})^2 \neq 0"),
    (r"\begin{bmatrix} 2 & -1 \\ -1 & 2 \end{bmatrix} \succ 0", r"\\ -1", r"\\ 0", ""),
]
# fmt: on


def unfolded(claim, given):
    return t.unfold(read_claim(claim, [fact for fact in given.split("; ") if fact])[0])


@pytest.mark.parametrize(("claim", "old", "new", "given"), CLAIMS)
def test_true_is_proved_and_false_twin_is_not(claim, old, new, given):
    true, false = unfolded(claim, given), unfolded(claim.replace(old, new, 1), given)
    assert find_proof(true.statement, true.facts, t.Budget())
    assert search(false.statement, false.facts).counterexample
    assert not find_proof(false.statement, false.facts, t.Budget(40_000))
