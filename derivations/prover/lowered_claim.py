"""One claim's terms and facts in normal form, and the questions that can be put about them."""

from collections.abc import Sequence

from derivations import terms as t
from derivations.prover.algebra.arrays import at, dimensions
from derivations.prover.algebra.indices import bound_below
from derivations.prover.algebra.polynomials import Kind, Poly
from derivations.prover.algebra.quotients import base, cancelled, factor, numerator
from derivations.prover.algebra.ranges import written_out
from derivations.prover.algebra.signs import ANY, NONNEGATIVE, NONZERO, Signs, evidently_nonzero
from derivations.prover.algebra.workspace import Undefined, Workspace, set_aside
from derivations.prover.elimination import eliminated
from derivations.prover.facts import Fact, generalised
from derivations.prover.knowledge import Knowledge
from derivations.prover.lowering.blocks import partitions
from derivations.prover.lowering.entries import Entries
from derivations.prover.lowering.hypotheses import record_bounds, suppose
from derivations.prover.lowering.scopes import Scope
from derivations.prover.lowering.survey import Survey
from derivations.prover.reading_back import Reader
from derivations.prover.vanishing import vanishes
from derivations.terms.records import cached_property


class LoweredClaim:
    """It must be made and used inside `space.entered()`.

    The terms of the goal and of the facts are taken to exist. Any other term that is asked about
    must be shown to exist, or the answer is that nothing is known.
    """

    def __init__(
        self, space: Workspace, goal: t.Prop, facts: Sequence[t.Prop], survey: Survey, whole: bool
    ) -> None:
        self.space, self.goal, self.facts, self.claim = space, goal, facts, survey.claim
        self.lowering = lowering = Entries(survey, facts)
        for size in map(lowering.size, survey.compound):
            bound_below(size - 1)
            space.whole.update([size] if whole else [])
        for total, parts in (cut for block in survey.blocks for cut in partitions(block)):
            space.partitions.setdefault(lowering.size(total), tuple(map(lowering.size, parts)))
        # Bounds on integers steer the normal form. The other facts wait until they are needed.
        self._waiting = []
        self._conditional: set[Fact] = set()  # forms of facts that are right only under a condition
        for fact in facts:
            if t.free(fact) <= lowering.integers and not isinstance(fact, t.ForAll):
                suppose(lowering, fact, lowering.top)
                record_bounds(lowering.learned)
            else:
                self._waiting.append(fact)
        self.differences: list[Poly] = []
        if isinstance(goal, t.Relation):
            self.differences = lowering.differences(goal, lowering.top)
        elif isinstance(goal, t.Is):
            lowering.matrix(goal.term, lowering.top)

    @cached_property
    def given(self) -> Knowledge:
        """The facts, and what the existence of the claim's terms implies."""
        for fact in self._waiting:
            start, assumed = len(self.lowering.learned), len(self.space.required)
            suppose(self.lowering, fact, self.lowering.top)
            if len(self.space.required) > assumed:
                self._conditional.update(map(generalised, self.lowering.learned[start:]))
        bounds = [Fact(bound, NONNEGATIVE) for bound in self.space.bounds]
        return Knowledge([*map(generalised, dict.fromkeys(self.lowering.learned)), *bounds])

    @property
    def known(self) -> Knowledge:
        """That, and the conditions of the proof so far."""
        given, required = self.given, self._required()
        if required != self.__dict__.get("_assumed"):
            self._assumed = required
            self._known = given.assuming(*(generalised(Fact(poly, NONZERO)) for poly in required))
        return self._known

    def _required(self) -> list[Poly]:
        if not all(self.space.required):
            raise Undefined
        factors = (pair for poly in dict.fromkeys(self.space.required) for pair in factor(poly)[1])
        needed = dict.fromkeys(
            atom.args[0] if atom.kind in (Kind.SIGN, Kind.ROOT) else base(atom)
            for atom, exponent in factors
            if exponent > 0
        )
        return [poly for poly in needed if not evidently_nonzero(poly)]

    def method(self, poly: Poly) -> str | None:
        """How the form is shown to be zero, if it is."""
        return "normal form" if not numerator(poly) else vanishes(poly, self.known)

    def lower(self, term: t.Term) -> list[Poly] | None:
        """The entries of a term, if it is known to exist."""
        known, lowering = self.known, self.lowering
        scope, lowering.trusted = Scope(lowering.top, sealed=True), False
        try:
            with set_aside(lowering.learned) as facts, set_aside(self.space.required) as required:
                values = [lowering.entry(term, i, j, scope) for i, j in lowering.cells(term.shape)]
            needs = [*(Fact(poly, NONZERO) for poly in required), *facts]
            with set_aside(self.space.required) as more:
                exists = not any(known.settled_signs(fact.poly) & ~fact.signs for fact in needs)
        except (Undefined, t.Unsupported):
            exists = False
        finally:
            lowering.trusted = True
        return values if exists and not more else None

    def equal(self, left: t.Term, right: t.Term) -> bool:
        """Whether two terms exist and are equal wherever the claim's terms exist and facts hold."""
        values = self.lower(t.sub(left, right))
        return values is not None and all(map(self.method, values))

    def signs(self, term: t.Term) -> Signs:
        """The signs that the entries of a term can take, as a mask."""
        values = self.lower(term)
        signs = ANY if values is None else 0
        for value in values or ():
            signs |= self.known.settled_signs(value)
        return signs

    def reader(self) -> Reader:
        taken = {symbol.name for symbol in t.free(*self.claim)} | t.shape_letters(*self.claim)
        return Reader(taken, self.known.signs)

    def normal(self, term: t.Term) -> t.Term:
        """The term in normal form, with solved hypotheses put in."""
        matrix = self.lowering.matrix(term, self.lowering.top)
        form, _ = eliminated(self.known.settle(matrix.poly), self.known)
        (matrix,) = form.atoms
        if term.is_scalar:
            return self.reader().scalar(cancelled(matrix.args[0]))
        spans = [written_out(size) for size in dimensions(matrix)]
        if spans[0] and spans[1]:
            rows = [[cancelled(at(matrix, i, j)) for j in spans[1]] for i in spans[0]]
            return t.Block(tuple(tuple(map(self.reader().scalar, row)) for row in rows))
        return self.reader().matrix(matrix) if matrix.args[0] else t.zeros(term.shape)

    def conditions(self) -> list[Poly]:
        """The forms that the proof assumes not to be zero, though nothing says so."""
        if not self._required():
            return []
        # A form that rests on a condition, as that of any power xⁿ does, cannot discharge one.
        given = Knowledge(
            fact
            for fact in self.given.facts
            if fact not in self._conditional and not {Kind.EXP, Kind.LOG} <= fact.poly.uses
        )
        return [poly for poly in self._required() if not given.is_nonzero(given.settle(poly))]
