"""A document as a sequence of statements, each with its age and with what the prose does with it.

Nothing is understood yet. Chains are joined over displays, and the phrases that describe symbols
become statements of their own, so that later stages never look at prose.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from derivations import latex
from derivations.documents import forms
from derivations.documents.prose import cues, displays, properties
from derivations.documents.prose.cues import Stance, Tone
from derivations.documents.prose.exponents import CONJUGATE, conjugates
from derivations.documents.prose.models import models
from derivations.documents.prose.renewals import Renewal, renewals
from derivations.documents.prose.ties import ties
from derivations.documents.source import Document, Formula, Given, Heading, Prose
from derivations.latex import syntax as s
from derivations.latex.patterns import one_of
from derivations.latex.symbols.decompositions import NAMES

# How much older everything said so far grows with each of these.
SECTION, SLIDE, DISPLAY, SENTENCE = 8.0, 2.0, 1.0, 0.25
SLIDE_LEVEL = 6
MAX_SENTENCE = 400
MAX_CHAIN_GAP = SLIDE + 3 * DISPLAY
_WORD = re.compile(r"[a-z]{2}|[一-鿿]", re.IGNORECASE)
_OPENS_SENTENCE = re.compile(r"\s*[A-Z][a-z]")
_DECOMPOSITION = re.compile(NAMES, re.IGNORECASE)
_MAIN_CLAUSE = re.compile(r"[^,，]*[,，](?!\s*(?:and|or)\b)")  # "If x > 0, …"
_WITH = re.compile(r"\W*With .*, (?:we )?(?:define|let|set|consider)\b")
_AND = re.compile(r"[\s,，]*(?:and|和)\s*")
_BASE = re.compile("base|atural|对数|为底")


@dataclass(eq=False)
class Line:
    """One chain of relations. If it opens with a sign, it `continues` an earlier one.

    `time` is how far into the text it stands, and `passage` counts the examples and exercises.
    It `is_stated` if the author gave it to the checker in a comment, `is_one_case` if an "if"
    follows it, and `is_brace` if it stands under a brace. The prose `infers` it with a word such
    as "hence", from the labels that it `cites`.
    """

    number: int
    statement: s.Statement
    formula: Formula
    time: float
    tone: Tone
    section: int
    passage: int
    sentence: int
    log_base: str
    continues: Line | None = None
    is_in_exercise: bool = False
    is_stated: bool = False
    is_judged: bool = True
    is_one_case: bool = False
    is_conditional: bool = False  # its sentence has supposed something before it
    is_brace: bool = False
    is_alternative: bool = False  # it follows an "or"
    is_premise: bool = False  # an arrow follows it
    has_unit: bool = False
    is_fragment: bool = False  # words cut off the start of its first side
    infers: bool = False
    cites: tuple[str, ...] = ()
    decomposition: str = ""  # what the sentence calls it, such as "thin SVD"
    stances: set[Stance] = field(default_factory=set)
    traits: list[Trait] = field(default_factory=list)
    renewals: set[Renewal] = field(default_factory=set)
    ties: list[str] = field(default_factory=list)  # what the prose says of its symbol, as LaTeX
    models: list[str] = field(default_factory=list)  # and of its law

    @property
    def is_laid_down(self) -> bool:
        """What is said to hold for every x is claimed, even after "satisfies"."""
        return self.tone.is_stipulated and not (
            self.formula.display and Stance.GENERALISES in self.stances
        )

    @property
    def is_doubted(self) -> bool:
        return Stance.DOUBTS in self.stances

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
    """What the prose says of a line's subjects: a row of `PROPERTIES`, and any sizes or symbols."""

    says: str
    others: tuple[s.Syntax, ...] = ()


@dataclass
class Narrative:
    """The lines of a document in order, and the formulas that could not be split into any."""

    lines: list[Line] = field(default_factory=list)
    failures: list[tuple[Formula, Exception]] = field(default_factory=list)


@dataclass
class _Sentence:
    """Its `text` has a token for each of its `formulas`."""

    text: str = ""
    formulas: list[list[Line]] = field(default_factory=list)


