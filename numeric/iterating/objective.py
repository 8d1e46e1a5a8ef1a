"""A model on some data, straight over the rows, as functions of one flat vector."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, combinations_with_replacement, pairwise
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from numeric.compiling.entries import named
from numeric.compiling.program import Program, SingularError
from numeric.compiling.runtime import Array
from numeric.data import finite_floats, plain
from numeric.errors import DataError, FormulaError
from numeric.iterating.model import Model
from numeric.iterating.squares import ALL_ROWS

PIECE_CELLS = 40_000


def objective_of(
    model: Model,
    data: Mapping[str, Any],
    point: Mapping[str, Any] | None = None,
    only: Collection[str] | None = None,
) -> "Objective":
    """With `only`, the other arrays are left unread, and nothing that needs them may be run."""
    bound = model.bind(data) if point is None else model.bind_with_point({**data, **point})
    wanted = bound if only is None else {*only, *model.signature.sizes}
    values = finite_floats({name: value for name, value in bound.items() if name in wanted})
    sizes = {named(size): values[size] for size in model.signature.sizes}
    shapes = {
        name: tuple(int(size.xreplace(sizes)) for size in model.signature.shape(name))
        for name in model.unknowns
    }
    return Objective(model, values, shapes, _spread(shapes, model.definite))


def _spread(shapes: Mapping[str, tuple[int, ...]], symmetric: Sequence[str]) -> NDArray[np.intp]:
    """For each entry of the unknowns, its place in the flat vector. Mirror images share one."""
    labels, count = [], 0
    for name, shape in shapes.items():
        own = count + np.arange(prod(shape)).reshape(shape)
        labels.append(np.ravel(np.minimum(own, own.T) if name in symmetric else own))
        count += own.size
    return np.unique(np.concatenate(labels), return_inverse=True)[1]


@dataclass(frozen=True)
class Objective:
    """Always to be minimised. Its data may be a batch out of the rows of `whole`."""

    model: Model
    values: Mapping[str, Any]
    shapes: Mapping[str, tuple[int, ...]]
    spread: NDArray[np.intp]
    whole: "Objective | None" = None

    @property
    def all_rows(self) -> int | None:
        return self.whole.rows if self.whole else None

    @property
    def rows(self) -> int:
        return len(self.values[self.model.tall[0]]) if self.model.tall else 0

    def batch(self, rows: Any) -> "Objective":
        assert self.model.batch
        chosen = {name: self.values[name][rows] for name in self.model.tall}
        sizes = {
            str(min(self.model.signature.lengths)): len(chosen[self.model.tall[0]]),
            ALL_ROWS: self.rows,
        }
        values = {**self.values, **chosen, **sizes}
        return replace(self, model=self.model.batch, values=values, whole=self)

    def sample(self, count: int) -> "Objective":
        """On `count` rows, one from each stretch, if there are many more and a batch can serve."""
        if self.rows <= 2 * count or self.all_rows or not self.model.batch:
            return self
        edges = np.linspace(0, self.rows, count + 1).astype(np.intp)
        return self.batch(np.random.default_rng(0).integers(edges[:-1], edges[1:]))

    def between_rows(self) -> "Objective":
        """On data that lies part of the way from each row to the next."""
        rows = {name: self.values[name] for name in self.model.tall}
        moved = {n: v + 0.382 * np.diff(v, axis=0, append=v[-1:]) for n, v in rows.items()}
        return replace(self, values={**self.values, **moved})

    @cached_property
    def is_of_numbers(self) -> bool:
        return not any(self.shapes.values())

    @cached_property
    def size(self) -> int:
        return int(self.spread.max()) + 1

    @cached_property
    def places(self) -> dict[str, slice]:
        """Where the entries of each unknown lie, before mirror images are merged."""
        ends = pairwise(accumulate(map(prod, self.shapes.values()), initial=0))
        return {name: slice(*pair) for name, pair in zip(self.shapes, ends, strict=True)}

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
        if flat.ndim == 1 and self.is_of_numbers:
            return dict(zip(self.shapes, flat, strict=True))
        flat = flat[..., self.spread]
        return {
            name: flat[..., self.places[name]].reshape(flat.shape[:-1] + shape)[()]
            for name, shape in self.shapes.items()
        }

    def at(self, flat: Array) -> dict[str, Any]:
        """The data and the unknowns together, as a program takes them."""
        return {**self.values, **self.split(flat)}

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
        entries = self.run(self.model.gradient, flat, len(self.spread))
        return np.asarray(np.bincount(self.spread, entries))

    def both(self, flat: Array) -> tuple[float, Array]:
        numbers = self.run(self.model.both, flat, 1 + len(self.spread))
        return float(numbers[0]), np.asarray(np.bincount(self.spread, numbers[1:]))

    def hessian(self, flat: Array) -> Array:
        if blocks := self.model.hessian_blocks:
            matrix = np.empty((self.size, self.size))
            pairs = combinations_with_replacement(self.places.values(), 2)
            for (rows, columns), block in zip(pairs, blocks(self.at(flat)), strict=True):
                matrix[rows, columns] = np.reshape(block, matrix[rows, columns].shape)
                matrix[columns, rows] = matrix[rows, columns].T
            return self.model.sign * matrix
        if self.model.hessian:
            return self.run(self.model.hessian, flat, self.size**2).reshape(self.size, -1)
        matrix = differences(self.gradient, flat)
        return (matrix + matrix.T) / 2

    def rough_hessian(self, flat: Array, rows: int) -> Array:
        """From about so many evenly spaced rows, in pieces that fit the cache."""
        stride = max(self.rows // rows, 1)
        length = stride * max(PIECE_CELLS // self.size, 500)
        pieces = [self.batch(slice(k, k + length, stride)) for k in range(0, self.rows, length)]
        shares = [piece.rows for piece in pieces]
        weighted = (
            share * piece.hessian(flat) for share, piece in zip(shares, pieces, strict=True)
        )
        return np.asarray(sum(weighted) / sum(shares))

    @cached_property
    def is_convex(self) -> bool:
        weights = self.model.convex_if
        return weights is not None and all(np.min(each) >= 0 for each in weights(self.values))

    def is_held(self, flat: Array) -> bool:
        """Whether the point lies on a bound or a constraint."""
        if self.model.is_bounded and np.any(flat == self.limits):
            return True
        values = self.at(flat)
        return any(
            np.any(abs(given.program(values)[0]) <= 1e-7 * given.terms(values)[0])
            for given in self.model.constraints
        )

    def broken(self, flat: Array) -> str | None:
        """A given that this point breaks. The edge of a strict inequality passes."""
        for name, value in self.split(flat).items():
            low, high = self.model.bounds.get(name, (None, None))
            if low is not None and np.any(value < low):
                return f"{name} ≥ {low:g}"
            if high is not None and np.any(value > high):
                return f"{name} ≤ {high:g}"
        values = self.at(flat)
        others = (given for given in self.model.givens if not given.bound)
        return next((given.text for given in others if given.broken(values).any()), None)


def differences(function: Callable[[Array], Array], point: Array) -> Array:
    """The slopes of a function, a row for each coordinate, by central differences."""
    rows = []
    for place, value in enumerate(point):
        step = np.zeros(len(point))
        step[place] = 1e-6 * max(abs(value), 1e-3 * abs(point).mean()) or 1e-6
        rows.append((function(point + step) - function(point - step)) / (2 * step[place]))
    return np.array(rows)
