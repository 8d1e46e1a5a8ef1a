"""`[tool.derivations]` in pyproject.toml: what to leave out, and what holds in a whole book."""

from __future__ import annotations

import os
import tomllib
from dataclasses import dataclass
from pathlib import Path

from pathspec import GitIgnoreSpec

from derivations.documents.formats.files import Refused, git_top, load, real
from derivations.terms import DerivationsError

KEYS = ("exclude", "macros", "given")


@dataclass(frozen=True)
class Settings:
    """`macros` are the macro files, which lie under `root`."""

    path: Path
    exclude: GitIgnoreSpec
    macros: tuple[Path, ...]
    given: tuple[str, ...]
    root: Path

    def excludes(self, path: Path) -> bool:
        return self.exclude.match_file(os.path.relpath(path, self.path.parent))


def find_settings(folder: Path) -> Settings | None:
    """The nearest `[tool.derivations]` at or above `folder`, within its git work tree."""
    top = git_top(folder)
    for parent in (folder, *folder.parents):
        path = parent / "pyproject.toml"
        try:
            if os.path.isfile(path) and (settings := _read(path, top or parent)):
                return settings
        except (Refused, ValueError, RecursionError) as error:
            raise DerivationsError(f"{path}: {error}") from error
        if parent == top:
            break
    return None


def _read(path: Path, root: Path) -> Settings | None:
    text = load(path)
    match tomllib.loads(text) if "derivations" in text else None:
        case {"tool": {"derivations": dict(table)}}:
            pass
        case _:
            return None
    for key, value in table.items():
        if key not in KEYS:
            raise Refused(f"[tool.derivations] has no key '{key}': use {', '.join(KEYS)}")
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise Refused(f"'{key}' in [tool.derivations] must be a list of strings")
    files = {name: real(path.parent / name) for name in table.get("macros", [])}
    for name, file in files.items():
        if not (file.is_relative_to(root) and os.path.isfile(file)):
            raise Refused(f"the macro file {name} is missing, or is outside the project")
    exclude = GitIgnoreSpec.from_lines(table.get("exclude", []))
    return Settings(path, exclude, tuple(files.values()), tuple(table.get("given", [])), root)
