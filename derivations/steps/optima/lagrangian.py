"""A problem's constraints with their multipliers, and the Lagrangian that they make."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from derivations import terms as t
from derivations.steps.calculus.entrywise import lifted
from derivations.steps.calculus.rewriting import rewritten
from derivations.steps.calculus.transposing import inner_product
from derivations.steps.sections.givens import bare
from derivations.steps.sections.problem import Problem
from derivations.steps.sections.unknowns import apart
from derivations.terms import Prop, Term, Var

_TURNED: dict[str, t.Sign] = {"=": "=", "<=": ">=", ">=": "<="}
_LETTERS = r"\lambda", r"\mu", r"\nu", r"\alpha", r"\beta", r"\gamma", r"\kappa"


@dataclass(frozen=True)
class Constraint:
    """A `relation` with unknowns on its left. It holds for all indices of its `multiplier`."""

    relation: t.Relation
    multiplier: Var

    @property
    def is_equation(self) -> bool:
        return self.relation.sign == "="

    @property
    def gap(self) -> Term:
        left, right = self.relation.left, self.relation.right
        return left if right == t.zeros(right.shape) else t.sub(left, right)

    @property
    def slackness(self) -> t.Relation:
        """That the multiplier is zero unless the constraint holds with equality."""
        pair = self.multiplier, self.gap
        product = t.mul(*pair) if self.gap.is_scalar else t.Hadamard(pair)
        return t.equation(product, t.zeros(product.shape))

    @property
    def sign(self) -> t.Relation:
        return t.Relation(">=", self.multiplier, t.zeros(self.multiplier.shape))


@dataclass(frozen=True)
class Lagrangian:
    original: Problem

    @cached_property
    def constraints(self) -> list[Constraint]:
        found: list[Constraint] = []
        for fact in self.original.constraints:
            relation, indices = self._plain(fact)
            # The multipliers of a constraint on each sample are α in every book.
            letters = (r"\alpha", *_LETTERS) if indices and relation.sign != "=" else _LETTERS
            name = self.original.unused(letters, *(other.multiplier for other in found))
            found.append(Constraint(relation, Var(name, relation.left.shape, indices)))
        return found

    @cached_property
    def problem(self) -> Problem:
        """The Lagrangian as a loss without constraints."""
        original, parts = self.original, []
        for constraint in self.constraints:
            product = inner_product(constraint.multiplier, constraint.gap)
            product = original.ranges.summed(product, constraint.multiplier.indices)
            parts.append(product if self.is_added(constraint) else t.Neg(product))
        used = {n.name for n in t.walk(original.name, original.loss) if isinstance(n, Var)}
        name = original.unused([r"\Lambda", "F"]) if r"\mathcal{L}" in used else r"\mathcal{L}"
        own = original.loss.terms if isinstance(original.loss, t.Add) else [original.loss]
        return apart(replace(original, name=Var(name), loss=t.add(*own, *parts), constraints=()))

    def is_added(self, constraint: Constraint) -> bool:
        """The sign in the Lagrangian that makes the multiplier of an inequality non-negative."""
        return (
            not constraint.is_equation
            and (constraint.relation.sign == "<=") != self.original.maximize
        )

    def _plain(self, fact: Prop) -> tuple[t.Relation, tuple[Term, ...]]:
        """In whole vectors if it can be, and without the root of a norm."""
        relation, problem = bare(fact), self.original
        indices = tuple(node.index for node in t.walk(fact) if isinstance(node, t.ForAll))
        if not problem.rules.varies(relation.left):
            relation = t.Relation(_TURNED[relation.sign], relation.right, relation.left)
        relation = rewritten(relation, problem.rules.in_vectors)
        match relation:
            case t.Relation(_, t.Norm(_, "" | "2" | "F") as norm, size) if problem.is_positive(
                size
            ):
                squared = problem.algebra.tidy(t.Pow(size, t.TWO))
                relation = replace(relation, left=t.Pow(norm, t.TWO), right=squared)
        for part in t.walk(relation):
            if (
                isinstance(part, t.Part)
                and part.row in indices
                and part.column
                and problem.rules.varies(part)
            ):
                with suppress(t.Unsupported):
                    shape, place = part.arg.shape, (part.row, part.column)
                    whole = t.Relation(
                        relation.sign,
                        *(lifted(side, shape, place) for side in (relation.left, relation.right)),
                    )
                    if not t.free(*indices) & t.free(whole):
                        return whole, ()
        return relation, indices
