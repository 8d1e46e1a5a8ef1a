"""Edits of plus and minus, and of the sign of a relation."""

from collections import Counter
from collections.abc import Iterator

from derivations.latex.editing.edits import Change, Step, are_apart, replaced, swapped, throughout
from derivations.latex.parsing.lettering import base_of, is_mark
from derivations.latex.patterns import factors_of, is_differential
from derivations.latex.syntax import (
    Bracket,
    Chain,
    Grid,
    Listing,
    Number,
    Product,
    Script,
    Signed,
    Span,
    Syntax,
    Terms,
    Word,
)

_OPPOSITES = {"<": ">", ">": "<", "<=": r"\ge", ">=": r"\le", "iff": r"\Rightarrow"}


def reversed_relation(step: Step) -> Iterator[Change]:
    for statement in step.statements:
        for sign in (*statement.chain.signs, statement.connective):
            if sign and sign.kind in _OPPOSITES and step.holds(sign.span):
                yield sign.span, _OPPOSITES[sign.kind]


def wrong_sign(step: Step) -> Iterator[Change]:
    for site in sorted(step.sites, key=lambda site: site.depth):
        node = site.node
        if isinstance(node, Signed) and step(node)[0] in "+-−":
            before = step.text[: node.span.start].rstrip("& ")
            leading = site.role != "term" or before[-1:] in ("", "=", "(", "[", "{", "+", "-")
            sign = "-" if node.sign == "+" else "" if leading else "+"
            is_inverse = site.role == "exponent" and step(node) == "-1"
            if not isinstance(node.body, Signed) and not is_inverse:
                yield Span(node.span.start, node.span.start + 1), sign


def lost_minus(step: Step) -> Iterator[Change]:
    for node in _values(step):
        first = node.terms[0] if isinstance(node, Terms) else node
        if not isinstance(first, Signed) and not is_differential(factors_of(first)[0]):
            yield replaced(step, node, f"-{step(node)}")


def reversed_difference(step: Step) -> Iterator[Change]:
    for node in _values(step):
        match node:
            case Terms(terms=(first, Signed(sign="-", body=second))) if type(first) is not Signed:
                yield swapped(step, first, second)


def negated_side(step: Step) -> Iterator[Change]:
    for node in step.own_sides:
        if isinstance(node, Terms):
            yield node.span, rf"-\left({step(node)}\right)"


def repeated_sign(step: Step) -> Iterator[Change]:
    """One change of sign in a bracket, wherever that bracket recurs."""
    brackets = [site.node for site in step.sites if isinstance(site.node, Bracket)]
    for bracket in (node for node, count in Counter(brackets).items() if count > 1):
        text, start = step(bracket), bracket.span.start
        for term in bracket.body.terms[1:] if isinstance(bracket.body, Terms) else ():
            at = term.span.start - start
            flipped = text[:at] + {"+": "-", "-": "+"}.get(text[at : at + 1], "") + text[at + 1 :]
            yield throughout(step, brackets, {bracket: flipped})


def moved_minus(step: Step) -> Iterator[Change]:
    """−exp(x) for exp(−x)."""
    for node in step.where("side", "term"):
        match node:
            case Signed(sign="-", body=Product(factors=(Word(), Bracket(body=x))) | Script(sup=x)):
                if x and not isinstance(x, (Terms, Signed, Number)) and are_apart((node.body, x)):
                    span, text = replaced(step, x, f"-{step(x)}")
                    head = step.text[node.body.span.start : span.start]
                    plus = "" if any(node is value for value in _values(step)) else "+ "
                    yield Span(node.span.start, span.end), plus + head + text


def _values(step: Step) -> Iterator[Syntax]:
    """The parts that a minus may open. An argument such as the x of f(x) seldom has one."""
    found = (n for n in step.where("side", "exponent") if not isinstance(n, (Listing, Grid, Chain)))
    return (node for node in found if not is_mark(base_of(factors_of(node)[0]), r"\dots", "*"))
