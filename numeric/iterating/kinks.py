"""Kinks rounded off, so that Newton's method can follow the minimum as they sharpen again."""

from collections.abc import Collection
from functools import reduce

import sympy
from sympy import Abs, Expr, Max, Min, Piecewise, S, sqrt

from numeric.compiling.derivatives import reads
from numeric.compiling.entries import named
from numeric.compiling.indices import Total, mapped


def rounded_off(form: Expr, unknowns: Collection[str], widths: dict[str, Expr]) -> Expr:
    """|t| becomes √(t² + ε²), as do maxima and norms. `widths` collects each ε's name and t."""

    def root(square: Expr, size: Expr) -> Expr:
        widths[name := f"width {len(widths)}"] = size
        return sqrt(square + named(name) ** 2)

    def extreme(a: Expr, b: Expr, sign: int) -> Expr:
        return (a + b + sign * root((a - b) ** 2, a - b)) / 2

    def visit(node: Expr) -> Expr:
        if not reads(node, unknowns):
            return node
        if isinstance(node, Piecewise):
            ramp = _as_ramp(node, unknowns)
            return node if ramp is None else visit(ramp)
        node = mapped(visit, node)
        match node:
            case Abs():
                return root(node.args[0] ** 2, node.args[0])
            case Max() | Min():
                sign = 1 if isinstance(node, Max) else -1
                return reduce(lambda a, b: extreme(a, b, sign), node.args)
            case sympy.Pow() if node.exp == S.Half and isinstance(node.base, Total):
                return root(node.base, node)
        return node

    return visit(form)


def _as_ramp(cases: Expr, unknowns: Collection[str]) -> Expr | None:
    """b + c max(t, 0), for two cases that part at t = 0 and differ by c t."""
    if len(cases.args) != 2:
        return None
    (first, condition), (second, otherwise) = cases.args
    if not hasattr(condition, "gts") or otherwise not in (S.true, condition.negated):
        return None
    gap = condition.gts - condition.lts
    slope = sympy.cancel((first - second) / gap)
    return None if reads(slope, unknowns) else second + slope * Max(gap, 0)
