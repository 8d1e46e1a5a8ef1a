"""A derivative worked out as on a blackboard: one rule to a line, until none is left standing.

By a vector or a matrix, a rule gives the differential ⟨G, dW⟩, and the gradient G is read off it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from derivations import terms as t
from derivations.steps.calculus.algebra import Algebra
from derivations.steps.calculus.entrywise import compact
from derivations.steps.calculus.folding import folded
from derivations.steps.calculus.monomials import UNIT, Monomial, atom, total
from derivations.steps.calculus.rewriting import Line, divides, has, replaced, rewritten
from derivations.steps.calculus.rules import CHAIN, DEFINITION, LINEARITY, Rules
from derivations.steps.calculus.transposing import inner_product, pulled
from derivations.terms import Definition, Term

OF = "derivative of "
LINEAR = OF + "a linear term"
_BY_ENTRIES = t.Apply, t.Entrywise, t.Hadamard, t.Add


@dataclass(frozen=True)
class Differentiator:
    r"""Derivatives by `wrt`: a symbol, or one member of a family such as wₘ.

    `from_scratch` does without the ready rules for the logistic function and the softmax.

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
    from_scratch: bool = False

    @cached_property
    def rules(self) -> Rules:
        return Rules(
            self.algebra, self.definitions, frozenset([self.wrt.symbol]), self.from_scratch
        )

    @cached_property
    def change(self) -> Term:
        """The differential of `wrt`. No author's symbol has a space in its name."""
        return t.ONE if self.wrt.is_scalar else t.Var("d " + self.wrt.name, self.wrt.shape)

    def derivative(self, term: Term) -> Term:
        """The derivative in one go."""
        differential = self._folded(self.rules.differential(term, self._seed))
        return self._named(self._read_off(differential, term.shape))

    def lines(self, line: Term) -> Iterator[Line]:
        """Linearity goes first, and last, all at once, the rules that leave nothing standing."""
        while moves := self._moves(line):
            rules = [rule for value, rule in moves.values() if _standing_in(value)]
            if rules:
                rule = min(rules, key=lambda rule: rule != LINEARITY)
                moves = {node: move for node, move in moves.items() if move.rule == rule}
            else:
                rule = _together([rule for _, rule in moves.values()])
            written = replaced(line, {node: move.term for node, move in moves.items()})
            line = self._named(self.algebra.tidy(written))
            if (
                divides(written)
                and not divides(line)
                and not has(written, t.Delta)
                and len(moves) == 1
            ):
                yield from (Line(written, rule), Line(line, "cancel"))
            elif rule != LINEARITY or all(own != rule for _, own in self._moves(line).values()):
                yield Line(line, rule)

    def _folded(self, term: Term) -> Term:
        return term if self.from_scratch else folded(term, self.definitions, self.algebra)

    def _named(self, term: Term) -> Term:
        return self.algebra.tidy(compact(self._folded(term)))

    def _moves(self, line: Term) -> dict[Term, Line]:
        return {node: self._move(node.body) for node in _standing_in(line)}

    def _move(self, body: Term) -> Line:
        rules = self.rules
        if not rules.varies(body):
            return Line(t.zeros(t.Derivative(body, self.wrt).shape), LINEAR)
        if (cycled := self._cycled(body)) != body:
            return Line(t.Derivative(cycled, self.wrt), "cycle the trace")
        has_sum = any(isinstance(n, t.Sum | t.Expect) and rules.varies(n) for n in t.walk(body))
        if not has_sum and not rules.varies(whole := self.derivative(body)):
            is_plain = self.wrt.symbol in t.free(body)
            return Line(whole, LINEAR if is_plain else DEFINITION)
        match self.algebra.monomials(body):
            case [monomial] if not rules.logit(body):
                constant, rest = monomial.parted(rules.varies)
                if constant != Monomial():
                    return Line(t.mul(constant.term, t.Derivative(rest.term, self.wrt)), LINEARITY)
        if not self.wrt.is_scalar and self._is_of_scalars(body):
            value, rule = rules.apply(body, lambda part: t.Derivative(part, self.wrt))
            return Line(self._folded(value), rule)
        names = []

        def through(part: Term) -> Term:
            """Under a scalar, a function of each entry is quicker done than its Jacobian."""
            if not (self.rules.varies(part) and isinstance(part, _BY_ENTRIES)) or part.is_scalar:
                return self._standing(part)
            if isinstance(part, t.Add) and not has(part, t.Filled):
                return self._standing(part)
            found, name = rules.apply(part, through)
            names.append(name)
            return found

        is_gradient = body.is_scalar and not self.wrt.is_scalar
        differential, rule = rules.apply(body, through if is_gradient else self._standing)
        rule = CHAIN if CHAIN in names and rule == LINEARITY else rule
        is_whole = not has(differential, t.Derivative)
        return Line(
            self._read_off(self._folded(differential), body.shape),
            CHAIN if is_whole and rule == LINEARITY and self.wrt.shape[1] != 1 else rule,
        )

    def _cycled(self, body: Term) -> Term:
        """tr(A W B) as tr(B A W), which is the inner product of W with (B A)ᵀ."""
        match body:
            case t.Trace(t.Mul(factors)) if not self.wrt.is_scalar:
                places = [k for k, factor in enumerate(factors) if self.rules.varies(factor)]
                if len(places) == 1 and factors[places[0]] in (self.wrt, t.Transpose(self.wrt)):
                    cut = places[0] + 1
                    return t.Trace(t.mul(*factors[cut:], *factors[:cut]))
        return body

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

    def _read_off(self, differential: Term, shape: t.Shape) -> Term:
        """G from ⟨G, dW⟩, or the Jacobian J from J dw."""
        algebra, change = self.algebra, self.change
        if not isinstance(change, t.Var):
            return algebra.tidy(differential)
        if algebra.random:
            differential = differential.map(lambda part: rewritten(part, self._out_of_the_mean))
        if shape == t.SCALAR:
            return algebra.tidy(pulled(differential, t.ONE, change))
        jacobian = t.Derivative(differential, self.wrt).shape
        column = differential if shape[1] == 1 else t.Transpose(differential)
        opened = algebra.opening([change.symbol]).monomials(column)
        return algebra.tidy(total((self._jacobian(part, change) for part in opened), jacobian))

    def _out_of_the_mean(self, part: Term) -> Term:
        """What multiplies E[X dw] may be random, and must not be taken into that expectation."""
        is_moving = isinstance(part, t.Expect) and t.free(self.change) <= t.free(part)
        return (
            self.algebra.opening(t.free(self.change), splits=True).tidy(part) if is_moving else part
        )

    def _jacobian(self, monomial: Monomial, change: t.Var) -> Monomial:
        factor = next(part for part in monomial.factors if change.symbol in t.free(part))
        if factor.is_scalar:
            rest = monomial.scaled(atom(factor, -UNIT))
            return replace(rest, chain=(*rest.chain, t.Transpose(pulled(factor, t.ONE, change))))
        *before, last = monomial.chain
        if last == change:
            return replace(monomial, chain=tuple(before) or (t.Identity(change.shape[0]),))
        if factor == t.Diag(change):
            place = monomial.chain.index(factor)
            swapped = t.Diag(t.mul(*monomial.chain[place + 1 :]))
            return replace(monomial, chain=(*monomial.chain[:place], swapped))
        if last == factor and isinstance(last, t.Sum):
            inside = self._read_off(last.body, last.shape)
            return replace(monomial, chain=(*before, replace(last, body=inside)))
        name = t.to_text(self.wrt)
        raise t.Unsupported(f"the derivative by {name} cannot be written as a matrix product")


