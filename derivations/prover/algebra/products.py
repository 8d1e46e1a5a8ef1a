"""Finite products, split into those of irreducible factors."""

from derivations.prover.algebra.binders import bind
from derivations.prover.algebra.exponentials import exp, general_power, parity, root
from derivations.prover.algebra.functions import reciprocal_gamma
from derivations.prover.algebra.mapping import BUILDERS, opened
from derivations.prover.algebra.piecewise import delta, sign
from derivations.prover.algebra.polynomials import (
    Atom,
    Exponent,
    Kind,
    Poly,
    constant,
    intern,
    multiply,
    parted,
    rational,
    term,
)
from derivations.prover.algebra.quotients import base, content, divide, factor, power
from derivations.prover.algebra.ranges import pieces, written_out
from derivations.prover.algebra.signs import POSITIVE, evident_signs
from derivations.prover.algebra.sums import summation
from derivations.prover.algebra.tables import spend


def product(index: Atom, body: Poly) -> Poly:
    """Π ab = Π a Π b, over a range as for `summation`."""
    (size,) = index.args
    if written_out(size) is not None:
        return multiply(piece.body for piece in pieces(index, body, set(), True) or ())
    spend(30)
    c, factors = factor(body)
    if not c:
        return delta(size)
    varying, steady = parted(factors, index)
    scale = general_power(term(steady, c), size, signed=True)
    return multiply([scale, *(_of_factor(index, *pair) for pair in varying)])


def _of_factor(index: Atom, atom: Atom, exponent: Exponent) -> Poly:
    match atom.kind:
        case Kind.EXP:
            return exp(summation([index], atom.args[0]).scaled(rational(exponent)))
        case Kind.ROOT:
            return root(product(index, atom.args[0]), exponent)
        case Kind.SIGN:
            return power(sign(product(index, atom.args[0])), int(exponent))
        case Kind.PARITY if index not in atom.args[0].indices and index not in atom.args[1].atoms:
            return parity(atom.args[0], summation([index], atom.args[1]))
    return power(_irreducible(index, base(atom)), int(exponent))


def _irreducible(index: Atom, body: Poly) -> Poly:
    (size,) = index.args
    slope = body.coefficient(index)
    start = body - index.poly.scaled(slope)
    if slope and index not in start.indices:
        # Π (i + a) = Γ(n + a + 1)/Γ(a + 1), where every factor is positive.
        rate = abs(slope)
        lowest = (start + (size if slope < 0 else constant(1)).scaled(slope)).scaled(1 / rate)
        for turn in (1, -1):
            first = lowest if turn == 1 else -lowest - size + 1
            if evident_signs(first) == POSITIVE:
                ratio = divide(reciprocal_gamma(first), reciprocal_gamma(first + size))
                return general_power(constant(rate * turn), size, signed=True) * ratio
    parts = pieces(index, body, set(), divides=True)
    if parts is None:
        return _closed(index, body)
    return multiply(power(_closed(own, part) if own else part, s) for s, own, part in parts)


def _closed(index: Atom, body: Poly) -> Poly:
    inner = body.atom
    if inner and inner.kind is Kind.PRODUCT and not inner.bound[0].args[0].indices:
        # Two products commute; the one with the lesser range goes outside.
        (other,), (core,) = opened(inner)
        if other.args < index.args:
            return product(other, product(index, core))
    bound, renamed = bind([index], body)
    if not renamed:
        return delta(index.args[0])
    c = content(renamed)
    atom = intern(Kind.PRODUCT, (renamed.scaled(1 / c),), None, bound)
    return general_power(constant(c), index.args[0], signed=True) * atom.poly


BUILDERS[Kind.PRODUCT] = lambda indices, _, body: product(indices[0], body)
