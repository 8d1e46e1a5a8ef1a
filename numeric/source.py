"""A solver as a NumPy module for people to read and keep, from the printer that compiles it."""

import ast
import inspect
import keyword
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from textwrap import indent
from typing import Any

from sympy import Expr, Heaviside, Mul, ceiling, floor, sign
from sympy.core.relational import Relational

from numeric import standalone
from numeric.compiling.definitions import by_name, in_order
from numeric.compiling.derivatives import reads
from numeric.compiling.entries import index_form, named
from numeric.compiling.indices import Axis, Delta, Entry, bind, fresh, stem, total
from numeric.compiling.magnitudes import magnitude
from numeric.compiling.printer import Printer
from numeric.compiling.program import HELPERS, assignments
from numeric.compiling.signature import Signature, signature_of
from numeric.errors import FormulaError
from numeric.iterating.givens import Given
from numeric.iterating.model import LOSS, Model
from numeric.linear.moments import ONE, Column, Gram, Reduction, reduction

HEADER = '''"""{title}, in float64. Vectors are 1-D arrays."""

import numpy as np
'''
SAFEGUARDS = dict(inspect.getmembers(standalone, inspect.isfunction))
RESERVED = {"np", "special", "optimize", "loss", "gradient", "solve", "float", "int", "zip", "dict"}
RESERVED |= {"closed_form", "givens", "conditions", "data", "start", "point", "text"}
RESERVED |= {*HELPERS, *SAFEGUARDS}
STEPS = (Delta, Relational, floor, ceiling, sign, Heaviside)


def module_source(model: Model, solution: Mapping[str, Expr] | None) -> str:
    writer = _Writer(model)
    functions = [writer.loss(), writer.gradient(), *writer.givens()]
    functions += [] if solution is None else [writer.closed_form(solution)]
    functions.append(writer.solve(solution is not None))
    title = f"A loss, its gradient and its {'minimum' if model.sign > 0 else 'maximum'}"
    return _module(title, functions, HELPERS | SAFEGUARDS)


def function_source(name: str, lines: Sequence[tuple[Any, Expr]], returns: Sequence[str]) -> str:
    r"""A module with one function, which assigns `lines` in order and returns those in `returns`.

    A line may read the earlier ones, and its key may be an entry, such as δ_i, for a whole array.

    >>> from sympy.abc import s, x
    >>> print(function_source("slope", [(s, x**2), ("d", 2 * s)], ["d"]).split("\n\n\n")[1])
    def slope(x):
        s = x ** 2
        d = 2 * s
        return {"d": d}
    <BLANKLINE>
    """
    formulas = by_name(dict(lines), *(formula for _, formula in lines))
    signature = signature_of(list(formulas.values()))
    inputs = [symbol for symbol in signature.ranges if symbol not in formulas]
    writer = _Functions(signature, list(formulas), inputs)
    forms = {key: index_form(formula, signature.lengths) for key, formula in formulas.items()}
    ending = writer.returning(returns, returns)
    code = writer.function(name, writer.data, assignments(forms, writer.printer), ending)
    return _module(f"The function {name}", [code], HELPERS)


def _module(title: str, functions: list[str], helpers: Mapping[str, Callable[..., Any]]) -> str:
    code, copied = "\n\n\n".join(functions), dict[str, str]()
    while called := [
        name
        for name in helpers
        if name not in copied and re.search(rf"\b{name}\(", code + "".join(copied.values()))
    ]:
        copied |= {name: _bare(helpers[name]) for name in called}
    code = "\n\n\n".join([code, *copied.values()])
    modules = [name for name in ("optimize", "special") if re.search(rf"\b{name}\.", code)]
    header = HEADER.format(title=title) + f"from scipy import {', '.join(modules)}\n" * bool(
        modules
    )
    return f"{header.rstrip()}\n\n\n{code}\n"


def _bare(helper: Callable[..., Any]) -> str:
    """Its source without the annotations, which would need imports."""
    tree = ast.parse(inspect.getsource(helper))
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None
    return ast.unparse(tree)


