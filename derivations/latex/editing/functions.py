"""Edits that bring in or take out a function or an operator."""

from collections.abc import Iterator
from itertools import pairwise

from derivations.latex.editing.edits import Change, Step, are_apart, is_call, is_symbol, replaced
from derivations.latex.parsing.lettering import base_of
from derivations.latex.parsing.source import join
from derivations.latex.patterns import factors_of, is_differential, is_letter
from derivations.latex.symbols.operators import is_operator, is_sign
from derivations.latex.syntax import (
    Bracket,
    Command,
    Letter,
    Mark,
    Number,
    Product,
    Span,
    Syntax,
    Word,
)

_LOGARITHMIC = {"log", "ln", "exp", "e", "KL", "H"}
_DIVERGENCE = Letter(Span(0, 0), "K"), Letter(Span(0, 0), "L")


def lost_log(step: Step) -> Iterator[Change]:
    """Where the formula has a logarithm, an exponential, an entropy or a divergence."""
    is_near = any(getattr(node, "text", "") in _LOGARITHMIC for node in step.nodes)
    is_near |= any(factors_of(node) == _DIVERGENCE for node in step.nodes)
    return lost_only_log(step) if is_near else iter(())


def lost_only_log(step: Step) -> Iterator[Change]:
    """In any formula, as the other side may be a name for something with a logarithm."""
    names = (step(n) for n in step.nodes if isinstance(n, Word) and n.text in ("log", "ln"))
    log = next((name for name in names if name.lstrip("\\") in ("log", "ln")), r"\log")
    return (replaced(step, node, join([log, step(node)])) for node in _arguments(step))


def lost_operator(step: Step) -> Iterator[Change]:
    """A sum, a gradient or a function that stands elsewhere in the formula."""
    found = (f for node in step.nodes if isinstance(node, Product) for f in node.factors[:-1])
    names = step.texts(f for f in found if is_operator(f) or isinstance(f, Word))
    for name in [name for name in names if name not in (r"\log", r"\ln", r"\partial")][:3]:
        bare = (n for n in _arguments(step) if not _is_under(step, n, name))
        yield from (replaced(step, n, join([name, step(n)])) for n in bare)


def _is_under(step: Step, node: Syntax, name: str) -> bool:
    """Whether a factor is such an operator, or stands in a product after one."""
    runs = (each.factors for each in step.nodes if isinstance(each, Product))
    reaches = (Span(f.span.start, run[-1].span.end) for run in runs for f in run if step(f) == name)
    return any(start <= node.span.start < end for start, end in reaches)


def _arguments(step: Step) -> Iterator[Syntax]:
    """The factors that a function's name may go before."""
    for node in step.products:
        factors = factors_of(node)
        if not are_apart(factors) or is_differential(factors[0]):
            continue
        # Before the first of two brackets, a name would seem to cover both.
        pairs = pairwise(factors)
        twins = [a for a, b in pairs if isinstance(a, Bracket) and isinstance(b, Bracket)]
        for before, factor in zip((None, *factors), factors, strict=False):
            base = base_of(factor)
            is_undone = is_letter(base, "e") or getattr(base, "text", "") in ("exp", "1", "0")
            is_undone |= step(factor) in ("1", "0")
            is_taken = before is not None and isinstance(base_of(before), Word)
            is_taken |= before is not None and is_call(before, factor)
            is_taken |= any(factor is twin for twin in twins)
            if not (is_undone or is_taken or is_sign(factor) or is_differential(factor)):
                yield factor


def extra_function(step: Step) -> Iterator[Change]:
    for node in step.summands:
        for name, after in pairwise(factors_of(node)):
            if isinstance(base_of(name), Word) and name.span != after.span:
                yield Span(name.span.start, after.span.start), ""


def lost_bars(step: Step) -> Iterator[Change]:
    """x for |x|, which is what a root of a square and a logarithm need."""
    if any(map(_drops_sign, step.nodes)):
        places = step.where("side", "factor", "base")
        symbols = [node for node in places if is_symbol(node) and id(node) not in step.calls]
        for node in (*symbols, *(side for side in step.own_sides if not isinstance(side, Number))):
            factors = factors_of(node)
            is_density = len(factors) == 2 and is_call(*factors)  # It is not negative.
            if node in symbols or not (is_density or all(map(_is_monomial, factors))):
                yield node.span, f"|{step(node)}|"


def _drops_sign(node: Syntax) -> bool:
    match node:
        case Command(name=r"\sqrt") | Word(text="log" | "ln") | Bracket(kind="|"):
            return True
    return False


def _is_monomial(factor: Syntax) -> bool:
    return isinstance(base_of(factor), (Letter, Number, Mark))
