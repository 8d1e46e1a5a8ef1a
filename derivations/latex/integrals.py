"""Definite integrals, limits, and the bar that evaluates a formula at a point or between two."""

from dataclasses import replace

from derivations.latex.context import Context
from derivations.latex.errors import LatexError
from derivations.latex.evidence import is_letter, items_of
from derivations.latex.lettering import base_of, is_mark
from derivations.latex.names import letter_name, separate, span_of
from derivations.latex.shapes import same_shape
from derivations.latex.syntax import (
    Bracket,
    Chain,
    Command,
    Letter,
    Mark,
    Number,
    Product,
    Script,
    Signed,
    Syntax,
    Terms,
    Word,
    walk,
)  # fmt: skip
from derivations.terms import (
    INFINITY,
    At,
    Definition,
    Integral,
    Limit,
    Neg,
    Term,
    Unsupported,
    Var,
    free,
    sub,
)  # fmt: skip


def read_integral(ctx: Context, run: Product, at: int) -> tuple[Term, int] | None:
    sign = run.factors[at]
    if not is_mark(base_of(sign), r"\int", r"\iint", r"\iiint", r"\oint"):
        return None
    if not (isinstance(sign, Script) and sign.sub and sign.sup and is_mark(sign.base, r"\int")):
        raise Unsupported("an integral is understood only between two limits")
    inner = 0
    for end in range(at + 1, len(run.factors)):
        inner += is_mark(base_of(run.factors[end]), r"\int")
        if (found := _without_differential(ctx, span_of(run, at + 1, end + 1))) is not None:
            if not inner:
                break
            inner -= 1
    else:
        raise LatexError("the integral lacks its differential", sign.span)
    body, letter = found
    lower = sign.sub.sides[-1] if isinstance(sign.sub, Chain) else sign.sub
    variable = Var(letter_name(letter, ctx.scope))
    limits = ctx.read(lower), ctx.read(sign.sup)
    with ctx.binding(letter, variable):
        return Integral(variable, *limits, ctx.read(body)), end + 1


def _without_differential(ctx: Context, node: Syntax) -> tuple[Syntax, Letter] | None:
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
        case (*rest, d, Letter() as letter) if is_letter(d, "d"):
            count = len(rest) - (bool(rest) and is_mark(rest[-1], r"\cdot"))
            return (span_of(run, 0, count) if count else Number(node.span, "1")), letter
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
    side = ""
    if isinstance(target, Script) and isinstance(target.sup, Mark) and target.sup.text in "+-":
        target, side = target.base, target.sup.text
    elif isinstance(target, Terms) and isinstance(target.terms[-1], Mark):
        target, side = target.terms[0], target.terms[-1].text
    if not isinstance(subject, Letter):
        raise LatexError("the variable of this limit is not understood", subject.span)
    variable, point = Var(letter_name(subject, ctx.scope)), ctx.read(target)
    with ctx.binding(subject, variable):
        return Limit(variable, point, ctx.read(body), side), len(run.factors)  # type: ignore[arg-type]


def read_evaluation(ctx: Context, body: Syntax, lower: Syntax, upper: Syntax | None) -> Term:
    """`f |_{x=a}` is f at a, and `[F]_a^b` is F(b) − F(a)."""
    term = ctx.read(body)
    first = _at(ctx, term, lower, body)
    if upper is None:
        return first
    if isinstance(lower, Chain) and not isinstance(upper, Chain):
        upper = replace(lower, sides=(lower.sides[0], upper))
    return sub(_at(ctx, term, upper, body), first)


def _at(ctx: Context, term: Term, point: Syntax, body: Syntax) -> Term:
    bindings = []
    for item in items_of(point):
        named = isinstance(item, Chain) and len(item.sides) == 2
        variable = ctx.read(item.sides[0]) if named else _variable(ctx, term)  # type: ignore[union-attr]
        value = ctx.read(item.sides[1] if named else item)  # type: ignore[union-attr]
        if not isinstance(variable, Var) or variable.indices:
            raise LatexError("the point of this evaluation is not understood", item.span)
        if value in (INFINITY, Neg(INFINITY)):
            return Limit(variable, value, term)
        bindings.append(Definition(variable, same_shape(ctx, [variable, value])[1]))
    return At(term, tuple(bindings))


def _variable(ctx: Context, term: Term) -> Var:
    """The variable of a bar that names none: that of an integral beside it, or the only one."""
    names = sorted(s.name for s in free(term) if not s.is_function and not s.arity)
    pairs = (
        pair
        for top in ctx.statement
        for node in walk(top)
        if isinstance(node, Product)
        for pair in zip(node.factors, node.factors[1:], strict=False)
    )
    integrated = [x.text for d, x in pairs if is_letter(d, "d") and isinstance(x, Letter)]
    likely = [name for name in (*integrated, "x") if name in names] or names * (len(names) == 1)
    if not likely:
        raise Unsupported("the variable of an evaluation bar is not clear")
    return Var(likely[0])
