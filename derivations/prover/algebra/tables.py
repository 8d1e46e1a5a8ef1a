"""The atoms of one attempt at a proof, what is remembered of them, and the work that is left."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from itertools import count
from typing import Any, TypeVar, cast

from derivations.terms import Budget

F = TypeVar("F", bound=Callable[..., Any])


@dataclass
class Tables:
    """Nothing in them outlives the attempt, so equal inputs give equal work."""

    budget: Budget
    atoms: dict[Any, Any] = field(default_factory=dict, kw_only=True)
    heads: dict[Any, int] = field(default_factory=dict, kw_only=True)
    memory: dict[Any, Any] = field(default_factory=dict, kw_only=True)
    serials: Iterator[int] = field(default_factory=count, kw_only=True)

    def __del__(self) -> None:
        """An atom refers to itself. Left to the cycle collector, that slows a check by a tenth."""
        for atom in self.atoms.values():
            atom.poly = atom.indices = None

    @contextmanager
    def entered(self) -> Iterator[None]:
        token = _CURRENT.set(self)
        try:
            yield
        finally:
            _CURRENT.reset(token)


_CURRENT: ContextVar[Tables] = ContextVar("tables")
tables = _CURRENT.get


def spend(units: int) -> None:
    tables().budget.spend(units)


def remembered(function: F) -> F:
    """Cache a function for the life of the tables."""

    @wraps(function)
    def cached(*args: Any) -> Any:
        memory, key = tables().memory, (function, args)
        found = memory.get(key, memory)
        if found is memory:
            found = memory[key] = function(*args)
        return found

    return cast(F, cached)
