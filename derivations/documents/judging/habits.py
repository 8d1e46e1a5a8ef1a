"""What authors mean without saying it, tried on a failing claim before it raises an alarm."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

from derivations import terms as t
from derivations.latex.symbols.priors import Usually
from derivations.terms.chance import found_in, has_any

# From these on, a result may be rounded to a whole number, or to its last digit but zeros.
MIN_ROUNDED, MIN_ROUND_NUMBER = 20, 10_000


def by_habit(claim: t.Claim) -> Iterator[tuple[t.Claim, str]]:
    """Each other claim that may be meant, with the words that say how."""
    yield from _with_named_size(claim)
    yield from _with_named_mean(claim)
    yield from _in_everyday_terms(claim)


def _with_named_mean(claim: t.Claim) -> Iterator[tuple[t.Claim, str]]:
    """Beside E[X], a μ is that mean."""
    means = [mean for mean in found_in(t.Expect, claim.statement) if isinstance(mean.arg, t.Var)]
    names = [
        x for x in found_in(t.Var, claim.statement) if x.name in Usually.MEAN and not x.indices
    ]
    for name, mean in product(names[:1], means[:2]):
        if name.shape == mean.shape:
            fact = t.equation(mean, name)
            yield replace(claim, facts=(*claim.facts, fact)), t.to_text(fact)


def _with_named_size(claim: t.Claim) -> Iterator[tuple[t.Claim, str]]:
    """In |cΣ| = cⁿ|Σ| and tr(Σ⁻¹Σ) = n, the n is a size that the text never tied to Σ."""
    if not has_any(t.Det | t.Trace, claim.statement):
        return
    written = {symbol.name for symbol in t.free(claim.statement) if not symbol.arity}
    arrays = (part for part in t.walk(claim.statement) if isinstance(part, t.Var))
    squares = {x.shape[0]: x for x in arrays if x.shape[0] == x.shape[1]}
    names = written | {symbol.name for symbol in t.size_symbols(claim.statement)}
    for (size, matrix), name in product(squares.items(), sorted(names)):
        if isinstance(size, str) and size not in {*written, name} and name.lower() in Usually.SIZE:
            statement, *facts = (t.resize(p, {size: name}) for p in (claim.statement, *claim.facts))
            yield t.Claim(statement, tuple(facts)), f"{t.to_text(matrix)} is {name} × {name}"


def _in_everyday_terms(claim: t.Claim) -> Iterator[tuple[t.Claim, str]]:
    """A sum with numbers alone may be in degrees or mixed numbers, or be rounded."""
    if t.free(claim.statement) or not isinstance(claim.statement, t.Relation):
        return
    relation, result = claim.statement, claim.statement.right
    if (in_degrees := _in_degrees(relation)) != relation:
        yield t.Claim(in_degrees), "angles are in degrees"
    if (mixed := _as_mixed_numbers(relation)) != relation:
        yield t.Claim(mixed), "a whole number before a fraction is added to it"
    if relation.sign == "=" and isinstance(result, t.Num) and result.value >= MIN_ROUNDED:
        gap = t.call("abs", t.sub(relation.left, result))
        if result.value.denominator == 1 and relation.left.is_scalar:
            digits = str(result.value)
            unit = min(10 ** (len(digits) - len(digits.rstrip("0"))), result.value // MIN_ROUNDED)
            unit = unit if result.value >= MIN_ROUND_NUMBER else 1
            yield t.Claim(t.Relation("<", gap, t.num(unit))), "the result is rounded"


def _as_mixed_numbers(node: Any) -> Any:
    match node:
        case t.Mul((t.Num() as whole, t.Div(t.Num(top), t.Num(bottom)) as part)) if top < bottom:
            return t.add(whole, part)
    return node.map(_as_mixed_numbers)


def _in_degrees(node: Any) -> Any:
    node, degree = node.map(_in_degrees), t.Div(t.PI, t.num(180))
    match node:
        case t.Apply("sin" | "cos" | "tan" as name, (angle,)) if t.PI not in t.walk(angle):
            return t.call(name, t.mul(angle, degree))
        case t.Apply("arcsin" | "arccos" | "arctan"):
            return t.Div(node, degree)
    return node
