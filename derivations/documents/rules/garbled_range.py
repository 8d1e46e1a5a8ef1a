r"""A sum or a product whose limits are no range.

One key gives each of these: the index as its own limit, a minus for the equals sign, a 1 for the
index, limits upside down, and one index for two sums in a row.

    \sum_{i=i}^g n_i        should be        \sum_{i=1}^g n_i
"""

from collections.abc import Iterator

from derivations.documents.rules.binders import Binder
from derivations.documents.rules.expressions import Expression
from derivations.documents.rules.glyphs import letters_in
from derivations.documents.rules.misfit import Slip
from derivations.latex import syntax as s


def check(expression: Expression) -> Iterator[Slip]:
    for binder in expression.binders:
        if binder.noun != "limit" and binder.body:
            yield from _slips(expression, binder)


def _slips(expression: Expression, binder: Binder) -> Iterator[Slip]:
    quote, noun, index, high = expression.quote, binder.noun, binder.index, binder.high
    match binder.operator.sub, high:
        case _ if index and binder.low and binder.low == index:
            message = f"the {noun} over {quote(index)} starts at {quote(index)} itself"
            yield Slip(binder.low.span, message, expression.mended(binder.low, "1"))
        case _ if index and high and binder.low and high == index:
            yield Slip(high.span, f"the {noun} over {quote(index)} ends at {quote(index)} itself")
        case s.Terms(
            terms=(s.Letter() as i, s.Signed(sign="-", body=s.Number() as low))
        ) as sub, _ if high and i.text in letters_in(*binder.body) and _is_unbound(i.text, binder):
            meant = f"{quote(i)}={low.digits}"
            message = f"the {noun} starts at {quote(sub)}, with no equals sign"
            yield Slip(sub.span, message, expression.mended(sub, meant))
        case s.Chain(sides=(s.Number() as i, s.Number()), signs=(s.Sign(kind="="),)) as sub, _:
            yield Slip(i.span, f"the {noun} starts at {quote(sub)}, with a number for its index")
        case s.Letter() as sub, s.Chain(sides=(s.Letter(), s.Number()), signs=(s.Sign(kind="="),)):
            yield Slip(binder.operator.span, f"the limits of the {noun} are upside down")
        case _ if index and any(_repeats(binder, outer) for outer in binder.outer):
            yield Slip(index.span, f"two {noun}s in a row run over {quote(index)}")


def _is_unbound(letter: str, binder: Binder) -> bool:
    return all(outer.letter != letter for outer in binder.outer)


def _repeats(inner: Binder, outer: Binder) -> bool:
    is_next = outer.body[0] is inner.operator
    return is_next and (outer.index, outer.noun) == (inner.index, inner.noun)
