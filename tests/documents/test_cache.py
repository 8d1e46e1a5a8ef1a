import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from derivations import check
from derivations.documents import cache, rechecking
from derivations.documents.cache import Cache, cache_file
from derivations.documents.judging import Plan
from derivations.reports.machine import check_json

PARTS = [
    "Let $k = 2$.", "Let $k = 3$.", "$$k^2 + 1 = 5$$", "# A section", "", r"$\def\m{2}$",
    r"$\def\m{3}$", r"$\m + 2 = 4$", "$$f = (a + k)^2 = a^2 + 4a + 4$$", "$$= (a + 2)^2$$",
    "Let $A$ be a symmetric matrix.", "Let $A$ be a matrix.", "$$B = A + A^T = 2A$$",
    "<!-- derivations: wrong -->", "<!-- derivations: given k = 1 -->", "$2x = 6$, so $x = 3$.",
]  # fmt: skip


@pytest.mark.parametrize("seed", range(4))
def test_cached_and_fresh_results_are_the_same(tmp_path, seed):
    rng, path = random.Random(seed), tmp_path / "a.md"
    parts = rng.choices(PARTS, k=8)
    for _ in range(8):
        at = rng.randrange(len(parts))
        parts[at : at + rng.randrange(2)] = rng.choices(PARTS, k=rng.randrange(1, 3))
        path.write_text("\n\n".join(parts))
        fresh = check(path, cache=False)
        for _ in range(2):
            assert check_json(check(path)) == check_json(fresh)


def test_an_unchanged_file_is_not_judged_again(tmp_path, monkeypatch):
    (path := tmp_path / "a.md").write_text("$1 + 1 = 3$")
    assert check(path).alarms
    monkeypatch.setattr(rechecking, "Recheck", None)
    assert check(path).alarms
    assert check(path, cache=False).has_failed
    monkeypatch.setattr(cache, "version", lambda: "next")
    assert check(path).has_failed


def test_an_edit_costs_only_the_relations_that_it_touches(tmp_path, monkeypatch):
    (path := tmp_path / "a.md").write_text("$1 + 1 = 2$ and $2 + 2 = 4$")
    check(path)
    attempts, attempt = [], Plan.attempt
    monkeypatch.setattr(Plan, "attempt", lambda *both: attempts.append(both) or attempt(*both))
    path.write_text("A new line.\n\n$1 + 1 = 2$ and $2 + 2 = 5$")
    assert ([finding.verdict for finding in check(path)], len(attempts)) == (
        ["proved", "refuted"],
        1,
    )


@pytest.mark.parametrize("damage", ["garbage", "cut", "row", "folder"])
def test_damage_makes_a_miss(tmp_path, damage):
    Cache(path := tmp_path / "cache").put({"a": ["refuted"]})
    if damage == "row":
        with sqlite3.connect(path) as database:
            database.execute("""UPDATE results SET value = '["proved"]'""")
        database.close()
    elif damage == "folder":
        path = path / "below a file"
    else:
        path.write_bytes(path.read_bytes()[:5000] if damage == "cut" else b"garbage" * 999)
    assert Cache(path).get(["a"]) == {}
    Cache(path).put({"a": [1]})
    assert Cache(path).get(["a"]) == ({} if damage == "folder" else {"a": [1]})


def test_it_is_bounded_and_keeps_the_newest(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 100_000)
    for number in range(100):
        Cache(path := tmp_path / "cache").put({str(number): "x" * 5_000})
    assert path.stat().st_size < 120_000
    assert list(Cache(path).get(["0", "99"])) == ["99"]


def test_runs_at_once_lose_nothing(tmp_path):
    keys, path = list(map(str, range(40))), tmp_path / "cache"
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda key: Cache(path).put({key: key}), keys))
    assert Cache(path).get(keys) == {key: key for key in keys}


def test_no_cache_lies_in_the_work_tree_under_check(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    assert cache_file([tmp_path / "a.md"])
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: Path(tmp_path, ".cache"))
    assert cache_file([tmp_path / "a.md"]) is None
