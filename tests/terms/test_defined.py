import pytest

from derivations import terms as t
from derivations.refuter.rules import RULES
from derivations.terms import ONE, TWO, ZERO, Claim, Var
from derivations.terms.tree import shared
from derivations.verdicts.conditions import side_conditions
from derivations.verdicts.decision import decide

x, y = Var("x"), Var("y")


@shared
class Size(t.Defined, t.Term):
    """x itself, but only where it is positive."""

    arg: t.Term

    def expansion(self):
        return self.arg

    def domain(self):
        return (t.Relation(">", self.arg, ZERO),)

    def printed(self, printer):
        return printer.operator("size", self.arg)


def test_a_defined_node_needs_no_rule():
    claim = Claim(t.equation(Size(y), t.call("abs", y)), (), (t.Definition(y, t.add(x, ONE)),))
    assert decide(claim).verdict == "proved"
    assert side_conditions(claim) == (t.Relation(">", y, ZERO),)
    assert decide(Claim(t.equation(Size(x), t.mul(TWO, x)))).verdict == "refuted"
    assert t.to_latex(Size(x)) == r"\operatorname{size}(x)"


def test_a_defined_node_exists_only_in_its_domain():
    claim = Claim(t.equation(Size(x), x), (t.Relation("<", x, ZERO),))
    assert decide(claim).verdict != "proved"


def kinds(base):
    for kind in base.__subclasses__():
        if "_fill" in vars(kind):
            yield kind
        yield from kinds(kind)


@pytest.mark.parametrize("kind", dict.fromkeys(kinds(t.Term)), ids=lambda kind: kind.__name__)
def test_every_kind_of_term_has_a_meaning(kind):
    if issubclass(kind, t.Described):
        assert kind.printed is not t.Described.printed
    if issubclass(kind, t.Defined):
        assert kind.expansion is not t.Defined.expansion
    else:
        assert kind in RULES or kind in (t.Integral, t.Limit)