@dataclass(frozen=True)
class ByEntry(Differentiator):
    """Derivatives by one entry of the matrix `wrt`, down to that of the matrix itself."""

    place: tuple[Term, Term] = (t.ONE, t.ONE)

    def of(self, term: Term) -> Term:
        return t.Derivative(term, t.Part(self.wrt, *self.place))

    def _moves(self, line: Term) -> dict[Term, Line]:
        def d(part: Term) -> Term:
            return self.of(part) if self.rules.varies(part) else t.zeros(part.shape)

        standing = [node for node in _standing_in(line) if node.body != self.wrt]
        return {node: Line(*self.rules.apply(node.body, d)) for node in standing}


def _standing_in(line: t.Node) -> list[t.Derivative]:
    """The derivatives that are still to be worked out. One at a point, f′(u), is done."""
    if isinstance(line, t.Derivative):
        return [line]
    parts = () if isinstance(line, t.At) or not has(line, t.Derivative) else line.children
    return list(dict.fromkeys(node for part in parts for node in _standing_in(part)))


def _together(rules: list[str]) -> str:
    """Several rules in few words. That for linear terms goes without saying."""
    named = [rule for rule in dict.fromkeys(rules) if rule != LINEAR] or [LINEAR]
    nouns = [rule.removeprefix(OF) for rule in named if rule.startswith(OF)]
    others = [rule for rule in named if not rule.startswith(OF)]
    return ", ".join(others + [OF + " and ".join(nouns)] * bool(nouns))
