"""Stage 3: a case to a plain record of what is so. It reads the case, and writes to nothing."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from math import inf
from typing import TypedDict

from derivations import terms as t
from derivations.documents import forms
from derivations.documents.judging import evidence
from derivations.documents.judging.cases import Case, Ground, Way
from derivations.documents.judging.doubts import Doubts, as_rows
from derivations.documents.judging.failure_signs import (
    MAX_LIKELY_COST,
    Failure,
    with_near_miss,
    with_other_value,
)
from derivations.documents.judging.near_misses import NearMiss, Search
from derivations.documents.judging.other_values import is_ruled_out, value_of
from derivations.documents.judging.roles import Role
from derivations.documents.judging.trials import Trial, Trier
from derivations.documents.prose.cues import Stance
from derivations.latex import Declaration, Reading
from derivations.latex import syntax as s
from derivations.verdicts import Result, Verdict
from derivations.verdicts.meanings import in_general

MAX_UNDECIDED, MAX_SUSPECTS = 2, 2
CLOSE = -2.0
_THOUSANDS = re.compile(r"\d,\d{3}(?!\d)")
_OF_EDITS = "likely slip", "slip of the pen"
_BRANCHED = {"arcsin", "arccos", "arctan"}


class Record(TypedDict, total=False):
    """Plain data. `used` and `lapsed` are the numbers of bindings, and `fix` is for side `side`.

    The verdict is an alarm's only in that there is a counterexample or a misfit: the `signs`
    decide whether it is raised. A step `follows` the slip before it if the sides around agree.
    """

    verdict: str
    message: str
    conditions: list[str]
    used: list[int]
    is_drawn: bool
    lapsed: list[int]
    shapes: list[int]
    taken: list[str]
    layout: int | None
    counterexample: str
    signs: list[str]
    lone: list[str]
    side: int
    fix: str
    has_rival: bool
    follows: bool
    needed_given: str
    is_converse: bool
    is_internal_error: bool


def attempt(case: Case, slack: float = 0.0) -> Record:
    """What could not come within `slack` of an alarm is not looked into."""
    try:
        return _Attempt(case, slack).record()
    except t.DerivationsError as error:
        return Record(verdict=Verdict.UNCHECKED, message=str(error))
    except RecursionError:
        return Record(verdict=Verdict.UNCHECKED, message="the step is nested too deeply")
    except Exception as error:
        message = f"internal error: {type(error).__name__}: {error}"
        return Record(verdict=Verdict.UNCHECKED, message=message, is_internal_error=True)


class _Attempt:
    def __init__(self, case: Case, slack: float) -> None:
        self.case, self.slack, self.trier = case, slack, Trier(case)
        self.trials: list[Trial] = []

    def record(self) -> Record:
        case = self.case
        if not case.role.is_attempted:
            return self._form(case.ways[0])
        held = self._first_that_holds()
        if case.converse and (held or not case.ways):
            return self._converse(case.converse, held)
        if held is None:
            return self._failure()
        result, wider = self._in_general(held)
        if wider and case.role.claims and case.stances & {Stance.VECTORS, Stance.MATRICES}:
            self.trials = [Trial(held.way, held.known, *wider)]
            found = self._failure(is_widened=True)
            if "signs" in found and evidence.margin(found["signs"]) >= 0:
                return found
        return _record(replace(held, result=result))

    def _in_general(self, held: Trial) -> tuple[Result, tuple[Result, Reading] | None]:
        assert held.reading is not None
        return in_general(
            held.result,
            held.reading,
            lambda claim: self.trier.decide(self.trier.selected(held, claim)),
            has_vectors=Stance.VECTORS in self.case.stances,
        )

    def _first_that_holds(self) -> Trial | None:
        for way in self.case.ways:
            undecided = sum(bool(trial.reading) and not trial.fails for trial in self.trials)
            if not way.is_likely or undecided >= MAX_UNDECIDED - self.trier.is_costly:
                continue
            if way.ground is Ground.LAPSED and self.case.role in (Role.CONSEQUENCE, Role.STATEMENT):
                continue
            trial = self.trier.trial(way)
            if trial.holds and not self.trier.is_vacuous(trial):
                return trial
            self.trials += [trial] * (not trial.holds)
            for one in self.trier.from_each(trial):
                if one.holds and not self.trier.is_vacuous(one):
                    return one
                self.trials += [one] * bool(one.refuted and not Failure(self.case, one, ()).lonely)
        return self._bare(self.trials[0]) if self.trials else None

    def _bare(self, first: Trial) -> Trial | None:
        """What the text says around a relation may be all that kept it from being decided."""
        is_hindered = first.reading and first.reading.unknown and not first.used
        is_futile = self.trier.is_costly and first.reading and self.case.role is not Role.STEP
        if (first.refuted and not is_hindered) or is_futile:
            return None
        bare = self.trier.bare(first)
        if bare.holds:
            return bare
        is_worked_out = self.case.role in (Role.STEP, Role.VALUE)
        if is_worked_out and not (bare.fails or first.fails or self.trier.is_costly):
            bare = self.trier.without_facts(first)
        if bare is not first and bare.refuted and (first.fails or is_worked_out):
            self.trials.append(replace(bare, is_open=bare.is_open or not first.fails))
        return None

    def _converse(self, way: Way, held: Trial | None) -> Record:
        trial = self.trier.trial(way)
        if trial.holds:
            both = _record(held if held and trial.result.verdict is Verdict.PROVED else trial)
            return both | Record(
                conditions=list(dict.fromkeys([*both["conditions"], *trial.result.conditions]))
            )
        self.trials = [trial]
        found = self._failure(is_converse=True)
        if found["verdict"] != Verdict.CONDITIONAL:
            arrow = "⇒ is proved, but not ⇐" if held else "⇐ is not proved"
            found["message"] = f"{arrow}: {found['message']}"
        return found | Record(is_converse=True)

    def _form(self, way: Way) -> Record:
        """A definition claims nothing, but its right side has to exist."""
        body, given = way.chain.sides[0], Record(verdict=Verdict.GIVEN, message="")
        firm = tuple(known for known in way.known if not known.is_weak)
        has_shapes = any(isinstance(known.said, Declaration) for known in firm)
        if forms.is_sketchy(body) or not (has_shapes or forms.has_matrix(body)):
            return given
        trial = self.trier.form(replace(way, known=firm))
        if trial is None or any(
            not self.trier.form(replace(way, known=rows))
            for rows in as_rows(firm, self.case.stances)
        ):
            return given
        return _record(trial) | Record(
            signs=sorted({*Failure(self.case, trial, []).signs(), "definition"})
        )

    def _failure(self, *, is_widened: bool = False, is_converse: bool = False) -> Record:
        case, trials = self.case, self.trials
        if not trials:
            return Record(verdict=Verdict.UNCHECKED, message="")
        is_calculation = case.role is Role.STEP or "derivative" in case.signs
        guesses = (Ground.PREMISE, Ground.EQUATIONS) if is_calculation else ()
        tested = (
            x for x in trials if x.result.verdict is Verdict.TESTED and x.way.ground not in guesses
        )
        # Several equations together may leave only points at which both sides are 0.
        agreeing = next(tested, None)
        if agreeing and not (case.is_drawn and agreeing.way.ground is Ground.EQUATIONS):
            return _record(agreeing)
        failures = [Failure(case, trial, trials) for trial in self._suspects()]
        failures = [each for each in failures if self._is_understood(each)]
        if not case.role.claims:  # Even an assumption has to be well-formed.
            failures = [each for each in failures if each.trial.error and case.role is Role.DEMAND]
        if not failures:
            return _record(agreeing) if agreeing else _undecided(trials[0])
        widened = {"arrays"} if is_widened else set()
        stated = {"new model", "summed"} if is_widened or is_converse else set()
        weighed = [(failure, self._signs(failure) - stated | widened) for failure in failures]
        weighed.sort(key=lambda pair: -evidence.margin(pair[1]))
        best: tuple[Failure, set[str], NearMiss | None] = (*weighed[0], None)
        for failure, signs in weighed[:MAX_SUSPECTS]:
            miss = None if is_converse or is_widened else self._near_miss(failure, signs)
            signs = failure.signs_with(signs, miss) if miss else signs
            if miss and evidence.margin(signs) >= evidence.margin(best[1]):
                best = failure, signs, miss
                break
        if agreeing and "sign slip" not in best[1]:
            return _record(agreeing)
        # A Gaussian may have been a coin, and a series may have another centre.
        if (best[0].lacks_law or best[0].trial.is_series) and not best[2]:
            return _undecided(best[0].trial)
        return self._weighed(*best, is_widened=is_widened)

    def _signs(self, failure: Failure) -> set[str]:
        signs = failure.signs()
        is_other = "undecided" not in signs and is_ruled_out(self.trier, failure.trial)
        return with_other_value(signs) if is_other else signs

    def _suspects(self) -> Iterator[Trial]:
        """The trials whose failure may be the author's."""
        case, trials = self.case, self.trials
        drawn = next((trial for trial in trials if trial.way.ground is Ground.PREMISE), None)
        fits = any(trial.refuted and trial.way.is_likely for trial in trials)
        for trial in trials:
            ground = trial.way.ground
            if not trial.fails or ground in (Ground.LAPSED, Ground.EARLIER_FORM):
                continue
            # A consequence need not hold without its premise.
            is_alone = ground is Ground.BINDINGS and case.role is Role.CONSEQUENCE
            is_alone &= trial.refuted is not None and not trial.used
            is_alone &= drawn is not None and not (drawn.fails and self._may_be_identity(trial))
            fits_otherwise = fits and trial.error is not None and ground is not Ground.BINDINGS
            if not (is_alone or fits_otherwise):
                yield trial

    def _is_understood(self, failure: Failure) -> bool:
        """No counterexample counts in which an operator was arbitrary."""
        trial = failure.trial
        if trial.reading is None:  # In brackets, 1,000 may have been read as two numbers.
            return not any(map(_THOUSANDS.search, self.case.typed))
        if trial.refuted is None:
            return not (trial.reading.unknown or Stance.COMPLEX in self.case.stances)
        applied = {p.name for p in t.walk(trial.refuted.statement) if isinstance(p, t.Apply)}
        picks_branch = self.case.role is Role.CONSEQUENCE and not applied.isdisjoint(_BRANCHED)
        # With L(W) = w², the slope at a point would be 0, whatever figures the text puts in.
        is_slope_at_point = "derivative" in self.case.signs and not forms.letters(
            self.case.chain.sides[1]
        )
        is_beyond = is_slope_at_point or Stance.GENERALISES in self.case.stances
        is_special = is_beyond and any(known.is_loose for known in trial.used)
        return trial.reading.unknown <= failure.copied_functions and not (
            picks_branch or is_special
        )

    def _may_be_identity(self, trial: Trial) -> bool:
        failure = Failure(self.case, trial, ())
        return failure.is_even and not self.case.is_attached

    def _near_miss(self, failure: Failure, signs: set[str]) -> NearMiss | None:
        hoped = with_near_miss(signs)
        if not failure.is_close or evidence.margin({*hoped, *_OF_EDITS}) < -self.slack:
            return None
        max_cost = (
            inf if evidence.margin({*hoped, "slip of the pen"}) >= -self.slack else MAX_LIKELY_COST
        )
        left, right = failure.sides
        is_even = failure.is_even or left ^ right <= t.free(*failure.claim.facts)
        # What a definition brings in twice may cancel.
        is_even |= "operation" in signs and not failure.lonely
        is_wide = (is_even and not self.trier.is_costly) or failure.trial.is_series
        search = Search(self.trier, failure.trial, failure.lonely, max_cost)
        return search.near_miss(
            is_wide=is_wide, is_close_call=evidence.margin(hoped - {"near miss"}) >= CLOSE
        )

    def _weighed(
        self, failure: Failure, signs: set[str], miss: NearMiss | None, *, is_widened: bool
    ) -> Record:
        """An alarm gets every benefit of the doubt."""
        trial, doubts = failure.trial, Doubts(self.trier, self.trials)
        record = _record(trial) | Record(lone=_lone(failure))
        if evidence.margin({*signs, "skipped"}) >= -self.slack:
            before, after = (doubts.agree(trial, *pair) for pair in self._skips())
            signs |= {"skipped"} if before or after else set()
            record["follows"] = before
        is_at_stake = evidence.margin(signs) >= -self.slack
        is_calculation = (
            self.case.role is Role.STEP
            and failure.is_even
            and not trial.used
            and trial.refuted is not None
        )
        if (is_at_stake or is_calculation) and (excuse := doubts.usual_assumption(failure, miss)):
            needed = Record(needed_given=excuse.given) if excuse.given else Record()
            return _record(excuse.trial) | needed
        may_differ, has_miss = is_at_stake and not is_widened, bool(miss) and "swap" not in signs
        if may_differ and (spared := doubts.other_meaning(trial, has_miss=has_miss)):
            if not (spared.holds and spared.reading):
                return _undecided(spared)
            return _record(replace(spared, result=self._in_general(spared)[0]))
        if is_at_stake and not miss and trial.refuted and "ruled out" not in signs:
            tame = doubts.when_tame(trial).verdict
            signs |= set() if tame.is_alarm else {"fragile"}
            signs -= set() if tame.is_alarm or tame is Verdict.UNCHECKED else {"plain algebra"}
        if evidence.margin(signs) >= 0 and not miss and trial.way is not self.case.converse:
            search = Search(self.trier, trial, set())
            if failure.symbols or not trial.refuted or forms.letters(self.case.chain.sides[1]):
                miss = search.near_miss(is_wide=True)
            else:
                miss = search.recomputed()
            if not miss and "ruled out" in signs:
                miss = search.with_value(value_of(trial))
        if miss:
            record |= Record(side=miss.side, fix=miss.fix.text, has_rival=miss.fix.has_rival)
        if trial.result.counterexample and evidence.margin(signs) >= -evidence.MAX_SHORTFALL:
            record["counterexample"] = str(trial.result.counterexample)
        return record | Record(signs=sorted(signs))

    def _skips(self) -> list[tuple[s.Syntax | None, s.Syntax | None]]:
        (before, after), (left, right) = self.case.around, self.case.chain.sides
        is_equation = self.case.chain.signs[0].kind == "="
        return [(before, right), (left, after)] if is_equation else [(None, None)] * 2


