"""A mention to a term: a variable, an entry of a matrix, or one of the standard symbols."""

from __future__ import annotations

from dataclasses import replace

from derivations.latex.errors import located
from derivations.latex.parsing.lettering import is_mark, unraised
from derivations.latex.patterns import factors_of, is_slice
from derivations.latex.reading.constants import standard_symbol
from derivations.latex.reading.context import Context, Frame
from derivations.latex.reading.shapes import (
    expect_matrix,
    guessed_shape,
    promote,
    read_index,
    same_shape,
    stated_shape,
)
from derivations.latex.symbols.names import Mention, letter_name
from derivations.latex.symbols.operators import is_derivative
from derivations.latex.symbols.scope import Naming, Scope, key_of, per_scope
from derivations.latex.symbols.unification import Revised
from derivations.latex.symbols.uses import applied, mentions
from derivations.latex.syntax import (
    Bracket,
    Letter,
    Listing,
    Mark,
    Number,
    Script,
    Syntax,
    Word,
    parts,
)
from derivations.latex.syntax import walk as walk_syntax
from derivations.terms import (
    ONE,
    SCALAR,
    Call,
    Definition,
    DerivationsError,
    Num,
    Part,
    Shape,
    Stack,
    Term,
    Transpose,
    Unsupported,
    Var,
    call,
    term_size,
    walk,
)

ROW_OR_COLUMN = "a row or a column"  # which the X_i of a matrix may be


def read_symbol(ctx: Context, use: Mention) -> Term:
    """The term of a mention, without its power."""
    scope, key = ctx.scope, use.key
    if isinstance(use.letter, Word) and use.letter.text.lower() in ("const", "constant"):
        raise Unsupported("the step leaves a constant unnamed")
    if key not in ctx.frame.parameters:
        if (standard := standard_symbol(ctx, use)) is not None:
            return standard
        if not any(map(is_slice, use.indices)) and (definition := defined(ctx, use)) is not None:
            ctx.used.setdefault(key, use)
            if isinstance(definition.head, Call):
                return _bare_call(ctx, use, definition)
            if use.lower and _has_whole(ctx, use):
                _entry(ctx, use)  # A sum over the entries shows the size of the whole.
            return _member(ctx, _variable(ctx, use, definition.head.shape), definition)
    declared = scope.shapes.get(key)
    may_be_entry = declared is None or not (declared.sizes or declared.is_complex)
    if may_be_entry and (entry := _entry(ctx, use)) is not None:
        return entry
    if ctx.frame.parameters.get(key) is None and key not in scope.shapes:
        variable = _variable(ctx, use, guessed_shape(ctx, use, key))
        ctx.keys[variable] = key
    else:
        variable = _variable(ctx, use, stated_shape(ctx, key) or SCALAR)
    ctx.used.setdefault(key, use)
    if not variable.is_scalar:
        ctx.learn("whole", key)
        _assemble(ctx, use, variable)
    return variable


def _assemble(ctx: Context, use: Mention, whole: Var) -> None:
    """After K_ij = …, the matrix K has those entries. One that is varied stays free."""
    key = use.key + "_" * (2 - whole.shape.count(1))
    naming = ctx.scope.definitions.get(key)
    if use.indices or not naming or naming.parameters or use.key in ctx.definitions:
        return
    is_varied = _differentiates(*ctx.statement, naming.body)
    is_circular = any(other.key == use.key for other in mentions(naming.body, ctx.scope))
    if is_varied or is_circular or ctx.frame.owner == key or use.key in ctx.frame.parameters:
        return
    found = definition(ctx, key)
    if found is None or not (isinstance(found.head, Var) and found.head.is_scalar):
        return
    places, whole = [i for i in found.head.indices if isinstance(i, Var)], ctx.current(whole)
    rows, columns = whole.shape
    entries: Term = found.head
    if columns != 1:
        entries = Transpose(Stack(places.pop(), columns, entries))
    entries = Stack(places.pop(), rows, entries) if rows != 1 else entries
    ctx.definitions[use.key] = Definition(whole, entries)


def _variable(ctx: Context, use: Mention, shape: Shape) -> Var:
    if not (use.lower or use.raised):
        return Var(use.name, shape)
    indices = tuple([read_index(ctx, index) for index in use.indices])
    return Var(use.name, shape, indices, raised=len(use.raised))


