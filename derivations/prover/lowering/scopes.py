"""Where in a statement a term stands: the binders around it, and the conditions for reaching it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from derivations.prover.algebra.polynomials import ONE, Atom, Poly, Variable, multiply
from derivations.terms import Symbol


@dataclass
class Scope:
    """One step inwards from `parent`. It may bind symbols, set a guard or pick a sample."""

    parent: Scope | None = None
    values: dict[Symbol, Poly | Variable] = field(default_factory=dict)
    guard: Poly = ONE
    witness: Atom | None = None  # an index that has values only where the guard is 1
    sample: Poly | None = None
    sealed: bool = False  # terms lowered here are not remembered outside
    done: dict[Any, Any] = field(default_factory=dict)

    @property
    def is_open(self) -> bool:
        return not self.sealed and self.guard == ONE

    def lookup(self, symbol: Symbol) -> Poly | Variable | None:
        if symbol in self.values:
            return self.values[symbol]
        return self.parent.lookup(symbol) if self.parent else None

    def current_sample(self) -> Poly:
        assert self.sample or self.parent
        return self.sample or self.parent.current_sample()  # type: ignore[union-attr]

    def condition(self, poly: Poly) -> Poly:
        """The indicator of reaching this place, for a fact about `poly`."""
        own = ONE if self.witness in poly.indices else self.guard
        return multiply([own, self.parent.condition(poly)]) if self.parent else own
