"""The macros in force as a document unfolds. In TeX, a definition ends with its group."""

import re

from derivations.documents.formats.files import Refused
from derivations.latex import Macros
from derivations.latex.parsing.definers import DEFINER

MAX_MACRO_COPIES = 5_000_000

_REQUIRE = re.compile(r"\\require\s*\{(\w+)\}")


class MacroScopes:
    """The table is copied when it changes after a use, so formulas keep the meanings they had."""

    def __init__(self, macros: Macros) -> None:
        self._macros, self._is_shared = macros, True
        self._outer: list[tuple[Macros, int]] = []
        self._global: list[str] = []
        self._copies = 0

    def now(self) -> Macros:
        self._is_shared = True
        return self._macros

    def is_authors(self, command: str) -> bool:
        return self._macros.is_authors(command)

    def define(self, text: str, is_global: bool = False) -> None:
        for package in _REQUIRE.findall(text):
            self.load(package)
        if DEFINER.search(text):
            self._own().learn(text)
            self._global += [text] * is_global

    def load(self, package: str) -> None:
        self._own().load(package)

    def enter(self) -> None:
        self._outer.append((self.now(), len(self._global)))

    def leave(self) -> None:
        outer, count = self._outer.pop()
        if outer is not self._macros:
            self._macros, self._is_shared = outer, True
            for text in self._global[count:]:
                self._spend(len(text))
                self._own().learn(text)

    def _own(self) -> Macros:
        if self._is_shared:
            self._spend(len(self._macros.table))
            self._macros, self._is_shared = self._macros.copy(), False
        return self._macros

    def _spend(self, work: int) -> None:
        self._copies += work
        if self._copies > MAX_MACRO_COPIES:
            raise Refused("its macros change too often (docs/limits.md)")
