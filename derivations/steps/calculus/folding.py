"""The author's names, put back where a line holds what they stand for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from derivations import terms as t
from derivations.steps.calculus.algebra import Algebra
from derivations.steps.calculus.monomials import Monomial, atom, total
from derivations.steps.calculus.rewriting import length, matched
from derivations.terms import Definition, Term


def folded(term: Term, definitions: tuple[Definition, ...], algebra: Algebra) -> Term:
    """Each part that is the body of a definition as its head, but for those under a derivative.

    >>> h, z = t.Var("h"), t.Var("z")
    >>> slope = t.sub(t.ONE, t.Pow(t.call("tanh", z), t.TWO))
    >>> t.to_text(folded(slope, (Definition(h, t.call("tanh", z)),), Algebra()))
    '1 - h²'
    """
    patterns = [
        (known, body)
        for known in definitions
        for body in dict.fromkeys([known.body, algebra.tidy(known.body)])
        if length(body) > length(known.head) and not isinstance(body, t.Derivative)
    ]

    def named(part: Term) -> Term | None:
        for known, body in patterns:
            if (values := _instance(known, body, part)) is not None:
                return t.substitute(known.head, values)
        return None

    def fold(part: Term) -> Term:
        if isinstance(part, t.Derivative):
            return part
        return named(part) or named(inner := part.map(fold)) or inner

    return fold(term) if patterns else term


def eliminations(term: Term, known: Definition, algebra: Algebra) -> Iterator[Term]:
    """The term with a definition solved for one of its parts, and that put in.

    With s = 1/(1 + e⁻ˣ), e⁻ˣ is 1/s − 1. With p = v/c, v is c p.
    """
    for part, value, kept in _solved(algebra.monomials(known.body), known.head, algebra):
        if (changed := _with_value(known, part, value, kept, term)) != term:
            yield changed


def _with_value(
    known: Definition, part: Term, value: Term, kept: Sequence[Term], node: Term
) -> Term:
    if any(_instance(known, other, node, whole=False) is not None for other in kept):
        return node
    if (values := _instance(known, part, node)) is not None:
        return t.substitute(value, values)
    return node.map(partial(_with_value, known, part, value, kept))


def _solved(
    monomials: list[Monomial], value: Term, algebra: Algebra
) -> Iterator[tuple[Term, Term, tuple[Term, ...]]]:
    """Each part of `monomials` = `value` that can be solved for, its value, and the other parts."""
    for monomial in monomials:
        others = [other for other in monomials if other is not monomial]
        rest = t.sub(value, total(others)) if others else value
        candidates = monomial.powers if not monomial.chain else [(t.mul(*monomial.chain), 1)]
        for base, exponent in candidates:
            if abs(exponent) != 1:
                continue
            scalar = replace(monomial, chain=())
            scalar = scalar if monomial.chain else scalar.scaled(atom(base).raised(-int(exponent)))
            alone = t.mul(scalar.raised(-1).term, rest)
            alone = alone if exponent == 1 else t.Div(t.ONE, alone)
            kept = (*scalar.factors, *(factor for other in others for factor in other.factors))
            yield base, alone, kept
            if isinstance(base, t.Add) and not others:
                for inner, own, more in _solved(algebra.monomials(base), alone, algebra):
                    yield inner, own, (*kept, *more)


def _instance(
    known: Definition, pattern: Term, part: Term, *, whole: bool = True
) -> dict[t.Var, Term] | None:
    """The indices or arguments at which a piece of a definition is the part; if `whole`, all."""
    blanks = [parameter for parameter in known.parameters if isinstance(parameter, t.Var)]
    values = None if pattern in blanks else matched(pattern, part, blanks)
    return values if values is not None and (len(values) == len(blanks) or not whole) else None
