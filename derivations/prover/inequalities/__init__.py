"""Inequalities and definiteness, by short chains of rules on the normal form."""

from derivations import terms as t
from derivations.prover.inequalities.named_inequalities import is_plainly_nonnegative
from derivations.prover.inequalities.questions import DEFINITE, Inequalities
from derivations.prover.lowered_claim import LoweredClaim

WORK = 250_000


def prove_inequality(lowered: LoweredClaim) -> str | None:
    """The method that proves the goal, which is a comparison or says that a matrix is definite."""
    outer = lowered.space.budget

    def attempt(share: t.Budget) -> str | None:
        lowered.space.budget = share
        questions = Inequalities(lowered)
        proved = _holds(lowered.goal, questions)
        return ", ".join(dict.fromkeys(questions.used or ["signs"])) if proved else None

    try:
        return outer.within(WORK, attempt)
    finally:
        lowered.space.budget = outer


def _holds(goal: t.Prop, questions: Inequalities) -> bool:
    match goal:
        case t.Is(matrix, quality) if quality in DEFINITE:
            return questions.is_definite(matrix, DEFINITE[quality])
        case t.Relation(">=", side, t.ZERO) | t.Relation("<=", t.ZERO, side) if (
            is_plainly_nonnegative(side, questions.lowered)
        ):
            return True
        case t.Relation("!=" | ">" | ">=" as sign, t.Det(matrix), t.ZERO) if questions.is_definite(
            matrix, sign != ">="
        ):
            return True
        case t.Relation("!=" | "<" | "<=" | ">" | ">=" as sign):
            sides = (1, -1) if sign == "!=" else (1,) if ">" in sign else (-1,)
            return all(
                any(
                    questions.is_positive(poly.scaled(side), goal, sign not in ("<=", ">="))
                    for side in sides
                )
                for poly in questions.lowered.differences
            )
    return False
