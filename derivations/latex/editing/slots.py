"""The places of a side where a number stands, or where a factor of 1 is understood."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from derivations.latex.editing.edits import Edit, Step, replaced
from derivations.latex.parsing.macros import Macros
from derivations.latex.parsing.source import join
from derivations.latex.patterns import factors_of, is_differential
from derivations.latex.symbols.operators import is_sign
from derivations.latex.syntax import Command, Number, Span, Syntax, parts

# Any number may be put in, so this is no likelier than a rare slip.
COST = 4.5


class Slot(NamedTuple):
    step: Step
    node: Syntax

    @property
    def value(self) -> int:
        return int(self.node.digits) if isinstance(self.node, Number) else 1

    def filled(self, value: Fraction | str) -> Edit | None:
        """A written number gives way only to another whole number, and a 1 to a symbol too.

        Any other may be the value that the prose gives that symbol.
        """
        text, is_written = str(value), isinstance(self.node, Number)
        if isinstance(value, Fraction) and value.denominator > 1:
            text = rf"\frac{{{value.numerator}}}{{{value.denominator}}}"
        is_square = not is_written and text in map(self.step, factors_of(self.node))
        is_fit = text.isdigit() or (isinstance(value, str) and self.value == 1) or not is_written
        if value == 1 or is_square or not is_fit:
            return None
        text = text if is_written else join([text, self.step(self.node)])
        span, text = replaced(self.step, self.node, text)
        return Edit("number" if is_written else "factor", *span, text, COST)


def slots(text: str, start: int, end: int, macros: Macros | None = None) -> Iterator[Slot]:
    """Those of the sides within `text[start:end]`, outermost first.

    >>> [slot.filled(Fraction(5)).apply("y = 3x + b") for slot in slots("y = 3x + b", 4, 10)]
    ['y = 3x + 5b', 'y = 5x + b']
    """
    step = Step(text, Span(start, end), macros)
    for node in step.summands:
        first = factors_of(node)[0]
        heads = parts(first) if isinstance(first, Command) else (first,)
        has_number = any(isinstance(factors_of(head)[0], Number) for head in heads)
        if not (has_number or is_differential(first) or is_sign(first)):
            yield Slot(step, node)
    for node in step.where("side", "term", "factor", "exponent"):
        if isinstance(node, Number) and node.digits.isdigit() and 0 < int(node.digits[:7]) < 10**6:
            yield Slot(step, node)
