"""Closed forms as a callable: the front of the formula compiler."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from numeric import storage
from numeric.compiling.definitions import by_name
from numeric.solution import Solution

if TYPE_CHECKING:
    from numeric.linear.plan import Plan
    from numeric.linear.statistics import Statistics


class Formulas:
    """Named formulas, each of which may read the results of the others.

    >>> from fractions import Fraction
    >>> from sympy import IndexedBase, Sum, symbols
    >>> (i, n, m), x = symbols("i n m"), IndexedBase("x")
    >>> moments = Formulas({m: Sum(x[i], (i, 1, n)) / n, "v": Sum((x[i] - m) ** 2, (i, 1, n)) / n})
    >>> moments(x=[10**15, 10**15 + 1])
    {'m': 1000000000000000.5, 'v': 0.25}
    >>> moments(x=[Fraction(1), 2, 4])
    {'m': Fraction(7, 3), 'v': Fraction(14, 9)}
    """

    def __init__(self, formulas: Mapping[Any, Any]) -> None:
        self.formulas = by_name(formulas)

    def _are_coefficients(self) -> bool:
        return False

    @cached_property
    def _plan(self) -> "Plan":
        from numeric.linear.plan import Plan

        return Plan(self.formulas, self._are_coefficients())

    def __call__(self, /, **data: Any) -> Solution:
        return self.on(data)

    def on(self, data: Mapping[str, Any]) -> Solution:
        plan = self._plan
        values = plan.bind(data)
        for name in plan.bind.shapes:
            if hasattr(values[name], "dask"):
                from numeric.linear.cluster import solve_lazily

                return solve_lazily(self.statistics, plan, values)
        return plan.solve(values)

    @property
    def streams(self) -> bool:
        """Whether `statistics` of chunks are all that the formulas need of the rows."""
        return self._plan.streams

    def statistics(self, first_row: int = 0, /, **chunk: Any) -> "Statistics":
        """Exact sums over a chunk of rows. Errors count its rows on from `first_row`."""
        return self._plan.statistics(chunk, first_row)

    def from_statistics(self, total: "Statistics", /, **parameters: Any) -> Solution:
        return self._plan.from_statistics(total, parameters)

    def to_data(self) -> dict[str, Any]:
        """Plain data, fit for JSON, which later releases can read."""
        return {"format": storage.FORMAT, "formulas": storage.texts(self.formulas)}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Formulas":
        with storage.reading(data):
            return cls(storage.expressions(data["formulas"]))

    def __reduce__(self) -> tuple[Any, ...]:
        return Formulas.from_data, (self.to_data(),)


class Minimiser(Formulas):
    """The closed form of a solver. The unknowns of a quadratic loss are coefficients of columns."""

    def __init__(self, formulas: Mapping[Any, Any], is_quadratic: Callable[[], bool]) -> None:
        super().__init__(formulas)
        self._is_quadratic = is_quadratic

    def _are_coefficients(self) -> bool:
        return self._is_quadratic()
