"""What the facts of a claim say of its probabilities, which then rest on no unstated model."""

from dataclasses import replace

from derivations import terms as t
from derivations.terms.chance import (
    Follows,
    Over,
    Prob,
    Settled,
    Variable,
    found_in,
    has_any,
    rewritten,
)
from derivations.verdicts.chance.moments import random_symbols


def with_formulas(claim: t.Claim) -> t.Claim:
    """The claim as plain algebra, if it has a formula for each of its probabilities."""
    equations = (f for f in claim.facts if isinstance(f, t.Relation) and f.sign == "=")
    formulas = {f.left: f.right for f in equations if isinstance(f.left, Prob)}
    if not formulas:
        return claim
    statement = rewritten(claim.statement, lambda node: formulas.get(node, node))
    facts = tuple(fact for fact in claim.facts if not has_any(Settled, fact))
    plain = replace(claim, statement=statement, facts=facts)
    is_plain = statement != claim.statement and not has_any(Settled, t.unfold(plain).statement)
    return plain if is_plain else claim


def parameters(claim: t.Claim) -> dict[t.Symbol, frozenset[t.Symbol]]:
    """The variables that follow a named law, each with the symbols of that law."""
    laws = (law for law in found_in(Follows, *claim.facts) if not has_any(Prob, law.law))
    return {law.term.symbol: t.free(law.law) - {law.term.symbol} for law in laws}


def is_modelled(claim: t.Claim) -> bool:
    """Whether one variable is all that is random in it, and its law is named."""
    laws = parameters(claim)
    drawn = {variable.letter for variable in found_in(Variable, claim.statement)}
    averaged = t.free(*(node for node in t.walk(claim.statement) if isinstance(node, t.Expect)))
    averaged &= {*laws, *random_symbols(claim.facts)}
    for symbol, own in laws.items():
        is_alone = drawn <= {Variable(symbol.name).letter} and averaged <= {symbol, *own}
        if is_alone and not has_any(Over, claim.statement):
            return True
    return False
