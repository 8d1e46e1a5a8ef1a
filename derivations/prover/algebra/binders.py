"""Canonical names for bound indices, so that equal sums are the same atom.

A poor choice of names can only lose a proof: any renaming keeps the value.
"""

from collections.abc import Iterator, Sequence

from derivations.prover.algebra.indices import Name
from derivations.prover.algebra.mapping import substitute
from derivations.prover.algebra.polynomials import (
    ZERO,
    Atom,
    Kind,
    Monomial,
    Poly,
    intern,
    linear,
    term,
)
from derivations.prover.algebra.tables import spend

Colours = dict[Atom, int]


def bind(indices: Sequence[Atom], body: Poly) -> tuple[tuple[Atom, ...], Poly]:
    """Rename the indices, in order, to names that no binder inside the body uses."""
    height = 1 + max(body.height, *(index.height for index in indices))
    while any(index.label.height == height for index in body.indices):
        height += 1
    bound = tuple(
        intern(Kind.INDEX, index.args, Name(number, height)) for number, index in enumerate(indices)
    )
    return bound, substitute(body, {old: new.poly for old, new in zip(indices, bound, strict=True)})


def closed_sum(indices: Sequence[Atom], monomial: Monomial) -> Poly:
    """The atom of a connected sum. One that a renaming turns into its negative is zero."""
    body = term(monomial)
    orders = [indices] if len(indices) == 1 else _orders(monomial, _by_range(indices))
    candidates = [bind(order, body) for order in orders]
    bound, least = min(candidates, key=lambda candidate: candidate[1])
    if len(candidates) > 1 and (bound, -least) in candidates:
        return ZERO
    return linear(least, lambda part: intern(Kind.SUM, (term(part),), None, bound).poly)


def _by_range(indices: Sequence[Atom]) -> Colours:
    return {index: hash(index.args) for index in indices}


def _orders(monomial: Monomial, colours: Colours) -> Iterator[list[Atom]]:
    """Tell indices apart by their surroundings, and try each way to break the ties."""
    while (classes := len(set(colours.values()))) < len(colours):
        colours = {index: _refined(index, monomial, colours) for index in colours}
        if len(set(colours.values())) <= classes:
            break
    values = list(colours.values())
    tied = min((colour for colour in values if values.count(colour) > 1), default=None)
    if tied is None:
        yield sorted(colours, key=colours.__getitem__)
    for index, colour in colours.items():
        if colour == tied:
            yield from _orders(monomial, {**colours, index: hash((colour, 1))})


def _refined(index: Atom, monomial: Monomial, colours: Colours) -> int:
    spend(10 + len(monomial))
    marked = {**colours, index: 0}
    around = [hash((_colour(a, marked), e)) for a, e in monomial if index in a.indices]
    return hash((colours[index], sum(around)))


def _colour(atom: Atom, colours: Colours) -> int:
    """A number that renaming does not change. It ignores coefficients, whose signs it may."""
    if atom.kind is Kind.INDEX:
        return colours.get(atom, 1 if atom.label.height else int(atom))
    if not atom.indices:
        return int(atom)
    args = [
        sum([hash((sum([hash((_colour(a, colours), e)) for a, e in m]), 0)) for m in arg.terms])
        for arg in atom.args
    ]
    unordered = atom.kind is Kind.CALL or getattr(atom.label, "symmetric", False)
    return hash((atom.head, *(sorted(args) if unordered else args)))
