"""The terms that the sides of a step have once they are multiplied out."""

from collections import Counter
from fractions import Fraction
from functools import reduce

from derivations import terms as t

MAX_TERMS, MAX_POWER, MIN_TERMS = 40, 5, 3

Monomial = frozenset[tuple[t.Term, int]]
Polynomial = dict[Monomial, Fraction]


def has_same_terms(statement: t.Prop) -> bool:
    """Whether the sides differ only in some coefficients, of fewer than half of their terms."""
    if not (isinstance(statement, t.Relation) and statement.left.is_scalar):
        return False
    left, right = _expanded(statement.left), _expanded(statement.right)
    others = sum(left[monomial] != right.get(monomial) for monomial in left)
    return left.keys() == right.keys() and len(left) >= MIN_TERMS and 2 * others < len(left)


def _expanded(term: t.Term) -> Polynomial:
    """What is no sum or product, or has too many terms, counts as one symbol."""
    found: Polynomial | None = None
    match term:
        case t.Num(value):
            found = {frozenset(): Fraction(value)}
        case t.Neg(arg):
            found = {monomial: -factor for monomial, factor in _expanded(arg).items()}
        case t.Div(top, t.Num(value)) if value:
            found = {monomial: factor / value for monomial, factor in _expanded(top).items()}
        case t.Add(terms):
            found = _collected([item for each in terms for item in _expanded(each).items()])
        case t.Mul(factors) if all(factor.is_scalar for factor in factors):
            found = _product(list(map(_expanded, factors)))
        case t.Pow(base, t.Num(power)) if power in range(2, MAX_POWER + 1):
            found = _product([_expanded(base)] * int(power))
    return {frozenset({(term, 1)}): Fraction(1)} if found is None else found


def _product(factors: list[Polynomial]) -> Polynomial | None:
    def times(a: Polynomial | None, b: Polynomial) -> Polynomial | None:
        if a is None or max(len(a), len(b)) > MAX_TERMS:
            return None
        return _collected([(_times(m, n), x * y) for m, x in a.items() for n, y in b.items()])

    first: Polynomial | None = factors[0]
    return reduce(times, factors[1:], first)


def _times(a: Monomial, b: Monomial) -> Monomial:
    return frozenset((Counter(dict(a)) + Counter(dict(b))).items())


def _collected(items: list[tuple[Monomial, Fraction]]) -> Polynomial:
    totals: Polynomial = {}
    for monomial, factor in items:
        totals[monomial] = totals.get(monomial, Fraction(0)) + factor
    return {monomial: factor for monomial, factor in totals.items() if factor}