class _Functions:
    """Writes functions of `inputs`, in the users' own names."""

    def __init__(self, signature: Signature, results: Sequence[str], inputs: Sequence[str]) -> None:
        self.signature, self.ranges = signature, dict(signature.ranges)
        self.printer = Printer(self.spell, self.ranges)
        self.words: dict[str, str] = {}
        for name in (*results, *inputs, *signature.sizes):
            self.christen(name, name)
        self.sizes = {
            stem(size).name: f"{self.spell(name)}.shape[{dimension}]"
            + f" - {size - stem(size)}" * (size != stem(size))
            for name in reversed(inputs)
            for dimension, size in enumerate(self.signature.shape(name))
            if stem(size).is_Symbol
        }
        self.data = [*inputs, *(n for n in self.signature.sizes if n not in self.sizes)]

    def christen(self, name: str, word: str) -> None:
        if not word.isidentifier():
            raise FormulaError(f"{word!r} is not a Python name")
        while keyword.iskeyword(word) or word in RESERVED or word in self.words.values():
            word += "_"
        self.words[name] = word

    def spell(self, name: str) -> str:
        return self.words[name]

    def returning(self, keys: Sequence[str], results: Sequence[str]) -> str:
        pairs = zip(map(self.spell, keys), map(self.spell, results), strict=True)
        return "return {" + ", ".join(f'"{key}": {word}' for key, word in pairs) + "}"

    def function(
        self,
        title: str,
        parameters: list[str],
        lines: list[tuple[str, str]],
        ending: str,
        more: str = "",
    ) -> str:
        body = "\n".join([*(f"{word} = {code}" for word, code in lines), ending])
        used = {node.id for node in ast.walk(ast.parse(body)) if isinstance(node, ast.Name)}
        arrays = [self.spell(name) for name in parameters if self.ranges.get(name)]
        opening = [f"{word} = np.asarray({word}, dtype=float)" for word in arrays]
        opening += [
            f"{self.spell(n)} = {c}" for n, c in self.sizes.items() if self.spell(n) in used
        ]
        head = f"def {title}({', '.join(filter(None, [*map(self.spell, parameters), more]))}):\n"
        return head + indent("\n".join([*opening, body]), "    ")


