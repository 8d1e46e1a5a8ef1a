"""Move a point until it satisfies equations and inequalities.

Nothing here is trusted but one thing: where a solution is a ball, the equation cannot be checked
afterwards, so `Solver.certified` lists those for which the balls provably contain a solution.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import TypeAlias

from flint import arb, fmpq

from derivations.refuter.instances import Instance
from derivations.refuter.matrices import Matrix, total
from derivations.refuter.numbers import (
    CURVED,
    ONE,
    ZERO,
    Affine,
    Dual,
    Number,
    Undefined,
    middle,
    reciprocal,
    sign,
    split,
)
from derivations.refuter.point import WEIGHTS, Key, Point, Unfit
from derivations.refuter.scope import Scope
from derivations.refuter.structures import RIGID, SYMMETRIC
from derivations.refuter.truth import SIGNS, differences
from derivations.terms import Budget, Relation, Symbol

Cell: TypeAlias = tuple[Key, int, int]
Residuals: TypeAlias = Callable[[], list[Number]]

NEWTON_STEPS = 16


class Solver:
    """Solves relations in turn, each for entries that no earlier one has read.

    With `allow_zero` the first solution found will do, though it be as special as a = 0.
    """

    def __init__(self, point: Point, allow_zero: bool) -> None:
        self.point, self.allow_zero = point, allow_zero
        self.frozen: set[Cell] = set()
        self.certified: dict[Instance, list[Key]] = {}
        self.equations: dict[Instance, list[Key]] = {}

    def satisfy(self, need: Instance) -> None:
        relation = need.statement
        if not isinstance(relation, Relation) or relation.sign not in SIGNS:
            return
        self.point.seen = {}
        met = need.truth(Scope(self.point))
        keys = list(self.point.seen)
        if relation.sign == "=":
            self.equations[need] = keys
        before = dict(self.point.values)
        if not met and not self._alone(need, relation, keys) and not self._jointly(need):
            raise Unfit("an equation was not solved")
        if relation.sign == "=" and not met:
            self.certified[need] = keys
        if relation.sign == "=" or not met:
            moved = {key.symbol for key in keys if self.point.values[key] is not before[key]}
            self.frozen.update(self._cells([key for key in keys if key.symbol not in moved]))

    def _residuals(self, need: Instance) -> list[Number]:
        relation = need.statement
        assert isinstance(relation, Relation)
        return differences(relation.left, relation.right, need.scope(Scope(self.point)))

    def _symbols(self, keys: Sequence[Key]) -> list[Symbol]:
        """Those that may be solved for, in random order but with the least constrained first."""
        point = self.point
        symbols = [
            symbol
            for symbol in dict.fromkeys(key.symbol for key in keys)
            if symbol != WEIGHTS
            and symbol not in point.sizes
            and symbol not in point.case.positions
            and not point.domain(symbol).structure & RIGID
        ]
        point.chance.shuffle(symbols)
        return sorted(symbols, key=lambda s: s in point.integers or bool(point.domain(s).members))

    def _cells(self, keys: Sequence[Key]) -> list[Cell]:
        """The entries that can vary independently."""
        cells = []
        for key in keys:
            structure, rows = self.point.domain(key.symbol).structure, self.point.values[key]
            for i, row in enumerate(rows):
                first = i if structure & {*SYMMETRIC, "upper triangular"} else 0
                ends = structure & {"diagonal", "lower triangular"}
                last = min(i + 1, len(row)) if ends else len(row)
                cells += [(key, i, j) for j in range(first, last)]
        return cells

    def _get(self, cell: Cell) -> Number:
        return self.point.values[cell[0]][cell[1]][cell[2]]

    def _changed(self, values: dict[Cell, Number]) -> dict[Key, Matrix]:
        changed: dict[Key, Matrix] = {}
        for (key, i, j), x in values.items():
            if key not in changed:
                changed[key] = [list(row) for row in self.point.values[key]]
            rows = changed[key]
            rows[i][j] = x
            if self.point.domain(key.symbol).structure & SYMMETRIC and len(rows) == len(rows[0]):
                rows[j][i] = x
        return changed

    def _with(self, values: dict[Cell, Number], residuals: Residuals) -> list[Number]:
        """The residuals if those entries had those values; `CURVED` if there are none."""
        changed = self._changed(values)
        original = {key: self.point.values[key] for key in changed}
        self.point.values.update(changed)
        left = self.point.budget.left
        try:
            found = residuals()
            self.point.budget.spend(left - self.point.budget.left)  # These numbers cost double.
            return found
        except Undefined:
            return [CURVED]
        finally:
            self.point.values.update(original)

    def _adopt(self, values: dict[Cell, Number]) -> bool:
        changed = self._changed(values)
        if not all(self.point.admits(key.symbol, rows) for key, rows in changed.items()):
            return False
        self.point.values.update(changed)
        self.frozen.update(values)
        return True

    def _alone(self, need: Instance, relation: Relation, keys: list[Key]) -> bool:
        """An inequality is solved as an equation, with some room to spare."""
        room = sum(SIGNS[relation.sign]) * (
            abs(self.point.palette(WEIGHTS)) or ONE * ("=" not in relation.sign)
        )

        def residuals() -> list[Number]:
            return [x - room for x in self._residuals(need)]

        groups = [
            cells
            for symbol in self._symbols(keys)
            if (
                cells := [
                    c
                    for c in self._cells([k for k in keys if k.symbol == symbol])
                    if c not in self.frozen
                ]
            )
        ]
        zero, curved = [], []
        for cells in groups:
            solutions = list(self._linear(cells, residuals))
            if not solutions:
                curved.append(cells)
            for values in solutions:
                if not self.allow_zero and all(x == 0 for x in values.values()):
                    zero.append(values)
                elif self._adopt(values):
                    return True
        if self.allow_zero and any(map(self._adopt, zero)):
            return True
        return any(self._curved(cells, residuals) for cells in curved[:2]) or any(
            map(self._adopt, zero)
        )

    def _linear(self, cells: list[Cell], residuals: Residuals) -> Iterator[dict[Cell, Number]]:
        """Solutions if the residuals are affine in the cells: by elimination, then by scaling them
        all, which keeps probabilities positive."""
        self.point.budget.spend(len(cells) ** 2 // 4)
        now = [self._get(cell) for cell in cells]
        rows = self._with({cell: Affine(ZERO, {k: ONE}) for k, cell in enumerate(cells)}, residuals)
        if any(row is CURVED for row in rows):
            return
        rows = [row if type(row) is Affine else Affine(row, {}) for row in rows]
        involved = sorted({k for row in rows for k, c in row.coefficients.items() if sign(c) != 0})
        if len(rows) == 1 and len(involved) > 1 and self.point.domain(cells[0][0].symbol).bounds:
            slope = total(c * now[k] for k, c in rows[0].coefficients.items())
            if sign(slope):
                factor = -rows[0].constant * reciprocal(slope)
                yield {cells[k]: now[k] * factor for k in involved}
        self.point.chance.shuffle(involved)
        if involved and (solution := eliminate(rows, involved, now, self.point.budget)):
            yield {cells[k]: solution[k] for k in involved}

    def _jointly(self, need: Instance) -> bool:
        """Solve all equations afresh, for as many symbols as leave them affine."""
        if need not in self.equations:
            return False
        keys = list(dict.fromkeys(key for read in self.equations.values() for key in read))
        chosen: list[Key] = []
        own = {key.symbol for key in self.equations[need]}
        for symbol in sorted(self._symbols(keys), key=lambda symbol: symbol not in own):
            tried = chosen + [key for key in keys if key.symbol == symbol]
            system = [e for e, read in self.equations.items() if not set(read).isdisjoint(tried)]

            def residuals(system: list[Instance] = system) -> list[Number]:
                return [x for equation in system for x in self._residuals(equation)]

            cells = self._cells(tried)
            if need in system and any(map(self._adopt, self._linear(cells, residuals))):
                self.certified.update({e: self.equations[e] for e in system})
                return True
            probe = self._with({cell: Affine(ZERO, {0: ONE}) for cell in cells}, residuals)
            if not any(row is CURVED for row in probe):
                chosen = tried
        return False

    def _curved(self, cells: list[Cell], residuals: Residuals) -> bool:
        """Solve one entry of the equation after another, each for a cell, by Newton's method."""
        count, original, frozen = len(residuals()), dict(self.point.values), set(self.frozen)
        for entry in range(count):
            if residuals()[entry] == 0:
                continue
            for cell in [cell for cell in reversed(cells) if cell not in self.frozen][: count + 1]:

                def residual(x: Number, cell: Cell = cell, entry: int = entry) -> Number:
                    found = self._with({cell: x}, residuals)
                    return found[entry] if len(found) == count else CURVED

                root = find_root(residual, self._get(cell))
                if (
                    root is not None
                    and (count == 1 or type(root) is fmpq)
                    and self._adopt({cell: root})
                ):
                    break
            else:
                break
        else:
            if count == 1 or all(x == 0 for x in residuals()):
                self.frozen.update(cells if count == 1 else ())
                return True
        self.point.values.update(original)
        self.frozen = frozen
        return False


