"""Exact rewritings that leave the prover fewer sums to handle."""

from dataclasses import replace
from itertools import permutations

from derivations import terms as t
from derivations.refuter.retelling import OWN
from derivations.terms import Node, Prop, Term, Var
from derivations.terms.chance import (
    Outcome,
    Over,
    Prob,
    Variable,
    found_in,
    has_any,
    member,
    outcome,
    rewritten,
    variable_of,
)
from derivations.terms.densities import Density
from derivations.terms.places import place


def in_pairs(statement: Prop) -> Prop:
    """Two variables that only ever stand together are one."""
    probs, sums = found_in(Prob, statement), found_in(Over, statement)
    written = {o for prob in probs for o in prob.outcomes}
    plain = [o for o in written if o == outcome(o.value) and isinstance(o.value, Var)]
    for kept, gone in permutations(sorted(plain, key=t.to_text), 2):
        letters = [o.variable.letter for o in written]
        if letters.count(kept.variable.letter) + letters.count(gone.variable.letter) > 2:
            continue
        sides = [side for prob in probs for side in (prob.events, prob.conditions)]
        outer, inner = ([over for over in sums if over.index == o.value] for o in (kept, gone))
        if not all((kept in side) == (gone in side) for side in sides):
            continue
        if not inner or {over.body for over in outer} != set(inner):
            continue
        kinds = {(over.kind, over.region) for over in outer + inner}

        def without(node: Node, gone: Outcome = gone) -> Node:
            if isinstance(node, Prob):
                left, right = (
                    tuple(e for e in s if e != gone) for s in (node.events, node.conditions)
                )
                return replace(node, events=left, conditions=right)
            return node.body if isinstance(node, Over) and node.index == gone.value else node

        shorter = rewritten(statement, without)
        is_alone = not any(over.body in inner for over in sums if over not in outer)
        if len(kinds) == 1 and is_alone and gone.value not in t.walk(shorter):
            return in_pairs(shorter)
    return statement


def in_logarithms(statement: Prop) -> Prop:
    """An equation between products over a sequence, which telescope better as sums."""
    sides = statement.children
    is_equation = getattr(statement, "sign", "") == "="
    if is_equation and has_any(t.Product, statement) and all(map(is_product, sides)):
        return statement.map(lambda side: t.call("log", side))
    return statement


def standardised(statement: Prop) -> Prop:
    """Each mean under N(μ, σ²) as one of μ + σε, under N(0, 1): the reparameterisation trick."""

    def change(node: Node) -> Node:
        match node:
            case Over(x, _, None, t.Mul((Density("normal", point, (mean, spread)), body)), _, ""):
                noise = t.fresh(Var(r"\epsilon" + OWN, x.shape), node)
                step = _scaled(spread, noise)
                if point == x and step is not None and x.symbol not in t.free(mean, spread):
                    unit = t.ONE if x.is_scalar else t.Identity(x.shape[0])
                    law = Density("normal", noise, (t.zeros(x.shape), unit))
                    moved = t.substitute(body, {x: t.add(mean, step)})
                    return Over(noise, variable_of(noise), None, t.Mul((law, moved)), "integral")
        return node

    return rewritten(statement, change)


def _scaled(spread: Term, noise: Var) -> Term | None:
    """Noise with a covariance, from standard noise. That is symmetric, so σ may be negative."""
    match spread:
        case t.Identity() | t.Num(1):
            return noise
        case t.Mul((variance, t.Identity())):
            return _scaled(variance, noise)
        case t.Pow(root, t.Num(2)) if root.is_scalar:
            return t.mul(root, noise)
        case t.Mul((root, t.Transpose(same))) if root == same and root.shape == spread.shape:
            return t.mul(root, noise)
    return t.mul(t.call("sqrt", spread), noise) if spread.is_scalar else None


def marginalised(statement: Prop) -> Prop:
    """Each mean over x_{1:T} taken term by term, over just the members that a term has."""

    def split(node: Node) -> Node:
        match node:
            case Over(_, Variable(last=Term()), _, t.Mul((Prob() as law, body)), "mean"):
                if len(law.events) == 1 and law.left[0].variable == node.variable:
                    return _by_terms(node, law, body)
        return node

    return rewritten(statement, split)


def _by_terms(over: Over, law: Prob, body: Term) -> Term:
    assert over.member is not None
    symbols = t.free(over.member) - t.free(over.variable)
    match body:
        case t.Add() | t.Neg():
            return body.map(lambda part: _by_terms(over, law, part))
        case t.Sum(index) if index.symbol not in t.free(law):
            return replace(body, body=_by_terms(over, law, body.body))
        case t.Apply("log", (t.Div(top, bottom),)) if is_product(top) and is_product(bottom):
            return _by_terms(over, law, t.sub(t.call("log", top), t.call("log", bottom)))
        case t.Apply("log", (t.Mul(parts) as whole,)) if is_product(whole):
            return _by_terms(over, law, t.add(*(t.call("log", part) for part in parts)))
        case t.Apply("log", (t.Product(index, lower, upper, part),)) if is_product(part):
            return _by_terms(over, law, t.Sum(index, lower, upper, t.call("log", part)))
        case t.Apply("log", (Prob() as prob,)) if any(o.variable.last for o in prob.outcomes):
            given = tuple(o for o in prob.right if o.variable.indices)
            if given and prob.outcomes == prob.events + prob.conditions:
                rest = tuple(o for o in prob.right if o not in given)
                both, part = (
                    replace(prob, events=e, conditions=rest) for e in (prob.events + given, given)
                )
                return _by_terms(over, law, t.call("log", t.Div(both, part)))
    if any(v.last for v in found_in(Variable, body)) or has_any(t.Binder, body):
        return replace(over, body=t.Mul((law, body)))
    members = [var for var in found_in(Var, body) if var.symbol in symbols]
    first = place(over.variable.indices[0])
    places = sorted({place(var.indices[-1]) for var in members}, key=lambda at: at.order)
    places = [at for at in places if at.terms != first.terms or at.offset >= first.offset]
    drawn = [
        member(law.left[0], var.indices[-1])
        for at in places
        for var in [v for v in members if place(v.indices[-1]) == at][:1]
    ]
    if len(drawn) < len([v for v in members if place(v.indices[-1]) in places]):
        return replace(over, body=t.Mul((law, body)))
    total: Term = t.Mul((replace(law, events=tuple(drawn)), body)) if drawn else body
    for each in reversed(drawn):
        index = Var(t.to_latex(each.value), each.value.shape)
        total = Over(index, each.variable, each.value, total)
    return total


def is_product(term: Node, kind: type = Prob) -> bool:
    """Whether it is made of probabilities, or densities, alone, and so is positive."""
    match term:
        case t.Mul() | t.Div():
            return all(is_product(part, kind) for part in term.children)
        case t.Product():
            return is_product(term.body, kind)
    return isinstance(term, kind)
