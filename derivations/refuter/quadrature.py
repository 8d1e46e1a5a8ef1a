"""A counterexample from numeric values, where an integral has no closed form.

Those values are not certified, so it is offered only if the integrands are plain and the claim
fails by a wide margin at every point tried. Series and limits may settle too slowly for that.
"""

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

import mpmath
from flint import arb, fmpq

from derivations import terms as t
from derivations.refuter.case import Case
from derivations.refuter.counterexample import Counterexample, _assignments, _matrix
from derivations.refuter.estimates import estimate
from derivations.refuter.judging_points import judge
from derivations.refuter.numbers import Undecided, Undefined, precision
from derivations.refuter.point import Point, drawing
from derivations.refuter.sampling import ABOVE_ONE, FRACTIONS, POSITIVE, Sampler
from derivations.refuter.scope import Scope
from derivations.refuter.truth import holds
from derivations.refuter.values import evaluate, matrix
from derivations.terms import Budget, Claim, OutOfBudget, Prop, Relation, Term, Unsupported
from derivations.terms.chance import Settled, has_any

WORK = 600_000
# So many points must fail, or at so many one side must diverge while the other does not.
FAILURES, DIVERGENCES = 2, 3
MARGIN = 1e-6
_BITS, _DIGITS = 128, 14
_FAR, _NEARER = (10**3, 10**4, 10**5, 10**6), (10, 20, 40)
_WHOLE = fmpq(2), fmpq(3), fmpq(4)  # A parameter may be meant as a whole number.
_POOLS = _WHOLE, FRACTIONS, POSITIVE, ABOVE_ONE, FRACTIONS, POSITIVE
_LARGEST = 12


class _Diverges(Undecided):
    """An integral grows beyond all bounds."""


class Estimated(Counterexample):
    def __init__(self, point: Point, sides: Sequence[str]) -> None:
        members = dict.fromkeys((key.symbol, key.indices) for key in point.values)
        values = dict(_assignments(point, list(members)))
        self._direction = ""
        self._data = {"values": values, "left": sides[0], "right": sides[1]}


def by_estimates(claim: Claim) -> Counterexample | None:
    """Undeclared symbols are positive here, as most are that stand in an integral.

    >>> x = t.Var("x")
    >>> print(by_estimates(Claim(t.equation(t.Integral(x, t.ZERO, t.ONE, t.Pow(x, x)), t.ONE))))
    the left side is ≈0.7834 and the right side is 1
    """
    with suppress(t.DerivationsError), precision(_BITS), mpmath.workdps(_DIGITS):
        plain = t.unfold(claim)
        if isinstance(plain.statement, Relation) and _is_suited(plain.statement, plain.facts):
            return _search(plain.statement, plain.facts)
    return None


def _is_suited(statement: Relation, facts: Sequence[Prop]) -> bool:
    integrals = _open(statement)
    bound = {node.index.symbol for node in integrals}
    # The u of ∫ u dx = ∫ u du is a function of x, and a γ may be Euler's constant.
    outer = {symbol.name for symbol in t.free(statement) - t.free(*integrals)}
    is_tied = not bound.isdisjoint(t.free(statement)) or r"\gamma" in outer
    is_known = not (has_any(Settled, statement, *facts) or _open(*facts))
    decimals = {n for n in t.walk(statement) if isinstance(n, t.Num) and n.digits}
    is_exact = statement.sign != "~=" and decimals <= set(t.walk(*integrals))
    return is_exact and is_known and not is_tied and all(map(_is_plain, integrals))


