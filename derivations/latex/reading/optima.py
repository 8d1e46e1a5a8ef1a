"""min, max, argmin and argmax over some variables."""

from typing import Literal

from derivations import terms as t
from derivations.latex.parsing.lettering import base_of, share_bounds
from derivations.latex.parsing.source import to_source
from derivations.latex.patterns import factors_of, items_of, limit_indices
from derivations.latex.reading.context import Context
from derivations.latex.reading.namesakes import are_peers
from derivations.latex.reading.probability.events import (
    is_probability,
    probabilities_around,
    read_value,
)
from derivations.latex.reading.propositions import all_of, read_condition
from derivations.latex.reading.shapes import scalar
from derivations.latex.symbols.chance import calls_in, is_greek, subscripts
from derivations.latex.symbols.given import split_space
from derivations.latex.syntax import Bracket, Chain, Letter, Syntax, walk
from derivations.terms import Term, Var
from derivations.terms.chance import found_in, plain_name, replaced
from derivations.terms.optima import INDICES, Optimum


def read_optimum(ctx: Context, name: str, sub: Syntax | None, body: Syntax) -> Term:
    written, conditions = _limits(sub, body) if sub is not None else ([], [])
    written = [_as_law(ctx, node) for node in written]
    unknowns = [read_value(ctx, node) for node in written]
    objective = ctx.read(body)
    match unknowns:
        case [t.Pow(Var(indices=()) as root, t.Num(2))] if root.is_scalar and not conditions:
            return _over_square(name, root, scalar(ctx, objective))
    calls = (call for call in calls_in(body) if not is_probability(ctx, call))
    functions = {call.letter for call in calls} & set(map(base_of, written))
    if all(type(node) is Letter for node in written) and not _is_known(ctx, sub):
        functions = set()  # `parameters` makes the function depend on its own letter.
    places = t.free(*(i for var in found_in(Var, objective) for i in var.indices))
    places |= t.free(*(i for p in found_in(t.Part, objective) for i in (p.row, p.column) if i))
    variables = [_as_used(ctx.current(x), objective) for x in unknowns if isinstance(x, Var)]
    if functions or not variables or len(variables) < len(unknowns):
        return _opaque(ctx, name, sub, objective, unknowns)
    is_index = any(x.symbol in places for x in variables)
    # The k = 1 of a maximum from k = 1 to K is no constraint.
    is_range = is_index and any(sign.kind == "=" for c in conditions for sign in c.signs)
    if (
        is_range
        or any(x.indices for x in variables)
        or (is_index and (variables[1:] or name[:3] != "arg"))
    ):
        return _opaque(ctx, name, sub, objective, unknowns)
    if any(_has_members(x, objective) for x in variables):
        if conditions or _is_known(ctx, sub) or not name.startswith("arg"):
            return _opaque(ctx, name, sub, objective, unknowns)
        ctx.unknown.add("the constraints of a family")
    if any(_holds_others(ctx, node, body) for node in written):
        raise t.Unsupported(f"how {name} varies the parts of its unknown is not understood")
    constraints, region = [], INDICES if is_index else ""
    for condition in conditions:
        space = condition.sides[-1]
        if condition.signs[0].kind == "in" and split_space(space)[1] is None:
            region = to_source(space)
        elif fact := read_condition(ctx, condition):
            constraints += [fact] if t.free(fact) else []
    term = scalar(ctx, ctx.current(objective))
    if not term.is_scalar and 1 in term.shape:
        raise t.Unsupported("the best entry of a vector is not understood")
    term = t.Cases(((term, all_of(constraints)),)) if constraints else term
    sense = _sense(name)
    for x in reversed(variables):
        term = Optimum(ctx.current(x), ctx.current(term), sense, name.startswith("arg"), region)
    return term


def _over_square(name: str, root: Var, objective: Term) -> Term:
    """An optimum over σ² is one over a positive variance, whose root is σ."""
    square = Var(f"{{{root.name}}}^{{2}}")
    plain = replaced(objective, t.Pow(root, t.TWO), square)
    if found_in(t.Derivative, objective) or square not in t.walk(plain):
        raise t.Unsupported(f"how {name} varies a square is not understood")
    plain = t.substitute(plain, {root: t.call("sqrt", square)})
    body = t.Cases(((plain, t.Relation(">", square, t.ZERO)),))
    return Optimum(square, body, _sense(name), name.startswith("arg"))


