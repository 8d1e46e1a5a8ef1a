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
            return "\n".join(line for one in formulas for line in _stacked(INDENT + one.text))
        case Chain():
            return "\n\n".join(["\n".join(_chain(block)), *map(_wrapped, remarks.faults(block))])


def _chain(chain: Chain) -> Iterator[str]:
    first = chain.steps[0]
    lead = first.left.text + " "
    longest = max(_width(_stacked(f"= {step.right.text}")[-1]) for step in chain.steps)
    if first.sign == "⇒" or (_width(lead) > WIDTH // 5 and _width(lead) + longest > WIDTH * 2 // 3):
        yield f"{INDENT}  {first.left.text}"
        lead = ""
    rows = []
    for step in chain.steps:
        rows.append((_stacked(f"{INDENT}{lead}{step.sign} {step.right.text}"), remarks.label(step)))
        lead = " " * _width(lead)
    fitting = [_width(row[-1]) for row, note in rows if _width(row[-1]) + len(note) + 5 <= WIDTH]
    column = max(fitting, default=0) + 3
    for (*above, row), note in rows:
        yield from above
        start = min(column, WIDTH - len(note) - 2)
        if not note:
            yield row
        elif _width(row) < start:
            yield f"{row}{' ' * (start - _width(row))}({note})"
        else:
            yield from (row, f"{' ' * max(start, _width(INDENT + lead) + 4)}({note})")


def _stacked(line: str) -> list[str]:
    """A line that ends in a long matrix, with one row of that under the other."""
    lead, _, matrix = line.partition("= [")
    if "[" in matrix or not matrix.endswith("]") or len(matrix) < WIDTH // 3:
        return [line]
    rows = matrix.replace("; ", ";\n" + " " * (_width(lead) + 3))
    return f"{lead}= [{rows}".split("\n")


def _wrapped(text: str) -> str:
    return textwrap.fill(text, WIDTH, break_long_words=False, break_on_hyphens=False)


def _width(text: str) -> int:
    return sum(not unicodedata.combining(letter) for letter in text)
