"""Bringing the range of a sum or a product to 1 … n, at the price of a few end terms."""

from collections.abc import Iterator, Set
from typing import NamedTuple

from derivations.prover.algebra.hazards import hazards
from derivations.prover.algebra.indices import at_least, fresh_index, is_integral
from derivations.prover.algebra.mapping import substitute
from derivations.prover.algebra.piecewise import solved_for
from derivations.prover.algebra.polynomials import ZERO, Atom, Kind, Poly, constant, within
from derivations.prover.algebra.signs import evidently_nonzero
from derivations.prover.algebra.workspace import Undefined, require, workspace

MAX_WRITTEN_OUT = 200
MAX_END_TERMS = 16
_UNANCHORED = (Kind.SIGN, Kind.ZERO, Kind.EXP, Kind.PARITY, Kind.POWER, Kind.DIGIT)


class Piece(NamedTuple):
    """The body at one place, or over the range of `running`. With `sign` −1 it is taken away."""

    sign: int
    running: Atom | None
    body: Poly


def written_out(size: Poly) -> list[Poly] | None:
    """The places 1 … size, if a range of that size is spelled out term by term."""
    value = size.value
    if value is None or value > MAX_WRITTEN_OUT or size in workspace().whole:
        return None
    return [constant(place) for place in range(1, int(value) + 1)]


def places(size: Poly) -> list[Poly]:
    """Forms that between them run through 1 … size once, block by block."""
    found, start = [], ZERO
    for part in workspace().partitions.get(size, (size,)):
        found += [start + place for place in written_out(part) or [fresh_index(part).poly]]
        start += part
    return found


def pieces(index: Atom, body: Poly, others: Set[Atom], divides: bool) -> list[Piece] | None:
    """The same sum in standard ranges, or None if it should stay as it is.

    With F(t) the sum up to t, that from a to b is F(b) − F(a − 1) provided that b ≥ a − 1, which
    holds as no range is negative. Terms outside the range must exist, and not be 0 if a product
    `divides` by them.
    """
    (size,) = index.args
    if (spelled := written_out(size)) is not None:
        return [Piece(1, None, substitute(body, {index: place})) for place in spelled]
    if size in workspace().whole:
        return None
    direction, shift = _anchor(index, body, others)
    found = _shifted(index, body, direction, shift, divides)
    if found is None and direction == 1 and shift.value is None:
        return _shifted(index, body, 1, constant(shift.offset), divides)
    return found


def _shifted(
    index: Atom, body: Poly, direction: int, shift: Poly, divides: bool
) -> list[Piece] | None:
    """The pieces over the new index, which is `direction` times the old one plus `shift`."""
    (size,) = index.args
    low, high = (shift, shift + size) if direction == 1 else (shift - size - 1, shift - 1)
    if direction == 1 and not low and (not high.offset or high.value is not None):
        return None
    try:
        spans = [(sign * s, at) for sign, end in ((1, high), (-1, low)) for s, at in _prefix(end)]
        values = [{index: (at - shift).scaled(direction)} for _, at in spans]
        risks = [*hazards(body), *[body] * divides] if any(s < 0 for s, _ in spans) else []
        risks = [risk for risk in risks if index in risk.indices or not risk]
        if not may_assume([substitute(risk, value) for risk in risks for value in values]):
            return None
        return [
            Piece(sign, _own_index(at, low, high), substitute(body, value))
            for (sign, at), value in zip(spans, values, strict=True)
        ]
    except Undefined:
        return None


def _own_index(at: Poly, low: Poly, high: Poly) -> Atom | None:
    atom = at.atom
    fresh = atom and atom.kind is Kind.INDEX and atom not in low.indices | high.indices
    return atom if fresh else None


def _prefix(end: Poly) -> Iterator[tuple[int, Poly]]:
    """F(n + c) as F(n) and c terms more or less. A fresh index stands for its whole range."""
    extra = int(end.offset) if abs(end.offset) <= MAX_END_TERMS else 0
    main = end - extra
    if not at_least(main, 0):
        raise Undefined
    if main:
        yield 1, fresh_index(main).poly
    yield from ((1, main + k) for k in range(1, extra + 1))
    yield from ((-1, main - k) for k in range(-extra))


def may_assume(risks: list[Poly]) -> bool:
    """Whether the forms are not zero, if need be as conditions of the proof."""
    risks = [risk for risk in risks if not evidently_nonzero(risk)]
    if any(Kind.ENTRY not in risk.uses or (is_integral(risk) and risk.indices) for risk in risks):
        return False
    space = workspace()
    if risks and not space.may_extend:
        space.wished_to_extend = True
        return False
    for risk in risks:
        require(risk)
    return True


def _anchor(index: Atom, body: Poly, others: Set[Atom]) -> tuple[int, Poly]:
    """The ±1 and the shift for which ±index + shift should become the new index: that of the
    first symbol in alphabetical order, at its lowest place."""
    found = []
    for atom in within(body, closed=(Kind.SIGN, Kind.ZERO, Kind.INDEX, Kind.DIGIT)):
        if index not in atom.indices or atom.kind in _UNANCHORED:
            continue
        name = atom.label.symbol.name if atom.kind is Kind.ENTRY else f"\uffff{atom.kind:02}"
        for position, arg in enumerate(atom.args):
            if arg == index.poly:
                found.append((False, (name, position), False, False, 0, 1, ZERO))
            elif (value := solved_for(index, arg)) is not None and value.indices <= body.indices:
                direction = int(arg.coefficient(index))
                shift = value.scaled(-direction)
                if others.isdisjoint(shift.indices):
                    sliding = direction == 1 and bool(shift.indices)
                    order = (
                        sliding,
                        (name, position),
                        shift.value is None,
                        direction < 0,
                        shift.offset,
                    )
                    found.append((*order, direction, shift))
    if any(exponent < 0 and atom == index for m in body.terms for atom, exponent in m):
        found.append((False, (f"\uffff{Kind.GROUP:02}", 0), False, False, 0, 1, ZERO))
    return min(found)[-2:] if found else (1, ZERO)
