"""A counterexample to a translated claim, told in the terms of the claim as it was written."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from flint import fmpq

from derivations.refuter.counterexample import (
    Counterexample,
    _assignments,
    _listed,
    _matrix,
    _sides,
)
from derivations.refuter.numbers import Undefined, precision
from derivations.refuter.scope import Scope
from derivations.refuter.shrinking import shrink
from derivations.refuter.values import integers, matrix
from derivations.terms import Budget, DerivationsError, Prop, Term, Var
from derivations.terms.records import cached_property

OWN = "°"  # in the name of every symbol that a translation adds

Runs = Sequence[tuple[Var, Term, Term]]


class Row(NamedTuple):
    """A term to show, for each value of some indices between their limits."""

    term: Term
    runs: Runs = ()


class Source(NamedTuple):
    """The statement that was translated, and how to put another into the same tables."""

    statement: Prop
    translated: Callable[[Prop], Prop]


class Retold(Counterexample):
    """It shows the `rows` in place of the symbols that the author did not write."""

    def __init__(
        self, example: Counterexample, rows: Mapping[str, Row], source: Source | None = None
    ) -> None:
        super().__init__(example._found)
        self._source = source
        self._rows: dict[str, Row] = {**getattr(example, "_rows", {}), **rows}

    @cached_property
    def _data(self) -> dict[str, Any]:
        with precision():
            point, _, keys = shrink(self._found)
            point.budget = Budget(10 * Budget.left)
            members = list(dict.fromkeys((key.symbol, key.indices) for key in keys))
            own = dict(_assignments(point, members))
            shown = {}
            for name, row in self._rows.items():
                with suppress(Undefined, DerivationsError, KeyError):
                    shown[name] = _table(row.term, row.runs, Scope(point))
            values = shown | {k: v for k, v in own.items() if OWN not in k and k not in shown}
            return {"values": values, **_sides(point.case.conclusion, Scope(point))}

    def can_weed(self, statement: Prop) -> bool:
        source: Source | None = getattr(self, "_source", None)
        return source is not None and source.statement == statement

    def refutes(self, statement: Prop, *, if_undefined: bool = False) -> bool:
        """An entry that was not read yet may be drawn negative, so no side counts as undefined."""
        if source := getattr(self, "_source", None):
            with suppress(DerivationsError, KeyError, ValueError):  # It needs other tables.
                return super().refutes(source.translated(statement))
        return False


def _table(term: Term, runs: Runs, scope: Scope) -> str:
    if not runs:
        return _matrix(matrix(term, scope), term.shape)
    (index, *ends), *rest = runs
    first, last = integers(ends, scope)
    scopes = (scope.given({index.symbol: fmpq(k)}) for k in range(first, last + 1))
    return _listed([_table(term, rest, inner) for inner in scopes], "[]")
