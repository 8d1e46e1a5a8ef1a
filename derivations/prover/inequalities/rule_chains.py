"""The search for a chain of rules that settles a sign, shortest chain first."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import tee

from derivations.prover.algebra.polynomials import Kind, Poly
from derivations.prover.algebra.signs import NEGATIVE, NULL, POSITIVE
from derivations.prover.algebra.tables import spend
from derivations.prover.algebra.workspace import Undefined, set_aside, workspace
from derivations.prover.elimination import eliminated
from derivations.prover.inequalities import analytic, polynomial, summands
from derivations.prover.inequalities.goals import Goal, Rule
from derivations.prover.scalar_equations import follows
from derivations.terms import Unsupported

MAX_DEPTH = 6


class RuleChains:
    """Each rule has a name for the proof, and a cost against the depth of the search."""

    def __init__(self, slope: Callable[[str, Poly], Poly]) -> None:
        self.rules: list[tuple[str, int, Rule]] = [
            ("cases", 0, polynomial.by_cases),
            ("signs", 0, polynomial.without_evident_factors),
            ("signs of factors", 1, polynomial.by_factors),
            ("powers of both sides", 1, polynomial.by_powers),
            ("completing the square", 1, polynomial.by_discriminant),
            ("real roots", 1, polynomial.by_real_roots),
            ("term by term", 1, summands.term_by_term),
            ("Lagrange's identity", 1, summands.pair_by_pair),
            ("one term of a sum", 1, summands.by_one_member),
            ("log x ≤ x − 1", 1, analytic.by_tangents),
            ("log x ≤ x − 1 in each term", 1, summands.by_tangents_under_a_sum),
            ("logarithms of both sides", 1, analytic.by_logarithms),
            ("bounds", 1, polynomial.by_bounds),
            ("hypotheses", 2, polynomial.by_a_fact),
            ("cases", 1, polynomial.by_zero),
            ("ordering", 1, polynomial.by_order),
            ("induction", 2, analytic.by_steps),
            ("the mean value theorem", 2, analytic.MeanValues(slope)),
        ]
        self._settled: dict[Goal, Goal | bool] = {}
        self._ways: dict[tuple[Goal, int], list[list[Goal]]] = {}
        self._proved: dict[Goal, list[str]] = {}
        self._failed: dict[Goal, int] = {}

    def methods(self, goals: Iterable[Goal], most: int = MAX_DEPTH) -> list[str] | None:
        """The rules that prove one of the goals."""
        for depth, again in enumerate(tee(goals, most), start=1):
            for goal in again:
                if (found := self._prove(goal, depth)) is not None:
                    return found
        return None

    def _prove(self, goal: Goal, depth: int) -> list[str] | None:
        spend(5)
        if goal not in self._settled:
            self._settled[goal] = _settled(goal)
        settled = self._settled[goal]
        if isinstance(settled, bool):
            return [] if settled else None
        if settled in self._proved or self._failed.get(settled, -1) >= depth:
            return self._proved.get(settled)
        self._failed[settled] = depth
        for number, (name, cost, rule) in enumerate(self.rules):
            for goals in self._expanded(settled, number, rule) if cost <= depth else ():
                if (found := self._all(goals, depth - cost)) is not None:
                    self._proved[settled] = [name, *found]
                    return self._proved[settled]
                if rule is polynomial.by_cases:  # Nothing is lost by it.
                    return None
        return None

    def _all(self, goals: list[Goal], depth: int) -> list[str] | None:
        names: list[str] = []
        for goal in goals:
            if (found := self._prove(goal, depth)) is None:
                return None
            names += found
        return names

    def _expanded(self, goal: Goal, number: int, rule: Rule) -> list[list[Goal]]:
        if (goal, number) not in self._ways:
            ways = self._ways[goal, number] = []
            with set_aside(workspace().required) as conditions, suppress(Undefined, Unsupported):
                ways.extend(rule(goal))
            if conditions:  # A rule may not add a condition to the proof.
                ways.clear()
        return self._ways[goal, number]


def _settled(goal: Goal) -> Goal | bool:
    """The goal in simpler form, or the answer if that is evident."""
    known = goal.known
    try:
        poly = known.settle(goal.poly)
        signs = known.signs(poly)
        if not signs & NEGATIVE and not (goal.strict and signs & NULL):
            return True
        if known.is_contradictory():
            return True
        if any(fact.signs == NULL for fact in known.facts):
            simpler, rest = eliminated(poly, known)
            if simpler != poly:
                return _settled(Goal(simpler, rest, goal.strict))
        if not goal.strict and follows(poly, known):
            return True
    except (Undefined, Unsupported):
        return False
    hopeless = not signs & POSITIVE and (Kind.SIGN not in poly.uses or poly.value is not None)
    return False if hopeless else goal.to(poly)
