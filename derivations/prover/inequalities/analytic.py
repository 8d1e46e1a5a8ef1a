"""Rules for logarithms and exponentials, and the calculus of one variable."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from fractions import Fraction

from derivations.prover.algebra.derivatives import Differentiator
from derivations.prover.algebra.exponentials import exp, log
from derivations.prover.algebra.hazards import hazards
from derivations.prover.algebra.indices import bound_below, least
from derivations.prover.algebra.mapping import with_value
from derivations.prover.algebra.piecewise import HALF
from derivations.prover.algebra.polynomials import (
    ONE,
    ZERO,
    Atom,
    Kind,
    Poly,
    add,
    coefficients,
    constant,
    within,
)
from derivations.prover.algebra.quotients import base, content, divide, factor, power
from derivations.prover.algebra.signs import NEGATIVE, NONZERO, NULL, POSITIVE
from derivations.prover.algebra.workspace import Undefined, set_aside, workspace
from derivations.prover.algebra.zero_test import is_zero
from derivations.prover.elimination import isolated
from derivations.prover.inequalities.goals import Goal, Ways, inequalities, unknown
from derivations.terms import FUNCTIONS

# Kinds of atom that are continuous wherever they exist, and smooth but for a root of zero.
_SMOOTH = (Kind.ENTRY, Kind.GROUP, Kind.EXP, Kind.LOG, Kind.ROOT, Kind.SIN, Kind.COS, Kind.SUM)


def _logarithms(poly: Poly) -> tuple[Poly, dict[Poly, Poly]] | None:
    """The form as a rest plus Σ weight · logs, where `logs` has numbers for coefficients."""
    groups: dict[Poly, Poly] = defaultdict(lambda: ZERO)
    for atom in [atom for atom in poly.atoms if atom.kind is Kind.LOG]:
        parts = coefficients(poly, atom)
        if not set(parts) <= {0, 1} or 1 not in parts:
            return None
        scale = content(parts[1])
        groups[parts[1].scaled(1 / scale)] += atom.poly.scaled(scale)
        poly = parts.get(0, ZERO)
    return (poly, groups) if groups else None


def tangents(goal: Goal) -> Iterator[Poly]:
    """Lower bounds for the form, by w·t ≥ w(1 − e^(−t)) for w ≥ 0, which is log x ≤ x − 1."""
    if not (found := _logarithms(goal.poly)):
        return
    rest, groups = found
    pairs = []
    for weight, logs in groups.items():
        signs = goal.signs(weight)
        if signs & NONZERO == NONZERO:
            return
        scale = min(map(abs, logs.terms.values())) * (-1 if signs & NEGATIVE else 1)
        pairs.append((weight.scaled(scale), logs.scaled(1 / scale)))
    yield rest + add(weight * (ONE - exp(-logs)) for weight, logs in pairs)
    weight = pairs[0][0]
    if len(pairs) == 1 and rest and goal.signs(weight) == POSITIVE:
        # The other terms may belong under the logarithm too: all, or those without an exponential.
        growing = Poly(
            {m: c for m, c in rest.terms.items() if any(a.kind is Kind.EXP for a, _ in m)}
        )
        for outside in dict.fromkeys([ZERO, growing]):
            yield outside + weight * (ONE - exp(-divide(goal.poly - outside, weight)))


def by_tangents(goal: Goal) -> Ways:
    return ([goal.to(bound)] for bound in tangents(goal))


def by_logarithms(goal: Goal) -> Ways:
    """a ≥ b > 0 if log a ≥ log b."""
    above, below = goal.poly.sides
    grows = any(atom.kind in (Kind.EXP, Kind.PRODUCT) for atom in goal.poly.atoms)
    if (
        grows
        and 1 in (len(above.terms), len(below.terms))
        and goal.signs(above) == goal.signs(below) == POSITIVE
    ):
        yield [goal.to(log(above) - log(below))]


class MeanValues:
    """f(x) ≥ 0 if f(a) ≥ 0 and f grows from a towards x, being smooth all the way."""

    def __init__(self, slope: Callable[[str, Poly], Poly]) -> None:
        self.slope = slope

    def __call__(self, goal: Goal) -> Ways:
        atoms = list(within(goal.poly))
        curved = [a for a in atoms if a.kind not in (Kind.ENTRY, Kind.GROUP, Kind.SUM, Kind.INDEX)]
        for x in sorted(atoms, reverse=True):
            if (
                x.kind is Kind.ENTRY
                and any(x.label in a.uses for a in curved)
                and _is_smooth(x, atoms)
            ):
                for origin in self._origins(goal, x):
                    try:
                        yield from self._from(goal, x, origin)
                    except Undefined:
                        continue

    def _derivative(self, poly: Poly, x: Atom) -> tuple[Poly, list[Poly]]:
        """The derivative, and the forms that must not be zero for it to exist."""
        with set_aside(workspace().required) as needs:
            return Differentiator(x, self.slope)(poly), needs

    def _origins(self, goal: Goal, x: Atom) -> list[Poly]:
        """Where the least value may be: at a zero of the form or its derivative, or at a bound."""
        others = [
            a.poly
            for a in within(goal.poly)
            if a.kind is Kind.ENTRY and a.indices <= goal.poly.indices
        ]
        found = [
            a
            for a in (ZERO, ONE, ONE.scaled(HALF), *others)
            if x not in a.atoms and _vanishes_at(goal.poly, x, a)
        ]
        for part, exponent in factor(self._derivative(goal.poly, x)[0])[1]:
            found += _zeros(base(part), x, goal) if exponent > 0 else []
        for fact, _ in inequalities(goal):
            found += [x.poly - fact.scaled(1 / c)] if (c := fact.coefficient(x)) else []
        return [a for a in dict.fromkeys(found) if x.label not in a.uses][:4]

    def _from(self, goal: Goal, x: Atom, origin: Poly) -> Ways:
        risks = [risk for risk in hazards(goal.poly) if x.label in risk.uses or not risk]
        if any(goal.signs(with_value(risk, x, origin)) & NULL for risk in risks):
            return
        between = unknown("t")()
        slope, needs = self._derivative(with_value(goal.poly, x, between), between.atoms[0])
        needs += [with_value(risk, x, between) for risk in risks]
        offset, slopes = goal.signs(x.poly - origin), []
        for side, signs in ((1, POSITIVE), (-1, NEGATIVE)):
            if offset & signs:
                inside = goal.assuming(between - origin, signs).assuming(x.poly - between, signs)
                if any(inside.signs(need) & NULL for need in needs):
                    return
                slopes.append(inside.to(slope.scaled(side)))
        start = with_value(goal.poly, x, origin)
        yield [goal.to(start), *(slope.weak(slope.poly) for slope in slopes)]
        if goal.strict and not offset & NULL:
            yield [goal.weak(start), *slopes]


def by_steps(goal: Goal) -> Ways:
    """A sequence is not negative if its first term is not, and it never falls."""
    entries = [atom for atom in within(goal.poly) if atom.kind is Kind.ENTRY]
    counts = [atom for atom in entries if atom.label.integer]
    for n in counts if len(counts) == 1 and not any(atom.args for atom in entries) else ():
        first = least(n.poly)
        if first is not None and not goal.poly.indices and goal.poly.uses & {Kind.SUM, Kind.EXP}:
            start, k = constant(first.ceil()), unknown("k", integer=True)()
            bound_below(k - start)
            risks = [with_value(risk, n, k) for risk in hazards(goal.poly)]
            if not any(goal.signs(risk) & NULL for risk in risks):
                step = with_value(goal.poly, n, k + 1) - with_value(goal.poly, n, k)
                yield [goal.to(with_value(goal.poly, n, start)), goal.weak(step)]


def _is_smooth(x: Atom, atoms: list[Atom]) -> bool:
    """Whether the form is smooth in x, the only entry of its symbol, and no index or size."""
    return all(
        atom == x
        or x.label not in atom.uses
        or (
            atom.kind in _SMOOTH
            and atom.kind is not Kind.ENTRY
            and not (atom.bound and (x.args or x.label.integer))
        )
        or (atom.kind is Kind.FUNCTION and FUNCTIONS[atom.label].is_analytic)
        for atom in atoms
    )


def _vanishes_at(poly: Poly, x: Atom, value: Poly) -> bool:
    try:
        return is_zero(with_value(poly, x, value))
    except Undefined:
        return False


def _zeros(poly: Poly, x: Atom, goal: Goal) -> list[Poly]:
    """The zero of a form that is linear in x, in e^x, in log x or in √x."""
    for atom in poly.atoms:
        parts = coefficients(poly, atom)
        if atom.kind is Kind.ROOT and atom.args[0] == x.poly and set(parts) == {0, Fraction(1, 2)}:
            slope = parts[Fraction(1, 2)]
            return [power(divide(parts[0], slope), 2)] if goal.known.is_nonzero(slope) else []
        if atom == x or (atom.kind in (Kind.EXP, Kind.LOG) and atom.args[0] == x.poly):
            value = isolated(poly, atom, goal.known)
            if value is not None and (atom.kind is not Kind.EXP or goal.signs(value) == POSITIVE):
                return [value if atom == x else log(value) if atom.kind is Kind.EXP else exp(value)]
    return []
