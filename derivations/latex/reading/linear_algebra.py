"""Operators of linear algebra: rank, vec and the like, and functions of whole matrices."""

from collections.abc import Callable

from derivations import terms as t
from derivations.latex.parsing.lettering import as_script
from derivations.latex.patterns import is_transpose
from derivations.latex.reading.calls import outer_scripts
from derivations.latex.reading.context import Context
from derivations.latex.reading.powers import is_about_entries, raise_to
from derivations.latex.reading.shapes import expect_matrix, square
from derivations.latex.reading.spectra import EIGENVALUES, eigenvalues, is_spectrum
from derivations.latex.symbols.operators import bracket_at
from derivations.latex.symbols.words import span_of
from derivations.latex.syntax import Listing, Product, Text, Word, walk
from derivations.terms import Term

_SERIES = ("exp", "log", "sin", "cos", "sinh", "cosh")


def _of_square(build: Callable[[Term], Term]) -> Callable[[Context, Term], Term]:
    return lambda ctx, matrix: build(square(ctx, matrix))


def _function(name: str) -> Callable[[Context, Term], Term]:
    return _of_square(lambda matrix: t.matrix_function(name, matrix))


_OPERATORS: dict[str, Callable[[Context, Term], Term]] = {
    **dict.fromkeys(("rank", "Rank", "rk"), lambda _, matrix: t.Rank(matrix)),
    **dict.fromkeys(("vec", "Vec"), lambda _, matrix: t.Vec(matrix)),
    **dict.fromkeys(EIGENVALUES, eigenvalues),
    **{f"{name}m": _function(name) for name in ("exp", "log", "sqrt")},
    "sing": lambda _, matrix: t.singular_values(matrix),
    "pinv": lambda _, matrix: t.Pseudoinverse(matrix),
    "adj": _of_square(lambda matrix: t.mul(t.Det(matrix), t.Inverse(matrix))),
    "softmax": lambda _, scores: t.Softmax(scores),
    "max": lambda _, values: t.Largest(values),
    "min": lambda _, values: t.Smallest(values),
}


def read_operator(ctx: Context, run: Product, at: int) -> tuple[Term, int] | None:
    head = as_script(run.factors[at])
    name, use = getattr(head.base, "text", ""), ctx.mention(head.base)
    if name not in _OPERATORS or head.sub or at + 1 == len(run.factors):
        return None
    bracket = bracket_at(run, at + 1, "(", "[", "{", "")
    inside = bracket.body if bracket else run.factors[at + 1]
    if isinstance(inside, Listing) or (use and use.key in ctx.scope.definitions):
        return None
    if name in ("max", "min") and not bracket and not is_spectrum(span_of(run, at + 1, at + 3)):
        return None
    end = at + 2 + (name in ("max", "min") and not bracket)
    term = ctx.read(inside if bracket else span_of(run, at + 1, end))
    if name not in ("max", "min"):
        expect_matrix(ctx, term)
    if term.is_scalar:
        return None
    term = raise_to(ctx, _OPERATORS[name](ctx, term), head.sup)
    return outer_scripts(ctx, term, run.factors[at + 1]) if bracket else term, end


def of_whole_matrix(ctx: Context, term: Term) -> Term:
    """A function that was read entry by entry, as one of the whole matrix where that is meant."""
    match term:
        case t.Pow(base, exponent) if not term.is_scalar:
            return t.Pow(of_whole_matrix(ctx, base), exponent)
        case t.Transpose(base) | t.Inverse(base):
            return type(term)(of_whole_matrix(ctx, base))
        case t.Apply(name, (matrix,)) if name in _SERIES and _is_square(ctx, matrix):
            by_entries = is_about_entries(ctx)
            other = "the whole matrix" if by_entries else "each entry"
            if by_entries == ctx.choose(f"{name} is taken of {other}"):
                return t.matrix_function(name, ctx.current(matrix))
        case t.Call(name, (number,)) if number.is_scalar and not _has_capitals(ctx, number):
            ctx.learn("of numbers", name)
            if ctx.knows("of matrices", name):
                ctx.keys.pop(term, None)
        case t.Call(name, (matrix,)) if matrix.shape[0] == matrix.shape[1] != 1:
            words = f"{t.to_text(t.Var(name))} is a power series"
            is_free = name not in ctx.scope.definitions
            if is_free and (ctx.knows("of numbers", name) or ctx.choose(words)):
                ctx.learn("of matrices", name)
                entry = t.fresh(t.Var("t°"), matrix)
                return t.MatrixFunction(entry, matrix, t.Call(name, (entry,)))
        case t.Diag(matrix) if 1 not in matrix.shape and ctx.either("diag keeps a matrix square"):
            return t.Diag(term)
        case t.Derivative(body, t.Var() as matrix) if body.is_scalar and 1 not in matrix.shape:
            return _structured(ctx, term, matrix)
        case t.Derivative(body, t.Part(t.Var() as matrix, t.Term() as i, t.Term() as j)):
            if _structure(ctx, matrix.name) == "symmetric" and ctx.either("structure", matrix.name):
                mirrored = t.Derivative(body, t.Part(matrix, j, i))
                return t.add(term, t.mul(t.sub(t.ONE, t.Delta(i, j)), mirrored))
    return term


