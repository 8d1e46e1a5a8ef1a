"""What the facts say of the laws of random symbols, gathered for the engines."""

from collections.abc import Iterable
from typing import NamedTuple

from derivations.terms.nodes import Symbol, Var
from derivations.terms.statements import And, ForAll, Implies, Is, Normal
from derivations.terms.symbols import free
from derivations.terms.tree import Prop


class Stated(NamedTuple):
    """A law, for all values of the `indices` that meet the guard."""

    law: Normal
    indices: tuple[Var, ...]
    guard: Prop


class Laws:
    """`parameters` are the symbols on which expectations depend through a law."""

    def __init__(self, facts: Iterable[Prop]) -> None:
        self.normal: dict[Symbol, list[Stated]] = {}
        self.independent: set[Symbol] = set()
        self.apart: set[Symbol] = set()
        self.parameters: set[Symbol] = set()
        for fact in facts:
            self._gather(fact, (), ())

    def _gather(self, fact: Prop, indices: tuple[Var, ...], guards: tuple[Prop, ...]) -> None:
        match fact:
            case And(parts):
                for part in parts:
                    self._gather(part, indices, guards)
            case ForAll(index, body):
                self._gather(body, (*indices, index), guards)
            case Implies(guard, body):
                self._gather(body, indices, (*guards, guard))
            case Is(Var() as var, "independent"):
                self.independent.add(var.symbol)
            case Normal(var, mean, covariance, is_apart):
                self.apart.update([var.symbol] * is_apart)
                self.normal.setdefault(var.symbol, []).append(Stated(fact, indices, And(guards)))
                self.parameters |= free(mean, covariance) - free(*indices)
