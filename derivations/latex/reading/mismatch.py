"""Shape errors in the author's own terms: which two things do not fit, and why they are so."""

import re
from collections import defaultdict

from derivations.latex.errors import located
from derivations.latex.parsing.source import to_source
from derivations.latex.reading.context import Context
from derivations.latex.reading.symbols import ROW_OR_COLUMN
from derivations.latex.symbols.priors import Usually
from derivations.latex.syntax import walk as walk_syntax
from derivations.terms import (
    Call,
    DerivationsError,
    ShapeError,
    Term,
    Unsupported,
    Var,
    describe,
    size_letters,
    to_latex,
    walk,
)

_MAX_QUOTE = 60


class DoubtfulShape(Unsupported):
    """The shapes do not fit, but one was only inferred, or a size may have been given a value."""


class EscapedIndex(ShapeError):
    """An index is used outside its sum."""


def explained(ctx: Context, error: DerivationsError, text: str | None) -> DerivationsError:
    """An error of a reading, as it is shown to the author."""
    if not isinstance(error, ShapeError) or not error.operands:
        return located(error, text)
    calls = (operand.name for operand in error.operands if isinstance(operand, Call))
    words = {use.name for use in ctx.used.values() if use.letter.text in ctx.unknown}
    if name := next((name for name in calls if name in words - ctx.scope.shapes.keys()), None):
        return Unsupported(f"the shape of what {name} gives is not known")
    named = _named_sizes(ctx)
    variables = [node for node in walk(*error.operands) if isinstance(node, Var)]
    operands = "; ".join(
        f"{_quote(ctx, operand, text)} is {describe(operand.shape)}" for operand in error.operands
    )
    reasons = dict.fromkeys(filter(None, (_reason(ctx, variable) for variable in variables)))
    message = f"{error}: {operands}" + (f" (from {', '.join(reasons)})" if reasons else "")
    message = re.sub(r"\?\d+", lambda size: named[size[0]], message)
    sizes = {size for operand in error.operands for size in operand.shape} - {1}
    is_typed = any(declared.is_typed for declared in ctx.scope.shapes.values())
    if not is_typed and len({isinstance(size, int) for size in sizes}) == 2:
        return DoubtfulShape(f"unless a size has been given a value, {message}")
    is_sliced = any(question.about[:1] == (ROW_OR_COLUMN,) for question in ctx.asked)
    if is_sliced or any(_is_doubtful(ctx, operand) for operand in error.operands):
        return DoubtfulShape(f"with the shapes that were inferred, {message}")
    return ShapeError(message, *error.operands)


def _named_sizes(ctx: Context) -> dict[str, str]:
    """A letter for each free size, taken as it is first asked for."""
    stated = {to_source(size) for d in ctx.scope.shapes.values() for size in d.sizes if size}
    letters = (c for c in Usually.SIZE.letters if c not in stated and c not in ctx.used)
    return defaultdict(lambda: next(letters, "n"))


def _is_doubtful(ctx: Context, operand: Term) -> bool:
    """Whether the shape of an operand rests on a guess. A guessed scalar factor does not count."""
    if any(ctx.is_free(size) and size not in ctx.fitting for size in size_letters(*operand.shape)):
        declared = {
            key for key, *_ in (p for p in ctx.constraints.variables if isinstance(p, tuple))
        }
        if not declared <= ctx.scope.shapes.keys():
            return True
    keys = set(map(ctx.current, ctx.keys))
    guesses = [node for node in walk(ctx.current(operand)) if node in keys]
    if operand.is_scalar and not any(
        not node.is_scalar for node in walk(operand) if isinstance(node, Term)
    ):
        return bool(guesses)
    return any(isinstance(node, Term) and not node.is_scalar for node in guesses)


def _quote(ctx: Context, term: Term, text: str | None) -> str:
    origins = {ctx.current(old): node for old, node in reversed(ctx.origins.items())}
    node = origins.get(ctx.current(term))
    if node is None:
        quoted = to_latex(term)
    elif text is not None and any(
        part is node for top in ctx.statement for part in walk_syntax(top)
    ):
        quoted = " ".join(text[node.span.start : node.span.end].split())
    else:
        quoted = to_source(node)
    return quoted if len(quoted) <= _MAX_QUOTE else quoted[: _MAX_QUOTE - 1] + "…"


def _reason(ctx: Context, variable: Var) -> str:
    """The declaration or the definition that gave a symbol its shape."""
    for key, use in ctx.used.items():
        if use.name == variable.name and len(use.indices) == len(variable.indices):
            if key in ctx.scope.shapes:
                return ctx.scope.shapes[key].source
            if key in ctx.scope.definitions and not variable.is_scalar:
                return f"the definition of {variable.name}"
    return ""
