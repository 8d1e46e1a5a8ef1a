"""Double bars, and what their subscript makes of them for a vector and for a matrix."""

import re
from typing import Any

from derivations import terms as t
from derivations.latex.parsing.source import to_source
from derivations.latex.patterns import is_transpose
from derivations.latex.reading.context import Context
from derivations.latex.reading.shapes import expect_matrix
from derivations.latex.symbols.operators import is_derivative
from derivations.latex.syntax import Bracket, Chain, Letter, Script, Syntax, walk
from derivations.terms import ONE, ZERO, Term

_ORDERS = {
    **{order: order for order in ("1", "2", "F", "max", "*")},
    "infty": "inf",
    "Fro": "F",
    "fro": "F",
    "op": "2",
    **dict.fromkeys(("KF", "nuc", "tr", "ast"), "*"),
}


def order_of(sub: Syntax) -> Any:
    """The order that a subscript names, or None."""
    return _ORDERS.get(re.sub(r"\\(math|text|operator)[a-z]*|[\\{} ]", "", to_source(sub)))


def is_own_space(ctx: Context, sub: Syntax | None) -> bool:
    """Whether it is the ℋ of a statement that has no other norm or inner product."""
    if not (isinstance(sub, Letter) and sub.font == "cal" and sub.text == "H"):
        return False
    nodes = [node for top in ctx.statement for node in walk(top)]
    fences = sum(isinstance(node, Bracket) and node.kind in ("||", "<") for node in nodes)
    normed = {node.body for node in nodes if isinstance(node, Bracket) and node.kind == "||"}
    has_entries = any(isinstance(node, Script) and node.base in normed for node in nodes)
    if fences > nodes.count(sub) or has_entries or any(map(is_transpose, nodes)):
        raise t.Unsupported("how the norm of a Hilbert space stands to others is not known")
    return True


def read_norm(ctx: Context, body: Syntax, sub: Syntax | None) -> Term:
    term = ctx.read(body)
    expect_matrix(ctx, term)
    sub = None if is_own_space(ctx, sub) else sub
    order: Any = "" if sub is None else order_of(sub)
    if sub is not None and order is None:
        return _with_parameter(ctx, term, ctx.read(sub))
    if order in ("1", "2", "inf") and 1 not in term.shape and not _beside_a_vector(ctx):
        ctx.unify(term.shape[1], 1)
    term = ctx.current(term)
    if 1 in term.shape or order == "F":
        return t.Norm(term, "inf" if order == "max" else "2" if order == "*" else order)
    if not order:
        is_induced = ctx.choose("the norm of a matrix is the spectral one")
        return t.MatrixNorm(term, "2") if is_induced else t.Norm(term)
    if order in ("max", "*") or (not _is_loss(ctx) and _compares_norms(ctx, body)):
        return t.MatrixNorm(term, order)
    # In a loss, these subscripts mostly mean the matrix taken as one long vector.
    is_loss = _is_loss(ctx)
    other = "is the induced one" if is_loss else "is taken over all entries"
    if is_loss == ctx.choose(f"the norm of a matrix {other}"):
        return t.MatrixNorm(term, order)
    if is_loss:
        ctx.taken.append("the norm of a matrix over all its entries")
    return t.Norm(term, order)


def _compares_norms(ctx: Context, body: Syntax) -> bool:
    """Whether the statement takes norms of two kinds of one matrix."""
    scripts = (node for top in ctx.statement for node in walk(top) if isinstance(node, Script))
    bars = Bracket(body.span, "||", body)
    return len({node.sub for node in scripts if node.base == bars}) > 1


def _beside_a_vector(ctx: Context) -> bool:
    """Whether a product or an inverse has shown some capital to be a matrix: ‖Ax‖ ≤ ‖A‖ ‖x‖."""
    return not _is_loss(ctx) and "vector" in ctx.constraints.kinds.values()


def _is_loss(ctx: Context) -> bool:
    """Whether the formula is being defined, differentiated or taken by itself."""
    if ctx.frame.owner or not any(isinstance(top, Chain) for top in ctx.statement):
        return True
    return any(is_derivative(node) for top in ctx.statement for node in walk(top))


def _with_parameter(ctx: Context, term: Term, parameter: Term) -> Term:
    """‖x‖_p, the count ‖x‖₀, and ‖x‖_A for a matrix A."""
    if term.shape[1] != 1 or term.is_scalar or not isinstance(parameter, (t.Var, t.Num, t.Inverse)):
        raise t.Unsupported("this norm is not understood")
    expect_matrix(ctx, parameter, capitals_only=True)
    if not parameter.is_scalar:
        ctx.constraints.unify(*((size, term.shape[0]) for size in parameter.shape))
        term, parameter = ctx.current(term), ctx.current(parameter)
        return t.call("sqrt", t.mul(t.Transpose(term), parameter, term))
    index = t.fresh(t.Var("i"), term, parameter)
    entry, last = t.Part(term, index, ONE), t.size_term(term.shape[0])
    if parameter == ZERO:
        return t.Sum(index, ONE, last, t.Cases(((ONE, t.Relation("!=", entry, ZERO)),), ZERO))
    sides = (side for fact in ctx.scope.facts for side in fact.chain.sides)
    if isinstance(parameter, t.Var) and parameter.name not in map(to_source, sides):
        ctx.unknown.add("a norm of any order")
    return t.Pow(
        t.Sum(index, ONE, last, t.Pow(t.call("abs", entry), parameter)), t.Div(ONE, parameter)
    )
