"""Definite integrals, limits, and the bar that evaluates a formula at a point or between two."""

from dataclasses import replace
from typing import Literal

from derivations.latex.errors import LatexError
from derivations.latex.parsing.lettering import as_script, base_of, is_mark
from derivations.latex.parsing.source import to_source
from derivations.latex.patterns import is_letter, items_of
from derivations.latex.reading.context import Context
from derivations.latex.reading.shapes import same_shape
from derivations.latex.symbols.names import letter_name
from derivations.latex.symbols.words import separate, span_of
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
)
from derivations.terms import (
    INFINITY,
    ONE,
    At,
    Definition,
    Integral,
    Limit,
    Mul,
    Neg,
    Sum,
    Term,
    Unsupported,
    Var,
    free,
    sub,
)


def read_integral(ctx: Context, run: Product, at: int) -> tuple[Term, int] | None:
    sign = run.factors[at]
    if not is_mark(base_of(sign), r"\int"):
        return None
    head = as_script(sign)
    body, letter, end = _integrand(ctx, run, at)
    if head.sub is not None and head.sup is not None:
        lower = head.sub.sides[-1] if isinstance(head.sub, Chain) else head.sub
        limits = ctx.read(lower), ctx.read(head.sup)
    elif head.sub == Letter(sign.span, "R", "bb"):
        limits = Neg(INFINITY), INFINITY
    else:
        return _over_domain(ctx, head.sub, letter, body), end
    variable = Var(letter_name(letter, ctx.scope))
    with ctx.binding(letter, variable):
        return Integral(variable, *limits, ctx.read(body)), end


def _integrand(ctx: Context, run: Product, at: int) -> tuple[Syntax, Letter, int]:
    """What stands between an integral sign and its own differential; the variable; the end."""
    inner = 0
    for end in range(at + 1, len(run.factors)):
        inner += is_mark(base_of(run.factors[end]), r"\int")
        if (found := _without_differential(ctx, span_of(run, at + 1, end + 1))) is not None:
            if not inner:
                return *found, end + 1
            inner -= 1
    raise LatexError("the integral lacks its differential", run.factors[at].span)


def _over_domain(ctx: Context, domain: Syntax | None, letter: Letter, body: Syntax) -> Term:
    """Of an integral over a domain that is only named, we use that it is a weighted sum."""
    named = domain is None or isinstance(base_of(domain), Letter)
    if not named:
        raise Unsupported("an integral is understood only between two limits")
    name = letter_name(letter, ctx.scope)
    label = f"{name} {to_source(domain)}" if domain else name
    index, count = Var(f"i_{{{name}}}"), Var(f"|{label}|")
    ctx.opaque.add(count.name)
    ctx.unknown.add("an integral without limits")
    ctx.integrated.add(name)
    variable = ctx.read(letter)
    value = Var(name, variable.shape, (index,))
    if variable in ctx.keys:  # So that its shape is inferred like the variable's own.
        ctx.keys[value] = ctx.keys[variable]
    with ctx.binding(letter, value):
        weight = Var(rf"\mathrm{{d}}{{{label}}}", indices=(index,))
        return Sum(index, ONE, count, Mul((weight, ctx.read(body))))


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
    first = _at(ctx, term, lower, body)
    if upper is None:
        return first
    if isinstance(lower, Chain) and not isinstance(upper, Chain):
        upper = replace(lower, sides=(lower.sides[0], upper))
    return sub(_at(ctx, term, upper, body), first)


def _at(ctx: Context, term: Term, point: Syntax, body: Syntax) -> Term:
    bindings = []
    for item in items_of(point):
        *subject, written = item.sides if isinstance(item, Chain) else (item,)
        variable = ctx.read(subject[0]) if subject else _variable(ctx, term)
        value = ctx.read(written)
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
