"""A solver as a NumPy module for people to read and keep, from the printer that compiles it."""

import ast
import inspect
import keyword
import re
from collections.abc import Callable, Mapping, Sequence
from textwrap import indent
from typing import Any

from sympy import Expr, Mul

from numeric.compiling.definitions import in_order
from numeric.compiling.entries import named
from numeric.compiling.indices import Axis, Entry, bind, fresh, stem, total
from numeric.compiling.printer import Printer
from numeric.compiling.program import HELPERS, assignments
from numeric.errors import FormulaError
from numeric.iterating.objective import LOSS, Model
from numeric.linear.moments import ONE, Column, Gram, Reduction, reduction

HEADER = '''"""A loss, its gradient and its {goal}, in float64. Vectors are 1-D arrays."""

import numpy as np
'''
ITERATION = """\
shapes = {shapes}
cuts = np.cumsum([np.prod(shape, dtype=int) for shape in shapes.values()])[:-1]

def unknowns(point):
    pieces = zip(shapes, np.split(point, cuts))
    return {{name: piece.reshape(shapes[name])[()] for name, piece in pieces}}

def flat(parts):
    return np.concatenate([np.full(shapes[name], parts[name]).ravel() for name in shapes])

found = optimize.minimize(
    lambda point: {sign}loss(**unknowns(point){data}),
    flat({start}),
    jac=lambda point: {sign}flat(gradient(**unknowns(point){data})),
    method="L-BFGS-B",{bounds}
    options={{"ftol": 1e-15, "gtol": 1e-10}},
)
return unknowns(found.x)"""
RESERVED = {"np", "special", "optimize", "loss", "gradient", "solve", "float", "int", "zip"}
RESERVED |= {"shapes", "cuts", "unknowns", "flat", "found", "point", *HELPERS}


def module_source(model: Model, solution: Mapping[str, Expr] | None) -> str:
    writer = _Writer(model)
    solve = writer.iteration() if solution is None else writer.closed_form(solution)
    code = "\n\n\n".join([writer.loss(), writer.gradient(), solve])
    helpers = [_bare(helper) for name, helper in HELPERS.items() if re.search(rf"\b{name}\(", code)]
    modules = [name for name in ("optimize", "special") if re.search(rf"\b{name}\.", code)]
    header = HEADER.format(goal="minimum" if model.sign > 0 else "maximum")
    header += f"from scipy import {', '.join(modules)}\n" * bool(modules)
    return "\n\n\n".join([header.rstrip(), *helpers, code]) + "\n"


def _bare(helper: Callable[..., Any]) -> str:
    """Its source without the annotations, which would need imports."""
    (function,) = ast.parse(inspect.getsource(helper)).body
    assert isinstance(function, ast.FunctionDef)
    function.returns = None
    for argument in function.args.args:
        argument.annotation = None
    return ast.unparse(function)


