r"""An average that is divided by something other than the number of its terms.

Many sums are rightly divided by another count, as a total of groups is. So the document must show
that this one is an average: the left side has a bar, or one of the two counts is a stranger, or
the same index runs to the divisor elsewhere.

    \bar{x} = \frac{1}{B} \sum_{b=1}^K x_b        should be        \frac{1}{K} \sum_{b=1}^K x_b
"""

from collections.abc import Iterator

from derivations.documents.rules.binders import Binder
from derivations.documents.rules.counts import things_with
from derivations.documents.rules.expressions import Expression
from derivations.documents.rules.glyphs import glyphs_of, indices_in, letters_in
from derivations.documents.rules.misfit import Slip
from derivations.latex import syntax as s
from derivations.latex.parsing.lettering import base_of
from derivations.latex.patterns import factors_of
from derivations.latex.symbols.priors import Usually


def check(expression: Expression) -> Iterator[Slip]:
    for binder in expression.binders:
        if binder.noun != "sum" or not binder.letter or not isinstance(binder.low, s.Number):
            continue
        divisor, high = _divisor(expression, binder), binder.high
        if not isinstance(divisor, s.Letter) or not isinstance(high, (s.Letter, s.Number)):
            continue
        if binder.has_inner_sum or divisor.text in letters_in(*binder.body):
            continue
        count = expression.quote(high)
        if binder.low.digits == "0" and glyphs_of(divisor) == glyphs_of(high):
            if _averages(expression, binder, "bar"):
                message = f"the sum from 0 has {count} + 1 terms, but is divided by {count}"
                yield Slip(binder.low.span, message, expression.mended(binder.low, "1"))
        elif binder.low.digits == "1" and _is_miscounted(expression, binder, divisor, high):
            message = f"the sum has {count} terms, but is divided by {expression.quote(divisor)}"
            first, last = sorted((divisor.span, high.span))
            yield Slip(s.Span(first.start, last.end), message)


def _divisor(expression: Expression, binder: Binder) -> s.Syntax | None:
    r"""The n of `\frac{1}{n} \sum`, of `(1/n) \sum` or of `\frac{\sum x_i}{n}`."""
    match binder.before[-1:]:
        case (s.Command(name=r"\frac", arguments=(s.Number(digits="1"), divisor)),):
            return divisor
        case (s.Bracket(body=s.Product(factors=(s.Number(digits="1"), s.Mark(text="/"), n))),):
            return n
    for node in expression.nodes:
        match node:
            case s.Command(name=r"\frac", arguments=(s.Product(factors=(first, *_)), divisor)):
                if first is binder.operator:
                    return divisor
    return None


def _is_miscounted(
    expression: Expression, binder: Binder, divisor: s.Letter, high: s.Letter | s.Number
) -> bool:
    page, index, counts = expression.page, binder.letter or "", letters_in(divisor, high)
    if glyphs_of(divisor) == glyphs_of(high) or any(counts & o.letters for o in expression.others):
        return False
    if isinstance(high, s.Number):
        return _has_other_limit(expression, binder, divisor)
    is_usual = any(other.high == divisor for other in page.ranges[index])
    is_like = _averages(expression, binder, None)
    is_recased = divisor.text.lower() == high.text.lower()
    return (
        _averages(expression, binder, "bar")
        or (is_recased and any(map(expression.is_alone_with, counts)))
        or (is_like and _is_count(divisor) and expression.is_alone_with(divisor.text))
        or (is_usual and expression.is_alone_with(high.text))
        or (is_usual and is_like and index == divisor.text.lower())
    )


def _is_count(letter: s.Letter) -> bool:
    return letter.text in Usually.COUNT or letter.text in Usually.CAPITAL_NUMBER


def _has_other_limit(expression: Expression, binder: Binder, divisor: s.Letter) -> bool:
    """Whether the term has two indices, and this one counts things that go up to the divisor.

    A worked example may put a number for one n only, but then it goes on, or has said n = 5.
    """
    page, index = expression.page, binder.letter or ""
    if expression.after or divisor.text in page.valued or not _term(binder):
        return False
    things = things_with(index, *(other.node for other in page.uses[index]))
    return len(indices_in(*binder.body)) > 1 and any(divisor.text in page.lasts[x] for x in things)


def _term(binder: Binder) -> s.Letter | s.Word | None:
    """The x of a term that is just x_i, or x_i(a)."""
    match binder.body:
        case (s.Script(base=s.Letter() | s.Word() as name) as term, *rest):
            is_call = len(rest) <= 1 and all(isinstance(part, s.Bracket) for part in rest)
            is_entry = binder.letter in indices_in(term) and not isinstance(term.sup, s.Number)
            return name if is_call and is_entry else None
    return None


def _averages(expression: Expression, binder: Binder, accent: str | None) -> bool:
    """Whether the left side is named after the terms, and has the accent that they lack."""
    term, left = _term(binder), expression.before
    name = left and base_of(factors_of(left.node)[0])
    if not term or not isinstance(name, (s.Letter, s.Word)) or name.text != term.text:
        return False
    return accent is None or (accent in name.accents and accent not in term.accents)
