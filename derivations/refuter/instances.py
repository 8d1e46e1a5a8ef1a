"""Facts as plain statements about one point: for each index that matters, and each outcome."""

from collections.abc import Iterable, Iterator

from flint import fmpq

from derivations import terms as t
from derivations.refuter.numbers import OutOfRange, Undecided, Undefined
from derivations.refuter.point import Point
from derivations.refuter.scope import Scope
from derivations.refuter.truth import certain, holds
from derivations.terms import Node, Prop, Symbol, free, walk
from derivations.terms.records import record


@record
class Instance:
    """`marginal` instances lie just outside the indices in use, and need not exist."""

    statement: Prop
    indices: tuple[tuple[Symbol, int], ...] = ()
    outcome: int = 0
    marginal: bool = False

    def about(self, statement: Prop) -> "Instance":
        return Instance(statement, self.indices, self.outcome, self.marginal)

    def scope(self, root: Scope) -> Scope:
        scope = root.in_outcome(self.outcome) if self.outcome else root
        for symbol, k in self.indices:
            scope = scope.given({symbol: fmpq(k)})
        return scope

    def truth(self, root: Scope) -> bool | None:
        try:
            return holds(self.statement, self.scope(root))
        except Undecided:
            raise
        except Undefined as error:
            if self.marginal or (self.indices and isinstance(error, OutOfRange)):
                return True
            raise


def window(point: Point) -> range:
    """The indices of all members that were read, and of all entries."""
    used = [1, *point.sizes.values()]
    for key in point.seen:
        if not key.symbol.is_function:
            used += key.indices
    return range(min(used), max(used) + 1)


def instances(fact: Prop, point: Point, used: range) -> Iterator[Instance]:
    root = Scope(point)
    for outcome in range(point.outcomes if _varies(fact, point) else 1):
        yield from _spread(Instance(fact, outcome=outcome), point, used, root)


def _spread(at: Instance, point: Point, used: range, root: Scope) -> Iterator[Instance]:
    match at.statement:
        case t.Relation():
            yield at
        case t.And(parts):
            for part in parts:
                yield from _spread(at.about(part), point, used, root)
        case t.ForAll(index, body):
            core, margin = _reach(index, body, point, used)
            point.budget.spend(5 * (core.stop - core.start + 2 * margin))
            for k in range(core.start - margin, core.stop + margin):
                indices = (*at.indices, (index.symbol, k))
                inner = Instance(body, indices, at.outcome, at.marginal or k not in core)
                yield from _spread(inner, point, used, root)
        case t.Implies(guard, body):
            if certain(at.about(guard).truth(root)):
                yield from _spread(at.about(body), point, used, root)
        case _:
            yield at


def _reach(index: t.Var, body: Prop, point: Point, used: range) -> tuple[range, int]:
    """The values of the index to check, and how far its shifts, as in x_{i+1}, reach beyond."""
    last, margin = used.stop - 1, 0
    for node in walk(body):
        places: Iterable[t.Term | None] = ()
        if isinstance(node, t.Part) and index.symbol in free(node):
            places = node.row, node.column
            last = max(last, *map(point.size, node.arg.shape))
        elif isinstance(node, t.Var):
            places = node.indices
        for place in places:
            if place and place != index and index.symbol in free(place):
                shifts = [abs(int(n.value)) for n in walk(place) if isinstance(n, t.Num)]
                others = len(free(place)) > 1 or not isinstance(place, t.Add)
                margin = max(
                    margin, sum(shifts) + others * (last - used.start + 1 + abs(used.start))
                )
    return range(used.start, last + 1), margin


def _varies(node: Node, point: Point) -> bool:
    """Whether a random symbol stands outside every expectation."""
    if not point.random or isinstance(node, t.Expect) or point.random.isdisjoint(free(node)):
        return False
    return isinstance(node, t.Var) or any(_varies(child, point) for child in node.children)
