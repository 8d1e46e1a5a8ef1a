"""Judging only what has changed: a document by its content, a relation by what it depends on."""

from __future__ import annotations

import gc
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from derivations.documents.cache import Cache, digest
from derivations.documents.coverage import covered
from derivations.documents.finding import Finding
from derivations.documents.source import Document, Formula, Given, Item, Problem
from derivations.documents.workers import Pool
from derivations.verdicts import Verdict

if TYPE_CHECKING:
    from derivations.documents.judging import Plan

Outcome = list[Finding] | Problem

# A process is worth starting for about this many equals signs, or relations.
_SIGNS_PER_PROCESS = 150
_RELATIONS_PER_PROCESS = 30
_RELATIONS_PER_JOB = 3
# At Python's usual pace the garbage collector takes a tenth of a check's time.
PACE = 1_000_000, 10
_FIELDS = [field.name for field in fields(Finding) if field.name != "formula"]


def _prepared(document: Document) -> Plan:
    from derivations.documents.judging import prepare  # A run that is all cached needs no judge.

    return prepare(document)


class Recheck:
    """One document on its way to its findings. `missing` are the relations still to attempt."""

    def __init__(self, document: Document, cache: Cache, plan: Plan | None = None) -> None:
        self.document, self._cache = document, cache
        self.plan = plan or _prepared(document)
        self._records = cache.get(self.plan.keys)
        self._new: dict[str, Any] = {}
        self._findings: list[Finding] | None = None
        firsts = {key: index for index, key in reversed([*enumerate(self.plan.keys)])}
        self.missing = sorted(index for key, index in firsts.items() if key not in self._records)

    def missing_in(self, path: str) -> list[int]:
        return [index for index in self.missing if self.plan.formulas[index].source.path == path]

    def attempt(self, index: int) -> None:
        self.take(index, self.plan.attempt(index))

    def take(self, index: int, record: Any) -> None:
        key = self.plan.keys[index]
        self._records[key] = self._new[key] = record
        self._findings = None

    def findings(self) -> list[Finding]:
        """What is known so far."""
        if self._findings is None:
            records = [self._records.get(key) for key in self.plan.keys]
            pairs = zip(self.plan.formulas, records, strict=True)
            pending = {formula for formula, record in pairs if record is None}
            self._findings = covered(self.document, self.plan.findings(records), pending)
        return self._findings

    def keep(self) -> None:
        """Put the new results in the cache, unless one may be of a passing fault."""
        if self._new and not any(finding.is_internal_error for finding in self.findings()):
            self._cache.put(self._new)


def judge_all(
    documents: Sequence[Document], cache: Cache, jobs: int | None
) -> Iterator[tuple[int, Outcome]]:
    """Each document's index and outcome, as they come."""
    keys = [_key(document) for document in documents]
    known = cache.get(keys)
    for index, key in enumerate(keys):
        if key in known:
            yield index, _unpacked(documents[index], known[key])
    left = [index for index, key in enumerate(keys) if key not in known]
    with _unhurried_collector():
        for number, result in _judged([documents[index] for index in left], cache, jobs):
            document = documents[index := left[number]]
            if isinstance(result, Exception):
                yield index, internal_error(document.path, result)
                continue
            findings = _unpacked(document, result)
            if not any(finding.is_internal_error for finding in findings):
                cache.put({keys[index]: result})
            yield index, findings


def internal_error(path: str, error: Exception) -> Problem:
    return Problem(path, f"internal error: {error!r:.200}", refused=True)


def _judged(
    documents: Sequence[Document], cache: Cache, jobs: int | None
) -> Iterator[tuple[int, Any]]:
    """A document is one job, unless it is so long that the others would wait for it."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    signs = [
        sum(item.text.count("=") for item in document.items if isinstance(item, Formula))
        for document in documents
    ]
    most = jobs or cores or 1
    order = sorted(range(len(documents)), key=lambda index: -signs[index])
    long = [index for index in order if signs[index] * most > sum(signs)]
    short = order[len(long) :]
    if documents:
        import_module("derivations.documents.judging")  # once, for all the forks
    with Pool(most) as pool:
        for index in long:
            try:
                yield index, _judge_shared(documents[index], cache, pool)
            except Exception as error:
                yield index, error
        work = [partial(_judge_whole, documents[index], cache.path) for index in short]
        worthwhile = 1 + sum(signs[index] for index in short) // _SIGNS_PER_PROCESS
        for number, result in pool.run(work, worthwhile):
            yield short[number], result


def _judge_whole(document: Document, cache_file: Path | None) -> Any:
    with _unhurried_collector():
        recheck = Recheck(document, Cache(cache_file))
        for index in recheck.missing:
            recheck.attempt(index)
        recheck.keep()
        return _packed(document, recheck.findings())


def _judge_shared(document: Document, cache: Cache, pool: Pool) -> Any:
    recheck = Recheck(document, cache)
    missing, size = recheck.missing, _RELATIONS_PER_JOB
    shares = [missing[at : at + size] for at in range(0, len(missing), size)]
    work = [partial(_attempts, share) for share in shares]
    worthwhile = 1 + len(missing) // _RELATIONS_PER_PROCESS
    for number, records in pool.run(work, worthwhile, partial(_prepared, document), recheck.plan):
        if isinstance(records, Exception):
            raise records
        for index, record in zip(shares[number], records, strict=True):
            recheck.take(index, record)
    recheck.keep()
    return _packed(document, recheck.findings())


def _attempts(indices: Sequence[int], plan: Plan) -> list[Any]:
    with _unhurried_collector():
        return [plan.attempt(index) for index in indices]


@contextmanager
def _unhurried_collector() -> Iterator[None]:
    usual = gc.get_threshold()
    gc.set_threshold(*PACE)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _key(document: Document) -> str:
    """All that the judge can see of a document. Its messages cite lines and files."""
    sources = {id(item.source): item.source for item in document.items if isinstance(item, Formula)}
    texts = [(source.path, source.cell, source.text) for source in sources.values()]
    return digest(document.path, texts, [_content(item) for item in document.items])


def _content(item: Item) -> object:
    if isinstance(item, Given):
        return "given", _content(item.formula)
    if not isinstance(item, Formula):
        return item
    where = item.source.path, item.source.cell, item.offset
    return item.text, item.display, item.environment, item.label, item.macros.digest, where


def _packed(document: Document, findings: Sequence[Finding]) -> list[list[Any]]:
    numbers = {id(item): number for number, item in enumerate(document.items)}
    return [[numbers[id(f.formula)], *(getattr(f, name) for name in _FIELDS)] for f in findings]


def _unpacked(document: Document, rows: Sequence[Sequence[Any]]) -> list[Finding]:
    findings = []
    for number, *row in rows:
        plain = (tuple(value) if type(value) is list else value for value in row)
        values: dict[str, Any] = dict(zip(_FIELDS, plain, strict=True))
        values |= {"formula": document.items[number], "verdict": Verdict(values["verdict"])}
        findings.append(Finding(**values))
    return findings
