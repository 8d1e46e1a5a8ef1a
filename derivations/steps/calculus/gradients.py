"""A derivative worked out as on a blackboard: one rule to a line, until none is left standing.

By a vector or a matrix, a rule gives the differential ⟨G, dW⟩, and the gradient G is read off it.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, TypeVar, cast

from derivations import terms as t
from derivations.steps.calculus.algebra import Algebra
from derivations.steps.calculus.monomials import UNIT, Monomial, atom, total
from derivations.steps.calculus.rules import CHAIN, DEFINITION, LINEARITY, Rules, inner_product
from derivations.terms import Definition, Term

N = TypeVar("N", bound=t.Node)

LINEAR = "derivative of a linear term"


class Line(NamedTuple):
    term: Term
    rule: str


@dataclass(frozen=True)
class Differentiator:
    r"""Derivatives by `wrt`: a symbol, or one member of a family such as wₘ.

    >>> w = t.Var("w")
    >>> square = t.Derivative(t.Pow(t.sub(t.Var("y"), w), t.TWO), w)
    >>> for term, rule in Differentiator(Algebra(), (), w).lines(square):
    ...     print(t.to_text(term), "by", rule)
    2 (y - w) ∂/∂w [y - w] by chain rule
    -2 (y - w) by derivative of a linear term
    """

    algebra: Algebra
    definitions: tuple[Definition, ...]
    wrt: t.Var

    @cached_property
    def rules(self) -> Rules:
        return Rules(self.algebra, self.definitions, frozenset([self.wrt.symbol]))

    @cached_property
    def change(self) -> Term:
        """The differential of `wrt`. No author's symbol has a space in its name."""
        return t.ONE if self.wrt.is_scalar else t.Var("d " + self.wrt.name, self.wrt.shape)

    def derivative(self, term: Term) -> Term:
        """The derivative in one go."""
        return self._read_off(self.rules.differential(term, self._seed))

    def lines(self, line: Term) -> Iterator[Line]:
        """Linearity goes first, all at once, and linear terms last."""
        while moves := self._moves(line):
            rules = [rule for _, rule in moves.values()]
            rule = min(rules, key=lambda rule: (rule != LINEARITY, rule == LINEAR))
            values = {node: value for node, (value, own) in moves.items() if own == rule}
            line = self.algebra.tidy(replaced(line, values))
            if rule != LINEARITY or all(own != rule for _, own in self._moves(line).values()):
                yield Line(line, rule)

    def _moves(self, line: Term) -> dict[Term, Line]:
        standing = (node for node in t.walk(line) if isinstance(node, t.Derivative))
        return {node: self._move(node.body) for node in standing}

    def _move(self, body: Term) -> Line:
        rules = self.rules
        if not rules.varies(body):
            return Line(t.zeros(t.Derivative(body, self.wrt).shape), LINEAR)
        has_sum = any(isinstance(node, t.Sum) and rules.varies(node) for node in t.walk(body))
        if not has_sum and not rules.varies(whole := self.derivative(body)):
            is_plain = self.wrt.symbol in t.free(body)
            return Line(whole, LINEAR if is_plain else DEFINITION)
        match self.algebra.monomials(body):
            case [monomial] if not rules.logit(body):
                constant, rest = monomial.parted(rules.varies)
                if constant != Monomial():
                    return Line(t.mul(constant.term, t.Derivative(rest.term, self.wrt)), LINEARITY)
        if not self.wrt.is_scalar and self._is_of_scalars(body):
            return Line(*rules.apply(body, lambda part: t.Derivative(part, self.wrt)))
        differential, rule = rules.apply(body, self._standing)
        is_whole = not any(isinstance(node, t.Derivative) for node in t.walk(differential))
        return Line(
            self._read_off(differential),
            CHAIN if is_whole and rule == LINEARITY and self.wrt.shape[1] != 1 else rule,
        )

    def _is_of_scalars(self, body: Term) -> bool:
        """Whether the rule for a term speaks of scalars alone, and so holds for gradients too."""
        parts = [body]

        def note(part: Term) -> Term:
            parts.append(part)
            return part

        self.rules.apply(body, note)
        return all(part.is_scalar for part in parts)

    def _seed(self, var: t.Var) -> Term:
        pairs = zip(var.indices, self.wrt.indices, strict=True)
        return t.mul(*(t.Delta(own, other) for own, other in pairs if own != other), self.change)

    def _standing(self, part: Term) -> Term:
        """The differential of a part, by way of a derivative that the next line works out."""
        if not self.rules.varies(part) or (
            isinstance(part, t.Var) and part.symbol == self.wrt.symbol
        ):
            return self.rules.differential(part, self._seed)
        if isinstance(part, t.Transpose):
            return t.Transpose(self._standing(part.arg))
        if self.wrt.is_scalar:
            return t.Derivative(part, self.wrt)
        if part.is_scalar:
            return inner_product(t.Derivative(part, self.wrt), self.change)
        if part.shape[1] == self.wrt.shape[1] == 1:
            return t.mul(t.Derivative(part, self.wrt), self.change)
        return self.rules.differential(part, self._seed)

    def _read_off(self, differential: Term) -> Term:
        """G from ⟨G, dW⟩, or the Jacobian J from J dw."""
        if self.wrt.is_scalar:
            return self.algebra.tidy(differential)
        shape = t.Derivative(differential, self.wrt).shape
        opened = self.algebra.opening(t.free(self.change))
        return self.algebra.tidy(
            total(map(self._coefficient, opened.monomials(differential)), shape)
        )

    def _coefficient(self, monomial: Monomial) -> Monomial:
        algebra, change = self.algebra, self.change
        factor = next(part for part in monomial.factors if t.free(change) <= t.free(part))
        if monomial.chain[-1:] == (change,):
            return replace(monomial, chain=monomial.chain[:-1] or (t.Identity(change.shape[0]),))
        found: tuple[Term, ...]
        match factor:
            case t.Sum():
                found = (replace(factor, body=self._read_off(factor.body)),)
            case t.Mul() | t.Trace():
                (inner,) = (
                    algebra.monomials(factor.arg)
                    if isinstance(factor, t.Trace)
                    else [Monomial(chain=factor.factors)]
                )
                chain = (inner if change in inner.chain else algebra.transposed(inner)).chain
                if change not in chain:
                    raise self._obstacle()
                place = chain.index(change)
                rotated = Monomial(chain=chain[place + 1 :] + chain[:place])
                found = algebra.transposed(rotated).chain or (t.Identity(change.shape[0]),)
            case _:
                raise self._obstacle()
        if not factor.is_scalar:
            if factor != monomial.chain[-1]:
                raise self._obstacle()
            return replace(monomial, chain=monomial.chain[:-1] + found)
        rest = monomial.scaled(atom(factor, -UNIT))
        if rest.chain:
            found = algebra.transposed(Monomial(chain=found)).chain
        return replace(rest, chain=rest.chain + found)

    def _obstacle(self) -> t.Unsupported:
        name = t.to_text(self.wrt)
        return t.Unsupported(f"the derivative by {name} cannot be written as a matrix product")


def replaced(term: Term, values: Mapping[Term, Term]) -> Term:
    """The term with whole parts replaced. It does not look out for bound indices."""
    return values[term] if term in values else term.map(lambda part: replaced(part, values))


def rewritten(node: N, change: Callable[[Term], Term]) -> N:
    """The tree with `change` applied to every term in it, from the inside out."""
    node = node.map(lambda part: rewritten(part, change))
    return cast(N, change(node)) if isinstance(node, Term) else node
