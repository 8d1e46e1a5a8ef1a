"""What every benchmark shares: best-of-several wall times, and Markdown tables."""

import subprocess
import sys
import timeit
from collections.abc import Callable, Iterable, Sequence


def seconds(work: Callable[[], object], repeat: int = 3, number: int = 1) -> float:
    """The least time of one call, over `repeat` rounds of `number` calls."""
    return min(timeit.repeat(work, repeat=repeat, number=number)) / number


def python_seconds(*arguments: object, repeat: int = 3) -> float:
    """The time of a whole `python ARGUMENTS` process. Exit status 1 only reports wrong maths."""

    def run() -> None:
        done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True)
        if done.returncode not in (0, 1) or b"Traceback" in done.stderr:
            raise RuntimeError(done.stderr.decode())

    return seconds(run, repeat)


def command_seconds(*arguments: object, repeat: int = 3) -> float:
    """The time of a whole `derivations ARGUMENTS` process."""
    return python_seconds("-m", "derivations", *arguments, repeat=repeat)


def import_sympy_seconds() -> float:
    """The yardstick for whole commands."""
    return python_seconds("-c", "import sympy", repeat=5)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)
