"""Applying proved fixes: the least change to the author's text, and only if the step then holds."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from derivations.documents.finding import Finding
from derivations.documents.formats.files import Refused, Unsaved, decoded, real, unix_lines
from derivations.documents.formats.rewriting import Change, rewritten
from derivations.documents.report import Report
from derivations.documents.source import Problem
from derivations.verdicts import Verdict


@dataclass
class Fixes:
    """The findings that are mended, the new bytes of their files, and why others are not."""

    mended: list[Finding] = field(default_factory=list)
    files: dict[Path, bytes] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)


def change_of(finding: Finding) -> Change | None:
    """The fix as a change to the source, unless it would disturb a comment or an escape."""
    if finding.fix is None or finding.fix_span is None:
        return None
    formula, new = finding.formula, finding.fix
    start, end = finding.fix_span
    old = formula.text[start:end]
    lead = _shared(old, new)
    trail = _shared(old[lead:][::-1], new[lead:][::-1])
    old, new = old[lead : len(old) - trail], new[lead : len(new) - trail]
    start += formula.offset + lead
    if formula.source.text[start : start + len(old)] != old:
        return None
    written = formula.source.text[formula.offset : formula.offset + len(formula.text)]
    pairs = zip(written, formula.text, strict=False)
    if any(mark in new for mark in "\\_*[]") and ("\\", " ") in pairs:
        return None  # The author escapes for Markdown, and the new text would have to as well.
    return Change(formula.source, start, start + len(old), new)


def given_comment(finding: Finding, markup: str) -> Change | None:
    """A line that states the fact which the step needs, where the format allows a comment."""
    if not finding.needed_given:
        return None
    formula, words = finding.formula, f"derivations: given {' '.join(finding.needed_given.split())}"
    text, start = formula.source.text, formula.offset
    is_delimited = re.search(
        r"(?:\$|\\\[|\\begin\{[^{}]*\}(?:\{\w*\})?)\Z", text[max(start - 40, 0) : start]
    )
    is_fenced = formula.display and not is_delimited and markup != "latex"
    if is_fenced:
        start += len(formula.text) - len(formula.text.lstrip())
    at = text.rfind("\n", 0, start) + 1
    if markup == "latex" or (is_fenced and not text[at:start].strip(" \t>")):
        comment = f"% {words}\n"
    else:
        top = front.end() if (front := re.match(r"(?s)---\n.*?\n---\n", text[:start])) else 0
        at = max([top, *(blank.end() for blank in re.finditer(r"\n[ \t>]*\n", text[:start]))])
        forms = {"rst": f".. {words}\n\n", "mdx": f"{{/* {words} */}}\n\n"}
        comment = forms.get(markup, f"<!-- {words} -->\n")
    indent = re.match(r"[ \t>]*", text[at:start])
    return Change(formula.source, at, at, (indent[0] if indent else "") + comment)


def _shared(one: str, other: str) -> int:
    """How many characters two texts begin with alike."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))


def find_fixes(report: Report, recheck: Callable[[Unsaved], Report]) -> Fixes:
    """The fixes with no rival that leave their steps proved when all of them are made."""
    problems: list[Problem] = []
    chosen: dict[object, tuple[object, Finding]] = {}
    for turn, finding in _by_turn(report).items():
        if finding.is_alarm and finding.fix:
            if finding.has_rival:
                problems.append(_left(finding, "another fix is proved too"))
            elif not change_of(finding):
                problems.append(_left(finding, "the fix would disturb an escape or a comment"))
            # The first slip of a display may be the cause of the others.
            elif chosen.setdefault(finding.formula, (turn, finding))[1] is not finding:
                problems.append(_left(finding, "an earlier slip in its display comes first"))
    wanted = dict(chosen.values())
    while wanted:
        fixes = _applied(list(wanted.values()))
        problems += fixes.problems
        texts = {path: unix_lines(decoded(data)[0]) for path, data in fixes.files.items()}
        after = _by_turn(recheck(texts))
        wanted = {turn: finding for turn, finding in wanted.items() if finding in fixes.mended}
        failed = [t for t in wanted if t not in after or after[t].verdict != Verdict.PROVED]
        if not failed:
            return Fixes(fixes.mended, fixes.files, problems)
        problems += [_left(wanted.pop(turn), "the step would not be proved") for turn in failed]
    return Fixes(problems=problems)


def _by_turn(report: Report) -> dict[object, Finding]:
    """Each finding by its file and its number there, which a fix leaves as they are."""
    counts: Counter[str] = Counter()
    found: dict[object, Finding] = {}
    for finding in report:
        counts[path := finding.place.path] += 1
        found[path, counts[path]] = finding
    return found


def _applied(findings: Sequence[Finding]) -> Fixes:
    by_file: dict[Path, list[Finding]] = {}
    for finding in findings:
        by_file.setdefault(real(Path(finding.place.path)), []).append(finding)
    fixes = Fixes()
    for path, own in by_file.items():
        try:
            if not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
                raise Refused("the file is read-only")
            fixes.files[path] = rewritten(path.read_bytes(), [*filter(None, map(change_of, own))])
            fixes.mended += own
        except (Refused, OSError) as error:
            fixes.problems += [_left(finding, str(error)) for finding in own]
    return fixes


def _left(finding: Finding, reason: str) -> Problem:
    return Problem(
        finding.place.path, f"not fixed: {reason}", finding.place.line, finding.place.cell
    )
