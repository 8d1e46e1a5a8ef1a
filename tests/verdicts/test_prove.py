import json
import pickle
from pathlib import Path

import pytest
import sympy as sp

from derivations import prove

SQUARE = [r"A, B \in \mathbb{R}^{n \times n}", r"x \in \mathbb{R}^n"]
DESIGN = [r"X \in \mathbb{R}^{n \times d}", r"y \in \mathbb{R}^n", r"w \in \mathbb{R}^d"]

# Model-labelled claims from statistics and machine learning, each beside a false twin.
PAIRS = [
    json.loads(line)
    for line in Path(__file__).with_name("claims.jsonl").read_text("utf-8").splitlines()
]


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: pair["topic"])
def test_a_true_claim_is_proved_and_its_twin_is_flagged(pair):
    assert prove(pair["true"], pair["given"]).verdict == "proved"
    assert prove(pair["false"], pair["given"]).verdict.is_alarm


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        (r"\frac{2}{3} = 0.667", "proved"),
        (r"\frac{2}{3} = 0.666", "proved"),
        (r"\frac{2}{3} = 0.668", "refuted"),
        (r"\frac{2}{3} = 0.6670", "refuted"),
        (r"-\frac{2}{3} = -0.67", "proved"),
        (r"-\frac{2}{3} = -0.65", "refuted"),
        (r"0.667 = \frac{2}{3}", "proved"),
        (r"0.1 + 0.2 = 0.2", "refuted"),
        (r"\frac{1}{11} = 0.0", "refuted"),
        (r"\frac{1}{21} = 0.0", "proved"),
        (r"0.25 + 0.14 = 0.3", "refuted"),
        (r"0.1 + 0.2 = 0.31", "refuted"),
        (r"\frac{1}{3} = 0.334", "refuted"),
        (r"\frac{2}{3} = 0.666", "proved"),
        (r"\sqrt{2} = 1.415", "proved"),
        (r"2 + 2 \approx 5", "refuted"),
        (r"\frac{1}{10} = 0.0", "refuted"),
        (r"\frac{5!}{7} = 17.14285714285716", "tested"),
        (r"\frac{7}{2} = 3", "refuted"),
        (r"0.1 + 0.2 = 0.30000000000000004", "proved"),
        (r"0.1 + 0.2 = 0.30000000000000009", "tested"),
        (r"1.41421356^2 = 1.9999999933878736", "refuted"),
        (r"e^{-10} = 4.54 \times 10^{-5}", "proved"),
        (r"e^{-10} = 4.54 \times 10^{-6}", "refuted"),
        (r"\pi \approx 3.15", "proved"),
        (r"\pi \approx 3.16", "refuted"),
        (r"2^{10} \approx 1000", "proved"),
        (r"3 \approx 100", "refuted"),
        (r"\sin x \approx x", "unchecked"),
        (r"\frac{x}{3} + \frac{1}{3} = 0.333 x + 0.333", "tested"),
        (r"\frac{x}{3} + \frac{1}{3} = 0.353 x + 0.333", "refuted"),
    ],
)
def test_printed_decimals(claim, verdict):
    assert prove(claim).verdict == verdict


@pytest.mark.parametrize(
    ("claim", "given", "conditions"),
    [
        (r"\frac{a}{a} = 1", [], ("a ≠ 0",)),
        (r"\frac{a}{a} = 1", ["a > 0"], ()),
        (r"\log(ab) = \log a + \log b", [], ("a > 0", "b > 0")),
        (r"\frac{1}{n} \sum_{i=1}^n c = c", [], ()),
        (r"X^T X w = X^T y \Rightarrow w = (X^T X)^{-1} X^T y", DESIGN, ("Xᵀ X is invertible",)),
    ],
)
def test_a_proof_lists_its_conditions(claim, given, conditions):
    result = prove(claim, given)
    assert (result.verdict, result.conditions) == ("proved", conditions)


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (r"\frac{x - x}{x - x} = 1", []),
        (r"(w w^T)^{-1} w w^T = I", DESIGN),
        (r"X (X^T X)^{-1} X^T = X X^T (X X^T)^{-1}", DESIGN),
        (r"x = x + 1", ["x > 1", "x < 0"]),
    ],
)
def test_a_vacuous_claim_is_not_proved(claim, given):
    assert prove(claim, given).verdict in ("ill-formed", "unchecked")