class _Writer:
    def __init__(self, model: Model) -> None:
        self.model, self.signature = model, model.signature
        self.ranges = dict(model.signature.ranges)
        self.printer = Printer(self.spell, self.ranges)
        self.words: dict[str, str] = {}
        for name in (*model.unknowns, *model.inputs, *self.signature.sizes):
            self.christen(name, name)
        self.sizes = {
            stem(size).name: f"{self.spell(name)}.shape[{dimension}]"
            + f" - {size - stem(size)}" * (size != stem(size))
            for name in reversed(model.inputs)
            for dimension, size in enumerate(self.signature.shape(name))
            if stem(size).is_Symbol
        }
        self.data = [*model.inputs, *(n for n in self.signature.sizes if n not in self.sizes)]

    def christen(self, name: str, word: str) -> None:
        if not word.isidentifier():
            raise FormulaError(f"{word!r} is not a Python name")
        while keyword.iskeyword(word) or word in RESERVED or word in self.words.values():
            word += "_"
        self.words[name] = word

    def spell(self, name: str) -> str:
        return self.words[name]

    def loss(self) -> str:
        self.christen(LOSS, "value")
        *lines, (_, value) = assignments(self.model.loss_form, self.printer)
        return self.function("loss", [*self.model.unknowns, *self.data], lines, f"return {value}")

    def gradient(self) -> str:
        forms = self.model.gradient_forms
        for name, unknown in zip(forms, self.model.unknowns, strict=True):
            self.christen(name, f"d_{unknown}")
        lines, parameters = assignments(forms, self.printer), [*self.model.unknowns, *self.data]
        return self.function("gradient", parameters, lines, self.returning(list(forms)))

    def closed_form(self, solution: Mapping[str, Expr]) -> str:
        """Through means and scatters if that leaves no large terms to cancel, else as written."""
        forms = in_order(self.model.forms(solution))
        reduced = reduction(forms, self.signature)
        if _is_centred(reduced):
            self.ranges |= reduced.ranges
            forms = dict(reduced.derived)
            for name in forms:
                self.christen(name, name.replace(" ", "_"))
            for gram in reduced.grams:
                forms |= self.statistics(gram)
            forms |= {name: f.xreplace({named(ONE): 1}) for name, f in reduced.formulas.items()}
        lines = assignments(forms, self.printer)
        return self.function("solve", self.data, lines, self.returning(self.model.unknowns))

    def statistics(self, gram: Gram) -> dict[str, Expr]:
        row = fresh(*self.ranges[gram.columns[0][0]][0])
        labels = ["".join(map(self.spell, column)) for column in gram.columns]

        def values(column: Column) -> tuple[Expr, list[Axis]]:
            own = [fresh(*span) for name in column[:1] for span in self.ranges[name][1:]]
            factors = (Entry(named(n), row, *([] if k else own)) for k, n in enumerate(column))
            return Mul(*factors), own

        def summed(body: Expr) -> Expr:
            return total(values(gram.weight)[0] * body, [row], self.signature.lengths)

        forms, count, means = {}, row.size, {number: name for name, number in gram.means.items()}
        if gram.weight:
            self.christen(gram.total, "total_weight")
            forms[gram.total], count = summed(Mul()), named(gram.total)
        for number, column in enumerate(gram.columns):
            name = means.setdefault(number, f"mean {number} of {gram.total}")
            self.christen(name, f"{labels[number]}_mean")
            body, axes = values(column)
            forms[name] = bind(axes, summed(body) / count)
            self.ranges[name] = tuple(axis.range for axis in axes)
        for name, pair in gram.scatters.items():
            self.christen(name, "S_" + "".join(labels[number] for number in pair))
            both: list[Axis] = []
            product = Mul()
            for number in pair:
                body, axes = values(gram.columns[number])
                mean = named(means[number])
                product *= body - (Entry(mean, *axes) if axes else mean)
                both += axes
            forms[name] = bind(both, summed(product))
        return forms

    def iteration(self) -> str:
        model = self.model
        shapes, start, lows, highs = [], {}, {}, {}
        for name in model.unknowns:
            word, (low, high) = self.spell(name), model.bounds.get(name, (None, None))
            sizes = "".join(f"{self.printer.code(size)}, " for size in self.signature.shape(name))
            shapes.append(f"{word!r}: ({sizes})")
            inside = [end + way for end, way in ((low, 1), (high, -1)) if end is not None]
            start[word] = sum(inside) / len(inside) if inside else 0.0
            lows[word] = -1e300 if low is None else low + 1e-12
            highs[word] = 1e300 if high is None else high - 1e-12
        bounds = f"\n    bounds=optimize.Bounds(flat({lows}), flat({highs})),"
        ending = ITERATION.format(
            shapes=ast.unparse(ast.parse(f"{{{', '.join(shapes)}}}")),
            sign="-" * (model.sign < 0),
            data="".join(f", {word}={word}" for word in map(self.spell, self.data)),
            start=start,
            bounds=bounds if model.bounds else "",
        )
        return self.function("solve", self.data, [], ending)

    def returning(self, results: Sequence[str]) -> str:
        pairs = zip(map(self.spell, self.model.unknowns), map(self.spell, results), strict=True)
        return "return {" + ", ".join(f'"{key}": {word}' for key, word in pairs) + "}"

    def function(
        self, title: str, parameters: list[str], lines: list[tuple[str, str]], ending: str
    ) -> str:
        body = "\n".join([*(f"{word} = {code}" for word, code in lines), ending])
        used = {node.id for node in ast.walk(ast.parse(body)) if isinstance(node, ast.Name)}
        arrays = [self.spell(name) for name in parameters if self.ranges.get(name)]
        opening = [f"{word} = np.asarray({word}, dtype=float)" for word in arrays]
        opening += [
            f"{self.spell(n)} = {c}" for n, c in self.sizes.items() if self.spell(n) in used
        ]
        head = f"def {title}({', '.join(map(self.spell, parameters))}):\n"
        return head + indent("\n".join([*opening, body]), "    ")


def _is_centred(reduced: Reduction) -> bool:
    means = {name for gram in reduced.grams for name in gram.means}
    scatters = {name for gram in reduced.grams for name in gram.scatters}
    reads = [{symbol.name for symbol in form.free_symbols} for form in reduced.formulas.values()]
    return bool(scatters) and not any(names & means and names & scatters for names in reads)
