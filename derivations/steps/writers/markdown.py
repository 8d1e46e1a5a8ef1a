"""A page in Markdown.

GitHub reads Markdown's own escapes and emphasis inside dollar signs, so there the maths stands in
code fences and backticks, which it leaves alone.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from derivations.steps.blocks import Block, Chain, Display, Heading, Prose
from derivations.steps.writers import remarks
from derivations.steps.writers.aligned import Layout, chain_rows, display_rows

LAYOUT = Layout(room=105, tags=False)


@dataclass(frozen=True)
class Flavour:
    inline: tuple[str, str]
    display: tuple[str, str]


GITHUB = Flavour(("$`", "`$"), ("```math", "```"))
JUPYTER = Flavour(("$", "$"), ("$$", "$$"))


def page(title: str, blocks: Sequence[Block], flavour: Flavour = GITHUB) -> str:
    parts = [f"# {_escaped(title)}", *(_block(block, flavour) for block in blocks)]
    # GitHub refuses this command.
    return "\n\n".join(parts).replace(r"\operatorname{", r"\mathrm{") + "\n"


def _block(block: Block, flavour: Flavour) -> str:
    match block:
        case Heading(title):
            return f"## {_escaped(title)}"
        case Prose(parts):
            return "".join(
                _escaped(part) if isinstance(part, str) else part.latex.join(flavour.inline)
                for part in parts
            )
        case Display():
            return _math(display_rows(block, LAYOUT), flavour)
        case Chain():
            faults = map(_escaped, remarks.faults(block))
            return "\n\n".join([_math(chain_rows(block, LAYOUT), flavour), *faults])


def _math(rows: Sequence[str], flavour: Flavour) -> str:
    if len(rows) == 1 and rows[0].startswith("& "):
        return f"\n{rows[0][2:]}\n".join(flavour.display)
    body = " \\\\\n".join(rows)
    return f"\n\\begin{{aligned}}\n{body}\n\\end{{aligned}}\n".join(flavour.display)


def _escaped(words: str) -> str:
    return re.sub(r"[\\`*_\[\]<>$&]", r"\\\g<0>", words)
