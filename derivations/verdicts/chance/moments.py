"""What the facts say of random symbols, in the terms that the engines know: moments."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from math import inf

from derivations import terms as t
from derivations.refuter.retelling import OWN
from derivations.terms import Prop, Relation, Term, Var, to_text
from derivations.terms.chance import (
    Follows,
    Independent,
    IsGaussian,
    Members,
    Variable,
    found_in,
    rewritten,
    variable_of,
)
from derivations.terms.densities import LAWS, Density, power
from derivations.verdicts.chance.gaussians import (
    degree,
    first_moments,
)
from derivations.verdicts.chance.kernels import NoKernel
from derivations.verdicts.reductions import (
    Decide,
    Facts,
    doubted,
    only_if,
)
from derivations.verdicts.result import Result


def by_closure(statement: Prop, facts: Facts, decide: Decide) -> Result | None:
    """An affine function of independent Gaussians is Gaussian."""
    if defined := [fact for fact in stated_laws(facts) if not isinstance(fact.term, Var)]:
        known = [fact for fact in facts if not set(defined) & set(t.walk(fact))]
        known += [moment for fact in defined for moment in _moments(fact)]
        return doubted(decide(statement, tuple(known)), "the law of a formula is not understood")
    claims = found_in(IsGaussian, statement)
    if not claims:
        return None
    result = decide(rewritten(statement, lambda n: t.And(()) if n in claims else n), facts)
    random = random_symbols(facts)
    normal = {f.term.symbol for f in stated_laws(facts) if getattr(f.law, "law", "") == "normal"}
    apart = {f.term for f in found_in(t.Is, *facts) if f.property == "independent"}
    for claim in claims:
        used = [x for x in found_in(Var, claim) if x.symbol in random]
        names = list({x.symbol: x for x in used}.values())
        is_joint = all(are_independent(names[k:], facts) for k in range(len(names)))
        is_joint &= all(not x.indices or x.symbol in t.free(*apart) for x in used)
        if not (is_joint and t.free(*used) & random <= normal and _degree(claim.term, random) < 2):
            result = only_if(result, to_text(claim))
    return result


def are_independent(symbols: list[Var], facts: Facts) -> bool:
    """Whether the first is independent of all the others together."""
    first, *others = (variable_of(symbol).name for symbol in symbols)
    return not others or any(
        first in {v.name for v in near} and set(others) <= {v.name for v in far}
        for fact in facts
        if isinstance(fact, Independent) and not fact.given
        for near, far in ((fact.left, fact.right), (fact.right, fact.left))
    )


def random_symbols(facts: Facts) -> frozenset[t.Symbol]:
    found: list[Term] = [fact.term for fact in stated_laws(facts)]
    found += [fact.var for fact in found_in(t.Normal, *facts)]
    found += [f.term for f in found_in(t.Is, *facts) if f.property in ("random", "independent")]
    return frozenset(var.symbol for var in found if isinstance(var, Var))


def stated_laws(facts: Facts) -> list[Follows]:
    return found_in(Follows, *facts)


def needs_of_laws(facts: Facts) -> Iterator[Prop]:
    """What the laws among the facts need of their parameters."""
    for fact in stated_laws(facts):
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
        fact
        for fact in facts
        if found_in(Follows, fact) or isinstance(fact, (Members, Independent))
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
    for fact in stated_laws(facts):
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
    for fact in stated_laws(facts):
        if fact.term.symbol in cut and not any(_moments(fact)):
            reason = f"the moments of {to_text(fact.term)} are not known"
    for expectation in found_in(t.Expect, statement, *(f for f in facts if f not in said)):
        if cut & t.free(expectation) and _degree(expectation.arg, frozenset(random)) > 2:
            reason = "only the first two moments of these variables are understood"
    is_given = any(isinstance(f, Independent | Members) and f.given for f in said)
    if is_given and found_in(t.Expect, statement):
        reason = "this conditional independence is not understood"
    return doubted(decide(statement, tuple(dict.fromkeys([*kept, *needs_of_laws(facts)]))), reason)


def _apart(random: list[Var], facts: Facts) -> set[t.Symbol]:
    """The Gaussians that are each independent of all the other symbols together."""
    normal = {f.term for f in stated_laws(facts) if getattr(f.law, "law", "") == "normal"}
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
        and are_independent([x, *(y for y in left if y != x)], whole)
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
