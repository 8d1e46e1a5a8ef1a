"""Definite integrals, limits, and the bar that evaluates a formula at a point or between two."""

from dataclasses import replace
from itertools import pairwise
from typing import Literal

from derivations.latex.errors import LatexError
from derivations.latex.parsing.lettering import as_script, base_of, is_mark
from derivations.latex.parsing.source import to_source
from derivations.latex.patterns import is_letter, items_of
from derivations.latex.reading.context import Context
from derivations.latex.reading.probability.events import around, calls_around, is_probability
from derivations.latex.reading.probability.values import read_over
from derivations.latex.reading.shapes import same_shape
from derivations.latex.symbols.chance import calls_in, is_surely_probability
from derivations.latex.symbols.names import letter_name
from derivations.latex.symbols.words import separate, span_of
from derivations.latex.syntax import (
    Bracket,
    Chain,
    Command,
    Letter,
    Listing,
    Mark,
    Number,
    Product,
    Script,
    Signed,
    Syntax,
    Terms,
    Word,
    walk,
)
from derivations.terms import (
    INFINITY,
    At,
    Definition,
    Integral,
    Limit,
    Neg,
    Symbol,
    Term,
    Unsupported,
    Var,
    free,
    sub,
)
from derivations.terms.chance import Over

_SIGNS = {r"\int": 1, r"\iint": 2, r"\iiint": 3}
_LINE: tuple[Term, Term] = Neg(INFINITY), INFINITY


def read_integral(ctx: Context, run: Product, at: int) -> tuple[Term, int] | None:
    sign = run.factors[at]
    if not is_mark(base_of(sign), *_SIGNS):
        return None
    head = as_script(sign)
    body, variables, end = _integrand(ctx, run, at)
    if head.sub is not None and head.sup is not None:
        lower = head.sub.sides[-1] if isinstance(head.sub, Chain) else head.sub
        limits = ctx.read(lower), ctx.read(head.sup)
    elif head.sub == Letter(sign.span, "R", "bb"):
        limits = _LINE
    elif len(variables) == 1 and (ends := _interval(head.sub, variables[0])):
        limits = ctx.read(ends[0]), ctx.read(ends[1])
    else:
        return _over_domain(ctx, head.sub, variables, body), end
    letter = variables[0]
    if len(variables) > 1 or (limits == _LINE and not isinstance(letter, Letter)):
        if limits != _LINE:
            raise LatexError("one pair of limits stands for several variables", sign.span)
        return read_over(ctx, variables, body, "integral", ""), end
    if not isinstance(letter, Letter):
        return _over_member(ctx, letter, limits, body), end
    if letter.font == "bold" and limits == _LINE:
        return read_over(ctx, variables, body, "integral", ""), end
    variable = Var(letter_name(letter, ctx.scope))
    with ctx.binding(letter, variable):
        return Integral(variable, *limits, ctx.read(body)), end


def _interval(region: Syntax | None, x: Syntax) -> tuple[Syntax, Syntax] | None:
    """The ends of x > 0 and x ≤ b, and of an [a, b] in numbers that are in order."""
    match region:
        case Bracket(kind="[", body=Listing(items=(Number(digits="0") as first, last))):
            return (first, last) if isinstance(last, Number) else None
        case Chain(sides=(subject, Number() | Letter() as end), signs=(sign,)) if subject == x:
            infinity = Mark(region.span, r"\infty")
            if sign.kind in (">", ">="):
                return end, infinity
            return (Signed(region.span, "-", infinity), end) if sign.kind in ("<", "<=") else None
    return None


def _over_member(ctx: Context, written: Syntax, limits: tuple[Term, Term], body: Syntax) -> Term:
    """An integral by x_i, x′ or σ², between limits."""
    inner = read_over(ctx, [written], body, "integral", "")
    assert isinstance(inner, Over)
    if not inner.index.is_scalar:
        raise Unsupported("an integral of a vector between limits is not understood")
    return Integral(inner.index, *limits, inner.at(inner.index))


def _integrand(ctx: Context, run: Product, at: int) -> tuple[Syntax, list[Syntax], int]:
    """What stands between an integral sign and its own differentials; the variables; the end."""
    inner = 0
    for end in range(at + 1, len(run.factors)):
        inner += _SIGNS.get(getattr(base_of(run.factors[end]), "text", ""), 0)
        if (found := _without_differential(ctx, span_of(run, at + 1, end + 1))) is not None:
            if inner:
                inner -= 1
                continue
            body, variables, end = found[0], [found[1]], end + 1
            # One sign may serve several differentials, unless an outer sign takes them.
            is_inner = any(is_mark(base_of(before), *_SIGNS) for before in run.factors[:at])
            while not is_inner and end + 1 < len(run.factors) and is_letter(run.factors[end], "d"):
                variables, end = [*variables, run.factors[end + 1]], end + 2
            return body, variables, end
    sign = as_script(run.factors[at])
    named = list(items_of(sign.sub)) if sign.sub is not None and sign.sup is None else []
    if named and all(item in walk(span_of(run, at + 1)) and _is_variable(item) for item in named):
        return span_of(run, at + 1), named, len(run.factors)
    calls = calls_in(span_of(run, at + 1))
    arguments = {call.events for call in calls if is_probability(ctx, call)}
    arguments = arguments or {call.events for call in calls if not isinstance(call.letter, Word)}
    if len(arguments) != 1 or not all(
        isinstance(base_of(x), Letter) for x in next(iter(arguments))
    ):
        others = set(_integrated(ctx))  # Its neighbours may show the variable.
        has_own = any(is_letter(node, "d") for node in walk(span_of(run, at + 1)))
        if (
            len(others) == 1
            and sign.sup
            and not has_own
            and others <= {*walk(span_of(run, at + 1))}
        ):
            return span_of(run, at + 1), [*others], len(run.factors)
        raise LatexError("the integral lacks its differential", run.factors[at].span)
    return span_of(run, at + 1), list(arguments.pop()), len(run.factors)


