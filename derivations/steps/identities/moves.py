"""What a move on one side of an identity is. None is trusted: the page proves each line."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from derivations import terms as t
from derivations.steps.calculus.algebra import Algebra
from derivations.steps.calculus.monomials import total
from derivations.steps.calculus.rewriting import Line, divides, has, length, replaced
from derivations.steps.identities.forms import Forms
from derivations.steps.sections.problem import Problem
from derivations.terms import Term

# What a rule is called when it is read from right to left.
BACKWARDS = {
    "multiply out": "factor",
    "split the sum": "join the sums",
    "join the sums": "split the sum",
    "move into the sum": "take out of the sum",
    "take out the common factor": "multiply out",
    "factor": "multiply out",
    "multiply and divide": "cancel",
    "collect terms": "add and subtract",
    "add and subtract": "collect terms",
    "cancel": "multiply and divide",
    "common denominator": "split the fraction",
    "write the norm as a product": "write the product as a norm",
}


class Move(NamedTuple):
    """The search prefers moves that `cost` little."""

    lines: list[Line]
    cost: float = 1


@dataclass(frozen=True)
class Side:
    """A line on the way from one side of an identity to the other, the `goal`."""

    term: Term
    goal: Term
    problem: Problem
    forms: Forms

    @property
    def algebra(self) -> Algebra:
        return self.problem.algebra

    def to(self, new: Term, rule: str, cost: float = 1) -> Move:
        """A line, and after it what then cancels, so that neither hides the other."""
        if new == self.term:
            return Move([])
        end = self.algebra.tidy(new)
        if length(end) >= length(new) - 2:
            return Move([Line(end, rule)], cost)
        parts = new.terms if isinstance(new, t.Add) else (new,)
        written = sum(len(self.algebra.monomials(part)) for part in parts)
        after = "cancel" if divides(new) or has(new, t.Inverse) else "simplify"
        after = "collect terms" if written > len(self.algebra.monomials(end)) else after
        return Move([Line(new, rule), Line(end, after)], cost)

    def by_terms(self, change: Callable[[Term], Term], rule: str) -> Move:
        """A change to each term by itself, so that like terms are collected on a later line."""
        monomials = self.algebra.monomials
        parts = [part for own in monomials(self.term) for part in monomials(change(own.term))]
        return self.to(total(parts, self.term.shape), rule)

    def within(self, part: Term, lines: Sequence[Line], cost: float = 1) -> Move:
        """Lines for one part, with the rest around each."""
        return Move([Line(replaced(self.term, {part: new}), rule) for new, rule in lines], cost)
