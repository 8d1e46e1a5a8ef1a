"""A document, resolved into relations that can each be attempted alone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derivations import terms as t
from derivations.documents import forms, rules
from derivations.documents.finding import Finding
from derivations.documents.judging.attempts import Record, attempt
from derivations.documents.judging.case_making import CaseMaker
from derivations.documents.judging.cases import Case
from derivations.documents.judging.definitions import Definitions
from derivations.documents.judging.findings import Relation, Reporter, of_misfit
from derivations.documents.judging.premises import Premises
from derivations.documents.judging.resolving import Symbols
from derivations.documents.judging.roles import Role, role_by_sign, role_of
from derivations.documents.links import Link, links_of
from derivations.documents.prose.narrative import Narrative, narrate
from derivations.documents.source import Document, Formula
from derivations.latex import LatexError
from derivations.terms.records import cached_property
from derivations.verdicts import Verdict


def prepare(document: Document) -> Plan:
    return Plan(narrate(document))


class Plan:
    """`cases` are what there is to attempt, and `relations` all that gets a finding."""

    def __init__(self, narrative: Narrative) -> None:
        self._narrative, self._links = narrative, links_of(narrative.lines)
        self.relations: list[tuple[Relation, int | Record]] = []
        self.cases: list[Case] = []
        self.formulas: list[Formula] = []
        symbols = Symbols(narrative.lines, self._links)
        for links in symbols.sections():
            for link in (link for link in links if link.line.is_judged):
                try:
                    self._add(symbols, link)
                except Exception as error:
                    self.relations.append((Relation(link, Role.STEP), _failed(error)))

    def _add(self, symbols: Symbols, link: Link) -> None:
        role = role_by_sign(link)
        obstacle = None if role else next(filter(None, map(forms.obstacle, link.chain.sides)), None)
        if role or obstacle:
            self.relations.append((Relation(link, role or Role.STEP, obstacle=obstacle), Record()))
            return
        premises = Premises(Definitions(symbols, link))
        role = role_of(premises)
        relation = Relation(link, role, premises.naming.name if premises.naming else None)
        maker = CaseMaker(premises, role)
        if not (role.is_attempted or maker.has_shapes()):
            self.relations.append((relation, Record()))
            return
        case = maker.case()
        self.relations.append((replace(relation, notes=maker.notes), len(self.cases)))
        self.cases.append(case)
        self.formulas.append(link.line.formula)

    @cached_property
    def keys(self) -> list[str]:
        return [case.key for case in self.cases]

    def attempt(self, index: int) -> Record:
        return attempt(self.cases[index])

    def findings(self, records: Sequence[Record | None]) -> list[Finding]:
        """In reading order. A case whose record is None has not been attempted yet."""
        reporter, found = Reporter(self._misfits), []
        for relation, source in self.relations:
            record = records[source] if isinstance(source, int) else source
            if record is not None:
                found.append(reporter.finding(relation, record))
        found += (of_misfit(misfit) for misfit in self._misfits if misfit.link is None)
        return [*found, *self._unparsed()]

    @cached_property
    def _misfits(self) -> list[rules.Misfit]:
        return list(rules.misfits(self._links, self._narrative.lines))

    def _unparsed(self) -> Iterator[Finding]:
        for formula, error in self._narrative.failures:
            record = _failed(error)
            found = Finding(formula, 0, len(formula.text), Verdict.UNCHECKED, record["message"])
            yield replace(found, is_internal_error=record["is_internal_error"])


def _failed(error: Exception) -> Record:
    """No formula can stop the others."""
    is_ours = not isinstance(error, (t.DerivationsError, RecursionError))
    message = error.reason if isinstance(error, LatexError) else str(error)
    if is_ours:
        message = f"internal error: {type(error).__name__}: {error}"
    return Record(verdict=Verdict.UNCHECKED, message=message, is_internal_error=is_ours)
