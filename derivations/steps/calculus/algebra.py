"""The pencil-and-paper moves between the lines of a page: tidy, multiply out, split a sum.

They keep the author's brackets and order wherever they can. They decide nothing and nothing trusts
them: each line that they write goes through `verdicts`.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import reduce
from itertools import product
from math import isqrt
from typing import cast

from derivations import terms as t
from derivations.steps.calculus.moments import Covariance, is_random
from derivations.steps.calculus.monomials import (
    UNIT,
    Monomial,
    atom,
    hadamard,
    merged,
    positive_first,
    total,
)
from derivations.steps.calculus.patterns import (
    as_diagonal,
    is_instance,
    picked_by_delta,
    simpler_product,
    without_inverse_pairs,
)
from derivations.terms import Symbol, Term

MAX_TERMS = 400


@dataclass(frozen=True)
class Algebra:
    """Takes terms apart into monomials.

    A bracket is multiplied out only if it holds one of the symbols in `opens`. With `splits`, a sum
    is taken term by term, and those symbols are moved out of it. `names` replaces factors.

    >>> a, b = t.Var("a"), t.Var("b")
    >>> square = t.Pow(t.sub(a, b), t.TWO)
    >>> t.to_text(Algebra().opening([a.symbol]).tidy(square))
    'a² - 2 a b + b²'
    """

    symmetric: frozenset[Term] = frozenset()
    opens: frozenset[Symbol] = frozenset()
    splits: bool = False
    names: Mapping[Term, Term] = field(default_factory=dict)
    random: frozenset[Symbol] = frozenset()
    spelt: dict[Hashable, Term] = field(default_factory=dict)

    def opening(self, symbols: Iterable[Symbol], *, splits: bool = False) -> "Algebra":
        return replace(self, opens=frozenset(symbols), splits=splits)

    def tidy(self, term: Term) -> Term:
        return total(self.monomials(term), term.shape)

    def monomials(self, term: Term) -> list[Monomial]:
        match term:
            case t.Num(value):
                return [Monomial(value)] if value else []
            case t.Filled(value) if term.is_scalar or not value:
                return [Monomial()] * value
            case t.Filled(1, (1, size)):
                return [atom(t.Transpose(t.Filled(1, (size, 1))))]
            case t.Add(parts):
                return merged(monomial for part in parts for monomial in self.monomials(part))
            case t.Neg(arg):
                return [-monomial for monomial in self._factor(arg)]
            case t.Mul(factors):
                return self._unwrapped(reduce(self.times, map(self._factor, factors)))
            case t.Div(top, bottom):
                return self.times(self._factor(top), self._raised(bottom, -UNIT))
            case t.Pow(base, exponent) if (
                term.is_scalar and (k := self.number(exponent)) is not None
            ):
                return self._unwrapped(self._raised(base, k))
            case t.Pow() | t.Apply("exp") if (
                term.is_scalar and self.splits and self.opens & t.free(term)
            ):
                return [self._power_laws(term)]
            case t.Diag(column) if column.shape[1] == 1 and self.opens & t.free(term):
                return [as_diagonal(monomial) for monomial in self._factor(column)]
            case t.Block() if not term.is_scalar:
                return [atom(term.map(self.tidy))]
            case t.Hadamard(factors):
                return self._hadamard(factors, term.shape)
            case t.Diag(t.Mul((column, t.Transpose(other)))) if column.shape[1] == 1:
                return self._hadamard((column, other), term.shape)
            case t.Apply("sqrt", (base,)) if term.is_scalar:
                return self._raised(base, UNIT / 2)
            case t.Inverse(base) if term.is_scalar:
                return self._raised(base, -UNIT)
            case t.Inverse(base) if len(own := self.monomials(base)) == 1 and own[0].number != 1:
                plain = t.Inverse(replace(own[0], number=UNIT).term)
                return [Monomial(1 / own[0].number, chain=(plain,))]
            case t.Part(t.Part(t.Identity(), None, t.Num() as place), t.Num() as row, t.Num()):
                return [Monomial()] * (place == row)
            case t.Part(t.Add() | t.Mul() | t.Neg() as whole, t.Num(), t.Num()) if term.is_scalar:
                return self._entry(term, whole)
            case t.Transpose(arg):
                return [self.transposed(monomial) for monomial in self._factor(arg)]
            case t.Trace(arg):
                return merged(map(self._trace, self._factor(arg)))
            case t.Sum():
                return self._sum(term)
            case t.Expect(arg) if self.random:
                return self._expectation(arg)
        return self._named(term)

    def number(self, term: Term) -> Fraction | None:
        match self.monomials(term):
            case []:
                return Fraction(0)
            case [Monomial(number, (), ())]:
                return number
        return None

    def times(self, left: Sequence[Monomial], right: Sequence[Monomial]) -> list[Monomial]:
        if len(left) * len(right) > MAX_TERMS:
            raise t.OutOfBudget(f"multiplied out, the loss has over {MAX_TERMS} terms")
        pairs = product(left, right)
        return merged(self.chained(a.scaled(b), (*a.chain, *b.chain)) for a, b in pairs)

    def chained(self, scalar: Monomial, matrices: Sequence[Term]) -> Monomial:
        """The scalars of a monomial times a matrix product, whose 1 × 1 runs become scalars."""
        chain: list[Term] = []
        matrices = without_inverse_pairs(matrices)
        for place, matrix in enumerate(matrices):
            if chain and (pair := self._joined(chain[-1], matrix)):
                rest = (*chain[:-1], *pair.chain, *matrices[place + 1 :])
                return self.chained(scalar.scaled(pair), rest)
            chain.append(matrix)
            if chain[0].shape[0] == 1 and matrix.shape[1] == 1:
                scalar, chain = scalar.scaled(self._contraction(chain)), []
        return replace(scalar, chain=tuple(chain))

    def transposed(self, monomial: Monomial) -> Monomial:
        return replace(monomial, chain=tuple(map(self._flipped, reversed(monomial.chain))))

    def around(self, monomial: Monomial, var: Term) -> Monomial | None:
        """The monomial with `var` in its chain, moved there from a scalar: (wᵀx) x is x xᵀ w.

        A scalar aᵀ var b gives a chain that is 1 × 1. None if `var` is not in one such place.
        """
        wanted = var, self._flipped(var)
        for base, exponent in monomial.powers:
            if isinstance(base, t.Mul) and exponent == 1 and set(wanted) & set(base.factors):
                inner = Monomial(chain=base.factors)
                chain = (inner if var in base.factors else self.transposed(inner)).chain
                rest = monomial.scaled(atom(base, -UNIT))
                if not rest.chain or rest.chain[-1].shape[1] == 1:
                    return replace(rest, chain=rest.chain + chain)
        return None

    def _factor(self, term: Term) -> list[Monomial]:
        """The monomials of a term that is to be multiplied: one, unless its bracket opens."""
        monomials = self.monomials(term)
        if len(monomials) < 2 or self.opens & t.free(term):
            return monomials
        return [self._bracket(monomials)]

    def _bracket(self, monomials: list[Monomial]) -> Monomial:
        key, opposite = (
            frozenset((sign * m.number, m.kind) for m in monomials) for sign in (1, -1)
        )
        if opposite in self.spelt or all(monomial.number < 0 for monomial in monomials):
            return -self._bracket([-monomial for monomial in monomials])
        return atom(self.spelt.setdefault(key, total(positive_first(monomials))))

    def _unwrapped(self, monomials: list[Monomial]) -> list[Monomial]:
        match monomials:
            case [Monomial(1, ((t.Add() as inner, 1),), ()) | Monomial(1, (), (t.Add() as inner,))]:
                return self.monomials(inner)
        return monomials

    def _raised(self, base: Term, exponent: Fraction) -> list[Monomial]:
        is_whole = exponent.denominator == 1
        if is_whole and exponent > 0 and len(monomials := self._factor(base)) != 1:
            return reduce(self.times, [monomials] * min(int(exponent), MAX_TERMS + 1))
        match replace(self, opens=frozenset())._factor(base):
            case [Monomial(number) as single] if is_whole and abs(exponent) <= MAX_TERMS:
                return [single.raised(int(exponent))]
            case [Monomial(number, ((inner, 1),))] if number == 1:
                return [atom(inner, exponent)]
            case [Monomial(number) as single] if number > 0 and exponent.denominator == 2:
                root = Fraction(isqrt(number.numerator), isqrt(number.denominator))
                if root**2 == number != 1:
                    rest = (
                        self._raised(replace(single, number=UNIT).term, exponent)
                        if single.powers
                        else [Monomial()]
                    )
                    return self.times([Monomial(root**exponent.numerator)], rest)
        return [atom(base, exponent)]

    def _power_laws(self, power: t.Pow | t.Apply) -> Monomial:
        """(x / λ)ᵏ⁻¹ as xᵏ x⁻¹ λ⁻ᵏ λ, so that the unknown can leave a sum."""
        base, exponent = power.children if isinstance(power, t.Pow) else (t.E, *power.args)
        whole = replace(self, opens=frozenset())._factor(cast(Term, base))
        if not whole or whole[0].number != 1:
            return atom(power)
        found = Monomial()
        for (factor, times), part in product(whole[0].powers, self.monomials(cast(Term, exponent))):
            rest = replace(part, number=UNIT).term
            raised = t.call("exp", rest) if isinstance(power, t.Apply) else t.Pow(factor, rest)
            found = found.scaled(atom(factor if rest == t.ONE else raised, times * part.number))
        return found

    def _flipped(self, matrix: Term) -> Term:
        if isinstance(matrix, t.Transpose):
            return matrix.arg
        return matrix if self.is_symmetric(matrix) else t.Transpose(matrix)

    def is_symmetric(self, matrix: Term) -> bool:
        match matrix:
            case _ if matrix.shape[0] != matrix.shape[1]:
                return False
            case t.Identity() | t.Diag() | t.Filled():
                return True
            case Covariance(left, right):
                return left == right or matrix.is_scalar
            case t.Inverse(inner) | t.Sum(body=inner) | t.Expect(inner):
                return self.is_symmetric(inner)
            case t.Add() | t.Mul():
                own = self.monomials(matrix)
                return not merged([*own, *(-self.transposed(monomial) for monomial in own)])
            case t.Var(indices=(_, *_)):
                return matrix.is_scalar or any(
                    isinstance(m, t.Var) and m.symbol == matrix.symbol for m in self.symmetric
                )
        return matrix.is_scalar or matrix in self.symmetric

    def _contraction(self, chain: Sequence[Term]) -> Monomial:
        """A 1 × 1 product, spelt as it first was, since wᵀx and xᵀw are one factor."""
        key = frozenset([tuple(chain), self.transposed(Monomial(chain=tuple(chain))).chain])
        return atom(self.spelt.setdefault(key, t.Mul(tuple(chain))))

    def _named(self, factor: Term) -> list[Monomial]:
        name = self.names.get(factor)
        if not name and isinstance(factor, t.Sum):
            name = next((v for known, v in self.names.items() if is_instance(factor, known)), None)
        return replace(self, names={}).monomials(name) if name else [atom(factor)]

    def _joined(self, left: Term, right: Term) -> Monomial | None:
        """Two neighbours in a matrix product as one, where that is simpler or has a name."""
        plain = Algebra(self.symmetric)
        if simpler := simpler_product(left, right):
            return plain._factor(simpler)[0]
        if self.names and left.shape[1] == right.shape[0]:
            if name := self.names.get(t.Mul((left, right))):
                return plain._factor(name)[0]
            if name := self.names.get(t.Mul((self._flipped(right), self._flipped(left)))):
                return self.transposed(plain._factor(name)[0])
        return None

    def _hadamard(self, factors: Sequence[Term], shape: t.Shape) -> list[Monomial]:
        """Scalars leave the product. With one opened factor u, a ⊙ u is diag(a) u."""
        opened = [factor for factor in factors if self.opens & t.free(factor)]
        if shape == t.SCALAR:
            return self.monomials(t.mul(*factors))
        if shape[1] == 1 and len(opened) == 1:
            held = hadamard([factor for factor in factors if factor not in opened], shape)
            return self.monomials(t.mul(t.Diag(held), *opened))
        scalar = Monomial()
        parts: list[Term] = []
        for factor in factors:
            if not (single := self.opening(())._factor(factor)):
                return []
            scalar, part = scalar.scaled(single[0]), t.mul(*single[0].chain)
            parts += part.factors if isinstance(part, t.Hadamard) else [part]
        whole = hadamard([part for part in parts if part != t.Filled(1, shape)], shape)
        match whole:
            case t.Hadamard((t.Part(t.Identity(), None, place) as unit, t.Var() as column)):
                return self.times(
                    [scalar], self.monomials(t.mul(t.Part(column, place, t.ONE), unit))
                )
        if isinstance(whole, t.Hadamard):
            return [replace(scalar, chain=(whole,))]
        return self.times([scalar], self._factor(whole))

    def _entry(self, entry: t.Part, whole: Term) -> list[Monomial]:
        """One numbered entry, term by term."""
        found = []
        for monomial in self.monomials(whole):
            own = replace(entry, arg=t.mul(*monomial.chain))
            inner = [atom(own)] if isinstance(own.arg, t.Mul) else self.monomials(own)
            found += self.times([replace(monomial, chain=())], inner)
        return merged(found)

    def _trace(self, monomial: Monomial) -> Monomial:
        match monomial.chain:
            case ():
                return monomial
            case (t.Identity(size),):
                inside = self._factor(t.size_term(size))[0]
            case chain if cut := next((k for k, m in enumerate(chain) if m.shape[0] == 1), 0):
                inside = self.chained(Monomial(), chain[cut:] + chain[:cut])
            case chain:
                inside = atom(t.Trace(t.mul(*chain)))
        return replace(monomial, chain=()).scaled(inside)

    def _expectation(self, arg: Term) -> list[Monomial]:
        """What is not random leaves an expectation. With `splits` it is taken term by term."""

        def runs(factor: Term) -> bool:
            return is_random(factor, self.random)

        if isinstance(arg, t.Transpose) and not arg.is_scalar:
            return list(map(self.transposed, self._expectation(arg.arg)))
        body = self.monomials(arg)
        if len(body) > 1 and not self.splits and runs(arg):
            return self._named(t.Expect(total(positive_first(body))))
        found = []
        for monomial in body:
            outside, inside = monomial.parted(runs)
            match inside:
                case Monomial(_, ((t.Mul(factors), 1),), ()):
                    inside = Monomial(chain=factors)
            places = [k for k, matrix in enumerate(inside.chain) if runs(matrix)]
            start, end = (places[0], places[-1] + 1) if places else (0, 0)
            core = self.chained(inside, inside.chain[start:end])
            if isinstance(core.term, t.Transpose) and not core.term.is_scalar:
                means = self._expectation(core.term)
            elif self.splits and isinstance(whole := core.term, t.Sum):
                means = self._sum(replace(whole, body=t.Expect(whole.body)))
            elif self.splits and len(parts := self._unwrapped([core])) > 1:
                means = self._expectation(total(parts))
            else:
                means = (
                    self._named(self.spelt.setdefault(core.kind, t.Expect(core.term)))
                    if core.factors
                    else [core]
                )
            around = inside.chain[:start], inside.chain[end:]
            found += [
                self.chained(outside.scaled(m), (*around[0], *m.chain, *around[1])) for m in means
            ]
        return merged(found)

    def _sum(self, node: t.Sum) -> list[Monomial]:
        body = self.monomials(node.body)
        if any(isinstance(n, t.Delta) and node.index in n.children for n in t.walk(node.body)):
            body = [
                part for monomial in body for part in self._with_deltas_out(monomial, node.index)
            ]
        has_delta = any(picked_by_delta(monomial, node.index) for monomial in body)
        if len(body) > 1 and not self.splits and not has_delta:
            if all(monomial.number < 0 for monomial in body):
                return [-atom(replace(node, body=total(-monomial for monomial in body)))]
            return [atom(replace(node, body=total(positive_first(body))))]
        return merged(summed for monomial in body for summed in self._summed(monomial, node))

    def _with_deltas_out(self, monomial: Monomial, index: t.Var) -> list[Monomial]:
        """A bracket that holds a δ is multiplied out, so that the δ can pick its term."""
        for base, exponent in monomial.powers if not picked_by_delta(monomial, index) else ():
            if isinstance(base, t.Add) and exponent == 1:
                inside = [p for m in self.monomials(base) for p in self._with_deltas_out(m, index)]
                if all(picked_by_delta(part, index) for part in inside):
                    return self.times([monomial.scaled(atom(base, -UNIT))], inside)
        return [monomial]

    def _summed(self, monomial: Monomial, node: t.Sum) -> list[Monomial]:
        def runs(factor: Term) -> bool:
            return node.index.symbol in t.free(factor)

        if picked := picked_by_delta(monomial, node.index):
            rest = monomial.scaled(atom(picked[0], -UNIT))
            return self.monomials(t.substitute(rest.term, {node.index: picked[1]}))
        outside, inside = monomial.parted(runs)
        if self.splits:
            for base, _ in inside.powers:
                for var in base.factors if isinstance(base, t.Mul) else ():
                    var = var.arg if isinstance(var, t.Transpose) else var
                    if isinstance(var, t.Var) and var.symbol in self.opens and not runs(var):
                        inside = self.around(inside, var) or inside
        chain = list(inside.chain)
        before: list[Term] = []
        after: list[Term] = []
        moves = self.splits or not any(map(runs, chain))
        while moves and chain and not runs(chain[-1]):
            after.insert(0, chain.pop())
        while moves and chain and not runs(chain[0]):
            before.append(chain.pop(0))
        middle = self.chained(inside, chain)
        if not any(map(runs, middle.factors)):
            count = t.add(node.upper, t.Neg(node.lower), t.ONE)
            summed = self.times(self._factor(count), [middle])
        elif self.splits and len(parts := self._unwrapped([middle])) > 1:
            summed = [whole for part in parts for whole in self._summed(part, node)]
        elif middle.chain and middle.chain[0].shape[0] == 1:
            summed = list(map(self.transposed, self._whole_sum(self.transposed(middle), node)))
        else:
            summed = self._whole_sum(middle, node)
        return [self.chained(outside.scaled(m), (*before, *m.chain, *after)) for m in summed]

    def _whole_sum(self, body: Monomial, node: t.Sum) -> list[Monomial]:
        if (
            self.names
            and isinstance(inner := body.term, t.Sum)
            and node.index.symbol not in t.free(inner.lower, inner.upper)
        ):
            # A double sum may have a known value in its other order.
            turned = replace(node, body=inner.body)
            if (value := self._named(turned)) != [atom(turned)]:
                return self._sum(replace(inner, body=total(value, inner.shape)))
        key = node.index, node.lower, node.upper, body.kind
        return self._named(self.spelt.setdefault(key, replace(node, body=body.term)))
