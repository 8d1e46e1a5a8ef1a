"""Superscripts and quotients: a power, a transpose, an inverse, or the number of a step."""

from derivations.latex.parsing.lettering import is_mark
from derivations.latex.patterns import is_letter, is_transpose
from derivations.latex.reading.context import Context
from derivations.latex.reading.shapes import expect_matrix, same_shape, scalar, square
from derivations.latex.symbols.names import Mention
from derivations.latex.symbols.priors import Usually
from derivations.latex.symbols.usage import stem
from derivations.latex.syntax import Letter, Number, Signed, Syntax, Terms
from derivations.terms import (
    ONE,
    TWO,
    Call,
    Div,
    E,
    Inverse,
    Mul,
    Neg,
    Norm,
    Pow,
    Term,
    Transpose,
    Unsupported,
    call,
    entrywise,
    integer_symbols,
    is_integer,
    walk,
)


def is_iterate(ctx: Context, use: Mention) -> bool:
    """Whether a superscript is an index, as in w^{t+1} or ŷ_j^k, rather than a power."""
    sup, scope = use.power, ctx.scope
    if use.letter.text == "e":
        return False
    stepped = stem(use.letter) in scope.usage.iterated
    match sup:
        case Number(digits=digits) if stepped:
            named = f"{use.name}^{{{digits}}}" in scope.definitions
            if ctx.frame.parameters and use.key in ctx.frame.parameters:
                return False
            likely = named or digits in "01"
            return likely != ctx.choose(
                _other_superscript(digits, likely), use.name, ctx.frame.owner
            )
        case Letter(text=text) | Terms(terms=(Letter(text=text), Signed(body=Number()))):
            if text not in scope.usage.indices or not is_letter(_first(sup), text):
                return False
            indexed = (use.key + "^") in scope.definitions or (use.key + "^") in scope.shapes
            indexed |= ctx.knows("iterated", use.name)
            vector = use.is_bold and not use.is_capital
            likely = indexed or vector or (stepped and text == "t" and len(use.name) == 1)
            other = (likely or stepped or use.lower) and ctx.choose(
                _other_superscript(text, likely)
            )
            return likely != bool(other)
    return False


def _other_superscript(text: str, is_index: bool) -> str:
    return f"the superscript {text} is {'a power' if is_index else 'an index'}"


def _first(node: Syntax) -> Syntax:
    return node.terms[0] if isinstance(node, Terms) else node


def transposed(ctx: Context, term: Term) -> Term:
    expect_matrix(ctx, term, any_letter=True)
    return term if term.is_scalar else Transpose(term)


def raise_to(ctx: Context, base: Term, sup: Syntax | None) -> Term:
    """A term with a superscript."""
    if sup is None:
        return base
    if is_transpose(sup) and not _is_horizon(ctx, base, sup):
        return transposed(ctx, base)
    if isinstance(sup, Signed) and is_transpose(sup.body) and not _is_horizon(ctx, base, sup.body):
        return Transpose(
            Inverse(square(ctx, transposed(ctx, transposed(ctx, base)) if base.is_scalar else base))
        )
    if is_mark(sup, r"\dagger", "+", "*"):
        ctx.unknown.add("a pseudo-inverse or a conjugate")
        return Call(r"\mathrm{pinv}", (base,), (base.shape[1], base.shape[0]))
    exponent = ctx.read(sup)
    if base == E and not exponent.is_scalar:
        exponent = scalar(ctx, exponent)
        if 1 not in exponent.shape:
            raise Unsupported("the exponential of a matrix is not understood")
        return Pow(E, exponent) if exponent.is_scalar else call("exp", exponent)
    return power(ctx, base, scalar(ctx, exponent))


def _is_horizon(ctx: Context, base: Term, sup: Syntax) -> bool:
    """Whether T is a number, as in γ^T beside a sum up to T."""
    counted = isinstance(sup, Letter) and not sup.font and ("T", ()) in ctx.scope.usage.fonts
    if not (counted and base.is_scalar):
        return False
    if any(isinstance(part, Term) and not part.is_scalar for part in walk(base)):
        return False
    is_rate = all(use.letter.text in Usually.COEFFICIENT for use in _uses(ctx, base))
    return is_rate != ctx.choose(f"the superscript T is a {'transpose' if is_rate else 'power'}")


def _uses(ctx: Context, term: Term) -> list[Mention]:
    return [
        ctx.used[ctx.keys[part]]
        for part in walk(term)
        if isinstance(part, Term) and part in ctx.keys
    ]


def power(ctx: Context, base: Term, exponent: Term) -> Term:
    if exponent == Neg(ONE):
        expect_matrix(ctx, base, capitals_only=True)
        if not base.is_scalar:
            return Inverse(square(ctx, base))
    if base.is_scalar:
        return Pow(base, exponent)
    if 1 not in base.shape and exponent == TWO and base.shape[0] != base.shape[1]:
        column = base.shape[1] in ctx.constraints.may_be_one and ctx.choose("the square is vᵀv")
        ctx.unify(base.shape[1], 1 if column else base.shape[0])
        base = ctx.current(base)
    if base.shape[0] != base.shape[1]:
        if exponent == TWO and 1 in base.shape and not ctx.either("a square is taken entrywise"):
            return Pow(Norm(base), TWO) if base.shape[1] != 1 else Mul((Transpose(base), base))
        if not ctx.unify(*base.shape):
            return entrywise(lambda entry: Pow(entry, exponent), base)
    base = square(ctx, base)
    whole = is_integer(exponent, integer_symbols(Pow(Neg(ONE), exponent)))
    if base.shape[0] == base.shape[1] and not whole:
        raise Unsupported("a fractional power of a matrix is not understood")
    return Pow(base, exponent)


def divide(ctx: Context, above: Term, below: Term) -> Term:
    """A vector below the line divides entry by entry."""
    below = scalar(ctx, below)
    if below.is_scalar:
        return Div(ctx.current(above), below)
    if 1 not in below.shape:
        raise Unsupported("a matrix stands in a denominator")
    if not above.is_scalar:
        above, below = same_shape(ctx, [above, below])
    return entrywise(Div, above, below)
