"""What is said of one claim. Whatever costs time to word is worked out when it is first read."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum

from derivations.prover import Proof
from derivations.refuter import Counterexample
from derivations.terms import Claim, Prop, to_latex, to_text, unfold, used_definitions
from derivations.terms.records import cached_property
from derivations.verdicts.conditions import side_conditions


class Verdict(StrEnum):
    PROVED = "proved"
    CONDITIONAL = "conditional"
    TESTED = "tested"
    REFUTED = "refuted"
    ILL_FORMED = "ill-formed"
    GIVEN = "given"
    UNCHECKED = "unchecked"

    @property
    def is_alarm(self) -> bool:
        return self in (Verdict.REFUTED, Verdict.ILL_FORMED)


def _nothing() -> None:
    return None


@dataclass(frozen=True)
class Result:
    """A verdict, with its reason in `message`. `claim` is the reading that it is about,
    and `assumed` is what its proof needs beyond both sides existing."""

    verdict: Verdict
    message: str
    claim: Claim | None = field(default=None, repr=False)
    counterexample: Counterexample | None = field(default=None, repr=False)
    proof: Proof | None = field(default=None, repr=False)
    assumed: tuple[Prop, ...] = field(default=(), repr=False)
    taken: tuple[str, ...] = field(default=(), repr=False)  # "X as n × d", and other guesses
    is_unreadable: bool = field(default=False, repr=False)
    is_vacuous: bool = field(default=False, repr=False)  # No point satisfies the hypotheses.
    find_suggestion: Callable[[], str | None] = field(default=_nothing, repr=False, compare=False)
    find_assumption: Callable[[], str | None] = field(default=_nothing, repr=False, compare=False)

    @cached_property
    def suggestion(self) -> str | None:
        """The claim's own LaTeX after one small edit that makes it provable."""
        return self.find_suggestion()

    @cached_property
    def assumption(self) -> str | None:
        """A usual extra assumption that makes the claim provable: "A is symmetric"."""
        return self.find_assumption()

    @cached_property
    def condition_terms(self) -> tuple[Prop, ...]:
        """Where a proof holds: what both sides need to exist, and what the proof assumes."""
        if self.claim is None or self.verdict != Verdict.PROVED:
            return ()
        return side_conditions(self.claim, self.assumed)

    @property
    def conditions(self) -> tuple[str, ...]:
        """`condition_terms` in words: "Xᵀ X is invertible"."""
        return tuple(map(to_text, self.condition_terms))

    @cached_property
    def explanation(self) -> tuple[str, ...]:
        """Why a proved claim holds, a sentence a line."""
        if self.claim is None or self.proof is None:
            return ()
        used = used_definitions([self.claim.statement], self.claim.definitions)
        lines = [f"substitute {to_text(definition)}" for definition in used]
        if used:
            lines.append(f"the claim becomes {to_text(unfold(self.claim).statement)}")
        lines.append(f"method: {self.proof.method}")
        if (form := self.proof.common_form()) is not None:
            lines.append(f"both sides come to {to_text(form)}")
        return tuple(lines)

    def _repr_markdown_(self) -> str:
        """The claim typeset in Jupyter, above its verdict."""
        notes = [self.message, *(f"where {condition}" for condition in self.conditions)]
        notes += [f"taking {', '.join(self.taken)}"] if self.taken else []
        notes += [f"counterexample: {self.counterexample}"] if self.counterexample else []
        notes += [f"holds if {self.assumption}"] if self.assumption else []
        words = "; ".join(notes).replace("`", "'").replace("\n", " ")
        parts = [f"$${to_latex(self.claim.statement)}$$"] if self.claim else []
        parts.append(f"**{self.verdict}**: `{words}`")
        parts += [f"Fix (proved): $${self.suggestion}$$"] if self.suggestion else []
        return "\n\n".join(parts)
