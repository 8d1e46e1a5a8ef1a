"""A scalar formula as one fraction in lowest terms, with both sides in factors."""

from fractions import Fraction
from math import lcm
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from derivations import terms as t
from derivations.steps.calculus.algebra import Algebra
from derivations.steps.calculus.monomials import Monomial, atom, positive_first, total
from derivations.terms import Term

MAX_ATOMS, MAX_DEGREE, MAX_PARTS = 12, 8, 400


def lowest_terms(term: Term, algebra: Algebra) -> Term:
    """The term itself if it is too large.

    >>> p, y = t.Var("p"), t.Var("y")
    >>> slope = t.sub(t.Div(t.sub(t.ONE, y), t.sub(t.ONE, p)), t.Div(y, p))
    >>> t.to_text(lowest_terms(slope, Algebra()))
    '(p - y)/(p (1 - p))'
    """
    field = _Field(algebra)
    if term.weight > MAX_PARTS or not field.admits(term) or not 0 < len(field.roots) <= MAX_ATOMS:
        return term
    top, bottom = field.fraction(term)
    if top.is_zero() or bottom.is_zero():
        return term if bottom.is_zero() else t.ZERO
    found, brackets = Monomial(), []
    for polynomial, sign in ((top, 1), (bottom, -1)):
        number, factors = polynomial.factor()
        found = found.scaled(Monomial(_fraction(number) ** sign))
        for factor, times in factors:
            monomials = field.monomials(factor)
            if len(monomials) == 1:
                found = found.scaled(monomials[0].raised(sign * int(times)))
            else:
                brackets.append((monomials, sign * int(times)))
    # A bracket keeps the sign that it had, and a new one is turned to spare a leading minus.
    for monomials, times in sorted(brackets, key=lambda pair: not field.spelling(pair[0])):
        opposite = [-monomial for monomial in monomials]
        may_turn = any(monomial.number < 0 for monomial in monomials) and times % 2
        if known := field.spelling(monomials):
            bracket, is_turned = known
        else:
            is_turned = bool(may_turn and found.number < 0)
            bracket = total(positive_first(opposite if is_turned else monomials))
        found = found.scaled(atom(bracket, Fraction(times)))
        found = -found if is_turned and times % 2 else found
    return algebra.tidy(found.term)


class _Field:
    """Rational functions of the atoms of a term. `roots` has 2 for an atom under a square root."""

    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra
        self.roots: dict[Term, int] = {}
        self.brackets: dict[frozenset[Any], Term] = {}

    def admits(self, term: Term) -> bool:
        """Note the atoms, and tell whether all powers are small."""
        for monomial in self.algebra.monomials(term):
            for base, exponent in monomial.powers:
                if abs(exponent.numerator) > MAX_DEGREE or exponent.denominator > MAX_DEGREE:
                    return False
                if not isinstance(base, t.Add) or exponent.denominator > 1:
                    self.roots[base] = lcm(self.roots.get(base, 1), exponent.denominator)
                elif self.admits(base):
                    self.brackets[_key(self.algebra.monomials(base))] = base
                else:
                    return False
        return True

    def fraction(self, term: Term) -> tuple[Any, Any]:
        ring = fmpq_mpoly_ctx.get(("x", len(self.roots)))
        letters = dict(zip(self.roots, ring.gens(), strict=True))
        top, bottom = ring.constant(0), ring.constant(1)
        for monomial in self.algebra.monomials(term):
            number = fmpq(monomial.number.numerator, monomial.number.denominator)
            above, below = ring.constant(number), ring.constant(1)
            for base, exponent in monomial.powers:
                pair = (letters[base], 1) if base in letters else self.fraction(base)
                times = int(exponent * self.roots.get(base, 1))
                one, other = pair if times > 0 else pair[::-1]
                above, below = above * one ** abs(times), below * other ** abs(times)
            top, bottom = top * below + above * bottom, bottom * below
            if not bottom.is_zero():
                common = top.gcd(bottom)
                top, bottom = top / common, bottom / common
        return top, bottom

    def monomials(self, polynomial: Any) -> list[Monomial]:
        return [
            Monomial(
                _fraction(number),
                tuple(
                    (base, Fraction(int(degree), root))
                    for (base, root), degree in zip(self.roots.items(), degrees, strict=True)
                    if degree
                ),
            )
            for degrees, number in polynomial.terms()
        ]

    def spelling(self, monomials: list[Monomial]) -> tuple[Term, bool] | None:
        """The term's own bracket for a sum, and whether it is the negative of the sum."""
        for is_turned in (False, True):
            if known := self.brackets.get(_key([-m if is_turned else m for m in monomials])):
                return known, is_turned
        return None


def _key(monomials: list[Monomial]) -> frozenset[Any]:
    return frozenset((monomial.number, monomial.kind) for monomial in monomials)


def _fraction(number: Any) -> Fraction:
    return Fraction(int(number.p), int(number.q))
