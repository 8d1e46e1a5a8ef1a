"""From a statement to its goals, and the attempts at each.

Most proofs need neither lemmas nor inequalities, so those are loaded late.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import field
from functools import partial

from derivations import terms as t
from derivations.prover.algebra.workspace import Undefined, Workspace
from derivations.prover.assumed_conditions import stated_conditions
from derivations.prover.lowered_claim import LoweredClaim
from derivations.prover.lowering.lowerer import SIGNS
from derivations.prover.lowering.survey import Survey
from derivations.terms.records import record
from derivations.terms.tree import kinds_in

Facts = tuple[t.Prop, ...]
Attempt = Callable[[t.Prop, Facts, Survey, t.Budget], "Proof | None"]

LEMMA_WORK = 900_000
SIDE_WORK = 20_000  # for a hypothesis of a lemma


@record
class Proof:
    """`conditions` are what the proof assumes beyond the facts and both sides being defined."""

    conditions: tuple[t.Prop, ...]
    method: str
    context: LoweredClaim | None = field(default=None, repr=False, compare=False)

    def common_form(self) -> t.Term | None:
        """The form that both sides of an equation reach, if it has an ordinary notation."""
        lowered = self.context
        if not lowered or not isinstance(lowered.goal, t.Relation) or lowered.goal.sign != "=":
            return None
        lowered.space.budget = t.Budget()
        with lowered.space.entered():
            try:
                return lowered.normal(
                    min(lowered.goal.right, lowered.goal.left, key=lambda side: side.weight)
                )
            except (t.DerivationsError, Undefined, RecursionError):
                return None


def find_proof(statement: t.Prop, facts: Sequence[t.Prop], budget: t.Budget) -> Proof | None:
    """A proof, for all sizes, that the statement holds wherever it is defined and the facts hold.

    The claim must be unfolded. Raises `OutOfBudget` when the budget is spent.

    >>> x = t.Var("x")
    >>> find_proof(t.equation(t.add(x, x), t.mul(t.TWO, x)), (), t.Budget())
    Proof(conditions=(), method='normal form')
    >>> find_proof(t.equation(t.add(x, x), x), (), t.Budget()) is None
    True
    """
    return _proof_of_all(statement, tuple(facts), (), budget, _with_lemmas)


def _proof_of_all(
    statement: t.Prop, facts: Facts, around: Facts, budget: t.Budget, attempt: Attempt
) -> Proof | None:
    """`around` has the claim that this one serves, which settles what is an integer or a size."""
    proofs = []
    for goal, given, marks in _goals(statement, facts, ()):
        proof = attempt(goal, given, Survey(statement, *facts, *marks, *around), budget)
        if proof is None:
            return None
        proofs.append(proof)
    if len(proofs) == 1 and isinstance(statement, t.Relation):
        return proofs[0]
    conditions = dict.fromkeys(condition for proof in proofs for condition in proof.conditions)
    return Proof(tuple(conditions), ", ".join(dict.fromkeys(proof.method for proof in proofs)))


def _with_lemmas(goal: t.Prop, facts: Facts, survey: Survey, budget: t.Budget) -> Proof | None:
    if facts and t.Inverse in kinds_in(goal):
        from derivations.prover.lemmas.inverses import solves_a_fact

        if solves_a_fact(goal, facts):
            return Proof((), "multiplying a hypothesis by an inverse")
    return _proof_of(goal, facts, survey, budget) or budget.within(
        LEMMA_WORK, partial(_by_lemmas, goal, facts, survey)
    )


def _by_lemmas(goal: t.Prop, facts: Facts, survey: Survey, budget: t.Budget) -> Proof | None:
    from derivations.prover.lemmas import variants

    def attempt(statement: t.Prop, known: Facts, work: int) -> Proof | None:
        return budget.within(
            work, lambda own: _proof_of_all(statement, known, survey.claim, own, _proof_of)
        )

    def shows(statement: t.Prop, known: Facts) -> bool:
        proof = attempt(statement, known, SIDE_WORK if known else SIDE_WORK // 4)
        return proof is not None and not proof.conditions

    for variant in variants(goal, facts, shows):
        if proof := attempt(variant.goal, variant.facts, budget.left * 4 // 5):
            conditions = tuple(map(variant.restored, proof.conditions))
            if t.free(*conditions) <= t.free(*survey.claim) | survey.sizes:
                return Proof(conditions, f"laws of linear algebra, {proof.method}")
    return None


def _goals(prop: t.Prop, facts: Facts, marks: Facts) -> Iterator[tuple[t.Prop, Facts, Facts]]:
    """Goals without connectives, each with its facts. `marks` declare new symbols integers."""
    match prop:
        case t.And(parts):
            for part in parts:
                yield from _goals(part, facts, marks)
        case t.Implies(premise, conclusion):
            parts = premise.parts if isinstance(premise, t.And) else (premise,)
            yield from _goals(conclusion, (*parts, *facts), marks)
        case t.Iff(left, right):
            yield from _goals(t.And((t.Implies(left, right), t.Implies(right, left))), facts, marks)
        case t.ForAll(index):
            new = t.fresh(index, prop, *facts) if index.symbol in t.free(*facts) else index
            yield from _goals(t.rename_index(prop, new).body, facts, (*marks, t.Is(new, "integer")))
        case t.Member(member, values):
            yield t.equation(t.mul(*(t.sub(member, v) for v in values)), t.ZERO), facts, marks
        case t.Is(term, "invertible"):
            yield t.Relation("!=", t.Det(term), t.ZERO), facts, marks
        case t.Is(term, "convergent"):
            yield t.Relation("<", t.MatrixNorm(term, "2"), t.ONE), facts, marks
        case t.Is(term, "real in its spectrum"):
            yield t.equation(term, t.Transpose(term)), facts, marks
        case t.Is(term, "diagonal") if term.shape[0] == term.shape[1]:
            yield t.equation(term, t.Diag(t.Diag(term))), facts, marks
        case _:
            yield prop, facts, marks


def _proof_of(goal: t.Prop, facts: Facts, survey: Survey, budget: t.Budget) -> Proof | None:
    """Sizes such as 3 or d + 1 are first treated like letters, then spelled out."""
    for whole in (True, False) if survey.compound and not survey.blocks else (False,):
        for may_extend in (False, True):
            space = Workspace(budget, may_extend)
            try:
                with space.entered():
                    lowered = LoweredClaim(space, goal, facts, survey, whole)
                    if method := _method(lowered):
                        conditions = tuple(dict.fromkeys(stated_conditions(lowered)))
                        return Proof(conditions, method, lowered)
            except (Undefined, t.Unsupported):
                pass
            except RecursionError:
                raise t.OutOfBudget("the step is nested too deeply") from None
            if not space.wished_to_extend:
                break
    return None


def _inequality(lowered: LoweredClaim) -> str | None:
    from derivations.prover.inequalities import prove_inequality

    return prove_inequality(lowered)


def _method(lowered: LoweredClaim) -> str | None:
    goal = lowered.goal
    if not isinstance(goal, t.Relation) or goal.sign not in SIGNS:
        return _inequality(lowered)
    if goal.sign != "=":
        signs = map(lowered.known.settled_signs, lowered.differences)
        return _inequality(lowered) if any(s & ~SIGNS[goal.sign] for s in signs) else "signs"
    methods = []
    for poly in lowered.differences:
        if not (method := lowered.method(poly)):
            return None
        methods.append(method)
    return max(methods, key=lambda method: method != "normal form")
