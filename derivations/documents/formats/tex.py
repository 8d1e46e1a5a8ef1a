"""LaTeX files, with or without knitr's chunks: maths, sections, macros and includes.

No TeX is run.
"""

import os
import re
from dataclasses import replace
from pathlib import Path

from derivations.documents.formats import tex_calls
from derivations.documents.formats.configuration import preamble_of
from derivations.documents.formats.delimiters import OPENER, RELATION, Delimiters, Span
from derivations.documents.formats.includes import Includes, NotIncluded
from derivations.documents.formats.stream import STATEMENTS, Stream
from derivations.documents.formats.tex_calls import Role
from derivations.documents.formats.tex_hidden import visible
from derivations.documents.source import Source
from derivations.latex import Macros
from derivations.latex.parsing.definers import DEFINER

_LEVELS = {"part": 1, "chapter": 1, "section": 2, "subsection": 3, "subsubsection": 4}
_LEVELS |= {"frametitle": 6}
_ARGUMENT = r"\{(?P<%s>(?:[^{}]|\{[^{}]*+\})*+)\}"
_INPUT = r"\\(?:input|include|subfile)(?:\s*\{(?P<file>[^{}]*)\}| +(?P<word>[^\s{}%\\]+))"
_TOKEN = re.compile(
    "|".join(
        [
            OPENER,
            r"(?P<comment>%)",
            rf"(?P<definition>{DEFINER.pattern})",
            _INPUT,
            r"\\(?:sub)?(?:import|inputfrom|includefrom)\*?"
            r"\{(?P<folder>[^{}]*)\}\{(?P<imported>[^{}]*)\}",
            r"\\(?:usepackage|RequirePackage)\s*(?:\[[^\[\]]*\])?\s*\{(?P<packages>[^{}]*)\}",
            r"\\(?:documentclass|LoadClass)\s*(?:\[[^\[\]]*\])?\s*\{(?P<class>[^{}]*)\}",
            r"\\(?:Input)?IfFileExists\{(?P<optional>[^{}]*)\}",
            r"\\newtheorem\*?\{(?P<theorem>[^{}]*)\}(?:\[\w*\])?\{(?P<called>[^{}]*)\}",
            rf"\\(?P<level>{'|'.join(_LEVELS)})\*?(?:\[[^\[\]]*\])?(?={_ARGUMENT % 'title'})",
            r"(?P<last>\\end\{document\}|^[ \t]*\\endinput\b)",
            r"(?P<ensured>\\ensuremath\s*(?=\{))",
            r"(?P<begin>\\begin\{[^{}]*\}|\\begingroup\b|(?<![^\s$])\{)",
            r"(?P<end>\\end\{[^{}]*\}|\\endgroup\b)",
            r"\\(?:[a-zA-Z]+|.)",
        ]
    ),
    re.MULTILINE,
)
_SLIDE = re.compile(rf"(?:<[^<>]*>)?(?:\[[^\[\]]*\])? *(?={_ARGUMENT % 'name'})?")
_AFTER_COMMAND = re.compile(r"(?:\\[a-zA-Z@]+|[}\]])[\s%]*\Z")
_PROSE = [
    (re.compile(r"\\(?:eq|c|C|auto)?ref\{([^{}]*)\}"), "\0\\1\1"),
    (re.compile(r"\\item\b *"), "\n\n- "),
    (re.compile(r"\\par\b|\\(?:begin|end)\{[^{}]*\}"), "\n\n"),
    (re.compile(r"\\(?:label|cite[a-z]*|[vh]space\*?|(?:text)?color|index)\{[^{}]*\}"), ""),
    (re.compile(r"\\[a-zA-Z]+\*?|[{}]"), ""),
    (re.compile(r"~|\\[\\ ,;]"), " "),
    (re.compile("\0([^\0\1]*)\1"), r"\\eqref{\1}"),
]


def tidy(prose: str) -> str:
    for pattern, replacement in _PROSE:
        prose = pattern.sub(replacement, prose)
    return prose


class TexReader:
    """Reads one main file and, in their places, the files that it includes.

    `macros_at` holds the macros that were in force where each of those began.
    """

    def __init__(self, stream: Stream, includes: Includes, folders: tuple[Path, ...] = ()) -> None:
        self.stream, self.includes, self.folders = stream, includes, folders
        self.macros_at: dict[Path, Macros] = {}
        self.optional: set[str] = set()
        self.theorems: dict[str, str] = {}
        self.groups: list[str] = []
        self.probe = tex_calls.Probe()

    def read(self, source: Source) -> None:
        _Scan(self, source).run()

    def learn(self, source: Source) -> None:
        """Take the macros of a preamble or a package, and nothing else."""
        with self.stream.muted():
            self.read(source)

    def include(self, name: str, suffix: str = ".tex", folder: Path | None = None) -> None:
        outer = self.folders
        folders = (folder, *outer) if folder else outer
        path = self.includes.find(name, folders, suffix)
        if suffix != ".tex" and path.suffix != suffix:
            raise NotIncluded("no such file")
        if path.suffix in (".sty", ".cls") and path in self.includes.read:
            return
        with self.includes.reading(path) as source:
            self.macros_at.setdefault(path, self.stream.macros)
            self.folders = folders
            if path.suffix in (".sty", ".cls", ".html", ".js"):
                self.learn(replace(source, text=preamble_of(path, source.text)))
            else:
                self.read(source)
            self.folders = outer

    def role(self, name: str) -> Role:
        return self.probe.role(name, self.stream.macros)

    def closers(self, closer: str) -> dict[str, bool]:
        return self.probe.closers(closer, self.stream.macros)


