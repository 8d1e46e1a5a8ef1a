"""From the facts of a claim to facts about normal forms."""

from derivations import terms as t
from derivations.prover.algebra.arrays import determinant, pivots
from derivations.prover.algebra.indices import (
    at_least,
    bound_below,
    fresh_index,
    is_integral,
)
from derivations.prover.algebra.polynomials import ONE, ZERO, multiply
from derivations.prover.algebra.quotients import content
from derivations.prover.algebra.signs import NEGATIVE, NONNEGATIVE, NONZERO, NULL, POSITIVE
from derivations.prover.facts import Fact
from derivations.prover.lowering.lowerer import SIGNS, Lowerer
from derivations.prover.lowering.scopes import Scope


def suppose(lowering: Lowerer, prop: t.Prop, scope: Scope) -> None:
    """Add to what `lowering` has learned. What is not understood is left out, which is safe."""
    try:
        _suppose(lowering, prop, scope)
    except t.Unsupported:
        return


def _suppose(lowering: Lowerer, prop: t.Prop, scope: Scope) -> None:
    match prop:
        case t.Relation(sign) if sign in SIGNS:
            lowering.assume(prop, scope)
        case t.And(parts):
            for part in parts:
                suppose(lowering, part, scope)
        case t.Member(member, values):
            _one_of(lowering, member, values, scope)
        case t.Is(term, quality):
            _has(lowering, term, quality, scope)
        case t.Normal(_, _, covariance) if isinstance(covariance, t.Var):
            _has(lowering, covariance, "positive semidefinite", scope)
        case t.Implies(premise, conclusion):
            holds = lowering.truth(premise, Scope(scope, guard=ZERO))
            if holds:
                suppose(lowering, conclusion, Scope(scope, guard=holds))
        case t.Iff(left, right):
            suppose(lowering, t.And((t.Implies(left, right), t.Implies(right, left))), scope)
        case t.ForAll():
            for inner in _throughout(lowering, prop, scope):
                suppose(lowering, prop.body, inner)


def _one_of(lowering: Lowerer, member: t.Term, values: tuple[t.Term, ...], scope: Scope) -> None:
    value, options = lowering.scalar(member, scope), [lowering.scalar(v, scope) for v in values]
    lowering.learn(multiply(value - option for option in options), NULL, scope)
    if options and all(option.value is not None for option in options):
        options.sort(key=lambda option: option.offset)
        lowering.learn(value - options[0], NONNEGATIVE, scope)
        lowering.learn(options[-1] - value, NONNEGATIVE, scope)


def _has(lowering: Lowerer, term: t.Term, quality: t.Property, scope: Scope) -> None:
    if quality == "invertible":
        for pivot in pivots(lowering.matrix(term, scope)):
            lowering.learn(pivot, NONZERO, scope)
    elif quality == "convergent":
        _has(lowering, t.sub(t.Identity(term.shape[0]), term), "invertible", scope)
    elif quality == "diagonal" and term.shape[0] == term.shape[1] != 1:
        lowering.assume(t.equation(term, t.Diag(t.Diag(term))), scope)
    elif quality in ("positive definite", "positive semidefinite"):
        signs = POSITIVE if quality == "positive definite" else NONNEGATIVE
        lowering.assume(t.equation(term, t.Transpose(term)), scope)
        lowering.learn(determinant(lowering.matrix(term, scope)), signs, scope)
        for k in lowering.places(term.shape[0]):
            lowering.learn(lowering.entry(term, k, k, scope), signs, scope)


def _throughout(lowering: Lowerer, prop: t.ForAll, scope: Scope) -> list[Scope]:
    """Scopes that between them give the index every value at which the body's entries exist."""
    symbol = prop.index.symbol
    limits = dict.fromkeys(
        (index, size)
        for part in t.walk(prop.body)
        if isinstance(part, t.Part)
        for index, size in zip((part.row, part.column), part.arg.shape, strict=True)
        if index is not None and symbol in t.free(index)
    )
    own = next((size for index, size in limits if index == prop.index), None)
    places = lowering.places(own) if own else [fresh_index(None).poly]
    inside = tuple(
        t.Relation("<=", low, high)
        for index, size in limits
        for low, high in ((t.ONE, index), (index, t.size_term(size)))
    )
    scopes = [Scope(scope, {symbol: place}) for place in places]
    guards = [lowering.truth(t.And(inside), inner) for inner in scopes]
    return [Scope(inner, guard=guard) for inner, guard in zip(scopes, guards, strict=True) if guard]


def record_bounds(facts: list[Fact]) -> None:
    """Hand what the facts say of integers to the constructors, which need it for ranges."""
    for poly, signs, guard in sorted(facts, key=lambda fact: fact.signs == NONZERO):
        if guard != ONE or poly.indices or poly.value is not None:
            continue
        whole = poly.scaled(1 / abs(content(poly)))
        if is_integral(whole) and all(len(m) < 2 and sum(e for _, e in m) < 2 for m in whole.terms):
            for form, excluded in ((whole, NEGATIVE), (-whole, POSITIVE)):
                if not signs & excluded or at_least(form, 0):
                    bound_below(form - (0 if signs & NULL else 1))
