"""The verdict on a claim with probabilities or integrals, from those on its translations.

Only the most general translation proves it. Only the most generous ones, all together, refute it.
"""

from collections.abc import Iterator, Set
from contextlib import suppress
from dataclasses import replace
from functools import partial

from derivations import terms as t
from derivations.refuter.retelling import OWN, Retold, Row, Source
from derivations.terms import Node, Prop, Var, to_text
from derivations.terms.chance import (
    CONVERGES,
    POSITIVE,
    Follows,
    Independent,
    Outcome,
    Over,
    Prob,
    Proviso,
    Variable,
    found_in,
    has_any,
    member,
    outcome,
    rewritten,
)
from derivations.verdicts.chance import sequences, simplifying
from derivations.verdicts.chance.doubts import doubt
from derivations.verdicts.chance.survey import Concession
from derivations.verdicts.chance.tables import Translation, said_of_members
from derivations.verdicts.chance.wholes import with_wholes
from derivations.verdicts.reductions import (
    Decide,
    Facts,
    doubted,
    is_proved,
    is_refuted,
    is_settled,
    only_if,
)
from derivations.verdicts.result import Result, Verdict

_USUAL = frozenset(Concession) - {Concession.LISTED}
_INTERCHANGE = Proviso("derivatives pass under sums and integrals")


def by_tables(statement: Prop, facts: Facts, decide: Decide) -> Result | None:
    if not has_any(Prob | Over, statement):
        if has_any(t.Integral, statement):
            return _integrals(statement, facts, decide)
        if not any(has_any(Prob | Over, f) and not has_any(Follows, f) for f in facts):
            return None
    if (explicit := _with_parameters(statement)) != statement:
        result = decide(explicit, facts)
        if is_proved(result) or not is_proved(fixed := _tabulated(statement, facts, decide)):
            return result
        return only_if(fixed, "no probability depends on what is varied")
    apart, markov = said_of_members(facts, "independent"), said_of_members(facts, "a Markov chain")
    statement = sequences.factorised(_with_samples(statement, apart.keys()), apart, markov)
    if getattr(statement, "sign", "=") != "=" and not has_any(Prob | Independent, *facts):
        statement = simplifying.in_pairs(statement)
    short = simplifying.marginalised(simplifying.in_logarithms(simplifying.standardised(statement)))
    if short != statement:
        with suppress(t.Unsupported):
            if is_proved(result := _judged(Translation(short, facts, frozenset()), decide)):
                return result
    result = _tabulated(statement, facts, decide)
    if is_proved(result) or result.verdict == Verdict.CONDITIONAL:
        return result
    if not is_refuted(result) and (whole := with_wholes(statement)) != statement:
        with suppress(t.Unsupported):
            if is_proved(found := _judged(Translation(whole, (), frozenset()), decide)):
                return found
    for variant, words in _with_sequences(statement):
        other = _tabulated(variant, facts, decide)
        if is_settled(other) and not is_refuted(other):
            return only_if(other, words)
        if is_refuted(result) and not is_refuted(other):
            result = Result(Verdict.UNCHECKED, f"no counterexample was found in which {words}")
    return result


def _with_parameters(statement: Prop) -> Prop:
    """A θ that the claim only differentiates by is a parameter that its author leaves out."""
    derivatives = [d for d in found_in(t.Derivative, statement) if found_in(Prob, d)]
    unseen = {t.root(d.wrt) for d in derivatives}
    unseen = {var for var in unseen if all(var.symbol not in t.free(d.body) for d in derivatives)}
    unseen -= set(found_in(Var, *found_in(Prob, statement)))
    more = tuple(map(outcome, sorted(unseen, key=to_text)))
    return rewritten(
        statement,
        lambda n: replace(n, conditions=n.conditions + more) if isinstance(n, Prob) else n,
    )


def _integrals(statement: Prop, facts: Facts, decide: Decide) -> Result | None:
    """Linearity alone settles many steps, and the rest is left to closed forms."""
    if has_any(t.Limit | t.Expect, statement):
        return None
    try:
        result = _tabulated(statement, facts, decide)
    except t.Unsupported:
        return None
    closed = [node for node in found_in(t.Integral, statement) if not t.free(node)]
    if is_proved(result) and not all(map(_converges, closed)):
        return None
    is_explicit = not any(symbol.is_function for symbol in t.free(statement))
    holds = is_proved(result)
    if is_explicit and _may_be_improper(statement):
        result = only_if(result, "the double integrals converge absolutely")
    return result if holds or (is_settled(result) and not is_explicit) else None


