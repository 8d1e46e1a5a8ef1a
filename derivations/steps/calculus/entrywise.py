"""Between a matrix and the scalar formula for its entries, so that scalar algebra serves both.

>>> p, y = t.Var("p", ("n", 1)), t.Var("y", ("n", 1))
>>> formula = entry(t.Hadamard((p, t.sub(t.Filled(1, p.shape), y))))
>>> t.to_text(lifted(t.mul(t.TWO, formula), p.shape))
'2 (p ⊙ (𝟏 - y))'
"""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise

from derivations import terms as t
from derivations.steps.calculus.algebra import Algebra
from derivations.steps.calculus.monomials import Monomial, hadamard, total
from derivations.steps.calculus.rewriting import has
from derivations.terms import Shape, Term, Var

# No author's symbol has a space in its name.
ROW, COLUMN = Var("any row"), Var("any column")

Place = tuple[Term, Term]
ANYWHERE: Place = ROW, COLUMN


def entry(term: Term, place: Place = ANYWHERE) -> Term:
    """The entry at a place, in the entries of the parts that are not made entry by entry."""

    def of(part: Term) -> Term:
        return entry(part, place)

    if term.is_scalar:
        return term
    match term:
        case t.Filled(value):
            return t.num(value)
        case t.Add() | t.Neg() | t.Div():
            return term.map(of)
        case t.Hadamard(factors):
            return t.mul(*map(of, factors))
        case t.Apply("quotient", (top, bottom)):
            return t.Div(of(top), of(bottom))
        case t.Entrywise(index, arg, body):
            return t.substitute(body, {index: of(arg)})
        case t.Apply():
            return term.map(of)
        case t.Mul(factors):
            scalars = [factor for factor in factors if factor.is_scalar]
            first, *others = [factor for factor in factors if not factor.is_scalar]
            if not others:
                return t.mul(*scalars, of(first))
            if term.shape[1] == 1 and (column := diagonal(first)):
                return t.mul(*scalars, of(column), of(t.mul(*others)))
            if scalars:
                return t.mul(*scalars, of(t.mul(first, *others)))
    row, column = (t.ONE if size == 1 else k for size, k in zip(term.shape, place, strict=True))
    return t.Part(term, row, column)


def unit_vector(place: Term, size: t.Size) -> Term:
    """A column of the identity matrix."""
    return t.Part(t.Identity(size), None, place)


def diagonal(matrix: Term) -> Term | None:
    """The column of which a matrix is the diagonal matrix, if its form shows one."""
    match matrix:
        case t.Diag(column) if column.shape[1] == 1:
            return column
        case t.Inverse(inner) if own := diagonal(inner):
            return t.call("quotient", t.Filled(1, own.shape), own)
    return None


def lifted(formula: Term, shape: Shape, place: Place = ANYWHERE) -> Term:
    """The matrix that has this entry at every place, or `Unsupported`."""
    if shape == t.SCALAR:
        return formula
    lifting = _Lifting(shape, place)
    return total(map(lifting.monomial, Algebra().monomials(formula)), shape)


def unstacked(term: Term) -> Term:
    """A column that is written entry by entry, [f(z₁); …; f(zₙ)], as a whole, if it can be."""
    if isinstance(term, t.Stack) and term.shape[1] == 1:
        with suppress(t.Unsupported):
            return lifted(term.body, term.shape, (term.index, t.ONE))
    return term


def summed(formula: Term, size: t.Size, index: Var = ROW) -> Term:
    """The sum of an entry's formula over a column, in scalar products, or `Unsupported`."""
    lifting, algebra = _Lifting((size, 1), (index, t.ONE)), Algebra()
    parts = []
    for monomial in algebra.monomials(formula):
        outside, inside = monomial.parted(lifting.runs)
        plain = [pair for pair in inside.powers if pair[1] >= 1]
        first = Monomial()
        if plain and sum(abs(exponent) for _, exponent in inside.powers) > 1:
            first = Monomial(powers=((min(plain, key=lambda p: p[0].weight)[0], Fraction(1)),))
        left, right = (lifting.monomial(m).term for m in (first, inside.scaled(first.raised(-1))))
        parts.append(t.mul(outside.term, t.mul(t.Transpose(left), right)))
    return algebra.tidy(t.add(*parts))


