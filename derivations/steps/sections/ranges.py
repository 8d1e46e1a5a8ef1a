"""Over what each index of a family runs, as the sums and the shapes around it show."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from derivations import terms as t
from derivations.terms import Definition, Term, Var

Place = tuple[t.Symbol, int]


class Ranges:
    """A range is kept as a sum, whose index and body mean nothing.

    >>> i, n = t.Var("i"), t.Var("n")
    >>> ranges = Ranges([t.Sum(i, t.ONE, n, t.Var("x", indices=(i,)))], ())
    >>> t.to_text(ranges.summed(t.Var("x", indices=(t.Var("k"),)), [t.Var("k")]))
    'Σₖ₌₁ⁿ xₖ'
    """

    def __init__(self, nodes: Iterable[t.Node], definitions: Sequence[Definition]) -> None:
        self.places: dict[Place, t.Sum] = {}
        nodes = (*nodes, *definitions)
        for node in t.walk(*nodes):
            if isinstance(node, t.Sum | t.Product):
                self._note(
                    node.index,
                    t.Sum(node.index, node.lower, node.upper, t.ONE, bare=node.bare),
                    node.body,
                )
        # An index that a definition or a "for all" shares between families runs alike in all.
        shared: list[tuple[Term, t.Node]] = []
        shared += [
            (index, known) for known in (*definitions, *definitions) for index in known.parameters
        ]
        shared += [(node.index, node) for node in t.walk(*nodes) if isinstance(node, t.ForAll)]
        for index, node in shared:
            if isinstance(index, Var) and (known := self.of(index, node)):
                self._note(index, known, node)
        # A constraint on each sample may be all that speaks of the samples.
        taken = {var.name for var in t.walk(*nodes) if isinstance(var, Var)} | t.shape_letters(
            *nodes
        )
        count = next((Var(letter) for letter in "nmNM" if letter not in taken), None)
        for index, node in shared:
            if isinstance(node, t.ForAll) and count and not self.of(index, node):
                self._note(node.index, t.Sum(node.index, t.ONE, count, t.ONE), node)

    def of(self, index: Term, *nodes: t.Node) -> t.Sum | None:
        """The range of an index, by the families and the matrices that have it in the trees."""
        for node in t.walk(*nodes):
            if isinstance(node, Var) and index in node.indices:
                if known := self.places.get((node.symbol, node.indices.index(index))):
                    return known
            elif isinstance(node, t.Part) and index in (node.row, node.column):
                size = node.arg.shape[index != node.row]
                return t.Sum(Var("i"), t.ONE, t.size_term(size), t.ONE)
        return None

    def summed(self, body: Term, indices: Sequence[Term], *nodes: t.Node) -> Term:
        """The sum over the indices, whose ranges the body or the other trees show."""
        for index in reversed(indices):
            known = self.of(index, body, *nodes)
            if not known or not isinstance(index, Var):
                raise t.Unsupported(f"over what does {t.to_text(index)} run? Write it in a sum")
            body = replace(known, index=index, body=body)
        return body

    def facts(self, var: Var, *nodes: t.Node) -> list[t.Prop]:
        """That each index of a member is in its range."""
        pairs = [(index, self.of(index, var, *nodes)) for index in var.indices]
        ends = [
            pair for k, known in pairs if known for pair in ((known.lower, k), (k, known.upper))
        ]
        return [t.Relation("<=", *pair) for pair in ends]

    def stacked(self, term: Term, indices: Sequence[Term], *nodes: t.Node) -> Term:
        """The matrix of all values of a term, with the first index down it, if there is one."""
        ranges = [self.of(index, *nodes, term) for index in indices]
        if len(indices) + sum(size != 1 for size in term.shape) > 2:
            return term
        whole = term
        for index, known in reversed(list(zip(indices, ranges, strict=True))):
            if not known or known.lower != t.ONE or not isinstance(index, Var):
                return term
            row = whole if whole.shape[0] == 1 else t.Transpose(whole)
            whole = t.Stack(index, t.term_size(known.upper), row)
        return whole

    def _note(self, index: Var, known: t.Sum, tree: t.Node) -> None:
        for var in t.walk(tree):
            if isinstance(var, Var) and index in var.indices:
                self.places.setdefault((var.symbol, var.indices.index(index)), known)
