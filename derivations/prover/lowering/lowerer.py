"""From terms to normal forms, entry by entry, noting what the terms' existence implies."""

from collections.abc import Iterator, Sequence

from derivations import terms as t
from derivations.prover.algebra.arrays import array
from derivations.prover.algebra.digits import as_two_digits
from derivations.prover.algebra.functions import Callee, call, entry
from derivations.prover.algebra.indices import fresh_index, samples
from derivations.prover.algebra.piecewise import guarded, indicator
from derivations.prover.algebra.polynomials import (
    ONE,
    Atom,
    Poly,
    Variable,
    add,
    constant,
    multiply,
)
from derivations.prover.algebra.ranges import places
from derivations.prover.algebra.signs import (
    NEGATIVE,
    NONNEGATIVE,
    NONPOSITIVE,
    NONZERO,
    NULL,
    POSITIVE,
    Signs,
    evident_signs,
)
from derivations.prover.algebra.tables import spend
from derivations.prover.algebra.workspace import require, set_aside, workspace
from derivations.prover.facts import Fact
from derivations.prover.lowering.scopes import Scope
from derivations.prover.lowering.survey import Survey

SIGNS = {
    "=": NULL,
    "!=": NONZERO,
    "<": NEGATIVE,
    "<=": NONPOSITIVE,
    ">": POSITIVE,
    ">=": NONNEGATIVE,
}


class Lowerer:
    """`learned` collects what must hold for the lowered terms to exist."""

    def __init__(self, survey: Survey, facts: Sequence[t.Prop]) -> None:
        self.integers, self.random, self.inverted = survey.integers, survey.random, survey.inverted
        self.laws = t.Laws(facts if self.random else ())
        if self.laws.parameters & self.random:  # Such a law is a conditional one.
            self.laws.normal.clear()
        self.learned: list[Fact] = []
        self.trusted = True  # whether the terms are known to exist
        self.top = Scope(sample=fresh_index(samples()).poly if self.random else ONE)
        space = workspace()
        space.sizes = survey.sizes
        letters = sorted(size.name for size in space.sizes if size == t.Symbol(size.name))
        space.bounds += [self.size(letter) - 1 for letter in letters]

    def size(self, size: t.Size) -> Poly:
        if size not in self.top.done:
            letters, offset = t.linear_parts(size)
            parts = [
                multiply(entry(Variable(t.Symbol(x), True)) for x in t.size_factors(name)).scaled(k)
                for name, k in letters
            ]
            self.top.done[size] = add([constant(offset), *parts])
        found: Poly = self.top.done[size]
        return found

    def places(self, size: t.Size) -> list[Poly]:
        return [ONE] if size == 1 else places(self.size(size))

    def cells(self, shape: t.Shape) -> Iterator[tuple[Poly, Poly]]:
        return ((i, j) for i in self.places(shape[0]) for j in self.places(shape[1]))

    def learn(self, poly: Poly, signs: Signs, scope: Scope) -> None:
        if evident_signs(poly) & ~signs and (guard := scope.condition(poly)):
            self.learned.append(Fact(poly, signs, guard))

    def scalar(self, term: t.Term, scope: Scope) -> Poly:
        return self.entry(term, ONE, ONE, scope)

    def entry(self, term: t.Term, i: Poly, j: Poly, scope: Scope) -> Poly:
        """The entry at row i and column j. Along a side of length 1 the place is `ONE`."""
        scope = self._outermost(term, scope)
        found = scope.done.get((term, i, j))
        if found is None:
            spend(10)
            found = scope.done[term, i, j] = self._entry(term, i, j, scope)
        return found

    def matrix(self, term: t.Term, scope: Scope) -> Atom:
        scope = self._outermost(term, scope)
        if term not in scope.done:
            rows, columns = map(self.size, term.shape)
            scope.done[term] = array(rows, columns, lambda i, j: self.entry(term, i, j, scope))
        found: Atom = scope.done[term]
        return found

    def _outermost(self, term: t.Term, scope: Scope) -> Scope:
        """A term that no binder affects is lowered once, outside them."""
        while scope.parent and scope.is_open and t.free(term).isdisjoint(scope.values):
            if scope.sample and not isinstance(term, t.Expect) and t.free(term) & self.random:
                break
            scope = scope.parent
        return scope

    def _entry(self, term: t.Term, i: Poly, j: Poly, scope: Scope) -> Poly:
        raise NotImplementedError

    def serving(self, term: t.Term, i: Poly, j: Poly, scope: Scope) -> Poly:
        """The entry of a matrix, or a scalar, which serves all entries."""
        return self.scalar(term, scope) if term.is_scalar else self.entry(term, i, j, scope)

    def along(self, vector: t.Term, k: Poly, scope: Scope) -> Poly:
        return self.entry(vector, *((k, ONE) if vector.shape[1] == 1 else (ONE, k)), scope)

    def slope(self, name: str, point: Poly) -> Poly:
        x, derivative = t.Var("#0"), t.FUNCTIONS[name].derivative
        if derivative is None:
            return call(Callee(f"{name}'", 1, t.SCALAR), point, ONE, ONE)
        return self.conditionally(derivative(x), ONE, ONE, Scope(self.top, {x.symbol: point}))

    def conditionally(self, term: t.Term, i: Poly, j: Poly, scope: Scope) -> Poly:
        """Lower a term that need not exist: what its denominators need becomes a condition."""
        with set_aside(self.learned) as facts:
            value = self.entry(term, i, j, Scope(scope, sealed=True))
        for fact in facts:
            if not fact.signs & NULL:
                require(fact.poly)
        return value

    def truth(self, prop: t.Prop, scope: Scope) -> Poly:
        """The indicator of a condition."""
        match prop:
            case t.Relation(relation, left, right) if left.is_scalar and relation in SIGNS:
                difference = self.scalar(left, scope) - self.scalar(right, scope)
                return indicator(difference, SIGNS[relation])
            case t.Member(member, values):
                return ONE - multiply(
                    self.truth(t.Relation("!=", member, v), scope) for v in values
                )
            case t.And(parts):
                holds = ONE
                for part in parts:
                    holds = guarded(holds, self.truth(part, Scope(scope, guard=holds)))
                    if not holds:
                        break
                return holds
        raise t.Unsupported("a condition must compare scalars")

    def assume(self, prop: t.Prop, scope: Scope) -> None:
        """Learn a comparison, entry by entry, or several."""
        if isinstance(prop, t.And):
            for part in prop.parts:
                self.assume(part, scope)
        elif isinstance(prop, t.Relation):
            for difference in self.differences(prop, scope):
                self.learn(difference, SIGNS[prop.sign], scope)
        elif not self.trusted:
            raise t.Unsupported("a term may not exist")

    def differences(self, relation: t.Relation, scope: Scope) -> list[Poly]:
        """Forms that all have the relation's sign just if it holds."""
        left, right = relation.left, relation.right
        if relation.sign == "!=" and not left.is_scalar:
            return [self.scalar(t.Norm(t.sub(left, right)), scope)]
        return [
            _in_digits(self.entry(left, i, j, scope) - self.entry(right, i, j, scope), i + j)
            for i, j in self.cells(left.shape)
        ]


def _in_digits(entry: Poly, place: Poly) -> Poly:
    """An arbitrary entry of a Kronecker product, with an index for each digit of its place."""
    waiting = sorted(place.indices)
    while waiting:
        if found := as_two_digits(waiting.pop(), entry):
            waiting += found[0]
            entry = found[1]
    return entry
