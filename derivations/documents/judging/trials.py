"""One way of trying a relation, put to `verdicts`.

The relation is read once, with every binding in force. An author calls on as little as will do,
and so does a trial: it first puts in only the definitions that one side lacks, or that must vary.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import field, replace
from functools import cache, partial
from itertools import islice
from operator import attrgetter

from derivations import latex
from derivations import terms as t
from derivations.documents import forms
from derivations.documents.judging.cases import Case, Ground, Known, Way
from derivations.documents.judging.roles import Role
from derivations.documents.judging.selecting import (
    for_lone_names,
    selected,
    varying,
    with_definitions,
)
from derivations.documents.judging.stated_laws import with_formulas
from derivations.latex import Declaration, DoubtfulShape, Fact, Given, LatexError, Naming, Reading
from derivations.latex.reading.readings import MAX_TRIES
from derivations.latex.symbols.chance import speaks_of_chance
from derivations.terms.records import cached_property, record
from derivations.verdicts import Result, Verdict, decide, is_provable
from derivations.verdicts.meanings import decide_meant, holds_if

# Earlier equations are a guess at what the author used, and often contradict each other.
WORK, GUESS_WORK = 100_000, 30_000
MAX_CONVENTIONS, MAX_READINGS, MAX_COSTLY_READINGS = 3, 6, 2
FEW_TRIES = 6
HOLDING = Verdict.PROVED, Verdict.CONDITIONAL


@record
class Trial:
    """What came of a way. `reading` is None if it could not be read, and then `error` says why.

    `known` are the bindings that it was read with. It `is_open` if it fails as it stands, but was
    not decided with all its definitions.
    """

    way: Way
    known: tuple[Known, ...]
    result: Result
    reading: Reading | None = None
    error: t.DerivationsError | None = field(default=None, compare=False)
    is_open: bool = False

    @property
    def holds(self) -> bool:
        return self.result.verdict in HOLDING

    @property
    def is_misshapen(self) -> bool:
        """Whether the shapes do not fit, though one of them was only inferred."""
        return isinstance(self.error, DoubtfulShape)

    @property
    def is_series(self) -> bool:
        is_inexact = bool(self.reading and self.reading.is_inexact)
        return is_inexact and self.way.chain.signs[0].kind == "approx"

    @property
    def fails(self) -> bool:
        return self.result.verdict.is_alarm or self.is_misshapen

    @cached_property
    def refuted(self) -> t.Claim | None:
        """The claim that has a counterexample, with its definitions put in."""
        claim = self.result.claim if self.result.verdict is Verdict.REFUTED else None
        return claim and t.Claim(
            *_first_and_rest(t.unfold_all([claim.statement, *claim.facts], claim.definitions))
        )

    @cached_property
    def used(self) -> list[Known]:
        """The definitions that were put in, and what the way adds."""
        claim = self.result.claim
        put_in = (
            t.used_definitions([claim.statement, *claim.facts], claim.definitions)
            if claim
            else None
        )
        names = {definition.head.name for definition in put_in or ()}
        defined = (
            k
            for k in self.known
            if isinstance(k.said, Naming)
            and (put_in is None or k.said.name in names or self._is_law(k.said))
        )
        return list(dict.fromkeys((*defined, *self.way.extra)))

    def _is_law(self, naming: Naming) -> bool:
        """A probability's formula is a fact of the claim, and so never among its definitions."""
        chain = self.way.chain
        return speaks_of_chance(naming.left) and forms.rewritten(chain, naming.left, chain) != chain


def _first_and_rest(nodes: Sequence[t.Prop]) -> tuple[t.Prop, tuple[t.Prop, ...]]:
    return nodes[0], tuple(nodes[1:])


