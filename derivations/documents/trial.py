"""Put one relation to `verdicts` with each of its attempts, until one of them proves it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from derivations import terms as t
from derivations.documents import forms
from derivations.documents.context import MAX_READINGS, Attempt, Context
from derivations.latex import DoubtfulShape, LatexError, Reading
from derivations.latex import syntax as s
from derivations.verdicts import Result, Verdict, decide_readings, is_provable

# The most attempts, and the most that end undecided: after one, the next is likely to do the same.
LIMITS, COSTLY_LIMITS = (8, 2), (3, 1)
# Earlier equations are a guess at what the author used, and often contradict each other.
WORK, GUESS_WORK = 120_000, 50_000


@dataclass(frozen=True)
class Outcome:
    """What came of one attempt. `reading` is None if there was no way to read the relation,
    and then `error` says why."""

    attempt: Attempt
    result: Result
    reading: Reading | None = None
    error: t.DerivationsError | None = field(default=None, compare=False)

    @property
    def verdict(self) -> Verdict:
        return self.result.verdict

    @property
    def is_misshapen(self) -> bool:
        """Whether the shapes do not fit, though one of them was only inferred."""
        return isinstance(self.error, DoubtfulShape)

    @property
    def fails(self) -> bool:
        return self.verdict.is_alarm or self.is_misshapen

    @cached_property
    def unfolded(self) -> t.Claim | None:
        """The claim that was refuted, with its definitions put in."""
        is_refuted = self.reading and self.verdict is Verdict.REFUTED
        return t.unfold(self.reading.claim) if self.reading and is_refuted else None

    @property
    def _free(self) -> frozenset[t.Symbol]:
        return t.free(self.unfolded.statement) if self.unfolded else frozenset()

    @property
    def _parts(self) -> Iterable[t.Node]:
        return t.walk(self.unfolded.statement) if self.unfolded else ()

    @property
    def is_misread(self) -> bool:
        """Whether a letter was read as a number in one place and as a function in another."""
        functions = {symbol.name for symbol in self._free if symbol.is_function}
        return any(symbol.name in functions for symbol in self._free if not symbol.is_function)

    @property
    def namesakes(self) -> set[str]:
        """The n of both n and n_i, which the text may take for granted to be related."""
        counts = Counter(symbol.name for symbol in self._free)
        return {name for name, count in counts.items() if count > 1}

    @property
    def has_expectation(self) -> bool:
        return any(isinstance(part, t.Expect) for part in self._parts)

    @property
    def takes_entries(self) -> bool:
        """Whether x_{ij} was read as an entry of x_i, where the author may mean one of x_j."""
        return any(
            isinstance(p, t.Part) and isinstance(p.arg, t.Var) and p.arg.indices
            for p in self._parts
        )

    @cached_property
    def symbols(self) -> tuple[frozenset[t.Symbol], frozenset[t.Symbol]]:
        """The unknowns of each side of that claim. A size counts for both, if both have others."""
        assert self.unfolded is not None
        statement = self.unfolded.statement
        first, *others = next(p for p in t.walk(statement) if not isinstance(p, t.And)).children
        left, right = t.free(first), t.free(*others)
        sizes = t.size_symbols(statement)
        shared = (left | right) & sizes if left - sizes and right - sizes else frozenset()
        return left | shared, right | shared


def outcomes(context: Context, *, is_thorough: bool) -> list[Outcome]:
    """The outcome of each attempt in turn. If there is a proof, it is the last.

    Nearly all proofs come from the likeliest reading of a likely attempt, so only a thorough trial
    goes through the others.
    """
    found: list[Outcome] = []
    limit, patience = COSTLY_LIMITS if context.is_costly else LIMITS
    for attempt in context.attempts():
        if found and not is_thorough and context.is_far_fetched(attempt):
            continue
        few = 3 if context.link.calculates and not found else 1
        most = MAX_READINGS if is_thorough else few
        outcome = attempted(context, attempt, most)
        if outcome.verdict is Verdict.PROVED and found and _is_vacuous(context, outcome):
            continue
        found.append(outcome)
        if outcome.verdict is Verdict.PROVED or len(found) == limit:
            return found
        if sum(bool(other.reading) and not other.fails for other in found) == patience:
            break
    # Definitions that cannot be read, or that belong to another example, must not hide an identity.
    is_blocked = found[0].verdict in (Verdict.UNCHECKED, Verdict.ILL_FORMED, Verdict.TESTED)
    if is_blocked and found[0].attempt.notes and not (context.is_costly and found[0].reading):
        found.append(attempted(context, Attempt(shallow=context.link.differentiates), most))
    return found


def bears_out(thorough: list[Outcome], quick: list[Outcome]) -> bool:
    """Whether a thorough trial only adds more failures of the same kind."""
    same = [other for other in thorough if other in quick]
    added = {other.verdict for other in thorough if other not in quick}
    return same == quick and added <= {quick[0].verdict} & {Verdict.REFUTED, Verdict.ILL_FORMED}


def attempted(context: Context, attempt: Attempt, most: int = MAX_READINGS) -> Outcome:
    """The outcome of one attempt, without the shapes that are weak evidence if they do not fit."""
    outcome = _decided(context, attempt, most)
    is_misfit = outcome.verdict is Verdict.ILL_FORMED or outcome.is_misshapen
    if is_misfit and context.has_old_shapes(attempt):
        return _decided(context, replace(attempt, old_shapes=False), most)
    # Conditions from different examples may contradict each other.
    if outcome.result.is_vacuous and not attempt.equations:
        return _decided(context, replace(attempt, conditions=False), most)
    return outcome


def _decided(context: Context, attempt: Attempt, most: int) -> Outcome:
    work = WORK if context.link.is_equation and not attempt.equations else GUESS_WORK
    decide = partial(context.decide, work=work)
    readings: dict[t.Claim | None, Reading] = {}

    def claims() -> Iterator[t.Claim]:
        for reading in context.readings(attempt, most=most):
            readings[reading.claim] = reading
            yield reading.claim
            if most < MAX_READINGS and not decide(reading.claim).verdict.is_alarm:
                return  # It has used up its budget, and so would the next.

    try:
        result = decide_readings(claims(), decide)
    except t.DerivationsError as error:
        return Outcome(attempt, failure(error), error=error)
    return Outcome(attempt, result, readings[result.claim])


def fault_of_form(context: Context) -> str | None:
    """Why the right side, read by itself, cannot exist."""
    body = context.link.right.node
    alone = context.about(s.relate(body, context.link.sign, body))
    if forms.is_sketchy(body):
        return None
    if not forms.has_matrix(body) and not alone.scope(Attempt(old_shapes=False)).shapes:
        return None
    try:
        next(alone.readings(Attempt(old_shapes=False)))
    except t.DerivationsError as error:
        return str(error) if isinstance(error, t.ShapeError) else None
    if alone.names:
        return None
    result = attempted(alone, Attempt()).result
    return result.message if result.verdict is Verdict.ILL_FORMED else None


def failure(error: t.DerivationsError) -> Result:
    verdict = Verdict.ILL_FORMED if isinstance(error, t.ShapeError) else Verdict.UNCHECKED
    return Result(verdict, error.reason if isinstance(error, LatexError) else str(error))


def _is_vacuous(context: Context, outcome: Outcome) -> bool:
    """At a stationary point a derivative is 0, and so is a wrong formula with the other sign."""
    link = context.link
    return link.differentiates and not link.has_zero_side and vanishes(outcome.result.claim)


def vanishes(claim: t.Claim | None) -> bool:
    """Whether the left side is zero under the claim's hypotheses."""
    if claim is None or not isinstance(claim.statement, t.Relation):
        return False
    left = claim.statement.left
    return is_provable(replace(claim, statement=t.equation(left, t.zeros(left.shape))))
