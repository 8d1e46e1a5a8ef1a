"""A whole check: find the files, read them, judge them, and gather one report."""

import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from derivations.documents.cache import Cache, cache_file
from derivations.documents.finding import Finding
from derivations.documents.formats.files import Unsaved, real
from derivations.documents.gathering import Gathering
from derivations.documents.marks import apply_marks
from derivations.documents.rechecking import Outcome, judge_all
from derivations.documents.report import Report
from derivations.documents.source import Place, Problem
from derivations.terms import DerivationsError


def check(
    *paths: str | os.PathLike[str],
    root: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    stdin_name: str = "<stdin>",
    progress: bool = False,
    cache: bool = True,
    unsaved: Unsaved | None = None,
) -> Report:
    """Check every step in the given files and folders; `-` is standard input.

    No include may leave `root`. At most `jobs` processes work at once, by default one per core.
    A file that cannot be read is listed in `Report.problems`; if it is the only file, that is a
    `DerivationsError`. `progress` shows a bar if standard error is a terminal. With `cache`,
    results are kept in the user's cache folder. `unsaved` maps the real path of a file to a text
    that stands in for it.

    >>> [finding.verdict.value for finding in check("examples/slips.md").alarms]
    ['refuted', 'refuted', 'ill-formed']
    """
    gathering = Gathering(None if root is None else Path(root), unsaved)
    for path in paths:
        if path == "-":
            gathering.add(Path(stdin_name), from_stdin=True)
        elif os.path.isdir(path):
            gathering.add_folder(Path(path))
        else:
            gathering.add(Path(path))
    documents, problems = gathering.main_documents(), gathering.problems
    if not documents and len(problems) == 1 and problems[0].refused:
        raise DerivationsError(str(problems[0]))

    outcomes = judge_all(documents, Cache(cache_file(gathering.seen) if cache else None), jobs)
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
        left_out = {p for p in {f.place.path for f in marked} if gathering.excludes(Path(p))}
        turns: Counter[object] = Counter()  # The steps that one macro writes share its place.
        for finding in marked:  # A file that is included twice is reported once.
            turns[spot := (finding.formula, finding.place)] += 1
            if finding.place.path not in left_out:
                findings.setdefault((finding.place, turns[spot]), finding)
    files = {real(Path(document.path)) for document in documents}
    files.update(path for document in documents for path in document.included)
    inputs = files.union(gathering.seen, *(document.inputs for document in documents))
    return Report(
        tuple(findings.values()),
        tuple(dict.fromkeys(problems)),
        len(files),
        tuple(sorted(inputs)),
        tuple(gathering.passed_over),
        tuple(documents),
    )


def _with_bar(outcomes: Iterable[tuple[int, Outcome]], total: int) -> Iterator[tuple[int, Outcome]]:
    from rich.console import Console
    from rich.progress import track

    # A bar that refreshes itself has a thread, and workers could not be forked.
    console = Console(stderr=True)
    yield from track(
        outcomes, "Checking", total, auto_refresh=False, console=console, transient=True
    )
