"""The documents in a folder, less what git ignores."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from pathspec import GitIgnoreSpec

from derivations.documents.formats.files import Refused, git_top, load, real

_Rules = list[tuple[Path, GitIgnoreSpec]]


def walk(folder: Path, suffixes: Collection[str]) -> Iterator[Path]:
    """Each file with one of `suffixes`, in order of name, and each folder that cannot be listed.

    Hidden folders, installed packages and links to folders are passed over.
    """
    top = real(folder)
    work_tree = git_top(top) or top
    above = [parent for parent in reversed(top.parents) if parent.is_relative_to(work_tree)]
    # A folder that is asked for by name is read even if git ignores it.
    rules = [rule for parent in above for rule in _rules(parent) if not _ignored(top, True, [rule])]
    stack = [(top, rules, True)]
    while stack:
        path, rules, is_folder = stack.pop()
        try:
            entries = sorted(os.scandir(path), key=lambda entry: entry.name) if is_folder else None
        except OSError:
            entries = None
        if entries is None:
            yield folder / path.relative_to(top)
            continue
        rules = rules + _rules(path)
        for entry in reversed(entries):
            child, is_folder = Path(entry), entry.is_dir(follow_symlinks=False)
            if is_folder:
                wanted = entry.name != "node_modules" and not os.path.exists(child / "pyvenv.cfg")
            else:
                wanted = child.suffix.lower() in suffixes and os.path.isfile(child)
            if wanted and entry.name[0] != "." and not _ignored(child, is_folder, rules):
                stack.append((child, rules, is_folder))


def _rules(folder: Path) -> _Rules:
    file = folder / ".gitignore"
    if not os.path.isfile(file) or file.is_symlink():
        return []
    patterns = GitIgnoreSpec.from_lines([])
    with suppress(Refused):
        for line in load(file).splitlines():
            with suppress(ValueError):  # git, too, passes over a pattern that it cannot read.
                patterns += GitIgnoreSpec.from_lines([line])
    return [(folder, patterns)]


def _ignored(path: Path, is_folder: bool, rules: _Rules) -> bool:
    """The deepest .gitignore that speaks of `path` decides."""
    for folder, patterns in reversed(rules):
        name = path.relative_to(folder).as_posix() + "/" * is_folder
        if (ignored := patterns.check_file(name).include) is not None:
            return ignored
    return False
