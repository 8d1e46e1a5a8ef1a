"""Kinds of immutable objects that are cheaper to make and to compare than Python's own."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, Generic, Self, TypeVar, dataclass_transform, overload

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(kind: type[T]) -> type[T]:
    """A dataclass that only the type checker holds frozen. It is made in a quarter of the time."""
    kind.__repr__ = shown  # type: ignore[method-assign]
    return dataclass(repr=False, unsafe_hash=True)(kind)


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
def interned(kind: type[T]) -> type[T]:
    """A dataclass whose equal instances are one object, which lasts. Hashing it costs nothing."""
    made: Any = dataclass(eq=False)(kind)
    fill, known = made.__init__, dict[tuple[Any, ...], T]()

    def new(_: type, /, *args: Any, **named: Any) -> T:
        fill(found := object.__new__(kind), *args, **named)
        return known.setdefault(_values(found), found)

    del made.__init__
    made.__new__ = staticmethod(cache(new))
    made.__reduce__ = lambda self: (kind, _values(self))
    return kind


def shown(instance: Any) -> str:
    """The `repr` of a dataclass. One for all saves compiling one for each, at every start."""
    names = (each.name for each in fields(instance) if each.repr)
    values = ", ".join([f"{name}={getattr(instance, name)!r}" for name in names])
    return f"{type(instance).__qualname__}({values})"


def _values(instance: Any) -> tuple[Any, ...]:
    return tuple([getattr(instance, name) for name in instance.__match_args__])


class cached_property(Generic[T]):
    """That of `functools`, without the lock that it takes in Python 3.11."""

    def __init__(self, function: Callable[[Any], T]) -> None:
        self._function, self.__doc__ = function, function.__doc__

    def __set_name__(self, _: type, name: str) -> None:
        self._name = name

    @overload
    def __get__(self, instance: None, _: type | None = None) -> Self: ...
    @overload
    def __get__(self, instance: object, _: type | None = None) -> T: ...
    def __get__(self, instance: object, _: type | None = None) -> T | Self:
        if instance is None:
            return self
        value = instance.__dict__[self._name] = self._function(instance)
        return value
