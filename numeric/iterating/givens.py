"""Constraints in index form, with their values and slopes on data."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sympy import Expr, Max, Min, Symbol, default_sort_key

from numeric.compiling.derivatives import NoDerivative, jacobian, reads
from numeric.compiling.entries import index_form
from numeric.compiling.indices import Entry, bind, fresh, peeled, stem, unbound
from numeric.compiling.magnitudes import magnitude
from numeric.compiling.program import Program, compiled
from numeric.compiling.runtime import Array
from numeric.compiling.signature import Signature, signature_of
from numeric.constraints import Constraint
from numeric.data import refuse
from numeric.errors import DataError, FormulaError

TOLERANCE = 1e-9
"""A constraint holds if it fails by less than this share of its terms."""
Interval = tuple[float | None, float | None]


def closed_form(constraint: Constraint, signature: Signature) -> Expr:
    """Its array, with an axis for each free index, as long as the loss's arrays allow."""
    form = index_form(constraint.expression, signature.lengths)
    known = {**signature_of([constraint.expression]).ranges, **signature.ranges}
    spans: dict[Symbol, list[tuple[Expr, Expr]]] = {}
    for entry in sorted(form.atoms(Entry), key=default_sort_key):
        for index, (first, last) in zip(entry.args[1:], known[entry.args[0].name], strict=False):
            offset, letter = index.as_coeff_Add()
            if letter.is_Symbol and letter.name not in (*signature.sizes, *signature.ranges):
                spans.setdefault(letter, []).append((first - offset, last - offset))
    axes = {}
    for letter, ends in spans.items():
        # An array of no declared shape has a size of its own making, which gives way to any other.
        size = stem(min((last for _, last in ends), key=lambda last: "_size" in str(last)))
        alike = [last for _, last in ends if (last - size).is_Number]
        axes[letter] = fresh(Max(*(first for first, _ in ends)), Min(*alike))
    own, body = peeled(form)
    return bind([*axes.values(), *own], body.xreplace(axes))


@dataclass(frozen=True)
class Given:
    form: Expr
    relation: str
    text: str
    signature: Signature

    @cached_property
    def program(self) -> Program:
        return compiled({"the given": self.form}, self.signature.ranges)

    @cached_property
    def terms(self) -> Program:
        return compiled({"its terms": magnitude(self.form)}, self.signature.ranges)

    @cached_property
    def whole(self) -> tuple[str, float, float] | None:
        """(name, a, b), if the expression is a · name + b in every entry of that array."""
        axes, body = unbound(self.form)
        offset, rest = body.as_coeff_Add()
        factor, array = rest.as_coeff_Mul()
        symbol, *indices = array.args if isinstance(array, Entry) else [array]
        if not symbol.is_Symbol or set(indices) != set(axes) or len(indices) != len(axes):
            return None
        if tuple(axis.range for axis in indices) != self.signature.ranges.get(symbol.name):
            return None
        return symbol.name, float(factor), float(offset)

    @property
    def bound(self) -> tuple[str, Interval] | None:
        """The name and its interval, if this is an inequality between an array and a number."""
        if self.relation not in (">=", ">") or self.whole is None:
            return None
        name, factor, offset = self.whole
        end = -offset / factor + 0.0
        return name, (end, None) if factor > 0 else (None, end)

    @property
    def definite(self) -> str | None:
        """The name of the matrix, if this says that one is definite or semidefinite."""
        is_plain = self.relation.endswith("definite") and self.whole and self.whole[1:] == (1, 0)
        return self.whole[0] if is_plain and self.whole else None

    def slopes(self, unknowns: Sequence[str]) -> Program | None:
        try:
            forms = {f"by {name}": jacobian(self.form, name, self.signature) for name in unknowns}
        except NoDerivative:
            return None
        return compiled(forms, self.signature.ranges)

    def reads(self, names: Collection[str]) -> bool:
        return reads(self.form, names)

    @np.errstate(all="ignore")
    def broken(self, values: Mapping[str, Any], strictly: bool = False) -> Any:
        """For each entry, whether it fails. Only `strictly` does ">" exclude 0 itself."""
        value: Array = np.asarray(self.program(values)[0], dtype=float)
        if self.relation.endswith("definite"):
            return np.bool_(not _is_definite(np.atleast_2d(value), self.relation == "definite"))
        slack = TOLERANCE * np.asarray(self.terms(values)[0])
        match self.relation:
            case "=":
                return ~(abs(value) <= slack)
            case "!=":
                return ~(abs(value) > 1e-6 * slack)
            case "integer":
                return ~(abs(value - np.rint(value)) <= 1e-3 * slack)
            case ">" if strictly:
                return ~(value > 1e-3 * slack)
        return ~(value >= -slack)

    def require(self, values: Mapping[str, Any]) -> None:
        refuse("the data", np.asarray(self.broken(values)), f"breaks the given {self.text}")


def _is_definite(matrix: Array, strictly: bool) -> bool:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise FormulaError("only a square matrix can be definite")
    if not np.isfinite(matrix).all():
        raise DataError("a matrix that is given as definite is not finite")
    units = np.sqrt(abs(matrix.diagonal()))
    units[units == 0] = 1
    scaled = matrix / units / units[:, None]
    try:
        np.linalg.cholesky(scaled + (0 if strictly else TOLERANCE) * np.eye(len(matrix)))
    except np.linalg.LinAlgError:
        return False
    return bool(abs(scaled - scaled.T).max() <= TOLERANCE)
