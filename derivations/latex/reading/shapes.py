"""Sums, products and relations of terms whose shapes may still have to be made to fit.

Free sizes are unified. A letter of unknown shape becomes a vector or a matrix
where only that fits, and a sum may broadcast. What still does not fit is left to the terms, whose
constructors raise `ShapeError`.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from derivations.latex.errors import LatexError
from derivations.latex.parsing.source import to_source
from derivations.latex.patterns import is_slice
from derivations.latex.reading.context import Context
from derivations.latex.symbols.names import Mention, letter_name
from derivations.latex.symbols.priors import Usually
from derivations.latex.symbols.unification import Kind, Revised
from derivations.latex.symbols.usage import stem
from derivations.latex.syntax import Letter, Script, Syntax
from derivations.terms import (
    ONE,
    SCALAR,
    ZERO,
    Add,
    Apply,
    Call,
    Derivative,
    Det,
    Div,
    Expect,
    Filled,
    Hadamard,
    Identity,
    Mul,
    Neg,
    Part,
    Pow,
    Shape,
    Size,
    Sum,
    Term,
    Transpose,
    Unsupported,
    Var,
    free,
    mul,
    term_size,
    zeros,
)


def guessed_shape(ctx: Context, use: Mention, key: str) -> Shape:
    """The most general shape that the evidence leaves to an undeclared symbol."""
    ctx.consulted.add(("shape", key))
    kind = ctx.constraints.kinds.get(key)
    if kind is None and not use.indices and stem(use.letter) in ctx.scope.usage.stationary:
        kind = ctx.constraints.kinds[key] = "row"
    if kind is None and len(use.lower) < 2:
        usage = ctx.scope.usage
        transposed = use.is_capital and not use.indices and stem(use.letter) in usage.matrices
        transposed = transposed and not ctx.knows("number", key)
        if use.is_bold or (transposed and use.letter.text not in usage.numbers):
            kind = "matrix" if use.is_capital and "vec" not in use.letter.accents else "vector"
            ctx.constraints.kinds[key] = kind
    if kind is None:
        return SCALAR
    length = ctx.any_size((key, 0))
    if kind == "matrix":
        return length, ctx.any_size((key, 1), may_be_one=True)
    return (length, 1) if kind == "vector" else (1, length)


def promote(ctx: Context, kinds: Mapping[str, Kind]) -> None:
    """Take some symbols for arrays from now on."""
    new = {key: kind for key, kind in kinds.items() if key not in ctx.constraints.kinds}
    ctx.constraints.kinds.update(new)
    if any(("shape", key) in ctx.consulted for key in new):
        raise Revised


def expect_matrix(
    ctx: Context, term: Term, capitals_only: bool = False, any_letter: bool = False
) -> None:
    """Start again if a letter of a term that is normed or transposed can be more than a scalar."""
    if term.is_scalar:
        alone = any_letter and term in ctx.keys and ctx.keys[term] not in ctx.constraints.kinds
        keys = [ctx.keys[term]] if alone else _carriers(ctx, term)
        if (
            capitals_only
            and isinstance(term, Mul)
            and not any(ctx.used[key].is_capital for key in keys)
        ):
            keys = [key for factor in term.factors for key in _carriers(ctx, factor)]
        found = [key for key in keys if ctx.used[key].is_capital or not capitals_only]
        promote(ctx, {key: "matrix" if ctx.used[key].is_capital else "vector" for key in found})


def may_be_matrix(ctx: Context, term: Term) -> bool:
    return any(ctx.used[key].is_capital for key in _carriers(ctx, term))


def _carriers(ctx: Context, term: Term) -> list[str]:
    """The letters of unknown shape that would give their shape to a scalar term."""
    match term:
        case Var() | Call() | Part() if (key := ctx.keys.get(term)) is not None:
            text = ctx.used[key].letter.text
            number = text in Usually.COEFFICIENT and not ctx.used[key].is_capital
            number |= text in ctx.scope.usage.numbers
            return [] if key in ctx.constraints.kinds or (number and not _seen(ctx, key)) else [key]
        case Var(name, indices=()) if found := ctx.definitions.get(name):
            return _carriers(ctx, found.body)
        case Var(name, indices=(_,), raised=1) if found := ctx.definitions.get(f"{name}^"):
            return _carriers(ctx, found.body) if isinstance(found.body, Apply) else []
        case Neg(inner) | Div(inner) | Sum(body=inner) | Expect(inner) | Transpose(inner):
            return _carriers(ctx, inner)
        case Pow(inner, exponent) if not isinstance(exponent, Div):
            return [key for key in _carriers(ctx, inner) if ctx.used[key].is_capital]
        case Derivative(wrt=inner) | Apply(args=(inner,)):
            return _carriers(ctx, inner)
        case Add(terms) | Hadamard(terms):
            return [key for part in terms for key in _carriers(ctx, part)]
        case Mul(factors) if all(factor.is_scalar for factor in factors):
            options = [keys for factor in factors if (keys := _carriers(ctx, factor))]
            likely = [keys for keys in options if any(_seen(ctx, key) for key in keys)]
            return (likely or options or [[]])[-1]
    return []


def _seen(ctx: Context, key: str) -> bool:
    use = ctx.used[key]
    return (
        stem(use.letter) in ctx.scope.usage.matrices and use.letter.text not in Usually.COEFFICIENT
    )


def _is_offset(ctx: Context, key: str) -> bool:
    """Whether a letter may be one number that is added to every entry, like the b of Xw + b."""
    return ctx.used[key].letter.text in Usually.OFFSET and not _seen(ctx, key)


def _promote_to(ctx: Context, term: Term, shape: Shape) -> None:
    keys = _carriers(ctx, term)
    if 1 not in shape and shape[1] not in ctx.constraints.may_be_one:
        keys = [key for key in keys if ctx.used[key].is_capital]
    thin: Kind = "row" if shape[0] == 1 else "vector"
    wide: Kind = thin if 1 in shape else "matrix"
    promote(ctx, {key: wide if ctx.used[key].is_capital else thin for key in keys})


def same_shape(ctx: Context, terms: Sequence[Term], broadcast: bool = False) -> list[Term]:
    """Terms that are to be added or compared, with one shape if that can be had."""
    terms = [ctx.current(term) for term in terms]
    if len({term.shape for term in terms}) == 1:
        return terms
    model = next((term for term in terms if not term.is_scalar), terms[0])
    for term in terms:
        shape = ctx.current(model).shape
        key = ctx.keys.get(term) if isinstance(term, Var) and 1 not in shape else None
        if key and ctx.used[key].is_capital and key not in Usually.CAPITAL_NUMBER:
            promote(ctx, {key: "matrix"})  # The A of A + UV, even if it was once a denominator.
        guessed = _carriers(ctx, term) if term.is_scalar and free(term) & free(*ctx.keys) else []
        offset = broadcast and guessed and all(_is_offset(ctx, key) for key in guessed)
        if guessed and not (offset and ctx.choose("one number is added to every entry")):
            _promote_to(ctx, term, shape)
        if term != ZERO:
            _unify_shapes(ctx, ctx.current(term).shape, shape)
    terms = [ctx.current(term) for term in terms]
    shape = max((term.shape for term in terms), key=lambda shape: -shape.count(1))
    terms = [zeros(shape) if term == ZERO else term for term in terms]
    terms = [_spread(ctx, term, shape) for term in terms] if broadcast else terms
    return [ctx.current(term) for term in terms]


def _unify_shapes(ctx: Context, first: Shape, second: Shape) -> bool:
    return ctx.constraints.unify(*zip(first, second, strict=True))


def _spread(ctx: Context, term: Term, shape: Shape) -> Term:
    """A scalar, a row or a column repeated to fill a matrix, as array libraries do."""
    if term.is_scalar:
        ones = ONE if shape == SCALAR else Filled(1, shape)
        return ones if term == ONE else term if ones == ONE else Mul((term, ones))
    if 1 in shape or 1 not in term.shape:
        return term
    if term.shape[1] == 1 and term.shape[0] == shape[0]:
        return Mul((term, Filled(1, (1, shape[1]))))
    row = term if term.shape[0] == 1 else Transpose(term)
    if not ctx.unify(row.shape[1], shape[1]):
        return term
    return Mul((Filled(1, (ctx.size(shape[0]), 1)), ctx.current(row)))


def square(ctx: Context, term: Term) -> Term:
    ctx.unify(*term.shape)
    return ctx.current(term)


def determinant(ctx: Context, matrix: Term) -> Term:
    """|cA| = cᵈ |A| names the size of A, as tr I = d does that of I."""
    is_scaled = isinstance(matrix, Mul) and any(factor.is_scalar for factor in matrix.factors)
    if is_scaled and ctx.is_free(matrix.shape[0]):
        ctx.fitting.add(str(matrix.shape[0]))
    return Det(matrix)


def scalar(ctx: Context, term: Term) -> Term:
    """A term that must be a scalar, such as WᵀXᵀy, where W may be a single column."""
    _unify_shapes(ctx, term.shape, SCALAR)
    return ctx.current(term)


def times(ctx: Context, factors: Sequence[Term]) -> Term:
    """The product of factors that stand side by side."""
    if len(factors) < 2 or all(factor.is_scalar for factor in factors):
        return mul(*factors) if factors else ONE
    if ctx.keys:
        _promote_neighbours(ctx, factors)
    opened: list[Term] = []  # the matrices so far, without the runs that have become scalars
    for factor in factors:
        if factor.is_scalar:
            continue
        if opened and ctx.size(opened[-1].shape[1]) != 1:
            ctx.unify(opened[-1].shape[1], factor.shape[0])
        elif opened and ctx.size(factor.shape[0]) in ctx.fitting and opened[0].shape[0] != 1:
            ctx.unify(1, factor.shape[0])
        opened.append(factor)
        rows = [at for at, term in enumerate(opened) if ctx.size(term.shape[0]) == 1]
        if rows and ctx.size(factor.shape[1]) == 1:
            del opened[rows[-1] :]
    return mul(*(ctx.current(factor) for factor in factors))


def _promote_neighbours(ctx: Context, factors: Sequence[Term]) -> None:
    """Scalars come first: in wᵀx and Xw the x and the w are vectors, and in Aw the A a matrix."""
    for left, right in pairwise(factors):
        if left.shape[1] != 1 and not isinstance(left, Identity):
            is_inner = right is not factors[-1] and right in ctx.keys and right.is_scalar
            if not (is_inner and ctx.resort_to(f"{ctx.keys[right]} is a number")):
                expect_matrix(ctx, right)
        elif right.shape[0] != 1 and left.is_scalar and not _is_constant(ctx, left):
            expect_matrix(ctx, left, capitals_only=True)


def _is_constant(ctx: Context, term: Term) -> bool:
    """Whether a capital that often names a constant does so here, or η = Λ/2 makes Λ a number."""
    if isinstance(term, Var) and term.name in ctx.definitions and term.name in Usually.COEFFICIENT:
        return True
    key = ctx.keys.get(term)
    usual = key is not None and key in Usually.CAPITAL_NUMBER and not _seen(ctx, key)
    return usual and ctx.choose(f"{key} is a number")


def read_index(ctx: Context, node: Syntax) -> Term:
    """An index is a scalar, whatever else its letter stands for."""
    bound, defined = ctx.frame.bound, ctx.scope.definitions
    if type(node) is Letter and node.text not in defined and not (bound and node in bound):
        return Var(letter_name(node, ctx.scope))
    if is_slice(node):
        raise Unsupported("a row or a column is taken of a symbol that has no declared shape")
    index = ctx.read(node)
    if not index.is_scalar:
        raise Unsupported("a vector or a matrix stands in an index")
    return index


def read_size(ctx: Context, node: Syntax) -> Size:
    named = isinstance(node, Letter) or (isinstance(node, Script) and node.sup is None)
    size = to_source(node) if named else term_size(ctx.read(node))
    if isinstance(size, int) and size < 1:
        raise LatexError("a size must be at least 1", node.span)
    return size


def stated_shape(ctx: Context, key: str) -> Shape | None:
    if (shape := ctx.frame.parameters.get(key)) is not None:
        return ctx.size(shape[0]), ctx.size(shape[1])
    declared = ctx.scope.shapes.get(key)
    if declared is None:
        return None
    if len(declared.sizes) > 2:
        raise Unsupported(f"{declared.name} has more than two dimensions")
    sizes = [_stated_size(ctx, size, (key, axis)) for axis, size in enumerate(declared.sizes)]
    rows, columns, *_ = (*sizes, 1, 1)
    return rows, columns


def _stated_size(ctx: Context, size: Syntax | None, place: tuple[str, int]) -> Size:
    try:
        return ctx.any_size(place) if size is None else read_size(ctx, size)
    except Unsupported:
        return ctx.any_size(size)
