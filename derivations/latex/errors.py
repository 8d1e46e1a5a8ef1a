"""What the reader says when it cannot read, and the limits past which it does not try."""

from __future__ import annotations

from derivations.latex.syntax import Span
from derivations.terms import DerivationsError

MAX_LENGTH = 20_000  # characters in a formula
MAX_NESTING = 40  # brackets, scripts and commands inside one another
MAX_EXPANSION = 50_000  # tokens that macros may write in one formula
MAX_FACTORS = 300  # side by side in one product
MAX_ORDER = 8  # of a derivative
MAX_DIGITS = 1_000  # digits in a number

_CONTEXT = 60


class LatexError(DerivationsError):
    """A formula that cannot be read. Once the text is known, the message underlines the place.

    >>> print(LatexError("this bracket is never closed", Span(4, 5), "1 + (2"))
    this bracket is never closed
      1 + (2
          ^
    """

    def __init__(self, reason: str, span: Span, text: str | None = None) -> None:
        super().__init__(reason, span, text)
        self.reason, self.span, self.text = reason, span, text

    def __str__(self) -> str:
        if self.text is None:
            return self.reason
        start, end = self.span
        first = max(start - _CONTEXT, 0)
        end = min(end, start + _CONTEXT)
        shown = "".join(c if c.isprintable() else " " for c in self.text[first : end + _CONTEXT])
        return f"{self.reason}\n  {shown}\n  {' ' * (start - first)}{'^' * max(end - start, 1)}"


def located(error: DerivationsError, text: str | None) -> DerivationsError:
    """An error that knows the text which its span points into, unless it knew one before."""
    if isinstance(error, LatexError) and text and error.text is None:
        return LatexError(error.reason, error.span, text)
    return error
