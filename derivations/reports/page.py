"""The HTML report: each document with the verdicts in its margin, below a list of the alarms.

It is one page that needs no network and runs no script. Its filter is CSS.
"""

import re
from collections.abc import Iterator, Sequence
from html import escape
from importlib.resources import files
from itertools import starmap

from derivations.documents import Finding, Report
from derivations.documents.excerpts import display_rows, standalone
from derivations.documents.finding import INTERNAL_ERROR
from derivations.documents.source import Document, Formula
from derivations.reports.escaping import one_line
from derivations.reports.mathml import mathml
from derivations.reports.messages import message_html
from derivations.reports.prose import SLOT, prose_html
from derivations.verdicts import Verdict

_MARKS = {
    Verdict.REFUTED: "✗",
    Verdict.ILL_FORMED: "⊘",
    Verdict.CONDITIONAL: "△",
    Verdict.PROVED: "✓",
    Verdict.TESTED: "≈",
    Verdict.GIVEN: "•",
    Verdict.UNCHECKED: "?",
    INTERNAL_ERROR: "!",
}

_PAGE = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>derivations: {summary}</title>
<style>
{style}
</style>
<body>
<header><h1>derivations</h1><p>{summary}</p></header>
{overview}
<nav aria-label="Filter by verdict"><span>In the margin</span>
{filters}
</nav>
<main>
{documents}
</main>
</body>
</html>
"""


def page(report: Report, verbose: bool = False, doubts: bool = False) -> str:
    counts = {verdict: count for verdict, count in report.counts.items() if count}
    style = files(__package__).joinpath("page.css").read_text("utf-8")
    style += "\n".join(
        f"nav:has(#{verdict}:not(:checked)) ~ main .step.{verdict} {{display: none}}"
        for verdict in counts
    )
    filters = [
        f'<label class="{verdict}"><input type="checkbox" id="{verdict}"'
        f"{' checked' * (verbose or verdict != Verdict.GIVEN)}>{_badge(verdict)} {count}</label>"
        for verdict, count in counts.items()
    ]
    writer = _Writer(report, verbose)
    return _PAGE.format(
        summary=report.summary,
        style=style,
        overview="\n".join(writer.overview(doubts)),
        filters="\n".join(filters),
        documents="\n".join(starmap(writer.document, enumerate(writer.documents))),
    )


class _Writer:
    def __init__(self, report: Report, verbose: bool) -> None:
        self.report, self.verbose = report, verbose
        self.numbers = {id(finding): number for number, finding in enumerate(report)}
        self.by_formula: dict[Formula, list[Finding]] = {}
        for finding in report:
            self.by_formula.setdefault(finding.formula, []).append(finding)
        self.documents = [
            document
            for document in report.documents
            if any(piece in self.by_formula for piece in document.page)
        ]

    def overview(self, doubts: bool) -> Iterator[str]:
        report = self.report
        latex = {id(finding): step for finding, step in report.typeset()}
        others = [finding for finding in report if finding.is_notable and not finding.is_alarm]
        lists = {"Alarms": report.alarms, "To look at": others, "Doubts": report.doubts * doubts}
        for title, findings in lists.items():
            if findings:
                yield f'<section class="list"><h2>{title}</h2>'
                yield from (self._entry(finding, latex[id(finding)]) for finding in findings)
                yield "</section>"
        for note in (*report.problems, *report.advice):
            yield f'<p class="problem">{_text(note)}</p>'
        if len(self.documents) > 1:
            links = (f'<a href="#d{k}">{_text(d.path)}</a>' for k, d in enumerate(self.documents))
            yield f"<details><summary>{len(self.documents)} documents</summary>"
            yield f"{'<br>'.join(links)}</details>"

    def _entry(self, finding: Finding, latex: str) -> str:
        link = f'<a href="#s{self.numbers[id(finding)]}">{_text(finding.place)}</a>'
        return (
            f'<div class="entry {finding.label}"><div>{link}<div class="cell">{mathml(latex)}</div>'
            f'</div><div class="verdict">{self._verdict(finding, is_whole=True)}</div></div>'
        )

    def document(self, number: int, document: Document) -> str:
        formulas = {at: it for at, it in enumerate(document.page) if isinstance(it, Formula)}
        pieces = [it if isinstance(it, str) else at for at, it in enumerate(document.page)]
        written = {at: self._formula(formula) for at, formula in formulas.items()}
        body = SLOT.sub(
            lambda slot: written.pop(int(slot[1]), ""), prose_html(pieces, document.markup)
        )
        # What the prose swallowed, as a table does a cell too many, still gets its verdict.
        body += "".join(html for at, html in written.items() if formulas[at] in self.by_formula)
        title = f'<h2 class="file" id="d{number}">{_text(document.path)}</h2>'
        return f"{title}\n<article>{body}</article>"

    def _formula(self, formula: Formula) -> str:
        findings = self.by_formula.get(formula, [])
        if not formula.display:
            maths = mathml(standalone(formula, formula.text), display=False)
            if not findings:
                return maths
            return f'<span class="inline {_worst(findings)}">{maths}</span>{self._notes(findings)}'
        rows, left = [], list(findings)
        parts = display_rows(formula)
        for row in parts:
            own = [finding for finding in left if finding.end <= row.end or row is parts[-1]]
            left = [finding for finding in left if finding.end > row.end]
            sides = (
                [("left", row.left), ("right", row.right)]
                if row.is_aligned
                else [("whole", row.left)]
            )
            cells = (f'<span class="cell {kind}">{mathml(latex)}</span>' for kind, latex in sides)
            rows.append(
                f'<span class="row {_worst(own)}">{"".join(cells)}{self._notes(own)}</span>'
            )
        return f'<span class="display">{"".join(rows)}</span>'

    def _notes(self, findings: Sequence[Finding]) -> str:
        steps = (
            f'<span class="step {finding.label}" id="s{self.numbers[id(finding)]}">'
            f"{self._verdict(finding, finding.is_notable or self.verbose)}</span>"
            for finding in findings
        )
        return f'<span class="margin">{"".join(steps)}</span>'

    def _verdict(self, finding: Finding, is_whole: bool) -> str:
        where = f'<span class="line">line {finding.place.line}</span>'
        lines = [f"{where}{_badge(finding.label)} {message_html(finding.message)}"]
        said = "\n".join(finding.remarks + finding.grounds * self.verbose)
        said = re.sub(r"(?m)(?<=.)\nprovided that ", ", ", said) if finding.conditions else said
        lines += map(message_html, filter(None, said.split("\n")))
        if finding.fix:
            fix = mathml(standalone(finding.formula, finding.fix), display=False)
            lines.append(f"fix (proved): {fix}")
            lines += [f"<code>{_text(finding.fix)}</code>"] * bool(set(finding.fix) & set("\\^_"))
        if is_whole and finding.needed_given:
            comment = _text(f"derivations: given {finding.needed_given}")
            lines.append(f"to state it, add the comment <code>{comment}</code>")
        return "".join(f'<span class="said">{line}</span>' for line in lines)


def _worst(findings: Sequence[Finding]) -> str:
    labels = {finding.label for finding in findings}
    return next((label for label in _MARKS if label in labels), "")


def _badge(label: str) -> str:
    return f'<b><span aria-hidden="true">{_MARKS[label]}</span> {label}</b>'


def _text(text: object) -> str:
    return escape(one_line(text))