def _may_be_improper(statement: Prop) -> bool:
    """Whether two integrals change places around a divisor that has both their variables."""
    orders = {
        (outer.index.symbol, inner.index.symbol)
        for outer in found_in(t.Integral, statement)
        for inner in found_in(t.Integral, outer.body)
        for part in found_in(t.Div, inner.body)
        if t.free(outer.index, inner.index) <= t.free(part.denominator)
    }
    return any(order[::-1] in orders for order in orders)


def _converges(integral: t.Integral) -> bool:
    from derivations.refuter.estimates import estimates

    return bool(estimates(t.expanded(integral), (), enough=1))


def _tabulated(statement: Prop, facts: Facts, decide: Decide) -> Result:
    general = Translation(statement, facts, frozenset())
    result = _judged(general, decide)
    if is_proved(result):
        return result
    if not general.is_tabular:
        return _written_out(statement, facts, result, decide)
    offered = general.offers.keys()
    refutations = []
    for conceded in dict.fromkeys([_USUAL.intersection(offered), frozenset(offered)]):
        generous = Translation(statement, facts, conceded) if conceded else general
        found = _judged(generous, decide) if conceded else result
        if is_proved(found):
            words = _fewest(statement, facts, generous, conceded, decide)
            return only_if(found, words) if words else result
        refutations.append(doubted(found, doubt(generous) if found.verdict.is_alarm else None))
    return next((found for found in refutations if not is_refuted(found)), refutations[0])


def _fewest(
    statement: Prop, facts: Facts, generous: Translation, conceded: Set[Concession], decide: Decide
) -> str:
    """The words for one concession that is enough, or else for all."""
    worded = [each for each in Concession if each in conceded and generous.offers.get(each)]
    for one in worded if worded[1:] else ():
        if is_proved(_judged(Translation(statement, facts, {one}), decide)):
            return generous.offers[one]
    return " and ".join(generous.offers[each] for each in worded)


def _judged(translation: Translation, decide: Decide) -> Result:
    result = decide(translation.statement, translation.facts)
    if result.counterexample:
        source = Source(translation.source, translation.alike)
        retold = Retold(result.counterexample, dict(translation.rows), source)
        return replace(result, counterexample=retold)
    if not is_proved(result):
        if result.verdict == Verdict.ILL_FORMED or OWN in result.message:
            return Result(Verdict.UNCHECKED, "no table was found for which both sides exist")
        return result
    statement = translation.nodes[0]
    provisos = [POSITIVE] * bool(translation.probs) + list(map(Proviso, translation.provisos))
    provisos += [CONVERGES] * bool(translation.sums)
    varied = found_in(t.Derivative, statement)
    provisos += [_INTERCHANGE] * bool(varied and translation.sums)
    own = [need for need in result.assumed if OWN not in t.to_latex(need)]
    proof = result.proof and replace(result.proof, context=None)
    return replace(result, assumed=tuple(dict.fromkeys([*provisos, *own])), proof=proof)


def _written_out(statement: Prop, facts: Facts, general: Result, decide: Decide) -> Result:
    """A sequence is refuted at a small length, and only if independence would not help."""
    unknown = Result(Verdict.UNCHECKED, "these probabilities are not understood together")
    if general.verdict == Verdict.TESTED:
        return general
    (short, *known), lengths = sequences.written_out([statement, *facts], 2)
    if not Translation(short, known, _USUAL).is_tabular:
        return unknown
    decide = partial(decide, at_a_glance=True)
    result = _tabulated(short, tuple(known), decide)
    if not is_refuted(result):
        message = "no counterexample in a short sequence, but no proof was found"
        return Result(Verdict.TESTED, message) if is_proved(result) else unknown
    apart = _tabulated(short, (*known, *all_independent(short)), decide)
    if not apart.counterexample:
        return Result(Verdict.UNCHECKED, "it needs some independence that is not stated")
    rows = {to_text(symbol): Row(value) for symbol, value in lengths.items()}
    assert result.counterexample
    return replace(result, counterexample=Retold(result.counterexample, rows))


