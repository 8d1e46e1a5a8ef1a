"""A binding of a document, with the line that says it."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from derivations.documents.links import Link
from derivations.documents.prose.narrative import Line
from derivations.latex import Fact, Naming
from derivations.latex import syntax as s
from derivations.latex.symbols.table import Binding


class Succession(Enum):
    """How a definition stands to the one before it of the same name."""

    SAME = "the text says that the two formulas are equal"
    OPEN = "it may be another formula for the same thing"
    NEW = "it starts a new binding"


@dataclass(eq=False, kw_only=True)
class Note(Binding):
    """A binding, with the line and the link that say it.

    A value belongs to one example, and a solution is an unknown again under a derivative. `rests`
    are the names that a worked-out value hangs on. A range may only follow from a `law`.
    """

    line: Line
    link: Link | None = None
    chain: s.Chain | None = None
    is_value: bool = False
    is_solution: bool = False
    succession: Succession = Succession.NEW
    rests: frozenset[str] = frozenset()
    law: Note | None = None

    @classmethod
    def at(cls, link: Link, fact: Fact, names: frozenset[str], source: Link) -> Note:
        """What an earlier link says, in force for one link alone."""
        place = link.number
        return cls(
            said=fact,
            names=names,
            position=place,
            start=place,
            foreseen=place,
            end=place + 1,
            line=source.line,
            link=source,
        )

    def age(self, link: Link) -> float:
        return 0.0 if self.line.is_stated else abs(link.line.time - self.line.time)

    def is_from(self, link: Link) -> bool:
        """Whether it comes from the very chain that the link is in."""
        return self.link is not None and self.link.first is link.first

    @property
    def naming(self) -> Naming:
        assert isinstance(self.said, Naming)
        return self.said

    @property
    def relation(self) -> s.Chain:
        assert isinstance(self.said, Fact)
        return self.said.chain
