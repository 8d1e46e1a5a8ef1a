"""From options to a proved derivation. Only losses are written here; `derive` does the rest."""

import re
from functools import lru_cache

from derivations import catalog, latex
from derivations.fitting.options import CLOSED_FORMS, FitError, Options
from derivations.latex.syntax import Unreadable
from derivations.steps import Derivation, derive
from derivations.terms.names import python_name

MATRIX_SHAPES = (r"X \in \mathbb{R}^{n \times d}", r"y \in \mathbb{R}^n", r"w \in \mathbb{R}^d")
SAMPLE_SHAPES = (r"x_i \in \mathbb{R}^d", r"w \in \mathbb{R}^d")
USUAL_UNKNOWNS = ("w", "b")
TRANSPOSE = r"\^\{?(\\math\w+\{)?(T|\\top|\\intercal)"


def derivation_for(options: Options, weighted: bool) -> Derivation:
    if options.method in CLOSED_FORMS or options.method == "softmax":
        if weighted:
            raise FitError(f"--weights does not go with --method {options.method}")
        return _entry("softmax-regression" if options.method == "softmax" else options.method)
    if options.loss is not None:
        return _own(options.loss, options.wrt, options.given)
    unknowns = USUAL_UNKNOWNS if options.intercept else ("w",)
    given: tuple[str, ...]
    if options.method == "logistic":
        z = "w^T x_i" + " + b" * options.intercept
        loss = rf"\sum_{{i=1}}^n {'a_i' * weighted} (\log(1 + e^{{{z}}}) - y_i ({z}))"
        title, given = "logistic regression", SAMPLE_SHAPES
    else:
        miss = "X w" + r" + b \mathbf{1}" * options.intercept + " - y"
        loss = rf"({miss})^T \operatorname{{diag}}(a) ({miss})" if weighted else rf"\|{miss}\|^2"
        title, given = "least squares", (*MATRIX_SHAPES, *[r"a \in \mathbb{R}^n"] * weighted)
    if options.ridge:
        loss, given = loss + r" + \lambda \|w\|^2", (*given, r"\lambda > 0")
        title += " with a ridge penalty"
    return _derived(loss, unknowns, given, ("weighted " * weighted + title).capitalize())


def _own(loss: str, wrt: tuple[str, ...], given: tuple[str, ...]) -> Derivation:
    """The user's loss. X, x, y and w have their usual shapes unless a given declares any."""
    scope = latex.Scope()
    statements = [s for text in (loss, *given) for s in latex.parse(text).statements]
    sides = [side for statement in statements for side in statement.chain.sides]
    used = {python_name(name): name for side in sides for name in latex.names_in(side, scope)}
    wrt = wrt or tuple(name for name in USUAL_UNKNOWNS if name in used)
    if not wrt and not any(isinstance(side, Unreadable) for side in sides):
        raise FitError("the loss has no w or b, so name its unknowns, as in --wrt p,q")
    if not any(r"\mathbb" in text for text in given):
        vector = used.get(python_name((*wrt, "w")[0]), "w")
        if "X" in used:
            shapes = {used["X"]: r"n \times d", used.get("y", "y"): "n", vector: "d"}
            given += tuple(rf"{name} \in \mathbb{{R}}^{{{size}}}" for name, size in shapes.items())
        elif "x" in used and re.search(TRANSPOSE, " ".join((loss, *given))):
            given += (rf"{used['x']}_i \in \mathbb{{R}}^d", rf"{vector} \in \mathbb{{R}}^d")
    return _derived(loss, wrt, given, "Your loss")


@lru_cache(maxsize=32)
def _entry(name: str) -> Derivation:
    return catalog.entry(name).derivation()


@lru_cache(maxsize=32)
def _derived(loss: str, wrt: tuple[str, ...], given: tuple[str, ...], title: str) -> Derivation:
    return derive(loss, wrt=wrt, given=given, brief=True, title=title)
