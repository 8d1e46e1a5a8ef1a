"""Starting points on the data's own scales.

The formula says how large each unknown must be: the terms of a sum are alike in size, and the
argument of a function is about 1. In logarithms that is a linear system: dimensional analysis.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count, permutations
from math import log10
from typing import Any

import numpy as np
import sympy
from sympy import Add, Expr, Mul, Pow

from numeric.compiling.indices import Axis, Entry, Over, Total
from numeric.compiling.runtime import Array
from numeric.iterating.objective import Objective

LOOSE = 0.01
"""The weight of an equation between the outermost terms of a loss, which need not be alike."""
LOW_FREQUENCIES, PEAKS = 300, 40

Score = Callable[[Array], float]


class Sizes:
    """The typical size of each unknown, if each column of data has the size that `measure` says."""

    def __init__(self, objective: Objective, measure: Callable[[Any], float]) -> None:
        self.unknowns, self.values, self.measure = (
            objective.model.unknowns,
            objective.values,
            measure,
        )
        self.basis = np.eye(len(self.unknowns) + 1)
        self.equations = list(1e-3 * self.basis[:-1])
        self.data: dict[str, float] = {}
        self.positions: dict[str, Array] = {}
        """The values from which an unknown is subtracted, as the centre of a peak is."""
        self.waves: dict[str, tuple[str, float, float]] = {}
        """(x, c, p) for an unknown u in the sine or cosine of c x uᵖ: a frequency or a period."""
        self.logarithm(objective.model.loss_form, LOOSE)
        for given in objective.model.constraints:
            self.logarithm(given.form, 1)
        system = np.array(self.equations)
        self.solved = np.append(np.linalg.lstsq(system[:, :-1], -system[:, -1])[0], 1)
        sizes = 10 ** np.clip(self.solved[:-1], -100, 100)
        self.flat = objective.flat(dict(zip(self.unknowns, sizes, strict=True)))

    def of(self, form: Expr) -> float:
        return float(10 ** np.clip(self.logarithm(form, 0) @ self.solved, -100, 100))

    def logarithm(self, node: Expr, weight: float) -> Array:
        """As a combination of the logarithms of the unknowns' sizes, and of 1."""
        one = self.basis[-1]
        match node:
            case sympy.Symbol() if node.name in self.unknowns:
                return np.asarray(self.basis[self.unknowns.index(node.name)])
            case sympy.Symbol():
                if node.name not in self.data:
                    self.data[node.name] = log10(self.measure(self.values.get(node.name, 1)) or 1)
                return np.asarray(self.data[node.name] * one)
            case Axis():
                return self.logarithm(node.range[1], weight)
            case _ if node.is_Number or node.is_NumberSymbol:
                return np.asarray(log10(abs(node) or 1) * one)
            case Over():
                return self.logarithm(node.args[1], weight)
            case Entry() | Total() | sympy.Abs():
                return self.logarithm(node.args[0], weight if isinstance(node, Total) else 1)
            case Mul():
                return np.asarray(sum(self.logarithm(factor, weight) for factor in node.args))
            case Pow() if node.exp.is_Number:
                return float(node.exp) * self.logarithm(node.base, 1)
            case Pow():
                self.equations.append(self.logarithm(node.exp, 1))
                return self.logarithm(node.base, 1) * (not node.base.is_number)
            case Add() | sympy.Max() | sympy.Min():
                return self.alike([term for term in node.args if term != 0], weight)
            case sympy.Piecewise():
                return self.alike([value for value, _ in node.args if value != 0], LOOSE)
        for argument in node.args:
            size = self.logarithm(argument, 1)
            if isinstance(node, sympy.Function) and not isinstance(node, sympy.log | sympy.sign):
                self.equations.append(size)
            if isinstance(node, sympy.sin | sympy.cos):
                self.find_waves(argument)
        return np.asarray(0 * one)

    def alike(self, terms: Sequence[Expr], weight: float) -> Array:
        sizes = [self.logarithm(term, weight) for term in terms]
        fixed = [size for size in sizes if not size[:-1].any()]
        chosen = max(fixed, key=lambda size: size[-1]) if fixed else sizes[0]
        self.equations += [weight * (size - chosen) for size in sizes if size[:-1].any()]
        if len(terms) == 2:
            for (a, unknown), (b, data) in permutations(term.as_coeff_Mul() for term in terms):
                is_data = isinstance(data, Entry) and data.args[0].name in self.values
                if is_data and unknown.is_Symbol and unknown.name in self.unknowns:
                    column = np.ravel(self.values[data.args[0].name])
                    self.positions[unknown.name] = -float(b / a) * column
        return chosen

    def find_waves(self, argument: Expr) -> None:
        for term in Add.make_args(sympy.expand_mul(argument)):
            number, rest = term.as_independent(*term.free_symbols, as_Add=False)
            for column, unknown in permutations(Mul.make_args(rest), 2):
                base, power = unknown.as_base_exp()
                is_unknown = base.is_Symbol and base.name in self.unknowns and abs(power) == 1
                if is_unknown and isinstance(column, Entry) and rest == column * unknown:
                    self.waves[base.name] = column.args[0].name, float(abs(number)), float(power)


