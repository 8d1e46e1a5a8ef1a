"""Markdown in its dialects (GitHub, Jekyll, MyST, Quarto, Jupyter), and plain text.

markdown-it keeps no columns, and would take the rows of a display for lists and quotations. So it
only finds the blocks, and the maths is found by one scan of the text between them.
"""

import re
from dataclasses import replace

from derivations.documents.formats.blocks import Block, find_blocks
from derivations.documents.formats.delimiters import OPENER, Delimiters, Span
from derivations.documents.formats.escapes import unescape
from derivations.documents.formats.stream import Stream, blank
from derivations.documents.formats.tex import definition_end
from derivations.documents.source import Source
from derivations.latex.parsing.definers import DEFINER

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
            f"(?P<definition>{DEFINER.pattern})",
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
_OPTIONS = re.compile(r"(?:[ \t]*:[\w-]+:[^\n]*\n)*")
_QUOTE_MARKS = re.compile(r"(?:[ \t]*(?:[-*+] |\d+\. )? *>)*+")
_LABEL = re.compile(r"\s{0,9}:eqlabel:`([^`\n]+)`| *\{#(eq[\w:-]+)\}| *\(([\w:.-]+)\) *$", re.M)


def read_markdown(source: Source, stream: Stream, plain: bool = False) -> None:
    stream.tidy = _tidy
    text, blocks = find_blocks(source, plain)
    _Scan(source, text, stream).run(blocks)


def _tidy(prose: str) -> str:
    return re.sub(
        r"[*\[\]]+|__+|^#+ |^[ >]+>|^>", "", prose.replace("\xa0", " "), flags=re.MULTILINE
    )


class _Scan:
    """One pass over the text between the blocks."""

    def __init__(self, source: Source, text: str, stream: Stream) -> None:
        self.source, self.text, self.stream = source, text, stream
        self.delimiters = Delimiters(text)

    def run(self, blocks: list[Block]) -> None:
        at = 0
        for block in [*blocks, Block("code", len(self.text), len(self.text))]:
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

    def _fence(self, block: Block) -> None:
        options = _OPTIONS.match(self.text, block.start, block.end)
        start = options.end() if options else block.start
        label = re.search(r":(?:label|name): *(\S+)", self.text[block.start : start])
        maths = self._unquoted(block.start - 1, start, block.end).replace("$$", "  ")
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
        maths = self._unquoted(opener.start(), span.start, span.stop)
        maths = unescape(maths, doubled=opener[0].startswith("\\\\"))
        display = span.display and not self._within_line(opener.start(), span)
        label = _LABEL.match(self.text, span.end) if display else None
        name = label[label.lastindex or 0] if label else None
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
        in_sentence = before.strip() and "\n" not in before + after and after.strip(" {(<")
        return bool(in_sentence) and self.text.find("\n", start, span.end) < 0