def _member(ctx: Context, variable: Var, definition: Definition) -> Var:
    """After u_j = U_{:,j}, a sum of the u_j up to p shows that U has p columns."""
    places = dict(zip(getattr(definition.head, "indices", ()), variable.indices, strict=False))
    for part in walk(definition.body) if places else ():
        if isinstance(part, Part) and not places.keys().isdisjoint((part.row, part.column)):
            row, column = (places.get(index, index) for index in (part.row, part.column))
            fitted_part(ctx, Part(ctx.current(part.arg), row, column))
    return variable


def _bare_call(ctx: Context, use: Mention, definition: Definition) -> Term:
    """A function that is named without arguments is taken at those of its definition."""
    namesakes = (n for n in ctx.scope.definitions.values() if n.name == definition.head.name)
    naming = next(
        (n for n in namesakes if 0 < len(n.parameters) <= len(definition.parameters)), None
    )
    if naming is None:
        raise Unsupported(f"the arguments of {definition.head.name} are not clear")
    indices = tuple(read_index(ctx, index) for index in use.indices)
    written = zip(naming.parameters, definition.parameters[-len(naming.parameters) :], strict=True)
    values = tuple(
        var
        if isinstance(node, Letter) and node.text not in ctx.scope.definitions
        else ctx.read(node)
        for node, var in written
    )
    return Call(naming.name, indices + values, definition.head.shape)


def _entry(ctx: Context, use: Mention) -> Term | None:
    """x_i as an entry of the vector x, a_{ij} of the matrix A, and x_{ij} of the vector x_i."""
    if (
        not (use.lower or use.numbers)
        or use.key in ctx.constraints.kinds
        or (use.lower and "_" in use.name)
    ):
        return None
    for whole, inner, is_sure in _wholes(use, ctx.scope):
        if (is_sure or _is_whole(ctx, whole)) and (part := _part(ctx, use, whole, inner)):
            if use.key in ctx.scope.shapes:  # It is declared a number.
                return part if part.is_scalar else None
            if part.is_scalar and whole.key not in ctx.scope.shapes:
                ctx.consulted.add(("shape", use.key))
                ctx.keys[part] = use.key
                ctx.used.setdefault(use.key, use)
            return part
    return None


@per_scope
def _wholes(use: Mention, scope: Scope) -> list[tuple[Mention, tuple[Syntax, ...], bool]]:
    """What a mention may be an entry of, its place there, and whether a colon makes that sure."""
    places, found = use.lower or use.numbers, []
    superscript = "".join(use.name.partition("^")[1:])
    for count in range(min(len(places), 2), 0, -1):
        outer, inner = places[:-count], places[-count:]
        has_colon = Mark in map(type, inner)
        for letter in _kindred(use, count):
            whole = Mention(letter, letter_name(letter, scope) + superscript, outer, use.raised)
            is_matrix = len(getattr(scope.shapes.get(whole.key), "sizes", ())) == 2
            found.append((whole, inner, has_colon and (is_matrix or letter == use.letter)))
    return found


def _kindred(use: Mention, count: int) -> list[Letter | Word]:
    """The letters that this one may be an entry of: itself, its bold self, their capitals."""
    letter = use.letter
    if isinstance(letter, Word):
        return [letter]
    capital = letter.text.upper() if len(letter.text) == 1 else "\\" + letter.text[1:].title()
    texts = [letter.text, capital] if count == 2 or _is_numbered(use) else [letter.text]
    fonts = dict.fromkeys([letter.font, "bold"])
    return [
        Letter(letter.span, text, font, letter.accents, letter.command)
        for text in texts
        for font in fonts
    ]


def _has_whole(ctx: Context, use: Mention) -> bool:
    """Whether the statement has the array of which this may be an entry."""
    return any(ctx.knows("whole", whole.key) for whole, _, _ in _wholes(use, ctx.scope))


def _is_whole(ctx: Context, whole: Mention) -> bool:
    key = whole.key
    if ctx.frame.parameters.get(key, SCALAR) not in (None, SCALAR):
        return True
    declared = ctx.scope.shapes.get(key)
    naming = ctx.scope.definitions.get(key)
    if naming and not naming.parameters and ctx.frame.owner != key:
        definition(ctx, key)
    return ctx.knows("whole", key) or bool(declared and declared.sizes and declared.is_typed)


def _holds_owner(ctx: Context, whole: Mention) -> bool:
    """Whether it is the symbol whose definition is being read, or is made of that one."""
    naming, owner = ctx.scope.definitions.get(whole.key), ctx.frame.owner
    uses = mentions(naming.body, ctx.scope) if naming and owner else ()
    return owner == whole.key or any(use.key == owner for use in uses)


