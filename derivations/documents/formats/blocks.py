"""Which lines of a Markdown text are code, maths fences and headings, as markdown-it sees them."""

import re
from collections.abc import Iterator
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from derivations.documents.formats.files import Refused
from derivations.documents.formats.rst import rst_blocks
from derivations.documents.formats.stream import STATEMENTS, blank
from derivations.documents.formats.structure import Block
from derivations.documents.source import Source

MAX_LINES = 100_000

# MyST directives whose body is code or data. The body of any other is Markdown.
_LITERAL = r"code|sourcecode|literalinclude|raw|mermaid|graphviz|toctree|bibliography|csv"
_ENGINES = r"python|r|julia|ojs|bash|sh|sql|dot|tikz|stan|rcpp|js|css|cpp|c|ruby|octave|verbatim"
_PROSE_FENCE = re.compile(
    rf"\{{(?!{_LITERAL}|(?:{_ENGINES})\}})[a-z][\w:-]*\}}|\{{=(?:la)?tex\}}|\{{raw\}} +latex"
    rf"|\{{(?:{'|'.join(STATEMENTS)}|block2?|asis)[ ,]|ad-\w"
)
_MATHS_FENCE = re.compile(r"(?:math|katex|\{math\}|\{\.math\})(?:\s|$)")
_INCLUDE_FENCE = re.compile(r"""\{include\} +(\S+)|\{r\b.*\bchild *= *['"]([^'"]+)""")
_COLON_FENCE = re.compile(
    r"^[ \t]*(:{3,}) ?\{math\}([^\n]*\n(?:(?![ \t]*:::)[^\n]*\n)*+)[ \t]*\1", re.MULTILINE
)
_COLON_MARK = re.compile(r"[ \t]*(?::{3,}(?! ?\{math\})|(?:!!!|\?\?\?\+?) )(.*)")
_ABBREVIATED = {
    "thm": "theorem", "lem": "lemma", "cor": "corollary", "prp": "proposition",
    "def": "definition", "exm": "example", "exr": "exercise", "sol": "solution",
}  # fmt: skip
_OPTION = re.compile(r"[ \t]*:[\w-]+:(?: |$)")
# After one of these, other dialects take an indented block for part of a list, note, tab or tag.
_CONTAINER = re.compile(
    r"""\s*(?:\(?(?:[a-zA-Z#]|[ivxIVX]+|\d+|@[\w-]*)[.)]\s|\[\^[^\]]*\]:|[:~]\s|===[+!]*\s
    |\?\?\?|:::|<[a-zA-Z])""",
    re.VERBOSE,
)
_PLAIN_HEADING = re.compile(
    r"(?<=\n\n)([1-9]\d?(?:\.\d\d?)+|#{2,6}) [^\n]{0,80}[^\n.,:。，：]$", re.M
)
_MAX_DEPTH = 8
# The start of a line settles its block, and the rest may be an image.
_LINE_START = 1_000
_DISABLED = {"text": ["code", "heading", "lheading"], "mdx": ["code", "html_block"]}


@cache
def _parser(dialect: str) -> MarkdownIt:
    parser = MarkdownIt("commonmark").use(front_matter_plugin).use(admon_plugin)
    return parser.disable(["inline", "reference", *_DISABLED.get(dialect, [])])


def find_blocks(source: Source, dialect: str) -> tuple[str, list[Block]]:
    """The text with the lines that mark its blocks blanked, and its blocks in order."""
    lines = source.text.split("\n")
    if len(lines) > MAX_LINES:
        raise Refused(f"it has more than {MAX_LINES:,} lines")
    starts = [*source.line_starts, len(source.text)]
    if dialect == "rst":
        blocks = rst_blocks(lines, starts, 0, len(lines))
    else:
        finder = _Finder(lines, starts, dialect)
        blocks = [*finder.blocks(0, len(lines), 0), *finder.colon_marks()]
    if dialect == "text":
        for match in _PLAIN_HEADING.finditer(source.text):
            level = min(6, match[1].count("#") or match[1].count(".") + 1)
            blocks.append(Block("heading", match.start(), match.start(), match[0], level))
    if toml := re.match(r"\+\+\+\n\w+ *=.*?\n\+\+\+", source.text, re.DOTALL):  # Hugo's
        blocks.append(Block("settings", 0, toml.end()))
    for match in _COLON_FENCE.finditer(source.text):
        start = source.text.index("\n", match.start()) + 1
        blocks.append(Block("equations", start, match.end(2)))
    return "\n".join(lines), sorted(blocks, key=lambda block: block.start)