def variables_by_family(statement: Node) -> dict[str, list[Variable]]:
    """Those that stand in every probability of a family as a condition are left out."""
    found: dict[str, dict[object, Variable]] = {}
    probs = found_in(Prob, statement)
    for prob in probs:
        others = [other for other in probs if other.family == prob.family]
        for v in (o.variable for o in prob.outcomes if o.variable.label):
            if not all(_is_given(v, p, others) for p in others) or any(
                v.letter == o.variable.letter for p in others for o in p.left
            ):
                twins = sum(o.variable.name == v.name for o in prob.outcomes) > 1
                key = v.label if twins and "'" in v.label else v.name, v.indices
                found.setdefault(prob.family, {}).setdefault(key, v)
    return {family: list(variables.values()) for family, variables in found.items()}


def _is_given(variable: Variable, prob: Prob, family: list[Prob]) -> bool:
    """θ and θ̂ are one condition, unless they stand together as θ₁ and θ₂ do."""
    if any(sum(o.variable.letter == variable.letter for o in p.right) > 1 for p in family):
        return variable in [o.variable for o in prob.right]
    return variable.letter in [o.variable.letter for o in prob.right]


def always_given(statement: Node, family: str) -> tuple[Variable, ...]:
    """The conditions, other than parameters, that every probability of a family has."""
    first, *others = (prob for prob in found_in(Prob, statement) if prob.family == family)
    shared = (o.variable for o in first.right if all(o in other.right for other in others))
    return tuple(v for v in shared if v.label and v.letter[:1] != "\\")


def all_independent(statement: Prop) -> list[Independent]:
    return [
        Independent((variable,), tuple(variables[:k]), always_given(statement, family), family)
        for family, variables in variables_by_family(statement).items()
        for k, variable in enumerate(variables)
        if k
    ]


def _with_sequences(statement: Prop) -> Iterator[tuple[Prop, str]]:
    """The claim under each usual assumption about the sequences in it."""
    members = [v for v in found_in(Variable, statement) if t.free(v)]
    if not members:
        return
    letters, name = {v.letter for v in members}, to_text(Var(members[0].label, indices=(Var("i"),)))
    joint = [prob for prob in found_in(Prob, statement) if any(o.variable.last for o in prob.left)]
    known = [o.variable for prob in joint[:1] for o in prob.right if not o.variable.indices]
    shown = " and ".join(to_text(v) for v in known if v.label and v.letter[:1] != "\\")
    given, said = f" given {shown}" * bool(shown), dict.fromkeys(letters)
    chain = sequences.factorised(statement, {}, said)
    if chain != statement:
        yield chain, f"the {name} are a Markov chain{given}"
    sample = sequences.factorised(_with_samples(statement, letters, is_sure=False), said, {})
    if sample not in (statement, chain):
        yield sample, f"the {name} are independent{given}"


def _with_samples(statement: Prop, letters: Set[str], is_sure: bool = True) -> Prop:
    """The X of p(X | θ) as the whole sample, where a sum or a product runs through the x_i."""
    ranges: dict[str, Outcome] = {}
    runs = [node for node in t.walk(statement) if isinstance(node, (t.Sum, t.Product))]
    for run, written in ((r, o) for r in runs for o in found_in(Outcome, r.body)):
        if written.variable.indices == (run.index,) and written.variable.letter in letters:
            first = member(written, run.lower)
            whole = replace(first, variable=replace(first.variable, last=run.upper))
            if t.free(written.value) - t.free(run.index) and not written.variable.last:
                ranges.setdefault(written.variable.letter, whole)

    def spread(node: Node) -> Node:
        match node:
            case Outcome(Variable(label, (), None) as variable, Var()) if variable.letter in ranges:
                return ranges[variable.letter] if _is_whole(label) or not is_sure else node
            case Over(_, Variable(label, (), None) as variable) if variable.letter in ranges:
                if _is_whole(label) or not is_sure:
                    whole = ranges[variable.letter]
                    index = replace(node.index, shape=whole.value.shape)
                    return replace(node, index=index, variable=whole.variable, member=whole.value)
        return node

    return rewritten(statement, spread)


def _is_whole(label: str) -> bool:
    """A capital or a bold letter may name all the members."""
    return label.rstrip("}")[-1:].isupper() or "{" in label
