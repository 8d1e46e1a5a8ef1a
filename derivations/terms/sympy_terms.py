"""The half of `from_sympy` that reads expressions.

Entries of SymPy's matrices count from 0 and ours from 1. A sum over entries from 0 is shifted, so
that it reads as a book would write it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from functools import cmp_to_key, reduce
from typing import Any, Self, cast

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.matrices.expressions import DiagMatrix, DiagonalOf, DotProduct, MatrixSlice
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations import terms as t
from derivations.terms import ONE, Prop, Term, Unsupported, Var, to_sympy
from derivations.terms.names import latex_name
from numeric.expressions import MatrixSum, Sample, Stack

FUNCTIONS = {getattr(sp, row.sympy): row.name for row in t.FUNCTIONS.values() if row.sympy}
CONSTANTS = {sp.E: t.E, sp.pi: t.PI, sp.oo: t.INFINITY, -sp.oo: t.Neg(t.INFINITY)}
WRAPPERS: dict[type, Callable[..., Term]] = {
    sp.Transpose: t.Transpose,
    sp.Adjoint: t.Transpose,
    sp.transpose: t.Transpose,
    sp.Trace: lambda arg: arg if arg.is_scalar else t.Trace(arg),
    to_sympy.MatrixDerivative: lambda body, wrt, *_: t.Derivative(body, wrt),
    sp.Determinant: t.Det,
    sp.MatPow: t.Pow,
    DiagMatrix: t.Diag,
    DiagonalOf: t.Diag,
    sp.conjugate: lambda arg: arg,
    sp.re: lambda arg: arg,
    sp.im: lambda arg: t.mul(t.ZERO, arg),
    sp.loggamma: lambda arg: t.call("log", t.call("gamma", arg)),
    sp.UnevaluatedExpr: lambda arg: arg,
    sp.HadamardProduct: lambda *factors: t.Hadamard(factors),
    sp.KroneckerProduct: lambda *factors: reduce(t.Kronecker, factors),
    sp.HadamardPower: lambda base, exponent: t.entrywise(t.Pow, base, exponent),
}
BINDERS: dict[type, Callable[..., Term]] = {twin: kind for kind, twin in to_sympy.BINDERS.items()}
MAX_FLOAT_EXPONENT = 4096


@dataclass(frozen=True)
class TermReader(ABC):
    bound: dict[Any, Var] = field(default_factory=dict)
    shifted: frozenset[Any] = frozenset()
    """Indices that count from 0 in SymPy, and from 1 in the term."""
    owners: dict[tuple[str, str], Any] = field(default_factory=dict)

    def name(self, symbol: Any, kind: str) -> str:
        """The LaTeX name, which no different symbol of its kind may have."""
        name = latex_name(symbol.name)
        if self.owners.setdefault((name, kind), symbol) != symbol:
            raise Unsupported(f"two different SymPy symbols are both written {name}")
        return name

    @abstractmethod
    def statement(self, expr: Any) -> Prop:
        """The condition of a `Piecewise`."""

    def terms(self, exprs: Iterable[Any]) -> tuple[Term, ...]:
        return tuple(map(self.term, exprs))

    def term(self, expr: Any) -> Term:
        term = self.term
        match expr:
            case sp.Symbol() | sp.Idx():
                return self.symbol(expr)
            case sp.Rational() | sp.Float():
                return t.Neg(_number(-expr)) if expr < 0 else _number(expr)
            case sp.Atom() if expr in CONSTANTS:
                return CONSTANTS[expr]
            case sp.Indexed():
                return Var(self.name(expr.base, "family"), indices=self.terms(expr.indices))
            case AppliedUndef():
                return t.Call(self.name(expr.func, "function"), self.terms(expr.args))
            case sp.Add():
                parts = self.terms(expr.args)
                if _is_sorted(expr):  # Then y - w x - b is likelier than SymPy's -b - w x + y.
                    parts = tuple(sorted(parts, key=_place_in_sum))
                return t.add(*parts)
            case sp.Mul():
                return self.product(expr)
            case sp.Pow():
                return self.power(expr.base, expr.exp)
            case sp.log(args=(arg, base)):
                return t.call("log_base", term(arg), term(base))
            case sp.Max() | sp.Min():
                name = FUNCTIONS[expr.func]
                return reduce(lambda a, b: t.call(name, a, b), self.terms(expr.args))
            case sp.Function() if expr.func in FUNCTIONS:
                if any(arg.is_Matrix and arg.shape != (1, 1) for arg in expr.args):
                    raise Unsupported(f"{expr.func} of a matrix is ambiguous; use applyfunc")
                return t.call(FUNCTIONS[expr.func], *self.terms(expr.args))
            case sp.polygamma(args=(0, arg)):
                return t.call("digamma", term(arg))
            case sp.KroneckerDelta():
                return self.delta(*expr.args[:2])
            case sp.Piecewise():
                return self.cases(expr.args)
            case sp.Sum() | sp.Product() | sp.Integral():
                return self.binder(type(expr), expr.function, expr.limits)
            case sp.Limit(args=(body, symbol, target, side)):
                inner, index = self.binding(symbol, body)
                sides: Any = "" if target.is_infinite or str(side) == "+-" else str(side)
                return t.Limit(index, term(target), inner.term(body), sides)
            case sp.Derivative():
                return self.derivative(expr)
            case sp.Subs(args=(body, symbols, values)):
                inner, bindings = self, []
                for symbol, value in zip(symbols, values, strict=True):
                    inner, head = inner.binding(symbol, body)
                    bindings.append(t.Definition(head, term(value)))
                return t.At(inner.term(body), tuple(bindings))
        return self.matrix(expr)

    def matrix(self, expr: Any) -> Term:
        match expr:
            case sp.MatrixSymbol():
                kind = "scalar" if expr.shape == (1, 1) else "matrix"
                return Var(self.name(expr, kind), self.shape(expr))
            case sp.Inverse():
                return t.Inverse(self.term(expr.arg))
            case sp.Identity():
                return ONE if expr.rows == 1 else t.Identity(self.shape(expr)[0])
            case sp.ZeroMatrix():
                return t.zeros(self.shape(expr))
            case sp.OneMatrix():
                return ONE if expr.shape == (1, 1) else t.Filled(1, self.shape(expr))
            case sp.BlockMatrix():
                return t.Block(tuple(map(self.terms, expr.blocks.tolist())))
            case sp.MatrixBase() if 0 not in expr.shape:
                return t.Block(tuple(map(self.terms, expr.tolist())))
            case MatrixElement(args=(parent, row, column)):
                whole = self.term(parent)
                if whole.is_scalar and row == column == 0:
                    return whole
                return t.Part(whole, self.place(row), self.place(column))
            case MatrixSlice(args=(parent, rows, columns)):
                row, column = map(self.line, (rows, columns), parent.shape)
                return t.Part(self.term(parent), row, column)
            case Sample(args=(table, index)):
                return self.sample(table, self.term(index))
            case MatrixSum(args=(body, limits)):
                return self.binder(sp.Sum, body, [limits])
            case Stack(args=(body, sp.Tuple(args=(symbol, 1, _)))):
                inner, index = self.binding(symbol, body)
                row = inner.term(body)
                row = row if row.shape[0] == 1 else _transposed(row)
                return t.Stack(index, self.shape(expr)[0], row)
            case DotProduct():
                left, right = (
                    t.Transpose(v) if v.shape[1] != 1 else v for v in self.terms(expr.args)
                )
                return t.mul(t.Transpose(left), right)
            case ElementwiseApplyFunction(args=(sp.Lambda(variables=(symbol,), expr=body), arg)):
                if body.func in FUNCTIONS and body.args == (symbol,):
                    return t.call(FUNCTIONS[body.func], self.term(arg))
                inner, index = self.binding(symbol, body)
                formula = inner.term(body)
                return t.entrywise(lambda x: t.substitute(formula, {index: x}), self.term(arg))
            case sp.FunctionMatrix(args=(_, _, sp.Lambda(variables=(row, column), expr=body))):
                inner, i = self.binding(row, body, shifted=True)
                inner, j = inner.binding(column, body, shifted=True)
                (rows, columns), entry = self.shape(expr), inner.term(body)
                return t.Stack(i, rows, t.Transpose(t.Stack(j, columns, entry)))
            case sp.Basic() if type(expr) in WRAPPERS:
                return WRAPPERS[type(expr)](*self.terms(expr.args))
        raise Unsupported(f"SymPy's {type(expr).__name__} is not understood")

    def symbol(self, expr: Any) -> Term:
        if expr in self.bound:
            return t.sub(self.bound[expr], ONE) if expr in self.shifted else self.bound[expr]
        if isinstance(expr, sp.Dummy):
            raise Unsupported("a free Dummy has no lasting name; use a Symbol")
        if not expr.is_commutative or expr.is_real is False:
            raise Unsupported(f"symbols are real numbers here, and {expr.name!r} is not")
        return Var(self.name(expr, "scalar"))

    def sample(self, table: Any, index: Term) -> Term:
        """Of a table in small letters, the member xᵢ of a family; else a row of the matrix."""
        if isinstance(table, sp.MatrixSymbol) and table.name[0].islower():
            name = self.name(sp.IndexedBase(table.name, shape=table.shape), "matrix")
            return Var(name, (self.shape(table)[1], 1), (index,))
        if isinstance(table, sp.Transpose):
            return t.Part(self.term(table.arg), None, index)
        return t.Transpose(t.Part(self.term(table), index, None))

    def shape(self, expr: Any) -> t.Shape:
        return cast(t.Shape, tuple(t.term_size(self.term(size)) for size in expr.shape))

    def place(self, index: Any) -> Term:
        """A row or a column, counted from 1."""
        moved = index.xreplace({symbol: symbol - 1 for symbol in self.shifted})
        return replace(self, shifted=frozenset()).term(moved + 1)

    def line(self, span: Any, size: Any) -> Term | None:
        start, stop, step = span
        if step == 1 and (start, stop) == (0, size):
            return None
        if step == 1 and stop - start == 1:
            return self.place(start)
        raise Unsupported("a slice of a matrix must be one whole row or column")

    def delta(self, left: Any, right: Any) -> Term:
        if (left - right).free_symbols & self.shifted:
            return t.Delta(self.place(left), self.place(right))
        return t.Delta(self.term(left), self.term(right))

    def power(self, base: Any, exponent: Any) -> Term:
        if exponent == sp.S.Half and not base.is_Matrix:
            return t.call("sqrt", self.term(base))
        if exponent.is_Rational and exponent < 0 and not base.is_Matrix:
            return t.Div(ONE, self.term(base) if exponent == -1 else self.power(base, -exponent))
        return t.Pow(self.term(base), self.term(exponent))

    def product(self, expr: Any) -> Term:
        """Signs come to the front and negative powers go below a bar; nothing cancels."""
        above: list[Term] = []
        below: list[Term] = []
        negative = False
        for arg in expr.args:
            factor = self.term(arg)
            if isinstance(factor, t.Neg) and arg.is_Number:
                factor, negative = factor.arg, not negative
            if isinstance(factor, t.Div) and factor.is_scalar and (arg.is_Number or arg.is_Pow):
                below.append(factor.denominator)
                factor = factor.numerator
            above += [factor] * (factor != ONE)
        if not expr.is_Matrix and _is_sorted(expr):
            above.sort(key=lambda factor: factor.weight if t.free(factor) else 0)
        product = t.mul(*above)
        if below and (expr.is_Matrix or any(isinstance(factor, t.Sum) for factor in above)):
            product = t.mul(t.Div(ONE, t.mul(*below)), *above)
            if not expr.is_Matrix and any(isinstance(n, t.Sum) for n in t.walk(*below)):
                product = t.Div(t.mul(*above), t.mul(*below))
        elif below:
            product = t.Div(product, t.mul(*below))
        return t.Neg(product) if negative else product

    def cases(self, pieces: Sequence[Any]) -> Term:
        branches: list[tuple[Term, Prop]] = []
        for value, condition in pieces:
            if condition == sp.true:
                otherwise = self.term(value)
                return t.Cases(tuple(branches), otherwise) if branches else otherwise
            options = condition.args if isinstance(condition, sp.Or) else [condition]
            branches += [(self.term(value), self.statement(option)) for option in options]
        return t.Cases(tuple(branches))

    def binding(self, symbol: Any, body: Any, shifted: bool = False) -> tuple[Self, Var]:
        """The reader for `body`, and a name for `symbol` that nothing else there has."""
        if isinstance(symbol, sp.MatrixSymbol):
            return self, cast(Var, self.term(symbol))
        if not isinstance(symbol, (sp.Symbol, sp.Idx)):
            raise Unsupported(f"{symbol} is not a symbol, so it cannot be bound")
        sizes = [size for matrix in body.atoms(sp.MatrixExpr) for size in matrix.shape]
        others = sp.Tuple(body, *sizes).atoms(sp.Symbol, sp.Idx) - {symbol, *symbol.args}
        taken = [self.bound.get(other) or Var(latex_name(other.name)) for other in others]
        if symbol in sp.Tuple(*sizes).free_symbols:
            raise Unsupported(f"{symbol} is both an index and the size of a matrix")
        index = t.fresh(Var(latex_name(symbol.name)), *taken)
        moved = self.shifted | {symbol} if shifted else self.shifted - {symbol}
        return replace(self, bound={**self.bound, symbol: index}, shifted=moved), index

    def binder(self, kind: type, body: Any, limits: Sequence[Any]) -> Term:
        if not limits:
            return self.term(body)
        if len(limits[-1]) != 3:
            raise Unsupported("an integral needs both its limits")
        symbol, *ends = limits[-1]
        shifted = kind is not sp.Integral and any(
            symbol in sp.Tuple(*part.args[1:]).free_symbols and ends[0] == 0
            for part in body.atoms(MatrixElement, MatrixSlice)
        )
        inner, index = self.binding(symbol, sp.Tuple(body, *limits[:-1]), shifted)
        lower, upper = map(self.place if shifted else self.term, ends)
        return BINDERS[kind](index, lower, upper, inner.binder(kind, body, limits[:-1]))

    def derivative(self, expr: Any) -> Term:
        result = self.term(expr.expr)
        for symbol, count in expr.variable_count:
            if not count.is_Integer or count > 20:
                raise Unsupported("the order of a derivative must be a number, at most 20")
            for _ in range(count):
                wrt = self.term(symbol)
                if isinstance(wrt, t.Block) and result.is_scalar:
                    rows = (tuple(t.Derivative(result, cell) for cell in row) for row in wrt.rows)
                    result = t.Block(tuple(rows))
                else:
                    result = t.Derivative(result, wrt)
        return result


def _number(expr: Any) -> Term:
    """A number that is not negative. A Float is the decimal that it prints as."""
    if expr.is_Rational:
        return t.num(expr.p) if expr.q == 1 else t.Div(t.num(expr.p), t.num(expr.q))
    if abs(expr._mpf_[2]) > MAX_FLOAT_EXPONENT:
        raise t.OutOfBudget("a Float is too large or too small")
    is_double = expr._prec == 53 and sp.Float(float(expr)) == expr
    digits = format(Decimal(repr(float(expr)) if is_double else str(expr)), "f")
    return t.Num(Fraction(digits), digits if "." in digits else "")


def _is_sorted(expr: Any) -> bool:
    """Whether the arguments stand in SymPy's order rather than their author's."""
    args = [arg for arg in expr.args if not arg.is_Number]
    key = sp.default_sort_key if expr.is_Matrix else cmp_to_key(sp.Basic.compare)
    return args == sorted(args, key=key) or (expr.is_Matrix and args == sorted(args, key=str))


def _place_in_sum(term: Term) -> tuple[bool, bool, int]:
    return isinstance(term, t.Neg), not t.free(term), -term.weight


def _transposed(term: Term) -> Term:
    return term.arg if isinstance(term, t.Transpose) else t.Transpose(term)