def _part(ctx: Context, use: Mention, whole: Mention, places: tuple[Syntax, ...]) -> Term | None:
    if _holds_owner(ctx, whole) or Number(use.letter.span, "0") in places:
        return None
    matrix = read_symbol(ctx, whole)
    if len(places) == 2 and any(is_mark(place, ":") for place in places):
        expect_matrix(ctx, matrix, capitals_only=True)
    if use.numbers and len(places) == 1 and whole.is_capital and not use.is_capital:
        ctx.unify(matrix.shape[1], 1)
    indices = [None if is_slice(p) else read_index(ctx, p) for p in places]
    if matrix.is_scalar or not any(indices):
        return None
    if len(indices) == 2:
        return fitted_part(ctx, Part(matrix, *indices)) if 1 not in matrix.shape else None
    is_typed = whole.key in ctx.scope.shapes and ctx.scope.shapes[whole.key].is_typed
    if (
        use.is_bold
        and not is_typed
        and not ctx.choose(f"a bold {use.letter.text} with an index is an entry")
    ):
        return None
    if 1 in matrix.shape:
        row, column = (indices[0], ONE) if matrix.shape[1] == 1 else (ONE, indices[0])
        return fitted_part(ctx, Part(matrix, row, column))
    if use.letter != whole.letter or (use.numbers and not is_typed):
        return None
    slices = Part(matrix, indices[0], None), Part(matrix, None, indices[0])
    way = ctx.either(ROW_OR_COLUMN, use.key, options=3)
    return Transpose(slices[0]) if way == 2 else fitted_part(ctx, slices[way])


def fitted_part(ctx: Context, part: Part) -> Part | None:
    """An entry, if its indices run over the matrix. Otherwise x_i is a sample of its own."""
    declared = ctx.scope.shapes.get(part.arg.name) if isinstance(part.arg, Var) else None
    is_typed = declared is not None and declared.is_typed
    for index, size in zip((part.row, part.column), part.arg.shape, strict=True):
        if isinstance(index, Num) and ctx.is_free(size):
            ctx.entries[str(size)] = max(ctx.entries.get(str(size), 0), int(index.value))
        elif isinstance(index, Num) and isinstance(size, int) and index.value > size:
            return None
        limits = ctx.frame.indices.get(index.name) if isinstance(index, Var) else None
        if limits is None or is_typed:
            continue
        first, last = limits
        if isinstance(first, Num) and first.value < 1:
            return None
        named = isinstance(last, Var) and not last.indices and last.name not in ctx.frame.indices
        whole_range = named or isinstance(last, Num)
        if whole_range and not ctx.unify(size, term_size(last)):
            return None
    return part


def defined(ctx: Context, use: Mention) -> Definition | None:
    """Read the definitions of a symbol into the context, and return the last of them."""
    key, known = use.key, ctx.scope.definitions
    if not use.indices:
        overloads = [k for k in known if k[:-2] == f"{{{key}}}_{{" and k[-2].isdigit()]
        key = (
            overloads[0]
            if len(overloads) == 1 and key not in known and _is_varied(ctx, use)
            else key
        )
        return definition(ctx, key) if key in known else None
    members = [
        k for k in known if k.startswith(key) and k[len(key) : len(key) + 1] not in ("_", "^")
    ]
    is_general = key not in members and not all(isinstance(i, Number) for i in use.indices)
    if members and is_general and _has_whole(ctx, use):
        return None  # Beside the vector o, its entry o_j is not just one of o_1, o_2 and o_3.
    found = [definition(ctx, member) for member in members]
    return next((d for d in reversed(found) if d is not None), None)


def _is_varied(ctx: Context, use: Mention) -> bool:
    """Whether the statement has the letter as the f of ∂f/∂x."""
    quotients = (n for top in ctx.statement for n in walk_syntax(top) if is_derivative(n))
    return any(factors_of(part)[1:] == (use.letter,) for n in quotients for part in parts(n)[:1])