def eliminate(
    rows: list[Affine], unknowns: list[int], start: list[Number], budget: Budget
) -> list[Number] | None:
    """A solution of `rows` = 0 in which the free unknowns keep their `start`, if it is certain."""
    pivots: list[tuple[int, Affine]] = []
    for row in rows:
        for pivot, rule in pivots:
            if pivot in row.coefficients:
                budget.spend(2 * len(rule.coefficients) + 2)
                rest = {k: c for k, c in row.coefficients.items() if k != pivot}
                row = Affine(row.constant, rest) + rule * row.coefficients[pivot]
        lead = next((k for k in unknowns if sign(row.coefficients.get(k, ZERO))), None)
        if lead is not None:
            rest = {k: c for k, c in row.coefficients.items() if k != lead}
            pivots.append((lead, Affine(row.constant, rest) * -reciprocal(row.coefficients[lead])))
        elif not all(x == 0 for x in (row.constant, *row.coefficients.values())):
            return None
    solution = list(start)
    for pivot, rule in reversed(pivots):
        solution[pivot] = rule.constant + total(
            c * solution[k] for k, c in rule.coefficients.items()
        )
    return solution


def find_root(function: Callable[[Number], Number], start: Number) -> Number | None:
    """An exact root, or a ball on which the function exists and changes sign."""
    x, step = arb(start).mid(), arb(0)
    for _ in range(NEWTON_STEPS):
        value, slope = split(function(Dual(0, x, ONE)), 0)
        if value is CURVED or not sign(slope):
            if step == 0:
                return None
            step = step / 2  # The last step left the domain: go back half way.
            x = (x + step).mid()
            continue
        step = arb(value * reciprocal(slope)).mid()
        x = (x - step).mid()
        if not abs(x) < 10**9:
            return None
        if abs(step) < 1e-18:
            break
    near = Fraction(float(x)).limit_denominator(1000 if abs(step) < 1e-9 else 12)
    if sign(function(exact := fmpq(near.numerator, near.denominator))) == 0:
        return exact
    with suppress(Undefined):
        low, high = middle(x - 1e-30), middle(x + 1e-30)
        ball = arb(low).union(high)
        if {sign(function(low)), sign(function(high))} == {-1, 1} and function(ball) is not CURVED:
            return ball
    return None
