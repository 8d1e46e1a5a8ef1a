"""Eigenvalues and singular values: eig(A), λ_max(A), λ_i(A) and σ_min(A)."""

from derivations import terms as t
from derivations.latex.parsing.lettering import as_script, base_of, is_mark
from derivations.latex.parsing.source import to_source
from derivations.latex.patterns import factors_of, is_letter, items_of, plain_word
from derivations.latex.reading.calls import outer_scripts
from derivations.latex.reading.context import Context
from derivations.latex.reading.powers import raise_to
from derivations.latex.reading.shapes import expect_matrix, read_index, square
from derivations.latex.symbols.operators import bracket_at
from derivations.latex.symbols.words import span_of
from derivations.latex.syntax import Bracket, Listing, Product, Script, Syntax, Text, Word, walk
from derivations.terms import ONE, Term

EIGENVALUES = ("eig", "eigs", "eigvals", "spec")


def eigenvalues(ctx: Context, matrix: Term) -> Term:
    """The column of all, or in the definition λ_i = eig(A) the one that is meant."""
    values = t.Eigenvalues(square(ctx, matrix))
    naming = ctx.scope.definitions.get(ctx.frame.owner)
    if naming and is_spectrum(naming.body) and len(ctx.frame.indices) == 1:
        return t.Part(values, t.Var(next(iter(ctx.frame.indices))), ONE)
    return values


def is_spectrum(node: Syntax) -> bool:
    """Whether a formula is eig(A) and no more."""
    name, *rest = factors_of(node)
    return isinstance(name, Word) and name.text in EIGENVALUES and len(rest) == 1


def read_total(ctx: Context, run: Product, at: int) -> tuple[Term, int] | None:
    """Σ eig(A) and Π eig(A)."""
    if not is_mark(run.factors[at], r"\sum", r"\prod") or len(run.factors) != at + 3:
        return None
    values = ctx.read(rest) if is_spectrum(rest := span_of(run, at + 1)) else ONE
    if not isinstance(values, t.Eigenvalues):
        return None
    index = t.fresh(t.Var("i"), values)
    kind = t.Sum if is_mark(run.factors[at], r"\sum") else t.Product
    return kind(index, ONE, t.size_term(values.shape[0]), t.Part(values, index, ONE)), at + 3


def read_extreme_value(ctx: Context, run: Product, at: int) -> tuple[Term, int] | None:
    """λ_max(A), σ_min(A) and λ_i(A)."""
    head, bracket = as_script(run.factors[at]), bracket_at(run, at + 1, "(")
    if not (is_letter(head.base, r"\lambda", r"\sigma") and head.sub and bracket):
        return None
    is_singular, label = is_letter(head.base, r"\sigma"), _label(head.sub)
    use = ctx.mention(run.factors[at])
    if isinstance(bracket.body, Listing) or (use and use.key in ctx.scope.definitions):
        return None
    if label not in ("max", "min") and (is_singular or _is_a_factor(ctx, head)):
        return None
    matrix = ctx.read(bracket.body)
    expect_matrix(ctx, matrix, capitals_only=True)
    if 1 in matrix.shape:
        return None
    if is_singular and label == "max":
        term: Term = t.MatrixNorm(matrix, "2")
    elif is_singular:
        if matrix.shape[0] != matrix.shape[1] and ctx.choose("the matrix is wide"):
            matrix = t.Transpose(matrix)
        term = t.call("sqrt", t.Smallest(t.Eigenvalues(t.mul(t.Transpose(matrix), matrix))))
    elif label in ("max", "min"):
        term = (t.Largest if label == "max" else t.Smallest)(t.Eigenvalues(square(ctx, matrix)))
    elif ctx.choose("λ multiplies the bracket after it"):
        return None
    else:
        term = _numbered(ctx, square(ctx, matrix), read_index(ctx, head.sub))
    return outer_scripts(ctx, raise_to(ctx, term, head.sup), run.factors[at + 1]), at + 2


def _numbered(ctx: Context, matrix: Term, index: Term) -> Term:
    if ctx.choose("the eigenvalues are numbered from the smallest"):
        return t.Neg(t.Part(t.Eigenvalues(t.Neg(matrix)), index, ONE))
    return t.Part(t.Eigenvalues(matrix), index, ONE)


def _label(sub: Syntax) -> str:
    return sub.text.strip() if isinstance(sub, (Word, Text)) else plain_word(factors_of(sub))


def _is_a_factor(ctx: Context, head: Script) -> bool:
    """Whether the statement also has λ with a subscript and no bracket after it."""
    nodes = [node for top in ctx.statement for node in walk(top)]
    applied = sum(
        base_of(factor) == head.base and bool(bracket_at(run, at + 1, "("))
        for run in nodes
        if isinstance(run, Product)
        for at, factor in enumerate(run.factors)
    )
    return applied < nodes.count(head.base)


def as_eigenvalue(ctx: Context, term: Term) -> Term:
    """λ_i itself, where it is defined as an eigenvalue, so that a sum over i knows its range."""
    for found in ctx.definitions.values() if isinstance(term, t.Var) and term.indices else ():
        match found:
            case t.Definition(head, t.Part(t.Eigenvalues())) if head.symbol == term.symbol:  # type: ignore[attr-defined]
                return t.instance(ctx.current(found), term)  # type: ignore[arg-type]
    return term


def read_spectra(ctx: Context, left: Syntax, right: Syntax) -> t.Prop | None:
    """eig(A) = …, where the other side lists values or runs through them, in any order."""
    left, right = (s.body if isinstance(s, Bracket) and s.kind == "{" else s for s in (left, right))
    if not is_spectrum(left):
        return read_spectra(ctx, right, left) if is_spectrum(right) else None
    found = ctx.read(left)
    if not isinstance(found, t.Eigenvalues):
        return None
    items = [ctx.read(item) for item in items_of(right)]
    values = t.Block(tuple((item,) for item in items)) if items[1:] else items[0]
    parts = [p for p in t.walk(values) if isinstance(p, t.Part) and isinstance(p.row, t.Var)]
    sizes = {p.row: p.arg.shape[0] for p in parts if t.free(p.row) <= t.free(values)}  # type: ignore[arg-type]
    if values.is_scalar and 0 < len(sizes) < 3:
        for index, size in reversed(sizes.items()):
            values = t.Stack(index, size, values if values.is_scalar else t.Transpose(values))  # type: ignore[arg-type]
    values = values if values.shape[1] == 1 else t.Vec(t.Transpose(values))
    if not ctx.unify(values.shape[0], found.shape[0]):
        raise t.Unsupported(f"which eigenvalues {to_source(right)} stands for is not clear")
    return t.same_spectrum(ctx.current(found.arg), ctx.current(values))