class Trier:
    """The trials of one case. Different ways often come to one claim, which is decided once."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.decide = cache(decide)
        self.is_costly = case.chain.signs[0].kind != "=" or forms.has_limit(case.chain)
        is_step = case.role is Role.STEP and case.chain.signs[0].kind == "="
        self._is_algebra = is_step and not forms.is_piecewise(case.chain)
        self._is_slope = any(
            map(forms.differentiates, (case.head, case.chain.sides[0]))
        ) and not any(map(forms.is_zero, case.chain.sides))

    def trial(self, way: Way, *, is_thorough: bool = False) -> Trial:
        """A use that conflicts with an old or weak binding starts a new one."""
        known = (
            *(k for k in way.known if is_thorough or not self._is_idle(k.said)),
            *(
                k
                for k in way.extra
                if way.ground is not Ground.FORMULAS and isinstance(k.said, Fact)
            ),
        )
        trial = self._tried(way, known, is_thorough)
        for is_doubtful in (attrgetter("is_weak"), attrgetter("is_value")):
            firm = tuple(k for k in trial.known if not is_doubtful(k) or k in way.extra)
            if trial.fails and trial.refuted is None and firm != trial.known:
                trial = self._without(trial, firm, is_thorough)
        # Conditions from different examples may contradict each other.
        if trial.result.is_vacuous:
            general = tuple(k for k in known if not k.is_value)
            free = tuple(k for k in known if not isinstance(k.said, Fact) or k in way.extra)
            for fewer in (general, free):
                again = self._tried(way, fewer, is_thorough) if fewer != known else trial
                if again.holds or (again.refuted and fewer is general):
                    return again
        return trial

    def _is_idle(self, said: Given) -> bool:
        """An estimate seldom bears on an equation, and makes it hard to find a sample point."""
        return self._is_algebra and isinstance(said, Fact) and forms.is_estimate(said.chain)

    def from_each(self, trial: Trial) -> Iterator[Trial]:
        """A step that several earlier equations leave undecided may follow from one of them."""
        way, is_open = trial.way, trial.is_open or not (trial.holds or trial.fails)
        is_step = self.case.role is Role.STEP and not self.is_costly
        if is_step and is_open and trial.reading and way.ground is Ground.EQUATIONS:
            yield from (
                self.trial(replace(way, extra=(one,))) for one in way.extra if way.extra[1:]
            )

    def bare(self, trial: Trial) -> Trial:
        """Definitions that are undecided, or that belong to another example, hide no identity."""
        known = tuple(filter(_is_basic, trial.known))
        return self._without(trial, known, False) if known != trial.known else trial

    def without_facts(self, trial: Trial) -> Trial:
        """That f is convex bears on no step of algebra, but keeps a counterexample out of reach."""
        known = tuple(k for k in trial.known if not isinstance(k.said, Fact) or _is_range(k.said))
        is_fewer = trial.reading and known != trial.known
        return self._tried(trial.way, known, False) if is_fewer else trial

    def renewed(self, trial: Trial) -> Trial | None:
        """The trial as it holds if the names of earlier examples are new symbols here."""
        old = [k for k in trial.known if (k.is_earlier or k.is_weak) and isinstance(k.said, Naming)]
        if not old or not set(old).isdisjoint(trial.used):
            return None
        again = self._tried(trial.way, tuple(k for k in trial.known if k not in old), False)
        words = "its symbols are not those of an earlier section"
        return replace(again, result=holds_if(again.result, words)) if again.holds else None

    def _without(self, trial: Trial, known: tuple[Known, ...], is_thorough: bool) -> Trial:
        again = self._tried(trial.way, known, is_thorough)
        lost = [
            k.said.name
            for k in trial.known
            if k not in known and isinstance(k.said, Naming) and not k.is_weak and not k.is_value
        ]
        if again.holds and lost and forms.differentiates(trial.way.chain):
            return replace(again, result=holds_if(again.result, held_constant(lost)))
        own = (k for k in trial.known if k not in known and not (k.is_weak or k.is_earlier))
        is_misfit = trial.fails and trial.refuted is None
        if again.holds and is_misfit and any(isinstance(k.said, Naming) for k in own):
            return replace(again, result=holds_if(again.result, "its symbols are not as defined"))
        return again

    def _tried(self, way: Way, known: tuple[Known, ...], is_thorough: bool) -> Trial:
        is_guess = way.ground in (Ground.PREMISE, Ground.EQUATIONS) or self.is_costly
        most = MAX_COSTLY_READINGS if is_guess else MAX_READINGS if is_thorough else MAX_CONVENTIONS
        undecided: list[t.Claim] = []
        try:
            found = latex.readings(
                way.chain,
                self.case.scope(known),
                head=self.case.head,
                only_meant=not is_thorough,
                tries=MAX_TRIES if is_thorough else FEW_TRIES,
            )
            decide = partial(
                self._decided, way, _values(known), GUESS_WORK if is_guess else WORK, undecided
            )
            result, reading = decide_meant(islice(found, most + is_thorough), decide)
        except t.DerivationsError as error:
            verdict = Verdict.ILL_FORMED if isinstance(error, t.ShapeError) else Verdict.UNCHECKED
            reason = error.reason if isinstance(error, LatexError) else str(error)
            return Trial(way, known, Result(verdict, reason), error=error)
        return Trial(way, known, result, reading, is_open=bool(undecided))

    def _decided(
        self, way: Way, values: Set[str], work: int, undecided: list[t.Claim], claim: t.Claim
    ) -> Result:
        result = self._with_least(way, values, work, undecided, claim)
        if result.verdict is Verdict.REFUTED and result.claim:
            whole = selected(claim, way, values, everything=True)
            if (plain := with_formulas(whole)) is not whole:
                plainer = self.decide(plain, work=work)
                return plainer if plainer.verdict is Verdict.REFUTED else result
        return result

    def _with_least(
        self, way: Way, values: Set[str], work: int, undecided: list[t.Claim], claim: t.Claim
    ) -> Result:
        needed = selected(claim, way, values)
        first = self.decide(needed, work=work)
        if first.verdict in HOLDING:
            return self._with_matrices(first, claim, needed, work)
        whole = selected(claim, way, values, everything=True)
        is_worth_more = whole != needed and first.verdict is not Verdict.UNCHECKED
        result = self.decide(whole, work=work // 2) if is_worth_more else first
        if is_worth_more and result.verdict in HOLDING and self._is_slope and vanishes(whole):
            return first
        if result.verdict in HOLDING or result.verdict is Verdict.TESTED:
            return result
        if first.verdict.is_alarm:
            undecided += [whole] * (not result.verdict.is_alarm)
            left_out = {d.head.symbol for d in whole.definitions if d not in needed.definitions}
            has_any_function = any(symbol.is_function for symbol in left_out)
            is_concrete = bool(left_out) and not t.free(t.unfold(whole).statement)
            is_plainer = has_any_function or is_concrete or _is_evener(whole, needed)
            return result if is_plainer and result.verdict is Verdict.REFUTED else first
        least = with_definitions(claim, varying(claim))
        if (
            least != needed
            and not self.is_costly
            and (result := self.decide(least, work=work)).verdict in HOLDING
        ):
            return result
        return first

    def _with_matrices(self, held: Result, claim: t.Claim, needed: t.Claim, work: int) -> Result:
        """No proof may ask a matrix to be invertible whose entries show that it is not."""
        written = [
            d
            for d in claim.definitions
            if d not in needed.definitions and not d.head.is_scalar and not t.free(d.body)
        ]
        if not (held.conditions and written):
            return held
        result = self.decide(with_definitions(claim, [*needed.definitions, *written]), work=work)
        return held if result.verdict in HOLDING else result

    def form(self, way: Way) -> Trial | None:
        """How an expression that is equated with itself fails to exist."""
        try:
            reading = next(latex.readings(way.chain, self.case.scope(way.known)))
        except t.ShapeError as error:
            return Trial(way, way.known, Result(Verdict.ILL_FORMED, str(error)), error=error)
        except t.DerivationsError:
            return None
        if t.free(reading.claim.statement):
            return None
        result = self.decide(reading.claim, work=WORK)
        return Trial(way, way.known, result, reading) if result.verdict.is_alarm else None

    def is_vacuous(self, trial: Trial) -> bool:
        """At a stationary point a derivative is 0, and so is a formula with the wrong sign."""
        is_drawn = trial.way.ground is not Ground.BINDINGS
        return is_drawn and self._is_slope and vanishes(trial.result.claim)

    def selected(self, trial: Trial, claim: t.Claim, *, everything: bool = False) -> t.Claim:
        """Another claim, with the definitions that a trial would put in first."""
        return selected(claim, trial.way, _values(trial.known), everything=everything)

    def narrowed(self, trial: Trial) -> Iterator[tuple[t.Claim, str]]:
        """The claim with some symbols held constant, or with its values put in, and those words."""
        assert trial.reading is not None
        claim, values = trial.reading.claim, _values(trial.known)
        moving = varying(claim)
        if any(isinstance(node, t.Derivative) for node in t.walk(claim.statement)):
            named = [d for d in claim.definitions if d.head.symbol in t.free(claim.statement)]
            lone = for_lone_names(claim, trial.way, values, [], everything=False)
            unknown = [d for d in claim.definitions if d.head.name in trial.reading.opaque]
            for some in (lone, [d for d in named if d in lone]):
                held = with_definitions(claim, [*some, *unknown])
                symbols = t.free(held.statement, *held.definitions)
                if names := [
                    d.head.name
                    for d in moving
                    if d not in held.definitions and d.head.symbol in symbols
                ]:
                    yield held, held_constant(names)
        whole = selected(claim, trial.way, values, everything=True)
        if left_out := [
            d for d in claim.definitions if d not in whole.definitions and d.head.name in values
        ]:
            yield claim, " and ".join(map(t.to_text, left_out))


def _is_basic(known: Known) -> bool:
    """Whether it says what a symbol is, rather than how it stands to others."""
    match known.said:
        case Declaration():
            return True
        case Fact(chain=chain) if forms.is_inequality(chain):
            return not known.is_weak and _is_range(known.said)
    return not (known.is_weak or isinstance(known.said, Naming))


def _is_evener(claim: t.Claim, other: t.Claim) -> bool:
    """Whether its definitions give both sides the same symbols, and those of the other do not."""

    def is_even(each: t.Claim) -> bool:
        return len({*map(t.free, t.unfold(each).statement.children)}) == 1

    return claim != other and is_even(claim) and not is_even(other)


def _is_range(fact: Fact) -> bool:
    return forms.is_inequality(fact.chain) and len(set(forms.letters(fact.chain))) == 1


def vanishes(claim: t.Claim | None) -> bool:
    """Whether the left side is zero under the claim's hypotheses."""
    if claim is None or not isinstance(claim.statement, t.Relation):
        return False
    left = claim.statement.left
    return is_provable(replace(claim, statement=t.equation(left, t.zeros(left.shape))))


def held_constant(names: Iterable[str]) -> str:
    *others, last = dict.fromkeys(t.to_text(t.Var(name)) for name in names)
    return (
        f"{', '.join(others)} and {last} are held constant"
        if others
        else f"{last} is held constant"
    )


def _values(known: Iterable[Known]) -> set[str]:
    return {k.said.name for k in known if k.is_value and isinstance(k.said, Naming)}
