r"""A sum whose terms lack its index, and have another in its place.

Equal terms may be summed on purpose, so the other index must come from nowhere: no sum binds it,
and the rest of the chain lacks it. Or else it is the upper limit.

    \bar{x} = \frac{1}{n} \sum_{i=1}^n x_j        should end in        x_i
"""

from collections.abc import Iterator

from derivations.documents.rules.binders import Binder
from derivations.documents.rules.expressions import Expression
from derivations.documents.rules.glyphs import glyphs_of, indices_in, letters_in
from derivations.documents.rules.misfit import Slip
from derivations.latex import syntax as s
from derivations.latex.symbols.priors import Usually


def check(expression: Expression) -> Iterator[Slip]:
    for binder in expression.binders:
        index = binder.letter
        if binder.noun == "limit" or not index or _mentions(index, *binder.body, *binder.tail):
            continue
        if not binder.low and index not in Usually.INDEX:
            continue  # The N or the D of `\sum_N` may be a count or a set.
        others = [i for i in indices_in(*binder.body) if _is_stray(expression, binder, i)]
        if others := others or _last_for_each(expression, binder):
            has = " and ".join(sorted(others))
            message = (
                f"the {binder.noun} runs over {index}, but its terms have {has} and no {index}"
            )
            yield Slip(binder.operator.span, message)


def _last_for_each(expression: Expression, binder: Binder) -> list[str]:
    """The n of a term that is just x_n, unless the chain has that term too, as in n x_n."""
    match binder.high, binder.body:
        case s.Letter() as high, (s.Script(base=s.Letter(accents=()), sub=sub) as term,):
            if sub == high and not any(term in other.nodes for other in expression.others):
                return [high.text]
    return []


def _mentions(letter: str, *nodes: s.Syntax) -> bool:
    r"""Also inside a word, since `x_{\mathrm{ij}}` has two indices."""
    if any(letter in letters_in(node) for node in nodes):
        return True
    return any(
        glyph.level and glyph.text.isalpha() and letter in glyph.text for glyph in glyphs_of(*nodes)
    )


def _is_stray(expression: Expression, binder: Binder, letter: str) -> bool:
    """Whether it is an index elsewhere in the document, and has nothing to stand for here."""
    if letter not in expression.page.ranges or binder.has_inner_sum:
        return False
    if any(not outer.letter for outer in binder.outer):
        return False
    inside = {id(node) for part in (binder.operator, *binder.body) for node in s.walk(part)}
    outside = (node for node in expression.nodes if id(node) not in inside)
    qualifiers = expression.line.statement.qualifiers
    return not (
        letter in letters_in(*qualifiers, *filter(None, [binder.high]))
        or any(isinstance(node, s.Letter) and node.text == letter for node in outside)
        or any(letter in other.free for other in expression.others)
    )
