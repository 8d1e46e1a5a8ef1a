"""A stationarity equation as monomials that add up to zero, and the moves that solve one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from derivations import terms as t
from derivations.steps.calculus.algebra import Algebra
from derivations.steps.calculus.factoring import factored
from derivations.steps.calculus.monomials import (
    UNIT,
    Monomial,
    atom,
    common_factor,
    denominator,
    positive_first,
    total,
)
from derivations.steps.calculus.rewriting import exponent_of
from derivations.steps.sections.problem import Problem, symbols
from derivations.terms import Symbol, Term, Var

Monomials = list[Monomial]


class NoClosedForm(Exception):
    """The equations are of no kind that these moves solve."""


class Linear(NamedTuple):
    """`left` · unknown · `right`."""

    left: Monomials
    unknown: Term
    right: tuple[Term, ...] = ()

    @property
    def term(self) -> Term:
        return Algebra().tidy(t.mul(total(self.left), self.unknown, *self.right))


def involves(monomial: Monomial, symbols: Iterable[Symbol]) -> bool:
    return not t.free(*monomial.factors).isdisjoint(symbols)


def cleared(equation: Monomials, problem: Problem) -> Monomials:
    """The equation without denominators, inverses, and common factors that cannot be zero."""
    if not equation:
        raise NoClosedForm
    equation = [monomial.scaled(denominator(equation)) for monomial in equation]
    divisor = common_factor(equation).parted(lambda base: not problem.is_positive(base))[0]
    equation = [monomial.scaled(divisor.raised(-1)) for monomial in equation]
    algebra = problem.algebra
    for end in (0, -1):
        ends = [monomial.chain[end] for monomial in equation if monomial.chain]
        inverse = next((matrix for matrix in ends if isinstance(matrix, t.Inverse)), None)
        if inverse and (set(ends) == {inverse} or inverse.arg in problem.unknowns):
            by = [atom(inverse.arg)]
            equation = algebra.times(by, equation) if end == 0 else algebra.times(equation, by)
    return equation


def degree(monomial: Monomial, symbols: frozenset[Symbol]) -> Fraction | None:
    """The degree in the symbols, or None if it is no polynomial in them."""
    found = Fraction(0)
    for factor, exponent in (*monomial.powers, *((matrix, UNIT) for matrix in monomial.chain)):
        for part in factor.factors if isinstance(factor, t.Mul) else [factor]:
            if symbols & t.free(part):
                if not isinstance(part.arg if isinstance(part, t.Transpose) else part, Var):
                    return None
                found += abs(exponent) if exponent > 0 else 2 - exponent
    return found


def sides(equation: Monomials, symbols: frozenset[Symbol]) -> tuple[Monomials, Monomials]:
    """The terms with unknowns, not all of them negative, and the others moved across."""
    left = [monomial for monomial in equation if involves(monomial, symbols)]
    if not left:
        raise NoClosedForm
    if all(monomial.number < 0 for monomial in left):
        return sides([-monomial for monomial in equation], symbols)
    return positive_first(left), _constants(equation, symbols)


def collected(monomials: Monomials, unknown: Var, algebra: Algebra) -> Linear:
    """Terms that are linear in the unknown, with the unknown taken out."""
    if unknown.is_scalar:
        return Linear([monomial.scaled(atom(unknown, -UNIT)) for monomial in monomials], unknown)
    lefts, rights = [], []
    for monomial in monomials:
        monomial = algebra.around(monomial, unknown) or monomial
        if unknown not in monomial.chain:
            raise NoClosedForm
        place = monomial.chain.index(unknown)
        lefts.append(replace(monomial, chain=monomial.chain[:place]))
        rights.append(monomial.chain[place + 1 :])
    if len(set(rights)) == 1:
        return Linear(_padded(lefts, unknown.shape[0]), unknown, rights[0])
    if any(left.chain for left in lefts):
        raise NoClosedForm
    behind = [replace(left, chain=right) for left, right in zip(lefts, rights, strict=True)]
    return Linear([Monomial()], unknown, (total(_padded(behind, unknown.shape[1])),))


def as_matrix(
    system: Sequence[Monomials], unknowns: Sequence[Var], problem: Problem
) -> tuple[Monomial, Term, Term]:
    """c, A and r, such that the derivatives by the scalars θ are c (Aθ − r)."""
    every, moving = [monomial for row in system for monomial in row], symbols(unknowns)
    below = denominator(every)
    factor = common_factor([m.scaled(below) for m in every]).scaled(below.raised(-1))
    factor = factor.parted(lambda base: not problem.is_positive(base))[0]
    factor = -factor if problem.maximize else factor
    rows = [[monomial.scaled(factor.raised(-1)) for monomial in row] for row in system]
    if any(degree(monomial, moving) not in (0, 1) for row in rows for monomial in row):
        raise NoClosedForm

    def entry(row: Monomials, unknown: Var) -> Term:
        return total(m.scaled(atom(unknown, -UNIT)) for m in row if unknown in m.factors)

    matrix = t.Block(tuple(tuple(entry(row, unknown) for unknown in unknowns) for row in rows))
    return factor, matrix, t.Block(tuple((total(_constants(row, moving)),) for row in rows))


def _constants(equation: Monomials, symbols: frozenset[Symbol]) -> Monomials:
    return positive_first([-monomial for monomial in equation if not involves(monomial, symbols)])


def divided(right: Monomials, linear: Linear, algebra: Algebra) -> Term:
    """The unknown of `linear` = `right`."""
    if not right:
        return t.zeros(linear.unknown.shape)
    left, value = total(linear.left), total(right)
    if len(linear.left) == 1:
        scalar, chain = linear.left[0].raised(-1), linear.left[0].chain
        each = [monomial.scaled(scalar) for monomial in right]
        value = total(each) if denominator(each) == Monomial() else t.mul(scalar.term, value)
        left = t.mul(*chain)
    parts = algebra.opening(()).monomials(value)
    if not left.is_scalar and len(parts) > 1 and len({abs(part.number) for part in parts}) == 1:
        value = factored(parts, value.shape)
    behind = [t.Inverse(t.mul(*linear.right))] if linear.right else []
    return algebra.opening(()).tidy(t.mul(t.Inverse(left), value, *behind))


def isolated(equation: Monomials, unknown: Var) -> Linear:
    """The equation's one function of a scalar unknown, such as σ² or eᵇ, and its coefficient."""
    left, _ = sides(equation, symbols([unknown]))
    pairs = [monomial.parted(lambda base: unknown.symbol in t.free(base)) for monomial in left]
    if not unknown.is_scalar or len({function for _, function in pairs}) != 1:
        raise NoClosedForm
    return Linear([coefficient for coefficient, _ in pairs], pairs[0][1].term)


