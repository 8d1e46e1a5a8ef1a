"""A place in a Kronecker product as a number with mixed radix: (a − 1)p + b has digits a and b."""

from derivations.prover.algebra.indices import fresh_index, in_range
from derivations.prover.algebra.mapping import BUILDERS, substitute
from derivations.prover.algebra.polynomials import (
    ONE,
    Atom,
    Kind,
    Poly,
    constant,
    intern,
    within,
)
from derivations.prover.algebra.radix import exact_quotient, with_remainder


def digit(place: Poly, stride: Poly, size: Poly) -> Poly:
    """⌊(place − 1)/stride⌋ mod size + 1, for a stride and a size of at least 1."""
    if size == ONE:
        return ONE
    if None not in (place.value, stride.value, size.value):
        return constant(int(place.offset - 1) // int(stride.offset) % int(size.offset) + 1)
    inner = place.atom
    if inner and inner.kind is Kind.DIGIT and exact_quotient(inner.args[2], stride * size):
        return digit(inner.args[0], inner.args[1] * stride, size)
    if stride != ONE and (parts := with_remainder(place - 1, stride)):
        return digit(parts[0] + 1, ONE, size)
    if stride == ONE and in_range(place, size):
        return place
    if stride == ONE and (parts := with_remainder(place - 1, size)):
        return parts[1] + 1
    return intern(Kind.DIGIT, (place, stride, size)).poly


def as_two_digits(index: Atom, body: Poly) -> tuple[tuple[Atom, Atom], Poly] | None:
    """Two indices that between them run through `index`, and the body in terms of them."""
    if Kind.DIGIT not in body.uses or not index.args:
        return None
    for atom in sorted(within(body)):
        if atom.kind is Kind.DIGIT and index in atom.args[0].indices:
            _, stride, size = atom.args
            for inner in (stride, size, stride * size):
                outer = exact_quotient(index.args[0], inner)
                if outer and ONE not in (inner, outer):
                    high, low = fresh_index(outer), fresh_index(inner)
                    place = (high.poly - 1) * inner + low.poly
                    return (high, low), substitute(body, {index: place})
    return None


BUILDERS[Kind.DIGIT] = lambda _, place, stride, size: digit(place, stride, size)
