"""Derivatives that are written with a letter: the Hessian H and the Jacobian J."""

from collections.abc import Sequence
from dataclasses import replace

from derivations.latex.parsing.lettering import as_script
from derivations.latex.parsing.source import to_source
from derivations.latex.patterns import factors_of, is_argument
from derivations.latex.reading.context import Context
from derivations.latex.reading.derivatives import variable
from derivations.latex.reading.gradients import read_gradient
from derivations.latex.reading.shapes import expect_matrix
from derivations.latex.symbols.priors import Usually
from derivations.latex.syntax import Bracket, Letter, Mark, Number, Product, Script, Syntax, Word
from derivations.terms import Derivative, Term


def read_lettered(ctx: Context, run: Product, at: int) -> tuple[Term, int] | None:
    r"""`\mathrm{H}_x f(x)`, `\mathbf{H} f(a)`, `\mathrm{H}_{\log p(x)}` and `\mathrm{J}_x f`."""
    head, use = as_script(run.factors[at]), ctx.mention(run.factors[at])
    letter, scope = head.base, ctx.scope
    if not (use and isinstance(letter, Letter) and letter.font in ("roman", "bold")):
        return None
    is_known = not {use.key, use.name}.isdisjoint((*scope.definitions, *scope.shapes))
    is_known |= not head.sub and len(scope.usage.fonts.get((letter.text, ()), ())) > 1
    if is_known or head.sup or head.primes or letter.accents:
        return None
    rest, is_hessian = run.factors[at + 1 :], letter.text == "H"
    function = ctx.mention(rest[0]) if rest else None
    naming = function and scope.definitions.get(function.key)
    parameters = naming.parameters if naming else ()
    is_applied = head.sub in parameters or (is_hessian and parameters and not head.sub)
    first, *others = factors_of(head.sub or letter)
    is_of_subscript = is_hessian and isinstance(first, Word) and Bracket in map(type, others)
    is_by_weights = letter.font == "roman" and getattr(head.sub, "text", "") in Usually.WEIGHT
    is_of_vector = is_by_weights and not is_hessian and function and not function.power
    if not (is_applied or is_of_subscript or is_of_vector):
        return None
    if ctx.choose(f"{to_source(run.factors[at])} is a matrix of its own"):
        return None
    nabla, order = Mark(head.span, r"\nabla"), Number(head.span, "2") if is_hessian else None
    if is_applied:
        sign = Script(head.span, nabla, head.sub, order)
        return read_gradient(ctx, replace(run, factors=(*run.factors[:at], sign, *rest)), at)
    assert head.sub is not None
    if is_of_subscript:
        factors = Script(head.span, nabla, None, order), *factors_of(head.sub)
        return ctx.read(Product(head.span, factors)), at + 1
    return _jacobian(ctx, rest, head.sub, at)


def _jacobian(
    ctx: Context, rest: Sequence[Syntax], wrt: Syntax, at: int
) -> tuple[Term, int] | None:
    """It has a row for each output, whatever the layout of the gradients beside it."""
    is_call = rest[1:] and isinstance(rest[1], Bracket) and is_argument(rest[1].body)
    body = ctx.read(Product(wrt.span, tuple(rest[:2])) if is_call else rest[0])
    point = variable(ctx, wrt)[0]
    for term in (body, point):
        expect_matrix(ctx, term)
    body, point = ctx.current(body), ctx.current(point)
    if body.is_scalar or point.is_scalar or body.shape[1] != 1 or point.shape[1] != 1:
        return None
    ctx.varied.append((body, point))
    return Derivative(body, point), at + 2 + bool(is_call)
