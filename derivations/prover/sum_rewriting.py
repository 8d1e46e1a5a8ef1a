"""Rewriting with equations inside sums. Σ_k y_ik = 1 applies wherever that sub-sum can be split
off, and so does M M⁻¹ = I, also for a matrix that depends on an outer index."""

from collections.abc import Iterator
from typing import NamedTuple

from derivations.prover.algebra.arrays import at, chained, dimensions, inverse
from derivations.prover.algebra.indices import UNIVERSAL, fresh_index, universals
from derivations.prover.algebra.mapping import everywhere, replaced, substitute
from derivations.prover.algebra.piecewise import delta
from derivations.prover.algebra.polynomials import (
    Atom,
    Exponent,
    Kind,
    Monomial,
    Poly,
    linear,
    merged,
    parted,
    term,
)
from derivations.prover.algebra.quotients import divide, power
from derivations.prover.algebra.sums import flattened, summation
from derivations.prover.algebra.tables import spend
from derivations.prover.algebra.workspace import Undefined
from derivations.prover.elimination import equations
from derivations.prover.facts import Assignment, admits, assignments
from derivations.prover.knowledge import Knowledge, variables

MAX_PASSES = 8


class Rule(NamedTuple):
    """The sum of `factors` over `summed` equals `value`, for all `general` indices."""

    factors: Monomial
    summed: tuple[Atom, ...]
    general: list[Atom]
    value: Poly
    uses: frozenset[object]


def rewritings(goal: Poly, known: Knowledge) -> Iterator[Poly]:
    """Equal forms of the goal, each rewritten once more wherever a rule applies."""
    laws = [*equations(goal, known).values()]
    laws += [
        law for m in known.invertible if m.uses - {Kind.ARRAY} <= goal.uses for law in _laws(m)
    ]
    rules = [rule for law in laws if (rule := _oriented(law, known))]
    about = {use for rule in rules for use in rule.uses if use is not Kind.ENTRY}
    for _ in range(MAX_PASSES if rules else 0):
        before, goal = goal, everywhere(goal, about, lambda poly: _rewritten(poly, rules))
        if goal == before:
            return
        yield goal


def _laws(matrix: Atom) -> Iterator[Poly]:
    """M M⁻¹ = M⁻¹ M = I."""
    size = dimensions(matrix)[0]
    i, j = (fresh_index(size, height=UNIVERSAL).poly for _ in range(2))
    yield chained(size, lambda k: at(matrix, i, k), lambda k: inverse(matrix, k, j)) - delta(i - j)
    yield chained(size, lambda k: inverse(matrix, i, k), lambda k: at(matrix, k, j)) - delta(i - j)


def _weight(monomial: Monomial) -> int:
    return sum(
        max(abs(int(exponent)), 1)
        * (1 + sum(max(map(_weight, arg.terms), default=0) for arg in atom.args))
        for atom, exponent in monomial
        if atom.kind not in (Kind.INDEX, Kind.ZERO)
    )


def _rank(monomial: Monomial) -> tuple[object, ...]:
    """One large sum outranks a product of small ones, and x_{t+1} outranks x_t."""
    parts = (
        [(atom, 1)] * int(e) if atom.kind is Kind.SUM and e > 0 else [(atom, e)]
        for atom, e in monomial
    )
    weights = sorted((_weight((pair,)) for part in parts for pair in part), reverse=True)
    return weights, sum(arg.offset for atom, _ in monomial for arg in atom.args), monomial


def _oriented(law: Poly, known: Knowledge) -> Rule | None:
    """The heaviest term in terms of the others, if its coefficient is known not to be zero."""
    general = universals(law)
    parts: dict[Monomial, dict[Monomial, object]] = {}
    for monomial, c in law.terms.items():
        core, rest = parted(monomial, *general) if general else (monomial, ())
        parts.setdefault(core, {})[rest] = c
    core = max(parts, key=_rank)
    pattern, coefficient = term(core), Poly(parts[core])
    summed, body = flattened(core)
    if not core or len(body.terms) != 1 or not pattern.indices.issuperset(general):
        return None
    if not known.is_nonzero(coefficient):
        return None
    ((factors, c),) = body.terms.items()
    value = divide(pattern * coefficient - law, coefficient).scaled(1 / c)
    needs = frozenset(variables(body) | ({a.kind for a, _ in factors} - {Kind.ENTRY}))
    return Rule(factors, summed, general, value, needs)


def _rewritten(poly: Poly, rules: list[Rule]) -> Poly:
    def below(atom: Atom, exponent: Exponent) -> Poly | None:
        if exponent > 0 or atom.kind is not Kind.SUM:
            return None
        return power(_once(((atom, 1),), rules), int(exponent))

    return linear(replaced(poly, below), lambda monomial: _once(monomial, rules))


def _once(monomial: Monomial, rules: list[Rule]) -> Poly:
    whole = term(monomial)
    rules = [rule for rule in rules if rule.uses <= whole.uses]
    if not rules:
        return whole
    indices, body = flattened(monomial)
    if len(body.terms) != 1:
        return whole
    ((factors, c),) = body.terms.items()
    for rule in rules:
        for values, rest in _matches(rule, rule.factors, factors, {}, indices):
            used = {values[index].atoms[0] for index in rule.summed}
            outside = [term(rest), *(values[index] for index in rule.general)]
            if len(used) == len(rule.summed) and all(used.isdisjoint(p.indices) for p in outside):
                remaining = [index for index in indices if index not in used]
                return summation(remaining, term(rest, c) * substitute(rule.value, values))
    return whole


def _matches(
    rule: Rule, wanted: Monomial, offered: Monomial, values: Assignment, bound: tuple[Atom, ...]
) -> Iterator[tuple[Assignment, Monomial]]:
    """Values for the rule's indices under which `wanted` divides `offered`, with the quotient."""
    if not wanted:
        complete = all(index in values for index in (*rule.summed, *rule.general))
        if complete and all(admits(index, values) for index in rule.general):
            yield values, offered
        return
    (pattern, times), *later = wanted
    unknown = [i for i in (*rule.summed, *rule.general) if i in pattern.indices and i not in values]
    for atom, exponent in offered:
        if atom.head != pattern.head or not (exponent >= times > 0 or exponent == times):
            continue
        for new in assignments(unknown, pattern.poly, atom.poly):
            spend(20)
            if any(i in rule.summed and not _same_range(i, new[i].atom, bound) for i in new):
                continue
            extended = values | new
            try:
                fits = substitute(pattern.poly, extended) == atom.poly
            except Undefined:
                continue
            if fits:
                rest = merged(offered, ((atom, -times),))
                yield from _matches(rule, tuple(later), rest, extended, bound)


def _same_range(index: Atom, other: Atom | None, bound: tuple[Atom, ...]) -> bool:
    return other is not None and other in bound and other.args == index.args
