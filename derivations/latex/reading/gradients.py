"""Derivatives written with ∇, ∂_x or a prime, which often leave their variable unsaid."""

from dataclasses import replace

from derivations.latex.errors import MAX_ORDER
from derivations.latex.parsing.lettering import as_script, base_of, is_mark
from derivations.latex.patterns import is_transpose, items_of
from derivations.latex.reading.calls import apply, outer_scripts
from derivations.latex.reading.context import Context
from derivations.latex.reading.derivatives import (
    chained,
    differentiate,
    operand_end,
    order_of,
    variable,
)
from derivations.latex.reading.matrices import block
from derivations.latex.reading.symbols import read_symbol
from derivations.latex.symbols.names import Mention
from derivations.latex.symbols.operators import bracket_at
from derivations.latex.symbols.words import separate, span_of
from derivations.latex.syntax import Product, Syntax
from derivations.terms import (
    At,
    Call,
    Definition,
    Derivative,
    Term,
    Transpose,
    Unsupported,
    Var,
    free,
    fresh,
    unfold_all,
)
from derivations.terms import walk as walk_terms

# What a bare prime or nabla varies, likeliest first.
_USUAL_VARIABLES = ("x", "t", "w", r"\theta", r"\beta", "W", "z")


def read_gradient(ctx: Context, run: Product, at: int) -> tuple[Term, int] | None:
    r"""`\nabla_w`, `\nabla^2`, `\partial_x`, and `\nabla f(a)` without a variable."""
    factor = run.factors[at]
    head = as_script(factor)
    nabla = is_mark(base_of(factor), r"\nabla")
    if not nabla and not (is_mark(base_of(factor), r"\partial") and head.sub):
        return None
    row = is_transpose(head.sup)
    order = 1 if row else order_of(head)
    if head.sub is not None:
        end = operand_end(ctx, run, at + 1)
        nodes = items_of(head.sub) if nabla else separate(head.sub, ctx.scope).factors
        variables = [variable(ctx, node) for node in nodes]
        operand = span_of(run, at + 1, end)
        if nabla and len(variables) > 1 and order == 1:
            parts = [[differentiate(ctx, operand, [each], "nabla")] for each in variables]
            return block(ctx, parts), end
        variables = variables * order if len(variables) == 1 else variables
        term = differentiate(ctx, operand, variables, "nabla" if nabla else "partial")
    elif (
        at + 1 < len(run.factors)
        and (use := ctx.mention(run.factors[at + 1]))
        and (point := bracket_at(run, at + 2, "("))
        and use.power is None
    ):
        term, end = _gradient_at(ctx, apply(ctx, use, point.body), order), at + 3
        term = outer_scripts(ctx, term, run.factors[at + 2])
    else:
        end = operand_end(ctx, run, at + 1)
        body = ctx.read(span_of(run, at + 1, end))
        if isinstance(body, Call):
            term = _gradient_at(ctx, body, order)
        else:
            term = chained(ctx, body, [(_sole_variable(ctx, body, True), False)] * order, "nabla")
    return (Transpose(term) if row else term), end


def _gradient_at(ctx: Context, call: Term, order: int) -> Term:
    """The gradient or the Hessian of a function by all its arguments, at those arguments."""
    if not isinstance(call, Call):
        return chained(ctx, call, [(_sole_variable(ctx, call, True), False)] * order, "nabla")
    indices = {Var(name) for name in ctx.scope.usage.indices}
    slots: list[Term] = []
    for argument in call.args:
        position = argument in indices and len(call.args) > 1 and not slots
        slots.append(argument if position else fresh(Var("u", argument.shape), call, *slots))
    pairs = [
        (s, got) for s, got in zip(slots, call.args, strict=True) if isinstance(s, Var) and s != got
    ]
    generic = replace(call, args=tuple(slots))
    if len(pairs) == 1:
        term = chained(ctx, generic, [(pairs[0][0], False)] * order, "nabla")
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
        doubtful = naming and not naming.parameters and ctx.open and not varies
        if doubtful and not ctx.choose(("a prime derives", use.name)):
            return read_symbol(ctx, use.primed)
        body = read_symbol(ctx, plain)
        if naming is None:
            name = scope.dependent.get(use.name, ("x",))[0]
            ctx.learn("varies", use.name)
            return chained(ctx, body, [(Var(name), False)] * primes, "d")
    else:
        body = ctx.read(subject)
    if not body.is_scalar and primes == 1:
        return Transpose(body)
    if not isinstance(subject, Mention):
        ctx.learn("primes", "derive")
    varying = [v for v in walk_terms(body) if isinstance(v, Var) and ctx.knows("varies", v.name)]
    wrt = Var("x") if varying else _sole_variable(ctx, body)
    return chained(ctx, body, [(wrt, False)] * min(primes, MAX_ORDER + 1), "d")
