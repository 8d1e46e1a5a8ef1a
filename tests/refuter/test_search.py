"""True claims get a witness and no counterexample, and their false twins get a counterexample."""

import pickle

import pytest

from derivations import terms as t
from derivations.latex import read_claim
from derivations.refuter import Effort, search

SQUARE = r"A \in \mathbb{R}^{n \times n}; B \in \mathbb{R}^{n \times n}; v \in \mathbb{R}^n"
DESIGN = r"X \in \mathbb{R}^{n \times d}; y \in \mathbb{R}^n; w \in \mathbb{R}^d"
NOISE = r"z \in \mathbb{R}^n; z \sim p; \mathbb{E}[z] = 0; \mathbb{E}[z z^T] = s^2 I"


def searched(claim, given="", effort=Effort.THOROUGH):
    facts = [fact for fact in given.split("; ") if fact]
    unfolded = t.unfold(read_claim(claim, facts)[0])
    return search(unfolded.statement, unfolded.facts, effort=effort)


# A claim, what to replace to make it false, and the facts.
# ruff: noqa: E501
# fmt: off
CLAIMS = [
    # Evaluation
    (r"\frac{d^3}{dx^3} f(2x) = 8 f'''(2x)", "8", "4", ""),
    (r"\frac{\partial}{\partial x}\frac{\partial}{\partial y} f(x, y) = \frac{\partial}{\partial y}\frac{\partial}{\partial x} f(x, y)", "f(x, y) =", "f(y, x) =", ""),
    (r"\frac{d}{dx} \left(x \frac{d}{dy} (x + y)\right) = 1", "= 1", "= 2", ""),
    (r"\frac{d}{dx} |x| = \frac{x}{|x|}", "{|x|}", "{x}", ""),
    (r"\nabla_A \det A = \det(A) A^{-T}", "-T", "-1", SQUARE),
    (r"\nabla_v \|v\|^2 = 2v", "2v", "v", SQUARE),
    (r"\log(1 + e^{x}) - \log(1 + e^{-x}) = x", "= x", "= x + 10^{-20}", ""),
    (r"\binom{n}{k} = \binom{n}{n-k}", "n-k", "k+1", r"0 \le k \le n"),
    (r"A^k A = A A^k", "A A^k", "B A^k", SQUARE + r"; k \in \mathbb{N}"),
    # Bounds and sizes
    (r"\min(\max(x, -1000), 1000) = x", "-1000)", "-999)", r"-1000 \le x \le 1000"),
    (r"\max(x, -10^{30}) \ge x", r"\ge", "=", ""),
    (r"|c - a| = c - a", "= c - a", "= a - c", "a < b; b < c"),
    (r"\min(n, 30) = 30", "= 30", "= n", r"n \ge 30; x \in \mathbb{R}^n"),
    (r"\sum_{i=1}^m x_i + \sum_{i=m+1}^n x_i = \sum_{i=1}^n x_i", "m+1", "m", "m < n"),
    (r"\sum_{i=1}^n \min(i, 40) \le \frac{n(n+1)}{2}", r"\le", "=", ""),
    (r"\sum_{i=1}^n y_i^2 = \sum_{i=1}^n y_i", "^2", "^2 x_i", r"y_i \in \{0, 1\}"),
    (r"x_1 \le x_n", r"\le", r"\ge", r"x_i \le x_{i+1}; n \ge 1"),
    (r"\sum_{i=1}^n \max(0, 1 - y_i w x_i) = 0", "1 -", "2 -", r"y_i \in \{-1, 1\}; y_i w x_i \ge 1"),
    # Equations
    (r"ab = ac \Rightarrow b = c", "b = c", "a = c", r"a \neq 0"),
    (r"x^2 = 2 \Rightarrow x^4 = 4", "x^4 = 4", "x > 0", ""),
    (r"x^2 + y^2 = 1 \Rightarrow |x| \le 1", r"\le 1", r"\le \frac12", ""),
    (r"e^x + x = 3 \Rightarrow x < 1", "< 1", "> 1", ""),
    (r"p = \frac{1}{1 + e^{-z}} \iff z = \log\frac{p}{1-p}", "{1-p}", "{1+p}", ""),
    (r"\begin{bmatrix} 1 & 1 \\ 1 & -1 \end{bmatrix} \begin{bmatrix} x \\ y \end{bmatrix} = \begin{bmatrix} 3 \\ 1 \end{bmatrix} \Rightarrow x = 2", "x = 2", "x = 1", ""),
    (r"x y = 2", "2", "3", "x + y = 3; x - y = 1"),
    (r"\sum_{i=1}^n (y_i - a - b x_i)(a + b x_i) = 0", "= 0", "= a", r"\sum_{i=1}^n (y_i - a - b x_i) = 0; \sum_{i=1}^n x_i (y_i - a - b x_i) = 0"),
    (r"\sum_{i=1}^n \sum_{k=1}^K r_{ik} = n", "= n", "= K", r"\sum_{k=1}^K r_{ik} = 1; r_{ik} \ge 0"),
    (r"\sum_{k=1}^K y_k^2 = 1", "= 1", "= K", r"\sum_{k=1}^K y_k = 1; y_k \in \{0, 1\}"),
    (r"x_{t+2} = a^2 x_t", "a^2", "a", r"x_{t+1} - a x_t = 0"),
    (r"X^T X w = 0 \iff X w = 0", "X w = 0", "X w = X^T y", DESIGN),
    # Structured matrices
    (r"A v = \lambda v \Rightarrow A^2 v = \lambda^2 v", r"\lambda^2", r"\lambda", SQUARE + "; A = A^T"),
    (r"v^T A v = \lambda", r"\lambda", r"\lambda^2", SQUARE + r"; A v = \lambda v; \|v\| = 1; A \succ 0"),
    (r"\det(A)^2 = 1", "^2", "", SQUARE + "; A^T A = I"),
    (r"(I - A)^2 = I - A", "= I - A", "= I", SQUARE + "; A^2 = A"),
    (r"(A + B)^2 = A^2 + 2AB + B^2", "2AB", "AB", SQUARE + "; AB = BA"),
    (r"\det A \ge 0", r"\ge", ">", SQUARE + r"; A \succeq 0"),
    (r"v^T A v = 0", "A v", "A^2 v", SQUARE + "; A^T = -A"),
    (r"A A^T \succeq 0", r"\succeq", r"\succ", SQUARE),
    # Randomness
    (r"\mathrm{Var}(X + Y) = \mathrm{Var}(X) + \mathrm{Var}(Y)", "+ \\", "- \\", r"(X, Y) \sim p; \mathrm{Cov}(X, Y) = 0"),
    (r"\mathbb{E}[X^2] = m^2 + s^2", "s^2", "s", r"X \sim p; \mathbb{E}[X] = m; \mathrm{Var}(X) = s^2"),
    (r"\mathrm{Var}(X) = q(1 - q)", "(1 - q)", "", r"X \sim p; X \in \{0, 1\}; \mathbb{E}[X] = q"),
    (r"\mathbb{E}[z^T z] = n s^2", "n s", "s", NOISE),
]
# fmt: on


