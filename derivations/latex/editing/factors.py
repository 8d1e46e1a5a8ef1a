"""Edits that bring in or take out a factor."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from derivations.latex.editing.edits import (
    Change,
    Step,
    are_apart,
    has_capital,
    is_symbol,
    is_value,
    replaced,
)
from derivations.latex.parsing.lettering import awaits_operand, base_of, is_mark
from derivations.latex.parsing.source import join
from derivations.latex.patterns import factors_of, is_differential
from derivations.latex.symbols.operators import big_operator, is_derivative, is_sign
from derivations.latex.symbols.priors import Usually
from derivations.latex.syntax import (
    Bracket,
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


def wrong_multiple(step: Step) -> Iterator[Change]:
    """A sign and a 2 that are both wrong, as in the derivative of a root or of 1/x²."""
    for side in (side for side in step.own_sides if not isinstance(side, Terms)):
        body, sign = (side.body, "") if isinstance(side, Signed) else (side, "-")
        if not _is_numeric(factors_of(body)[0]):
            factors = "2", r"\frac{1}{2}"
            yield from ((side.span, join([sign, factor, step(body)])) for factor in factors)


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
    fractions = (node for node in step.nodes if isinstance(node, Command) and node.arguments[1:])
    above = [f.arguments[0] for f in fractions if factor in map(step, factors_of(f.arguments[1]))]
    for node in step.summands:
        first = factors_of(node)[0]
        cancels = _divides_by(step, first, factor) or any(node is top for top in above)
        if not (_is_numeric(first) or cancels or is_differential(first) or is_sign(first)):
            yield replaced(step, node, join([factor, step(node)]))


def _divides_by(step: Step, factor: Syntax, text: str) -> bool:
    return isinstance(factor, Command) and step(factor.arguments[-1]) == text


def lost_factor(step: Step) -> Iterator[Change]:
    """A symbol of the formula that is missing from a product."""
    for node in step.products:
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


def forgotten_factor(step: Step) -> Iterator[Change]:
    """A factor of an earlier line, such as the inner derivative or the discount."""
    for node in step.products if step.forgotten else ():
        factors = factors_of(node)
        first = next((f for f in factors if is_value(f) or isinstance(f, Word)), None)
        if first and are_apart(factors) and not any(map(is_differential, factors)):
            yield from (replaced(step, first, f"{text} {step(first)}") for text in step.forgotten)


def lost_multiplier(step: Step) -> Iterator[Change]:
    """A sin φ or a (1 − p) that some terms were multiplied by, and one was not."""
    runs = [node.factors for node in step.nodes if isinstance(node, Product)]
    found = [step(f) for run in runs for f in run if isinstance(f, Bracket) and f.kind == "("]
    calls = (pair for run in runs for pair in pairwise(run) if isinstance(base_of(pair[0]), Word))
    found += [join([step(base_of(name)), step(argument)]) for name, argument in calls]
    for side in (side for side in step.own_sides if isinstance(side, Terms)):
        for term in (t.body if isinstance(t, Signed) else t for t in side.terms):
            lacking = [text for text in dict.fromkeys(found) if text not in step(term)]
            yield from ((term.span, rf"{text} \, {step(term)}") for text in lacking[:4])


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
                yield from _without_each(step, factors)
            case Command(name=r"\frac", arguments=(above, below)) if not is_derivative(node):
                whole = f"({step(above)})" if isinstance(above, Terms) else step(above)
                yield from [(node.span, whole)] * (whole != "1" and are_apart((above, below)))
                if is_symbol(above) and are_apart((above, below)):
                    yield above.span, "1"
            case _ if is_symbol(node) and node in step.own_sides:
                yield node.span, "1"


def extra_coefficient(step: Step) -> Iterator[Change]:
    """A 2 or a ½ too many."""
    for node in step.summands:
        first, *others = factors = factors_of(node)
        if others and are_apart(factors[:2]) and _is_numeric(first):
            yield from islice(_without_each(step, factors), 1)


def _is_numeric(factor: Syntax) -> bool:
    return all(isinstance(part, Number) for part in parts(factor) or [factor])


def _without_each(step: Step, factors: Sequence[Syntax]) -> Iterator[Change]:
    """A call goes as a whole."""
    for at, factor in enumerate(factors):
        if is_sign(factor) or is_differential(factor) or isinstance(base_of(factor), Word):
            continue
        first, last = step.calls.get(id(factor), (factor, factor))
        end = at + (last is not factor)
        if is_mark(factor, r"\%") or first is not factor or end - at + 1 == len(factors):
            continue
        if end + 1 < len(factors):
            after = factors[min(end + 1 + is_sign(factors[end + 1]), len(factors) - 1)]
            yield Span(factor.span.start, after.span.start), ""
        elif is_sign(factors[at - 1]) or not awaits_operand(factors[at - 1]):
            before = factors[max(at - 1 - is_sign(factors[at - 1]), 0)]
            yield Span(before.span.end, last.span.end), ""
