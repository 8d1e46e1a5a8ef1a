"""Which lines of a Markdown text are code, maths fences and headings, as markdown-it sees them."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Literal

from markdown_it import MarkdownIt
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from derivations.documents.formats.files import Refused
from derivations.documents.formats.stream import blank
from derivations.documents.source import Source

MAX_LINES = 100_000

# MyST directives whose body is code or data. The body of any other is Markdown.
_LITERAL = r"code|sourcecode|literalinclude|raw|eval-rst|mermaid|graphviz|toctree|bibliography|csv"
_ENGINES = r"python|r|julia|ojs|bash|sh|sql|dot|tikz|stan|rcpp|js|css|cpp|c|ruby|octave|verbatim"
_PROSE_FENCE = re.compile(rf"\{{(?!{_LITERAL}|(?:{_ENGINES})\}})[a-z][\w:-]*\}}")
_MATHS_FENCE = re.compile(r"(?:math|\{math\}|\{\.math\})(?:\s|$)")
_COLON_FENCE = re.compile(r"^(:{3,}) ?(\{math\}[^\n]*\n(?:(?!:::)[^\n]*\n)*+)\1", re.MULTILINE)
_PLAIN_HEADING = re.compile(
    r"(?<=\n\n)([1-9]\d?(?:\.\d\d?)+|#{2,6}) [^\n]{0,80}[^\n.,:。，：]$", re.M
)
_MAX_FENCE_DEPTH = 8


@dataclass(frozen=True)
class Block:
    kind: Literal["code", "maths", "heading"]
    start: int
    end: int
    title: str = ""
    level: int = 0


@cache
def _parser(plain: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark").use(front_matter_plugin).use(admon_plugin)
    return parser.disable(["inline", "reference", *(["code", "heading", "lheading"] * plain)])


def find_blocks(source: Source, plain: bool) -> tuple[str, list[Block]]:
    """The text with its fence lines blanked, and its blocks in order."""
    lines = source.text.split("\n")
    if len(lines) > MAX_LINES:
        raise Refused(f"it has more than {MAX_LINES:,} lines")
    starts = [*source.line_starts, len(source.text)]
    blocks = _blocks(lines, starts, 0, len(lines), plain, 0)
    if plain:
        for match in _PLAIN_HEADING.finditer(source.text):
            level = min(6, match[1].count("#") or match[1].count(".") + 1)
            blocks.append(Block("heading", match.start(), match.start(), match[0], level))
    text = "\n".join(lines)
    if toml := re.match(r"\+\+\+\n\w+ *=.*?\n\+\+\+", text, re.DOTALL):  # Hugo's front matter
        blocks.append(Block("code", 0, toml.end()))
    for match in _COLON_FENCE.finditer(text):
        start = text.index("\n", match.start()) + 1
        blocks.append(Block("maths", start, match.end(2)))
    return text, sorted(blocks, key=lambda block: block.start)


def _blocks(
    lines: list[str], starts: list[int], first: int, last: int, plain: bool, depth: int
) -> list[Block]:
    """The blocks of `lines[first:last]`. The fences themselves are blanked in `lines`."""
    blocks = []
    tokens = _parser(plain).parse("\n".join(lines[first:last]))
    for index, token in enumerate(tokens):
        top, bottom = (first + line for line in token.map or (0, 0))
        match token.type:
            case "heading_open" if token.markup[0] == "#" or _is_title(lines[top:bottom]):
                title, level = tokens[index + 1].content, int(token.tag[1])
                blocks.append(Block("heading", starts[top], starts[top], title, level))
            case "fence":
                stop = min(bottom, top + 1 + len(re.findall(r".*\n|.+", token.content)))
                info = token.info.strip()
                maths = _MATHS_FENCE.match(info)
                rest = info[maths.end() :] if maths and info.startswith("{math}") else ""
                lines[top] = rest.rjust(len(lines[top].rstrip())).ljust(len(lines[top]))
                lines[stop:bottom] = map(blank, lines[stop:bottom])
                if maths:
                    blocks.append(Block("maths", starts[top + (not rest)], starts[stop]))
                elif _PROSE_FENCE.match(info) and depth < _MAX_FENCE_DEPTH:
                    blocks += _blocks(lines, starts, top + 1, stop, plain, depth + 1)
                else:
                    blocks.append(Block("code", starts[top], starts[bottom]))
            case "code_block":
                blocks.append(Block("code", starts[top], starts[bottom]))
            case "front_matter" if re.search(r"^[\w-]++:", token.content, re.MULTILINE):
                blocks.append(Block("code", starts[top], starts[bottom]))
    return blocks


def _is_title(lines: list[str]) -> bool:
    """A lone `=` under a line is part of a formula more often than it makes a heading."""
    return len(lines) == 2 and len(lines[1].strip()) > 2 and "$$" not in lines[0]
