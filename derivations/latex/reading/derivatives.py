"""Every way to write a derivative: ∂f/∂x, d/dx, ∇, ∂_x and primes, at a point or not."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from derivations.latex.errors import MAX_ORDER, LatexError
from derivations.latex.parsing.lettering import base_of, is_mark, unraised
from derivations.latex.patterns import factors_of, is_argument, is_differential, is_transpose
from derivations.latex.reading.calls import apply, outer_scripts
from derivations.latex.reading.context import Context
from derivations.latex.reading.linear_algebra import by_inverse
from derivations.latex.reading.probability.events import is_probability_at
from derivations.latex.reading.shapes import scalar
from derivations.latex.symbols.names import Mention
from derivations.latex.symbols.operators import bracket_at, is_derivative, is_operator, is_sign
from derivations.latex.symbols.usage import stem
from derivations.latex.symbols.uses import function_name
from derivations.latex.symbols.words import is_quotient, separate, span_of
from derivations.latex.syntax import (
    Bracket,
    Command,
    Letter,
    Number,
    Product,
    Script,
    Syntax,
    Word,
    walk,
)
from derivations.terms import (
    Apply,
    At,
    Call,
    Const,
    Definition,
    Derivative,
    Part,
    Pow,
    Term,
    Transpose,
    Unsupported,
    Var,
    free,
    fresh,
    root,
)
from derivations.terms import walk as walk_terms

Sign = Literal["partial", "d", "nabla"]
Variable = tuple[Term, bool]  # what is varied, and whether it was written transposed


def read_quotient(ctx: Context, run: Product, at: int) -> tuple[Term, int] | None:
    r"""`\frac{\partial f}{\partial x}`, and `\frac{d}{dx}` with what follows it."""
    node = run.factors[at]
    if not (isinstance(node, Command) and node.name == r"\frac" and is_quotient(node)):
        return None
    above, below = (separate(part, ctx.scope) for part in node.arguments)
    return _derivative(ctx, above, below, run, at + 1)


def read_slash(ctx: Context, run: Product, at: int) -> tuple[Term, int] | None:
    r"""`\partial f / \partial x` and `dy/dx`."""
    factors = run.factors
    if not is_differential(factors[at]) or getattr(factors[at], "sub", None):
        return None
    slash = next((k for k in range(at, len(factors)) if is_mark(factors[k], "/")), len(factors))
    if slash + 2 >= len(factors) or base_of(factors[slash + 1]) != base_of(factors[at]):
        return None
    end = slash + 3
    while end + 1 < len(factors) and order_of(factors[at]) > 1 and is_differential(factors[end]):
        end += 2
    above, below = (
        Product(run.span, part) for part in (factors[at:slash], factors[slash + 1 : end])
    )
    return _derivative(ctx, above, below, run, end)


def order_of(node: Syntax) -> int:
    if not isinstance(node, Script) or node.sup is None:
        return 1
    if isinstance(node.sup, Number) and node.sup.digits in map(str, range(1, MAX_ORDER + 1)):
        return int(node.sup.digits)
    raise Unsupported(f"a derivative is understood of a fixed order, up to {MAX_ORDER}")


def _derivative(
    ctx: Context, above: Product, below: Product, run: Product, at: int
) -> tuple[Term, int]:
    sign: Sign = "partial" if is_mark(base_of(above.factors[0]), r"\partial") else "d"
    variables = _variables(ctx, below, order_of(above.factors[0]))
    if len(above.factors) == 1:
        end = operand_end(ctx, run, at)
        return differentiate(ctx, span_of(run, at, end), variables, sign), end
    body = span_of(above, 1)
    point = bracket_at(run, at, "(")
    use = ctx.mention(body)
    match factors_of(body):  # df(x)/dx (a) is df/dx at a.
        case (head, Bracket(kind="(", body=inside)) if point and is_argument(point.body):
            use = ctx.mention(head) if below.factors[1:] == (inside,) else None
    if point is not None and use is not None and _is_point(ctx, use, point):
        term = _at_point(ctx, use, point.body, variables, sign)
        return outer_scripts(ctx, term, run.factors[at]), at + 1
    return differentiate(ctx, body, variables, sign), at


def _is_point(ctx: Context, use: Mention, bracket: Bracket) -> bool:
    """Whether the bracket after df/dx says where it is taken."""
    naming = ctx.scope.definitions.get(use.key)
    function = bool(naming.parameters) if naming else stem(use.letter) in ctx.scope.usage.called
    if is_argument(bracket.body):
        return function or naming is None
    return function and not ctx.choose("the bracket multiplies the derivative", use.name)


def _variables(ctx: Context, below: Product, order: int) -> list[Variable]:
    """The variables of a denominator, innermost first. ∂σ² is one variable, or σ twice."""
    starts = [
        at
        for at, factor in enumerate(below.factors[:-1])
        if base_of(factor) == base_of(below.factors[0])
        and (not at or not is_differential(below.factors[at - 1]))
    ]
    pieces = [span_of(below, a + 1, b) for a, b in zip(starts, [*starts[1:], None], strict=True)]
    variables: list[Variable] = []
    for start, piece in zip(starts, pieces, strict=True):
        count = order_of(below.factors[start])
        if isinstance(piece, Script) and isinstance(piece.sup, Number) and order > len(pieces):
            count = order_of(piece)
            piece = unraised(piece)
        variables += [variable(ctx, piece)] * count
    if len(variables) != order and order != 1:
        raise LatexError("the orders above and below the line differ", below.span)
    matrices = any(not term.is_scalar for term, _ in variables)
    return variables if matrices else variables[::-1]


def variable(ctx: Context, node: Syntax) -> Variable:
    row = isinstance(node, Script) and is_transpose(node.sup)
    term = ctx.read(node)
    if isinstance(term, Const):
        ctx.learn("varied", "e" if term.name == "e" else r"\pi")
        raise Unsupported("a derivative by a constant is not understood")
    if isinstance(term, Pow) and isinstance(term.exponent, Var) and isinstance(term.base, Var):
        ctx.learn("iterated", term.base.name)
    if isinstance(term, Transpose) and row:
        term = term.arg
    return term, row


def operand_end(ctx: Context, run: Product, start: int) -> int:
    """Where the operand of d/dx ends: with the product, unless a bracket or a call closes it off.

    d/dx u(x) v(x) and d/dx (x + 1)(x − 1) are never cut short, for that is the usual mistake.
    """
    factors = run.factors
    if start >= len(factors):
        raise LatexError("the derivative lacks its operand", factors[-1].span)
    if is_operator(factors[start]):
        return len(factors)
    later = [at for at in range(start + 1, len(factors)) if is_derivative(factors[at])]
    last = later[0] - is_sign(factors[later[0] - 1]) if later else len(factors)
    is_score = getattr(factors[start], "text", "") in ("log", "ln") and is_probability_at(
        ctx, run, start + 1
    )
    end = start + 2 + is_score
    # The Q of ∇π(a | s) Q(s, a) is a weight, as is that of ∇ log π(a | s) Q(s, a).
    is_weighed = is_score or (
        is_probability_at(ctx, run, start) and end < last and not is_probability_at(ctx, run, end)
    )
    if is_weighed and end < last and not is_mark(factors[end], "/"):
        is_whole = ctx.choose("the derivative is of the whole product", factors[start])
        return last if is_whole else end
    first = start + 1 + _is_call(run, start)
    if first >= last or is_mark(factors[first], "/"):
        return last
    apart = is_sign(factors[first]) or first in run.gaps
    alike = bracket_at(run, first, "(") or _is_call(run, first)
    closed = bracket_at(run, start, "[", "{") or (first > start + 1 and not alike)
    if not (closed or (apart and (bracket_at(run, start, "(") or first > start + 1))):
        return last
    reach = "the whole product" if closed else "the first factor only"
    other = ctx.choose(f"the derivative is of {reach}", factors[start])
    return first if bool(closed) != other else last


def _is_call(run: Product, at: int) -> bool:
    head = run.factors[at]
    if isinstance(head, Script) and is_transpose(head.sup):
        return False
    return isinstance(base_of(head), (Letter, Word)) and bool(bracket_at(run, at + 1, "("))


def differentiate(ctx: Context, node: Syntax, variables: Sequence[Variable], sign: Sign) -> Term:
    match separate(node, ctx.scope).factors:
        case (head, Bracket(kind="(") as point) if use := ctx.mention(head):
            if _is_evaluated(ctx, use, point.body, variables):
                return _at_point(ctx, use, point.body, variables, sign)
    return chained(ctx, ctx.read(node), variables, sign)


def _is_evaluated(
    ctx: Context, use: Mention, inside: Syntax, variables: Sequence[Variable]
) -> bool:
    """Whether ∇_w L(ŵ) is the gradient of L at ŵ: the variable is a parameter of L, not in ŵ."""
    naming = ctx.scope.definitions.get(replace(use, name=function_name(use, inside, ctx.scope)).key)
    if naming is None or not naming.parameters or use.power or use.primes:
        return False
    names = {root(term).name for term, _ in variables if isinstance(term, (Var, Part, Pow))}
    wanted = {found.name for p in naming.parameters if (found := ctx.mention(p))}
    given = {found.name for part in _outermost(inside) if (found := ctx.mention(part))}
    if not names or not names <= wanted or names & given:
        return False
    via = any(name in ctx.scope.definitions for name in given)
    return not via or not ctx.choose(f"the argument of {use.name} varies too")


def _outermost(node: Syntax) -> list[Syntax]:
    bases = {
        id(part.base)
        for part in walk(node)
        if isinstance(part, Script)
        and not isinstance(part.sup, Number)
        and not is_transpose(part.sup)
    }
    return [part for part in walk(node) if id(part) not in bases]


def chained(ctx: Context, body: Term, variables: Sequence[Variable], sign: Sign) -> Term:
    for wrt, row in variables:
        if not isinstance(wrt, (Var, Part, Pow)):
            if len(variables) == 1:
                return _by_expression(ctx, body, wrt, sign)
            raise Unsupported("a derivative by a compound expression is not understood")
        body, wrt = ctx.current(body), ctx.current(wrt)
        if not (body.is_scalar or wrt.is_scalar or (1 in body.shape and 1 in wrt.shape)):
            body = scalar(ctx, body)
            if not body.is_scalar:
                ctx.unify(wrt.shape[1], 1)
                ctx.unify(body.shape[1], 1)
                body, wrt = ctx.current(body), ctx.current(wrt)
        if isinstance(wrt, Part) and wrt.arg in walk_terms(body):
            ctx.keys.pop(wrt, None)  # Under ∂f(θ)/∂θ_j, θ_j is an entry and nothing else.
        ctx.varied.append((body, wrt))
        term: Term = Derivative(body, wrt, sign=sign)
        if len(variables) == 1 and 1 in wrt.shape and not wrt.is_scalar:
            term = _laid_out(ctx, term, body, row)
        body = term
    return body


def _laid_out(ctx: Context, term: Term, body: Term, row: bool) -> Term:
    """The layouts in order: gradients as columns with Jacobians, all columns, and all rows."""
    if row:
        return Transpose(term) if body.is_scalar else term
    if isinstance(body, Derivative):
        return term
    layout = ctx.either("layout", options=3)
    return Transpose(term) if layout == (2 if body.is_scalar else 1) else term


def _by_expression(ctx: Context, body: Term, wrt: Term, sign: Sign) -> Term:
    """∂f(g(x))/∂g(x): the expression is a variable wherever it stands in the body."""
    body, wrt = ctx.current(body), ctx.current(wrt)
    if (inverted := by_inverse(ctx, body, wrt)) is not None:
        return inverted
    variable = fresh(Var("u", wrt.shape), body)

    def replaced(node: Term) -> Term:
        return variable if node == wrt else node.map(replaced)

    inner = replaced(body)
    if variable.symbol not in free(inner) or (
        free(inner) & free(wrt) and not isinstance(body, (Call, Apply))
    ):
        raise Unsupported("a derivative by a compound expression is not understood")
    return At(chained(ctx, inner, [(variable, False)], sign), (Definition(variable, wrt),))


def _at_point(
    ctx: Context, use: Mention, inside: Syntax, variables: Sequence[Variable], sign: Sign
) -> Term:
    """The derivative of a function by some of its parameters, at other arguments."""
    call = apply(ctx, use, inside)
    if not isinstance(call, Call):
        return chained(ctx, call, variables, sign)
    found = ctx.definitions.get(use.key)
    found, call = found and ctx.current(found), ctx.current(call)
    variables = [(ctx.current(term), row) for term, row in variables]
    roots = list(dict.fromkeys(root(term) for term, _ in variables))
    if found is not None:
        slots = list(found.parameters)
    elif all(var in call.args for var in roots):
        slots = list(call.args)
    elif len(call.args) == 1 == len(roots):
        slots = [roots[0]]
    else:
        raise Unsupported(f"which argument of {use.name} is varied is not clear")
    if len(slots) == 1 == len(roots) and slots[0].shape == roots[0].shape:
        slots = [roots[0]]
    pairs = list(zip(slots, call.args, strict=True))
    generic = replace(call, args=tuple(slot if slot in roots else got for slot, got in pairs))
    held = {slot.symbol for slot in roots}
    if any(slot not in roots and free(got) & held for slot, got in pairs):
        raise Unsupported(f"which argument of {use.name} is varied is not clear")
    term = chained(ctx, generic, variables, sign)
    bindings = [
        Definition(s, got) for s, got in pairs if s in roots and s != got and isinstance(s, Var)
    ]
    return At(term, tuple(bindings)) if bindings else term
