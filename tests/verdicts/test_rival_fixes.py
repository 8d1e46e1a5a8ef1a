from derivations.latex import read_claim, slips
from derivations.verdicts import find_fix


def fix_of(text):
    span = text.index("=") + 1, len(text)
    return find_fix(text, *span, lambda edited: read_claim(edited, []), slips(text, *span))


def test_the_only_likely_fix_has_no_rival():
    fix = fix_of("(a - b)^2 = a^2 + 2ab + b^2")
    assert (fix.text, fix.has_rival) == ("a^2 - 2ab + b^2", False)


def test_two_fixes_that_are_as_likely_are_rivals():
    fix = fix_of("a d - a c - b d + b c = (b - a)(d - c)")
    assert fix.text in ("(a - b)(d - c)", "(b - a)(c - d)", "-(b - a)(d - c)")
    assert fix.has_rival


def test_a_much_less_likely_fix_is_no_rival():
    fix = fix_of("x - (y - z) = x - y - z")
    assert (fix.text, fix.has_rival) == ("x - y + z", False)
