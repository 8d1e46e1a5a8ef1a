"""Whether a statement holds at a point: yes, no, or too close for the balls to tell."""

import operator
from collections.abc import Iterable
from typing import TypeAlias

from flint import fmpq

from derivations import terms as t
from derivations.refuter import matrices, spectra
from derivations.refuter.matrices import each, entries
from derivations.refuter.numbers import (
    Number,
    Undecided,
    sign,
)
from derivations.refuter.scope import Scope
from derivations.refuter.structures import ZEROS
from derivations.refuter.values import (
    evaluate,
    matrix,
    square,
)
from derivations.terms import Prop, Term

Truth: TypeAlias = bool | None  # None if the balls leave it open


# The signs of left − right that each relation allows.
SIGNS = {"=": (0,), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}


def differences(left: Term, right: Term, scope: Scope) -> list[Number]:
    if left.is_scalar:
        return [evaluate(left, scope) - evaluate(right, scope)]
    return entries(each(operator.sub, evaluate(left, scope), evaluate(right, scope)))


def certain(truth: Truth) -> bool:
    if truth is None:
        raise Undecided("a condition is too close to call")
    return truth


def _all(truths: Iterable[Truth]) -> Truth:
    found = set(truths)
    return False if False in found else None if None in found else True


def _not(truth: Truth) -> Truth:
    return None if truth is None else not truth


def _signed(values: Iterable[Number], allowed: tuple[int, ...]) -> Truth:
    truth: Truth = True
    for x in values:
        if (side := sign(x)) is None:
            truth = None
        elif side not in allowed:
            return False
    return truth


def holds(statement: Prop, scope: Scope) -> Truth:
    """Whether the statement is true, or `Undefined` if one of its terms is."""
    if type(statement) is t.Relation and statement.sign in SIGNS:
        return _signed(differences(statement.left, statement.right, scope), SIGNS[statement.sign])
    match statement:
        case t.Relation("!=", left, right):
            return _not(_signed(differences(left, right, scope), (0,)))
        case t.And(parts):
            return _all([holds(part, scope) for part in parts])
        case t.Implies(premise, conclusion):
            return _not(_all([holds(premise, scope), _not(holds(conclusion, scope))]))
        case t.Iff(left, right):
            first, second = holds(left, scope), holds(right, scope)
            return None if None in (first, second) else first == second
        case t.Member(term, values):
            return _not(_all([holds(t.Relation("!=", term, value), scope) for value in values]))
        case t.Is(term, "integer"):
            return _all(x.q == 1 if type(x) is fmpq else None for x in entries(matrix(term, scope)))
        case t.Is(term, "invertible"):
            return _not(_signed([matrices.determinant(square(term, scope))], (0,)))
        case t.Is(term, "real in its spectrum"):
            return spectra.real_eigenvalues(square(term, scope)) is not None
        case t.Is(term, kind) if kind in ZEROS:
            rows, is_zero = enumerate(matrix(term, scope)), ZEROS[kind]
            return _signed((x for i, row in rows for j, x in enumerate(row) if is_zero(i, j)), (0,))
        case t.Is(term, "positive definite" | "positive semidefinite" as kind):
            if term.shape[0] != term.shape[1]:
                return False
            return matrices.is_definite(square(term, scope), strictly="semi" not in kind)
    return None
