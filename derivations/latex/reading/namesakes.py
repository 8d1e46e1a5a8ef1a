"""Symbols whose subscript may tie them to a variable: the β₀ of a β, and the μ_z of a z.

Taken as constants, they would drop out of an optimum over β, or come out of a mean over z.
"""

from derivations import terms as t
from derivations.latex.parsing.source import to_source
from derivations.latex.reading.context import Context
from derivations.latex.symbols.names import Mention
from derivations.latex.syntax import Syntax
from derivations.terms import Node, Term, Var
from derivations.terms.chance import Outcome, found_in, plain_name, rewritten
from derivations.terms.densities import Density


def numbered_parts(ctx: Context, x: Var, body: Node) -> list[Var]:
    """The x₁ that may be entries of x. One that stands where x could is another point."""
    uses = {use.name for use in _open_uses(ctx) if use.numbers and _is_of(x, use.letter)}
    if not uses or ((shape := ctx.scope.shapes.get(x.name)) and not shape.sizes):
        return []
    found = (v for v in found_in(Var, body) if v.name in uses and v.is_scalar)
    points = {each.value for each in found_in(Outcome, body)}
    return [v for v in found if v not in points and not are_peers(x, v, body)]


def labelled_by(ctx: Context, x: Var, body: Node) -> list[Var]:
    """The μ_x that may be functions of x. Beside x − μ_x, all such describe the law of x."""
    uses = {use.name for use in _open_uses(ctx) if use.label and _is_of(x, use.label)}
    found = [v for v in found_in(Var, body) if v.name in uses] if uses else []
    return [] if any(are_peers(x, v, body) for v in found) else found


def unless_constant(ctx: Context, found: list[Var], x: Term) -> list[Var]:
    """The symbols, or none in the less likely reading."""
    names, verb = " and ".join(map(t.to_text, found)), "do" if found[1:] else "does"
    return found if found and not ctx.choose(f"{names} {verb} not vary with {t.to_text(x)}") else []


def with_namesakes(ctx: Context, x: Term, body: Term) -> Term:
    """The body of a sum over the values of x, with its namesakes as unknown functions of x."""
    if not isinstance(x, Var) or x.indices or not x.name.rstrip("}")[-1].islower():
        return body  # The μ_X of a capital is its mean.
    found = unless_constant(ctx, numbered_parts(ctx, x, body) + labelled_by(ctx, x, body), x)
    if not found:
        return body
    ctx.opaque.update(var.name for var in found)
    return rewritten(body, lambda v: t.Call(v.name, (*v.indices, x), v.shape) if v in found else v)


def _open_uses(ctx: Context) -> list[Mention]:
    """The subscripted symbols that the text neither defines nor calls constant."""
    return [
        use
        for use in ctx.used.values()
        if use.label and use.key not in ctx.scope.definitions
        if use.name not in ctx.scope.dependent
    ]


def _is_of(x: Var, node: Syntax) -> bool:
    text = to_source(node)
    return plain_name(text) == plain_name(x.name) and text.islower() == x.name.islower()


def are_peers(x: Var, other: Var, body: Node) -> bool:
    """Whether one is taken from the other, locates its law, or takes its place in a function."""
    for node in t.walk(body):
        match node:
            case t.Add(terms) if {x, t.Neg(other)} <= {*terms} or {other, t.Neg(x)} <= {*terms}:
                return True
            case Density() if node.point == x and other.symbol in t.free(node):
                return True
            case t.Call(_, args) if other in args:
                if t.substitute(node, {other: x}) in t.walk(body):
                    return True
    return False
