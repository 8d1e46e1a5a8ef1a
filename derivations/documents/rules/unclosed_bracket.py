r"""A round or square bracket that is never closed, or never opened.

The reader has to guess what it encloses, and the step cannot be checked. A bracket may be closed
on a later row, in the next formula or in the prose, and an interval may be half open.

    \log(1 - \sigma(z)        should be        \log(1 - \sigma(z))
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise

from derivations.documents.rules.expressions import Expression
from derivations.documents.rules.misfit import Slip
from derivations.latex import syntax as s
from derivations.latex.parsing.tokens import Token, tokenize

_STEPS = {"(": 1, "[": 1, "（": 1, ")": -1, "]": -1, "）": -1}
# A bracket's partner is looked for in so many characters around the formula.
_REACH = 400
_ODD_PAIRS = ("(]", "[)", "](", ")[")
# "a)" and "12)" are labels.
_LONGEST_LABEL = 3


def check(expression: Expression) -> Iterator[Slip]:
    node, formula = expression.node, expression.side.formula
    # A command that is not known may well be a bracket.
    if not isinstance(node, s.Unreadable) or node.reason.startswith("the command"):
        return
    tokens = formula.macros.expanded(tokenize(formula.text))
    own = [token for token in tokens if node.span.start <= token.start < node.span.end]
    surplus = _surplus(tokens)
    if surplus * _surplus(own) <= 0 or _has_other_fences(tokens):
        return
    sign, text = (1 if surplus > 0 else -1), formula.source.text
    end = formula.offset + len(formula.text)
    before = text[max(0, formula.offset - _REACH) : formula.offset]
    around = text[end : end + _REACH] if sign > 0 else before[::-1]
    if min(accumulate((sign * _STEPS.get(char, 0) for char in around), initial=0)) < 0:
        return
    lone = _unmatched(own[::-sign], sign)
    if lone and (sign > 0 or own.index(lone) > _LONGEST_LABEL):
        yield Slip(lone.span, f"this {lone.text} is never {'closed' if sign > 0 else 'opened'}")


def _surplus(tokens: Iterable[Token]) -> int:
    r"""How many more brackets open than close, with those inside `\text`."""
    texts = (token.note if token.text == r"\text" else token.text for token in tokens)
    return sum(_STEPS.get(char, 0) for text in texts for char in text)


def _has_other_fences(tokens: Sequence[Token]) -> bool:
    r"""Whether a bracket may be closed by `\right.`, or be an end of ]0, 1] or [0, 1[."""
    texts = [token.text for token in tokens]
    if any(pair in ((r"\left", "."), (r"\right", ".")) for pair in pairwise(texts)):
        return True
    fences = "".join(text for text in texts if text in _STEPS or text in (",", ";", ":"))
    return any(a + comma + b in fences for a, b in ("[[", "]]") for comma in ",;:")


def _unmatched(tokens: Sequence[Token], sign: int) -> Token | None:
    """The first bracket that has no partner before it, where `sign` is the step of such a one."""
    partners: list[str] = []
    for token in tokens:
        step = _STEPS.get(token.text, 0) * sign
        if step < 0:
            partners.append(token.text)
        elif step > 0 and (not partners or partners.pop() + token.text in _ODD_PAIRS):
            return token
    return None
