"""Finite sums, as products of connected sums of monomials over standard ranges."""

from collections.abc import Sequence, Set

from flint import fmpq_poly

from derivations.prover.algebra.binders import closed_sum
from derivations.prover.algebra.digits import as_two_digits
from derivations.prover.algebra.hazards import hazards
from derivations.prover.algebra.indices import at_least, fresh_index, in_range
from derivations.prover.algebra.mapping import BUILDERS, opened, substitute
from derivations.prover.algebra.piecewise import guarded, indicator, solved_for
from derivations.prover.algebra.polynomials import (
    ONE,
    ZERO,
    Atom,
    Kind,
    Monomial,
    Poly,
    add,
    linear,
    merged,
    multiply,
    parted,
    term,
    without,
)
from derivations.prover.algebra.quotients import power
from derivations.prover.algebra.ranges import Piece, may_assume, pieces, written_out
from derivations.prover.algebra.signs import NONNEGATIVE
from derivations.prover.algebra.tables import spend
from derivations.prover.algebra.workspace import Undefined

MAX_POWER = 30
Indices = tuple[Atom, ...]


def summation(indices: Sequence[Atom], body: Poly, placed: Set[Atom] = frozenset()) -> Poly:
    """The sum over the ranges of the indices, none of which depends on another.

    No range is negative, and none is empty unless the body exists everywhere. Indices that are
    `placed` have their standard range already.
    """
    if not indices:
        return body
    return linear(body, lambda monomial: _sum(tuple(indices), monomial, placed))


def _sum(indices: Indices, monomial: Monomial, placed: Set[Atom]) -> Poly:
    spend(25 + 5 * len(monomial))
    inside, outside = parted(monomial, *indices)
    if outside:
        return term(outside) * _sum(indices, inside, placed)
    for rule in _RULES:
        result = rule(indices, monomial, placed)
        if result is not None:
            return result
    return multiply(closed_sum(*component) for component in _components(indices, monomial))


def _others(indices: Indices, index: Atom) -> Indices:
    return tuple(other for other in indices if other != index)


def _at_delta(indices: Indices, monomial: Monomial, placed: Set[Atom]) -> Poly | None:
    """Σ_i [i = t] f(i) is f(t) if t lies in the range, and else 0."""
    options = [
        (not in_range(value, index.args[0]), index, atom, value)
        for atom, _ in monomial
        if atom.kind is Kind.ZERO
        for index in indices
        if (value := solved_for(index, atom.args[0])) is not None
    ]
    if not options:
        return None
    doubtful, index, atom, value = min(options)
    near, far = parted(without(monomial, atom), index)
    inside = ONE
    if doubtful:
        inside = indicator(value - 1, NONNEGATIVE) * indicator(index.args[0] - value, NONNEGATIVE)
    try:
        found = guarded(inside, substitute(term(near), {index: value})) if inside else ZERO
    except Undefined:
        return None
    return summation(_others(indices, index), found * term(far))


def _power_sum(indices: Indices, monomial: Monomial, placed: Set[Atom]) -> Poly | None:
    """Faulhaber: Σ i^k = (B(n + 1) − B(1))/(k + 1), with B the Bernoulli polynomial of k + 1."""
    for index in indices:
        near, far = parted(monomial, index)
        if not near or (len(near) == 1 and near[0][0] == index and 0 < near[0][1] <= MAX_POWER):
            degree = int(near[0][1]) + 1 if near else 1
            bernoulli = fmpq_poly.bernoulli_poly(degree)
            formula = (bernoulli(fmpq_poly([1, 1])) - bernoulli(1)) / degree
            total = add(power(index.args[0], k).scaled(c) for k, c in enumerate(formula.coeffs()))
            return summation(_others(indices, index), total * term(far), placed)
    return None


def is_rectangular(atom: Atom) -> bool:
    """Whether it is a sum whose ranges depend on no index, so that it commutes with others."""
    return atom.kind is Kind.SUM and not any(index.args[0].indices for index in atom.bound)


def flattened(monomial: Monomial) -> tuple[Indices, Poly]:
    """The monomial as one sum, with the indices of its own sums brought to the front."""
    indices: Indices = ()
    bodies, rest = [], []
    for atom, exponent in monomial:
        if exponent > 0 and is_rectangular(atom):
            for _ in range(int(exponent)):
                own, (body,) = opened(atom)
                indices += own
                bodies.append(body)
        else:
            rest.append((atom, exponent))
    return indices, multiply([term(tuple(rest)), *bodies])


def _flattened(indices: Indices, monomial: Monomial, placed: Set[Atom]) -> Poly | None:
    if not any(exponent > 0 and is_rectangular(atom) for atom, exponent in monomial):
        return None
    inner, body = flattened(monomial)
    return summation(indices + inner, body, placed)


def _in_standard_range(indices: Indices, monomial: Monomial, placed: Set[Atom]) -> Poly | None:
    for index in indices:
        if index in placed or _is_plain(index, monomial):
            continue
        near, far = parted(monomial, index)
        others = _others(indices, index)
        parts = pieces(index, term(near), set(others), divides=False)
        if parts is not None:
            return add(_piece(part, others, term(far), placed) for part in parts)
        if index.args[0].indices and (square := _as_square(index, term(near))) is not None:
            return summation(others, square * term(far), placed)
    return None


