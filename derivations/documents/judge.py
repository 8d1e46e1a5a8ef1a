"""One finding for each relation of a document."""

from __future__ import annotations

from derivations import terms as t
from derivations.documents import evidence, forms, near_misses, trial, wording
from derivations.documents.context import Context
from derivations.documents.cues import Tone
from derivations.documents.finding import Finding
from derivations.documents.links import Link, links_of
from derivations.documents.memory import Memory
from derivations.documents.narrative import narrate
from derivations.documents.source import Document
from derivations.documents.trial import Outcome
from derivations.verdicts import Verdict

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


def judge(document: Document) -> list[Finding]:
    """The verdict on every relation, in reading order. No formula can stop the others."""
    narrative = narrate(document)
    links = links_of(narrative.lines)
    judged = _Judge(Memory(narrative, links))
    return [judged.finding(link) for link in links if link.line.is_judged] + [
        Finding(formula, 0, len(formula.text), Verdict.UNCHECKED, _reason(error))
        for formula, error in narrative.failures
    ]


def _reason(error: Exception) -> str:
    if isinstance(error, t.DerivationsError):
        return trial.failure(error).message
    return f"internal error: {type(error).__name__}: {error}"


class _Judge:
    """`faults` gives, for a link, the last one with an alarm in its chain up to there."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.verdicts: dict[Link | None, Verdict] = {}
        self.faults: dict[Link | None, Link] = {}

    def finding(self, link: Link) -> Finding:
        try:
            finding = self._judge(link)
        except Exception as error:
            finding = wording.finding(link, Verdict.UNCHECKED, _reason(error))
        if finding.is_alarm and link.line.is_doubted:
            message = "it does not hold, but the text seems to quote it as a mistake"
            finding = wording.finding(link, Verdict.UNCHECKED, message)
        if finding.is_alarm:
            self.memory.faulty.add(link)
        if fault := link if finding.is_alarm else self.faults.get(link.previous):
            self.faults[link] = fault
        self.verdicts[link] = finding.verdict
        return finding

    def _judge(self, link: Link) -> Finding:
        if link.sign.kind in _UNPROVABLE:
            return wording.finding(link, *_UNPROVABLE[link.sign.kind])
        if reason := next(filter(None, map(forms.obstacle, link.chain.sides)), None):
            return wording.finding(link, Verdict.UNCHECKED, reason)
        context = Context(self.memory, link)
        if context.is_new:
            return _ill_formed_side(context) or wording.given(context)
        if context.naming and link.line.tone is Tone.CONCLUDES and context.premises.equations:
            self.memory.solutions.add(link)
        outcomes = trial.outcomes(context, is_thorough=False)
        finding = self._verdict(context, outcomes)
        if finding.is_alarm or finding.verdict is Verdict.CONDITIONAL:
            thorough = trial.outcomes(context, is_thorough=True)
            if not trial.bears_out(thorough, outcomes):
                return self._verdict(context, thorough)
        return finding

    def _verdict(self, context: Context, outcomes: list[Outcome]) -> Finding:
        if outcomes[-1].verdict is Verdict.PROVED:
            return self._proof(context.link, outcomes)
        return self._alarm(context, outcomes) or _no_alarm(context, outcomes)

    def _proof(self, link: Link, outcomes: list[Outcome]) -> Finding:
        attempt = outcomes[-1].attempt
        if attempt.shallow and not any(trial.vanishes(o.result.claim) for o in outcomes[:-1]):
            return wording.conditional(
                link, "the other symbols are constants, despite their definitions"
            )
        equations = attempt.equations + attempt.formulas
        for note in equations:
            is_unproved = self.verdicts.get(note.link) is not Verdict.PROVED
            if note.link and note.chain == link.chain and is_unproved:
                return wording.finding(link, Verdict.GIVEN, f"it repeats {note.link.where}")
        # A lone equation that needs definitions is a step in solving, and the next one needs it.
        is_step = attempt.notes and not (link.differentiates or link.previous or link.next)
        is_whole = link.previous is None or link.previous in self.memory.identities
        if is_whole and not equations and not (is_step and link.line.tone is Tone.CONCLUDES):
            self.memory.identities.add(link)
        faults = (self.faults[note.link] for note in attempt.notes if note.link in self.faults)
        return wording.proof(link, outcomes[-1], ((at, self.verdicts[at]) for at in faults))

    def _alarm(self, context: Context, outcomes: list[Outcome]) -> Finding | None:
        link, before = context.link, context.link.previous
        if evidence.may_hold(context, outcomes):
            return None
        is_after_slip = before in self.memory.faulty and any(outcome.fails for outcome in outcomes)
        if (
            before
            and is_after_slip
            and (
                self.verdicts[before] is Verdict.ILL_FORMED or evidence.is_bridged(context, before)
            )
        ):
            return wording.finding(
                link, Verdict.UNCHECKED, f"it starts from the slip on {before.where}"
            )
        is_definition = context.naming and not link.is_inner
        read = [outcome for outcome in outcomes if outcome.reading or outcome.fails]
        if not is_definition and read and evidence.is_ill_formed(context, read):
            return wording.alarm(link, read[0], near_misses.suggestion(context, read[0]))
        if (is_definition or not context.right) and (found := _ill_formed_side(context)):
            return found
        return _refutation(context, outcomes)


def _ill_formed_side(context: Context) -> Finding | None:
    """A definition claims nothing, but its right side has to exist."""
    fault = trial.fault_of_form(context)
    return wording.finding(context.link, Verdict.ILL_FORMED, fault) if fault else None


def _refutation(context: Context, outcomes: list[Outcome]) -> Finding | None:
    link = context.link
    plain = evidence.plain_claim(context, outcomes)
    suspects = [plain] if plain else evidence.suspects(context, outcomes)
    if not suspects:
        return None
    is_claimed = plain or link.calculates
    if is_claimed and (excused := _excused(context, suspects[0], outcomes)):
        return excused
    if plain and evidence.is_robust(context, outcomes):
        return wording.alarm(link, plain, near_misses.suggestion(context, plain))
    for outcome in suspects:
        if miss := near_misses.near_miss(context, outcome):
            excused = None if is_claimed or not link.next else _excused(context, outcome, outcomes)
            return excused or wording.alarm(link, outcome, miss)
    return None


def _excused(context: Context, suspect: Outcome, outcomes: list[Outcome]) -> Finding | None:
    """The finding on a step that a usual assumption makes true."""
    if not (assumption := evidence.excuse(context, suspect, outcomes)):
        return None
    # An assumption that makes a term vanish would excuse its sign as well.
    if miss := near_misses.wrong_sign(context, suspect):
        return wording.alarm(context.link, suspect, miss)
    return wording.conditional(context.link, assumption)


def _no_alarm(context: Context, outcomes: list[Outcome]) -> Finding:
    link = context.link
    tested = next((outcome for outcome in outcomes if outcome.verdict is Verdict.TESTED), None)
    if link.is_inner:
        is_given = link.has_zero_side and not tested
    else:
        is_claim = link.line.tone is Tone.CONCLUDES or forms.asks_for_value(link.left.node)
        is_given = bool(context.naming or link.has_zero_side or link.sign.defines or not is_claim)
    if is_given:
        return wording.given(context)
    if tested:
        return wording.finding(link, Verdict.TESTED, tested.result.message)
    return wording.unchecked(context, outcomes[0])