def _is_variable(node: Syntax) -> bool:
    base = base_of(node)
    return isinstance(base, Letter) and base.font not in ("cal", "bb")


def _over_domain(
    ctx: Context, domain: Syntax | None, variables: list[Syntax], body: Syntax
) -> Term:
    """An integral without limits runs over all values, or over a region that is only named."""
    domain = (
        domain.sides[-1] if isinstance(domain, Chain) and domain.signs[0].kind == "in" else domain
    )
    is_whole = domain is None or all(item in variables for item in items_of(domain))
    is_whole = is_whole or base_of(domain) == Letter(domain.span, "R", "bb")  # type: ignore[arg-type, union-attr]
    if not is_whole and not isinstance(base_of(domain), Letter):  # type: ignore[arg-type]
        raise Unsupported("an integral over this region is not understood")
    if domain is None and not any(
        is_surely_probability(c) or c.letter.text == "E" for c in calls_around(ctx)
    ):
        ctx.integrated.update(letter_name(v, ctx.scope) for v in variables if isinstance(v, Letter))
    return read_over(ctx, variables, body, "integral", "" if is_whole else to_source(domain))  # type: ignore[arg-type]


def _without_differential(ctx: Context, node: Syntax) -> tuple[Syntax, Syntax] | None:
    """An integrand without the `dx` at its end, and the x."""
    match node:
        case Bracket(kind="", body=body) | Signed(body=body):
            found = _without_differential(ctx, body)
            return found and (replace(node, body=found[0]), found[1])
        case Terms(terms=(*others, last)):
            found = _without_differential(ctx, last)
            return found and (replace(node, terms=(*others, found[0])), found[1])
        case Command(name=r"\frac", arguments=(above, below)):
            found = _without_differential(ctx, above)
            return found and (replace(node, arguments=(found[0], below)), found[1])
    run = separate(node, ctx.scope)
    match run.factors:
        case (*rest, d, variable) if is_letter(d, "d") and isinstance(base_of(variable), Letter):
            count = len(rest) - (bool(rest) and is_mark(rest[-1], r"\cdot"))
            return (span_of(run, 0, count) if count else Number(node.span, "1")), variable
    return None


def read_limit(ctx: Context, run: Product, at: int) -> tuple[Term, int] | None:
    sign = run.factors[at]
    base = base_of(sign)
    if not (isinstance(base, Word) and base.text == "lim"):
        return None
    match sign:
        case Script(sub=Chain(sides=(subject, target))) if at + 1 < len(run.factors):
            body = span_of(run, at + 1)
        case _:
            raise LatexError("this limit is not understood", sign.span)
    side: Literal["", "+", "-"] = ""
    match target:
        case (
            Script(base=value, sup=Mark(text="+" | "-" as mark))
            | Terms(terms=(value, Mark(text=mark)))
        ):
            target, side = value, "+" if mark == "+" else "-"
    if not isinstance(subject, Letter):
        raise LatexError("the variable of this limit is not understood", subject.span)
    variable, point = Var(letter_name(subject, ctx.scope)), ctx.read(target)
    with ctx.binding(subject, variable):
        return Limit(variable, point, ctx.read(body), side), len(run.factors)


def read_evaluation(ctx: Context, body: Syntax, lower: Syntax, upper: Syntax | None) -> Term:
    """`f |_{x=a}` is f at a, and `[F]_a^b` is F(b) − F(a)."""
    term = ctx.read(body)
    ends = free(*(ctx.read(end) for end in (lower, upper) if isinstance(end, Letter)))
    first = _at(ctx, term, lower, ends)
    if upper is None:
        return first
    if isinstance(lower, Chain) and not isinstance(upper, Chain):
        upper = replace(lower, sides=(lower.sides[0], upper))
    return sub(_at(ctx, term, upper, ends), first)


def _at(ctx: Context, term: Term, point: Syntax, ends: frozenset[Symbol]) -> Term:
    bindings = []
    for item in items_of(point):
        *subject, written = item.sides if isinstance(item, Chain) else (item,)
        variable = ctx.read(subject[0]) if subject else _variable(ctx, term, ends)
        value = ctx.read(written)
        if not isinstance(variable, Var) or variable.indices:
            raise LatexError("the point of this evaluation is not understood", item.span)
        if value in (INFINITY, Neg(INFINITY)):
            return Limit(variable, value, term)
        bindings.append(Definition(variable, same_shape(ctx, [variable, value])[1]))
    return At(term, tuple(bindings))


def _variable(ctx: Context, term: Term, ends: frozenset[Symbol]) -> Var:
    """The variable of a bar that names none: that of an integral beside it, or the only one."""
    names = sorted(s.name for s in free(term) if not s.is_function and not s.arity)
    names = [name for name in names if Symbol(name) not in ends] or names
    integrated = [x.text for x in _integrated(ctx)]
    likely = [name for name in (*integrated, "x") if name in names] or names * (len(names) == 1)
    if not likely:
        raise Unsupported("the variable of an evaluation bar is not clear")
    return Var(likely[0])


def _integrated(ctx: Context) -> list[Letter]:
    """The x of each dx in the statement and the head of its chain."""
    runs = (node.factors for top in around(ctx) for node in walk(top) if isinstance(node, Product))
    pairs = (pair for factors in runs for pair in pairwise(factors))
    return [x for d, x in pairs if is_letter(d, "d") and isinstance(x, Letter)]
