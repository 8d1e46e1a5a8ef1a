"""One step of iterative refinement for least squares, from the residuals of the rows.

The normal equations lose digits as the square of the condition. A second pass, at half the cost
of the first, wins back as many as an orthogonal factorisation would have kept.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from sympy import Expr, S, expand

from numeric.compiling.derivatives import reads
from numeric.compiling.entries import named
from numeric.compiling.indices import Entry, Solved, at, bind, free_axes, opened, total
from numeric.compiling.program import Program, compiled
from numeric.compiling.runtime import Array
from numeric.linear.design import Design, Moments
from numeric.linear.estimates import EPSILON, Estimate
from numeric.linear.gram import residual_sums
from numeric.linear.moments import ONE, Reduction
from numeric.linear.systems import Solve

SLOPES = "the slopes"
NEAR = 20
"""With means of up to so many spreads, refinement needs no shift of the columns."""
WALK = 8
"""How many last places a sum of terms of both signs errs by, in units of a typical partial sum."""


@dataclass(frozen=True)
class NormalEquations:
    """The one system of a formula: the regression of one column of a Gram matrix on the other.

    `penalty` gives what the system's residual has beside the statistics, such as −λw.
    """

    is_centred: bool
    features: int
    penalty: Program

    @classmethod
    def of(cls, reduced: Reduction) -> "NormalEquations | None":
        systems = {s.args[:2] for form in reduced.formulas.values() for s in form.atoms(Solved)}
        if len(systems) != 1 or len(reduced.grams) != 1 or len(reduced.grams[0].columns) != 2:
            return None
        (gram,), ((matrix, vector),) = reduced.grams, systems
        row, right = opened(vector)
        column, left = opened(at(matrix, row))
        scatters = {pair: named(name) for name, pair in gram.scatters.items()}
        means = {number: named(name) for name, number in gram.means.items()}
        features = next((a for a, b in scatters if a == b and left.has(scatters[a, b])), None)
        if features is None or (0, 1) not in scatters or free_axes(vector):
            return None
        square = scatters[features, features]
        left = left.xreplace({Entry(square, column, row): Entry(square, row, column)})
        left, right = left - Entry(square, row, column), right - Entry(scatters[0, 1], row)
        if not (is_centred := not reads(left, gram.means)):
            count = named(gram.total) if gram.weight else reduced.ranges[gram.columns[0][0]][0][1]
            moment = count * Entry(means[features], row)
            left = expand(left - moment * Entry(means[features], column))
            right = expand(right - moment * means.get(1 - features, S.Zero))
        if reads(left + right, [*gram.means, *gram.scatters, *reduced.formulas]):
            return None
        rest: Expr = right - total(left * Entry(named(SLOPES), column), [column], frozenset())
        form = bind([row], rest.xreplace({named(ONE): 1}))
        ranges = {**reduced.ranges, SLOPES: (row.range,)}
        return cls(is_centred, features, compiled({"the penalty": form}, ranges))

    def refined(
        self, design: Design, moments: Moments, first: Solve, known: Mapping[str, Any]
    ) -> Estimate | None:
        """None if the data holds products, which a second pass would round as the first did."""
        own, target = design.places[self.features], design.places[1 - self.features]
        if any(len(factors) > 1 for _, factors in design.products) or not isinstance(target, int):
            return None
        table, slopes = moments.value, first.answer
        weight, means, scatter = table[0, 0], table[0], table.diagonal()
        is_far = self.is_centred and np.any(weight * means[own] ** 2 > NEAR**2 * scatter[own])
        shift = means[own] * is_far
        offset = means[target] - (means[own] - shift) @ slopes if self.is_centred else 0.0
        pull, excess, squares = residual_sums(design, own, target, slopes, shift, offset)
        pull -= (means[own] - shift) * excess * self.is_centred
        values = {name: getattr(known[name], "value", known[name]) for name in self.read}
        change: Array = first.solve(pull + self.penalty(values | {SLOPES: slopes})[0])

        # Errors are left in each residual, in their sums, and in the matrix times the change.
        lengths = scatter[own] + weight * (means[own] - shift) ** 2
        terms = (lengths @ slopes**2 + scatter[target] + weight * offset**2) / design.rows
        sums = lengths * squares * WALK**2 / design.rows
        inverse = first.solve(np.eye(len(slopes)))
        spread = inverse**2 @ (EPSILON**2 * sums + first.matrix.variance @ change**2)
        variance = spread + EPSILON**2 * (abs(inverse.diagonal()) * terms + slopes**2)
        return Estimate(slopes + change, variance)

    @property
    def read(self) -> list[str]:
        return [name for name in self.penalty.arguments if name != SLOPES]
