"""What a check finds on one relation."""

from __future__ import annotations

from dataclasses import dataclass, field

from derivations.documents.source import Formula, Place
from derivations.terms.records import cached_property
from derivations.verdicts import Verdict

INTERNAL_ERROR = "internal-error"


@dataclass(frozen=True)
class Finding:
    """The verdict on the relation at `formula.text[start:end]`.

    The span covers the relation sign and its right side; for an equation that follows from
    another, the whole equation. `conditions` are phrases ("A is symmetric"), `counterexample` is
    a sentence, `fix` is proved LaTeX for the faulty side, and `notes` say the rest ("rests on
    line 12, which is refuted"). For a relation under a brace, `braced` is what stands above it.

    `fix` replaces `formula.text[slice(*fix_span)]`, and `has_rival` if another edit is proved too.
    `readings` say what a symbol was taken to be ("A is an n × n matrix, from line 3"), and `signs`
    are the evidence behind the decision. `doubt` is set on a step that fails without enough
    evidence for an alarm; higher is likelier. `needed_given` is the fact, in LaTeX, of a `given`
    comment that would settle the step. `is_internal_error` means that our own code failed on it.

    `unread` says why a side could not be read. `is_known` means that a baseline lists the finding.
    """

    formula: Formula = field(repr=False)
    start: int
    end: int
    verdict: Verdict
    message: str
    conditions: tuple[str, ...] = ()
    counterexample: str | None = None
    fix: str | None = None
    notes: tuple[str, ...] = ()
    braced: str = field(default="", repr=False)
    fix_span: tuple[int, int] | None = field(default=None, repr=False)
    has_rival: bool = field(default=False, repr=False)
    readings: tuple[str, ...] = field(default=(), repr=False)
    signs: tuple[str, ...] = field(default=(), repr=False)
    doubt: float | None = None
    needed_given: str | None = None
    is_internal_error: bool = False
    unread: tuple[str, ...] = field(default=(), repr=False)
    is_known: bool = field(default=False, repr=False)

    @cached_property
    def place(self) -> Place:
        return self.formula.place(self.start, self.end)

    @property
    def is_alarm(self) -> bool:
        return self.verdict.is_alarm

    @property
    def label(self) -> str:
        """The verdict, unless the fault is ours."""
        return INTERNAL_ERROR if self.is_internal_error else self.verdict

    @property
    def is_notable(self) -> bool:
        """Whether a report shows it unasked."""
        is_faulty = self.is_alarm or self.verdict == Verdict.CONDITIONAL
        return self.is_internal_error or (is_faulty and not self.is_known)

    @property
    def remarks(self) -> list[str]:
        """All that is said below the message, but for the fix."""
        word = "holds if" if self.verdict != Verdict.PROVED else "provided that"
        unsaid = [condition for condition in self.conditions if condition not in self.message]
        remarks = [f"counterexample: {self.counterexample}"] if self.counterexample else []
        return remarks + [f"{word} {condition}" for condition in unsaid] + list(self.notes)

    @property
    def details(self) -> list[str]:
        fix = [f"fix (proved): {' '.join(self.fix.split())}"] if self.fix else []
        advice = f"to state it, add the comment: derivations: given {self.needed_given}"
        return self.remarks + fix + [advice] * bool(self.needed_given)

    @property
    def grounds(self) -> list[str]:
        """What the verdict rests on, for those who ask."""
        readings = [f"read: {reading}" for reading in self.readings]
        return readings + [f"sign: {sign}" for sign in self.signs]

    def __str__(self) -> str:
        return f"{self.place}: {self.label}: {self.message}"
