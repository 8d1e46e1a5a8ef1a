"""Expectations, as means over a sample space, and the moments that a stated law fixes.

A moment is the sum, over the partitions of its factors, of the products of their cumulants. Those
of a Gaussian end with the second, and those of independent parts are zero across parts.
"""

from collections.abc import Callable, Iterator, Sequence
from math import factorial

from derivations import terms as t
from derivations.prover.algebra.functions import entry
from derivations.prover.algebra.indices import fresh_index, samples
from derivations.prover.algebra.piecewise import delta
from derivations.prover.algebra.polynomials import (
    ONE,
    ZERO,
    Atom,
    Kind,
    Monomial,
    Poly,
    add,
    linear,
    multiply,
    parted,
    term,
)
from derivations.prover.algebra.quotients import divide
from derivations.prover.algebra.sums import flattened, summation
from derivations.prover.algebra.tables import spend
from derivations.prover.lowering.lowerer import Lowerer
from derivations.prover.lowering.scopes import Scope

MAX_DEGREE = 8
Cumulant = Callable[[Sequence[Atom]], Poly]


def lower_expectation(lowering: Lowerer, arg: t.Term, i: Poly, j: Poly, scope: Scope) -> Poly:
    sample = fresh_index(samples())
    body = lowering.entry(arg, i, j, Scope(scope, sample=sample.poly))

    def by_law(monomial: Monomial) -> Poly:
        near, far = parted(monomial, sample)
        indices, product = flattened(near)
        parts = [_moment(lowering, sample, part) for part in product.terms]
        if None in parts:
            return term(monomial)
        moments = (m.scaled(c) for m, c in zip(parts, product.terms.values(), strict=True) if m)
        return term(far) * summation(indices, add(moments))

    if lowering.laws.normal or lowering.laws.independent:
        body = linear(body, by_law)
    return _mean(sample, body)


def _mean(sample: Atom, body: Poly) -> Poly:
    return divide(summation([sample], body), samples())


def _moment(lowering: Lowerer, sample: Atom, monomial: Monomial) -> Poly | None:
    """The expectation of a product of entries of random symbols, all but one of them apart."""
    near, far = parted(monomial, sample)
    if not near or not all(
        atom.kind is Kind.ENTRY and exponent > 0 and _is_at(atom, sample) for atom, exponent in near
    ):
        return None
    parts = [
        tuple(factor for factor in near if factor[0].label.symbol == symbol)
        for symbol in dict.fromkeys(atom.label.symbol for atom, _ in near)
    ]
    if len(parts) > 1:
        apart = [part for part in parts if part[0][0].label.symbol in lowering.laws.apart]
        if not apart:
            return None
        rest = tuple(factor for factor in near if factor not in apart[0])
        return term(far) * multiply(_or_mean(lowering, sample, part) for part in (apart[0], rest))
    if len({atom.label for atom, _ in near}) != 1:
        return None
    factors = [atom for atom, exponent in near for _ in range(int(exponent))]
    symbol = factors[0].label.symbol
    cumulant = _gaussian(lowering, factors) if len(factors) <= MAX_DEGREE else None
    if not cumulant and symbol in lowering.laws.independent and len(factors) <= MAX_DEGREE - 2:
        cumulant = _independent(sample)
    return cumulant and term(far) * _from_cumulants(factors, cumulant)


def _or_mean(lowering: Lowerer, sample: Atom, monomial: Monomial) -> Poly:
    moment = _moment(lowering, sample, monomial)
    return _mean(sample, term(monomial)) if moment is None else moment


def _is_at(atom: Atom, sample: Atom) -> bool:
    *places, last = atom.args
    return last == sample.poly and all(sample not in place.indices for place in places)


def _splits(factors: Sequence[Atom]) -> Iterator[tuple[list[Atom], list[Atom]]]:
    """Each group that holds the first factor, with the factors that it leaves."""
    first, *others = factors
    for chosen in range(1 << len(others)):
        parts = ([x for k, x in enumerate(others) if chosen >> k & 1 == side] for side in (1, 0))
        yield [first, *next(parts)], next(parts)


def _from_cumulants(factors: Sequence[Atom], cumulant: Cumulant) -> Poly:
    if not factors:
        return ONE
    spend(1 << len(factors))
    pairs = ((cumulant(group), rest) for group, rest in _splits(factors))
    return add(value * _from_cumulants(rest, cumulant) for value, rest in pairs if value)


def _gaussian(lowering: Lowerer, factors: Sequence[Atom]) -> Cumulant | None:
    symbol = factors[0].label.symbol
    laws = {member: _law(lowering, symbol, member) for member in {_member(x) for x in factors}}
    apart = symbol.arity and symbol in lowering.laws.independent
    if None in laws.values() or (len(laws) > 1 and not apart):
        return None

    def cumulant(group: Sequence[Atom]) -> Poly:
        law, scope = laws[_member(group[0])]  # type: ignore[misc]
        rows = [ONE if symbol.shape[0] == 1 else x.args[symbol.arity] for x in group]
        if len(group) == 1:
            return lowering.entry(law.mean, rows[0], ONE, scope)
        if len(group) > 2:
            return ZERO
        same = multiply(delta(a - b) for a, b in zip(*map(_member, group), strict=True))
        return same * lowering.entry(law.covariance, rows[0], rows[1], scope)

    return cumulant


def _member(atom: Atom) -> tuple[Poly, ...]:
    return atom.args[: atom.label.symbol.arity]


def _law(
    lowering: Lowerer, symbol: t.Symbol, member: tuple[Poly, ...]
) -> tuple[t.Normal, Scope] | None:
    """The law that is stated for one member, and the scope in which its parameters are its own."""
    for law, indices, guard in lowering.laws.normal.get(symbol, ()):
        pairs = list(zip(law.var.indices, member, strict=True))
        scope = Scope(lowering.top, {i.symbol: place for i, place in pairs if i in indices})
        fits = all(lowering.scalar(index, scope) == place for index, place in pairs)
        if fits and lowering.truth(guard, scope) == ONE:
            return law, scope
    return None


def _independent(sample: Atom) -> Cumulant:
    def cumulant(group: Sequence[Atom]) -> Poly:
        """Within one part it is Σ (−1)ᵏ⁻¹ (k − 1)! times the products of k raw moments."""
        variable = group[0].label
        cut = variable.symbol.arity or len(group[0].args) - 1
        key = group[0].args[:cut]
        same = multiply(delta(a - b) for x in group[1:] for a, b in zip(key, x.args, strict=False))
        if not same:
            return ZERO

        def raw(part: Sequence[Atom]) -> Poly:
            return _mean(sample, multiply(entry(variable, *key, *x.args[cut:]) for x in part))

        def total(rest: Sequence[Atom], count: int) -> Poly:
            if not rest:
                return ONE.scaled((-1) ** (count - 1) * factorial(count - 1))
            return add(raw(part) * total(left, count + 1) for part, left in _splits(rest))

        return same * total(group, 0)

    return cumulant
