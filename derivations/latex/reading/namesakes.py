"""Symbols that a subscript may tie to a variable: the β₀ of a β, the μ_z of a z, the z of a z_j.

Taken as constants, they would drop out of an optimum over β, or come out of a mean over z.
"""

from derivations import terms as t
from derivations.latex.parsing.source import to_source
from derivations.latex.reading.context import Context
from derivations.latex.symbols.names import Mention
from derivations.latex.syntax import Syntax
from derivations.terms import Node, Term, Var
from derivations.terms.chance import Outcome, Prob, found_in, plain_name, rewritten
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


def with_namesakes(ctx: Context, drawn: Outcome, body: Term, law: Term = t.ONE) -> Term:
    """The body of a sum over the values of a variable, with its namesakes as unknown functions."""
    x = drawn.value
    wholes = unless_constant(ctx, _wholes(ctx, drawn, t.mul(law, body)), x)
    ctx.unknown.update(f"how {t.to_text(v)} holds {t.to_text(drawn.variable)}" for v in wholes)
    found = []
    # The μ_X of a capital is its mean.
    if isinstance(x, Var) and not x.indices and x.name.rstrip("}")[-1].islower():
        found = unless_constant(ctx, numbered_parts(ctx, x, body) + labelled_by(ctx, x, body), x)
    ctx.opaque.update(var.name for var in found)
    if not (found := found + wholes):
        return body
    return rewritten(body, lambda v: t.Call(v.name, (*v.indices, x), v.shape) if v in found else v)


def _wholes(ctx: Context, drawn: Outcome, term: Term) -> list[Var]:
    """The z that z_j may be a part of, unless z_j is drawn given z, or is taken from it."""
    x, label = drawn.value, drawn.variable.label
    stem = label.partition("_")[0]
    if not isinstance(x, Var) or not (x.indices or stem != label):
        return []
    laws = (prob for prob in found_in(Prob, term) if drawn in prob.left)
    given = t.free(*(each.value for law in laws for each in law.right))
    return [
        var
        for var in found_in(Var, term)
        if plain_name(var.name) == plain_name(stem) and var.name.islower() == stem.islower()
        if var.symbol in t.free(term) - given and var.name not in ctx.scope.definitions
        if len(var.indices) != len(x.indices) or (var.name != x.name and not var.indices)
        if "'" not in var.name and not are_peers(x, var, term)
    ]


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
