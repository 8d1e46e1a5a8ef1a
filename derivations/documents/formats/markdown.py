"""Markdown in its dialects (GitHub, Jekyll, MyST, Quarto, Jupyter), and plain text.

markdown-it says which lines are code, headings and quotations. It keeps no columns, and it would
take the rows of a display for lists, so the maths is found by one scan of the text itself.
"""

import re
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from markdown_it import MarkdownIt
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from derivations.documents.formats.delimiters import OPENER, Delimiters, Span
from derivations.documents.formats.escapes import unescape
from derivations.documents.formats.files import Refused
from derivations.documents.formats.stream import DEFINERS, Stream, blank
from derivations.documents.formats.tex import definition_end
from derivations.documents.source import Source

MAX_LINES = 100_000

# MyST directives whose body is code or data. The body of any other is Markdown.
_LITERAL = r"code|sourcecode|literalinclude|raw|eval-rst|mermaid|graphviz|toctree|bibliography|csv"
_ENGINES = r"python|r|julia|ojs|bash|sh|sql|dot|tikz|stan|rcpp|js|css|cpp|c|ruby|octave|verbatim"
_PROSE_FENCE = re.compile(rf"\{{(?!{_LITERAL}|(?:{_ENGINES})\}})[a-z][\w:-]*\}}")
_MATHS_FENCE = re.compile(r"(?:math|\{math\}|\{\.math\})(?:\s|$)")
_COLON_FENCE = re.compile(r"^(:{3,}) ?(\{math\}[^\n]*\n(?:(?!:::)[^\n]*\n)*+)\1", re.MULTILINE)
_OPTIONS = re.compile(r"(?:[ \t]*:[\w-]+:[^\n]*\n)*")
_PLAIN_HEADING = re.compile(
    r"(?<=\n\n)([1-9]\d?(?:\.\d\d?)+|#{2,6}) [^\n]{0,80}[^\n.,:。，：]$", re.M
)
_MAX_FENCE_DEPTH = 8

_HIDDEN = {
    "<!--": "-->",
    "{% comment %}": r"\{% endcomment %\}",
    "{% highlight": r"\{% endhighlight %\}",
    **{f"<{tag}": f"</{tag}>" for tag in ("code", "pre", "script", "style")},
}
_TOKEN = re.compile(
    "|".join(
        [
            r"(?P<escaped>\\\\[(\[]|\$`)",
            OPENER,
            rf"(?P<definition>\\{DEFINERS})",
            r"(?::eqref:|\{eq\})`(?P<reference>[^`\n]{1,200})`|@(?P<quarto>eq-[\w-]+)",
            r"\{math\}`(?P<role>[^`]+)`",
            r"(?P<code>`+)",
            rf"(?P<hidden>{'|'.join(map(re.escape, _HIDDEN))})(?:(?<![a-z])|\b)",
            r"^%(?P<comment>[^\n]*)|^\[(?://|comment)\]: ?(?:#|<>) ?\((?P<aside>[^\n]*)\)",
            r"(?P<address>\]\([^\s()]*+\)|https?://[!-#%-~]++|</?(?:p|div|span|br|b|i|em|center)>)",
            r"\\[\\$`]",
        ]
    ),
    re.MULTILINE,
)
_LABEL = re.compile(r"\s{0,9}:eqlabel:`([^`\n]+)`| *\{#(eq[\w:-]+)\}| *\(([\w:.-]+)\) *$", re.M)


@dataclass(frozen=True)
class _Block:
    kind: Literal["code", "maths", "heading"]
    start: int
    end: int
    title: str = ""
    level: int = 0