class _Scan:
    """One pass over one file."""

    def __init__(self, reader: TexReader, source: Source) -> None:
        self.reader, self.stream, self.source = reader, reader.stream, source
        self.text, unclosed = visible(source.text)
        self.delimiters = Delimiters(self.text)
        self.brace_ends: list[int] = []
        if unclosed is not None:
            self.stream.problem(
                source, unclosed, r"\iffalse has no \fi, so what follows is checked"
            )

    def run(self, at: int = 0, stop: int | None = None) -> None:
        stop = len(self.text) if stop is None else stop
        while (token := _TOKEN.search(self.text, at, stop)) and not token["last"]:
            self._words(at, token.start())
            while self.brace_ends and self.brace_ends[-1] <= token.start():
                self._leave(f"{{{self.brace_ends.pop()}")
            at = self._token(token)
        self._words(at, token.start() if token else stop)

    def _words(self, start: int, stop: int) -> None:
        self.stream.prose(self.text[start:stop])
        if not any("tabular" in group for group in self.reader.groups[-3:]):
            self.stream.watch(self.source, self.text, start, stop)

    def _token(self, token: re.Match[str]) -> int:
        """Take in what `token` begins, and return where the scan goes on."""
        stream, reader, text = self.stream, self.reader, self.text
        match token.lastgroup:
            case "maths":
                return self._maths(token)
            case "ensured":
                end = self.delimiters.group_end(token.end())
                self._formula(Span(token.end() + 1, end - 1, end, False))
                return end
            case "comment":
                line_end = self.delimiters.next(r"\n|\Z", token.end())
                end = line_end.start() if line_end else len(text)
                stream.comment(self.source, token.end(), end)
                return end if text.startswith("\n\n", end) else end + 1
            case "definition":
                end = tex_calls.definition_end(self.delimiters, token)
                is_global = token[0][1] in "gx" or text.endswith(r"\global", 0, token.start())
                is_global |= text.endswith(r"\global\long", 0, token.start())
                stream.define(text[token.start() : end], is_global)
                return end
            case "file" | "word" | "imported":
                self._include(token.start(), token[token.lastgroup], token["folder"])
            case "packages" | "class":
                for name in re.split(r"[\s,%]+", token[token.lastgroup]):
                    try:
                        reader.include(name, ".cls" if token["class"] else ".sty")
                    except NotIncluded:  # Most are installed, and not in the project.
                        stream.load(name)
            case "optional":
                reader.optional.add(token["optional"])
                if token[0].startswith(r"\Input"):
                    self._include(token.start(), token["optional"], None)
            case "called":
                reader.theorems[token["theorem"]] = token["called"]
            case "title":
                stream.heading(token["title"], _LEVELS[token["level"]])
                return self._title(token.end(), token["title"], _LEVELS[token["level"]])
            case "begin":
                return self._begin(token)
            case "end":
                self._leave(token[0].replace("end", "begin", 1))
                stream.prose(token[0])
            case _ if stream.is_authors(token[0]):
                return self._call(token)
            case _:
                self._words(*token.span())
        return token.end()

    def _title(self, start: int, title: str, level: int) -> int:
        """A title is prose too, and may hold maths."""
        self.stream.show(f"\n\n\\heading{{{level}}}")
        self.run(start, end := start + len(title) + 2)
        self.stream.show("\n\n")
        return end

    def _begin(self, token: re.Match[str]) -> int:
        if token[0] == "{":
            if not _AFTER_COMMAND.search(self.text, max(token.start() - 80, 0), token.start()):
                self.brace_ends.append(self.delimiters.group_end(token.start()))
                self._enter(f"{{{self.brace_ends[-1]}")
            self.stream.prose("{")
            return token.end()
        if self.stream.is_authors(token[0]) and self.reader.role(token[0]).kind == "opens":
            return self._call(token)
        self._enter(token[0])
        self.stream.prose(token[0])
        name = token[0][len(r"\begin{") : -1].rstrip("*")
        if re.fullmatch("[a-z]*frame[a-z]?", name) and (
            slide := _SLIDE.match(self.text, token.end())
        ):
            self.stream.heading(title := slide["name"] or "", 6)
            return self._title(slide.end(), title, 6) if title else slide.end()
        if called := self.reader.theorems.get(name, name if name.lower() in STATEMENTS else ""):
            self.stream.opening(called)
        return token.end()

    def _enter(self, group: str) -> None:
        self.reader.groups.append(group)
        self.stream.enter()

    def _leave(self, group: str) -> None:
        """End `group`, and those in it that were never ended."""
        groups = self.reader.groups
        while group in groups[-50:]:
            self.stream.leave()
            if groups.pop() == group:
                return

    def _maths(self, opener: re.Match[str]) -> int:
        span = self.delimiters.close(opener)
        if span and (span.environment or self.delimiters.in_paragraph(span.start, span.stop)):
            span = self.delimiters.joined(opener.start(), span)
            self._formula(span)
            return span.end
        if opener["environment"] or opener[0] == r"\[":  # A command of the author's may close it.
            closer = rf"\end{{{opener['environment']}}}" if opener["environment"] else r"\]"
            if len(self.reader.closers(closer)) > 1:
                return self._opened(opener, opener.end(), Role("opens", True, closer, is_bare=True))
        return self._unclosed(opener)

    def _unclosed(self, opener: re.Match[str]) -> int:
        self.stream.problem(self.source, opener.start(), f"{opener[0]} is not closed")
        return opener.end()

    def _formula(self, span: Span) -> None:
        maths = self.source.text[span.start : span.stop]
        if r"\Sexpr" in maths or r"\if" in maths:
            seen = self.text[span.start : span.stop]
            maths = re.sub(r"%[^\n]*", lambda m: maths[m.start() : m.end()], seen)
        if lone := re.fullmatch(rf"\s*{_INPUT}\s*", maths):
            return self._included_formula(span, lone["file"] or lone["word"])
        if re.search(_INPUT, self.text[span.start : span.stop]):
            self.stream.problem(
                self.source, span.start, "a file that is only part of a formula is not read"
            )
        self.stream.enter()
        self.stream.formula(self.source, span, maths.replace("$", " ") if span.is_joined else maths)
        return self.stream.leave()

    def _included_formula(self, span: Span, name: str) -> None:
        includes = self.reader.includes
        try:
            with includes.reading(includes.find(name, self.reader.folders, ".tex")) as source:
                whole = replace(span, start=0, stop=len(source.text), end=len(source.text))
                self.stream.formula(source, whole, source.text)
        except NotIncluded as fault:
            self.stream.problem(self.source, span.start, f"cannot include {name[:200]}: {fault}")

    def _call(self, token: re.Match[str]) -> int:
        """One of the author's commands, outside maths."""
        name, start = token[0], token.start()
        role = self.reader.role(name)
        if role.kind == "plain":
            self.stream.prose(name, shown=name if r"\@" in role.text else role.text)
            return token.end()
        arguments = tex_calls.arguments_of(name, self.stream.macros, self.delimiters, token.end())
        end = max([token.end(), *(span.end for span in arguments)])
        match role.kind:
            case "opens":
                return self._opened(token, end, role)
            case "is":
                self._formula(Span(start, end, end, role.display))
            case "wraps":
                wrapped = dict(role.arguments)
                for number, span in enumerate(arguments):
                    if number in wrapped:
                        self._formula(replace(span, display=wrapped[number]))
                    else:
                        self.run(span.start, span.stop)
            case "mixes":
                if RELATION.search(role.text + self.text[start:end]):
                    message = f"the maths of {name} is not checked, as it stands among words"
                    self.stream.problem(self.source, start, message)
                return token.end()
            case "includes":
                text = self.reader.probe.expanded(self.text[start:end], self.stream.macros)
                for call in re.finditer(_INPUT, text):
                    self._include(start, call["file"] or call["word"], None)
        return end

    def _opened(self, opener: re.Match[str], start: int, role: Role) -> int:
        closers = self.reader.closers(role.closer)
        closer = self.delimiters.next("|".join(map(tex_calls.pattern_of, closers)), start)
        if closer is None:
            return self._unclosed(opener)
        is_bare = role.is_bare and closers[closer[0]]
        start, stop = (start, closer.start()) if is_bare else (opener.start(), closer.end())
        environment = role.closer[len(r"\end{") : -1] if is_bare else ""
        self._formula(Span(start, stop, closer.end(), role.display, environment or None))
        return closer.end()

    def _include(self, at: int, name: str, folder: str | None) -> None:
        name = name.strip(' "')
        if "\\" in name:
            name = self.reader.probe.expanded(name, self.stream.macros).replace(" ", "")
        includes, shown = self.reader.includes, os.path.join(folder or "", name)
        try:
            path = includes.find(shown, self.reader.folders, ".tex") if folder else None
            self.reader.include(str(path or name), folder=path and path.parent)
        except NotIncluded as fault:
            if shown not in self.reader.optional:
                self.stream.problem(self.source, at, f"cannot include {shown[:200]}: {fault}")
