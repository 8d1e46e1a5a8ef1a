"""Markdown in its dialects (GitHub, Jekyll, MyST, Quarto, MDX), reStructuredText and plain text.

markdown-it keeps no columns, and would take the rows of a display for lists and quotations. So it
only finds the blocks, and the maths is found by one scan of the text between them.
"""

import re
from dataclasses import replace
from pathlib import Path

from derivations.documents.formats.blocks import find_blocks
from derivations.documents.formats.configuration import of_script, of_yaml, preamble_of
from derivations.documents.formats.delimiters import COMPUTED, OPENER, Delimiters, Span
from derivations.documents.formats.escapes import unescape
from derivations.documents.formats.files import IMAGE, Refused
from derivations.documents.formats.includes import Includes, NotIncluded
from derivations.documents.formats.stream import Stream, blank
from derivations.documents.formats.structure import Block
from derivations.documents.formats.tex import TexReader
from derivations.documents.formats.tex_calls import definition_end
from derivations.documents.source import Source
from derivations.latex.parsing.definers import DEFINER

_HIDDEN = {
    "<!--": "-->",
    "{/*": r"\*/\}",
    "{% comment %}": r"\{% endcomment %\}",
    "{% highlight": r"\{% endhighlight %\}",
    **{f"<{tag}": f"</{tag}>" for tag in ("code", "pre", "script", "style")},
}
# Maths between the tags of Liquid, Hugo, MathJax 2 and Distill.
_TAG = (
    r"\{% *(?:math|katex|latex)\b[^%\n]{0,99}%\}|\{\{< *(?:math|katex)\b[^>\n]{0,99}>\}\}"
    r"""|<script type=["']math/tex[^>\n]{0,99}>|<d-math[^>\n]{0,99}>"""
)
_END_TAG = r"\{% *end(?:math|katex|latex) *%\}|\{\{< */(?:math|katex) *>\}\}|</script>|</d-math>"
_TOKEN = re.compile(
    "|".join(
        [
            r"(?P<escaped>\\\\[(\[]|\$`(?!r ))",
            OPENER,
            f"(?P<definition>{DEFINER.pattern})",
            r"(?::eq(?:ref)?:|\{eq\})`(?P<reference>[^`\n]{1,200})`|@(?P<quarto>eq-[\w-]+)",
            r"\\@ref\((?P<bookdown>eq:[\w/-]+)\)",
            r"(?:\{math\}|:math:)`(?P<role>[^`]+)`",
            r"\{\{< *include +(?P<include>[^>\n]{1,300}?) *>\}\}",
            r"""(?:\{% *include(?:_relative)? +|^--8<-- ")(?P<part>[\w./-]+\.md)(?:"| *%\})""",
            f"(?P<tag>{_TAG})",
            r"(?P<code>`+)",
            rf"(?P<hidden>{'|'.join(map(re.escape, _HIDDEN))})(?:(?<![a-z])|\b)",
            r"^%(?P<comment>[^\n]*)|^\[(?://|comment)\]: ?(?:#|<>) ?\((?P<aside>[^\n]*)\)",
            rf"(?P<address>\]\([^\s()]*+\)|https?://[!-#%-~]++|{IMAGE.pattern}"
            r"|</?(?:p|div|span|br|b|i|em|center)>)",
            r"\\[\\$`]",
        ]
    ),
    re.MULTILINE,
)
_OPTION = re.compile(r"^[ \t]*:([\w-]+):(?: +(\S*).*)?$", re.MULTILINE)
_QUOTE_MARKS = re.compile(r"(?:[ \t]*(?:[-*+] |\d+\. )? *>)*+")
_LABEL = re.compile(r"\s{0,9}:eqlabel:`([^`\n]+)`| *\{#(eq[\w:-]+)\}| *\(([\w:.-]+)\) *$", re.M)
_INNER_LABEL = re.compile(r"\(\\?#(eq:[\w/-]+)\)")
_MAY_MATTER = re.compile(r"[$\\`]|math|include|derivations|katex")


def tidy(prose: str) -> str:
    prose = re.sub(r"^( *)\* ", r"\1- ", prose.replace("\xa0", " "), flags=re.MULTILINE)
    return re.sub(r"[*\[\]]+|__+|^#+ |^[ >]+>|^>", "", prose, flags=re.MULTILINE)


