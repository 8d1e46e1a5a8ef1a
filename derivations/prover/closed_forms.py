"""Closed forms of geometric and binomial sums, with a power of the index beside the terms."""

from math import comb, factorial

from flint import fmpq

from derivations.prover.algebra.exponentials import general_power
from derivations.prover.algebra.functions import reciprocal_gamma
from derivations.prover.algebra.indices import is_integral
from derivations.prover.algebra.mapping import substitute, with_atoms
from derivations.prover.algebra.polynomials import ONE, Atom, Kind, Poly, add, constant, term
from derivations.prover.algebra.quotients import cancelled, divide, power
from derivations.prover.algebra.ranges import MAX_END_TERMS
from derivations.prover.knowledge import Knowledge

MAX_DEGREE = 4


def with_closed_forms(goal: Poly, known: Knowledge) -> Poly:
    if goal.uses.isdisjoint((Kind.RGAMMA, Kind.EXP, Kind.PARITY)):
        return goal
    return with_atoms(goal, {Kind.SUM}, lambda atom: _closed_form(atom, known))


def _closed_form(atom: Atom, known: Knowledge) -> Poly | None:
    if atom.kind is not Kind.SUM or len(atom.bound) != 1 or Kind.SAMPLES in atom.uses:
        return None
    (index,), ((monomial, _),) = atom.bound, atom.args[0].terms.items()
    gammas = [a.args[0] for a, e in monomial if a.kind is Kind.RGAMMA and e == 1]
    growth = tuple(pair for pair in monomial if _is_geometric(pair[0], index))
    degree = int(dict(monomial).get(index, 0))
    if len(monomial) != len(gammas) + len(growth) + bool(degree) or not 0 <= degree <= MAX_DEGREE:
        return None
    ratio = known.settle(substitute(term(growth), {index: ONE}))
    if len(gammas) == 2:
        return _binomial(index, atom.args[0], gammas, ratio, degree)
    if gammas or not known.is_nonzero(ONE - ratio):
        return None
    (size,) = index.args
    return _geometric(size, ratio, substitute(term(growth), {index: size + 1}), degree)


def _geometric(size: Poly, ratio: Poly, beyond: Poly, degree: int) -> Poly:
    """(1 − r) Σ i^p r^i = 0^p r + Σ (i^p − (i − 1)^p) r^i − n^p r^(n+1), for i from 1 to n ≥ 0."""
    lower = add(
        _geometric(size, ratio, beyond, k).scaled(comb(degree, k) * (-1) ** (degree - k + 1))
        for k in range(degree)
    )
    return divide((lower if degree else ratio) - power(size, degree) * beyond, ONE - ratio)


def _binomial(index: Atom, body: Poly, gammas: list[Poly], ratio: Poly, degree: int) -> Poly | None:
    """Σ k(k−1)⋯(k−j+1) r^k/(k! (m−k)!) over all integers k is r^j (1 + r)^(m−j)/(m−j)!."""
    up, down = sorted(gammas, key=lambda arg: -arg.coefficient(index))
    shift, m = up - index.poly - 1, up + down - 2  # k is the index plus the shift.
    beyond, total = m - shift - index.args[0], cancelled(ratio + 1)
    if not all(p.value is not None and is_integral(p) for p in (shift, beyond)):
        return None
    before, after = int(shift.offset) + 1, int(beyond.offset)
    if max(before, after) > MAX_END_TERMS or (degree and not total):
        return None
    whole = add(
        (power(ratio, j - before + 1) * general_power(total, m - j, signed=True)).scaled(weight)
        * reciprocal_gamma(m - j + 1)
        for j, weight in enumerate(_in_falling_powers(degree, 1 - before))
    )
    ends = [constant(-k) for k in range(before)] + [index.args[0] + k + 1 for k in range(after)]
    return whole - add(substitute(body, {index: end}) for end in ends)


def _is_geometric(atom: Atom, index: Atom) -> bool:
    """Whether the atom is r^index, for an r that does not depend on the index."""
    if atom.kind not in (Kind.EXP, Kind.PARITY):
        return False
    *bases, exponent = atom.args
    others = [part.poly for part in exponent.atoms if part != index]
    return all((index, 1) in monomial for monomial in exponent.terms) and not any(
        index in poly.indices for poly in (*bases, *others)
    )


def _in_falling_powers(degree: int, offset: int) -> list[fmpq]:
    """The weights of k(k−1)⋯(k−j+1) in (k + offset)^degree, by Newton's forward differences."""
    return [
        fmpq(
            sum((-1) ** (j - k) * comb(j, k) * (k + offset) ** degree for k in range(j + 1)),
            factorial(j),
        )
        for j in range(degree + 1)
    ]
