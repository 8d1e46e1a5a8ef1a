"""Terms as SymPy expressions, in the vocabulary that `numeric` compiles.

Everything is built unevaluated, so a/a stays a/a; `.doit()` lets SymPy simplify. Symbols carry
their Python names and no assumptions.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import count
from typing import Any

import sympy as sp
from sympy.matrices.expressions import DiagMatrix
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations import terms as t
from derivations.terms import ONE, Node, Symbol, Term, Unsupported, Var
from derivations.terms.names import python_names
from derivations.terms.printing import numbered_name
from numeric.expressions import MatrixSum, Sample, Stack

CONSTANTS = {"e": sp.E, "pi": sp.pi, "infinity": sp.oo}
RELATIONS = {"=": sp.Eq, "!=": sp.Ne, "<": sp.Lt, "<=": sp.Le, ">": sp.Gt, ">=": sp.Ge}
PREDICATES = {
    "integer": sp.Q.integer,
    "invertible": sp.Q.invertible,
    "diagonal": sp.Q.diagonal,
    "positive definite": sp.Q.positive_definite,
}
BINDERS = {t.Sum: sp.Sum, t.Product: sp.Product, t.Integral: sp.Integral}


class MatrixDerivative(sp.MatrixExpr):  # type: ignore[misc]
    """A derivative that is a matrix. SymPy's own has no shape, and evaluates wrongly."""

    def __new__(cls, body: Any, wrt: Any, rows: Any, columns: Any) -> Any:
        return sp.Basic.__new__(cls, body, wrt, rows, columns)

    @property
    def shape(self) -> Any:
        return self.args[2:]

    def _sympystr(self, printer: Any) -> str:
        return "Derivative({}, {})".format(*map(printer._print, self.args))

    def _latex(self, printer: Any) -> str:
        body, wrt = map(printer._print, self.args[:2])
        return rf"\frac{{\partial}}{{\partial {wrt}}} \left({body}\right)"


def to_sympy(node: Node, context: Iterable[Node] = ()) -> Any:
    r"""The SymPy twin of a term, statement or definition, or `Unsupported` if it has none.

    Trees that go together (a loss, its gradient, an unknown) need the same `context`, which
    settles clashes of names, and how many members a family has. A family that only ever has
    numbers for indices is a set of separate symbols, such as `theta_0`.

    >>> w = Var("w", ("d", 1))
    >>> to_sympy(t.mul(Var(r"\lambda"), t.Transpose(w), w))
    lambda_*Trace(w.T*w)
    """
    node = t.expanded(node)
    return _Writer(node, list(map(t.expanded, context))).write(node)