class MarkdownReader:
    """`dialect` is "markdown", "mdx", "text" or "rst". In the last, backticks may be maths."""

    def __init__(
        self, stream: Stream, includes: Includes, dialect: str, backticks_are_maths: bool = False
    ) -> None:
        self.stream, self.includes, self.dialect = stream, includes, dialect
        self.backticks_are_maths = backticks_are_maths

    def read(self, source: Source) -> None:
        if self.dialect == "text" and not _MAY_MATTER.search(source.text):
            return  # A word list, or data
        if self.dialect == "rst" and re.search(r"^\.\. default-role:: math", source.text, re.M):
            self.backticks_are_maths = True
        text, blocks = find_blocks(source, self.dialect)
        _Scan(self, source, text).run(blocks)

    def learn(self, preamble: str) -> None:
        TexReader(self.stream, self.includes).learn(Source("", preamble))

    def include(self, name: str) -> None:
        includes = self.includes
        folders = [] if name[:1] == "/" else [includes.open[-1].parent]
        above = (folder for folder in includes.open[0].parents if name[:1] == "/")
        folders += [*above, includes.root / "_includes"]  # The last is Jekyll's.
        with includes.reading(includes.find(name.lstrip("/"), folders)) as source:
            if name.endswith((".tex", ".sty")) and not DEFINER.search(source.text):
                TexReader(self.stream, includes).read(source)
            elif name.endswith((".html", ".js", ".sty")):
                self.learn(preamble_of(Path(name), source.text))
            else:
                self.read(source)


