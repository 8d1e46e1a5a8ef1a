"""One finding for each relation of a document."""

from __future__ import annotations

from dataclasses import replace

from derivations import terms as t
from derivations.documents import evidence, forms, near_misses, trial
from derivations.documents.context import Attempt, Context
from derivations.documents.cues import Tone
from derivations.documents.finding import Finding
from derivations.documents.links import Link, links_of
from derivations.documents.memory import Memory
from derivations.documents.narrative import narrate
from derivations.documents.source import Document, Formula
from derivations.documents.trial import Outcome
from derivations.latex import syntax as s
from derivations.verdicts import Verdict, usual_assumption

# The signs that state nothing to prove, or nothing that can be proved here.
_UNPROVABLE = {
    "gets": (Verdict.GIVEN, "an update rule"),
    "in": (Verdict.GIVEN, "a declaration"),
    "notin": (Verdict.GIVEN, "a declaration"),
    "subset": (Verdict.GIVEN, "a declaration"),
    "sim": (Verdict.GIVEN, "a distribution"),
    "perp": (Verdict.GIVEN, "an assumption"),
    "to": (Verdict.GIVEN, "a limit or a map"),
    "propto": (Verdict.UNCHECKED, "a proportionality does not say what may vary"),
}
USUAL = (
    "symmetric",
    "positive",
    "nonzero",
    "definite",
    "normalised",
    "uncorrelated",
)
MAX_LOOK_BACK = 30


def judge(document: Document) -> list[Finding]:
    """The verdict on every relation, in reading order. No formula can stop the others."""
    narrative = narrate(document)
    links = links_of(narrative.lines)
    court = _Judge(Memory(narrative, links))
    findings = [court.finding(link) for link in links if not link.line.is_stated]
    return findings + [
        _trouble(formula, 0, len(formula.text), e) for formula, e in narrative.failures
    ]


def _trouble(formula: Formula, start: int, end: int, error: Exception) -> Finding:
    if isinstance(error, t.DerivationsError):
        message = trial.failure(error).message
    else:
        message = f"internal error: {type(error).__name__}: {error}"
    return Finding(formula, start, end, Verdict.UNCHECKED, message)


def _finding(link: Link, verdict: Verdict, message: str) -> Finding:
    end = max(link.sign.span.end, link.right.node.span.end)
    return Finding(link.line.formula, link.sign.span.start, end, verdict, message)


