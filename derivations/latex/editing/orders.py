"""Edits that put the same parts in another order."""

from collections.abc import Iterator
from itertools import pairwise

from derivations.latex.editing.edits import Change, Step, are_apart, is_value, replaced, swapped
from derivations.latex.parsing.source import join
from derivations.latex.patterns import factors_of
from derivations.latex.symbols.operators import big_operator, is_derivative
from derivations.latex.syntax import Command, Listing, Mark, Product, Span, Syntax, Terms


def flipped_fraction(step: Step) -> Iterator[Change]:
    for site in step.sites:
        match site.node:
            case Command(name=r"\frac", arguments=(a, b)) | Product(factors=(a, Mark(text="/"), b)):
                if are_apart((a, b)) and step(a) != "1":
                    yield swapped(step, a, b)
                elif are_apart((a, b)) and not isinstance(b, Terms):
                    yield replaced(step, site.node, step(b))


def flipped_quotient(step: Step) -> Iterator[Change]:
    """(a/b) S for b/(a S), as where a rate is taken for a mean."""
    for side in step.own_sides:
        match side:
            case Product(factors=(Command(name=r"\frac", arguments=(a, b)) as first, *rest)):
                if are_apart((first, a, b, *rest)) and not is_derivative(first):
                    below = step.text[rest[0].span.start : side.span.end]
                    below = below if step(a) == "1" else f"({step(a)}) {below}"
                    yield side.span, rf"\frac{{{step(b)}}}{{{below}}}"


def flipped_factor(step: Step) -> Iterator[Change]:
    """ab/c for ac/b, as in Bayes' rule. A call such as p(x) is two factors of the syntax."""
    for site in step.sites:
        match site.node:
            case Command(name=r"\frac", arguments=(Product(factors=above), below)):
                count = len(factors_of(below))
                if (
                    count < len(above)
                    and not isinstance(below, Terms)
                    and are_apart((*above, below))
                ):
                    tail = above[-count:]
                    yield swapped(
                        step, Product(Span(tail[0].span.start, tail[-1].span.end), tail), below
                    )


def swapped_condition(step: Step) -> Iterator[Change]:
    """p(x | y) for p(y | x), and so for a divergence."""
    return (swapped(step, *pair) for pair, mark in _neighbours(step) if mark in ("|", "||"))


def swapped_arguments(step: Step) -> Iterator[Change]:
    return (swapped(step, *pair) for pair, mark in _neighbours(step) if mark not in ("|", "||"))


def _neighbours(step: Step) -> Iterator[tuple[tuple[Syntax, Syntax], str]]:
    for site in step.sites:
        if isinstance(node := site.node, Listing) and len(node.items) < 5 and are_apart(node.items):
            yield from zip(pairwise(node.items), node.separators, strict=True)


def commuted_factors(step: Step) -> Iterator[Change]:
    for values in _products(step):
        yield from (swapped(step, *pair) for pair in pairwise(values))


def rotated_factors(step: Step) -> Iterator[Change]:
    for values in (values for values in _products(step) if len(values) > 2):
        yield swapped(step, values[0], values[-1])
        whole = Span(values[0].span.start, values[-1].span.end)
        head = step.text[whole.start : values[-2].span.end]
        tail = step.text[values[1].span.start : whole.end]
        yield whole, join([step(values[-1]), head])
        yield whole, join([tail, step(values[0])])


def _products(step: Step) -> Iterator[list[Syntax]]:
    for site in step.sites:
        if isinstance(site.node, Product) and are_apart(site.node.factors):
            yield list(filter(is_value, site.node.factors))


def moved_factor(step: Step) -> Iterator[Change]:
    """A factor on the wrong side of a summation sign."""
    for node in step.where("side", "term"):
        factors = factors_of(node) if are_apart(factors_of(node)) else ()
        for a, b in pairwise(factors):
            if (big_operator(a) and b is not factors[-1]) or big_operator(b):
                yield swapped(step, a, b)
