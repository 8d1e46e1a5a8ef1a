"""A claim as the search sees it: premises to satisfy, a conclusion to break, and their symbols."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from derivations import terms as t
from derivations.refuter.domains import domains
from derivations.terms import Node, Prop, Symbol, free, walk
from derivations.terms.records import cached_property
from derivations.terms.tree import kinds_in, remembered

_SHAPED = t.Var, t.Call, t.Filled, t.Identity, t.Stack
_PIECEWISE = t.Rank | t.Pseudoinverse | t.Largest | t.MatrixNorm | t.Eigenvalues


class Case:
    """`conclusion` should hold wherever the `facts` and the `premises` do.

    `direction` says where the premises stand in the statement: "", "premise", "left" or "right".
    """

    def __init__(
        self, conclusion: Prop, premises: Sequence[Prop], facts: Sequence[Prop], direction: str
    ) -> None:
        self.conclusion, self.premises, self.facts = conclusion, premises, facts
        self.direction = direction
        trees = (*premises, conclusion, *facts)
        self.nodes = list(walk(*trees))
        self.integers = t.integer_symbols(*trees)
        self.domains = domains((*facts, *premises), self.integers)
        kinds = set(map(type, self.nodes))
        self.asks_for_rank = t.Rank in kinds or t.Pseudoinverse in kinds
        for node in self.nodes if t.Eigenvalues in kinds or t.MatrixFunction in kinds else ():
            if isinstance(node, t.Eigenvalues) and isinstance(node.arg, t.Var):
                self.domains.of[node.arg.symbol].structure.add("real in its spectrum")
            if isinstance(node, t.MatrixFunction) and isinstance(node.arg, t.Var) and node.domain():
                self.domains.of[node.arg.symbol].structure.add("positive semidefinite")
        self.laws = t.Laws((*facts, *premises))
        self.symbols = free(*trees)
        # In order of appearance, which tends to put the number of samples first.
        sizes = t.size_symbols(*trees)
        self.mentioned = list(dict.fromkeys(self._mentions()))
        self.sizes = [symbol for symbol in self.mentioned if symbol in sizes]

    def _mentions(self) -> Iterator[Symbol]:
        for node in self.nodes:
            if isinstance(node, _SHAPED) and not node.is_scalar:
                yield from map(Symbol, t.size_letters(*node.shape))
            if isinstance(node, (t.Var, t.Call)):
                yield node.symbol

    @cached_property
    def has_moments(self) -> bool:
        """Whether some fact is about an expectation."""
        general = walk(*self.domains.general) if self.domains.random else ()
        return any(isinstance(node, t.Expect) for node in general)

    @cached_property
    def positions(self) -> frozenset[Symbol]:
        """The symbols that pick a member or an entry, or start a sum."""
        places: list[Node | None] = []
        for node in self.nodes:
            match node:
                case t.Var(_, _, indices):
                    places += indices
                case t.Part(_, first, second) | t.Delta(first, second):
                    places += first, second
                case t.Sum() | t.Product():
                    places.append(node.lower)
        return free(*filter(None, places))

    @cached_property
    def labels(self) -> frozenset[Symbol]:
        """The y of each [yᵢ = k], which holds at no point in general position."""
        tests = (test for n in self.nodes if isinstance(n, t.Cases) for _, test in n.branches)
        sides = (test.left for test in tests if isinstance(test, t.Relation) and test.sign == "=")
        return frozenset(x.symbol for x in sides if isinstance(x, t.Var) and x.indices)

    @cached_property
    def constants(self) -> list[Fraction | int]:
        """The magnitudes beyond which the claim may behave differently, largest last."""
        found: set[Fraction | int] = set()
        for node in self.nodes:
            match node:
                case t.Var():
                    found.update([t.linear_parts(size)[1] for size in node.shape])
                case t.Num(value):
                    found.add(abs(value.numerator) if value.denominator == 1 else abs(value))
                case t.Pow(t.Num(base), t.Num(k) | t.Neg(t.Num(k))) if (
                    0 < abs(base) < 100 and 0 < k < 400
                ):
                    found.add(abs(base) ** int(k))
        return sorted(value for value in found if value > 0)

    @cached_property
    def degree(self) -> int:
        """The degree of polynomial that no derivative in the claim wipes out."""
        return max(3, 1 + max(map(_depth, (self.conclusion, *self.premises))))


@remembered
def _depth(node: Node) -> int:
    """How many derivatives stand inside one another."""
    if t.Derivative not in kinds_in(node):
        return 0
    return max(map(_depth, node.children)) + isinstance(node, t.Derivative)


def has_kink(node: Node) -> bool:
    """Whether the node may follow one formula in one region, and another elsewhere."""
    match node:
        case t.Apply(name):
            return not t.FUNCTIONS[name].is_analytic
        case t.Pow(base, exponent):
            return base != t.E and not t.is_integer(exponent, set())
    return isinstance(node, (t.Cases, t.Norm, t.Provided, _PIECEWISE))


def cases(statement: Prop, facts: Sequence[Prop]) -> list[Case]:
    """One case for each direction of the statement."""
    return list(_split(statement, (), "", facts))


def _split(
    goal: Prop, premises: tuple[Prop, ...], direction: str, facts: Sequence[Prop]
) -> Iterator[Case]:
    match goal:
        case t.Implies(premise, conclusion):
            yield from _split(conclusion, (*premises, premise), direction or "premise", facts)
        case t.Iff(left, right):
            yield from _split(right, (*premises, left), "left", facts)
            yield from _split(left, (*premises, right), "right", facts)
        case t.ForAll(index, body):
            name = (
                t.fresh(index, *facts, *premises)
                if index.symbol in free(*facts, *premises)
                else index
            )
            whole = t.Is(name, "integer")
            yield from _split(
                t.substitute(body, {index: name}), (*premises, whole), direction, facts
            )
        case t.And(parts) if any(isinstance(p, (t.Implies, t.Iff, t.ForAll)) for p in parts):
            for part in parts:
                yield from _split(part, premises, direction, facts)
        case _:
            yield Case(goal, premises, facts, direction)
