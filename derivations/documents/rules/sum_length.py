r"""A sum to m over things that are counted up to p.

A sum may rightly stop early, at a rank for instance. So the other side must list the things with
dots, or the two counts must differ only in case, or one of them must occur in no other formula.

    w_1 x_1 + \dots + w_p x_p = \sum_{j=1}^m w_j x_j        should be        \sum_{j=1}^p w_j x_j
"""

from collections.abc import Iterator

from derivations.documents.rules.binders import Binder
from derivations.documents.rules.counts import things_with
from derivations.documents.rules.expressions import Expression
from derivations.documents.rules.misfit import Slip
from derivations.latex import syntax as s

# So many places that agree on a count make it the usual one.
_USUAL = 2


def check(expression: Expression) -> Iterator[Slip]:
    left = expression.before
    if left and expression.sign == "=":
        yield from _across(expression, left)
        yield from (slip._replace(span=expression.node.span) for slip in _across(left, expression))
    yield from _against_page(expression)


def _across(summing: Expression, other: Expression) -> Iterator[Slip]:
    for binder, high, things in _sums(summing):
        # With new weights, the sum may run over the distinct values.
        if high.text in other.letters or not other.letters.issuperset(things):
            continue
        for thing, last, is_listed in other.counts:
            if thing in things and (last not in summing.letters or last == binder.letter):
                is_stranger = any(map(summing.is_alone_with, (last, high.text)))
                if is_listed or is_stranger or last.lower() == high.text.lower():
                    yield _slip(binder, high, thing, last, "the other side")


def _against_page(expression: Expression) -> Iterator[Slip]:
    """The limit is written once in the document, which always counts these things to another."""
    page = expression.page
    for binder, high, things in _sums(expression):
        is_once = sum(node == high for node in expression.nodes) == 1
        if is_once and page.uses[high.text] == [expression] and expression.is_alone_with(high.text):
            lasts = [last for thing in things for last in page.lasts[thing] if last != high.text]
            if len(lasts) >= _USUAL and len(set(lasts)) == 1 and lasts[0] not in expression.letters:
                thing = next(thing for thing in things if lasts[0] in page.lasts[thing])
                yield _slip(binder, high, thing, lasts[0], "the rest of the text")


def _sums(expression: Expression) -> Iterator[tuple[Binder, s.Letter, list[str]]]:
    for binder in expression.binders:
        if binder.letter and isinstance(binder.high, s.Letter):
            yield binder, binder.high, things_with(binder.letter, *binder.body)


def _slip(binder: Binder, high: s.Letter, thing: str, last: str, where: str) -> Slip:
    message = (
        f"the {binder.noun} takes {thing} up to {high.text}, but {where} takes it up to {last}"
    )
    return Slip(high.span, message)
