"""Integrals of unknown functions: the fundamental theorem, split ranges, substitution, parts."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import TypeGuard

from derivations import terms as t
from derivations.refuter.retelling import OWN
from derivations.terms import Node, Prop, Relation, Term, Var
from derivations.terms.chance import (
    CONVERGES,
    Given,
    Over,
    Prob,
    Proviso,
    found_in,
    has_any,
    replaced,
    rewritten,
)
from derivations.verdicts.chance.gaussians import factors
from derivations.verdicts.chance.kernels import LINE, NoKernel, polynomial
from derivations.verdicts.reductions import (
    Decide,
    Facts,
    assuming,
    is_positive,
    is_proved,
    is_settled,
    only_if,
)
from derivations.verdicts.result import Result

MAX_SUBSTITUTIONS = 3
_SMOOTH = Var, t.Add, t.Neg, t.Mul, t.Call, t.Derivative, t.At, t.Definition
_CONTINUOUS = Proviso("each integrand is continuous")


def by_antiderivatives(statement: Prop, facts: Facts, decide: Decide) -> Result | None:
    integrals = [n for n in found_in(t.Integral, statement) if has_any(t.Call | Prob, n.body)]
    if not integrals:
        return None
    if (exact := rewritten(statement, _fundamental)) != statement:
        result = assuming(decide(exact, facts), [_CONTINUOUS])
        # Linearity may need an integral that has gone.
        if is_settled(result) or not has_any(t.Integral, exact):
            return result
    if len({(n.lower, n.upper) for n in integrals}) > 1:
        named = _with_antiderivatives(statement, integrals)
        if named and is_proved(result := decide(named, facts)):
            return assuming(result, [CONVERGES])
    if len(integrals) == 2 and not has_any(t.Derivative | t.Limit, statement):
        return _by_substitution(statement, integrals, facts, decide)
    return None


def by_partial_integration(statement: Prop, facts: Facts, decide: Decide) -> Result | None:
    """∫ u h′ = [u h] − ∫ u′ h. Where no limit is finite, that [u h] is 0 is a condition."""
    if not has_any(t.Derivative, statement) or getattr(statement, "sign", "") != "=":
        return None
    sums = (n for n in t.walk(statement) if isinstance(n, t.Integral) or _is_integral(n))
    for node, moved in islice(((n, m) for n in sums for m in _moved(n)), MAX_SUBSTITUTIONS):
        if is_proved(result := decide(replaced(statement, node, moved), facts)):
            if isinstance(node, t.Integral) and t.INFINITY not in t.walk(node.lower, node.upper):
                return assuming(result, [_CONTINUOUS])
            return only_if(result, "the boundary terms vanish")
    return None


def _is_integral(node: Node) -> TypeGuard[Over]:
    return isinstance(node, Over) and node.kind == "integral" and not (node.region or node.member)


def _plain(term: Term) -> Term:
    return rewritten(term, lambda node: t.ONE if isinstance(node, Prob) else node)


def _moved(node: t.Integral | Over) -> Iterator[Term]:
    """The integral with the derivative of one factor moved to the others."""
    x, parts = node.index, factors(node.body)
    for place, part in enumerate(parts if x.is_scalar and node.is_scalar else ()):
        rest, whole = t.mul(*parts[:place], *parts[place + 1 :]), _primitive(part, x)
        if (
            whole
            and x.symbol in t.free(rest)
            and _is_smooth(_plain(product := t.mul(rest, whole)), x)
        ):
            ends = [(node.upper, 1), (node.lower, -1)] if isinstance(node, t.Integral) else []
            edges = (
                t.mul(t.num(way), t.substitute(product, {x: end}))
                for end, way in ends
                if t.INFINITY not in t.walk(end)
            )
            yield t.add(*edges, t.Neg(replace(node, body=t.mul(t.Derivative(rest, x), whole))))


def _fundamental(node: Node) -> Node:
    """∫ₐᵇ h′ = h(b) − h(a), and Leibniz's rule for an integral whose limits move."""
    match node:
        case t.Integral(x, lower, upper, body) if t.INFINITY not in t.walk(lower, upper):
            if (primitive := _primitive(body, x)) and _is_smooth(primitive, x):
                return t.sub(*(t.substitute(primitive, {x: end}) for end in (upper, lower)))
        case t.Derivative(t.Div(top, bottom), Var() as y) if _moves(top, y) and y.is_scalar:
            if y.symbol not in t.free(bottom):
                return t.Div(_fundamental(t.Derivative(top, y)), bottom)  # type: ignore[arg-type]
        case t.Derivative(t.Integral() as whole, Var() as y) if _moves(whole, y) and y.is_scalar:
            x = t.fresh(whole.index, y)
            body = t.substitute(whole.body, {whole.index: x})
            upper, lower = (
                t.mul(t.Derivative(end, y), t.substitute(body, {x: end}))
                if y.symbol in t.free(end)
                else t.zeros(body.shape)
                for end in (whole.upper, whole.lower)
            )
            inner = [replace(whole, index=x, body=t.Derivative(body, y))]
            return t.add(t.sub(upper, lower), *inner * (y.symbol in t.free(body)))
    return node


