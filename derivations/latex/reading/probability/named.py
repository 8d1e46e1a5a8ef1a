"""The named laws: N(x | μ, σ²) as a density, and N(μ, σ²) after a ∼."""

from collections.abc import Sequence

from derivations import terms as t
from derivations.latex.patterns import is_letter
from derivations.latex.reading.context import Context
from derivations.latex.reading.probability.events import read_value
from derivations.latex.reading.shapes import expect_matrix, same_shape, square
from derivations.latex.symbols.chance import Written, calls_in
from derivations.latex.symbols.laws import law_named
from derivations.latex.symbols.priors import Usually
from derivations.latex.syntax import Script, Syntax
from derivations.terms import Term
from derivations.terms.densities import Density, Law


def has_density(body: Syntax, point: Syntax) -> bool:
    return any(law_named(call.head) and call.events == (point,) for call in calls_in(body))


def read_density(ctx: Context, call: Written) -> Term | None:
    """N(x | μ, Σ), N(x; μ, Σ) and N_x(μ, Σ)."""
    law, head = law_named(call.head), call.head
    use = ctx.mention(head)
    if law is None or (use and use.key in ctx.scope.definitions):
        return None
    if len(call.events) == 1 and len(call.conditions) == law.arity:
        return density(ctx, law, read_value(ctx, call.events[0]), call.conditions)
    point = head.sub if isinstance(head, Script) and call.letter.font == "cal" else None
    is_size = is_letter(point, *Usually.SIZE.letters[:5])
    if point and not is_size and len(call.events) == law.arity and not call.conditions:
        return density(ctx, law, ctx.read(point), call.events)
    if call.letter.font == "cal" and len(call.events) == law.arity:
        raise t.Unsupported("a distribution stands where a value should")
    return None


def density(ctx: Context, law: Law, point: Term, written: Sequence[Syntax]) -> Density:
    parameters = [ctx.read(getattr(node, "sides", [node])[-1]) for node in written]
    if law.name == "normal":
        return _normal(ctx, point, parameters[0], parameters[1], written[1])
    if law.name in ("categorical", "Dirichlet"):
        expect_matrix(ctx, parameters[0])
    if law.name == "Dirichlet" or (law.name == "categorical" and not point.is_scalar):
        point, *parameters = same_shape(ctx, [point, *parameters])
    if law.name in ("Gamma", "exponential"):
        is_scale = is_letter(written[-1], r"\theta") and law.name == "Gamma"
        kind = "rate" if is_scale else "scale"
        if is_scale != ctx.choose(f"the last parameter of the {law.name} law is its {kind}"):
            parameters[-1] = t.Div(t.ONE, parameters[-1])
    return Density(law.name, ctx.current(point), tuple(map(ctx.current, parameters)))


def _normal(ctx: Context, point: Term, mean: Term, spread: Term, written: Syntax) -> Density:
    if is_letter(written, r"\sigma") and ctx.choose("N(μ, σ) gives the standard deviation"):
        spread = t.Pow(spread, t.TWO)
    if not point.is_scalar:
        expect_matrix(ctx, spread, capitals_only=True)
    point, mean = same_shape(ctx, [point, mean])
    if not ctx.unify(point.shape[1], 1):
        raise t.Unsupported("a normal law of a matrix is not understood")
    point, mean, spread = map(ctx.current, (point, mean, spread))
    if not spread.is_scalar:
        spread = square(ctx, spread)
        if not ctx.unify(spread.shape[0], point.shape[0]):
            expect_matrix(ctx, point)
    elif not point.is_scalar:
        spread = t.mul(spread, t.Identity(point.shape[0]))
    return Density("normal", ctx.current(point), (ctx.current(mean), ctx.current(spread)))
