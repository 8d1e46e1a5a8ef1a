"""Induction on a size, which settles geometric and telescoping sums and recurrences."""

from collections.abc import Callable, Iterator

from derivations.prover.algebra.hazards import hazards
from derivations.prover.algebra.indices import at_least, is_integral, universals
from derivations.prover.algebra.mapping import with_value
from derivations.prover.algebra.polynomials import Atom, Kind, Poly, intern, within
from derivations.prover.algebra.signs import NULL, evidently_nonzero
from derivations.prover.algebra.workspace import workspace
from derivations.prover.facts import Fact, generalised
from derivations.prover.knowledge import Knowledge

Case = tuple[Poly, Knowledge]


def by_induction(goal: Poly, known: Knowledge, shown: Callable[[Poly, Knowledge], bool]) -> bool:
    """A condition on the way would have to hold at every size, so none is allowed."""
    required = workspace().required
    start = len(required)
    for n, cases in _inductions(goal, known):
        if all(shown(*case) for case in cases):
            return all(n.label not in p.uses or evidently_nonzero(p) for p in required[start:])
    return False


def _inductions(goal: Poly, known: Knowledge) -> Iterator[tuple[Atom, list[Case]]]:
    """For each size n that allows it, the first case and the step from n to n + 1.

    The claim is known to exist, and the facts to hold, at the given n only. So facts that mention
    n are dropped, and the goal must exist at all smaller sizes if it does at this one.
    """
    if Kind.GUARD in goal.uses:
        return
    for n in sorted(_candidates(goal, known)):
        if n.kind is not Kind.ENTRY or n.args or not n.label.integer:
            continue
        first = _first_value(n)
        if first is None or any(n.label in index.uses for index in goal.indices):
            continue
        steady = Knowledge(f for f in known.facts if n.label not in f.poly.uses | f.guard.uses)
        risks = [hazard for hazard in hazards(goal) if hazard and not steady.is_nonzero(hazard)]
        if all(_exists_below(hazard, n) for hazard in risks):
            # What is shown for an arbitrary entry may be assumed of all entries.
            tied = [*risks, *(part for fact in known.facts for part in (fact.poly, fact.guard))]
            earlier = Fact(goal, NULL)
            if all(goal.indices.isdisjoint(poly.indices) for poly in tied):
                earlier = generalised(earlier)
            step = _at(goal, n, n.poly + 1) - goal, steady.assuming(earlier)
            yield n, [(_at(goal, n, first), steady), step]


def _candidates(goal: Poly, known: Knowledge) -> set[Atom]:
    """The atoms of the goal's ranges, exponents and factorials, or all if there is a recurrence."""
    if any(fact.signs == NULL and universals(fact.poly) for fact in known.facts):
        return set(within(goal))
    counts: list[Poly] = []
    for atom in within(goal):
        if atom.kind in (Kind.SUM, Kind.PRODUCT) and not _is_plain(atom):
            counts += [index.args[0] for index in atom.bound]
        elif atom.kind in (Kind.POWER, Kind.RGAMMA):
            counts.append(atom.args[-1])
    return {atom for count in counts for atom in count.atoms}


def _is_plain(atom: Atom) -> bool:
    """A sum of products of entries has no closed form to find."""
    return (
        atom.kind is Kind.SUM
        and all(index.args[0].atom for index in atom.bound)
        and all(part.kind in (Kind.ENTRY, Kind.INVERSE) for part in atom.args[0].atoms)
    )


def _at(poly: Poly, n: Atom, value: Poly) -> Poly:
    """By way of a copy, as the value may hold n."""
    copy = intern(Kind.ENTRY, (), n.label._replace(copy=-1))
    return with_value(with_value(poly, n, copy.poly), copy, value)


def _first_value(n: Atom) -> Poly | None:
    """The greatest of the lower bounds of n, so that all bounds hold from there up to n."""
    bounds = [bound for bound in workspace().bounds if n.label in bound.uses]
    if any(n.label in (bound - n.poly.scaled(bound.coefficient(n))).uses for bound in bounds):
        return None
    lows = [n.poly - b.scaled(1 / b.coefficient(n)) for b in bounds if b.coefficient(n) > 0]
    greatest = (low for low in lows if all(at_least(low - other, 0) for other in lows))
    return next(filter(is_integral, greatest), None)


def _exists_below(hazard: Poly, n: Atom) -> bool:
    """Whether a denominator that is nonzero at n is so at smaller sizes."""
    ranges = [size for index in hazard.indices for size in index.args if n.label in size.uses]
    growing = all(size.coefficient(n) > 0 and len(size.atoms) == 1 for size in ranges)
    return (
        growing
        and n not in within(hazard, closed=(Kind.INDEX,))
        and all(n.label not in index.uses for atom in within(hazard) for index in atom.bound)
    )
