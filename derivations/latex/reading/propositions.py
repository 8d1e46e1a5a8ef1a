"""Relations as propositions: in a claim, in a fact, under a sum, or beside a case."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise, takewhile

from derivations.latex.errors import LatexError
from derivations.latex.parsing.lettering import base_of, is_mark
from derivations.latex.parsing.source import to_source
from derivations.latex.patterns import factors_of, items_of
from derivations.latex.reading.context import Context
from derivations.latex.reading.indefinite import read_antiderivatives
from derivations.latex.reading.probability.relations import read_chance_link
from derivations.latex.reading.shapes import expect_matrix, same_shape, square, times
from derivations.latex.reading.spectra import read_spectra
from derivations.latex.reading.taylor import read_expansion
from derivations.latex.symbols.given import split_space
from derivations.latex.symbols.words import span_of
from derivations.latex.syntax import (
    Bracket,
    Chain,
    Empty,
    Grid,
    Letter,
    Listing,
    Mark,
    Number,
    Product,
    Script,
    Signed,
    Syntax,
    Text,
    Word,
)
from derivations.latex.syntax import walk as walk_syntax
from derivations.terms import (
    INFINITY,
    ONE,
    ZERO,
    And,
    Call,
    Cases,
    Diag,
    Filled,
    ForAll,
    Identity,
    Is,
    Member,
    Mul,
    Natural,
    Neg,
    Num,
    Part,
    Prop,
    Property,
    Relation,
    Shape,
    Sign,
    Term,
    Transpose,
    Unsupported,
    Var,
    call,
    equation,
    fresh,
    size_term,
    sub,
    zeros,
)

_COMPARISONS: dict[str, Sign] = {
    "=": "=",
    "!=": "!=",
    "<": "<",
    "<=": "<=",
    ">": ">",
    ">=": ">=",
    "approx": "~=",
}
_DEFINITE: dict[str, Property] = {
    "succ": "positive definite", "prec": "positive definite",
    "succeq": "positive semidefinite", "preceq": "positive semidefinite",
}  # fmt: skip
_SIGN_NAMES = {
    "gets": "an assignment", "to": "an arrow", "perp": "orthogonality", "subset": "an inclusion",
}  # fmt: skip
# The scripts of a set of numbers, and how they bound its members.
_BOUNDS: dict[str, Sign] = {"+": ">", "++": ">", " > 0": ">", r" \ge 0": ">=", "0": ">=", "*": "!="}


def all_of(parts: list[Prop]) -> Prop:
    return parts[0] if len(parts) == 1 else And(tuple(parts))


def read_condition(ctx: Context, node: Syntax) -> Prop:
    """All the relations of a chain, or of a list of chains."""
    chains = items_of(node)
    if not all(isinstance(chain, Chain) and chain.signs for chain in chains):
        raise LatexError("a relation is expected here", node.span)
    links = [link for chain in chains if isinstance(chain, Chain) for link in chain.links]
    return all_of([read_link(ctx, link) for link in links])


def read_link(ctx: Context, link: Chain) -> Prop:
    (left, right), sign = link.sides, link.signs[0]
    if sign.kind in _COMPARISONS:
        if sign.kind == "=" and (
            found := _full_rank(ctx, left, right) or read_spectra(ctx, left, right)
        ):
            return found
        sides = ctx.read(left), ctx.read(right)
        return _inexactly(ctx, link, sides) or compare(ctx, _COMPARISONS[sign.kind], *sides)
    if sign.kind == "is" and (entries := _independent_entries(ctx, left, right)):
        return entries
    if (chance := read_chance_link(ctx, link)) is not None:
        return chance
    if sign.kind == "perp" and not ctx.scope.random:
        first, second = ctx.read(left), ctx.read(right)
        if first.shape[1] == 1 and not (first.is_scalar or second.is_scalar):
            return equation(times(ctx, [Transpose(first), second]), ZERO)
    if sign.kind in _DEFINITE:
        larger, smaller = (left, right) if sign.kind.startswith("succ") else (right, left)
        matrix, bound = ctx.read(larger), ctx.read(smaller)
        expect_matrix(ctx, matrix, capitals_only=True)
        if matrix.shape.count(1) == 1:  # Between vectors it compares entry by entry.
            return compare(ctx, ">=" if sign.kind.endswith("eq") else ">", matrix, bound)
        matrix, bound = same_shape(ctx, [square(ctx, matrix), bound])
        nothing = isinstance(bound, Filled) and bound.value == 0
        return Is(matrix if nothing or bound == ZERO else sub(matrix, bound), _DEFINITE[sign.kind])
    if sign.kind == "in":
        if sign.note == "and":  # That x is 2 or 3 does not make both of them roots.
            ctx.neglected.append("its values are only candidates, of which one is right")
        return _membership(ctx, ctx.read(left), right)
    if sign.kind == "is" and isinstance(right, Text):
        return _quality(ctx, ctx.read(left), right.text)
    raise Unsupported(f"{_SIGN_NAMES.get(sign.kind, 'this relation')} is not checked")


def _inexactly(ctx: Context, link: Chain, sides: tuple[Term, Term]) -> Prop | None:
    """Sides that agree up to higher orders or up to a constant. No fact is read that way."""
    kind = link.signs[0].kind
    is_series = kind == "approx" and ctx.scope.expands
    claimed = (each for top in ctx.statement if isinstance(top, Chain) for each in top.links)
    if not (is_series or kind == "=") or link not in claimed:
        return None
    if is_series:
        return read_expansion(ctx, *sides)
    return read_antiderivatives(ctx, link.sides, sides)


def _independent_entries(ctx: Context, subjects: Syntax, words: Syntax) -> Prop | None:
    """x_1, …, x_n or the x_i are independent, where x is a vector."""
    first, *others = items_of(subjects)
    is_all = not others or any(is_mark(other, r"\dots") for other in others)
    if getattr(words, "text", "") != "independent" or not is_all or not isinstance(first, Script):
        return None
    entry = ctx.read(first)
    return Is(entry.arg, "independent") if isinstance(entry, Part) else None


def compare(ctx: Context, sign: Sign, left: Term, right: Term) -> Prop:
    if sign not in ("=", "!=", "~=") and left.is_scalar != right.is_scalar:
        left, right = (
            _bound(term, left.shape if right.is_scalar else right.shape) for term in (left, right)
        )
    first, second = same_shape(ctx, [left, right])
    return Relation(sign, first, second)


def _bound(term: Term, shape: Shape) -> Term:
    """A number that bounds a vector bounds each of its entries."""
    return Mul((term, Filled(1, shape))) if isinstance(term, Num) and term != ZERO else term


def _full_rank(ctx: Context, left: Syntax, right: Syntax) -> Prop | None:
    """rank(X) = d, where d is one of the sizes of X."""
    match factors_of(left):
        case (Word(text="rank"), argument):
            matrix = ctx.read(argument)
            expect_matrix(ctx, matrix)
            rank = ctx.read(right)
            for size, words in zip(
                matrix.shape, ("full row rank", "full column rank"), strict=True
            ):
                if size_term(size) == rank:
                    return _quality(ctx, matrix, words)
    return None


def _orthonormal(matrix: Term) -> Prop:
    return equation(Mul((Transpose(matrix), matrix)), Identity(matrix.shape[1]))


# Words: whether they make a matrix square, and what they say of it.
QUALITIES: dict[str, tuple[bool, Callable[[Term], Prop]]] = {
    "symmetric": (True, lambda a: equation(a, Transpose(a))),
    "skew-symmetric": (True, lambda a: equation(a, Neg(Transpose(a)))),
    "idempotent": (True, lambda a: equation(Mul((a, a)), a)),
    "orthogonal": (True, _orthonormal),
    "orthonormal": (False, _orthonormal),
    "invertible": (True, lambda a: Is(a, "invertible")),
    "nonsingular": (True, lambda a: Is(a, "invertible")),
    "diagonal": (True, lambda a: Is(a, "diagonal")),
    "positive definite": (True, lambda a: Is(a, "positive definite")),
    "positive semidefinite": (True, lambda a: Is(a, "positive semidefinite")),
    "rectangular diagonal": (False, lambda a: Is(a, "diagonal")),
    "upper triangular": (False, lambda a: Is(a, "upper triangular")),
    "lower triangular": (False, lambda a: Is(a, "lower triangular")),
    "a positive diagonal": (True, lambda a: Relation(">", Diag(a), zeros((a.shape[0], 1)))),
    "nonnegative": (False, lambda a: Relation(">=", a, zeros(a.shape))),
    "full column rank": (False, lambda a: Is(Mul((Transpose(a), a)), "invertible")),
    "full row rank": (False, lambda a: Is(Mul((a, Transpose(a))), "invertible")),
}


def _quality(ctx: Context, matrix: Term, words: str) -> Prop:
    if words == "any real number":
        return Is(matrix, "any real number")
    if words not in QUALITIES:
        raise Unsupported(f"being {words} is not understood")
    is_square, build = QUALITIES[words]
    if words != "nonnegative":
        expect_matrix(ctx, matrix, capitals_only=True)
    return build(square(ctx, matrix) if is_square else matrix)


def index_range(space: Syntax) -> tuple[Syntax, Syntax] | None:
    r"""The ends of `\{1, \dots, n\}`, `\{0, 1, 2, \dots\}` or `[n]`."""
    match space:
        case Bracket(kind="[", body=Letter() | Number() as last):
            return Number(space.span, "1"), last
        case Bracket(kind="{" | "[", body=Listing(items=items)):
            written = list(takewhile(lambda item: not is_mark(item, r"\dots"), items))
            numbers = [float(item.digits) for item in written if isinstance(item, Number)]
            if 0 < len(written) < len(items) and all(b - a == 1 for a, b in pairwise(numbers)):
                endless = is_mark(items[-1], r"\dots")
                return items[0], Mark(space.span, r"\infty") if endless else items[-1]
    return None


def _membership(ctx: Context, term: Term, space: Syntax) -> Prop:
    entries, sizes = split_space(space)
    base = base_of(entries)
    if sizes is None:
        raise Unsupported("membership of this set is not understood")
    if isinstance(base, Letter) and base.text == "S":
        scripts = to_source(entries).count("+")
        return _quality(
            ctx, term, ("symmetric", "positive semidefinite", "positive definite")[min(scripts, 2)]
        )
    indices: list[Var] = []
    for size in term.shape:
        indices += [fresh(Var("i"), term, *indices)] if size != 1 else []
    places = iter(indices)
    entry = term
    if indices:
        entry = Part(term, *(ONE if size == 1 else next(places) for size in term.shape))
    found = all_of(_conditions(ctx, entry, entries))
    for index in indices:
        found = ForAll(index, found)
    return found


def _conditions(ctx: Context, term: Term, space: Syntax) -> list[Prop]:
    if limits := index_range(space):
        return [Is(term, "integer"), *_between(ctx.read(limits[0]), term, ctx.read(limits[1]), "[")]
    match space:
        case Bracket(kind="{", body=body) if not any(isinstance(i, Chain) for i in items_of(body)):
            values = [value for item in items_of(body) for value in _with_signs(ctx, item)]
            return [Member(term, tuple(values))]
        case Bracket(kind="(" | "[" | "(]" | "[)", body=Listing(items=(first, last))):
            return _between(ctx.read(first), term, ctx.read(last), space.kind)
    base = base_of(space)
    if not isinstance(base, Letter) or base.text not in "RNZ":
        raise Unsupported("membership of this set is not understood")
    scripts = (
        [to_source(s) for s in (space.sub, space.sup) if s] if isinstance(space, Script) else []
    )
    if not set(scripts) <= set(_BOUNDS):
        raise Unsupported("membership of this set is not understood")
    signs = [_BOUNDS[script] for script in scripts]
    if base.text == "N" and not signs and isinstance(term, Var) and not term.indices:
        return [Is(term, "integer"), Natural(term)]
    if ">=" in signs or (base.text == "N" and not signs):
        signs = [">="]
    whole: list[Prop] = [Is(term, "integer")] if base.text != "R" else []
    return [*whole, *(Relation(sign, term, ZERO) for sign in signs)]


def _with_signs(ctx: Context, node: Syntax) -> list[Term]:
    if isinstance(node, Signed) and node.sign == r"\pm":
        return [ctx.read(node.body), Neg(ctx.read(node.body))]
    return [ctx.read(node)]


def _between(first: Term, term: Term, last: Term, kind: str) -> list[Prop]:
    lower = Relation("<=" if kind[0] == "[" else "<", first, term)
    upper = Relation("<=" if kind in ("[", "(]") else "<", term, last)
    return [*[lower] * (first != Neg(INFINITY)), *[upper] * (last != INFINITY)]


def read_indicator(ctx: Context, condition: Syntax) -> Term:
    """1 where a condition holds. A strict comparison of arrays is taken entry by entry."""
    match condition:
        case Chain(sides=(member, space), signs=(mark,)) if mark.kind in ("in", "notin"):
            if (weight := _in_named_set(ctx, member, space)) is not None:
                inside = Cases(((ONE, Relation(">", weight, ZERO)),), ZERO)
                return inside if mark.kind == "in" else sub(ONE, inside)
    match holds := read_condition(ctx, condition):
        case Relation(">" | "<" as sign, left, right) if not left.is_scalar:
            larger, smaller = (left, right) if sign == ">" else (right, left)
            return call("step", larger if smaller == zeros(left.shape) else sub(larger, smaller))
        case Relation(">=" | "<=", left) if not left.is_scalar:
            raise Unsupported("of the indicators of arrays, only the strict ones are understood")
    return Cases(((ONE, holds),), ZERO)


def _in_named_set(ctx: Context, member: Syntax, space: Syntax) -> Term | None:
    """An unknown function that is positive on a set of which only the name is known."""
    use = ctx.mention(space)
    if use is None or use.power or use.letter.font == "bb":
        return None
    if use.key in ctx.scope.definitions:
        return None
    ctx.unknown.add("a set that is only named")
    places = (*use.indices, *(part for part in walk_syntax(space) if part in ctx.frame.bound))
    return Call(rf"\chi_{{{use.name}}}", tuple(map(ctx.read, (*dict.fromkeys(places), member))))


def read_cases(ctx: Context, grid: Grid) -> Term:
    """A brace of values, each beside its condition or the word "otherwise"."""
    values: list[Term] = []
    conditions: list[Prop] = []
    for row in grid.rows:
        cells: list[Syntax] = [cell for cell in row if not isinstance(cell, Empty)]
        cells = list(items_of(cells[0])) if len(cells) == 1 else cells
        if len(cells) < 2 or len(values) > len(conditions):
            raise LatexError("these cases are not understood", grid.span)
        values.append(ctx.read(cells[0]))
        if [cell for cell in cells[1:] if not _is_otherwise(cell)]:
            stated = [_without_if(cell) for cell in cells[1:] if not isinstance(cell, Text)]
            if not stated:
                raise LatexError("a condition in words is not understood", cells[1].span)
            conditions.append(all_of([read_condition(ctx, cell) for cell in stated]))
    if not conditions:
        raise LatexError("these cases are not understood", grid.span)
    values = same_shape(ctx, values)
    otherwise = values[-1] if len(values) > len(conditions) else None
    return Cases(tuple(zip(values, conditions, strict=False)), otherwise)


def _is_otherwise(cell: Syntax) -> bool:
    words = ("otherwise", "else", "elsewhere", "o.w", "其他", "其它", "否则")
    return isinstance(cell, Text) and cell.text.strip(" .,").lower() in words


def _without_if(cell: Syntax) -> Syntax:
    match cell:
        case Chain(sides=(Product(factors=(Text(text=words), *_)) as first, *rest)):
            if words.strip(" ,").lower() in ("if", "for", "when", "若", "当", "如果"):
                return replace(cell, sides=(span_of(first, 1), *rest))
    return cell
