"""A model formula, such as `y ~ log(x) + a:b`.

formulaic parses it, and builds the contrasts and interactions. It would run a factor as Python, so
each factor is computed here instead, from a fixed list of functions, and handed over as a column.
"""

import ast
import operator
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from derivations.fitting.options import MAX_TERMS, FitError
from numeric.tables import Columns, Table

LONGEST = 2000
FUNCTIONS: dict[str, Callable[[Any], Any]] = {"I": np.positive} | {
    name: getattr(np, name)
    for name in ("log", "log2", "log10", "log1p", "exp", "sqrt", "abs", "sin", "cos", "tan", "tanh")
}
OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
}
QUOTED = re.compile(r"`([^`]*)`")


@dataclass(frozen=True)
class Factor:
    """A column, a column taken as categories, or arithmetic on columns."""

    name: str
    columns: tuple[str, ...]
    compute: Callable[[Columns], Any] | None = None
    is_category: bool = False

    def values(self, rows: Columns) -> Any:
        if self.compute is None:
            return rows[self.columns[0]]
        with np.errstate(all="ignore"):
            values = self.compute({name: rows[name].astype(float) for name in self.columns}) * 1.0
        if not (is_finite := np.isfinite(values)).all():
            where = ", ".join(f"{name} = {rows[name][is_finite.argmin()]}" for name in self.columns)
            raise FitError(f"{self.name} is not finite where {where}")
        return values


@dataclass(frozen=True)
class Formula:
    target: Factor
    terms: Sequence[tuple[str, ...]]
    factors: Mapping[str, Factor]
    intercept: bool

    @classmethod
    def of(cls, text: str, table: Table, target: str | None, spare: Sequence[str]) -> "Formula":
        """A dot stands for the columns in `spare`, but the target's."""
        left, _, right = text.rpartition("~")
        explained = _response(left, table.column) if left.strip() else None
        if target and explained and table.column(target) not in explained.columns:
            raise FitError(f"--target is {target!r}, but the formula explains {explained.name}")
        explained = explained or Factor(name := table.column(target or ""), (name,))
        terms, factors, intercept = [], dict[str, Factor](), False
        for term in _parsed(right, [name for name in spare if name not in explained.columns]):
            if str(term) == "1":
                intercept = True
                continue
            own = [_factor(part, table.column) for part in term.factors]
            factors |= {factor.name: factor for factor in own}
            terms.append(tuple(factor.name for factor in own))
        if not terms:
            raise FitError("the formula has no term to fit")
        if explained.name in factors:
            raise FitError(f"{explained.name!r} is the target already")
        return cls(explained, list(dict.fromkeys(terms)), factors, intercept)

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for f in self.factors.values() for name in f.columns))

    def design(self, rows: Columns, levels: Mapping[str, Sequence[str]]) -> Columns:
        """Its columns by name. A column in `levels` holds places in its list of categories."""
        import formulaic
        import pandas as pd
        from formulaic.parser.types import Factor as Lookup
        from formulaic.parser.types import Term

        # Stand-in names keep whatever the users' names contain away from formulaic.
        keys, data, names = {name: f"f{k}" for k, name in enumerate(self.factors)}, {}, {}
        for name, factor in self.factors.items():
            data[key := keys[name]], names[key] = factor.values(rows), name
            if categories := levels.get(factor.columns[0]):
                data[key] = pd.Categorical.from_codes(data[key], range(len(categories)))
                names |= {f"{key}[{k}]": f"{name}[{text}]" for k, text in enumerate(categories)}
        sizes = {name: len(levels.get(f.columns[0], "1")) for name, f in self.factors.items()}
        if (
            sum(np.prod([sizes[name] for name in term], dtype=float) for term in self.terms)
            > MAX_TERMS
        ):
            raise FitError(f"the formula has more terms than the limit of {MAX_TERMS:,}")
        terms = [Term([Lookup(keys[n], eval_method="lookup") for n in term]) for term in self.terms]
        terms = [Term([Lookup("1", eval_method="literal")])] * self.intercept + terms
        matrix = formulaic.Formula(terms).get_model_matrix(pd.DataFrame(data), context={})
        return {
            ":".join(names[part] for part in label.replace("T.", "").split(":")): column.to_numpy()
            for label, column in matrix.items()
            if label != "Intercept"
        }


