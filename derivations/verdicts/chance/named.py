"""Expectations under named laws, and integrals of their kernels, put into closed form."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, pairwise
from math import inf

from derivations import terms as t
from derivations.refuter.retelling import OWN
from derivations.terms import Node, Prop, Relation, Term, Var, to_text
from derivations.terms.chance import (
    TRAJECTORY,
    Follows,
    Given,
    Independent,
    IsGaussian,
    Members,
    Over,
    Prob,
    Variable,
    found_in,
    has_any,
    rewritten,
    variable_of,
)
from derivations.terms.densities import LAWS, Density, positive, power
from derivations.verdicts.chance.gaussians import (
    degree,
    factors,
    first_moments,
    vector_integral,
    vector_mean,
)
from derivations.verdicts.chance.kernels import LINE, Closed, NoKernel, integral, mean
from derivations.verdicts.chance.tables import bound_to
from derivations.verdicts.reductions import (
    Decide,
    Facts,
    doubted,
    is_proved,
    is_settled,
    one_by_one,
    only_if,
    under,
    with_sizes,
)
from derivations.verdicts.result import Result


def by_closure(statement: Prop, facts: Facts, decide: Decide) -> Result | None:
    """An affine function of independent Gaussians is Gaussian."""
    if defined := [fact for fact in _follows(facts) if not isinstance(fact.term, Var)]:
        known = [fact for fact in facts if not set(defined) & set(t.walk(fact))]
        known += [moment for fact in defined for moment in _moments(fact)]
        return doubted(decide(statement, tuple(known)), "the law of a formula is not understood")
    claims = found_in(IsGaussian, statement)
    if not claims:
        return None
    result = decide(rewritten(statement, lambda n: t.And(()) if n in claims else n), facts)
    random = random_symbols(facts)
    normal = {f.term.symbol for f in _follows(facts) if getattr(f.law, "law", "") == "normal"}
    apart = {f.term for f in found_in(t.Is, *facts) if f.property == "independent"}
    for claim in claims:
        used = [x for x in found_in(Var, claim) if x.symbol in random]
        names = list({x.symbol: x for x in used}.values())
        is_joint = all(_are_independent(names[k:], facts) for k in range(len(names)))
        is_joint &= all(not x.indices or x.symbol in t.free(*apart) for x in used)
        if not (is_joint and t.free(*used) & random <= normal and _degree(claim.term, random) < 2):
            result = only_if(result, to_text(claim))
    return result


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
    elif law.support and law.name not in ("normal", "uniform"):
        lower, upper = law.support(*density.parameters)
        yield Relation("<=", lower, x)
        yield from [Relation("<=", x, upper)] * (upper != t.INFINITY)
        yield from [t.Is(x, "integer")] * (law.is_discrete and isinstance(x, Var))


def by_kernels(statement: Prop, facts: Facts, decide: Decide) -> Result | None:
    """Decide with each integral and mean that has a known kernel in closed form."""
    laws = {fact.term: fact.law for fact in _follows(facts) if isinstance(fact.law, Density)}
    needs: dict[Prop, None] = {}

    def close(node: Node) -> Node:
        try:
            found = _closed(node, laws, facts)
        except NoKernel:
            return node
        needs.update(dict.fromkeys(found.conditions))
        return found.value

    closed = rewritten(statement, close)
    if closed == statement:
        return None
    facts = with_sizes(statement, tuple(rewritten(fact, close) for fact in facts))
    plain = (*_parameters(facts), *(f for f in facts if not found_in(t.Expect, f)))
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


def _may_be_indefinite(statement: Prop, closed: Prop, facts: Facts, decide: Decide) -> bool:
    """An odd kernel gives 0 on both sides, however wrong they are as antiderivatives."""
    if not isinstance(closed, Relation) or found_in(Density, statement):
        return False
    is_zero = t.equation(closed.left, t.zeros(closed.left.shape))
    return all(found_in(Over, side) for side in statement.children) and is_proved(
        decide(is_zero, facts)
    )


def _closed(node: Node, laws: dict[Var, Density], facts: Facts) -> Closed:
    match node:
        case t.Expect(arg):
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
    found = _chance(body, density) or (mean if x.is_scalar else vector_mean)(body, density)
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
        if not last or not _are_independent(last, facts):
            if isinstance(arg, t.Add | t.Neg):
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


def _are_independent(symbols: list[Var], facts: Facts) -> bool:
    """Whether the first is independent of all the others together."""
    first, *others = (variable_of(symbol).name for symbol in symbols)
    return not others or any(
        first in {v.name for v in near} and set(others) <= {v.name for v in far}
        for fact in facts
        if isinstance(fact, Independent) and not fact.given
        for near, far in ((fact.left, fact.right), (fact.right, fact.left))
    )


def random_symbols(facts: Facts) -> frozenset[t.Symbol]:
    found: list[Term] = [fact.term for fact in _follows(facts)]
    found += [fact.var for fact in found_in(t.Normal, *facts)]
    found += [f.term for f in found_in(t.Is, *facts) if f.property in ("random", "independent")]
    return frozenset(var.symbol for var in found if isinstance(var, Var))


def _follows(facts: Facts) -> list[Follows]:
    return found_in(Follows, *facts)


def _parameters(facts: Facts) -> Iterator[Prop]:
    """What the laws among the facts need of their parameters."""
    for fact in _follows(facts):
        for need in fact.law.domain() if isinstance(fact.law, Density) else ():
            yield _for_all(fact.term, need)


def _for_all(member: Var, prop: Prop) -> Prop:
    for index in member.indices:
        if isinstance(index, Var) and index.symbol in t.free(prop):
            prop = t.ForAll(index, prop)
    return prop


def by_moments(statement: Prop, facts: Facts, decide: Decide) -> Result | None:
    """Decide with the first two moments in place of what else is said of random symbols."""
    said = [
        fact for fact in facts if found_in(Follows, fact) or isinstance(fact, Members | Independent)
    ]
    if not said:
        return None
    kept = [fact for fact in facts if fact not in said]
    used = t.free(statement, *(fact for fact in kept if not isinstance(fact, t.Is)))
    random = {
        x.symbol: x for x in found_in(Var, statement, *kept) if x.symbol in random_symbols(facts)
    }
    apart = _apart(list(random.values()), facts)
    cut: set[t.Symbol] = set()
    varied = {
        t.root(d.wrt).symbol for d in found_in(t.Derivative, statement) if found_in(t.Expect, d)
    }
    for fact in _follows(facts):
        if fact.term.symbol in used:
            is_normal = isinstance(fact.law, Density) and fact.law.law == "normal"
            if varied & t.free(fact.law) - {fact.term.symbol} and not is_normal:
                raise t.Unsupported(f"how the law of {to_text(fact.term)} varies is not understood")
            kept += [_for_all(fact.term, each) for each in _consequences(fact, apart)]
            if isinstance(fact.law, Density) and not is_normal:
                cut.add(fact.term.symbol)
    for each in said:
        for members, consequence in _moments_said(each, list(random.values())):
            if not isinstance(each, Independent) or apart.isdisjoint(t.free(*members)):
                kept.append(consequence)
                cut |= t.free(*members) & random.keys()
    reason = None
    for fact in _follows(facts):
        if fact.term.symbol in cut and not any(_moments(fact)):
            reason = f"the moments of {to_text(fact.term)} are not known"
    for expectation in found_in(t.Expect, statement, *(f for f in facts if f not in said)):
        if cut & t.free(expectation) and _degree(expectation.arg, frozenset(random)) > 2:
            reason = "only the first two moments of these variables are understood"
    if any(isinstance(f, Independent) and f.given for f in said) and found_in(t.Expect, statement):
        reason = "this conditional independence is not understood"
    return doubted(decide(statement, tuple(dict.fromkeys([*kept, *_parameters(facts)]))), reason)


def _apart(random: list[Var], facts: Facts) -> set[t.Symbol]:
    """The Gaussians that are each independent of all the other symbols together."""
    normal = {f.term for f in _follows(facts) if getattr(f.law, "law", "") == "normal"}
    whole = tuple(
        fact
        for fact in facts
        if isinstance(fact, Independent) and not any(v.indices for v in fact.left + fact.right)
    )
    left = list(random)
    while found := [
        x
        for x in left
        if x in normal
        and not x.indices
        and _are_independent([x, *(y for y in left if y != x)], whole)
    ]:
        left.remove(found[0])
    return {x.symbol for x in random if x not in left and len(random) > 1}


def _degree(term: Term, symbols: frozenset[t.Symbol]) -> float:
    try:
        return degree(term, symbols)
    except NoKernel:
        return inf


def _moments(fact: Follows) -> Iterator[Prop]:
    x, density = fact.term, fact.law
    if isinstance(density, Density) and (found := first_moments(density)):
        mean, spread = found
        yield from (t.equation(t.Expect(x), mean), t.equation(t.covariance(x, x), spread))
    elif isinstance(density, Density) and (moment := LAWS[density.law].moment):
        yield from (
            t.equation(t.Expect(power(x, k)), moment(k, *density.parameters)) for k in (1, 2)
        )


def _consequences(fact: Follows, apart: set[t.Symbol]) -> Iterator[Prop]:
    x, density = fact.term, fact.law
    yield t.Is(x, "random")
    if not isinstance(density, Density):
        return
    law = LAWS[density.law]
    if law.name == "normal":
        mean, spread = density.parameters
        yield t.Normal(x, mean, spread, x.symbol in apart)
        return
    yield from _moments(fact)
    if law.name == "Bernoulli":
        yield t.Member(x, (t.ZERO, t.ONE))
    elif law.support and law.support(*density.parameters)[0] == t.ZERO:
        yield Relation(">=", x, t.ZERO)


def _moments_said(fact: Prop, random: list[Var]) -> Iterator[tuple[list[Var], Prop]]:
    match fact:
        case Members(variable, "identically distributed"):
            i = Var("i" + OWN)
            for x in random:
                if variable_of(x).name == variable.name and len(x.indices) == 1:
                    each, first = (replace(x, indices=(k,)) for k in (i, t.ONE))
                    for moment in (t.Expect, lambda y: t.Expect(t.mul(y, _transposed(y)))):
                        yield [x], t.ForAll(i, t.equation(moment(each), moment(first)))
        case Independent(left, right, ()):
            sides = [[x for x in random if _is_among(x, side)] for side in (left, right)]
            for a, b in combinations(sides[0] + sides[1], 2):
                if a in sides[0] and b in sides[1] and a.shape[1] == b.shape[1] == 1:
                    b = replace(
                        b, indices=tuple(Var(f"j{OWN}{k}") for k, _ in enumerate(b.indices))
                    )
                    a = replace(
                        a, indices=tuple(Var(f"i{OWN}{k}") for k, _ in enumerate(a.indices))
                    )
                    covariance = t.covariance(a, b)
                    zero = t.equation(covariance, t.zeros(covariance.shape))
                    yield [a, b], _for_all(a, _for_all(b, zero))


def _is_among(x: Var, variables: tuple[Variable, ...]) -> bool:
    """x stands for all its members, but x_1 only for itself."""
    return any(v.name == variable_of(x).name and not v.indices for v in variables)


def _transposed(term: Term) -> Term:
    return term if term.is_scalar else t.Transpose(term)
