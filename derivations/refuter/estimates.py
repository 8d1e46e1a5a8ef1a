"""Numeric values of integrals, limits and infinite sums, as a check on their closed forms.

Their errors are estimated, not bounded.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

import mpmath
from flint import arb, fmpq

from derivations import terms as t
from derivations.refuter.case import Case
from derivations.refuter.judging_points import judge
from derivations.refuter.numbers import Number, Undefined, precision, whole
from derivations.refuter.sampling import Sampler
from derivations.refuter.scope import Scope
from derivations.refuter.truth import holds
from derivations.refuter.values import evaluate
from derivations.terms import Budget, OutOfBudget, Prop, Term, Unsupported

DIGITS = 20
TOLERANCE = 1e-11
POINTS, ENOUGH = 12, 5
WORK = 300_000
_BITS = 600


class Estimate(NamedTuple):
    """The value of a term at a point."""

    value: float
    scope: Scope

    def equals(self, term: Term) -> bool | None:
        """None if the term has no value here."""
        with suppress(Undefined, OutOfBudget), precision(_BITS):
            gap = abs(evaluate(term, self.scope) - arb(self.value))
            return bool(gap < 100 * TOLERANCE * (1 + abs(self.value)))
        return None

    def satisfies(self, condition: Prop) -> bool:
        with suppress(Undefined, OutOfBudget):
            return bool(holds(condition, self.scope))
        return False


def estimates(term: t.Binder, facts: Sequence[Prop], enough: int = ENOUGH) -> list[Estimate]:
    """The value at some points that satisfy the facts, leaving out those where it diverges.

    >>> x = t.Var("x")
    >>> [estimate.value for estimate in estimates(t.Integral(x, t.ZERO, t.ONE, x), ())]
    [0.5]
    """
    found = []
    with precision(_BITS), mpmath.workdps(DIGITS):
        for turn, scope in enumerate(_scopes(term, facts)):
            scope.world.budget = Budget(WORK)
            with suppress(Undefined, OutOfBudget, ArithmeticError):
                if (value := estimate(term, scope)) is not None and mpmath.isfinite(float(value)):
                    found.append(Estimate(float(value), scope))
            scope.world.budget = Budget(WORK)
            if len(found) == enough or (turn == enough and not found):
                break
    return found


def _scopes(term: Term, facts: Sequence[Prop]) -> Iterator[Scope]:
    """Points whose symbols take both signs where they may."""
    symbols = [t.Var(s.name, s.shape) for s in sorted(t.free(term), key=str) if not s.arity]
    # A conclusion that holds unevaluated: it only tells the case which symbols there are.
    mention = t.Cases(((t.ZERO, t.equation(t.ZERO, t.ZERO)),), term)
    parts = [t.equation(x, x) for x in (mention, *symbols)]
    sampler = Sampler(Case(t.And(tuple(parts)), (), facts, ""), Budget(WORK))
    for point in islice(sampler.generic(), POINTS if t.free(term) else 1):
        with suppress(Undefined, OutOfBudget, Unsupported):
            scope = Scope(judge(point).point)
            yield scope


def estimate(term: t.Binder, scope: Scope) -> Any:
    """The value at one point, or None if it does not settle."""

    def at(x: Number) -> Any:
        return _float(evaluate(term.body, scope.given({term.index.symbol: x})))

    match term:
        case t.Integral(_, lower, upper):
            return _integral(at, _end(lower, scope), _end(upper, scope))
        case t.Sum(_, lower, t.INFINITY) if not _is_infinite(lower):
            return _series(at, whole(evaluate(lower, scope)))
        case t.Limit(_, target, _, side):
            if _is_infinite(target):
                way = 1 if target == t.INFINITY else -1
                return _limit(lambda h: at(way / h))
            centre = evaluate(target, scope)
            ways = {"+": [1], "-": [-1], "": [1, -1]}[side]
            first, *others = (_limit(lambda h, way=way: at(centre + way * h)) for way in ways)  # type: ignore[misc]
            return first if all(_is_near(first, other) for other in others) else None
    return None


def _is_infinite(term: Term) -> bool:
    return term in (t.INFINITY, t.Neg(t.INFINITY))


def _end(term: Term, scope: Scope) -> Any:
    if _is_infinite(term):
        return mpmath.inf if term == t.INFINITY else -mpmath.inf
    return _float(evaluate(term, scope))


def _float(x: Number) -> Any:
    return mpmath.mpf(arb(x).mid())


def _is_near(x: Any, y: Any) -> bool:
    return x is not None and y is not None and abs(x - y) < TOLERANCE * (1 + abs(x))


def _integral(at: Callable[[Number], Any], lower: Any, upper: Any) -> Any:
    def integrand(x: Any) -> Any:
        try:
            return at(arb(x))
        except (Undefined, OutOfBudget):
            # The outermost nodes round past an end, or overflow in a tail; they weigh nothing.
            if abs(x) > 1e4 or x == 0 or min(abs(x - lower), abs(x - upper)) < 1e-15:
                return mpmath.mpf(0)
            raise

    ends = [lower, 0, upper] if lower * upper < 0 else [lower, upper]  # |x| has its kink there.
    value, error = mpmath.quad(integrand, ends, error=True, maxdegree=6)
    return value if error < TOLERANCE and abs(value) < 1e9 else None


def _series(at: Callable[[Number], Any], first: int) -> Any:
    """Extrapolation gives divergent series a value too, so the terms must be seen to decay."""
    near, far = (abs(at(fmpq(first + k))) + abs(at(fmpq(first + k + 1))) for k in (200, 400))
    if far > 0.9 * near:
        return None
    return mpmath.nsum(lambda k: at(fmpq(int(k))), [first, mpmath.inf], maxterms=120)


def _limit(at: Callable[[Number], Any]) -> Any:
    """The value for a step near zero; with a longer step if the short one overflows."""
    for steps in ((10**25, 3 * 10**30 + 1), (1000, 3001)):
        with suppress(OutOfBudget):
            first, second = (at(fmpq(1, step)) for step in steps)
            return second if _is_near(first, second) else None
    return None
