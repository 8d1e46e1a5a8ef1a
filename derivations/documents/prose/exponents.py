"""The exponents of Hölder's inequality are conjugate, which a text seldom says again."""

import re
from collections.abc import Iterator

from derivations.latex import syntax as s
from derivations.latex import to_source

CONJUGATE = re.compile(
    r"(?i)h(?:ö|oe?|\\\"\{?o\}?)lder(?:'s)?\s*(?:inequality|不等式)|赫尔德不等式"
)


def conjugates(chain: s.Chain) -> Iterator[str]:
    """q in terms of p, if a formula has roots of just these two degrees."""
    degrees: dict[s.Syntax, None] = {}
    for part in s.walk(chain):
        match part.sup if isinstance(part, s.Script) else None:
            case (
                s.Command(name=r"\frac", arguments=(s.Number(digits="1"), degree))
                | s.Product(factors=(s.Number(digits="1"), s.Mark(text="/"), degree))
            ):
                degrees[degree] = None
    if [type(degree) for degree in degrees] == [s.Letter, s.Letter]:
        p, q = map(to_source, degrees)
        yield rf"{q} = \frac{{{p}}}{{{p} - 1}}, \quad {p} > 1"
