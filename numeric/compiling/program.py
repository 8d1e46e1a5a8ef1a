"""Formulas in index form as a Python function, made by `lambdify` with our printer."""

import ast
import inspect
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from sympy import Expr, S, Symbol, lambdify

from numeric.compiling import runtime
from numeric.compiling.printer import Printer
from numeric.compiling.signature import Range
from numeric.compiling.stability import stabilized
from numeric.errors import DataError

HELPERS: dict[str, Callable[..., Any]] = dict(inspect.getmembers(runtime, inspect.isfunction))


class SingularError(DataError, ZeroDivisionError):
    pass


@dataclass(frozen=True)
class Program:
    """`function` takes the values of `arguments` and a linear solver, and returns the results."""

    arguments: tuple[str, ...]
    function: Callable[..., tuple[Any, ...]]

    def __call__(
        self, values: Mapping[str, Any], solve: Callable[..., Any] = runtime.linear_solve
    ) -> tuple[Any, ...]:
        try:
            return self.function(*[values[name] for name in self.arguments], solve)
        except np.linalg.LinAlgError:
            raise SingularError("a matrix that the formula inverts is singular") from None
        except IndexError as error:
            raise DataError(f"the data does not fit the formula's indices: {error}") from None


def compiled(formulas: Mapping[str, Expr], ranges: Mapping[str, tuple[Range, ...]]) -> Program:
    """Each formula may read those before it. No name of theirs reaches the generated code."""
    names = {symbol.name for formula in formulas.values() for symbol in formula.free_symbols}
    ends = [last for name in names for _, last in ranges.get(name, ())]
    sizes = {symbol.name for end in ends for symbol in end.free_symbols}
    arguments = tuple(sorted((names | sizes) - set(formulas)))
    spelling = {name: f"v{number}" for number, name in enumerate((*arguments, *formulas))}
    printer = Printer(spelling.__getitem__, ranges)
    lines = assignments(formulas, printer)
    steps = "".join(f"{name} := {code}, " for name, code in lines)
    body = f"({steps}({''.join(f'{spelling[name]}, ' for name in formulas)}),)[-1]"
    parameters = [*(Symbol(spelling[name]) for name in arguments), Symbol("linear_solve")]
    # The body is printed already, so lambdify has only to make a function of it.
    function = lambdify(parameters, S.Zero, [{}], lambda _: body, use_imps=False, docstring_limit=0)
    function.__globals__.update(HELPERS, np=np)
    if "special." in body:
        from scipy import special

        function.__globals__.update(special=special)
    return Program(arguments, function)


def assignments(formulas: Mapping[str, Expr], printer: Printer) -> list[tuple[str, str]]:
    """(identifier, code) for each formula, after those for the parts that recur."""
    trees = {
        printer.spell(name): ast.parse(printer.array(stabilized(formula)), mode="eval").body
        for name, formula in formulas.items()
    }
    uses: Counter[str] = Counter()
    for tree in trees.values():
        _count_costly(tree, uses)
    taken = {n.id for tree in trees.values() for n in ast.walk(tree) if isinstance(n, ast.Name)}
    hoister = _Hoister(uses, (f"t{k}" for k in count(1) if f"t{k}" not in taken | set(trees)))
    for name, tree in trees.items():
        code = ast.unparse(hoister.visit(tree))
        hoister.lines.append((name, code))
    return hoister.lines


def _is_costly(node: ast.AST) -> bool:
    """A call, or arithmetic on two things that may be arrays."""
    if isinstance(node, ast.BinOp):
        return not any(isinstance(side, ast.Constant) for side in (node.left, node.right))
    return isinstance(node, ast.Call)


def _count_costly(node: ast.AST, uses: Counter[str]) -> None:
    if _is_costly(node):
        uses[key := ast.dump(node)] += 1
        if uses[key] > 1:
            return
    for child in ast.iter_child_nodes(node):
        _count_costly(child, uses)


class _Hoister(ast.NodeTransformer):
    def __init__(self, uses: Counter[str], spare_names: Iterator[str]) -> None:
        self.uses, self.spare_names = uses, spare_names
        self.names: dict[str, str] = {}
        self.lines: list[tuple[str, str]] = []

    def visit(self, node: ast.AST) -> ast.AST:
        if not _is_costly(node) or self.uses[key := ast.dump(node)] < 2:
            return self.generic_visit(node)
        if key not in self.names:
            code = ast.unparse(self.generic_visit(node))
            self.names[key] = next(self.spare_names)
            self.lines.append((self.names[key], code))
        return ast.Name(self.names[key])
