"""LaTeX files: maths, sections, macros and includes. No TeX is run.

Comments and verbatim text are blanked first, so that nothing in them can close a formula.
"""

import os
import re
from pathlib import Path

from derivations.documents.formats.delimiters import ENVIRONMENTS, OPENER, Delimiters, Span
from derivations.documents.formats.files import MAX_TEXT_BYTES, Refused, load, real, refuse_past
from derivations.documents.formats.stream import Stream, blank
from derivations.documents.source import Source
from derivations.latex.parsing.definers import DEFINER

MAX_INCLUDES = 1_000
MAX_INCLUDE_DEPTH = 30
MAX_INCLUDED_TEXT = 4 * MAX_TEXT_BYTES

_LEVELS = {"part": 1, "chapter": 1, "section": 2, "subsection": 3, "subsubsection": 4}
_VERBATIM = r"[vV]erbatim\*?|lstlisting|minted|comment|alltt|tikzpicture|filecontents\*?|Sinput"
_HIDDEN = re.compile(
    r"(?P<comment>%[^\n]*)"
    rf"|\\begin\{{(?P<environment>{_VERBATIM})\}}"
    r"|\\(?:verb\*?|lstinline)(?P<bar>[^a-zA-Z\s{\[])[^\n]{0,500}?(?P=bar)"
    r"|\\(?:url|href|lstinline)\{[^{}\n]*\}"
    r"|(?P<off>\\iffalse\b)|(?P<kept>\\let\s*\\\w+\s*=?\s*\\iffalse|\\.)"
)
_CONDITIONAL = re.compile(r"%[^\n]*|\\(if(?!f\b|thenelse)[a-zA-Z@]*|fi\b|else\b)|\\.")
_ARGUMENT = r"\{(?P<%s>(?:[^{}]|\{[^{}]*+\})*+)\}"
_TOKEN = re.compile(
    "|".join(
        [
            OPENER,
            r"(?P<comment>%)",
            rf"(?P<definition>{DEFINER.pattern}|\\(?:re)?newenvironment)",
            r"\\(?:input|include|subfile)(?:\s*\{(?P<file>[^{}]*)\}| +(?P<word>[^\s{}%\\]+))",
            r"\\(?:sub)?import\{(?P<folder>[^{}]*)\}\{(?P<imported>[^{}]*)\}",
            r"\\(?:usepackage|RequirePackage)(?:\[[^\[\]]*\])?\{(?P<packages>[^{}]*)\}",
            r"\\IfFileExists\{(?P<optional>[^{}]*)\}",
            rf"\\(?P<level>{'|'.join(_LEVELS)})\*?(?:\[[^\[\]]*\])?(?={_ARGUMENT % 'title'})",
            rf"\\begin\{{(?P<slide>[a-z]*frame[a-z]?)\}}(?:\[[^\[\]]*\])?(?={_ARGUMENT % 'name'})?",
            r"(?P<last>\\end\{document\})",
            r"\\(?:[a-zA-Z]+|.)",
        ]
    )
)
_NAME = re.compile(r"\*?[\s%]*(?:\\(?:[a-zA-Z@]+|.)|\{[^{}]*\})")
_PARAMETERS = re.compile(
    r"(?:\s*\[(?:[^\[\]{}]|\{[^{}]*\})*+\]|[^{}\\\n]*#\d[^{}\\\n#]*)*+[\s%]*=?\s*"
)
_ALIAS = re.compile(  # \newcommand{\be}{\begin{equation}}
    rf"\*?\{{?(?P<name>\\[a-zA-Z]+)\}}?\s*\{{\s*\\(?P<side>begin|end)"
    rf"\{{(?P<environment>(?:{ENVIRONMENTS})\*?)\}}\s*\}}"
)
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_PROSE = [
    (re.compile(r"\\(?:eq|c|C|auto)?ref\{([^{}]*)\}"), "\0\\1\1"),
    (re.compile(r"\\(?:item|par)\b|\\(?:begin|end)\{[^{}]*\}"), "\n\n"),
    (re.compile(r"\\(?:label|cite[a-z]*|[vh]space\*?|(?:text)?color|index)\{[^{}]*\}"), ""),
    (re.compile(r"\\[a-zA-Z]+\*?|[{}]"), ""),
    (re.compile(r"~|\\[\\ ,;]"), " "),
    (re.compile("\0([^\0\1]*)\1"), r"\\eqref{\1}"),
]


def definition_end(text: str, start: int) -> int:
    """Where a macro's definition ends, given where its defining command does."""
    name = _NAME.match(text, start)
    parameters = name and _PARAMETERS.match(text, name.end())
    if not parameters:
        return start
    if text.startswith("{", parameters.end()):
        return _group_end(text, parameters.end())
    body = _NAME.match(text, parameters.end())
    return body.end() if body else parameters.end()


def _group_end(text: str, start: int) -> int:
    """A group that is never closed ends with its paragraph."""
    depth, stop = 0, text.find("\n\n", start)
    stop = len(text) if stop < 0 else stop
    for brace in _BRACE.finditer(text, start, stop):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if not depth:
            return brace.end()
    return stop


def _visible(text: str) -> str:
    """`text` with all that TeX would not typeset blanked, but for the `%` of each comment."""
    parts, at, delimiters = [], 0, Delimiters(text)
    while match := _HIDDEN.search(text, at):
        end = match.end()
        if name := match["environment"]:
            closer = delimiters.next(rf"\\end\{{{re.escape(name)}\}}", end)
            end = closer.end() if closer else len(text)
        elif match["off"]:
            end = _branch_end(text, end)
        hidden = text[match.start() : end]
        if match["comment"]:
            hidden = "%" + blank(hidden[1:])
        elif not match["kept"]:
            hidden = blank(hidden)
        parts += [text[at : match.start()], hidden]
        at = end
    return "".join(parts) + text[at:]


