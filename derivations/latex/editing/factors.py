"""Edits that bring in or take out a factor."""

from collections.abc import Iterator, Sequence

from derivations.latex.editing.edits import Change, Step, are_apart, has_capital, is_value, replaced
from derivations.latex.parsing.lettering import awaits_operand, base_of, is_mark
from derivations.latex.parsing.source import join
from derivations.latex.patterns import factors_of, is_differential
from derivations.latex.symbols.operators import big_operator, is_derivative, is_sign
from derivations.latex.symbols.priors import Usually
from derivations.latex.syntax import (
    Command,
    Number,
    Product,
    Signed,
    Span,
    Syntax,
    Terms,
    Word,
    parts,
)


def lost_half(step: Step) -> Iterator[Change]:
    return _scaled(step, r"\frac{1}{2}")


def lost_two(step: Step) -> Iterator[Change]:
    return _scaled(step, "2")


def lost_number(step: Step) -> Iterator[Change]:
    """A number of the formula as a factor, such as the one that the chain rule brings out."""
    numbers = [number for number in step.numbers if number not in ("0", "1", "2")]
    return (change for number in numbers[:3] for change in _scaled(step, number))


def lost_count(step: Step) -> Iterator[Change]:
    """A factor of n or of 1/n."""
    usual = [symbol for symbol in step.symbols if symbol in Usually.COUNT]
    for count in dict.fromkeys((*step.counts, *usual)):
        yield from _scaled(step, count)
        for node in step.summands:
            first = factors_of(node)[0]
            if isinstance(first, Number) and first is not node:
                yield first.span, rf"\frac{{{step(first)}}}{{{count}}}"
            elif isinstance(first, Command) and step(first.arguments[0]) == "1":
                yield replaced(step, first.arguments[0], count)
            elif big_operator(first) or node in step.own_sides:
                yield replaced(step, node, rf"\frac{{1}}{{{count}}} {step(node)}")


def _scaled(step: Step, factor: str) -> Iterator[Change]:
    """Not before a number, nor before 1/n with n itself: there the author's own is wrong."""
    for node in step.summands:
        first = factors_of(node)[0]
        is_numeric = all(isinstance(part, Number) for part in parts(first) or [first])
        cancels = _divides_by(step, first, factor)
        if not (is_numeric or cancels or is_differential(first) or is_sign(first)):
            yield replaced(step, node, join([factor, step(node)]))


def _divides_by(step: Step, factor: Syntax, text: str) -> bool:
    return isinstance(factor, Command) and step(factor.arguments[-1]) == text


def lost_factor(step: Step) -> Iterator[Change]:
    """A symbol of the formula that is missing from a product."""
    for node in step.summands:
        factors = factors_of(node)
        if is_differential(factors[0]) or step(node) in ("0", "1"):
            continue
        ordered = [factor for factor in factors[:-1] if has_capital(factor)]
        first = next((f for f in factors if is_value(f) and not isinstance(f, Command)), None)
        first = first if first is factors[0] or isinstance(factors[0], Number) else None
        for symbol in step.symbols:
            if _divides_by(step, factors[0], symbol):
                continue
            if first and step(first) != symbol and (ordered or symbol in Usually.COEFFICIENT):
                yield replaced(step, first, f"{symbol} {step(first)}")
                if symbol in Usually.COEFFICIENT:
                    continue
            for factor in (factors[-1], *ordered):
                if step(factor) != symbol:
                    yield replaced(step, factor, f"{step(factor)} {symbol}")


def lost_identity(step: Step) -> Iterator[Change]:
    """XᵀX + λ, for XᵀX + λI."""
    for node in step.where("side"):
        terms = [t.body if isinstance(t, Signed) else t for t in parts(node)]
        if isinstance(node, Terms) and has_capital(node):
            for term in (term for term in terms if not has_capital(term)):
                yield term.span, "I" if step(term) == "1" else f"{step(term)} I"


def extra_factor(step: Step) -> Iterator[Change]:
    for node in step.where("side", "term", "factor", "exponent", "base"):
        match node:
            case Product(factors=factors) if are_apart(factors):
                yield from _without_each(factors)
            case Command(name=r"\frac", arguments=(above, below)) if not is_derivative(node):
                whole = f"({step(above)})" if isinstance(above, Terms) else step(above)
                yield from [(node.span, whole)] * (whole != "1" and are_apart((above, below)))


def _without_each(factors: Sequence[Syntax]) -> Iterator[Change]:
    for at, factor in enumerate(factors):
        if is_sign(factor) or is_differential(factor) or isinstance(base_of(factor), Word):
            continue
        if is_mark(factor, r"\%"):
            continue
        if at + 1 < len(factors):
            after = factors[min(at + 1 + is_sign(factors[at + 1]), len(factors) - 1)]
            yield Span(factor.span.start, after.span.start), ""
        elif is_sign(factors[at - 1]) or not awaits_operand(factors[at - 1]):
            before = factors[max(at - 1 - is_sign(factors[at - 1]), 0)]
            yield Span(before.span.end, factor.span.end), ""