class _Scan:
    """One pass over the text between the blocks."""

    def __init__(self, reader: MarkdownReader, source: Source, text: str) -> None:
        self.reader, self.stream, self.source, self.text = reader, reader.stream, source, text
        self.delimiters = Delimiters(text)

    def run(self, blocks: list[Block]) -> None:
        at = 0
        for block in [*blocks, Block("settings", len(self.text), len(self.text))]:
            at = self._prose(at, block.start)
            if at == block.start:  # Else a formula or a comment ran over it, so it was no block.
                self._block(block)
                at = block.end

    def _prose(self, at: int, end: int) -> int:
        """Scan up to `end`, and return where that leads, which may be past it."""
        while at < end:
            token = _TOKEN.search(self.text, at, end)
            stop = token.start() if token else end
            self.stream.prose(self.text[at:stop])
            self.stream.watch(self.source, self.text, at, stop)
            at = self._token(token) if token else end
        return at

    def _block(self, block: Block) -> None:
        stream = self.stream
        match block.kind:
            case "heading":
                stream.heading(block.title, block.level)
                stream.show(
                    "#" * block.level + " " if self.reader.dialect in ("rst", "text") else ""
                )
            case "opening":
                stream.opening(block.title)
            case "maths" | "equations":
                self._fence(block)
            case "unread":
                stream.problem(
                    self.source, block.start, f"this maths is not checked: {block.title}"
                )
            case "comment":
                stream.comment(self.source, block.start, block.end - 1)
            case "include":
                self._include(block.start, block.title)
            case "code":
                code = self.text[block.start : block.end].strip(" ").strip("\n").rstrip()
                stream.prose("\n\n", shown=f"\n\n{'~' * 20}\n{code}\n{'~' * 20}\n\n")
            case "settings":
                try:
                    self.reader.learn(of_yaml(block.title))
                except Refused as error:
                    if re.search(r"\\[a-zA-Z]+\{|macros|^math:", block.title, re.MULTILINE):
                        stream.problem(self.source, 0, f"the front matter is not read: {error}")

    def _include(self, at: int, name: str) -> None:
        try:
            self.reader.include(name.strip("\"'"))
        except NotIncluded as fault:
            self.stream.problem(self.source, at, f"cannot include {name[:200]}: {fault}")

    def _fence(self, block: Block) -> None:
        maths = self._unquoted(block.start - 1, block.start, block.end).replace("$$", "  ")
        head = re.match(r"(?:[^\n]*\S[^\n]*\n?)*", maths)
        options = list(_OPTION.finditer(maths, 0, head.end() if head else 0))
        label = next((option[2] for option in options if option[1] in ("label", "name")), None)
        if options:
            start, stop = options[0].start(), options[-1].end()
            maths = maths[:start] + blank(maths[start:stop]) + maths[stop:]
        for start, stop in _equations(maths) if block.kind == "equations" else [(0, len(maths))]:
            span = Span(block.start + start, block.start + stop, block.start + stop, True)
            self.stream.formula(self.source, span, maths[start:stop], label)

    def _token(self, token: re.Match[str]) -> int:
        """Take in what `token` begins, and return where the scan goes on."""
        stream = self.stream
        match token.lastgroup:
            case "maths" | "escaped":
                return self._maths(token)
            case "role":
                stream.formula(
                    self.source, Span(*token.span("role"), token.end(), False), token["role"]
                )
            case "tag":
                return self._tagged(token)
            case "definition":
                end = definition_end(self.delimiters, token)
                stream.define(self.text[token.start() : end])
                return end
            case "include" | "part":
                self._include(token.start(), token[token.lastgroup])
            case "reference" | "quarto" | "bookdown":
                label = token[token.lastgroup]
                stream.prose(rf"\eqref{{{label}}}", shown=f"({label})")
            case "code" if len(token[0]) < 9:
                return self._code(token)
            case "hidden":
                if closer := self.delimiters.next(_HIDDEN[token[0]], token.end()):
                    if token[0] in ("<!--", "{/*"):
                        stream.comment(self.source, token.end(), closer.start())
                    elif token[0] == "<script":
                        self.reader.learn(of_script(self.text[token.start() : closer.end()]))
                    return closer.end()
            case "comment" | "aside":
                stream.comment(self.source, *token.span(token.lastgroup))
            case "address":
                stream.show("]()" if token[0][0] == "]" else token[0] * (token[0][0] == "h"))
            case None:
                stream.prose(token[0][1:], shown=token[0])
        return token.end()

    def _code(self, ticks: re.Match[str]) -> int:
        closer = self.delimiters.next(f"(?<!`){ticks[0]}(?!`)", ticks.end())
        if not (closer and self.delimiters.in_paragraph(ticks.end(), closer.start())):
            return ticks.end()
        if self.text.startswith(("{=latex}", "{=tex}"), closer.end()):
            self._prose(ticks.end(), closer.start())
            return closer.end()
        before, after = self.text[ticks.start() - 1 : ticks.start()], self.text[closer.end() :][:6]
        is_plain = self.reader.backticks_are_maths and before != ":" and after[:1] not in ("_", ":")
        if ticks[0] == "`" and (is_plain or after == ":math:"):
            end = closer.end() + len(after) * (after == ":math:")
            span = Span(ticks.end(), closer.start(), end, False)
            self.stream.formula(self.source, span, self.text[span.start : span.stop])
            return end
        self.stream.show(self.text[ticks.start() : closer.end()])
        return closer.end()

    def _tagged(self, tag: re.Match[str]) -> int:
        closer = self.delimiters.next(_END_TAG, tag.end())
        maths = self.text[tag.end() : closer.start()] if closer else ""
        if not closer or re.match(r"\s*(?:\$|\\\[)", maths):  # It has delimiters of its own.
            return tag.end()
        maths = re.sub(r"%? *<!\[CDATA\[|%? *\]\]>", lambda match: blank(match[0]), maths)
        display = "\n" in maths or bool(re.search("display|block", tag[0]))
        self.stream.formula(self.source, Span(tag.end(), *closer.span(), display), maths)
        return closer.end()

    def _maths(self, opener: re.Match[str]) -> int:
        span = self.delimiters.close(opener)
        is_environment = opener[0].startswith(r"\begin")
        if span is None or not (is_environment or self.delimiters.reads_as_maths(span)):
            if opener["environment"] or opener[0] == "$$":
                self.stream.problem(self.source, opener.start(), f"{opener[0]} is not closed")
            self.stream.prose(opener[0][0] if opener[0] == "$`" else opener[0])
            return opener.end() - (opener[0] == "$`")
        span = self.delimiters.joined(opener.start(), span)
        maths = self._unquoted(opener.start(), span.start, span.stop)
        maths = COMPUTED.sub(lambda code: f"`{blank(code[0][2:])}`", maths)
        inner = _INNER_LABEL.search(maths)
        maths = _INNER_LABEL.sub(lambda label: blank(label[0]), maths)
        maths = unescape(
            maths.replace("$", " ") if span.is_joined else maths, opener[0][1:2] == "\\"
        )
        display = span.display and not self._within_line(opener.start(), span)
        label = _LABEL.match(self.text, span.end) if display else None
        name = named[named.lastindex or 0] if (named := label or inner) else None
        self.stream.formula(self.source, replace(span, display=display), maths, name)
        return label.end() if label else span.end

    def _unquoted(self, opener: int, start: int, stop: int) -> str:
        """`text[start:stop]`, less as many `>` on each line as begin the line of `opener`."""
        if "\n" not in self.text[opener:stop]:
            return self.text[start:stop]
        marks = _QUOTE_MARKS.match(self.source.text, self.text.rfind("\n", 0, opener) + 1)
        quoted = rf"(?<=\n)(?:[ \t]*>){{0,{marks[0].count('>') if marks else 0}}}"
        return re.sub(quoted, lambda match: blank(match[0]), self.text[start - 1 : stop])[1:]

    def _within_line(self, start: int, span: Span) -> bool:
        """Jekyll writes inline maths as `$$x$$` in the middle of a sentence."""
        before, after = self.text[max(0, start - 2) : start], self.text[span.end : span.end + 2]
        is_in_tags = before.endswith(">") and after == "</"
        in_sentence = before.strip() and "\n" not in before + after and after.strip(" {(<")
        return bool(in_sentence and not is_in_tags) and self.text.find("\n", start, span.end) < 0


def _equations(maths: str) -> list[tuple[int, int]]:
    """The formulas of a math directive: a blank line parts them, unless one goes on past it."""
    found: list[tuple[int, int]] = []
    depth = 0
    for part in re.finditer(r"(?:^[ \t]*+\S[^\n]*\n?)+", maths, re.MULTILINE):
        goes_on = depth > 0 or (found and re.match(r"[\s&]*(?:\+|\\cdot\b|\\times\b)", part[0]))
        found.append((found.pop()[0] if goes_on else part.start(), part.end()))
        depth += part[0].count("{") - part[0].count("}")
        depth += part[0].count(r"\begin") - part[0].count(r"\end")
    return found
