"""The moves of probability: the sum and product rules, and means under a law."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from derivations import terms as t
from derivations.steps.calculus.algebra import Algebra
from derivations.steps.calculus.monomials import UNIT, Monomial, atom, positive_first, total
from derivations.steps.calculus.rewriting import Line, has, length, replaced, rewritten
from derivations.steps.identities.moves import Move, Side
from derivations.terms import Term
from derivations.terms.chance import Outcome, Over, Prob


def product_rule(side: Side) -> Iterator[Move]:
    """p(a, b) = p(a | b) p(b), for each conditional that either side has."""
    for law in (node for node in t.walk(side.term, side.goal) if isinstance(node, Prob)):
        joints = [node for node in t.walk(side.term, side.goal) if isinstance(node, Prob)]
        for held in dict.fromkeys([(), *(joint.conditions for joint in joints)]):
            moved = tuple(event for event in law.conditions if event not in held)
            if not moved or not set(held) <= set(law.conditions):
                continue
            marginal = replace(law, events=moved, conditions=held)
            whole = replace(law, events=(*law.events, *moved), conditions=held)
            joint = next((other for other in joints if _key(other) == _key(whole)), whole)
            for old, new in ((joint, t.mul(law, marginal)), (law, t.Div(joint, marginal))):
                if old in t.walk(side.term):
                    yield _tidied(side, replaced(side.term, {old: new}), "product rule", "cancel")


def means(side: Side) -> Iterator[Move]:
    algebra, term = side.algebra, side.term
    if not has(term, Over):
        return
    rule = "linearity of the expectation" if any(map(_law, t.walk(term))) else "split the sum"
    yield side.to(rewritten(term, partial(_split, algebra)), rule)
    yield side.to(_joined(algebra, term), rule.replace("split the sum", "join the sums"), 0.7)
    yield _tidied(
        side, rewritten(term, partial(_one_logarithm, algebra)), "laws of logarithms", "cancel", 0.7
    )
    for node in t.walk(term):
        if not isinstance(node, Over) or node.region or node.member is not None:
            continue
        found, written = _summed_out(algebra, node), replace(node, body=algebra.tidy(node.body))
        if found and (law := _law(node)) and law not in t.walk(written):
            yield side.within(node, [Line(written, "cancel"), found], 0.5)
        elif found:
            yield side.to(replaced(term, {node: found.term}), found.rule, 0.5)


def _tidied(side: Side, new: Term, rule: str, after: str, cost: float = 1) -> Move:
    """A line, and then what cancels inside its logarithms."""

    def inside(part: Term) -> Term:
        return part.map(side.algebra.tidy) if isinstance(part, t.Apply) else part

    end = side.algebra.tidy(rewritten(new, inside))
    lines = (
        [Line(new, rule), Line(end, after)] if length(end) < length(new) - 2 else [Line(end, rule)]
    )
    return Move(lines if new != side.term else [], cost)


def _key(law: Prob) -> object:
    return law.family, frozenset(law.events), frozenset(law.conditions)


def _law(node: t.Node) -> Term | None:
    """The law under which a sum is a mean."""
    match node:
        case Over(kind="mean", body=t.Mul((law, _))):
            return law
    return None


def _with_body(over: Over, monomial: Monomial) -> Term:
    """The sum of one product, which stays a mean if it was one."""
    law = _law(over)
    if law and dict(monomial.powers).get(law) == 1:
        return replace(over, body=t.Mul((law, monomial.scaled(atom(law, -UNIT)).term)))
    # Without a law in front it must not print as a mean.
    return replace(over, body=monomial.term, kind="sum" if over.kind == "mean" else over.kind)


def _split(algebra: Algebra, part: Term) -> Term:
    """A sum term by term, with what does not run in front."""
    if not isinstance(part, Over) or part.member is not None:
        return part
    if part.kind == "mean" and not isinstance(_law(part), Prob) and not has(part.body, Over):
        return part
    found = []
    for monomial in algebra.opening(t.free(part.body)).monomials(part.body):
        outside, inside = monomial.parted(lambda base: part.index.symbol in t.free(base))
        if _law(part) and inside.factors == (_law(part),):
            found.append(outside.term)
        else:
            found.append(algebra.tidy(t.mul(outside.term, _with_body(part, inside))))
    return t.add(*found) if found else part


def _joined(algebra: Algebra, term: Term) -> Term:
    """Sums over one variable under one law, as one sum."""
    groups: dict[tuple[Term, Term], list[Monomial]] = {}
    rest = []
    for monomial in algebra.monomials(term):
        match monomial:
            case Monomial(number, ((Over(body=t.Mul((Prob() as law, *values))) as over, 1),), ()):
                own = algebra.monomials(t.mul(t.num(number), *values))
                groups.setdefault((replace(over, body=t.ONE), law), []).extend(own)
            case _:
                rest.append(monomial.term)
    if len(groups) + len(rest) == len(algebra.monomials(term)):
        return term
    sums = (
        over.map(partial(_as_body, t.Mul((law, total(positive_first(own))))))
        for (over, law), own in groups.items()
    )
    return t.add(*rest, *sums)


def _as_body(body: Term, child: t.Node) -> t.Node:
    return body if child == t.ONE else child


def _one_logarithm(algebra: Algebra, part: Term) -> Term:
    """log a − log b as log(a/b)."""
    if not isinstance(part, t.Add):
        return part
    factors = []
    for monomial in algebra.monomials(part):
        match monomial:
            case Monomial(number, ((t.Apply("log", (arg,)), 1),), ()) if abs(number) == 1:
                factors.append(arg if number > 0 else t.Div(t.ONE, arg))
            case _:
                return part
    return t.call("log", t.mul(*factors))


def _summed_out(algebra: Algebra, over: Over) -> Line | None:
    """Σ_b p(a, b) c = p(a) c, for a c that does not run."""
    match algebra.monomials(over.body):
        case [single]:
            outside, inside = single.parted(lambda base: over.index.symbol in t.free(base))
        case _:
            return None
    if not isinstance(law := inside.term, Prob) or over.index.symbol in t.free(*law.conditions):
        return None
    left = tuple(e for e in law.events if not (isinstance(e, Outcome) and e.value == over.index))
    if not left:
        return Line(outside.term, f"{t.to_text(law)} adds up to 1")
    return Line(outside.scaled(atom(replace(law, events=left))).term, "sum rule")


def by_jensen(side: Term) -> Term | None:
    """f(E[u]), if a side is E[f(u)]."""
    match side:
        case Over(body=t.Mul((Prob() as law, t.Apply(_, (arg,)) as function))):
            return replace(function, args=(replace(side, body=t.Mul((law, arg))),))
        case t.Expect(t.Apply(_, (arg,)) as function):
            return replace(function, args=(t.Expect(arg),))
    return None