@cache
def _parser(plain: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark").use(front_matter_plugin).use(admon_plugin)
    return parser.disable(["inline", "reference", *(["code", "heading", "lheading"] * plain)])


def read_markdown(source: Source, stream: Stream, plain: bool = False) -> None:
    stream.tidy = _tidy
    lines = source.text.split("\n")
    if len(lines) > MAX_LINES:
        raise Refused(f"it has more than {MAX_LINES:,} lines")
    starts = [*source.line_starts, len(source.text)]
    blocks = _blocks(lines, starts, 0, len(lines), plain, 0)
    if plain:
        for match in _PLAIN_HEADING.finditer(source.text):
            level = min(6, match[1].count("#") or match[1].count(".") + 1)
            blocks.append(_Block("heading", match.start(), match.start(), match[0], level))
    text = "\n".join(lines)
    if toml := re.match(r"\+\+\+\n\w+ *=.*?\n\+\+\+", text, re.DOTALL):  # Hugo's front matter
        blocks.append(_Block("code", 0, toml.end()))
    for match in _COLON_FENCE.finditer(text):
        start = text.index("\n", match.start()) + 1
        blocks.append(_Block("maths", start, match.end(2)))
    _Scan(source, text, stream).run(sorted(blocks, key=lambda block: block.start))


def _blocks(
    lines: list[str], starts: list[int], first: int, last: int, plain: bool, depth: int
) -> list[_Block]:
    """The blocks of `lines[first:last]`. Quote marks and fences are blanked in `lines`."""
    blocks = []
    tokens = _parser(plain).parse("\n".join(lines[first:last]))
    for index, token in enumerate(tokens):
        top, bottom = (first + line for line in token.map or (0, 0))
        match token.type:
            case "blockquote_open" if not _opens_in_display(lines, top):
                lines[top:bottom] = [_unquote(line) for line in lines[top:bottom]]
            case "heading_open" if token.markup[0] == "#" or _is_title(lines[top:bottom]):
                title, level = tokens[index + 1].content, int(token.tag[1])
                blocks.append(_Block("heading", starts[top], starts[top], title, level))
            case "fence":
                stop = min(bottom, top + 1 + len(re.findall(r".*\n|.+", token.content)))
                info = token.info.strip()
                maths = _MATHS_FENCE.match(info)
                rest = info[maths.end() :] if maths and info.startswith("{math}") else ""
                lines[top] = rest.rjust(len(lines[top].rstrip())).ljust(len(lines[top]))
                lines[stop:bottom] = map(blank, lines[stop:bottom])
                if maths:
                    blocks.append(_Block("maths", starts[top + (not rest)], starts[stop]))
                elif _PROSE_FENCE.match(info) and depth < _MAX_FENCE_DEPTH:
                    blocks += _blocks(lines, starts, top + 1, stop, plain, depth + 1)
                else:
                    blocks.append(_Block("code", starts[top], starts[bottom]))
            case "code_block":
                blocks.append(_Block("code", starts[top], starts[bottom]))
            case "front_matter" if re.search(r"^[\w-]++:", token.content, re.MULTILINE):
                blocks.append(_Block("code", starts[top], starts[bottom]))
    return blocks


def _unquote(line: str) -> str:
    return re.sub(r"^(\s*(?:(?:[-*+]|\d+\.)\s+)?)>", r"\1 ", line, count=1)


def _opens_in_display(lines: list[str], top: int) -> bool:
    """A row of a display may begin with `>`. A quotation follows a blank line or a sentence."""
    above = lines[top - 1].strip() if top else ""
    is_closed = above.endswith(("$", r"\]", ".", ":", "。", "：")) or above.startswith("#")
    return bool(above) and not is_closed and not re.search(r"\$|\\[(\[]|\\begin", lines[top])


def _is_title(lines: list[str]) -> bool:
    """A lone `=` under a line is part of a formula more often than it makes a heading."""
    return len(lines) == 2 and len(lines[1].strip()) > 2 and "$$" not in lines[0]


def _tidy(prose: str) -> str:
    return re.sub(r"[*\[\]]+|__+|^#+ ", "", prose.replace("\xa0", " "), flags=re.MULTILINE)


class _Scan:
    """One pass over the text between the blocks."""

    def __init__(self, source: Source, text: str, stream: Stream) -> None:
        self.source, self.text, self.stream = source, text, stream
        self.delimiters = Delimiters(text)

    def run(self, blocks: list[_Block]) -> None:
        at = 0
        for block in [*blocks, _Block("code", len(self.text), len(self.text))]:
            while at < block.start:
                token = _TOKEN.search(self.text, at, block.start)
                self.stream.prose(self.text[at : token.start() if token else block.start])
                at = self._token(token) if token else block.start
            if at > block.start:  # A formula or a comment ran over it, so it was no block.
                continue
            if block.kind == "heading":
                self.stream.heading(block.title, block.level)
            elif block.kind == "maths":
                self._fence(block)
            elif block.start < block.end:
                self.stream.prose("\n\n")
            at = block.end

    def _fence(self, block: _Block) -> None:
        options = _OPTIONS.match(self.text, block.start, block.end)
        start = options.end() if options else block.start
        label = re.search(r":(?:label|name): *(\S+)", self.text[block.start : start])
        maths = self.text[start : block.end].replace("$$", "  ")
        span = Span(start, block.end, block.end, True)
        self.stream.formula(self.source, span, maths, label[1] if label else None)

    def _token(self, token: re.Match[str]) -> int:
        """Take in what `token` begins, and return where the scan goes on."""
        match token.lastgroup:
            case "maths" | "escaped":
                return self._maths(token)
            case "role":
                self.stream.formula(
                    self.source, Span(*token.span("role"), token.end(), False), token["role"]
                )
            case "definition":
                end = definition_end(self.text, token.end())
                self.stream.define(self.text[token.start() : end])
                return end
            case "reference" | "quarto":
                self.stream.prose(rf"\eqref{{{token[token.lastgroup]}}}")
            case "code" if len(token[0]) < 9:
                closer = self.delimiters.next(f"(?<!`){token[0]}(?!`)", token.end())
                if closer and self.delimiters.in_paragraph(token.end(), closer.start()):
                    return closer.end()
            case "hidden":
                if closer := self.delimiters.next(_HIDDEN[token[0]], token.end()):
                    if token[0] == "<!--":
                        self.stream.comment(self.source, token.end(), closer.start())
                    return closer.end()
            case "comment" | "aside":
                self.stream.comment(self.source, *token.span(token.lastgroup))
            case None:
                self.stream.prose(token[0][1:])
        return token.end()

    def _maths(self, opener: re.Match[str]) -> int:
        span = self.delimiters.close(opener)
        is_environment = opener[0].startswith(r"\begin")
        if span is None or not (is_environment or self.delimiters.reads_as_maths(span)):
            if opener["environment"] or opener[0] == "$$":
                self.stream.problem(self.source, opener.start(), f"{opener[0]} is not closed")
            self.stream.prose(opener[0][0] if opener[0] == "$`" else opener[0])
            return opener.end() - (opener[0] == "$`")
        maths = unescape(self.text[span.start : span.stop], doubled=opener[0].startswith("\\\\"))
        display = span.display and not self._within_line(opener.start(), span)
        label = _LABEL.match(self.text, span.end) if display else None
        name = label[label.lastindex or 0] if label else None
        self.stream.formula(self.source, replace(span, display=display), maths, name)
        return label.end() if label else span.end

    def _within_line(self, start: int, span: Span) -> bool:
        """Jekyll writes inline maths as `$$x$$` in the middle of a sentence."""
        before, after = self.text[max(0, start - 2) : start], self.text[span.end : span.end + 2]
        in_sentence = before.strip() and "\n" not in before + after and after.strip(" {(<")
        return bool(in_sentence) and self.text.find("\n", start, span.end) < 0