@pytest.mark.parametrize(
    ("claim", "given", "fix"),
    [
        (r"\frac{d}{dx} \cos x = \sin x", [], r"\frac{d}{dx} \cos x = -\sin x"),
        ("(AB)^T = A^T B^T", SQUARE, "(AB)^T = B^T A^T"),
        (r"-\ln(0.35) = 0.456", [], r"-\ln(0.35) = 1.050"),
        ("(1, 2) - (3, 1) = (2, 1)", [], "(1, 2) - (3, 1) = (-2, 1)"),
        (r"\ln x \ge x - 1", [], r"\ln x \le x - 1"),
        (r"\nabla_w \|Xw\|^2 = 2 X X w", DESIGN, r"\nabla_w \|Xw\|^2 = 2 X^T X w"),
    ],
)
def test_a_slip_gets_a_proved_fix(claim, given, fix):
    suggestion = prove(claim, given).suggestion
    assert suggestion.replace(" ", "") == fix.replace(" ", "")
    assert prove(suggestion, given).verdict == "proved"


@pytest.mark.parametrize(
    ("claim", "given", "assumption"),
    [
        (r"\nabla_x x^T A x = 2 A x", SQUARE, "A is symmetric"),
        (r"\sqrt{a^2} = a", [], "a is positive"),
        (r"ab = ac \Rightarrow b = c", [], "a is not zero"),
        (r"\sum_{i=1}^n p_i c = c", [], "Σᵢ₌₁ⁿ pᵢ = 1"),
        (r"\sum_{i=1}^n p_j T_{ji} = p_j", [], "Σᵢ₌₁ⁿ Tⱼᵢ = 1"),
        (r"a + 1 = a", [], None),
    ],
)
def test_a_refutation_names_the_assumption_that_would_save_it(claim, given, assumption):
    result = prove(claim, given)
    assert (result.verdict, result.assumption) == ("refuted", assumption)


def test_unreadable_latex_gets_a_caret():
    result = prove(r"\frac{a}{ = b")
    assert (result.verdict, result.is_unreadable) == ("unchecked", True)
    assert "^" in result.message


def test_an_explanation_shows_what_was_substituted():
    lines = prove("u^2 = a^2 + 2a + 1", ["u = a + 1"]).explanation
    assert lines[0] == "substitute u = a + 1"
    assert lines[-1].startswith("both sides come to")


def test_sympy_objects():
    x, (i, n) = sp.IndexedBase("x"), sp.symbols("i n", integer=True)
    mean = sp.Symbol("m")
    given = [sp.Eq(mean, sp.Sum(x[i], (i, 1, n)) / n)]
    assert (
        prove(sp.Eq(sp.Sum(x[i] - mean, (i, 1, n)), 0, evaluate=False), given).verdict == "proved"
    )
    assert (
        prove(sp.Eq(sp.Sum(x[i] + mean, (i, 1, n)), 0, evaluate=False), given).verdict == "refuted"
    )


def test_a_second_or_circular_definition_in_sympy_is_an_equation():
    x, y = sp.symbols("x y")
    twice, circular = [sp.Eq(y, 2 * x), sp.Eq(y, 3)], [sp.Eq(x, 2 * y), sp.Eq(y, x - 1)]
    assert [prove(sp.Eq(2 * x, k), twice).verdict for k in (3, 4)] == ["proved", "refuted"]
    assert [prove(sp.Eq(y, k), circular).verdict for k in (1, 2)] == ["proved", "refuted"]


def test_a_result_can_be_sent_to_another_process():
    assert pickle.loads(pickle.dumps(prove("a + a = 3a"))).suggestion


@pytest.mark.parametrize(
    ("claim", "empty"),
    [(r"\sqrt{x^2} = x", r"\sqrt{-x^2} = x"), (r"ab = ac \Rightarrow b = c", r"b = b")],
)
def test_a_fix_that_says_nothing_is_not_offered(claim, empty):
    assert empty not in (prove(claim).suggestion or "")


@pytest.mark.parametrize(("last", "verdict"), [("m", "proved"), ("a", "refuted")])
def test_five_independent_sizes_are_affordable(last, verdict):
    sums = r"\sum_{i=1}^a \sum_{j=1}^b \sum_{k=1}^c \sum_{l=1}^d \sum_{h=1}^m "
    product = "x_{ij} y_{kl} z_{hi}"
    claim = rf"{sums} ({product} + 1)^2 = {sums} {product} ({product} + 2) + a b c d {last}"
    assert prove(claim).verdict == verdict
