"""The rules for Kronecker products, pseudo-inverses, eigenvalues and functions of matrices."""

from collections.abc import Callable, Mapping
from typing import Any

from flint import fmpq

from derivations import terms as t
from derivations.refuter import spectra
from derivations.refuter.matrices import Matrix, entries, transpose
from derivations.refuter.numbers import Number, Undecided, Undefined, primal, sign
from derivations.refuter.scope import Scope
from derivations.refuter.truth import certain, holds
from derivations.refuter.values import Value, evaluate, fitted, matrix, square

SERIES = ("exp", "sin", "cos", "sinh", "cosh")


def _kronecker(term: t.Kronecker, scope: Scope) -> Value:
    left, right = matrix(term.left, scope), matrix(term.right, scope)
    return fitted(term, [[x * y for x in above for y in row] for above in left for row in right])


def _eliminated(term: t.Term, scope: Scope) -> Matrix:
    """The rows, with a few eliminations on them paid for."""
    rows = matrix(term, scope)
    scope.world.budget.spend((20 + len(rows) * len(rows[0]) * 4) * scope.price)
    return rows


def _eigenvalues(term: t.Eigenvalues, scope: Scope) -> Value:
    scope.world.budget.spend(100 * scope.price)
    values = spectra.real_eigenvalues(square(term.arg, scope))
    if values is None:
        raise Undecided("some eigenvalues are not real")
    return fitted(term, [[x] for x in values])


def _largest(term: t.Largest, scope: Scope) -> Number:
    values = entries(matrix(term.arg, scope))
    for x in values:
        if all(y is x or sign(x - y) in (0, 1) for y in values):
            return x
    return spectra.descending(values)[0]


def _function(term: t.MatrixFunction, scope: Scope) -> Value:
    rows = square(term.arg, scope)
    scope.world.budget.spend((100 + len(rows) ** 4) * scope.price)

    def value(x: Number) -> Number:
        return evaluate(term.body, scope.given({term.index.symbol: x}))

    if term.name in SERIES:
        return fitted(term, spectra.exponential(rows, term.name))
    if domain := term.domain():
        if any(x is not primal(x) for x in entries(rows)) and len(rows) > 1:
            raise t.Unsupported("the derivative of a root or logarithm of a matrix is not known")
        if not certain(holds(t.And(domain), scope)):
            raise Undefined(f"it needs that {t.to_text(domain[0])}")
        return fitted(term, spectra.of_symmetric(rows, value))
    if not _is_unnamed(term.body):
        raise t.Unsupported("this function of a matrix is not known")
    nodes = [fmpq(k) for k in range(scope.world.degree + 1)]
    return fitted(term, spectra.interpolated(rows, nodes, value))


def _is_unnamed(body: t.Term) -> bool:
    """Whether it is f or one of its derivatives, which are polynomials here."""
    kinds = t.Call | t.At | t.Derivative | t.Definition | t.Var
    return sum(isinstance(node, t.Call) for node in t.walk(body)) == 1 and all(
        isinstance(node, kinds) for node in t.walk(body)
    )


RULES: Mapping[type, Callable[[Any, Scope], Value]] = {
    t.Kronecker: _kronecker,
    t.Vec: lambda n, s: fitted(n, [[x] for x in entries(transpose(matrix(n.arg, s)))]),
    t.Pseudoinverse: lambda n, s: fitted(n, spectra.pseudoinverse(_eliminated(n.arg, s))),
    t.Rank: lambda n, s: spectra.rank(_eliminated(n.arg, s)),
    t.Eigenvalues: _eigenvalues,
    t.Largest: _largest,
    t.MatrixNorm: lambda n, s: evaluate(n.formula, s),
    t.MatrixFunction: _function,
}
