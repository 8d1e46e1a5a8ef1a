"""What the facts say about signs, and the simplifications that follow from that."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from flint import fmpq

from derivations.prover.algebra.arrays import array_of
from derivations.prover.algebra.exponentials import exp, log, parity
from derivations.prover.algebra.indices import universals
from derivations.prover.algebra.mapping import general_term, with_atoms
from derivations.prover.algebra.piecewise import sign_among
from derivations.prover.algebra.polynomials import (
    ONE,
    ZERO,
    Atom,
    Kind,
    Poly,
    Variable,
    coefficients,
    term,
    without,
)
from derivations.prover.algebra.quotients import base, factor
from derivations.prover.algebra.signs import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    NULL,
    POSITIVE,
    Signs,
    atom_signs,
    evident_signs,
    negated,
    of_monomial,
    plus,
    termwise,
    times,
)
from derivations.prover.algebra.tables import spend
from derivations.prover.algebra.trigonometry import ANGLES, circle, pi
from derivations.prover.facts import Fact, instances
from derivations.terms.records import cached_property

DEPTH = 3  # how many facts one argument about a sign may chain
_DECIDED = (0, NEGATIVE, NULL, POSITIVE)
_SWITCHES = frozenset({Kind.SIGN, Kind.ZERO, Kind.PARITY, Kind.FUNCTION})


def variables(poly: Poly) -> set[Variable]:
    return {use for use in poly.uses if isinstance(use, Variable)}


class Knowledge:
    def __init__(self, facts: Iterable[Fact]) -> None:
        self.facts = list(dict.fromkeys(fact for fact in facts if fact.guard))
        self._signs: dict[tuple[Poly, int], Signs] = {}
        self._relevant: dict[Poly, list[Fact]] = {}

    def assuming(self, *facts: Fact) -> Knowledge:
        return Knowledge([*self.facts, *facts])

    def without_equations(self) -> Knowledge:
        return Knowledge(fact for fact in self.facts if fact.signs != NULL)

    def settled_signs(self, poly: Poly) -> Signs:
        return self.signs(self.settle(poly))

    def is_nonzero(self, poly: Poly) -> bool:
        return bool(poly) and not self.signs(poly) & NULL

    def signs(self, poly: Poly, depth: int = DEPTH) -> Signs:
        """The signs that a form can take."""
        signs = evident_signs(poly)
        if signs in _DECIDED:
            return signs
        if (poly, depth) not in self._signs:
            spend(15)
            self._signs[poly, depth] = signs  # A circular argument learns nothing.
            c, factors = factor(poly)
            own = of_monomial(factors, lambda atom: self._of_factor(atom, depth)) if c else NULL
            signs &= own if c > 0 else negated(own)
            if signs not in _DECIDED and len(poly.terms) > 1 and len(factors) > 1:
                signs &= self._of_sum(poly, depth)
            self._signs[poly, depth] = signs
        return self._signs[poly, depth]

    def _of_factor(self, atom: Atom, depth: int) -> Signs:
        poly, signs = base(atom), ANY
        if atom.kind in (Kind.SIN, Kind.COS):
            signs = self._of_wave(atom)
        elif atom.kind is not Kind.GROUP:
            signs = atom_signs(atom, lambda arg: self.signs(arg, depth))
        if signs in _DECIDED:
            return signs
        for fact in self.about(poly):
            # ab > 0 gives a ≠ 0, and the sign of a if that of b is known.
            c, factors = factor(fact.poly)
            exponent = dict(factors).get(atom, 0)
            if exponent < 0 or (exponent and not fact.signs & NULL):
                signs &= NONZERO
            if exponent % 2 == 1 and (depth or len(factors) == 1):
                others = of_monomial(
                    without(factors, atom), lambda a: self.signs(base(a), depth - 1)
                )
                if others in (NEGATIVE, POSITIVE) or not fact.signs & NULL:
                    signs &= times(fact.signs if c > 0 else negated(fact.signs), others & NONZERO)
        return signs if signs in _DECIDED else signs & self._of_sum(poly, depth)

    def _of_sum(self, poly: Poly, depth: int) -> Signs:
        """Term by term, or as a multiple of a fact plus a remainder."""
        signs = evident_signs(poly)
        if len(poly.terms) > 1:
            signs &= termwise(poly, lambda atom: self.signs(atom.poly, depth))
        for other in _comparable(poly, self) if depth and signs not in _DECIDED else ():
            signs &= self.signs(other, depth - 1)
        if signs not in _DECIDED and depth:
            signs &= self._of_quadratic(poly, depth)
        waves = [atom.poly for atom in poly.atoms if atom.kind in (Kind.SIN, Kind.COS)]
        bounded = [Fact(ONE + side, NONNEGATIVE) for wave in waves for side in (wave, -wave)]
        for fact in self.about(poly) + bounded if depth else ():
            if signs in _DECIDED:
                break
            shared = next((m for m in fact.poly.terms if m and m in poly.terms), None)
            if shared is not None and fact.signs != NONZERO:
                ratio = poly.terms[shared] / fact.poly.terms[shared]
                rest = poly - fact.poly.scaled(ratio)
                if len(rest.terms) <= len(poly.terms) + 1:
                    part = fact.signs if ratio > 0 else negated(fact.signs)
                    signs &= plus(part, self.signs(rest, depth - 1))
        return signs

    def _of_quadratic(self, poly: Poly, depth: int) -> Signs:
        """a x² + b x + c = a (x + b/2a)² + c − b²/4a, for a number a."""
        for atom in poly.atoms if len(poly.terms) > 2 else ():
            parts = coefficients(poly, atom) if ((atom, 2),) in poly.terms else {}
            if set(parts) - {0} == {1, 2} and (a := parts[2].value):
                b, c = parts[1], parts.get(0, ZERO)
                square = NONNEGATIVE if a > 0 else NONPOSITIVE
                return plus(square, self.signs(c - (b * b).scaled(1 / (4 * a)), depth - 1))
        return ANY

    def _of_wave(self, atom: Atom) -> Signs:
        """The sine is positive between 0 and π, and the cosine a quarter turn earlier."""
        angle = atom.args[0] + (pi().scaled(fmpq(1, 2)) if atom.kind is Kind.COS else ZERO)
        signs = self.signs(angle) | self.signs(pi() - angle)
        return ANY if signs & NEGATIVE else signs | POSITIVE

    def about(self, poly: Poly) -> list[Fact]:
        """The instances of facts, with their guards met, that share a symbol with a form."""
        if poly not in self._relevant:
            self._relevant[poly] = []  # A guard cannot be met by appeal to its own fact.
            own = variables(poly)
            self._relevant[poly] = [
                instance
                for fact, symbols in self._with_symbols
                if symbols & own or (not symbols and not fact.poly.uses.isdisjoint(poly.uses))
                for instance in instances(fact, poly)
                if instance.guard and self.settle(instance.guard) == ONE
            ]
        return self._relevant[poly]

    @cached_property
    def _with_symbols(self) -> list[tuple[Fact, set[Variable]]]:
        facts = [fact for fact in self.facts if not equates_products(fact)]
        facts += [part for fact in facts for part in _nonzero_parts(fact)]
        return [(fact, variables(fact.poly)) for fact in facts]

    def settle(self, poly: Poly) -> Poly:
        """The form without the signs and indicators that the facts decide."""
        return with_atoms(poly, _SWITCHES, self._settled)

    def _settled(self, atom: Atom) -> Poly | None:
        match atom.kind:
            case Kind.SIGN:
                return sign_among(atom.args[0], self.signs(atom.args[0]))
            case Kind.ZERO:
                signs = self.signs(atom.args[0])
                return ONE if signs == NULL else None if signs & NULL else ZERO
            case Kind.PARITY if atom.args[0].value is None:
                signs = self.signs(atom.args[0]) & NONZERO
                if signs in (NEGATIVE, POSITIVE):
                    return ONE if signs == POSITIVE else parity(-ONE, atom.args[1])
            case Kind.FUNCTION if atom.label in ANGLES:
                return self._angle(atom)
        return None

    def _angle(self, atom: Atom) -> Poly | None:
        """arcsin(sin θ) = arctan(tan θ) = θ, where |θ| ≤ π/2."""
        quarter = pi().scaled(fmpq(1, 2))
        for wave in atom.args[0].atoms:
            if wave.kind in (Kind.SIN, Kind.COS):
                for angle in (wave.args[0], quarter - wave.args[0]):
                    cosine, sine = circle(angle)
                    value = atom.args[0] * (cosine if atom.label == "arctan" else ONE)
                    outside = self.signs(quarter - angle) | self.signs(quarter + angle)
                    if value == sine and not outside & NEGATIVE:
                        return angle
        return None

    @cached_property
    def unguarded(self) -> list[Fact]:
        """The facts whose guards are met. A guard with indices of its own may have no instance."""
        plain = (
            fact for fact in self.facts if fact.poly.indices.issuperset(universals(fact.guard))
        )
        return [fact for fact in plain if fact.guard is ONE or self.settle(fact.guard) == ONE]

    @cached_property
    def invertible(self) -> list[Atom]:
        """The matrices whose determinants are known not to be zero."""
        found = (
            array_of(atom)
            for fact in self.unguarded
            if not fact.signs & NULL and Kind.DET in fact.poly.uses
            for atom, _ in factor(fact.poly)[1]
            if atom.kind is Kind.DET and fact.keeps(atom.poly)
        )
        return list(dict.fromkeys(found))

    def is_contradictory(self) -> bool:
        """Whether some fact without indices to range over is evidently false."""
        return any(
            not fact.signs & self.signs(fact.poly)
            for fact in self.unguarded
            if not universals(fact.poly)
        )


def _comparable(poly: Poly, known: Knowledge) -> Iterator[Poly]:
    """Forms of the same sign, as exp, log and the square increase on the positive numbers."""
    kinds = {atom.kind for atom in poly.atoms}
    if len(poly.terms) == 2 and kinds & {Kind.EXP, Kind.ROOT}:
        low, high = (term(m, c) for m, c in sorted(poly.terms.items(), key=lambda item: item[1]))
        if known.signs(high, 1) == known.signs(-low, 1) == POSITIVE:
            yield log(high) - log(low) if Kind.EXP in kinds else high * high - low * low
    elif kinds == {Kind.LOG} and [abs(poly.coefficient(atom)) for atom in poly.atoms] == [1, 1]:
        yield known.settle(exp(poly) - 1)


def equates_products(fact: Fact) -> bool:
    """An equation between products of matrices says little of signs, at a high price."""
    return fact.signs == NULL and Kind.SUM in fact.poly.uses and len(universals(fact.poly)) > 1


def _nonzero_parts(fact: Fact) -> Iterator[Fact]:
    """If a root, a sign or a product is not zero, neither is what it is taken of."""
    if fact.signs & NULL or fact.poly.uses.isdisjoint((Kind.ROOT, Kind.SIGN, Kind.PRODUCT)):
        return
    for atom, _ in factor(fact.poly)[1]:
        if atom.kind in (Kind.ROOT, Kind.SIGN):
            inner = Fact(atom.args[0], NONZERO, fact.guard)
        elif atom.kind is Kind.PRODUCT:
            inner = Fact(general_term(atom), NONZERO, fact.guard)
        else:
            continue
        if fact.keeps(inner.poly):
            yield inner
            yield from _nonzero_parts(inner)
