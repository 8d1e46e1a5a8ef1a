"""What the rules for inequalities work on, and the ways in which they take a form apart."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeAlias

from derivations.prover.algebra.functions import entry
from derivations.prover.algebra.polynomials import (
    Poly,
    Variable,
)
from derivations.prover.algebra.signs import NEGATIVE, NULL, POSITIVE, Signs
from derivations.prover.facts import Fact
from derivations.prover.knowledge import Knowledge
from derivations.terms import Symbol


class Goal(NamedTuple):
    """`poly` ≥ 0, or > 0 if `strict`, wherever the `known` facts hold."""

    poly: Poly
    known: Knowledge
    strict: bool = False

    def to(self, poly: Poly) -> "Goal":
        return self._replace(poly=poly)

    def weak(self, poly: Poly) -> "Goal":
        return Goal(poly, self.known)

    def assuming(self, poly: Poly, signs: Signs) -> "Goal":
        return self._replace(known=self.known.assuming(Fact(poly, signs)))

    def signs(self, poly: Poly) -> Signs:
        return self.known.settled_signs(poly)


# A rule yields ways to reach its goal: each is a list of goals that together imply it.
Ways: TypeAlias = Iterator[list[Goal]]
Rule: TypeAlias = Callable[[Goal], Iterable[list[Goal]]]


def inequalities(goal: Goal) -> Iterator[tuple[Poly, bool]]:
    """The forms that facts about the goal show to be ≥ 0, and whether they are > 0."""
    for fact in goal.known.about(goal.poly):
        if not fact.signs & NEGATIVE:
            yield fact.poly, not fact.signs & NULL
        if not fact.signs & POSITIVE:
            yield -fact.poly, not fact.signs & NULL


def unknown(name: str, integer: bool = False) -> Callable[..., Poly]:
    """The entries of a new symbol."""
    variable = Variable(Symbol(name), integer).copied()
    return lambda *places: entry(variable, *places)
