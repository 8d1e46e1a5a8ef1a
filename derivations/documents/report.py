"""The findings of a whole run, with what it could not check."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from derivations.documents.excerpts import standalone, step_latex
from derivations.documents.finding import Finding
from derivations.documents.source import Document, Problem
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
_UNKNOWN = re.compile(r"the command (\S+) is not known")
_MOST_NAMED = 8


@dataclass(frozen=True)
class Report:
    """The result of `check`. Iterating over it yields its findings, in reading order.

    `passed_over` are the files in the folders that are documents, but in no format of ours.
    """

    findings: tuple[Finding, ...]
    problems: tuple[Problem, ...]
    files: int
    inputs: tuple[Path, ...] = field(repr=False)
    passed_over: tuple[str, ...] = ()
    documents: tuple[Document, ...] = field(default=(), repr=False)

    @property
    def alarms(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_alarm and not finding.is_known]

    @property
    def doubts(self) -> list[Finding]:
        """The steps that fail without enough evidence for an alarm, the likeliest slip first."""
        doubts = (finding for finding in self.findings if finding.doubt is not None)
        return sorted(doubts, key=lambda finding: -(finding.doubt or 0))

    @property
    def internal_errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_internal_error]

    @property
    def has_failed(self) -> bool:
        """Whether a whole file, or by our own fault a step, could not be checked."""
        return bool(self.internal_errors) or any(problem.refused for problem in self.problems)

    @property
    def counts(self) -> dict[Verdict, int]:
        counts = Counter(finding.label for finding in self.findings)
        return {verdict: counts[verdict] for verdict in BY_URGENCY}

    @property
    def claims(self) -> int:
        """How many relations claim something, which a definition or an assumption does not."""
        return len(self.findings) - self.counts[Verdict.GIVEN]

    @property
    def unknown_commands(self) -> dict[str, int]:
        """Each with the number of steps that it spoils, the most harmful first."""
        reasons = (reason for finding in self.findings for reason in finding.unread)
        return dict(Counter(m[1] for m in map(_UNKNOWN.fullmatch, reasons) if m).most_common())

    @property
    def summary(self) -> str:
        """Such as "1 refuted, 12 proved, 5 given in 1 file; 12 of 13 claims proved"."""
        parts = [f"{count} {verdict}" for verdict, count in self.counts.items() if count]
        parts += [_counted(len(self.internal_errors), "internal error")] * bool(
            self.internal_errors
        )
        summary = [f"{', '.join(parts) or 'no steps'} in {_counted(self.files, 'file')}"]
        if refused := sum(problem.refused for problem in self.problems):
            summary.append(f"{refused} could not be checked")
        if self.claims:
            summary.append(
                f"{self.counts[Verdict.PROVED]} of {_counted(self.claims, 'claim')} proved"
            )
        if known := sum(finding.is_known for finding in self.findings):
            summary.append(f"{known} in the baseline")
        return "; ".join(summary)

    @property
    def advice(self) -> list[str]:
        """What was left unchecked for a cause that the author can remove, each with its remedy."""
        advice = []
        unread = [finding for finding in self.findings if finding.unread]
        garbled = [f for f in unread if not any(map(_UNKNOWN.fullmatch, f.unread))]
        if commands := list(self.unknown_commands):
            advice.append(
                f"unknown commands spoil {_counted(len(unread) - len(garbled), 'step')}: "
                f"{_listed(commands)}. List the file that defines them under `macros` in "
                "[tool.derivations] of pyproject.toml"
            )
        if garbled:
            advice.append(
                f"{_counted(len(garbled), 'step')} could not be read, first at {garbled[0].place}: "
                f"{garbled[0].unread[0]}. --verbose shows each"
            )
        if self.passed_over:
            advice.append(
                f"passed over {_counted(len(self.passed_over), 'file')}: "
                f"{_listed(self.passed_over)}. Export to Markdown or LaTeX what holds maths, "
                "or list it under `exclude`"
            )
        if self.internal_errors:
            advice.append("an internal error is a fault of derivations: please report it")
        return advice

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
                parts.append(f"**{finding.label}** at {_code(finding.place)}")
                parts += [_display(latex), *map(_code, [finding.message, *finding.remarks])]
                if finding.fix:
                    parts += ["Fix (proved):", _display(standalone(finding.formula, finding.fix))]
        return "\n\n".join(
            [*parts, *map(_code, [*self.problems, *self.advice]), f"**{self.summary}**"]
        )

    def __str__(self) -> str:
        notable = [finding for finding in self.findings if finding.is_notable]
        return "\n".join(map(str, [*notable, *self.problems, *self.advice, self.summary]))

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __len__(self) -> int:
        return len(self.findings)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + f" and {more} more" * (more > 0)


def _code(text: object) -> str:
    return "`" + " ".join(str(text).replace("`", "'").split()) + "`"


def _display(latex: str) -> str:
    inert = {"<": r"\lt ", ">": r"\gt ", "$": "", "`": "'"}
    return "$$" + latex.translate(str.maketrans(inert)).replace("](", "] (") + " $$"
