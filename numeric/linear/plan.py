"""A compiled closed form at work: in float64 where the error estimate allows, else exactly."""

import warnings
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from math import inf, prod
from typing import Any

import numpy as np
from sympy import Expr, Float, Function, NumberSymbol, Pow

from numeric.compiling.binding import Binder
from numeric.compiling.definitions import in_order
from numeric.compiling.entries import index_form
from numeric.compiling.indices import stem
from numeric.compiling.magnitudes import magnitude
from numeric.compiling.printer import Printer
from numeric.compiling.program import Program, compiled
from numeric.compiling.runtime import Array
from numeric.compiling.signature import signature_of
from numeric.data import floats, require_finite
from numeric.errors import DataError, FormulaError, RankWarning
from numeric.linear.design import Design, Moments, design_of, name_statistics
from numeric.linear.estimates import EPSILON, Estimate, Exact, rounded
from numeric.linear.gram import moments_in_floats
from numeric.linear.limbs import DEEPEST
from numeric.linear.moments import ONE, reduction
from numeric.linear.refinement import NEAR, NormalEquations
from numeric.linear.statistics import Statistics, kinds_of, statistics_of
from numeric.linear.systems import MANY, FloatSolver, PreciseSolver
from numeric.solution import Solution

TOLERANCE = 3e-14
"""For the standard error of a result: 13 digits, with a margin."""
WIDEST, MOST_CELLS, LENIENT = 300, 50_000, 3e-10
"""Past these, exact algebra takes many seconds, and is kept for results of fewer than 9 digits."""
MANY_ROWS = 10_000
"""From here on, exact sums cost too much to spend them on the digits of a coefficient near 0."""
ONE_PASS, REFINED = 1e-14, 1e-12
"""For a coefficient's error as a share of its natural size. Refinement errs as QR would."""
FAR = 1000
ROUNDED_ONE = Estimate(1.0, EPSILON**2)
WIDEST_EXACT = 1500
GAIN_OF_TWO_LIMBS = 2.0**18


