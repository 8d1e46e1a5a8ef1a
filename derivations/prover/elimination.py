"""Using an equation by solving it for one unknown, which then vanishes from goal and facts."""

from collections import Counter
from collections.abc import Iterator

from derivations.prover.algebra.exponentials import exp, log
from derivations.prover.algebra.functions import entry
from derivations.prover.algebra.indices import is_integral, universals
from derivations.prover.algebra.mapping import Change, general_term, opened, substitute, with_atoms
from derivations.prover.algebra.piecewise import HALF, delta, solved_for
from derivations.prover.algebra.polynomials import (
    ZERO,
    Atom,
    Kind,
    Poly,
    Variable,
    coefficients,
    multiply,
    term,
    within,
)
from derivations.prover.algebra.quotients import base, cancelled, divide, factor
from derivations.prover.algebra.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NULL, termwise
from derivations.prover.algebra.sums import is_rectangular
from derivations.prover.algebra.workspace import Undefined
from derivations.prover.facts import Fact, admits, changed
from derivations.prover.knowledge import Knowledge, variables

MAX_DERIVED = 24


def zero_factors(poly: Poly, known: Knowledge) -> list[Poly]:
    """The irreducible forms of which one is zero, if `poly` is."""
    c, factors = factor(known.settle(poly))
    if not c:
        return [ZERO]
    found: list[Poly] = []
    for atom, exponent in factors:
        if exponent > 0 and not known.is_nonzero(base(atom)):
            inside = atom.kind in (Kind.ROOT, Kind.SIGN)
            found += zero_factors(atom.args[0], known) if inside else [base(atom)]
    return list(dict.fromkeys(found))


def equations(goal: Poly, known: Knowledge) -> dict[Fact, Poly]:
    """The equations that are linked to the goal by shared symbols, each in its simplest form."""
    waiting = [fact for fact in known.unguarded if fact.signs == NULL]
    others = known.without_equations()
    reached, found = set(goal.uses) - {Kind.ENTRY, Kind.SUM}, {}
    while linked := [fact for fact in waiting if not reached.isdisjoint(fact.poly.uses)]:
        for fact in linked:
            waiting.remove(fact)
            reached |= variables(fact.poly)
            poly = multiply(zero_factors(fact.poly, others))
            if poly and fact.keeps(poly):
                found[fact] = poly
    return found


def eliminated(goal: Poly, known: Knowledge) -> tuple[Poly, Knowledge]:
    """Solve for symbols as long as possible. Raises `Undefined` if no point is left."""
    derived: set[Poly] = set()
    while goal:
        found = equations(goal, known)
        if any(poly.value is not None for poly in found.values()):
            raise Undefined
        solutions = ((fact, _solution(poly, known)) for fact, poly in found.items())
        used, change = next(((fact, change) for fact, change in solutions if change), (None, None))
        if change:
            known = Knowledge(changed((f for f in known.facts if f != used), change))
            goal = known.settle(change(goal))
        elif new := [
            consequence
            for fact, poly in found.items()
            if poly not in derived
            for consequence in _undone(poly, known)
            if fact.keeps(consequence)
        ]:
            derived.update(found.values(), (multiply(zero_factors(p, known)) for p in new))
            known = known.assuming(*(Fact(poly, NULL) for poly in new))
            if len(derived) > MAX_DERIVED:
                break
        else:
            break
    return goal, known


def _undone(poly: Poly, known: Knowledge) -> Iterator[Poly]:
    """What follows by taking exponentials, logarithms or squares of both sides, or because terms
    of one sign add up to zero."""
    kinds = {atom.kind for atom in poly.atoms}
    signs = termwise(poly, lambda atom: known.signs(atom.poly))
    if len(poly.terms) > 1 and signs in (NONNEGATIVE, NONPOSITIVE):
        yield from map(term, poly.terms)
    elif poly.atom and poly.atom.kind is Kind.SUM and is_rectangular(poly.atom):
        _, (body,) = opened(poly.atom)
        if not known.signs(body) & NEGATIVE:
            yield general_term(poly.atom)
    if Kind.LOG in kinds:
        yield exp(poly) - 1
    for kind in (Kind.EXP, Kind.ROOT, Kind.SIGN, Kind.SIN):
        if kind in kinds:
            left, right = sides(poly, kind)
            if kind is not Kind.EXP:
                yield left * left - right * right
            elif len(left.terms) == 1 and right and known.is_nonzero(left):
                yield log(left) - log(right)


