"""Expectations under named laws, and integrals of their kernels, put into closed form."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise

from derivations import terms as t
from derivations.refuter.retelling import OWN
from derivations.terms import Node, Prop, Relation, Term, Var
from derivations.terms.chance import (
    TRAJECTORY,
    Follows,
    Given,
    Over,
    Prob,
    found_in,
    has_any,
    rewritten,
)
from derivations.terms.densities import LAWS, Density, positive
from derivations.verdicts.chance.gaussians import (
    factors,
    vector_integral,
    vector_mean,
)
from derivations.verdicts.chance.kernels import LINE, MAX_POWER, Closed, NoKernel, integral, mean
from derivations.verdicts.chance.moments import (
    are_independent,
    needs_of_laws,
    random_symbols,
    stated_laws,
)
from derivations.verdicts.chance.tables import bound_to
from derivations.verdicts.reductions import (
    Decide,
    Facts,
    doubted,
    is_proved,
    is_settled,
    one_by_one,
    under,
    with_sizes,
)
from derivations.verdicts.result import Result

_COUNTS = "binomial", "Poisson"


def by_domains(statement: Prop, facts: Facts, decide: Decide) -> Result | None:
    """What a density needs of its parameters is known, as that Σ is symmetric."""
    free = t.free(statement)
    densities = [d for d in found_in(Density, statement) if t.free(*d.parameters) <= free]
    needs = [need for density in densities for need in density.domain() if t.free(need)]
    needs += [
        need for density in densities if t.free(density) <= free for need in _support(density)
    ]
    new = tuple(
        need for need in one_by_one(needs) if need not in facts and not has_any(Prob | Over, need)
    )
    return under(new, statement, facts, decide) if new else None


def _support(density: Density) -> Iterator[Prop]:
    """Where the formula of a density holds. That of a uniform law holds everywhere."""
    law, x = LAWS[density.law], density.point
    if law.name == "Dirichlet":
        yield from positive(x)
    elif law.support and law.name != "uniform" and law.support(*density.parameters) != LINE:
        lower, upper = law.support(*density.parameters)
        yield Relation("<=", lower, x)
        yield from [Relation("<=", x, upper)] * (upper != t.INFINITY)
        yield from [t.Is(x, "integer")] * (law.is_discrete and isinstance(x, Var))


def by_kernels(statement: Prop, facts: Facts, decide: Decide) -> Result | None:
    """Decide with each integral and mean that has a known kernel in closed form."""
    needs: dict[Prop, None] = {}
    close = partial(_close, facts, needs)
    closed = rewritten(statement, close)
    if closed == statement:
        return None
    facts = with_sizes(statement, tuple(rewritten(fact, close) for fact in facts))
    plain = (*needs_of_laws(facts), *(f for f in facts if not found_in(t.Expect, f)))
    plain = tuple(fact for fact in plain if not isinstance(fact, Follows))
    conditions = [need for need in needs if not is_proved(decide(need, plain))]
    inner = t.free(*conditions) - t.free(statement, *facts)
    indices = inner & t.integer_symbols(statement)
    if inner - indices or not all(map(t.free, conditions)):
        return None
    for index in sorted(indices, key=str):
        conditions = [t.ForAll(Var(index.name), c) if index in t.free(c) else c for c in conditions]
    result = under(tuple(conditions), closed, facts, decide)
    if has_any(Density, statement) and has_any(t.Expect, closed):
        result = doubted(result, "the law of an expectation is not stated")
    if is_proved(result) and _may_be_indefinite(statement, closed, facts, decide):
        return None
    return result if is_settled(result) or not found_in(t.Integral, statement) else None


def has_closed_means(statement: Prop, facts: Facts) -> bool:
    """Whether the stated laws give each expectation a closed form."""
    return not has_any(t.Expect, rewritten(statement, partial(_close, facts, {})))


def _close(facts: Facts, needs: dict[Prop, None], node: Node) -> Node:
    """The node in closed form, if it has one. What that needs is added to `needs`."""
    try:
        found = _closed(node, facts)
    except NoKernel:
        return node
    needs.update(dict.fromkeys(found.conditions))
    return found.value


def _may_be_indefinite(statement: Prop, closed: Prop, facts: Facts, decide: Decide) -> bool:
    """An odd kernel gives 0 on both sides, however wrong they are as antiderivatives."""
    if not isinstance(closed, Relation) or found_in(Density, statement):
        return False
    is_zero = t.equation(closed.left, t.zeros(closed.left.shape))
    return all(found_in(Over, side) for side in statement.children) and is_proved(
        decide(is_zero, facts)
    )


def _closed(node: Node, facts: Facts) -> Closed:
    match node:
        case t.Expect(arg):
            laws = {f.term: f.law for f in stated_laws(facts) if isinstance(f.law, Density)}
            return _expectation(arg, laws, facts)
        case t.Integral(x, lower, upper, body):
            return _integral(body, x, (lower, upper))
        case Over(index, variable) if not (
            variable.last or node.region or variable.letter == TRAJECTORY
        ):
            x = t.fresh(Var("x" + OWN, index.shape), node)
            return _integral(bound_to(node, x), x, None, is_sum=node.kind == "sum")
        case t.Sum(k, lower, upper, body) if found_in(Density, body):
            return _integral(body, k, (lower, upper), is_sum=True)
    raise NoKernel("no integral")


def _integral(body: Term, x: Var, ends: tuple[Term, Term] | None, is_sum: bool = False) -> Closed:
    parts = factors(body)
    for place, part in enumerate(parts):
        if (
            isinstance(part, Density)
            and part.point == x
            and x.symbol not in t.free(*part.parameters)
        ):
            law = LAWS[part.law]
            support = law.support and law.support(*part.parameters)
            if (ends is None or ends == support) and (law.is_discrete == is_sum or not ends):
                return _mean(parts[:place] + parts[place + 1 :], part)
    for place, run in enumerate(parts):  # A mixture, one component at a time.
        rest = parts[:place] + parts[place + 1 :]
        if isinstance(run, t.Sum) and has_any(Density, run) and run.is_scalar:
            is_fixed = x.symbol not in t.free(run.lower, run.upper)
            if is_fixed and not t.is_open(run) and run.index.symbol not in t.free(*rest):
                each = _integral(t.mul(*rest, run.body), x, ends, is_sum)
                return each._replace(value=replace(run, body=each.value))
    if is_sum:
        raise NoKernel("a sum without a law")
    if x.is_scalar:
        return integral(body, x, ends)
    return vector_integral(body, x)


def _mean(parts: list[Term], density: Density) -> Closed:
    x = density.point
    assert isinstance(x, Var)
    fixed = [part for part in parts if part.is_scalar and x.symbol not in t.free(part)]
    body = t.mul(*(part for part in parts if part not in fixed))
    found = _chance(body, density) or _count(body, density)
    found = found or (mean if x.is_scalar else vector_mean)(body, density)
    return Closed(t.mul(*fixed, found.value), (*density.domain(), *found.conditions))


def _chance(body: Term, density: Density) -> Closed | None:
    """P(a < X ≤ b) under a continuous law."""
    law, x = LAWS[density.law], density.point
    if not isinstance(body, t.Cases) or not law.below or not law.support or not x.is_scalar:
        return None
    (value, event), *others = body.branches
    if others or (value, body.otherwise) != (t.ONE, t.ZERO):
        return None
    support = law.support(*density.parameters)
    ends = list(support)
    for bound in event.parts if isinstance(event, t.And) else (event,):
        if not isinstance(bound, Relation) or bound.sign[0] not in "<>":
            return None
        low, high = (bound.left, bound.right)[:: 1 if "<" in bound.sign else -1]
        side, limit = (1, high) if low == x else (0, low)
        if x not in (low, high) or t.free(limit) & t.free(x):
            return None
        is_first = ends[side] == support[side]
        ends[side] = limit if is_first else t.call(("max", "min")[side], ends[side], limit)
    order = list(dict.fromkeys(end for end in (support[0], *ends, support[1]) if end not in LINE))
    inside = tuple(Relation("<=", *pair) for pair in pairwise(order))
    lower, upper = (
        t.num(side) if end == support[side] else law.below(end, *density.parameters)
        for side, end in enumerate(ends)
    )
    return Closed(t.sub(upper, lower), inside)


def _count(body: Term, density: Density) -> Closed | None:
    """P(X ≤ 2) of a count is a short sum, and P(X > 2) is what that leaves."""
    match body:
        case t.Cases(((t.Num(1), Relation(sign, x, t.Num(bound))),), t.Num(0)) if sign[0] in "<>":
            if x == density.point and density.law in _COUNTS and bound in range(MAX_POWER):
                values = map(t.num, range(int(bound) + (sign in ("<=", ">"))))
                below = t.add(t.ZERO, *(replace(density, point=value) for value in values))
                return Closed(below if sign[0] == "<" else t.sub(t.ONE, below))
    return None


def _expectation(arg: Term, laws: dict[Var, Density], facts: Facts) -> Closed:
    """Average over one symbol at a time, each before those that its law depends on."""
    random = random_symbols(facts)
    if has_any(Prob | Given, arg) or random.isdisjoint(t.free(arg)):
        raise NoKernel("no named law")
    conditions: tuple[Prop, ...] = ()
    while pending := [x for x in found_in(Var, arg) if x.symbol in random & t.free(arg)]:
        if not all(x in laws and x.is_scalar and not x.indices for x in pending):
            raise NoKernel("no named law")
        last = [
            x for x in pending if not any(x.symbol in t.free(*laws[y].parameters) for y in pending)
        ]
        if not last or not are_independent(last, facts):
            if isinstance(arg, (t.Add, t.Neg)):
                summands = arg.terms if isinstance(arg, t.Add) else (arg.arg,)
                parts = [_expectation(part, laws, facts) for part in summands]
                values, more = zip(*parts, strict=True)
                total = t.add(*values) if isinstance(arg, t.Add) else t.Neg(values[0])
                return Closed(total, sum(more, conditions))
            raise NoKernel("the joint law is not stated")
        if any(x not in last and x.symbol not in t.free(laws[last[0]]) for x in pending):
            raise NoKernel("the joint law is not stated")
        random -= {last[0].symbol}
        arg, needs = _mean([arg], laws[last[0]])
        conditions += tuple(need for need in needs if need not in laws[last[0]].domain())
    return Closed(arg, conditions)