def _is_plain(index: Atom, monomial: Monomial) -> bool:
    """The common case, found quickly: a letter for a range, and entries at the bare index."""
    size = index.args[0].atom
    return (
        size is not None
        and not size.indices
        and all(
            atom.kind in (Kind.ENTRY, Kind.INVERSE)
            and all(arg.atom == index or index not in arg.indices for arg in atom.args)
            for atom, _ in monomial
            if index in atom.indices
        )
    )


def _piece(piece: Piece, others: Indices, far: Poly, placed: Set[Atom]) -> Poly:
    sign, index, body = piece
    if index and index.args[0].indices:
        square = _as_square(index, body)
        body = summation([index], body, {index}) if square is None else square
    elif index:
        others = (*others, index)
        placed = placed if written_out(index.args[0]) else {*placed, index}
    return summation(others, body * far, placed).scaled(sign)


def _as_square(index: Atom, body: Poly) -> Poly | None:
    """Σ_{j ≤ i} f(j) = Σ_{j ≤ n} [j ≤ i] f(j), for i ≤ n and an f that exists everywhere."""
    (size,) = index.args
    ceiling = size
    for outer in sorted(size.indices, reverse=True):
        c = ceiling.coefficient(outer)
        if c and outer.args:
            ceiling += ((outer.args[0] if c > 0 else ONE) - outer.poly).scaled(c)
    if ceiling.indices or not at_least(ceiling, 0):
        return None
    wide = fresh_index(ceiling)
    risks = (substitute(risk, {index: wide.poly}) for risk in hazards(body))
    if not may_assume(list(risks)):
        return None
    below = indicator(size - wide.poly, NONNEGATIVE)
    return summation([wide], below * substitute(body, {index: wide.poly}))


def _split_at_sign(indices: Indices, monomial: Monomial, placed: Set[Atom]) -> Poly | None:
    """Σ_i sign(i − t) f(i) = F(n) − 2 F(t) + f(t) for t in the range, with F(t) = Σ_{i ≤ t} f(i).

    Where t is an index, that helps only if F has a closed form.
    """
    for atom, _ in monomial:
        for index in indices if atom.kind is Kind.SIGN else ():
            cut = solved_for(index, atom.args[0])
            if cut is None or not in_range(cut, index.args[0]):
                continue
            near, far = parted(without(monomial, atom), index)
            if cut.indices and any(a != index or not 0 < e <= MAX_POWER for a, e in near):
                continue
            body, short = term(near), fresh_index(cut)
            front = summation([short], substitute(body, {index: short.poly}))
            total = summation([index], body) - front.scaled(2) + substitute(body, {index: cut})
            total = total.scaled(atom.args[0].coefficient(index))
            return summation(_others(indices, index), total * term(far), placed)
    return None


def _cancelled(indices: Indices, monomial: Monomial, placed: Set[Atom]) -> Poly | None:
    """Cancel an inner sum against the same sum in the denominator, as in a row of a softmax."""
    for atom, exponent in monomial:
        if exponent < 0 and atom.kind is Kind.SUM and len(atom.bound) == 1:
            for index in indices:
                if index not in atom.indices and index.args == atom.bound[0].args:
                    near, far = parted(monomial, index)
                    if closed_sum([index], near) == atom.poly:
                        rest = term(merged(far, ((atom, 1),)))
                        return summation(_others(indices, index), rest, placed)
    return None


def _by_digits(indices: Indices, monomial: Monomial, placed: Set[Atom]) -> Poly | None:
    """Σ_{i ≤ np} f(i) = Σ_{a ≤ n} Σ_{b ≤ p} f((a − 1)p + b), where f asks for the digits of i."""
    for index in indices if any(Kind.DIGIT in atom.uses for atom, _ in monomial) else ():
        if found := as_two_digits(index, term(monomial)):
            return summation(_others(indices, index) + found[0], found[1], placed)
    return None


_RULES = (
    _at_delta,
    _power_sum,
    _flattened,
    _by_digits,
    _in_standard_range,
    _split_at_sign,
    _cancelled,
)


def _components(indices: Indices, monomial: Monomial) -> list[tuple[Indices, Monomial]]:
    if len(indices) == 1:
        return [(indices, monomial)]
    groups: list[frozenset[Atom]] = []
    for atom, _ in monomial:
        own = atom.indices.intersection(indices)
        linked = [group for group in groups if not group.isdisjoint(own)]
        groups = [group for group in groups if group not in linked] + [own.union(*linked)]
    return [
        (tuple(sorted(group)), tuple(p for p in monomial if not group.isdisjoint(p[0].indices)))
        for group in groups
    ]


def over(place: Poly, body: Poly) -> Poly:
    """The sum over one of the `places` of a size."""
    return summation([atom for atom in place.atoms if atom.kind is Kind.INDEX], body)


BUILDERS[Kind.SUM] = lambda indices, _, body: summation(indices, body)
