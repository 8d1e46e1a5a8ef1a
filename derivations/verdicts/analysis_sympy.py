"""Ask SymPy for one integral, limit or infinite sum over single letters. It is not trusted."""

from functools import lru_cache
from typing import Any

import sympy as sp

from derivations.terms import Prop, Term, Unsupported, Var
from derivations.terms.from_sympy import from_sympy
from derivations.terms.guard import guarded
from derivations.terms.to_sympy import to_sympy

Assumptions = tuple[tuple[Var, frozenset[str]], ...]

CALLS = 600_000


@lru_cache(maxsize=256)
def evaluate(term: Term, assumptions: Assumptions) -> tuple[Term, list[Prop]] | None:
    """The closed form, and the conditions under which SymPy gives it."""
    symbols = {
        sp.Symbol(var.name): sp.Symbol(var.name, **dict.fromkeys(sorted(known), True))
        for var, known in assumptions
    }
    expr = to_sympy(term)
    index = expr.args[1] if isinstance(expr, sp.Limit) else expr.variables[0]
    kind = "integer" if isinstance(expr, sp.Sum) else "real"
    symbols[index] = sp.Symbol(index.name, **{kind: True})
    try:
        value, conditions = guarded(lambda: _generic(_solved(expr.xreplace(symbols))), CALLS)
    except Exception:  # SymPy gives up by raising errors of many kinds, and so does the guard.
        return None
    if value.has(sp.Integral, sp.Sum, sp.Limit, sp.oo, -sp.oo, sp.zoo, sp.nan, sp.I):
        return None
    return _term(value), [_prop(condition) for condition in conditions]


def at_target(term: Term, index: Var, target: Term) -> Term:
    """The term at a point, expanded so that x + 0 and x − 0 are the same."""
    value = to_sympy(term).doit().subs(sp.Symbol(index.name), to_sympy(target).doit())
    return _term(guarded(value.expand))


def _solved(expr: Any) -> Any:
    body = expr.args[0].doit()
    if isinstance(expr, sp.Limit):
        _, index, target, side = expr.args
        return sp.limit(body, index, target, str(side))
    limits = [tuple(end.doit() for end in limit) for limit in expr.limits]
    return expr.func(body, *limits).doit()


def _generic(value: Any) -> tuple[Any, list[Any]]:
    """Each `Piecewise` by its first branch, whose condition is kept."""
    conditions: list[Any] = []

    def first(*pieces: Any) -> Any:
        branch, condition = pieces[0]
        conditions.extend(sp.And.make_args(_real(condition)))
        return branch

    value = value.replace(sp.Piecewise, first)
    if value.has(sp.gamma, sp.lowergamma, sp.erfc):
        value = sp.gammasimp(value.rewrite(sp.erfc, sp.erf))
    return value, [condition for condition in conditions if condition != sp.true]


def _real(condition: Any) -> Any:
    """A condition on complex parameters as one on real ones. Of alternatives, the first will do."""
    if isinstance(condition, sp.And):
        return sp.And(*map(_real, condition.args))
    if isinstance(condition, sp.Or):
        return _real(min(condition.args, key=sp.count_ops))
    if isinstance(condition, sp.Rel):
        if angles := condition.atoms(sp.arg):
            return sp.And(*(angle.args[0] > 0 for angle in angles))
        if condition.has(sp.oo, -sp.oo):
            return sp.true
    return condition


def _term(expr: Any) -> Term:
    term = from_sympy(expr)
    if not isinstance(term, Term):
        raise Unsupported("SymPy gave no value")
    return term


def _prop(expr: Any) -> Prop:
    prop = from_sympy(expr)
    if not isinstance(prop, Prop):
        raise Unsupported("SymPy gave no condition")
    return prop
