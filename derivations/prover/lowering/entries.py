"""The normal form of an entry of each kind of term."""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce

from derivations import terms as t
from derivations.prover.algebra.arrays import determinant, inverse, matrix_power, pivots
from derivations.prover.algebra.digits import digit
from derivations.prover.algebra.exponentials import exp, general_power, log, root
from derivations.prover.algebra.functions import Callee, call, entry, named, reciprocal_gamma
from derivations.prover.algebra.indices import bound_below, is_integral
from derivations.prover.algebra.piecewise import absolute, delta, guarded, sign
from derivations.prover.algebra.polynomials import (
    ONE,
    Poly,
    Variable,
    add,
    constant,
    multiply,
)
from derivations.prover.algebra.quotients import power
from derivations.prover.algebra.signs import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    NULL,
    evident_signs,
)
from derivations.prover.algebra.sums import over
from derivations.prover.algebra.trigonometry import circle, pi
from derivations.prover.lowering import blocks
from derivations.prover.lowering.calculus import lower_at, lower_derivative
from derivations.prover.lowering.finite_sums import lower_binder
from derivations.prover.lowering.lowerer import Lowerer
from derivations.prover.lowering.moments import lower_expectation
from derivations.prover.lowering.scopes import Scope

MAX_MATRIX_POWER = 64

# The primitive functions that have rules. Others stay as they are, or have an expansion.
PRIMITIVES: dict[str, Callable[[Poly], Poly]] = {
    "exp": exp,
    "log": log,
    "sqrt": lambda x: root(x, Fraction(1, 2)),
    "abs": absolute,
    "sign": sign,
    "cos": lambda x: circle(x)[0],
    "sin": lambda x: circle(x)[1],
    "rgamma": reciprocal_gamma,
    "gamma": lambda x: power(reciprocal_gamma(x), -1),
}