class _Writer:
    def __init__(self, node: Node, context: list[Node]) -> None:
        nodes = list(t.walk(*context, node))
        variables = [n for n in nodes if isinstance(n, Var)]
        self.families = {v.symbol for v in variables if not all(map(_is_digits, v.indices))}
        sizes = set(map(Symbol, t.shape_letters(*context, node)))
        symbols = {self.plain(n).symbol for n in nodes if isinstance(n, (Var, t.Call))}
        self.names = python_names(symbols | sizes)
        self.open = set(t.free(node)) | sizes
        self.ranges = [n for n in nodes if isinstance(n, (t.Sum, t.Product, t.Stack))]

    def plain(self, var: Var | t.Call) -> Var | t.Call:
        if isinstance(var, t.Call) or not var.indices or var.symbol in self.families:
            return var
        return Var(numbered_name(var), var.shape)

    def unused(self, var: Var) -> Var:
        """A variable of the writer's own."""
        taken = set(self.names.values())
        stem = self.names.get(var.symbol, var.name)
        new = Var(next(name for k in count(1) if (name := f"{stem}{k}") not in taken))
        self.names[new.symbol] = new.name
        return new

    def all(self, nodes: Iterable[Node]) -> list[Any]:
        return [self.write(node) for node in nodes]

    def size(self, size: t.Size) -> Any:
        return self.index(t.size_term(size))

    def index(self, term: Term) -> Any:
        """An index or a limit, evaluated so that equal ones are the same."""
        return self.write(term).doit()

    def write(self, node: Node) -> Any:
        write = self.write
        match node:
            case t.Provided(body):
                return write(body)
            case Term():
                return self.scalar(node) if node.is_scalar else self.matrix(node)
            case t.Relation(sign, left, right) if sign in RELATIONS:
                return RELATIONS[sign](write(left), write(right), evaluate=False)
            case t.Definition(head, body):
                return write(t.equation(head, body))
            case t.And(parts):
                return sp.And(*self.all(parts), evaluate=False)
            case t.Implies(premise, conclusion):
                return sp.Implies(write(premise), write(conclusion), evaluate=False)
            case t.Iff(left, right):
                return sp.Equivalent(write(left), write(right), evaluate=False)
            case t.Member(term, values):
                return sp.Contains(write(term), sp.FiniteSet(*self.all(values)), evaluate=False)
            case t.Is(term, quality) if quality in PREDICATES:
                return PREDICATES[quality](write(term))
            case t.ForAll(_, body):
                return write(body)
        raise _unsupported(node)

    def scalar(self, term: Term) -> Any:
        write = self.write
        match term:
            case t.Num(value):
                return sp.Rational(value.numerator, value.denominator)
            case t.Const(name):
                return CONSTANTS[name]
            case Var() if term.indices and term.symbol in self.families:
                return sp.IndexedBase(self.names[term.symbol])[tuple(map(self.index, term.indices))]
            case Var():
                return sp.Symbol(self.names[self.plain(term).symbol])
            case t.Call(_, args):
                return sp.Function(self.names[term.symbol])(*self.all(args))
            case t.Apply(name, args):
                row = t.FUNCTIONS[name]
                if row.sympy or not row.expansion:
                    return getattr(sp, row.sympy or name)(*self.all(args), evaluate=False)
                return write(row.expansion(*args))
            case t.Add(terms):
                return sp.Add(*self.all(terms), evaluate=False)
            case t.Mul(factors) | t.Hadamard(factors):
                scalars = self.all(factor for factor in factors if factor.is_scalar)
                matrices = self.all(factor for factor in factors if not factor.is_scalar)
                return _product(*scalars, *([sp.Trace(sp.MatMul(*matrices))] if matrices else []))
            case t.Neg(arg):
                return _negated(write(arg))
            case t.Div(t.Num(top), t.Num(bottom)) if bottom:
                return write(t.num(top / bottom))
            case t.Div(top, bottom):
                return _product(write(top), sp.Pow(write(bottom), -1, evaluate=False))
            case t.Inverse(arg):
                return write(t.Div(ONE, arg))
            case t.Pow(t.Const("e"), exponent):
                return sp.exp(write(exponent), evaluate=False)
            case t.Pow(t.Norm(arg, "" | "2" | "F"), t.Num(2)) if not arg.is_scalar:
                return sp.Trace(sp.MatMul(sp.Transpose(write(arg)), write(arg)))
            case t.Pow(base, exponent):
                return sp.Pow(write(base), write(exponent), evaluate=False)
            case t.Norm(arg) if arg.is_scalar:
                return write(t.call("abs", arg))
            case t.Norm(_, "" | "2" | "F"):
                return sp.sqrt(write(t.Pow(term, t.TWO)), evaluate=False)
            case t.Norm(arg, "1"):
                left, right = t.Filled(1, (1, arg.shape[0])), t.Filled(1, (arg.shape[1], 1))
                return write(t.Mul((left, t.call("abs", arg), right)))
            case t.Transpose(arg) | t.Diag(arg) | t.Trace(arg) | t.Det(arg) | t.Part(arg) if (
                arg.is_scalar
            ):
                return write(arg)
            case t.Trace(arg):
                return sp.Trace(write(arg))
            case t.Det(arg):
                return sp.Determinant(write(arg))
            case t.Identity():
                return sp.S.One
            case t.Filled(value):
                return sp.Integer(value)
            case t.Block(((entry,),)):
                return write(entry)
            case t.Stack(index, _, body):
                return write(t.substitute(body, {index: ONE}))
            case t.Part(arg, row, column):
                try:
                    places = (self.index(place or ONE) - 1 for place in (row, column))
                    return MatrixElement(write(arg), *places)
                except IndexError:
                    raise Unsupported(f"{t.to_text(term)} lies outside its matrix") from None
            case t.Delta(left, right):
                return sp.KroneckerDelta(self.index(left), self.index(right), evaluate=False)
            case t.Cases(branches, otherwise):
                pieces = [(write(value), write(condition)) for value, condition in branches]
                pieces += [(write(otherwise), True)] if otherwise else []
                return sp.Piecewise(*pieces, evaluate=False)
            case t.Sum() | t.Product() | t.Integral():
                index, body = self.bound(term)
                ends = map(self.index, (term.lower, term.upper))
                return BINDERS[type(term)](body, (index, *ends))
            case t.Limit(_, target, _, side):
                index, body = self.bound(term)
                return sp.Limit(body, index, self.index(target), side or "+-")
            case t.Derivative(body, t.Pow(base) as wrt):
                return write(t.Div(t.Derivative(body, base), t.Derivative(wrt, base)))
            case t.Derivative(body, wrt):
                return sp.Derivative(write(body), write(wrt))
            case t.At(body, bindings) if not any(b.parameters for b in bindings):
                heads = self.all(binding.head for binding in bindings)
                return sp.Subs(write(body), heads, self.all(b.body for b in bindings))
        raise _unsupported(term)

    def matrix(self, term: Term) -> Any:
        write = self.write
        rows, columns = map(self.size, term.shape)
        match term:
            case Var(_, _, (index,)) if term.symbol in self.families and 1 in term.shape:
                name, width = self.names[term.symbol], rows * columns
                member = Sample(sp.MatrixSymbol(name, self.members(term), width), self.index(index))
                return member if columns == 1 else sp.Transpose(member)
            case Var() if not term.indices or term.symbol not in self.families:
                return sp.MatrixSymbol(self.names[self.plain(term).symbol], rows, columns)
            case t.Apply(name, args) if sum(not arg.is_scalar for arg in args) == 1:
                entry = self.unused(Var("t"))
                formula = t.call(name, *(arg if arg.is_scalar else entry for arg in args))
                matrix = next(arg for arg in args if not arg.is_scalar)
                function = sp.Lambda(write(entry), write(formula))
                return ElementwiseApplyFunction(function, write(matrix))
            case t.Apply(name, args):
                return self.by_entries(lambda *entries: t.call(name, *entries), args)
            case t.Cases(branches, otherwise):
                values = [value for value, _ in branches] + ([otherwise] if otherwise else [])
                conditions = [condition for _, condition in branches]
                return self.by_entries(
                    lambda *entries: t.Cases(
                        tuple(zip(entries, conditions, strict=False)), otherwise and entries[-1]
                    ),
                    values,
                )
            case t.Add(terms):
                return sp.MatAdd(*self.all(terms))
            case t.Mul(factors):
                return _matrix_product(*self.all(factors))
            case t.Hadamard(factors):
                return sp.HadamardProduct(*self.all(factors))
            case t.Kronecker(left, right) if not left.is_scalar and not right.is_scalar:
                return sp.KroneckerProduct(write(left), write(right))
            case t.Neg(arg):
                return _matrix_product(sp.S.NegativeOne, write(arg))
            case t.Div(top, bottom):
                return _matrix_product(write(t.Div(ONE, bottom)), write(top))
            case t.Pow(base, exponent):
                return sp.MatPow(write(base), self.index(exponent))
            case t.Transpose(arg):
                return sp.Transpose(write(arg))
            case t.Inverse(arg):
                return sp.Inverse(write(arg))
            case t.Diag(arg) if 1 in arg.shape:
                return DiagMatrix(write(arg))
            case t.Diag(arg):
                k = self.unused(Var("k"))
                return write(t.Stack(k, arg.shape[0], t.Part(arg, k, k)))
            case t.Identity():
                return sp.Identity(rows)
            case t.Filled(value):
                return (sp.OneMatrix if value else sp.ZeroMatrix)(rows, columns)
            case t.Block(cells):
                return _blocks([self.all(row) for row in cells])
            case t.Part(arg, None, None):
                return write(arg)
            case t.Part(arg, row, None) if row:
                return sp.Transpose(Sample(write(arg), self.index(row)))
            case t.Part(arg, None, column) if column:
                return Sample(sp.Transpose(write(arg)), self.index(column))
            case t.Sum(_, lower, upper):
                index, body = self.bound(term)
                return MatrixSum(body, (index, self.index(lower), self.index(upper)))
            case t.Stack():
                index, body = self.bound(term)
                return Stack(body, (index, 1, rows))
            case t.Derivative(body, wrt):
                return MatrixDerivative(write(body), write(wrt), rows, columns)
        raise _unsupported(term)

    def by_entries(self, formula: Any, args: Iterable[Term]) -> Any:
        stack = t.entrywise(formula, *args)
        for var in t.walk(stack):
            if isinstance(var, Var) and self.plain(var).symbol not in self.names:
                self.names[var.symbol] = self.unused(Var("k")).name
        return self.write(stack)

    def bound(self, binder: t.Binder) -> tuple[Any, Any]:
        """Index and body. An index that is in use outside is renamed, or SymPy would capture it."""
        if binder.index.symbol in self.open:
            binder = t.rename_index(binder, self.unused(binder.index))
        self.open.add(binder.index.symbol)
        written = self.write(binder.index), self.write(binder.body)
        self.open.remove(binder.index.symbol)
        return written

    def members(self, var: Var) -> Any:
        """How many vectors a family has: as many as the first sum over it takes."""
        for binder in self.ranges:
            if replace(var, indices=(binder.index,)) in t.walk(binder.body):
                last = t.size_term(binder.count) if isinstance(binder, t.Stack) else binder.upper
                if not any(other.index.symbol in t.free(last) for other in self.ranges):
                    return self.index(last)
        return sp.Symbol(f"n_{self.names[var.symbol]}")


