"""A compiled closed form at work: in float64 where the error estimate allows, else exactly."""

import warnings
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from sympy import Expr, Float, Function, NumberSymbol, Pow

from numeric.data import Binder, floats, require_finite
from numeric.definitions import in_order
from numeric.entries import index_form
from numeric.errors import DataError, FormulaError, RankWarning
from numeric.estimates import EPSILON, Estimate, Exact, rounded
from numeric.gram import design_of, statistics_in_floats
from numeric.indices import stem
from numeric.limbs import DEEPEST
from numeric.linear import FloatSolver, PreciseSolver
from numeric.moments import ONE, reduction
from numeric.printer import Printer
from numeric.program import compiled
from numeric.signature import signature_of
from numeric.solution import Solution
from numeric.statistics import Statistics, kinds_of, statistics_of

TOLERANCE = 3e-14
"""For the standard error of a result: 13 digits, with a margin."""
MANY = 16
"""Among more entries than this, some lie near 0 by chance, and may keep three digits fewer."""
WIDEST, MOST_CELLS, LENIENCE = 300, 50_000, 1e4
"""Past these, exact algebra takes many seconds, and is kept for results of fewer than 9 digits."""
GAIN_OF_TWO_LIMBS = 2.0**16


class Plan:
    """`bind` checks all the data; `bind_rows` what the statistics read, and `bind_rest` the rest."""

    def __init__(self, formulas: Mapping[str, Expr]) -> None:
        signature = signature_of(list(formulas.values()))
        forms = in_order({n: index_form(f, signature.lengths) for n, f in formulas.items()})
        reduced = reduction(forms, signature)
        self.grams = reduced.grams
        self.positions = {name: list(forms).index(name) for name in formulas}
        self.program = compiled(reduced.formulas, reduced.ranges)
        self.derive = compiled(reduced.derived, reduced.ranges)
        printer = Printer(str, reduced.ranges)
        self.derived = {name: printer.array(array) for name, array in reduced.derived.items()}

        columns = {name for g in self.grams for column in (g.weight, *g.columns) for name in column}
        self.bind_rows = Binder.of(signature, {*columns, *self.derive.arguments})
        self.bind_rest = Binder.of(signature, self.program.arguments)
        self.bind = Binder.of(
            signature, {*columns, *self.derive.arguments, *self.program.arguments}
        )
        self.lengths = {str(length) for length in signature.lengths}
        self.tall = [
            name
            for name in self.bind.shapes
            if any(stem(size) in signature.lengths for size in signature.shape(name))
        ]
        self.streams = reduced.row_by_row and not set(self.tall) & set(self.bind_rest.shapes)
        self.is_rational = all(map(_is_rational, forms.values()))

    def solve(self, values: dict[str, Any]) -> Solution:
        if self.derived:
            values = values | self.derived_columns(values)
        try:
            with np.errstate(all="ignore"):
                solution, excess = self.in_floats(values)
        except ArithmeticError:
            excess = np.inf
        if excess <= 1:
            return solution
        require_finite(values)
        depth = 2 if excess < GAIN_OF_TWO_LIMBS else DEEPEST
        return self.exactly([statistics_of(g, values, {}, depth) for g in self.grams], values)

    def statistics(self, data: Mapping[str, Any], first_row: int = 0) -> Statistics:
        if not self.streams:
            raise FormulaError("this formula needs all the rows at once")
        values = self.bind_rows(data)
        require_finite(values, first_row)
        values |= self.derived_columns(values, first_row)
        sizes = {n: v for n, v in values.items() if isinstance(v, int) and n not in self.lengths}
        return statistics_of(self.grams[0], values, sizes, DEEPEST)

    def from_statistics(self, total: Statistics, parameters: Mapping[str, Any]) -> Solution:
        sizes = {**total.sizes, **dict.fromkeys(self.lengths, total.count)}
        values = self.bind_rest({**parameters, **sizes})
        require_finite(values)
        return self.exactly([total], values)

    def derived_columns(self, values: Mapping[str, Any], first_row: int = 0) -> dict[str, Any]:
        """The columns that are no polynomials in the data, such as log(x)."""
        read = {name: values[name] for name in self.derive.arguments}
        require_finite(read, first_row)
        columns = None
        if kinds_of(read.values()) == {Fraction} and self.is_rational:
            columns = self.derived_exactly(read)
        with np.errstate(all="ignore"):
            columns = columns or self.derive(floats(read))
        require_finite(dict(zip(self.derived.values(), columns, strict=True)), first_row)
        return dict(zip(self.derived, columns, strict=True))

    def derived_exactly(self, read: Mapping[str, Any]) -> list[Any] | None:
        known = {n: v if isinstance(v, int) else _exact(v) for n, v in read.items()}
        try:
            return [_fractions(c) for c in self.derive(known, PreciseSolver(exact=True))]
        except ZeroDivisionError:
            return None

    def in_floats(self, values: Mapping[str, Any]) -> tuple[Solution, float]:
        """The results, and by what factor the sums must be more precise for them to be trusted."""
        known, spreads, costly = {**values, ONE: 1.0}, [], False
        for name in self.bind_rest.shapes:
            known[name] = _estimate(values[name])
            costly |= np.prod(values[name].shape) > MOST_CELLS if values[name].shape else False
        for gram in self.grams:
            design = design_of(gram, values)
            found, spread = statistics_in_floats(gram, design)
            known |= found
            spreads.append(spread)
            costly |= design.width > WIDEST
        solver = FloatSolver()
        results = self.program(known, solver)
        solution, excess = Solution(), 0.0
        for name, position in self.positions.items():
            result = Estimate.of(results[position])
            solution[name] = (
                result.value if getattr(result.value, "ndim", 0) else float(result.value)
            )
            excess += _squared_error(result.value, result.variance)
        solution.rank = solution.full_rank = solver.size
        excess = excess**0.5 / (TOLERANCE * LENIENCE if costly else TOLERANCE)
        if excess > 1:
            # Limbs are cut from the data as it stands, so an offset uses up some of their bits.
            offsets = (raw[1:] / np.where(own > 0, own, raw)[1:] for raw, own in spreads)
            excess *= max((float(np.max(ratios, initial=1)) for ratios in offsets), default=1)
        return solution, excess

    def exactly(self, statistics: Sequence[Statistics], values: Mapping[str, Any]) -> Solution:
        parameters = {name: values[name] for name in self.bind_rest.shapes}
        known = {**values, ONE: Exact.of(1)} | {n: _exact(v) for n, v in parameters.items()}
        kinds = kinds_of(parameters.values())
        for gram, sums in zip(self.grams, statistics, strict=True):
            known |= sums.named(gram)
            kinds |= sums.kinds
        solver = PreciseSolver(exact=kinds == {Fraction} and self.is_rational)
        try:
            with np.errstate(all="ignore"):
                results = self.program(known, solver)
            finish = _fractions if solver.exact else _floats
            solution = Solution({name: finish(results[k]) for name, k in self.positions.items()})
        except ZeroDivisionError:
            raise self.undefined(statistics, "its formula divides by zero") from None
        except ArithmeticError:
            raise self.undefined(statistics, "its formula is not finite on this data") from None
        if solver.ranks:
            solution.rank, solution.full_rank = min(solver.ranks, key=lambda r: r[0] - r[1])
        if solution.deficient:
            if (constants := self.constants(statistics)) and solution.rank == 0:
                raise self.undefined(statistics, "its formula divides by zero")
            note = (
                f"rank {solution.rank} of {solution.full_rank}: the columns are linearly dependent, "
                "so this is the answer of minimum norm"
            )
            solution.notes = (note, *(f"{name} is constant" for name in constants))
            warnings.warn(note, RankWarning, stacklevel=4)
        return solution

    def constants(self, statistics: Sequence[Statistics]) -> list[str]:
        pairs = zip(self.grams, statistics, strict=True)
        return [self.derived.get(name, name) for gram, s in pairs for name in s.constants(gram)]

    def undefined(self, statistics: Sequence[Statistics], reason: str) -> DataError:
        causes = [f"{name} is constant" for name in self.constants(statistics)]
        unknowns = ", ".join(self.positions)
        return DataError(f"no unique value for {unknowns}: {' and '.join(causes) or reason}")


def _is_rational(form: Expr) -> bool:
    roots = any(not power.exp.is_Integer for power in form.atoms(Pow))
    return not roots and not form.has(Function, Float, NumberSymbol)


def _estimate(parameter: Any) -> Estimate:
    if getattr(parameter, "dtype", None) == np.dtype(object):
        raise FloatingPointError
    value = np.asarray(parameter, dtype=float)[()]
    return Estimate(value, (EPSILON * value) ** 2)


def _exact(parameter: Any) -> Estimate:
    return Exact.of(np.asarray(parameter)[()])


def _squared_error(value: Any, variance: Any) -> float:
    errors = variance / (value * value)
    if not getattr(errors, "ndim", 0):
        return float(errors if abs(value) < np.inf else np.inf)
    if errors.size <= MANY:
        return float(errors.max())
    return float(errors.max() / 1e6 + np.median(errors))


def _fractions(result: Any) -> Any:
    convert = np.frompyfunc(lambda number: Fraction(int(number.p), int(number.q)), 1, 1)
    return convert(Exact.of(result).value)


def _floats(result: Any) -> Any:
    value = rounded(Exact.of(result).value)
    return value if value.ndim else float(value)