class Entries(Lowerer):
    """The rule for each kind of term."""

    def _entry(self, term: t.Term, i: Poly, j: Poly, scope: Scope) -> Poly:
        match term:
            case t.Var():
                return self._variable(term, i, j, scope)
            case t.Num(value) | t.Filled(value):
                return constant(value)
            case t.Add(parts):
                return add([self.entry(part, i, j, scope) for part in parts])
            case t.Neg(arg):
                return -self.entry(arg, i, j, scope)
            case t.Mul(factors):
                return self._product(factors, i, j, scope)
            case t.Transpose(arg):
                return self.entry(arg, j, i, scope)
            case t.Div(top, bottom):
                return self.entry(top, i, j, scope) * self._reciprocal(bottom, scope)
            case t.Pow(base, exponent) if base.is_scalar:
                return self._power(base, exponent, scope)
            case t.Pow():
                return self._matrix_power(term, i, j, scope)
            case t.Hadamard(factors):
                return multiply(self.entry(part, i, j, scope) for part in factors)
            case t.Const("e" | "pi" as name):
                return pi() if name == "pi" else exp(ONE)
            case t.Apply(name, args):
                return self._apply(name, [self.serving(arg, i, j, scope) for arg in args], scope)
            case t.Call(name, args, shape):
                values = [
                    self.scalar(arg, scope) if arg.is_scalar else self.matrix(arg, scope).poly
                    for arg in args
                ]
                return call(Callee(name, len(args), shape), *values, i, j)
            case t.Identity():
                return delta(i - j)
            case t.Delta(left, right):
                return delta(self.scalar(left, scope) - self.scalar(right, scope))
            case t.Diag(arg) if 1 in arg.shape:
                return delta(i - j) * self.along(arg, i, scope)
            case t.Diag(arg):
                return self.entry(arg, i, i, scope)
            case t.Trace(arg):
                return add(over(k, self.entry(arg, k, k, scope)) for k in self.places(arg.shape[0]))
            case t.Norm():
                return self._norm(term, scope)
            case t.Inverse(arg) if arg.is_scalar:
                return self._reciprocal(arg, scope)
            case t.Inverse(arg) | t.Det(arg):
                return self._inverse_or_determinant(term, arg, i, j, scope)
            case t.Part(arg, row, column):
                i = i if row is None else self._inside(row, arg.shape[0], scope)
                j = j if column is None else self._inside(column, arg.shape[1], scope)
                return self.entry(arg, i, j, scope)
            case t.Kronecker(left, right):
                (a, b), (c, d) = map(self._digits, (i, j), left.shape, right.shape)
                return self.entry(left, a, c, scope) * self.entry(right, b, d, scope)
            case t.Vec(arg):
                j, i = self._digits(i, arg.shape[1], arg.shape[0])
                return self.entry(arg, i, j, scope)
            case t.Largest(arg):
                return self._largest(arg, scope)
            case t.Block():
                return blocks.entry(self, term, i, j, scope)
            case t.Cases():
                return self._cases(term, i, j, scope)
            case t.Provided(arg, condition):
                self.assume(condition, scope)
                return self.entry(arg, i, j, scope)
            case t.Expect(arg) if not self.random:
                return self.entry(arg, i, j, scope)
            case t.Expect(arg):
                return lower_expectation(self, arg, i, j, scope)
            case t.Binder():
                return lower_binder(self, term, i, j, scope)
            case t.Derivative():
                return lower_derivative(self, term, i, j, scope)
            case t.At():
                return lower_at(self, term, i, j, scope)
        raise t.Unsupported(f"no rule applies to {t.to_text(term)}")

    def _digits(self, place: Poly, outer: t.Size, inner: t.Size) -> tuple[Poly, Poly]:
        """The block in which a place lies, and the place within that block."""
        stride = self.size(inner)
        return digit(place, stride, self.size(outer)), digit(place, ONE, stride)

    def _variable(self, var: t.Var, i: Poly, j: Poly, scope: Scope) -> Poly:
        symbol = var.symbol
        found = scope.lookup(symbol)
        if isinstance(found, Poly):
            return found
        variable = found or Variable(symbol, symbol in self.integers, symbol in self.random)
        args = [self.scalar(index, scope) for index in var.indices]
        args += [place for place, size in zip((i, j), var.shape, strict=True) if size != 1]
        return entry(variable, *args, *([scope.current_sample()] if variable.random else []))

    def _inside(self, index: t.Term, size: t.Size, scope: Scope) -> Poly:
        """An entry exists only inside its matrix."""
        place = self.scalar(index, scope)
        if not is_integral(place):
            raise t.Unsupported("an index must be an integer")
        if self.trusted and not place.indices and scope.condition(place) == ONE:
            bound_below(place - 1)
            bound_below(self.size(size) - place)
        return ONE if size == 1 else place

    def _product(self, factors: tuple[t.Term, ...], i: Poly, j: Poly, scope: Scope) -> Poly:
        scale = multiply(self.scalar(part, scope) for part in factors if part.is_scalar)
        chain = [part for part in factors if not part.is_scalar]
        if len(chain) < 2:
            return scale * self.entry(chain[0], i, j, scope) if chain else scale
        first, rest = chain[0], t.mul(*chain[1:])
        return scale * add(
            over(k, self.entry(first, i, k, scope) * self.entry(rest, k, j, scope))
            for k in self.places(first.shape[1])
        )

    def _reciprocal(self, term: t.Term, scope: Scope, times: int = 1) -> Poly:
        """Products and powers are inverted factor by factor, which spares factoring them."""
        match term:
            case t.Pow(t.Norm(), _):
                pass
            case t.Pow(base, t.Num(value)) if value.denominator == 1 and value > 0:
                return self._reciprocal(base, scope, times * int(value))
            case t.Mul(factors) if all(part.is_scalar for part in factors):
                return multiply(self._reciprocal(part, scope, times) for part in factors)
        below = self.scalar(term, scope)
        self.learn(below, NONZERO, scope)
        return power(below, -times)

    def _power(self, base: t.Term, exponent: t.Term, scope: Scope) -> Poly:
        high = self.scalar(exponent, scope)
        if base == t.E:
            return exp(high)
        if high.value is not None and high.value.q == 1 and high.value < 0:
            return self._reciprocal(base, scope, -int(high.value))
        even = high.value is not None and (high.value / 2).q == 1
        if even and isinstance(base, t.Norm) and base.order not in ("1", "inf"):
            return power(self._total(base, scope), int(high.offset / 2))
        low = self.scalar(base, scope)
        signed = t.is_integer(exponent, self.integers)
        possible = (ANY if signed else NONNEGATIVE) & (
            NONZERO if evident_signs(high) == NEGATIVE else ANY
        )
        if high.value is None or high.value.q != 1:
            self.learn(low, possible, scope)
        return general_power(low, high, signed)

    def _matrix_power(self, term: t.Pow, i: Poly, j: Poly, scope: Scope) -> Poly:
        exponent = self.scalar(term.exponent, scope)
        if not is_integral(exponent):
            raise t.Unsupported("a power of a matrix needs an integer exponent")
        if exponent.value is None or abs(exponent.value) > MAX_MATRIX_POWER:
            return matrix_power(self.matrix(term.base, scope), i, j, exponent)
        times = int(exponent.value)
        factor = term.base if times > 0 else t.Inverse(term.base)
        return self._product((factor,) * abs(times), i, j, scope) if times else delta(i - j)

    def _apply(self, name: str, args: list[Poly], scope: Scope) -> Poly:
        row = t.FUNCTIONS[name]
        stand_ins = [t.Var(f"#{k}") for k in range(len(args))]
        inner = Scope(scope, {var.symbol: arg for var, arg in zip(stand_ins, args, strict=True)})
        if row.domain:
            self.assume(row.domain(*stand_ins), inner)
        if row.expansion:
            return self.scalar(row.expansion(*stand_ins), inner)
        return PRIMITIVES[name](*args) if name in PRIMITIVES else named(name, *args)

    def _norm(self, norm: t.Norm, scope: Scope) -> Poly:
        if norm.order == "inf":
            return self._largest(t.call("abs", norm.arg), scope)
        total = self._total(norm, scope)
        return total if norm.order == "1" else root(total, Fraction(1, 2))

    def _largest(self, matrix: t.Term, scope: Scope) -> Poly:
        """At a symbolic size it is a function of which nothing is known here."""
        cells = list(self.cells(matrix.shape))
        if any((i + j).indices for i, j in cells):
            return call(Callee("#largest", 1, t.SCALAR), self.matrix(matrix, scope).poly, ONE, ONE)
        values = (self.entry(matrix, i, j, scope) for i, j in cells)
        return reduce(lambda x, y: self._apply("max", [x, y], scope), values)

    def _total(self, norm: t.Norm, scope: Scope) -> Poly:
        """The sum of the entries' absolute values or squares."""
        parts = []
        for i, j in self.cells(norm.arg.shape):
            value = self.entry(norm.arg, i, j, scope)
            parts.append(over(i + j, absolute(value) if norm.order == "1" else value * value))
        total = add(parts)
        if self.trusted:
            self.learn(total, NONNEGATIVE, scope)
        return total

    def _inverse_or_determinant(
        self, term: t.Term, arg: t.Term, i: Poly, j: Poly, scope: Scope
    ) -> Poly:
        if arg.is_scalar:
            return self.scalar(arg, scope)
        if (formula := blocks.by_schur_complement(term, self.inverted)) is not None:
            return self.conditionally(formula, i, j, scope)
        matrix = self.matrix(arg, scope)
        if isinstance(term, t.Det):
            return determinant(matrix)
        if (t.Inverse, matrix) not in scope.done:
            scope.done[t.Inverse, matrix] = True
            for pivot in pivots(matrix):
                self.learn(pivot, NONZERO, scope)
        return inverse(matrix, i, j)

    def _cases(self, cases: t.Cases, i: Poly, j: Poly, scope: Scope) -> Poly:
        parts, remaining = [], ONE
        last = [] if cases.otherwise is None else [(cases.otherwise, t.And(()))]
        for value, condition in [*cases.branches, *last]:
            holds = guarded(remaining, self.truth(condition, Scope(scope, guard=remaining)))
            if holds:
                parts.append(guarded(holds, self.entry(value, i, j, Scope(scope, guard=holds))))
            remaining -= holds
            if not remaining:
                break
        self.learn(remaining, NULL, scope)
        return add(parts)