def narrate(document: Document) -> Narrative:
    narrator = _Narrator()
    for item in document.items:
        match item:
            case Heading(title, level):
                narrator.open_section(title, SLIDE if level == SLIDE_LEVEL else SECTION)
            case Prose(text):
                narrator.read_prose(text)
            case Given(formula):
                for line in narrator.read_lines(formula, Tone.DEFINES):
                    line.is_stated, line.is_judged = True, False
            case Formula():
                narrator.read_formula(item)
    narrator.open_section("", 0)
    return narrator.narrative


class _Narrator:
    def __init__(self) -> None:
        self.narrative = Narrative()
        self.time, self.section, self.passage = 0.0, 0, 0
        self.is_in_exercise = False
        self.worded = 0  # the sentences so far, without a break before a display
        self.tone, self.log_base = Tone.PLAIN, ""
        self.lead = ""  # the words of the sentence since its last relation
        self.sentences = [_Sentence()]  # those of this section
        self.open_chains: dict[bool, Line] = {}
        self.last: list[Line] = []  # the lines of the formula just read, until words follow
        self.equates = False  # whether a lone = in the prose follows that formula

    def open_section(self, title: str, distance: float) -> None:
        self._end_sentence()
        _spread_stances(self.sentences)
        self.time += distance
        self.section += 1
        self.passage += distance == SECTION
        self.is_in_exercise = cues.EXERCISE.search(title) is not None
        self.log_base = self.log_base if self.log_base == "e" or distance < SECTION else ""
        self.tone, self.lead, self.last = Tone.PLAIN, "", []
        self.sentences = [_Sentence(cues.unmasked(title)), _Sentence()]

    def read_prose(self, text: str) -> None:
        if self.last and cues.UNIT.match(text):
            self.last[-1].has_unit = True
        self.equates = text.strip() == "=" and bool(self.last)
        if self.equates:
            return
        if self.last and self.last[-1].formula.display and _OPENS_SENTENCE.match(text):
            self._end_sentence()
        *finished, rest = cues.SENTENCE_END.split(text)
        for words in finished:
            self._read_words(words)
            self.worded += bool(words.strip()) and not words.rstrip().endswith((":", "：", ","))
            if (
                self.sentences[-1].formulas
                and text.strip()
                and not words.rstrip().endswith((":", "："))
            ):
                self.tone = self.tone if cues.tone_of(words) else Tone.PLAIN
            self._end_sentence()
        self._read_words(rest)

    def _read_words(self, words: str) -> None:
        """A tone lasts until the next cue, or until a new sentence has words of its own."""
        if not words.strip():
            return
        sentence, words = self.sentences[-1], cues.unmasked(words[-MAX_SENTENCE:])
        if not sentence.text and cues.NEW_PASSAGE.search(words):
            # The parts of an exercise, and its task, share what it lays down.
            is_exercise = cues.EXERCISE.search(words) is not None
            self.passage += is_exercise or not self.is_in_exercise or words.strip()[0].isdigit()
            self.is_in_exercise |= is_exercise
        is_met = self.tone is Tone.SUPPOSES and not self.lead and _MAIN_CLAUSE.match(words)
        self.tone = cues.tone_of(words) or (
            self.tone if sentence.text and not is_met else Tone.PLAIN
        )
        self.lead = (self.lead[-MAX_SENTENCE:] if sentence.text else "") + words
        sentence.text += words
        self.last = []
        self.open_chains.pop(False, None)

    def _end_sentence(self) -> None:
        sentence = self.sentences[-1]
        for subject, says, sizes in (
            properties.descriptions(sentence.text) if sentence.formulas else ()
        ):
            nodes = tuple(sentence.formulas[size][0].chain.sides[0] for size in sizes)
            for line in sentence.formulas[subject]:
                line.traits.append(Trait(says, nodes))
                if line.chain.signs:
                    break
        firsts = [each[0] for each in sentence.formulas]
        chains = [line.chain for line in firsts]
        for subject, said in ties(sentence.text, chains) if firsts else ():
            firsts[subject].ties.append(said)
        for subject, said in models(sentence.text, chains) if firsts else ():
            firsts[subject].models.append(said)
        for subject, renewal in renewals(sentence.text, chains) if firsts else ():
            firsts[subject].renewals.add(renewal)
        lines = [line for lines in sentence.formulas for line in lines]
        is_supposed = False
        for line in lines:
            line.is_conditional = is_supposed and not line.formula.display
            is_supposed |= line.tone is Tone.SUPPOSES and bool(line.chain.signs)
        if _WITH.match(sentence.text):
            for line in lines:  # "With a symmetric A, define f" holds for as long as f does.
                line.tone = (
                    Tone.DEFINES if line.tone is Tone.SUPPOSES and line.traits else line.tone
                )
        if _BASE.search(sentence.text) and (base := cues.LOG_BASE.search(sentence.text)):
            self.log_base = next(filter(None, base.groups()), "e")
            for line in lines:
                line.log_base = self.log_base
        if sentence.text:
            self.time += SENTENCE
            self.sentences.append(_Sentence())

    def read_formula(self, formula: Formula) -> None:
        self.time += DISPLAY * formula.display
        before, sentence = self.last, self.sentences[-1]
        if not (lines := list(self.read_lines(formula, self.tone))):
            return
        first, subject = lines[0], lines[0].chain.sides[0]
        if self.equates:
            sign, chain = s.Sign(s.Span(0, 0), "="), first.chain
            chain = s.Chain(chain.span, (s.Empty(sign.span), *chain.sides), (sign, *chain.signs))
            first.statement, first.continues = replace(first.statement, chain=chain), before[-1]
        if first.chain.signs:
            is_value = first.chain.signs[0].kind == "=" and forms.is_atom(first.chain.sides[-1])
            if is_value and cues.AT_POINT.search(self.lead[-8:]):
                first.tone = Tone.SUPPOSES
            first.is_alternative = self.lead.rstrip().lower().endswith("either")
            if sentence.formulas:
                self._join(sentence.formulas[-1][-1], first)
            first.infers |= self.tone is Tone.CONCLUDES and bool(cues.INFERS.search(self.lead))
            first.cites = tuple(a or b for a, b in cues.CITATION.findall(self.lead))
            self.lead = ""
        is_size = not first.chain.signs and forms.is_size(subject)
        sentence.text += cues.mask(
            len(sentence.formulas), names=forms.is_symbols(subject), size=is_size
        )
        sentence.formulas.append(lines)
        self.last, self.equates = lines, False

    def _join(self, before: Line, line: Line) -> None:
        """What "we find" says of a formula, it says of the next in a list."""
        is_listed = _AND.fullmatch(self.lead) is not None and self.tone is Tone.CONCLUDES
        is_root = is_listed and all(_is_number_for_symbol(each.chain) for each in (before, line))
        if displays.OR.fullmatch(self.lead):
            _offer(before, line, "or")
        elif is_root and before.subjects == line.subjects:
            _offer(before, line, "and")
        line.infers |= is_root and before.infers

    def read_lines(self, formula: Formula, tone: Tone) -> Iterator[Line]:
        try:
            parsed = latex.parse(formula.text, formula.macros)
        except Exception as error:
            self.narrative.failures.append((formula, error))
            return
        lines = self.narrative.lines
        where = self.section, self.passage, self.worded, self.log_base
        labels = {label for statement in parsed.statements for label in statement.labels}
        is_answer = r"\boxed" in formula.text and tone is Tone.PLAIN
        for statement in displays.with_alternatives(parsed.statements):
            if len(labels) == 1:  # The one label of a display is that of all its relations.
                statement = replace(statement, labels=(*labels,))
            concludes = statement.connective is not None or is_answer
            own = Tone.CONCLUDES if concludes else cues.tone_of(statement.lead)
            if (
                not own
                and lines
                and lines[-1].formula is formula
                and displays.qualifies(statement, lines[-1].statement)
            ):
                own = Tone.EXPLAINS
            if statement.lead.strip() in ("and", "且") and lines and lines[-1].formula is formula:
                own = Tone.SUPPOSES if lines[-1].tone is Tone.SUPPOSES is not tone else own
            line = Line(len(lines), statement, formula, self.time, own or tone, *where)
            line.is_in_exercise = self.is_in_exercise
            line.infers = statement.connective is not None
            if statement.has_branches:
                line.is_one_case, line.stances = True, {Stance.BRANCHES}
            line.has_unit = any(map(cues.UNIT.match, statement.notes))
            tone = own if own is Tone.DEFINES else tone  # Every row after "s.t." is a constraint.
            if lines and lines[-1].formula is formula and lines[-1].statement.row == statement.row:
                _mind_words(lines[-1], line)
            if statement.connective and lines and lines[-1].formula is formula:
                lines[-1].is_premise = True
            if line.chain.signs and isinstance(statement.chain.sides[0], s.Empty):
                line.continues = self._open_chain(formula)
            if formula.display or line.chain.signs:
                self.open_chains[formula.display] = line
            if own is Tone.SUPPOSES and lines and lines[-1].formula is formula:
                lines[-1].is_one_case = True
            lines.append(line)
            yield line
        for brace in parsed.braces:
            if chain := displays.under_brace(brace):
                statement = s.Statement(chain.span, chain)
                line = Line(len(lines), statement, formula, self.time, Tone.EXPLAINS, *where)
                line.is_brace, line.is_judged = True, chain is brace
                lines.append(line)

    def _open_chain(self, formula: Formula) -> Line | None:
        """The line that a formula goes on from when it opens with a relation sign."""
        last = self.open_chains.get(formula.display)
        if last is None or self.time - last.time > (MAX_CHAIN_GAP if formula.display else 0):
            return None
        return last


