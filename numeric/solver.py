"""A loss, its gradient and perhaps its closed form, as something to call on data."""

import warnings
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from sympy import Expr, sympify

from numeric import storage
from numeric.compiling.definitions import by_name, name_of
from numeric.constraints import Constraint
from numeric.errors import ConvergenceWarning, DataError, FormulaError
from numeric.formulas import Minimiser
from numeric.solution import Solution

if TYPE_CHECKING:
    from numeric.iterating.agreement import CrossCheck
    from numeric.iterating.descent import Descent
    from numeric.iterating.model import Model
    from numeric.iterating.objective import Objective


class Solver:
    """Minimises `loss`: by `solution` if there is one, and otherwise by iterating.

    The keys of `gradient` are the unknowns. A solution may read other unknowns. It is passed over
    where it breaks a constraint, or is no minimum. A constraint on the data alone is checked.
    `bounds` is short for a symbol's closed interval, such as (0, None), and `definite` for unknowns
    that are positive definite. `hessian`, one matrix over all the unknowns in order, only makes
    iterating quicker.

    >>> from sympy import IndexedBase, Sum, symbols
    >>> (i, n, m), x = symbols("i n m"), IndexedBase("x")
    >>> total = lambda term: Sum(term, (i, 1, n))
    >>> mean = Solver(total((x[i] - m) ** 2), {m: -2 * total(x[i] - m)}, {m: total(x[i]) / n})
    >>> mean(x=[1, 2, 6])
    {'m': 3.0}
    >>> mean.cross_check({"x": [1, 2, 6]}).outcome
    'agrees'
    """

    def __init__(
        self,
        loss: Expr,
        gradient: Mapping[Any, Any],
        solution: Mapping[Any, Any] | None = None,
        *,
        constraints: Collection[Constraint] = (),
        hessian: Expr | None = None,
        bounds: Mapping[Any, tuple[Any, Any]] | None = None,
        definite: Collection[Any] = (),
        maximize: bool = False,
    ) -> None:
        self.loss = sympify(loss, strict=True)
        self.gradient = by_name(gradient, self.loss)
        self.unknowns = tuple(self.gradient)
        self.solution = self.formulas = None
        if solution is not None:
            closed = by_name(solution, self.loss)
            if set(closed) != set(self.unknowns):
                raise FormulaError(f"the solution must give exactly {', '.join(self.unknowns)}")
            self.solution = {name: closed[name] for name in self.unknowns}
            self.formulas = Minimiser(self.solution, lambda: self._model.is_quadratic)
        self.hessian = None if hessian is None else sympify(hessian, strict=True)
        self.bounds = {
            name_of(key): (_limit(low), _limit(high)) for key, (low, high) in (bounds or {}).items()
        }
        self.definite = [name for name in map(name_of, definite) if name in self.gradient]
        self.constraints = tuple(constraints)
        self.maximize = maximize

    @cached_property
    def _model(self) -> "Model":
        from numeric.iterating.model import Model

        limits = self.bounds, self.definite, self.constraints
        return Model.of(self.loss, self.gradient, self.hessian, *limits, self.maximize)

    def _on(self, data: Mapping[str, Any], point: Mapping[str, Any] | None = None) -> "Objective":
        from numeric.iterating.objective import objective_of

        return objective_of(self._model, data, point)

    @property
    def inputs(self) -> tuple[str, ...]:
        """The names of the data."""
        return self._model.inputs

    @cached_property
    def _accepted(self) -> frozenset[str]:
        return frozenset((*self.inputs, *self._model.signature.sizes))

    @cached_property
    def is_always_closed(self) -> bool:
        """Whether `formulas` alone give the answer, on any data that meets the givens."""
        model = self._model
        is_free = not (model.givens or model.is_bounded or model.conditions)
        is_convex = model.convex_if is not None and not model.convex_if.arguments
        return self.formulas is not None and is_free and is_convex

    def __call__(self, /, **data: Any) -> Solution:
        """The best value of each unknown. A search begins at `start={...}`, if that is given."""
        return self.solve(data, None if "start" in self._accepted else data.pop("start", None))

    def solve(self, data: Mapping[str, Any], start: Mapping[str, Any] | None = None) -> Solution:
        """The same, for data that may have any names."""
        if not self._accepted.issuperset(data):
            stray = ", ".join(name for name in data if name not in self._accepted)
            raise DataError(f"{stray} is not among the loss's data: {', '.join(self.inputs)}")
        from numeric.iterating.answers import answer

        solution = answer(self._model, self.formulas, data, start or {})
        for doubt in solution.doubts:
            warnings.warn(doubt, ConvergenceWarning, stacklevel=3)
        return solution

    def require_givens(self, data: Mapping[str, Any]) -> None:
        """Raises a `DataError` if the data breaks a given."""
        from numeric.iterating.answers import require_givens

        require_givens(self._model, data)

    def loss_at(self, point: Mapping[str, Any], /, **data: Any) -> float:
        objective = self._on(data, point)
        return self._model.sign * objective.loss(objective.flat(point))

    def linearised(
        self, point: Mapping[str, Any], data: Mapping[str, Any]
    ) -> tuple[Any, Any] | None:
        """The residuals and their Jacobian, if the loss sums the square of one for each row."""
        squares = self._model.squares
        if squares is None or not squares.is_row_by_row:
            return None
        from numeric.iterating.curves import Curve

        objective = self._on(data)
        residuals, slopes = Curve(objective).slopes(objective.flat(point))
        return residuals, slopes.T

    def descend(
        self,
        data: Mapping[str, Any],
        *,
        start: Mapping[str, Any] | None = None,
        rate: float | None = None,
        steps: int = 10_000,
        batch: int | None = None,
        seed: int = 0,
        loss_change: float | None = None,
    ) -> "Descent":
        """Gradient descent. Without a `rate`, it scales the problem and picks its own steps.

        `batch` rows make each step, in an order drawn from `seed`; by default all of them do.
        It stops early once the loss changes by less than `loss_change`.
        """
        from numeric.iterating.descent import descend

        self.require_givens(data)
        return descend(self._on(data), start, rate, steps, batch, seed, loss_change)

    def cross_check(
        self,
        data: Mapping[str, Any],
        solution: Mapping[str, Any] | None = None,
        descent: "Descent | None" = None,
    ) -> "CrossCheck":
        """Compares the answer, or `solution`, with a default descent, or `descent`."""
        from numeric.iterating.agreement import compared, second_opinion

        if solution is None:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                solution = self.solve({name: data[name] for name in data if name in self._accepted})
        elif not isinstance(solution, Solution):
            solution = Solution(solution)
        objective = self._on(data)
        if descent:
            return compared(objective, solution, descent)
        return second_opinion(objective, solution, is_closed=self.formulas is not None)

    def source(self) -> str:
        """A NumPy module with `loss`, `gradient` and `solve`, which is right or raises."""
        from numeric.source import module_source

        return module_source(self._model, self.solution)

    def to_data(self) -> dict[str, Any]:
        """Plain data, fit for JSON, which later releases can read."""
        stored = {
            "format": storage.FORMAT,
            "loss": storage.expression_to_text(self.loss),
            "gradient": storage.texts(self.gradient),
            "solution": None if self.solution is None else storage.texts(self.solution),
            "hessian": None if self.hessian is None else storage.expression_to_text(self.hessian),
            "bounds": {name: list(ends) for name, ends in self.bounds.items()},
            "definite": list(self.definite),
            "maximize": self.maximize,
        }
        if self.constraints:
            stored["format"] = storage.CONSTRAINED
            stored["constraints"] = [
                [storage.expression_to_text(c.expression), c.relation, c.text]
                for c in self.constraints
            ]
        return stored

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Solver":
        with storage.reading(data):
            return cls(
                storage.expression_from_text(data["loss"]),
                storage.expressions(data["gradient"]),
                data["solution"] and storage.expressions(data["solution"]),
                constraints=[
                    Constraint(storage.expression_from_text(expression), relation, text)
                    for expression, relation, text in data.get("constraints", ())
                ],
                hessian=data["hessian"] and storage.expression_from_text(data["hessian"]),
                bounds=data["bounds"],
                definite=data.get("definite", ()),
                maximize=data["maximize"],
            )

    def __reduce__(self) -> tuple[Any, ...]:
        return Solver.from_data, (self.to_data(),)


def _limit(end: Any) -> float | None:
    return None if end is None or abs(float(end)) == float("inf") else float(end)
