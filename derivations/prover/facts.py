"""A hypothesis in normal form, and its instances."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice, product
from typing import NamedTuple

from derivations.prover.algebra.indices import (
    UNIVERSAL,
    at_least,
    fresh_index,
    in_range,
    is_integral,
)
from derivations.prover.algebra.mapping import substitute
from derivations.prover.algebra.piecewise import solved_for
from derivations.prover.algebra.polynomials import ONE, Atom, Kind, Poly, within
from derivations.prover.algebra.signs import Signs
from derivations.prover.algebra.tables import remembered, spend
from derivations.prover.algebra.workspace import Undefined
from derivations.terms import Unsupported

MAX_INSTANCES = 16
Assignment = dict[Atom, Poly]


class Fact(NamedTuple):
    """Where the indicator `guard` is 1, `poly` exists and has one of the `signs`."""

    poly: Poly
    signs: Signs
    guard: Poly = ONE

    def map(self, change: Callable[[Poly], Poly]) -> "Fact":
        guard = change(self.guard)
        return Fact(change(self.poly) if guard else guard, self.signs, guard)

    def keeps(self, consequence: Poly) -> bool:
        """Whether a consequence has all indices whose range may be empty. If x_i a > 0 for i from 2
        to n, it does not follow that a ≠ 0."""
        kept = {index.label for index in consequence.indices}
        lost = (index for index in self.poly.indices if index.label not in kept)
        return all(at_least(size, 1) for index in lost for size in index.args)


def changed(facts: Iterable[Fact], change: Callable[[Poly], Poly]) -> Iterator[Fact]:
    """The facts after a substitution, less those that it spoils."""
    for fact in facts:
        try:
            new = fact.map(change)
        except (Undefined, Unsupported):
            continue
        if fact.keeps(new.poly):
            yield new


def generalised(fact: Fact) -> Fact:
    """The fact for all values of its indices."""
    names: Assignment = {}
    for index in sorted(fact.poly.indices | fact.guard.indices):
        size = substitute(index.args[0], names) if index.args else None
        names[index] = fresh_index(size, UNIVERSAL).poly
    return fact.map(lambda poly: substitute(poly, names)) if names else fact


def admits(index: Atom, values: Mapping[Atom, Poly]) -> bool:
    """Whether the value given to an index is known to lie in its range."""
    value = values[index]
    sizes = (substitute(size, values) for size in index.args)
    return is_integral(value) and all(in_range(value, size) for size in sizes)


@remembered
def _slots(poly: Poly) -> dict[tuple[int, int], list[Poly]]:
    """The forms that stand at each position of each symbol."""
    slots: dict[tuple[int, int], list[Poly]] = defaultdict(list)
    for atom in within(poly):
        if atom.kind in (Kind.ENTRY, Kind.INVERSE, Kind.POWER, Kind.CALL):
            symmetric = getattr(atom.label, "symmetric", False)
            for position, arg in enumerate(atom.args):
                slot = slots[atom.head, 0 if symmetric else position]
                if arg.indices <= poly.indices and arg not in slot:
                    slot.append(arg)
    return slots


def assignments(indices: list[Atom], pattern: Poly, target: Poly) -> Iterator[Assignment]:
    """Values for the indices that make some symbol of the pattern look like one of the target."""
    offered = _slots(target)
    choices = []
    for index in indices:
        values = [
            value
            for slot, args in _slots(pattern).items()
            for arg in args
            if arg.indices.intersection(indices) == {index}
            for other in offered.get(slot, ())
            if (value := _aligned(index, arg, other)) is not None
        ]
        choices.append(dict.fromkeys(values or [other.poly for other in sorted(target.indices)]))
    for choice in islice(product(*choices), MAX_INSTANCES):
        spend(10)
        yield dict(zip(indices, choice, strict=True))


def _aligned(index: Atom, arg: Poly, other: Poly) -> Poly | None:
    if arg.atom == index:
        return other
    root = solved_for(index, arg)
    return None if root is None else root + other.scaled(arg.coefficient(index))


def instances(fact: Fact, target: Poly) -> Iterator[Fact]:
    """The instances of a fact that may bear on a form."""
    indices = sorted(
        index for index in fact.poly.indices | fact.guard.indices if index.label.height == UNIVERSAL
    )
    if not indices:
        yield fact
        return
    for values in assignments(indices, fact.poly, target):
        if all(admits(index, values) for index in indices):
            try:
                yield fact.map(lambda poly, values=values: substitute(poly, values))  # type: ignore[misc]
            except Undefined:
                continue
