"""What a loss predicts: the target at which a row would not pull on the unknowns at all.

For a loss of the residual y − f that is f. For a log-likelihood that is linear in y it is the
mean: σ(z) for the logistic loss, and eᶻ for Poisson's.
"""

from collections.abc import Collection
from functools import lru_cache
from typing import Any

import sympy as sp
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.terms import OutOfBudget
from derivations.terms.guard import guarded
from numeric.expressions import Stack


@lru_cache(maxsize=32)
def prediction(loss: Any, target: str, unknowns: tuple[str, ...]) -> Any | None:
    """The predictions of the symbol `target`: a column, one number for all rows, or None.

    >>> x, y, (w, i, n) = sp.IndexedBase("x"), sp.IndexedBase("y"), sp.symbols("w i n")
    >>> prediction(sp.Sum(abs(y[i] - w * x[i]), (i, 1, n)), "y", ("w",))
    Stack(w*x[i], (i, 1, n))
    """
    sums = [s for s in loss.atoms(sp.Sum) if target in names(s) and names(s) & set(unknowns)]
    if len({s.limits for s in sums}) > 1:
        return None
    found = _from_residual(loss, target, unknowns)
    if found is None and sums:
        found = _from_likelihood(loss, sums, target, unknowns)
    if found is None or found.is_Matrix:
        return found
    if not sums or len(sums[0].limits) > 1:
        return None
    (rows,) = sums[0].limits
    return Stack(found, rows) if found.has(rows[0]) else found


def names(expr: Any) -> set[str]:
    return {atom.name for atom in expr.atoms(sp.Symbol, sp.MatrixSymbol)}


def _observed(expr: Any, target: str) -> bool:
    match expr:
        case sp.Indexed() | MatrixElement():
            return getattr(expr.args[0], "name", None) == target
    return isinstance(expr, sp.MatrixSymbol) and expr.name == target


def _from_residual(loss: Any, target: str, unknowns: Collection[str]) -> Any | None:
    """f, if the target occurs only in y − f and f − y."""
    found = set()
    parts = sp.preorder_traversal(loss)
    for part in parts:
        if _observed(part, target):
            return None
        if isinstance(part, sp.Add) and names(part) & set(unknowns):
            others = [arg for arg in part.args if target not in names(arg)]
            own = [arg for arg in part.args if target in names(arg)]
            if len(own) == 1 and (_observed(own[0], target) or _observed(-own[0], target)):
                found.add(part.func(*(-a if _observed(own[0], target) else a for a in others)))
                parts.skip()
    return found.pop() if len(found) == 1 else None


def _from_likelihood(
    loss: Any, sums: list[Any], target: str, unknowns: Collection[str]
) -> Any | None:
    """The root in y of a row's derivative along the linear predictor."""
    marks = {s: sp.Dummy() for s in sums}
    outer = loss.xreplace(marks).doit(deep=True)
    row = sp.Add(*(outer.diff(mark) * s.function for s, mark in marks.items()))
    held = {part: sp.Dummy() for part in sp.ordered(row.atoms(sp.Trace, sp.Sum, sp.Indexed))}
    observed = [mark for part, mark in held.items() if _observed(part, target)]
    varied = [mark for part, mark in held.items() if names(part) & set(unknowns)]
    row = row.xreplace(held)
    varied += [symbol for symbol in sp.ordered(row.free_symbols) if symbol.name in unknowns]
    if len(observed) != 1 or row.has(*marks.values()):
        return None
    (y,), slope = observed, row.doit().diff(varied[0])
    if slope.diff(y) == 0 or slope.diff(y, 2) != 0:
        return None
    try:
        root = guarded(lambda: sp.powsimp(sp.cancel(-slope.subs(y, 0) / slope.diff(y))))
    except OutOfBudget:
        return None
    return root.xreplace({mark: part for part, mark in held.items()})
