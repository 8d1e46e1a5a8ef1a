"""The whole catalog, on several cores. The caller's script needs a `__main__` guard."""

import gc
import os
import signal
from concurrent.futures import ProcessPoolExecutor

from derivations.catalog.index import ENTRIES, Entry, Run

MOST_WORKERS = 4
"""Each imports SymPy and SciPy, which takes longer than a few entries do."""


def run_all() -> list[Run]:
    os.environ["PYTHONSAFEPATH"] = "1"  # So that no local file shadows a worker's modules.
    with ProcessPoolExecutor(min(os.cpu_count() or 1, MOST_WORKERS), initializer=_start) as pool:
        return list(pool.map(Entry.run, ENTRIES.values()))


def _start() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    gc.set_threshold(100_000)  # Proofs make many objects, and few cycles.
