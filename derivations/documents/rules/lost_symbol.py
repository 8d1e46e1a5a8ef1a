r"""A symbol that is lost across ≈, where the numbers are merely rounded.

A value may have been put in for the symbol, but then the coefficient would change. Here the two
sides are products of powers, and the printed decimal is the left side's own coefficient.

    \frac{\sqrt{8} b h}{w} \approx \frac{2.83 b}{w}        should end in        \frac{2.83 b h}{w}
"""

import math
from collections.abc import Iterator, Sequence

from derivations.documents.rules.expressions import Expression
from derivations.documents.rules.misfit import Slip
from derivations.latex import syntax as s
from derivations.latex.parsing.lettering import is_mark, unraised
from derivations.latex.patterns import is_letter

Powers = dict[s.Syntax, float]


def check(expression: Expression) -> Iterator[Slip]:
    left = expression.before
    if not left or expression.sign != "approx":
        return
    old, new = _powers(left.node), _powers(expression.node)
    printed = [n for n in expression.nodes if isinstance(n, s.Number) and "." in n.digits]
    if not old or not new or len(printed) != 1 or printed[0] in old:
        return
    symbols = [{n for n in powers if _value(n) is None} for powers in (old, new)]
    lost = symbols[0] - symbols[1]
    if len(lost) != 1 or not symbols[1] or not symbols[1] < symbols[0]:
        return
    unit = 10.0 ** -len(printed[0].digits.partition(".")[2]) / float(printed[0].digits or 1)
    if abs(_log_size(old) - _log_size(new)) < min(unit, 0.02) < abs(_log_size(old)):
        (symbol,) = lost
        yield Slip(
            expression.node.span, f"{left.quote(symbol)} is lost: only the numbers are rounded here"
        )


def _value(node: s.Syntax) -> float | None:
    if isinstance(node, s.Number):
        return float(node.digits)
    return math.pi if is_letter(node, r"\pi") else None


def _log_size(powers: Powers) -> float:
    return sum(power * math.log(_value(node) or 1) for node, power in powers.items())


def _powers(node: s.Syntax) -> Powers | None:
    """The power of each number and symbol in a product of powers. None for anything else."""
    match node:
        case s.Number() if not 0 < float(node.digits) < math.inf:
            return None
        case s.Number() | s.Letter() | s.Script(base=s.Letter(), sup=None):
            return {node: 1}
        case s.Script(sup=s.Number(digits=digits)):
            return _product([(unraised(node), float(digits))])
        case s.Command(name=r"\frac", arguments=(above, below)):
            return _product([(above, 1), (below, -1)])
        case s.Command(name=r"\sqrt", arguments=(body,)):
            return _product([(body, 0.5)])
        case s.Product(factors=factors):
            return _product([(f, 1) for f in factors if not is_mark(f, r"\cdot", r"\times")])
    return None


def _product(factors: Sequence[tuple[s.Syntax, float]]) -> Powers | None:
    total: Powers = {}
    for factor, exponent in factors:
        if (powers := _powers(factor)) is None:
            return None
        for node, power in powers.items():
            total[node] = total.get(node, 0) + power * exponent
    return {node: power for node, power in total.items() if power}
