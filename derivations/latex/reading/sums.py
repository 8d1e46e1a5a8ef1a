"""Sums and products over an index: their limits, their conditions, and how far they reach."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import fields, replace
from typing import Any

from derivations.latex.errors import LatexError
from derivations.latex.parsing.lettering import as_script, base_of
from derivations.latex.parsing.source import to_source
from derivations.latex.patterns import is_letter, items_of, limit_indices
from derivations.latex.reading.context import Context
from derivations.latex.reading.probability.values import read_over, summed_values
from derivations.latex.reading.propositions import read_condition
from derivations.latex.reading.ranges import Range, read_ranges, shared_limit
from derivations.latex.reading.reach import body_end
from derivations.latex.reading.shapes import read_index, same_shape, times
from derivations.latex.symbols.names import letter_name
from derivations.latex.symbols.operators import big_operator
from derivations.latex.symbols.priors import Usually
from derivations.latex.symbols.uses import applied
from derivations.latex.symbols.words import span_of
from derivations.latex.syntax import Bracket, Chain, Letter, Node, Product, Script, Syntax, walk
from derivations.terms import (
    ONE,
    And,
    Cases,
    Div,
    Mul,
    Pow,
    Sum,
    Term,
    Unsupported,
    Var,
    add,
    sub,
    zeros,
)
from derivations.terms import Product as RangeProduct


def read_sum(ctx: Context, run: Product, at: int) -> tuple[Term, int] | None:
    sign = run.factors[at]
    kind = big_operator(sign)
    if not kind:
        return None
    if at + 1 == len(run.factors):
        raise LatexError(f"{kind} lacks its terms", sign.span)
    run = _without_primes(ctx, run, at)
    script = as_script(run.factors[at])
    if kind == r"\sum" and (values := summed_values(ctx, script, span_of(run, at + 1))):
        items, regions = zip(*values, strict=True)
        end = body_end(ctx, run, at, items)
        region = next(filter(None, regions), "")
        return read_over(ctx, items, span_of(run, at + 1, end), "sum", region), end
    ranges, conditions = read_ranges(ctx, script, span_of(run, at + 1))
    end = body_end(ctx, run, at, [i for each in ranges for i in (each.index, *each.others)])
    return _nested(ctx, kind, ranges, conditions, span_of(run, at + 1, end)), end


def _without_primes(ctx: Context, run: Product, at: int) -> Product:
    """The factors with a letter of its own for the index k′ of the sign at a position."""
    limit = as_script(run.factors[at]).sub
    index = limit.sides[0] if isinstance(limit, Chain) else limit
    if not (isinstance(index, Script) and index.primes and not (index.sub or index.sup)):
        return run
    is_counted = isinstance(limit, Chain) and limit.signs[0].kind == "="
    if not is_counted and _is_element(index.base, span_of(run, at + 1), index):  # type: ignore[arg-type]
        return run
    nodes = (node for top in (run, *ctx.statement) for node in walk(top))
    taken = {node.text for node in nodes if isinstance(node, Letter)} | set(ctx.scope.definitions)
    text = next((text for text in "jlkmhrsuv" if text not in taken), None)
    if text is None:
        return run

    def renamed(part: Any) -> Any:
        if part == index:
            return Letter(part.span, text)
        if isinstance(part, Node):
            return replace(
                part, **{each.name: renamed(getattr(part, each.name)) for each in fields(part)}
            )
        return tuple(map(renamed, part)) if type(part) is tuple else part

    return replace(run, factors=run.factors[:at] + renamed(run.factors[at:]))


def _nested(
    ctx: Context, kind: str, ranges: Sequence[Range], conditions: list[Chain], body: Syntax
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
    values: dict[Syntax, Term] = {first.index: index}
    lower = ONE if first.lower is None else ctx.read(first.lower)
    upper = None if first.upper is None else read_index(ctx, first.upper)
    lower = add(lower, ONE) if first.strict[0] else lower
    upper = sub(upper, ONE) if upper and first.strict[1] else upper
    weight = None
    if first.members is not None or (first.lower is None and _is_element(first.index, body)):
        if first.others or _is_element(first.index, body):
            index = Var(f"i_{{{index.name}}}")
            values = _elements(ctx, first, index)
        weight, count = _set(ctx, first.members or first.index, index)
        upper = upper or count
    with ExitStack() as bindings:
        for letter, value in values.items():
            bindings.enter_context(ctx.binding(letter, value, (lower, upper) if upper else None))
        term = _nested(ctx, kind, others, conditions, body)
    if weight is not None:
        term = Mul((weight, term)) if kind == r"\sum" else Pow(term, weight)
    bare = upper is None and first.lower is None
    upper = upper or shared_limit(ctx, first.index, index, term)
    ctx.summed.add(index)
    build = Sum if kind == r"\sum" else RangeProduct
    return build(index, lower, upper, term, bare=bare)


def _elements(ctx: Context, each: Range, index: Var) -> dict[Syntax, Term]:
    """The members of a set are numbered, under the statement's first letters for them."""
    letters = (each.index, *each.others)
    limits = (items_of(sign.sub)[0] for sign in ctx.signs if sign.sub)
    alike = (
        limit_indices(x) for x in limits if isinstance(x, Chain) and x.sides[1] == each.members
    )
    names = next((names for names in alike if len(names) == len(letters)), letters)
    if not isinstance(each.index, Letter) or any(
        name.text in Usually.WHOLE_NUMBER
        for name in names
        if isinstance(name, Letter) and not each.others
    ):
        names = letters
    if isinstance(each.index, Script) and each.index.primes and not each.others:
        names = (replace(each.index, primes=0) if each.index.sub else each.index.base,)  # type: ignore[assignment]
    return {
        letter: Var(_name(ctx, name), ctx.read(letter).shape, (index,))
        for letter, name in zip(letters, names, strict=True)
    }