class _Judge:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.found: dict[Link, Finding] = {}

    def finding(self, link: Link) -> Finding:
        try:
            finding = self._judge(link)
        except Exception as error:
            finding = _trouble(
                link.line.formula, link.sign.span.start, link.right.node.span.end, error
            )
        if finding.is_alarm and link.line.is_doubted:
            message = "it does not hold, but the text seems to quote it as a mistake"
            finding = replace(finding, verdict=Verdict.UNCHECKED, message=message, fix=None)
        if finding.is_alarm:
            self.memory.faulty.add(link)
        self.found[link] = finding
        return finding

    def _judge(self, link: Link) -> Finding:
        if link.sign.kind in _UNPROVABLE:
            return _finding(link, *_UNPROVABLE[link.sign.kind])
        for side in link.chain.sides:
            if isinstance(side, s.Unreadable | s.Empty):
                reason = side.reason if isinstance(side, s.Unreadable) else "one side is missing"
                return _finding(link, Verdict.UNCHECKED, reason)
        context = Context(self.memory, link)
        if context.is_new:
            return self._stipulation(context)
        if context.naming and link.line.tone is Tone.CONCLUDES and context.equations:
            self.memory.solutions.add(link)
        outcomes = trial.outcomes(context)
        if outcomes[-1].verdict is Verdict.PROVED:
            return self._proof(link, outcomes)
        return self._failure(context, outcomes)

    def _stipulation(self, context: Context) -> Finding:
        """A definition or a bound, which claims nothing but may be ill-shaped."""
        link = context.link
        if fault := trial.fault_of_form(context):
            return _finding(link, Verdict.ILL_FORMED, fault)
        return _finding(link, Verdict.GIVEN, _role(context))

    def _proof(self, link: Link, outcomes: list[Outcome]) -> Finding:
        attempt, result = outcomes[-1].attempt, outcomes[-1].result
        if attempt.shallow and not any(map(trial.vanishes, outcomes[:-1])):
            condition = "the other symbols are held constant, though some have definitions"
            finding = _finding(link, Verdict.CONDITIONAL, f"this step holds if {condition}")
            return replace(finding, conditions=(condition,))
        for note in attempt.equations + attempt.formulas:
            if note.link and note.chain == link.chain and not self._is_proved(note.link):
                return _finding(link, Verdict.GIVEN, f"it repeats {note.link.where}")
        is_solving = (
            attempt.notes and not link.differentiates and link.first.line.tone is Tone.CONCLUDES
        )
        needs_nothing = not (
            attempt.equations
            or attempt.formulas
            or (is_solving and not link.next and not link.previous)
        )
        if needs_nothing and (link.previous is None or link.previous in self.memory.identities):
            self.memory.identities.add(link)
        sources = list(dict.fromkeys(note.link for note in attempt.notes if note.link))
        places = ", ".join(dict.fromkeys(source.where for source in sources))
        verb = "follows from" if attempt.equations else "holds by"
        finding = _finding(
            link, Verdict.PROVED, f"this step {verb} {places}" if places else result.message
        )
        notes = tuple(
            f"it rests on {fault.where}, which is {self.found[fault].verdict}"
            for source in sources
            if (fault := self._fault_in(source))
        )
        return replace(_spanned(finding, link, attempt), conditions=result.conditions, notes=notes)

    def _is_proved(self, link: Link) -> bool:
        return link in self.found and self.found[link].verdict is Verdict.PROVED

    def _fault_in(self, link: Link | None) -> Link | None:
        """The last link with an alarm in the chain up to this one."""
        for _ in range(MAX_LOOK_BACK):
            if link is None or (link in self.found and self.found[link].is_alarm):
                return link
            link = link.previous
        return None

    def _failure(self, context: Context, outcomes: list[Outcome]) -> Finding:
        link = context.link
        tested = next((outcome for outcome in outcomes if outcome.verdict is Verdict.TESTED), None)
        if tested and not (tested.attempt.equations and (link.is_inner or link.differentiates)):
            return self._without_alarm(context, outcomes, tested)
        failures = [outcome for outcome in outcomes if outcome.fails]
        before = link.previous
        if failures and before and self.found[before].is_alarm:
            if self.found[before].verdict is Verdict.ILL_FORMED or evidence.is_bridged(
                context, before, link
            ):
                return _finding(
                    link, Verdict.UNCHECKED, f"it starts from the slip on {before.where}"
                )
        is_definition = context.naming and not link.is_inner
        if not is_definition and evidence.is_ill_formed(context, outcomes):
            miss = near_misses.suggestion(context, outcomes[0])
            return self._alarm(link, outcomes[0], miss)
        if (is_definition or not context.right) and (fault := trial.fault_of_form(context)):
            return _finding(link, Verdict.ILL_FORMED, fault)
        if failures and (alarm := self._refutation(context, outcomes, failures)):
            return alarm
        return self._without_alarm(context, outcomes, tested)

    def _without_alarm(
        self, context: Context, outcomes: list[Outcome], tested: Outcome | None
    ) -> Finding:
        link = context.link
        if link.has_zero_side and not tested if link.is_inner else _is_stipulated(context):
            return _finding(link, Verdict.GIVEN, _role(context))
        if tested:
            return _finding(link, Verdict.TESTED, tested.result.message)
        return _finding(link, Verdict.UNCHECKED, _doubt(context, outcomes))

    def _refutation(
        self, context: Context, outcomes: list[Outcome], failures: list[Outcome]
    ) -> Finding | None:
        link = context.link
        plain = evidence.plain_claim(context, outcomes)
        suspects = [plain] if plain else evidence.suspects(context, failures)
        claim = suspects[0].result.claim if suspects else None
        is_claim = plain or link.is_inner or link.differentiates or link.next
        if claim and is_claim and context.names and (assumption := usual_assumption(claim, USUAL)):
            # An assumption that makes a term vanish would excuse its sign as well.
            miss = near_misses.suggestion(context, suspects[0])
            if miss and miss.fix.edit.kind == "sign":
                return self._alarm(link, suspects[0], miss)
            finding = _finding(link, Verdict.CONDITIONAL, f"this step holds if {assumption.text}")
            return replace(finding, conditions=(assumption.text,))
        if plain:
            return self._alarm(link, plain, near_misses.suggestion(context, plain))
        for outcome in suspects:
            if miss := near_misses.near_miss(context, outcome):
                return self._alarm(link, outcome, miss)
        return None

    def _alarm(self, link: Link, outcome: Outcome, miss: near_misses.NearMiss | None) -> Finding:
        result = outcome.result
        verdict = Verdict.ILL_FORMED if outcome.is_misshapen else result.verdict
        finding = _spanned(_finding(link, verdict, result.message), link, outcome.attempt)
        places = dict.fromkeys(note.link.where for note in outcome.attempt.notes if note.link)
        notes = [f"checked with {', '.join(places)}"] if places else []
        if miss and miss.side is link.left:
            notes.append(f"it holds if the left side is {miss.fix.text}")
        return replace(
            finding,
            counterexample=str(result.counterexample) if result.counterexample else None,
            fix=miss.fix.text if miss and miss.side is link.right else None,
            notes=tuple(notes),
        )


def _spanned(finding: Finding, link: Link, attempt: Attempt) -> Finding:
    """An equation that follows from another is judged as a whole."""
    if attempt.equations and not link.is_inner and link.left.formula is link.line.formula:
        return replace(finding, start=link.left.node.span.start)
    return finding


def _is_stipulated(context: Context) -> bool:
    """Whether a relation that opens a chain, and has no proof, is the author's to lay down."""
    link = context.link
    if context.naming or link.has_zero_side or link.sign.defines:
        return True
    return link.line.tone is not Tone.CONCLUDES and not forms.asks_for_value(link.left.node)


def _role(context: Context) -> str:
    if context.naming:
        return f"a definition of {context.naming.name}"
    return "an assumption, or an equation to solve" if context.link.is_equation else "an assumption"


def _doubt(context: Context, outcomes: list[Outcome]) -> str:
    """Why there is neither a proof nor an alarm."""
    first = outcomes[0]
    if not first.verdict.is_alarm:
        return first.result.message
    unknown = (
        first.reading.opaque
        if first.reading and first.reading.opaque
        else context.left ^ context.right
    )
    if unknown:
        return f"it needs more than the text says of {', '.join(sorted(unknown))}"
    return "it is no identity, and no earlier line was found that it follows from"
