"""The errors that users see, and the budget that bounds every engine's work."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self, TypeVar

if TYPE_CHECKING:
    from derivations.terms.tree import Term

T = TypeVar("T")


class DerivationsError(Exception):
    """Something that the user can put right. The message names the cause."""

    def detached(self) -> Self:
        """The error without its frames, which would be cyclic garbage if it is kept."""
        self.__context__ = None
        return self.with_traceback(None)


class ShapeError(DerivationsError):
    """The expression is ill-formed. `operands` are the terms that do not fit, if any."""

    def __init__(self, message: str, *operands: "Term") -> None:
        super().__init__(message)
        self.operands = operands


class Unsupported(DerivationsError):
    """The expression may well be right, but its meaning is out of reach."""


class OutOfBudget(DerivationsError):
    """The work or a number grew past its limit."""


@dataclass
class Budget:
    """Counted work, so that giving up does not depend on the clock. A unit is a few microseconds.

    >>> Budget(10).spend(11)
    Traceback (most recent call last):
    derivations.terms.errors.OutOfBudget: the step takes more work than the limit allows
    """

    left: int = 1_000_000

    def spend(self, units: int = 1) -> None:
        self.left -= units
        if self.left < 0:
            raise OutOfBudget("the step takes more work than the limit allows")

    def within(self, most: int, task: Callable[["Budget"], T | None]) -> T | None:
        """The result of a task that gets a share of the work, or None if that is not enough."""
        start = max(0, min(most, self.left))
        share = Budget(start)
        try:
            return task(share)
        except OutOfBudget:
            return None
        finally:
            self.left -= start - max(share.left, 0)
