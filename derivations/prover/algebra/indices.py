"""Indices, each of which carries its range, and what is known of the size of integer forms."""

from derivations.prover.algebra.polynomials import Atom, Kind, Number, Poly, intern, term
from derivations.prover.algebra.tables import remembered, spend
from derivations.prover.algebra.workspace import workspace
from derivations.terms.records import interned

UNIVERSAL = -1
_RANGED = (Kind.INDEX, Kind.DIGIT)  # the kinds that run from 1 to their last argument
_WHOLE = {*_RANGED, Kind.SIGN, Kind.ZERO, Kind.PARITY}


@interned
class Name:
    """The label of an index. `height` is that of its binder, from 1; it is 0 for a free index,
    and `UNIVERSAL` for one of a fact that holds over the whole range."""

    number: int
    height: int = 0


def fresh_index(size: Poly | None, height: int = 0) -> Atom:
    """An index from 1 to `size`, or over all integers."""
    name = Name(next(workspace().serials), height)
    return intern(Kind.INDEX, () if size is None else (size,), name)


def universals(poly: Poly) -> list[Atom]:
    return sorted(index for index in poly.indices if index.label.height == UNIVERSAL)


def samples() -> Poly:
    return intern(Kind.SAMPLES).poly


def is_integer_atom(atom: Atom) -> bool:
    if atom.kind in _WHOLE:
        return True
    match atom.kind:
        case Kind.ENTRY:
            return bool(atom.label.integer)
        case Kind.SUM | Kind.PRODUCT:
            return is_integral(atom.args[0]) and Kind.SAMPLES not in atom.uses
        case Kind.FUNCTION:
            return bool(atom.label == "floor")
    return False


def is_integral(poly: Poly) -> bool:
    """Whether every term is an integer by its form."""
    for monomial, c in poly.terms.items():
        for atom, exponent in monomial:
            if exponent <= 0 or not is_integer_atom(atom):
                return False
        if c.q != 1:
            return False
    return True


def bound_below(poly: Poly) -> None:
    """Record that an integer form without indices is at least 0."""
    space = workspace()
    if poly not in space.bounds and not at_least(poly, 0):
        space.bounds.append(poly)
        space.memory.clear()


def at_least(poly: Poly, bound: int) -> bool:
    lowest = least(poly)
    return lowest is not None and lowest >= bound


def in_range(value: Poly, size: Poly) -> bool:
    index = value.atom
    if index is not None and index.kind in _RANGED and index.args[-1:] == (size,):
        return True
    return at_least(value, 1) and at_least(size - value, 0)


def least(poly: Poly) -> Number | None:
    """A lower bound, from the ranges of indices and the recorded bounds."""
    value = poly.value
    return _least(poly, 4) if value is None else value


def _is_size(atom: Atom) -> bool:
    return atom.kind is Kind.ENTRY and atom.label.integer and atom.label.symbol in workspace().sizes


@remembered
def _least(poly: Poly, depth: int) -> Number | None:
    """Subtract multiples of forms that are at least 0 until a constant is left."""
    if poly.value is not None:
        return poly.value
    spend(10)
    monomial = max(poly.terms, key=lambda m: (any(a.kind in _RANGED for a, _ in m), m))
    c = poly.terms[monomial]
    atom, exponent = monomial[0]
    if len(monomial) > 1 or exponent != 1:
        if c > 0 and all(e > 0 and at_least(a.poly, 1) for a, e in monomial):
            return _least(poly - term(monomial, c) + atom.poly.scaled(c), depth)
        return None
    if atom.kind in _RANGED:
        known = [gap for size in atom.args[-1:] for gap in (atom.poly - 1, size - atom.poly)]
    elif atom.kind is Kind.SAMPLES or (atom.args and _is_size(atom)):
        known = [atom.poly - 1]
    else:
        known, depth = workspace().bounds if depth else [], depth - 1
    found = [
        _least(poly - bound.scaled(c / own), depth)
        for bound in known
        if (own := bound.coefficient(atom)) * c > 0
    ]
    return max((bound for bound in found if bound is not None), default=None)