def undone(function: Term, value: Term, unknown: Var, problem: Problem) -> tuple[Term, Term, str]:
    """Both sides of `function` = `value` with the outermost function undone, and the rule."""
    match function:
        case t.Pow(base, power) if unknown.symbol not in t.free(power) and (
            problem.is_positive(base) or (_is_odd(power) and problem.is_positive(value))
        ):
            inverse = problem.algebra.tidy(t.Div(t.ONE, power))
            root = t.call("sqrt", value) if power == t.TWO else t.Pow(value, inverse)
            return base, root, "take the positive root"
        case t.Apply("sqrt", (arg,)):
            return arg, t.Pow(value, t.TWO), "square both sides"
        case t.Apply("log", (arg,)):
            return arg, t.call("exp", value), "take exponentials"
    if exponent := exponent_of(function):
        if isinstance(value, t.Apply) and value.name == "sqrt":
            return (
                exponent,
                t.mul(t.Div(t.ONE, t.TWO), t.call("log", *value.args)),
                "take logarithms",
            )
        return exponent, t.call("log", value), "take logarithms"
    if logit := problem.rules.logit(function):
        return logit, t.call("log", t.Div(value, t.sub(t.ONE, value))), "take the logit"
    raise NoClosedForm


def _is_odd(power: Term) -> bool:
    return isinstance(power, t.Num) and power.value % 2 == 1


def _padded(monomials: Monomials, size: t.Size) -> Monomials:
    """Beside a matrix, a scalar λ is λI."""
    if not any(monomial.chain for monomial in monomials):
        return monomials
    return [m if m.chain else replace(m, chain=(t.Identity(size),)) for m in monomials]
