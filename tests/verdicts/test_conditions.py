import pytest

from derivations import prove
from derivations import terms as t
from derivations.verdicts.conditions import beyond_range

SQUARE = r"A \in \mathbb{R}^{n \times n}"


@pytest.mark.parametrize(
    ("claim", "given", "conditions"),
    [
        (r"\frac{x \log x}{x} = \log x", [], ["x > 0"]),
        (r"\log(ab) = \log a + \log b", [], ["a > 0", "b > 0"]),
        (r"\frac{x}{\sqrt{x}} = \sqrt{x}", [], ["x > 0"]),
        (r"\frac{\log x}{\log x} = 1", [], ["log x ≠ 0", "x > 0"]),
        (r"\frac{1 + x^2}{1 + x^2} = 1", [], []),
        (r"\sum_{i=1}^n \frac{1}{i(i+1)} = \frac{n}{n+1}", [], []),
        (r"\sum_{k=0}^n \binom{n}{k} = 2^n", [], []),
        (r"\sum_{i=1}^n \log x_i = \log \prod_{i=1}^n x_i", [], ["xᵢ > 0"]),
        (r"f(2a) = \log 2 + f(a)", [r"f(z) = \log z"], ["a > 0"]),
        (r"(A^T)^{-1} = (A^{-1})^T", [SQUARE], ["A is invertible"]),
        (r"(A + I)^{-1}(A + I) = I", [SQUARE, r"A \succ 0"], []),
        (
            "x g = |x|",
            [r"g = \begin{cases} \frac{|x|}{x} & x \ne 0 \\ 0 & \text{otherwise} \end{cases}"],
            [],
        ),
    ],
)
def test_conditions_are_few(claim, given, conditions):
    result = prove(claim, given)
    assert (result.verdict, list(result.conditions)) == ("proved", conditions)


@pytest.mark.parametrize(
    ("claim", "wide", "narrow"),
    [
        (r"\log(x^2) = 2 \log x", [r"x \ne 0"], ["x > 0"]),
        (r"2 \log x = \log(x^2)", [r"x \ne 0"], []),
        (r"\log(ab) = \log a + \log b", ["ab > 0"], ["a > 0"]),
        (r"\frac{x^2 - 1}{x - 1} = x + 1", ["x > 0"], ["x > 1"]),
        (r"\sum_{i=1}^n \log x_i^2 = 2\sum_{i=1}^n \log x_i", [r"x_i \ne 0"], ["x_i > 0"]),
        (r"ax = b \Rightarrow x = \frac{b}{a}", [r"a \ge 0"], ["a > 0"]),
        (r"s = \frac{(n - p - 1) s}{n - p - 1}", ["p < n"], ["p + 1 < n"]),
    ],
)
def test_a_range_may_hold_a_point_where_one_side_exists(claim, wide, narrow):
    for given, expected in ((wide, True), (narrow, False)):
        read = t.unfold(prove(claim, given).claim)
        assert bool(beyond_range(read.statement, read.facts)) == expected


@pytest.mark.parametrize(
    ("claim", "given", "verdict"),
    [
        ("x^n = |x|^n", [], "refuted"),
        ("x^n = |x|^n", ["x > 0"], "proved"),
        ("x^{2n} = |x|^{2n}", [], "proved"),
        ("(1 - p)^k = |1 - p|^k", [], "refuted"),
        (r"\sqrt{x^{2a}} = x^a", [], "refuted"),
        ("(x^a)^b = x^{ab}", [], "proved"),
        (r"\frac{d}{dx} x^a = a x^{a-1}", [], "proved"),
        (r"\binom{2}{3} = 0", [], "proved"),
        (r"\binom{2}{3} = 1", [], "refuted"),
        (r"\binom{n}{k} + \binom{n}{k-1} = \binom{n+1}{k}", [], "proved"),
    ],
)
def test_exponents_may_be_integers_and_a_choice_may_be_impossible(claim, given, verdict):
    assert prove(claim, given).verdict == verdict
