"""Signs and indicators. Absolute values, extrema, deltas and cases are all written with them."""

from collections.abc import Iterator

from flint import fmpq

from derivations.prover.algebra.hazards import is_total
from derivations.prover.algebra.indices import in_range, is_integral
from derivations.prover.algebra.mapping import BUILDERS, substitute
from derivations.prover.algebra.polynomials import (
    ONE,
    REDUCERS,
    ZERO,
    Atom,
    Exponent,
    Kind,
    Monomial,
    Poly,
    add,
    constant,
    intern,
    linear,
    merged,
    multiply,
    raised,
    term,
    within,
    without,
)
from derivations.prover.algebra.quotients import base, content, factor, power
from derivations.prover.algebra.radix import vanishing_parts
from derivations.prover.algebra.signs import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NULL,
    POSITIVE,
    Signs,
    evident_signs,
)
from derivations.prover.algebra.tables import remembered
from derivations.prover.algebra.workspace import Undefined

MAX_SHIFT = 6
HALF = fmpq(1, 2)


@remembered
def sign(poly: Poly) -> Poly:
    """sign(ab) = sign(a) sign(b)."""
    c, factors = factor(poly)
    signs = (power(_factor_sign(a), 2 if e % 2 == 0 else 1) for a, e in factors)
    return multiply(signs).scaled((c > 0) - (c < 0))


def _factor_sign(atom: Atom) -> Poly:
    poly = base(atom)
    if atom.kind in (Kind.SIGN, Kind.ZERO, Kind.PARITY):
        return poly
    known = sign_among(poly, evident_signs(poly))
    if known is not None:
        return known
    shift = int(poly.offset)
    if 0 < abs(shift) <= MAX_SHIFT and is_integral(poly):
        # For an integer p, sign(p + 1) = sign(p) + [p = 0] + [p + 1 = 0].
        toward = 1 if shift > 0 else -1
        return sign(poly - toward) + (delta(poly) + delta(poly - toward)).scaled(toward)
    return intern(Kind.SIGN, (poly,)).poly


def sign_among(poly: Poly, signs: Signs) -> Poly | None:
    """The sign of a form that has one of `signs`, if they spare a `SIGN` atom."""
    if signs in (NEGATIVE, NULL, POSITIVE):
        return constant((signs == POSITIVE) - (signs == NEGATIVE))
    if signs in (NONNEGATIVE, NONPOSITIVE):
        return (ONE - delta(poly)).scaled(1 if signs == NONNEGATIVE else -1)
    return None


def delta(poly: Poly) -> Poly:
    """1 where the form is zero, else 0: [ab = 0] = 1 − (1 − [a = 0])(1 − [b = 0])."""
    if poly.value is not None:
        return ZERO if poly else ONE
    return _delta(poly)


@remembered
def _delta(poly: Poly) -> Poly:
    if parts := vanishing_parts(poly):
        return delta(parts[0]) * delta(parts[1])
    c, factors = factor(poly)
    return ONE - multiply(ONE - _factor_delta(a) for a, e in factors if e > 0) if c else ONE


def _factor_delta(atom: Atom) -> Poly:
    poly = base(atom)
    if atom.kind in (Kind.SIGN, Kind.ROOT):
        return delta(atom.args[0])
    if atom.kind is Kind.ZERO:
        return ONE - poly
    signs = evident_signs(poly)
    if signs == NULL or not signs & NULL:
        return ONE if signs == NULL else ZERO
    varying = poly - constant(poly.offset)
    if is_integral(varying) and (poly.offset / content(varying)).q != 1:
        return ZERO
    return intern(Kind.ZERO, (poly,)).poly


def indicator(poly: Poly, signs: Signs) -> Poly:
    """1 where the form has one of the signs, else 0."""
    possible = evident_signs(poly)
    if not possible & ~signs or not possible & signs:
        return ONE if possible & signs else ZERO
    above, below = bool(signs & POSITIVE), bool(signs & NEGATIVE)
    mean = HALF * (above + below)
    odd = sign(poly).scaled(HALF * (above - below)) if above != below else ZERO
    return add([constant(mean), odd, delta(poly).scaled(bool(signs & NULL) - mean)])


