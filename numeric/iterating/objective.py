"""A loss and its gradient on some data, straight over the rows, as functions of one flat vector."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sympy import Expr, Symbol

from numeric.compiling.binding import Binder
from numeric.compiling.entries import index_form, named
from numeric.compiling.indices import Axis, Entry, Over, Total, free_axes, mapped
from numeric.compiling.program import Program, SingularError, compiled
from numeric.compiling.runtime import Array
from numeric.compiling.signature import signature_of
from numeric.data import finite_floats, plain
from numeric.errors import DataError, FormulaError

Bounds = Mapping[str, tuple[float | None, float | None]]
LOSS = "the loss"
ALL_ROWS = "the number of all rows"


class Model:
    """The compiled loss and gradient. Each is compiled when it is first needed."""

    def __init__(
        self,
        loss: Expr,
        gradient: Mapping[str, Expr],
        hessian: Expr | None,
        bounds: Bounds,
        definite: Sequence[str],
        maximize: bool,
    ) -> None:
        self.signature = signature = signature_of([loss, *gradient.values()])
        self.unknowns, self.bounds, self.sign = tuple(gradient), bounds, -1 if maximize else 1
        self.definite, self._hessian = definite, hessian
        if absent := [name for name in gradient if name not in signature.ranges]:
            raise FormulaError(f"{absent[0]} does not occur in the loss")
        self.inputs = tuple(name for name in signature.ranges if name not in gradient)
        self.bind = Binder.of(signature, [*self.inputs, *signature.sizes])
        self.bind_with_point = Binder.of(signature, [*signature.ranges, *signature.sizes])
        self.loss_form = self.forms({LOSS: loss})
        self.gradient_forms = self.forms({f"gradient of {n}": g for n, g in gradient.items()})

    def forms(self, formulas: Mapping[str, Expr]) -> dict[str, Expr]:
        return {name: index_form(f, self.signature.lengths) for name, f in formulas.items()}

    @cached_property
    def loss(self) -> Program:
        return compiled(self.loss_form, self.signature.ranges)

    @cached_property
    def gradient(self) -> Program:
        return compiled(self.gradient_forms, self.signature.ranges)

    @cached_property
    def both(self) -> Program:
        return compiled(self.loss_form | self.gradient_forms, self.signature.ranges)

    @cached_property
    def hessian(self) -> Program | None:
        if self._hessian is None or self.bounds or self.definite:
            return None
        return compiled(self.forms({"the Hessian": self._hessian}), self.signature.ranges)

    @cached_property
    def tall(self) -> list[str]:
        """The inputs that have a row for each sample."""
        shapes = {name: self.signature.shape(name) for name in self.inputs}
        return [name for name, s in shapes.items() if s and s[0] in self.signature.lengths]

    @cached_property
    def batch_gradient(self) -> Program | None:
        """The gradient as estimated from some of the rows, if it is a sum over them."""
        lengths, forms = self.signature.lengths, self.gradient_forms
        if len(lengths) != 1 or not (length := min(lengths)).is_Symbol:
            return None
        if not all(_is_sum_of_rows(form, length) for form in forms.values()):
            return None
        estimates = {name: _from_batch(form, length) for name, form in forms.items()}
        return compiled(estimates, self.signature.ranges)

    def on(self, data: Mapping[str, Any], point: Mapping[str, Any] | None = None) -> "Objective":
        bound = self.bind(data) if point is None else self.bind_with_point({**data, **point})
        values = finite_floats(bound)
        sizes = {named(size): values[size] for size in self.signature.sizes}
        shapes = {
            name: tuple(int(size.xreplace(sizes)) for size in self.signature.shape(name))
            for name in self.unknowns
        }
        return Objective(self, values, shapes, _spread(shapes, self.definite))


def _spread(shapes: Mapping[str, tuple[int, ...]], symmetric: Sequence[str]) -> NDArray[np.intp]:
    """For each entry of the unknowns, its place in the flat vector. Mirror images share one."""
    labels, count = [], 0
    for name, shape in shapes.items():
        own = count + np.arange(prod(shape)).reshape(shape)
        labels.append(np.ravel(np.minimum(own, own.T) if name in symmetric else own))
        count += own.size
    return np.unique(np.concatenate(labels), return_inverse=True)[1]


def _is_sum_of_rows(form: Expr, length: Symbol, row: Axis | None = None) -> bool:
    lengths = frozenset([length])
    if isinstance(form, Total) and (axis := form.args[0].args[0]).is_long(lengths):
        is_whole = row is None and axis.range == (1, length)
        return is_whole and _is_sum_of_rows(form.args[0].args[1], length, axis)
    if isinstance(form, Entry) and row in free_axes(form) and form.args[1] == row:
        return not any(row in free_axes(index) for index in form.args[2:] if not index.has(Entry))
    if isinstance(form, Axis):
        return not form.is_long(lengths)
    return all(_is_sum_of_rows(child, length, row) for child in form.args)


def _from_batch(form: Expr, length: Symbol) -> Expr:
    """Each sum over the rows is scaled up to all of them, so that the estimate is unbiased."""
    if form == length:
        return named(ALL_ROWS)
    changed = mapped(lambda child: _from_batch(child, length), form)
    if isinstance(form, Total) and isinstance(over := form.args[0], Over):
        return changed * named(ALL_ROWS) / length if over.args[0].size == length else changed
    return changed


@dataclass(frozen=True)
class Objective:
    """Always to be minimised. With `all_rows`, the data is a batch out of that many rows."""

    model: Model
    values: Mapping[str, Any]
    shapes: Mapping[str, tuple[int, ...]]
    spread: NDArray[np.intp]
    all_rows: int | None = None

    @property
    def rows(self) -> int:
        return len(self.values[self.model.tall[0]]) if self.model.tall else 0

    def batch(self, rows: Any) -> "Objective":
        """Only its gradient may be used."""
        chosen = {name: self.values[name][rows] for name in self.model.tall}
        sizes = {str(min(self.model.signature.lengths)): len(rows), ALL_ROWS: self.rows}
        return replace(self, values={**self.values, **chosen, **sizes}, all_rows=self.rows)

    def flat(self, point: Mapping[str, Any]) -> Array:
        """A single number fills its whole unknown."""
        pieces = []
        for name, shape in self.shapes.items():
            if name not in point:
                raise DataError(f"no value for the unknown {name}")
            value = np.asarray(point[name], dtype=float)
            if value.size not in (1, prod(shape)):
                raise DataError(f"{name} has shape {value.shape}, but the data needs {shape}")
            pieces.append(np.broadcast_to(value.ravel(), prod(shape)))
        return np.concatenate(pieces)[np.unique(self.spread, return_index=True)[1]]

    def split(self, flat: Array) -> dict[str, Any]:
        """Leading dimensions are kept, so a whole path can be split at once."""
        point, start, flat = {}, 0, flat[..., self.spread]
        for name, shape in self.shapes.items():
            piece = flat[..., start : (start := start + prod(shape))]
            point[name] = piece.reshape(flat.shape[:-1] + shape)[()]
        return point

    def point(self, flat: Array) -> dict[str, Any]:
        return {name: plain(value) for name, value in self.split(flat).items()}

    @cached_property
    def limits(self) -> tuple[Array, Array]:
        def side(end: int, default: float) -> Array:
            ends = {name: self.model.bounds.get(name, (None, None))[end] for name in self.shapes}
            return self.flat({name: default if e is None else e for name, e in ends.items()})

        return side(0, -np.inf), side(1, np.inf)

    def run(self, program: Program, flat: Array, count: int) -> Array:
        """The program's `count` numbers, end to end. They are NaN where it is not defined."""
        point = self.split(flat)
        try:
            for name in self.model.definite:
                np.linalg.cholesky(point[name])
            results = program({**self.values, **point})
        except (SingularError, np.linalg.LinAlgError):
            return np.full(count, np.nan)
        numbers = np.concatenate([np.ravel(result) for result in results], dtype=float)
        if len(numbers) != count:
            raise FormulaError("the loss must be a scalar, and a gradient shaped like its unknown")
        return self.model.sign * numbers

    def loss(self, flat: Array) -> float:
        return float(self.run(self.model.loss, flat, 1)[0])

    def gradient(self, flat: Array) -> Array:
        program = self.model.batch_gradient if self.all_rows else None
        entries = self.run(program or self.model.gradient, flat, len(self.spread))
        return np.asarray(np.bincount(self.spread, entries))

    def both(self, flat: Array) -> tuple[float, Array]:
        numbers = self.run(self.model.both, flat, 1 + len(self.spread))
        return float(numbers[0]), np.asarray(np.bincount(self.spread, numbers[1:]))

    def hessian(self, flat: Array) -> Array | None:
        if self.model.hessian is None:
            return None
        return self.run(self.model.hessian, flat, len(flat) ** 2).reshape(len(flat), -1)
