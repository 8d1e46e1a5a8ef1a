"""A whole check: find the files, read them, judge them, and gather one report."""

import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from derivations.documents.finding import Finding, Report
from derivations.documents.formats import FORMATS, Refused, read
from derivations.documents.formats.files import MAX_FILE_BYTES, decode, project_root, real
from derivations.documents.formats.folders import walk
from derivations.documents.formats.settings import Settings, find_settings
from derivations.documents.marks import apply_marks
from derivations.documents.source import Document, Formula, Place, Problem
from derivations.documents.workers import Outcome, internal_error, judge_in_parallel, judge_safely
from derivations.terms import DerivationsError

# A process is worth starting for about this many equals signs.
_SIGNS_PER_PROCESS = 150


def check(
    *paths: str | os.PathLike[str],
    root: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    stdin_name: str = "<stdin>",
    progress: bool = False,
) -> Report:
    """Check every step in the given files and folders; `-` is standard input.

    No include may leave `root`. At most `jobs` processes work at once, by default one per core.
    A file that cannot be read is listed in `Report.problems`; if it is the only file, that is a
    `DerivationsError`. `progress` shows a bar if standard error is a terminal.

    >>> [finding.verdict.value for finding in check("examples/slips.md").alarms]
    ['refuted', 'refuted', 'ill-formed']
    """
    reading = _Reading(None if root is None else real(Path(root)))
    for path in paths:
        if path == "-":
            reading.add(Path(stdin_name), from_stdin=True)
        elif os.path.isdir(path):
            reading.add_folder(Path(path))
        else:
            reading.add(Path(path))
    documents, problems = _main_documents(reading.documents), reading.problems
    if not documents and len(problems) == 1 and problems[0].refused:
        raise DerivationsError(str(problems[0]))

    outcomes = _judge_all(documents, jobs)
    if progress and sys.stderr.isatty():
        outcomes = _with_bar(outcomes, len(documents))
    findings: dict[tuple[Place, int], Finding] = {}
    for index, outcome in sorted(outcomes, key=lambda pair: pair[0]):
        problems += documents[index].problems
        if isinstance(outcome, Problem):
            problems.append(outcome)
            continue
        marked, stale = apply_marks(outcome, documents[index].marks)
        problems += stale
        left_out = {path for path in {f.place.path for f in marked} if reading.excludes(Path(path))}
        turns: Counter[object] = Counter()  # The steps that one macro writes share its place.
        for finding in marked:  # A file that is included twice is reported once.
            turns[spot := (finding.formula, finding.place)] += 1
            if finding.place.path not in left_out:
                findings.setdefault((finding.place, turns[spot]), finding)
    files = {real(Path(document.path)) for document in documents}
    files.update(path for document in documents for path in document.included)
    inputs = tuple(sorted(files.union(reading.seen, *(document.inputs for document in documents))))
    return Report(tuple(findings.values()), tuple(dict.fromkeys(problems)), len(files), inputs)


class _Reading:
    """The documents read so far, each once, and what kept others from being read."""

    def __init__(self, root: Path | None) -> None:
        self.root = root
        self.documents: list[Document] = []
        self.problems: list[Problem] = []
        self.seen: set[Path] = set()
        self._settings_of = cache(find_settings)

    def add_folder(self, folder: Path) -> None:
        root = self.root or project_root(folder)
        for path in walk(folder, FORMATS):
            if self.excludes(path):
                continue
            if path.is_symlink() and not real(path).is_relative_to(root):
                self.problems.append(Problem(str(path), "skipped: it links out of the project"))
            else:
                self.add(path)

    def add(self, path: Path, from_stdin: bool = False) -> None:
        if real(path) in self.seen:
            return
        self.seen.add(real(path))
        if self.excludes(path):
            self.problems.append(Problem(str(path), "skipped: [tool.derivations] excludes it"))
            return
        settings = self._settings(path)
        try:
            text = decode(sys.stdin.buffer, MAX_FILE_BYTES) if from_stdin else None
            self.documents.append(read(path, text, self.root, settings))
        except Refused as error:
            self.problems.append(Problem(str(path), str(error), refused=True))
        except Exception as error:
            self.problems.append(internal_error(str(path), error))

    def _settings(self, path: Path) -> Settings | None:
        return self._settings_of(real(path.parent))

    def excludes(self, path: Path) -> bool:
        settings = self._settings(path)
        return settings is not None and settings.excludes(real(path.parent) / path.name)


def _main_documents(documents: Sequence[Document]) -> list[Document]:
    """Leave out each file that another includes: it is judged there, with what precedes it."""
    covered: set[Path] = set()
    main = set()
    for document in sorted(documents, key=lambda document: -len(set(document.included))):
        if real(Path(document.path)) not in covered:
            main.add(document.path)
            covered.update(document.included)
    return [document for document in documents if document.path in main]


def _judge_all(documents: Sequence[Document], jobs: int | None) -> Iterable[tuple[int, Outcome]]:
    signs = [
        sum(item.text.count("=") for item in document.items if isinstance(item, Formula))
        for document in documents
    ]
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    worthwhile = 1 + (sum(signs) - max(signs, default=0)) // _SIGNS_PER_PROCESS
    jobs = min(jobs or cores or 1, worthwhile, len(documents))
    if jobs > 1:
        return judge_in_parallel(documents, jobs)
    return enumerate(map(judge_safely, documents))


def _with_bar(outcomes: Iterable[tuple[int, Outcome]], total: int) -> Iterator[tuple[int, Outcome]]:
    from rich.console import Console
    from rich.progress import track

    yield from track(outcomes, "Checking", total, console=Console(stderr=True), transient=True)
