"""What the parts of one display are to each other: alternatives, ranges, and labels of braces."""

import re
from dataclasses import replace

from derivations.documents import forms
from derivations.latex import syntax as s
from derivations.latex.patterns import one_of
from derivations.latex.symbols.chance import calls_in
from derivations.latex.symbols.laws import written_law

OR = re.compile(r"[\s,，]*(?:or|或者?)\s*")


def qualifies(statement: s.Statement, before: s.Statement) -> bool:
    """Whether it gives a symbol its range after a calculation: `… = x², x > 0`."""
    (symbol, *others), signs = statement.chain.sides, statement.chain.signs
    is_bound = len(others) == 1 and forms.is_atom(others[0]) and not forms.letters(others[0])
    is_range = len(signs) == 1 and (signs[0].kind == "in" or (is_bound and signs[0].kind != "="))
    is_last = len(before.chain.signs) > 1 and statement.span.start >= before.span.end
    return is_range and is_last and symbol in forms.letters(before.chain)


def with_alternatives(statements: tuple[s.Statement, ...]) -> list[s.Statement]:
    """x = 2 or x = 3 is one statement."""
    found: list[s.Statement] = []
    for statement in statements:
        is_other = found and OR.fullmatch(statement.lead)
        if is_other and (both := one_of([found[-1].chain, statement.chain])):
            found[-1] = replace(found[-1], chain=both)
        else:
            found.append(statement)
    return found


def under_brace(chain: s.Chain) -> s.Chain | None:
    """What a brace says of the terms above it: what they equal, or what they are called."""
    (body, label), sign = chain.sides, chain.signs[0]
    if sign.note != "brace":
        return chain
    if written_law(label) and calls_in(label)[0].conditions:  # N(x | μ, σ²)
        return s.relate(body, sign, label)
    return s.relate(label, sign, body) if isinstance(label, (s.Letter, s.Script)) else None
