"""Guesses at the best point of a formula in one number. SymPy makes them, and is not trusted."""

from functools import lru_cache

from derivations import terms as t
from derivations.terms import Term, Var
from derivations.terms.tree import kinds_in

CALLS, MAX_WEIGHT, MAX_GUESSES = 300_000, 40, 2
_ELEMENTARY = {t.Add, t.Neg, t.Mul, t.Div, t.Pow, t.Apply, t.Num, t.Const, Var}


@lru_cache(maxsize=64)
def stationary_points(objective: Term, x: Var) -> tuple[Term, ...]:
    symbols = [node for node in t.walk(objective) if isinstance(node, Var)]
    if objective.weight > MAX_WEIGHT or not kinds_in(objective) <= _ELEMENTARY:
        return ()
    if x not in symbols or any(var.indices or not var.is_scalar for var in symbols):
        return ()

    import sympy as sp

    from derivations.terms.from_sympy import from_sympy
    from derivations.terms.guard import guarded
    from derivations.terms.to_sympy import to_sympy

    letters = {var: Var(letter) for var, letter in zip(symbols, "abcdfghjklmn", strict=False)}
    try:
        formula, unknown = to_sympy(t.substitute(objective, letters)), to_sympy(letters[x])
        roots = guarded(lambda: sp.solve(formula.diff(unknown), unknown, check=False), CALLS)
        found = [from_sympy(root) for root in roots[:MAX_GUESSES] if not root.has(sp.I)]
    except Exception:  # SymPy gives up by raising errors of many kinds, and so does the guard.
        return ()
    back = {letter: var for var, letter in letters.items()}
    return tuple(t.substitute(root, back) for root in found if isinstance(root, Term))
