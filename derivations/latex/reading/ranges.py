"""What stands under and over a summation sign, and what is meant where nothing does."""

from collections.abc import Sequence
from dataclasses import replace

from derivations.latex.errors import LatexError
from derivations.latex.parsing.lettering import share_bounds
from derivations.latex.patterns import factors_of, items_of, limit_indices, plain_word
from derivations.latex.reading.context import Context
from derivations.latex.reading.propositions import index_range
from derivations.latex.reading.shapes import read_index
from derivations.latex.symbols.operators import is_free_in
from derivations.latex.symbols.priors import Usually
from derivations.latex.symbols.uses import mentions
from derivations.latex.syntax import Bracket, Chain, Letter, Script, Span, Syntax, relate
from derivations.terms import Part, Term, Unsupported, Var, size_term
from derivations.terms import walk as walk_terms
from derivations.terms.records import record


@record
class Range:
    """One index of a summation sign. An upper limit that is not written is found later."""

    index: Letter | Script
    lower: Syntax | None = None
    upper: Syntax | None = None
    strict: tuple[bool, bool] = (False, False)
    members: Syntax | None = None  # the set that it runs through
    others: tuple[Letter, ...] = ()  # the y of (x, y) ∈ D


def read_ranges(ctx: Context, sign: Script, body: Syntax) -> tuple[list[Range], list[Chain]]:
    """The indices of a summation sign, and the conditions on them."""
    if sign.sub is None:
        return [Range(_implicit_index(ctx, body, sign.span), upper=sign.sup)], []
    ranges: list[Range] = []
    conditions: list[Chain] = []
    waiting: list[Letter] = []  # the i of `i, j = 1`
    for item in share_bounds(items_of(sign.sub)):
        if not isinstance(item, Chain):
            letters = factors_of(item)
            if isinstance(item, Script) and ctx.mention(item):
                ranges.append(Range(item))
            elif not all(isinstance(letter, Letter) for letter in letters) or _is_word(letters):
                raise LatexError("the range of this sum is not understood", item.span)
            waiting += [letter for letter in letters if isinstance(letter, Letter)]
            continue
        if not ranges and (found := _of_members(ctx, item, sign)):
            ranges.append(found)
            continue
        taken = [*(index for each in ranges for index in (each.index, *each.others)), *waiting]
        first = item.sides[0]
        starts = item.signs[0].kind == "in" or (item.signs[0].kind == "=" and not ranges)
        if isinstance(first, Letter) and first not in taken and starts:
            found = _from_equation(first, item, sign.sup)
            ranges += [*(replace(found, index=index) for index in waiting), found]
            conditions += [
                relate(first, *pair) for pair in zip(item.signs[1:], item.sides[2:], strict=True)
            ]
            waiting = []
        elif len(item.sides) > 2 and not isinstance(first, Letter):
            ranges += _from_inequalities(item)
        else:
            new = [i for i in limit_indices(item) if _is_new(ctx, i, item, taken)]
            used = [i for i in new if is_free_in(i, body)] if item.signs[0].kind == "!=" else []
            waiting += used or new
            conditions.append(item)
    ranges += [Range(index, upper=sign.sup) for index in waiting]
    if not ranges and not sign.sup:  # y_i = k runs over i.
        uses = (use for each in conditions for use in mentions(each.sides[0], ctx.scope))
        free = {i for use in uses for i in use.indices if i not in ctx.frame.bound}
        ranges += [Range(i) for i in free if isinstance(i, Letter) and len(free) == 1]
    if not ranges:
        raise LatexError("the index of this sum is not clear", sign.sub.span)
    return ranges, conditions


def _of_members(ctx: Context, item: Chain, sign: Script) -> Range | None:
    """The range of `x_i ∈ C`, `(x, y) ∈ D`, `x′ ∈ X`, `x_3 ∈ {0, 1}` or `k_1 = 0`."""
    (first, space, *more), kind = item.sides, item.signs[0].kind
    if isinstance(first, Letter) or more:
        return None
    is_symbol = isinstance(first, Script) and ctx.mention(first) is not None
    if kind == "=" and is_symbol and sign.sup is not None:
        assert isinstance(first, Script)
        return Range(first, space, sign.sup)
    if kind != "in":
        return None
    if isinstance(first, Script) and is_symbol and (first.primes or isinstance(space, Bracket)):
        limits = index_range(space)
        return Range(first, *limits) if limits else Range(first, members=space)
    indices = limit_indices(item)
    is_whole = len(indices) == 1 or len(indices) == len(items_of(getattr(first, "body", first)))
    if not indices or not is_whole or isinstance(space, Bracket):
        return None
    if isinstance(first, Script) and len(_member_letters(ctx, space)) > 1:
        raise Unsupported("two letters run through one set, and how they pair up is not stated")
    return Range(indices[0], members=space, others=tuple(indices[1:]))


def _member_letters(ctx: Context, space: Syntax) -> set[Syntax]:
    """The x and the y of the statement's `x_i ∈ C` and `y_j ∈ C`."""
    limits = (item for sign in ctx.signs if sign.sub for item in items_of(sign.sub))
    members = (x.sides[0] for x in limits if isinstance(x, Chain) and x.sides[1] == space)
    return {member.base for member in members if isinstance(member, Script)}


