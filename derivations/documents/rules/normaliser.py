r"""A sum that normalises the numerator above it, but whose term is not quite that numerator.

The term should be the numerator with the sum's index for its own. Here it has kept the numerator's
index, or else it has lost or gained a square, a minus or a divisor inside a call or an exponent.

    \frac{e^{-E_i}}{\sum_j e^{E_j}}        should be        \frac{e^{-E_i}}{\sum_j e^{-E_j}}
"""

from collections.abc import Iterator, Sequence

from derivations.documents.rules.binders import Binder
from derivations.documents.rules.expressions import Expression
from derivations.documents.rules.glyphs import (
    Glyph,
    Glyphs,
    difference,
    glyphs_of,
    indices_in,
    letters_in,
)
from derivations.documents.rules.misfit import Slip
from derivations.latex import syntax as s
from derivations.latex.parsing.lettering import is_mark
from derivations.latex.patterns import factors_of


def check(expression: Expression) -> Iterator[Slip]:
    for binder in expression.binders:
        index, above = binder.letter, _numerator(expression, binder)
        if not index or not above or binder.has_inner_sum:
            continue
        top, term = glyphs_of(*above), glyphs_of(*binder.body)
        own = indices_in(*above)
        if top == term and own and index not in letters_in(*above):
            has = " and ".join(sorted(own))
            message = f"the sum runs over {index}, but its terms have {has} and no {index}"
            yield Slip(binder.operator.span, message)
        elif len(above) == len(binder.body):
            is_near = any(_is_slip(*difference(_renamed(top, old, index), term)) for old in own)
            if is_near and all(map(_differs_inside, (None, *above), above, binder.body)):
                span = s.Span(binder.body[0].span.start, binder.body[-1].span.end)
                yield Slip(span, "the terms of the sum are not of the form of the numerator")


def _numerator(expression: Expression, binder: Binder) -> Sequence[s.Syntax]:
    """The factors above a sum that is a whole denominator."""
    for node in expression.nodes:
        match node:
            case s.Command(name=r"\frac", arguments=(above, s.Product(factors=(first, *_)))):
                if first is binder.operator:
                    return factors_of(above)
    return binder.before[:-1] if binder.before and is_mark(binder.before[-1], "/") else ()


def _renamed(glyphs: Glyphs, old: str, new: str) -> Glyphs:
    return tuple(g._replace(text=new) if g.level and g.text == old else g for g in glyphs)


def _is_slip(first: Glyphs, second: Glyphs) -> bool:
    match first + second if not (first and second) else ():
        case (
            (Glyph("digit", "2", "^"),)
            | (Glyph("sign", "-"),)
            | (Glyph("sign", "/"), Glyph("letter"))
        ):
            return True
    return False


def _differs_inside(name: s.Syntax | None, above: s.Syntax, below: s.Syntax) -> bool:
    """Whether two factors are as long, or else are both arguments or both powers of e.

    In x_i / Σ x_j² the square is outside, and is meant.
    """
    match above, below:
        case s.Bracket(body=body), s.Bracket() if isinstance(name, s.Word) or isinstance(
            body, s.Listing
        ):
            return True
        case s.Script(base=s.Letter(text="e")), s.Script(base=s.Letter(text="e")):
            return True
    return len(glyphs_of(above)) == len(glyphs_of(below))
