"""Rules for sums and expectations: write the whole form as one sum, and look at its term.

Cauchy–Schwarz is ½ Σ_ij (x_i y_j − x_j y_i)² ≥ 0, and a variance or a Gram form is found likewise.
"""

from collections.abc import Iterator
from itertools import combinations, combinations_with_replacement, islice, product

from derivations.prover.algebra.indices import at_least, fresh_index, in_range, samples
from derivations.prover.algebra.mapping import general_term, opened, substitute
from derivations.prover.algebra.piecewise import HALF
from derivations.prover.algebra.polynomials import (
    ONE,
    ZERO,
    Atom,
    Kind,
    Monomial,
    Poly,
    add,
    coefficients,
    constant,
    multiply,
    within,
)
from derivations.prover.algebra.quotients import divide
from derivations.prover.algebra.signs import NEGATIVE, NONNEGATIVE, NULL
from derivations.prover.algebra.sums import flattened, is_rectangular, summation
from derivations.prover.facts import Fact
from derivations.prover.inequalities.analytic import tangents
from derivations.prover.inequalities.goals import Goal, Ways
from derivations.prover.knowledge import Knowledge

MAX_READINGS = 12
MAX_INDICES = 8


def _totals(known: Knowledge) -> Iterator[tuple[Atom, Poly]]:
    """The sums over one index that the facts equate with a number."""
    for fact in known.unguarded:
        if fact.signs == NULL and len(fact.poly.terms) == 2 and fact.poly.offset:
            atom = (fact.poly - constant(fact.poly.offset)).atoms[0]
            c = fact.poly.coefficient(atom)
            if (
                c
                and is_rectangular(atom)
                and len(atom.bound) == 1
                and Kind.SAMPLES not in atom.uses
            ):
                yield atom, constant(-fact.poly.offset / c)


def member_bounds(known: Knowledge) -> list[Fact]:
    """If terms that are not negative add up to c, none exceeds c."""
    facts = []
    for atom, total in _totals(known):
        _, (body,) = opened(atom)
        if not atom.indices and not known.signs(body) & NEGATIVE:
            facts.append(Fact(total - general_term(atom), NONNEGATIVE))
    return facts


def _units(known: Knowledge, size: Poly) -> list[tuple[Atom, Poly]]:
    """Indices and terms whose sum is 1: weights from the facts, their mean, and 1/n."""
    units = []
    for atom, total in _totals(known):
        (index,), (body,) = opened(atom)
        if index.args == (size,) and not atom.indices:
            units.append((index, divide(body, total)))
    if len(units) == 2:
        (i, first), (j, second) = units
        units.append((i, (first + substitute(second, {j: i.poly})).scaled(HALF)))
    return [*units, (fresh_index(size), divide(ONE, size))]


def _terms(monomial: Monomial, places: list[Atom], units: list[tuple[Atom, Poly]]) -> list[Poly]:
    """Terms whose sum over the `places` is the monomial: its own sums are opened, as far as it has
    any over that range."""
    indices, body = flattened(monomial)
    own = [index for index in indices if index.args == places[0].args]
    count = min(len(own), len(places))
    found = []
    for chosen in islice(combinations(own, count), MAX_READINGS):
        inner = substitute(body, {old: new.poly for old, new in zip(chosen, places, strict=False)})
        inner = summation([index for index in indices if index not in chosen], inner)
        for fillers in combinations_with_replacement(units, len(places) - count):
            pairs = zip(fillers, places[count:], strict=True)
            found.append(
                inner * multiply(substitute(unit, {i: new.poly}) for (i, unit), new in pairs)
            )
    if len(places) == 2:
        swap = {places[0]: places[1].poly, places[1]: places[0].poly}
        found = [(part + substitute(part, swap)).scaled(HALF) for part in found]
    # A square has the fewest distinct factors.
    return sorted(dict.fromkeys(found), key=lambda part: len(part.atoms))


def _summands(goal: Goal, count: int) -> Iterator[tuple[list[Atom], Poly]]:
    """Indices over one range, and a term whose sum over them is the goal."""
    poly = goal.poly
    sums = [atom for atom in poly.atoms if is_rectangular(atom)]
    for size in dict.fromkeys(index.args[0] for atom in sums for index in atom.bound):
        widths = [
            sum(
                int(e) * sum(i.args == (size,) for i in a.bound)
                for a, e in m
                if a in sums and e > 0
            )
            for m in poly.terms
        ]
        if max(widths) > MAX_INDICES or not at_least(size, 1):
            continue
        places, units = [fresh_index(size) for _ in range(count)], _units(goal.known, size)
        if max(widths) < count and len(units) == 1:
            continue
        choices = [
            [part.scaled(c) for part in _terms(m, places, units)] for m, c in poly.terms.items()
        ]
        for parts in islice(product(*choices), MAX_READINGS):
            yield places, add(parts)


def term_by_term(goal: Goal) -> Ways:
    """A sum is not negative if none of its terms is."""
    return ([goal.to(summand)] for _, summand in _summands(goal, 1))


def pair_by_pair(goal: Goal) -> Ways:
    """Nor is a double sum, if no term plus its mirror image is."""
    return ([goal.to(summand)] for _, summand in _summands(goal, 2))


def by_tangents_under_a_sum(goal: Goal) -> Ways:
    """Bound each term by a tangent, and add up again: Jensen's and Gibbs' inequalities."""
    if Kind.LOG in goal.poly.uses:
        for places, summand in _summands(goal, 1):
            for bound in tangents(goal.weak(summand)):
                yield [goal.to(summation(places, bound))]


def by_one_member(goal: Goal) -> Ways:
    """A sum of terms that are not negative is at least any one of them."""
    poly = goal.poly
    entries = [a for a in within(poly, (Kind.SUM,)) if a.kind is Kind.ENTRY]
    places = dict.fromkeys(place for atom in entries for place in atom.args)
    for atom in poly.atoms if places else ():
        parts = coefficients(poly, atom)
        if not is_rectangular(atom) or len(atom.bound) > 1 or not set(parts) <= {0, 1}:
            continue
        (index,), (body,) = opened(atom)
        for place in places if index.args != (samples(),) else ():
            if in_range(place, index.args[0]):
                bound = parts.get(0, ZERO) + parts[1] * substitute(body, {index: place})
                yield [goal.weak(body), goal.weak(parts[1]), goal.to(bound)]