def _is_digits(index: Term) -> bool:
    return isinstance(index, t.Num) and index.value >= 0


def _product(*factors: Any) -> Any:
    flat = [part for factor in factors for part in sp.Mul.make_args(factor) if part != 1]
    return sp.Mul(*flat, evaluate=False)


def _negated(expr: Any) -> Any:
    first, *others = sp.Mul.make_args(expr)
    return _product(-first, *others) if first.is_Number else _product(sp.S.NegativeOne, expr)


def _matrix_product(*factors: Any) -> Any:
    flat = [part for f in factors for part in (f.args if isinstance(f, sp.MatMul) else [f])]
    number = sp.Mul(*(part for part in flat if getattr(part, "is_Number", False)))
    scalars = [part for part in flat if not part.is_Matrix and not part.is_Number]
    matrices = [part for part in flat if part.is_Matrix]
    return sp.MatMul(*[number] * (number != 1), *scalars, *matrices)


def _blocks(rows: list[list[Any]]) -> Any:
    if not any(cell.is_Matrix for row in rows for cell in row):
        return sp.ImmutableMatrix(rows)
    rows = [[c if c.is_Matrix else sp.ImmutableMatrix([[c]]) for c in row] for row in rows]
    if len({tuple(cell.cols for cell in row) for row in rows}) > 1:
        rows = [[sp.BlockMatrix([row])] for row in rows]
    return sp.BlockMatrix(rows)


def _unsupported(node: Node) -> Unsupported:
    return Unsupported(f"SymPy has no way to write {t.to_text(node)}")
