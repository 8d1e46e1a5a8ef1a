"""From the paths that a user names to the documents in them."""

import sys
from functools import cache
from pathlib import Path

from derivations.documents.formats import FORMATS, OTHER_FORMATS, Project, Refused, read
from derivations.documents.formats.files import MAX_FILE_BYTES, Unsaved, decode, project_root, real
from derivations.documents.formats.folders import walk
from derivations.documents.formats.settings import Settings, find_settings
from derivations.documents.rechecking import internal_error
from derivations.documents.source import Document, Problem


class Gathering:
    """The documents read so far, each once, and what kept others from being read."""

    def __init__(self, root: Path | None, unsaved: Unsaved | None = None) -> None:
        self.root, self.unsaved = root and real(root), unsaved
        self.documents: list[Document] = []
        self.problems: list[Problem] = []
        self.passed_over: list[str] = []
        self.seen: set[Path] = set()
        self._settings_of = cache(find_settings)
        self._root_of = cache(project_root)
        self._project = cache(Project)

    def add_folder(self, folder: Path) -> None:
        root = self.root or project_root(folder)
        for path in walk(folder, (*FORMATS, *OTHER_FORMATS)):
            if self.excludes(path):
                continue
            if path.suffix.lower() in OTHER_FORMATS:
                self.passed_over.append(str(path))
            elif path.is_symlink() and not real(path).is_relative_to(root):
                self.problems.append(Problem(str(path), "skipped: it links out of the project"))
            else:
                self.add(path, root=root, may_be_data=path.suffix.lower() == ".txt")

    def add(
        self,
        path: Path,
        from_stdin: bool = False,
        root: Path | None = None,
        may_be_data: bool = False,
    ) -> None:
        if real(path) in self.seen:
            return
        self.seen.add(real(path))
        if self.excludes(path):
            self.problems.append(Problem(str(path), "skipped: [tool.derivations] excludes it"))
            return
        try:
            text = decode(sys.stdin.buffer, MAX_FILE_BYTES) if from_stdin else None
            self.documents.append(self.read(path, text, root))
        except Refused as error:
            if may_be_data:
                self.passed_over.append(f"{path} ({error})")
            else:
                self.problems.append(Problem(str(path), str(error), refused=True))
        except Exception as error:
            self.problems.append(internal_error(str(path), error))

    def read(self, path: Path, text: str | None = None, root: Path | None = None) -> Document:
        project = self._project(self.root or root or self._root_of(path.parent))
        return read(path, text, project, self._settings(path), self.unsaved)

    def excludes(self, path: Path) -> bool:
        settings = self._settings(path)
        return settings is not None and settings.excludes(real(path.parent) / path.name)

    def main_documents(self) -> list[Document]:
        """Leave out each file that another includes: it is judged there, with what precedes it."""
        covered: set[Path] = set()
        main = set()
        for document in sorted(self.documents, key=lambda document: -len(set(document.included))):
            if real(Path(document.path)) not in covered:
                main.add(document.path)
                covered.update(document.included)
        return [document for document in self.documents if document.path in main]

    def _settings(self, path: Path) -> Settings | None:
        return self._settings_of(real(path.parent))