def _spread_stances(sentences: list[_Sentence]) -> None:
    """A formula that stands by itself belongs to the sentence before it."""
    groups: list[tuple[str, list[Line]]] = []
    for sentence in sentences:
        if _WORD.search(sentence.text) or not groups:
            groups.append((sentence.text[: 2 * MAX_SENTENCE], []))
        groups[-1][1].extend(
            line for lines in sentence.formulas for line in lines if line.chain.signs
        )
    places = [at for at, (_, lines) in enumerate(groups) if lines]
    for at, (text, lines) in enumerate(groups):
        if lines and (name := _DECOMPOSITION.search(text)):
            for line in lines:
                line.decomposition = name[0]
        for line in lines if CONJUGATE.search(text) else ():
            line.models += conjugates(line.chain)
        for stance, words, after, before in cues.STANCES:
            near = places[bisect_left(places, at - before) : bisect_right(places, at + after)]
            if near and words.search(text):
                for line in (line for place in near for line in groups[place][1]):
                    line.stances.add(stance)


def _mind_words(before: Line, line: Line) -> None:
    """Words within a side cut it in two: 5 days + 2 days = 7 days."""
    if line.statement.connective or not (line.statement.lead or before.statement.notes):
        return
    if not before.chain.signs and not cues.tone_of(line.statement.lead):
        line.is_fragment = not forms.letters(before.chain)
    before.has_unit |= not line.chain.signs and not forms.letters(line.chain)


def _is_number_for_symbol(chain: s.Chain) -> bool:
    is_equation = [sign.kind for sign in chain.signs] == ["="]
    return is_equation and forms.is_atom(chain.sides[0]) and not forms.letters(chain.sides[1])


def _offer(first: Line, other: Line, word: str) -> None:
    """In $x = 2$ or $x = 3$, the first formula stands for both."""
    other.is_alternative = True
    if first.chain.signs and (both := one_of([first.chain, other.chain])):
        values = replace(both.sides[1], span=first.chain.sides[1].span)
        sign = replace(both.signs[0], note=word)
        first.statement = replace(first.statement, chain=s.relate(both.sides[0], sign, values))