def _sense(name: str) -> Literal["min", "max"]:
    return "min" if name in ("min", "inf", "argmin") else "max"


def _limits(sub: Syntax, body: Syntax) -> tuple[list[Syntax], list[Chain]]:
    """The unknowns and the conditions of `w, b`, `w ∈ W`, `x : x > 0` and `‖w‖ = 1`."""
    items = share_bounds(items_of(sub))
    conditions = [item for item in items if isinstance(item, Chain)]
    written: list[Syntax] = [item for item in items if not isinstance(item, Chain)]
    for chain in conditions:
        subject = chain.sides[len(chain.sides) > 2]
        if isinstance(base_of(subject), Letter) and (chain.signs[0].kind == "in" or not written):
            written.append(subject)
    if not written and conditions:
        inside = [n for n in walk(conditions[0].sides[0]) if type(n) is Letter and n in walk(body)]
        written += [letter for letter in inside if letter.text.islower()][-1:]
    return list(dict.fromkeys(written)), conditions


def _as_law(ctx: Context, node: Syntax) -> Syntax:
    """An optimum over q(z) is one over q, and one over p_θ is one over θ."""
    calls = calls_in(node) if len(factors_of(node)) == 2 else []
    head = calls[0].head if calls and is_probability(ctx, calls[0]) else node
    is_law = any(call.head == head for call in probabilities_around(ctx))
    named = subscripts(head) if is_law else []
    return named[0] if len(named) == 1 and is_greek(named[0]) else head


def _holds_others(ctx: Context, node: Syntax, body: Syntax) -> bool:
    """Whether the objective has the w or the b of θ = (w, b)."""
    use = ctx.mention(node)
    naming = ctx.scope.definitions.get(use.key) if use else None
    lists = [naming.body] if naming else []
    lists += [f.chain.sides[-1] for f in ctx.scope.facts if f.chain.sides[0] == node]
    parts = (
        item for b in lists if isinstance(b, Bracket) for item in items_of(b.body) if b.body != item
    )
    return any(part in walk(body) for part in parts)


def _as_used(x: Var, objective: Term) -> Var:
    """The θ under an argmin may be bold in the objective."""
    if x.symbol in t.free(objective):
        return x
    names = plain_name(x.name), x.name.count("'")
    alike = (
        v for v in found_in(Var, objective) if (plain_name(v.name), v.name.count("'")) == names
    )
    return next(
        (v for v in alike if not v.indices and v.name[-2:].islower() == x.name[-2:].islower()), x
    )


def _has_members(x: Var, objective: Term) -> bool:
    """Whether w stands for all the w_i, which are then no entries of it, nor other points."""
    members = [v for v in found_in(Var, objective) if v.name == x.name and v.indices]
    points = {v.symbol for v in members if are_peers(x, v, objective)}
    return bool(t.free(objective) & {v.symbol for v in members} - points)


def _is_known(ctx: Context, sub: Syntax | None) -> bool:
    """Whether something is assumed of a letter that an optimum runs over."""
    letters = {letter.text for letter in limit_indices(sub)}
    known = {n.text for f in ctx.scope.facts for n in walk(f.chain) if isinstance(n, Letter)}
    return bool(letters & (known | set(ctx.scope.definitions)) - ctx.scope.usage.indices)


def _opaque(ctx: Context, name: str, sub: Syntax | None, objective: Term, over: list[Term]) -> Term:
    """Over a member, or nothing named, optima are equal if their objectives are."""
    if _is_known(ctx, sub):
        raise t.Unsupported(f"{name} runs over a symbol of which something is assumed")
    ctx.unknown.add(name)
    label = rf"\mathrm{{{name}}}_{{{to_source(sub) if sub else ''}}}"
    return t.Call(label, (objective,), over[0].shape if over and name[:3] == "arg" else t.SCALAR)
