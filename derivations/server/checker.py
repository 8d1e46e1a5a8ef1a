"""The thread that judges open documents. An edit cancels the relations yet to be tried."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from threading import Condition, Thread

from derivations.documents import Finding
from derivations.documents.cache import Cache, cache_file
from derivations.documents.formats.files import real
from derivations.documents.gathering import Gathering
from derivations.documents.marks import apply_marks
from derivations.documents.previews import Version, carried_over, plan_of
from derivations.documents.rechecking import Recheck, internal_error
from derivations.documents.source import Problem, Source
from derivations.terms import DerivationsError

# While a long check goes on, what it has found is shown after every so many seconds.
_INTERIM = 1.0
# With so many relations to attempt, a document is long: an edit of a few formulas gets a preview.
_LONG, _MOST_EDITED = 40, 8
_PAUSE = 0.25  # seconds


@dataclass(frozen=True)
class Draft:
    """One version of a document in the editor. No include may leave `root`."""

    uri: str
    version: int
    source: Source
    root: Path | None


@dataclass(frozen=True)
class Checked:
    draft: Draft
    findings: tuple[Finding, ...] = ()
    problems: tuple[Problem, ...] = ()
    markup: str = "markdown"
    is_preview: bool = False


class Checker:
    """`deliver` is called in the checker's own thread."""

    def __init__(self, deliver: Callable[[Checked], object]) -> None:
        self._deliver = deliver
        self._changed = Condition()
        self._open: dict[str, Draft] = {}
        self._waiting: dict[str, None] = {}  # in order, the most urgent last
        self._latest = ""
        self._versions: dict[str, Version] = {}  # the last that was shown of each long document
        self._unsaved: dict[Path, str] = {}
        self._gathering = cache(lambda root: Gathering(root, self._unsaved))
        self._cache = cache(Cache)
        Thread(target=self._run, daemon=True).start()

    def edited(self, draft: Draft) -> None:
        with self._changed:
            self._open[draft.uri] = draft
            self._unsaved[real(Path(draft.source.path))] = draft.source.text
            self._waiting.pop(draft.uri, None)
            self._waiting[draft.uri], self._latest = None, draft.uri
            self._changed.notify()

    def closed(self, uri: str) -> None:
        with self._changed:
            self._waiting.pop(uri, None)
            self._versions.pop(uri, None)
            if draft := self._open.pop(uri, None):
                self._unsaved.pop(real(Path(draft.source.path)), None)

    def files_changed(self) -> None:
        """Macros and settings may have changed, and with them every open document."""
        with self._changed:
            self._gathering.cache_clear()
            self._versions.clear()
            self._waiting = dict.fromkeys(sorted(self._open, key=self._latest.__eq__))
            self._changed.notify()

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting)
                draft = self._open[self._waiting.popitem()[0]]
            path = draft.source.path
            try:
                self._check(draft)
            except DerivationsError as error:
                self._deliver(Checked(draft, problems=(Problem(path, str(error), refused=True),)))
            except Exception as error:
                self._deliver(Checked(draft, problems=(internal_error(path, error),)))

    def _check(self, draft: Draft) -> None:
        path, gathering = Path(draft.source.path), self._gathering(draft.root)
        if path.suffix.lower() == ".ipynb":
            raise DerivationsError("a notebook is checked by `derivations check`, or cell by cell")
        if gathering.excludes(path):
            self._deliver(Checked(draft))
            return
        new = Version(gathering.read(path, draft.source.text))
        results = self._cache(cache_file([path]))
        if self._previewed(draft, new, results):
            with self._changed:  # A whole check cannot be stopped at once, so it waits for a pause.
                self._changed.wait_for(lambda: self._open.get(draft.uri) is not draft, _PAUSE)
            if self._gives_way(draft):
                return
        recheck = Recheck(new.document, results)
        if self._finished(draft, recheck, show_interim=True):
            new.findings = recheck.findings()
            self._deliver(_checked(draft, new))
            self._versions.pop(draft.uri, None)
            if len(recheck.plan.keys) >= _LONG:
                self._versions[draft.uri] = new
        recheck.keep()

    def _previewed(self, draft: Draft, new: Version, results: Cache) -> bool:
        """In a long document, show first what became of the formulas that were edited."""
        old = self._versions.get(draft.uri)
        if old is None:
            return False
        kept, edited = carried_over(old, new)
        if edited and len(edited) <= _MOST_EDITED:
            part = replace(new.document, items=tuple(edited))
            recheck = Recheck(part, results, plan_of(new.document, set(edited)))
            is_finished = self._finished(draft, recheck)
            recheck.keep()
            if not is_finished:
                return True
            kept += recheck.findings()
        elif edited or old.outline != new.outline:
            return False
        new.findings, self._versions[draft.uri] = kept, new
        self._deliver(replace(_checked(draft, new), is_preview=True))
        return True

    def _finished(self, draft: Draft, recheck: Recheck, show_interim: bool = False) -> bool:
        shown = time.monotonic()
        for index in recheck.missing_in(draft.source.path):
            if self._gives_way(draft):
                return False
            recheck.attempt(index)
            if show_interim and time.monotonic() - shown > _INTERIM:
                self._deliver(_checked(draft, Version(recheck.document, recheck.findings())))
                shown = time.monotonic()
        return True

    def _gives_way(self, draft: Draft) -> bool:
        """Whether the draft is outdated, or must wait for one that was edited after it."""
        with self._changed:
            if self._open.get(draft.uri) is not draft:
                return True
            if self._latest != draft.uri and self._latest in self._waiting:
                self._waiting = {draft.uri: None} | self._waiting
                return True
            return False


def _checked(draft: Draft, version: Version) -> Checked:
    document = version.document
    findings, stale = apply_marks(version.findings, document.marks)
    own = tuple(finding for finding in findings if finding.formula.source == draft.source)
    return Checked(draft, own, (*document.problems, *stale), document.markup)