def _is_word(letters: Sequence[Syntax]) -> bool:
    """Whether they name the range, as in a product over "right", and are no indices."""
    word = plain_word(letters)
    return len(word) > 2 and not all(letter in Usually.WHOLE_NUMBER for letter in word)


def _from_equation(index: Letter, item: Chain, upper: Syntax | None) -> Range:
    if item.signs[0].kind == "=":
        return Range(index, item.sides[1], upper)
    limits = index_range(item.sides[1])
    return Range(index, *limits) if limits else Range(index, members=item.sides[1])


def _from_inequalities(chain: Chain) -> list[Range]:
    """1 ≤ i < j ≤ n."""
    kinds = [sign.kind for sign in chain.signs]
    indices = [side for side in chain.sides[1:-1] if isinstance(side, Letter)]
    if len(indices) + 2 != len(chain.sides) or not set(kinds) <= {"<", "<="}:
        raise LatexError("the range of this sum is not understood", chain.span)
    return [
        Range(index, chain.sides[at], chain.sides[-1], (kinds[at] == "<", kinds[-1] == "<"))
        for at, index in enumerate(indices)
    ]


def _is_new(ctx: Context, index: Letter, condition: Chain, taken: list[Letter | Script]) -> bool:
    """Whether a sum over `j ≠ i` binds a letter. One that is in use outside the sum is not."""
    if index.text in ctx.frame.indices or index.text not in ctx.scope.usage.indices:
        return False
    others = [i for i in limit_indices(condition) if i.text not in ctx.frame.indices]
    if taken or len(others) == 1:
        return not taken
    outside = any(is_free_in(index, node) for node in ctx.statement) or _has_range(ctx, index)
    if outside and all(_has_range(ctx, other) for other in others):
        return index == others[0]
    return not outside


def _has_range(ctx: Context, index: Letter) -> bool:
    return _stated_range(ctx, index) is not None


def _stated_range(ctx: Context, index: Syntax) -> Syntax | None:
    """The upper limit that a fact gives an index."""
    for fact in reversed(ctx.scope.facts):
        (left, right), kind = fact.chain.sides[:2], fact.chain.signs[0].kind
        if left == index and kind == "<=":
            return right
        if left == index and kind == "in" and (limits := index_range(right)):
            return limits[1]
    return None


def _implicit_index(ctx: Context, body: Syntax, span: Span) -> Letter:
    indices = [i for use in mentions(body, ctx.scope) for i in use.indices if isinstance(i, Letter)]
    free = [index for index in dict.fromkeys(indices) if index.text not in ctx.frame.indices]
    free = free or list(dict.fromkeys(indices))
    if len(free) > 1:
        free = [i for i in free if not any(is_free_in(i, node) for node in ctx.statement)]
    if len(free) != 1 and indices:
        raise LatexError("the index of this sum is not clear", span)
    return free[0] if free else Letter(span, "i")


def _of_place(ctx: Context, index: Var, body: Term) -> Syntax | None:
    """The limit of another index that stands in the same place: the k of a_{nk}, for a_{nj}."""
    members = [node for node in walk_terms(body) if isinstance(node, Var) and index in node.indices]
    namings = ctx.scope.definitions.values() if members else ()
    texts = (*ctx.statement, *(side for naming in namings for side in (naming.left, naming.body)))
    for member in members:
        for use in (use for text in texts for use in mentions(text, ctx.scope)):
            if use.name == member.name and len(use.indices) == len(member.indices):
                other = use.indices[member.indices.index(index)]
                if isinstance(other, Letter) and (seen := ctx.scope.usage.ranges.get(other.text)):
                    return seen[1]
    return None


def shared_limit(ctx: Context, letter: Letter | Script, index: Var, body: Term) -> Term:
    """The upper limit of a bare sum: that of its entries, of its like, or the usual count."""
    for node in walk_terms(body):
        if isinstance(node, Part) and index in (node.row, node.column):
            return size_term(node.arg.shape[node.row != index])
    written = [
        (limit_indices(node.sub)[:1], node.sup)
        for node in ctx.signs
        if isinstance(node.sup, Letter)
    ]
    same = [upper for indices, upper in written if indices == [letter]]
    stated = _stated_range(ctx, letter)
    seen = ctx.scope.usage.ranges.get(index.name)
    if (
        upper := next(iter(same), None)
        or stated
        or (seen and seen[1])
        or _of_place(ctx, index, body)
    ):
        return read_index(ctx, upper)
    usage = ctx.scope.usage
    limits = [upper.text for _, upper in written]
    counts = [
        name for among in (limits, usage.numbers) for name in Usually.COUNT.letters if name in among
    ]
    counts += [name for name in Usually.COUNT.letters[:2] if (name, ()) in usage.fonts]
    ranged = (_stated_range(ctx, Letter(letter.span, other)) for other in Usually.INDEX.letters)
    counts += [upper.text for upper in ranged if isinstance(upper, Letter)]
    taken = {index.name, *ctx.frame.indices}
    return Var(next((name for name in (*counts, *Usually.COUNT.letters) if name not in taken), "M"))
