"""What a check finds: one finding per relation, and the report of a whole run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from derivations.documents.source import Formula, Place, Problem
from derivations.verdicts import Verdict

ALARMS = (Verdict.REFUTED, Verdict.ILL_FORMED)


@dataclass(frozen=True)
class Finding:
    """The verdict on the relation at `formula.text[start:end]`.

    The span covers the relation sign and its right side; for an equation that follows from
    another, the whole equation. `conditions` are phrases ("A is symmetric"), `counterexample` is
    a sentence, `fix` is proved LaTeX for the faulty side, and `notes` say the rest ("rests on
    line 12, which is refuted").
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

    @cached_property
    def place(self) -> Place:
        return self.formula.place(self.start, self.end)

    @property
    def is_alarm(self) -> bool:
        return self.verdict in ALARMS

    def __str__(self) -> str:
        return f"{self.place}: {self.verdict}: {self.message}"


@dataclass(frozen=True)
class Report:
    """The result of `check`. Iterating over it yields its findings, in reading order."""

    findings: tuple[Finding, ...]
    problems: tuple[Problem, ...]
    files: tuple[str, ...]

    @property
    def alarms(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_alarm]

    @property
    def counts(self) -> Counter[Verdict]:
        return Counter(finding.verdict for finding in self.findings)

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __len__(self) -> int:
        return len(self.findings)