def absolute(poly: Poly) -> Poly:
    return poly * sign(poly)


def guarded(condition: Poly, branch: Poly) -> Poly:
    """`branch` where the indicator `condition` is 1, else 0. A partial form is kept apart."""
    if condition.value is not None:
        return condition * branch

    def guard(monomial: Monomial) -> Poly:
        part = term(monomial)
        return condition * part if is_total(part) else intern(Kind.GUARD, (condition, part)).poly

    return linear(branch, guard)


def switches(poly: Poly) -> Iterator[Atom]:
    """The signs and indicators that are sure to exist: none from a guarded branch."""
    for atom in within(poly, closed=(Kind.GUARD,)):
        if atom.kind is Kind.GUARD:
            yield from switches(atom.args[0])
        elif atom.kind in (Kind.ZERO, Kind.SIGN):
            yield atom


def solved_for(index: Atom, poly: Poly) -> Poly | None:
    """The integer value of `index` at which `poly` vanishes, if it is ±index + that."""
    c = poly.coefficient(index)
    if c not in (1, -1):
        return None
    value = index.poly - poly.scaled(c)
    return value if index not in value.indices and is_integral(value) else None


def _reduced_sign(atom: Atom, exponent: Exponent, monomial: Monomial) -> Poly | None:
    """sign(p)² = 1 − [p = 0]."""
    if exponent == 1:
        return None
    return term(without(monomial, atom)) * (
        atom.poly if exponent % 2 else ONE - delta(atom.args[0])
    )


def _reduced_delta(atom: Atom, exponent: Exponent, monomial: Monomial) -> Poly | None:
    """Beside [p = 0], the other factors may be simplified with p = 0."""
    rest = without(monomial, atom)
    if exponent != 1:
        return term(rest) * atom.poly
    if not rest:
        return None
    (poly,) = atom.args
    vanishing = (Kind.SIGN, Kind.ROOT, Kind.GROUP)
    if any(other.kind in vanishing and other.args == atom.args for other, _ in rest):
        return ZERO
    moved = _moved(poly, Poly({rest: fmpq(1)}))
    if moved is not None:
        return moved * atom.poly
    leading = max(poly.terms, key=_precedence)
    powers = dict(rest)
    if all(powers.get(other, 0) >= e for other, e in leading):
        lower = term(leading) - poly.scaled(1 / poly.terms[leading])
        return term(merged(monomial, raised(leading, -1))) * lower
    return ZERO if poly.atom in powers else None


def _precedence(monomial: Monomial) -> tuple[object, ...]:
    """A monomial order in which the last index goes first, as it does in `_moved`."""
    indices = [pair for pair in reversed(monomial) if pair[0].kind is Kind.INDEX]
    return indices, sum(exponent for _, exponent in monomial), monomial[::-1]


def _moved(poly: Poly, rest: Poly) -> Poly | None:
    """[i = j] f(i) = [i = j] f(j), provided that f(j) exists even where i ≠ j."""
    index = max((atom for atom in poly.atoms if atom.kind is Kind.INDEX), default=None)
    if index is None or index not in rest.indices:
        return None
    value = solved_for(index, poly)
    if value is None or any(index in other.indices for other in rest.indices - {index}):
        return None
    inside = bool(index.args) and in_range(value, index.args[0])
    if not inside and not is_total(rest):
        return None
    try:
        moved = substitute(rest, {index: value})
    except Undefined:
        return None
    return moved if inside or is_total(moved) else None


REDUCERS[Kind.SIGN] = _reduced_sign
REDUCERS[Kind.ZERO] = _reduced_delta
BUILDERS[Kind.SIGN] = lambda _, poly: sign(poly)
BUILDERS[Kind.ZERO] = lambda _, poly: delta(poly)
BUILDERS[Kind.GUARD] = lambda _, condition, branch: guarded(condition, branch)
