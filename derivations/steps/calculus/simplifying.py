"""The closing moves on a result: cancel, factor, and put the author's names back.

A move is made only if the line gets shorter, at once or after the move that it prepares.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from derivations import terms as t
from derivations.steps.calculus.algebra import Algebra
from derivations.steps.calculus.cancelling import lowest_terms
from derivations.steps.calculus.entrywise import (
    compact,
    diagonal,
    entry,
    is_entrywise,
    lifted,
    summed,
)
from derivations.steps.calculus.factoring import factored, gathered
from derivations.steps.calculus.folding import eliminations, folded
from derivations.steps.calculus.monomials import Monomial, hadamard, total
from derivations.steps.calculus.rewriting import Line, divides, has, length, replaced, rewritten
from derivations.terms import Definition, Term

MAX_MOVES = 6
MAX_LENGTH = 300
SHORTER = 0.8

Change = Callable[[Term], Term]
Way = Sequence[Line]


def simplifications(
    term: Term, algebra: Algebra, definitions: tuple[Definition, ...] = ()
) -> Iterator[Line]:
    """Lines that shorten a term, if any do."""
    moves = _Moves(algebra, definitions)
    for _ in range(MAX_MOVES if length(term) <= MAX_LENGTH else 0):
        way = min(moves.ways(term), key=lambda way: length(way[-1].term), default=None)
        if not way or length(way[-1].term) >= length(term):
            return
        for line in way:
            if line.term != term:
                yield line._replace(term=without_leading_minus(line.term))
            term = line.term


def without_leading_minus(term: Term) -> Term:
    """−a + b as b − a."""
    parts = term.terms if isinstance(term, t.Add) else ()
    lead = next((k for k, part in enumerate(parts) if not isinstance(part, t.Neg)), 0)
    return t.Add((parts[lead], *parts[:lead], *parts[lead + 1 :])) if lead else term


def simplified(term: Term, algebra: Algebra, definitions: tuple[Definition, ...] = ()) -> Term:
    return [term, *(line.term for line in simplifications(term, algebra, definitions))][-1]


@dataclass(frozen=True)
class _Moves:
    algebra: Algebra
    definitions: tuple[Definition, ...]

    def ways(self, term: Term) -> Iterator[Way]:
        """Of two that end equally short, the first is taken."""
        for ways in (self._naming, self._vanishing, self._algebra, self._eliminating):
            try:
                yield from ways(term)
            except (t.Unsupported, t.OutOfBudget):
                continue

    def _naming(self, term: Term) -> Iterator[Way]:
        if (named := folded(term, self.definitions, self.algebra)) != term:
            yield [Line(self.algebra.tidy(named), self._by_definitions(term, named))]

    def _vanishing(self, term: Term) -> Iterator[Way]:
        """Sums such as Σ (xᵢ − x̄), which the definitions make 0 or 1."""
        for node in t.walk(term):
            if isinstance(node, t.Sum) and t.used_definitions([node], self.definitions):
                whole = t.unfold_all([node], self.definitions)[0]
                value = self.algebra.opening(t.free(whole), splits=True).tidy(whole)
                if isinstance(value, t.Num) and node.is_scalar:
                    rest = self.algebra.tidy(replaced(term, {node: value}))
                    yield [Line(rest, f"by definition, one sum is {t.to_text(value)}")]

    def _algebra(self, term: Term) -> Iterator[Way]:
        algebra = self.algebra
        way = [Line(gathered(term, algebra), "take out the common factor")]
        yield way
        for start, lead in ((term, []), (way[0].term, way)):
            factor = self._everywhere(start, self._factored)
            yield [
                *lead,
                Line(factor, "cancel" if divides(start) and not divides(factor) else way[0].rule),
            ]
            opened = Line(self._everywhere(start, self._opened, always=True), "multiply out")
            yield [*lead, opened]
            yield [*lead, opened, Line(self._everywhere(opened.term, self._factored), way[0].rule)]
            lowest = self._everywhere(start, self._lowest)
            if length(lowest) < SHORTER * length(start) or not has(lowest, t.Div):
                rule = (
                    "common denominator"
                    if divides(lowest)
                    else "cancel"
                    if divides(start)
                    else "factor"
                )
                yield [*lead, Line(lowest, rule)]
            if start == way[0].term:
                return

    def _eliminating(self, term: Term) -> Iterator[Way]:
        for known in t.used_definitions(
            [term, *(d.head for d in self.definitions)], self.definitions
        ):
            for changed in eliminations(term, known, self.algebra):
                changed = self.algebra.tidy(compact(rewritten(changed, self._scalars_out)))
                ends = [
                    changed,
                    *(self._everywhere(changed, c) for c in (self._factored, self._lowest)),
                ]
                end = min(ends, key=length)
                if known.head.symbol in t.free(end):
                    rule = f"definition of {t.to_text(t.Var(known.head.name))}"
                    before = t.unfold_all([end], [known])[0]
                    is_plain = self.algebra.tidy(before) == term or known.head.symbol in t.free(
                        term
                    )
                    yield [*[Line(before, "regroup")] * (not is_plain), Line(end, rule)]

    def _by_definitions(self, before: Term, after: Term) -> str:
        new = t.free(after) - t.free(before) or t.free(after)
        names = [d.head.name for d in self.definitions if d.head.symbol in new]
        return "definition of " + ", ".join(t.to_text(t.Var(name)) for name in names)

    def _scalars_out(self, part: Term) -> Term:
        if isinstance(part, t.Diag) and part.arg.shape[1] == 1:
            match self.algebra.monomials(part.arg):
                case [single]:
                    return replace(single, chain=(t.Diag(t.mul(*single.chain)),)).term
        return part

    def _factored(self, term: Term) -> Term:
        return factored(self.algebra.monomials(term), term.shape)

    def _opened(self, term: Term) -> Term:
        return self.algebra.opening(t.free(term)).tidy(term)

    def _lowest(self, term: Term) -> Term:
        """A matrix has its scalars cancelled, for each product of matrices in it."""
        groups: dict[tuple[Term, ...], list[Monomial]] = {}
        for monomial in self.algebra.monomials(term):
            groups.setdefault(monomial.chain, []).append(replace(monomial, chain=()))
        parts = [t.mul(lowest_terms(total(m), self.algebra), *chain) for chain, m in groups.items()]
        return self.algebra.tidy(t.add(*parts)) if parts else term

    def _everywhere(self, term: Term, change: Change, *, always: bool = False) -> Term:
        """The change made to the whole, to each summand, and to each formula for entries,
        wherever it shortens. `always` makes it to every summand."""
        algebra = self.algebra

        def better(part: Term, *others: Term) -> Term:
            return min((part, *map(algebra.tidy, others)), key=length)

        def by_entries(part: Term) -> Term:
            return lifted(change(algebra.tidy(entry(part))), part.shape)

        def visit(part: Term) -> Term:
            match part:
                case t.Sum(body=body) | t.Expect(body):
                    new = change(body) if always else better(body, change(body))
                    return part.map(lambda child: new if child == body else child)
                case t.Mul((*_, t.Transpose(left), right)) if (
                    part.is_scalar and len(part.factors) == 2 and is_entrywise(part)
                ):
                    product = algebra.tidy(t.mul(entry(left), entry(right)))
                    return better(part, summed(change(product), right.shape[0]))
                case _ if part.is_scalar:
                    return part
                case _ if column := self._diagonal(part):
                    return better(part, t.Diag(by_entries(column)))
                case t.Add() | t.Hadamard() | t.Mul() if is_entrywise(part) or has(part, t.Diag):
                    return better(part, by_entries(part))
            return part

        term = algebra.tidy(rewritten(term, visit))
        return term if is_entrywise(term) else better(term, change(term))

    def _diagonal(self, matrix: Term) -> Term | None:
        """The diagonal of a sum of products of diagonal matrices."""
        if matrix.shape[0] != matrix.shape[1] or not has(matrix, t.Diag):
            return None
        parts = []
        for monomial in self.algebra.monomials(matrix):
            columns = [column for factor in monomial.chain if (column := diagonal(factor))]
            if len(columns) < len(monomial.chain):
                return None
            parts.append(replace(monomial, chain=(hadamard(columns, columns[0].shape),)))
        return total(parts) if parts else None
