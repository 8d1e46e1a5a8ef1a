r"""A relation that repeats an earlier one, but for an exponent that one of the two has lost.

A name such as f(x) or y is given a new formula in each example, so the left side has to be more
than a name, and the right side long enough not to recur by chance.

    \frac{B}{N} > \frac{4 a^2}{M F}  …  \frac{B}{N} > \frac{4 a}{M F}        should have a^2 twice
"""

from collections.abc import Iterator

from derivations.documents import forms
from derivations.documents.rules.expressions import Expression
from derivations.documents.rules.glyphs import difference, glyphs_of
from derivations.documents.rules.misfit import Slip
from derivations.latex import syntax as s
from derivations.latex.parsing.lettering import unraised

_FEWEST_LETTERS = 3
# Only the first few relations with one left side are compared with the later ones.
_MOST = 20


def check(expression: Expression) -> Iterator[Slip]:
    left = expression.before
    if not left or left.before or expression.after or len(expression.letters) < _FEWEST_LETTERS:
        return
    if len(left.nodes) < 3 or forms.is_atom(left.node) or not expression.side.formula.display:
        return
    same = [
        other
        for other in expression.page.right_sides[left.node, expression.sign][:_MOST]
        if other.side.formula is not expression.side.formula
    ]
    if not same or forms.is_quantity(left.node) or any(o.node == expression.node for o in same):
        return
    for other in same:
        is_twin = _lacks_power(other.node, expression.node) or _lacks_power(
            expression.node, other.node
        )
        if is_twin and other.link and other.line.number < expression.line.number:
            message = (
                f"it repeats {other.link.where}, where the right side is {other.quote(other.node)}"
            )
            yield Slip(expression.node.span, message)


def _lacks_power(full: s.Syntax, short: s.Syntax) -> bool:
    """Whether two nodes are the same, but for a numeric exponent on one symbol of the first."""
    if isinstance(full, s.Script) and isinstance(full.sup, s.Number) and unraised(full) == short:
        return True
    first, second = s.parts(full), s.parts(short)
    if len(first) != len(second) or len(difference(glyphs_of(full), glyphs_of(short))[0]) != 1:
        return False
    differing = [(a, b) for a, b in zip(first, second, strict=True) if a != b]
    return len(differing) == 1 and _lacks_power(*differing[0])
