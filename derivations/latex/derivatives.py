"""Every way to write a derivative: ∂f/∂x, d/dx, ∇, ∂_x and primes, at a point or not."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from derivations.latex.calls import apply, outer_scripts
from derivations.latex.context import Context, Stale
from derivations.latex.errors import LatexError
from derivations.latex.evidence import is_argument, is_differential, is_transpose, items_of, stem
from derivations.latex.lettering import base_of, is_mark
from derivations.latex.matrices import block
from derivations.latex.names import Mention, function_name, is_quotient, separate, span_of
from derivations.latex.operators import bracket_at, is_derivative, is_operator, is_sign
from derivations.latex.shapes import scalar
from derivations.latex.symbols import read_symbol
from derivations.latex.syntax import (
    Bracket,
    Command,
    Letter,
    Number,
    Product,
    Script,
    Syntax,
    walk,
)  # fmt: skip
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
    unfold_all,
)  # fmt: skip
from derivations.terms import walk as walk_terms

Sign = Literal["partial", "d", "nabla"]
Variable = tuple[Term, bool]  # what is varied, and whether it was written transposed

_MAX_ORDER = 8
# What a bare prime or nabla varies, likeliest first.
_USUAL_VARIABLES = ("x", "t", "w", r"\theta", r"\beta", "W", "z")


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
    while end + 1 < len(factors) and _order(factors[at]) > 1 and is_differential(factors[end]):
        end += 2
    above, below = (
        Product(run.span, part) for part in (factors[at:slash], factors[slash + 1 : end])
    )
    return _derivative(ctx, above, below, run, end)


def _order(node: Syntax) -> int:
    if not isinstance(node, Script) or node.sup is None:
        return 1
    if isinstance(node.sup, Number) and node.sup.digits in map(str, range(1, _MAX_ORDER + 1)):
        return int(node.sup.digits)
    raise Unsupported(f"a derivative is understood of a fixed order, up to {_MAX_ORDER}")


def _derivative(
    ctx: Context, above: Product, below: Product, run: Product, at: int
) -> tuple[Term, int]:
    sign: Sign = "partial" if is_mark(base_of(above.factors[0]), r"\partial") else "d"
    variables = _variables(ctx, below, _order(above.factors[0]))
    if len(above.factors) == 1:
        end = _reach(ctx, run, at)
        return _differentiate(ctx, span_of(run, at, end), variables, sign), end
    body = span_of(above, 1)
    point = bracket_at(run, at, "(")
    use = ctx.mention(body)
    if point is not None and use is not None and _is_point(ctx, use, point):
        term = _at_point(ctx, use, point.body, variables, sign)
        return outer_scripts(ctx, term, run.factors[at]), at + 1
    return _differentiate(ctx, body, variables, sign), at


def _is_point(ctx: Context, use: Mention, bracket: Bracket) -> bool:
    """Whether the bracket after df/dx says where it is taken."""
    naming = ctx.scope.definitions.get(use.key)
    function = bool(naming.parameters) if naming else stem(use.letter) in ctx.scope.evidence.called
    if is_argument(bracket.body):
        return function or naming is None
    return function and not ctx.choose(("a bracket multiplies a derivative", use.name))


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
        count = _order(below.factors[start])
        if isinstance(piece, Script) and isinstance(piece.sup, Number) and order > len(pieces):
            count = _order(piece)
            piece = replace(piece, sup=None) if piece.sub or piece.primes else piece.base
        variables += [variable(ctx, piece)] * count
    if len(variables) != order and not (order == 1 and ctx.open):
        raise LatexError("the orders above and below the line differ", below.span)
    matrices = any(not term.is_scalar for term, _ in variables)
    return variables if matrices else variables[::-1]


def variable(ctx: Context, node: Syntax) -> Variable:
    row = isinstance(node, Script) and is_transpose(node.sup)
    term = ctx.read(node)
    if isinstance(term, Const):
        ctx.learn("varied", "e" if term.name == "e" else r"\pi")
        raise Stale("a constant is varied")
    if isinstance(term, Pow) and isinstance(term.exponent, Var) and isinstance(term.base, Var):
        ctx.learn("iterated", term.base.name)
    if isinstance(term, Transpose) and row:
        term = term.arg
    if isinstance(term, Call) and (use := ctx.mention(node)) is not None:
        raise Unsupported(f"a derivative by the function {use.name} is not understood")
    return term, row


def _reach(ctx: Context, run: Product, start: int) -> int:
    """Where the operand of d/dx ends: after a bracket that closes it off, or with the product."""
    factors = run.factors
    if start >= len(factors):
        raise LatexError("the derivative lacks its operand", factors[-1].span)
    if is_operator(factors[start]):
        return len(factors)
    later = [at for at in range(start + 1, len(factors)) if is_derivative(factors[at])]
    last = later[0] - is_sign(factors[later[0] - 1]) if later else len(factors)
    if isinstance(factors[start], Bracket):
        first, closed = start + 1, True
    elif bracket_at(run, start + 1, "(", "[") and ctx.mention(factors[start]):
        first = start + 2
        closed = first < last and (
            is_sign(factors[first]) or first in run.gaps or not _is_call(run, first)
        )
    else:
        first = next((at for at in range(start + 1, last) if is_mark(factors[at], r"\cdot")), last)
        closed = False
    if first >= last or is_mark(factors[first], "/"):
        return last
    if isinstance(factors[start], Bracket) and bracket_at(run, first, "("):
        closed = base_of(factors[start]).kind != "("  # type: ignore[union-attr]
    other = ctx.choose(("the reach of a derivative", factors[start]))
    return first if closed != bool(other) else last


def _is_call(run: Product, at: int) -> bool:
    return isinstance(run.factors[at], Letter) and bracket_at(run, at + 1, "(") is not None


def _differentiate(ctx: Context, node: Syntax, variables: Sequence[Variable], sign: Sign) -> Term:
    match separate(node, ctx.scope).factors:
        case (head, Bracket(kind="(") as point) if use := ctx.mention(head):
            if _is_evaluated(ctx, use, point.body, variables):
                return _at_point(ctx, use, point.body, variables, sign)
    return _chained(ctx, ctx.read(node), variables, sign)


def _is_evaluated(
    ctx: Context, use: Mention, inside: Syntax, variables: Sequence[Variable]
) -> bool:
    """Whether ∇_w L(ŵ) is the gradient of L at ŵ: the variable is a parameter of L, not in ŵ."""
    naming = ctx.scope.definitions.get(replace(use, name=function_name(use, inside, ctx.scope)).key)
    if naming is None or not naming.parameters or use.power or use.primes:
        return False
    names = {root(term).name for term, _ in variables if isinstance(term, Var | Part)}
    wanted = {found.name for p in naming.parameters if (found := ctx.mention(p))}
    given = {found.name for part in _outermost(inside) if (found := ctx.mention(part))}
    if not names <= wanted or names & given:
        return False
    via = any(name in ctx.scope.definitions for name in given)
    return not via or not ctx.choose(("the argument depends on the variable", use.name))


def _outermost(node: Syntax) -> list[Syntax]:
    bases = {
        id(part.base)
        for part in walk(node)
        if isinstance(part, Script)
        and not isinstance(part.sup, Number)
        and not is_transpose(part.sup)
    }
    return [part for part in walk(node) if id(part) not in bases]


def _chained(ctx: Context, body: Term, variables: Sequence[Variable], sign: Sign) -> Term:
    for count, (wrt, row) in enumerate(variables):
        if not isinstance(wrt, Var | Part | Pow):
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
        ctx.varied.append((body, wrt))
        term: Term = Derivative(body, wrt, sign=sign)
        if len(variables) == 1 and 1 in wrt.shape and not wrt.is_scalar:
            term = _laid_out(ctx, term, body, row, sign)
        body = term
    return body


def _laid_out(ctx: Context, term: Term, body: Term, row: bool, sign: Sign) -> Term:
    """The layouts in order: gradients as columns with Jacobians, all columns, and all rows."""
    if row:
        return Transpose(term) if body.is_scalar else term
    if isinstance(body, Derivative) or (body.is_scalar and sign == "nabla" and not ctx.open):
        return term
    layout = ctx.choose("layout", 3)
    return Transpose(term) if layout == (2 if body.is_scalar else 1) else term


def _by_expression(ctx: Context, body: Term, wrt: Term, sign: Sign) -> Term:
    """∂f(g(x))/∂g(x): the expression is a variable wherever it stands in the body."""
    variable = fresh(Var("u", wrt.shape), body)

    def replaced(node: Term) -> Term:
        return variable if node == wrt else node.map(replaced)

    inner = replaced(body)
    if variable.symbol not in free(inner) or (
        free(inner) & free(wrt) and not isinstance(body, Call | Apply)
    ):
        raise Unsupported("a derivative by a compound expression is not understood")
    return At(_chained(ctx, inner, [(variable, False)], sign), (Definition(variable, wrt),))


def _at_point(
    ctx: Context, use: Mention, inside: Syntax, variables: Sequence[Variable], sign: Sign
) -> Term:
    """The derivative of a function by some of its parameters, at other arguments."""
    call = apply(ctx, use, inside)
    if not isinstance(call, Call):
        return _chained(ctx, call, variables, sign)
    found = ctx.definitions.get(use.key)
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
    term = _chained(ctx, generic, variables, sign)
    bindings = [
        Definition(s, got) for s, got in pairs if s in roots and s != got and isinstance(s, Var)
    ]
    return At(term, tuple(bindings)) if bindings else term


def read_gradient(ctx: Context, run: Product, at: int) -> tuple[Term, int] | None:
    r"""`\nabla_w`, `\nabla^2`, `\partial_x`, and `\nabla f(a)` without a variable."""
    factor = run.factors[at]
    head = factor if isinstance(factor, Script) else Script(factor.span, factor)
    nabla = is_mark(base_of(factor), r"\nabla")
    if not nabla and not (is_mark(base_of(factor), r"\partial") and head.sub):
        return None
    row = is_transpose(head.sup)
    order = 1 if row else _order(head)
    if head.sub is not None:
        end = _reach(ctx, run, at + 1)
        nodes = items_of(head.sub) if nabla else separate(head.sub, ctx.scope).factors
        variables = [variable(ctx, node) for node in nodes]
        operand = span_of(run, at + 1, end)
        if nabla and len(variables) > 1 and order == 1:
            parts = [[_differentiate(ctx, operand, [each], "nabla")] for each in variables]
            return block(ctx, parts), end
        variables = variables * order if len(variables) == 1 else variables
        term = _differentiate(ctx, operand, variables, "nabla" if nabla else "partial")
    elif (
        at + 1 < len(run.factors)
        and (use := ctx.mention(run.factors[at + 1]))
        and (point := bracket_at(run, at + 2, "("))
        and use.power is None
    ):
        term, end = _gradient_at(ctx, apply(ctx, use, point.body), order), at + 3
        term = outer_scripts(ctx, term, run.factors[at + 2])
    else:
        end = _reach(ctx, run, at + 1)
        body = ctx.read(span_of(run, at + 1, end))
        if isinstance(body, Call):
            term = _gradient_at(ctx, body, order)
        else:
            term = _chained(ctx, body, [(_sole_variable(ctx, body, True), False)] * order, "nabla")
    return (Transpose(term) if row else term), end


def _gradient_at(ctx: Context, call: Term, order: int) -> Term:
    """The gradient or the Hessian of a function by all its arguments, at those arguments."""
    if not isinstance(call, Call):
        return _chained(ctx, call, [(_sole_variable(ctx, call, True), False)] * order, "nabla")
    indices = {Var(name) for name in ctx.scope.evidence.indices}
    slots: list[Term] = []
    for argument in call.args:
        position = argument in indices and len(call.args) > 1 and not slots
        slots.append(argument if position else fresh(Var("u", argument.shape), call, *slots))
    pairs = [
        (s, got) for s, got in zip(slots, call.args, strict=True) if isinstance(s, Var) and s != got
    ]
    generic = replace(call, args=tuple(slots))
    if len(pairs) == 1:
        term = _chained(ctx, generic, [(pairs[0][0], False)] * order, "nabla")
    elif order > 2:
        raise Unsupported("a derivative of this order is not a matrix")
    else:
        firsts = [Derivative(generic, slot) for slot, _ in pairs]
        seconds = [[Derivative(first, slot) for slot, _ in pairs] for first in firsts]
        term = block(ctx, [[first] for first in firsts] if order == 1 else seconds)
    return At(term, tuple(Definition(*pair) for pair in pairs))


def _sole_variable(ctx: Context, body: Term, vector: bool = False) -> Var:
    """The variable of a derivative that names none."""
    definitions = [found for found in ctx.definitions.values() if found is not None]
    (unfolded,) = unfold_all([body], definitions)
    symbols = free(unfolded)
    found = [n for n in walk_terms(unfolded) if isinstance(n, Var) and n.symbol in symbols]
    found = [var for var in found if not var.indices]
    if vector and any(not var.is_scalar for var in found):
        found = [var for var in found if not var.is_scalar]
    usual = _USUAL_VARIABLES[2:] + _USUAL_VARIABLES[:2] if vector else _USUAL_VARIABLES
    letters = {var: ctx.used[var.name].letter.text for var in found if var.name in ctx.used}
    if len(found) == 1 and (vector or letters.get(found[0]) not in ("a", "c", "C", "k")):
        return found[0]
    likely = [var for text in usual for var in found if letters.get(var) == text]
    if not likely and vector:
        raise Unsupported("the variable of the gradient is not clear")
    return likely[0] if likely else Var("x")


def read_primed(ctx: Context, subject: Mention | Syntax, primes: int = 0) -> Term:
    """A prime without an argument: a transpose, a derivative, or part of a name."""
    if isinstance(subject, Mention):
        use, scope = subject, ctx.scope
        primes, plain = use.primes, replace(use, primes=0, power=None)
        if use.primed.key in scope.definitions or use.primed.key in scope.shapes:
            return read_symbol(ctx, use.primed)
        declared = scope.shapes.get(plain.key)
        matrix = bool(declared and declared.sizes) or (ctx.open and use.is_bold and use.is_capital)
        if matrix and primes == 1 and not (ctx.open and ctx.choose(("a prime names", use.name))):
            return Transpose(read_symbol(ctx, plain))
        naming = scope.definitions.get(plain.key)
        varies = bool(scope.dependent.get(use.name)) or ctx.knows("primes", "derive")
        if naming is None and not varies:
            return read_symbol(ctx, use.primed)
        if naming and not naming.parameters and ctx.open and not varies:
            if not ctx.choose(("a prime derives", use.name)):
                return read_symbol(ctx, use.primed)
        body = read_symbol(ctx, plain)
        if naming is None:
            name = scope.dependent.get(use.name, ("x",))[0]
            ctx.learn("varies", use.name)
            return _chained(ctx, body, [(Var(name), False)] * primes, "d")
    else:
        body = ctx.read(subject)
    if not body.is_scalar and primes == 1:
        return Transpose(body)
    if not isinstance(subject, Mention):
        ctx.learn("primes", "derive")
    varying = [v for v in walk_terms(body) if isinstance(v, Var) and ctx.knows("varies", v.name)]
    wrt = Var("x") if varying else _sole_variable(ctx, body)
    return _chained(ctx, body, [(wrt, False)] * min(primes, _MAX_ORDER + 1), "d")
