"""A solver as a NumPy module for people to read and keep, from the printer that compiles it."""

import ast
import inspect
import keyword
import re
from collections.abc import Mapping
from textwrap import indent

from sympy import Expr

from numeric.definitions import in_order
from numeric.errors import FormulaError
from numeric.indices import stem
from numeric.objective import Model
from numeric.printer import Printer
from numeric.program import HELPERS, arguments_of, assignments

HEADER = '''"""A loss, its gradient and its {goal}.

Vectors are 1-D arrays. The formulas are evaluated in float64 as they are written.
"""

import numpy as np
'''
ITERATION = """\
shapes = {shapes}
cuts = np.cumsum([np.prod(shape, dtype=int) for shape in shapes.values()])[:-1]

def unknowns(flat):
    pieces = zip(shapes.items(), np.split(flat, cuts))
    return {{name: piece.reshape(shape)[()] for (name, shape), piece in pieces}}

def flat(parts):
    return np.concatenate([np.ravel(np.broadcast_to(parts[name], shapes[name])) for name in shapes])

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
    gradient = {
        f"d_{name}": form
        for name, form in zip(model.unknowns, model.gradient_forms.values(), strict=True)
    }
    everything = [*model.unknowns, *model.inputs]
    functions = [
        writer.function("loss", everything, {"value": model.loss_form["the loss"]}, None),
        writer.function("gradient", everything, gradient, list(gradient)),
        writer.iteration()
        if solution is None
        else writer.function(
            "solve", model.inputs, in_order(model.forms(solution)), model.unknowns
        ),
    ]
    code = "\n\n\n".join(functions)
    helpers = [_bare(helper) for name, helper in HELPERS.items() if re.search(rf"\b{name}\(", code)]
    modules = [name for name in ("optimize", "special") if re.search(rf"\b{name}\.", code)]
    header = HEADER.format(goal="minimum" if model.sign > 0 else "maximum")
    header += f"from scipy import {', '.join(modules)}\n" * bool(modules)
    return "\n\n\n".join([header.rstrip(), *helpers, code]) + "\n"


def _bare(helper: object) -> str:
    """Its source without the annotations, which would need imports."""
    (function,) = ast.parse(inspect.getsource(helper)).body  # type: ignore[arg-type]
    assert isinstance(function, ast.FunctionDef)
    function.returns = None
    for argument in function.args.args:
        argument.annotation = None
    return re.sub(r"value: Array = (.*)\n\s*return value", r"return \1", ast.unparse(function))


class _Writer:
    def __init__(self, model: Model) -> None:
        self.model, self.signature = model, model.signature
        self.printer = Printer(self.spell, model.signature.ranges)
        self.sizes = {
            stem(size).name: f"{self.spell(name)}.shape[{dimension}]"
            + f" - {size - stem(size)}" * (size != stem(size))
            for name in reversed(model.inputs)
            for dimension, size in enumerate(self.signature.shape(name))
            if stem(size).is_Symbol
        }
        self.loose_sizes = [size for size in self.signature.sizes if size not in self.sizes]

    def spell(self, name: str) -> str:
        """A name that ends in a space is one of ours, and gives way to the user's."""
        word = name.strip()
        if not word.isidentifier():
            raise FormulaError(f"{name!r} is not a Python name")
        taken = {*self.signature.ranges, *self.signature.sizes} - {name}
        while keyword.iskeyword(word) or word in RESERVED or word in taken:
            word += "_"
        return word

    def function(
        self,
        title: str,
        parameters: list[str] | tuple[str, ...],
        forms: Mapping[str, Expr],
        results: list[str] | tuple[str, ...] | None,
    ) -> str:
        ours = {name: name if name in self.model.unknowns else f"{name} " for name in forms}
        forms = {ours[name]: form for name, form in forms.items()}
        lines = assignments(forms, self.printer)
        body = [f"{name} = {code}" for name, code in lines]
        if results is None:
            body[-1] = f"return {lines[-1][1]}"
        else:
            pairs = zip(self.model.unknowns, results, strict=True)
            items = ", ".join(f'"{self.spell(u)}": {self.spell(ours[r])}' for u, r in pairs)
            body.append(f"return {{{items}}}")
        arrays = [n for n in arguments_of(forms, self.signature.ranges) if n in parameters]
        return self.definition(title, parameters, arrays, "\n".join(body))

    def iteration(self) -> str:
        model = self.model
        shapes, start, lows, highs = [], {}, {}, {}
        for name in model.unknowns:
            sizes = [
                ast.unparse(ast.parse(self.printer.code(n))) for n in self.signature.shape(name)
            ]
            shapes.append(f"{self.spell(name)!r}: ({', '.join(sizes)}{',' * (len(sizes) == 1)})")
            low, high = model.bounds.get(name, (None, None))
            inside = [end + way for end, way in ((low, 1), (high, -1)) if end is not None]
            start[self.spell(name)] = sum(inside) / len(inside) if inside else 0.0
            lows[self.spell(name)] = -1e300 if low is None else low + 1e-12
            highs[self.spell(name)] = 1e300 if high is None else high - 1e-12
        bounds = f"\n    bounds=optimize.Bounds(flat({lows}), flat({highs}))," * bool(model.bounds)
        passed = map(self.spell, (*model.inputs, *self.loose_sizes))
        body = ITERATION.format(
            shapes=f"{{{', '.join(shapes)}}}",
            sign="-" * (model.sign < 0),
            data="".join(f", {name}={name}" for name in passed),
            start=start,
            bounds=bounds,
        )
        return self.definition("solve", model.inputs, [], body)

    def definition(
        self, title: str, parameters: list[str] | tuple[str, ...], read: list[str], body: str
    ) -> str:
        words = {node.id for node in ast.walk(ast.parse(body)) if isinstance(node, ast.Name)}
        sizes = [f"{self.spell(n)} = {c}" for n, c in self.sizes.items() if self.spell(n) in words]
        arrays = [
            f"{self.spell(name)} = np.asarray({self.spell(name)}, dtype=float)"
            for name in parameters
            if self.signature.ranges[name]
            and (name in read or any(f"= {self.spell(name)}." in line for line in sizes))
        ]
        head = f"def {title}({', '.join(map(self.spell, (*parameters, *self.loose_sizes)))}):"
        return head + "\n" + indent("\n".join([*arrays, *sizes, body]), "    ")