def compact(term: Term) -> Term:
    """Each product entry by entry with like factors joined: diag(𝟏 ⊘ p) y is y ⊘ p."""

    def joined(part: Term) -> Term:
        if isinstance(part, t.Hadamard):
            return lifted(entry(part), part.shape)
        if not isinstance(part, t.Mul):
            return part
        for place, (left, right) in enumerate(pairwise(part.factors)):
            if (column := diagonal(left)) and (
                has(column, t.Apply, t.Hadamard) or is_entrywise(right)
            ):
                before, after = part.factors[:place], part.factors[place + 2 :]
                if other := diagonal(right):
                    return joined(
                        t.mul(*before, t.Diag(joined(t.Hadamard((column, other)))), *after)
                    )
                if right.shape == column.shape:
                    return joined(t.mul(*before, joined(t.Hadamard((right, column))), *after))
        return part

    def outside_derivatives(part: Term) -> Term:
        return part if isinstance(part, t.Derivative) else joined(part.map(outside_derivatives))

    return outside_derivatives(term) if has(term, t.Hadamard, t.Diag) else term


def is_entrywise(term: Term) -> bool:
    """Whether a term holds a product or a quotient entry by entry."""
    return any(
        isinstance(node, t.Hadamard) or (isinstance(node, t.Apply) and node.name == "quotient")
        for node in t.walk(term)
    )


class _Lifting:
    def __init__(self, shape: Shape, place: Place) -> None:
        self.shape, self.place = shape, place
        self.own = tuple(t.ONE if size == 1 else k for size, k in zip(shape, place, strict=True))

    def runs(self, term: Term) -> bool:
        return bool(t.free(term) & t.free(*self.place))

    def monomial(self, monomial: Monomial) -> Monomial:
        outside, inside = monomial.parted(self.runs)
        above = self._product([pair for pair in inside.powers if pair[1] > 0])
        if below := [(base, -exponent) for base, exponent in inside.powers if exponent < 0]:
            above = t.call("quotient", above, self._product(below))
        return Monomial(chain=(above,)).scaled(outside)

    def _product(self, powers: Sequence[tuple[Term, Fraction]]) -> Term:
        factors = []
        for base, exponent in powers:
            whole = self._atom(base)
            if exponent in (1, 2):
                factors += [whole] * int(exponent)
            elif exponent == Fraction(1, 2):
                factors.append(t.call("sqrt", whole))
            else:
                factors.append(t.entry_power(whole, t.num(exponent)))
        return hadamard(factors, self.shape)

    def _whole(self, formula: Term) -> Term:
        return lifted(formula, self.shape, self.place) if self.runs(formula) else formula

    def _atom(self, base: Term) -> Term:
        match base:
            case t.Part(arg, row, column) if (
                (row, column) == self.own and arg.shape == self.shape and not self.runs(arg)
            ):
                return arg
            case t.Add() | t.Mul() | t.Div() if Algebra().monomials(base)[0].factors != (base,):
                return self._whole(base)
            case t.Apply():
                return base.map(self._whole)
            case t.Pow(t.Const("e"), exponent):
                return t.call("exp", self._whole(exponent))
            case t.Pow(inner, exponent) if not self.runs(exponent):
                return t.entry_power(self._whole(inner), exponent)
            case t.Call(name, (arg,)):
                return t.entry_call(name, self._whole(arg))
            case t.At(slope, (point,)) if not self.runs(slope):
                name = next(node.name for node in t.walk(slope) if isinstance(node, t.Call))
                primes = sum(isinstance(node, t.Derivative) for node in t.walk(slope))
                return t.entry_call(name, self._whole(point.body), primes)
        raise t.Unsupported("this cannot be written in whole vectors and matrices")
