"""Derivatives in the index form: the Jacobians and Hessians that a derivation does not state."""

from collections.abc import Collection

import sympy
from sympy import Add, Dummy, Expr, Mul, S, exp

from numeric.compiling.entries import named
from numeric.compiling.indices import (
    Axis,
    Entry,
    Joined,
    Node,
    Over,
    Total,
    bind,
    delta,
    free_axes,
    fresh,
    opened,
    peeled,
    total,
)
from numeric.compiling.signature import Signature
from numeric.compiling.stability import LogSumExp, Sigmoid, Softplus

STEPS = (sympy.sign, sympy.floor, sympy.ceiling, sympy.Heaviside)


class NoDerivative(Exception):
    """The unknown lies in an inverse, a determinant or a long product, where differences serve."""


def reads(form: Expr, names: Collection[str]) -> bool:
    return any(symbol.name in names for symbol in form.free_symbols)


def jacobian(form: Expr, name: str, signature: Signature) -> Expr:
    """The array of derivatives, with the axes of the unknown before those of `form`."""
    own = [fresh(*span) for span in signature.ranges[name]]
    axes, body = peeled(form)
    return bind([*own, *axes], _Derivative(name, own, signature).of(body))


def is_affine(form: Expr, names: Collection[str]) -> bool:
    """Whether it is a constant plus multiples of the unknowns' entries, as it is written."""
    if not reads(form, names) or form.is_Symbol:
        return True
    varying = [part for part in form.args if reads(part, names)]
    if isinstance(form, Entry):
        return varying == [form.args[0]]
    is_linear = isinstance(form, Add | Over | Total | Joined)
    return (is_linear or (form.is_Mul and len(varying) == 1)) and all(
        is_affine(part, names) for part in varying
    )


class _Derivative:
    def __init__(self, name: str, axes: list[Axis], signature: Signature) -> None:
        self.symbol, self.axes, self.lengths = named(name), axes, signature.lengths

    def of(self, form: Expr) -> Expr:
        if not form.has(self.symbol) or isinstance(form, STEPS):
            return S.Zero
        match form:
            case sympy.Symbol():
                return S.One
            case Entry() if form.args[0] == self.symbol:
                return Mul(*map(delta, form.args[1:], self.axes))
            case Total():
                axis, body = opened(form.args[0])
                return total(self.of(body), [axis], self.lengths)
            case LogSumExp():
                axis, body = opened(form.args[0])
                return total(exp(body - form) * self.of(body), [axis], self.lengths)
            case Joined():
                pieces = (bind([axis], self.of(body)) for axis, body in map(opened, form.args[1:]))
                return Joined(form.args[0], *pieces)
            case sympy.Piecewise():
                return sympy.Piecewise(*((self.of(value), case) for value, case in form.args))
        return self.gathered(
            [
                _partial(form, place) * self.of(part)
                for place, part in enumerate(form.args)
                if part.has(self.symbol)
            ]
        )

    def gathered(self, terms: list[Expr]) -> Expr:
        """The sum, with what runs along the unknown's axes taken out, so that it is built once."""
        groups: dict[Expr, list[Expr]] = {}
        for term in terms:
            factors = Mul.make_args(term)
            along = [factor for factor in factors if free_axes(factor) & set(self.axes)]
            groups.setdefault(Mul(*along), []).append(Mul(*(f for f in factors if f not in along)))
        return Add(*(along * Add(*rest) for along, rest in groups.items()))


def _partial(form: Expr, place: int) -> Expr:
    """The derivative of a node by one of its children."""
    child, others = form.args[place], form.args[:place] + form.args[place + 1 :]
    match form:
        case Add():
            return S.One
        case Mul():
            return Mul(*others)
        case sympy.Pow():
            return form * sympy.log(form.base) if place else form.exp * child ** (form.exp - 1)
        case sympy.Abs():
            return sympy.sign(child)
        case sympy.Max():
            return sympy.Heaviside(child - sympy.Max(*others))
        case sympy.Min():
            return sympy.Heaviside(sympy.Min(*others) - child)
        case Sigmoid():
            return form * Sigmoid(-child)
        case Softplus():
            return Sigmoid(child)
        case Node():
            raise NoDerivative
    marks = [Dummy(real=True) for _ in form.args]
    slope = form.func(*marks).diff(marks[place])
    if slope.has(sympy.Derivative):
        raise NoDerivative
    return slope.xreplace(dict(zip(marks, form.args, strict=True)))
