"""Products taken apart into a number, scalar powers and a chain of matrices, and written again.

A term built from monomials has no `1 \\cdot`, no `+ -` and no factor twice.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from math import lcm

from derivations import terms as t
from derivations.steps.calculus.rewriting import length
from derivations.terms import Shape, Term

Powers = tuple[tuple[Term, Fraction], ...]
UNIT = Fraction(1)


@dataclass(frozen=True)
class Monomial:
    """`number` times the scalar `powers` times the matrix product `chain`, which is not 1 × 1."""

    number: Fraction = UNIT
    powers: Powers = ()
    chain: tuple[Term, ...] = ()

    @property
    def kind(self) -> Hashable:
        """What like terms have in common."""
        return frozenset(self.powers), self.chain

    @property
    def factors(self) -> tuple[Term, ...]:
        return (*(base for base, _ in self.powers), *self.chain)

    def __neg__(self) -> "Monomial":
        return replace(self, number=-self.number)

    def scaled(self, scalar: "Monomial") -> "Monomial":
        """This times the number and the powers of `scalar`."""
        powers = dict(self.powers)
        for base, exponent in scalar.powers:
            powers[base] = powers.get(base, 0) + exponent
        kept = tuple(pair for pair in powers.items() if pair[1])
        return Monomial(self.number * scalar.number, kept, self.chain)

    def raised(self, exponent: int) -> "Monomial":
        powers = tuple((base, power * exponent) for base, power in self.powers if exponent)
        return Monomial(self.number**exponent, powers)

    def parted(self, stays: Callable[[Term], bool]) -> tuple["Monomial", "Monomial"]:
        """The number with the scalars that do not stay, and the rest."""
        leaving = tuple(pair for pair in self.powers if not stays(pair[0]))
        staying = tuple(pair for pair in self.powers if stays(pair[0]))
        return Monomial(self.number, leaving), Monomial(UNIT, staying, self.chain)

    @property
    def term(self) -> Term:
        powers = sorted(self.powers, key=lambda pair: _rank(pair[0]))
        above = [_power(base, exponent) for base, exponent in powers if exponent > 0]
        below = [_power(base, -exponent) for base, exponent in powers if exponent < 0]
        top, bottom = abs(self.number.numerator), self.number.denominator
        if below or bottom > 1:
            # A book sets a sum beside a fraction, not on top of it, unless a sum is below it too.
            stays_up = _is_small if all(map(_is_constant, below)) else _has_no_sum
            keep_all = not all(map(_has_no_sum, below))
            keep_all |= bool(below) and len(above) == 1 and _is_short_bracket(above[0])
            beside = [part for part in above if not keep_all and not stays_up(part)]
            numerator = _product(top, [part for part in above if part not in beside])
            above, top = [t.Div(numerator, _product(bottom, below)), *beside], 1
        size = _product(top, above, self.chain)
        return t.Neg(size) if self.number < 0 else size


def atom(term: Term, exponent: Fraction = UNIT) -> Monomial:
    """A term that is not taken apart."""
    return Monomial(UNIT, ((term, exponent),)) if term.is_scalar else Monomial(chain=(term,))


def total(monomials: Iterable[Monomial], shape: Shape = t.SCALAR) -> Term:
    terms = [monomial.term for monomial in monomials]
    return t.add(*terms) if terms else t.zeros(shape)


def hadamard(factors: Sequence[Term], shape: Shape) -> Term:
    """The product entry by entry, of however many factors."""
    if len(factors) < 2:
        return factors[0] if factors else t.Filled(1, shape)
    return t.Hadamard(tuple(factors))


def merged(monomials: Iterable[Monomial]) -> list[Monomial]:
    """Like terms added up, each where the first of them stood."""
    found: dict[Hashable, Monomial] = {}
    for monomial in monomials:
        if first := found.get(monomial.kind):
            monomial = replace(first, number=first.number + monomial.number)
        found[monomial.kind] = monomial
    return [monomial for monomial in found.values() if monomial.number]


def positive_first(monomials: Sequence[Monomial]) -> list[Monomial]:
    """The same order, but that −a + b becomes b − a, and a − 1 + b becomes a + b − 1."""
    monomials = sorted(monomials, key=lambda m: m.number < 0 and not m.factors)
    lead = next((k for k, monomial in enumerate(monomials) if monomial.number > 0), 0)
    return [*monomials[lead : lead + 1], *monomials[:lead], *monomials[lead + 1 :]]


def denominator(monomials: Sequence[Monomial]) -> Monomial:
    """The least common one."""
    powers: dict[Term, Fraction] = {}
    for monomial in monomials:
        for base, exponent in monomial.powers:
            if exponent < 0:
                powers[base] = max(powers.get(base, -exponent), -exponent)
    whole = lcm(*(monomial.number.denominator for monomial in monomials))
    return Monomial(Fraction(whole), tuple(powers.items()))


def common_factor(monomials: Sequence[Monomial]) -> Monomial:
    """The number and the scalar powers that every monomial has."""
    first, *others = monomials
    powers = []
    for base, exponent in first.powers:
        exponents = [exponent, *(dict(other.powers).get(base, Fraction(0)) for other in others)]
        if min(exponents) > 0 or max(exponents) < 0:
            powers.append((base, min(exponents, key=abs)))
    least = min(abs(monomial.number) for monomial in monomials)
    divides = all((monomial.number / least).denominator == 1 for monomial in monomials)
    return Monomial(least if divides else UNIT, tuple(powers))


def _rank(base: Term) -> int:
    """Coefficients come first, and what reaches to the right comes last."""
    match base:
        case t.Const() | t.Var("n" | "m" | "N", _, ()):
            return 0
        case t.Var(name, _, ()):
            return 2 if name.startswith(r"\bar") else 1
        case t.Sum():
            return 5
        case t.Derivative():
            return 6
    return 4 if isinstance(base, t.Mul) else 3


def _power(base: Term, exponent: Fraction) -> Term:
    if exponent == Fraction(1, 2):
        return t.call("sqrt", base)
    return base if exponent == 1 else t.Pow(base, t.num(exponent))


def _product(number: int, scalars: Sequence[Term], chain: Sequence[Term] = ()) -> Term:
    if scalars and not chain and isinstance(last := scalars[-1], t.Mul):
        scalars, chain = scalars[:-1], last.factors
    return t.mul(*[t.num(number)] * (number != 1), *scalars, *chain)


def _is_small(term: Term) -> bool:
    return isinstance(term.base if isinstance(term, t.Pow) else term, t.Var | t.Const)


def _is_short_bracket(term: Term) -> bool:
    inner = term.base if isinstance(term, t.Pow) else term
    return isinstance(inner, t.Add) and length(inner) <= 5 and _has_no_sum(inner)


def _is_constant(term: Term) -> bool:
    return _is_small(term) and not any(isinstance(n, t.Var) and n.indices for n in t.walk(term))


def _has_no_sum(term: Term) -> bool:
    return not any(isinstance(node, t.Sum | t.Derivative) for node in t.walk(term))
