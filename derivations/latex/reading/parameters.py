"""What depends on a parameter that is differentiated by or optimised, though no bracket shows it.

Taken as a constant, the Q^{π_θ}(s, a) under ∇_θ would drop out, and so would the q under min_q.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from derivations import terms as t
from derivations.latex.parsing.source import to_source
from derivations.latex.reading.context import Context
from derivations.latex.reading.layers import Parts
from derivations.latex.reading.namesakes import (
    are_peers,
    labelled_by,
    numbered_parts,
    unless_constant,
)
from derivations.latex.symbols.priors import Usually
from derivations.terms import Definition, Node, Prop, Symbol, Var
from derivations.terms.chance import Follows, Given, Prob, found_in, outcome, plain_name, rewritten
from derivations.terms.optima import Optimum

_TOKEN = re.compile(r"\\[A-Za-z]+|(?<![A-Za-z])[A-Za-z](?![A-Za-z])")
_PARAMETERS = r"\theta", r"\phi"
_PREDICTION = {r"\hat{y}", r"\hat{Y}"}


def with_parameters(
    ctx: Context, statement: Prop, facts: list[Prop], definitions: list[Definition]
) -> Parts:
    parts = Parts(statement, facts, definitions)
    optima = found_in(Optimum, statement)
    if not (optima or ctx.varied):
        return parts
    wrts = (t.root(d.wrt) for d in found_in(t.Derivative, statement))
    for x in dict.fromkeys([*(node.index for node in optima), *wrts]):
        if t.free(*x.indices) <= t.free(statement):
            parts = _depending(parts, x, _labelled(ctx, parts, x, optima))
            parts = _depending(parts, x, _namesakes(ctx, parts.statement, x))
    for node in found_in(Optimum, parts.statement):
        if unseen := _unseen(node, parts):
            ctx.unknown.add(f"how the objective depends on {t.to_text(node.index)}")
            parts = _depending(parts, node.index, unseen)
    return parts


def _labelled(
    ctx: Context, parts: Parts, x: Var, optima: Sequence[Optimum]
) -> frozenset[Symbol | str]:
    """The symbols and the families whose names show x, or show a law that has x for a parameter."""
    nodes = parts.statement, *parts.definitions
    probs = found_in(Prob, *nodes)
    letter, is_optimised = plain_name(x.name), any(node.index == x for node in optima)
    laws = {p.family for p in probs if any(x == o.value for o in p.right)} - {"p"}
    marks = {letter, x.name, *laws} if letter in Usually.WEIGHT or is_optimised else set()
    if not marks:
        return frozenset()

    def shows(script: str) -> bool:
        return not marks.isdisjoint(_TOKEN.findall(script))

    means = [to_source(sub) for sub in ctx.measures if sub is not None]
    means = means * bool(found_in(t.Expect, *nodes)) + [m.family for m in found_in(Given, *nodes)]
    if any(map(shows, means)):
        raise t.Unsupported(f"how an expectation depends on {t.to_text(x)} is not stated")
    found: set[Symbol | str] = {
        call.symbol
        for call in found_in(t.Call, *nodes)
        if shows(_scripts(call.name)) and x not in call.args
    }
    found |= {prob.family for prob in probs if shows(_scripts(prob.family))}
    calls = found_in(t.Call, *nodes)
    is_function = any(prob.family == letter for prob in probs) or any(
        _is_named(c, x) for c in calls
    )
    if is_optimised and is_function:  # So are f₁, f⁻¹ and q₁ made of it.
        found |= {call.symbol for call in calls if shows(call.name)}
        found |= {prob.family for prob in probs if shows(prob.family)}
        # Objectives that rank two functions differently may agree on the best of all.
        if not any(node.region for node in optima):
            ctx.unknown.add("an optimum over all functions")
    if is_optimised:  # The w_i are made of the w that is optimised, unlike the w_t of w − w_t.
        members = [v for v in found_in(Var, *nodes) if v.name == x.name and v.indices]
        points = {v.symbol for v in members if are_peers(x, v, parts.statement)}
        found |= {v.symbol for v in members} - points
    if letter in _PARAMETERS:  # the normaliser Z_θ
        found |= {
            v.symbol
            for v in found_in(Var, *nodes)
            if v.name[0] in "ZLJ" and shows(_scripts(v.name))
        }
    is_model = letter in Usually.WEIGHT and not _is_written_out(parts.statement, x)
    if (is_model or (is_optimised and is_function)) and not probs:
        wrts = {t.root(d.wrt).name for d in found_in(t.Derivative, *nodes)}
        found |= {v.symbol for v in found_in(Var, *nodes) if v.name in _PREDICTION - wrts}
    return frozenset(found)


def _namesakes(ctx: Context, statement: Prop, x: Var) -> frozenset[Symbol | str]:
    """The β₀ and the μ_β of an optimum over β, and the μ_θ under ∇_θ.

    Under ∇_w, a w₀ is the intercept, which is held. So is one that stands outside the optimum.
    """
    letter = plain_name(x.name)
    optima = [node for node in found_in(Optimum, statement) if node.index == x]
    found = labelled_by(ctx, x, statement) if optima or letter in _PARAMETERS else []
    found += numbered_parts(ctx, x, statement) if optima and letter in Usually.WEIGHT else []
    if found and optima:
        rest = rewritten(statement, lambda n: t.zeros(n.shape) if n in optima else n)
        found = [var for var in found if var.symbol not in t.free(rest)]
    return frozenset(var.symbol for var in unless_constant(ctx, found, x))


def _is_written_out(statement: Prop, x: Var) -> bool:
    """Whether it has the prediction Xw and no plain y, so that its ŷ is the target."""
    if any(plain in ("y", "Y") for plain in (symbol.name for symbol in t.free(statement))):
        return False
    products = (t.free(product) for product in found_in(t.Mul, statement))
    return any(x.symbol in some and any(s.name in ("x", "X") for s in some) for some in products)


def _is_named(call: t.Call, x: Var) -> bool:
    """The reader may have put the arguments into the name of h(x)."""
    return call.name == x.name or call.name.startswith(f"{{{x.name}}}_")


def _scripts(name: str) -> str:
    return "".join(re.split(r"[_^]", name, maxsplit=1)[1:])


def _unseen(node: Optimum, parts: Parts) -> frozenset[Symbol | str]:
    """What has to vary in an objective that shows none of its unknowns."""
    nodes = node.body, *t.used_definitions([node.body], parts.definitions)
    unknowns = {each.index.symbol for each in found_in(Optimum, parts.statement)}
    laws = found_in(Follows, *parts.facts)
    if any(var.symbol in unknowns for var in found_in(Var, *nodes, *laws)):
        return frozenset()
    if probs := found_in(Prob, *nodes):
        return frozenset(prob.family for prob in probs)
    fixed = t.size_symbols(*nodes) | t.integer_symbols(*nodes)
    return frozenset(
        symbol
        for symbol in t.free(*nodes) - fixed
        if symbol.is_function
        or not (symbol.name in Usually.COEFFICIENT or symbol.name in Usually.CONSTANT)
    )


def _depending(parts: Parts, x: Var, names: frozenset[Symbol | str]) -> Parts:
    """The claim with some symbols and families as functions of x, unless they are defined."""
    names -= {definition.head.symbol for definition in parts.definitions}
    if not names:
        return parts

    def changed(node: Node) -> Node:
        match node:
            case t.Call(_, args) if node.symbol in names:
                return replace(node, args=(*args, x))
            case Var(name, shape, indices) if node.symbol in names:
                return t.Call(name, (*indices, x), shape)
            case Prob(family, _, given) if family in names and outcome(x) not in given:
                return replace(node, conditions=(*given, outcome(x)))
        return node

    return Parts(
        rewritten(parts.statement, changed),
        [rewritten(fact, changed) for fact in parts.facts],
        [replace(d, body=rewritten(d.body, changed)) for d in parts.definitions],
    )
