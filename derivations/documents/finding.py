"""What a check finds: one finding per relation, and the report of a whole run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from derivations.documents.excerpts import standalone, step_latex
from derivations.documents.source import Formula, Place, Problem
from derivations.verdicts import Verdict

# The order in which reports list the verdicts: what needs the author's eye comes first.
BY_URGENCY = (
    Verdict.REFUTED,
    Verdict.ILL_FORMED,
    Verdict.CONDITIONAL,
    Verdict.PROVED,
    Verdict.TESTED,
    Verdict.GIVEN,
    Verdict.UNCHECKED,
)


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

    @cached_property
    def place(self) -> Place:
        return self.formula.place(self.start, self.end)

    @property
    def is_alarm(self) -> bool:
        return self.verdict.is_alarm

    @property
    def is_notable(self) -> bool:
        """Whether a report shows it unasked."""
        return self.is_alarm or self.verdict == Verdict.CONDITIONAL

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
        return self.remarks + fix

    def __str__(self) -> str:
        return f"{self.place}: {self.verdict}: {self.message}"


@dataclass(frozen=True)
class Report:
    """The result of `check`. Iterating over it yields its findings, in reading order."""

    findings: tuple[Finding, ...]
    problems: tuple[Problem, ...]
    files: int
    inputs: tuple[Path, ...] = field(repr=False)

    @property
    def alarms(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_alarm]

    @property
    def counts(self) -> dict[Verdict, int]:
        counts = Counter(finding.verdict for finding in self.findings)
        return {verdict: counts[verdict] for verdict in BY_URGENCY}

    @property
    def summary(self) -> str:
        """Such as "1 refuted, 12 proved, 5 given, 1 unchecked in 1 file"."""
        steps = ", ".join(f"{count} {verdict}" for verdict, count in self.counts.items() if count)
        summary = f"{steps or 'no steps'} in {self.files} file{'s' * (self.files != 1)}"
        refused = sum(problem.refused for problem in self.problems)
        return summary + (f"; {refused} could not be checked" if refused else "")

    def typeset(self) -> Iterator[tuple[Finding, str]]:
        """Each finding with the LaTeX of its step, left side and all where a chain begins."""
        formula, after = None, 0
        for finding in self.findings:
            after = after if finding.formula is formula else 0
            formula = finding.formula
            if finding.braced:
                said = formula.text[finding.start : finding.end]
                yield finding, standalone(formula, f"{finding.braced} {said}")
            else:
                yield finding, step_latex(formula, after, finding.start, finding.end)
                after = finding.end

    def _repr_markdown_(self) -> str:
        """The notable steps, typeset in Jupyter."""
        parts = []
        for finding, latex in self.typeset():
            if finding.is_notable:
                parts.append(f"**{finding.verdict}** at {_code(finding.place)}")
                parts += [_display(latex), *map(_code, [finding.message, *finding.remarks])]
                if finding.fix:
                    parts += ["Fix (proved):", _display(standalone(finding.formula, finding.fix))]
        return "\n\n".join([*parts, *map(_code, self.problems), f"**{self.summary}**"])

    def __str__(self) -> str:
        notable = [finding for finding in self.findings if finding.is_notable]
        return "\n".join(map(str, [*notable, *self.problems, self.summary]))

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __len__(self) -> int:
        return len(self.findings)


def _code(text: object) -> str:
    return "`" + " ".join(str(text).replace("`", "'").split()) + "`"


def _display(latex: str) -> str:
    inert = {"<": r"\lt ", ">": r"\gt ", "$": "", "`": "'"}
    return "$$" + latex.translate(str.maketrans(inert)).replace("](", "] (") + " $$"
