"""Where a form fails to exist. Moving it to other values of an index must take account of that."""

from collections.abc import Iterator

from derivations.prover.algebra.mapping import BUILDERS, opened
from derivations.prover.algebra.polynomials import ZERO, Atom, Kind, Poly
from derivations.prover.algebra.quotients import base
from derivations.prover.algebra.signs import evidently_nonzero
from derivations.prover.algebra.tables import remembered


def hazards(poly: Poly) -> Iterator[Poly]:
    """Forms such that `poly` exists wherever none of them is zero, at any value of its indices."""
    for monomial in poly.terms:
        for atom, exponent in monomial:
            if exponent < 0 and atom.kind is not Kind.EXP:
                yield base(atom)
            if atom.args and atom.kind is not Kind.INDEX:
                yield from _inner_hazards(atom)


@remembered
def _inner_hazards(atom: Atom) -> list[Poly]:
    risky = [hazard for arg in atom.args for hazard in hazards(arg)]
    if atom.bound and risky:
        risky = [hazard for arg in opened(atom)[1] for hazard in hazards(arg)]
    if any(a.kind is Kind.INDEX for i in atom.bound for size in i.args for a in size.atoms):
        risky.append(ZERO)  # The range itself may become negative.
    if atom.kind in (Kind.LOG, Kind.PARITY):
        risky.append(atom.args[0])
    if atom.kind is Kind.FUNCTION and atom.label == "digamma":
        risky.append(BUILDERS[Kind.RGAMMA](None, atom.args[0]))  # It has the poles of Γ.
    if atom.kind is Kind.INVERSE:
        risky.append(BUILDERS[Kind.DET](None, atom.args[0]))
    return risky


def is_total(poly: Poly) -> bool:
    return all(map(evidently_nonzero, hazards(poly)))