def _record(trial: Trial) -> Record:
    result, reading, way = trial.result, trial.reading, trial.way
    record = Record(
        verdict=Verdict.ILL_FORMED if trial.is_misshapen else result.verdict,
        message=result.message,
        conditions=list(result.conditions),
        used=[known.number for known in trial.used],
        is_drawn=way.ground in (Ground.PREMISE, Ground.EQUATIONS),
        shapes=[known.number for known in trial.known if isinstance(known.said, Declaration)],
        taken=list(reading.taken) if reading else [],
        layout=reading.layout if reading else None,
    )
    if way.ground is Ground.LAPSED and trial.holds:
        record["lapsed"] = [known.number for known in way.extra]
    return record


def _undecided(trial: Trial) -> Record:
    unknown = sorted(trial.reading.unknown) if trial.reading else []
    message = trial.result.message
    if trial.result.verdict.is_alarm and trial.reading:
        message = f"the rules of {', '.join(unknown)} are not known" if unknown else ""
    verdict = Verdict.TESTED if trial.result.verdict is Verdict.TESTED else Verdict.UNCHECKED
    return Record(verdict=verdict, message=message)


def _lone(failure: Failure) -> list[str]:
    left, right = failure.sides
    return sorted({t.to_text(t.Var(symbol.name)) for symbol in left ^ right})
