"""One expression or statement of a page, in whichever of our three languages it was written."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from derivations.steps.transcription import transcribed
from derivations.terms import Node, to_latex, to_text
from derivations.verdicts.sympy_claims import as_node

Source = Any
"""LaTeX, a term, a whole number or a SymPy object."""


@dataclass(frozen=True)
class Formula:
    """`source` as LaTeX, as plain text and as SymPy.

    A side of a step that was written in LaTeX comes with the term that it was `read` as.

    >>> import sympy
    >>> Formula(sympy.Symbol("w") ** 2).text
    'w²'
    """

    source: Source
    read: Node | None = field(default=None, compare=False, repr=False)
    spellings: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)
    plain: str | None = field(default=None, compare=False, repr=False)  # LaTeX's twin, if known

    @cached_property
    def term(self) -> Node | None:
        return self.read if isinstance(self.source, str) else as_node(self.source)

    @cached_property
    def latex(self) -> str:
        if isinstance(self.source, str):
            return self.source
        return to_latex(as_node(self.source), self.spellings)

    @property
    def text(self) -> str:
        if isinstance(self.source, str):
            return self.plain or transcribed(self.source)
        return to_text(as_node(self.source), self.spellings)

    @cached_property
    def sympy(self) -> Any:
        """None for an ill-formed formula."""
        from derivations.terms.to_sympy import to_sympy

        if isinstance(self.source, str | int | Node):
            return to_sympy(self.term) if self.term else None
        return self.source

    def __str__(self) -> str:
        return self.text
