"""Running jobs in several processes.

`multiprocessing` may run the caller's script again, which breaks every script without a `__main__`
guard. So a worker trades pickles with its parent over pipes. Where that is safe it is a fork, which
has nothing to import or prepare, and else a new interpreter. A worker that dies costs one job.
"""

from __future__ import annotations

import gc
import os
import pickle
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import IO, Any

Job = Callable[..., Any]


class Pool:
    """At most `size` processes, of which this is one. So no job waits for a worker to start."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._workers: list[_Worker] = []

    def __enter__(self) -> Pool:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def _stop(self) -> None:
        while self._workers:
            self._workers.pop().stop()

    def run(
        self, jobs: Sequence[Job], processes: int, set_up: Job | None = None, shared: object = None
    ) -> Iterator[tuple[int, Any]]:
        """Each job's index, with its result or its exception, as they come.

        With `set_up`, each job is called with what that returns, which here is `shared`.
        """
        count, arguments = min(self._size, processes, len(jobs)) - 1, [shared] if set_up else []
        is_forked = not self._workers and _may_fork()
        new = range(count - len(self._workers))
        started = [_Fork(arguments) if is_forked else _interpreter() for _ in new]
        self._workers += map(_Worker, started)
        waiting = deque(enumerate(jobs))
        done: SimpleQueue[tuple[int, Any]] = SimpleQueue()
        for worker in self._workers:
            worker.orders.put((not is_forked, set_up, waiting, done))
        try:
            for _ in jobs:
                with suppress(IndexError):
                    if done.empty():
                        index, job = waiting.popleft()
                        done.put((index, _result(job, arguments)))
                yield done.get()
        finally:
            waiting.clear()
            if is_forked:
                self._stop()


def _result(job: Job, arguments: list[object]) -> Any:
    try:
        return job(*arguments)
    except Exception as error:
        return error


_Order = tuple[bool, Job | None, deque[tuple[int, Job]], SimpleQueue[tuple[int, Any]]]


class _Worker:
    """A process, and the thread that feeds it."""

    def __init__(self, process: subprocess.Popen[bytes] | _Fork) -> None:
        self.orders: SimpleQueue[_Order | None] = SimpleQueue()
        self._process = process
        self._thread = Thread(target=self._feed, daemon=True)
        self._thread.start()

    def _feed(self) -> None:
        while order := self.orders.get():
            is_unprepared, set_up, waiting, done = order
            if waiting and is_unprepared and self._ask(True, set_up) is not None:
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
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            with suppress(OSError):
                pipe.close()
        self._process.wait()


def _interpreter() -> subprocess.Popen[bytes]:
    # -P keeps the folder under check from shadowing a module.
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
    )


def _may_fork() -> bool:
    """Only on Linux, and with no other thread, which might hold a lock."""
    with suppress(OSError):
        return sys.platform == "linux" and len(os.listdir("/proc/self/task")) == 1
    return False


class _Fork:
    """A copy of this process that calls its jobs with `arguments`. It is handled like a `Popen`."""

    def __init__(self, arguments: list[object]) -> None:
        (orders, self.stdin), (self.stdout, replies) = _pipe(), _pipe()
        self.returncode: int | None = None
        self._pid = os.fork()
        if not self._pid:
            try:
                self.stdin.close()
                self.stdout.close()
                gc.freeze()  # A collection would copy every page.
                _answer(orders, replies, arguments)
            finally:
                os._exit(0)
        orders.close()
        replies.close()

    def kill(self) -> None:
        if self.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGKILL)

    def wait(self) -> None:
        if self.returncode is None:
            self.returncode = -signal.SIGKILL
            with suppress(ChildProcessError):
                os.waitpid(self._pid, 0)


def _pipe() -> tuple[IO[bytes], IO[bytes]]:
    reading, writing = os.pipe()
    return open(reading, "rb"), open(writing, "wb")


def serve() -> None:
    """The life of a new interpreter."""
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    _answer(sys.stdin.buffer, replies, [])


def _answer(orders: IO[bytes], replies: IO[bytes], arguments: list[object]) -> None:
    """It ends when the parent closes the pipe."""
    with suppress(EOFError):
        while True:
            is_set_up, job = pickle.load(orders)
            if is_set_up:
                arguments = [job()] if job else []
            replies.write(pickle.dumps(None if is_set_up else _result(job, arguments)))
            replies.flush()