def _branch_end(text: str, start: int) -> int:
    depth = 1
    for match in _CONDITIONAL.finditer(text, start):
        if word := match[1]:
            depth += {"fi": -1, "else": -(depth == 1)}.get(word, 1)
            if not depth:
                return match.end()
    return len(text)


def _tidy(prose: str) -> str:
    for pattern, replacement in _PROSE:
        prose = pattern.sub(replacement, prose)
    return prose


class TexReader:
    """Reads one main file and, in their places, the files that it includes from under `root`."""

    def __init__(self, stream: Stream, main: Path, root: Path) -> None:
        self.stream, self.main, self.root = stream, main, root
        self.included: list[Path] = []
        self._open: list[Path] = []
        self._optional: set[str] = set()
        self._aliases: dict[str, dict[str, str]] = {"begin": {}, "end": {}}
        self._size = 0
        stream.tidy = _tidy

    def read(self, source: Source, path: Path) -> None:
        self._open.append(real(path))
        text = _visible(source.text)
        delimiters, at = Delimiters(text), 0
        while (token := _TOKEN.search(text, at)) and not token["last"]:
            self.stream.prose(text[at : token.start()])
            at = self._token(token, source, delimiters)
        self.stream.prose(text[at : token.start() if token else None])
        self._open.pop()

    def _token(self, token: re.Match[str], source: Source, delimiters: Delimiters) -> int:
        """Take in what `token` begins, and return where the scan goes on."""
        stream, text = self.stream, delimiters.text
        match token.lastgroup:
            case "maths":
                return self._maths(token, delimiters.close(token), source, delimiters)
            case None if token[0] in self._aliases["begin"]:
                return self._maths(token, self._close_alias(token, delimiters), source, delimiters)
            case "comment":
                line_end = delimiters.next(r"\n|\Z", token.end())
                end = line_end.start() if line_end else len(text)
                stream.comment(source, token.end(), end)
                return end if text.startswith("\n\n", end) else end + 1
            case "definition":
                end = definition_end(text, token.end())
                if token[0].endswith("environment"):
                    return _group_end(text, end)
                if token[0] == r"\DeclarePairedDelimiter":
                    end = _group_end(text, end)
                if alias := _ALIAS.fullmatch(text, token.end(), end):
                    self._aliases[alias["side"]][alias["name"]] = alias["environment"]
                stream.define(text[token.start() : end])
                return end
            case "file" | "word" | "imported":
                name = os.path.join(token["folder"] or "", token[token.lastgroup].strip(' "'))
                if (fault := self._include(name, ".tex")) and name not in self._optional:
                    stream.problem(source, token.start(), f"cannot include {name[:200]}: {fault}")
            case "packages":
                for name in token["packages"].split(","):  # Most are installed, not in the project.
                    self._include(name.strip(), ".sty")
            case "optional":
                self._optional.add(token["optional"])
            case "title":
                stream.heading(token["title"], _LEVELS[token["level"]])
            case "slide" | "name":
                stream.heading(token["name"] or "", 6)
            case _:
                stream.prose(token[0])
        return token.end()

    def _maths(
        self, opener: re.Match[str], span: Span | None, source: Source, delimiters: Delimiters
    ) -> int:
        if span and (span.environment or delimiters.in_paragraph(span.start, span.stop)):
            self.stream.formula(source, span, source.text[span.start : span.stop])
            return span.end
        self.stream.problem(source, opener.start(), f"{opener[0]} is not closed")
        return opener.end()

    def _close_alias(self, opener: re.Match[str], delimiters: Delimiters) -> Span | None:
        name = self._aliases["begin"][opener[0]]
        closers = [rf"\{alias}\b" for alias, ends in self._aliases["end"].items() if ends == name]
        closer = delimiters.next("|".join([re.escape(rf"\end{{{name}}}"), *closers]), opener.end())
        return closer and Span(opener.end(), closer.start(), closer.end(), True, name)

    def _include(self, name: str, suffix: str) -> str | None:
        """Read the named file, or say why not. The answer tells nothing of files outside."""
        folders = (real(self.main.parent), self._open[-1].parent, self.root)
        paths = [real(folder / (name + end)) for folder in folders for end in (suffix, "")]
        inside = [path for path in paths if path.is_relative_to(self.root)]
        path = next(filter(os.path.isfile, inside), None)
        if path is None:
            return "no such file" if paths[0] in inside else "it is outside the project (--root)"
        if path in self._open:
            return "it includes itself"
        if len(self._open) > MAX_INCLUDE_DEPTH:
            return f"includes are nested more than {MAX_INCLUDE_DEPTH} deep"
        try:
            text = load(path)
        except Refused as error:
            return str(error)
        self.included.append(path)
        self._size += len(text)
        refuse_past(MAX_INCLUDED_TEXT, self._size, "what it includes")
        if len(self.included) > MAX_INCLUDES:
            raise Refused(f"it includes more than {MAX_INCLUDES:,} files")
        if path.suffix == ".sty":
            self.stream.define(_visible(text))
        else:
            shown = str(path) if self.main.is_absolute() else os.path.relpath(path)
            self.read(Source(shown, text), path)
        return None
