"""A page in Unicode text."""

import textwrap
import unicodedata
from collections.abc import Iterator, Sequence

from derivations.steps.blocks import Block, Chain, Display, Heading, Prose
from derivations.steps.writers import remarks

WIDTH = 100
INDENT = "    "
_GLUE = "\0"  # Stands for the spaces of an inline formula, so that no line breaks there.


def page(title: str, blocks: Sequence[Block]) -> str:
    parts = [f"{title}\n{'=' * _width(title)}", *map(_block, blocks), remarks.tally(blocks)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _block(block: Block) -> str:
    match block:
        case Heading(title):
            return f"{title}\n{'-' * _width(title)}"
        case Prose(parts):
            words = (p if isinstance(p, str) else p.text.replace(" ", _GLUE) for p in parts)
            return _wrapped("".join(words)).replace(_GLUE, " ")
        case Display(formulas):
            return "\n".join(_stacked(INDENT + formula.text) for formula in formulas)
        case Chain():
            return "\n\n".join(["\n".join(_chain(block)), *map(_wrapped, remarks.faults(block))])


def _chain(chain: Chain) -> Iterator[str]:
    first = chain.steps[0]
    left = first.left.text
    if first.sign == "⇒" or _width(left) > WIDTH // 4:
        yield INDENT + "  " + left
        left = ""
    leads = [left + " " * bool(left), *[" " * (_width(left) + bool(left))] * (len(chain.steps) - 1)]
    rows = [
        (f"{INDENT}{lead}{step.sign} {step.right.text}", remarks.label(step))
        for lead, step in zip(leads, chain.steps, strict=True)
    ]
    widths = [(_width(_stacked(row).split("\n")[-1]), len(note)) for row, note in rows]
    fitting = [width for width, note in widths if width + note + 5 <= WIDTH]
    column = max(fitting, default=WIDTH // 2) + 3
    for whole, note in rows:
        *above, row = _stacked(whole).split("\n")
        yield from above
        if not note:
            yield row
        elif _width(row) < column:
            yield f"{row}{' ' * (column - _width(row))}({note})"
        else:
            yield from (row, f"{' ' * column}({note})")


def _stacked(line: str) -> str:
    """A line that ends in a long matrix, with one row of that under the other."""
    lead, _, matrix = line.partition("= [")
    if "[" in matrix or not matrix.endswith("]") or len(matrix) < WIDTH // 4:
        return line
    return line.replace("; ", ";\n" + " " * (_width(lead) + 3))


def _wrapped(text: str) -> str:
    return textwrap.fill(text, WIDTH, break_long_words=False, break_on_hyphens=False)


def _width(text: str) -> int:
    return sum(not unicodedata.combining(letter) for letter in text)
