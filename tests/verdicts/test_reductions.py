"""Claims about probabilities, optima and bounds, as users type them."""

from pathlib import Path

import pytest

from derivations import prove

ALARMS = {"refuted", "ill-formed"}
NEITHER = {"conditional", "tested", "unchecked"}
VERDICTS = {
    "T": {"proved"},
    "F": {"refuted"},
    "C": {"conditional"},
    "N": ALARMS | NEITHER,
    "Q": {"proved"} | NEITHER,
    "U": NEITHER,
}
FILES = "reductions.txt", "distributions.txt"
LINES = [line for name in FILES for line in (Path(__file__).parent / name).read_text().splitlines()]


@pytest.mark.parametrize("line", [line for line in LINES if line and line[0] != "#"])
def test_a_claim_gets_its_verdict(line):
    claim, *given = line[2:].split(" ;; ")
    assert prove(claim, given).verdict.value in VERDICTS[line[0]]


def test_a_counterexample_is_a_table_in_the_authors_notation():
    shown = prove(r"p(x | y) = p(y | x)").counterexample.data()["values"]
    assert list(shown) == ["the table of p(x, y)", "p(x | y)", "p(y | x)"]
    assert shown["p(x | y)"] != shown["p(y | x)"]


def test_a_table_weeds_out_the_edits_that_fail_on_it():
    wrong = prove(r"p(x | y) = \frac{p(y | x) p(y)}{p(x)}")
    assert wrong.counterexample.can_weed(wrong.claim.statement)
    right, other = (
        prove(rf"p(x | y) = \frac{{p(y | x) p(x)}}{{{below}}}").claim.statement
        for below in ("p(y)", "p(x, y)")
    )
    assert wrong.counterexample.refutes(other)
    assert not wrong.counterexample.refutes(right)


def test_the_independence_that_a_step_needs_is_named():
    result = prove(r"p(x, y, z) = p(x) p(y | x) p(z | y)")
    assert result.assumption == "z is independent of x given y"
    assert prove(r"p(x | y) = p(y | x) p(x) p(y)").assumption is None


@pytest.mark.parametrize(
    ("claim", "assumption"),
    [
        ("P(A, B | C) = P(A | C) P(B | C)", "B is independent of A given C"),
        (r"P(A \cup B) = P(A) + P(B)", "A and B are disjoint"),
        ("E[X^2 Y^2] = E[X^2] E[Y^2]", "X is independent of Y"),
        (r"Var(\sum_{i=1}^n X_i) = \sum_{i=1}^n Var(X_i)", "the Xᵢ are independent"),
        (r"Var(\sum_{i=1}^n X_i) = n \sum_{i=1}^n Var(X_i)", None),
        (r"P(A \cup B) = P(A) - P(B)", None),
        ("Var(X) + Var(Y) + 2 Cov(X, Y) = Var(X) + Var(Y)", "X and Y are uncorrelated"),
        ("Var(X + Y) = Var(X) + Var(Y) + Cov(X, Y)", None),
        (r"P(A \cup B) = P(A) + P(B) - 2 P(A \cap B)", None),
        (r"Var(\sum_i X_i) = \sum_i Var(X_i) + 3 \sum_{i \ne j} Cov(X_i, X_j)", None),
    ],
)
def test_what_events_and_means_leave_unsaid_is_named(claim, assumption):
    assert prove(claim).assumption == assumption


def test_a_proof_lists_what_it_rests_on():
    result = prove(r"\int \nabla_\theta p(x | \theta) dx = 0")
    assert result.conditions == (
        "every probability is positive",
        "sums and integrals converge absolutely",
        "derivatives pass under sums and integrals",
    )


def test_a_limit_lists_the_value_at_which_it_is_wrong():
    assert prove(r"\lim_{n \to \infty} \frac{n x}{1 + n x} = 1").conditions == ("x ≠ 0",)


def test_an_integral_lists_that_no_pole_lies_inside():
    assert "a b > 0" in prove(r"\int_a^b \frac{1}{x^2} dx = \frac{1}{a} - \frac{1}{b}").conditions
