"""Running jobs in several processes.

`multiprocessing` would either fork or run the caller's script again, which breaks every script
without a `__main__` guard. So a worker is a new interpreter that runs this module, and trades
pickles with its parent over pipes. A worker that dies costs one job.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import Any

Job = Callable[..., Any]


class Pool:
    """At most `size` processes, of which this is one. So no job waits for a worker to start."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._workers: list[_Worker] = []

    def __enter__(self) -> Pool:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            worker.stop()

    def run(
        self, jobs: Sequence[Job], processes: int, set_up: Job | None = None, shared: object = None
    ) -> Iterator[tuple[int, Any]]:
        """Each job's index, with its result or its exception, as they come.

        With `set_up`, each job is called with what that returns, which here is `shared`.
        """
        count = min(self._size, processes, len(jobs)) - 1
        self._workers += [_Worker() for _ in range(count - len(self._workers))]
        waiting = deque(enumerate(jobs))
        done: SimpleQueue[tuple[int, Any]] = SimpleQueue()
        for worker in self._workers:
            worker.orders.put((set_up, waiting, done))
        try:
            for _ in jobs:
                with suppress(IndexError):
                    if done.empty():
                        index, job = waiting.popleft()
                        done.put((index, _result(job, [shared] if set_up else [])))
                yield done.get()
        finally:
            waiting.clear()


def _result(job: Job, arguments: list[object]) -> Any:
    try:
        return job(*arguments)
    except Exception as error:
        return error


_Order = tuple[Job | None, deque[tuple[int, Job]], SimpleQueue[tuple[int, Any]]]


class _Worker:
    """A process, and the thread that feeds it."""

    def __init__(self) -> None:
        self.orders: SimpleQueue[_Order | None] = SimpleQueue()
        # -P keeps the folder under check from shadowing a module.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
        self._thread = Thread(target=self._feed, daemon=True)
        self._thread.start()

    def _feed(self) -> None:
        while order := self.orders.get():
            set_up, waiting, done = order
            if waiting and self._ask(True, set_up) is not None:
                return
            with suppress(IndexError):
                while self._process.returncode is None:
                    index, job = waiting.popleft()
                    done.put((index, self._ask(False, job)))

    def _ask(self, is_set_up: bool, job: Job | None) -> Any:
        assert self._process.stdin and self._process.stdout
        try:
            pickle.dump((is_set_up, job), self._process.stdin)
            self._process.stdin.flush()
            return pickle.load(self._process.stdout)
        except Exception as error:
            self._process.kill()
            self._process.wait()
            return error

    def stop(self) -> None:
        self.orders.put(None)
        self._process.kill()
        self._thread.join()
        with suppress(OSError), self._process:
            pass


def serve() -> None:
    """A worker's life: it ends when its parent closes the pipe."""
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    arguments: list[object] = []
    with suppress(EOFError):
        while True:
            is_set_up, job = pickle.load(sys.stdin.buffer)
            if is_set_up:
                arguments = [job()] if job else []
            replies.write(pickle.dumps(None if is_set_up else _result(job, arguments)))
            replies.flush()
