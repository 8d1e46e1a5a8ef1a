"""A document as a sequence of statements, each with its age and with what the prose does with it.

Nothing is understood yet. Chains are joined over displays, and the phrases that describe symbols
become statements of their own, so that later stages never look at prose.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from derivations import latex
from derivations.documents import cues, forms
from derivations.documents.cues import Tone
from derivations.documents.source import Document, Formula, Given, Heading, Prose
from derivations.latex import syntax as s

# How much older everything said so far grows with each of these.
SECTION, SLIDE, DISPLAY, SENTENCE = 8.0, 2.0, 1.0, 0.25
SLIDE_LEVEL = 6
MAX_SENTENCE = 400
MAX_CHAIN_GAP = SLIDE + 3 * DISPLAY


@dataclass(eq=False)
class Line:
    """One chain of relations. If it opens with a sign, it `continues` an earlier one.

    `is_doubted` means that the prose may be quoting it as a mistake, and `is_stated` that the
    author gave it to the checker in a comment. It `is_one_case` if an "if" follows it, and
    `is_stationary` if the prose draws it from a derivative set to zero. It `is_brace` if it stands
    under a brace.
    """

    number: int
    statement: s.Statement
    formula: Formula
    time: float
    tone: Tone
    continues: Line | None = None
    is_doubted: bool = False
    is_stated: bool = False
    is_judged: bool = True
    is_one_case: bool = False
    is_stationary: bool = False
    is_brace: bool = False
    traits: list[Trait] = field(default_factory=list)

    @property
    def chain(self) -> s.Chain:
        return self.statement.chain

    @property
    def subjects(self) -> tuple[s.Syntax, ...]:
        """What a phrase about the line describes: the a and b of "vectors $a, b \\in V$"."""
        first = self.chain.sides[0]
        return first.items if isinstance(first, s.Listing) else (first,)


@dataclass(frozen=True)
class Trait:
    """What the prose says of a line's subjects: a row of `cues.PROPERTIES`, and any size."""

    says: str
    size: s.Syntax | None


@dataclass
class Narrative:
    """The lines of a document in order, and the formulas that could not be split into any."""

    lines: list[Line] = field(default_factory=list)
    parsed: list[s.Formula] = field(default_factory=list)
    failures: list[tuple[Formula, Exception]] = field(default_factory=list)


def narrate(document: Document) -> Narrative:
    narrator = _Narrator()
    for item in document.items:
        match item:
            case Heading(_, level):
                narrator.end_sentence()
                narrator.time += SLIDE if level == SLIDE_LEVEL else SECTION
                narrator.tone = Tone.PLAIN
            case Prose(text):
                narrator.read_prose(text)
            case Given(formula):
                for line in narrator.read_lines(formula, Tone.DEFINES):
                    line.is_stated, line.is_judged = True, False
            case Formula():
                narrator.read_formula(item)
    narrator.end_sentence()
    return narrator.narrative


class _Narrator:
    def __init__(self) -> None:
        self.narrative = Narrative()
        self.time = 0.0
        self.tone = Tone.PLAIN
        self.sentence = ""
        self.formulas: list[list[Line]] = []
        self.open_chains: dict[bool, Line] = {}

    def read_prose(self, text: str) -> None:
        *finished, rest = cues.SENTENCE_END.split(text)
        for words in finished:
            self._read_words(words)
            self.end_sentence()
        self._read_words(rest)

    def _read_words(self, words: str) -> None:
        """A tone lasts until the next cue, or until a new sentence has words of its own."""
        if words.strip():
            words = cues.unmasked(words[-MAX_SENTENCE:])
            self.tone = cues.tone_of(words) or (self.tone if self.sentence else Tone.PLAIN)
            self.sentence += words
            self.open_chains.pop(False, None)

    def end_sentence(self) -> None:
        if self.formulas:
            self._describe()
        self.time += SENTENCE * bool(self.sentence)
        self.sentence, self.formulas = "", []

    def _describe(self) -> None:
        for subject, says, size in cues.descriptions(self.sentence):
            sizes = None if size is None else self.formulas[size][0].chain.sides[0]
            for line in self.formulas[subject]:
                line.traits.append(Trait(says, sizes))
                if line.chain.signs:
                    break
        if cues.DOUBT.search(self.sentence):
            for lines in self.formulas:
                for line in lines:
                    line.is_doubted = True

    def read_formula(self, formula: Formula) -> None:
        self.time += DISPLAY * formula.display
        if lines := list(self.read_lines(formula, self.tone)):
            first = lines[0]
            if first.chain.signs and cues.STATIONARY.search(
                self.sentence[-MAX_SENTENCE:].rpartition("⟨")[2]
            ):
                first.is_stationary, first.tone = True, Tone.CONCLUDES
            is_size = not first.chain.signs and forms.is_size(first.chain.sides[0])
            names = forms.is_symbols(first.chain.sides[0])
            self.sentence += cues.mask(len(self.formulas), names=names, size=is_size)
            self.formulas.append(lines)

    def read_lines(self, formula: Formula, tone: Tone) -> Iterator[Line]:
        try:
            parsed = latex.parse(formula.text, formula.macros)
        except Exception as error:
            self.narrative.failures.append((formula, error))
            return
        self.narrative.parsed.append(parsed)
        lines = self.narrative.lines
        labels = {label for statement in parsed.statements for label in statement.labels}
        for statement in parsed.statements:
            if len(labels) == 1:  # The one label of a display is that of all its relations.
                statement = replace(statement, labels=(*labels,))
            own = Tone.CONCLUDES if statement.connective else cues.tone_of(statement.lead)
            line = Line(len(lines), statement, formula, self.time, own or tone)
            if line.chain.signs and isinstance(statement.chain.sides[0], s.Empty):
                line.continues = self._open_chain(formula)
            if formula.display or line.chain.signs:
                self.open_chains[formula.display] = line
            if own is Tone.SUPPOSES and lines and lines[-1].formula is formula:
                lines[-1].is_one_case = True
            lines.append(line)
            yield line
        for brace in parsed.braces:
            if chain := _under_brace(brace):
                line = Line(
                    len(lines), s.Statement(chain.span, chain), formula, self.time, Tone.EXPLAINS
                )
                line.is_brace, line.is_judged = True, chain is brace
                lines.append(line)

    def _open_chain(self, formula: Formula) -> Line | None:
        """The line that a formula goes on from when it opens with a relation sign."""
        last = self.open_chains.get(formula.display)
        if last is None or self.time - last.time > (MAX_CHAIN_GAP if formula.display else 0):
            return None
        return last


def _under_brace(chain: s.Chain) -> s.Chain | None:
    """What a brace says of the terms above it: what they equal, or what they are called."""
    (body, label), sign = chain.sides, chain.signs[0]
    if sign.note != "brace":
        return chain
    return s.relate(label, sign, body) if isinstance(label, s.Letter | s.Script) else None
