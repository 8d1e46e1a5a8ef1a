"""Show the verdicts that differ between two commits, over a folder of documents.

    python tools/compare.py OLD NEW FOLDER

`.` stands for the work tree. The findings of a commit are kept in the user's cache folder, so
only what is new is run again.
"""

import argparse
import hashlib
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

PROJECT = Path(__file__).resolve().parent.parent
Findings = dict[tuple[str, int, int, int], dict[str, Any]]


def git(*words: str) -> bytes:
    return subprocess.run(["git", *words], cwd=PROJECT, check=True, capture_output=True).stdout


def run_check(code: Path, folder: Path) -> str:
    command = [sys.executable, "-P", "-m", "derivations", "check", ".", "--format", "json"]
    with tempfile.TemporaryDirectory() as cache:
        settings = os.environ | {"PYTHONPATH": str(code), "XDG_CACHE_HOME": cache}
        done = subprocess.run(command, cwd=folder, env=settings, capture_output=True, text=True)
    if not done.stdout:
        sys.exit(f"the check failed: {done.stderr.strip()}")
    return done.stdout


def report_of(revision: str, folder: Path) -> str:
    if revision == ".":
        return run_check(PROJECT, folder)
    commit = git("rev-parse", "--verify", f"{revision}^{{commit}}").decode().strip()
    digest = hashlib.sha256(commit.encode())
    for path in sorted(path for path in folder.rglob("*") if path.is_file()):
        digest.update(bytes(path.relative_to(folder)) + path.read_bytes())
    kept = user_cache_path("derivations-compare", ensure_exists=True) / digest.hexdigest()
    if not kept.exists():
        with tempfile.TemporaryDirectory() as code:
            subprocess.run(["tar", "-x", "-C", code], input=git("archive", commit), check=True)
            kept.write_text(run_check(Path(code), folder), "utf-8")
    return kept.read_text("utf-8")


def by_place(report: str) -> Findings:
    """A relation is known by its end, since its start depends on its verdict."""
    findings = json.loads(report)["findings"]
    return {(f["path"], f.get("cell") or 0, f["end_line"], f["end_column"]): f for f in findings}


def differences(old: Findings, new: Findings) -> list[str]:
    lines, counts = [], Counter[str]()
    for place in sorted(old.keys() | new.keys()):
        before, after = (side.get(place, {"verdict": "nothing"}) for side in (old, new))
        if before["verdict"] != after["verdict"]:
            change = f"{before['verdict']} -> {after['verdict']}"
            path, cell, line, _ = place
            where = f"{path}:cell {cell}:{line}" if cell else f"{path}:{line}"
            lines.append(f"{where}: {change}: {after.get('message', '')}")
            counts[change] += 1
    return lines + [f"{count:6} {change}" for change, count in counts.most_common()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("old")
    parser.add_argument("new")
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    old, new = (by_place(report_of(each, args.folder.resolve())) for each in (args.old, args.new))
    print("\n".join(differences(old, new)) or "No verdict differs.")


if __name__ == "__main__":
    main()
