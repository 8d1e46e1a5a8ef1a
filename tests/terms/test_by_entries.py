import pytest

from derivations import terms as t
from derivations.terms import TWO, Claim, Var
from derivations.verdicts.decision import decide

y, z = (Var(name, ("n", 1)) for name in "yz")
G, S = (Var(name, ("n", "m")) for name in "GS")
A = t.Softmax(S)


def times(*factors):
    return t.Hadamard(factors)


def slope(vector):
    return t.Derivative(t.mul(t.Transpose(y), vector), z)


@pytest.mark.parametrize(
    ("left", "right", "wrong"),
    [
        (slope(t.call("relu", z)), times(y, t.call("step", z)), times(y, t.call("sign", z))),
        (slope(t.call("log", z)), t.call("quotient", y, z), t.call("quotient", z, y)),
        (slope(t.entry_power(z, TWO)), t.mul(TWO, times(y, z)), times(y, t.entry_power(z, TWO))),
        (
            slope(t.entry_call("f", z)),
            times(y, t.entry_call("f", z, primes=1)),
            times(y, t.entry_call("f", z)),
        ),
        (
            t.Derivative(t.Trace(t.mul(t.Transpose(G), A)), S),
            times(A, t.sub(G, t.mul(times(G, A), t.Filled(1, ("m", "m"))))),
            times(A, t.sub(G, t.mul(t.Filled(1, ("n", "n")), times(G, A)))),
        ),
    ],
)
def test_the_rules_of_backpropagation(left, right, wrong):
    assert decide(Claim(t.equation(left, right))).verdict == "proved"
    assert decide(Claim(t.equation(left, wrong))).verdict == "refuted"


@pytest.mark.parametrize(
    ("term", "latex"),
    [
        (t.call("step", z), r"\mathbf{1}[z > 0]"),
        (t.call("quotient", y, z), r"y \oslash z"),
        (t.entry_power(t.add(y, z), TWO), r"(y + z)^{\odot 2}"),
        (t.entry_call("f", t.add(y, z), primes=1), "f'(y + z)"),
        (A, r"\operatorname{softmax}(S)"),
    ],
)
def test_printing(term, latex):
    assert t.to_latex(term) == latex
