"""The largest or the smallest of some entries or members: max_i |x_i|."""

from collections.abc import Sequence

from derivations import terms as t
from derivations.latex.parsing.lettering import as_script
from derivations.latex.parsing.source import to_source
from derivations.latex.patterns import limit_indices
from derivations.latex.reading.context import Context
from derivations.latex.reading.ranges import Range, read_ranges, shared_limit
from derivations.latex.reading.shapes import read_index, scalar
from derivations.latex.symbols.priors import Usually
from derivations.latex.symbols.words import span_of
from derivations.latex.syntax import Product, Script, Syntax, walk
from derivations.terms import ONE, Term


def read_extreme_entry(ctx: Context, run: Product, at: int) -> tuple[Term, int] | None:
    """A max or a min over the indices of entries or members."""
    head = as_script(run.factors[at])
    name = getattr(head.base, "text", "")
    if name not in ("max", "min") or head.sub is None or at + 1 == len(run.factors):
        return None
    body = span_of(run, at + 1)
    scripts = [node.sub for node in walk(body) if isinstance(node, Script) and node.sub]
    letters = limit_indices(head.sub)
    if not 0 < len(letters) < 3 or not all(
        letter.text in Usually.WHOLE_NUMBER and any(letter in walk(sub) for sub in scripts)
        for letter in letters
    ):
        return None
    ranges, conditions = read_ranges(ctx, head, body)
    if conditions or any(each.members or any(each.strict) for each in ranges):
        return None
    if any(each.lower and ctx.read(each.lower) != ONE for each in ranges):
        return None
    values = _stacked(ctx, ranges, body)
    return (t.Largest if name == "max" else t.Smallest)(values), len(run.factors)


def _stacked(ctx: Context, ranges: Sequence[Range], body: Syntax) -> Term:
    if not ranges:
        return scalar(ctx, ctx.read(body))
    first, *others = ranges
    index = t.Var(to_source(first.index))
    last = first.upper and read_index(ctx, first.upper)
    with ctx.binding(first.index, index, (ONE, last) if last else None):
        row = _stacked(ctx, others, body)
    if not others and not row.is_scalar:
        raise t.Unsupported("the largest of some vectors or matrices is not understood")
    count = t.term_size(last or shared_limit(ctx, first.index, index, row))
    return t.Stack(index, count, t.Transpose(row) if others else row)
