"""A call of a function that the text defines: its arguments, fitted to the parameters."""

from derivations.latex.patterns import is_transpose
from derivations.latex.reading.context import Context
from derivations.latex.reading.shapes import promote, same_shape
from derivations.latex.symbols.names import Mention
from derivations.latex.symbols.priors import Usually
from derivations.latex.symbols.unification import Revised
from derivations.latex.syntax import (
    Bracket,
    Syntax,
    walk,
)
from derivations.terms import (
    ONE,
    Block,
    Call,
    Definition,
    Part,
    Term,
    Transpose,
    Unsupported,
    Var,
    free,
    length,
    num,
    unfold_all,
)
from derivations.terms import walk as walk_terms

_HABITS = Usually.CONSTANT, Usually.COEFFICIENT, Usually.WEIGHT, Usually.CAPITAL_SIZE
_FIXED = {letter for habit in _HABITS for letter in habit.letters}


def instance(ctx: Context, use: Mention, found: Definition, arguments: tuple[Term, ...]) -> Term:
    parameters = found.parameters
    if len(arguments) == 1 < len(parameters) and length(arguments[0]) == len(parameters):
        arguments = _components(arguments[0])
    elif len(parameters) == 1 < len(arguments) and not parameters[0].is_scalar:
        arguments = (Block(tuple((argument,) for argument in arguments)),)
    if len(arguments) != len(parameters):
        raise Unsupported(f"{use.name} is defined with {len(parameters)} arguments")
    pairs = list(zip(parameters, arguments, strict=True))
    for parameter in (want for want, got in pairs[len(use.indices) :] if want != got):
        _require_use(ctx, use, ctx.current(found), ctx.current(parameter))
    if any(want.is_scalar != got.is_scalar for want, got in pairs):
        naming = ctx.scope.definitions[use.key]
        scalars = found.body.is_scalar and all(want.is_scalar for want, _ in pairs)
        if scalars and not _treats_as_vector(naming.body):
            shape = same_shape(ctx, [got for got in arguments if not got.is_scalar])[0].shape
            return Call(use.name, tuple(map(ctx.current, arguments)), shape)
        guessed = any(
            got in ctx.keys and got.is_scalar for want, got in pairs if not want.is_scalar
        )
        if use.key not in ctx.constraints.parameters and not guessed:
            shapes = tuple(got.shape for got in arguments[len(use.indices) :])
            ctx.constraints.parameters[use.key] = shapes
            raise Revised
    fitted = tuple(same_shape(ctx, pair)[1] for pair in pairs)
    return Call(use.name, fitted, ctx.current(found.head).shape)


def _require_use(ctx: Context, use: Mention, found: Definition, parameter: Term) -> None:
    """f(z) = Σ z_j has z by its entries. Read as a family of their own, they would not vary."""
    if not isinstance(parameter, Var) or parameter.symbol in free(found.body):
        return
    (body,) = unfold_all([found.body], [d for d in ctx.definitions.values() if d is not None])
    symbols = [
        part for part in walk_terms(body) if isinstance(part, Var) and part.symbol in free(body)
    ]
    own = parameter.name.lower()
    members = [m for m in symbols if m != parameter and m.name.lower().partition("_")[0] == own]
    if members and members[0].indices and use.key not in ctx.constraints.parameters:
        promote(ctx, {parameter.name: "vector" if len(members[0].indices) == 1 else "matrix"})
    # In L(w) = Σ (y_i − ŷ_i)², something depends on w in a way that is not shown.
    letters = {
        each.letter.text for each in ctx.used.values() if each.name in {s.name for s in symbols}
    }
    is_hidden = (
        free(body).isdisjoint(free(*found.parameters[len(use.indices) :])) and not letters <= _FIXED
    )
    is_unclear = (members or is_hidden) and parameter.symbol not in free(body)
    if is_unclear and not ctx.choose(f"{use.name} does not depend on {parameter.name}"):
        raise Unsupported(f"how {use.name} depends on {parameter.name} is not clear")


def _treats_as_vector(body: Syntax) -> bool:
    return any(
        is_transpose(node) or (isinstance(node, Bracket) and node.kind == "||")
        for node in walk(body)
    )


def _components(vector: Term) -> tuple[Term, ...]:
    if isinstance(vector, Block) and all(cell.is_scalar for row in vector.rows for cell in row):
        return tuple(cell for row in vector.rows for cell in row)
    column = vector if vector.shape[1] == 1 else Transpose(vector)
    count = length(vector)
    assert isinstance(count, int)
    return tuple(Part(column, num(k + 1), ONE) for k in range(count))
