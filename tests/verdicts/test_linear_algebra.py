import re
import runpy
from pathlib import Path

import pytest

from derivations import prove
from derivations import terms as t
from derivations.latex.symbols.decompositions import NAMES
from derivations.prover import find_proof
from derivations.terms import ONE, TWO, ZERO, Claim, Var
from derivations.verdicts.decision import decide

HERE = Path(__file__).parent
HELPERS = runpy.run_path(str(HERE.parent / "prover" / "properties.py"))


TWINS = [HELPERS["lines"](HERE / name) for name in ("linear_algebra.txt", "misprints.txt")]


@pytest.mark.parametrize("line", [line for lines in TWINS for line in lines])
def test_an_identity_is_proved_and_its_twin_is_flagged(line):
    true, false = (HELPERS["typed"](re.sub("«(.*?)¦(.*?)»", side, line)) for side in (r"\1", r"\2"))
    assert prove(*true).verdict == "proved"
    assert prove(*false).verdict.is_alarm


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (r"d(xy) = x \, dy", "x is constant"),
        (r"\|A\|_2^2 = \operatorname{tr}(A^TA) ;; @A:n*m", "over all entries"),
        (r"(AB)^\dagger = B^\dagger A^\dagger ;; @A,B:n*n", "† is a transpose"),
        (r"(u \otimes v) w = u (v^T w) ;; @u,v,w:n", None),
    ],
)
def test_a_less_likely_meaning_spares_a_step_an_alarm(line, words):
    result = prove(*HELPERS["typed"](line))
    assert result.verdict == "conditional" if words else not result.verdict.is_alarm
    assert (words or "") in result.message


def test_a_proof_about_eigenvalues_says_that_they_are_real():
    line = r"\operatorname{tr}(A) = \sum_i \lambda_i ;; @A:n*n ;; \lambda_i = \operatorname{eig}(A)"
    assert prove(*HELPERS["typed"](line)).conditions == ("A has real eigenvalues",)
    assert prove(*HELPERS["typed"](line + " ;; A = A^T")).conditions == ()


i, n, m = map(Var, "inm")
x, y = Var("x"), Var("y")
x_i = Var("x", indices=(i,))
TOTAL = t.Sum(i, ONE, n, x_i)
STANDARD = t.ForAll(i, t.Normal(x_i, ZERO, ONE))


@pytest.mark.parametrize(
    ("term", "facts", "right", "wrong"),
    [
        (t.Pow(x, t.num(6)), [t.Normal(x, ZERO, ONE)], t.num(15), t.num(9)),
        (t.Pow(TOTAL, TWO), [STANDARD, t.Is(x_i, "independent")], n, t.Pow(n, TWO)),
    ],
)
def test_a_gaussian_has_all_its_moments(term, facts, right, wrong):
    verdicts = [
        decide(Claim(t.equation(t.Expect(term), value), tuple(facts))).verdict
        for value in (right, wrong)
    ]
    assert verdicts == ["proved", "refuted"]


@pytest.mark.parametrize(
    ("left", "right", "facts"),
    [
        (t.Expect(t.mul(x, y)), ZERO, [t.Normal(x, ZERO, ONE), t.Normal(y, ZERO, ONE)]),
        (t.Expect(t.Pow(TOTAL, TWO)), n, [STANDARD]),
        (t.Derivative(t.Expect(t.call("exp", x)), m), ZERO, [t.Normal(x, m, ONE)]),
        (t.Expect(y), x, [t.Normal(y, x, ONE), t.Is(x, "random")]),
    ],
)
def test_a_gaussian_law_says_no_more(left, right, facts):
    assert find_proof(t.equation(left, right), facts, t.Budget()) is None


@pytest.mark.parametrize("is_apart", [True, False])
def test_moments_of_two_gaussians_factor_only_if_one_is_apart(is_apart):
    facts = (t.Normal(x, ZERO, ONE, is_apart), t.Normal(y, ZERO, TWO))
    claim = Claim(t.equation(t.Expect(t.mul(x, x, y, y)), TWO), facts)
    assert (decide(claim).verdict == "proved") == is_apart


@pytest.mark.parametrize(
    ("words", "is_named"),
    [("its QR factorization", True), ("用SVD得", True), (r"\eqref{a}", False)],
)
def test_a_decomposition_is_named_by_whole_words(words, is_named):
    assert bool(re.search(NAMES, words, re.IGNORECASE)) == is_named
