"""How far a summation sign, an integral, a limit or an optimum reaches over what follows it."""

from collections.abc import Sequence
from dataclasses import replace

from derivations.latex.parsing.lettering import base_of, is_mark
from derivations.latex.patterns import factors_of, is_differential, items_of, limit_indices
from derivations.latex.reading.context import Context
from derivations.latex.reading.probability.events import is_probability_at
from derivations.latex.symbols.operators import big_operator, is_free_in, is_optimum, is_sign
from derivations.latex.symbols.words import span_of
from derivations.latex.syntax import (
    Bracket,
    Chain,
    Command,
    Letter,
    Product,
    Script,
    Signed,
    Syntax,
    Terms,
    Word,
    walk,
)


def body_end(ctx: Context, run: Product, at: int, indices: Sequence[Syntax]) -> int:
    """The end of the product, or the start of a later factor that has no use for the index.

    A sum is cut only at the next summation sign, as it takes any other factor in or out alike.
    """
    factors, multiplies = run.factors, big_operator(run.factors[at]) == r"\prod"
    for end in range(at + 2, len(factors)):
        before, again = factors[end - 1], big_operator(factors[end])
        if big_operator(before):
            break
        is_pause = is_mark(before, r"\cdot", "/") or (end == at + 2 and isinstance(before, Bracket))
        is_pause |= isinstance(before, Bracket) and is_probability_at(ctx, run, end)  # a prior
        if not (again or (multiplies and is_pause)) or isinstance(base_of(before), Word):
            continue
        inside, rest = span_of(run, at + 1, end), span_of(run, end)
        used = [any(is_free_in(index, part) for index in indices) for part in (inside, rest)]
        is_cut = used == [True, False] or (multiplies and not any(used) and is_sign(before))
        if is_cut and (again or not ctx.choose("the product sign reaches to the end", factors[at])):
            return end - is_sign(before)
    return len(factors)


def with_reach(ctx: Context, terms: Sequence[Syntax]) -> Sequence[Syntax]:
    """Terms in which an operator has taken in the later terms that belong to it.

    An integral reaches to its differential. A sum or a limit reaches over the terms that use its
    index, and an optimum up to the next one.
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
    if _is_idle_derivative(sign, rest, later):
        return len(later) if ctx.choose("the derivative is of all the terms after it", sign) else 0
    if is_optimum(sign):
        rivals = (k for k, term in enumerate(later) if any(map(is_optimum, walk(term))))
        count = next(rivals, len(later))
        unknowns = limit_indices(sign.sub) if isinstance(sign, Script) else ()
        is_open = count and not any(is_free_in(x, later[count - 1]) for x in unknowns)
        return 0 if is_open and ctx.choose("the optimum ends at the next + or −", sign) else count
    limit = isinstance(base, Word) and base.text == "lim"
    if not (isinstance(sign, Script) and (limit or big_operator(sign) == r"\sum")):
        return 0
    first = items_of(sign.sub)[0] if sign.sub else None
    is_tuple = isinstance(first, Chain) and isinstance(first.sides[0], Bracket)
    indices = limit_indices(first) if is_tuple else limit_indices(sign.sub)[:1]
    using = [k + 1 for k, term in enumerate(later) if any(is_free_in(i, term) for i in indices)]
    if not using or (not limit and ctx.choose("the sum ends at the next + or −", sign)):
        return 0
    return using[-1]


def _is_idle_derivative(sign: Syntax, rest: Sequence[Syntax], later: Sequence[Syntax]) -> bool:
    """Whether it is a ∂/∂x whose x only the later terms have."""
    match sign:
        case Command(name=r"\frac", arguments=(above, Product(factors=(below, Letter() as x)))):
            has_x = [any(x in walk(node) for node in some) for some in (rest, later)]
            return is_differential(above) and is_differential(below) and has_x == [False, True]
    return False
