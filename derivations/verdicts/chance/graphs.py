"""From statements of independence to a factorisation: the parents of each variable.

Every positive distribution that obeys the statements factorises so, which is what a proof needs.
A counterexample needs the converse too, and `is_exact` says whether that holds.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import islice, permutations
from typing import NamedTuple

Slots = frozenset[Hashable]
MAX_ORDERS = 720


class Separation(NamedTuple):
    left: Slots
    right: Slots
    given: Slots


class Graph(NamedTuple):
    parents: dict[Hashable, Slots]
    is_exact: bool


def factorisation(layers: Sequence[Sequence[Hashable]], facts: Sequence[Separation]) -> Graph:
    """The sparsest graph in which no variable has a parent in a later layer.

    >>> x, y, z = (frozenset(name) for name in "xyz")
    >>> factorisation(["xyz"], [Separation(x, z, y)]).parents["z"]
    frozenset({'y'})
    """
    best: tuple[tuple[bool, int], Graph] | None = None
    for order in islice(_orders(layers), MAX_ORDERS):
        parents = {
            slot: _parents(slot, frozenset(order[:place]), facts)
            for place, slot in enumerate(order)
        }
        is_exact = all(separates(parents, fact) for fact in facts)
        cost = not is_exact, sum(map(len, parents.values()))
        if best is None or cost < best[0]:
            best = cost, Graph(parents, is_exact)
        if is_exact:
            break
    assert best is not None
    return best[1]


def _orders(layers: Sequence[Sequence[Hashable]]) -> Iterable[tuple[Hashable, ...]]:
    if not layers:
        return [()]
    return (first + rest for first in permutations(layers[0]) for rest in _orders(layers[1:]))


def _parents(slot: Hashable, earlier: Slots, facts: Sequence[Separation]) -> Slots:
    """Weak union drops one variable, intersection all of those, and contraction goes on."""
    dropped = {
        other
        for left, right, given in facts
        for near, far in ((left, right), (right, left))
        if slot in near and given <= earlier <= near | far | given
        for other in far & earlier
    }
    return _parents(slot, earlier - dropped, facts) if dropped else earlier


def ancestors(parents: Mapping[Hashable, Slots], slots: Iterable[Hashable]) -> Slots:
    """The variables themselves are among them."""
    found = frozenset(slots)
    while more := frozenset().union(*(parents.get(slot, ()) for slot in found)) - found:
        found |= more
    return found


def separates(parents: Mapping[Hashable, Slots], fact: Separation) -> bool:
    """d-separation, in the moral graph of the ancestors."""
    kept = ancestors(parents, fact.left | fact.right | fact.given)
    cliques = [(parents.get(slot, frozenset()) | {slot}) - fact.given for slot in kept]
    reached = fact.left
    while more := frozenset().union(*(c for c in cliques if c & reached)) - reached:
        reached |= more
    return reached.isdisjoint(fact.right)
