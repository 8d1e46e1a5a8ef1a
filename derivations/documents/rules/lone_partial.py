r"""A derivative with ∂ above the line and none below it, or the other way round.

\frac{\partial L}{w_j}        should be        \frac{\partial L}{\partial w_j}
"""

from collections.abc import Iterator

from derivations.documents.rules.expressions import Expression
from derivations.documents.rules.glyphs import glyphs_of, letters_in
from derivations.documents.rules.misfit import Slip
from derivations.latex import syntax as s
from derivations.latex.parsing.lettering import as_script, is_mark
from derivations.latex.patterns import factors_of


def check(expression: Expression) -> Iterator[Slip]:
    for node in expression.nodes if r"\partial" in expression.marks else ():
        if not isinstance(node, s.Command) or node.name != r"\frac":
            continue
        if sum(is_mark(part, r"\partial") for part in s.walk(node)) != 1:
            continue
        above, below = node.arguments
        for has, lacks, name in (above, below, "denominator"), (below, above, "numerator"):
            first, *rest = factors_of(has)
            sign = as_script(first)
            # ∂Q/Q is a relative change, and ∂ₓf a whole derivative.
            if (
                is_mark(sign.base, r"\partial")
                and not sign.sub
                and rest != list(factors_of(lacks))
                and letters_in(lacks)
            ):
                message = rf"the {name} of {expression.quote(node)} has no \partial"
                is_mixed = glyphs_of(lacks)[0].text in ("d", r"\delta", r"\Delta")
                meant = expression.mended(lacks, rf"\partial {expression.quote(lacks)}")
                yield Slip(lacks.span, message, None if is_mixed else meant)