def definition(ctx: Context, key: str) -> Definition | None:
    """The definition with a key. A document may go on without one that cannot be read."""
    if key in ctx.definitions:
        found = ctx.definitions[key]
        return found and ctx.current(found)
    naming, outer = ctx.scope.definitions[key], ctx.frame
    ctx.definitions[key] = None
    ctx.frame = Frame(key)
    try:
        ctx.definitions[key] = _read_naming(ctx, naming)
    except DerivationsError as error:
        if naming.parameters and key not in ctx.constraints.parameters:
            ctx.constraints.parameters[key] = (SCALAR,) * len(naming.parameters)
            raise Revised from None
        if naming.text:
            raise located(error, naming.text) from None
        ctx.dropped.append(naming.name)
        ctx.opaque.add(naming.name)
        if getattr(naming.body, "kind", "") == "{" and _differentiates(*ctx.statement):
            ctx.unknown.add("a set of parameters")  # J(Θ) varies with each member of Θ.
    finally:
        ctx.frame = outer
    return ctx.definitions[key]


def _differentiates(*nodes: Syntax) -> bool:
    return any(is_derivative(part) for node in nodes for part in walk_syntax(node))


def _read_naming(ctx: Context, naming: Naming) -> Definition:
    scope, frame = ctx.scope, ctx.frame
    found = applied(naming.left, scope)
    if found is None:
        raise Unsupported(f"the definition of {naming.name} does not start with a name")
    use = found[0]
    if naming.name != use.name and not naming.parameters:
        use = Mention(use.letter, naming.name)
    places = [i for i in use.indices if isinstance(i, Letter) or not naming.parameters]
    for index in places:
        if isinstance(index, Letter):
            frame.bound[index], frame.indices[index.text] = Var(index.text), None
    indices = tuple(ctx.read(index) for index in places)
    parameters = _parameters(ctx, naming)
    body = ctx.read(_as_columns(naming, scope))
    if naming.parameters:
        return Definition(Call(naming.name, indices + parameters, body.shape), body)
    shape = stated_shape(ctx, key_of(use.name, len(use.lower), len(use.raised)))
    head = Var(use.name, shape or body.shape, indices, raised=len(use.raised))
    if shape is None and (use.is_bold or use.key in ctx.constraints.kinds):
        head = replace(head, shape=guessed_shape(ctx, use, use.key))
    fitted, body = same_shape(ctx, [head, body])
    if shape is None and body.is_scalar:
        fitted = body
    if not body.is_scalar:
        ctx.learn("whole", use.key)
    return Definition(Var(use.name, fitted.shape, indices, raised=head.raised), body)


def _as_columns(naming: Naming, scope: Scope) -> Syntax:
    """The body of a definition. A matrix that is given as {x_1, …, x_m} has those columns."""
    is_matrix = len(getattr(scope.shapes.get(naming.key), "sizes", ())) == 2
    match naming.body:
        case Bracket(kind="{", body=Listing()) as members if is_matrix:
            return replace(members, kind="[")
    return naming.body


def _only_entries(ctx: Context, parameter: Mention, naming: Naming) -> bool:
    """Whether a body speaks of its parameter by entries alone: L(W) = w_1² + w_2²."""
    letter = parameter.letter.text.lower()
    uses = [use for use in mentions(naming.body, ctx.scope) if use.letter.text.lower() == letter]
    plain = not (parameter.indices or parameter.numbers)
    return plain and len(naming.parameters) == 1 and bool(uses) and all(map(_is_numbered, uses))


def _is_numbered(use: Mention) -> bool:
    return [type(index) for index in use.lower or use.numbers] == [Number]


def _parameters(ctx: Context, naming: Naming) -> tuple[Term, ...]:
    """The parameters of a function. One written x_i or σ² becomes a plain variable."""
    frame = ctx.frame
    found: list[Term] = []
    shapes = ctx.constraints.parameters.get(frame.owner, (None,) * len(naming.parameters))
    for node, shape in zip(naming.parameters, shapes, strict=True):
        use = ctx.mention(node)
        assert use is not None
        use = use.primed
        frame.parameters[use.key] = shape
        if _only_entries(ctx, use, naming):
            promote(ctx, {use.key: "vector"})
        variable = read_symbol(ctx, replace(use, numbers=()))
        if not isinstance(variable, Var) or variable.indices or use.power is not None:
            key = ctx.keys.get(variable)
            variable = Var(rf"\check{{{use.letter.text}}}_{{{len(found)}}}", variable.shape)
            frame.bound[node] = variable
            if key is not None:
                ctx.keys[variable] = key
            if use.power is not None and isinstance(node, Script):
                frame.bound[unraised(node)] = call("sqrt", variable)
        found.append(variable)
    return tuple(found)
