"""Sums and products over an index: their limits, their conditions, and how far they reach."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from derivations.latex.context import Context
from derivations.latex.errors import LatexError
from derivations.latex.evidence import factors_of, is_differential, items_of, limit_indices
from derivations.latex.lettering import base_of, is_mark
from derivations.latex.names import letter_name, mentions, span_of
from derivations.latex.operators import big_operator
from derivations.latex.propositions import index_range, read_condition
from derivations.latex.shapes import same_shape, times
from derivations.latex.source import to_source
from derivations.latex.symbols import read_index
from derivations.latex.syntax import (
    Bracket,
    Chain,
    Letter,
    Product,
    Script,
    Signed,
    Span,
    Syntax,
    Terms,
    Word,
    parts,
    walk,
)  # fmt: skip
from derivations.terms import (
    ONE,
    And,
    Cases,
    Div,
    Mul,
    Part,
    Pow,
    Sum,
    Term,
    Unsupported,
    Var,
    add,
    size_term,
    sub,
    zeros,
)  # fmt: skip
from derivations.terms import Product as RangeProduct
from derivations.terms import walk as walk_terms

_COUNTS = "n", "N", "m"


@dataclass(frozen=True, slots=True)
class _Range:
    """One index of a summation sign. An upper limit that is not written is found later."""

    index: Letter | Script
    lower: Syntax | None = None
    upper: Syntax | None = None
    strict: tuple[bool, bool] = (False, False)
    members: Syntax | None = None  # the set that it runs through


def read_sum(ctx: Context, run: Product, at: int) -> tuple[Term, int] | None:
    sign = run.factors[at]
    kind = big_operator(sign)
    if not kind:
        return None
    if at + 1 == len(run.factors):
        raise LatexError(f"{kind} lacks its terms", sign.span)
    script = sign if isinstance(sign, Script) else Script(sign.span, sign)
    ranges, conditions = _ranges(ctx, script, span_of(run, at + 1))
    end = _reach(ctx, run, at, kind, [each.index for each in ranges])
    return _nested(ctx, kind, ranges, conditions, span_of(run, at + 1, end)), end


def _reach(ctx: Context, run: Product, at: int, kind: str, indices: list[Letter]) -> int:
    """The rest of the product, up to a sign of the same kind that has no use for the index."""
    factors = run.factors
    ends = [k for k in range(at + 2, len(factors)) if big_operator(factors[k])]
    if kind == r"\prod":
        ends += [
            k + 1 for k in range(at + 2, len(factors) - 1) if is_mark(factors[k], r"\cdot", "/")
        ]
    for end in sorted(ends):
        if any(big_operator(factor) for factor in factors[at + 1 : end]):
            break
        if not any(_uses(span_of(run, end), index) for index in indices):
            if big_operator(factors[end]) or not ctx.choose(("a product reaches on", factors[at])):
                cut = is_mark(factors[end - 1], r"\cdot", r"\times", "/", "*")
                dangling = isinstance(base_of(factors[end - 1]), Word)
                if not dangling and any(_uses(span_of(run, at + 1, end), i) for i in indices):
                    return end - cut
    return len(factors)


def _uses(node: Syntax, index: Letter) -> bool:
    """Whether an index is free in a node."""
    if isinstance(node, Product):
        for factor in node.factors:
            if big_operator(factor) and isinstance(factor, Script):
                if index in limit_indices(factor.sub)[:1]:
                    return False
            if _uses(factor, index):
                return True
        return False
    return node == index or any(_uses(part, index) for part in parts(node))


def _ranges(ctx: Context, sign: Script, body: Syntax) -> tuple[list[_Range], list[Chain]]:
    """The indices of a summation sign, and the conditions on them."""
    if sign.sub is None:
        return [_Range(_implicit_index(ctx, body, sign.span), upper=sign.sup)], []
    ranges: list[_Range] = []
    conditions: list[Chain] = []
    waiting: list[Letter] = []  # the i of `i, j = 1`
    for item in items_of(sign.sub):
        if not isinstance(item, Chain):
            letters = factors_of(item)
            if isinstance(item, Script) and ctx.mention(item) and ctx.open:
                ranges.append(_Range(item))
            elif not all(isinstance(letter, Letter) for letter in letters):
                raise LatexError("the range of this sum is not understood", item.span)
            waiting += [letter for letter in letters if isinstance(letter, Letter)]
            continue
        match item:
            case Chain(sides=(Script(sub=Letter() as i), members)) if item.signs[0].kind == "in":
                item = replace(item, sides=(i, members))
            case Chain(sides=(Script(primes=1) as value, members)) if item.signs[0].kind == "in":
                ranges.append(_Range(value, members=members))
                continue
        taken = [*(each.index for each in ranges), *waiting]
        first = item.sides[0]
        if isinstance(first, Letter) and first not in taken and item.signs[0].kind in ("=", "in"):
            if len(item.sides) > 2 or not ranges or item.signs[0].kind == "in":
                found = _from_equation(first, item, sign.sup)
                ranges += [replace(found, index=index) for index in (*waiting, first)]
                conditions += item.links[1:] and [
                    replace(item, sides=(first, item.sides[2]), signs=item.signs[1:])
                ]
                waiting = []
                continue
        if len(item.sides) > 2 and not isinstance(first, Letter) and not taken:
            ranges += _from_inequalities(item)
            continue
        free = [i for i in limit_indices(item) if i not in taken and _is_new(ctx, i, item, taken)]
        waiting += free
        conditions.append(item)
    ranges += [_Range(index, upper=sign.sup) for index in waiting]
    if not ranges:
        raise LatexError("the index of this sum is not clear", sign.sub.span)
    return ranges, conditions


def _from_equation(index: Letter, item: Chain, upper: Syntax | None) -> _Range:
    if item.signs[0].kind == "=":
        return _Range(index, item.sides[1], upper)
    limits = index_range(item.sides[1])
    return _Range(index, *limits) if limits else _Range(index, members=item.sides[1])


def _from_inequalities(chain: Chain) -> list[_Range]:
    """1 ≤ i < j ≤ n."""
    kinds = [sign.kind for sign in chain.signs]
    indices = [side for side in chain.sides[1:-1] if isinstance(side, Letter)]
    if len(indices) + 2 != len(chain.sides) or not set(kinds) <= {"<", "<="}:
        raise LatexError("the range of this sum is not understood", chain.span)
    return [
        _Range(index, chain.sides[at], chain.sides[-1], (kinds[at] == "<", kinds[-1] == "<"))
        for at, index in enumerate(indices)
    ]


def _is_new(ctx: Context, index: Letter, condition: Chain, taken: list[Letter]) -> bool:
    """Whether a sum over `j ≠ i` binds a letter. One that is in use outside the sum is not."""
    if index.text in ctx.frame.indices or index.text not in ctx.scope.evidence.indices:
        return False
    others = [i for i in limit_indices(condition) if i.text not in ctx.frame.indices]
    if taken or len(others) == 1:
        return not taken
    outside = any(_free_outside(node, index) for node in ctx.statement) or _has_range(ctx, index)
    if outside and all(_has_range(ctx, other) for other in others):
        return index == others[0]
    return not outside


def _free_outside(node: Syntax, index: Letter) -> bool:
    """Whether a letter occurs outside every sum that mentions it in its limit."""
    if isinstance(node, Product):
        for factor in node.factors:
            if big_operator(factor) and isinstance(factor, Script):
                if index in limit_indices(factor.sub):
                    return False
            if _free_outside(factor, index):
                return True
        return False
    return node == index or any(_free_outside(part, index) for part in parts(node))


def _has_range(ctx: Context, index: Letter) -> bool:
    return not ctx.open and _stated_range(ctx, index) is not None


def _stated_range(ctx: Context, index: Letter) -> Syntax | None:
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
        free = [i for i in free if not any(_outside_sums(node, i) for node in ctx.statement)]
    if len(free) != 1 and (ctx.open or indices):
        raise LatexError("the index of this sum is not clear", span)
    return free[0] if free else Letter(span, "i")


def _outside_sums(node: Syntax, index: Letter) -> bool:
    if isinstance(node, Product) and any(map(big_operator, node.factors)):
        first = next(at for at, factor in enumerate(node.factors) if big_operator(factor))
        return any(_outside_sums(factor, index) for factor in node.factors[:first])
    return node == index or any(_outside_sums(part, index) for part in parts(node))


def _nested(
    ctx: Context, kind: str, ranges: Sequence[_Range], conditions: list[Chain], body: Syntax
) -> Term:
    if not ranges:
        term = ctx.read(body)
        if not conditions:
            return term
        holds = tuple(read_condition(ctx, condition) for condition in conditions)
        neutral = zeros(term.shape) if kind == r"\sum" else ONE
        return Cases(((term, And(holds) if len(holds) > 1 else holds[0]),), neutral)
    first, *others = ranges
    if isinstance(first.members, Bracket) and not isinstance(first.members.body, Chain):
        terms = []
        for member in items_of(first.members.body):
            with ctx.binding(first.index, ctx.read(member)):
                terms.append(_nested(ctx, kind, others, conditions, body))
        return add(*same_shape(ctx, terms)) if kind == r"\sum" else times(ctx, terms)
    index = Var(_name(ctx, first.index))
    value: Term = index
    lower = ONE if first.lower is None else ctx.read(first.lower)
    upper = None if first.upper is None else read_index(ctx, first.upper)
    lower = add(lower, ONE) if first.strict[0] else lower
    upper = sub(upper, ONE) if upper and first.strict[1] else upper
    weight = None
    if first.members is not None or (first.lower is None and _is_element(first.index, body)):
        if _is_element(first.index, body):
            index = Var(f"i_{{{index.name}}}")
            value = Var(_name(ctx, first.index), ctx.read(first.index).shape, (index,))
        weight, count = _set(ctx, first.members or first.index, index)
        upper = upper or count
    with ctx.binding(first.index, value, upper and (lower, upper)):
        term = _nested(ctx, kind, others, conditions, body)
    if weight is not None:
        term = Mul((weight, term)) if kind == r"\sum" else Pow(term, weight)
    bare = upper is None and first.lower is None
    upper = upper or _shared_limit(ctx, first.index, index, term)
    build = Sum if kind == r"\sum" else RangeProduct
    return build(index, lower, upper, term, bare=bare)


def _is_element(letter: Letter | Script, body: Syntax) -> bool:
    """Whether a sum runs through values, as in Σ_x p(x), and not through positions."""
    if isinstance(letter, Script):
        return True
    if letter.text in "ijklmnt" and not letter.font:
        return False
    scripts = (node for node in walk(body) if isinstance(node, Script) and node.sub)
    return not any(letter in walk(script.sub) for script in scripts if script.sub)


def _name(ctx: Context, index: Letter | Script) -> str:
    return letter_name(index, ctx.scope) if isinstance(index, Letter) else to_source(index)


def _set(ctx: Context, members: Syntax, index: Var) -> tuple[Term | None, Term]:
    """A set that is only named, as a weight on each of so many candidates.

    The members of a fixed set are simply numbered. Those of Q_i have the unknown weights Q_{ij},
    and what holds for all weights holds for 0 and 1.
    """
    use = ctx.mention(members)
    if use is None or use.letter.font == "bb" or not (ctx.open or isinstance(members, Letter)):
        raise Unsupported("a sum over this set is not understood")
    if isinstance(members, Script) and members.primes:
        return _set(ctx, members.base, index)
    name = f"|{use.name}|" if use.indices else f"|{to_source(members)}|"
    ctx.opaque.add(name)
    indices = tuple(read_index(ctx, place) for place in use.indices)
    return (Var(rf"\chi_{{{use.name}}}", indices=(*indices, index)) if indices else None), Var(name)


def cardinality(ctx: Context, body: Syntax) -> Term | None:
    """|S|, where S is a calligraphic letter or a set that the statement sums over."""
    base = base_of(body)
    if not isinstance(base, Letter) or base.font == "bold":
        return None
    limits = (n.sub for top in ctx.statement for n in walk(top) if isinstance(n, Script))
    summed = any(isinstance(limit, Chain) and limit.sides[-1] == body for limit in limits)
    is_set = base.font == "cal" or (summed and base.text.isupper())
    if not is_set:
        return None
    weight, count = _set(ctx, body, index := Var("i_{0}"))
    return count if weight is None else Sum(index, ONE, count, weight)


def _shared_limit(ctx: Context, letter: Letter, index: Var, body: Term) -> Term:
    """The upper limit of a bare sum: that of its entries, of its like, or the usual count."""
    for node in walk_terms(body):
        if isinstance(node, Part) and index in (node.row, node.column):
            return size_term(node.arg.shape[node.row != index])
    written = [
        (limit_indices(node.sub)[:1], node.sup)
        for top in ctx.statement
        for node in walk(top)
        if isinstance(node, Script) and big_operator(node) and isinstance(node.sup, Letter)
    ]
    same = [upper for indices, upper in written if indices == [letter]]
    stated = _stated_range(ctx, letter)
    seen = ctx.scope.evidence.ranges.get(letter.text)
    if upper := next(iter(same), None) or stated or (seen and seen[1]):
        return read_index(ctx, upper)
    uppers = {upper for _, upper in written} or {u for _, u in ctx.scope.evidence.ranges.values()}
    ranged = [_stated_range(ctx, Letter(letter.span, other)) for other in "ijk"]
    uppers = uppers or {upper for upper in ranged if isinstance(upper, Letter)}
    if len(uppers) == 1:
        return read_index(ctx, uppers.pop())
    evidence = ctx.scope.evidence
    counts = [name for name in _COUNTS if name in evidence.numbers]
    counts += [name for name in _COUNTS[:2] if (name, ()) in evidence.fonts]
    return Var(
        next(
            (name for name in counts if name not in ctx.frame.indices and name != index.name),
            "n" if index.name != "n" else "N",
        )
    )


def mean_of(ctx: Context, body: Syntax) -> Term:
    """A bar over a formula is its mean: that of xy is (1/n) Σ x_i y_i."""
    index = Letter(body.span, "i")

    def sampled(node: Syntax) -> Syntax:
        match node:
            case Letter():
                return Script(node.span, node, index)
            case Script(base=Letter(), sub=None):
                return replace(node, sub=index)
            case Product():
                return replace(node, factors=tuple(map(sampled, node.factors)))
        raise LatexError("a bar over this is not understood", node.span)

    total = _nested(ctx, r"\sum", [_Range(index)], [], sampled(body))
    assert isinstance(total, Sum)
    return Div(total, total.upper)


def with_reach(ctx: Context, terms: Sequence[Syntax]) -> Sequence[Syntax]:
    """Terms in which an operator has taken in the later terms that belong to it.

    An integral reaches to its differential. In a document a sum or a limit reaches over the terms
    that use its index; in a closed world a sum ends at the next sign.
    """
    for at, term in enumerate(terms[:-1]):
        body = term.body if isinstance(term, Signed) else term
        factors = body.factors if isinstance(body, Product) else ()
        for place, factor in enumerate(factors[:-1]):
            if count := _taken(ctx, factor, factors[place + 1 :], terms[at + 1 :]):
                assert isinstance(body, Product)
                inner = Terms(term.span, (span_of(body, place + 1), *terms[at + 1 :][:count]))
                whole = Product(term.span, (*factors[: place + 1], Bracket(term.span, "", inner)))
                signed = replace(term, body=whole) if isinstance(term, Signed) else whole
                return [*terms[:at], signed, *with_reach(ctx, terms[at + 1 + count :])]
    return terms


def _taken(ctx: Context, sign: Syntax, rest: Sequence[Syntax], later: Sequence[Syntax]) -> int:
    base = base_of(sign)
    if is_mark(base, r"\int"):
        if any(map(is_differential, rest)):
            return 0
        bodies = [factors_of(t.body if isinstance(t, Signed) else t) for t in later]
        return next((k + 1 for k, body in enumerate(bodies) if any(map(is_differential, body))), 0)
    limit = isinstance(base, Word) and base.text == "lim"
    if not (isinstance(sign, Script) and (limit or (ctx.open and big_operator(sign) == r"\sum"))):
        return 0
    indices = limit_indices(sign.sub)[:1]
    using = [k + 1 for k, term in enumerate(later) if any(_uses(term, i) for i in indices)]
    if using:
        return 0 if not limit and ctx.choose(("a sum ends at the sign", sign)) else using[-1]
    open_ended = not isinstance(base_of(rest[-1]), Bracket) and len(later) == 1
    plain = not any(big_operator(node) for node in walk(later[0]))
    return int(not limit and open_ended and plain and ctx.choose(("a sum reaches on", sign)))
