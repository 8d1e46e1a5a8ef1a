"""Judging documents in several processes.

`multiprocessing` would either fork or run the caller's script again, which breaks every script
without a `__main__` guard. So a worker is a new interpreter that runs this module, and trades
pickles with its parent over pipes. A worker that dies costs one document.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from queue import SimpleQueue

from derivations.documents.finding import Finding
from derivations.documents.judge import judge
from derivations.documents.source import Document, Problem

Outcome = list[Finding] | Problem

# At Python's usual pace the garbage collector takes a tenth of a check's time.
_PACE = 20_000, 100


def judge_safely(document: Document) -> Outcome:
    """The findings in reading order, or the fault that kept the judge from any."""
    order = {item: index for index, item in enumerate(document.items)}
    usual = gc.get_threshold()
    gc.set_threshold(*_PACE)
    try:
        return sorted(judge(document), key=lambda finding: order[finding.formula])
    except Exception as error:
        return internal_error(document.path, error)
    finally:
        gc.set_threshold(*usual)


def internal_error(path: str, error: Exception) -> Problem:
    return Problem(path, f"internal error: {error!r:.200}", refused=True)


def judge_in_parallel(documents: Sequence[Document], jobs: int) -> Iterator[tuple[int, Outcome]]:
    """Each document's index and outcome, as they come. The longest start first."""
    workers = [_Worker() for _ in range(jobs)]
    idle: SimpleQueue[_Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def work(index: int) -> tuple[int, Outcome]:
        worker = idle.get()
        try:
            return index, worker.judge(documents[index])
        finally:
            idle.put(worker)

    order = sorted(range(len(documents)), key=lambda index: -len(documents[index].items))
    threads = ThreadPoolExecutor(jobs)
    try:
        for future in as_completed([threads.submit(work, index) for index in order]):
            yield future.result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.stop()


class _Worker:
    def __init__(self) -> None:
        self._process = self._start()

    @staticmethod
    def _start() -> "subprocess.Popen[bytes]":
        # -P keeps the folder under check from shadowing a module.
        return subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )

    def judge(self, document: Document) -> Outcome:
        if self._process.returncode is not None:
            self._process = self._start()
        assert self._process.stdin and self._process.stdout
        try:
            pickle.dump(document, self._process.stdin)
            self._process.stdin.flush()
            outcome: Outcome = pickle.load(self._process.stdout)
        except Exception as error:
            self.stop()
            return internal_error(document.path, error)
        return outcome

    def stop(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()
        self._process.wait()


def serve() -> None:
    """A worker's life: it ends when its parent closes the pipe."""
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    with suppress(EOFError):
        while True:
            replies.write(pickle.dumps(judge_safely(pickle.load(sys.stdin.buffer))))
            replies.flush()
