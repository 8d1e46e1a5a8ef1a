"""What may spare a failing relation its alarm. None of it can make the relation `proved`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from derivations import latex
from derivations import terms as t
from derivations.documents.judging.cases import Ground, Known
from derivations.documents.judging.failure_signs import Failure
from derivations.documents.judging.habits import by_habit
from derivations.documents.judging.near_misses import NearMiss
from derivations.documents.judging.roles import Role
from derivations.documents.judging.trials import GUESS_WORK, WORK, Trial, Trier
from derivations.documents.prose.cues import Stance
from derivations.latex import Declaration
from derivations.latex import syntax as s
from derivations.verdicts import Result, Verdict, is_provable, usual_assumption
from derivations.verdicts.assumptions import KINDS, Assumption
from derivations.verdicts.conditions import conjuncts
from derivations.verdicts.meanings import holds_if
from derivations.verdicts.sympy_claims import to_given

# These rescue slips as well, so they count only where the text speaks of them.
_HINTED = {
    "centred": Stance.CENTRED,
    "binary": Stance.BINARY,
    "sign": Stance.SIGN,
    "unit": Stance.UNIT,
}
_SIGNS = {"positive", "nonzero"}


class Excuse(NamedTuple):
    """A trial that holds under an assumption, and the `given` comment that would state it."""

    trial: Trial
    given: str | None


class Doubts:
    def __init__(self, trier: Trier, trials: Sequence[Trial]) -> None:
        self.trier, self.case, self.trials = trier, trier.case, trials

    def usual_assumption(self, failure: Failure, miss: NearMiss | None) -> Excuse | None:
        """An assumption that makes a term vanish would excuse its sign as well."""
        trial = failure.trial
        if not failure.symbols or (
            miss and miss.fix.edit.kind == "sign" and self._has_no_root(failure)
        ):
            return None
        assert trial.reading is not None and trial.result.claim is not None
        # These rescue flips, signs and lost inverses too.
        drastic = (
            {
                "unrelated",
                "uncorrelated",
                *["orthonormal"] * (Stance.ORTHONORMAL not in self.case.stances),
            }
            if miss
            else set()
        )
        for claim in dict.fromkeys(
            (trial.result.claim, self.trier.selected(trial, trial.reading.claim, everything=True))
        ):
            assumption = usual_assumption(claim, set(self._kinds(failure)) - drastic) or _in_range(
                claim
            )
            if assumption and not _is_ruled_out(
                assumption, trial, None if "mirrors" in self.case.signs else miss
            ):
                result = holds_if(Result(Verdict.PROVED, "", claim), assumption.text)
                given = r", \; ".join(map(to_given, conjuncts(assumption.facts)))
                return Excuse(replace(trial, result=result), given)
        return None

    def _has_no_root(self, failure: Failure) -> bool:
        return (
            not any(
                isinstance(part, t.Apply) and part.name in ("abs", "sqrt") for part in failure.parts
            )
            and "inequality" not in self.case.signs
        )

    def _kinds(self, failure: Failure) -> Iterator[str]:
        """A doubt that the text itself rules out is none."""
        stances = self.case.stances
        if Stance.GENERALISES in stances and failure.trial.way.ground is not Ground.EQUATIONS:
            yield from (kind for kind, stance in _HINTED.items() if stance in stances)
            return
        inverts = any(isinstance(p, (t.Inverse, t.Pow)) and not p.is_scalar for p in failure.parts)
        is_solved = self.case.role is Role.CONSEQUENCE and len(failure.symbols) == 1
        ruled_out = {"commuting", "invertible", *(_SIGNS if is_solved else ())}
        ruled_out |= {kind for kind, stance in _HINTED.items() if stance not in stances}
        if inverts and Stance.ORTHONORMAL not in stances:  # Nobody inverts XᵀX = I.
            ruled_out.add("orthonormal")
        yield from KINDS.keys() - ruled_out

    def other_meaning(self, suspect: Trial, *, has_miss: bool) -> Trial | None:
        """The relation as it holds, or is not decided, under something that the text may mean.

        A near miss is proved with no more than the suspect knew, so the rest need not be decided.
        """
        tried = {trial.way: trial for trial in self.trials}
        ways = (
            (suspect.way, *self.case.ways)
            if suspect.way is not self.case.converse
            else (suspect.way,)
        )
        for way in dict.fromkeys(ways):
            known = tried.get(way)
            if known and not (
                known.fails and (way is suspect.way or way.ground is Ground.BINDINGS)
            ):
                continue
            trial = self.trier.trial(way, is_thorough=True)
            if trial.holds and not self.trier.is_vacuous(trial):
                return trial
            is_mended = suspect.error is not None and trial.error is None
            if way is suspect.way and (is_mended or not (trial.fails or trial.holds or has_miss)):
                return trial
        for rows in as_rows(suspect.way.known, self.case.stances) if suspect.error else ():
            if (trial := self.trier.trial(replace(suspect.way, known=rows))).holds:
                return replace(trial, result=holds_if(trial.result, "its vectors are rows"))
            if not trial.fails:
                return trial
        if renewed := self.trier.renewed(suspect):
            return renewed
        narrowed = self.trier.narrowed(suspect) if suspect.reading else ()
        for claim, words in chain(narrowed, by_habit(suspect.refuted) if suspect.refuted else ()):
            result = self.trier.decide(claim, work=WORK)
            if result.verdict is Verdict.PROVED:
                return replace(suspect, result=holds_if(result, words))
        return None

    def when_tame(self, trial: Trial) -> Result:
        """The result with every number positive and every square matrix definite."""
        if trial.refuted is None or Stance.GENERALISES in self.case.stances:
            return trial.result
        if not _real_numbers(trial).isdisjoint(x.name for x in t.free(trial.refuted.statement)):
            return trial.result
        claim = t.unfold(trial.refuted)
        guesses = (list(KINDS[kind](claim))[-1:] for kind in ("positive", "definite"))
        facts = tuple(fact for guess in guesses for _, some in guess for fact in some)
        tame = replace(claim, facts=claim.facts + facts)
        result = self.trier.decide(tame, work=WORK) if facts else trial.result
        return trial.result if result.is_vacuous else result

    def agree(self, trial: Trial, left: s.Syntax | None, right: s.Syntax | None) -> bool:
        """Whether two sides of the chain, with one between them, are provably equal."""
        if left is None or right is None or left == right or self.trier.is_costly:
            return False
        ends, scope = s.relate(left, self.case.chain.signs[0], right), self.case.scope(trial.known)
        try:
            reading = next(latex.readings(ends, scope, head=self.case.head))
            return is_provable(self.trier.selected(trial, reading.claim), work=GUESS_WORK)
        except t.DerivationsError:
            return False


def as_rows(known: tuple[Known, ...], stances: Set[Stance]) -> Iterator[tuple[Known, ...]]:
    """Many authors write x ∈ ℝᵈ and then use x as a row."""
    rows = {
        each: replace(
            each, said=replace(each.said, sizes=(s.Number(s.Span(0, 0), "1"), *each.said.sizes))
        )
        for each in known
        if isinstance(each.said, Declaration) and len(each.said.sizes) == 1
    }
    if rows and Stance.COLUMNS not in stances:
        yield tuple(rows.get(each, each) for each in known)


def _real_numbers(trial: Trial) -> set[str]:
    """The names that this passage has declared to be numbers of any sign."""
    said = (known.said for known in trial.known if not known.is_earlier)
    return {each.name for each in said if isinstance(each, Declaration) and not each.sizes}


def _is_ruled_out(assumption: Assumption, trial: Trial, miss: NearMiss | None) -> bool:
    """The text gave the symbols a range, or only the slip made a matrix square."""
    names = {symbol.name for symbol in t.free(*assumption.facts)}
    if assumption.kind in _SIGNS:
        facts = conjuncts(trial.refuted.facts if trial.refuted else ())
        bounds = (
            f
            for f in facts
            if isinstance(f, t.Is)
            or (isinstance(f, t.Relation) and f.sign in ("<", "<=") and _is_negative(f.left))
        )
        return not names.isdisjoint(
            _real_numbers(trial) | {symbol.name for symbol in t.free(*bounds)}
        )
    if assumption.kind in ("symmetric", "definite") and not names.isdisjoint(_tall(trial)):
        return True
    parts = (
        t.walk(miss.fix.claim.statement, *miss.fix.claim.definitions)
        if miss and assumption.kind in ("symmetric", "definite")
        else ()
    )
    return any(
        isinstance(part, t.Var) and part.name in names and part.shape[0] != part.shape[1]
        for part in parts
    )


def _tall(trial: Trial) -> Iterator[str]:
    """The X of each (XᵀX)⁻¹, which nobody writes of a square X."""
    for part in t.walk(trial.refuted.statement) if trial.refuted else ():
        match part:
            case t.Inverse(t.Mul((t.Transpose(t.Var() as first), second))) if first == second:
                yield first.name


def _is_negative(term: t.Term) -> bool:
    return isinstance(term, t.Neg) and not t.free(term)


def _in_range(claim: t.Claim) -> Assumption | None:
    """A sum is not empty, and a free index or the place of a split lies within its limits."""
    statement, *facts = t.unfold_all([claim.statement, *claim.facts], claim.definitions)
    sums = [part for part in t.walk(statement) if isinstance(part, (t.Sum, t.Product))]
    counters = t.integer_symbols(statement) & t.free(statement)
    for each in sums[:1]:
        order = t.Relation("<=", each.lower, each.upper)
        if t.free(each.lower) and is_provable(t.Claim(statement, (*facts, order))):
            return Assumption("in range", t.to_text(order), (order,))
        inner = sorted(
            symbol.name for symbol in counters - t.free(each.lower, each.upper) if not symbol.arity
        )
        for index in map(t.Var, inner[:2]):
            bounds = t.Relation("<=", each.lower, index), t.Relation("<=", index, each.upper)
            if is_provable(t.Claim(statement, (*facts, *bounds))):
                return Assumption("in range", " and ".join(map(t.to_text, bounds)), bounds)
    return None
