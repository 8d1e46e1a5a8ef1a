"""Results kept between runs, as JSON in one SQLite file in the user's cache folder.

Any fault of the file makes a miss, never an error. Each row carries a checksum, and its key covers
the code that made it.
"""

from __future__ import annotations

import json
import os
import sqlite3
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import cache
from hashlib import blake2b
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import platformdirs

from derivations.documents.formats.files import git_top, real

MAX_BYTES = 128 * 2**20
MAX_IN_MEMORY = 50_000
_PATIENCE = 2.0  # seconds, while another run writes
_HOUR = 3_600


def digest(*parts: object) -> str:
    return blake2b(ascii(parts).encode(), digest_size=20).hexdigest()


@cache
def version() -> str:
    """Changes with our source, even between releases, and with Python, SymPy and FLINT."""
    walk = os.walk(Path(__file__).parents[1])
    ours = (f"{top}/{name}" for top, _, names in walk if "__pycache__" not in top for name in names)
    theirs = (spec.origin for spec in map(find_spec, ("sympy", "flint", "mpmath")) if spec)
    states = [(path, os.stat(path)) for path in (*sorted(ours), *theirs) if path]
    return digest(sys.version, [(path, state.st_size, state.st_mtime_ns) for path, state in states])


def cache_file(documents: Iterable[Path]) -> Path | None:
    """None if the file would lie in a work tree under check, where a pull request can write."""
    folder = real(platformdirs.user_cache_path("derivations", appauthor=False))
    trees = {git_top(above) for above in {real(path).parent for path in documents}}
    if any(tree and folder.is_relative_to(tree) and tree != real(Path.home()) for tree in trees):
        return None
    return folder / "results.sqlite3"


class Cache:
    """Plain data by key. With no `path`, it lasts only as long as this object."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path
        self._memory: dict[str, Any] = {}

    def get(self, keys: Iterable[str]) -> dict[str, Any]:
        """The values of those keys that have one."""
        wanted = dict.fromkeys(keys)
        found = {key: self._memory[key] for key in wanted if key in self._memory}
        if self.path and len(found) < len(wanted):
            with suppress(sqlite3.Error, OSError), self._opened(self.path) as database:
                stored = dict(_rows(database, (key for key in wanted if key not in found)))
                found |= stored
                self._remember(stored)
        return found

    def put(self, values: Mapping[str, Any]) -> None:
        texts = {key: json.dumps(value) for key, value in values.items()}
        self._remember({key: json.loads(text) for key, text in texts.items()})
        if not (self.path and values):
            return
        named = [(digest(version(), key), text) for key, text in texts.items()]
        rows = [(name, text, digest(name, text), time.time()) for name, text in named]
        with suppress(sqlite3.Error, OSError), self._opened(self.path) as database:
            database.executemany("REPLACE INTO results VALUES (?, ?, ?, ?)", rows)
            _trim(database)

    def _remember(self, values: Mapping[str, Any]) -> None:
        if len(self._memory) > MAX_IN_MEMORY:
            self._memory.clear()
        self._memory |= values

    @staticmethod
    @contextmanager
    def _opened(path: Path) -> Iterator[sqlite3.Connection]:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(path, timeout=_PATIENCE)) as database, database:
                database.text_factory = lambda data: data.decode(errors="replace")
                database.execute("PRAGMA synchronous = OFF")
                database.execute(
                    "CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, value, sum, used)"
                )
                yield database
        except sqlite3.DatabaseError as error:
            if "locked" not in str(error):  # It is damaged, so the next use starts anew.
                path.unlink(missing_ok=True)
            raise


def _rows(database: sqlite3.Connection, keys: Iterable[str]) -> list[tuple[str, Any]]:
    found, aged, now = [], [], time.time()
    for key in keys:
        name = digest(version(), key)
        query = "SELECT value, sum, used < ? FROM results WHERE key = ?"
        for text, checksum, is_aged in database.execute(query, (now - _HOUR, name)):
            if checksum == digest(name, text):
                found.append((key, json.loads(text)))
                aged += [(now, name)] * bool(is_aged)
    if aged:
        database.executemany("UPDATE results SET used = ? WHERE key = ?", aged)
    return found


def _trim(database: sqlite3.Connection) -> None:
    """Drop the half that was used longest ago, until the rest fits. SQLite reuses the room."""

    def pragma(name: str) -> int:
        return int(database.execute(f"PRAGMA {name}").fetchone()[0])

    oldest = "SELECT key FROM results ORDER BY used LIMIT (SELECT count(*) / 2 + 1 FROM results)"
    while (pragma("page_count") - pragma("freelist_count")) * pragma("page_size") > MAX_BYTES:
        if not database.execute(f"DELETE FROM results WHERE key IN ({oldest})").rowcount:
            return
