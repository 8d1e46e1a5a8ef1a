"""The side conditions of a proof, and whether the ranges that the text gives keep within them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from derivations import terms as t
from derivations.prover import find_proof
from derivations.refuter import Effort, search
from derivations.terms import Budget, Claim, Prop, Relation
from derivations.terms.chance import Proviso
from derivations.terms.tree import remembered
from derivations.verdicts.existence import Need, Place, conjuncts, needs, negation

__all__ = ["beyond_range", "conjuncts", "side_conditions"]

WORK = 4_000  # to show that one condition is idle


def side_conditions(claim: Claim, assumed: Iterable[Prop] = ()) -> tuple[Prop, ...]:
    """What the terms need to exist, and `assumed`, less what the facts or the others imply.

    They are worded in the author's own symbols, so definitions stay folded.
    """
    used = t.used_definitions([claim.statement], claim.definitions)
    whole = Claim(claim.statement, claim.facts, tuple(used))
    integers = t.integer_symbols(claim.statement, *used, *claim.facts)
    found = needs(claim.statement, integers, used)
    provisos = [condition for condition in conjuncts(assumed) if isinstance(condition, Proviso)]
    found += [Need(each, Place()) for each in conjuncts(assumed) if each not in provisos]
    kept = [need for need in dict.fromkeys(found) if _bears_on_the_reader(need, integers)]
    for need in kept[::-1]:
        others = [_throughout(other) for other in kept if _may_imply(other, need)]
        if _is_idle(need, others, whole):
            kept.remove(need)
    return tuple(dict.fromkeys([*map(_stated, kept), *provisos]))


def _bears_on_the_reader(need: Need, integers: frozenset[t.Symbol]) -> bool:
    """Nobody can choose a bound symbol, so a condition on those alone is left out."""
    symbols, place = t.free(need.condition), need.place
    on_indices = symbols & place.indices and all(s in integers and not s.arity for s in symbols)
    return bool(symbols) and not on_indices and not symbols & place.variables


def _may_imply(other: Need, need: Need) -> bool:
    """log x ≠ 0 takes x > 0 for granted, which is still worth saying."""
    inner = need.condition.children[0]
    presumes = any(inner in node.children for node in t.walk(*other.condition.children))
    presumes &= inner not in other.condition.children
    shares = not t.free(other.condition).isdisjoint(t.free(need.condition))
    return other != need and shares and not presumes


def _stated(need: Need) -> Prop:
    guards = need.place.guards
    return t.Implies(t.And(guards), need.condition) if guards else need.condition


def _throughout(need: Need) -> Prop:
    fact = _stated(need)
    for index in sorted(need.place.indices & t.free(fact)):
        fact = t.ForAll(t.Var(index.name), fact)
    return fact


def _is_idle(need: Need, others: Sequence[Prop], claim: Claim) -> bool:
    given = [*need.place.guards, *others, *claim.facts]
    match need.condition:
        case condition if condition in conjuncts(given):
            return True
        case Relation(">" | ">=" | "!=", term, t.ZERO) if _is_positive_by_nature(term):
            return True
    trees = claim.statement, *claim.facts, *claim.definitions
    given += [*need.place.ranges, *_kinds(t.free(need.condition, *need.place.ranges), *trees)]
    # In the author's symbols the proof is shorter, but their definitions may be what settles it.
    used = t.used_definitions([need.condition, *given], claim.definitions)
    return any(
        _is_evident(Claim(need.condition, tuple(given), definitions))
        for definitions in dict.fromkeys([(), tuple(used)])
    )


def _is_positive_by_nature(term: t.Node) -> bool:
    if isinstance(term, (t.Mul, t.Div, t.Add)):
        return all(map(_is_positive_by_nature, term.children))
    if isinstance(term, (t.Sum, t.Product)):
        return _is_positive_by_nature(term.body)
    return isinstance(term, t.Defined) and term.is_positive


def _kinds(symbols: frozenset[t.Symbol], *trees: t.Node) -> Iterator[Prop]:
    """What the claim as a whole makes of some symbols: integers, or sizes."""
    for symbol in sorted(symbols & t.integer_symbols(*trees), key=str):
        var = t.Var(symbol.name, symbol.shape, (t.ONE,) * symbol.arity)
        yield t.Is(var, "integer")
        if symbol in t.size_symbols(*trees):
            yield Relation(">=", var, t.ONE)


@remembered
def _is_evident(claim: Claim) -> bool:
    with suppress(t.DerivationsError, RecursionError):
        claim = t.unfold(claim)
        proof = find_proof(claim.statement, claim.facts, Budget(WORK))
        return proof is not None and not proof.conditions
    return False


def beyond_range(statement: Prop, facts: tuple[Prop, ...]) -> tuple[Prop, ...]:
    """The conditions that fail, within the ranges that the facts give, where one side exists.

    The claim is unfolded. Given x ≠ 0, log x² = 2 log x fails to exist on the right only.

    >>> x = t.Var("x")
    >>> claim = t.equation(t.call("log", t.Pow(x, t.TWO)), t.mul(t.TWO, t.call("log", x)))
    >>> [t.to_text(need) for need in beyond_range(claim, (Relation("!=", x, t.ZERO),))]
    ['x > 0']
    """
    ranged = t.free(*filter(_is_range, conjuncts(facts)))
    if ranged.isdisjoint(t.free(statement)):
        return ()
    integers, whole = t.integer_symbols(statement, *facts), Claim(statement, facts)
    found = []
    for side, other in _sides(statement):
        held = needs(other, integers)
        for need in needs(side, integers):
            symbols = t.free(need.condition) - need.place.indices
            if need in held or not symbols & ranged or symbols - ranged - integers:
                continue
            others = [_stated(own) for own in held if own.place.ranges in ((), need.place.ranges)]
            opposite = negation(need.condition)
            if not opposite or need.place.variables or _is_idle(need, others, whole):
                continue
            place = *need.place.ranges, *need.place.guards, *opposite
            kinds = _kinds(t.free(statement, *place), statement, *facts)
            if search(other, (*facts, *place, *kinds), Budget(), Effort.QUICK).witnessed:
                found.append(need.condition)
    return tuple(dict.fromkeys(found))


def _is_range(fact: Prop) -> bool:
    match fact:
        case Relation(sign, left):
            return sign != "=" and left.is_scalar
        case t.Implies(_, body):
            return any(map(_is_range, conjuncts([body])))
    return isinstance(fact, t.Member) or getattr(fact, "property", "") == "any real number"


def _sides(statement: Prop) -> Iterator[tuple[t.Node, Prop]]:
    """Each side, with a statement that has a witness just where the other side makes sense."""
    match statement:
        case Relation(_, left, right):
            yield from ((left, t.equation(right, right)), (right, t.equation(left, left)))
        case t.And(parts):
            yield from (pair for part in parts for pair in _sides(part))
        case t.Implies(premise, conclusion):
            yield conclusion, t.Implies(premise, premise)
        case t.Iff(left, right):
            yield from _sides(t.And((t.Implies(left, right), t.Implies(right, left))))