def heading(text: str) -> str | None:
    """A column on the left of the formula, by which to find the header."""
    left = text.rpartition("~")[0]
    return _response(left, str).columns[0] if left.strip() else None


def _response(text: str, column: Callable[[str], str]) -> Factor:
    parts = [part for term in _parsed(text, []) if str(term) != "1" for part in term.factors]
    if len(parts) != 1:
        raise FitError("the formula must have one term before its ~")
    return _factor(parts[0], column)


def _parsed(text: str, columns: Sequence[str]) -> Any:
    import formulaic

    bare = QUOTED.sub("q", text)
    if len(text) > LONGEST or "~" in bare or "|" in bare:
        raise FitError(f"a formula has one ~, no |, and at most {LONGEST:,} characters")
    for power in re.finditer(r"([\w.]+|\)) *(?:\^|\*\*) *(\d*)", outside := _outside_calls(bare)):
        if power[1] != ")":
            raise FitError(f"in a formula, a power of a column is written I({power[0]})")
        if not power[2] or (outside.count("+") + 1) ** int(power[2][:2]) > 50 * MAX_TERMS:
            raise FitError(f"the formula has more terms than the limit of {MAX_TERMS:,}")
    if any(2 ** part.count("*") > MAX_TERMS for part in outside.split("+")):
        raise FitError(f"the formula has more terms than the limit of {MAX_TERMS:,}")
    try:
        with warnings.catch_warnings(action="ignore"):
            return formulaic.Formula(text, _context={"__formulaic_variables_available__": columns})
    except (formulaic.errors.FormulaicError, SyntaxError, ValueError, RecursionError) as error:
        cause = str(error).partition("\n")[0]
        raise FitError(f"the formula cannot be read: {cause}") from None


def _outside_calls(text: str) -> str:
    """The text with each call, and each part in braces, as one letter."""
    kept, depth = "", 0
    for place, letter in enumerate(text):
        is_call = letter == "{" or (letter == "(" and (depth or text[place - 1 : place].isalnum()))
        depth += bool(is_call)
        kept += "" if depth else letter
        depth -= bool(depth) and letter in ")}"
    return kept


def _factor(part: Any, column: Callable[[str], str]) -> Factor:
    if part.eval_method.value == "lookup":
        return Factor(name := column(part.expr), (name,))
    quoted = QUOTED.findall(part.expr)
    code = QUOTED.sub(lambda match: f"_quoted{quoted.index(match[1])}", part.expr)
    read: list[str] = []

    def built(node: ast.expr) -> Callable[[Columns], Any]:
        function: Callable[..., Any] | None = None
        match node:
            case ast.Constant(value=int(number) | float(number)):
                return lambda _: np.float64(number)
            case ast.Name(id="pi") | ast.Attribute(value=ast.Name(id="np"), attr="pi"):
                return lambda _: np.pi
            case ast.Name() | ast.Attribute(value=ast.Name()):
                text = ast.unparse(node)
                read.append(column(quoted[int(text[7:])] if text.startswith("_quoted") else text))
                return operator.itemgetter(read[-1])
            case ast.Call(args=[_] as children, keywords=[]):
                function = FUNCTIONS.get(ast.unparse(node.func).removeprefix("np."))
            case ast.BinOp():
                function, children = OPERATORS.get(type(node.op)), [node.left, node.right]
            case ast.UnaryOp():
                function, children = OPERATORS.get(type(node.op)), [node.operand]
            case ast.Compare(ops=[relation]):
                function, children = OPERATORS.get(type(relation)), [node.left, *node.comparators]
        if function is None:
            raise FitError(
                f"{part.expr} is no term: a formula has columns, arithmetic inside I(), "
                f"C(column) for categories, and the functions {', '.join([*FUNCTIONS][1:])}"
            )
        parts, apply = [built(child) for child in children], function
        return lambda rows: apply(*(each(rows) for each in parts)) * 1.0

    tree = ast.parse(code.replace("^", "**"), mode="eval").body
    match tree:
        case ast.Call(
            func=ast.Name(id="C"), args=[ast.Name() | ast.Attribute() as inner], keywords=[]
        ):
            built(inner)
            return Factor(column(read[0]), (read[0],), is_category=True)
    compute = built(tree)
    if not read:
        raise FitError(f"{part.expr} reads no column, so it is no term")
    return Factor(part.expr.replace("`", ""), tuple(dict.fromkeys(read)), compute)