def _search(statement: Relation, facts: Sequence[Prop]) -> Counterexample | None:
    sides, has_symbols = (statement.left, statement.right), bool(t.free(statement))
    # A conclusion that holds unevaluated: it only tells the case which symbols there are.
    mentions = (t.Cases(((t.zeros(x.shape), t.equation(t.ZERO, t.ZERO)),), x) for x in sides)
    sampler = Sampler(Case(t.equation(*mentions), (), facts, ""), Budget(WORK))
    failures, divergences = [], []
    sizes = (2,) * len(sampler.case.sizes)
    for pool in _POOLS if has_symbols else _POOLS[:1]:
        point = sampler.point(sampler.allowed(sizes) or sizes, drawing(pool, sampler.chance))
        with suppress(Undefined):
            judge(point)
            point.rules = {**point.rules, t.Integral: _integral}
            scope = Scope(point)
            shown = [_shown(side, scope) for side in sides]
            if "no value" not in shown:
                if holds(statement, scope) is not False:
                    return None
                failures.append(Estimated(point, shown))
            elif shown.count("no value") == 1 and statement.sign == "=" and all(map(_open, sides)):
                divergences.append(Estimated(point, shown))
        if len(failures) == (FAILURES if has_symbols else 1):
            return failures[0]
    return divergences[0] if len(divergences) >= DIVERGENCES and not failures else None


def _shown(side: Term, scope: Scope) -> str:
    try:
        return _matrix(matrix(side, scope), side.shape)
    except _Diverges:
        return "no value"


def _open(*nodes: t.Node) -> list[t.Binder]:
    return [node for node in t.walk(*nodes) if isinstance(node, t.Binder) and t.is_open(node)]


def _is_plain(term: t.Binder) -> bool:
    """Whether it integrates a smooth formula, which a few hundred values show in full.

    A large or a small number may put a narrow peak between them.
    """
    varying = (part for part in t.walk(term.body) if term.index.symbol in t.free(part))
    numbers = (abs(n.value) for n in t.walk(term) if isinstance(n, t.Num) and n.value)
    is_mild = all(1 / _LARGEST <= number <= _LARGEST for number in numbers)
    return (
        isinstance(term, t.Integral)
        and term.is_scalar
        and is_mild
        and not any(
            isinstance(part, t.Call | t.At | t.Part | t.Expect | t.Cases)
            or t.is_open(part)
            or (
                isinstance(part, t.Apply)
                and t.FUNCTIONS[part.name].has_kinks
                and part != t.call("abs", term.index)
            )
            or (isinstance(part, t.Var) and part.indices)
            for part in varying
        )
    )


def _integral(term: t.Integral, scope: Scope) -> Any:
    if _diverges(term, scope):
        raise _Diverges("an integral diverges")
    try:
        value = estimate(term, scope)
    except (ArithmeticError, TypeError):  # The second is a derivative that stands around it.
        value = None
    if value is None or not mpmath.isfinite(value):
        raise Undecided("no value was found")
    if abs(value) < MARGIN:
        if any(isinstance(part, t.Apply) and part.name in ("sin", "cos") for part in t.walk(term)):
            raise Unsupported("the integral may be 0 just where its parameters are whole")
        raise Undecided("there may be a narrow peak that no node has met")
    return arb(float(value), MARGIN * abs(float(value)))


def _diverges(term: t.Integral, scope: Scope) -> bool:
    """Whether x f(x) keeps its sign and does not fall, as x goes to an infinite limit, or as the
    distance x from a finite one goes to 0."""
    ends = term.lower, term.upper
    for end, other in (ends, ends[::-1]):
        if t.INFINITY in t.walk(end):
            way = 1 if end == t.INFINITY else -1
            # The nearer ones are for a formula that overflows at the others.
            runs = [[(arb(way * x), arb(x)) for x in run] for run in (_FAR, _NEARER)]
        else:
            edge = evaluate(end, scope)
            is_below = other == t.INFINITY or (
                t.INFINITY not in t.walk(other) and evaluate(other, scope) > edge
            )
            gaps = (fmpq(1 if is_below else -1, x) for x in _FAR)
            runs = [[(arb(edge + gap), arb(gap)) for gap in gaps]]
        for run in runs:
            with suppress(Undefined, OutOfBudget, TypeError):
                values = [
                    w * evaluate(term.body, scope.given({term.index.symbol: x})) for x, w in run
                ]
                is_large = run is runs[0] or abs(values[-1]) > 1 / MARGIN
                if is_large and all(b / a > 0.999 for a, b in pairwise(values)):
                    return True
                break
    return False
