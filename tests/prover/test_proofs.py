import gc
import os
import runpy
import subprocess
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest

from derivations import terms as t
from derivations.prover import find_proof
from derivations.refuter import Effort, search

PROPERTIES = runpy.run_path(str(Path(__file__).with_name("properties.py")))
lines, claim_of = PROPERTIES["lines"], PROPERTIES["claim_of"]


def proof_of(line, budget=None):
    claim = claim_of(line)
    return find_proof(claim.statement, claim.facts, budget or t.Budget())


def twin(statement):
    """The claim with 1 added to each entry of its last right side."""
    match statement:
        case t.Implies(premise, conclusion) | t.Iff(premise, conclusion):
            return t.Implies(premise, twin(conclusion))
        case t.ForAll(index, body):
            return t.ForAll(index, twin(body))
    ones = t.ONE if statement.right.is_scalar else t.Filled(1, statement.right.shape)
    return t.equation(statement.left, t.add(statement.right, ones))


@pytest.mark.parametrize("line", lines("identities.txt"))
def test_an_identity_is_proved_and_its_twin_is_not(line):
    claim = claim_of(line)
    assert find_proof(claim.statement, claim.facts, t.Budget())
    with suppress(t.OutOfBudget):
        assert find_proof(twin(claim.statement), claim.facts, t.Budget(50_000)) is None


@pytest.mark.parametrize("line", lines("traps.txt"))
def test_a_trap_is_not_proved(line):
    assert t.Budget().within(300_000, partial(proof_of, line)) is None


@pytest.mark.parametrize("size", ["n", "k"])
def test_what_holds_of_a_matrix_need_not_hold_of_its_corner(size):
    a, u, i, j = t.Var("A", ("n", "n")), t.Var("u", ("n", 1)), t.Var("i"), t.Var("j")

    def corner(matrix):
        return t.Stack(i, size, t.Transpose(t.Stack(j, size, t.Part(matrix, i, j))))

    fits = t.Relation("<=", t.Var(size), t.Var("n"))
    mention = t.mul(t.ZERO, t.Trace(t.Inverse(t.Inverse(corner(a)))))
    for statement, *facts in [
        [t.equation(t.Inverse(corner(t.Inverse(a))), corner(a))],
        [t.equation(t.mul(t.Det(corner(t.Inverse(a))), t.Det(a)), t.ONE)],
        [
            t.Relation(">=", t.add(t.mul(t.Transpose(u), a, u), mention), t.ZERO),
            t.Is(corner(a), "positive definite"),
        ],
    ]:
        assert bool(find_proof(statement, [fits, *facts], t.Budget())) == (size == "n")


@pytest.mark.parametrize(
    ("line", "conditions"),
    [
        (r"\frac{a}{a} = 1", []),
        (r"\log(ab) = \log a + \log b", []),
        (r"\nabla_w \|Xw\|^2 = 2X^TXw ;; @X:n*d ;; @w:d", []),
        (r"u \cdot u^{n-1} = u^n ;; n \in \mathbb{N}", []),
        (r"\frac{d}{dx} |x| = \operatorname{sign}(x)", ["x ≠ 0"]),
        (r"\frac{d}{dx} |x| = \operatorname{sign}(x) ;; x < 0", []),
        (r"\frac{d}{dx} x^a = a x^{a-1}", ["x > 0"]),
        (r"\nabla_x \|x\|_1 = \operatorname{sign}(x) ;; @x:n", ["xᵢ ≠ 0"]),
        (r"X^T \nabla_X \det X = \det(X) I ;; @X:n*n", ["X is invertible"]),
    ],
)
def test_a_proof_lists_what_it_assumes_beyond_existence(line, conditions):
    assert [t.to_text(condition) for condition in proof_of(line).conditions] == conditions


