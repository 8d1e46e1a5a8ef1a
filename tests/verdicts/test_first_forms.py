import subprocess
import sys

import pytest

from derivations import prove

QUOTIENT = r"\lim_{h \to 0} \frac{(x + h)^3 - x^3}{h}"


@pytest.mark.parametrize(
    ("left", "right", "wrong", "conditions"),
    [
        (r"\sum_{k=0}^\infty r^k", r"\frac{1}{1 - r}", r"\frac{1}{1 + r}", ("|r| < 1",)),
        (r"\sum_{k=1}^\infty r^k", r"\frac{r}{1 - r}", r"\frac{1}{1 - r}", ("|r| < 1",)),
        (QUOTIENT, "3x^2", "2x^2", ()),
    ],
)
def test_a_first_form_is_proved_and_its_twin_refuted(left, right, wrong, conditions):
    result = prove(f"{left} = {right}")
    assert (result.verdict, result.conditions) == ("proved", conditions)
    assert prove(f"{left} = {wrong}").verdict == "refuted"


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        (r"\lim_{h \to 0} \frac{(x + h)^2 - x}{h} = 2x", []),
        (r"\lim_{h \to 0} \frac{|h|}{h} = 0", []),
        (r"\sum_{k=0}^\infty r^k = \frac{1}{1 - r}", ["r > 2"]),
    ],
)
def test_what_diverges_is_not_proved(claim, given):
    assert prove(claim, given).verdict != "proved"


def test_a_difference_quotient_needs_no_sympy():
    script = f"import sys, derivations; derivations.prove({QUOTIENT + ' = 3x^2'!r})"
    script += "; print('sympy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