def _is_element(letter: Letter | Script, body: Syntax, written: Syntax | None = None) -> bool:
    """Whether a sum runs through values, as in Σ_x p(x), and not through positions."""
    if isinstance(letter, Script):
        return True
    if letter.text in Usually.WHOLE_NUMBER and not letter.font:
        return False
    scripts = (node for node in walk(body) if isinstance(node, Script) and node.sub)
    return not any((written or letter) in walk(script.sub) for script in scripts if script.sub)


def _name(ctx: Context, index: Letter | Script) -> str:
    return letter_name(index, ctx.scope) if isinstance(index, Letter) else to_source(index)


def _set(ctx: Context, members: Syntax, index: Var) -> tuple[Term | None, Term]:
    """A set that is only named, as a weight on each of so many candidates.

    The members of a fixed set are simply numbered. Those of Q_i have the unknown weights Q_{ij},
    and what holds for all weights holds for 0 and 1.
    """
    use, inside = applied(members, ctx.scope) or (None, None)
    if use is not None and inside is not None:  # N(i) is N_i.
        use = replace(use, lower=(*use.lower, *items_of(inside)))
    if use is None and isinstance(members, Product):
        return _combined(ctx, members, index)
    if use is None or use.letter.font == "bb":
        raise Unsupported("a sum over this set is not understood")
    if isinstance(members, Script) and members.primes:
        return _set(ctx, members.base, index)
    name = f"|{use.name}|" if use.indices else f"|{to_source(members)}|"
    ctx.opaque.add(name)
    indices = tuple(read_index(ctx, place) for place in use.indices)
    return (Var(rf"\chi_{{{use.name}}}", indices=(*indices, index)) if indices else None), Var(name)


def _combined(ctx: Context, members: Product, index: Var) -> tuple[Term, Term]:
    """A ∪ B or V ∖ {i} is a set of its own. How it stands to any other range is not known."""
    limits = (items_of(sign.sub)[0] for sign in ctx.signs if sign.sub)
    if any(not isinstance(limit, Chain) or limit.sides[-1] != members for limit in limits):
        ctx.unknown.add("a combination of sets")
    letters = dict.fromkeys(part for part in walk(members) if isinstance(part, Letter))
    places = [read_index(ctx, x) for x in letters if x in ctx.frame.bound or x.text.islower()]
    name = to_source(members)
    ctx.opaque.add(f"|{name}|")
    return Var(rf"\chi_{{{name}}}", indices=(*places, index)), Var(f"|{name}|")


def cardinality(ctx: Context, body: Syntax) -> Term | None:
    """|S|, where S is a calligraphic letter or a set that the statement sums over."""
    base = base_of(body)
    if not isinstance(base, Letter) or base.font == "bold":
        return None
    limits = (sign.sub for sign in ctx.signs)
    summed = any(isinstance(limit, Chain) and limit.sides[-1] == body for limit in limits)
    is_set = base.font == "cal" or (summed and base.text.isupper())
    if not is_set:
        return None
    weight, count = _set(ctx, body, index := Var("i_{0}"))
    return count if weight is None else Sum(index, ONE, count, weight)


def count_named(ctx: Context, node: Syntax) -> Term | None:
    """n_S is |S|, where the statement sums over the set S."""
    if not (isinstance(node, Script) and node.sub and is_letter(node.base, *Usually.COUNT.letters)):
        return None
    limits = (items_of(sign.sub)[0] for sign in ctx.signs if sign.sub)
    if not any(
        isinstance(x, Chain) and x.signs[0].kind == "in" and x.sides[1] == node.sub for x in limits
    ):
        return None
    use = ctx.mention(node)
    if node.sup or node.primes or use is None or use.key in ctx.scope.definitions:
        return None
    if ctx.choose(f"{to_source(node)} is not the size of {to_source(node.sub)}"):
        return None
    return cardinality(ctx, node.sub)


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

    total = _nested(ctx, r"\sum", [Range(index)], [], sampled(body))
    assert isinstance(total, Sum)
    return Div(total, total.upper)
