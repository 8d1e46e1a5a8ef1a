r"""A sum or a product whose index is its own limit.

Such a range has no meaning. The author meant a number or a size, and typed the index again.

    \sum_{i=i}^g n_i        should be        \sum_{i=1}^g n_i
"""

from collections.abc import Iterator

from derivations.documents.rules.expressions import Expression
from derivations.documents.rules.misfit import Slip


def check(expression: Expression) -> Iterator[Slip]:
    for binder in expression.binders:
        if binder.index and binder.low and binder.low == binder.index:
            index = expression.quote(binder.index)
            message = f"the {binder.noun} over {index} starts at {index} itself"
            yield Slip(binder.low.span, message, expression.if_typed(binder.low, "1"))
