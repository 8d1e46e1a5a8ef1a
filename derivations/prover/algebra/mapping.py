"""Changing a form at any depth. Every changed atom goes through its constructor again."""

from collections.abc import Callable, Hashable, Mapping, Set
from typing import Any

from derivations.prover.algebra.indices import UNIVERSAL, fresh_index
from derivations.prover.algebra.polynomials import (
    ONE,
    ZERO,
    Atom,
    Exponent,
    Kind,
    Monomial,
    Poly,
    add,
    intern,
    multiply,
)
from derivations.prover.algebra.quotients import power
from derivations.prover.algebra.tables import spend
from derivations.prover.algebra.workspace import Undefined
from derivations.terms import Unsupported

# Each module enters the constructors of its kinds. They take the label and the arguments; those
# of binders take the opened indices first, and those of EXP and ROOT the exponent for a label.
BUILDERS: dict[Kind, Callable[..., Poly]] = {
    Kind.GROUP: lambda _, poly: poly,
    Kind.INDEX: lambda name, size: ONE if size == ONE else intern(Kind.INDEX, (size,), name).poly,
}
FRACTIONAL = (Kind.EXP, Kind.ROOT)
Change = Callable[[Poly], Poly]


def replaced(poly: Poly, image: Callable[[Atom, Exponent], Poly | None]) -> Poly:
    """The form with `image(atom, exponent)`, unless it is None, for each top-level power."""
    kept: dict[Monomial, Any] = {}
    changed = []
    for monomial, c in poly.terms.items():
        rest, images = [], []
        for pair in monomial:
            new = image(*pair)
            if new is None:
                rest.append(pair)
            else:
                images.append(new)
        if not images:
            kept[monomial] = c
            continue
        changed.append(
            multiply([Poly({tuple(rest): c}), *images]) if rest else multiply(images).scaled(c)
        )
    spend(3 + len(poly.terms))
    if not changed:
        return poly
    return add([Poly(kept), *changed]) if kept or changed[1:] else changed[0]


def _rebuilt(atom: Atom, exponent: Exponent, change: Change) -> Poly | None:
    """A power of an atom that binds nothing, over changed arguments."""
    if atom.kind is Kind.GUARD:
        args = _guard_arguments(atom, change)
    else:
        args = tuple([change(arg) for arg in atom.args])
    if args == atom.args:
        return None
    spend(10)
    if atom.kind in FRACTIONAL:
        return BUILDERS[atom.kind](exponent, *args)
    return power(BUILDERS[atom.kind](atom.label, *args), int(exponent))


def _guard_arguments(atom: Atom, change: Change) -> tuple[Poly, ...]:
    condition = change(atom.args[0])
    try:
        return condition, change(atom.args[1]) if condition else ZERO
    except Undefined:
        if condition == ONE:
            raise
        # It shows only that the condition fails, not that the point is outside the domain.
        raise Unsupported("a branch does not exist") from None


def substitute(poly: Poly, values: Mapping[Atom, Poly]) -> Poly:
    """Put forms for indices, all at once."""
    if poly.indices.isdisjoint(values):
        return poly
    index = poly.atom
    if index and index in values:
        return values[index]
    done: dict[tuple[Atom, Exponent], Poly | None] = {}

    def image(atom: Atom, exponent: Exponent) -> Poly | None:
        if atom.indices.isdisjoint(values):
            return None
        if atom in values:
            return power(values[atom], int(exponent))
        if (atom, exponent) not in done:
            if atom.bound:
                indices, args = opened(atom, values)
                new = power(BUILDERS[atom.kind](indices, atom.label, *args), int(exponent))
                done[atom, exponent] = new
            else:
                done[atom, exponent] = _rebuilt(atom, exponent, lambda p: substitute(p, values))
        return done[atom, exponent]

    return replaced(poly, image)


def opened(
    atom: Atom, values: Mapping[Atom, Poly] | None = None
) -> tuple[tuple[Atom, ...], tuple[Poly, ...]]:
    """The indices and arguments of a binder under fresh names, with `values` for free indices."""
    values = dict(values or {})
    indices = tuple(_like(index, lambda size: substitute(size, values)) for index in atom.bound)
    values.update((old, new.poly) for old, new in zip(atom.bound, indices, strict=True))
    return indices, tuple(substitute(arg, values) for arg in atom.args)


def general_term(binder: Atom) -> Poly:
    """The body of a sum or a product, for a fact that holds over its whole range."""
    names = {index: fresh_index(index.args[0], UNIVERSAL).poly for index in binder.bound}
    return substitute(binder.args[0], names)


def _like(index: Atom, change: Change) -> Atom:
    return fresh_index(change(index.args[0]))


def everywhere(poly: Poly, about: Set[Hashable], change: Change) -> Poly:
    """Apply `change` at every depth, innermost first, wherever one of the kinds or variables
    `about` occurs. It must keep the value for all values of the free indices that it meets."""
    return _Everywhere(about, change).visit(poly)


class _Everywhere:
    def __init__(self, about: Set[Hashable], change: Change) -> None:
        self.about, self.change = about, change
        self.done: dict[tuple[Atom, Exponent], Poly | None] = {}

    def visit(self, poly: Poly) -> Poly:
        return poly if self.about.isdisjoint(poly.uses) else self.change(replaced(poly, self.image))

    def image(self, atom: Atom, exponent: Exponent) -> Poly | None:
        if not atom.args or self.about.isdisjoint(atom.uses):
            return None
        if (atom, exponent) not in self.done:
            rebuild = _rebound if atom.bound else _rebuilt
            self.done[atom, exponent] = rebuild(atom, exponent, self.visit)
        return self.done[atom, exponent]


def _rebound(atom: Atom, exponent: Exponent, change: Change) -> Poly | None:
    indices = tuple(_like(index, change) for index in atom.bound)
    names = {old: new.poly for old, new in zip(atom.bound, indices, strict=True)}
    before = [substitute(arg, names) for arg in atom.args]
    after = [change(arg) for arg in before]
    if after == before and [i.args for i in indices] == [i.args for i in atom.bound]:
        return None
    return power(BUILDERS[atom.kind](indices, atom.label, *after), int(exponent))


def with_atoms(poly: Poly, about: Set[Hashable], value: Callable[[Atom], Poly | None]) -> Poly:
    """Put `value(atom)`, unless that is None, for atoms at every depth. Unless the values equal
    their atoms, they must not hold atoms that would be replaced in turn."""

    def image(atom: Atom, exponent: Exponent) -> Poly | None:
        new = None if about.isdisjoint(atom.uses) else value(atom)
        if new is None or exponent.denominator == 1:
            return new if new is None else power(new, int(exponent))
        return BUILDERS[Kind.ROOT](exponent, new)

    return everywhere(poly, about, lambda inner: replaced(inner, image))


def with_value(poly: Poly, atom: Atom, value: Poly) -> Poly:
    """Put a value, which must not hold the atom, for one atom at every depth."""
    about = atom.label if atom.kind is Kind.ENTRY else atom.kind
    return with_atoms(poly, {about}, {atom: value}.get)