@pytest.mark.parametrize(("claim", "old", "new", "given"), CLAIMS)
def test_true_has_a_witness_and_false_twin_a_counterexample(claim, old, new, given):
    assert searched(claim, given, Effort.QUICK).witnessed
    true = searched(claim, given)
    assert not true.counterexample
    assert not true.degenerate
    assert str(searched(claim.replace(old, new, 1), given).counterexample or "")


@pytest.mark.parametrize(
    ("claim", "given", "sentence"),
    [
        (
            r"\frac{\partial}{\partial w} \sum_{i=1}^n (y_i - w x_i - b)^2"
            r" = 2 \sum_{i=1}^n (y_i - w x_i - b) x_i",
            "",
            "n = 1, x = (1), y = (1), w = 0, b = 0 gives -2 on the left and 2 on the right",
        ),
        (
            r"ab = ac \Rightarrow b = c",
            "",
            "a = 0, b = 0, c = 1 satisfies the premise,"
            " but gives 0 on the left and 1 on the right of the conclusion",
        ),
        (r"0.1 + 1.1 = 1.3", "", "the left side is 1.2 and the right side is 1.3"),
        (r"e^x = x + 1", "", "x = 1 gives ≈2.718 on the left and 2 on the right"),
        (r"f'(x) = f(x)", "", "f(t) = 1, x = 0 gives 0 on the left and 1 on the right"),
    ],
)
def test_the_counterexample_shown_is_small(claim, given, sentence):
    found = searched(claim, given).counterexample
    assert str(found) == sentence
    assert pickle.loads(pickle.dumps(found)).data() == found.data()


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (r"x = 1", "x > 1; x < 0"),
        (r"a = 1", "x_i > 1; x_i < 0"),
        (r"x^2 = -1 \Rightarrow x = 1", ""),
        (r"a = 0 \Rightarrow \frac{1}{a} = 1", ""),
        (r"\log(-1 - x^2) = 0", ""),
        (r"\frac{1}{\max(x - e^{100}, 0)} = 1", ""),
        (r"10^{10^{10^{10}}} = 1", ""),
        (r"(10^9)! = 1", ""),
        (r"\sum_{i=1}^{10^{12}} x_i = 1", ""),
        (r"A^T = A", r"A \in \mathbb{R}^{1000000 \times 1000000}"),
    ],
)
def test_without_a_witness_nothing_is_said(claim, given):
    found = searched(claim, given)
    assert found.obstacle
    assert not (found.witnessed or found.counterexample or found.undefined)


@pytest.mark.parametrize(
    ("claim", "given", "nowhere"),
    [
        (r"(w w^T)^{-1} = I", r"w \in \mathbb{R}^3", True),
        (r"\frac{1}{\sum_{i=1}^n (x_i - m)} = 1", r"m = \frac{1}{n}\sum_{i=1}^n x_i", True),
        (r"\log(1 - 1) = 0", "", True),
        (r"\frac{1}{\sum_{i=10}^n x_i} = \frac{1}{\sum_{i=10}^n x_i}", "", False),
        (r"(\sum_{i=1}^n x_i x_i^T)^{-1} \succ 0", r"x_i \in \mathbb{R}^8", False),
    ],
)
def test_a_term_that_exists_nowhere(claim, given, nowhere):
    found = searched(claim, given)
    assert (bool(found.undefined), found.witnessed) == (nowhere, not nowhere)


def test_a_claim_that_exists_only_at_equal_sizes():
    found = searched(r"X(X^TX)^{-1}X^T = XX^T(XX^T)^{-1}", DESIGN, Effort.QUICK)
    assert found.degenerate.startswith("unless n = d")