def _is_smooth(term: Node, x: Var) -> bool:
    """Whether no pole, kink or edge of a domain can lie between the limits."""
    match term:
        case _ if x.symbol not in t.free(term):
            return True
        case t.Div(_, fixed) if x.symbol not in t.free(fixed):
            pass
        case t.Pow(_, t.Num(power)) if power.denominator == 1 and power >= 0:
            pass
        case t.Apply(name) if t.FUNCTIONS[name].is_analytic and not t.FUNCTIONS[name].domain:
            pass
        case _ if not isinstance(term, _SMOOTH):
            return False
    return all(_is_smooth(child, x) for child in term.children)


def _moves(term: Term, y: Var) -> bool:
    return isinstance(term, t.Integral) and y.symbol in t.free(term.lower, term.upper)


def _primitive(body: Term, x: Var) -> Term | None:
    """The h of an integrand that is written as h′(x)."""
    match body:
        case t.Derivative(inner, wrt) if wrt == x:
            return inner
        case t.At(t.Derivative(inner, Var() as u), (binding,)) if binding == t.Definition(u, x):
            if u == x or x.symbol not in t.free(inner):
                return t.substitute(inner, {u: x})
    return None


def _with_antiderivatives(statement: Prop, integrals: list[t.Integral]) -> Prop | None:
    """Each integral as G(b) − G(a), with one unknown G for each integrand, if some share one."""
    x, names = Var(f"x{OWN}"), dict[Term, str]()
    bodies = {node: t.substitute(node.body, {node.index: x}) for node in integrals}
    if len(set(bodies.values())) == len(bodies) or has_any(t.Expect | Given, statement):
        return None
    moving = {node.index.symbol for node in found_in(t.Binder, statement)}
    moving |= {t.root(node.wrt).symbol for node in found_in(t.Derivative, statement)}
    for node, body in bodies.items():
        if moving & t.free(body) or not t.free(body) <= t.free(statement, x):
            return None
        name = names.setdefault(body, f"G{OWN}{len(names)}")
        upper, lower = (
            Var(f"{name}{t.to_text(end)}", body.shape)
            if t.INFINITY in t.walk(end)
            else t.Call(name, (end,), body.shape)
            for end in (node.upper, node.lower)
        )
        statement = replaced(statement, node, t.sub(upper, lower))
    return statement


def _by_substitution(
    statement: Prop, integrals: list[t.Integral], facts: Facts, decide: Decide
) -> Result | None:
    """u = αx + β, for an argument of an unknown function that the other integral lacks."""
    for node, other in (integrals, integrals[::-1]):
        if not t.free(node) <= t.free(statement) or other in t.walk(node):
            return None
        known = [t.substitute(arg, {other.index: node.index}) for arg in _arguments(other)]
        for arg in islice((a for a in _arguments(node) if a not in known), MAX_SUBSTITUTIONS):
            if found := _substituted(node, arg, other, facts, decide):
                moved, needs = found
                result = decide(replaced(statement, node, moved), (*facts, *needs))
                if is_settled(result):
                    return only_if(result, t.to_text(needs[0])) if needs else result
    return None


def _arguments(node: t.Integral) -> list[Term]:
    args = [arg for call in found_in(t.Call, node.body) for arg in call.args]
    args += [o.value for prob in found_in(Prob, node.body) for o in prob.outcomes]
    return list(
        dict.fromkeys(a for a in args if node.index.symbol in t.free(a) and a != node.index)
    )


def _substituted(
    node: t.Integral, arg: Term, other: t.Integral, facts: Facts, decide: Decide
) -> tuple[Term, Facts] | None:
    """The integral over u = arg, if that has the other's limits, and what it needs of α."""
    try:
        line = polynomial(arg, node.index)
    except NoKernel:
        return None
    u, hole = other.index, Var(f"u{OWN}")
    if max(line) != 1 or u.symbol in t.free(node) or not t.free(arg) <= t.free(node, node.index):
        return None
    slope = line[1]
    way = -1 if is_positive(t.Neg(slope), facts, decide) else 1
    far: dict[Term, Term] = {
        end: t.Neg(t.INFINITY) if end == t.INFINITY else t.INFINITY for end in LINE
    }
    for end, goal in zip((node.lower, node.upper), (other.lower, other.upper)[::way], strict=True):
        if end in far or goal in far:
            is_met = goal == (end if way > 0 else far.get(end))
        else:
            moved = t.substitute(arg, {node.index: end})
            is_met = is_proved(decide(t.equation(moved, goal), facts))
        if not is_met:
            return None
    back = t.Div(t.sub(hole, line.get(0, t.ZERO)), slope)
    body = t.substitute(replaced(node.body, arg, hole), {node.index: back})
    body = t.mul(t.Div(t.num(way), slope), t.substitute(body, {hole: u}))
    is_known = (
        way < 0
        or is_positive(slope, facts, decide)
        or t.INFINITY not in t.walk(node.lower, node.upper)
    )
    return replace(other, body=body), () if is_known else (Relation(">", slope, t.ZERO),)