class Plan:
    """`bind` checks all the data, `bind_rows` what statistics read, and `bind_rest` the rest."""

    def __init__(self, formulas: Mapping[str, Expr], are_coefficients: bool) -> None:
        signature = signature_of(list(formulas.values()))
        forms = in_order({n: index_form(f, signature.lengths) for n, f in formulas.items()})
        reduced = reduction(forms, signature)
        self.reduced, self.grams, self.are_coefficients = reduced, reduced.grams, are_coefficients
        self.positions = {name: list(forms).index(name) for name in formulas}
        self.program = compiled(reduced.formulas, reduced.ranges)
        self.derive = compiled(reduced.derived, reduced.ranges)
        printer = Printer(str, reduced.ranges)
        self.derived = {name: printer.array(array) for name, array in reduced.derived.items()}

        columns = {name for g in self.grams for column in (g.weight, *g.columns) for name in column}
        columns.update(self.derive.arguments)
        self.bind_rows = Binder.of(signature, columns)
        self.bind_rest = Binder.of(signature, self.program.arguments)
        self.bind = Binder.of(signature, {*columns, *self.program.arguments})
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
            solution, excess = self.in_floats(values)
        except ArithmeticError:
            excess = inf
        if excess <= 1:
            return solution
        require_finite(values)
        widths = [design_of(gram, values).width for gram in self.grams]
        widths += [
            min(values[name].shape) for name in self.bind_rest.shapes if values[name].shape[1:]
        ]
        if max(widths, default=0) > WIDEST_EXACT:
            raise DataError(
                "the data is too nearly singular for float64, and exact arithmetic stops at "
                f"{WIDEST_EXACT:,} columns: drop dependent columns, or add a ridge penalty"
            )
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
        columns: Sequence[Any] = ()
        if kinds_of(read.values()) == {Fraction} and self.is_rational:
            columns = self.derived_exactly(read)
        with np.errstate(all="ignore"):
            columns = columns or self.derive(floats(read))
        require_finite(dict(zip(self.derived.values(), columns, strict=True)), first_row)
        return dict(zip(self.derived, columns, strict=True))

    def derived_exactly(self, read: Mapping[str, Any]) -> list[Any]:
        known = {n: v if isinstance(v, int) else _exact(v) for n, v in read.items()}
        try:
            return [_fractions(c) for c in self.derive(known, PreciseSolver(exact=True))]
        except ZeroDivisionError:
            return []

    @np.errstate(all="ignore")
    def in_floats(self, values: Mapping[str, Any]) -> tuple[Solution, float]:
        """The results, and by what factor the sums must be more precise for them to be trusted."""
        known, passes, tolerance = {**values, ONE: ROUNDED_ONE}, [], TOLERANCE
        for name in self.bind_rest.shapes:
            known[name] = _estimate(values[name])
            if prod(values[name].shape) > MOST_CELLS:
                tolerance = LENIENT
        for gram in self.grams:
            design = design_of(gram, values)
            is_lenient = self.are_coefficients and design.rows >= MANY_ROWS
            near = NEAR if is_lenient and self.normal_equations else 0
            passes.append(moments := moments_in_floats(design, near))
            name_statistics(gram, design.places, moments, known)
            if design.width > WIDEST:
                tolerance = LENIENT
        solver, solution, errors = FloatSolver(), Solution(), []
        results = self.program(known, solver)
        for name, position in self.positions.items():
            result = Estimate.of(results[position])
            if type(value := result.value) is np.ndarray:
                errors.append(float(np.vdot(result.variance, np.reciprocal(value * value))))
            else:
                value = float(value)
                square = value * value
                errors.append(float(result.variance) / square if 0 < square < inf else inf)
            solution[name] = value
        if solver.size:
            solution.rank = solution.full_rank = solver.size
        if (error := sum(errors)) <= tolerance * tolerance:
            return solution, 0.0
        if len(passes) == 1 and is_lenient:
            found = self.on_own_scales(results, design, passes[0], solver, known)
            if found is not None:
                solution.update(found)
                return solution, 0.0
        offset = max((_offset(moments.value) for moments in passes), default=1)
        if solver.error is not None and all(np.isfinite(v).all() for v in solution.values()):
            # Of many coefficients some are 0, or nearly so by chance, and digits of those are not
            # worth ten times the work. Ten digits of an intercept far from the data still are.
            few = [e for e, v in zip(errors, solution.values(), strict=True) if np.size(v) <= MANY]
            error = solver.error / 10 + (sum(few) / 1e6 if offset > 100 else 0)
        excess = error**0.5 / tolerance
        return solution, excess * offset if excess > 1 else excess

    @cached_property
    def sizes(self) -> Program:
        forms = {name: magnitude(form) for name, form in self.reduced.formulas.items()}
        return compiled(forms, self.reduced.ranges)

    @cached_property
    def normal_equations(self) -> NormalEquations | None:
        return NormalEquations.of(self.reduced)

    def on_own_scales(
        self,
        results: Sequence[Any],
        design: Design,
        moments: Moments,
        solver: FloatSolver,
        known: Mapping[str, Any],
    ) -> dict[str, Any] | None:
        """The results, refined if need be, if each is accurate for the size its columns give it.

        A coefficient near 0 has few digits of its own however it is computed in float64.
        """
        table = moments.value
        lengths = np.sqrt(table.diagonal())
        natural = lengths[:, None] * lengths
        spreads = lengths / lengths[0]
        natural[0, 1:] = np.hypot(table[0], spreads)[1:]
        plain = {name: getattr(known[name], "value", known[name]) for name in self.sizes.arguments}
        name_statistics(self.grams[0], design.places, natural, plain)
        sizes = self.sizes(plain)
        # An intercept far from the data is as sensitive as that, and keeps its own digits.
        near = FAR / np.max(abs(table[0, 1:]) / spreads[1:], where=spreads[1:] > 0, initial=FAR)

        def accepted(results: Sequence[Any], share: float) -> dict[str, Any] | None:
            found = {}
            for name, position in self.positions.items():
                (value, variance), size = Estimate.of(results[position]), sizes[position]
                allowed = np.maximum(
                    TOLERANCE * abs(value), share * size * near ** np.isscalar(size)
                )
                if not ((variance <= allowed * allowed) & (allowed < 1e150)).all():
                    return None
                found[name] = value if type(value) is np.ndarray else float(value)
            return found

        found = accepted(results, ONE_PASS)
        if found is None and solver.last and self.normal_equations:
            slopes = self.normal_equations.refined(design, moments, solver.last, known)
            if slopes is not None:
                return accepted(self.program(known, lambda *_: slopes), REFINED)
        return found

    def exactly(self, statistics: Sequence[Statistics], values: Mapping[str, Any]) -> Solution:
        parameters = {name: values[name] for name in self.bind_rest.shapes}
        known = {**values, ONE: Exact.of(1)} | {n: _exact(v) for n, v in parameters.items()}
        kinds = kinds_of(parameters.values())
        for gram, sums in zip(self.grams, statistics, strict=True):
            name_statistics(gram, sums.places, sums.moments(gram), known)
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
                f"rank {solution.rank} of {solution.full_rank}: the columns are linearly "
                "dependent, so this is the answer of minimum norm"
            )
            solution.notes = (note, *(f"{name} is constant" for name in constants))
            warnings.warn(note, RankWarning, stacklevel=7)
        return solution

    def constants(self, statistics: Sequence[Statistics]) -> list[str]:
        pairs = zip(self.grams, statistics, strict=True)
        return [self.derived.get(name, name) for gram, s in pairs for name in s.constants(gram)]

    def undefined(self, statistics: Sequence[Statistics], reason: str) -> DataError:
        causes = [f"{name} is constant" for name in self.constants(statistics)]
        unknowns = ", ".join(self.positions)
        return DataError(f"no unique value for {unknowns}: {' and '.join(causes) or reason}")


def _offset(moments: Array) -> float:
    """Limbs are cut from the data as it stands, so an offset costs them this factor."""
    total, means, own = moments[0, 0], moments[0, 1:], moments.diagonal()[1:]
    return float(np.max(1 + total * means**2 / own, where=own > 0, initial=1))


def _is_rational(form: Expr) -> bool:
    roots = any(not power.exp.is_Integer for power in form.atoms(Pow))
    return not roots and not form.has(Function, Float, NumberSymbol)


def _estimate(parameter: Any) -> Estimate:
    if getattr(parameter, "dtype", None) == np.dtype(object):
        raise FloatingPointError
    value = np.asarray(parameter, dtype=float) if parameter.shape else float(parameter)
    return Estimate(value, (EPSILON * value) ** 2)


def _exact(parameter: Any) -> Estimate:
    return Exact.of(np.asarray(parameter)[()])


def _fractions(result: Any) -> Any:
    convert = np.frompyfunc(lambda number: Fraction(int(number.p), int(number.q)), 1, 1)
    return convert(Exact.of(result).value)


def _floats(result: Any) -> Any:
    value = rounded(Exact.of(result).value)
    return value if value.ndim else float(value)
