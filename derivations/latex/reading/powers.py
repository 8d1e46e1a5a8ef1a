"""Superscripts and quotients: a power, a transpose, an inverse, or the number of a step."""

from derivations.latex.parsing.lettering import is_mark
from derivations.latex.patterns import factors_of, is_differential, is_letter, is_transpose
from derivations.latex.reading.context import Context
from derivations.latex.reading.shapes import expect_matrix, same_shape, scalar, square
from derivations.latex.symbols.names import Mention
from derivations.latex.symbols.priors import Usually
from derivations.latex.symbols.unification import Revised
from derivations.latex.symbols.usage import stem
from derivations.latex.symbols.words import span_of
from derivations.latex.syntax import (
    Bracket,
    Chain,
    Letter,
    Number,
    Product,
    Script,
    Signed,
    Syntax,
    Terms,
    Word,
)
from derivations.latex.syntax import walk as walk_syntax
from derivations.terms import (
    ONE,
    TWO,
    ZERO,
    Call,
    Div,
    E,
    Inverse,
    Mul,
    Neg,
    Norm,
    Num,
    Pow,
    Pseudoinverse,
    Term,
    Transpose,
    Unsupported,
    Var,
    call,
    entry_power,
    free,
    integer_symbols,
    is_integer,
    matrix_function,
    num,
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
            likely = named or (digits in "01" and not _is_operand(ctx, use))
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


def _is_operand(ctx: Context, use: Mention) -> bool:
    """Whether the statement also calculates with the bare letter: φ⁰ a + φ b has a power."""
    operands: list[Syntax] = []
    for node in (part for top in ctx.statement for part in walk_syntax(top)):
        match node:
            case Bracket(kind="eval") | Script(sub=Chain()):
                return False
            case Product(factors=factors) if not is_differential(factors[0]):
                operands += factors
            case Signed(body=body):
                operands.append(body)
    return use.letter in operands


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
        return _marked(ctx, base, sup)
    if is_letter(sup, "H") and not base.is_scalar:
        return _adjoint(ctx, base)
    if is_mark(factors_of(sup)[0], r"\odot", r"\circ") and isinstance(sup, Product):
        return entry_power(base, scalar(ctx, ctx.read(span_of(sup, 1))))
    exponent = ctx.read(sup)
    if base != E or exponent.is_scalar:
        if not (exponent := scalar(ctx, exponent)).is_scalar:
            raise Unsupported("a superscript that is a vector or a matrix is not understood")
        return power(ctx, base, exponent)
    is_whole = not is_about_entries(ctx) and 1 not in exponent.shape and ctx.unify(*exponent.shape)
    if is_whole and not ctx.choose("the exponential is taken of each entry"):
        return matrix_function("exp", ctx.current(exponent))
    exponent = scalar(ctx, exponent)
    return Pow(E, exponent) if exponent.is_scalar else call("exp", exponent)


def _marked(ctx: Context, base: Term, mark: Syntax) -> Term:
    """A pseudo-inverse, a positive part or a conjugate."""
    if not is_mark(mark, "*"):
        expect_matrix(ctx, base, capitals_only=True)
    if is_mark(mark, r"\dagger") and not base.is_scalar:
        is_adjoint = 1 in base.shape
        other = "a pseudo-inverse" if is_adjoint else "a transpose"
        return (
            _adjoint(ctx, base)
            if is_adjoint != ctx.choose(f"† is {other}")
            else Pseudoinverse(base)
        )
    if is_mark(mark, "+"):
        is_part = 1 in base.shape
        other = "a pseudo-inverse" if is_part else "the positive part"
        is_part = is_part != ctx.choose(f"⁺ is {other}")
        return call("max", base, ZERO) if is_part else Pseudoinverse(base)
    return _conjugate(ctx, base)


def _adjoint(ctx: Context, matrix: Term) -> Term:
    """The conjugate transpose is the transpose only of a matrix that is declared real."""
    declared = [ctx.scope.shapes.get(symbol.name) for symbol in free(matrix)]
    is_real = all(found and not found.is_complex for found in declared)
    return Transpose(matrix) if is_real else _conjugate(ctx, matrix)


def _conjugate(ctx: Context, term: Term) -> Term:
    ctx.unknown.add("a conjugate")
    return Call(r"\mathrm{conj}", (term,), (term.shape[1], term.shape[0]))


def is_about_entries(ctx: Context) -> bool:
    """Whether the statement works entry by entry, so that a function of a matrix does too."""
    naming = ctx.scope.definitions.get(ctx.frame.owner)
    for node in (
        n for top in ([naming.body] if naming else ctx.statement) for n in walk_syntax(top)
    ):
        if is_mark(node, r"\odot", r"\circ", r"\oslash"):
            return True
        if isinstance(node, Letter | Word) and node.text in ("1", "softmax"):
            return True
    return False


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
        may_be_column = base.shape[1] in ctx.constraints.may_be_one and not isinstance(base, Var)
        column = may_be_column and ctx.choose("the square is vᵀv")
        ctx.unify(base.shape[1], 1 if column else base.shape[0])
        base = ctx.current(base)
    if base.shape[0] != base.shape[1]:
        if exponent == TWO and 1 in base.shape and not ctx.either("a square is taken entrywise"):
            return Pow(Norm(base), TWO) if base.shape[1] != 1 else Mul((Transpose(base), base))
        if not ctx.unify(*base.shape):
            return entry_power(base, exponent)
    base = square(ctx, base)
    whole = is_integer(exponent, integer_symbols(Pow(Neg(ONE), exponent)))
    if base.shape[0] != base.shape[1] or whole:
        return Pow(base, exponent)
    by_entries = is_about_entries(ctx)
    other = "the whole matrix" if by_entries else "each entry"
    halves = _halves(exponent)
    if by_entries != (halves is not None and ctx.choose(f"the root is taken of {other}")):
        return entry_power(base, exponent)
    if halves is None:
        raise Unsupported("of the fractional powers of a matrix, only halves are understood")
    root = matrix_function("sqrt", base)
    root = root if abs(halves) == 1 else Pow(root, num(abs(halves)))
    return root if halves > 0 else Inverse(root)


def _halves(exponent: Term) -> int | None:
    match exponent:
        case Neg(arg):
            return (halves := _halves(arg)) and -halves
        case Div(top, Num(2)):
            return (halves := _halves(top)) and (None if halves % 2 else halves // 2)
        case Num(value) if (2 * value).denominator == 1:
            return int(2 * value)
    return None


def divide(ctx: Context, above: Term, below: Term) -> Term:
    """A vector below the line divides entry by entry."""
    below = scalar(ctx, below)
    if below.is_scalar:
        return Div(ctx.current(above), below)
    if 1 not in below.shape:
        _take_for_numbers(ctx, below)
        raise Unsupported("a matrix stands in a denominator")
    return entry_quotient(ctx, above, below)


def _take_for_numbers(ctx: Context, term: Term) -> None:
    """Start again if its capitals were matrices only because another formula transposes them."""
    keys = {ctx.keys[part] for part in walk(term) if isinstance(part, Var) and part in ctx.keys}
    if any(ctx.used[key].is_bold for key in keys):
        return
    if new := {("number", key) for key in keys} - ctx.constraints.roles:
        ctx.constraints.roles |= new
        ctx.constraints.kinds.clear()
        raise Revised


def entry_quotient(ctx: Context, above: Term, below: Term) -> Term:
    if not above.is_scalar and not below.is_scalar:
        above, below = same_shape(ctx, [above, below], broadcast=True)
    return call("quotient", ctx.current(above), ctx.current(below))