class _Finder:
    """It blanks the fences in `lines` as it goes."""

    def __init__(self, lines: list[str], starts: list[int], dialect: str) -> None:
        self.lines, self.starts, self.dialect = lines, starts, dialect

    def blocks(self, first: int, last: int, depth: int) -> Iterator[Block]:
        lines, starts = self.lines, self.starts
        shown = [line[:_LINE_START].expandtabs(4) for line in lines[first:last]]
        indent = min((_indent(line) for line in shown if line.strip()), default=0) * bool(depth)
        tokens = _parser(self.dialect).parse("\n".join(line[indent:] for line in shown))
        for index, token in enumerate(tokens):
            top, bottom = (first + line for line in token.map or (0, 0))
            match token.type:
                case "heading_open" if token.markup[0] == "#" or _is_title(lines[top:bottom]):
                    title, level = tokens[index + 1].content, int(token.tag[1])
                    yield Block("heading", starts[top], starts[top], title, level)
                case "fence":
                    yield from self._fence(token, top, bottom, depth)
                case "code_block" if depth < _MAX_DEPTH and self._is_contained(top):
                    yield from self.blocks(top, bottom, depth + 1)
                case "code_block":
                    if re.search(r"(?s)^\s*\$\$.*=.*\$\$", token.content):
                        why = "an indented block is code, so unindent it"
                        yield Block("unread", starts[top], starts[top], why)
                    yield Block("code", starts[top], starts[bottom])
                case "front_matter" if re.search(r"^[\w-]++:", token.content, re.MULTILINE):
                    yield Block("settings", starts[top], starts[bottom], token.content)

    def _fence(self, token: Token, top: int, bottom: int, depth: int) -> Iterator[Block]:
        lines, starts, info = self.lines, self.starts, token.info.strip()
        stop = min(bottom, top + 1 + len(re.findall(r".*\n|.+", token.content)))
        maths = _MATHS_FENCE.match(info)
        rest = info[maths.end() :] if maths and info.startswith("{math}") else ""
        lines[top] = rest.rjust(len(lines[top].rstrip())).ljust(len(lines[top]))
        lines[stop:bottom] = map(blank, lines[stop:bottom])
        if maths:
            start = starts[top + (not rest)]
            yield Block("equations" if info.startswith("{math}") else "maths", start, starts[stop])
        elif include := _INCLUDE_FENCE.match(info):
            yield Block("include", starts[top], starts[bottom], include[1] or include[2])
        elif info == "{eval-rst}":
            yield from rst_blocks(lines, starts, top + 1, stop)
        elif _PROSE_FENCE.match(info) and depth < _MAX_DEPTH:
            yield from self._opening(info, top)
            yield from self.blocks(top + 1, stop, depth + 1)
        else:
            yield Block("code", starts[top], starts[bottom])

    def colon_marks(self) -> Iterator[Block]:
        """The divs of pandoc and MyST, and the admonitions of MkDocs."""
        for number, line in enumerate(self.lines):
            if (mark := _COLON_MARK.match(line)) and "$" not in line:
                self.lines[number] = blank(line)
                yield from self._opening(mark[1], number)

    def _opening(self, info: str, top: int) -> Iterator[Block]:
        """A theorem or the like is named. The options of any directive are no prose."""
        for number in range(top + 1, len(self.lines)):
            if not _OPTION.match(self.lines[number]):
                break
            self.lines[number] = blank(self.lines[number])
        word = re.match(r"[\s{.#]*(?:prf:|ad-)?([a-z]*)", info)
        if word and (name := _ABBREVIATED.get(word[1], word[1])) in STATEMENTS:
            yield Block("opening", self.starts[top], self.starts[top], name)

    def _is_contained(self, top: int) -> bool:
        """Whether the paragraph that an indented block hangs from begins a container."""
        depth, found = _indent(self.lines[top].expandtabs(4)), False
        for line in reversed(self.lines[max(top - 500, 0) : top]):
            if line.strip() and _indent(line[:_LINE_START].expandtabs(4)) < depth:
                found = True
                if _CONTAINER.match(line):
                    return True
            elif found:
                break
        return False


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _is_title(lines: list[str]) -> bool:
    """A lone `=` under a line is part of a formula more often than it makes a heading."""
    return len(lines) == 2 and len(lines[1].strip()) > 2 and "$$" not in lines[0]