@pytest.mark.parametrize(
    "line",
    [
        r"\frac{x}{x - x} = 1",
        r"\log(0) = \log(0)",
        r"\begin{bmatrix} 1 & 2 \\ 2 & 4 \end{bmatrix}^{-1} x = x ;; @x:2",
        r"\frac{d}{dx} |x| = 5 ;; x^3 = 0",
        r"a = b ;; x + 1 = 0 ;; x + 2 = 0",
    ],
)
def test_nothing_is_proved_of_an_evidently_empty_domain(line):
    assert proof_of(line) is None


@pytest.mark.parametrize(
    "line",
    [
        r"C C^{-1} x = x ;; @x:n ;; C = I_n - \frac{1}{n}\mathbf{1}\mathbf{1}^T",
        r"(ww^T)^{-1}ww^T = I ;; @w:n",
        r"X(X^TX)^{-1}X^T = XX^T(XX^T)^{-1} ;; @X:n*d",
    ],
)
def test_a_vacuous_proof_is_exposed_by_its_missing_witness(line):
    claim = claim_of(line)
    found = search(claim.statement, claim.facts)
    assert not found.witnessed or found.degenerate


@pytest.mark.parametrize(
    ("line", "form"),
    [
        (r"(a + b)^2 - b^2 = a(a + 2b)", "a² + 2 a b"),
        (r"\nabla_w \|Xw - y\|^2 = 2X^T(Xw - y) ;; @X:n*d ;; @w:d ;; @y:n", "2 Xᵀ X w - 2 Xᵀ y"),
        (r"\sum_{i=1}^n (x_i - c) = \sum_{j=1}^n x_j - nc", "Σᵢ₌₁ⁿ xᵢ - n c"),
    ],
)
def test_the_common_form_is_in_ordinary_notation(line, form):
    assert t.to_text(proof_of(line).common_form()) == form


@pytest.mark.parametrize(
    "line",
    [
        r"(a + b + c + d)^{500} = 1",
        r"2^{2^{40}} = 3",
        r"\sqrt{2}^{10^{12}} = 3",
        r"e^{10^{15} \log 3} = 3",
        r"(10^9)! = 1",
        r"\sum_{i=1}^n \left(\sum_{j=1}^n a_{ij}\right)^{14} = 0",
        r"\det(A) = \det(A + I) ;; @A:40*40",
    ],
)
def test_work_is_bounded(line):
    with pytest.raises(t.OutOfBudget):
        proof_of(line, t.Budget(100_000))


def test_work_is_the_same_in_every_process_and_needs_no_sympy():
    script = f"""
import runpy, sys
from derivations.prover import find_proof
from derivations.terms import Budget
helpers = runpy.run_path({PROPERTIES["__file__"]!r})
for claim in map(helpers["claim_of"], helpers["lines"]("identities.txt")[::11]):
    budget = Budget()
    print(find_proof(claim.statement, claim.facts, budget), budget.left)
assert "sympy" not in sys.modules
"""
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert len(outputs) == 1


def test_the_engines_leave_no_cyclic_garbage():
    i, n = t.Var("i"), t.Var("n")
    x = t.Var("x", indices=(i,))
    total = t.Sum(i, t.ONE, n, x)
    claim = t.equation(t.Sum(i, t.ONE, n, t.Div(x, total)), t.ONE)
    facts = [t.ForAll(i, t.Relation(">", x, t.ZERO))]
    gc.collect()
    gc.disable()
    try:
        for _ in range(20):
            assert find_proof(claim, facts, t.Budget())
            assert search(claim, facts, effort=Effort.QUICK).witnessed
        assert gc.collect() < 200
    finally:
        gc.enable()


def test_a_linear_system_is_solved_without_multiplying_out():
    m, w, b = t.Var("M", ("n", "n")), t.Var("w", ("n", 1)), t.Var("b", ("n", 1))
    goal = t.equation(w, t.mul(t.Inverse(m), b))
    assert find_proof(goal, [t.equation(b, t.mul(m, w))], t.Budget(0))
