"""The HTML report: one page that needs no network and runs no script. Its filter is CSS."""

from html import escape
from importlib.resources import files
from itertools import groupby

from derivations.documents import Finding, Report
from derivations.documents.excerpts import standalone
from derivations.reports.escaping import one_line
from derivations.reports.mathml import mathml
from derivations.verdicts import Verdict

_MARKS = {
    Verdict.REFUTED: "✗",
    Verdict.ILL_FORMED: "⊘",
    Verdict.CONDITIONAL: "△",
    Verdict.PROVED: "✓",
    Verdict.TESTED: "≈",
    Verdict.GIVEN: "•",
    Verdict.UNCHECKED: "?",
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
<nav aria-label="Filter by verdict"><span>Show</span>
{filters}
</nav>
<main>
{problems}
{files}
</main>
</body>
</html>
"""


def page(report: Report, verbose: bool = False, doubts: bool = False) -> str:
    counts = {verdict: count for verdict, count in report.counts.items() if count}
    style = files(__package__).joinpath("page.css").read_text("utf-8")
    style += "\n".join(
        f"nav:has(#{verdict}:checked) ~ main :is(.step.{verdict}, .has-{verdict}) {{display: flex}}"
        for verdict in counts
    )
    filters = [
        f'<label class="{verdict}"><input type="checkbox" id="{verdict}" checked>'
        f"{_badge(verdict)} {count}</label>"
        for verdict, count in counts.items()
    ]
    by_file = groupby(report.typeset(), lambda step: step[0].place.path)
    return _PAGE.format(
        summary=report.summary,
        style=style,
        filters="\n".join(filters),
        problems="\n".join(f'<p class="problem">{_text(line)}</p>' for line in report.problems),
        files="\n".join(_file(path, list(steps)) for path, steps in by_file),
    )


def _file(path: str, steps: list[tuple[Finding, str]]) -> str:
    parts = [f'<section class="{_holding(steps)}"><h2>{_text(path)}</h2>']
    for _, group in groupby(steps, lambda step: step[0].formula):
        rows = list(group)
        parts += [
            f'<article class="{_holding(rows)}">',
            *(_step(*row) for row in rows),
            "</article>",
        ]
    return "\n".join([*parts, "</section>"])


def _holding(steps: list[tuple[Finding, str]]) -> str:
    return " ".join(sorted({f"has-{finding.verdict}" for finding, _ in steps}))


def _step(finding: Finding, latex: str) -> str:
    place = finding.place
    line = f"cell {place.cell}, line {place.line}" if place.cell else f"line {place.line}"
    notes = "".join(f"<p>{_text(remark)}</p>" for remark in finding.remarks)
    if finding.fix:
        fix = mathml(standalone(finding.formula, finding.fix))
        notes += f'<div class="fix">Fix (proved):{fix}<code>{_text(finding.fix)}</code></div>'
    return (
        f'<div class="step {finding.verdict}"><span class="line">{line}</span>'
        f'<div class="maths">{mathml(latex)}</div>'
        f'<div class="verdict"><p>{_badge(finding.verdict)} {_text(finding.message)}</p>{notes}'
        "</div></div>"
    )


def _badge(verdict: Verdict) -> str:
    return f'<b><span aria-hidden="true">{_MARKS[verdict]}</span> {verdict}</b>'


def _text(text: object) -> str:
    return escape(one_line(text))