def _frequencies(objective: Objective, name: str) -> Array:
    """The highest peaks in the spectra of the other columns along this one, and all low ones."""
    values, found = (objective.whole or objective).values, [1.5 * np.arange(1.0, LOW_FREQUENCIES)]
    if np.ndim(across := values.get(name, 0)) != 1:
        return np.empty(0)
    order = np.argsort(across)
    grid = np.linspace(np.min(across), np.max(across), len(order))
    for other in objective.model.tall:
        if other != name and np.shape(values[other]) == order.shape:
            even = np.interp(grid, values[name][order], values[other][order])
            power = abs(np.fft.rfft(even - even.mean(), 4 * len(even)))
            peaks = 1 + np.flatnonzero((power[1:-1] > power[:-2]) & (power[1:-1] >= power[2:]))
            highest = peaks[np.argsort(-power[peaks])[:PEAKS]]
            found.append(highest * np.pi / 2 * (1 - 1 / len(even)))
    turns = np.concatenate(found)
    return np.asarray(turns[turns < np.pi * len(order)] / extent(across))


def largest(values: Any) -> float:
    return float(np.max(np.abs(values)))


def extent(values: Any) -> float:
    return float(np.ptp(values)) or largest(values)


class Starts:
    """Seeded points within the bounds, in which the unknowns of `fixed` keep their values."""

    def __init__(self, objective: Objective, fixed: Mapping[str, Any]) -> None:
        self.objective, self.random = objective, np.random.default_rng(0)
        self.sizes = Sizes(objective, largest), Sizes(objective, extent)
        self.base = objective.flat(dict.fromkeys(objective.shapes, 0) | dict(fixed))
        self.places = {
            name: np.unique(objective.spread[place])
            for name, place in objective.places.items()
            if name not in fixed
        }

    @cached_property
    def waves(self) -> dict[str, Array]:
        """The values worth trying for each frequency or period."""
        return {
            name: (_frequencies(self.objective, column) / factor) ** power
            for name, (column, factor, power) in self.sizes[1].waves.items()
        }

    def redrawn(self, point: Array, name: str) -> Array:
        random, place, shape = self.random, self.places[name], self.objective.shapes[name]
        sizes = self.sizes[random.random() < 0.6]
        size = sizes.flat[place] * 10 ** random.normal(0, 0.5 if shape else 1.1)
        if name in self.objective.model.definite:
            value = size * np.eye(shape[0])[np.triu_indices(shape[0])]
        elif shape:
            value = size * random.normal(0, 0.5, len(place))
        elif name in sizes.positions and random.random() < 0.8:
            value = random.choice(sizes.positions[name]) + size * random.normal(0, 0.01)
        else:
            value = size * (1 if random.random() < 0.7 else -1)
        if self.objective.model.is_bounded:
            low, high = (ends[place] for ends in self.objective.limits)
            between = low + (high - low) * random.uniform(0.02, 0.98, len(place))
            beside = np.where(np.isfinite(low), low + abs(value), high - abs(value))
            inside = np.where(np.isfinite(between), between, beside)
            value = np.where((low < value) & (value < high), value, inside)
        point = point.copy()
        point[place] = value
        return point

    def drawn(self, point: Array | None = None, names: Sequence[str] = ()) -> Array:
        """A new point, or `point` with new values for `names`."""
        point = self.base if point is None else point
        for name in self.places:
            if name in names or not names:
                point = self.redrawn(point, name)
        return point

    def swept(self, point: Array, score: Score, thoroughly: bool) -> Array:
        """Each unknown in turn takes the best of several values.

        The loss has a dip at each frequency, so to be thorough is to try all the likely ones.
        """
        for name in self.random.permutation(list(self.places)):
            tried = [point, *(self.redrawn(point, name) for _ in range(12))]
            if thoroughly and name in self.waves:
                grid = np.tile(point, (len(self.waves[name]), 1))
                grid[:, self.places[name]] = self.waves[name][:, None]
                tried += list(np.clip(grid, *self.objective.limits))
            point = min(tried, key=score)
        return point

    def promising(self, score: Score) -> Iterator[Array]:
        """Without end. Greedy starts alternate with nearly blind ones, which reach other basins."""
        for number in count():
            point = min((self.drawn() for _ in range(4 if number % 2 else 16)), key=score)
            for sweep in range(0 if number % 2 else 2):
                point = self.swept(point, score, thoroughly=number < 6 and sweep == number % 4 // 2)
            yield point
