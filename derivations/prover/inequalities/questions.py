"""The two questions about a claim: whether a form is positive, and whether a matrix is definite."""

from collections.abc import Iterator
from itertools import chain

from derivations import terms as t
from derivations.prover.algebra.polynomials import Kind, Poly
from derivations.prover.algebra.signs import NEGATIVE, NULL, POSITIVE
from derivations.prover.facts import Fact
from derivations.prover.inequalities.goals import Goal
from derivations.prover.inequalities.named_inequalities import lemmas, scalar
from derivations.prover.inequalities.quadratic import less_squares, recentred, with_gram_factor
from derivations.prover.inequalities.rule_chains import MAX_DEPTH, RuleChains
from derivations.prover.inequalities.summands import member_bounds
from derivations.prover.knowledge import Knowledge
from derivations.prover.lowered_claim import LoweredClaim
from derivations.prover.matrices.product_rewriting import MatrixLaws
from derivations.terms.records import cached_property

DEFINITE = {"positive definite": True, "positive semidefinite": False}
SIDE_DEPTH = 2  # for what is only asked in passing


class Inequalities:
    """The questions of sign about one claim. `used` collects the rules that answered them."""

    def __init__(self, lowered: LoweredClaim) -> None:
        self.lowered, self.search = lowered, RuleChains(lowered.lowering.slope)
        self.used: list[str] = []
        self.stated = {
            fact.term: DEFINITE[fact.property]
            for prop in lowered.facts
            for fact in (prop.parts if isinstance(prop, t.And) else [prop])
            if isinstance(fact, t.Is) and fact.property in DEFINITE
        }
        self._definite: dict[tuple[t.Term, bool], bool] = {}

    @cached_property
    def known(self) -> Knowledge:
        known = self.lowered.known
        return known.assuming(*facts) if (facts := member_bounds(known)) else known

    def is_positive(
        self, poly: Poly, about: t.Node, strict: bool, *facts: Fact, depth: int = MAX_DEPTH
    ) -> bool:
        """Whether the form of the term or statement `about` is ≥ 0, or > 0 if `strict`."""
        known = self.known.assuming(*facts)
        known = known.assuming(*lemmas(about, self.lowered, self.stated, known))
        goals = (Goal(form, known, strict) for form in self._forms(poly, about, known))
        found = self.search.methods(goals, depth)
        self.used += found or []
        return found is not None

    def _forms(self, poly: Poly, about: t.Node, known: Knowledge) -> Iterator[Poly]:
        """Forms that are at most `poly`, for some value of their new symbols."""
        if not known.settled_signs(poly) & NEGATIVE or Kind.INVERSE not in poly.uses:
            yield poly
        if Kind.SUM not in poly.uses and Kind.INVERSE not in poly.uses:
            return
        lowered = self.lowered
        for form in chain(
            recentred(poly, about, lowered), [poly], less_squares(poly, about, lowered)
        ):
            form = [form, *MatrixLaws(form, known).rewritings()][-1]
            yield self._with_gram_factors(form, about)
            yield form

    def _with_gram_factors(self, poly: Poly, about: t.Node) -> Poly:
        """A semidefinite matrix is GGᵀ for some G, which turns its quadratic forms into squares."""
        inverses = [n for n in t.walk(about) if isinstance(n, t.Inverse) and not n.is_scalar]
        symbols = [matrix for matrix in self.stated if isinstance(matrix, t.Var)]
        for matrix in [
            *(n for n in inverses if self.is_definite(n.arg, False, SIDE_DEPTH)),
            *symbols,
        ]:
            poly = with_gram_factor(poly, matrix, self.lowered)
        return poly

    def is_definite(self, matrix: t.Term, strict: bool, depth: int = MAX_DEPTH) -> bool:
        """Whether a matrix exists and is symmetric and positive (semi)definite."""
        if self.stated.get(matrix, -1) >= strict:
            return True
        if (matrix, strict) not in self._definite:
            self._definite[matrix, strict] = False  # A circular argument shows nothing.
            square = matrix.shape[0] == matrix.shape[1] and self.lowered.lower(matrix) is not None
            self._definite[matrix, strict] = square and (
                self._by_structure(matrix, strict) or self._by_quadratic_form(matrix, strict, depth)
            )
        return self._definite[matrix, strict]

    def _is_invertible(self, matrix: t.Term) -> bool:
        return self.stated.get(matrix) or not self.lowered.signs(t.Det(matrix)) & NULL

    def _by_structure(self, matrix: t.Term, strict: bool) -> bool:
        """Sums, positive multiples and inverses stay definite, and BᵀAB if BᵀB is invertible."""

        def definite(part: t.Term, strict: bool = strict) -> bool:
            return self.is_definite(part, strict, SIDE_DEPTH)

        match matrix:
            case _ if matrix.is_scalar:
                return False
            case t.Identity():
                return True
            case t.Inverse(arg):
                return definite(arg, False)
            case t.Transpose(arg):
                return definite(arg)
            case t.Add(parts) if not any(isinstance(part, t.Neg) for part in parts):
                return all(definite(part, False) for part in parts) and any(map(definite, parts))
            case t.Div(top, bottom):
                return definite(bottom) and definite(top)
            case t.Mul(factors) if scalars := [f for f in factors if f.is_scalar]:
                return definite(t.mul(*scalars)) and definite(
                    t.mul(*(f for f in factors if not f.is_scalar))
                )
            case t.Mul((first, *middle, last)) if (
                t.Transpose(last) == first or t.Transpose(first) == last
            ):
                gram = t.mul(first, last)
                square = last.shape[0] == last.shape[1]
                full = (
                    not strict
                    or self._is_invertible(gram)
                    or (square and self._is_invertible(last))
                )
                return full and (not middle or definite(t.mul(*middle)))
        return False

    def _by_quadratic_form(self, matrix: t.Term, strict: bool, depth: int) -> bool:
        lowered = self.lowered
        if matrix.is_scalar:
            poly = scalar(matrix, lowered)
            return poly is not None and self.is_positive(poly, matrix, strict, depth=depth)
        if not lowered.equal(matrix, t.Transpose(matrix)):
            return False
        if strict and self._is_invertible(matrix):
            return self.is_definite(matrix, False, depth)
        v = t.fresh(t.Var("v", (matrix.shape[0], 1)), *lowered.claim)
        form = t.mul(t.Transpose(v), matrix, v)
        poly, length = scalar(form, lowered), scalar(t.mul(t.Transpose(v), v), lowered)
        if poly is None or length is None:
            return False
        if (
            strict
            and isinstance(matrix.shape[0], int)
            and matrix.shape[0] <= 3
            and self._by_minors(matrix, depth)
        ):
            return True
        if (
            not strict
            and Kind.INVERSE in poly.uses
            and lowered.equal(t.mul(matrix, matrix), matrix)
        ):
            self.used.append("a projection")
            return True
        return self.is_positive(poly, form, strict, *[Fact(length, POSITIVE)] * strict, depth=depth)

    def _by_minors(self, matrix: t.Term, depth: int) -> bool:
        """Sylvester's criterion."""
        places = [t.num(k + 1) for k in range(int(str(matrix.shape[0])))]
        rows = [[t.Part(matrix, i, j) for j in places] for i in places]
        corners = (
            t.Block(tuple(tuple(row[:k]) for row in rows[:k])) for k in range(1, len(rows) + 1)
        )
        return all(self.is_definite(t.Det(corner), True, depth) for corner in corners)
