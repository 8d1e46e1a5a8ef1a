"""The net under the judge: each relation gets a finding, which tells what could not be read."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace

from derivations.documents.finding import Finding
from derivations.documents.source import Document, Formula
from derivations.latex import LatexError, parse
from derivations.latex.parsing import commands as known
from derivations.latex.parsing.tokens import Token, argument, tokenize
from derivations.latex.syntax import Statement, Unreadable
from derivations.verdicts import Verdict

_SIGNS = {
    sign
    for sign, kind in known.RELATIONS.items()
    if kind in ("=", "!=", "<", ">", "<=", ">=", "approx")
}
# The argument of these is a range or a name, whatever signs it holds.
_ASIDES = known.words(r"_ ^ \underset \overset \stackrel \substack \label \tag \xrightarrow")


def covered(
    document: Document, findings: Sequence[Finding], pending: Set[Formula]
) -> list[Finding]:
    """The findings in the order of their formulas, with those that the judge left out.

    The judge has not finished the `pending` formulas.
    """
    by_formula: dict[Formula, list[Finding]] = {}
    for finding in findings:
        by_formula.setdefault(finding.formula, []).append(finding)
    found: list[Finding] = []
    for formula in (item for item in document.items if isinstance(item, Formula)):
        own = by_formula.get(formula, [])
        found += own if formula in pending else _covered(formula, own)
    return found


def _covered(formula: Formula, findings: list[Finding]) -> list[Finding]:
    whole = Finding(formula, 0, len(formula.text), Verdict.UNCHECKED, "")
    try:
        statements = parse(formula.text, formula.macros).statements
    except LatexError as error:
        failed = findings or [replace(whole, message=error.reason)]
        return [replace(finding, unread=(error.reason,)) for finding in failed]
    for statement in statements:
        findings = list(_told(findings, statement))
        match statement.chain.sides:
            case (Unreadable(span, reason),) if _has_relation(formula, *span):
                if not any(f.start < span.end and span.start < f.end for f in findings):
                    lost = replace(whole, start=span.start, end=span.end, message=reason)
                    findings.append(replace(lost, unread=(reason,)))
                    findings.sort(key=lambda finding: finding.start)
    if formula.display and not findings and _has_relation(formula, 0, len(formula.text)):
        reason = "its relation stands inside something else"
        return [replace(whole, message=reason, unread=(reason,))]
    return findings


def _told(findings: list[Finding], statement: Statement) -> Iterator[Finding]:
    """Each finding with what could not be read on either side of its sign."""
    faults = [
        (link.signs[0].span, side.reason)
        for link in statement.chain.links
        for side in link.sides
        if isinstance(side, Unreadable)
    ]
    for finding in findings:
        reasons = [why for sign, why in faults if finding.start <= sign.start < finding.end]
        yield replace(finding, unread=tuple(dict.fromkeys(reasons))) if reasons else finding


def _has_relation(formula: Formula, start: int, end: int) -> bool:
    """Whether a sign stands outside all scripts and closed brackets, unlike that of P(X = x)."""
    tokens = formula.macros.expanded(tokenize(formula.text))
    return _has_free_sign([token for token in tokens if start <= token.start < end])


def _has_free_sign(tokens: Sequence[Token]) -> bool:
    holds = [False]  # for the whole and for each open bracket, whether it holds a sign
    at = 0
    while at < len(tokens):
        text = known.SYNONYMS.get(tokens[at].text, tokens[at].text)
        at = argument(tokens, at + 1)[1] if text in _ASIDES else at + 1
        if text in known.OPENERS:
            holds.append(False)
        elif text in known.CLOSERS and len(holds) > 1:
            holds.pop()
        elif text in _SIGNS:
            holds[-1] = True
    return any(holds)
