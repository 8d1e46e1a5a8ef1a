"""Whether a loss is convex by the way it is built, so that one search from one start is enough."""

from collections.abc import Collection

from sympy import Abs, Add, Expr, Max, Min, Mul, Pow, S, cosh, exp, log

from numeric.compiling.derivatives import is_affine, reads
from numeric.compiling.indices import Axis, Over, Total, bind, free_axes, opened
from numeric.compiling.stability import LogSumExp, Softplus

RISING_AND_CONVEX = (exp, Softplus, LogSumExp, Max)


class _Unknown(Exception):
    pass


def convex_if(form: Expr, unknowns: Collection[str]) -> list[Expr] | None:
    """Arrays of data that make `form` convex if none has a negative entry, or else None."""
    needed: list[Expr] = []

    def visit(node: Expr, weight: Expr) -> None:
        """Makes sure that `weight` times `node` is convex."""
        if is_affine(node, unknowns):
            return
        varying = [part for part in node.args if reads(part, unknowns)]
        match node:
            case Add() | Total():
                for part in varying:
                    visit(part, weight)
            case Over():
                visit(opened(node)[1], weight)
            case Mul() if len(varying) == 1:
                visit(varying[0], weight * Mul(*(f for f in node.args if f not in varying)))
            case log() | Min():
                require(-weight)
                for part in varying:
                    visit(part, S.NegativeOne)
            case _ if isinstance(node, RISING_AND_CONVEX):
                require(weight)
                for part in varying:
                    visit(part, S.One)
            case _ if _is_norm(node, unknowns):
                require(weight)
            case Pow() if node.exp.is_Number and node.exp >= 1 and _is_size(node.base):
                require(weight)
                visit(node.base, S.One)
            case _:
                raise _Unknown

    def require(weight: Expr) -> None:
        if weight.is_Number and weight < 0:
            raise _Unknown
        if not weight.is_Number:
            axes: list[Axis] = sorted(free_axes(weight), key=lambda axis: -axis.args[0])
            needed.append(bind(axes, weight))

    try:
        visit(form, S.One)
    except _Unknown:
        return None
    return list(dict.fromkeys(needed))


def _is_norm(node: Expr, unknowns: Collection[str]) -> bool:
    """|t|, cosh t, an even power of t or the root of a sum of t², for an affine t."""
    if isinstance(node, Abs | cosh) or (node.is_Pow and node.exp.is_even and node.exp.is_positive):
        return is_affine(node.args[0], unknowns)
    if not (node.is_Pow and node.exp == S.Half):
        return False
    terms = list(Add.make_args(node.base))
    while any(isinstance(term, Total) for term in terms):
        terms = [t.args[0].args[1] if isinstance(t, Total) else t for t in terms]
    return all(t.is_Pow and t.exp == 2 and is_affine(t.base, unknowns) for t in terms)


def _is_size(node: Expr) -> bool:
    """Whether it is never negative."""
    return isinstance(node, Abs | exp | Softplus) or (isinstance(node, Max) and 0 in node.args)