class _Writer(_Functions):
    def __init__(self, model: Model) -> None:
        super().__init__(model.signature, model.unknowns, model.inputs)
        self.model = model
        self.written: set[str] = set()
        self.closed: dict[str, Expr] = {}

    def loss(self) -> str:
        self.christen(LOSS, "value")
        *lines, (_, value) = assignments({LOSS: self.model.loss_form}, self.printer)
        return self.function("loss", [*self.model.unknowns, *self.data], lines, f"return {value}")

    def gradient(self) -> str:
        forms = self.model.slopes
        for name, unknown in zip(forms, self.model.unknowns, strict=True):
            self.christen(name, f"d_{unknown}")
        lines, parameters = assignments(forms, self.printer), [*self.model.unknowns, *self.data]
        return self.function(
            "gradient", parameters, lines, self.returning(self.model.unknowns, list(forms))
        )

    def closed_form(self, solution: Mapping[str, Expr]) -> str:
        """Through means and scatters if that leaves no large terms to cancel, else as written."""
        forms = in_order({n: index_form(f, self.signature.lengths) for n, f in solution.items()})
        self.closed = forms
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
        return self.function(
            "closed_form", self.data, lines, self.returning(*[self.model.unknowns] * 2)
        )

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

    def givens(self) -> Iterator[str]:
        """`conditions` on the data, and `givens` on the unknowns, as `broken` takes them."""
        model = self.model
        stated = [given for given in (*model.conditions, *model.givens) if not given.bound]
        for name, ends in model.bounds.items():
            if name in self.signature.ranges:
                axes = [fresh(*span) for span in self.ranges[name]]
                entry = Entry(named(name), *axes) if axes else named(name)
                for end, way, mark in zip(ends, (1, -1), ("≥", "≤"), strict=True):
                    if end is not None:
                        form, text = bind(axes, way * (entry - end)), f"{name} {mark} {end:g}"
                        stated.append(Given(form, ">=", text, self.signature))
        for title, unknowns in (("conditions", ()), ("givens", model.unknowns)):
            rows = [
                f"    ({self.code(g.form)}, {self.code(magnitude(g.form))}, {g.relation!r}, "
                f"{g.text!r}),\n"
                for g in stated
                if g.reads(model.unknowns) == bool(unknowns)
            ]
            if rows:
                self.written.add(title)
                yield self.function(
                    title, [*unknowns, *self.data], [], f"return [\n{''.join(rows)}]"
                )

    def code(self, form: Expr) -> str:
        return ast.unparse(ast.parse(self.printer.array(form)))

    def solve(self, is_closed: bool) -> str:
        model, words = self.model, [self.spell(name) for name in self.data]
        shapes = {
            self.spell(name): tuple(size or (f"{name} {k}", 0) for k, size in enumerate(shape))
            for name, shape in model.bind.shapes.items()
        }
        lines = [f"data = checked(dict({', '.join(f'{w}={w}' for w in words)}), {shapes})"]
        if "conditions" in self.written:
            lines += ["if text := broken(conditions(**data)):", _raising("the data breaks {text}")]
        walls = "givens(**point, **data)" if "givens" in self.written else "[]"
        slope = "lambda point: gradient(**point, **data)"
        is_convex = model.convex_if is not None and not model.convex_if.arguments
        if is_closed:
            forms = [model.loss_form, *self.closed.values()]
            steps = [node for form in forms for node in form.atoms(*STEPS)]
            steps += [i for form in forms for entry in form.atoms(Entry) for i in entry.args[1:]]
            varied = [self.spell(n) for n in model.inputs if not any(reads(s, [n]) for s in steps)]
            lines.append(f"point = steady(closed_form, data, {varied})")
            faults = [f"broken({walls})"] * ("givens" in self.written)
            if not (is_convex or any(given.relation == "=" for given in model.constraints)):
                faults.append(f"curves_down({slope}, point, {model.sign})")
            if not faults:
                return self.function("solve", self.data, [], "\n".join([*lines, "return point"]))
            lines += [f"if not ({' or '.join(faults)}):", "    return point"]
        if model.definite:
            lines.append(_raising("a definite matrix cannot be searched for here").strip())
        else:
            lines += self.search(walls, slope)
        return self.function("solve", self.data, [], "\n".join(lines), "start=None")

    def search(self, walls: str, slope: str) -> list[str]:
        model, firsts = self.model, []
        for name in model.unknowns:
            low, high = model.bounds.get(name, (None, None))
            inside = [end + way for end, way in ((low, 1), (high, -1)) if end is not None]
            value = (3 * low + high) / 4 if low is not None and high is not None else sum(inside)
            sizes = "".join(f"{self.printer.code(size)}, " for size in self.signature.shape(name))
            firsts.append(f"{self.spell(name)!r}: np.full(({sizes}), {float(value)})")
        lines, spreads = [], [1e-3, 0.01, 0.1, 0.5]
        if model.convex_if is None and model.squares:
            lines += ["if not start:", _raising("this curve may have several minima: pass a start")]
            spreads = [0, 1e-3, -1e-3, 1e-4]
        elif model.convex_if is None:
            spreads += [1, -1, 3, -3, 0.3, -0.3, 10, -10]
        return [
            *lines,
            f"start = {ast.unparse(ast.parse('{' + ', '.join(firsts) + '}'))} | (start or {{}})",
            "return searched(",
            "    lambda point: loss(**point, **data),",
            f"    {slope},",
            f"    lambda point: {walls},",
            f"    start,\n    sign={model.sign},\n    spreads={spreads},\n)",
        ]


def _raising(message: str) -> str:
    return f'    raise ValueError({"f" * ("{" in message)}"{message}")'


def _is_centred(reduced: Reduction) -> bool:
    means = {name for gram in reduced.grams for name in gram.means}
    scatters = {name for gram in reduced.grams for name in gram.scatters}
    reads = [{symbol.name for symbol in form.free_symbols} for form in reduced.formulas.values()]
    return bool(scatters) and not any(names & means and names & scatters for names in reads)
