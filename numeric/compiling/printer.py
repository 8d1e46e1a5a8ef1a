"""The index form as vectorised NumPy code.

Every subexpression prints as an array with one dimension for each of its free axes. A sum over an
axis is a matrix product where it can be, and no code loops over rows.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from string import ascii_lowercase

import sympy
from sympy import Basic, Expr, Mul, S

from numeric.compiling.indices import (
    Axis,
    Delta,
    Det,
    Entry,
    Inverted,
    Joined,
    Prod,
    Solved,
    Total,
    free_axes,
    fresh,
    unbound,
)
from numeric.compiling.signature import Range
from numeric.compiling.stability import LogDet, LogSumExp, Sigmoid, Softplus
from numeric.errors import FormulaError

ELEMENTWISE: dict[type, str] = {
    Sigmoid: "sigmoid({})",
    Softplus: "softplus({})",
    sympy.exp: "np.exp({})",
    sympy.log: "np.log({})",
    sympy.sin: "np.sin({})",
    sympy.cos: "np.cos({})",
    sympy.tan: "np.tan({})",
    sympy.cot: "(1 / np.tan({}))",
    sympy.sec: "(1 / np.cos({}))",
    sympy.csc: "(1 / np.sin({}))",
    sympy.asin: "np.arcsin({})",
    sympy.acos: "np.arccos({})",
    sympy.atan: "np.arctan({})",
    sympy.sinh: "np.sinh({})",
    sympy.cosh: "np.cosh({})",
    sympy.tanh: "np.tanh({})",
    sympy.sech: "(1 / np.cosh({}))",
    sympy.asinh: "np.arcsinh({})",
    sympy.acosh: "np.arccosh({})",
    sympy.atanh: "np.arctanh({})",
    sympy.Abs: "np.abs({})",
    sympy.sign: "np.sign({})",
    sympy.floor: "np.floor({})",
    sympy.ceiling: "np.ceil({})",
    sympy.Heaviside: "np.heaviside({}, {})",
    sympy.erf: "special.erf({})",
    sympy.erfc: "special.erfc({})",
    sympy.gamma: "special.gamma({})",
    sympy.loggamma: "special.gammaln({})",
    sympy.polygamma: "special.polygamma({}, {})",
    sympy.factorial: "special.gamma({} + 1)",
    sympy.binomial: "special.binom({}, {})",
    sympy.Eq: "({} == {})",
    sympy.Ne: "({} != {})",
    sympy.Lt: "({} < {})",
    sympy.Le: "({} <= {})",
    sympy.Gt: "({} > {})",
    sympy.Ge: "({} >= {})",
    sympy.Not: "np.logical_not({})",
}
FOLDED: dict[type, str] = {
    sympy.Max: "np.maximum({}, {})",
    sympy.Min: "np.minimum({}, {})",
    sympy.And: "({} & {})",
    sympy.Or: "({} | {})",
}
CONSTANTS = {S.Pi: "np.pi", S.Exp1: "np.e", S.true: "True", S.false: "False"}
REDUCTIONS = {Prod: "np.prod({}, axis=-1)", LogSumExp: "logsumexp({}, axis=-1)"}
DETERMINANTS = {Det: "np.linalg.det({})", LogDet: "logdet({})"}


@dataclass(frozen=True)
class Tensor:
    """Code that binds as tightly as a name, and the axis of each of its dimensions."""

    code: str
    axes: tuple[Axis, ...] = ()

    def aligned(self, axes: Sequence[Axis]) -> str:
        """Its code, in a shape that broadcasts against `axes`."""
        order = [self.axes.index(axis) for axis in axes if axis in self.axes]
        code = self.code
        if order != sorted(order):
            code = f"{code}.T" if len(order) == 2 else f"np.transpose({code}, {order})"
        slots = [":" if axis in self.axes else "None" for axis in axes]
        slots = slots[slots.index(":") :] if self.axes else []
        return f"{code}[{', '.join(slots)}]" if "None" in slots else code


def _union(tensors: Sequence[Tensor]) -> tuple[Axis, ...]:
    widest_first = sorted(tensors, key=lambda tensor: -len(tensor.axes))
    return tuple(dict.fromkeys(axis for tensor in widest_first for axis in tensor.axes))


def _broadcast(template: str, *operands: Tensor) -> Tensor:
    axes = _union(operands)
    return Tensor(template.format(*(operand.aligned(axes) for operand in operands)), axes)


def _without(axes: Sequence[Axis], *removed: Axis) -> tuple[Axis, ...]:
    return tuple(axis for axis in axes if axis not in removed)


@dataclass(frozen=True)
class Printer:
    """`spell` gives each name its identifier; `ranges` holds the index ranges of each array."""

    spell: Callable[[str], str]
    ranges: Mapping[str, tuple[Range, ...]]

    def array(self, array: Expr) -> str:
        axes, body = unbound(array)
        return self.filled(self.tensor(body), axes)

    def code(self, scalar: Expr) -> str:
        return self.tensor(scalar).code

    def filled(self, tensor: Tensor, axes: Sequence[Axis]) -> str:
        """Its code, with every one of `axes` at full length."""
        if set(axes) <= set(tensor.axes):
            return tensor.aligned(axes)
        sizes = ", ".join(self.code(axis.size) for axis in axes)
        return f"({tensor.aligned(axes)} * np.ones(({sizes})))"

    def tensor(self, node: Basic) -> Tensor:
        if node in CONSTANTS:
            return Tensor(CONSTANTS[node])
        if template := ELEMENTWISE.get(type(node)):
            return _broadcast(template, *map(self.tensor, node.args))
        if template := FOLDED.get(type(node)):
            return _broadcast(
                template, *map(self.tensor, (node.args[0], node.func(*node.args[1:])))
            )
        if template := REDUCTIONS.get(type(node)) or DETERMINANTS.get(type(node)):
            bound, body = unbound(node.args[0])
            inner = self.tensor(body)
            kept = _without(inner.axes, *bound)
            return Tensor(template.format(self.filled(inner, [*kept, *bound])), kept)
        match node:
            case sympy.Symbol():
                return Tensor(self.spell(node.name))
            case sympy.Integer():
                return Tensor(f"({node.p})" if abs(node.p) < 2**53 else f"({float(node)!r})")
            case sympy.Float():
                return Tensor(f"({float(node)!r})")
            case sympy.Add():
                return self.addition(node)
            case sympy.Pow() if not node.exp.could_extract_minus_sign():
                return self.power(node)
            case sympy.Mul() | sympy.Pow() | sympy.Rational():
                return self.quotient(node)
            case sympy.Piecewise():
                result = Tensor("np.nan")
                for value, condition in reversed(node.args):
                    parts = self.tensor(condition), self.tensor(value), result
                    where = _broadcast("np.where({}, {}, {})", *parts)
                    result = parts[1] if condition is S.true else where
                return result
            case Axis():
                first, last = node.range
                return Tensor(f"np.arange({self.code(first)}, {self.code(last + 1)}, 1.0)", (node,))
            case Entry():
                name = node.args[0].name
                axes = tuple(fresh(*span) for span in self.ranges[name])
                return self.take(Tensor(self.spell(name), axes), axes, node.args[1:])
            case Delta():
                return self.delta(*node.args)
            case Total():
                return self.total(*node.args[0].args)
            case Solved():
                matrix, vector, index = node.args
                return self.solved(matrix, vector.args[0], vector.args[1], index)
            case Inverted():
                matrix, row, column = node.args
                axis = fresh(*matrix.args[0].range)
                return self.solved(matrix, axis, Delta(axis, column), row)
            case Joined():
                return self.joined(node.args[0], node.args[1:])
        raise FormulaError(f"{getattr(node, 'name', type(node).__name__)} cannot be compiled")

    def addition(self, node: Expr) -> Tensor:
        terms = sorted(
            node.args, key=lambda term: (term.could_extract_minus_sign(), term.is_Number)
        )
        template, operands = "({}", [terms[0]]
        for term in terms[1:]:
            negative = term.could_extract_minus_sign()
            template += " - {}" if negative else " + {}"
            operands.append(-term if negative else term)
        return _broadcast(template + ")", *map(self.tensor, operands))

    def power(self, node: Expr) -> Tensor:
        if node.exp == S.Half:
            return _broadcast("np.sqrt({})", self.tensor(node.base))
        return _broadcast("({} ** {})", *map(self.tensor, node.args))

    def quotient(self, node: Expr) -> Tensor:
        coefficient, factors = node.as_coeff_mul()
        above, below = [S(abs(coefficient.p))], [S(coefficient.q)]
        for factor in factors:
            if factor.is_Pow and factor.exp.could_extract_minus_sign():
                below.append(factor.base**-factor.exp)
            else:
                above.append(factor)
        # The factors with the fewest axes go first, so that a large array is multiplied once.
        above = sorted((f for f in above if f != 1), key=lambda f: len(free_axes(f))) or [S.One]
        below = [factor for factor in below if factor != 1]
        template = "-" * bool(coefficient < 0) + " * ".join(["{}"] * len(above))
        if below:
            template += f" / ({' * '.join(['{}'] * len(below))})"
        return _broadcast(f"({template})", *map(self.tensor, above + below))

    def delta(self, left: Expr, right: Expr) -> Tensor:
        if left == right:
            return Tensor("1")
        if isinstance(left, Axis) and isinstance(right, Axis) and left.range == right.range:
            return Tensor(f"np.eye({self.code(left.size)})", (left, right))
        return _broadcast("(1.0 * ({} == {}))", self.tensor(left), self.tensor(right))

    def take(self, tensor: Tensor, axes: Sequence[Axis], indices: Sequence[Expr]) -> Tensor:
        """The tensor with each of `axes` replaced by its index."""
        chosen = dict(zip(axes, indices, strict=True))
        pairs = [(axis, chosen.get(axis, axis)) for axis in tensor.axes]
        cuts = [self.cut(axis, index) for axis, index in pairs]
        kept = tuple(axis for _, index in pairs for axis in free_axes(index))
        if None not in cuts and len(set(kept)) == len(kept):
            subscript = "" if set(cuts) <= {":"} else f"[{', '.join(map(str, cuts))}]"
            return Tensor(tensor.code + subscript, kept)
        if len(pairs) == 2 and cuts == [":", ":"]:
            return Tensor(f"np.diagonal({tensor.code})", kept[:1])
        places = [
            _broadcast("position({}, {}, {})", *map(self.tensor, (index, *axis.range)))
            for axis, index in pairs
        ]
        subscript_of = _broadcast(", ".join(["{}"] * len(places)), *places)
        return Tensor(f"{tensor.code}[{subscript_of.code}]", subscript_of.axes)

    def cut(self, axis: Axis, index: Expr) -> str | None:
        """The plain subscript that picks `index` along `axis`, if there is one."""
        if index.has(Entry) or len(free_axes(index)) > 1:
            return None
        if not free_axes(index):
            return self.code(index - axis.range[0])
        (running,) = free_axes(index)
        if free_axes(offset := index - running):
            return None
        first, last = (end + offset for end in running.range)
        if (first, last) == axis.range:
            return ":"
        return f"{self.code(first - axis.range[0])}:{self.code(last - axis.range[0] + 1)}"

    def total(self, axis: Axis, body: Expr) -> Tensor:
        groups: dict[frozenset[Axis], Expr] = {}
        for factor in Mul.make_args(body):
            axes = free_axes(factor) | {axis}
            groups[axes] = groups.get(axes, S.One) * factor
        products = [groups[axes] for axes in sorted(groups, key=len)]
        if len(products) == 1 and len(free_axes(body)) == 1:
            above = [f for f in Mul.make_args(body) if not (f.is_Pow and f.exp.is_negative)]
            products = [body / above[0], above[0]] if len(above) > 1 else products
        if len(products) > 1:
            left, right = self.tensor(products[-1]), self.tensor(Mul(*products[:-1]))
            if axis in left.axes and axis in right.axes:
                return _contracted(left, right, axis)
        inner = self.tensor(body)
        if axis not in inner.axes:
            return self.tensor(axis.size * body)
        where = f", axis={inner.axes.index(axis)}" * (len(inner.axes) > 1)
        return Tensor(f"np.sum({inner.code}{where})", _without(inner.axes, axis))

    def solved(self, matrix: Expr, axis: Axis, body: Expr, index: Expr) -> Tensor:
        if free_axes(matrix):
            raise FormulaError(
                "the inverse of a matrix that depends on an index cannot be compiled"
            )
        right = self.tensor(body)
        others = _without(right.axes, axis)
        code = f"linear_solve({self.array(matrix)}, {self.filled(right, [axis, *others])})"
        return self.take(Tensor(code, (axis, *others)), [axis], [index])

    def joined(self, index: Expr, vectors: Sequence[Expr]) -> Tensor:
        owns = [vector.args[0] for vector in vectors]
        pieces = [self.tensor(vector.args[1]) for vector in vectors]
        others = _union(
            [Tensor("", _without(p.axes, own)) for p, own in zip(pieces, owns, strict=True)]
        )
        if all(own.size == 1 for own in owns):
            code = f"np.stack([{', '.join(self.filled(piece, others) for piece in pieces)}])"
        else:
            parts = (self.filled(p, [own, *others]) for p, own in zip(pieces, owns, strict=True))
            code = f"np.concatenate([{', '.join(parts)}])"
        axis = fresh(1, sum(own.size for own in owns))
        return self.take(Tensor(code, (axis, *others)), [axis], [index])


def _contracted(left: Tensor, right: Tensor, axis: Axis) -> Tensor:
    lefts, rights = _without(left.axes, axis), _without(right.axes, axis)
    if len(lefts) <= 1 and len(rights) <= 1 and not set(lefts) & set(rights):
        code = f"({left.aligned([*lefts, axis])} @ {right.aligned([axis, *rights])})"
        return Tensor(code, lefts + rights)
    kept = tuple(dict.fromkeys(lefts + rights))
    letters = dict(zip((axis, *kept), ascii_lowercase, strict=False))
    words = ("".join(map(letters.__getitem__, axes)) for axes in (left.axes, right.axes, kept))
    return Tensor("np.einsum('{},{}->{}', {}, {})".format(*words, left.code, right.code), kept)