def _structured(ctx: Context, slope: Term, matrix: t.Var) -> Term:
    """Some vary the entries of a symmetric or diagonal matrix freely, and some keep it so."""
    kind = _structure(ctx, matrix.name) if matrix.shape[0] == matrix.shape[1] else ""
    way = (
        ctx.either("structure", matrix.name, options=3 if kind == "symmetric" else 2) if kind else 0
    )
    if not way:
        return slope
    both, diagonal = t.add(slope, t.Transpose(slope)), t.Diag(t.Diag(slope))
    ctx.taken.append(f"the derivative among {kind} matrices")
    return diagonal if kind == "diagonal" else (t.sub(both, diagonal), t.Div(both, t.TWO))[way - 1]


def _structure(ctx: Context, name: str) -> str:
    kinds = set()
    for fact in ctx.scope.facts:
        (left, *_, right), sign = fact.chain.sides, fact.chain.signs[0].kind
        own, other = ctx.mention(left), ctx.mention(right)
        if own is None or own.name != name:
            continue
        words = right.text if isinstance(right, Text) else ""
        is_turned = other and other.name == name and is_transpose(other.power or own.power)
        if is_turned or sign in ("succ", "succeq") or words == "symmetric" or "definite" in words:
            kinds.add("symmetric")
        kinds |= {words} & {"diagonal"}
    return min(kinds, default="")


def _is_square(ctx: Context, matrix: Term) -> bool:
    """Sizes that nobody stated are equal if the statement takes a trace or a determinant."""
    if 1 in matrix.shape:
        return False
    words = (node for top in ctx.statement for node in walk(top) if isinstance(node, Word))
    traced = any(word.text.lower() in ("tr", "trace", "det") for word in words)
    return matrix.shape[0] == matrix.shape[1] or (
        traced and not is_about_entries(ctx) and ctx.unify(*matrix.shape)
    )


def _has_capitals(ctx: Context, term: Term) -> bool:
    keys = (ctx.keys.get(part) for part in t.walk(term) if isinstance(part, Term))
    return any(key and ctx.used[key].is_capital for key in keys)


def by_inverse(ctx: Context, body: Term, wrt: Term) -> Term | None:
    """The derivative by Σ⁻¹ or X⁺, in which Σ or X is a function of that."""
    if not isinstance(wrt, (t.Inverse, t.Pseudoinverse)) or not isinstance(wrt.arg, t.Var):
        return None
    if wrt.arg.indices or not body.is_scalar:
        return None
    new = t.fresh(t.Var("U°", wrt.shape), body)
    old: Term = t.Inverse(new) if isinstance(wrt, t.Inverse) else t.Transpose(new)
    if isinstance(wrt, t.Pseudoinverse):  # It has a derivative only at full rank.
        is_wide = ctx.either("the matrix is wide", wrt.arg.name)
        gram = t.Inverse(t.mul(old, new) if is_wide else t.mul(new, old))
        old = t.mul(gram, old) if is_wide else t.mul(old, gram)
    slope = t.Derivative(t.At(body, (t.Definition(wrt.arg, old),)), new)
    return t.At(slope, (t.Definition(new, wrt),))


def common_moments(statement: t.Prop, definitions: list[t.Definition]) -> list[t.Prop]:
    """μ₂ = E[(x_i − c_i)²] says that all entries have one variance. It leaves the definitions."""
    facts: list[t.Prop] = []
    for found in list(definitions):
        parts = [part for part in t.walk(found.body) if isinstance(part, t.Part)]
        index = parts[0].row if parts and isinstance(found.body, t.Expect) else None
        is_open = isinstance(index, t.Var) and index.symbol in t.free(found)
        if is_open and isinstance(index, t.Var) and index not in t.walk(statement):
            definitions.remove(found)
            facts.append(t.ForAll(index, t.equation(found.head, found.body)))
    return facts
