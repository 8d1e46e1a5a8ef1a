"""An identity gets a chain of named rules, and its false twin gets none."""

import pytest

from derivations import DerivationsError, derive

MEAN = r"\bar{x} = \frac{1}{n} \sum_{i=1}^n x_i"
MODEL = [
    r"\epsilon \sim \mathcal{N}(0, \sigma^2 I)",
    r"y = X\beta + \epsilon",
    r"\hat\beta = (X^T X)^{-1} X^T y",
]
BOUND = r"\mathbb{E}_{q(z)}[\log \frac{p(x, z)}{q(z)}]"

# The identity with the place of a slip, what belongs there, the slip, the givens, and some rules.
# fmt: off
CASES = {
    "squares": (r"\sum_{i=1}^n (x_i - \bar{x})^2 = \sum_{i=1}^n x_i^2 - # \bar{x}^2", "n", "",
                [MEAN], ["multiply out", "split the sum", "definition of x̄", "collect terms"]),
    "centring": (r"\sum_{i=1}^n (x_i - c)^2 = \sum_{i=1}^n (x_i - \bar{x})^2 # n (\bar{x} - c)^2",
                 "+", "-", [MEAN], ["add and subtract", "the cross term is zero"]),
    "bias": (r"\mathbb{E}[(T - c)^2] = \mathrm{Var}(T) # (\mathbb{E}[T] - c)^2", "+", "-",
             [r"T \sim p"], ["the cross term is zero", "definition of the variance"]),
    "sum": (r"\mathrm{Var}(X - Y) = \mathrm{Var}(X) + \mathrm{Var}(Y) # 2 \mathrm{Cov}(X, Y)", "-",
            "+", [], ["multiply out", "linearity of the expectation"]),
    "least squares": (r"\mathrm{Var}(\hat\beta) = \sigma^# (X^T X)^{-1}", "2", "4", MODEL,
                      ["variance of a linear map", "Var(ε) = σ² I", "cancel"]),
    "projection": ("H H = # H", "", "2", ["H = X (X^T X)^{-1} X^T"], ["definition of H", "cancel"]),
    "push-through": (r"(X^T X + c I)^{-1} X^T = X^T (X X^T # c I)^{-1}", "+", "-", ["c > 0"],
                     ["multiply out", "factor", "cancel"]),
    "shift": (r"\log \sum_{k=1}^K e^{a_k} = m + \log \sum_{k=1}^K e^{a_k # m}", "-", "+", [],
              ["laws of logarithms", "laws of exponents"]),
    "norm": (r"\|x - y\|^2 = \|x\|^2 # 2 x^T y + \|y\|^2", "-", "+", [], ["multiply out"]),
    "gradient": (r"\nabla_w \|Xw - y\|^2 = # X^T X w - 2 X^T y", "2", "", [], ["chain rule"]),
    "tanh": (r"\tanh a = 2 s(# a) - 1", "2", "", [r"s(a) = \frac{1}{1 + e^{-a}}"],
             ["definition of tanh", "common denominator"]),
    "evidence": (rf"\log p(x) = {BOUND} # \mathrm{{KL}}(q(z) \| p(z \mid x))", "+", "-", [],
                 ["product rule", "laws of logarithms", "by definition"]),
    "Jensen": (rf"\log p(x) # {BOUND}", r"\ge", r"\le", [], ["sum rule", "Jensen's inequality"]),
    "square": ("a^2 + b^2 # 2ab", r"\ge", r"\le", [], ["the sign of the last term"]),
}
# fmt: on


@pytest.mark.parametrize("name", CASES)
def test_named_rules_lead_from_left_to_right(name):
    identity, right, slip, given, rules = CASES[name]
    page = derive(identity.replace("#", right), given=given)
    assert page.as_expected
    used = [step.rule for step in page.steps]
    assert [rule for rule in dict.fromkeys(used) if rule in rules] == rules
    assert "algebra" not in used
    with pytest.raises(DerivationsError, match=r"does not hold|cannot be derived"):
        derive(identity.replace("#", slip), given=given)


@pytest.mark.parametrize("name", ["squares", "bias", "evidence"])
def test_the_page_checks_again(name, rechecked):
    identity, right, _, given, _ = CASES[name]
    assert rechecked(derive(identity.replace("#", right), given=given)) <= {"proved", "given"}


def test_a_step_that_no_rule_makes_names_the_given_that_it_needs():
    given = [r"A \text{ is diagonal}", r"B \text{ is diagonal}", r"c > 0"]
    (step,) = derive("c A B = c B A", given=given).steps
    assert step.rule == "A is diagonal, B is diagonal"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(a - b)^2 = a^2 + 2ab + b^2", r"This is proved: \(a - b\)\^2 = a\^2 - 2ab"),
        ("L = (w - 1)^2", "name its unknowns"),
        ("(w - 1)^2", "write one equation"),
        ("a = a = a", "write one equation"),
    ],
)
def test_errors_say_what_to_do(text, message):
    with pytest.raises(DerivationsError, match=message):
        derive(text)
