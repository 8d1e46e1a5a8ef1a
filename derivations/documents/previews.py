"""The findings on an edit alone, for an author who cannot wait for the whole of a long document.

Those on the edited formulas are worked out in their full context. All others are taken over from
the version before, so a whole check has to follow.
"""

from __future__ import annotations

from collections.abc import Sequence, Set
from dataclasses import dataclass, replace

from derivations.documents.finding import Finding
from derivations.documents.judging import Plan
from derivations.documents.prose.narrative import narrate
from derivations.documents.source import Document, Formula, Heading
from derivations.terms.records import cached_property


@dataclass
class Version:
    """A document, with its findings as far as they are known."""

    document: Document
    findings: Sequence[Finding] = ()

    @cached_property
    def formulas(self) -> list[Formula]:
        return [item for item in self.document.items if isinstance(item, Formula)]

    @cached_property
    def outline(self) -> list[object]:
        """All that the prose says of the formulas."""
        lines = narrate(self.document).lines
        return [vars(line) | {"formula": None, "continues": bool(line.continues)} for line in lines]


def carried_over(old: Version, new: Version) -> tuple[list[Finding], list[Formula]]:
    """The old findings on the formulas that are as they were, and the formulas that are not."""
    pairs: dict[Formula, Formula] = {}
    before, after = list(old.formulas), list(new.formulas)
    for _ in ("from the end", "from the start"):
        while before and after and _is_same(before[-1], after[-1]):
            pairs[before.pop()] = after.pop()
        before.reverse()
        after.reverse()
    return [replace(f, formula=pairs[f.formula]) for f in old.findings if f.formula in pairs], after


def plan_of(document: Document, formulas: Set[Formula]) -> Plan:
    """The plan for some formulas only. Nothing past their section bears on them."""
    items = document.items
    last = max(
        at for at, item in enumerate(items) if isinstance(item, Formula) and item in formulas
    )
    end = next((at for at in range(last, len(items)) if isinstance(items[at], Heading)), None)
    narrative = narrate(replace(document, items=items[:end]))
    for line in narrative.lines:
        line.is_judged &= line.formula in formulas
    return Plan(narrative)


def _is_same(one: Formula, other: Formula) -> bool:
    return one.text == other.text and one.macros.digest == other.macros.digest