def sides(poly: Poly, kind: Kind) -> tuple[Poly, Poly]:
    """The equation poly = 0 with its last atom of a kind on the left only."""
    atom = max(atom for atom in poly.atoms if atom.kind is kind)
    left = Poly({m: c for m, c in poly.terms.items() if atom in dict(m)})
    return left, left - poly


def isolated(poly: Poly, atom: Atom, known: Knowledge) -> Poly | None:
    """The value of an atom in which the equation is linear, with a coefficient that is not 0."""
    parts = coefficients(poly, atom)
    if set(parts) - {0} != {1} or any(atom in within(part) for part in parts.values()):
        return None
    rest, coefficient = parts.get(0, ZERO), parts[1]
    return cancelled(divide(-rest, coefficient)) if known.is_nonzero(coefficient) else None


def _solution(poly: Poly, known: Knowledge) -> Change | None:
    indices = universals(poly)
    for atom in reversed(poly.atoms) if not indices else ():
        if atom.kind is Kind.INDEX and (place := solved_for(atom, poly)) is not None:
            return lambda other: substitute(other, {atom: place})
    kept = set() if indices else _recurring(known)
    entries = [
        a
        for a in poly.atoms
        if a.kind is Kind.ENTRY and a.label not in kept and _is_general(a, indices)
    ]
    for atom in sorted(entries, key=lambda atom: (atom.label.integer, -len(atom.args), atom)):
        value = _structured(poly, atom, indices)
        if value is None:
            value = isolated(poly, atom, known)
            if value is not None and atom.label in value.uses and (indices or atom.args == ()):
                continue
        if value is not None and (not atom.label.integer or _fits_integer(atom, value)):
            return _replacement(atom, indices, value)
    return None


def _recurring(known: Knowledge) -> set[Variable]:
    """The symbols of recurrences. Were x_t replaced, the recurrence could not reach its value."""
    laws = (fact.poly for fact in known.facts if fact.signs == NULL and universals(fact.poly))
    counts = (Counter(a.label for a in law.atoms if a.kind is Kind.ENTRY) for law in laws)
    return {label for count in counts for label, times in count.items() if times > 1}


def _fits_integer(atom: Atom, value: Poly) -> bool:
    """A size or an index must stay an integer by its form."""
    return is_integral(value) and Kind.SUM not in value.uses


def _is_general(atom: Atom, indices: list[Atom]) -> bool:
    """Whether each index of the fact stands alone in one place of the entry."""
    places = [arg.atom for arg in atom.args if not arg.indices.isdisjoint(indices)]
    return None not in places and sorted(places) == indices  # type: ignore[type-var]


def _structured(poly: Poly, atom: Atom, indices: list[Atom]) -> Poly | None:
    """A symmetric, skew or diagonal matrix in terms of one that is free to be anything."""
    variable: Variable = atom.label
    row = len(atom.args) - variable.random - 2
    if row < 0 or not all(arg.atom in indices for arg in atom.args[row : row + 2]):
        return None
    i, j = atom.args[row : row + 2]

    def at(label: Variable, first: Poly, second: Poly) -> Poly:
        return entry(label, *atom.args[:row], first, second, *atom.args[row + 2 :])

    copy = variable.copied()
    mirror, on = at(variable, j, i), delta(i - j)
    square = i.atoms[0].args == j.atoms[0].args
    options = [
        (atom.poly - mirror, at(variable._replace(symmetric=True), i, j)),
        (atom.poly + mirror, (at(copy, i, j) - at(copy, j, i)).scaled(HALF)),
        (atom.poly - on * at(variable, i, i), on * at(copy, i, i)),
    ]
    return next((value for form, value in options if square and poly in (form, -form)), None)


def _replacement(atom: Atom, indices: list[Atom], value: Poly) -> Change:
    def image(other: Atom) -> Poly | None:
        if other.head != atom.head:
            return None
        values = {}
        for wanted, found in zip(atom.args, other.args, strict=True):
            if wanted.atom in indices:
                values[wanted.atoms[0]] = found
            elif wanted != found:
                return None
        return substitute(value, values) if all(admits(i, values) for i in indices) else None

    return lambda poly: with_atoms(poly, {atom.label}, image)
