"""Which lines of reStructuredText are code, maths, comments and titles, as docutils sees them.

docutils keeps no columns, knows none of Sphinx's directives, and runs those that it does know. So
each directive is first made a comment, or else a word above its body, and only blocks are asked
for.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from derivations.documents.formats.files import Refused
from derivations.documents.formats.stream import STATEMENTS, blank
from derivations.documents.formats.structure import Block

_LITERAL = re.compile(
    r"code.*|sourcecode|literalinclude|parsed-literal|doctest|test\w+|ipython|jupyter-execute|plot"
    r"|raw|graphviz|digraph|tikz|mermaid|toctree|bibliography|csv-table|default-role|math|include"
)
_DIRECTIVE = re.compile(r"(\s*(?:(?:[-*+]|\(?[#\w]{1,3}[.)]) +)?)\.\. +([\w:.-]+?) ?::(?: |$)")
_OPTION = re.compile(r"\s+:[\w-]+:(?: |$)")
_ADORNMENT = re.compile(r"\s*([!-/:-@\[-`{-~])\1{2,}\s*")


def rst_blocks(lines: list[str], starts: Sequence[int], first: int, last: int) -> list[Block]:
    """The blocks of `lines[first:last]`. What only marks them up is blanked in `lines`."""
    from docutils import nodes

    parsed, directives = _disarmed(lines, first, last)
    blocks = [
        Block("opening", starts[number], starts[number], match[2].rpartition(":")[2])
        for number, match in directives.items()
        if match[2].rpartition(":")[2] in STATEMENTS
    ]
    at = first
    for node in _leaves(_tree("\n".join(parsed[first:last]))):
        rows = [row.strip() for row in node.rawsource.strip().split("\n")]
        top = next((k for k in range(at, last) if parsed[k].rstrip().endswith(rows[0])), None)
        if top is None or not rows[0]:
            continue
        at = bottom = min(top + len(rows), last)
        if isinstance(node, nodes.title):
            level = sum(isinstance(above, nodes.section) for above in _ancestors(node))
            blocks.append(Block("heading", starts[top], starts[top], rows[0], min(level, 5)))
        elif isinstance(node, nodes.comment):
            is_inner = top > first and lines[top - 1].strip() == ".."
            directive = None if is_inner else directives.get(top)
            blocks.append(_explicit(lines, starts, top, bottom, directive))
        elif isinstance(node, nodes.FixedTextElement):
            blocks.append(Block("code", starts[top], starts[bottom]))
    for number in range(first, last):
        if _ADORNMENT.fullmatch(lines[number]):
            lines[number] = blank(lines[number])
        if ".. math::" in lines[number] and lines[number].lstrip()[:1] == "|":
            blocks.append(Block("unread", starts[number], starts[number], "it is in a grid table"))
    return blocks


def _disarmed(
    lines: list[str], first: int, last: int
) -> tuple[list[str], dict[int, re.Match[str]]]:
    """The lines with no directive left in them, and the directives by their line."""
    parsed, directives, has_options = list(lines), {}, False
    for number in range(first, last):
        line = lines[number]
        if match := _DIRECTIVE.match(line):
            directives[number] = match
            is_latex = match[2] == "raw" and "latex" in line
            has_options = is_latex or not _LITERAL.fullmatch(match[2])
            if has_options:
                rest = "" if is_latex else line[match.end() :]
                lines[number] = (match[1].ljust(match.end()) + rest).ljust(len(line))
                parsed[number] = match[1] + "§"  # A paragraph ends the block before it.
            else:
                parsed[number] = line.replace("::", ": ", 1)
            if match[2] == "math" and number > first and _goes_on(parsed[number - 1], line):
                parsed[number - 1] = ""  # The author forgot the blank line, and meant maths.
        elif has_options and _OPTION.match(line):
            parsed[number] = lines[number] = blank(line)
        else:
            has_options = False
    return parsed, directives


def _goes_on(before: str, line: str) -> bool:
    """Whether `line` stands right under a line of text, and so is part of its paragraph."""
    depths = {len(text) - len(text.lstrip()) for text in (before, line)}
    return len(depths) == 1 and before.lstrip()[:1].isalnum()


def _explicit(
    lines: list[str], starts: Sequence[int], top: int, bottom: int, directive: re.Match[str] | None
) -> Block:
    if directive is None:
        return Block("comment", starts[top] + lines[top].find("..") + 2, starts[bottom])
    argument = lines[top][directive.end() :].strip()
    if directive[2] == "math":
        lines[top] = directive[1].ljust(directive.end()) + lines[top][directive.end() :]
        start = starts[top] + directive.end() if argument else starts[top + 1]
        return Block("equations", start, starts[bottom])
    is_include = (
        directive[2] == "include"
        and argument[:1] != "<"
        and ":code:" not in "".join(lines[top:bottom])
    )
    return Block("include" if is_include else "code", starts[top], starts[bottom], argument)


def _tree(text: str) -> Any:
    from docutils.frontend import get_default_settings
    from docutils.parsers.rst import Parser
    from docutils.parsers.rst.states import Inliner
    from docutils.utils import new_document

    settings = get_default_settings(Parser)
    settings.report_level = settings.halt_level = 5
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.line_length_limit = len(text) + 1
    document = new_document("", settings)
    inliner: Any = Inliner()
    inliner.parse = lambda *_: ([], [])
    try:
        Parser(inliner=inliner).parse(text, document)
    except RecursionError as error:
        raise Refused("its blocks are nested too deeply") from error
    return document


def _leaves(node: Any) -> Iterator[Any]:
    if node.tagname in ("paragraph", "title", "comment", "literal_block", "doctest_block"):
        yield node
    elif node.tagname not in ("system_message", "table"):
        for child in node.children:
            yield from _leaves(child)


def _ancestors(node: Any) -> Iterator[Any]:
    while (node := node.parent) is not None:
        yield node
