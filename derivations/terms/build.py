"""Shorthands that build common terms. They group and flatten, but do no algebra."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, reduce

from derivations.terms.errors import ShapeError, Unsupported
from derivations.terms.nodes import (
    Add,
    Const,
    Expect,
    Filled,
    Integral,
    Limit,
    Mul,
    Neg,
    Num,
    Part,
    Pow,
    Product,
    Stack,
    Sum,
    Transpose,
    Var,
    common_shape,
)
from derivations.terms.sizes import (
    SCALAR,
    Shape,
    Size,
    linear_parts,
    size_factors,
    size_product,
    total,
)
from derivations.terms.statements import Relation
from derivations.terms.symbols import fresh
from derivations.terms.tree import Node, Term, remembered, walk


@lru_cache(maxsize=1 << 10)
def num(value: int | Fraction) -> Num:
    return Num(Fraction(value))


ZERO, ONE, TWO = num(0), num(1), num(2)
E, PI, INFINITY = Const("e"), Const("pi"), Const("infinity")


def zeros(shape: Shape) -> Term:
    return ZERO if shape == SCALAR else Filled(0, shape)


def add(*terms: Term) -> Term:
    return Add(terms) if len(terms) > 1 else terms[0] if terms else ZERO


def sub(left: Term, right: Term) -> Term:
    return Add((left, Neg(right)))


def mul(*factors: Term) -> Term:
    """The product, with a run such as wᵀx taken as a scalar where only that makes it fit."""
    if len(factors) < 2:
        return factors[0] if factors else ONE
    try:
        return Mul(factors)
    except ShapeError:
        grouped: list[Term] = []
        for factor in factors:
            grouped.append(factor)
            rows = [k for k, row in enumerate(grouped) if row.shape[0] == 1 and not row.is_scalar]
            if rows and factor.shape[1] == 1 and not factor.is_scalar:
                grouped[rows[-1] :] = [Mul(tuple(grouped[rows[-1] :]))]
        return Mul(tuple(grouped))


def equation(left: Term, right: Term) -> Relation:
    return Relation("=", left, right)


def covariance(left: Term, right: Term) -> Term:
    """E[(a − E a)(b − E b)ᵀ]; the variance is `covariance(a, a)`."""
    other = sub(right, Expect(right))
    return Expect(Mul((sub(left, Expect(left)), other if other.is_scalar else Transpose(other))))


def entrywise(formula: Callable[..., Term], *args: Term) -> Term:
    """The matrix of a scalar formula of matching entries. A scalar argument serves all entries."""
    matrices = [arg for arg in args if not arg.is_scalar]
    if not matrices:
        return formula(*args)
    rows, columns = common_shape("combine entry by entry", matrices)
    sample = formula(*(arg if arg.is_scalar else Part(arg, ONE, ONE) for arg in args))
    i, j = fresh(Var("i"), sample, *args), fresh(Var("j"), sample, *args)
    place = (ONE if rows == 1 else i), (ONE if columns == 1 else j)
    entry = formula(*(arg if arg.is_scalar else Part(arg, *place) for arg in args))
    row = entry if columns == 1 else Transpose(Stack(j, columns, entry))
    return row if rows == 1 else Stack(i, rows, row)


def size_term(size: Size) -> Term:
    letters, constant = linear_parts(size)
    terms = [
        mul(*[num(count)] * (count != 1), *map(Var, size_factors(name))) for name, count in letters
    ]
    return add(*terms, *[num(constant)] * bool(constant))


@remembered
def term_size(term: Term) -> Size:
    """The size that a term such as d + 1 spells.

    >>> term_size(sub(add(Var("d"), ONE), ONE))
    'd'
    """
    match term:
        case Num(value) if value.denominator == 1:
            return int(value)
        case Var(name, (1, 1), ()):
            return name
        case Add(terms):
            return total((term_size(part), 1) for part in terms)
        case Neg(arg):
            return total([(term_size(arg), -1)])
        case Mul(factors):
            return reduce(size_product, map(term_size, factors))
        case Pow(base, Num(2)):
            return term_size(Mul((base, base)))
    raise Unsupported("a size must be a whole number, a letter, or a sum or product of those")


def is_open(node: Node) -> bool:
    """Whether it is an integral, a limit, or a sum or product without end."""
    if isinstance(node, (Sum, Product)):
        return INFINITY in walk(node.lower, node.upper)
    return isinstance(node, (Integral, Limit))
