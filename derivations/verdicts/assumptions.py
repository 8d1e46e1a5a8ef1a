"""The assumptions that authors often leave unstated, and whether one of them rescues a step."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import combinations, islice

from derivations import terms as t
from derivations.latex.symbols.priors import Usually
from derivations.terms import ONE, ZERO, Claim, Prop, Relation, Var, equation, to_text
from derivations.terms.chance import Given, Prob
from derivations.verdicts.decision import WORK, costly_limits, glance, is_provable

MAX_GUESSES = 60


@dataclass(frozen=True)
class Assumption:
    """`kind` is a key of `KINDS`, and `text` completes "holds if"."""

    kind: str
    text: str
    facts: tuple[Prop, ...]


Guess = tuple[str, tuple[Prop, ...]]
Guesses = Iterator[Guess]


def usual_assumption(claim: Claim, kinds: Collection[str] | None = None) -> Assumption | None:
    """The first usual assumption, of any of the `kinds`, under which the claim is proved."""
    try:
        unfolded = t.unfold(claim)
    except t.DerivationsError:
        return None
    if costly_limits(unfolded.statement):  # Each guess would cost a call to SymPy.
        return None
    guesses = (
        Assumption(kind, text, facts)
        for kind, guess in KINDS.items()
        if kinds is None or kind in kinds
        for text, facts in _promising(unfolded, list(guess(unfolded)))
        if not set(facts) <= set(unfolded.facts)
    )
    for assumption in islice(guesses, MAX_GUESSES):
        if is_provable(replace(unfolded, facts=unfolded.facts + assumption.facts), work=WORK // 4):
            return assumption
    return None


def _promising(claim: Claim, guesses: list[Guess]) -> list[Guess]:
    """None of the guesses of a kind can help if the claim fails with all of them together."""
    facts = tuple(dict.fromkeys(fact for _, some in guesses for fact in some))
    is_vain = len(guesses) > 1 and glance(replace(claim, facts=claim.facts + facts)) is False
    return [] if is_vain else guesses


def _unknowns(claim: Claim) -> list[Var]:
    """One `Var` for each free symbol that is no index or size."""
    symbols = t.free(claim.statement) - t.integer_symbols(claim.statement, *claim.facts)
    found = [node for node in t.walk(claim.statement) if isinstance(node, Var)]
    return list({var.symbol: var for var in reversed(found) if var.symbol in symbols}.values())[
        ::-1
    ]


def _each(
    applies: Callable[[Var], bool], words: str, fact: Callable[[Var], Prop]
) -> Callable[[Claim], Guesses]:
    """Guess a property of each symbol in turn, then of all together."""

    def everywhere(var: Var) -> Prop:
        indices = tuple(t.fresh(Var(f"i_{k}"), var) for k in range(len(var.indices)))
        prop = fact(replace(var, indices=indices))
        for index in indices:
            prop = t.ForAll(index, prop)
        return prop

    def guess(claim: Claim) -> Guesses:
        candidates = list(filter(applies, _unknowns(claim)))
        for group in [[var] for var in candidates] + [candidates] * (len(candidates) > 1):
            names = " and ".join(map(to_text, group))
            yield f"{names} {'are' if group[1:] else 'is'} {words}", tuple(map(everywhere, group))

    return guess


def _total(value: t.Term) -> Callable[[Claim], Guesses]:
    """Guess that a family, or a row of a matrix, adds up to `value` in a sum that it stands in."""

    def guess(claim: Claim) -> Guesses:
        totals = {
            equation(replace(node, body=entry, upper=upper), value): None
            for node in t.walk(claim.statement)
            if isinstance(node, t.Sum)
            for upper in _ends(node)
            for entry in t.walk(node.body)
            if isinstance(entry, (Var, t.Part)) and entry.is_scalar and node.index in entry.children
        }
        return ((to_text(fact), (fact,)) for fact in totals)

    return guess


def _negative(claim: Claim) -> Guesses:
    """|x| = −x says which sign x has."""
    match claim.statement:
        case Relation("=", t.Apply("abs", (Var() as x,)), t.Neg(other)) if x == other:
            yield f"{to_text(x)} is negative", (Relation("<", x, ZERO),)


def _ends(total: t.Sum) -> list[t.Term]:
    """A sum to n − 1 may leave out the last of n members."""
    match total.upper:
        case t.Add((Var() as count, t.Neg(t.Num(1)) | t.Num(-1))):
            return [total.upper, count]
    return [total.upper]


def _total_count(claim: Claim) -> Guesses:
    """Guess that the sizes n_i of some groups add up to n."""
    for node in t.walk(claim.statement):
        if isinstance(node, t.Sum) and isinstance(size := node.body, Var) and _is_count(size):
            fact = equation(node, Var(size.name))
            yield to_text(fact), (fact,)


def _ordered(claim: Claim) -> Guesses:
    """Guess that a sum from one symbol to another is not empty."""
    for node in t.walk(claim.statement):
        if isinstance(node, (t.Sum, t.Product)) and {type(node.lower), type(node.upper)} == {Var}:
            fact = Relation("<=", node.lower, node.upper)
            yield from [(to_text(fact), (fact,))] * (t.free(fact) <= t.free(claim.statement))


def _commuting(claim: Claim) -> Guesses:
    for a, b in combinations(filter(_is_square, _unknowns(claim)), 2):
        if a.shape == b.shape and not a.indices + b.indices:
            yield f"{to_text(a)} and {to_text(b)} commute", (equation(t.mul(a, b), t.mul(b, a)),)


def _of_chance(name: str, kinds: tuple[type, ...] = (Prob, Given)) -> Callable[[Claim], Guesses]:
    def guess(claim: Claim) -> Guesses:
        if any(isinstance(node, kinds) for node in t.walk(claim.statement)):
            yield from getattr(import_module("derivations.verdicts.chance"), name)(claim)

    return guess


def _is_square(var: Var) -> bool:
    return var.shape[0] == var.shape[1] != 1


def _may_be_symmetric(var: Var) -> bool:
    return _is_square(var) or (var.is_scalar and len(var.indices) == 2)


def _is_scalar(var: Var) -> bool:
    return var.is_scalar


def _is_count(var: Var) -> bool:
    return var.is_scalar and var.name in Usually.COUNT


def _is_label(var: Var) -> bool:
    return var.is_scalar and var.name in ("y", "t", "Y")


def _mirrored(var: Var) -> Prop:
    """A = Aᵀ, a_ij = a_ji, and for the blocks of a matrix A_ij = A_jiᵀ."""
    other = replace(var, indices=var.indices[::-1])
    return equation(var, other if var.is_scalar else t.Transpose(other))


def _orthonormal(var: Var) -> Prop:
    size = var.shape[1]
    return equation(t.mul(t.Transpose(var), var), ONE if size == 1 else t.Identity(size))


KINDS: dict[str, Callable[[Claim], Guesses]] = {
    "symmetric": _each(_may_be_symmetric, "symmetric", _mirrored),
    "nonzero": _each(_is_scalar, "not zero", lambda var: Relation("!=", var, ZERO)),
    "positive": _each(_is_scalar, "positive", lambda var: Relation(">", var, ZERO)),
    "negative": _negative,
    "count": _each(_is_count, "at least 1", lambda var: Relation(">=", var, ONE)),
    "ordered": _ordered,
    "definite": _each(_is_square, "positive definite", lambda var: t.Is(var, "positive definite")),
    "invertible": _each(_is_square, "invertible", lambda var: t.Is(var, "invertible")),
    "normalised": _total(ONE),
    "total": _total_count,
    "orthonormal": _each(lambda var: 1 not in var.shape, "orthonormal by columns", _orthonormal),
    "unit": _each(lambda var: var.shape[0] != 1 == var.shape[1], "of length 1", _orthonormal),
    "uncorrelated": _of_chance("uncorrelated", (t.Expect,)),
    "independent": _of_chance("independences"),
    "factors": _of_chance("independent_factors", (t.Expect,)),
    "disjoint": _of_chance("disjoint_events"),
    "binary": _each(_is_label, "0 or 1", lambda var: t.Member(var, (ZERO, ONE))),
    "sign": _each(_is_label, "−1 or 1", lambda var: t.Member(var, (t.num(-1), ONE))),
    "centred": _total(ZERO),
    "commuting": _commuting,
    "unrelated": _of_chance("drastic_independences"),
}
