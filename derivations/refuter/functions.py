"""The rows of the function table on numbers: by ball, by derivative or by expansion."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from flint import arb, fmpq, fmpz

from derivations import terms as t
from derivations.refuter.numbers import (
    CURVED,
    MAX_BITS,
    Affine,
    Dual,
    Number,
    Undecided,
    Undefined,
    bounded,
    primal,
    real_power,
)
from derivations.refuter.scope import Scope
from derivations.refuter.truth import holds
from derivations.refuter.values import evaluate
from derivations.terms import Unsupported

_PARAMETERS = (t.Var("#1"), t.Var("#2"))


_PARAMETER_SYMBOLS = [parameter.symbol for parameter in _PARAMETERS]


@cache
def _template(name: str, column: str) -> Any:
    row = t.FUNCTIONS[name]
    formula = getattr(row, column)
    return formula and formula(*_PARAMETERS[: row.arity])


def apply(name: str, args: list[Number], scope: Scope) -> Number:
    """A function of the table, on numbers."""
    row, x = t.FUNCTIONS[name], args[0]

    def at(values: Iterable[Number]) -> Scope:
        return scope.given(dict(zip(_PARAMETER_SYMBOLS, values, strict=False)))

    try:
        if row.ball and type(x) is Dual:
            if not row.derivative:
                raise Unsupported(f"the derivative of {name} is not known")
            value = apply(name, [x.value], scope)
            return Dual(
                x.tag, value, evaluate(_template(name, "derivative"), at([x.value])) * x.slope
            )
        if row.domain and Affine not in map(type, plain := list(map(primal, args))):
            inside = holds(_template(name, "domain"), at(plain))
            if not inside:
                raise (Undecided if inside is None else Undefined)(f"{name} has no value there")
        if row.ball is None:
            return evaluate(_template(name, "expansion"), at(args))
    except Undefined as error:
        error.term = None  # The user's term is to blame, and not a part of the table's formula.
        raise
    return CURVED if type(x) is Affine else _primitive(row.ball, x)


def _primitive(method: str, x: Number) -> Number:
    if type(x) is fmpq:
        match method:
            case "sqrt":
                return real_power(x, fmpq(1, 2))
            case "__abs__" | "floor":
                return fmpq(getattr(x, method)())
            case "gamma" if x.q == 1 and x.p * x.height_bits() < MAX_BITS:
                return fmpq(fmpz.fac_ui(int(x.p) - 1))
            case "rgamma" if x.q == 1:
                return 1 / _primitive("gamma", x) if x > 0 else fmpq(0)
    value = getattr(arb(x), method)()
    if method in ("sgn", "floor") and not value.is_exact():
        raise Undecided("the point may be a jump")
    return bounded(value)
