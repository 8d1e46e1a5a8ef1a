"""Edits that bring in or take out a term, or put brackets around some."""

from collections.abc import Iterator
from itertools import pairwise

from derivations.latex.editing.edits import Change, Step, are_apart, is_symbol, with_power
from derivations.latex.patterns import factors_of
from derivations.latex.symbols.operators import is_sign
from derivations.latex.syntax import (
    Bracket,
    Letter,
    Number,
    Script,
    Signed,
    Span,
    Syntax,
    Terms,
    walk,
)


def lost_brackets(step: Step) -> Iterator[Change]:
    """a b + c, for a (b + c)."""
    for node in step.where("side"):
        terms = node.terms if isinstance(node, Terms) and are_apart(node.terms) else ()
        for at, term in enumerate(terms[:-1]):
            factors = factors_of(term.body if isinstance(term, Signed) else term)
            first = next((f for f in factors[1:] if not is_sign(f)), None)
            starts = [first] if first and are_apart(factors) else []
            starts += [term.body] if isinstance(term, Signed) and term.sign == "-" else []
            for start in starts:
                for last in dict.fromkeys((terms[at + 1], terms[-1])):
                    span = Span(start.span.start, last.span.end)
                    yield span, rf"\left({step.text[span.start : span.end]}\right)"


def lost_dots(step: Step) -> Iterator[Change]:
    """x_1 + x_2 + x_n."""
    for site in step.sites:
        match site.node:
            case Terms(terms=(*_, before, Signed(sign="+") as last)):
                early, late = ({type(x.sub) for x in _scripts(term)} for term in (before, last))
                if Number in early and Letter in late - early:
                    yield last.span, rf"+ \dots {step(last)}"


def _scripts(node: Syntax) -> Iterator[Script]:
    return (part for part in walk(node) if isinstance(part, Script))


def extra_term(step: Step) -> Iterator[Change]:
    for site in step.sites:
        if isinstance(site.node, Terms) and are_apart(terms := site.node.terms):
            second = terms[1]
            second = second.body if isinstance(second, Signed) and second.sign == "+" else second
            yield Span(terms[0].span.start, second.span.start), ""
            yield from ((Span(a.span.end, b.span.end), "") for a, b in pairwise(terms))


def lost_term(step: Step) -> Iterator[Change]:
    """A symbol, or a term of the other side."""
    others = [_bodies(step, side) for side in step.sides if not step.holds(side.span)]
    whole, own = [set(terms) for terms in others], set(map(step, step.summands))
    copied = [term for terms in others if len(terms) > 1 for term in terms if term not in own]
    for side in step.own_sides:
        if not isinstance(side, Number):
            for text in dict.fromkeys(("1", *step.counts, *step.symbols[:6], *copied[:6])):
                # With all its terms in another order, the side would be a mere copy.
                bodies = _bodies(step, side)
                if text not in bodies and {text, *bodies} not in whole:
                    yield from ((side.span, f"{step(side)} {sign} {text}") for sign in "+-")


def _bodies(step: Step, side: Syntax) -> list[str]:
    """The terms of a side, without their signs."""
    terms = side.terms if isinstance(side, Terms) else (side,)
    return [step(term.body if isinstance(term, Signed) else term) for term in terms]


def lost_cross_term(step: Step) -> Iterator[Change]:
    """a² + b², for (a + b)²."""
    for node in step.where("side"):
        match node:
            case Terms(terms=(Script(sup=Number(digits="2")) as first, Signed(sign="+"))):
                yield from ((first.span, f"{step(first)} {cross}") for cross in _cross_terms(step))


def _cross_terms(step: Step) -> Iterator[str]:
    for node in step.nodes:
        match node:
            case Script(base=Bracket(kind=kind, body=Terms(terms=(a, Signed(sign=sign, body=b))))):
                if is_symbol(a) and is_symbol(b):
                    first = with_power(step, a, step.transpose)[1] if kind == "||" else step(a)
                    yield f"{sign} 2{first} {step(b)}"
                elif is_symbol(a) and step(b).isdecimal() and len(step(b)) < 6:
                    yield f"{sign} {2 * int(step(b))}{step(a)}"
