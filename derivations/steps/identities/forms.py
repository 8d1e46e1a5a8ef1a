"""When two lines are the same but for the order of their terms and the names of their indices."""

from derivations import terms as t
from derivations.steps.calculus.algebra import Algebra
from derivations.steps.calculus.monomials import Monomial
from derivations.terms import Term
from derivations.terms.chance import Over, Prob

Form = frozenset[object]


class Forms:
    """A form is the set of a term's monomials, each taken apart in the same way.

    >>> a, b, forms = t.Var("a"), t.Var("b"), Forms(Algebra())
    >>> forms.of(t.call("exp", t.add(a, b))) == forms.of(t.call("exp", t.add(b, a)))
    True
    """

    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra
        self.known: dict[tuple[Term, int], Form] = {}

    def of(self, term: Term, depth: int = 0) -> Form:
        if (term, depth) not in self.known:
            monomials = self.algebra.monomials(term)
            self.known[term, depth] = frozenset(self.of_monomial(m, depth) for m in monomials)
        return self.known[term, depth]

    def of_monomial(self, monomial: Monomial, depth: int = 0) -> object:
        powers = frozenset((self._atom(base, depth), k) for base, k in monomial.powers)
        return monomial.number, powers, tuple(self._atom(part, depth) for part in monomial.chain)

    def _atom(self, node: t.Node, depth: int) -> object:
        match node:
            case t.Add():
                return self.of(node, depth)
            case t.Pow(t.Const("e"), exponent):
                return self._atom(t.call("exp", exponent), depth)
            case t.Sum() | t.Product():
                body = t.substitute(node.body, {node.index: t.Var(f"index {depth}")})
                return type(node), node.lower, node.upper, self.of(body, depth + 1)
            case Over(index, variable, member, body, _, region):
                return Over, index, variable, member, self.of(body, depth), region
            case Prob(family, events, conditions):
                return family, frozenset(events), frozenset(conditions)
            case t.Var() | t.Num():
                return node
        own = (part for part in node._parts if isinstance(part, str | int))
        parts = (self.of(c, depth) if isinstance(c, Term) else c for c in node.children)
        return type(node), *own, *parts
